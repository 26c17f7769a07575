"""Settings, from the environment, then systemd's credentials, then .env."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, fields
from functools import cached_property
from io import StringIO
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit
from zoneinfo import ZoneInfo

from dotenv.parser import parse_stream
from sqlalchemy import URL, make_url
from sqlalchemy.exc import ArgumentError

from reminderd.store.files import sqlite_path
from reminderd.when.zones import find_zone

ENV_FILE = Path(".env")
INTERPRETERS = ("claude", "offline", "offline-first")
UNPREFIXED = ("telegram_bot_token", "anthropic_api_key", "anthropic_base_url", "anthropic_workspace_id")
# Libraries read these from the environment, so those in a settings file are put there.
PROXY_VARIABLES = ("HTTPS_PROXY", "HTTP_PROXY", "ALL_PROXY", "NO_PROXY")


class SettingsError(Exception):
    """A setting is wrong. The message names it and the fix."""

    def __init__(self, message: str, setting: str | None = None) -> None:
        super().__init__(message)
        self.setting = setting  # The field's name, if another value would mend it.


def _setting(default: object, read: Callable[[str], object] = str, *, secret: bool = False) -> Any:
    return field(default=default, repr=not secret, metadata={"read": read})


def _matching(pattern: str, fix: str) -> Callable[[str], str]:
    def read(text: str) -> str:
        if not re.fullmatch(pattern, text, re.ASCII):
            raise ValueError(fix)
        return text

    return read


def _choice(*choices: str) -> Callable[[str], str]:
    return lambda text: _matching("|".join(choices), f"Use one of: {', '.join(choices)}.")(text.lower())


def _whole(least: int) -> Callable[[str], int]:
    def read(text: str) -> int:
        if not text.isdecimal() or int(text) < least:
            raise ValueError(f"Use a whole number, {least} or more.")
        return int(text)

    return read


def _rate(text: str) -> float:
    return float(_matching(r"\d+(\.\d+)?", "Use a number of messages a second, or 0 for no pacing.")(text))


def _flag(text: str) -> bool:
    return _choice("true", "false", "yes", "no", "on", "off", "1", "0")(text) in ("true", "yes", "on", "1")


def _list_of(pattern: str, fix: str) -> Callable[[str], tuple[str, ...]]:
    return lambda text: tuple(map(_matching(pattern, fix), text.replace(",", " ").split()))


_plain = _matching("[!-~]+", "Copy it alone, without spaces or curly quotes.")
_user_ids = _list_of(r"\*|[1-9]\d{0,17}", "List numeric Telegram user ids, or use * for anyone.")
_domains = _list_of(r"[\w.-]+(/[!-~]*)?", "List domains like example.org, without https://.")


def _web_address(text: str) -> str:
    _matching(r"https?://[!-~]+", "Use an address that starts with https:// or http://.")(text)
    try:
        urlsplit(text).port  # noqa: B018 (raises if it is not a port)
    except ValueError:  # Its message quotes the address, which may be a secret.
        raise ValueError("Check the address's host and port.") from None
    return text.rstrip("/")


def _folder(text: str) -> Path:
    return Path(os.path.expanduser(text)).absolute()  # noqa: PTH111 (Path raises for an unknown user)


def _host_and_port(text: str) -> tuple[str, int] | None:
    if text.lower() == "off":
        return None
    found = re.fullmatch(r"(?:([\w-]{1,63}(?:\.[\w-]{1,63})*)|\[([\da-fA-F:.]+)\]):(\d{1,5})", text, re.ASCII)
    if not (found and 0 < int(found[3]) < 2**16):
        raise ValueError("Use a host and a port, like 127.0.0.1:8080 or [::1]:8080.")
    return found[1] or found[2], int(found[3])


def proxy_address(text: str) -> str:
    """Checks a proxy's address. One with no scheme is an HTTP proxy, as for curl."""
    address = text if "://" in text else f"http://{text}"
    fix = "Use an address like http://host:3128 or socks5://user:password@host:1080."
    _matching(r"(https?|socks4a?|socks5h?)://[!-~]+", fix)(address)
    try:
        parts = urlsplit(address)
        is_whole = parts.hostname and (parts.port or address.startswith("http")) and parts.path in ("", "/")
    except ValueError:  # Its message quotes the address, which may hold a password.
        is_whole = False
    if not is_whole:
        raise ValueError(fix)
    return address


