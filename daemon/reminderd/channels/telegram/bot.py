"""The Bot API client, its HTTP connections, and what its errors mean."""

import json
import warnings
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import timedelta
from http import HTTPStatus
from typing import Any, TypeGuard

import aiohttp
from telegram import Bot, error
from telegram.request import BaseRequest, RequestData
from telegram.warnings import PTBDeprecationWarning

from reminderd.channels.network import open_session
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

FILE_SECONDS = 45
LONGEST_FLOOD_WAIT = 7 * 86_400  # Seconds. Anything longer is taken for a garbled answer.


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


class Connections(BaseRequest):
    """HTTP by aiohttp. The library's own, through httpx, costs more than all the rest of a delivery."""

    read_timeout = 10.0

    def __init__(self, settings: Settings) -> None:
        self._session = open_session(settings.telegram_api_url, settings.telegram_proxy)

    async def initialize(self) -> None:
        """Does nothing, since each connection is opened when it is first needed."""

    async def shutdown(self) -> None:
        await self._session.close()

    async def do_request(
        self,
        url: str,
        method: str,
        request_data: RequestData | None = None,
        read_timeout: Any = None,
        *timeouts: Any,
        **more_timeouts: Any,
    ) -> tuple[int, bytes]:
        """Makes one request, which `read_timeout` bounds as a whole."""
        form, request_data = aiohttp.FormData(quote_fields=False), request_data or RequestData()
        for field, value in request_data.json_parameters.items():
            form.add_field(field, value.encode(errors="replace").decode())  # It may hold half an emoji.
        for field, (name, content, kind) in request_data.multipart_data.items():
            form.add_field(field, content, filename=name, content_type=kind)
        usual = FILE_SECONDS if form.is_multipart or method == "GET" else self.read_timeout
        limit = aiohttp.ClientTimeout(read_timeout if isinstance(read_timeout, int | float) else usual)
        try:
            body = form if method == "POST" else None
            async with self._session.request(method, url, data=body, timeout=limit) as response:
                status, payload = response.status, await response.read()
        except TimeoutError:
            raise error.TimedOut from None
        except Exception as failure:  # A SOCKS proxy's errors are not aiohttp's.
            raise error.NetworkError(f"{type(failure).__name__}: {failure}") from None
        if not (method == "GET" and status == HTTPStatus.OK) and not _is_api_answer(status, payload):
            raise error.NetworkError(f"HTTP {status}, and the answer is not the Bot API's")
        return status, payload


def _is_api_answer(status: int, payload: bytes) -> bool:
    """Tells Telegram's answers from a proxy's. The library would take any 403 page for a block."""
    try:
        answer = json.loads(payload)
    except (ValueError, RecursionError):
        return False
    match answer:
        case {"ok": True, "result": _}:
            return status == HTTPStatus.OK
        case {"ok": False, "description": str()}:
            return status >= HTTPStatus.BAD_REQUEST and _are_usable(answer.get("parameters") or {})
    return False


def _are_usable(parameters: object) -> bool:
    match parameters:
        case {"migrate_to_chat_id": new_id}:
            return is_id(new_id) and new_id < 0
        case {"retry_after": seconds}:
            return isinstance(seconds, int | float) and 0 <= seconds <= LONGEST_FLOOD_WAIT
    return isinstance(parameters, dict)


def is_id(value: object) -> TypeGuard[int]:
    return type(value) is int and abs(value) < 2**63
