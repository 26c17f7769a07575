"""Reads what a carer asks for the person whom they look after, and passes the rest to `sharing`."""

import re
from collections.abc import Callable
from dataclasses import replace

from reminderd.actions import care
from reminderd.assistant.commands import dose_targets, requests
from reminderd.assistant.commands.said import Said, name_pattern
from reminderd.assistant.offline import sharing
from reminderd.assistant.reply import Choice, Reply, decide
from reminderd.core.actor import Actor
from reminderd.store.tables import Link
from reminderd.views import care as care_views
from reminderd.when.errors import TimeError
from reminderd.when.grammar.parser import read_span
from reminderd.when.instants import localize

NOT_SOMEONE = r"(?:me|us|myself|ourselves|every(?:one|body)|all|to|about|of|that|at|in|on|again|later|the)\b"
REMIND = rf"^(?:please )?/?remind (?!{NOT_SOMEONE})(?P<name>(?:my |the )?[^\s,]+)"
THEIR_DAY = r"^(?:what(?:'s| is| does| has| are)|show(?: me)?|list)"
LISTED = r"have(?: got)?|got|reminders?|list|schedule|agenda|due|on(?! \S)|for(?! \S)|coming up"

Reader = Callable[[Actor, str], Reply | None]


def read(actor: Actor, text: str) -> Reply | None:
    said = Said(text)
    clause = said.take_any(sharing.CLAUSES)
    if clause and not re.match(r"(?i)(?:do you|does|stop)\b", text):
        return _for_another(actor, said, clause) or sharing.telling(actor, said, clause)
    return (
        _for_another(actor, Said(text), None)
        or sharing.read(actor, Said(text))
        or _their_day(actor, Said(text.rstrip("?")))
    )


def about_theirs(actor: Actor, text: str, read_change: Reader) -> Reply | None:
    """Reads "move Alice's pills to 9pm" as "move #7 to 9pm" is read, on Alice's clock."""
    for link in care.links_as(actor, carer=True):
        owner = re.search(rf"(?i)(?<!\w){name_pattern(actor, link)}['’]s ", text)
        if owner is None:
            continue
        words = text[owner.end() :].split()
        shared = dose_targets.unfinished(care.shared_through(actor, link))
        for length in range(len(words), 0, -1):
            wanted = dose_targets.name_words(" ".join(words[:length]))
            if not dose_targets.name_words(words[length - 1]) and words[length - 1].casefold() != "reminder":
                continue
            if found := [one for one in shared if wanted <= dose_targets.name_words(one.text)]:
                if len(found) > 1:
                    return Reply.page(care_views.shared_list(actor, link))
                changed = " ".join([text[: owner.start()] + f"#{found[0].id}", *words[length:]])
                return read_change(replace(actor, person=link.person), changed)
    return None


def _for_another(actor: Actor, said: Said, clause: re.Match[str] | None) -> Reply | None:
    """Reads "remind NAME to…". In a group that is a mention, which the usual reader knows."""
    rest, cared_for = Said(said.text), care.links_as(actor, carer=True)
    if actor.chat.is_group:
        return None
    found = [
        link for link in cared_for if rest.take(rf"^(?:please )?/?remind {name_pattern(actor, link)}(?!'s)")
    ]
    asked = None if found else rest.take(REMIND + "(?= (?:to|about|that) )")
    if not (found or asked):
        return None
    delay = sharing.delay_in(clause) if clause and clause["names"].casefold() == "me" else None
    if clause and not delay:
        return None

    def for_person(link: Link) -> Reply:
        reply = sharing.request(replace(actor, person=link.person), f"remind me {rest.text}")
        return sharing.involving(actor, reply, [link], delay)

    if found or not asked:
        return for_person(found[0])
    own = requests.set_if_certain(actor, said.text.removeprefix("/"))
    if not (cared_for and own and own.intents):
        # The receipt says as much for an @name.
        is_mention = asked["name"].startswith("@")
        return sharing.with_nobody_told(actor, own, asked["name"]) if own and not is_mention else own
    say = actor.translator.say
    choices = [Choice(care.other_of(actor, link), for_person(link).intents) for link in cared_for]
    question = say("Who is {name}? For someone new: /care", name=asked["name"])
    return decide(actor, [*choices, Choice(say("Remind only me"), own.intents)], question)


def _their_day(actor: Actor, said: Said) -> Reply | None:
    """Reads "what does Alice have tomorrow?" and "Alice's reminders"."""
    said.take(THEIR_DAY)
    if not (link := said.take_person(actor)) or not said.take(rf"^(?:{LISTED})"):
        return None
    said.take_all(rf"^(?:{LISTED}|on|for)")
    theirs = replace(actor, person=link.person)
    try:
        span = read_span(said.text, theirs.context) if said.text else None
    except TimeError:
        return None
    if said.text and not span:
        return None
    edges = (localize(span.start, theirs.zone), localize(span.end, theirs.zone)) if span else None
    return Reply.page(care_views.shared_list(actor, link, edges))
