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
from reminderd.core.actor import Actor
from reminderd.core.intents import Intent
from reminderd.core.messages import shorten
from reminderd.dialogue.reply import Choice, NoTask, Reply, decide, paragraphs
from reminderd.readers import which_reminder
from reminderd.readers.english import phrases
from reminderd.readers.english.frames import Frame
from reminderd.readers.english.references import ANY_MEDICINE, Which, read_medicine
from reminderd.readers.english.stock_phrases import WITH_A_COUNT
from reminderd.readers.handlers import pages, requests, times
from reminderd.readers.handlers.registry import first_reply, handles
from reminderd.store.shapes import CareRequest
from reminderd.store.tables import InvitationKind, Link, Reminder
from reminderd.views import care as care_views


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
    return _share(actor, links, _meant(actor, frame.which), partial(ShareReminder, delay=None))


@handles("other")
def unshare(actor: Actor, frame: Frame) -> Reply | None:
    if not (links := _carers(actor, frame.name)[0]):
        return None
    shared = {reminder for link in links for reminder in linking.shared_through(actor, link)}
    named = _meant(actor, frame.which) if frame.which.words else which_reminder.listed(actor)
    if not (meant := [reminder for reminder in named if reminder in shared]):
        raise NoTask("That reminder is not shared with them.")
    return _share(actor, links, meant, Unshare)


@handles("other")
def tell_me(actor: Actor, frame: Frame) -> Reply | None:
    """Turns on a carer's own alerts, as "tell me if Ada misses her drops" does."""
    if not (link := which_reminder.link_of(actor)):
        return None
    return _share(actor, [link], _meant(actor, frame.which), partial(ShareReminder, delay=_delay(frame)))


@handles("set")
def tell_carer(actor: Actor, frame: Frame) -> Reply | None:
    """Turns on alerts, as "tell Bo if I miss it" does, for a new reminder or for one that exists."""
    actor, delay, which = replace(actor, person=None), _delay(frame), read_medicine(frame.which.words)
    links, unknown = _carers(actor, frame.name)
    if not frame.text:
        if not (links or linking.links_as(actor, carer=False)):
            raise _no_link(unknown)
        return _share(actor, links, _meant(actor, which), partial(ShareReminder, delay=delay))
    if not which.name <= read_medicine(frame.text).name | ANY_MEDICINE:
        return None
    text = re.sub(r"(?i)^remind (?!me\b|us\b|@)", "remind me ", frame.text)
    reply = first_reply(actor, text, [WITH_A_COUNT, phrases.AS_NEEDED]) or _request(actor, text)
    reply = _involving(actor, reply, links, delay) if links else reply
    return _with_nobody_told(actor, reply, unknown) if unknown else reply


@handles("set")
def remind_person(actor: Actor, frame: Frame) -> Reply | None:
    """Sets a reminder for someone whom the user looks after. In a group a name is only a mention."""
    delay = _delay(frame) if frame.how == "with_alerts" else None

    def for_person(theirs: Actor, words: str) -> Reply:
        link = which_reminder.link_of(theirs)
        assert link
        return _involving(actor, _request(theirs, f"remind me {words}"), [link], delay)

    if named := which_reminder.split_person(actor, frame.text, r"^NAME(?!['’]?s\b)"):
        return for_person(*named)
    if actor.chat.is_group or not frame.name:
        return None
    own = requests.set_if_certain(actor, f"remind {frame.text}")
    cared_for = linking.links_as(actor, carer=True)
    if not (cared_for and own and own.intents):
        # The receipt says as much for an @name.
        return _with_nobody_told(actor, own, frame.name) if own and not frame.name.startswith("@") else own
    say, words = actor.translator.say, frame.text.removeprefix(frame.name).strip()
    choices = [
        Choice(linking.other_of(actor, link), for_person(replace(actor, person=link.person), words).intents)
        for link in cared_for
    ]
    question = say("Who is {name}? For someone new: /care", name=frame.name)
    return decide(actor, [*choices, Choice(say("Remind only me"), own.intents)], question)


def _delay(frame: Frame) -> timedelta:
    return times.length(frame.length) if frame.length else USUAL_DELAY


def _request(actor: Actor, text: str) -> Reply:
    return requests.set_if_certain(actor, text) or requests.set_or_ask(actor, text)


def _involving(actor: Actor, reply: Reply, links: Sequence[Link], delay: timedelta | None) -> Reply:
    involved = CareRequest(
        link_ids=[link.id for link in links],
        is_for_person=links[0].carer_id == actor.user.id,
        alert_seconds=delay.total_seconds() if delay else None,
    )
    return requests.involving(actor, reply, involved)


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
    choices = [Choice(shorten(one.text, 40), [verb(one.id, link.id) for link in links]) for one in meant]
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
    if found := which_reminder.find_medicines(actor, which, which_reminder.listed(actor)):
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
