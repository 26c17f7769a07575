"""Sends requests to Claude while that is worth it: budgets, outages, and the owner's alerts about them."""

import asyncio
import logging
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING

from reminderd.core import alerts
from reminderd.core.clock import Clock
from reminderd.core.messages import ShowProgress
from reminderd.settings import Settings
from reminderd.store import usage
from reminderd.store.database import Database
from reminderd.store.shapes import Json
from reminderd.store.transactions import Session
from reminderd.text.language import Refusal

if TYPE_CHECKING:
    from reminderd.readers.claude.client import Client

log = logging.getLogger(__name__)

FIRST_REST = timedelta(seconds=30)
LONGEST_REST = timedelta(minutes=5)
SILENCE_SECONDS = 15
SEARCH_REST = timedelta(hours=1)
SEARCH = "web_search"


class Unavailable(Exception):
    """Claude gave no usable answer. The message is for the log, and the excuse for the user."""

    excuse = Refusal("Claude could not help with that just now, so I read it by my own simpler rules.")


class Outage(Unavailable):
    """The next message would fare no better."""


class AccountProblem(Outage):
    """Only the owner can mend it."""


class BadRequest(Unavailable):
    """The server refused this request with a 400. The message is its own reason."""


class SearchRefused(BadRequest):
    """The same request may pass without web search."""


class Refused(Unavailable):
    """Claude will not answer this conversation."""


class OverBudget(Unavailable):
    excuse = Refusal("Today's allowance for Claude is spent, so I read that by my own simpler rules.")


@dataclass
class Response:
    content: list[Json] = field(default_factory=list)
    stop_reason: str | None = None
    unreadable: set[str] = field(default_factory=set)  # The ids of calls whose input is not JSON.
    usage: dict[str, int] = field(default_factory=dict)


class Claude:
    def __init__(self, database: Database, settings: Settings, clock: Clock) -> None:
        self.settings, self._database, self._clock = settings, database, clock
        self._client: Client | None = None
        self._failed_at: datetime | None = None
        self._rest = FIRST_REST
        self._last_refusal: str | None = None  # The reason for a 400, until a request succeeds.
        self._search_refused_at: datetime | None = None
        # A slow local model says nothing for most of its time, while it reads the prompt.
        self._silence_seconds = max(SILENCE_SECONDS, settings.model_timeout - 10)

    async def load(self) -> "Client":
        """Imports the SDK off the event loop, since that takes seconds."""
        if self._client is None:
            module = await asyncio.to_thread(import_module, "reminderd.readers.claude.client")
            client = await asyncio.to_thread(module.Client, self.settings, self._silence_seconds)
            self._client = self._client or client
        return self._client

    async def close(self) -> None:
        if self._client:
            await self._client.close()

    def search_tools(self) -> list[Json]:
        """Returns the search tool, unless it is switched off or the account has lately refused it."""
        settings, refused_at = self.settings, self._search_refused_at
        if not settings.web_search or (refused_at and refused_at <= self._clock() < refused_at + SEARCH_REST):
            return []
        tool: Json = {"type": "web_search_20250305", "name": SEARCH, "allowed_callers": ["direct"]}
        tool["max_uses"] = settings.web_search_max_uses
        if settings.web_search_domains:
            tool["allowed_domains"] = list(settings.web_search_domains)
        return [tool]

    def end_rest(self) -> None:
        self._failed_at, self._rest = None, FIRST_REST

    async def check(self, user_id: int) -> None:
        """Raises during an outage, or once a budget is spent.

        In an outage one caller is let through now and then.
        """
        if self._failed_at:
            if self._failed_at <= self._clock() < self._failed_at + self._rest:
                raise Outage("resting after a failure")
            self._failed_at, self._rest = self._clock(), min(self._rest * 2, LONGEST_REST)
        if spent := await self._database.write(partial(self._spent_budget, user_id)):
            raise OverBudget(spent)

    async def ask(self, user_id: int, request: Json, deadline: float, show: ShowProgress) -> Response:
        """Sends one request to Claude. `deadline` is on the event loop's clock."""
        client, response = await self.load(), Response()
        # A turn that had used up most of its time says nothing about how the next would fare.
        had_time = deadline - asyncio.get_running_loop().time() > self._silence_seconds
        try:
            try:
                async with asyncio.timeout_at(deadline):
                    await client.stream(request, response, show)
            except TimeoutError:
                raise (Outage if had_time else Unavailable)("no complete reply in time") from None
            except BadRequest as refusal:
                raise self._judge(refusal, request) from None
        except Unavailable as failure:
            if isinstance(failure, Outage):
                self._failed_at = self._clock()
            await self._database.write(partial(self._record, user_id, request, response, failure))
            raise
        self.end_rest()
        self._last_refusal = None
        await self._database.write(partial(self._record, user_id, request, response, None))
        return response

    def _judge(self, refusal: BadRequest, request: Json) -> Unavailable:
        """Tells a 400 about one request from one about search, or about the account."""
        reason = str(refusal)
        if _offers_search(request) and "search" in reason.casefold():
            self._search_refused_at = self._clock()
            return SearchRefused(reason)
        if _has_file(request):  # Two photos in a row may both be unreadable.
            return refusal
        is_repeated, self._last_refusal = reason == self._last_refusal, reason
        if not is_repeated:
            return refusal
        advice = " Set ANTHROPIC_WORKSPACE_ID." if "workspace" in reason.casefold() else ""
        return AccountProblem(f"Anthropic refuses every request (400): “{reason}”.{advice}")

    def _record(
        self, user_id: int, request: Json, response: Response, failure: Unavailable | None, session: Session
    ) -> None:
        if response.usage:
            usage.add(session, self._clock().date(), user_id, response.usage)
        if isinstance(failure, AccountProblem):
            text = f"{failure} The offline grammar reads messages meanwhile."
            log.error("%s", text)
            alerts.open_incident(session, self.settings, "claude", text)
        elif isinstance(failure, SearchRefused):
            text = f"Anthropic refuses web search: “{failure}”. Claude carries on without it."
            log.error("%s", text)
            alerts.open_incident(session, self.settings, "search", text)
        elif failure is None:
            alerts.close_incident(session, "claude")
            if _offers_search(request):
                alerts.close_incident(session, "search")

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


def _offers_search(request: Json) -> bool:
    return any(tool["name"] == SEARCH for tool in request["tools"])


def _has_file(request: Json) -> bool:
    contents = (message["content"] for message in request["messages"])
    return any("source" in block for blocks in contents if isinstance(blocks, list) for block in blocks)
