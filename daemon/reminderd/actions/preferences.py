"""Verbs for a user's settings."""

from dataclasses import fields
from datetime import datetime, time
from zoneinfo import ZoneInfo

from babel import Locale

from reminderd.actions import reminders as verbs
from reminderd.core import series, timing
from reminderd.core.actor import Actor
from reminderd.store import reminders
from reminderd.store.tables import Reminder, ReminderKind
from reminderd.text.language import Refusal, find_locale
from reminderd.when.grammar.results import DayTimes
from reminderd.when.schedule import Schedule

DAY_PARTS = tuple(field.name for field in fields(DayTimes))


def set_zone(actor: Actor, zone: ZoneInfo) -> None:
    """Routines travel with the user. If the old zone was only assumed, one-offs set by the clock move too."""
    was_assumed = actor.user.zone is None
    actor.user.zone = zone.key
    for reminder in reminders.of_user(actor.session, actor.user.id):
        schedule = timing.schedule_of(reminder)
        is_routine = schedule.rule and not schedule.is_elapsed
        if not reminder.follows_user or schedule.zone == zone or not (is_routine or was_assumed):
            continue
        if schedule.first > reminder.fired_through and not schedule.rule:
            timing.begin(reminder, schedule.in_zone(zone), actor.now)
        elif schedule.rule:
            # Going east, a time that is now past rings at once. Going west, none rings twice.
            rang = series.last_slot(reminder)
            timing.adopt(reminder, schedule.in_zone(zone))
            series.pass_over_repeat(reminder, rang)
            if was_assumed and not rang:
                reminder.fired_through = actor.now
        timing.refresh(actor.session, reminder)


def set_language(actor: Actor, language: str) -> None:
    if len(language) > 12 or find_locale(language) is None:
        raise Refusal(
            "I do not know the language “{name}”. Use a code such as en, ja or ko.", name=language[:20]
        )
    actor.user.language = language.lower()


def set_hours(actor: Actor, hours: int) -> None:
    if hours not in (12, 24):
        raise Refusal("The clock can have 12 or 24 hours.")
    actor.user.hours = hours


def set_country(actor: Actor, code: str) -> None:
    if code.upper().partition("-")[0] not in Locale("en").territories or len(code) > 6:
        raise Refusal("I do not know the country “{name}”. Use a code such as US or DE-BY.", name=code[:20])
    actor.user.country = code.upper()


def set_day_time(actor: Actor, part: str, at: time) -> None:
    assert part in DAY_PARTS
    actor.user.day_times = actor.user.day_times | {part: f"{at:%H:%M}"}


def set_quiet_hours(actor: Actor, span: tuple[time, time] | None) -> None:
    if span and span[0] == span[1]:
        raise Refusal("Quiet hours need a start and a different end.")
    actor.user.quiet_hours = [f"{edge:%H:%M}" for edge in span or ()]


def set_always_nag(actor: Actor, always: bool) -> None:
    actor.user.always_nag = always


def agenda_of(actor: Actor) -> Reminder | None:
    return next((each for each in verbs.own(actor) if each.kind == ReminderKind.AGENDA), None)


def set_agenda(actor: Actor, at: time | None) -> None:
    """The morning agenda is a daily reminder whose message is the day's list."""
    agenda = agenda_of(actor)
    if at is None:
        if agenda:
            verbs.cancel(actor, agenda)
        return
    schedule = Schedule.starting(actor.now, actor.zone, "FREQ=DAILY", at=at)
    if agenda:
        verbs.reschedule(actor, agenda, schedule)
    else:
        verbs.set_reminder(actor, actor.translator.say("Morning agenda"), schedule, kind=ReminderKind.AGENDA)


def hold(actor: Actor, until: datetime | None) -> None:
    """Reminders that fall due meanwhile arrive afterwards."""
    if until:
        verbs.check_time(actor, until)
    actor.chat.held_until = until or (actor.chat.held_until and min(actor.chat.held_until, actor.now))
