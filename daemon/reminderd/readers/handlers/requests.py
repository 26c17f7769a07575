"""Sets new reminders from a request, and asks about what the grammar could not read."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta

from reminderd.actions.creating import USUAL_NAG, SetAsNeeded, SetReminder, Setting
from reminderd.actions.preferences import SetPreference
from reminderd.actions.reminders import SetAmount
from reminderd.care import linking
from reminderd.core import limits, timing
from reminderd.core.actor import Actor
from reminderd.core.intents import Intent
from reminderd.core.messages import Button, shorten
from reminderd.dialogue import questions, subject
from reminderd.dialogue.reply import Choice, Reply, decide, do, paragraphs
from reminderd.medicines import cabinet, names
from reminderd.medicines.given import GivenMedicine
from reminderd.readers import which_person
from reminderd.readers.english.frames import Frame
from reminderd.readers.handlers import times
from reminderd.readers.handlers.registry import handles
from reminderd.store.shapes import CareRequest, FirstCount, MissingTime, Origin
from reminderd.store.tables import Link, Reminder
from reminderd.text.language import Refusal
from reminderd.views import lists
from reminderd.when.amounts import amount_in
from reminderd.when.grammar.answers import complete
from reminderd.when.grammar.labels import read_label
from reminderd.when.grammar.parser import (
    from_another_dose,
    is_other_talk,
    looks_like_a_task,
    read_request,
    read_time,
)
from reminderd.when.grammar.results import Question, Reason, Request
from reminderd.when.instants import SECOND
from reminderd.when.plan import Plan
from reminderd.when.rules import regions_to_choose_from

PRONOUNS = ("this", "that", "it")
# These ask for a repeat, a country or clock times, so "In 1 hour" and the like would not answer them.
NO_TIME_BUTTONS = (
    Reason.BAD_REPEAT,
    Reason.NO_COUNTRY,
    Reason.NO_REGION,
    Reason.WHICH_TIMES,
    Reason.WHICH_DAYS,
    Reason.OWN_TIMES,
)
UNREAD = (Reason.NO_TIME, Reason.UNCLEAR)
FROM_ANOTHER = (
    r"(?i)\b(?:(?:hours?|hrs?|min(?:ute)?s?) (?:after|before)|(?:when|once) .{1,10}taken) (.{1,40})"
)
SIGNS = "[,.:;!?]"


def read(actor: Actor, text: str) -> Request | Question | None:
    """Reads a request. With no time of day, one for a medicine that is set keeps that medicine's time."""
    reading = read_request(text, context := actor.context)
    is_open = reading is None or (isinstance(reading, Question) and reading.reason in UNREAD)
    if is_open and (other := re.search(FROM_ANOTHER, text)) and _running(actor, other[1]):
        return from_another_dose(text)  # The grammar knows only the common names.
    if not (
        isinstance(reading, Request) and read_label(text).is_dose and (found := _running(actor, reading.task))
    ):
        return reading
    clocks = [
        at for one in found if one.rule and not one.problem for at in timing.remainder_of(one).times.clocks
    ]
    if len(clocks) != 1:
        return reading
    return read_request(text, replace(context, times=replace(context.times, day=clocks[0])))


def set_if_certain(actor: Actor, text: str) -> Reply | None:
    reading = read(actor, text)
    return _reply_to(actor, reading, awaiting_time(actor, text)) if isinstance(reading, Request) else None


def set_or_ask(actor: Actor, text: str, complaint: str | None = None) -> Reply:
    """Reads a message that may be a request, and asks about whatever is not certain.

    `complaint` says why the message could not be taken as an order.
    """
    reading, say = read(actor, text), actor.translator.say
    if isinstance(reading, Question) and reading.reason is Reason.REPORT:
        told = complaint or say("That sounds like news, and not a request, so I have set nothing.")
        return Reply(told, choices=[_as_new(actor, request) for request in reading.choices], purpose="other")
    if not (reading or complaint) and (reply := _about_a_medicine(actor, text)):
        return reply
    if not (reading or complaint or looks_like_a_task(text)):
        return not_understood(actor)
    reply = _reply_to(actor, reading, awaiting_time(actor, text)) if reading else ask_when(actor, text)
    if complaint:
        offer = say("If that was something to be reminded of, pick a time.")
        offer = offer if reply.buttons or reply.choices or reply.intents else reply.text
        return replace(reply, text=f"{complaint} {offer}", asks=False)
    if reading is None:
        unread = say("I found no time in that. To be reminded of it, pick or type one.")
        reply = replace(reply, text=unread, asks=False)
    if reply.buttons and has_no_time(reading):
        to_do = Button(say("Add to the to-do list"), f"/todo {actor.this_turn.id}")
        reply = replace(reply, buttons=[*reply.buttons, [to_do]])
    return replace(reply, purpose="set" if reading and not is_other_talk(text) else "other")