def _database_url(text: str) -> URL:
    try:
        url = make_url(re.sub("^postgres://", "postgresql://", text))
    except (ArgumentError, ValueError):
        url = None
    if (
        url is None
        or url.get_backend_name() not in ("sqlite", "postgresql")
        or url.database in (None, "", ":memory:")
    ):
        raise ValueError("Use sqlite:///path/to/file.db or postgresql://user:password@host/database.")
    if "@" in (url.host or ""):  # The rest of the password would be taken for the host, and shown.
        raise ValueError("Write an @ in the password as %40.")
    return url


@dataclass(frozen=True)
class Settings:
    """The settings. Each is read from REMINDERD_ and its name in capitals, except those in UNPREFIXED."""

    telegram_bot_token: str | None = _setting(
        None,
        _matching(r"\d+:[\w-]+", "Copy the whole token from @BotFather, like 123456:ABC-def."),
        secret=True,
    )
    anthropic_api_key: str | None = _setting(None, _plain, secret=True)
    anthropic_base_url: str | None = _setting(None, _web_address)
    anthropic_workspace_id: str | None = _setting(None, _plain)
    model: str = _setting("claude-haiku-5-5", _plain)
    model_timeout: int = _setting(25, _whole(1))
    interpreter: str = _setting("offline", _choice(*INTERPRETERS))
    database_url: URL = field(default=URL.create("sqlite"), repr=False, metadata={"read": _database_url})
    allowed_users: tuple[str, ...] = _setting((), _user_ids)
    timezone: ZoneInfo = field(default=ZoneInfo("UTC"), metadata={"read": find_zone})
    timezone_confirmed: bool = _setting(False, _flag)
    telegram_api_url: str = _setting("https://api.telegram.org", _web_address)
    telegram_proxy: str | None = _setting(None, proxy_address, secret=True)
    send_rate: float = _setting(30.0, _rate)
    web_search: bool = _setting(False, _flag)
    web_search_max_uses: int = _setting(3, _whole(1))
    web_search_domains: tuple[str, ...] = _setting((), _domains)
    user_daily_tokens: int = _setting(2_000_000, _whole(0))
    daily_tokens: int = _setting(10_000_000, _whole(0))
    history_days: int = _setting(90, _whole(8))
    backup_dir: Path | None = field(default=None, metadata={"read": _folder})
    record_days: int | None = _setting(None, _whole(8))
    whisper_model: str = _setting("base")
    heartbeat_url: str | None = _setting(None, _web_address, secret=True)
    http: tuple[str, int] | None = _setting(None, _host_and_port)
    public_url: str | None = _setting(None, _web_address)
    log_level: str = _setting("info", _choice("debug", "info", "warning", "error"))

    @property
    def owner(self) -> int | None:
        return next((int(user) for user in self.allowed_users if user != "*"), None)

    @property
    def uses_claude(self) -> bool:
        return bool(self.anthropic_api_key) and self.interpreter != "offline"

    @property
    def backup_folder(self) -> Path:
        path = None if os.environ.get("STATE_DIRECTORY") else sqlite_path(self.database_url)
        return self.backup_dir or (path.parent if path else _data_folder()) / "backups"

    @property
    def http_url(self) -> str | None:
        """The start of links to the HTTP routes, if those are on and have an address to link to."""
        if not self.http:
            return None
        host, port = self.http
        if not (self.public_url or host.strip("0.:")):  # 0.0.0.0 or ::, which is every address and none.
            return None
        return self.public_url or f"http://{f'[{host}]' if ':' in host else host}:{port}"

    @property
    def days_of_record(self) -> int:
        """How long doses are kept, which is never less than the rest of the history."""
        return max(self.record_days or 730, self.history_days)

    def lists(self, user_id: int) -> bool:
        return "*" in self.allowed_users or str(user_id) in self.allowed_users

    def redact(self, text: str) -> str:
        token = (self.telegram_bot_token or "").partition(":")[2]
        own = (token, self.anthropic_api_key, self.database_url.password, self.heartbeat_url)
        for secret in (*own, *self._proxy_passwords):
            text = text.replace(secret, "***") if secret and len(secret) > 3 else text
        return text

    @cached_property
    def _proxy_passwords(self) -> list[str]:
        usual = (value for name, value in os.environ.items() if name.upper() in PROXY_VARIABLES)
        logins = (proxy.split("://")[-1].rpartition("@")[0] for proxy in (self.telegram_proxy or "", *usual))
        passwords = [login.partition(":")[2] for login in logins]
        return [*passwords, *map(unquote, passwords)]


