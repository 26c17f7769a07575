"""Reads what is said to or about a carer: who is told, what is shared, and reminders for someone else."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import timedelta

from reminderd.actions import care
from reminderd.actions.care import USUAL_DELAY, ShareReminder, Unshare
from reminderd.actions.intents import Intent
from reminderd.assistant import subject
from reminderd.assistant.commands import dose_words, requests
from reminderd.assistant.commands.dose_words import LENGTH, Said
from reminderd.assistant.commands.targets import NoTask
from reminderd.assistant.offline import as_needed
from reminderd.assistant.reply import Choice, Reply, decide
from reminderd.core.actor import Actor
from reminderd.core.messages import shorten
from reminderd.store import reminders
from reminderd.store.shapes import CareRequest
from reminderd.store.tables import Link, Reminder
from reminderd.text.language import Refusal
from reminderd.views import care as care_views
from reminderd.when.errors import TimeError
from reminderd.when.grammar.parser import read_duration, read_span
from reminderd.when.instants import localize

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
NOT_SOMEONE = r"(?:me|us|myself|ourselves|every(?:one|body)|all|to|about|of|that|at|in|on|again|later|the)\b"
REMIND = rf"^(?:please )?/?remind (?!{NOT_SOMEONE})(?P<name>(?:my |the )?[^\s,]+)"
THEIR_DAY = r"^(?:what(?:'s| is| does| has| are)|show(?: me)?|list)"
LISTED = r"have(?: got)?|got|reminders?|list|schedule|agenda|due|on(?! \S)|for(?! \S)|coming up"
PRONOUNS = re.compile(r"(?:it|them|this|that|one|any|a dose|any of them)?", re.IGNORECASE)

Reader = Callable[[Actor, str], Reply | None]


def read(actor: Actor, text: str) -> Reply | None:
    said = Said(text)
    clause = next(filter(None, map(said.take, CLAUSES)), None)
    if clause and not re.match(r"(?i)(?:do you|does|stop)\b", text):
        return _for_another(actor, said, clause) or _telling(actor, said, clause)
    return (
        _for_another(actor, Said(text), None)
        or _sharing(actor, Said(text))
        or _their_day(actor, Said(text.rstrip("?")))
    )


def is_only_telling(text: str) -> bool:
    """Returns whether the words are "tell NAME if I miss it" and no more."""
    said = Said(text)
    clause = next(filter(None, map(said.take, CLAUSES)), None)
    return bool(clause and not said.text and PRONOUNS.fullmatch(clause["which"] or ""))


def about_theirs(actor: Actor, text: str, read_change: Reader) -> Reply | None:
    """Reads "move Alice's pills to 9pm" as "move #7 to 9pm" is read, on Alice's clock."""
    for link in care.links_as(actor, carer=True):
        owner = re.search(rf"(?i)(?<!\w){dose_words.name_pattern(actor, link)}['’]s ", text)
        if owner is None:
            continue
        words, shared = text[owner.end() :].split(), _running(care.shared_through(actor, link))
        for length in range(len(words), 0, -1):
            wanted = dose_words.name_words(" ".join(words[:length]))
            if not dose_words.name_words(words[length - 1]) and words[length - 1].casefold() != "reminder":
                continue
            if found := [one for one in shared if wanted <= dose_words.name_words(one.text)]:
                if len(found) > 1:
                    return Reply.page(care_views.shared_list(actor, link))
                changed = " ".join([text[: owner.start()] + f"#{found[0].id}", *words[length:]])
                return read_change(replace(actor, person=link.person), changed)
    return None


