"""The optional HTTP listener: the pages, a health route, a way to post a message, and a calendar feed."""

import asyncio
import hashlib
import json
import logging
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from functools import partial
from uuid import uuid4

from aiohttp import web
from aiohttp.typedefs import Handler

from reminderd.actions import intake
from reminderd.core import alerts, limits
from reminderd.core.actor import is_allowed
from reminderd.core.clock import Clock
from reminderd.settings import Settings
from reminderd.store import credentials, inbox, people
from reminderd.store.database import Database, DatabaseUnusable
from reminderd.store.tables import CredentialKind, User
from reminderd.store.transactions import Session
from reminderd.views.reports import DRAWING_SECONDS
from reminderd.web.guard import Rates

log = logging.getLogger(__name__)
# aiohttp's own lines quote the request, whose path or headers may hold a secret.
SILENT = logging.Logger("aiohttp", logging.CRITICAL + 1)

BODY_BYTES = 32_768  # Room for the longest message with every character escaped.
REQUESTS_A_MINUTE = 30  # Half the chat's limit, so that a runaway script cannot lock its user out.
REQUESTS_AT_ONCE = 64
TIMEOUT_SECONDS = 20
RETRY_SECONDS = 10


@dataclass
class Listener:
    database: Database
    settings: Settings
    clock: Clock
    is_well: Callable[[], bool]
    on_stored: Callable[[], None]
    channel: str = people.TELEGRAM  # The terminal has only the pages.
    _slots: asyncio.Semaphore = field(default_factory=lambda: asyncio.Semaphore(REQUESTS_AT_ONCE))
    _one_feed: asyncio.Lock = field(default_factory=asyncio.Lock)

    def __post_init__(self) -> None:
        self._rates = Rates(self.clock)

    async def run(self) -> None:
        """Listens until cancelled. An address that cannot be used is reported, and stops no reminder."""
        while self.settings.http:
            try:
                async with self.listening(*self.settings.http):
                    await self.database.write(partial(alerts.close_incident, name="http"))
                    await asyncio.Future()
            except OSError as error:
                log.error("http_not_listening cause=%r", error.strerror)
                text = f"I cannot listen on REMINDERD_HTTP ({error.strerror}). I will keep trying."
                await self.database.write(
                    partial(alerts.open_incident, settings=self.settings, name="http", text=text)
                )
                await asyncio.sleep(RETRY_SECONDS)
        await self.database.write(partial(alerts.close_incident, name="http"))

    @asynccontextmanager
    async def listening(self, host: str, port: int) -> AsyncIterator[web.AppRunner]:
        from reminderd.web.site import Site  # Without HTTP, its templates need no memory.

        app = web.Application(middlewares=[self._guard], client_max_size=BODY_BYTES)
        app.add_routes(Site(self.database, self.settings, self.channel, self.clock, self.on_stored).routes())
        if self.channel == people.TELEGRAM:
            app.router.add_get("/healthz", self._health)
            app.router.add_post("/say", self._say)
            app.router.add_get("/calendar/{secret}.ics", self._feed)
        runner = web.AppRunner(
            app,
            access_log=None,
            logger=SILENT,
            auto_decompress=False,
            keepalive_timeout=15,
            shutdown_timeout=1,
        )
        await runner.setup()
        try:
            await web.TCPSite(runner, host, port).start()
            log.info("http_listening host=%s port=%s", host, port)
            yield runner
        finally:
            await runner.cleanup()

    @web.middleware
    async def _guard(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        if self._slots.locked():
            raise web.HTTPServiceUnavailable(text="Too many requests are under way. Try again.\n")
        try:
            seconds = DRAWING_SECONDS if request.path.endswith(".pdf") else TIMEOUT_SECONDS
            async with self._slots, asyncio.timeout(seconds):
                return await handler(request)
        except (TimeoutError, ConnectionError, DatabaseUnusable):
            raise web.HTTPServiceUnavailable(
                text="That could not be finished in time. Try again.\n"
            ) from None
        except web.HTTPException:
            raise
        except Exception:
            log.exception("http_failed")
            raise web.HTTPInternalServerError from None

    async def _health(self, request: web.Request) -> web.Response:
        return web.Response(text="ok\n") if self.is_well() else web.Response(status=503, text="unwell\n")

    async def _say(self, request: web.Request) -> web.Response:
        scheme, _, token = request.headers.get("Authorization", "").partition(" ")
        token = token.strip() if scheme.casefold() == "bearer" else ""
        user = await self.database.write_low_priority(partial(self._holder, token, CredentialKind.TOKEN))
        self._count(user, CredentialKind.TOKEN)
        text, key = _text_of(await request.read()), request.headers.get("Idempotency-Key") or uuid4().hex
        await self.database.write_low_priority(partial(self._store, token, key, text))
        self.on_stored()
        return web.json_response({"status": "stored"}, status=202)

    async def _feed(self, request: web.Request) -> web.Response:
        secret = request.match_info["secret"]
        user = await self.database.write_low_priority(partial(self._holder, secret, CredentialKind.FEED))
        self._count(user, CredentialKind.FEED)
        async with self._one_feed:
            calendar = await asyncio.to_thread(self._calendar_of, user.id)
        headers = {"Cache-Control": "private, no-store"}
        return web.Response(body=calendar, content_type="text/calendar", charset="utf-8", headers=headers)

    def _holder(self, secret: str, kind: CredentialKind, session: Session) -> User:
        """Returns the allowed user whose secret this is, or refuses the request."""
        user = credentials.holder(session, secret, kind, self.clock())
        if user and is_allowed(user, self.settings):
            return user
        if kind is CredentialKind.FEED:
            raise web.HTTPNotFound
        raise web.HTTPUnauthorized(
            text="The token is missing or wrong. Send /token to the bot for a new one.\n",
            headers={"WWW-Authenticate": "Bearer"},
        )

    def _count(self, user: User, kind: CredentialKind) -> None:
        """Counts a request, and refuses one over the user's limit."""
        if seconds := self._rates.wait_for((user.id, kind), REQUESTS_A_MINUTE):
            raise web.HTTPTooManyRequests(
                text=f"The limit is {REQUESTS_A_MINUTE} requests a minute.\n",
                headers={"Retry-After": str(seconds)},
            )

    def _store(self, token: str, key: str, text: str, session: Session) -> None:
        # The token may have been withdrawn while the body was on its way.
        user, now = self._holder(token, CredentialKind.TOKEN, session), self.clock()
        key = f"http {user.id} {hashlib.sha256(key.encode(errors='surrogateescape')).hexdigest()}"
        if earlier := inbox.find(session, key):
            if earlier.text != text:
                raise web.HTTPUnprocessableEntity(text="That Idempotency-Key was used for another text.\n")
            return
        chat = people.find_chat(session, people.TELEGRAM, user.id)
        if not (chat and chat.allowed):
            raise web.HTTPConflict(text="The bot cannot reach your chat. Unblock it, and write to it.\n")
        incoming = intake.Incoming(key, people.TELEGRAM, user.id, user.id, now, text, user.name)
        intake.admit(session, self.settings, incoming, now)

    def _calendar_of(self, user_id: int) -> bytes:
        """Returns a user's calendar. It reads on a connection of its own, so that firing does not wait."""
        from reminderd.transfer.calendar_export import export_calendar

        def on_damage(table: str, reminder_id: int) -> None:
            log.warning("left_out_of_feed reminder_id=%s", reminder_id)

        with Database(self.settings.database_url, create=False) as database, database.reading() as session:
            return b"".join(export_calendar(session, self.clock(), on_damage, user_id=user_id))


def _text_of(body: bytes) -> str:
    try:
        text: str = json.loads(body)["text"].strip()
        text.encode()  # Half a surrogate pair cannot be stored.
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        text = ""
    if not text or "\0" in text:
        raise web.HTTPBadRequest(text='Send JSON in UTF-8, like {"text": "laundry in 1 hour"}.\n')
    if (length := limits.length(text)) > limits.MESSAGE_LENGTH:
        too_long = f"The text is too long: the limit is {limits.MESSAGE_LENGTH} characters.\n"
        raise web.HTTPRequestEntityTooLarge(limits.MESSAGE_LENGTH, length, text=too_long)
    return text
