"""Reads a pasted list line by line."""

import re
from dataclasses import replace

from reminderd.actions import notes
from reminderd.core.actor import Actor
from reminderd.core.messages import shorten
from reminderd.dialogue import subject
from reminderd.dialogue.reply import Choice, NoTask, Reply
from reminderd.readers.english import phrases
from reminderd.readers.english.matching import frames
from reminderd.readers.english.references import read_medicine
from reminderd.readers.handlers import requests
from reminderd.readers.handlers.registry import first_reply
from reminderd.text.language import Refusal
from reminderd.when.grammar.parser import read_request, read_time
from reminderd.when.grammar.results import Question, Reason, Request
from reminderd.when.plan import Plan

MOST_LINES = 20
BULLET = re.compile(r"(?:[-*•–◦▪] ?|\d\d?[.)] )?(?:\[ ?\] ?|[☐□] ?)?")
TICKED = re.compile(r"(?:[-*] )?(?:\[[xX]\]|[☑✅✓✔])")


def read(actor: Actor, text: str) -> Reply | None:
    """Reads a message of several lines as a list. None if it is one request, or no list at all."""
    return _medicines(actor, text) or _reminders(actor, text)


def _reminders(actor: Actor, text: str) -> Reply | None:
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
    if heading and not _day_in(actor, lines[0]) and not (timed and _is_for_bedtime(heading)):
        return None  # "Remind me at 5 to buy:" is about all that follows.
    is_one_request = len(timed) < 2 and not is_bulleted and len(readings) == len(lines)
    is_refused_plan = (
        isinstance(whole, Question) and whole.reason is Reason.BAD_PLAN and len(timed) < len(readings)
    )
    if is_one_request and timed and any(_is_for_bedtime(reading) for _, reading in readings):
        # With no bedtime known, the other line may give it, or may be about something else.
        return _about_the_rest(actor, [(line, Question(Reason.UNCLEAR, line)) for line in lines])
    if is_one_request or is_refused_plan or not all(request.task for request in timed):
        return None
    origin = subject.origin(actor)
    intents = [intent for request in timed for intent in requests.intents(request, request.task, origin)]
    return replace(_about_the_rest(actor, readings), intents=intents)


def _medicines(actor: Actor, text: str) -> Reply | None:
    """Reads a request on each line, if any of them is taken as needed or is for a carer."""
    lines: list[str] = []
    for line in (line.lstrip("-•* ") for line in text.splitlines() if line.strip()):
        telling = (
            next(frames(line, actor.context, [phrases.TELLING]), None)
            if 0 < len(lines) <= MOST_LINES
            else None
        )
        if telling and not telling.text and read_medicine(telling.which.words).is_it:
            lines[-1] += f", {line}"  # It only says whom to tell about the line before.
        else:
            lines.append(line)
    is_list = len(text.strip().splitlines()) > 1 and len(lines) <= MOST_LINES
    own = [first_reply(actor, line, phrases.REQUESTS) for line in lines if is_list]
    if not any(own):
        return None
    replies = [reply or requests.set_if_certain(actor, line) for reply, line in zip(own, lines, strict=True)]
    whole = [reply for reply in replies if reply and reply.intents]
    if len(whole) == len(lines):
        remarks = "\n".join(dict.fromkeys(reply.text for reply in whole if reply.text))
        return Reply(remarks, intents=[intent for reply in whole for intent in reply.intents])
    if len(whole) > 1 or (whole and any(reply and reply.missing_time for reply in own)):
        raise NoTask("I could not read every line, so I have set nothing. Please send them one by one.")
    return None  # It is one request, over several lines.


def _is_for_bedtime(reading: Request | Question | None) -> bool:
    return isinstance(reading, Question) and reading.reason is Reason.NO_BEDTIME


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


def _about_the_rest(actor: Actor, readings: list[tuple[str, Request | Question | None]]) -> Reply:
    say, untimed, unclear = actor.translator.say, [], []
    for line, reading in readings:
        if reading is None or (isinstance(reading, Question) and reading.reason is Reason.NO_TIME):
            untimed.append(line)
        elif isinstance(reading, Question):
            unclear.append(line)
    blocks = [
        "\n".join([heading, *(f"• {shorten(line, 90)}" for line in lines)])
        for heading, lines in (
            (say("These have no time, so I have not set them:"), untimed),
            (
                say("I am not sure of the time in these, so I have not set them. Send each on its own:"),
                unclear,
            ),
        )
        if lines
    ]
    adding = Choice(
        say("Add to the to-do list"), [notes.AddLine(notes.TO_DO, line) for line in untimed], False
    )
    return Reply("\n\n".join(blocks), choices=[adding] if untimed else [], asks=bool(blocks), purpose="set")
