"""Links between a person and their carer, what is shared through them, and reminders set for another."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import timedelta
from functools import partial

from reminderd.actions import invitations
from reminderd.actions.invitations import Invite, OpenInvitation
from reminderd.care import linking
from reminderd.care.linking import USUAL_DELAY, ShareReminder, Unshare
from reminderd.care.terms import USUAL_GLANCE, EndTerms, SetGlance, ShareMedicines
from reminderd.core.actor import Actor
from reminderd.core.intents import Intent
from reminderd.core.messages import Message, shorten
from reminderd.core.sharing import is_covered
from reminderd.dialogue.reply import Choice, NoTask, Reply, decide, do, paragraphs
from reminderd.medicines import names
from reminderd.readers import which_person, which_reminder
from reminderd.readers.english import phrases
from reminderd.readers.english.frames import Frame
from reminderd.readers.english.references import ANY_MEDICINE, Which, is_errand, read_medicine
from reminderd.readers.english.stock_phrases import WITH_A_COUNT
from reminderd.readers.handlers import pages, requests, times
from reminderd.readers.handlers.registry import first_reply, handles
from reminderd.store.tables import InvitationKind, Link, Reminder
from reminderd.views import care as care_views
from reminderd.views import days, glance, lists, wording
from reminderd.when.grammar.parser import read_clock


@handles("other")
def show_links(actor: Actor, frame: Frame) -> Reply:
    invitations.require_private(actor)
    return Reply.page(care_views.overview(actor))


@handles("other")
def invite(actor: Actor, frame: Frame) -> Reply:
    """Makes a link to send to someone. It is a page, which keeps its code from the inbox and from Claude."""
    say, kind = actor.translator.say, InvitationKind(frame.how)
    if kind is InvitationKind.ADMIT:
        lines = [say("The link below lets one person use this bot, as soon as they open it.")]
    else:
        ask = say("Send the link below to the person who will be your carer.")
        offer = say("Send the link below to the person whose carer you will be.")
        lines = [ask if kind is InvitationKind.ASK else offer, care_views.terms(actor)]
        if actor.user.id != actor.settings.owner and "*" not in actor.settings.allowed_users:
            lines += [say("If they do not use this bot yet, its owner must first let them in with /invite.")]
    return Reply("\n\n".join(lines), intents=[Invite(kind)], is_page=True)


@handles("other")
def open_invitation(actor: Actor, frame: Frame) -> Reply:
    opened = invitations.with_code(actor, frame.text)
    only_admits = opened.kind == InvitationKind.ADMIT
    page = pages.greet(actor, frame) if only_admits else Reply.page(care_views.invitation(actor, opened))
    return replace(page, intents=[OpenInvitation(opened.id)])


@handles("other")
def share(actor: Actor, frame: Frame) -> Reply | None:
    if not (links := _carers(actor, frame.name)[0]):
        return None
    if _is_every_medicine(actor, frame.which):
        if unknown := _carers(actor, frame.name)[1]:  # The other words may be an exception.
            raise _no_link(unknown)
        return do(*(ShareMedicines(link.id) for link in links))
    return _share(actor, links, _meant(actor, frame.which), partial(ShareReminder, delay=None))


@handles("other")
def share_medicines(actor: Actor, frame: Frame) -> Reply | None:
    links, unknown = _carers(actor, frame.name)
    if unknown and re.match(r"(?i)(?:let|allow) ", actor.this_turn.text):
        raise _no_link(unknown)
    if unknown:
        return None
    but = tuple(one.id for one in _meant(actor, frame.which)) if frame.which.words else ()
    delay = USUAL_DELAY if frame.how == "alerts" else None
    sharing = {link: ShareMedicines(link.id, delay, frame.how == "manage", but) for link in links}
    # "Bo will count my pills" may be only news, and "can Bo see them?" only a question.
    is_order = re.search(
        r"(?i)\b(?:let|allow|give|share|tell|alert|want|like|manage)\b", actor.this_turn.text
    )
    is_asking = re.match(r"(?i)can (?!you)|(?!.*\b(?:you|please)\b).*\?", actor.this_turn.text)
    if is_order and not is_asking:
        return do(*sharing.values())
    question = paragraphs(*(each.question(actor.translator, link) for link, each in sharing.items()))
    return decide(actor, [Choice(actor.translator.say("Yes"), list(sharing.values()))], question)


@handles("show")
def show_terms(actor: Actor, frame: Frame) -> Reply | None:
    return show_links(actor, frame) if _carers(actor, frame.name or "my carers")[0] else None


@handles("other")
def end_terms(actor: Actor, frame: Frame) -> Reply | None:
    links = _carers(actor, frame.name or "my carers")[0]
    return do(*(EndTerms(link.id, frame.how == "managing") for link in links)) if links else None


@handles("other")
def ask_for_medicines(actor: Actor, frame: Frame) -> Reply | None:
    return _for_one(actor, frame.name, partial(ShareMedicines, manage=frame.how == "manage"))


@handles("other")
def give_up(actor: Actor, frame: Frame) -> Reply | None:
    return _for_one(actor, frame.name, partial(EndTerms, only_managing=frame.how == "managing"))


@handles("other")
def set_glance(actor: Actor, frame: Frame) -> Reply | None:
    if (at := read_clock(frame.when, "evening") if frame.when else USUAL_GLANCE) is None:
        return None
    return _for_one(actor, frame.name, partial(SetGlance, at=None if frame.how == "off" else at))


@handles("show")
def show_glance(actor: Actor, frame: Frame) -> Reply | None:
    pages = [
        glance.today(actor, link)
        for link in which_person.links_called(actor, frame.name)
        if not link.suspended
    ]
    for theirs in [] if pages else which_person.dependants_named(actor, Frame(person=frame.name))[0]:
        if not theirs.person:
            today = days.edges(theirs, theirs.today, theirs.today)
            pages.append(lists.between(theirs, *today, which_reminder.not_cancelled(theirs)))
    both = Message("\n\n".join(page.text for page in pages), [])
    return Reply.page(both if pages[1:] else pages[0]) if pages else None


@handles("other")
def unshare(actor: Actor, frame: Frame) -> Reply | None:
    if not (links := _carers(actor, frame.name)[0]):
        return None
    ending = [EndTerms(link.id) for link in links if link.shares_medicines]
    if _is_every_medicine(actor, frame.which):
        return do(*(EndTerms(link.id) for link in links))
    shared = {reminder for link in links for reminder in linking.shared_through(actor, link)}
    if ending and (frame.which.is_everything or not frame.which.words):
        chores = [(one, link) for link in links for one in linking.shared_through(actor, link)]
        rest = [Unshare(one.id, link.id) for one, link in chores if not (one.cancelled_at or is_covered(one))]
        return do(*ending, *rest)
    named = _meant(actor, frame.which) if frame.which.words else which_reminder.listed(actor)
    if not (meant := [reminder for reminder in named if reminder in shared]):
        raise NoTask("That reminder is not shared with them.")
    return _share(actor, links, meant, Unshare)


@handles("other")
def tell_me(actor: Actor, frame: Frame) -> Reply | None:
    """Turns on a carer's own alerts, as "tell me if Ada misses her drops" does."""
    if not (link := which_reminder.link_of(actor)):
        return None
    delay, which = None if frame.how == "off" else _delay(frame), frame.which
    if link.shares_medicines and (_is_every_medicine(actor, which) or not which.words):
        return do(ShareMedicines(link.id, delay or timedelta()))
    return _share(actor, [link], _meant(actor, which), partial(ShareReminder, delay=delay))


