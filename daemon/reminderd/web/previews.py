"""Trying a form's intents without keeping them, so that the verbs can refuse before anything is saved."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple
from uuid import uuid4

from reminderd.core import events
from reminderd.core.actor import Actor
from reminderd.core.intents import Intent, perform
from reminderd.medicines import cabinet
from reminderd.store import inbox, journal
from reminderd.store.tables import ReminderStatus, Turn
from reminderd.store.transactions import rolled_back
from reminderd.views import outlook, receipts, wording

TIMES_SHOWN = 6


class Preview(NamedTuple):
    lines: list[str]
    times: list[tuple[str, str | None]]  # The next few, each with its amount.


def rehearse(actor: Actor, intents: Sequence[Intent]) -> Preview:
    """Returns what some intents would do, or raises their refusal. Their turn is rolled back with them."""
    session, key = actor.session, uuid4().hex
    with rolled_back(session):
        inbox.add(
            session, Turn(key=key, chat_id=actor.chat.id, user_id=actor.user.id, sent_at=actor.now, text="")
        )
        own = replace(actor, turn=inbox.find(session, key), person=None)
        journal.record(session, own.this_turn.id, actor.now)
        questions = [doubt.question for _, doubt in perform(own, intents).doubts]
        happened = events.of_turn(session, own.this_turn.id)
        changed = [
            own.reminder(event.reminder_id) for event in events.of_reminders(happened) if not event.removed
        ]
        times = [
            (outlook.moment(actor, ring.at), ring.amount)
            for reminder in changed
            if reminder.status == ReminderStatus.ACTIVE and reminder.due_at
            for ring in outlook.coming(actor, reminder, TIMES_SHOWN)
        ]
        lines = receipts.receipt(own, happened, proposed=True).splitlines()
        # A stock in the receipt could tell a carer of a medicine that is not shared.
        if actor.person and not all(cabinet.may_count(own, reminder) for reminder in changed):
            lines = [
                line
                for reminder in changed
                for line in (wording.title(reminder), *outlook.describe(actor, reminder, with_medicine=False))
            ]
        return Preview([line for line in [*lines, *questions] if line and not line.startswith("🗓")], times)
