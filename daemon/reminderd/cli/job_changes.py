"""The `jobs` commands that change reminders. Each acts as the reminder's own user."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime, time, timedelta
from typing import Annotated

import typer

from reminderd.actions import occurrences, pauses, reminders
from reminderd.actions.creating import SetReminder
from reminderd.actions.doses import LogDose
from reminderd.cli.admin import (
    Admin,
    as_admin,
    as_admin_with_journal,
    id_option,
    refuse_if_revoked,
    telling_others,
)
from reminderd.cli.job_views import ReminderId, find
from reminderd.cli.output import moment, tell
from reminderd.core import readings, timing
from reminderd.core.actor import Actor
from reminderd.core.intents import perform
from reminderd.store import versions
from reminderd.store.reminders import search
from reminderd.store.tables import Reminder
from reminderd.text.language import Refusal
from reminderd.transfer.records import display_zone
from reminderd.when.instants import Unit, add_duration, localize, parse_moment, wall_time
from reminderd.when.plan import GivenStage, Plan
from reminderd.when.schedule import Schedule
from reminderd.when.zones import find_zone

Text = Annotated[str, typer.Argument(metavar="TEXT")]
Repeat = Annotated[str | None, typer.Option(metavar="RRULE", help="Like FREQ=WEEKLY;BYDAY=MO.")]
Until = Annotated[str | None, typer.Option(metavar="T", help="When it ends.")]
From = Annotated[str | None, typer.Option("--from", metavar="T", help="When it begins. Default: now.")]
Stages = Annotated[list[str] | None, typer.Option("--stage", metavar="STAGE", help="Once for each stage.")]
Cycle = Annotated[bool, typer.Option("--cycle", help="The stages come round again.")]

UNITS: dict[str, Unit] = {"m": "minutes", "h": "hours", "d": "days"}
STAGE = re.compile(r"(?:([0-9]{1,6})d(?: |$))?(.*?) ?((?:RRULE:)?FREQ=\S+)?", re.IGNORECASE)


def add(
    text: Text,
    chat: Annotated[int, id_option("--chat", "The Telegram chat.")],
    at: Annotated[str, typer.Option(metavar="T", help="The first time, like 2030-05-01T09:00, or a date.")],
    repeat: Repeat = None,
    tz: Annotated[str | None, typer.Option(metavar="ZONE", help="Default: the user's.")] = None,
    user: Annotated[int | None, id_option("--user", "Whose it is. Default: the chat's id.")] = None,
    nag: Annotated[str | None, typer.Option(metavar="LENGTH", help="Ring this often until done.")] = None,
    warn: Annotated[list[str] | None, typer.Option(metavar="LENGTH", help="Warn this long ahead.")] = None,
    stages: Stages = None,
    cycle: Cycle = False,
) -> None:
    """Add a reminder, and print its id."""
    zone = None if tz is None else find_zone(tz)
    every, leads = None if nag is None else _length(nag), _lengths(warn)
    given = _stages(stages, cycle)
    with as_admin(writing=True) as admin:
        actor = admin.act_in(chat, user)
        start = parse_moment(at, actor.context.times.day)
        schedule = Schedule.checked(start, zone or actor.zone, repeat, zone_named=zone is not None)
        reminder = SetReminder(text, _plan(schedule, given, cycle), every, leads).store(actor)
        admin.warn_if_unknown(actor.chat)
        admin.warn_if_no_daemon()
    print(reminder.id)


def cancel(
    reminder_ids: Annotated[list[int], typer.Argument(metavar="ID", help="From `jobs list`.")],
) -> None:
    """Cancel one or more reminders: all of them, or none."""
    with as_admin_with_journal() as admin:
        cancelled = []
        for number in dict.fromkeys(reminder_ids):
            try:
                with _as_its_user(admin, number) as (actor, reminder):
                    perform(actor, [reminders.Cancel(number)])
            except Refusal as why:
                if len(reminder_ids) == 1:
                    raise
                raise Refusal("Nothing was cancelled, because of {id}. {why}", id=number, why=why) from None
            cancelled.append(reminder)
    for reminder in cancelled:
        _report(reminder)


def pause(reminder_id: ReminderId, until: Until = None, start: From = None) -> None:
    """Pause a reminder."""
    with _changing(reminder_id) as (actor, reminder):
        perform(actor, [pauses.Pause(reminder_id, _given(until, reminder), _given(start, reminder))])


def resume(reminder_id: ReminderId) -> None:
    """Resume a paused reminder."""
    with _changing(reminder_id) as (actor, _):
        refuse_if_revoked(actor.user)
        perform(actor, [pauses.Resume(reminder_id)])


def reword(reminder_id: ReminderId, text: Text) -> None:
    """Change a reminder's text."""
    with _changing(reminder_id) as (actor, _):
        perform(actor, [reminders.Reword(reminder_id, text)])


