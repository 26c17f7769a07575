"""Verbs for a link's terms: sharing all medicines, letting the carer manage them, and the daily glance."""

from datetime import time, timedelta

from reminderd.care import linking
from reminderd.core import events, sharing
from reminderd.core.actor import Actor, name_of, translator_of
from reminderd.core.intents import Duplicate, Intent
from reminderd.store import journal, links
from reminderd.store.tables import Link, Reminder, Share
from reminderd.text.language import Refusal, Translator

USUAL_GLANCE = time(21)


class ShareMedicines(Intent):
    """Shares all the person's medicines, present and future. A carer who wants more than they have asks."""

    link_id: int
    delay: timedelta | None = None  # None leaves the alerts as they are, and zero ends them.
    manage: bool = False
    but: tuple[int, ...] = ()  # The reminders of medicines that the person keeps to themselves.

    def run(self, actor: Actor) -> None:
        link, mark = linking.own_link(actor, self.link_id), journal.last_entry(actor.session)
        seconds = linking.checked_delay(self.delay or None)
        if link.carer_id == actor.user.id:
            linking.cared_for(actor, link.id)
            if not link.shares_medicines or self.manage > link.may_manage:
                raise self._asking(actor, link)
        elif self.but or not (self.manage and link.shares_medicines):  # Managing keeps the exceptions.
            _share_all(actor, link, list(map(actor.reminder, self.but)))
        link.may_manage |= self.manage
        if self.delay is not None:
            for share in _of_medicines(actor, link):  # One that was given a shorter delay keeps it.
                own = None if share.alert_seconds == link.alert_seconds else share.alert_seconds
                sharing.set_alerts(share, seconds and min(seconds, own or seconds), actor.now)
            link.alert_seconds = seconds
        _announce(actor, link, events.TermsChanged(link.id), mark)

    def question(self, translator: Translator, link: Link) -> str:
        """Returns what the person would be agreeing to."""
        say, name = translator.say, name_of(link.carer)
        sees = say("May {name} see all your medicines and their record, also later ones?", name=name)
        manages = say("And may they manage them: add, change, pause and count? You would be told each time.")
        return f"{sees}\n{manages}" if self.manage else sees

    def _asking(self, carer: Actor, link: Link) -> linking.DoubtForPerson:
        translator = translator_of(link.person, carer.settings)
        choices = [(translator.say("Yes"), [self])]
        if self.manage and not link.shares_medicines:
            choices.append((translator.say("Only see them"), [ShareMedicines(link.id, self.delay)]))
        return linking.DoubtForPerson(self.question(translator, link), choices, link.id, "")


class EndTerms(Intent):
    """Ends the managing, and perhaps the sharing of every medicine. Either of the two may do that."""

    link_id: int
    only_managing: bool = False

    def run(self, actor: Actor) -> None:
        link = linking.own_link(actor, self.link_id, or_suspended=True)
        mark, link.may_manage = journal.last_entry(actor.session), False
        if not self.only_managing:
            link.shares_medicines, link.alert_seconds, link.withheld = False, None, []
            for share in _of_medicines(actor, link):
                links.remove_share(actor.session, share)
        _announce(actor, link, events.TermsChanged(link.id), mark)


class SetGlance(Intent):
    """Has a carer sent the person's day at a glance, daily at a time on the person's clock."""

    link_id: int
    at: time | None = USUAL_GLANCE  # None stops it.

    def run(self, actor: Actor) -> None:
        link, mark = linking.cared_for(actor, self.link_id), journal.last_entry(actor.session)
        if self.at and self.at.tzinfo:
            raise Refusal("Give a time of day, like 9pm.")
        link.glance_at = f"{self.at:%H:%M}" if self.at else None
        _announce(actor, link, events.GlanceChanged(link.id), mark)


def _share_all(actor: Actor, link: Link, but: list[Reminder]) -> None:
    """Shares each medicine that is running, with its earlier reminders. A stopped one stays private."""
    withheld = {each for reminder in but for each in sharing.identifiers_of(actor.session, reminder)}
    link.shares_medicines, link.withheld = True, sorted(withheld)
    for known in _of_medicines(actor, link):
        if known.reminder.uid in withheld:
            links.remove_share(actor.session, known)
    sharing.update(actor.session, link, actor.now, actor.turn)
    running = [each.reminder for each in _of_medicines(actor, link) if not each.set_by_carer]
    for medicine in dict.fromkeys(filter(None, (each.medicine for each in running))):
        for reminder, share in links.by_reminder_of(link, medicine).items():
            if share is None:
                sharing.add(actor.session, link, reminder, actor.now, actor.turn, is_one_of_all=True)


def _of_medicines(actor: Actor, link: Link) -> list[Share]:
    return [share for share in links.all_shares(actor.session, link) if sharing.is_covered(share.reminder)]


def _announce(actor: Actor, link: Link, event: events.OtherEvent, since_entry: int) -> None:
    if not journal.changes(actor.session, actor.turn.id if actor.turn else None, since_entry=since_entry):
        raise Duplicate("That is how it is already set.")
    events.emit_about(actor.session, link, event)
