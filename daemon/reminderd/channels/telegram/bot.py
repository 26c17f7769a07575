"""The Bot API client, and what its errors mean."""

import warnings
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import timedelta

from telegram import Bot, error
from telegram.warnings import PTBDeprecationWarning

from reminderd.channels.telegram.connections import Connections
from reminderd.core import messages
from reminderd.settings import Settings

GONE = ("chat not found", "peer_id_invalid", "not enough rights", "have no rights", "chat_write_forbidden")

# It is about the type of `retry_after`, and either is handled.
warnings.filterwarnings("ignore", category=PTBDeprecationWarning)
# Raw calls are meant: get_updates fails a batch for one bad update, and send_message parses all its echo.
warnings.filterwarnings("ignore", message="Please use 'Bot.")


@asynccontextmanager
async def connect(settings: Settings) -> AsyncIterator[Bot]:
    """Makes no call, so that it works while Telegram is down."""
    assert settings.telegram_bot_token
    async with Connections(settings.telegram_api_url) as connections:
        yield Bot(
            settings.telegram_bot_token,
            base_url=f"{settings.telegram_api_url}/bot",
            base_file_url=f"{settings.telegram_api_url}/file/bot",
            request=connections,
            get_updates_request=connections,
        )


def seconds_to_wait(flood: error.RetryAfter) -> float:
    wait = flood.retry_after
    return wait.total_seconds() if isinstance(wait, timedelta) else wait


def explain(failure: error.TelegramError, settings: Settings) -> messages.SendFailure:
    reason = settings.redact(failure.message)[:200]
    match failure:
        case error.RetryAfter():
            return messages.RetryLater(reason, seconds_to_wait(failure))
        case error.ChatMigrated():
            return messages.ChatMoved(failure.new_chat_id)
        case error.Forbidden():
            return messages.ChatUnreachable(reason)
        case error.BadRequest():
            is_gone = any(words in reason.lower() for words in GONE)
            return messages.ChatUnreachable(reason) if is_gone else messages.Rejected(reason)
    return messages.RetryLater(reason)
