"""The messages that a reminder itself sends. The actor is its author, at the moment of sending."""

from dataclasses import replace
from datetime import datetime, timedelta

from reminderd.core import doses, limits, record, series, timing
from reminderd.core.actor import Actor
from reminderd.core.messages import Button, Keyboard, Message
from reminderd.store import notes, occurrences, outbox
from reminderd.store.tables import Occurrence, OccurrenceState, Reminder, ReminderKind
from reminderd.views import lists, wording
from reminderd.when.amounts import with_amount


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
    lines += _last_taken(author, occurrence) or _last_rung(author, occurrence)
    message = _message(
        author, reminder, f"⏰ {wording.dose(occurrence)}", lines, _buttons(author, occurrence)
    )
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
    return _message(
        author,
        occurrence.reminder,
        f"⏰ {wording.dose(occurrence)}",
        body + lines,
        _buttons(author, occurrence),
    )


def warning(author: Actor, reminder: Reminder, due: datetime) -> Message:
    line = author.translator.say("Coming up: {when}.", when=author.translator.moment(due))
    amount = series.amount_at(reminder, timing.plan_of(reminder), due)
    return _message(
        author, reminder, f"🔔 {with_amount(reminder.text, amount)}", [*_details(reminder), line], ()
    )


def outcome(author: Actor, occurrence: Occurrence, turn_id: int | None, briefing: str | None) -> Message:
    """Returns what a fired reminder's message becomes once it has been answered."""
    reminder, body = occurrence.reminder, _body(author, occurrence, briefing)
    heading = f"⏰ {wording.dose(occurrence)}"
    if reminder.cancelled_at:
        line = author.translator.say("🗑 Cancelled")
    elif occurrence.state in (OccurrenceState.DONE, OccurrenceState.SKIPPED, OccurrenceState.WAITING):
        line = wording.answer(author, occurrence)
    else:
        return _message(author, reminder, heading, body, _buttons(author, occurrence))
    undo = [[Button(author.translator.say("Undo"), f"/undo {turn_id}")]] if turn_id else []
    is_skipped = occurrence.state == OccurrenceState.SKIPPED and not reminder.cancelled_at
    is_short = is_skipped and record.count_to_make_up(author.session, reminder) > 0
    make_up = [[wording.make_up_button(author, reminder)]] if is_short else []
    return _message(author, reminder, heading, [*body, line], undo + make_up)


def _body(author: Actor, occurrence: Occurrence, briefing: str | None) -> list[str]:
    reminder = occurrence.reminder
    lines = _details(reminder)
    if briefing:
        lines += ["", briefing]
    if reminder.note and (note := notes.find(author.session, reminder.chat_id, reminder.note)):
        lines += ["", note.text.strip() or author.translator.say("(empty)")]
    if occurrence.number and (place := wording.place_in_course(author, reminder, occurrence.number)):
        lines.append(place)
    return lines


def _details(reminder: Reminder) -> list[str]:
    return [reminder.origin["details"]] if "details" in reminder.origin else []


def _last_taken(author: Actor, occurrence: Occurrence) -> list[str]:
    """Returns a warning if the last dose was taken less than half a gap ago.

    A dose that was taken late leaves this one where it is, so the user must be able to judge the gap.
    """
    reminder, translator = occurrence.reminder, author.translator
    taken = record.last_taken(author.session, reminder, author.now) if reminder.rule else None
    if taken is None or author.now - taken >= record.usual_gap(reminder, occurrence.due_at) / 2:
        return []
    when, ago = translator.brief(taken, author.now), translator.rough_duration(author.now - taken)
    return [translator.say("⚠️ This was last taken {ago} ago: {when}.", ago=ago, when=when)]


def _last_rung(author: Actor, occurrence: Occurrence) -> list[str]:
    """Names an earlier dose that rang less than half a gap ago and is not marked."""
    reminder, translator = occurrence.reminder, author.translator
    rows = occurrences.around(author.session, reminder.id, author.now) if doses.is_medicine(reminder) else ()
    unmarked = [row for row in rows if row.sent_at and doses.mark_of(row) is doses.Mark.UNMARKED]
    last = max((row for row in unmarked if row is not occurrence), key=lambda row: row.due_at, default=None)
    if not (last and (rang_at := outbox.last_rung_at(author.session, last))):
        return []
    if not timedelta() <= author.now - rang_at < record.usual_gap(reminder, occurrence.due_at) / 2:
        return []
    words = translator.say(
        "⚠️ The one due {when} rang only {ago} ago, and is not marked.",
        when=translator.moment(last.due_at),
        ago=translator.rough_duration(author.now - rang_at),
    )
    return [words]


def _message(author: Actor, reminder: Reminder, heading: str, lines: list[str], buttons: Keyboard) -> Message:
    text = "\n".join([heading, *lines])
    origin, mention = reminder.origin, None
    if "mention" in origin:
        text = f"{origin['mention']} {text}"
        mention = (origin["mention"], origin["member"]) if "member" in origin else None
    elif author.chat.is_group and author.user.name:
        text, mention = f"{author.user.name} {text}", (author.user.name, author.user.id)
    return Message(text, buttons, origin.get("topic"), origin.get("reply_to"), mention)


def _buttons(author: Actor, occurrence: Occurrence) -> Keyboard:
    translator, which = author.translator, f"{occurrence.reminder_id}.{occurrence.id}"
    if timing.plan_of(occurrence.reminder).is_frequent:
        last = Button(translator.say("Skip"), f"/skip {which}")
    else:
        last = Button(translator.say("Tomorrow"), f"/snooze {which} tomorrow")
    snoozes = [
        Button(translator.say("10 min"), f"/snooze {which} 10 min"),
        Button(translator.say("1 h"), f"/snooze {which} 1 h"),
    ]
    return [[Button(translator.say("Done"), f"/done {which}")], [*snoozes, last]]
