"""A pause of all medicines, as for a stay in hospital: offering it, and going through them afterwards."""

from dataclasses import replace
from datetime import datetime

from reminderd.actions.pauses import PauseMedicines, Resume, ResumeMedicines
from reminderd.actions.reminders import Cancel
from reminderd.core import doses, timing
from reminderd.core.actor import Actor
from reminderd.core.messages import Button, Message
from reminderd.dialogue import questions
from reminderd.dialogue.reply import Choice, NoTask, Reply, do, paragraphs, refusal_of
from reminderd.medicines import cabinet
from reminderd.readers import which_reminder
from reminderd.readers.english.frames import Frame
from reminderd.readers.handlers import times
from reminderd.readers.handlers.registry import handles
from reminderd.store import reminders
from reminderd.store.tables import Reminder
from reminderd.text.language import Refusal
from reminderd.views import stays


@handles("change")
def offer_stay(actor: Actor, frame: Frame) -> Reply | None:
    """Asks whether to pause the medicines, since some people go on taking their own in hospital."""
    say, period = actor.translator.say, times.period(actor, frame.day) if frame.day else None
    start = period.start if period and period.start > actor.now else None
    if period and start and period.first_day == period.last_day:
        return None  # An appointment.
    if not (running := [one for one in timed_medicines(actor) if not one.is_paused]):
        return Reply(say("No medicine is left to pause."), is_page=True)
    # A stay that has begun may last longer than was said.
    until = period.resumes if period and start else None
    question = say("Shall I pause these medicines until you resume them? Other reminders go on.")
    question = say("Shall I pause these medicines for those days?") if until else question
    choice = Choice(say("Yes, pause them"), [pausing(actor, until, start)])
    if refusal := refusal_of(actor, choice):
        raise refusal
    return Reply("\n".join([question, *stays.lines(actor, running)]), choices=[choice], asks=True)


@handles("change")
def resume_listed(actor: Actor, frame: Frame) -> Reply | None:
    """Takes "resume all" under the list for its first button."""
    offered = questions.just_offered(actor)
    is_listed = offered and any(one["verb"] == ResumeMedicines.__name__ for one in offered[1][0]["intents"])
    return questions.choose(actor, offered[0], 1) if offered and is_listed else None


@handles("change")
def end_stay(actor: Actor, frame: Frame) -> Reply | None:
    return review(actor) if any(map(timing.is_in_stay, timed_medicines(actor))) else None


def timed_medicines(actor: Actor) -> list[Reminder]:
    """Returns the medicines that ring for the user, or for the person whom they speak of."""
    return [
        one
        for one in which_reminder.one_persons(actor, which_reminder.listed(actor, doses.is_medicine))
        if not doses.is_as_needed(one) and one.status in reminders.CURRENT
        if one.dependant or one.user is (actor.person or actor.user)
    ]


def pausing(actor: Actor, until: datetime | None = None, start: datetime | None = None) -> PauseMedicines:
    if not (found := timed_medicines(actor)):
        raise NoTask("No medicine is left to pause.")
    return PauseMedicines(tuple(one.id for one in found), until, start)


def review(actor: Actor, but: Reminder | None = None) -> Reply:
    """Lists the paused medicines. All leaves out any that had been paused by itself."""
    paused = sorted(
        (one for one in timed_medicines(actor) if one.is_paused and one is not but), key=lambda one: one.id
    )
    if not paused:
        if but:
            return Reply()
        raise Refusal("No medicine is paused.")
    together, say = list(filter(timing.is_in_stay, paused)) or paused, actor.translator.say
    label = (
        say("Yes, resume all")
        if together == paused
        else say("Yes, resume the {n} paused together", n=len(together))
    )
    page, every = stays.review(actor, paused), ResumeMedicines(tuple(one.id for one in together))
    return Reply(page.text, page.buttons, choices=[Choice(label, [every])], asks=True)


def listing(actor: Actor) -> Message:
    """Returns the same list for a door that leaves no question open."""
    reply, first = review(actor), timed_medicines(actor)[0]
    return Message(reply.text, [[Button(reply.choices[0].label, f"/paused all {first.id}")], *reply.buttons])


def press(actor: Actor, verb: str, reminder_id: int = 0) -> Reply:
    """Answers a button under the list or the weekly question, and lists those that are still paused."""
    say = actor.translator.say
    if verb == "keep":
        return Reply(say("Nothing has changed. While they are paused, I ask once a week."), is_page=True)
    reminder = actor.reminder(reminder_id)
    actor = replace(actor.about(reminder), dependant=reminder.dependant)
    if verb == "list":
        return review(actor)
    if verb == "all":
        return do(*review(actor).choices[0].intents)
    if not reminder.is_paused:
        raise Refusal("That reminder is not paused.")
    if verb != "change":
        intent = Resume(reminder.id) if verb == "resume" else Cancel(reminder.id)
        return review(actor, but=reminder).starting_with(intent)
    how = say(
        "Tell me what is new, like “{name} is now … mg” or “move {name} to 9am every day”. "
        "It stays paused until you resume it.",
        name=cabinet.name_of(reminder),
    )
    rest = review(actor)
    return replace(rest, text=paragraphs(rest.text, how), about=reminder.id)
