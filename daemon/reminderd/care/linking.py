"""Verbs for carers: linking two people, sharing a reminder, and setting one for the other."""

from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from reminderd.actions import doubling, invitations
from reminderd.actions.creating import SetAsNeeded, SetReminder
from reminderd.core import events, limits, sharing
from reminderd.core.actor import Actor, name_of
from reminderd.core.events import Happened
from reminderd.core.intents import Doubt, Duplicate, Intent, ReminderIntent, only_its_author
from reminderd.core.permissions import Action, allows
from reminderd.medicines import cabinet, dependants
from reminderd.medicines.defining import not_for_a_carer
from reminderd.store import links, people, reminders
from reminderd.store.shapes import Origin
from reminderd.store.tables import InvitationKind, Link, Reminder, ReminderKind
from reminderd.text.language import Refusal
from reminderd.when.instants import GRACE

USUAL_DELAY = timedelta(hours=1)


@dataclass
class DoubtForPerson(Doubt):
    """A question about a carer's request that only the person may see."""

    link_id: int
    text: str
    first_at: datetime | None = None  # Of a new reminder.


class AcceptInvitation(Intent):
    invitation_id: int

    def run(self, actor: Actor) -> None:
        invitation = invitations.opened(actor, self.invitation_id)
        pair = (invitation.user_id, actor.user.id)
        person_id, carer_id = pair if invitation.kind == InvitationKind.ASK else pair[::-1]
        if invitation.kind == InvitationKind.ADMIT or links.between(actor.session, person_id, carer_id):
            raise Refusal("You two are already linked. /care shows how.")
        if any(len(links.of_user(actor.session, user_id)) >= limits.LINKS for user_id in pair):
            raise Refusal("One person can have up to {n} links.", n=limits.LINKS)
        links.claim(actor.session, invitation, actor.user.id, is_used=True)
        links.add(actor.session, link := Link(person_id=person_id, carer_id=carer_id))
        events.emit_about(actor.session, link, events.LinkChanged.of(link))


class EndLink(Intent):
    """Ends a link, which either of the two may do. The person keeps the reminders that the carer set."""

    link_id: int

    def run(self, actor: Actor) -> None:
        link = own_link(actor, self.link_id, or_suspended=True)
        link.ended_at = actor.now
        events.emit_about(actor.session, link, events.LinkChanged.of(link))


class ShareReminder(ReminderIntent):
    """Shows a reminder to a carer, who is alerted if a dose has no answer `delay` after its time."""

    action = Action.SHARE
    link_id: int
    delay: timedelta | None = USUAL_DELAY  # None shares it without alerts.

    def change(self, actor: Actor, reminder: Reminder) -> None:
        link = own_link(actor, self.link_id)
        if link.person_id != reminder.user_id or reminder.chat.is_group:
            raise Refusal("That person does not look after you. /care ask gives you a link to send them.")
        seconds, known = checked_delay(self.delay), links.share(actor.session, reminder.id, link.carer_id)
        share = known or sharing.add(actor.session, link, reminder, actor.now, actor.turn)
        if not sharing.set_alerts(share, seconds, actor.now) and known:
            raise Duplicate("That is how it is already set.")
        if not known and link.withheld:
            link.withheld = sorted(set(link.withheld) - sharing.identifiers_of(actor.session, reminder))
        events.emit(actor.session, reminder, Happened.SHARING_CHANGED, link_id=link.id)


class Unshare(ReminderIntent):
    """Stops sharing a reminder with a carer. Either of the two may ask for that."""

    action = Action.SHARE
    link_id: int

    def change(self, actor: Actor, reminder: Reminder) -> None:
        link = own_link(actor, self.link_id)
        share = links.share(actor.session, reminder.id, link.carer_id)
        if share is None or share.link is not link:
            raise Refusal("That reminder is not shared with them.")
        links.remove_share(actor.session, share)
        if link.shares_medicines and reminder.medicine:  # It stays an exception, and its past goes with it.
            link.withheld = sorted({*link.withheld, *sharing.identifiers_of(actor.session, reminder)})
            for other, its_share in links.by_reminder_of(link, reminder.medicine).items():
                if its_share and other.status not in reminders.UNFINISHED:
                    links.remove_share(actor.session, its_share)
        events.emit(actor.session, reminder, Happened.SHARING_CHANGED, link_id=link.id)


class SetShared(Intent):
    """Sets a reminder of one's own, and shares it."""

    setting: SetReminder | SetAsNeeded
    link_ids: tuple[int, ...]
    delay: timedelta | None = USUAL_DELAY

    def run(self, actor: Actor) -> None:
        reminder = self.setting.store(actor, within=lambda setting: replace(self, setting=setting))
        for link_id in self.link_ids:
            with suppress(Duplicate):
                ShareReminder(reminder.id, link_id, self.delay).change(actor, reminder)


