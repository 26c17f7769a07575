"""Setting a reminder from what the grammar read, or asking about what it could not."""

from dataclasses import replace
from datetime import timedelta

from reminderd.actions.creating import USUAL_NAG, SetAsNeeded, SetReminder
from reminderd.care import linking
from reminderd.core import limits
from reminderd.core.actor import Actor, name_of
from reminderd.core.intents import Intent
from reminderd.core.messages import Button, shorten
from reminderd.dialogue import questions, subject
from reminderd.dialogue.reply import Choice, Reply, decide, do
from reminderd.readers.english.frames import Frame
from reminderd.readers.handlers.registry import handles
from reminderd.store.shapes import CareRequest, MissingTime, Origin
from reminderd.text.language import Refusal, translatable
from reminderd.views.rules import describe_rule
from reminderd.when.grammar.answers import complete
from reminderd.when.grammar.parser import is_other_talk, read_request, read_time
from reminderd.when.grammar.phrases import MAX_PHRASES
from reminderd.when.grammar.results import Question, Reason, Request
from reminderd.when.plan import Plan

PRONOUNS = ("this", "that", "it")
QUESTIONS = {
    Reason.NO_TIME: translatable("When should I remind you?"),
    Reason.PAST: translatable("That time has already passed. When do you mean?"),
    Reason.AMBIGUOUS: translatable("That can be read in more than one way. Which do you mean?"),
    Reason.NO_SUCH_DATE: translatable("There is no such date. When do you mean?"),
    Reason.WEEKDAY_MISMATCH: translatable("That weekday and that date do not agree. Which do you mean?"),
    Reason.UNCLEAR: translatable("I am not sure of the time in that. When do you mean?"),
    Reason.TOO_MANY_TIMES: translatable(
        "That holds more dates and times than I read: the limit is {n}. When do you mean?"
    ),
    Reason.BAD_REPEAT: translatable(
        "I cannot keep that repeat. It must come round, at most once a minute, "
        "and one that counts from Done cannot also have a number of times. How often?"
    ),
    Reason.NO_COUNTRY: translatable("Whose public holidays? Tell me first, like: /settings country US"),
    Reason.WHICH_TIMES: translatable("At which times? Pick a set, or type your own."),
    Reason.NO_BEDTIME: translatable(
        "At what time? To have me remember it, first say something like: bedtime means 10:30pm"
    ),
    Reason.CONDITION: translatable("{cause} I can remind you at a fixed time instead."),
    Reason.BAD_PLAN: translatable("I cannot keep that plan, so I have set nothing. {cause}"),
}
# These ask for a repeat, a country or clock times, so "In 1 hour" and the like would not answer them.
NO_TIME_BUTTONS = (Reason.BAD_REPEAT, Reason.NO_COUNTRY, Reason.WHICH_TIMES, Reason.NO_BEDTIME)


def set_if_certain(actor: Actor, text: str) -> Reply | None:
    reading = read_request(text, actor.context)
    return _set_or_ask(actor, reading, awaiting_time(actor, text)) if isinstance(reading, Request) else None


def read(actor: Actor, text: str, doubt: str | None = None) -> Reply:
    """Reads a message that may be a request, and asks about whatever is not certain."""
    reading = read_request(text, actor.context)
    reply = _set_or_ask(actor, reading, awaiting_time(actor, text)) if reading else ask_when(actor, text)
    if doubt:
        offer = actor.translator.say("If that was something to be reminded of, pick a time.")
        offer = offer if reply.buttons or reply.choices or reply.intents else reply.text
        return replace(reply, text=f"{doubt} {offer}", asks=False)
    if reading is None:
        unread = actor.translator.say("I found no time in that. To be reminded of it, pick or type one.")
        reply = replace(reply, text=unread, asks=False)
    if reply.buttons and (
        reading is None or (isinstance(reading, Question) and reading.reason is Reason.NO_TIME)
    ):
        to_do = Button(actor.translator.say("Add to the to-do list"), f"/todo {actor.this_turn.id}")
        reply = replace(reply, buttons=[*reply.buttons, [to_do]])
    return replace(reply, purpose="set" if reading and not is_other_talk(text) else "other")


def as_new(actor: Actor) -> list[Choice]:
    """Returns a choice that takes the message as a new request, if it can also be read that way."""
    actor = replace(actor, person=None)  # It would be the user's own.
    reading = read_request(actor.this_turn.text, actor.context)
    if not isinstance(reading, Request):
        return []
    task = reading.task or _default_task(actor)
    label = actor.translator.say("New reminder: {when}", when=describe(actor, reading))
    return [Choice(label, intents(reading, task, subject.origin(actor)))]


