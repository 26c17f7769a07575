"""The `jobs` commands that change reminders. Each acts as the reminder's own user."""

from collections.abc import Callable
from datetime import datetime, time
from typing import Annotated

import typer

from reminderd.actions import occurrences, pauses, reminders
from reminderd.actions.creating import SetReminder
from reminderd.cli.admin import (
    Admin,
    as_admin,
    as_admin_with_journal,
    id_option,
    refuse_if_revoked,
    telling_others,
)
from reminderd.cli.job_views import ReminderId, find
from reminderd.cli.lengths import count_and_unit, length, lengths, step
from reminderd.cli.output import moment, tell
from reminderd.core import timing
from reminderd.core.actor import Actor
from reminderd.core.intents import Intent, perform
from reminderd.store import versions
from reminderd.store.reminders import search
from reminderd.store.tables import Reminder
from reminderd.text.language import Refusal
from reminderd.transfer.records import display_zone
from reminderd.when.instants import add_duration, localize, parse_moment, wall_time
from reminderd.when.plan import GivenStage, Plan
from reminderd.when.schedule import Schedule
from reminderd.when.zones import find_zone

Text = Annotated[str, typer.Argument(metavar="TEXT")]
Repeat = Annotated[str | None, typer.Option(metavar="RRULE", help="Like FREQ=WEEKLY;BYDAY=MO.")]
Until = Annotated[str | None, typer.Option(metavar="T", help="When it ends.")]
From = Annotated[str | None, typer.Option("--from", metavar="T", help="When it begins. Default: now.")]
Stages = Annotated[list[str] | None, typer.Option("--stage", metavar="STAGE", help="Once for each stage.")]
Cycle = Annotated[bool, typer.Option("--cycle", help="The stages come round again.")]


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
    every, leads = None if nag is None else length(nag), lengths(warn)
    steps = _steps(stages, cycle)
    with as_admin(writing=True) as admin:
        actor = admin.act_in(chat, user)
        start = parse_moment(at, actor.context.times.day)
        schedule = Schedule.checked(start, zone or actor.zone, repeat, zone_named=zone is not None)
        reminder = SetReminder(text, _plan(schedule, steps, cycle), every, leads).store(actor)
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
                cancelled.append(
                    _perform(admin, number, lambda actor, reminder: reminders.Cancel(reminder.id))
                )
            except Refusal as refusal:
                if len(reminder_ids) == 1:
                    raise
                raise Refusal(
                    "Nothing was cancelled, because of {id}. {why}", id=number, why=refusal
                ) from None
    for reminder in cancelled:
        _report(reminder)


def pause(reminder_id: ReminderId, until: Until = None, start: From = None) -> None:
    """Pause a reminder."""
    _change(
        reminder_id,
        lambda actor, reminder: pauses.Pause(reminder_id, _given(until, reminder), _given(start, reminder)),
    )


def resume(reminder_id: ReminderId) -> None:
    """Resume a paused reminder."""

    def intent(actor: Actor, reminder: Reminder) -> Intent:
        refuse_if_revoked(reminder.user)
        return pauses.Resume(reminder_id)

    _change(reminder_id, intent)


def reword(reminder_id: ReminderId, text: Text) -> None:
    """Change a reminder's text."""
    _change(reminder_id, lambda actor, reminder: reminders.Reword(reminder_id, text))


def set_amount(
    reminder_id: ReminderId, amount: Annotated[str, typer.Argument(metavar="AMOUNT")], start: From = None
) -> None:
    """Give the doses to come a new amount, like "10 mg"."""
    _change(
        reminder_id,
        lambda actor, reminder: reminders.SetAmount(
            reminder_id, amount, _given(start, reminder) or actor.now
        ),
    )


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
    steps = _steps(stages, cycle)

    def intent(actor: Actor, reminder: Reminder) -> Intent:
        start, zone = parse_moment(at, _own_time(reminder)), find_zone(reminder.timezone)
        if once:
            return occurrences.Snooze(reminder_id, occurrences.coming(actor, reminder), localize(start, zone))
        if not (repeat or stages):
            return reminders.Move(reminder_id, start)
        rule = repeat or versions.plan_of(reminder).endless.rule
        schedule = Schedule.checked(start, zone, rule, zone_named=zone != actor.zone)
        return reminders.Reschedule(reminder_id, _plan(schedule, steps, cycle))

    _change(reminder_id, intent)


def set_nag(reminder_id: ReminderId, every: Annotated[str, typer.Argument(metavar="LENGTH")]) -> None:
    """Ring this often until it is done. 0m stops that."""
    _change(reminder_id, lambda actor, reminder: reminders.SetNag(reminder_id, length(every)))


