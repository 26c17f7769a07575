"""Ends a turn once its intents have run: adds the verbs' questions and the receipt, and queues the reply."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from itertools import takewhile
from zoneinfo import ZoneInfo

from reminderd.actions import rings
from reminderd.actions.doses import LogDose
from reminderd.actions.occurrences import Complete, DueTime, NotDueYet
from reminderd.actions.reminders import ChooseNextTime, KeepInZone, Repeat
from reminderd.care.linking import DoubtForPerson
from reminderd.chat import notices
from reminderd.core import events, timing
from reminderd.core.actor import Actor, name_of
from reminderd.core.intents import Doubt, Intent, Work
from reminderd.core.messages import Button, Message, shorten
from reminderd.dialogue import questions
from reminderd.dialogue.reply import MOST_CHOICES, REFUSALS, Choice, Reply, paragraphs, refuse
from reminderd.medicines import cabinet, supply
from reminderd.medicines.stock import KeepTablets
from reminderd.store import inbox, outbox, people, reminders, trips
from reminderd.store.tables import Cause, OccurrenceState, OutboxKind, Outgoing, Reminder, ReminderKind, User
from reminderd.views import gaps, lists, receipts, wording
from reminderd.when.instants import DAY

TOAST_LENGTH = 180
MOST_NAMED = 3
YEARLY = re.compile(
    r"\b(?:b(?:irth|-)?day|anniversary)\b(?! (?:party|present|card|cake|gift|dinner))", re.IGNORECASE
)


def after_work(actor: Actor, reply: Reply, work: Work) -> Reply:
    """Adds to a reply what its intents remarked, and the question of any that could not be run yet."""
    author = people.find_user(actor.session, work.author_id) if work.author_id else None
    passed_on = [doubt for _, doubt in work.doubts if isinstance(doubt, DoubtForPerson)]
    remarks = [*work.remarks, *(notices.ask_person(actor, doubt) for doubt in passed_on)]
    own = [(intent, doubt) for intent, doubt in work.doubts if doubt not in passed_on]
    question = _ask_author(actor, author, work.waiting) if author else _ask_first(actor, own)
    return _with_question(replace(reply, text=paragraphs(reply.text, *remarks)), question)


def after_error(actor: Actor, reply: Reply, error: Exception) -> Reply:
    """Returns what to say when a reply's intents were refused. Any other error is raised again."""
    if isinstance(error, NotDueYet):
        return _with_question(reply, _ask_which_dose(actor, error))
    if isinstance(error, REFUSALS):
        return refuse(actor, error, reply.purpose)
    raise error


def events_of_turn(actor: Actor) -> list[events.Event]:
    return events.of_turn(actor.session, actor.this_turn.id)


def long_receipt(actor: Actor) -> tuple[list[events.Event], str]:
    """Returns the turn's events and their receipt, for `close`. It only reads, so it needs no write lock."""
    happened = events_of_turn(actor)
    return happened, receipts.receipt(actor, happened)


def close(
    actor: Actor, reply: Reply, happened: Sequence[events.Event], receipt: str | None, now: datetime
) -> str:
    """Answers a turn and marks it handled. Returns what to flash on the screen after a button press."""
    toast = _answer(actor, reply, happened, receipt)
    actor.this_turn.handled_at = now
    inbox.close_questions(actor.session, actor.this_turn)
    return toast


def _answer(actor: Actor, reply: Reply, happened: Sequence[events.Event], receipt: str | None) -> str:
    """Queues the reply, the notices for others, and the edits of any rings that are now out of date."""
    pressed_on = actor.this_turn.details.get("pressed_on")
    if pressed_on and reply.refused:
        return shorten(reply.text, TOAST_LENGTH)
    pressed = outbox.behind_message(actor.session, actor.chat.id, pressed_on) if pressed_on else None
    outdated = rings.outdated(actor, happened)
    if ring := rings.answer_press(actor, outdated, pressed):
        notices.tell_others(actor, happened)
        return wording.answer(actor, ring)
    rings.update(actor, outdated)
    notices.tell_others(actor, happened)
    message = _compose(actor, reply, happened, receipt)
    actor.this_turn.reply = None if reply.is_page or reply.erased else message.text
    can_edit = (not pressed or pressed.kind in (OutboxKind.SAY, *outbox.NOTICES)) and not reply.file_name
    replaces = pressed_on if can_edit and not _leaves_receipt(actor, pressed, happened) else None
    _say(actor, message, happened, replaces, reply.about, reply.credential)
    _tell_privately(actor, happened)
    return ""


def _with_question(reply: Reply, question: Reply | None) -> Reply:
    if question is None:
        return reply
    text = paragraphs(reply.text, question.text)
    return replace(reply, text=text, choices=question.choices, chooser_id=question.chooser_id, asks=True)


