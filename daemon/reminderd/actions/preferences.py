"""A user's settings. Each is defined once, here: its name, how a value is read, and how it is shown."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from datetime import datetime, time
from functools import partial

from babel import Locale

from reminderd.actions import reminders, travel
from reminderd.actions.creating import SetReminder
from reminderd.core import events
from reminderd.core.actor import Actor
from reminderd.core.checks import check_time
from reminderd.core.intents import Intent, Result
from reminderd.core.messages import shorten
from reminderd.store import holds, journal
from reminderd.store.tables import Reminder, ReminderKind
from reminderd.text.catalogues import find_locale
from reminderd.text.language import Refusal, translatable
from reminderd.when.grammar.results import OWN_TIMES, DayTimes
from reminderd.when.plan import Plan
from reminderd.when.schedule import Schedule
from reminderd.when.zones import find_zone, has_initials

ON, OFF = ("on", "yes"), ("off", "no", "none")
OWN_TIME_NAMES = {
    "waking": translatable("waking"),
    "breakfast": translatable("breakfast"),
    "lunch": translatable("lunch"),
    "dinner": translatable("dinner"),
    "bedtime": translatable("bedtime"),
}


@dataclass(frozen=True)
class Preference:
    column: str | None  # In the table of users. "own_times" stands for the meals in `day_times`.
    change: Callable[[Actor, str], list[Intent] | None]  # It may return parts, as a verb does.
    describe: Callable[[Actor], str]
    example: str | None = None


class SetPreference(Intent):
    name: str
    value: str

    def run(self, actor: Actor) -> Result:
        name = {"zone": "timezone"}.get(self.name.casefold(), self.name.casefold())
        if name not in PREFERENCES:
            raise _unknown()
        mark, column = journal.last_entry(actor.session), PREFERENCES[name].column
        was_known = name in OWN_TIMES and name in actor.user.day_times
        if parts := PREFERENCES[name].change(actor, self.value):
            return parts
        if journal.last_entry(actor.session) == mark:
            return actor.translator.say("That is how it is already set.")
        if column:
            events.emit_about(actor.session, actor.user, events.SettingChanged(column))
        return actor.translator.say("Reminders that are set keep their times.") if was_known else None


class HoldReminders(Intent):
    """Holds the user's own reminders in this chat, which arrive afterwards. None ends a hold."""

    until: datetime | None

    def run(self, actor: Actor) -> None:
        before = holds.until(actor.session, actor.chat, actor.user.id)
        if self.until:
            check_time(actor, self.until)
            holds.put(actor.session, actor.chat, actor.user.id, self.until)
        else:
            holds.release(actor.session, actor.chat, actor.user.id, actor.now)
        if holds.until(actor.session, actor.chat, actor.user.id) != before:
            events.emit_about(actor.session, actor.chat, events.HoldChanged())


def _set_zone(actor: Actor, name: str) -> list[Intent]:
    zone = actor.zone if has_initials(actor.zone, name, actor.now.year) else find_zone(name)
    return travel.set_zone(actor, zone)


def _zone(actor: Actor) -> str:
    translator, key = actor.translator, actor.zone.key
    zone = translator.say("{zone} (assumed)", zone=key) if actor.zone_is_assumed else key
    return translator.say(
        "Time zone: {zone}, where it is {time}", zone=zone, time=translator.clock(actor.now)
    )


def _set_language(actor: Actor, code: str) -> None:
    if len(code) > 12 or find_locale(code) is None:
        raise Refusal(
            "I do not know the language “{name}”. Use a code such as en, de or pt-BR.", name=code[:20]
        )
    actor.user.language = code.lower()


def _language(actor: Actor) -> str:
    translator, wanted = actor.translator, actor.translator.wanted
    if wanted.language != translator.locale.language:
        return translator.say("Language: {name}, but I write in English", name=wanted.display_name)
    return translator.say("Language: {name}", name=wanted.display_name)


def _set_hours(actor: Actor, hours: str) -> None:
    if hours[:2] not in ("12", "24"):
        raise Refusal("The clock can have 12 or 24 hours.")
    actor.user.hours = int(hours[:2])


def _hours(actor: Actor) -> str:
    return actor.translator.say("Clock: {example}", example=actor.translator.clock(time(18, 30)))


def _set_day_time(part: str, actor: Actor, words: str) -> None:
    clock = _clock(words, part)
    actor.user.day_times = actor.user.day_times | {part: f"{clock:%H:%M}"}


