"""Telling the other person of a link what a turn has changed for them."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import timedelta
from functools import partial

from reminderd.actions import accounts, rings
from reminderd.care import linking
from reminderd.care.linking import DoubtForPerson
from reminderd.core import events
from reminderd.core.actor import Actor, name_of
from reminderd.core.events import Happened
from reminderd.core.messages import Button, Message, shorten
from reminderd.dialogue import questions
from reminderd.dialogue.reply import Choice, Reply
from reminderd.store import inbox, links, medicines, outbox, people, reminders
from reminderd.store.shapes import Payload
from reminderd.store.tables import Link, OutboxKind, Reminder, Turn, User
from reminderd.store.transactions import flush
from reminderd.text.language import in_one_language
from reminderd.views import care as care_views
from reminderd.views import receipts

TIME_TO_ANSWER = timedelta(hours=1)
# A carer who counts on alerts must know when they start or stop.
CARERS_HEAR_OF = {
    *(Happened.SET, Happened.CANCELLED, Happened.RESTORED),
    *(Happened.PAUSED, Happened.RESUMED, Happened.SKIPS_CHANGED),
}


def tell_of_operators_change(actor: Actor, since_entry: int) -> None:
    """Updates the rings and tells the carers, as a turn would, after the operator has acted for a user."""
    happened = events.of_turn(actor.session, None, since_entry=since_entry)
    rings.update(actor, rings.outdated(actor, happened))
    tell_others(actor, happened)


def tell_others(actor: Actor, happened: Sequence[events.Event]) -> None:
    """Queues a notice for each linked user whom the events concern."""
    if not happened:
        _tell_of_no(actor)
        return
    linked = links.of_user(actor.session, actor.user.id)
    shared = {share.reminder_id for link in linked for share in links.shares_through(actor.session, link)}
    for event in happened:
        if isinstance(event, events.LinkChanged):
            _tell_of_link(actor, event)
        elif isinstance(event, events.TermsChanged) and (link := links.get(actor.session, event.link_id)):
            _tell_of_terms(actor, link)
    changed = [each for each in events.of_reminders(happened) if each.reminder_id in shared or each.link_ids]
    counted = [each for each in happened if isinstance(each, events.StockChanged | events.MedicineChanged)]
    for link in linked:
        if link.carer_id == actor.user.id:
            _tell_person(actor, link, changed, counted)
    _tell_carers(actor, changed)


def ask_person(carer: Actor, doubt: DoubtForPerson) -> str:
    """Puts a question about a carer's request to the person, and returns all that the carer is told.

    The carer hears again when its first dose would have rung, unless the reminder has been set by then.
    """
    session, link, text = carer.session, linking.cared_for(carer, doubt.link_id), shorten(doubt.text, 100)
    key = inbox.passed_on_key(
        carer.this_turn, f"{link.id} {doubt.first_at and doubt.first_at.isoformat()} {text}"
    )
    if not inbox.has(session, key):  # After a crash, the message is read again.
        chat = people.ensure_chat(session, people.TELEGRAM, link.person_id)
        asked = Turn(key=key, chat=chat, user=link.person, sent_at=carer.now, handled_at=carer.now, text="")
        asked.details = {} if doubt.first_at else {"asks_for": link.id}
        inbox.add(session, asked)
        flush(session)
        person = Actor(session, carer.settings, link.person, chat, carer.now, asked)
        choices = [Choice(label, intents, by_word=False) for label, intents in doubt.choices]
        keys = questions.leave_open(person, Reply(), choices)
        keys.append([Button(person.translator.say("Never mind"), f"/pick {asked.id} 0")])
        message = replace(_from_carer(person, carer, doubt.question), buttons=keys)
        queue = partial(outbox.queue, session, turn_id=asked.id)
        queue(chat.id, OutboxKind.SAY, payload={"message": message.to_json()})
        if doubt.first_at:
            again_at = min(max(doubt.first_at, carer.now + TIME_TO_ANSWER), carer.now + questions.OPEN_FOR)
            queue(carer.chat.id, OutboxKind.NOT_SET, payload={"text": text}, not_before=again_at)
    if not doubt.first_at:
        return carer.translator.say(
            "⏳ I have asked {name}, and will tell you if they agree.", name=name_of(link.person)
        )
    return carer.translator.say(
        "⏳ “{text}” is not set yet: it waits for {name} to answer me.", text=text, name=name_of(link.person)
    )


def _tell_of_no(person: Actor) -> None:
    """Tells a carer that the person has closed their request, and that nothing came of it."""
    for key in person.turn.details.get("answers", []) if person.turn else ():
        link_id = person.earlier_turn(key).details.get("asks_for")
        if link_id and (link := links.get(person.session, link_id)) and not link.ended_at:
            _tell(person, link.carer, partial(_declined, link))


def _declined(link: Link, carer: Actor) -> Message:
    return Message(carer.translator.say("{name} did not agree to your request.", name=name_of(link.person)))


def _tell_of_link(actor: Actor, event: events.LinkChanged) -> None:
    if link := links.get(actor.session, event.link_id):
        other = links.other_than(link, actor.user)
        _tell(actor, other, lambda them: Message(care_views.link_news(them, link)))
        return
    for user_id in {event.person_id, event.carer_id} - {actor.user.id}:
        other = people.ensure_user(actor.session, user_id)
        _tell(actor, other, lambda them: Message(accounts.link_ended(them.translator, name_of(actor.user))))


def _tell_of_terms(actor: Actor, link: Link) -> None:
    if link.carer_id == actor.user.id:
        _tell(actor, link.person, lambda them: _from_carer(them, actor, care_views.terms_news(them, link)))
    else:
        news = partial(care_views.terms_news, link=link)
        _tell(actor, link.carer, lambda them: Message(news(them)), linking.shared_through(actor, link))


def _tell_person(
    carer: Actor,
    link: Link,
    changed: Sequence[events.ReminderChanged],
    counted: Sequence[events.StockChanged | events.MedicineChanged],
) -> None:
    """Tells a person all that their carer did. A change to one reminder has a button to cancel it."""
    chat = people.find_chat(carer.session, people.TELEGRAM, link.person_id) if changed or counted else None
    if chat is None:
        return
    own = receipts.in_chat(carer, chat.id, changed)
    kept = [
        each
        for each in counted
        if (one := medicines.get(carer.session, each.medicine_id)) and one.chat is chat
    ]
    only = reminders.with_ids(carer.session, [own[0].reminder_id]) if len(own) == 1 else ()

    def compose(person: Actor) -> Message:
        running = [each for each in only if each.status in reminders.CURRENT and own[0].what]
        keys = [[Button(person.translator.say("Cancel"), f"/cancel {each.id}")] for each in running]
        return replace(_from_carer(person, carer, receipts.receipt(person, [*kept, *own])), buttons=keys)

    if own or kept:
        _tell(carer, link.person, compose, only)


def _tell_carers(actor: Actor, changed: Sequence[events.ReminderChanged]) -> None:
    """Gives each carer one message with all their news, and one for each share that has ended."""
    news = defaultdict[User, dict[Reminder, events.ReminderChanged]](dict)
    for event in changed:
        reminder = reminders.get(actor.session, event.reminder_id)
        is_news = CARERS_HEAR_OF & set(event.what) or event.has_new_end
        for share in links.shares_of(actor.session, event.reminder_id):
            if (is_news or share.link_id in event.link_ids) and share.link.carer_id != actor.user.id:
                news[share.link.carer][share.reminder] = event
        for link in receipts.unshared(actor, event):
            if link.carer_id != actor.user.id and not link.ended_at:
                text = reminder.text if reminder else (event.removed or "?")[0]
                _tell(actor, link.carer, partial(_unshared, link, text))
    for carer, own in news.items():
        _tell(actor, carer, partial(_receipt, list(own.values())), list(own))


def _receipt(happened: Sequence[events.Event], carer: Actor) -> Message:
    return Message(receipts.receipt(carer, happened))


def _unshared(link: Link, text: str, carer: Actor) -> Message:
    words = carer.translator.say(
        "{name} no longer shares “{text}” with you, so you get no alerts for it.",
        name=name_of(link.person),
        text=shorten(text, 60),
    )
    return Message(words)


def _from_carer(person: Actor, carer: Actor, *lines: str) -> Message:
    heading = person.translator.say("🤝 From your carer, {name}:", name=name_of(carer.user))
    return Message("\n".join([heading, *lines]))


def _tell(
    actor: Actor, user: User, compose: Callable[[Actor], Message], about: Sequence[Reminder] = ()
) -> None:
    """Queues a message for another user's private chat, written in their language and on their clock."""
    if user.allowed is False:
        return
    chat = people.ensure_chat(actor.session, people.TELEGRAM, user.id)
    recipient = Actor(actor.session, actor.settings, user, chat, actor.now)
    payload = Payload(message=in_one_language(partial(compose, recipient)).to_json())
    ids = [each.id for each in about]
    if ids[1:]:
        payload["about"] = ids
    outbox.queue(
        actor.session, chat.id, OutboxKind.SAY, payload=payload, reminder_id=ids[0] if len(ids) == 1 else None
    )
