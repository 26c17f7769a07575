"""`reminderd setup`."""

import os
import secrets
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer
from dotenv import set_key

from reminderd.cli import probes
from reminderd.cli.output import tell
from reminderd.settings import ENV_FILE, Settings, SettingsError, load_settings, read_setting, variable
from reminderd.text.language import Refusal

CODE_SECONDS = 300
POLL_SECONDS = 20
# What stands in for a wrong value until its own question comes.
ASKED_LATER = {"telegram_bot_token": "", "anthropic_api_key": "", "timezone": "UTC"}


def setup(
    file: Annotated[Path, typer.Option(metavar="PATH", help="Other settings in it are kept.")] = ENV_FILE,
    proxy: Annotated[str, typer.Option(metavar="URL", help="Reach Telegram through this proxy.")] = "",
) -> None:
    """Ask for the tokens, check them, and write the settings."""
    if not os.access(file.parent, os.W_OK) or (file.exists() and not file.is_file()):
        raise typer.BadParameter(f"{file} cannot be written; choose another --file")
    if proxy:
        read_setting("telegram_proxy", proxy)
    before, corrected = _load_and_correct(file, proxy)

    tell("In Telegram, send /newbot to @BotFather, who answers with a token. What you paste is not shown.")
    settings = _ask_secret(before, "telegram_bot_token", "Bot token", probes.bot_name)
    if host := probes.webhook_host(settings):
        typer.confirm(f"A webhook takes this bot's messages to {host}. Remove it?", abort=True, err=True)
        probes.call_telegram(settings, "deleteWebhook")

    tell("With an Anthropic API key, Claude reads the messages. Without one, the offline grammar does.")
    settings = _ask_secret(settings, "anthropic_api_key", "API key", _check_any_key)

    if not (before.owner and typer.confirm(f"Keep {before.owner} as the owner?", default=True, err=True)):
        owner = _sender_of_code(settings) or _ask("allowed_users", "No code came. Your Telegram user id")
        settings = replace(settings, allowed_users=tuple(dict.fromkeys((*owner, *before.allowed_users))))
    known_zone = None if "timezone" in corrected else before.timezone.key
    zone = _ask("timezone", "Time zone, or a large city near you", known_zone)

    answers = {
        "telegram_bot_token": settings.telegram_bot_token,
        "anthropic_api_key": settings.anthropic_api_key,
        "telegram_proxy": proxy and settings.telegram_proxy,
        "allowed_users": ",".join(settings.allowed_users),
        "timezone": str(zone),
        "timezone_confirmed": "true",
    }
    values = corrected | {name: value for name, value in answers.items() if value}
    _write(file, {variable(name): value for name, value in values.items()})
    tell(f"Wrote {file}, with the zone {zone}. Once the daemon runs, `reminderd doctor` checks everything.")


def _load_and_correct(file: Path, proxy: str) -> tuple[Settings, dict[str, str]]:
    """Loads the settings, asking for any that is wrong. Also returns the new text of each of those."""
    corrected: dict[str, str] = {}
    while True:
        overrides = {"interpreter": "offline", "telegram_proxy": proxy or None} | corrected
        try:
            return load_settings(file, **overrides), corrected
        except SettingsError as error:
            if not (name := error.setting):
                raise
            tell(str(error))
        if name in ASKED_LATER:
            corrected[name] = ASKED_LATER[name]
        else:
            question, is_secret = f"{variable(name)} (Enter unsets it)", name.endswith(("_url", "_proxy"))
            corrected[name] = typer.prompt(
                question, "", hide_input=is_secret, show_default=False, err=True
            ).strip()


def _ask(name: str, question: str, default: str | None = None) -> Any:
    while True:
        try:
            return read_setting(name, typer.prompt(question, default, err=True).strip())
        except SettingsError as error:
            tell(str(error))


def _ask_secret(settings: Settings, name: str, label: str, check: Callable[[Settings], object]) -> Settings:
    """Asks for a secret until its service accepts it."""
    question = f"{label} (Enter keeps the present one)" if getattr(settings, name) else label
    while True:
        answer = typer.prompt(question, "", hide_input=True, show_default=False, err=True).strip()
        try:
            tried = replace(settings, **{name: read_setting(name, answer)}) if answer else settings
            check(tried)
        except (SettingsError, Refusal) as error:
            tell(str(error))
        else:
            return tried


def _check_any_key(settings: Settings) -> None:
    if settings.anthropic_api_key:
        probes.check_claude(settings)


def _sender_of_code(settings: Settings) -> tuple[str, ...]:
    code, bot = secrets.token_hex(4), probes.bot_name(settings)
    tell(f"To become the owner, open https://t.me/{bot}?start={code} or send @{bot} this: /start {code}")
    deadline = time.monotonic() + CODE_SECONDS
    while time.monotonic() < deadline:
        # With no offset nothing is confirmed, so the daemon still gets every message that waits.
        for update in probes.call_telegram(settings, "getUpdates", timeout=POLL_SECONDS):
            message = update.get("message", {})
            if code in message.get("text", "").lower().split() and message["chat"]["type"] == "private":
                tell(f"The owner is {message['from']['first_name']}, with the id {message['from']['id']}.")
                return (str(message["from"]["id"]),)
        time.sleep(1)
    return ()


def _write(file: Path, values: dict[str, str]) -> None:
    file.touch(mode=0o600)
    file.chmod(0o600)
    for name, value in values.items():
        set_key(file.resolve(), name, value, quote_mode="never")
        if os.environ.get(name, "").strip() not in ("", value):
            tell(f"{name} is also set in the environment, which wins over the file.")
