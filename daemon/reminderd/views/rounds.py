"""The list and the buttons that every message about a round has, for the patient and for a carer."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from reminderd.core import limits, rounds
from reminderd.core.actor import Actor
from reminderd.core.messages import Button, Message, shorten
from reminderd.medicines import cabinet
from reminderd.store import inbox, outbox
from reminderd.store.tables import Occurrence, OccurrenceState, Outgoing
from reminderd.views import gaps, medicines, wording

MOST_DOSES = 25  # In one message. Each has a button or two, and Telegram allows 100.
WIDTH = 60
LABEL_WIDTH = 30
ROOM_FOR_ANSWER = 50  # Characters that each dose needs later, to show what became of it.
SIGNS: dict[str, str] = {
    OccurrenceState.DONE: "✅",
    OccurrenceState.SKIPPED: "⏭",
    OccurrenceState.WAITING: "💤",
}


class Entry(NamedTuple):
    """What a message says of one occurrence."""

    row: Occurrence
    body: Sequence[str] = ()
    remarks: Sequence[str] = ()  # One that all the doses of a round have is said only once.
    cautions: Sequence[str] = ()
    sign: str = "💊"
    width: int | None = None  # What its words are cut to.


def lines(entries: Sequence[Entry]) -> list[str]:
    common = [line for line in entries[0].remarks if all(line in entry.remarks for entry in entries)]
    found = []
    for row, body, remarks, cautions, sign, width in entries:
        found.append(f"{sign} {shorten(wording.dose(row), width) if width else wording.dose(row)}")
        own = [*body, *(line for line in remarks if line not in common), *cautions]
        found += [f"     {line}" for text in own for line in text.splitlines() if line]
    return [*found, *(["", *common] if common else [])]


def as_it_stands(actor: Actor, row: Occurrence, body: Sequence[str] = ()) -> Entry:
    """Returns an occurrence with any answer that it has had."""
    if row.reminder.cancelled_at:
        return Entry(row, body, [actor.translator.say("🗑 Cancelled")], sign="🗑")
    if row.state not in SIGNS:
        return Entry(row, body)
    cautions = gaps.after_another(actor, row)
    cautions += [] if actor.person else medicines.cautions(actor, row)  # They count unshared doses too.
    return Entry(row, body, [wording.answer(actor, row)], cautions, SIGNS[row.state])


def has_room(message: Message, rows: Sequence[Occurrence]) -> bool:
    """Returns whether a message stays in one piece when its doses are answered. A lone one may be split."""
    return (
        len(rows) == 1 or limits.length(message.text) + len(rows) * ROOM_FOR_ANSWER <= limits.MESSAGE_LENGTH
    )


def buttons(actor: Actor, outgoing: Outgoing, left: Sequence[Occurrence]) -> list[list[Button]]:
    """Returns All taken, and under it a button for each dose, two to a row."""
    names = [cabinet.name_of(row.reminder) for row in left]
    uses = Counter(names)
    keys = [
        Button(
            shorten(name if name and uses[name] == 1 else wording.dose(row), LABEL_WIDTH),
            f"/done {row.reminder_id}.{row.id}",
        )
        for row, name in zip(left, names, strict=True)
    ]
    every = Button(actor.translator.say("All taken"), f"/round {outbox.handle_of(outgoing)} done")
    return [[every], *(keys[start : start + 2] for start in range(0, len(keys), 2))]


def skip_button(actor: Actor, outgoing: Outgoing, *, is_all: bool) -> Button:
    label = actor.translator.say("Skip all") if is_all else actor.translator.say("Skip the rest")
    return Button(label, f"/round {outbox.handle_of(outgoing)} skip")


def undo(actor: Actor, edit: Outgoing, rows: Sequence[Occurrence]) -> list[list[Button]]:
    """Returns the button that takes back what led to an edit, if that has answered anything."""
    if not edit.turn_id or len(rounds.ringing(rows)) == len(rows):
        return []
    turn = inbox.get(actor.session, edit.turn_id) if len(rows) > 1 else None
    return [] if turn and turn.undoes else [[Button(actor.translator.say("Undo"), f"/undo {edit.turn_id}")]]