def not_understood(actor: Actor) -> Reply:
    hint = actor.translator.say(
        "I did not understand that, and changed nothing. I can set, show, move and cancel reminders: "
        "/help has examples."
    )
    return Reply(hint, refused=True, purpose="other")


def as_new(actor: Actor) -> list[Choice]:
    """Returns a choice that takes the message as a new request, if it can also be read that way."""
    actor = replace(actor, person=None)  # It would be the user's own.
    reading = read_request(actor.this_turn.text, actor.context)
    return [_as_new(actor, reading)] if isinstance(reading, Request) else []


def _as_new(actor: Actor, reading: Request) -> Choice:
    task = reading.task or _default_task(actor)
    label = actor.translator.say("New reminder: {when}", when=times.describe(actor, reading))
    return Choice(label, intents(reading, task, subject.origin(actor)))


def ask_when(actor: Actor, text: str | None = None) -> Reply:
    """Asks when to be reminded of some words. They are kept as they are: no time is looked for in them."""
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
    reply = _reply_to(actor, reading, missing) if reading else None
    return _involving(actor, reply, involved) if reply and involved else reply


def read_again(actor: Actor, missing: MissingTime) -> Reply:
    """Reads a request that was asked about, now that the user's settings can answer the question."""
    reading = read(actor, missing["text"])
    reply = _reply_to(actor, reading, missing) if reading else not_understood(actor)
    return _involving(actor, reply, missing["care"]) if "care" in missing else reply


def with_links(actor: Actor, reply: Reply, links: Sequence[Link], delay: timedelta | None) -> Reply:
    """Shares every reminder that a reply would set, now or after a question, or sets it for another."""
    involved = CareRequest(
        link_ids=[link.id for link in links],
        is_for_person=links[0].carer_id == actor.user.id,
        alert_seconds=delay.total_seconds() if delay else None,
    )
    return _involving(actor, reply, involved)


def _involving(actor: Actor, reply: Reply, involved: CareRequest) -> Reply:
    link_ids, seconds = tuple(involved["link_ids"]), involved["alert_seconds"]
    delay = timedelta(seconds=seconds) if seconds else None

    def wrapped(intent: Intent) -> Intent:
        if not isinstance(intent, SetReminder | SetAsNeeded):
            return intent
        if involved["is_for_person"]:
            return linking.SetForPerson(intent, link_ids[0], delay)
        return linking.SetShared(intent, link_ids, delay)

    return replace(
        reply.with_each_intent(wrapped),
        missing_time=reply.missing_time and reply.missing_time | {"care": involved},
        buttons=reply.buttons and questions.time_buttons(actor),  # The to-do list is the sender's alone.
    )


def with_stock(reply: Reply, count: FirstCount) -> Reply:
    """Gives a count to the medicine that a reply would set, now or after a question."""

    def counted(one: Intent) -> Intent:
        if isinstance(one, linking.SetForPerson):
            return replace(one, setting=replace(one.setting, **count))
        return replace(one, **count) if isinstance(one, Setting) else one

    reply = reply.with_each_intent(counted)
    return replace(reply, missing_time=reply.missing_time and reply.missing_time | {"count": count})


def intents(request: Request, task: str, origin: Origin) -> list[SetReminder]:
    if request.mention:
        origin = origin | {"mention": request.mention}
    nag = (request.nag_every or USUAL_NAG) if request.nag else None
    medicine = None
    if request.gap or request.most or (request.is_label and not names.medicine_in(task)):
        medicine = GivenMedicine(names.name_in(task), gap=request.gap, most=request.most)
    return [
        SetReminder(
            task, Plan.of(schedule), nag, request.warnings, request.private, origin=origin, medicine=medicine
        )
        for schedule in request.schedules
    ]