def set_amount(
    reminder_id: ReminderId, amount: Annotated[str, typer.Argument(metavar="AMOUNT")], start: From = None
) -> None:
    """Give the doses to come a new amount, like "10 mg"."""
    with _changing(reminder_id) as (actor, reminder):
        perform(actor, [reminders.SetAmount(reminder_id, amount, _given(start, reminder) or actor.now)])


def move(
    reminder_id: ReminderId,
    at: Annotated[str, typer.Option(metavar="T", help="The new time.")],
    once: Annotated[bool, typer.Option("--once", help="Move only the next time of a series.")] = False,
    repeat: Repeat = None,
    stages: Stages = None,
    cycle: Cycle = False,
) -> None:
    """Give a reminder a new time, and perhaps a new repeat or stages."""
    if once and (repeat or stages):
        raise typer.BadParameter("--once moves one time, so it takes no --repeat or --stage")
    given = _stages(stages, cycle)
    with _changing(reminder_id) as (actor, reminder):
        start, zone = parse_moment(at, _own_time(reminder)), find_zone(reminder.timezone)
        if once:
            coming = occurrences.coming(actor, reminder)
            perform(actor, [occurrences.Snooze(reminder_id, coming, localize(start, zone))])
        elif repeat or stages:
            rule = repeat or versions.plan_of(reminder).endless.rule
            schedule = Schedule.checked(start, zone, rule, zone_named=zone != actor.zone)
            perform(actor, [reminders.Reschedule(reminder_id, _plan(schedule, given, cycle))])
        else:
            perform(actor, [reminders.Move(reminder_id, start)])


def set_nag(reminder_id: ReminderId, every: Annotated[str, typer.Argument(metavar="LENGTH")]) -> None:
    """Ring this often until it is done. 0m stops that."""
    with _changing(reminder_id) as (actor, _):
        perform(actor, [reminders.SetNag(reminder_id, _length(every))])


def set_warnings(
    reminder_id: ReminderId, leads: Annotated[list[str], typer.Argument(metavar="LENGTH")]
) -> None:
    """Warn these lengths of time ahead. 0m stops that."""
    with _changing(reminder_id) as (actor, _):
        perform(actor, [reminders.SetWarnings(reminder_id, _lengths(leads))])


Comment = Annotated[str | None, typer.Option(metavar="TEXT", help="A note to keep with it.")]
Reading = Annotated[str | None, typer.Option(metavar="NUMBERS", help="What was measured, like 138/86.")]


def done(
    reminder_id: ReminderId,
    upcoming: Annotated[bool, typer.Option("--next", help="The next time, whatever came before it.")] = False,
    extra: Annotated[bool, typer.Option("--extra", help="An extra dose, taken now.")] = False,
    comment: Comment = None,
    reading: Reading = None,
) -> None:
    """Mark the time that rang, or else the next, as done."""
    if upcoming and extra:
        raise typer.BadParameter("give either --next or --extra")
    try:
        with _changing(reminder_id) as (actor, reminder):
            intent: occurrences.Answer
            if extra:
                intent = LogDose(reminder_id, is_extra=True)
            elif upcoming:
                intent = occurrences.Complete(reminder_id, occurrences.coming(actor, reminder))
            else:
                intent = occurrences.Complete(reminder_id, occurrences.current(actor, reminder), "coming")
            perform(actor, [_saying(intent, comment, reading)])
    except occurrences.NotDueYet as doubt:
        raise Refusal("The last time is already done. {doubt} --next marks that one.", doubt=doubt) from None


def skip(
    reminder_id: ReminderId,
    start: From = None,
    until: Until = None,
    comment: Comment = None,
    reading: Reading = None,
) -> None:
    """Skip a reminder's next time, or all its times until another."""
    if start and not until:
        raise typer.BadParameter("--from needs --until")
    if until and (comment or reading):
        raise typer.BadParameter("--comment and --reading are for one time, so leave out --until")
    with _changing(reminder_id) as (actor, reminder):
        if until:
            first = _given(start, reminder) or actor.now
            perform(actor, [pauses.SkipRange(reminder_id, first, _instant(until, reminder))])
        else:
            skipping = occurrences.Skip(reminder_id, occurrences.coming(actor, reminder))
            perform(actor, [_saying(skipping, comment, reading)])


def _saying(answer: occurrences.Answer, comment: str | None, reading: str | None) -> occurrences.Answer:
    return replace(answer, comment=comment, reading=readings.parse(reading) if reading else ())


def unskip(reminder_id: ReminderId, start: From = None, until: Until = None) -> None:
    """Take back the skips that are still to come."""
    with _changing(reminder_id) as (actor, reminder):
        perform(actor, [pauses.Unskip(reminder_id, _given(start, reminder), _given(until, reminder))])


