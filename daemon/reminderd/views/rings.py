"""The messages that a reminder itself sends. The actor is its author, at the moment of sending."""

from dataclasses import replace
from datetime import datetime, timedelta

from reminderd.core import limits, record, timing
from reminderd.core.actor import Actor
from reminderd.core.messages import Button, Keyboard, Message
from reminderd.store import holes, notes, occurrences, outbox, versions
from reminderd.store.tables import Medicine, Occurrence, OccurrenceState, Reminder, ReminderKind
from reminderd.views import lists, mishaps, wording
from reminderd.views import medicines as medicine_views
from reminderd.when.amounts import with_amount
from reminderd.when.instants import GRACE

ONE_OFF_GAP = timedelta(hours=8)  # A single dose has no gap of its own.


def ring(author: Actor, occurrence: Occurrence, briefing: str | None) -> Message:
    reminder, translator = occurrence.reminder, author.translator
    if reminder.kind == ReminderKind.AGENDA:
        return replace(lists.today(author), topic=reminder.origin.get("topic"))
    lines = _body(author, occurrence, briefing)
    if reminder.kind == ReminderKind.BRIEFING and not briefing:
        lines.append(translator.say("I could not look this up just now."))
    meant_for = occurrence.ring_at or occurrence.due_at
    if author.now - meant_for > GRACE:
        lines.append(translator.say("This is late: it was due {when}.", when=translator.moment(meant_for)))
    lines += mishaps.earlier_missed(author, occurrence)
    if medicine := reminder.medicine:
        gap = record.usual_gap(reminder, occurrence.due_at) if reminder.rule else ONE_OFF_GAP
        lines += _recent_dose(author, occurrence, medicine, gap / 2)
        lines += _recent_hole(author, medicine, gap)
    lines += medicine_views.before_dose(author, reminder)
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
    moved = (row.amount for row in occurrences.live_of(author.session, reminder) if row.ring_at == due)
    amount = dose.amount if (dose := timing.dose_at(reminder, due)) else next(moved, None)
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
        line = "\n".join([wording.answer(author, occurrence), *medicine_views.cautions(author, occurrence)])
    else:
        return _message(author, reminder, heading, body, _buttons(author, occurrence))
    undo = [[Button(author.translator.say("Undo"), f"/undo {turn_id}")]] if turn_id else []
    is_skipped = occurrence.state == OccurrenceState.SKIPPED and not reminder.cancelled_at
    is_short = is_skipped and record.count_short(author.session, reminder, author.now)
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


def _recent_dose(author: Actor, occurrence: Occurrence, medicine: Medicine, half_gap: timedelta) -> list[str]:
    """Names a dose of the same medicine that was taken, or rang unanswered, less than half a gap ago.

    A dose that was taken late leaves this one where it is, so the user must be able to judge the gap.
    """
    translator, now = author.translator, author.now
    found = record.recent_doses(author.session, medicine, now - half_gap, now)
    if not (others := [dose for dose in found if dose.row is not occurrence]):
        return []
    last = max(others, key=lambda dose: (dose.is_taken, dose.at))
    ago, row = translator.rough_duration(now - last.at), last.row
    other = f" ({wording.dose(row)})" if row and row.reminder is not occurrence.reminder else ""
    if last.is_taken:
        when = translator.brief(last.at, now) + other
        return [translator.say("⚠️ This was last taken {ago} ago: {when}.", ago=ago, when=when)]
    when = translator.moment(last.due) + other
    return [
        translator.say("⚠️ The one due {when} rang only {ago} ago, and is not marked.", when=when, ago=ago)
    ]


def _recent_hole(author: Actor, medicine: Medicine, gap: timedelta) -> list[str]:
    """Warns in a medicine's first ring after a hole, since this very dose may have been taken early."""
    hole = holes.latest_since(author.session, author.now - gap)
    is_first = hole and not outbox.asking_since(author.session, medicine, hole.end - timedelta.resolution)
    return mishaps.hole(author, hole) if is_first else []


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
    if versions.plan_of(occurrence.reminder).is_frequent:
        last = Button(translator.say("Skip"), f"/skip {which}")
    else:
        last = Button(translator.say("Tomorrow"), f"/snooze {which} tomorrow")
    snoozes = [
        Button(translator.say("10 min"), f"/snooze {which} 10 min"),
        Button(translator.say("1 h"), f"/snooze {which} 1 h"),
    ]
    return [[Button(translator.say("Done"), f"/done {which}")], [*snoozes, last]]
