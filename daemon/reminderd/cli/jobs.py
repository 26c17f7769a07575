"""`reminderd jobs`: the commands that change reminders. Each acts as the reminder's own user."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from typing import Annotated

import typer

from reminderd.actions import occurrences, reminders
from reminderd.cli import job_views
from reminderd.cli.admin import Admin, as_admin, id_option, refuse_if_revoked
from reminderd.cli.job_views import ReminderId, find
from reminderd.cli.output import moment, tell
from reminderd.core import timing
from reminderd.core.actor import Actor
from reminderd.store import journal
from reminderd.store.reminders import search
from reminderd.store.tables import Reminder
from reminderd.text.language import Refusal
from reminderd.transfer.records import display_zone
from reminderd.when.instants import Unit, add_duration, localize, parse_moment
from reminderd.when.schedule import Schedule
from reminderd.when.zones import find_zone

EXAMPLES = """\b
T is ISO 8601. Without an offset it is wall time in the reminder's zone.
LENGTH is like 20m, 3h or 1d.
Examples:
  reminderd jobs add bins --chat 1001 --at 2030-05-06T19:00 --repeat FREQ=WEEKLY
  reminderd jobs list --all --search dentist
  reminderd jobs history 7
  reminderd jobs snooze 7 --for 20m
"""
UNITS: dict[str, Unit] = {"m": "minutes", "h": "hours", "d": "days"}

app = typer.Typer(help="See and change reminders.", epilog=EXAMPLES)
app.command("list")(job_views.list_jobs)
app.command()(job_views.show)
app.command()(job_views.history)

Text = Annotated[str, typer.Argument(metavar="TEXT")]
Repeat = Annotated[str | None, typer.Option(metavar="RRULE", help="Like FREQ=WEEKLY;BYDAY=MO.")]
Until = Annotated[str | None, typer.Option(metavar="T", help="When it ends.")]


@app.command()
def add(
    text: Text,
    chat: Annotated[int, id_option("--chat", "The Telegram chat.")],
    at: Annotated[str, typer.Option(metavar="T", help="The first time, like 2030-05-01T09:00.")],
    repeat: Repeat = None,
    tz: Annotated[str | None, typer.Option(metavar="ZONE", help="Default: the user's.")] = None,
    user: Annotated[int | None, id_option("--user", "Whose it is. Default: the chat's id.")] = None,
    nag: Annotated[str | None, typer.Option(metavar="LENGTH", help="Ring this often until done.")] = None,
    warn: Annotated[list[str] | None, typer.Option(metavar="LENGTH", help="Warn this long ahead.")] = None,
) -> None:
    """Add a reminder, and print its id."""
    start, zone = parse_moment(at), None if tz is None else find_zone(tz)
    every, leads = None if nag is None else _length(nag), _lengths(warn)
    with as_admin(writing=True) as admin:
        actor = admin.act_in(chat, user)
        schedule = Schedule.checked(start, zone or actor.zone, repeat, zone_named=zone is not None)
        reminder = reminders.set_reminder(actor, text, schedule, nag=every, warnings=leads)
        admin.warn_if_no_daemon()
    print(reminder.id)


@app.command()
def cancel(reminder_id: ReminderId) -> None:
    """Cancel a reminder."""
    with _changing(reminder_id) as (actor, reminder):
        reminders.cancel(actor, reminder)


@app.command()
def pause(reminder_id: ReminderId, until: Until = None) -> None:
    """Pause a reminder."""
    with _changing(reminder_id) as (actor, reminder):
        reminders.pause(actor, reminder, None if until is None else _instant(until, reminder))


@app.command()
def resume(reminder_id: ReminderId) -> None:
    """Resume a paused reminder."""
    with _changing(reminder_id) as (actor, reminder):
        refuse_if_revoked(reminder.user)
        reminders.resume(actor, reminder)


@app.command()
def reword(reminder_id: ReminderId, text: Text) -> None:
    """Change a reminder's text."""
    with _changing(reminder_id) as (actor, reminder):
        reminders.reword(actor, reminder, text)


@app.command()
def move(
    reminder_id: ReminderId,
    at: Annotated[str, typer.Option(metavar="T", help="The new time.")],
    once: Annotated[bool, typer.Option("--once", help="Move only the next time of a series.")] = False,
    repeat: Repeat = None,
) -> None:
    """Give a reminder a new time, and perhaps a new repeat."""
    if once and repeat:
        raise typer.BadParameter("give --once or --repeat, not both")
    with _changing(reminder_id) as (actor, reminder):
        if repeat:
            zone = find_zone(reminder.timezone)
            schedule = Schedule.checked(parse_moment(at), zone, repeat, zone_named=zone != actor.zone)
            reminders.reschedule(actor, reminder, schedule)
        elif once:
            occurrences.snooze(actor, occurrences.coming(actor, reminder), _instant(at, reminder))
        else:
            on_own_clock = reminder.timezone == actor.zone.key
            reminders.move(actor, reminder, parse_moment(at) if on_own_clock else _instant(at, reminder))


