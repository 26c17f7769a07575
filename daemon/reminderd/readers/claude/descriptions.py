"""How times, reminders and occurrences are described to Claude."""

from datetime import datetime
from json import dumps

from reminderd.core import doses, limits, record, timing
from reminderd.core.actor import Actor
from reminderd.core.messages import shorten
from reminderd.store import occurrences, versions
from reminderd.store.tables import Occurrence, OccurrenceState, Reminder, ReminderStatus
from reminderd.views import stages, wording

MOST_SKIPS = 5
WITHHELD = "(text from a forward: list_reminders shows it)"
STATES: dict[str, str] = {
    OccurrenceState.OPEN: "not marked done",
    OccurrenceState.MISSED: "never marked done",
    OccurrenceState.WAITING: "snoozed or moved",
}


def stamp(actor: Actor, instant: datetime) -> str:
    local = instant.astimezone(actor.zone)
    return f"{local.isoformat(timespec='seconds')} ({local:%A}, {actor.zone.key})"


def quoted(text: str, width: int = 200) -> str:
    return dumps(shorten(text, width), ensure_ascii=False).replace("<", "\\u003c")


def reminder_line(actor: Actor, reminder: Reminder, *, withheld: bool = False) -> str:
    actor = actor.about(reminder)
    waiting = record.unanswered(actor.session, reminder)
    is_overdue = waiting and reminder.status == ReminderStatus.DONE
    nag = reminder.nag_seconds
    facts = {
        "next": reminder.due_at and _local(actor, reminder.due_at),
        "rang and not marked done:": waiting and _local(actor, waiting.due_at),
        **(_series_facts(actor, reminder) if reminder.rule and not reminder.problem else {}),
        "resumes": (until := timing.paused_until(reminder)) and _local(actor, until),
        "kept on the clock of": reminder.timezone != actor.zone.key and reminder.timezone,
        "nag_minutes": nag and f"{nag / 60:g}, at most {limits.NAGS} times",
        "warn_minutes": ", ".join(f"{seconds / 60:g}" for seconds in reminder.warnings),
        "set by": actor.chat.is_group and quoted(reminder.user.name),
    }
    listed = "".join(f"; {name} {value}" for name, value in facts.items() if value)
    text = WITHHELD if withheld else quoted(reminder.text)
    status = "nothing more due" if reminder.status == ReminderStatus.DONE else reminder.status
    status = "as needed" if doses.is_as_needed(reminder) and not reminder.cancelled_at else status
    return f"Reminder {reminder.id} {text}: {'overdue' if is_overdue else status}{listed}"


def occurrence_line(actor: Actor, occurrence: Occurrence, *, withheld: bool = False) -> str:
    actor = actor.about(occurrence.reminder)
    moments = {"sent": occurrence.sent_at, "answered": occurrence.answered_at, "rings": occurrence.ring_at}
    moments["taken"] = occurrence.taken_at
    listed = "".join(f"; {name} {_local(actor, at)}" for name, at in moments.items() if at)
    return (
        f"Reminder {occurrence.reminder_id} {WITHHELD if withheld else quoted(wording.dose(occurrence))} due "
        f"{_local(actor, occurrence.due_at)}: {STATES.get(occurrence.state, occurrence.state)}{listed}"
    )


def _series_facts(actor: Actor, reminder: Reminder) -> dict[str, object]:
    """Describes a series to Claude.

    The rule comes without its end, since a COUNT from the start would be taken for what is left.
    """
    course = timing.remainder_of(reminder)
    left = timing.count_left(reminder, occurrences.live_of(actor.session, reminder))
    version = versions.version_of(reminder)
    total, last = version.total, version.plan.last
    ranges = [span for span in version.unpaused.silences if span.end > actor.now]
    return {
        "repeat": course.times.rule,
        "at": len(course.times.clocks) > 1 and ", ".join(f"{at:%H:%M}" for at in course.times.clocks[:24]),
        "times left": left is not None and f"{left} of {total}",
        "last": last and _local(actor, last),
        "stages": " ".join(stages.lines(actor, reminder)),
        "taken out:": _some(_taken_out(actor, reminder)),
        "silent": _some([f"{_local(actor, start)} up to {_local(actor, end)}" for start, end, _ in ranges]),
    }


def _taken_out(actor: Actor, reminder: Reminder) -> list[str]:
    """Says what became of each time to come that will not ring as planned."""
    fates = {at: "skipped" for at in versions.plan_of(reminder).skipped if at > actor.now}
    for row in occurrences.around(actor.session, reminder.id, actor.now) if reminder.ahead else ():
        fates |= {row.due_at: _fate(actor, row)} if row.serial in reminder.ahead else {}
    return [f"{_local(actor, at)} {fate}" for at, fate in sorted(fates.items())]


def _fate(actor: Actor, row: Occurrence) -> str:
    if row.state == OccurrenceState.DONE:
        return "done early"
    if row.state == OccurrenceState.SKIPPED:
        return "skipped"
    return f"moved to {_local(actor, record.shown_at(row))}"


def _some(items: list[str]) -> str:
    more = len(items) - MOST_SKIPS
    return ", ".join(items[:MOST_SKIPS]) + (f" and {more} more" if more > 0 else "")


def _local(actor: Actor, instant: datetime) -> str:
    local = instant.astimezone(actor.zone)
    return f"{local.isoformat(timespec='seconds')} ({local:%a})"
