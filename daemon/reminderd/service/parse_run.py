"""`reminderd parse`: a real turn on a scratch store, to show how a message is read."""

import re
from collections.abc import AsyncIterator, Iterable
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from functools import partial
from zoneinfo import ZoneInfo

from sqlalchemy import URL

from reminderd.actions import intake
from reminderd.channels.terminal import TerminalChannel
from reminderd.chat.turn import TurnHandler
from reminderd.core import doses
from reminderd.core.actor import Actor
from reminderd.core.clock import system_clock
from reminderd.core.intents import rehearsal
from reminderd.dialogue.reply import REFUSALS, Reply
from reminderd.dialogue.transaction import TurnTransaction
from reminderd.readers.claude.access import Claude
from reminderd.settings import Settings
from reminderd.store import inbox, occurrences, people, reminders, versions
from reminderd.store.database import Database
from reminderd.store.shapes import Json
from reminderd.store.transactions import Session
from reminderd.transfer import records

TIMES_SHOWN = 5
PURPOSES = {
    "set": "set_?reminder",
    "show": "list|show|send_?report",
    "change": "move(?!_)|update|change|reschedule|reword|pause|resume|count|refill",
    "cancel": "cancel|skip",
    "snooze": "snooze|hold|move_occurrence",
    "done": "complete|mark",
}


async def read_each(
    settings: Settings, messages: Iterable[tuple[str, datetime, ZoneInfo]]
) -> AsyncIterator[Json]:
    """Yields how each message is read. Each comes from a new user, so none affects another."""
    settings = replace(settings, daily_tokens=0, user_daily_tokens=0)
    with Database(URL.create("sqlite")) as database:
        claude = Claude(database, settings, system_clock) if settings.uses_claude else None

        async def read(user_id: int, text: str, now: datetime, zone: ZoneInfo) -> Json:
            incoming = intake.Incoming(str(user_id), people.TERMINAL, user_id, user_id, now, text)
            turn_id = await database.write(partial(_receive, settings, incoming, zone))
            transaction = TurnTransaction(database, settings, turn_id)
            handler = TurnHandler(transaction, TerminalChannel(streams=False), claude, lambda: now)
            reading = await transaction.act(partial(_describe, await handler.run()))
            return reading | {"claude_failed": handler.claude_failed}

        try:
            for user_id, message in enumerate(messages, start=1):
                if claude:
                    claude.end_rest()  # Or one failure would hand the rest of a batch to the grammar.
                yield await read(user_id, *message)
        finally:
            if claude:
                await claude.close()


def _receive(settings: Settings, incoming: intake.Incoming, zone: ZoneInfo, session: Session) -> int:
    intake.admit(session, settings, incoming, incoming.sent_at)
    people.ensure_user(session, incoming.user_id).zone = zone.key
    return max(turn_id for _, turn_id, _ in inbox.next_in_each_chat(session, people.TERMINAL))


def _purpose_of(reply: Reply, actor: Actor) -> str:
    """Tells what a message was taken for from the tools and verbs used, where Claude has read it."""
    offered = (intent for choice in reply.choices for intent in choice.intents)
    names = [
        *(type(intent).__name__ for intent in [*reply.intents, *offered]),
        *(call["name"] for call in actor.this_turn.trace),
    ]
    found = (
        purpose
        for name in names
        for purpose, start in PURPOSES.items()
        if re.match(start, name, re.IGNORECASE)
    )
    return next(found, "set" if reply.missing_time else "show" if reply.is_page else "other")


def _reminders(actor: Actor) -> list[Json]:
    stored = []
    for reminder in reminders.in_chat(actor.session, actor.chat.id):
        schedule = versions.plan_of(reminder)
        times = [] if doses.is_as_needed(reminder) else schedule.upcoming(schedule.first, TIMES_SHOWN)
        summary = records.summary(reminder, partial(occurrences.live_of, actor.session, reminder))
        stored.append(
            {
                "times": [at.astimezone(actor.zone).isoformat(timespec="seconds") for at in times],
                **{name: summary[name] for name in ("text", "repeat", "left", "medicine")},
            }
        )
    return stored


def _suggested(reply: Reply, actor: Actor) -> list[Json]:
    """Returns the reminders that a question's first button would set."""
    with suppress(*REFUSALS), rehearsal(actor, reply.choices[0].intents if reply.choices else []):
        return _reminders(actor)
    return []


def _describe(reply: Reply, actor: Actor) -> Json:
    stored = _reminders(actor)
    outcome = "set" if stored else "ask" if reply.asks else "none"
    return {
        "outcome": outcome,
        "intent": "set" if stored else reply.purpose or _purpose_of(reply, actor),
        "question": reply.text if outcome == "ask" else None,
        "reminders": stored,
        "suggested": _suggested(reply, actor) if outcome == "ask" else [],
        "choices": [choice.label for choice in reply.choices],
        "reply": actor.this_turn.reply or reply.text,
        "tool_calls": actor.this_turn.trace,
    }
