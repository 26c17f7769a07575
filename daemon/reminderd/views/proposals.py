"""What some held changes would do, if they were confirmed."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from reminderd.actions.notes import title_of
from reminderd.core.actor import Actor
from reminderd.core.messages import shorten
from reminderd.store.journal import Change
from reminderd.store.shapes import Json
from reminderd.store.tables import Note, OccurrenceState, Reminder
from reminderd.text.language import Translator
from reminderd.views import receipts, wording


def proposal(actor: Actor, changes: Sequence[Change]) -> str:
    translator, lines = actor.translator, []
    for number, group in receipts.by_reminder(changes).items():
        reminder = actor.session.get(Reminder, number)
        new = {name: value for change in group for name, value in (change.after or {}).items()}
        text = shorten(reminder.text if reminder else new.get("text", ""), 80)
        if new.get("cancelled_at") or not new:
            lines.append(translator.say("Cancel: {text}", text=text))
        else:
            lines.append(
                " → ".join([translator.say("Change: {text}", text=text), *_effects(translator, new)])
            )
    for change in changes:
        if change.table == "notes":
            lines.append(_note(actor, change))
        elif not change.reminder_id:
            values = ", ".join(f"{name} = {value}" for name, value in (change.after or {}).items())
            lines.append(translator.say("Change a setting: {values}", values=values))
    return "\n".join(lines)


def _effects(translator: Translator, new: Json) -> Iterator[str]:
    yield from (new[name] for name in ("text", "anchor", "timezone") if new.get(name))
    if "rule" in new:
        yield new["rule"] or translator.say("once")
    if new.get("state") in (OccurrenceState.DONE, OccurrenceState.SKIPPED):
        yield translator.say("Done") if new["state"] == OccurrenceState.DONE else translator.say("Skip")
    elif new.get("answered_at") and new.get("ring_at"):
        yield translator.say(
            "Only this one: {when}", when=translator.moment(datetime.fromisoformat(new["ring_at"]))
        )
    if until := new.get("paused_until"):
        yield translator.say("paused until {when}", when=translator.moment(datetime.fromisoformat(until)))
    elif new.keys() & {"paused_by", "paused_until"}:
        yield translator.say("Pause") if new.get("paused_by", True) else translator.say("Resume")
    if "nag_seconds" in new:
        yield wording.nags(translator, new["nag_seconds"])
    if "warnings" in new:
        yield from [wording.warning(translator, each) for each in new["warnings"]] or [
            translator.say("No warnings")
        ]


def _note(actor: Actor, change: Change) -> str:
    note = actor.session.get(Note, change.row_id) if change.row_id else None
    name = title_of(note.path if note else (change.after or {})["path"])
    if change.after is None:
        return actor.translator.say("Delete the note {name}", name=name)
    heading = actor.translator.say("Write the note {name}:", name=name)
    return f"{heading}\n{change.after.get('text', '')[: receipts.NOTE_SHOWN]}"
