"""What a call to Claude gives: a response, or the reason why there is none."""

from dataclasses import dataclass, field

from reminderd.store.shapes import Json
from reminderd.text.language import Refusal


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


class OverBudget(Unavailable):
    excuse = Refusal("Today's allowance for Claude is spent, so I read that by my own simpler rules.")


@dataclass
class Response:
    content: list[Json] = field(default_factory=list)
    stop_reason: str | None = None
    unreadable: set[str] = field(default_factory=set)  # The ids of calls whose input is not JSON.
    usage: dict[str, int] = field(default_factory=dict)