def variable(name: str) -> str:
    return name.upper() if name in UNPREFIXED else f"REMINDERD_{name.upper()}"


def read_setting(name: str, text: str) -> Any:
    [setting] = (setting for setting in fields(Settings) if setting.name == name)
    try:
        return setting.metadata["read"](text)
    except ValueError as error:
        raise SettingsError(f"{variable(name)} is not valid. {error}", name) from None


def load_settings(env_file: Path = ENV_FILE, /, **overrides: str | None) -> Settings:
    """Reads and checks the settings. An override is a variable's text, under the field's name."""
    given = _given(env_file)
    for name in given.keys() & PROXY_VARIABLES:
        os.environ[name] = given[name]
    values: dict[str, Any] = {}
    for setting in fields(Settings):
        override = overrides.get(setting.name)
        if text := (given.get(variable(setting.name), "") if override is None else override).strip():
            values[setting.name] = read_setting(setting.name, text)
    has_key = "anthropic_api_key" in values
    if values.setdefault("interpreter", "claude" if has_key else "offline") == "claude" and not has_key:
        raise SettingsError(
            "The claude interpreter needs ANTHROPIC_API_KEY: set it, or set REMINDERD_INTERPRETER=offline."
        )
    values["timezone"] = values.get("timezone") or _host_zone()
    if "database_url" not in values:
        values["database_url"] = URL.create("sqlite", database=str(_data_folder() / "reminderd.db"))
    return Settings(**values)


def unknown_variables() -> list[str]:
    """Returns the variables that look like ours but are not, most often by a typing mistake."""
    known = {variable(setting.name) for setting in fields(Settings)}
    ours = (name for name in _given(ENV_FILE) if name.startswith(("REMINDERD_", "TELEGRAM_")))
    return sorted(set(ours) - known)


def read_env_file(path: Path) -> dict[str, str]:
    with _reading(path):
        if not path.is_file():
            return {}
        text = path.read_text(encoding="utf-8").replace("\ufeff", "")  # Joined files have several marks.
    lines = list(parse_stream(StringIO(text)))
    for line in lines:
        if line.error or (line.key and line.value is None):
            source = line.original.string  # It starts with any blank lines before it.
            number = line.original.line + source.removesuffix(source.lstrip()).count("\n")
            raise SettingsError(f"Cannot read {path} from line {number}. Write each setting as NAME=value.")
    last = {line.key.upper(): line.value for line in lines if line.key}
    return {name: value for name, value in last.items() if value}


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise SettingsError(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeError:
        raise SettingsError(f"The text in {path} is not UTF-8. Save it as UTF-8.") from None


def _given(env_file: Path) -> dict[str, str]:
    environment = {name: value for name, value in os.environ.items() if value.strip()}
    return read_env_file(env_file) | _credentials() | environment


def _credentials() -> dict[str, str]:
    """Reads systemd's credentials: `settings` is a whole .env file, and any other is one variable."""
    if not (directory := os.environ.get("CREDENTIALS_DIRECTORY")):
        return {}
    names = {variable(setting.name) for setting in fields(Settings)}
    with _reading(Path(directory)):
        files = (file for file in Path(directory).iterdir() if file.name.upper() in names)
        single = {file.name.upper(): file.read_text(encoding="utf-8-sig") for file in files}
    return read_env_file(Path(directory, "settings")) | single


def _host_zone() -> ZoneInfo:
    from tzlocal import get_localzone_name

    try:
        return find_zone(get_localzone_name() or "UTC")
    except (LookupError, ValueError):
        raise SettingsError(
            "The host's time zone has no IANA name. Set REMINDERD_TIMEZONE.", "timezone"
        ) from None


def _data_folder() -> Path:
    from platformdirs import user_data_path

    return Path(os.environ.get("STATE_DIRECTORY") or user_data_path("reminderd"))
