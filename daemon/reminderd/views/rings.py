"""The messages that a reminder itself sends. The actor is its author, at the moment of sending."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from reminderd.core import limits, record, rounds, timing
from reminderd.core.actor import Actor
from reminderd.core.messages import Button, Keyboard, Message, bundle, files_in
from reminderd.store import holes, notes, occurrences, outbox, versions
from reminderd.store.tables import (
    LONG_AGO,
    Hole,
    Medicine,
    Occurrence,
    OccurrenceState,
    Outgoing,
    Reminder,
    ReminderKind,
)
from reminderd.views import history, lists, mishaps, wording
from reminderd.views import medicines as medicine_views
from reminderd.views import rounds as round_views
from reminderd.views.rounds import Entry
from reminderd.when.amounts import with_amount
from reminderd.when.instants import GRACE

ONE_OFF_GAP = timedelta(hours=8)  # A single dose has no gap of its own.


def ring(author: Actor, outgoing: Outgoing, rows: Sequence[Occurrence]) -> Message:
    """Returns the ring of one occurrence, or of the doses of a round."""
    if (first := rows[0].reminder).kind == ReminderKind.AGENDA:
        return replace(lists.today(author), topic=first.origin.get("topic"))
    hole = holes.latest_since(author.session, LONG_AGO) if first.medicine_id else None
    entries = [_ring_entry(author, row, outgoing.payload.get("briefing"), hole) for row in rows]
    files = [file for row in rows for file in files_in(row.reminder.origin.get("attachment"))]
    message = _listing(author, entries, _buttons(author, outgoing, rows))
    return replace(message, attachment=bundle(files) if files else None)


def _ring_entry(author: Actor, row: Occurrence, briefing: str | None, hole: Hole | None) -> Entry:
    reminder, translator = row.reminder, author.translator
    body, remarks, cautions = _body(author, row, briefing), [], []
    if reminder.kind == ReminderKind.BRIEFING and not briefing:
        body.append(translator.say("I could not look this up just now."))
    meant_for = row.ring_at or row.due_at
    if author.now - meant_for > GRACE:
        remarks.append(translator.say("This is late: it was due {when}.", when=translator.moment(meant_for)))
    remarks += mishaps.earlier_missed(author, row)
    if medicine := reminder.medicine:
        gap = record.usual_gap(reminder, row.due_at) if reminder.rule else ONE_OFF_GAP
        cautions += _recent_dose(author, row, medicine, gap / 2)
        remarks += _recent_hole(author, medicine, hole) if hole and hole.end >= author.now - gap else []
    return Entry(row, body, remarks, cautions + medicine_views.before_dose(author, reminder))


def nag(author: Actor, outgoing: Outgoing, rows: Sequence[Occurrence]) -> Message:
    translator, entries = author.translator, []
    for row in rows:
        when = translator.brief(row.due_at, author.now)
        remarks = [translator.say("Still not done. It was due {when}.", when=when)]
        if row.nags >= limits.NAGS:
            remarks.append(translator.say("This is the last time I will ask."))
        entries.append(Entry(row, _body(author, row, None), remarks))
    return _listing(author, entries, _buttons(author, outgoing, rows))


def unrung(author: Actor, outgoing: Outgoing, rows: Sequence[Occurrence]) -> Message:
    """Returns the notice that stands in for the ring of a round."""
    say, handle = author.translator.say, outbox.handle_of(outgoing)
    heading = say(
        "⚠️ I could not remind you in time of these, due {when}. "
        "They do not ring now, since that would be too close to their next doses. What became of them?",
        when=author.translator.moment(rows[0].due_at),
    )
    heading = heading if "next" in outgoing.payload else mishaps.held(author, rows[0])
    lines = round_views.lines([Entry(row, remarks=mishaps.earlier_missed(author, row)) for row in rows])
    keys = [
        [Button(say("All taken on time"), f"/round {handle} on time")],
        [Button(say("All taken just now"), f"/round {handle} done")],
        *history.buttons(author, rows),
    ]
    return Message("\n".join([heading, *lines]), keys, rows[0].reminder.origin.get("topic"))


def warning(author: Actor, reminder: Reminder, due: datetime) -> Message:
    line = author.translator.say("Coming up: {when}.", when=author.translator.moment(due))
    moved = (row.amount for row in occurrences.live_of(author.session, reminder) if row.ring_at == due)
    amount = dose.amount if (dose := timing.dose_at(reminder, due)) else next(moved, None)
    return _message(
        author, reminder, f"🔔 {with_amount(reminder.text, amount)}", [*_details(reminder), line], ()
    )


def outcome(author: Actor, outgoing: Outgoing, rows: Sequence[Occurrence]) -> Message:
    """Returns what a ring becomes once any of it has been answered."""
    briefing, keys = outgoing.payload.get("briefing"), list[Sequence[Button]]()
    entries = [round_views.as_it_stands(author, row, _body(author, row, briefing)) for row in rows]
    if rounds.ringing(rows):
        keys += _buttons(author, outgoing, rows)
    keys += round_views.undo(author, outgoing, rows)
    for row in rows:
        is_skipped = row.state == OccurrenceState.SKIPPED and not row.reminder.cancelled_at
        if is_skipped and record.count_short(author.session, row.reminder, author.now):
            keys.append([wording.make_up_button(author, row.reminder, named=len(rows) > 1)])
    message = _listing(author, entries, keys)
    if len(rows) > 1 and limits.length(message.text) > limits.MESSAGE_LENGTH:  # An edit cannot be split.
        return _listing(author, [entry._replace(body=(), width=round_views.WIDTH) for entry in entries], keys)
    return message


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
    This very dose counts only if a wrong clock has sent this ring before.
    """
    translator, now = author.translator, author.now
    found = record.recent_doses(author.session, medicine, now - half_gap, now)
    put_off_at = occurrence.answered_at or LONG_AGO
    if not (others := [dose for dose in found if dose.row is not occurrence or dose.meant_for > put_off_at]):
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


