"""`reminderd doctor`. Each check returns what it found, or raises with the fix."""

import zoneinfo
from collections.abc import Callable
from datetime import UTC
from importlib.util import find_spec
from pathlib import Path

import typer

from reminderd.cli import probes, status
from reminderd.cli.admin import as_admin
from reminderd.cli.output import escape_controls
from reminderd.dialogue import speech
from reminderd.settings import ENV_FILE, Settings, SettingsError, load_settings, unknown_variables
from reminderd.store import overview, schema, transfer
from reminderd.store.database import DatabaseUnusable
from reminderd.store.transactions import DatabaseError
from reminderd.text.language import Refusal
from reminderd.transfer.records import display_zone


def doctor() -> None:
    """Check everything, and name the fix for what fails."""
    try:
        settings = load_settings()
    except SettingsError as error:
        _report("FAIL", "settings", str(error))
        raise typer.Exit(1) from None

    def passes(name: str, check: Callable[[Settings], str]) -> bool:
        try:
            verdict, finding = "ok", check(settings)
        except (Refusal, DatabaseUnusable, SettingsError) as error:
            verdict, finding = "FAIL", str(error)
        except DatabaseError as error:
            verdict, finding = "FAIL", f"{error.orig}. Free the disk or the lock, or restore a backup."
        _report(verdict, name, settings.redact(finding))
        return verdict == "ok"

    results = [passes("settings", _settings), passes("database", _database)]
    if results[-1]:
        results += [passes("users", _users), passes("zones", _zones), passes("daemon", _daemon)]
        results += [passes("backups", _backups), passes("http", _http)]
    results.append(passes("telegram", _telegram))
    if results[-1]:
        results.append(passes("webhook", _webhook))
    results.append(passes("claude", _claude))
    results.append(passes("voice", _voice))
    raise typer.Exit(0 if all(results) else 1)


def _report(verdict: str, name: str, finding: str) -> None:
    print(f"{verdict:<4}  {name:<8}  {escape_controls(finding)}", flush=True)


def _settings(settings: Settings) -> str:
    remarks = [f"{name} is not a setting, and is ignored" for name in unknown_variables()]
    if ENV_FILE.is_file() and ENV_FILE.stat().st_mode & 0o044:
        remarks.append(f"others can read {ENV_FILE}: chmod 600 it")
    return "; ".join(["valid", *remarks])


def _database(settings: Settings) -> str:
    if settings.database_url.get_backend_name() == "postgresql" and not find_spec("psycopg"):
        raise Refusal("PostgreSQL needs psycopg. Install reminderd with its postgres extra.")
    with as_admin() as admin:
        if admin.database.is_sqlite and (damage := overview.sqlite_damage(admin.session)):
            raise Refusal("It is damaged ({damage}). Restore a backup.", damage=damage)
    with as_admin(writing=True) as admin:
        return f"{admin.database.location}, at migration {schema.revision(admin.session)}"


def _users(settings: Settings) -> str:
    with as_admin() as admin:
        if not (settings.allowed_users or overview.anyone_allowed(admin.session)):
            raise Refusal("Nobody may use the bot. Run `reminderd setup`, or set REMINDERD_ALLOWED_USERS.")
        if overview.with_fallback(admin.session) and not find_spec("apprise"):
            raise Refusal("A fallback is set but cannot be used. Install reminderd with its apprise extra.")
    return f"alerts go to {settings.owner}" if settings.owner else "no owner, so alerts go only to the log"


def _zones(settings: Settings) -> str:
    import tzdata  # type: ignore[import-untyped]

    with as_admin() as admin:
        used = transfer.zones(admin.session, cancelled_at=None)
    if missing := [name for name in used if display_zone(name) is UTC]:
        raise Refusal("There is no data for {names}. Upgrade tzdata.", names=", ".join(missing))
    # Python reads the system's data before the package's.
    indexes = (path for root in zoneinfo.TZPATH if (path := Path(root, "tzdata.zi")).is_file())
    version = next((path.read_text().split(maxsplit=3)[2] for path in indexes), tzdata.IANA_VERSION)
    finding = f"default {settings.timezone.key}, data {version}"
    if version < tzdata.IANA_VERSION:
        return f"{finding}; {tzdata.IANA_VERSION} is out, so upgrade the system's tzdata"
    return finding


def _daemon(settings: Settings) -> str:
    with as_admin() as admin:
        status.check_daemon(admin)
        failing, failed = overview.failing_chats(admin.session), overview.failed_deliveries(admin.session)
    if failing:
        raise Refusal("The daemon is behind (chats retrying: {failing}). Read its log.", failing=failing)
    return (
        f"running; failed deliveries: {failed}, see `reminderd jobs list --failed`" if failed else "running"
    )


def _backups(settings: Settings) -> str:
    with as_admin() as admin:
        last = status.last_backup_in_words(admin)
        if problem := status.backup_problem(admin):
            raise Refusal("{problem} Backups: {last}.", problem=problem, last=last)
    return last


def _http(settings: Settings) -> str:
    with as_admin() as admin:
        if settings.http and "http" in overview.incidents(admin.session):
            raise Refusal("The daemon cannot listen on REMINDERD_HTTP. Free that address, or choose another.")
    if settings.http and not settings.http_url:
        raise Refusal("REMINDERD_HTTP listens on every address, so links need REMINDERD_PUBLIC_URL. Set it.")
    return settings.http_url or "not used: REMINDERD_HTTP is not set"


def _telegram(settings: Settings) -> str:
    return f"@{probes.bot_name(settings)}"


def _webhook(settings: Settings) -> str:
    if host := probes.webhook_host(settings):
        raise Refusal(
            "Telegram sends the bot's messages to {host}. `reminderd setup` can end that.", host=host
        )
    return "none"


def _claude(settings: Settings) -> str:
    if not settings.uses_claude:
        return "not used: the offline grammar reads messages"
    probes.check_claude(settings)
    return settings.model


def _voice(settings: Settings) -> str:
    if not speech.is_installed():
        return "not used: the voice extra is not installed"
    model = settings.whisper_model
    return (
        f"{model} listens" if speech.try_out(model) else f"audio is decoded; the first note downloads {model}"
    )
