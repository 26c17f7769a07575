"""What a receipt offers besides Undo."""

from collections.abc import Iterator, Sequence
from zoneinfo import ZoneInfo

from reminderd.actions.reminders import ChooseNextTime, KeepInZone
from reminderd.actions.stock import KeepTablets
from reminderd.assistant.reply import MOST_CHOICES, Choice
from reminderd.core import events, medicines, supply
from reminderd.core.actor import Actor
from reminderd.core.messages import Button, shorten
from reminderd.store import reminders, trips
from reminderd.store.tables import Reminder
from reminderd.views import gaps, receipts, wording

MOST_NAMED = 3


def choices(actor: Actor, happened: Sequence[events.Event]) -> list[Choice]:
    if actor.message.undoes:
        return []
    return [*_home_time(actor, happened), *_other_times(actor, happened), *_tablets(actor, happened)][
        :MOST_CHOICES
    ]


def buttons(actor: Actor, happened: Sequence[events.Event]) -> list[list[Button]]:
    short = [
        reminder for event, reminder in _shown(actor, happened) if receipts.used_up(actor, event, reminder)
    ]
    rows = [
        [wording.make_up_button(actor, reminder, named=len(short) > 1)] for reminder in short[:MOST_NAMED]
    ]
    if receipts.assumes_zone(actor, happened):
        rows.append([Button(actor.translator.say("That zone is right"), "/keepzone")])
    return rows


def _shown(
    actor: Actor, happened: Sequence[events.Event]
) -> Iterator[tuple[events.ReminderChanged, Reminder]]:
    for event in events.of_reminders(happened)[: receipts.MOST_ENTRIES]:
        reminder = reminders.get(actor.session, event.reminder_id)
        if reminder and reminder.chat is actor.chat and not reminder.cancelled_at:
            yield event, reminder


def _home_time(actor: Actor, happened: Sequence[events.Event]) -> Iterator[Choice]:
    """Offers to keep on the old zone's clock the reminders that travel has moved, or will move."""
    home, moving = actor.zone.key, list[int]()
    for event in happened:
        if isinstance(event, events.TripChanged) and (trip := trips.get(actor.session, event.trip_id)):
            home, moving = (
                trip.home or home,
                [reminder.id for reminder in receipts.routines_on_own_clock(actor)],
            )
    if not moving and events.SettingChanged("zone") in happened:
        for changed in receipts.in_chat(actor, actor.chat.id, events.of_reminders(happened)):
            if changed.old_zone:
                home = changed.old_zone
                moving.append(changed.reminder_id)
    say, intents = actor.translator.say, [KeepInZone(key, ZoneInfo(home)) for key in moving]
    if moving:
        yield Choice(say("Keep them on {zone} time", zone=home), intents, by_word=False)
    for intent in intents if 1 < len(moving) <= MOST_NAMED else ():
        reminder = actor.reminder(intent.reminder_id)
        yield Choice(
            say("Only {text} on home time", text=shorten(reminder.text, 28)), [intent], by_word=False
        )


def _other_times(actor: Actor, happened: Sequence[events.Event]) -> Iterator[Choice]:
    translator = actor.translator
    for event, reminder in _shown(actor, happened):
        gap = gaps.unusual(actor, reminder) if events.Happened.MOVED in event.what else None
        if gap and gap.other:
            label = translator.say(
                "{text} · {when} instead, {gap} after",
                text=shorten(reminder.text, 20),
                when=translator.brief(gap.other, actor.now),
                gap=translator.rough_duration(gap.other - gap.last),
            )
            yield Choice(label, [ChooseNextTime(reminder.id, gap.other, gap.next)], by_word=False)


def _tablets(actor: Actor, happened: Sequence[events.Event]) -> Iterator[Choice]:
    """Offers the answers to "Have the tablets changed too?"."""
    for event, reminder in _shown(actor, happened):
        if receipts.CHANGES_THE_DOSE & set(event.what) and reminder.medicine:
            dose = supply.newest_dosage(reminder)
            if supply.tablets_in_doubt(medicines.stocks_seen(actor, reminder), dose):
                say = actor.translator.say
                yield Choice(say("Same tablets"), [KeepTablets(reminder.id)], by_word=False)
                yield Choice(
                    say("New tablets"), [KeepTablets(reminder.id, dose.strength or "")], by_word=False
                )
                return
