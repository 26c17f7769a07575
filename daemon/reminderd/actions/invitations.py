"""One-time links, which let a person in or link two people. Only a digest of each code is stored."""

import re
import secrets
from collections import deque
from datetime import datetime, timedelta

from reminderd.actions import accounts
from reminderd.actions.intake import Incoming
from reminderd.core import events, limits
from reminderd.core.actor import LARGEST_ID, Actor
from reminderd.core.intents import Intent
from reminderd.settings import Settings
from reminderd.store import links, people, upkeep
from reminderd.store.credentials import digest_of
from reminderd.store.tables import Invitation, InvitationKind
from reminderd.store.transactions import Session
from reminderd.text.language import Refusal

LASTS = timedelta(days=7)
CODE = r"[\w-]{1,64}"
CODE_BYTES = 24
TRIES_WITHIN = timedelta(hours=1)
MOST_TRIES_KEPT = 10_000


class Invite(Intent):
    """Makes a link. Undo withdraws it."""

    kind: InvitationKind

    def run(self, actor: Actor) -> str:
        require_private(actor)
        if self.kind is InvitationKind.ADMIT and actor.user.id != actor.settings.owner:
            raise Refusal("Only the bot's owner can invite people.")
        if links.count_open_invitations(actor.session, actor.user.id, actor.now) >= limits.OPEN_INVITATIONS:
            raise Refusal(
                "You have {n} unused links, which is the limit. Each lasts a week.", n=limits.OPEN_INVITATIONS
            )
        code, expires_at = secrets.token_urlsafe(CODE_BYTES), actor.now + LASTS
        invitation = Invitation(
            digest=digest_of(code), kind=self.kind, user=actor.user, expires_at=expires_at
        )
        links.add(actor.session, invitation)
        events.emit_about(actor.session, invitation, events.InvitationChanged(invitation.id))
        return f"https://t.me/{upkeep.system_value(actor.session, 'bot name')}?start={code}"


class OpenInvitation(Intent):
    """Binds an invitation to the user who opened it, so that it works for nobody else."""

    invitation_id: int

    def run(self, actor: Actor) -> None:
        invitation = usable(actor, links.invitation(actor.session, self.invitation_id))
        links.claim(actor.session, invitation, actor.user.id, is_used=invitation.kind == InvitationKind.ADMIT)


class DeclineInvitation(Intent):
    invitation_id: int

    def run(self, actor: Actor) -> str:
        links.claim(actor.session, opened(actor, self.invitation_id), actor.user.id, is_used=True)
        return actor.translator.say("Declined. Nothing is shared.")


class Strangers:
    """Lets in a stranger who brings the owner's code. Their tries are kept in memory, and never stored."""

    def __init__(self) -> None:
        self._tries: deque[tuple[int, datetime]] = deque(maxlen=MOST_TRIES_KEPT)

    def let_in(self, session: Session, settings: Settings, incoming: Incoming, now: datetime) -> bool:
        given = re.fullmatch(f"/start ({CODE})", incoming.text.strip())
        if not given or incoming.chat_id != incoming.user_id or incoming.details.get("forwarded"):
            return False
        tries = sum(user == incoming.user_id and now - at < TRIES_WITHIN for user, at in self._tries)
        if tries >= limits.CODE_TRIES:
            return False
        self._tries.append((incoming.user_id, now))
        invitation = links.invitation_with(session, digest_of(given[1]))
        if not (invitation and _is_open_to(invitation, incoming.user_id, now)):
            return False
        known = people.find_user(session, incoming.user_id)
        if invitation.user_id != settings.owner or (known and known.allowed is False):
            return False  # Only the operator lets back in someone whom they revoked.
        accounts.allow(session, incoming.user_id, now)
        links.claim(session, invitation, incoming.user_id, is_used=False)
        return True


def with_code(actor: Actor, code: str) -> Invitation:
    require_private(actor)
    if links.count_codes_tried(actor.session, actor.user.id, actor.now - TRIES_WITHIN) > limits.CODE_TRIES:
        raise Refusal("That is too many tries. Please open the link again in an hour.")
    return usable(actor, links.invitation_with(actor.session, digest_of(code)))


def opened(actor: Actor, invitation_id: int) -> Invitation:
    """Returns an invitation that this user has opened with its code. A button names it only by its id."""
    invitation = links.invitation(actor.session, min(invitation_id, LARGEST_ID))
    return usable(actor, invitation if invitation and invitation.opened_by == actor.user.id else None)


def usable(actor: Actor, invitation: Invitation | None) -> Invitation:
    require_private(actor)
    if not (invitation and _is_open_to(invitation, actor.user.id, actor.now)):
        raise Refusal("That link has been used, has expired or is wrong. Please ask for a new one.")
    if invitation.user_id == actor.user.id:
        raise Refusal("That is your own link. Send it to the other person.")
    return invitation


def require_private(actor: Actor) -> None:
    if actor.chat.is_group or actor.chat.channel != people.TELEGRAM:
        raise Refusal("That works only in a private chat with me on Telegram. /care there says more.")


def _is_open_to(invitation: Invitation, user_id: int, now: datetime) -> bool:
    is_valid = not invitation.is_used and now < invitation.expires_at and invitation.user.allowed is not False
    return is_valid and invitation.opened_by in (None, user_id)