@handles("set")
def tell_carer(actor: Actor, frame: Frame) -> Reply | None:
    """Turns on alerts, as "tell Bo if I miss it" does, for a new reminder or for one that exists."""
    actor, delay, which = replace(actor, person=None), _delay(frame), read_medicine(frame.which.words)
    links, unknown = _carers(actor, frame.name)
    if not frame.text:
        if not (links or linking.links_as(actor, carer=False)):
            raise _no_link(unknown)
        if links and _is_every_medicine(actor, frame.which):
            reply = do(*(ShareMedicines(link.id, delay) for link in links))
            return _with_nobody_told(actor, reply, unknown) if unknown else reply
        return _share(actor, links, _meant(actor, which), partial(ShareReminder, delay=delay))
    if not which.name <= read_medicine(frame.text).name | ANY_MEDICINE:
        return None
    text = re.sub(r"(?i)^remind (?!me\b|us\b|@)", "remind me ", frame.text)
    reply = first_reply(actor, text, [WITH_A_COUNT, phrases.AS_NEEDED]) or _request(actor, text)
    reply = requests.with_links(actor, reply, links, delay) if links else reply
    return _with_nobody_told(actor, reply, unknown) if unknown else reply


@handles("set")
def remind_person(actor: Actor, frame: Frame) -> Reply | None:
    """Sets a reminder for someone whom the user looks after. In a group a name is only a mention."""
    delay = _delay(frame) if frame.how == "with_alerts" else None
    if named := which_person.split_person(actor, frame.text, r"^NAME(?!['’]?s\b)"):
        return _for_person(named[0], f"remind me {named[1]}", delay)
    if actor.chat.is_group or not frame.name:
        return None
    own = requests.set_if_certain(actor, f"remind {frame.text}")
    cared_for = linking.links_as(actor, carer=True)
    if not (cared_for and own and own.intents):
        # The receipt says as much for an @name.
        return _with_nobody_told(actor, own, frame.name) if own and not frame.name.startswith("@") else own
    words = frame.text.removeprefix(frame.name).strip()
    return _ask_whose(actor, frame.name, cared_for, f"remind me {words}", own, delay)


