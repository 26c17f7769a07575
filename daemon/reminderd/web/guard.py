"""What protects the pages from other sites, and the daemon from too many requests."""

import hashlib
import hmac
from collections import defaultdict
from collections.abc import Hashable
from urllib.parse import urlsplit

from aiohttp import web

from reminderd.core.clock import Clock

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'self'; img-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "private, no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Rates:
    """Counts requests in the past minute."""

    def __init__(self, clock: Clock) -> None:
        self._clock, self._times = clock, defaultdict[Hashable, list[float]](list)

    def wait_for(self, who: Hashable, most: int) -> int:
        """Counts a request and returns 0, or else the seconds until it would be within the limit."""
        now, times = self._clock().timestamp(), self._times[who]
        times[:] = [time for time in times if 0 <= now - time < 60]
        if len(times) >= most:
            return int(times[0] + 60 - now) + 1
        times.append(now)
        return 0


def is_from_here(request: web.Request, public_url: str) -> bool:
    """Returns whether the browser says that one of these pages sent a form."""
    if site := request.headers.get("Sec-Fetch-Site"):
        return site == "same-origin"
    own = (request.host, urlsplit(public_url).netloc)
    return request.headers.get("Origin", f"://{request.host}").partition("://")[2] in own


def form_token(cookie: str) -> str:
    """Returns what each form must carry. Another site cannot know it, and it hides the cookie."""
    return hmac.new(cookie.encode(errors="replace"), b"form", hashlib.sha256).hexdigest()


def has_token(sent: str, cookie: str) -> bool:
    return hmac.compare_digest(sent.encode(errors="replace"), form_token(cookie).encode())