def _ask_first(actor: Actor, doubts: Sequence[tuple[Intent, Doubt]]) -> Reply | None:
    """Puts the first of some questions. Each answer runs the other intents again, which raises the next."""
    if not doubts:
        return None
    (_, first), later = doubts[0], [intent for intent, _ in doubts[1:]]
    choices = [Choice(label, [*intents, *later], by_word=False) for label, intents in first.choices]
    if not later:
        return Reply(first.question, choices=choices)
    more = actor.translator.plural(
        "{n} more is not set yet. I will ask next.", "{n} more are not set yet. I will ask next.", len(later)
    )
    leave_out = Choice(actor.translator.say("Do not set it"), later, by_word=False)
    return Reply(f"{first.question}\n{more}", choices=[*choices, leave_out])


def _ask_author(actor: Actor, author: User, intents: Sequence[Intent]) -> Reply:
    say = actor.translator.say
    request = say(
        "{author} set this reminder, so only they can confirm what {name} asks:",
        author=name_of(author),
        name=actor.user.name,
    )
    text = f"{request}\n{receipts.preview(replace(actor, user=author), intents)}"
    return Reply(text, choices=[Choice(say("Confirm"), intents, by_word=False)], chooser_id=author.id)


def _ask_which_dose(actor: Actor, doubt: NotDueYet) -> Reply:
    reminder, last = actor.reminder(doubt.intent.reminder_id), doubt.last
    actor = actor.about(reminder)
    choices = [Choice(wording.label(actor, reminder), [replace(doubt.intent, meant="named")])]
    question = actor.translator.say("Do you mean the next one?")
    extra = LogDose.instead_of(doubt.intent, doubt.intent.taken_at)
    as_extra = Choice(actor.translator.say("An extra dose"), [extra], by_word=False)
    if reminder.medicine and reminder.is_paused:  # The next may be the first after the pause, and must ring.
        passed = takewhile(lambda at: at <= actor.now, timing.times_after(reminder, actor.now - DAY))
        choices = [
            Choice(wording.label(actor, reminder, at), [replace(doubt.intent, due=DueTime(at))])
            for at in [*passed][-1:]
        ]
        paused = f"{wording.title(reminder)} · ⏸ {wording.pause(actor, reminder)}"
        return Reply(
            paragraphs(paused, actor.translator.say("Which do you mean?")), choices=[*choices, as_extra]
        )
    if last and last.state == OccurrenceState.SKIPPED and last.cause != Cause.MOVED:  # A change of mind.
        label = wording.label(actor, reminder, last.due_at)
        choices.insert(0, Choice(label, [Complete(reminder.id, DueTime.of(last))]))
        question = actor.translator.say("Which do you mean?")
    elif last and last.state == OccurrenceState.DONE and reminder.medicine:
        choices.append(as_extra)
    return Reply(paragraphs(lists.record(actor, [last]) if last else "", question), choices=choices)


def _leaves_receipt(actor: Actor, pressed: Outgoing | None, happened: Sequence[events.Event]) -> bool:
    """Returns whether a press under a receipt changed only a setting or a note, so the receipt stays."""
    is_minor = happened and not (actor.this_turn.undoes or events.of_reminders(happened))
    if not (is_minor and pressed and pressed.turn_id):
        return False
    return bool(events.of_reminders(events.of_turn(actor.session, pressed.turn_id)))


def _compose(actor: Actor, reply: Reply, happened: Sequence[events.Event], receipt: str | None) -> Message:
    turn, translator = actor.this_turn, actor.translator
    blocks = [f"🎤 “{turn.text}”" if turn.details.get("heard") else "", reply.text]
    if happened:
        blocks.append(receipt or receipts.receipt(actor, happened))
    elif reply.may_claim_a_change:
        blocks.append(translator.say("No reminders changed."))
    choices = [*reply.choices, *(() if reply.chooser_id else _choices_under_receipt(actor, happened))]
    buttons = questions.leave_open(actor, reply, choices[:9])  # A button's number has one digit.
    buttons += [*_buttons_under_receipt(actor, happened), *map(list, reply.buttons)]
    if happened and not turn.undoes:
        buttons.append([Button(translator.say("Undo"), f"/undo {turn.id}")])
    elif choices:
        buttons.append([Button(translator.say("Never mind"), f"/pick {turn.id} 0")])
    text = paragraphs(*blocks) or translator.say("No reminders changed.")
    reply_to = turn.message_id if actor.chat.is_group else None
    return Message(text, buttons, turn.details.get("topic"), reply_to, file_name=reply.file_name)


def _say(
    actor: Actor,
    message: Message,
    happened: Sequence[events.Event],
    replaces: int | None = None,
    about: int | None = None,
    credential: str | None = None,
) -> None:
    """Queues a reply. The row notes the reminder that the message is about, so that a reply can mean "it"."""
    kept = [event.reminder_id for event in events.of_reminders(happened) if not event.removed]
    outbox.queue(
        actor.session,
        actor.chat.id,
        OutboxKind.SAY,
        payload={"message": message.to_json(), "replaces": replaces, "credential": credential},
        turn_id=actor.this_turn.id,
        reminder_id=kept[0] if len(kept) == 1 else about,
    )


