"""Sets new reminders from a request or a pasted list, and asks about what the grammar could not read."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta

from reminderd.actions import notes
from reminderd.actions.creating import USUAL_NAG, SetAsNeeded, SetReminder
from reminderd.actions.preferences import SetPreference
from reminderd.care import linking
from reminderd.core import limits
from reminderd.core.actor import Actor
from reminderd.core.intents import Intent
from reminderd.core.messages import Button, shorten
from reminderd.dialogue import questions, subject
from reminderd.dialogue.reply import Choice, NoTask, Reply, decide, do, paragraphs
from reminderd.readers.english import phrases
from reminderd.readers.english.frames import Frame, frames
from reminderd.readers.english.references import read_medicine
from reminderd.readers.handlers import times
from reminderd.readers.handlers.registry import first_reply, handles
from reminderd.store.shapes import CareRequest, MissingTime, Origin
from reminderd.text.language import Refusal
from reminderd.when.grammar.answers import complete
from reminderd.when.grammar.parser import is_other_talk, read_request, read_time
from reminderd.when.grammar.results import Question, Reason, Request
from reminderd.when.plan import Plan
from reminderd.when.rules import regions_to_choose_from

PRONOUNS = ("this", "that", "it")
# These ask for a repeat, a country or clock times, so "In 1 hour" and the like would not answer them.
NO_TIME_BUTTONS = (
    Reason.BAD_REPEAT,
    Reason.NO_COUNTRY,
    Reason.NO_REGION,
    Reason.WHICH_TIMES,
    Reason.NO_BEDTIME,
)
MOST_LINES = 20
BULLET = re.compile(r"(?:[-*•–◦▪] ?|\d\d?[.)] )?(?:\[ ?\] ?|[☐□] ?)?")
TICKED = re.compile(r"(?:[-*] )?(?:\[[xX]\]|[☑✅✓✔])")


def set_if_certain(actor: Actor, text: str) -> Reply | None:
    reading = read_request(text, actor.context)
    return _reply_to(actor, reading, awaiting_time(actor, text)) if isinstance(reading, Request) else None


def set_or_ask(actor: Actor, text: str, complaint: str | None = None) -> Reply:
    """Reads a message that may be a request, and asks about whatever is not certain.

    `complaint` says why the message could not be taken as an order.
    """
    reading, say = read_request(text, actor.context), actor.translator.say
    reply = _reply_to(actor, reading, awaiting_time(actor, text)) if reading else ask_when(actor, text)
    if complaint:
        offer = say("If that was something to be reminded of, pick a time.")
        offer = offer if reply.buttons or reply.choices or reply.intents else reply.text
        return replace(reply, text=f"{complaint} {offer}", asks=False)
    if reading is None:
        unread = say("I found no time in that. To be reminded of it, pick or type one.")
        reply = replace(reply, text=unread, asks=False)
    if reply.buttons and _has_no_time(reading):
        to_do = Button(say("Add to the to-do list"), f"/todo {actor.this_turn.id}")
        reply = replace(reply, buttons=[*reply.buttons, [to_do]])
    return replace(reply, purpose="set" if reading and not is_other_talk(text) else "other")


def as_new(actor: Actor) -> list[Choice]:
    """Returns a choice that takes the message as a new request, if it can also be read that way."""
    actor = replace(actor, person=None)  # It would be the user's own.
    reading = read_request(actor.this_turn.text, actor.context)
    if not isinstance(reading, Request):
        return []
    task = reading.task or _default_task(actor)
    label = actor.translator.say("New reminder: {when}", when=times.describe(actor, reading))
    return [Choice(label, intents(reading, task, subject.origin(actor)))]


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
    return involving(actor, reply, involved) if reply and involved else reply


def involving(actor: Actor, reply: Reply, involved: CareRequest) -> Reply:
    """Shares every reminder that a reply would set, now or after a question, or sets it for another."""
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
    def setting(request: Request) -> list[SetReminder]:
        is_about_a_message = missing["origin"].keys() & {"quoted", "reply_to", "attachment"}
        points_back = request.task.casefold() in PRONOUNS and is_about_a_message
        task = missing["task"] if points_back or not request.task else request.task
        return intents(request, task, missing["origin"])

    if isinstance(reading, Request):
        return do(*setting(reading))
    if reading.reason is Reason.BAD_PLAN:  # Giving a time would not help, so none is asked for.
        return Reply(times.question_for(actor, reading).strip(), asks=True)
    choices = [Choice(times.describe(actor, request), setting(request)) for request in reading.choices]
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


def read_list(actor: Actor, text: str) -> Reply | None:
    """Reads a message of several lines as a list. None if it is one request, or no list at all."""
    return _list_of_medicines(actor, text) or _list_of_reminders(actor, text)


def _list_of_reminders(actor: Actor, text: str) -> Reply | None:
    """Sets each line that has a time, and offers the to-do list for the rest."""
    typed = [line.strip() for line in text.splitlines() if line.strip() and not TICKED.match(line.strip())]
    if len(typed) < 2:
        return None
    lines = [BULLET.sub("", line, count=1) for line in typed]
    is_bulleted = sum(line != plain for line, plain in zip(typed, lines, strict=True)) > 1
    if len(lines) > MOST_LINES:
        if all(isinstance(read_request(line, actor.context), Request) for line in lines[:2]):
            raise Refusal("I can set up to {n} reminders from one message, so I have set none.", n=MOST_LINES)
        return None
    whole = read_request(text, actor.context)
    if isinstance(whole, Request) and Plan.of(whole.schedules[0]).stages:
        return None
    readings = _readings(actor, lines)
    timed = [reading for _, reading in readings if isinstance(reading, Request)]
    heading = read_request(lines[0], actor.context) if lines[0].endswith(":") else None
    if heading and not _day_in(actor, lines[0]) and not (timed and _is_unsure(heading, Reason.NO_BEDTIME)):
        return None  # "Remind me at 5 to buy:" is about all that follows.
    is_one_request = len(timed) < 2 and not is_bulleted and len(readings) == len(lines)
    is_refused_plan = _is_unsure(whole, Reason.BAD_PLAN) and len(timed) < len(readings)
    if is_one_request and timed and any(_is_unsure(reading, Reason.NO_BEDTIME) for _, reading in readings):
        # With no bedtime known, the other line may give it, or may be about something else.
        return _left_unset(actor, untimed=[], unclear=lines)
    if is_one_request or is_refused_plan or not all(request.task for request in timed):
        return None
    origin = subject.origin(actor)
    setting = [intent for request in timed for intent in intents(request, request.task, origin)]
    untimed = [line for line, reading in readings if _has_no_time(reading)]
    unclear = [line for line, one in readings if isinstance(one, Question) and not _has_no_time(one)]
    return replace(_left_unset(actor, untimed, unclear), intents=setting)


def _list_of_medicines(actor: Actor, text: str) -> Reply | None:
    """Reads a request on each line, if any of them is taken as needed or is for a carer."""
    lines: list[str] = []
    for line in (line.lstrip("-•* ") for line in text.splitlines() if line.strip()):
        may_continue = 0 < len(lines) <= MOST_LINES
        telling = next(frames(line, actor.context, [phrases.TELLING]), None) if may_continue else None
        if telling and not telling.text and read_medicine(telling.which.words).is_it:
            lines[-1] += f", {line}"  # It only says whom to tell about the line before.
        else:
            lines.append(line)
    is_list = len(text.strip().splitlines()) > 1 and len(lines) <= MOST_LINES
    own = [first_reply(actor, line, phrases.REQUESTS) for line in lines if is_list]
    if not any(own):
        return None
    replies = [reply or set_if_certain(actor, line) for reply, line in zip(own, lines, strict=True)]
    whole = [reply for reply in replies if reply and reply.intents]
    if len(whole) == len(lines):
        remarks = "\n".join(dict.fromkeys(reply.text for reply in whole if reply.text))
        return Reply(remarks, intents=[intent for reply in whole for intent in reply.intents])
    if len(whole) > 1 or (whole and any(reply and reply.missing_time for reply in own)):
        raise NoTask("I could not read every line, so I have set nothing. Please send them one by one.")
    return None  # It is one request, over several lines.


def _is_unsure(reading: Request | Question | None, reason: Reason) -> bool:
    return isinstance(reading, Question) and reading.reason is reason


def _has_no_time(reading: Request | Question | None) -> bool:
    return reading is None or _is_unsure(reading, Reason.NO_TIME)


def _day_in(actor: Actor, line: str) -> str:
    """Returns the time of a heading such as "Monday:"."""
    words = line.removesuffix(":")
    return words if line.endswith(":") and read_time(words, actor.context) else ""


def _readings(actor: Actor, lines: list[str]) -> list[tuple[str, Request | Question | None]]:
    """Reads each line. A heading is no item, but its day goes for the lines under it."""
    readings, day = [], ""
    for line in lines:
        if line.endswith(":"):
            day = _day_in(actor, line)
        else:
            readings.append((line, read_request(f"{day} {line}".strip(), actor.context)))
    return readings


def _left_unset(actor: Actor, untimed: list[str], unclear: list[str]) -> Reply:
    """Names the lines that were not set, and offers the to-do list for those that have no time."""
    say = actor.translator.say
    groups = {
        say("These have no time, so I have not set them:"): untimed,
        say("I am not sure of the time in these, so I have not set them. Send each on its own:"): unclear,
    }
    blocks = [
        "\n".join([heading, *(f"• {shorten(line, 90)}" for line in lines)])
        for heading, lines in groups.items()
        if lines
    ]
    adding = [notes.AddLine(notes.TO_DO, line) for line in untimed]
    choices = [Choice(say("Add to the to-do list"), adding, by_word=False)] if adding else []
    return Reply(paragraphs(*blocks), choices=choices, asks=bool(blocks), purpose="set")