@handles("set")
def add_for_person(actor: Actor, frame: Frame) -> Reply | None:
    """Takes "Ada's aspirin 75mg every day at 8am" from a carer. It asks unless they manage her medicines."""
    links = which_person.links_called(actor, frame.name)
    if not (links and names.medicine_in(frame.text)) or is_errand(frame.text, Which()):
        return None
    theirs = replace(actor, person=links[0].person)
    if requests.has_no_time(requests.read(theirs, frame.text)):
        return None
    if links[0].may_manage and linking.named(actor, frame.name, carer=True) == links[:1]:
        return _for_person(theirs, frame.text)
    own = requests.set_if_certain(actor, frame.when or actor.this_turn.text)
    return _ask_whose(actor, frame.name, links, frame.text, own) if own and own.intents else None


def _for_person(theirs: Actor, request: str, delay: timedelta | None = None) -> Reply:
    link = which_reminder.link_of(theirs)
    assert link
    table = [WITH_A_COUNT, phrases.AS_NEEDED] if link.may_manage else [WITH_A_COUNT]
    return requests.with_links(
        theirs, first_reply(theirs, request, table) or _request(theirs, request), [link], delay
    )


def _ask_whose(
    actor: Actor, name: str, links: Sequence[Link], request: str, own: Reply, delay: timedelta | None = None
) -> Reply:
    say, is_known = actor.translator.say, linking.named(actor, name, carer=True)
    question = say("Whose chat should it ring in?") if is_known else None
    choices = [
        Choice(
            linking.other_of(actor, link),
            _for_person(replace(actor, person=link.person), request, delay).intents,
        )
        for link in links
    ]
    question = question or say("Who is {name}? For someone new: /care", name=name)
    return decide(actor, [*choices, Choice(say("Remind only me"), own.intents)], question)


def _is_every_medicine(actor: Actor, which: Which) -> bool:
    """Returns whether words mean all medicines. A plain "my pills" does, unless a reminder is called so."""
    words = re.sub(r"(?i)\b(?:one|future|new|current|present|and|too|now on|from)\b", "", which.words)
    name = read_medicine(words).name - {"everything", "all"}
    if not (name and name <= ANY_MEDICINE | {"prescription"}):
        return False
    is_emphatic = re.search(r"(?i)\b(?:all|any|every)", words)
    return bool(is_emphatic or not which_reminder.is_a_name(actor, name))


def _for_one(actor: Actor, name: str, verb: Callable[[int], Intent]) -> Reply | None:
    choices = [
        Choice(linking.other_of(actor, link), [verb(link.id)])
        for link in which_person.links_called(actor, name)
    ]
    return decide(actor, choices) if choices else None


def _delay(frame: Frame) -> timedelta:
    return times.length(frame.length) if frame.length else USUAL_DELAY


def _request(actor: Actor, text: str) -> Reply:
    return requests.set_if_certain(actor, text) or requests.set_or_ask(actor, text)


def _share(
    actor: Actor, links: Sequence[Link], meant: Sequence[Reminder], verb: Callable[[int, int], Intent]
) -> Reply:
    """Applies a change of sharing, or asks which is meant. With no links, it asks which carer is."""
    say = actor.translator.say
    if not links:
        offers = [
            Choice(linking.other_of(actor, link), [verb(one.id, link.id) for one in meant])
            for link in linking.links_as(actor, carer=False)
        ]
        texts = actor.translator.join([shorten(one.text, 40) for one in meant])
        question = say("Who should be told about {text}? For someone new: /care", text=texts)
        return decide(actor, offers, question)
    choices = [Choice(wording.short(one), [verb(one.id, link.id) for link in links]) for one in meant]
    if len(choices) > 1:
        every = [intent for choice in choices for intent in choice.intents]
        choices.insert(0, Choice(say("All of these"), every, by_word=False))
    return decide(actor, choices)


def _carers(actor: Actor, names: str) -> tuple[list[Link], str]:
    """Returns the links of those who look after the user, and any names that are nobody's."""
    if names.casefold() in ("my carer", "my carers"):
        every = linking.links_as(actor, carer=False)
        return (every, "") if len(every) == 1 or (every and names.casefold() == "my carers") else ([], names)
    found = {name: linking.named(actor, name, carer=False) for name in re.split(r"(?i),? and |, ", names)}
    known = [links[0] for links in found.values() if len(links) == 1]
    return known, ", ".join(name for name, links in found.items() if len(links) != 1)


def _meant(actor: Actor, which: Which) -> list[Reminder]:
    if found := which_reminder.find_dosed(actor, which):
        return found
    if actor.person:
        raise NoTask("Nothing like that is shared with you.")
    raise NoTask("I found no reminder like “{words}”.", words=shorten(which.words, 60))


def _with_nobody_told(actor: Actor, reply: Reply, name: str) -> Reply:
    return replace(reply, text=paragraphs(reply.text, actor.translator.explain(_no_link(name))))


def _no_link(name: str) -> NoTask:
    return NoTask(
        "You have no link with {name}, so I will not message them. To make one: /care", name=shorten(name, 60)
    )
