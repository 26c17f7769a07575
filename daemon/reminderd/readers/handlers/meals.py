"""Takes the time of a meal, of waking or of bedtime, and goes on with any request that waited for it."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from reminderd.actions.preferences import SetPreference
from reminderd.actions.undo import CloseQuestion
from reminderd.core.actor import Actor
from reminderd.core.intents import rehearsal
from reminderd.dialogue import questions
from reminderd.dialogue.reply import Choice, Reply, decide, do
from reminderd.readers.english.frames import Frame
from reminderd.readers.handlers import pasted, requests
from reminderd.readers.handlers.registry import handles
from reminderd.store.shapes import MissingTime
from reminderd.when.grammar.directions import moment_named, unknown_times
from reminderd.when.grammar.parser import read_clock

LISTED = re.compile(r",? and |, ?|(?<=[\dm]) (?=\d)")


@handles("other")
def set_own_time(actor: Actor, frame: Frame) -> Reply | None:
    """Takes "breakfast means 7:30". By "after lunch means 1:30", lunch is that much sooner."""
    if not ((moment := moment_named(frame.name)) and (clock := read_clock(frame.text, moment.name))):
        return None
    setting = SetPreference(moment.name, f"{datetime.combine(actor.today, clock) - moment.offset:%H:%M}")
    missing = questions.missing_time(asked := questions.waiting_for_time(actor))
    if asked and moment.name in _wanted(actor, missing):
        return _go_on(actor, missing, [setting]).starting_with(CloseQuestion(asked.id))
    if frame.how != "perhaps":
        return do(setting)
    usual = Choice(
        actor.translator.say("My usual time: {time}", time=actor.translator.clock(clock)), [setting]
    )
    return decide(actor, [usual, *requests.as_new(actor)], actor.translator.say("Which do you mean?"))


def answer(actor: Actor, missing: MissingTime, when: str) -> Reply | None:
    """Takes clock times for those that a request waits for. None unless there is one for each."""
    wanted, typed = _wanted(actor, missing), LISTED.split(when)
    if len(typed) != len(wanted) or not all(map(read_clock, typed)):
        return None
    return _go_on(actor, missing, list(map(SetPreference, wanted, typed)))


def _wanted(actor: Actor, missing: MissingTime) -> tuple[str, ...]:
    """A carer cannot give another person's times."""
    is_for_person = "care" in missing and missing["care"]["is_for_person"]
    return () if is_for_person else unknown_times(missing.get("text", "").splitlines(), actor.context)


def _go_on(actor: Actor, missing: MissingTime, settings: Sequence[SetPreference]) -> Reply:
    with rehearsal(actor, settings):
        reply = pasted.read_list(actor, missing["text"]) or requests.read_again(actor, missing)
    return replace(reply, intents=[*settings, *reply.intents])
