"""The commands that link two people or let one in: /care, /invite, and /start with a code."""

from dataclasses import replace

from reminderd.actions import invitations
from reminderd.actions.care import AcceptInvitation, EndLink
from reminderd.actions.invitations import DeclineInvitation, Invite, OpenInvitation
from reminderd.assistant.commands import pages
from reminderd.assistant.reply import Reply, do
from reminderd.core.actor import Actor
from reminderd.store.tables import InvitationKind
from reminderd.views import care


def overview(actor: Actor) -> Reply:
    invitations.require_private(actor)
    return Reply.page(care.overview(actor))


def new_link(actor: Actor, kind: str) -> Reply:
    """Makes a link to send to the other person.

    It is a page, which keeps the code out of the inbox and out of what Claude is sent.
    """
    say, asking = actor.translator.say, InvitationKind(kind.casefold())
    ask = say("Send the link below to the person who will be your carer.")
    offer = say("Send the link below to the person whose carer you will be.")
    lines = [ask if asking is InvitationKind.ASK else offer, care.terms(actor)]
    if actor.user.id != actor.settings.owner and "*" not in actor.settings.allowed_users:
        lines.append(say("If they do not use this bot yet, its owner must first let them in with /invite."))
    return Reply("\n\n".join(lines), intents=[Invite(asking)], is_page=True)


def invite(actor: Actor) -> Reply:
    words = actor.translator.say("The link below lets one person use this bot, as soon as they open it.")
    return Reply(words, intents=[Invite(InvitationKind.ADMIT)], is_page=True)


def open_link(actor: Actor, code: str) -> Reply:
    opened = invitations.with_code(actor, code)
    page = (
        pages.start(actor)
        if opened.kind == InvitationKind.ADMIT
        else Reply.page(care.invitation(actor, opened))
    )
    return replace(page, intents=[OpenInvitation(opened.id)])


def respond(actor: Actor, verb: str, number: str) -> Reply:
    verbs = {"accept": AcceptInvitation, "decline": DeclineInvitation, "end": EndLink}
    return do(verbs[verb.casefold()](int(number)))
