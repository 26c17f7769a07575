"""Whether Claude may be asked just now: budgets, outages, and the owner's alerts about them."""

import asyncio
import logging
from datetime import datetime, timedelta
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING

from reminderd.assistant.claude.response import AccountProblem, Outage, OverBudget, Response, Unavailable
from reminderd.core import alerts
from reminderd.core.clock import Clock
from reminderd.core.messages import ShowProgress
from reminderd.settings import Settings
from reminderd.store import usage
from reminderd.store.database import Database
from reminderd.store.shapes import Json
from reminderd.store.transactions import Session

if TYPE_CHECKING:
    from reminderd.assistant.claude.client import Client

log = logging.getLogger(__name__)

FIRST_REST = timedelta(seconds=30)
LONGEST_REST = timedelta(minutes=5)
SILENCE_SECONDS = 15


class Claude:
    def __init__(self, database: Database, settings: Settings, clock: Clock) -> None:
        self.settings, self._database, self._clock = settings, database, clock
        self._client: Client | None = None
        self._failed_at: datetime | None = None
        self._rest = FIRST_REST

    async def load(self) -> "Client":
        """The SDK takes seconds to import, so that is put off, and done off the event loop."""
        if self._client is None:
            module = await asyncio.to_thread(import_module, "reminderd.assistant.claude.client")
            client = await asyncio.to_thread(module.Client, self.settings, SILENCE_SECONDS)
            self._client = self._client or client
        return self._client

    async def close(self) -> None:
        if self._client:
            await self._client.close()

    def end_rest(self) -> None:
        self._failed_at, self._rest = None, FIRST_REST

    async def check(self, user_id: int) -> None:
        """Raises unless it is worth asking. During an outage one caller is let through now and then."""
        if self._failed_at:
            if self._failed_at <= self._clock() < self._failed_at + self._rest:
                raise Outage("resting after a failure")
            self._failed_at, self._rest = self._clock(), min(self._rest * 2, LONGEST_REST)
        if spent := await self._database.write(partial(self._spent_budget, user_id)):
            raise OverBudget(spent)

    async def ask(self, user_id: int, request: Json, deadline: float, show: ShowProgress) -> Response:
        """`deadline` is on the event loop's clock."""
        client, response = await self.load(), Response()
        # A turn that had used up most of its time says nothing about how the next would fare.
        had_time = deadline - asyncio.get_running_loop().time() > SILENCE_SECONDS
        try:
            try:
                async with asyncio.timeout_at(deadline):
                    await client.stream(request, response, show)
            except TimeoutError:
                raise (Outage if had_time else Unavailable)("no complete reply in time") from None
        except Unavailable as failure:
            if isinstance(failure, Outage):
                self._failed_at = self._clock()
            await self._database.write(partial(self._record, user_id, response, failure))
            raise
        self.end_rest()
        await self._database.write(partial(self._record, user_id, response, None))
        return response

    def _record(
        self, user_id: int, response: Response, failure: Unavailable | None, session: Session
    ) -> None:
        if response.usage:
            usage.add(session, self._clock().date(), user_id, response.usage)
        if isinstance(failure, AccountProblem):
            text = f"{failure} The offline grammar reads messages meanwhile."
            log.error("%s", text)
            alerts.open_incident(session, self.settings, "claude", text)
        elif failure is None:
            alerts.close_incident(session, "claude")

    def _spent_budget(self, user_id: int, session: Session) -> str | None:
        day = self._clock().date()
        for who, budget, variable in (
            (None, self.settings.daily_tokens, "REMINDERD_DAILY_TOKENS"),
            (user_id, self.settings.user_daily_tokens, "REMINDERD_USER_DAILY_TOKENS"),
        ):
            if budget and usage.tokens_spent(session, day, who) >= budget:
                whose = "The overall" if who is None else f"User {who}'s"
                spent = f"{whose} daily budget for Claude ({variable}) is spent until 00:00 UTC."
                alerts.open_incident(session, self.settings, f"budget {who}", spent, day.isoformat())
                return spent
        return None
