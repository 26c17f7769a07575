"""`reminderd jobs list`, `show` and `history`."""

from collections.abc import Iterator
from datetime import datetime, timedelta, tzinfo
from functools import partial
from itertools import groupby
from typing import Annotated

import typer

from reminderd.cli.admin import Admin, AsJson, as_admin, telegram_id_or_zero
from reminderd.cli.output import (
    as_json,
    escape_controls,
    moment,
    print_array,
    print_fields,
    print_table,
    tell,
)
from reminderd.core import doses, events, readings, series, timing
from reminderd.core.actor import LARGEST_ID
from reminderd.store import occurrences, overview, people, reminders
from reminderd.store.journal import trip_instants
from reminderd.store.shapes import Json
from reminderd.store.tables import Cause, Occurrence, OccurrenceState, Reminder
from reminderd.text.language import Refusal
from reminderd.transfer import records
from reminderd.when.instants import GRACE

TEXT_SHOWN = 80

ReminderId = Annotated[int, typer.Argument(metavar="ID", help="A reminder's id, from `jobs list`.")]


def list_jobs(
    json: AsJson = False,
    ended: Annotated[bool, typer.Option("--all", help="Add those that have ended.")] = False,
    user: Annotated[
        int | None, typer.Option(metavar="ID", callback=telegram_id_or_zero, help="Only this user's.")
    ] = None,
    search: Annotated[str | None, typer.Option(metavar="WORDS", help="Only those with this text.")] = None,
    failed: Annotated[bool, typer.Option("--failed", help="Only those with a failed delivery.")] = False,
) -> None:
    """List active and paused reminders, soonest first."""
    statuses = None if ended or failed else reminders.CURRENT
    with as_admin() as admin:
        found = reminders.search(admin.session, statuses, user_id=user, words=search, failed=failed)
        if json:
            print_array(
                records.summary(reminder, partial(occurrences.live_of, admin.session, reminder))
                for reminder in found
            )
        else:
            empty = "No reminders found." + (" --all adds those that have ended." if statuses else "")
            print_table(("ID", "NEXT", "STATUS", "CHAT", "REPEAT", "TEXT"), map(_listed, found), empty=empty)


def _listed(reminder: Reminder) -> tuple[object, ...]:
    text = reminder.text if len(reminder.text) <= TEXT_SHOWN else f"{reminder.text[: TEXT_SHOWN - 1]}…"
    following = moment(timing.next_at(reminder), records.display_zone(reminder.timezone))
    return reminder.id, following, reminder.status, _chat_name(reminder), reminder.rule, text


def _chat_name(reminder: Reminder) -> object:
    return reminder.chat.external_id if reminder.chat.channel == people.TELEGRAM else reminder.chat.channel


def show(
    reminder_id: ReminderId,
    json: AsJson = False,
    trace: Annotated[
        bool, typer.Option("--trace", help="Add the messages and tool calls behind it.")
    ] = False,
) -> None:
    """Show a reminder, and what has changed it."""
    with as_admin() as admin:
        reminder = find(admin, reminder_id)
        zone = records.display_zone(reminder.timezone)
        changes = list(_changes(admin, reminder, zone, trace))
        if json:
            from reminderd.transfer.reminder_line import ReminderLine  # The other views start without it.

            line = ReminderLine.of(reminder, occurrences.live_of(admin.session, reminder))
            line.pop("history", None)
            print(as_json(line | {"changes": changes}))
            return
        print_fields(_described(reminder, zone))
    print()
    for change in changes:
        print(f"{moment(datetime.fromisoformat(change['at']), zone)}  {change['change']} by {change['by']}")
        if "message" in change:
            print(f"  said: {escape_controls(change['message'])}")
        for call in change.get("tool_calls", ()):
            print(f"  {escape_controls(call['name'])}({as_json(call['input'])})")
            if "result" in call:  # A search that was cut short has none.
                print(f"    {'error' if call['is_error'] else 'result'}: {escape_controls(call['result'])}")


def history(reminder_id: ReminderId, json: AsJson = False) -> None:
    """Show when each time was due and sent, and why they differ."""
    with as_admin() as admin:
        reminder = find(admin, reminder_id)
        past = [*reversed(occurrences.history(admin.session, reminder.id)), *_unfired(admin, reminder)]
    zone = records.display_zone(reminder.timezone)
    if json:
        print_array(records.history_record(row, zone) for row in past)
        return
    rows = (
        (moment(row.due_at, zone), moment(row.sent_at, zone), row.state, _remarks(row, zone)) for row in past
    )
    print_table(("DUE", "SENT", "STATE", "NOTES"), rows, empty="Nothing has come due.")
    if reminder.cancelled_at:
        tell(f"It was cancelled on {moment(reminder.cancelled_at, zone)}.")
    elif reminder.problem:
        tell(f"It was set aside ({reminder.problem}).")