def ask_when(actor: Actor, text: str | None = None) -> Reply:
    """Asks when to be reminded of some words.

    The words are kept as they are: no time is looked for in them.
    """
    task = actor.this_turn.text if text is None else text
    missing = MissingTime(task=task.strip() or _default_task(actor), origin=subject.origin(actor))
    question = actor.translator.say("When should I remind you of this?")
    return Reply(question, questions.time_buttons(actor), missing_time=missing, asks=True, purpose="set")


@handles("set")
def remind(actor: Actor, frame: Frame) -> Reply:
    """Answers /remind with nothing after it."""
    if not actor.this_turn.details.keys() & {"quoted", "attachment"}:
        raise Refusal("Say what and when, like: /remind call the dentist tomorrow at 9")
    return ask_when(actor, "")


def finish(actor: Actor, missing: MissingTime, when: str) -> Reply | None:
    """Completes a request with the time that it lacked. Returns None if the answer is no time."""
    involved = missing.get("care")
    if involved and involved["is_for_person"]:
        actor = replace(actor, person=linking.cared_for(actor, involved["link_ids"][0]).person)
    if "text" in missing:
        reading = complete(missing["text"], when, actor.context)
    else:
        reading, missing = read_time(when, actor.context), missing | {"text": when}
    reply = _set_or_ask(actor, reading, missing) if reading else None
    return involving(actor, reply, involved) if reply and involved else reply


def involving(actor: Actor, reply: Reply, involved: CareRequest) -> Reply:
    """Makes each reminder that a reply sets, offers or asks a time for a shared one, or another person's."""
    link_ids, seconds = tuple(involved["link_ids"]), involved["alert_seconds"]
    delay = timedelta(seconds=seconds) if seconds else None

    def wrapped(intent: Intent) -> Intent:
        if isinstance(intent, SetReminder) and involved["is_for_person"]:
            return linking.SetForPerson(intent, link_ids[0], delay)
        if isinstance(intent, SetReminder | SetAsNeeded):
            return linking.SetShared(intent, link_ids, delay)
        return intent

    return replace(
        reply,
        intents=list(map(wrapped, reply.intents)),
        choices=[replace(choice, intents=list(map(wrapped, choice.intents))) for choice in reply.choices],
        missing_time=reply.missing_time and reply.missing_time | {"care": involved},
        buttons=reply.buttons and questions.time_buttons(actor),  # The to-do list is the sender's alone.
    )


def intents(request: Request, task: str, origin: Origin) -> list[SetReminder]:
    if request.mention:
        origin = origin | {"mention": request.mention}
    nag = (request.nag_every or USUAL_NAG) if request.nag else None
    return [
        SetReminder(task, Plan.of(schedule), nag, request.warnings, request.private, origin=origin)
        for schedule in request.schedules
    ]


def describe(actor: Actor, request: Request) -> str:
    translator = actor.translator
    return translator.join(
        [
            describe_rule(schedule, translator) if schedule.rule else translator.moment(schedule.first)
            for schedule in request.schedules
        ]
    )


def question_for(actor: Actor, question: Question) -> str:
    translator = actor.translator
    if actor.person and question.reason is Reason.NO_TIME:
        return translator.say("When should I remind {name}?", name=name_of(actor.person))
    if question.reason is Reason.WHICH_TIMES and not question.choices:
        return translator.say("At which times? Type them.")
    return translator.say(QUESTIONS[question.reason], n=MAX_PHRASES, cause=question.detail)


def awaiting_time(actor: Actor, text: str) -> MissingTime:
    return {"text": text, "task": _default_task(actor), "origin": subject.origin(actor)}


def _default_task(actor: Actor) -> str:
    """Returns a text for a request that names no task, such as "/remind tomorrow" in reply to a message."""
    details = actor.this_turn.details
    name = details["attachment"].get("name") if "attachment" in details else None
    return (
        shorten(details.get("quoted", ""), limits.TEXT_LENGTH // 2)
        or name
        or actor.translator.say("Reminder")
    )


def _set_or_ask(actor: Actor, reading: Request | Question, missing: MissingTime) -> Reply:
    def setting(request: Request) -> list[SetReminder]:
        is_about_a_message = missing["origin"].keys() & {"quoted", "reply_to", "attachment"}
        points_back = request.task.casefold() in PRONOUNS and is_about_a_message
        return intents(
            request, missing["task"] if points_back else request.task or missing["task"], missing["origin"]
        )

    if isinstance(reading, Request):
        return do(*setting(reading))
    if reading.reason is Reason.BAD_PLAN:  # Giving a time would not help, so none is asked for.
        return Reply(question_for(actor, reading).strip(), asks=True)
    choices = [Choice(describe(actor, request), setting(request)) for request in reading.choices]
    reply = decide(actor, choices, question_for(actor, reading))
    buttons = () if reply.choices or reading.reason in NO_TIME_BUTTONS else questions.time_buttons(actor)
    return replace(reply, missing_time=missing, buttons=buttons)
