"""What a turn changed or would change, written from its events and the rows as they now stand."""

from collections.abc import Iterator, Sequence

from reminderd.actions import travel
from reminderd.actions.notes import title_of
from reminderd.actions.preferences import PREFERENCES
from reminderd.care.linking import DoubtForPerson
from reminderd.core import doses, events, record
from reminderd.core.actor import Actor, name_of
from reminderd.core.events import Event, Happened, ReminderChanged
from reminderd.core.intents import Intent, rehearsal
from reminderd.medicines.cabinet import in_use
from reminderd.store import links, notes, occurrences, reminders, trips
from reminderd.store import medicines as stored
from reminderd.store.tables import Link, Occurrence, Reminder, ReminderStatus
from reminderd.text.language import Translator
from reminderd.views import care, gaps, medicines, outlook, wording
from reminderd.when.instants import SECOND

MOST_ENTRIES = 20
MOST_ON_A_TRIP = 5
NOTE_SHOWN = 1_000
CHANGES_THE_DOSE = {Happened.SET, Happened.REWORDED, Happened.AMOUNT_CHANGED}
MAY_CHANGE_THE_MEDICINE = {Happened.SET, Happened.REWORDED, Happened.MEDICINE_CHANGED}
USES_UP_DOSES = {Happened.PAUSED, Happened.RESUMED, Happened.SKIPS_CHANGED, Happened.SKIPPED}


def in_chat(actor: Actor, chat_id: int, happened: Sequence[Event]) -> list[ReminderChanged]:
    """Returns the events about one chat's reminders."""
    changed = events.of_reminders(happened)
    chats = reminders.chats_of(actor.session, [event.reminder_id for event in changed])
    return [one for one in changed if chats.get(one.reminder_id, one.removed and one.removed[1]) == chat_id]


def receipt(actor: Actor, happened: Sequence[Event], *, proposed: bool = False) -> str:
    """Returns the text that tells what a turn changed.

    With `proposed`, the changes have been made only in rehearsal, and no line says that they are done.
    """
    translator, changed = actor.translator, events.of_reminders(happened)
    # A group must not see what happened in someone's private chat.
    shown = in_chat(actor, actor.chat.id, changed) if actor.chat.is_group else changed
    others = [event for event in happened if not isinstance(event, ReminderChanged)]
    told = {
        _other_entry(actor, one, proposed): one for one in others if not _is_told_below(actor, one, shown)
    }
    stocks = [text for text, event in told.items() if text and isinstance(event, events.StockChanged)]
    blocks = [text for text in told if text and text not in stocks]
    blocks += ["\n".join(_entry(actor, event, proposed)) for event in shown[:MOST_ENTRIES]]
    blocks += [*wording.more_reminders(translator, len(shown) - MOST_ENTRIES), *stocks]
    for n in range(len(blocks) - 1, 0, -1):  # A carer needs to be told only once whose they are.
        whose, _, rest = blocks[n].partition("\n")
        blocks[n] = rest if whose.startswith("👤") and blocks[n - 1].startswith(f"{whose}\n") else blocks[n]
    if len(shown) < len(changed) and not proposed:
        blocks.append(translator.say("🔒 Done. The details are in your private chat."))
    if assumes_zone(actor, happened):
        zone = actor.zone.key
        assumed = translator.say("I assumed the time zone {zone}. To change it: /timezone Tokyo", zone=zone)
        blocks.append(assumed)
    if changed and (held := wording.hold(actor)) and held not in blocks:
        blocks.append(held)
    return "\n\n".join(blocks)


def preview(actor: Actor, intents: Sequence[Intent]) -> str:
    """Returns the receipt that some intents would have, without keeping their changes.

    A new zone or an undo reaches other chats too, which this must not show.
    """
    with rehearsal(actor, intents) as (since_entry, left_out, doubts):
        happened = events.of_turn(actor.session, actor.this_turn.id, since_entry=since_entry)
        happened += (ReminderChanged(key, [Happened.CHANGED]) for key in left_out)
        others = [event for event in happened if not isinstance(event, ReminderChanged)]
        here = in_chat(actor, actor.chat.id, happened)
        here += [event for event in events.of_reminders(happened) if _is_shared_with_user(actor, event)]
        asked = [
            actor.translator.say("I will ask next: {question}", question=one.question)
            for one in doubts
            if not isinstance(one, DoubtForPerson)
        ]
        return "\n\n".join(filter(None, [receipt(actor, [*others, *here], proposed=True), *asked]))