def set_warnings(
    reminder_id: ReminderId, leads: Annotated[list[str], typer.Argument(metavar="LENGTH")]
) -> None:
    """Warn these lengths of time ahead. 0m stops that."""
    _change(reminder_id, lambda actor, reminder: reminders.SetWarnings(reminder_id, lengths(leads)))


def done(
    reminder_id: ReminderId,
    upcoming: Annotated[bool, typer.Option("--next", help="The next time, whatever came before it.")] = False,
) -> None:
    """Mark the time that rang, or else the next, as done."""

    def intent(actor: Actor, reminder: Reminder) -> Intent:
        if upcoming:
            return occurrences.Complete(reminder_id, occurrences.coming(actor, reminder))
        return occurrences.Complete(reminder_id, occurrences.current(actor, reminder), "coming")

    try:
        _change(reminder_id, intent)
    except occurrences.NotDueYet as doubt:
        raise Refusal("The last time is already done. {doubt} --next marks that one.", doubt=doubt) from None


def skip(reminder_id: ReminderId, start: From = None, until: Until = None) -> None:
    """Skip a reminder's next time, or all its times until another."""
    if start and not until:
        raise typer.BadParameter("--from needs --until")

    def intent(actor: Actor, reminder: Reminder) -> Intent:
        if until:
            return pauses.SkipRange(
                reminder_id, _given(start, reminder) or actor.now, _instant(until, reminder)
            )
        return occurrences.Skip(reminder_id, occurrences.coming(actor, reminder))

    _change(reminder_id, intent)


def unskip(reminder_id: ReminderId, start: From = None, until: Until = None) -> None:
    """Take back the skips that are still to come."""
    _change(
        reminder_id,
        lambda actor, reminder: pauses.Unskip(reminder_id, _given(start, reminder), _given(until, reminder)),
    )


def make_up(reminder_id: ReminderId) -> None:
    """Add to a course the doses that skips and pauses have used up."""
    _change(reminder_id, lambda actor, reminder: pauses.MakeUp(reminder_id))


def snooze(
    reminder_id: ReminderId,
    how_long: Annotated[str | None, typer.Option("--for", metavar="LENGTH", help="For how long.")] = None,
    until: Until = None,
) -> None:
    """Put off the time that rang, or else the next."""
    if bool(how_long) == bool(until):
        raise typer.BadParameter("give either --for or --until")
    counted = how_long and count_and_unit(how_long)

    def intent(actor: Actor, reminder: Reminder) -> Intent:
        if counted:
            end = add_duration(actor.now, *counted, actor.zone)
        else:
            end = _instant(until or "", reminder, _own_time(reminder))
        return occurrences.Snooze(reminder_id, occurrences.current(actor, reminder), end)

    _change(reminder_id, intent)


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
            _perform(admin, number, lambda actor, reminder: reminders.Retry(reminder.id))
        if ids:
            admin.warn_if_no_daemon()
    tell(f"Reminders to be sent again: {len(ids)}.")


def _change(reminder_id: int, intent_for: Callable[[Actor, Reminder], Intent]) -> None:
    with as_admin_with_journal() as admin:
        reminder = _perform(admin, reminder_id, intent_for)
    _report(reminder)


def _report(reminder: Reminder) -> None:
    following = moment(timing.next_at(reminder), display_zone(reminder.timezone))
    tell(f"Reminder {reminder.id} is {reminder.status}." + (f" Next: {following}." if following else ""))


def _perform(admin: Admin, reminder_id: int, intent_for: Callable[[Actor, Reminder], Intent]) -> Reminder:
    reminder = find(admin, reminder_id)
    actor, problem = admin.actor(reminder.user, reminder.chat), reminder.problem
    try:
        with telling_others(actor):
            perform(actor, [intent_for(actor, reminder)])
    except (ValueError, LookupError):
        if not problem:
            raise
        raise Refusal(
            "Reminder {id} was set aside ({problem}). Cancel it and add it again.",
            id=reminder_id,
            problem=problem,
        ) from None
    return reminder


def _steps(stages: list[str] | None, cycle: bool) -> list[GivenStage]:
    if cycle and not stages:
        raise typer.BadParameter("--cycle needs a --stage for each of its stages")
    return [step(stage) for stage in stages or ()]


def _plan(schedule: Schedule, steps: list[GivenStage], cycle: bool) -> Plan:
    return Plan.in_stages(schedule, steps, cycles=cycle) if steps else Plan.of(schedule)


def _own_time(reminder: Reminder) -> time:
    plan = versions.plan_of(reminder)
    return wall_time(timing.next_time(reminder) or plan.first, plan.zone).time()


def _instant(text: str, reminder: Reminder, default_time: time = time.min) -> datetime:
    return localize(parse_moment(text, default_time), find_zone(reminder.timezone))


def _given(text: str | None, reminder: Reminder) -> datetime | None:
    return None if text is None else _instant(text, reminder)