def _day_times(actor: Actor) -> str:
    clocks = {part: actor.translator.clock(at) for part, at in vars(actor.context.times).items() if at}
    return actor.translator.say(
        "Default times: morning {morning}, afternoon {afternoon}, evening {evening}, "
        "night {night}, a day with no time {day}",
        **clocks,
    )


def _own_times(actor: Actor) -> str:
    translator, times = actor.translator, vars(actor.context.times)
    own = [
        f"{translator.say(OWN_TIME_NAMES[name])} {translator.clock(times[name])}"
        for name in OWN_TIMES
        if times[name]
    ]
    return translator.say("Your times: {times}", times=", ".join(own) or translator.say("not set"))


def _set_quiet_hours(actor: Actor, words: str) -> None:
    from reminderd.when.grammar.parser import read_clock_range  # Slow to build, and the CLI seldom needs it.

    span = () if words.casefold() in OFF else read_clock_range(words)
    if span is None:
        raise _no_time(words)
    if span and span[0] == span[1]:
        raise Refusal("Quiet hours need a start and a different end.")
    actor.user.quiet_hours = [f"{edge:%H:%M}" for edge in span]


def _quiet_hours(actor: Actor) -> str:
    translator = actor.translator
    span = "–".join(translator.clock(time.fromisoformat(edge)) for edge in actor.user.quiet_hours)
    return translator.say("Quiet hours, which hold only nags: {span}", span=span or translator.say("off"))


def _set_always_nag(actor: Actor, word: str) -> None:
    if word.casefold() not in ON + OFF:
        raise _unknown()
    actor.user.always_nag = word.casefold() in ON


def _always_nag(actor: Actor) -> str:
    translator = actor.translator
    state = translator.say("on") if actor.user.always_nag else translator.say("off")
    return translator.say("Always nag: {state}", state=state)


def _set_country(actor: Actor, code: str) -> None:
    if code.upper().partition("-")[0] not in Locale("en").territories or len(code) > 6:
        raise Refusal("I do not know the country “{name}”. Use a code such as US or DE-BY.", name=code[:20])
    actor.user.country = code.upper()


def _country(actor: Actor) -> str:
    country = actor.context.country or actor.translator.say("not set")
    return actor.translator.say("Public holidays: {country}", country=country)


def _set_agenda(actor: Actor, words: str) -> None:
    """Sets, moves or cancels the morning agenda, a daily reminder whose message is the day's list."""
    agenda = _agenda_of(actor)
    if words.casefold() not in OFF:
        plan = Plan.of(Schedule.starting(actor.now, actor.zone, "FREQ=DAILY", at=_clock(words)))
        new = SetReminder(actor.translator.say("Morning agenda"), plan, kind=ReminderKind.AGENDA)
        (reminders.Reschedule(agenda.id, plan) if agenda else new).run(actor)
    elif agenda:
        reminders.Cancel(agenda.id).run(actor)


def _agenda(actor: Actor) -> str:
    translator, agenda = actor.translator, _agenda_of(actor)
    at = translator.clock(agenda.due_at) if agenda and agenda.due_at else translator.say("off")
    return translator.say("Morning agenda: {time}", time=at)


def _agenda_of(actor: Actor) -> Reminder | None:
    return next(iter(reminders.own(actor, lambda one: one.kind == ReminderKind.AGENDA)), None)


def _clock(words: str, part: str = "") -> time:
    from reminderd.when.grammar.parser import read_clock

    if (clock := read_clock(words, part)) is None:
        raise _no_time(words)
    return clock


def _no_time(words: str) -> Refusal:
    return Refusal("I could not read “{words}” as a time.", words=shorten(words, 60))


def _unknown() -> Refusal:
    return Refusal("I do not know that setting or value. /settings shows examples.")


PREFERENCES = {
    "timezone": Preference("zone", _set_zone, _zone, "Tokyo"),
    "language": Preference("language", _set_language, _language, "ja"),
    "clock": Preference("hours", _set_hours, _hours, "12"),
    **{
        part: Preference(
            "day_times", partial(_set_day_time, part), _day_times, "7:30" if part == "morning" else None
        )
        for part in (field.name for field in fields(DayTimes) if field.name not in OWN_TIMES)
    },
    **{
        part: Preference(
            "own_times", partial(_set_day_time, part), _own_times, "7:30" if part == "breakfast" else None
        )
        for part in OWN_TIMES
    },
    "quiet": Preference("quiet_hours", _set_quiet_hours, _quiet_hours, "22:00-07:00"),
    "nag": Preference("always_nag", _set_always_nag, _always_nag, "on"),
    "country": Preference("country", _set_country, _country, "US"),
    "agenda": Preference(None, _set_agenda, _agenda, "8:00"),
}