def make_up(reminder_id: ReminderId) -> None:
    """Add to a course the doses that skips and pauses have used up."""
    with _changing(reminder_id) as (actor, _):
        perform(actor, [pauses.MakeUp(reminder_id)])


def snooze(
    reminder_id: ReminderId,
    how_long: Annotated[str | None, typer.Option("--for", metavar="LENGTH", help="For how long.")] = None,
    until: Until = None,
) -> None:
    """Put off the time that rang, or else the next."""
    if bool(how_long) == bool(until):
        raise typer.BadParameter("give either --for or --until")
    counted = how_long and _count_and_unit(how_long)
    with _changing(reminder_id) as (actor, reminder):
        if counted:
            end = add_duration(actor.now, *counted, actor.zone)
        else:
            end = _instant(until or "", reminder, _own_time(reminder))
        perform(actor, [occurrences.Snooze(reminder_id, occurrences.current(actor, reminder), end)])


def retry(
    reminder_id: Annotated[int | None, typer.Argument(metavar="ID", help="Default: all that failed.")] = None,
) -> None:
    """Send failed deliveries again."""
    with as_admin_with_journal() as admin:
        if reminder_id is None:
            failed = search(admin.session, None, failed=True)
            ids = [reminder.id for reminder in failed if not (reminder.problem or reminder.cancelled_at)]
        else:
            ids = [reminder_id]
        for number in ids:
            with _as_its_user(admin, number) as (actor, _):
                perform(actor, [reminders.Retry(number)])
        if ids:
            admin.warn_if_no_daemon()
    tell(f"Reminders to be sent again: {len(ids)}.")


@contextmanager
def _changing(reminder_id: int) -> Iterator[tuple[Actor, Reminder]]:
    """Opens a transaction in which to change one reminder, and then reports its status."""
    with as_admin_with_journal() as admin, _as_its_user(admin, reminder_id) as (actor, reminder):
        yield actor, reminder
    _report(reminder)


def _report(reminder: Reminder) -> None:
    following = moment(timing.next_at(reminder), display_zone(reminder.timezone))
    tell(f"Reminder {reminder.id} is {reminder.status}." + (f" Next: {following}." if following else ""))


@contextmanager
def _as_its_user(admin: Admin, reminder_id: int) -> Iterator[tuple[Actor, Reminder]]:
    """Yields a reminder and an actor for its user. Their carers are told of what the block changes."""
    reminder = find(admin, reminder_id)
    actor, problem = admin.actor(reminder.user, reminder.chat), reminder.problem
    try:
        with telling_others(actor):
            yield actor, reminder
    except (ValueError, LookupError):
        if not problem:
            raise
        raise Refusal(
            "Reminder {id} was set aside ({problem}). Cancel it and add it again.",
            id=reminder_id,
            problem=problem,
        ) from None


def _stages(texts: list[str] | None, cycle: bool) -> list[GivenStage]:
    if cycle and not texts:
        raise typer.BadParameter("--cycle needs a --stage for each of its stages")
    return [_stage(text) for text in texts or ()]


def _plan(schedule: Schedule, stages: list[GivenStage], cycle: bool) -> Plan:
    return Plan.in_stages(schedule, stages, cycles=cycle) if stages else Plan.of(schedule)


def _own_time(reminder: Reminder) -> time:
    plan = versions.plan_of(reminder)
    return wall_time(timing.next_time(reminder) or plan.first, plan.zone).time()


def _instant(text: str, reminder: Reminder, default_time: time = time.min) -> datetime:
    return localize(parse_moment(text, default_time), find_zone(reminder.timezone))


def _given(text: str | None, reminder: Reminder) -> datetime | None:
    return None if text is None else _instant(text, reminder)


def _count_and_unit(text: str) -> tuple[int, Unit]:
    if not (found := re.fullmatch(r"([0-9]{1,6})([mhd])", text)):
        raise typer.BadParameter(f"{text!r} is not a length like 20m, 3h or 1d")
    return int(found[1]), UNITS[found[2]]


def _length(text: str) -> timedelta:
    count, unit = _count_and_unit(text)
    return timedelta(**{unit: count})


def _lengths(texts: list[str] | None) -> tuple[timedelta, ...]:
    return tuple(filter(None, map(_length, texts or ())))


def _stage(text: str) -> GivenStage:
    """Reads "3d 40 mg", "7d off" or "7d 5 mg FREQ=DAILY;INTERVAL=2". The last stage needs no days."""
    found = STAGE.fullmatch(" ".join(text.split()))
    assert found  # Every part is optional.
    days, is_break = int(found[1]) if found[1] else None, found[2].casefold() == "off"
    return GivenStage(days, amount=None if is_break else found[2] or None, rule=found[3], is_break=is_break)