def _telling(actor: Actor, said: Said, clause: re.Match[str]) -> Reply | None:
    """Reads "tell NAME if I miss it", alone or after a request."""
    delay, which = _delay(clause), clause["which"] or ""
    if clause["names"].casefold() == "me":  # A carer asks for it.
        return _alert_me(actor, clause["who"], which, delay) if not said.text else None
    if clause["who"]:
        return None
    found, unknown = _carers(actor, clause["names"])
    if not said.text:
        if not found and not care.links_as(actor, carer=False):
            raise _no_link(unknown)
        return _share(
            actor, found, _own(actor, which), lambda one, link: ShareReminder(one.id, link.id, delay)
        )
    if (
        not PRONOUNS.fullmatch(which)
        and not dose_words.name_words(which) <= dose_words.name_words(said.text) | dose_words.ANY_MEDICINE
    ):
        return None
    reply = _request(actor, said.text)
    if found:
        reply = _involving(actor, reply, found, delay)
    return _remarking(reply, _nobody_is_told(actor, unknown)) if unknown else reply


def _alert_me(actor: Actor, who: str | None, which: str, delay: timedelta) -> Reply | None:
    in_view = dose_words.link_in_view(actor)
    found = care.named(actor, who, carer=True) if who else [in_view] if in_view else []
    if not found:
        return None
    shared = _running(care.shared_through(actor, found[0]))
    spoken_of = (
        [one for one in subject.meant_by_it(actor) if one in shared] if PRONOUNS.fullmatch(which) else []
    )
    if not (meant := spoken_of or dose_words.named("" if PRONOUNS.fullmatch(which) else which, shared)):
        raise NoTask("Nothing like that is shared with you.")
    return _share(actor, found[:1], meant, lambda one, link: ShareReminder(one.id, link.id, delay))


def _sharing(actor: Actor, said: Said) -> Reply | None:
    """Reads "share the insulin with Bob", "stop sharing it with Bob" and "stop telling Bob about it"."""
    verb, told = said.take(SHARE), said.take(STOP_TELLING)
    whom = told or (verb and said.take(rf"with {NAMES}$"))
    found = _carers(actor, whom["names"])[0] if whom else []
    if not found:
        return None
    said.take(r"^(?:about|if i miss)")
    said.take("any ?more")
    if not (told or (verb and verb["stop"])):
        return _share(
            actor, found, _own(actor, said.text), lambda one, link: ShareReminder(one.id, link.id, None)
        )
    shared = _running([one for link in found for one in care.shared_through(actor, link)])
    meant = [one for one in _own(actor, said.text) if one in shared] if said.text else shared
    if not meant:
        raise NoTask("That reminder is not shared with them.")
    return _share(actor, found, meant, lambda one, link: Unshare(one.id, link.id))


def _share(
    actor: Actor, found: Sequence[Link], meant: Sequence[Reminder], intent: Callable[[Reminder, Link], Intent]
) -> Reply:
    """Applies a change of sharing, or asks which is meant.

    With no link `found`, the name was not a carer's, and each of them is offered.
    """
    say = actor.translator.say
    if not found:
        offers = [
            Choice(care.other_of(actor, link), [intent(one, link) for one in meant])
            for link in care.links_as(actor, carer=False)
        ]
        texts = actor.translator.join([shorten(one.text, 40) for one in meant])
        return decide(
            actor, offers, say("Who should be told about {text}? For someone new: /care", text=texts)
        )
    choices = [Choice(shorten(one.text, 40), [intent(one, link) for link in found]) for one in meant]
    if len(choices) > 1:
        choices.insert(
            0, Choice(say("All of these"), [i for choice in choices for i in choice.intents], by_word=False)
        )
    return decide(actor, choices)


def _for_another(actor: Actor, said: Said, clause: re.Match[str] | None) -> Reply | None:
    """Reads "remind NAME to…". In a group that is a mention, which the usual reader knows."""
    rest, cared_for = Said(said.text), care.links_as(actor, carer=True)
    if actor.chat.is_group:
        return None
    found = [
        link
        for link in cared_for
        if rest.take(rf"^(?:please )?/?remind {dose_words.name_pattern(actor, link)}(?!'s)")
    ]
    asked = None if found else rest.take(REMIND + "(?= (?:to|about|that) )")
    if not (found or asked):
        return None
    delay = _delay(clause) if clause and clause["names"].casefold() == "me" else None
    if clause and not delay:
        return None

    def for_person(link: Link) -> Reply:
        reply = _request(replace(actor, person=link.person), f"remind me {rest.text}")
        return _involving(actor, reply, [link], delay)

    if found or not asked:
        return for_person(found[0])
    own = requests.set_if_certain(actor, said.text.removeprefix("/"))
    if not (cared_for and own and own.intents):
        # The receipt says as much for an @name.
        return (
            own
            if own is None or asked["name"][0] == "@"
            else _remarking(own, _nobody_is_told(actor, asked["name"]))
        )
    say = actor.translator.say
    choices = [Choice(care.other_of(actor, link), for_person(link).intents) for link in cared_for]
    question = say("Who is {name}? For someone new: /care", name=asked["name"])
    return decide(actor, [*choices, Choice(say("Remind only me"), own.intents)], question)


