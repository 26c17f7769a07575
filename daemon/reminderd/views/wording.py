"""Lines that several kinds of message share."""

from dataclasses import replace
from datetime import datetime, time, timedelta

from reminderd.actions.notes import title_of
from reminderd.core import limits, timing
from reminderd.core.actor import Actor
from reminderd.store import notes
from reminderd.store.tables import (
    Cause,
    Occurrence,
    OccurrenceState,
    Reminder,
    ReminderKind,
    ReminderStatus,
    User,
)
from reminderd.text.language import Translator
from reminderd.views.rules import describe_rule
from reminderd.when.rules import write_rule

TIMES_SHOWN = 3


def answer(actor: Actor, occurrence: Occurrence) -> str:
    """What was done with an occurrence, and in a group by whom."""
    translator = actor.translator
    if occurrence.state == OccurrenceState.DONE:
        line = translator.say("✅ Done: {when}", when=translator.moment(occurrence.answered_at or actor.now))
    elif occurrence.state == OccurrenceState.SKIPPED:
        line = (
            translator.say("➡️ Moved")
            if occurrence.cause == Cause.MOVED and occurrence.sent_at
            else translator.say("⏭ Skipped")
        )
    elif occurrence.state == OccurrenceState.WAITING and occurrence.ring_at and occurrence.answered_at:
        when = translator.moment(occurrence.ring_at)
        snoozed = translator.say("💤 Snoozed until {when}", when=when)
        line = snoozed if occurrence.sent_at else translator.say("➡️ Moved to {when}", when=when)
    else:
        return translator.say("Not marked done")
    who = actor.session.get(User, occurrence.answered_by) if occurrence.answered_by else None
    return f"{line} ({who.name})" if who and who.name and actor.chat.is_group else line


def place_in_course(actor: Actor, reminder: Reminder, number: int) -> str:
    schedule, translator = timing.schedule_of(reminder), actor.translator
    total, last = max(number, reminder.counted + (schedule.total or 0)), schedule.last
    if number == total or last is None:
        return translator.say("{n} of {total}, the last", n=number, total=total)
    return translator.say(
        "{n} of {total}, ending {when}", n=number, total=total, when=translator.moment(last)
    )


def repeat(actor: Actor, reminder: Reminder) -> str:
    schedule = timing.schedule_of(reminder)
    if reminder.counted and "COUNT" in schedule.parts:
        whole_course = {**schedule.parts, "COUNT": reminder.counted + int(schedule.parts["COUNT"])}
        schedule = replace(schedule, rule=write_rule(whole_course))
    words = describe_rule(schedule, actor.translator)
    return words if schedule.zone == actor.zone or schedule.is_elapsed else f"{words} ({reminder.timezone})"


def pause(actor: Actor, reminder: Reminder) -> str:
    if reminder.paused_until:
        return actor.translator.say(
            "paused until {when}", when=actor.translator.moment(reminder.paused_until)
        )
    return actor.translator.say("paused")


def coming_times(actor: Actor, reminder: Reminder, limit: int) -> list[datetime]:
    live = timing.live_of(actor.session, reminder)
    own = [
        each.ring_at
        for each in live
        if each.ring_at and each.state in (OccurrenceState.WAITING, OccurrenceState.SENDING)
    ]
    schedule, unfired = timing.schedule_of(reminder), reminder.fired_through + timedelta.resolution
    # Of the times that have passed, only the latest will ring.
    slots = schedule.upcoming(max(unfired, schedule.latest(actor.now) or unfired), limit)
    return sorted(own + slots)[:limit]


