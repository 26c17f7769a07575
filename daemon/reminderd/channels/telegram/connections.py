"""HTTP for python-telegram-bot. Its own, through httpx, costs more than all the rest of a delivery."""

import json
from http import HTTPStatus
from typing import Any, TypeGuard

import aiohttp
from telegram.error import NetworkError, TimedOut
from telegram.request import BaseRequest, RequestData

from reminderd.channels.network import open_session
from reminderd.settings import Settings

FILE_SECONDS = 45
LONGEST_FLOOD_WAIT = 7 * 86_400  # Seconds. Anything longer is taken for a garbled answer.


class Connections(BaseRequest):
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
            raise TimedOut from None
        except Exception as error:  # A SOCKS proxy's errors are not aiohttp's.
            raise NetworkError(f"{type(error).__name__}: {error}") from None
        if not (method == "GET" and status == HTTPStatus.OK) and not _is_api_answer(status, payload):
            raise NetworkError(f"HTTP {status}, and the answer is not the Bot API's")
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