def _is_shared_with_user(actor: Actor, event: ReminderChanged) -> bool:
    """Returns whether it is about someone whom the user looks after."""
    reminder = reminders.get(actor.session, event.reminder_id)
    return reminder is not None and actor.share_of(reminder) is not None


def _is_told_below(actor: Actor, event: Event, shown: Sequence[ReminderChanged]) -> bool:
    """Returns whether it is a change to a medicine that the entry of one of its reminders will show."""
    if not isinstance(event, events.MedicineChanged):
        return False
    found = (
        reminders.get(actor.session, each.reminder_id)
        for each in shown[:MOST_ENTRIES]
        if MAY_CHANGE_THE_MEDICINE & set(each.what)
    )
    return any(reminder and reminder.medicine_id == event.medicine_id for reminder in found)


def unshared(actor: Actor, event: ReminderChanged) -> list[Link]:
    """Returns the links through which a turn has stopped sharing a reminder."""
    if not event.link_ids:
        return []
    shared = {share.link_id for share in links.shares_of(actor.session, event.reminder_id)}
    ended = [key for key in dict.fromkeys(event.link_ids) if key not in shared]
    return [link for key in ended if (link := links.get(actor.session, key))]


def assumes_zone(actor: Actor, happened: Sequence[Event]) -> bool:
    return actor.zone_is_assumed and any(
        Happened.SET in event.what and not _is_shared_with_user(actor, event)
        for event in events.of_reminders(happened)
    )


def used_up(actor: Actor, event: ReminderChanged, reminder: Reminder) -> int:
    """Returns how many doses of a course are missing after a skip or a pause."""
    is_cause = USES_UP_DOSES & {*event.what, *event.answers.values()}
    return record.count_short(actor.session, reminder, actor.now) if is_cause else 0


def _first_routines(actor: Actor) -> Sequence[Reminder]:
    """Returns the soonest of the routines of this chat that a trip will move."""
    return reminders.with_ids(
        actor.session, reminders.routine_ids(actor.session, actor.chat.id)[:MOST_ON_A_TRIP]
    )


def trip_note(actor: Actor, is_over: bool) -> str:
    """Returns what a user is told when a trip changes their zone."""
    say, zone = actor.translator.say, actor.zone.key
    lines = [
        say("🧳 Your trip is over, so I am back on {zone} time.", zone=zone)
        if is_over
        else say("🧳 Your trip begins, so I am now on {zone} time.", zone=zone)
    ]
    for reminder in _first_routines(actor):
        if gap := gaps.line(actor, reminder):
            lines.append(f"{wording.label(actor, reminder)}. {gap[0]}")
    return "\n".join(lines)


def _entry(actor: Actor, event: ReminderChanged, proposed: bool) -> Iterator[str]:
    """Yields the lines about one reminder."""
    reminder = reminders.get(actor.session, event.reminder_id)
    actor = actor.about(reminder) if reminder else actor
    translator = actor.translator
    yield from wording.whose(actor)
    if reminder is None:
        yield _heading(translator, Happened.REMOVED, (event.removed or "?")[0], proposed)
        return
    if reminder.cancelled_at:
        yield _heading(translator, Happened.CANCELLED, wording.title(reminder), proposed)
        return
    found = ((what, occurrences.get(actor.session, key)) for key, what in event.answers.items())
    answered = [(what, occurrence) for what, occurrence in found if occurrence]
    if not event.what and answered:
        yield wording.dose(answered[0][1]) if len(answered) == 1 else reminder.text
        yield from _answers(actor, answered, proposed)
        yield from (line for _, row in answered for line in gaps.after_another(actor, row))
        yield from _next(actor, reminder, [occurrence for _, occurrence in answered])
        yield from medicines.after_logging(actor, reminder, [occurrence for _, occurrence in answered])
    elif not event.what and (doses.is_as_needed(reminder) or Happened.UNLOGGED in event.answers.values()):
        yield translator.say("🗑 Taken off the log of {text}", text=reminder.text)
        yield from medicines.standing(actor, reminder)
    else:
        by = f" ({actor.user.name})" if actor.chat.is_group and reminder.user_id != actor.user.id else ""
        what = event.what[0] if event.what else Happened.CHANGED
        text = reminder.text if reminder.stages else wording.title(reminder)
        yield _heading(translator, what, text, proposed) + by
        yield from _answers(actor, answered, proposed)
        yield from _after_a_change(actor, event, reminder)
    if n := used_up(actor, event, reminder):
        yield translator.plural(
            "That leaves the course {n} dose short.", "That leaves the course {n} doses short.", n
        )


