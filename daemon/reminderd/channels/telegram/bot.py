"""The Bot API client, and what its errors mean."""

import warnings
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import timedelta

from telegram import Bot, error
from telegram.request import HTTPXRequest
from telegram.warnings import PTBDeprecationWarning

from reminderd.core import messages
from reminderd.core.delivery import CONNECTIONS
from reminderd.settings import Settings

GONE = ("chat not found", "peer_id_invalid", "not enough rights", "have no rights", "chat_write_forbidden")

# It is about the type of `retry_after`, and either is handled.
warnings.filterwarnings("ignore", category=PTBDeprecationWarning)


@asynccontextmanager
async def connect(settings: Settings) -> AsyncIterator[Bot]:
    """Makes no call, so that it works while Telegram is down."""
    assert settings.telegram_bot_token
    # Typing, downloads and answers to presses go beside the deliveries.
    sending = HTTPXRequest(connection_pool_size=CONNECTIONS * 4, read_timeout=10, pool_timeout=10)
    polling = HTTPXRequest(connection_pool_size=1)
    async with sending, polling:
        yield Bot(
            settings.telegram_bot_token,
            base_url=f"{settings.telegram_api_url}/bot",
            base_file_url=f"{settings.telegram_api_url}/file/bot",
            request=sending,
            get_updates_request=polling,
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
