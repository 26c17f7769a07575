"""HTTP for python-telegram-bot. Its own, through httpx, costs more than all the rest of a delivery."""

from typing import Any
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import aiohttp
from telegram.error import NetworkError, TimedOut
from telegram.request import BaseRequest, RequestData

FILE_SECONDS = 45


class Connections(BaseRequest):
    read_timeout = 10.0

    def __init__(self, api_url: str) -> None:
        api = urlsplit(api_url)
        # aiohttp's trust_env would look this up on another thread, for each request.
        proxy = None if proxy_bypass(api.netloc) else getproxies().get(api.scheme)
        self._session = aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0), proxy=proxy)

    async def initialize(self) -> None:
        """Each connection is opened when it is first needed."""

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
        """`read_timeout` bounds the whole request."""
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
                return response.status, await response.read()
        except TimeoutError:
            raise TimedOut from None
        except aiohttp.ClientError as error:
            raise NetworkError(f"{type(error).__name__}: {error}") from None