def _heading(translator: Translator, what: Happened, text: str, proposed: bool) -> str:
    say = translator.say
    if proposed:
        match what:
            case Happened.CANCELLED | Happened.REMOVED:
                return say("Cancel: {text}", text=text)
            case Happened.SET | Happened.RESTORED:
                return say("Set: {text}", text=text)
        return say("Change: {text}", text=text)
    return {
        Happened.SET: say("✅ Reminder set: {text}", text=text),
        Happened.REMOVED: say("🗑 Removed: {text}", text=text),
        Happened.CANCELLED: say("🗑 Cancelled: {text}", text=text),
        Happened.RESTORED: say("↩️ Restored: {text}", text=text),
        Happened.PAUSED: say("⏸ Paused: {text}", text=text),
        Happened.RESUMED: say("▶️ Resumed: {text}", text=text),
        Happened.MOVED: say("➡️ Moved: {text}", text=text),
    }.get(what) or say("✏️ Changed: {text}", text=text)


def _after_a_change(actor: Actor, event: ReminderChanged, reminder: Reminder) -> Iterator[str]:
    gap = gaps.line(actor, reminder) if Happened.MOVED in event.what else []
    if event.old_zone and reminder.rule and not reminder.is_paused:  # Travel moves many at once, so be brief.
        yield from (f"🗓 {outlook.moment(actor, dose.at)}" for dose in outlook.coming(actor, reminder, 1))
        yield from gap + outlook.ending(actor, reminder)
        return
    lines = outlook.describe(actor, reminder, with_medicine=bool(MAY_CHANGE_THE_MEDICINE & set(event.what)))
    first_time = next((n for n, line in enumerate(lines, 1) if line.startswith("🗓")), 0)
    yield from [*lines[:first_time], *gap, *lines[first_time:]]
    for link in unshared(actor, event):
        if actor.user.id in (link.person_id, link.carer_id):
            yield actor.translator.say("It is no longer shared with {name}.", name=name_of(link.carer))
    if CHANGES_THE_DOSE & set(event.what):
        yield from medicines.stock_after_change(actor, reminder)
    if Happened.MEDICINE_CHANGED in event.what and not reminder.medicine:
        yield actor.translator.say("It is a chore, not a medicine.")
    if Happened.NAGS_CHANGED in event.what and not reminder.nag_seconds:
        yield wording.nags(actor.translator, None)
    if Happened.WARNINGS_CHANGED in event.what and not reminder.warnings:
        yield actor.translator.say("No warnings")
    if event.what == [Happened.CHANGED] and reminder.rule and not reminder.follows_user:
        yield actor.translator.say("It stays on {zone} time.", zone=reminder.timezone)


def _answers(actor: Actor, answered: Sequence[tuple[Happened, Occurrence]], proposed: bool) -> Iterator[str]:
    say = actor.translator.say
    for what, occurrence in answered[-MOST_ENTRIES:]:
        if occurrence.reminder.rule and not doses.is_extra(occurrence):
            yield say("The one due {when}:", when=outlook.due_moment(actor, occurrence))
        if not proposed or what in (Happened.REOPENED, Happened.CORRECTED, Happened.LOGGED):
            yield wording.answer(actor, occurrence)
        elif what == Happened.SNOOZED:
            yield say("Only this one: {when}", when=actor.translator.moment(record.shown_at(occurrence)))
        else:
            verb = say("Mark done") if what == Happened.DONE else say("Skip")
            yield " · ".join([verb, *wording.remarks(actor, occurrence)])