class SetForPerson(Intent):
    """Sets a carer's reminder for the person. It rings in the person's chat, and is theirs to cancel."""

    setting: SetReminder | SetAsNeeded
    link_id: int
    delay: timedelta | None = None  # If given, the carer is alerted too.

    def run(self, actor: Actor) -> str | None:
        link = cared_for(actor, self.link_id)
        chat = people.ensure_chat(actor.session, actor.chat.channel, link.person_id)
        person = replace(actor, user=link.person, chat=chat, person=None)
        _refuse_repeat(actor, link, self.setting)
        plain = self.setting
        if isinstance(plain, SetReminder):
            origin = Origin(attachment=file) if (file := plain.origin.get("attachment")) else Origin()
            # A refusal of a repeat would tell the carer of a reminder that is not shared.
            plain = replace(
                plain, origin=origin, note=None, private=False, kind=ReminderKind.PLAIN, may_repeat=True
            )
        if not (manages := _manages(person, link, plain.request(person))):
            if isinstance(plain, SetAsNeeded):
                raise Refusal("Only {name} can add that as needed.", name=name_of(link.person))
            bare = plain.medicine and replace(plain.medicine, gap=None, most=None)
            plain = replace(plain, stock=None, warn_days=None, warn_left=None, medicine=bare)

        def accepting(instead_of: int | None) -> Intent:
            return AcceptFromCarer(plain.answering(instead_of), link.id, self.delay, manages)

        if plain.instead_of and not allows(actor, Action.REWORD, changed := actor.reminder(plain.instead_of)):
            raise only_its_author(changed)
        wanted = plain.request(person)
        found = [] if plain.is_answer else doubling.doubled_by(person, wanted, or_the_same=True)
        if not found:
            accepting(plain.instead_of).run(person)
        elif all(allows(actor, Action.REWORD, each) for each in found) and manages == link.may_manage:
            raise doubling.question(
                actor.about(found[0]), wanted, found, lambda key: replace(self, setting=plain.answering(key))
            )
        else:
            asked = doubling.question(person, wanted, found, accepting)
            raise DoubtForPerson(asked.question, asked.choices, link.id, wanted.text, wanted.plan.first)
        is_cut_short = self.setting.has_limits_or_stock and not manages
        return actor.translator.explain(not_for_a_carer(link.person)) if is_cut_short else None


class AcceptFromCarer(Intent):
    """Stores, as the person, a reminder that their carer has set. A change to one shares nothing new."""

    setting: SetReminder | SetAsNeeded
    link_id: int
    delay: timedelta | None = None
    is_managed: bool = False  # The carer's rights to it end with the managing.

    def run(self, actor: Actor) -> None:
        link = own_link(actor, self.link_id)
        _refuse_repeat(actor, link, self.setting)
        reminder = self.setting.store(actor)
        if not (self.setting.instead_of or links.share(actor.session, reminder.id, link.carer_id)):
            share = sharing.add(actor.session, link, reminder, actor.now, actor.turn)
            share.is_one_of_all, share.set_by_carer = self.is_managed, not self.is_managed
            sharing.set_alerts(share, link.alert_seconds if sharing.is_covered(reminder) else None, actor.now)
            events.emit(actor.session, reminder, Happened.SHARING_CHANGED, link_id=link.id)
        if self.delay and links.share(actor.session, reminder.id, link.carer_id):
            with suppress(Duplicate):
                ShareReminder(reminder.id, link.id, self.delay).change(actor, reminder)


def own_link(actor: Actor, link_id: int, *, or_suspended: bool = False) -> Link:
    invitations.require_private(actor)
    if found := [link for link in links.of_user(actor.session, actor.user.id) if link.id == link_id]:
        if found[0].suspended and not or_suspended:
            raise Refusal("That link is suspended until it is confirmed. /care says more.")
        return found[0]
    raise Refusal("You have no such link. /care lists yours.")


def cared_for(actor: Actor, link_id: int) -> Link:
    link = own_link(actor, link_id)
    if link.carer_id != actor.user.id or link.person.allowed is False:
        raise Refusal("You do not look after that person. /care offer gives you a link to send them.")
    return link


def links_as(actor: Actor, *, carer: bool) -> list[Link]:
    """Returns the user's links as the carer, or as the one cared for. In a group they have none."""
    found = [] if actor.chat.is_group else links.of_user(actor.session, actor.user.id)
    return [link for link in found if (link.carer_id == actor.user.id) == carer]


def other_of(actor: Actor, link: Link) -> str:
    """Returns the name of the other person in a link."""
    return name_of(links.other_than(link, actor.user))


def named(actor: Actor, name: str, *, carer: bool) -> list[Link]:
    """Returns the user's links with someone who has this name, or this first name."""
    wanted, linked = name.strip().removeprefix("@"), links_as(actor, carer=carer)
    return [link for link in linked if dependants.is_name_of(wanted, other_of(actor, link))]


def shared_through(actor: Actor, link: Link) -> list[Reminder]:
    return [share.reminder for share in links.shares_through(actor.session, link)]


def checked_delay(delay: timedelta | None) -> int | None:
    if delay is not None and not GRACE <= delay <= limits.LONGEST_ALERT_DELAY:
        raise Refusal(
            "An alert can come from one minute to {n} days after the time.", n=limits.LONGEST_ALERT_DELAY.days
        )
    return int(delay.total_seconds()) if delay else None


def _manages(person: Actor, link: Link, wanted: doubling.Wanted) -> bool:
    """Returns whether a new reminder is of a medicine that the carer manages, with none of it hidden."""
    name = doubling.name_of(person, wanted) if link.may_manage and not wanted.dependant else None
    known = cabinet.known_to(person.session, person.chat.id, person.user.id)
    return name is not None and sharing.shows_medicine(link, known.get(name))


def _refuse_repeat(actor: Actor, link: Link, setting: SetReminder | SetAsNeeded) -> None:
    """Refuses what is shared through the link already."""
    if isinstance(setting, SetAsNeeded):
        return
    wanted = (setting.text.strip(), None, setting.plan.rule, setting.plan.first)
    for reminder in shared_through(actor, link):
        if (reminder.text, reminder.cancelled_at, reminder.rule, reminder.due_at) == wanted:
            raise Duplicate("That is how it is already set.")
