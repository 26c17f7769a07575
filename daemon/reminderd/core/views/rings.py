"""The messages that a reminder itself sends. The actor is its owner, at the moment of sending."""

from dataclasses import replace
from datetime import datetime

from reminderd.core import limits, timing
from reminderd.core.actor import Actor
from reminderd.core.messages import Button, Keyboard, Message
from reminderd.core.views import lists, wording
from reminderd.store import notes
from reminderd.store.tables import Kind, Occurrence, Reminder, State


def ring(owner: Actor, occurrence: Occurrence, briefing: str | None) -> Message:
    reminder, voice = occurrence.reminder, owner.voice
    if reminder.kind == Kind.AGENDA:
        return replace(lists.today(owner), topic=reminder.origin.get("topic"))
    lines = _body(owner, occurrence, briefing)
    if reminder.kind == Kind.BRIEFING and not briefing:
        lines.append(voice.say("I could not look this up just now."))
    meant_for = occurrence.ring_at or occurrence.due_at
    if owner.now - meant_for > timing.GRACE:
        lines.append(voice.say("This is late: it was due {when}.", when=voice.moment(meant_for)))
    if occurrence.missed and not occurrence.sent_at:
        lines.append(
            voice.plural("{n} earlier time was missed.", "{n} earlier times were missed.", occurrence.missed)
        )
    message = _message(owner, reminder, "⏰", lines, _buttons(owner, occurrence))
    return replace(message, attachment=reminder.origin.get("attachment"))


def nag(owner: Actor, occurrence: Occurrence) -> Message:
    voice = owner.voice
    lines = [voice.say("Still not done. It was due {when}.", when=voice.brief(occurrence.due_at, owner.now))]
    if occurrence.nags >= limits.NAGS:
        lines.append(voice.say("This is the last time I will ask."))
    body = _body(owner, occurrence, None)
    return _message(owner, occurrence.reminder, "⏰", body + lines, _buttons(owner, occurrence))


def warning(owner: Actor, reminder: Reminder, due: datetime) -> Message:
    line = owner.voice.say("Coming up: {when}.", when=owner.voice.moment(due))
    return _message(owner, reminder, "🔔", [line], ())


def outcome(owner: Actor, occurrence: Occurrence, turn_id: int | None, briefing: str | None) -> Message:
    """What a fired reminder's message becomes once it has been answered."""
    reminder, body = occurrence.reminder, _body(owner, occurrence, briefing)
    if reminder.cancelled_at:
        line = owner.voice.say("🗑 Cancelled")
    elif occurrence.state in (State.DONE, State.SKIPPED, State.WAITING):
        line = wording.answer(owner, occurrence)
    else:
        return _message(owner, reminder, "⏰", body, _buttons(owner, occurrence))
    return _message(
        owner, reminder, "⏰", [*body, line], [[Button(owner.voice.say("Undo"), f"/undo {turn_id}")]]
    )


def _body(owner: Actor, occurrence: Occurrence, briefing: str | None) -> list[str]:
    reminder, lines = occurrence.reminder, []
    if briefing:
        lines += ["", briefing]
    if reminder.note and (note := notes.find(owner.session, reminder.chat_id, reminder.note)):
        lines += ["", note.text.strip() or owner.voice.say("(empty)")]
    if occurrence.number:
        lines.append(wording.place_in_course(owner, reminder, occurrence.number))
    return lines


def _message(owner: Actor, reminder: Reminder, mark: str, lines: list[str], buttons: Keyboard) -> Message:
    text = "\n".join([f"{mark} {reminder.text}", *lines])
    origin, mention = reminder.origin, None
    if "mention" in origin:
        text = f"{origin['mention']} {text}"
        mention = (origin["mention"], origin["member"]) if "member" in origin else None
    elif owner.chat.is_group and owner.user.name:
        text, mention = f"{owner.user.name} {text}", (owner.user.name, owner.user.id)
    return Message(text, buttons, origin.get("topic"), origin.get("reply_to"), mention)


def _buttons(owner: Actor, occurrence: Occurrence) -> Keyboard:
    voice, which = owner.voice, f"{occurrence.reminder_id}.{occurrence.id}"
    if timing.schedule_of(occurrence.reminder).is_frequent:
        last = Button(voice.say("Skip"), f"/skip {which}")
    else:
        last = Button(voice.say("Tomorrow"), f"/snooze {which} tomorrow")
    snoozes = [
        Button(voice.say("10 min"), f"/snooze {which} 10 min"),
        Button(voice.say("1 h"), f"/snooze {which} 1 h"),
    ]
    return [[Button(voice.say("Done"), f"/done {which}")], [*snoozes, last]]
