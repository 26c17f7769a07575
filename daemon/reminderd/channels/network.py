"""The HTTP client of the daemon, `doctor` and `setup`, so that they agree on proxies and certificates."""

from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import aiohttp

from reminderd.settings import SettingsError, proxy_address


def open_session(url: str, proxy: str | None = None) -> aiohttp.ClientSession:
    """Opens a session for the host of `url`, through `proxy` or else the one that the usual variables name.

    It trusts OpenSSL's certificates, which SSL_CERT_FILE replaces.
    """
    proxy = proxy or _usual_proxy(url)
    if proxy is None or proxy.startswith("http"):
        return aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0), proxy=proxy)
    from aiohttp_socks import ProxyConnector

    # The proxy looks names up, since a network that blocks Telegram often blocks its name too.
    scheme, _, rest = proxy.partition(":")
    connector = ProxyConnector.from_url(f"{scheme.rstrip('ah')}:{rest}", rdns=scheme != "socks4", limit=0)
    return aiohttp.ClientSession(connector=connector)


def _usual_proxy(url: str) -> str | None:
    """Returns the environment's proxy. aiohttp's trust_env would look it up on a thread, for each request."""
    target, proxies = urlsplit(url), getproxies()
    name = target.scheme if target.scheme in proxies else "all"
    if name not in proxies or proxy_bypass(target.netloc):
        return None
    try:
        return proxy_address(proxies[name])
    except ValueError as error:
        raise SettingsError(f"{name.upper()}_PROXY is not valid. {error}") from None
