"""Reads what is shared with a carer, and when they are to be told of a missed dose."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import timedelta
from functools import partial

from reminderd.actions import care
from reminderd.actions.care import USUAL_DELAY, ShareReminder, Unshare
from reminderd.actions.intents import Intent
from reminderd.assistant.commands import dose_targets, requests
from reminderd.assistant.commands.said import Said
from reminderd.assistant.commands.targets import NoTask
from reminderd.assistant.offline import as_needed
from reminderd.assistant.reply import Choice, Reply, decide
from reminderd.core.actor import Actor
from reminderd.core.messages import shorten
from reminderd.store.shapes import CareRequest
from reminderd.store.tables import Link, Reminder
from reminderd.text.language import Refusal
from reminderd.when.grammar.mentions import LENGTH
from reminderd.when.grammar.parser import read_duration

NAMES = r"(?P<names>(?:(?!if |when |about |to )[^\s,]+,? ){0,4}?(?!if |when |about |to )[^\s,]+)"
AFTER = r",? (?:after|within|for|by|in)(?: more than| over)?"
TELL = (
    rf"(?:and |but )?(?:please )?(?<!n't )(?<!dont )(?<!not )(?<!never )"
    rf"(?:tell|alert|notify|message|text|warn|let) {NAMES}(?: know)?"
    rf"(?:{AFTER} (?P<first>{LENGTH}))?"
)
MISS = (
    r"(?:if|when|whenever) (?:i|s?he|they|(?P<who>\S+))(?: ever)? (?:miss(?:es)?|forgets?(?: to take)?|"
    r"skips?|(?:do(?:es)?|ha(?:ve|s)) ?(?:not|n'?t) (?:take|taken|answer(?:ed)?|respond|do|done|confirm))"
    rf"(?: (?P<which>[^,]+?))??(?:{AFTER} (?P<second>{LENGTH}))?"
)
CLAUSES = (rf"(?<!to ){TELL},? {MISS}(?=,|$)", rf"(?:and |but )?{MISS},? {TELL}(?=,|$)")
SHARE = r"^(?P<stop>stop sharing|unshare|(?:don'?t|do not) share)|^share"
STOP_TELLING = (
    rf"^(?:stop (?:telling|alerting|notifying)|(?:don'?t|do not) (?:tell|alert|notify)) {NAMES}"
    r"(?= about | if | any ?more|$)"
)
PRONOUNS = re.compile(r"(?:it|them|this|that|one|any|a dose|any of them)?", re.IGNORECASE)


def read(actor: Actor, said: Said) -> Reply | None:
    """Reads "share the insulin with Bob", "stop sharing it with Bob" and "stop telling Bob about it"."""
    verb, told = said.take(SHARE), said.take(STOP_TELLING)
    whom = told or (verb and said.take(rf"with {NAMES}$"))
    found = _carers(actor, whom["names"])[0] if whom else []
    if not found:
        return None
    said.take(r"^(?:about|if i miss)")
    said.take("any ?more")
    if not (told or (verb and verb["stop"])):
        return _share(actor, found, _own(actor, said.text), partial(ShareReminder, delay=None))
    shared = dose_targets.unfinished([one for link in found for one in care.shared_through(actor, link)])
    meant = [one for one in _own(actor, said.text) if one in shared] if said.text else shared
    if not meant:
        raise NoTask("That reminder is not shared with them.")
    return _share(actor, found, meant, Unshare)


def telling(actor: Actor, said: Said, clause: re.Match[str]) -> Reply | None:
    """Reads "tell NAME if I miss it", alone or after a request."""
    delay, which = delay_in(clause), clause["which"] or ""
    if clause["names"].casefold() == "me":  # A carer asks for it.
        return _alert_me(actor, clause["who"], which, delay) if not said.text else None
    if clause["who"]:
        return None
    found, unknown = _carers(actor, clause["names"])
    if not said.text:
        if not found and not care.links_as(actor, carer=False):
            raise _no_link(unknown)
        return _share(actor, found, _own(actor, which), partial(ShareReminder, delay=delay))
    in_request = dose_targets.name_words(said.text) | dose_targets.ANY_MEDICINE
    if not (PRONOUNS.fullmatch(which) or dose_targets.name_words(which) <= in_request):
        return None
    reply = request(actor, said.text)
    if found:
        reply = involving(actor, reply, found, delay)
    return with_nobody_told(actor, reply, unknown) if unknown else reply


def is_only_telling(text: str) -> bool:
    """Returns whether the words are "tell NAME if I miss it" and no more."""
    said = Said(text)
    clause = said.take_any(CLAUSES)
    return bool(clause and not said.text and PRONOUNS.fullmatch(clause["which"] or ""))


def delay_in(clause: re.Match[str]) -> timedelta:
    if not (words := clause["first"] or clause["second"]):
        return USUAL_DELAY
    if not (delay := read_duration(words)):
        raise Refusal("I could not read “{words}” as a time.", words=words)
    return delay


def request(actor: Actor, text: str) -> Reply:
    """Reads the request that is left of a message once the carer or the person is taken out."""
    text = re.sub(r"(?i)^remind (?!me\b|us\b|@)", "remind me ", text)
    logged = None if actor.person else as_needed.setting(actor, text)
    return logged or requests.set_if_certain(actor, text) or requests.read(actor, text)


def involving(actor: Actor, reply: Reply, links: Sequence[Link], delay: timedelta | None) -> Reply:
    involved = CareRequest(
        link_ids=[link.id for link in links],
        is_for_person=links[0].carer_id == actor.user.id,
        alert_seconds=delay.total_seconds() if delay else None,
    )
    return requests.involving(actor, reply, involved)


def with_nobody_told(actor: Actor, reply: Reply, name: str) -> Reply:
    """Adds that someone who was named has no link with the user."""
    return replace(reply, text=f"{reply.text}\n\n{actor.translator.explain(_no_link(name))}".strip())


def _alert_me(actor: Actor, who: str | None, which: str, delay: timedelta) -> Reply | None:
    in_view = dose_targets.link_in_view(actor)
    found = care.named(actor, who, carer=True) if who else [in_view] if in_view else []
    if not found:
        return None
    if not (meant := _meant(actor, which, care.shared_through(actor, found[0]))):
        raise NoTask("Nothing like that is shared with you.")
    return _share(actor, found[:1], meant, partial(ShareReminder, delay=delay))


def _share(
    actor: Actor, found: Sequence[Link], meant: Sequence[Reminder], verb: Callable[[int, int], Intent]
) -> Reply:
    """Applies a change of sharing, or asks which is meant.

    With no link `found`, the name was not a carer's, and each of them is offered.
    """
    say = actor.translator.say
    if not found:
        offers = [
            Choice(care.other_of(actor, link), [verb(one.id, link.id) for one in meant])
            for link in care.links_as(actor, carer=False)
        ]
        texts = actor.translator.join([shorten(one.text, 40) for one in meant])
        return decide(
            actor, offers, say("Who should be told about {text}? For someone new: /care", text=texts)
        )
    choices = [Choice(shorten(one.text, 40), [verb(one.id, link.id) for link in found]) for one in meant]
    if len(choices) > 1:
        every = [intent for choice in choices for intent in choice.intents]
        choices.insert(0, Choice(say("All of these"), every, by_word=False))
    return decide(actor, choices)


def _carers(actor: Actor, names: str) -> tuple[list[Link], str]:
    """Returns the links of those who look after the user, and any names that are nobody's."""
    if names.casefold() in ("my carer", "my carers"):
        every = care.links_as(actor, carer=False)
        return (every, "") if len(every) == 1 or (every and names.casefold() == "my carers") else ([], names)
    found = {name: care.named(actor, name, carer=False) for name in re.split(r"(?i),? and |, ", names)}
    known = [links[0] for links in found.values() if len(links) == 1]
    return known, ", ".join(name for name, links in found.items() if len(links) != 1)


def _meant(actor: Actor, which: str, among: Sequence[Reminder]) -> list[Reminder]:
    among = dose_targets.unfinished(among)
    if PRONOUNS.fullmatch(which):
        return dose_targets.meant_by_it(actor, among) or dose_targets.named("", among)
    return dose_targets.named(which, among)


def _own(actor: Actor, which: str) -> list[Reminder]:
    if found := _meant(actor, which, dose_targets.own(actor)):
        return found
    raise NoTask("I found no reminder like “{words}”.", words=shorten(which, 60))


def _no_link(name: str) -> Refusal:
    return NoTask(
        "You have no link with {name}, so I will not message them. To make one: /care", name=shorten(name, 60)
    )