def _their_day(actor: Actor, said: Said) -> Reply | None:
    """Reads "what does Alice have tomorrow?" and "Alice's reminders"."""
    said.take(THEIR_DAY)
    if not (link := said.take_person(actor)) or not said.take(rf"^(?:{LISTED})"):
        return None
    while said.take(rf"^(?:{LISTED}|on|for)"):
        pass
    theirs = replace(actor, person=link.person)
    try:
        span = read_span(said.text, theirs.context) if said.text else None
    except TimeError:
        return None
    if said.text and not span:
        return None
    edges = (localize(span.start, theirs.zone), localize(span.end, theirs.zone)) if span else None
    return Reply.page(care_views.shared_list(actor, link, edges))


def _delay(clause: re.Match[str]) -> timedelta:
    if not (words := clause["first"] or clause["second"]):
        return USUAL_DELAY
    if not (delay := read_duration(words)):
        raise Refusal("I could not read “{words}” as a time.", words=words)
    return delay


def _carers(actor: Actor, names: str) -> tuple[list[Link], str]:
    """Returns the links of those who look after the user, and any names that are nobody's."""
    if names.casefold() in ("my carer", "my carers"):
        every = care.links_as(actor, carer=False)
        return (every, "") if len(every) == 1 or (every and names.casefold() == "my carers") else ([], names)
    found = {name: care.named(actor, name, carer=False) for name in re.split(r"(?i),? and |, ", names)}
    known = [links[0] for links in found.values() if len(links) == 1]
    return known, ", ".join(name for name, links in found.items() if len(links) != 1)


def _own(actor: Actor, which: str) -> list[Reminder]:
    among = _running(dose_words.nameable(actor, None)[1])
    is_pronoun = PRONOUNS.fullmatch(which)
    spoken_of = [one for one in subject.meant_by_it(actor) if one in among] if is_pronoun else []
    if found := spoken_of or dose_words.named("" if is_pronoun else which, among):
        return found
    raise NoTask("I found no reminder like “{words}”.", words=shorten(which, 60))


def _running(found: Sequence[Reminder]) -> list[Reminder]:
    return [reminder for reminder in dict.fromkeys(found) if reminder.status in reminders.UNFINISHED]


def _request(actor: Actor, text: str) -> Reply:
    text = re.sub(r"(?i)^remind (?!me\b|us\b|@)", "remind me ", text)
    logged = None if actor.person else as_needed.setting(actor, text)
    return logged or requests.set_if_certain(actor, text) or requests.read(actor, text)


def _involving(actor: Actor, reply: Reply, links: Sequence[Link], delay: timedelta | None) -> Reply:
    involved = CareRequest(
        link_ids=[link.id for link in links],
        is_for_person=links[0].carer_id == actor.user.id,
        alert_seconds=delay.total_seconds() if delay else None,
    )
    return requests.involving(actor, reply, involved)


def _nobody_is_told(actor: Actor, name: str) -> str:
    return actor.translator.explain(_no_link(name))


def _no_link(name: str) -> Refusal:
    return NoTask(
        "You have no link with {name}, so I will not message them. To make one: /care", name=shorten(name, 60)
    )


def _remarking(reply: Reply, remark: str) -> Reply:
    return replace(reply, text=f"{reply.text}\n\n{remark}".strip())
