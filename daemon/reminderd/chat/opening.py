"""Begins a turn: waits for its further parts, counts the attempt, and applies the limits on messages."""

import asyncio
import logging
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from reminderd.actions import gathering
from reminderd.core import limits
from reminderd.core.actor import Actor
from reminderd.dialogue.transaction import TurnTransaction
from reminderd.store import inbox, people
from reminderd.store.tables import Turn
from reminderd.text.language import Refusal

log = logging.getLogger(__name__)

ATTEMPTS = 4
SET_ASIDE = Refusal("Sorry: that message kept breaking me, so I have set it aside unread.")


class _Wait(NamedTuple):
    parts: int
    seconds: float


async def begin(transaction: TurnTransaction) -> tuple[Turn, Refusal | None]:
    """Counts an attempt, once no further message has joined the turn for a moment.

    The count is committed before the message is read, so that a crash cannot take it back.
    Returns the turn, and any reason not to read it.
    """
    parts_seen = 0
    while isinstance(outcome := await transaction.act(partial(_begin_or_wait, parts_seen)), _Wait):
        parts_seen = outcome.parts
        await asyncio.sleep(outcome.seconds)
    return outcome


def _begin_or_wait(parts_seen: int, actor: Actor) -> tuple[Turn, Refusal | None] | _Wait:
    turn = actor.this_turn
    # A damaged row must still use up its attempts.
    with suppress(AttributeError, LookupError, TypeError, ValueError):
        wait = _Wait(*gathering.awaited(actor.session, turn))
        if wait.seconds and wait.parts > parts_seen:
            return wait
    turn.attempts += 1
    return turn, _refusal(actor)


def _refusal(actor: Actor) -> Refusal | None:
    turn = actor.this_turn
    if turn.attempts > ATTEMPTS:
        log.error("turn_set_aside turn_id=%s", turn.id)
        return SET_ASIDE
    if limits.length(turn.text) > limits.MESSAGE_LENGTH:
        return Refusal("That text is too long: the limit is {n} characters.", n=limits.TEXT_LENGTH)
    is_remote = actor.chat.channel != people.TERMINAL
    if is_remote and inbox.count_in_last_minute(actor.session, turn) > limits.MESSAGES_A_MINUTE:
        return Refusal(
            "The limit is {n} messages a minute, so I did not read that one. Please send it again shortly.",
            n=limits.MESSAGES_A_MINUTE,
        )
    return None
