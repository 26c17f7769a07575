"""What some held changes would do, if they were confirmed."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from reminderd.core.actions.notes import title_of
from reminderd.core.actor import Actor
from reminderd.core.language import Voice
from reminderd.core.messages import shorten
from reminderd.core.views import receipts, wording
from reminderd.store.journal import Change
from reminderd.store.tables import Json, Note, Reminder, State


def proposal(actor: Actor, changes: Sequence[Change]) -> str:
    voice, lines = actor.voice, []
    for number, group in receipts.by_reminder(changes).items():
        reminder = actor.session.get(Reminder, number)
        new = {name: value for change in group for name, value in (change.after or {}).items()}
        text = shorten(reminder.text if reminder else new.get("text", ""), 80)
        if new.get("cancelled_at") or not new:
            lines.append(voice.say("Cancel: {text}", text=text))
        else:
            lines.append(" → ".join([voice.say("Change: {text}", text=text), *_effects(voice, new)]))
    for change in changes:
        if change.table == "notes":
            lines.append(_note(actor, change))
        elif not change.reminder_id:
            values = ", ".join(f"{name} = {value}" for name, value in (change.after or {}).items())
            lines.append(voice.say("Change a setting: {values}", values=values))
    return "\n".join(lines)


def _effects(voice: Voice, new: Json) -> Iterator[str]:
    yield from (new[name] for name in ("text", "anchor", "timezone") if new.get(name))
    if "rule" in new:
        yield new["rule"] or voice.say("once")
    if new.get("state") in (State.DONE, State.SKIPPED):
        yield voice.say("Done") if new["state"] == State.DONE else voice.say("Skip")
    elif new.get("answered_at") and new.get("ring_at"):
        yield voice.say("Only this one: {when}", when=voice.moment(datetime.fromisoformat(new["ring_at"])))
    if until := new.get("paused_until"):
        yield voice.say("paused until {when}", when=voice.moment(datetime.fromisoformat(until)))
    elif new.keys() & {"paused_by", "paused_until"}:
        yield voice.say("Pause") if new.get("paused_by", True) else voice.say("Resume")
    if "nag_seconds" in new:
        yield wording.nags(voice, new["nag_seconds"])
    if "warnings" in new:
        yield from [wording.warning(voice, each) for each in new["warnings"]] or [voice.say("No warnings")]


def _note(actor: Actor, change: Change) -> str:
    note = actor.session.get(Note, change.row_id) if change.row_id else None
    name = title_of(note.path if note else (change.after or {})["path"])
    if change.after is None:
        return actor.voice.say("Delete the note {name}", name=name)
    heading = actor.voice.say("Write the note {name}:", name=name)
    return f"{heading}\n{change.after.get('text', '')[: receipts.NOTE_SHOWN]}"
