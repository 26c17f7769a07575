"""The messages that a reminder itself sends. The actor is its owner, at the moment of sending."""

from dataclasses import replace
from datetime import datetime

from reminderd.core import limits, timing
from reminderd.core.actor import Actor
from reminderd.core.messages import Button, Keyboard, Message
from reminderd.store import notes
from reminderd.store.tables import Occurrence, OccurrenceState, Reminder, ReminderKind
from reminderd.views import lists, wording


def ring(author: Actor, occurrence: Occurrence, briefing: str | None) -> Message:
    reminder, translator = occurrence.reminder, author.translator
    if reminder.kind == ReminderKind.AGENDA:
        return replace(lists.today(author), topic=reminder.origin.get("topic"))
    lines = _body(author, occurrence, briefing)
    if reminder.kind == ReminderKind.BRIEFING and not briefing:
        lines.append(translator.say("I could not look this up just now."))
    meant_for = occurrence.ring_at or occurrence.due_at
    if author.now - meant_for > timing.GRACE:
        lines.append(translator.say("This is late: it was due {when}.", when=translator.moment(meant_for)))
    if occurrence.missed and not occurrence.sent_at:
        lines.append(
            translator.plural(
                "{n} earlier time was missed.", "{n} earlier times were missed.", occurrence.missed
            )
        )
    message = _message(author, reminder, "⏰", lines, _buttons(author, occurrence))
    return replace(message, attachment=reminder.origin.get("attachment"))


def nag(author: Actor, occurrence: Occurrence) -> Message:
    translator = author.translator
    lines = [
        translator.say(
            "Still not done. It was due {when}.", when=translator.brief(occurrence.due_at, author.now)
        )
    ]
    if occurrence.nags >= limits.NAGS:
        lines.append(translator.say("This is the last time I will ask."))
    body = _body(author, occurrence, None)
    return _message(author, occurrence.reminder, "⏰", body + lines, _buttons(author, occurrence))


def warning(author: Actor, reminder: Reminder, due: datetime) -> Message:
    line = author.translator.say("Coming up: {when}.", when=author.translator.moment(due))
    return _message(author, reminder, "🔔", [line], ())


def outcome(author: Actor, occurrence: Occurrence, turn_id: int | None, briefing: str | None) -> Message:
    """What a fired reminder's message becomes once it has been answered."""
    reminder, body = occurrence.reminder, _body(author, occurrence, briefing)
    if reminder.cancelled_at:
        line = author.translator.say("🗑 Cancelled")
    elif occurrence.state in (OccurrenceState.DONE, OccurrenceState.SKIPPED, OccurrenceState.WAITING):
        line = wording.answer(author, occurrence)
    else:
        return _message(author, reminder, "⏰", body, _buttons(author, occurrence))
    return _message(
        author, reminder, "⏰", [*body, line], [[Button(author.translator.say("Undo"), f"/undo {turn_id}")]]
    )


def _body(author: Actor, occurrence: Occurrence, briefing: str | None) -> list[str]:
    reminder, lines = occurrence.reminder, []
    if briefing:
        lines += ["", briefing]
    if reminder.note and (note := notes.find(author.session, reminder.chat_id, reminder.note)):
        lines += ["", note.text.strip() or author.translator.say("(empty)")]
    if occurrence.number:
        lines.append(wording.place_in_course(author, reminder, occurrence.number))
    return lines


def _message(author: Actor, reminder: Reminder, mark: str, lines: list[str], buttons: Keyboard) -> Message:
    text = "\n".join([f"{mark} {reminder.text}", *lines])
    origin, mention = reminder.origin, None
    if "mention" in origin:
        text = f"{origin['mention']} {text}"
        mention = (origin["mention"], origin["member"]) if "member" in origin else None
    elif author.chat.is_group and author.user.name:
        text, mention = f"{author.user.name} {text}", (author.user.name, author.user.id)
    return Message(text, buttons, origin.get("topic"), origin.get("reply_to"), mention)


def _buttons(author: Actor, occurrence: Occurrence) -> Keyboard:
    translator, which = author.translator, f"{occurrence.reminder_id}.{occurrence.id}"
    if timing.schedule_of(occurrence.reminder).is_frequent:
        last = Button(translator.say("Skip"), f"/skip {which}")
    else:
        last = Button(translator.say("Tomorrow"), f"/snooze {which} tomorrow")
    snoozes = [
        Button(translator.say("10 min"), f"/snooze {which} 10 min"),
        Button(translator.say("1 h"), f"/snooze {which} 1 h"),
    ]
    return [[Button(translator.say("Done"), f"/done {which}")], [*snoozes, last]]