def _recent_hole(author: Actor, medicine: Medicine, hole: Hole) -> list[str]:
    """Warns in a medicine's first ring after a hole, since this very dose may have been taken early."""
    is_first = not outbox.asking_since(author.session, medicine, hole.end - timedelta.resolution)
    return mishaps.hole(author, hole) if is_first else []


def _listing(author: Actor, entries: Sequence[Entry], buttons: Keyboard) -> Message:
    first = entries[0]
    if len(entries) == 1:
        heading, lines = wording.dose(first.row), [*first.body, *first.remarks, *first.cautions]
    else:
        heading = author.translator.plural("{n} medicine", "{n} medicines", len(entries))
        lines = round_views.lines(entries)
    return _message(author, first.row.reminder, f"⏰ {heading}", lines, buttons)


def _message(author: Actor, reminder: Reminder, heading: str, lines: list[str], buttons: Keyboard) -> Message:
    text = "\n".join([heading, *lines])
    origin, mention = reminder.origin, None
    if "mention" in origin:
        text = f"{origin['mention']} {text}"
        mention = (origin["mention"], origin["member"]) if "member" in origin else None
    elif author.chat.is_group and author.user.name:
        text, mention = f"{author.user.name} {text}", (author.user.name, author.user.id)
    return Message(text, buttons, origin.get("topic"), origin.get("reply_to"), mention)


def _buttons(author: Actor, outgoing: Outgoing, rows: Sequence[Occurrence]) -> Keyboard:
    say, left = author.translator.say, rounds.left(rows)
    if len(rows) > 1:
        snooze = f"/round {outbox.handle_of(outgoing)}"
        keys = round_views.buttons(author, outgoing, left)
        last = round_views.skip_button(author, outgoing, is_all=len(left) == len(rows))
    else:
        which = f"{rows[0].reminder_id}.{rows[0].id}"
        snooze, keys = f"/snooze {which}", [[Button(say("Done"), f"/done {which}")]]
        last = Button(say("Skip"), f"/skip {which}")
    if not any(versions.plan_of(row.reminder).is_frequent for row in left or rows):
        last = Button(say("Tomorrow"), f"{snooze} tomorrow")
    return [*keys, [Button(say("10 min"), f"{snooze} 10 min"), Button(say("1 h"), f"{snooze} 1 h"), last]]
