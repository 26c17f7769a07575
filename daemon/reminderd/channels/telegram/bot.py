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

# Parts of Telegram's own descriptions, in lower case. A reason that is not listed is never final.
UNREACHABLE = (
    *("bot was blocked", "bot was kicked", "bot is not a member", "bot can't initiate conversation"),
    *("bot can't send messages to bots", "user is deactivated", "chat was deleted", "chat was deactivated"),
    *("chat is deactivated", "chat not found", "peer_id_invalid", "channel_private", "user_is_blocked"),
)
MUTED = (
    *("not enough rights", "have no rights", "need administrator rights"),
    *("chat_write_forbidden", "chat_restricted", "chat_send_"),
)
REJECTED = (
    *("is too long", "_too_long", "text is empty", "must be non-empty", "can't parse", "button_data_invalid"),
    *("to edit not found", "can't be edited", "no text in the message", "message_id_invalid"),
    *("to delete not found", "can't be deleted", "message_delete_forbidden", "is not modified"),
    *("file identifier", "type of file mismatch", "can't use file of type", "file_reference", "media_"),
    "_messages_forbidden",  # The user takes no voice or video messages.
)

# It is about the type of `retry_after`, and either is handled.
warnings.filterwarnings("ignore", category=PTBDeprecationWarning)
# Raw calls are meant: get_updates fails a batch for one bad update, and send_message parses all its echo.
warnings.filterwarnings("ignore", message="Please use 'Bot.")


@asynccontextmanager
async def connect(settings: Settings) -> AsyncIterator[Bot]:
    """Builds the client. It makes no call, so it works while Telegram is down."""
    assert settings.telegram_bot_token
    async with Connections(settings) as connections:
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
    """Turns the library's error into one that says what to do next."""
    reason = settings.redact(failure.message)[:200]

    def mentions(phrases: tuple[str, ...]) -> bool:
        return any(phrase in reason.lower() for phrase in phrases)

    match failure:
        case error.RetryAfter():
            return messages.RetryLater(reason, seconds_to_wait(failure))
        case error.ChatMigrated():
            return messages.ChatMoved(failure.new_chat_id)
        case error.Forbidden() | error.BadRequest() if mentions(UNREACHABLE):
            return messages.ChatUnreachable(reason)
        case error.Forbidden() | error.BadRequest() if mentions(MUTED):
            return messages.ChatMuted(reason)
        case error.Forbidden() | error.BadRequest():
            return messages.Rejected(reason) if mentions(REJECTED) else messages.UnknownFailure(reason)
    return messages.RetryLater(reason)