def _tell_privately(actor: Actor, happened: Sequence[events.Event]) -> None:
    """Sends to the user's private chat the receipt of what they asked in a group but belongs there."""
    chat = actor.chat.is_group and people.find_chat(actor.session, actor.chat.channel, actor.user.id)
    if not chat:
        return
    if own := receipts.in_chat(actor, chat.id, happened):
        in_private = replace(actor, chat=chat)
        _say(in_private, Message(receipts.receipt(in_private, own)), own)


def _choices_under_receipt(actor: Actor, happened: Sequence[events.Event]) -> list[Choice]:
    if actor.this_turn.undoes:
        return []
    offers = [*_home_time(actor, happened), *_other_times(actor, happened), *_tablets(actor, happened)]
    offers += _repeats(actor, happened)
    return offers[:MOST_CHOICES]


def _buttons_under_receipt(actor: Actor, happened: Sequence[events.Event]) -> list[list[Button]]:
    short = [one for event, one in _shown(actor, happened) if receipts.used_up(actor, event, one)]
    rows = [[wording.make_up_button(actor, one, named=len(short) > 1)] for one in short[:MOST_NAMED]]
    if receipts.assumes_zone(actor, happened):
        rows.append([Button(actor.translator.say("That zone is right"), "/keepzone")])
    return rows


def _shown(
    actor: Actor, happened: Sequence[events.Event]
) -> Iterator[tuple[events.ReminderChanged, Reminder]]:
    """Yields the receipt's entries about this chat's or managed reminders, unless they are cancelled."""
    for event in events.of_reminders(happened)[: receipts.MOST_ENTRIES]:
        reminder = reminders.get(actor.session, event.reminder_id)
        is_managed = reminder and actor.share_of(reminder) and cabinet.may_count(actor, reminder)
        if reminder and (reminder.chat is actor.chat or is_managed) and not reminder.cancelled_at:
            yield event, reminder


def _home_time(actor: Actor, happened: Sequence[events.Event]) -> Iterator[Choice]:
    """Offers to keep on the old zone's clock the reminders that travel has moved, or will move."""
    home, moving = actor.zone.key, list[int]()
    for event in happened:
        if isinstance(event, events.TripChanged) and (trip := trips.get(actor.session, event.trip_id)):
            home = trip.home or home
            moving = list(reminders.routine_ids(actor.session, actor.chat.id))
    if not moving and events.SettingChanged("zone") in happened:
        for changed in receipts.in_chat(actor, actor.chat.id, happened):
            if changed.old_zone:
                home = changed.old_zone
                moving.append(changed.reminder_id)
    say, intents = actor.translator.say, [KeepInZone(key, ZoneInfo(home)) for key in moving]
    if moving:
        yield Choice(say("Keep them on {zone} time", zone=home), intents, by_word=False)
    for intent in intents if 1 < len(moving) <= MOST_NAMED else ():
        text = wording.short(actor.reminder(intent.reminder_id), 28)
        yield Choice(say("Only {text} on home time", text=text), [intent], by_word=False)


def _other_times(actor: Actor, happened: Sequence[events.Event]) -> Iterator[Choice]:
    """Offers another time for the next dose, where a move has left an unusual gap before it."""
    translator = actor.translator
    for event, reminder in _shown(actor, happened):
        gap = gaps.unusual(actor, reminder) if events.Happened.MOVED in event.what else None
        if gap and gap.other:
            label = translator.say(
                "{text} · {when} instead, {gap} after",
                text=wording.short(reminder, 20),
                when=translator.brief(gap.other, actor.now),
                gap=translator.rough_duration(gap.other - gap.last),
            )
            yield Choice(label, [ChooseNextTime(reminder.id, gap.other, gap.next)], by_word=False)


def _tablets(actor: Actor, happened: Sequence[events.Event]) -> Iterator[Choice]:
    """Offers the answers to "Have the tablets changed too?"."""
    for event, reminder in _shown(actor, happened):
        if receipts.CHANGES_THE_DOSE & set(event.what) and reminder.medicine:
            dose = supply.newest_dosage(reminder)
            if supply.tablets_in_doubt(cabinet.stocks_seen(actor, reminder), dose):
                say, new = actor.translator.say, KeepTablets(reminder.id, dose.strength or "")
                yield Choice(say("Same tablets"), [KeepTablets(reminder.id)], by_word=False)
                yield Choice(say("New tablets"), [new], by_word=False)
                return


def _repeats(actor: Actor, happened: Sequence[events.Event]) -> Iterator[Choice]:
    """Offers to repeat a dose or a birthday that has been set for once only."""
    say = actor.translator.say
    new = [one for event, one in _shown(actor, happened) if events.Happened.SET in event.what]
    once = [one for one in new if one.kind == ReminderKind.PLAIN and not one.rule]
    if daily := [Repeat(one.id, "FREQ=DAILY") for one in once if one.medicine]:
        yield Choice(say("Every day"), daily, by_word=False)
    if yearly := [Repeat(one.id, "FREQ=YEARLY") for one in once if YEARLY.search(one.text)]:
        yield Choice(say("Every year"), yearly, by_word=False)
