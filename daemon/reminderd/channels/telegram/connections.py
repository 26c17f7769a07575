"""HTTP for the Bot API. An httpx pool checks all its connections at each request, so ours hold one each."""

from contextlib import AsyncExitStack
from typing import Any

import httpx
from telegram.request import BaseRequest, HTTPXRequest


class Connections(BaseRequest):
    read_timeout = 10.0

    def __init__(self) -> None:
        self._tls = httpx.create_ssl_context()
        self._opened = AsyncExitStack()
        self._idle: list[HTTPXRequest] = []

    async def initialize(self) -> None:
        """Each connection is opened when it is first needed."""

    async def shutdown(self) -> None:
        await self._opened.aclose()

    async def do_request(self, *arguments: Any, **options: Any) -> tuple[int, bytes]:
        connection = self._idle.pop() if self._idle else await self._open()
        try:
            return await connection.do_request(*arguments, **options)
        finally:
            self._idle.append(connection)

    async def _open(self) -> HTTPXRequest:
        connection = HTTPXRequest(1, self.read_timeout, httpx_kwargs={"verify": self._tls})
        self._opened.push_async_callback(connection.shutdown)
        return connection
