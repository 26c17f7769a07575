"""Lines that several kinds of message share."""

from dataclasses import replace
from datetime import datetime, time, timedelta

from reminderd.core import limits, timing
from reminderd.core.actions.notes import title_of
from reminderd.core.actor import Actor
from reminderd.core.language import Voice
from reminderd.core.views.rules import describe_rule
from reminderd.store import notes
from reminderd.store.tables import Cause, Kind, Occurrence, Reminder, State, Status, User
from reminderd.when.rules import write_rule

TIMES_SHOWN = 3


def answer(actor: Actor, occurrence: Occurrence) -> str:
    """What was done with an occurrence, and in a group by whom."""
    voice = actor.voice
    if occurrence.state == State.DONE:
        line = voice.say("✅ Done: {when}", when=voice.moment(occurrence.answered_at or actor.now))
    elif occurrence.state == State.SKIPPED:
        line = (
            voice.say("➡️ Moved")
            if occurrence.cause == Cause.MOVED and occurrence.sent_at
            else voice.say("⏭ Skipped")
        )
    elif occurrence.state == State.WAITING and occurrence.ring_at and occurrence.answered_at:
        when = voice.moment(occurrence.ring_at)
        snoozed = voice.say("💤 Snoozed until {when}", when=when)
        line = snoozed if occurrence.sent_at else voice.say("➡️ Moved to {when}", when=when)
    else:
        return voice.say("Not marked done")
    who = actor.session.get(User, occurrence.answered_by) if occurrence.answered_by else None
    return f"{line} ({who.name})" if who and who.name and actor.chat.is_group else line


def place_in_course(actor: Actor, reminder: Reminder, number: int) -> str:
    schedule, voice = timing.schedule_of(reminder), actor.voice
    total, last = max(number, reminder.counted + (schedule.total or 0)), schedule.last
    if number == total or last is None:
        return voice.say("{n} of {total}, the last", n=number, total=total)
    return voice.say("{n} of {total}, ending {when}", n=number, total=total, when=voice.moment(last))


def repeat(actor: Actor, reminder: Reminder) -> str:
    schedule = timing.schedule_of(reminder)
    if reminder.counted and "COUNT" in schedule.parts:
        whole_course = {**schedule.parts, "COUNT": reminder.counted + int(schedule.parts["COUNT"])}
        schedule = replace(schedule, rule=write_rule(whole_course))
    words = describe_rule(schedule, actor.voice)
    return words if schedule.zone == actor.zone or schedule.is_elapsed else f"{words} ({reminder.timezone})"


def pause(actor: Actor, reminder: Reminder) -> str:
    if reminder.paused_until:
        return actor.voice.say("paused until {when}", when=actor.voice.moment(reminder.paused_until))
    return actor.voice.say("paused")


def coming_times(actor: Actor, reminder: Reminder, limit: int) -> list[datetime]:
    live = timing.live_of(actor.session, reminder)
    own = [each.ring_at for each in live if each.ring_at and each.state in (State.WAITING, State.SENDING)]
    schedule, unfired = timing.schedule_of(reminder), reminder.fired_through + timedelta.resolution
    # Of the times that have passed, only the latest will ring.
    slots = schedule.upcoming(max(unfired, schedule.latest(actor.now) or unfired), limit)
    return sorted(own + slots)[:limit]