def awaiting_time(actor: Actor, text: str) -> MissingTime:
    """Returns what a question keeps of a request, so that an answer can complete it."""
    return {"text": text, "task": _default_task(actor), "origin": subject.origin(actor)}


def _default_task(actor: Actor) -> str:
    """Returns a text for a request that names no task, such as "/remind tomorrow" in reply to a message."""
    details = actor.this_turn.details
    name = details["attachment"].get("name") if "attachment" in details else None
    quoted = shorten(details.get("quoted", ""), limits.TEXT_LENGTH // 2)
    return quoted or name or actor.translator.say("Reminder")


def _reply_to(actor: Actor, reading: Request | Question, missing: MissingTime) -> Reply:
    def setting(request: Request) -> list[Intent]:
        is_about_a_message = missing["origin"].keys() & {"quoted", "reply_to", "attachment"}
        points_back = request.task.casefold() in PRONOUNS and is_about_a_message
        task = missing["task"] if points_back or not request.task else request.task
        settings = [SetPreference(name, f"{at:%H:%M}") for name, at in request.own_times if not actor.person]
        new = intents(request, task, missing["origin"])
        return [*settings, *(replace(one, **missing["count"]) if "count" in missing else one for one in new)]

    if isinstance(reading, Request):
        return do(*setting(reading))
    if reading.reason in (Reason.BAD_PLAN, Reason.NO_NAME):  # No time would help, so none is asked for.
        return Reply(times.question_for(actor, reading).strip(), asks=True)
    choices = list(map(Choice, times.labels(actor, reading), map(setting, reading.choices)))
    if reading.reason is Reason.NO_REGION:
        choices = [_in_region(actor, request, setting(request)) for request in reading.choices]
    reply = decide(actor, choices, times.question_for(actor, reading))
    buttons = () if reply.choices or reading.reason in NO_TIME_BUTTONS else questions.time_buttons(actor)
    return replace(reply, missing_time=missing, buttons=buttons)


def _in_region(actor: Actor, request: Request, setting: Sequence[Intent]) -> Choice:
    """Returns a choice that also remembers its region, so that it is asked for only once."""
    region = request.schedules[0].parts["X-HOLIDAYS"]
    name = regions_to_choose_from(region.partition("-")[0])[region]
    return Choice(name, setting if actor.person else [SetPreference("country", region), *setting])


def _about_a_medicine(actor: Actor, text: str) -> Reply | None:
    """Answers a message that has no time, and names a medicine that the user has."""
    if not (found := _running(actor, text)):
        return None
    say, amount = actor.translator.say, amount_in(text)
    scheduled = [reminder for reminder in found if reminder.due_at and reminder.rule]
    if amount and len(scheduled) == 1 and names.only_names(text) and (due := scheduled[0].due_at):
        key, when = scheduled[0].id, actor.translator.moment(due)
        choices = [
            Choice(say("Only the next: {when}", when=when), [SetAmount(key, amount, due, due + SECOND)]),
            Choice(say("All, from {when}", when=when), [SetAmount(key, amount, actor.now)]),
        ]
        return decide(actor, choices, say("Change the amount to {amount}?", amount=amount))
    page = lists.details(actor, found[0])
    unread = say("I did not understand that, and changed nothing.")
    return Reply(paragraphs(unread, page.text), page.buttons, about=found[0].id, purpose="other")


def _running(actor: Actor, text: str) -> list[Reminder]:
    """Returns the user's own reminders of the medicine that a text names. An errand names none."""
    owner = actor.chat.id, actor.user.id
    actor, text = which_person.for_text(actor, text)
    known = {} if actor.person else cabinet.known_to(actor.session, *owner, actor.dependant or "")
    if not known or names.medicine_in(text, known) is None:
        return []
    words = f" {re.sub(SIGNS, ' ', text.casefold())} "
    named = {medicine for name, medicine in known.items() if f" {name} " in words}
    return cabinet.in_use(actor.session, named.pop()) if len(named) == 1 else []


def is_report(reading: Request | Question | None) -> bool:
    return isinstance(reading, Question) and reading.reason is Reason.REPORT


def has_no_time(reading: Request | Question | None) -> bool:
    return reading is None or (isinstance(reading, Question) and reading.reason is Reason.NO_TIME)
