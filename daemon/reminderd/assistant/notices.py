"""Telling the other person of a link what a turn has changed for them."""

from collections.abc import Sequence

from reminderd.actions import care
from reminderd.core import events
from reminderd.core.actor import Actor
from reminderd.core.events import Happened
from reminderd.core.messages import Button, Keyboard, Message, shorten
from reminderd.store import links, outbox, people, reminders, stocks
from reminderd.store.tables import OutboxKind, Reminder, User
from reminderd.views import care as care_views
from reminderd.views import medicines, receipts

# A carer who counts on alerts must know when they start or stop.
CARERS_HEAR_OF = {
    *(Happened.SET, Happened.CANCELLED, Happened.RESTORED),
    *(Happened.PAUSED, Happened.RESUMED, Happened.SKIPS_CHANGED),
}


def tell_others(actor: Actor, happened: Sequence[events.Event]) -> None:
    if not happened:
        return
    linked = links.of_user(actor.session, actor.user.id)
    shared = {share.reminder_id for link in linked for share in links.shares_through(actor.session, link)}
    for event in happened:
        if isinstance(event, events.LinkChanged):
            _tell_of_link(actor, event)
        elif linked and isinstance(event, events.StockChanged):
            _tell_of_stock(actor, event)
        elif isinstance(event, events.ReminderChanged) and (event.reminder_id in shared or event.unshared):
            reminder = reminders.get(actor.session, event.reminder_id)
            _tell_person(actor, event, reminder)
            _tell_carers(actor, event, reminder)


def _tell_of_link(actor: Actor, event: events.LinkChanged) -> None:
    if link := links.get(actor.session, event.link_id):
        other = _as(actor, link.person if link.carer_id == actor.user.id else link.carer)
        _tell(other, care_views.link_news(other, link))
    for user_id in set(event.old_pair or ()) - {actor.user.id}:
        other = _as(actor, people.ensure_user(actor.session, user_id))
        _tell(other, care_views.link_ended(other, care_views.name_of(actor.user)))


def _tell_of_stock(actor: Actor, event: events.StockChanged) -> None:
    stock = stocks.get(actor.session, event.stock_id)
    if stock and stock.user_id != actor.user.id and not stock.chat.is_group:
        person = _as(actor, stock.user)
        _tell(person, "\n".join([_from_carer(person, actor), *medicines.stock_lines(person, stock)]))


def _tell_person(actor: Actor, event: events.ReminderChanged, reminder: Reminder | None) -> None:
    """What a carer did is told in the person's chat, with a button to cancel the reminder."""
    for link in care.links_as(actor, carer=True):
        person = _as(actor, link.person)
        if receipts.in_chat(actor, person.chat.id, [event]):
            is_running = reminder and reminder.status in reminders.CURRENT and event.what
            cancel = Button(person.translator.say("Cancel"), f"/cancel {event.reminder_id}")
            text = f"{_from_carer(person, actor)}\n{receipts.receipt(person, [event])}"
            _tell(person, text, [[cancel]] if is_running else [], reminder)


def _tell_carers(actor: Actor, event: events.ReminderChanged, reminder: Reminder | None) -> None:
    text = reminder.text if reminder else (event.removed or "?")[0]
    for share in links.shares_of(actor.session, event.reminder_id):
        is_news = CARERS_HEAR_OF & set(event.what) or share.id in event.shares
        if is_news and share.link.carer_id != actor.user.id:
            carer = _as(actor, share.link.carer)
            _tell(carer, receipts.receipt(carer, [event]), reminder=reminder)
    for link in filter(None, (links.get(actor.session, link_id) for link_id in event.unshared)):
        if link.carer_id != actor.user.id and not link.ended_at:
            carer = _as(actor, link.carer)
            words = carer.translator.say(
                "{name} no longer shares “{text}” with you, so you get no alerts for it.",
                name=care_views.name_of(link.person),
                text=shorten(text, 60),
            )
            _tell(carer, words)


def _from_carer(person: Actor, carer: Actor) -> str:
    return person.translator.say("🤝 From your carer, {name}:", name=care_views.name_of(carer.user))


def _as(actor: Actor, user: User) -> Actor:
    """Another user in their private chat, for whom words are to be written."""
    chat = people.ensure_chat(actor.session, people.TELEGRAM, user.id)
    return Actor(actor.session, actor.settings, user, chat, actor.now)


def _tell(reader: Actor, text: str, buttons: Keyboard = (), reminder: Reminder | None = None) -> None:
    if reader.user.allowed is not False:
        payload, about = {"message": Message(text, buttons).to_json()}, reminder.id if reminder else None
        outbox.queue(reader.session, reader.chat.id, OutboxKind.SAY, payload=payload, reminder_id=about)