def plan(actor: Actor, reminder: Reminder) -> list[str]:
    """When a reminder will ring, and what else it will do."""
    translator, lines = actor.translator, []
    if reminder.problem:
        return [translator.say("This reminder is damaged and will not ring. Please set it again.")]
    if reminder.rule:
        lines.append(f"🔁 {repeat(actor, reminder)}")
    if reminder.status == ReminderStatus.PAUSED:
        return [*lines, f"⏸ {pause(actor, reminder)}"]
    if reminder.status != ReminderStatus.ACTIVE:
        for each in timing.live_of(actor.session, reminder):
            if each.state == OccurrenceState.OPEN:
                lines.append(
                    translator.say(
                        "It was due {when} and is not marked done.", when=translator.moment(each.due_at)
                    )
                )
        return [*lines, translator.say("Nothing more is due.")]
    lines += [f"🗓 {translator.moment(at)}" for at in coming_times(actor, reminder, TIMES_SHOWN)]
    schedule = timing.schedule_of(reminder)
    if reminder.rule and schedule.total and schedule.last:
        total = reminder.counted + schedule.total
        lines.append(
            translator.say(
                "{total} in all, ending {when}", total=total, when=translator.moment(schedule.last)
            )
        )
    if not reminder.rule and schedule.zone != actor.zone:
        there = schedule.first.astimezone(schedule.zone).time()
        lines.append(
            translator.say("That is {time} in {zone}.", time=translator.clock(there), zone=reminder.timezone)
        )
    return lines + _extras(actor, reminder)


def nags(translator: Translator, seconds: int | None) -> str:
    if not seconds:
        return translator.say("I will not nag.")
    every = translator.duration(timedelta(seconds=seconds))
    return translator.say(
        "Until Done, I will ask again after {every}, up to {n} times.", every=every, n=limits.NAGS
    )


def warning(translator: Translator, seconds: int) -> str:
    return translator.say("🔔 Warning {lead} before", lead=translator.duration(timedelta(seconds=seconds)))


def _extras(actor: Actor, reminder: Reminder) -> list[str]:
    translator, lines = actor.translator, []
    for seconds in reminder.warnings:
        lead = timedelta(seconds=seconds)
        if not reminder.rule and reminder.due_at and reminder.due_at - lead <= actor.now:
            lines.append(
                translator.say(
                    "🔕 The time to warn you {lead} before has passed.", lead=translator.duration(lead)
                )
            )
        else:
            lines.append(warning(translator, seconds))
    if reminder.nag_seconds:
        lines.append(nags(translator, reminder.nag_seconds))
    if "mention" in reminder.origin:
        lines.append(translator.say("For {name}", name=reminder.origin["mention"]))
    if "attachment" in reminder.origin:
        lines.append(translator.say("📎 With the attachment"))
    if reminder.note and notes.find(actor.session, reminder.chat_id, reminder.note):
        lines.append(
            translator.say("📝 With the note {name}, as it stands then", name=title_of(reminder.note))
        )
    if reminder.kind == ReminderKind.BRIEFING:
        lines.append(translator.say("🔎 I will look this up each time."))
    return lines


def setting(actor: Actor, name: str) -> str:
    """One of the user's settings, by its column's name."""
    translator, user = actor.translator, actor.user
    match name:
        case "zone":
            zone = actor.zone.key if user.zone else translator.say("{zone} (assumed)", zone=actor.zone.key)
            return translator.say(
                "Time zone: {zone}, where it is {time}", zone=zone, time=translator.clock(actor.now)
            )
        case "language":
            return translator.say("Language: {name}", name=translator.locale.display_name)
        case "hours":
            return translator.say("Clock: {example}", example=translator.clock(time(18, 30)))
        case "country":
            return translator.say(
                "Public holidays: {country}", country=actor.context.country or translator.say("not set")
            )
        case "day_times":
            times = {part: translator.clock(at) for part, at in vars(actor.context.times).items()}
            return translator.say(
                "Default times: morning {morning}, afternoon {afternoon}, evening {evening}, "
                "night {night}, a day with no time {day}",
                **times,
            )
        case "quiet_hours":
            span = "–".join(translator.clock(time.fromisoformat(edge)) for edge in user.quiet_hours)
            return translator.say(
                "Quiet hours, which hold only nags: {span}", span=span or translator.say("off")
            )
    return translator.say(
        "Always nag: {state}", state=translator.say("on") if user.always_nag else translator.say("off")
    )


def hold(actor: Actor) -> str | None:
    if (until := actor.chat.held_until) and until > actor.now:
        return actor.translator.say(
            "⏸ Holding all reminders until {when}.", when=actor.translator.moment(until)
        )
    return None
