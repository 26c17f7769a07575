"""`reminderd run` and `chat`, which start the bot."""

import asyncio
from contextlib import suppress

from reminderd.cli.output import tell
from reminderd.settings import SettingsError, load_settings, unknown_variables


def run() -> None:
    """Run the Telegram bot."""
    settings = load_settings()
    if not settings.telegram_bot_token:
        raise SettingsError(
            "TELEGRAM_BOT_TOKEN is not set: run `reminderd setup`, or try `reminderd chat`, which needs none."
        )
    from reminderd.service import daemon, logs

    logs.start(settings, settings.log_level)
    for name in unknown_variables():
        tell(f"{name} is not a setting, and is ignored.")
    asyncio.run(daemon.serve(settings))


def chat() -> None:
    """Talk to the bot in the terminal. It needs no account or key."""
    settings = load_settings()
    from reminderd.service import chat, logs

    logs.start(settings, "error")
    with suppress(KeyboardInterrupt):
        asyncio.run(chat.chat(settings))
    tell("Your reminders are saved. Those set here ring only while `reminderd chat` runs.")