@app.command("nag")
def set_nag(reminder_id: ReminderId, every: Annotated[str, typer.Argument(metavar="LENGTH")]) -> None:
    """Ring this often until it is done. 0m stops that."""
    with _changing(reminder_id) as (actor, reminder):
        reminders.set_nag(actor, reminder, _length(every))


@app.command("warn")
def set_warnings(
    reminder_id: ReminderId, leads: Annotated[list[str], typer.Argument(metavar="LENGTH...")]
) -> None:
    """Warn these lengths of time ahead. 0m stops that."""
    with _changing(reminder_id) as (actor, reminder):
        reminders.set_warnings(actor, reminder, _lengths(leads))


@app.command()
def done(reminder_id: ReminderId) -> None:
    """Mark the time that rang, or else the next, as done."""
    with _changing(reminder_id) as (actor, reminder):
        occurrences.complete(actor, occurrences.current(actor, reminder))


@app.command()
def skip(reminder_id: ReminderId) -> None:
    """Skip a reminder's next time."""
    with _changing(reminder_id) as (actor, reminder):
        occurrences.skip(actor, occurrences.coming(actor, reminder))


@app.command()
def snooze(
    reminder_id: ReminderId,
    length: Annotated[str | None, typer.Option("--for", metavar="LENGTH", help="For how long.")] = None,
    until: Until = None,
) -> None:
    """Put off the time that rang, or else the next."""
    if bool(length) == bool(until):
        raise typer.BadParameter("give either --for or --until")
    counted = length and _counted(length)
    with _changing(reminder_id) as (actor, reminder):
        end = add_duration(actor.now, *counted, actor.zone) if counted else _instant(until or "", reminder)
        occurrences.snooze(actor, occurrences.current(actor, reminder), end)


@app.command()
def retry(
    reminder_id: Annotated[
        int | None, typer.Argument(metavar="[ID]", help="Default: all that failed.")
    ] = None,
) -> None:
    """Send failed deliveries again."""
    with as_admin(writing=True) as admin:
        if reminder_id is None:
            failed = search(admin.session, None, failed=True)
            ids = [each.id for each in failed if not (each.problem or each.cancelled_at)]
        else:
            ids = [reminder_id]
        journal.record(admin.session, None, admin.now)
        for each in ids:
            with _acting_on(admin, each) as (actor, reminder):
                reminders.retry(actor, reminder)
        if ids:
            admin.warn_if_no_daemon()
    tell(f"Reminders to be sent again: {len(ids)}.")


@contextmanager
def _changing(reminder_id: int) -> Iterator[tuple[Actor, Reminder]]:
    with as_admin(writing=True) as admin:
        journal.record(admin.session, None, admin.now)
        with _acting_on(admin, reminder_id) as (actor, reminder):
            yield actor, reminder
    following = moment(timing.next_at(reminder), display_zone(reminder.timezone))
    tell(f"Reminder {reminder.id} is {reminder.status}." + (f" Next: {following}." if following else ""))


@contextmanager
def _acting_on(admin: Admin, reminder_id: int) -> Iterator[tuple[Actor, Reminder]]:
    reminder = find(admin, reminder_id)
    problem = reminder.problem
    try:
        yield Actor(admin.session, admin.settings, reminder.user, reminder.chat, admin.now), reminder
    except (ValueError, LookupError):
        if not problem:
            raise
        raise Refusal(
            "Reminder {id} was set aside ({problem}). Cancel it and add it again.",
            id=reminder_id,
            problem=problem,
        ) from None


def _instant(text: str, reminder: Reminder) -> datetime:
    return localize(parse_moment(text), find_zone(reminder.timezone))


def _counted(text: str) -> tuple[int, Unit]:
    if not (found := re.fullmatch(r"([0-9]{1,6})([mhd])", text)):
        raise typer.BadParameter(f"{text!r} is not a length like 20m, 3h or 1d")
    return int(found[1]), UNITS[found[2]]


def _length(text: str) -> timedelta:
    count, unit = _counted(text)
    return timedelta(**{unit: count})


def _lengths(texts: list[str] | None) -> list[timedelta]:
    return list(filter(None, map(_length, texts or ())))