def plan(actor: Actor, reminder: Reminder) -> list[str]:
    """When a reminder will ring, and what else it will do."""
    voice, lines = actor.voice, []
    if reminder.problem:
        return [voice.say("This reminder is damaged and will not ring. Please set it again.")]
    if reminder.rule:
        lines.append(f"🔁 {repeat(actor, reminder)}")
    if reminder.status == Status.PAUSED:
        return [*lines, f"⏸ {pause(actor, reminder)}"]
    if reminder.status != Status.ACTIVE:
        for each in timing.live_of(actor.session, reminder):
            if each.state == State.OPEN:
                lines.append(
                    voice.say("It was due {when} and is not marked done.", when=voice.moment(each.due_at))
                )
        return [*lines, voice.say("Nothing more is due.")]
    lines += [f"🗓 {voice.moment(at)}" for at in coming_times(actor, reminder, TIMES_SHOWN)]
    schedule = timing.schedule_of(reminder)
    if reminder.rule and schedule.total and schedule.last:
        total = reminder.counted + schedule.total
        lines.append(
            voice.say("{total} in all, ending {when}", total=total, when=voice.moment(schedule.last))
        )
    if not reminder.rule and schedule.zone != actor.zone:
        there = schedule.first.astimezone(schedule.zone).time()
        lines.append(voice.say("That is {time} in {zone}.", time=voice.clock(there), zone=reminder.timezone))
    return lines + _extras(actor, reminder)


def nags(voice: Voice, seconds: int | None) -> str:
    if not seconds:
        return voice.say("I will not nag.")
    every = voice.duration(timedelta(seconds=seconds))
    return voice.say(
        "Until Done, I will ask again after {every}, up to {n} times.", every=every, n=limits.NAGS
    )


def warning(voice: Voice, seconds: int) -> str:
    return voice.say("🔔 Warning {lead} before", lead=voice.duration(timedelta(seconds=seconds)))


def _extras(actor: Actor, reminder: Reminder) -> list[str]:
    voice, lines = actor.voice, []
    for seconds in reminder.warnings:
        lead = timedelta(seconds=seconds)
        if not reminder.rule and reminder.due_at and reminder.due_at - lead <= actor.now:
            lines.append(
                voice.say("🔕 The time to warn you {lead} before has passed.", lead=voice.duration(lead))
            )
        else:
            lines.append(warning(voice, seconds))
    if reminder.nag_seconds:
        lines.append(nags(voice, reminder.nag_seconds))
    if "mention" in reminder.origin:
        lines.append(voice.say("For {name}", name=reminder.origin["mention"]))
    if "attachment" in reminder.origin:
        lines.append(voice.say("📎 With the attachment"))
    if reminder.note and notes.find(actor.session, reminder.chat_id, reminder.note):
        lines.append(voice.say("📝 With the note {name}, as it stands then", name=title_of(reminder.note)))
    if reminder.kind == Kind.BRIEFING:
        lines.append(voice.say("🔎 I will look this up each time."))
    return lines


def setting(actor: Actor, name: str) -> str:
    """One of the user's settings, by its column's name."""
    voice, user = actor.voice, actor.user
    match name:
        case "zone":
            zone = actor.zone.key if user.zone else voice.say("{zone} (assumed)", zone=actor.zone.key)
            return voice.say("Time zone: {zone}, where it is {time}", zone=zone, time=voice.clock(actor.now))
        case "language":
            return voice.say("Language: {name}", name=voice.locale.display_name)
        case "hours":
            return voice.say("Clock: {example}", example=voice.clock(time(18, 30)))
        case "country":
            return voice.say(
                "Public holidays: {country}", country=actor.context.country or voice.say("not set")
            )
        case "day_times":
            times = {part: voice.clock(at) for part, at in vars(actor.context.times).items()}
            return voice.say(
                "Default times: morning {morning}, afternoon {afternoon}, evening {evening}, "
                "night {night}, a day with no time {day}",
                **times,
            )
        case "quiet_hours":
            span = "–".join(voice.clock(time.fromisoformat(edge)) for edge in user.quiet_hours)
            return voice.say("Quiet hours, which hold only nags: {span}", span=span or voice.say("off"))
    return voice.say("Always nag: {state}", state=voice.say("on") if user.always_nag else voice.say("off"))


def hold(actor: Actor) -> str | None:
    if (until := actor.chat.held_until) and until > actor.now:
        return actor.voice.say("⏸ Holding all reminders until {when}.", when=actor.voice.moment(until))
    return None