def find(admin: Admin, reminder_id: int) -> Reminder:
    try:
        reminder = reminders.get(admin.session, reminder_id) if 0 < reminder_id <= LARGEST_ID else None
    except (ValueError, TypeError) as error:
        raise Refusal("Reminder {id} is damaged ({error}).", id=reminder_id, error=error) from None
    if reminder is None:
        raise Refusal("There is no reminder {id}. `reminderd jobs list --all` shows them.", id=reminder_id)
    return reminder


def _described(reminder: Reminder, zone: tzinfo) -> dict[str, object]:
    return {
        "Id": reminder.id,
        "Text": reminder.text,
        "Status": reminder.status,
        "Problem": reminder.problem,
        "Paused by": reminder.stopped_by or (reminder.is_paused and "user"),
        "Paused until": next(
            (each.get("end") for each in reminder.overrides if "start" not in each and reminder.is_paused),
            None,
        ),
        "Next": moment(timing.next_at(reminder), zone),
        "Repeat": reminder.rule,
        "Stages": _stages(reminder),
        "Amounts": "; ".join(
            f"{change['amount']} from {change['start']}" for change in records.amounts(reminder)
        ),
        "Skips": "; ".join(f"{skip['start']} until {skip['end']}" for skip in records.skips(reminder)),
        "Start": reminder.anchor,
        "Zone": reminder.timezone + (" (follows the user)" if reminder.follows_user else ""),
        "Nags every": timedelta(seconds=reminder.nag_seconds) if reminder.nag_seconds else None,
        "Warns ahead": "; ".join(str(timedelta(seconds=lead)) for lead in reminder.warnings),
        "Kind": reminder.kind,
        "Note": reminder.note,
        "Chat": _chat_name(reminder),
        "User": f"{reminder.user_id} {reminder.user.name}".strip(),
        "Created": moment(reminder.created_at, zone),
    }


def _stages(reminder: Reminder) -> str | None:
    if not reminder.stages:
        return None
    stages = (
        " ".join(filter(None, [f"{stage['count'] or 'then'} ×", stage.get("amount"), stage.get("rule")]))
        + (f"; {stage['break_days']} days off" if stage.get("break_days") else "")
        for stage in reminder.stages["stages"]
    )
    return "; ".join(stages) + ("; and round again" if reminder.stages["cycles"] else "")


def _changes(admin: Admin, reminder: Reminder, zone: tzinfo, trace: bool) -> Iterator[Json]:
    """Yields what each message or command did to a reminder, however many steps it took."""
    by_trips = set(trip_instants(admin.session))
    for (at, turn), steps in groupby(
        overview.events_about(admin.session, reminder.id), lambda step: step[1:]
    ):
        for event in events.of_reminders(events.summed_up(emitted for emitted, _, _ in steps)):
            # A change to the whole reminder accounts for what happened to its occurrences.
            for verb in dict.fromkeys(event.what or event.answers.values()):
                yield {
                    "at": records.iso(at.replace(microsecond=0), zone),
                    "change": verb,
                    "by": f"user {turn.user_id}" if turn else "a trip" if at in by_trips else "the operator",
                } | ({"message": turn.text, "tool_calls": turn.trace} if trace and turn else {})


def _unfired(admin: Admin, reminder: Reminder) -> Iterator[Occurrence]:
    """Yields a stand-in for the next occurrence, if it is due and nothing has fired it yet."""
    slot = timing.next_time(reminder) if reminder.status in reminders.CURRENT else None
    if slot is None or slot > admin.now:
        return
    if reminder.is_paused:
        cause = series.STOPPED.get(reminder.stopped_by, Cause.PAUSED)
    elif reminder.chat.channel != people.TELEGRAM:
        cause = "the terminal chat is closed"
    else:
        cause = "about to be sent" if admin.daemon_is_running else Cause.DOWNTIME
    yield Occurrence(due_at=slot, state=OccurrenceState.WAITING, cause=cause, missed=0, nags=0)


def _remarks(occurrence: Occurrence, zone: tzinfo) -> str:
    late = occurrence.sent_at - occurrence.due_at if occurrence.sent_at else timedelta()
    remarks = [
        late > GRACE and f"{timedelta(seconds=int(late.total_seconds()))} late",
        doses.amount_of(occurrence),
        occurrence.taken_at and f"taken {moment(occurrence.taken_at, zone)}",
        readings.written(occurrence.reading),
        occurrence.comment,
        occurrence.cause,
        occurrence.missed and f"{occurrence.missed} missed before it",
        occurrence.nags and f"nags: {occurrence.nags}",
        occurrence.answered_at and f"answered {moment(occurrence.answered_at, zone)}",
        occurrence.state == OccurrenceState.WAITING
        and occurrence.ring_at
        and f"rings {moment(occurrence.ring_at, zone)}",
    ]
    return "; ".join(str(remark) for remark in remarks if remark)
