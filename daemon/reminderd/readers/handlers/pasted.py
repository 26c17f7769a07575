"""Reads a message of several lines as a list: of requests, or of a pharmacy's labels."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from reminderd.actions import notes
from reminderd.actions.preferences import SetPreference
from reminderd.core.actor import Actor
from reminderd.core.intents import Intent, rehearsal
from reminderd.core.messages import shorten
from reminderd.dialogue import subject
from reminderd.dialogue.reply import REFUSALS, Choice, Reply, paragraphs, refusal_of
from reminderd.medicines import names
from reminderd.readers.english import phrases
from reminderd.readers.english.care_phrases import TELLING
from reminderd.readers.english.frames import frames
from reminderd.readers.english.references import read_medicine
from reminderd.readers.handlers import requests, times
from reminderd.readers.handlers.registry import first_reply
from reminderd.text.language import Refusal
from reminderd.views import receipts
from reminderd.when.amounts import amount_in
from reminderd.when.drug_words import NAMED
from reminderd.when.grammar.answers import complete
from reminderd.when.grammar.directions import unknown_times
from reminderd.when.grammar.labels import read_label
from reminderd.when.grammar.marks import Need
from reminderd.when.grammar.parser import read_request, read_time
from reminderd.when.grammar.results import OWN_TIMES, Question, Reason, Request
from reminderd.when.plan import Plan

MOST_LINES = 20
BULLET = re.compile(r"(?:[-*•–◦▪] ?|\d\d?[.)] )?(?:\[ ?\] ?|[☐□] ?)?")
TICKED = re.compile(r"(?:[-*] )?(?:\[[xX]\]|[☑✅✓✔])")
# In a list of labels, the first answer to these goes into the preview.
HAS_A_USUAL_ANSWER = (Reason.WHICH_TIMES, Reason.WHICH_DAYS, Reason.EVERY_DAY)
# With these, "twice a day" rings together with the other medicines of the morning and the night.
SHARED_TIMES = ("in the morning and at night", "in the morning and in the afternoon and at night")


class Item(NamedTuple):
    line: str
    reading: Request | Question | None
    intents: Sequence[Intent] = ()
    remark: str = ""  # With no intents, why it is not set.
    as_needed: Sequence[Intent] = ()  # What sets it, if it is taken as needed but may not be.


def read_list(actor: Actor, text: str) -> Reply | None:
    """Returns None if the message is one request, or no list at all."""
    typed = [line.strip() for line in text.splitlines() if line.strip() and not TICKED.match(line.strip())]
    if len(typed) < 2:
        return None
    plain = [BULLET.sub("", line, count=1) for line in typed]
    is_bulleted = sum(line != bare for line, bare in zip(typed, plain, strict=True)) > 1
    lines = _joined(actor, plain) if len(plain) <= 3 * MOST_LINES else plain
    if len(lines) > MOST_LINES:
        if all(read_label(line).is_label or _item(actor, line).intents for line in lines[:2]):
            raise Refusal("I can set up to {n} reminders from one message, so I have set none.", n=MOST_LINES)
        return None
    labels = [read_label(line) for line in lines]
    if sum(label.is_dose for label in labels) > 1 and any(label.is_label for label in labels):
        return _labels(actor, text, lines)
    return _requests(actor, text, lines, is_bulleted)


def _joined(actor: Actor, lines: Sequence[str]) -> list[str]:
    """Joins to a line those that go on with it: its direction, a caution, or whom to tell about it."""
    joined = [lines[0]]
    for line in lines[1:]:
        telling = next(frames(line, actor.context, [TELLING]), None)
        only_tells = telling and not telling.text and read_medicine(telling.which.words).is_it
        if only_tells or _directs(actor, joined[-1], line) or _cautions(actor, joined[-1], line):
            joined[-1] += f", {line}"
        else:
            joined.append(line)
    return joined


def _directs(actor: Actor, last: str, line: str) -> bool:
    """Returns whether a line is a direction for the medicine of the last."""
    if last.endswith(":") or not _is_all_direction(line):
        return False
    before = read_request(last, actor.context)
    if not (read_label(last).is_dose or (read_label(line).is_label and not before)):
        return False
    # After a line that has its time, "pills at 7am" is about other pills.
    own = read_request(line, actor.context) if isinstance(before, Request) else None
    name = own and not amount_in(own.task) and names.medicine_in(own.task)
    return not name or name.removesuffix("s") in last.casefold()


def _cautions(actor: Actor, last: str, line: str) -> bool:
    """Returns whether a line such as "Swallow whole" follows a label."""
    if not read_label(last).is_label or amount_in(line) or re.search(NAMED, line.casefold()):
        return False  # That may be a dose of another medicine.
    return _is_all_direction(f", {line}") and not isinstance(read_request(line, actor.context), Request)


def _is_all_direction(line: str) -> bool:
    label = read_label(line, is_dose=True)
    return bool(label.pieces) and not names.is_named(label.words_left)


def _requests(actor: Actor, text: str, lines: Sequence[str], is_bulleted: bool) -> Reply | None:
    """Sets each line that has a time, and offers the to-do list for the rest."""
    whole = read_request(text, actor.context)
    if isinstance(whole, Request) and Plan.of(whole.schedules[0]).stages:
        return None
    items = _items(actor, lines)
    timed = [item for item in items if item.intents]
    heading = read_request(lines[0], actor.context) if lines[0].endswith(":") else None
    if heading and not _day_in(actor, lines[0]) and not (timed and _asks(heading, Reason.OWN_TIMES)):
        return None  # "Remind me at 5 to buy:" is about all that follows.
    stand_alone = is_bulleted or (timed and _has_unset_request(items, whole))
    if len(timed) < 2 and not stand_alone and len(timed) < len(items) == len(lines):
        # A line that goes by a meal may get its time from the other, or may be about something else.
        is_unsure = timed and any(_asks(item.reading, Reason.OWN_TIMES) for item in items)
        return _left_unset(actor, [item._replace(intents=()) for item in items]) if is_unsure else None
    is_refused_plan = _asks(whole, Reason.BAD_PLAN) and len(timed) < len(items)
    if is_refused_plan or any(item.reading and not item.reading.task for item in timed):
        return None
    unset, remarks = _left_unset(actor, items), dict.fromkeys(item.remark for item in timed)
    intents = [intent for item in timed for intent in item.intents]
    return replace(unset, text=paragraphs(*remarks, unset.text), intents=intents)


def _has_unset_request(items: Sequence[Item], whole: Request | Question | None) -> bool:
    """Returns whether a line that sets nothing is a request of its own.

    "Metformin twice a day" is one, unless the whole message gives its times.
    """
    lacks_times = any(_asks(item.reading, reason) for item in items for reason in HAS_A_USUAL_ANSWER)
    is_refused = any(item.remark and not item.intents for item in items)
    return is_refused or (lacks_times and not isinstance(whole, Request))


def _labels(actor: Actor, text: str, lines: Sequence[str]) -> Reply:
    """Shows what the labels would set, with the usual times for what they leave open, behind one Confirm."""
    say, unknown = actor.translator.say, unknown_times(lines, actor.context)
    assumed = [SetPreference(name, f"{OWN_TIMES[name]:%H:%M}") for name in unknown]
    with rehearsal(actor, assumed):
        items = [_with_usual_answer(actor, item) for item in _items(actor, lines)]
    unset = _left_unset(actor, items, offers_to_do=False)
    if not (intents := [intent for item in items for intent in item.intents]):
        return unset
    question = times.ask_own_times(actor, unknown) if unknown else ""
    question += " " + say("Confirm takes the times shown.") if unknown else ""
    remarks = dict.fromkeys(item.remark for item in items if item.intents)
    preview = f"{say('Nothing is set until you confirm:')}\n\n{receipts.preview(actor, [*assumed, *intents])}"
    return Reply(
        paragraphs(preview, *remarks, unset.text, question),
        choices=[Choice(say("Confirm"), [*assumed, *intents])],
        missing_time=requests.awaiting_time(actor, text) if unknown else None,
        asks=True,
        purpose="set",
    )


def _with_usual_answer(actor: Actor, item: Item) -> Item:
    if item.as_needed:
        item = item._replace(intents=item.as_needed, remark="")
    if isinstance(asked := item.reading, Question) and asked.reason in HAS_A_USUAL_ANSWER and asked.choices:
        shared = SHARED_TIMES if asked.reason is Reason.WHICH_TIMES else ()
        answered = (complete(item.line, answer, actor.context) for answer in shared)
        request = next((each for each in answered if isinstance(each, Request)), asked.choices[0])
        item = item._replace(intents=requests.intents(request, request.task, subject.origin(actor)))
    if item.reading and not item.reading.task:
        return item._replace(intents=())
    refusal = item.intents and refusal_of(actor, Choice("", item.intents))
    return item._replace(intents=(), remark=actor.translator.explain(refusal)) if refusal else item


def _items(actor: Actor, lines: Sequence[str]) -> list[Item]:
    """Reads each line. A heading is no item, but its day goes for the lines under it."""
    items, day = [], ""
    for line in lines:
        if line.endswith(":"):
            day = _day_in(actor, line)
        else:
            items.append(_item(actor, f"{day} {line}".strip())._replace(line=line))
    return items


def _item(actor: Actor, line: str) -> Item:
    try:
        own = first_reply(actor, line, phrases.REQUESTS)
    except REFUSALS as refusal:
        return Item(line, None, remark=actor.translator.explain(refusal))
    if own:
        is_in_doubt = own.choices and read_label(line).need is Need.PERHAPS
        return Item(line, None, own.intents, own.text, own.choices[0].intents if is_in_doubt else ())
    if not isinstance(reading := requests.read(actor, line), Request):
        return Item(line, reading)
    return Item(line, reading, requests.intents(reading, reading.task, subject.origin(actor)))


def _asks(reading: Request | Question | None, reason: Reason) -> bool:
    return isinstance(reading, Question) and reading.reason is reason


def _day_in(actor: Actor, line: str) -> str:
    """Returns the time of a heading such as "Monday:"."""
    words = line.removesuffix(":")
    return words if line.endswith(":") and read_time(words, actor.context) else ""


def _left_unset(actor: Actor, items: Sequence[Item], *, offers_to_do: bool = True) -> Reply:
    """Names the lines that are not set, and offers the to-do list for those that have no time."""
    say, unset = actor.translator.say, [item for item in items if not item.intents]
    untimed = [item for item in unset if requests.has_no_time(item.reading) and not item.remark]
    groups = {
        say("These have no time, so I have not set them:"): untimed,
        say("I am not sure of the time in these, so I have not set them. Send each on its own:"): [
            item for item in unset if item not in untimed
        ],
    }
    blocks = [
        "\n".join([heading, *(f"• {shorten(item.line, 90)}" for item in listed)])
        for heading, listed in groups.items()
        if listed
    ]
    adding = [notes.AddLine(notes.TO_DO, item.line) for item in untimed if offers_to_do]
    choices = [Choice(say("Add to the to-do list"), adding, by_word=False)] if adding else []
    return Reply(paragraphs(*blocks), choices=choices, asks=bool(blocks), purpose="set")