def _next(actor: Actor, reminder: Reminder, answered: Sequence[Occurrence]) -> list[str]:
    if reminder.status == ReminderStatus.PAUSED:
        return [f"⏸ {wording.pause(actor, reminder)}"]
    already_shown = [occurrence.ring_at for occurrence in answered]
    coming = [
        dose for dose in outlook.coming(actor, reminder, len(answered) + 1) if dose.at not in already_shown
    ]
    return [actor.translator.say("Next: {when}", when=outlook.moment(actor, dose.at)) for dose in coming[:1]]


def _other_entry(actor: Actor, event: Event, proposed: bool) -> str:
    """Returns the lines about anything but a reminder."""
    say = actor.translator.say
    match event:
        case events.SettingChanged(column):
            lines = {setting.describe(actor) for setting in PREFERENCES.values() if setting.column == column}
            return "".join(
                say("Change a setting: {values}", values=line) if proposed else f"⚙️ {line}" for line in lines
            )
        case events.TripChanged(trip_id, old_zone):
            return _trip(actor, trip_id, old_zone)
        case events.StockChanged(stock_id, medicine_id, was):
            if stock := stored.stock(actor.session, stock_id):
                return medicines.stock_receipt(actor, stock, was)
            medicine = stored.get(actor.session, medicine_id)
            return say("📦 No longer counted: {name}", name=medicine.name) if medicine else ""
        case events.MedicineChanged(medicine_id):
            medicine = stored.get(actor.session, medicine_id)
            if not (medicine and (running := in_use(actor.session, medicine))):
                return ""
            heading = _heading(actor.translator, Happened.CHANGED, medicines.names(medicine), proposed)
            whose = wording.whose(actor.about(running[0]))
            return "\n".join([*whose, heading, *medicines.limits(actor, medicine, running)])
        case events.LinkChanged(link_id):
            link = links.get(actor.session, link_id)
            return care.link_news(actor, link) if link else say("That link has ended. Nothing is shared.")
        case events.TermsChanged(link_id):
            return care.terms_news(actor, link) if (link := links.get(actor.session, link_id)) else ""
        case events.GlanceChanged(link_id):
            daily = care.daily(actor, link) if (link := links.get(actor.session, link_id)) else []
            return "".join(daily) or say("📋 The daily summary is off.")
        case events.InvitationChanged(invitation_id):
            if (invitation := links.invitation(actor.session, invitation_id)) is None:
                return say("That link no longer works.")
            return say("It works once, until {when}.", when=actor.translator.moment(invitation.expires_at))
        case events.NoteChanged(note_id, old_path):
            return _note(actor, note_id, old_path, proposed)
    return wording.hold(actor) or say("▶️ Reminders are no longer held.")


def _trip(actor: Actor, trip_id: int, old_zone: str) -> str:
    """Returns the receipt of a trip. A trip that is still to come shows each routine's first time there."""
    if (trip := trips.get(actor.session, trip_id)) is None:
        return actor.translator.say("🧳 No longer planned: {zone}", zone=old_zone)
    lines = [wording.trip(actor, trip)]
    for reminder in [] if trip.home else _first_routines(actor):
        dose = next(outlook.rings_after(actor, reminder, trip.wake_at - SECOND), None)
        if dose and dose.at < travel.ends_at(trip) and not reminder.is_paused:
            when = outlook.moment(actor, dose.at)
            lines.append(actor.translator.labelled(wording.short(reminder), when))
    return "\n".join(lines)


def _note(actor: Actor, note_id: int, old_path: str, proposed: bool) -> str:
    say, note = actor.translator.say, notes.get(actor.session, note_id)
    name = title_of(note.path if note else old_path)
    if proposed and note:
        return f"{say('Write the note {name}:', name=name)}\n{note.text}".strip()
    if proposed:
        return say("Delete the note {name}", name=name)
    if note is None:
        return say("🗑 Note removed: {name}", name=name)
    text = note.text if len(note.text) <= NOTE_SHOWN else f"…{note.text[-NOTE_SHOWN:]}"
    return f"{say('📝 Note saved: {name}', name=name)}\n{text}".strip()
