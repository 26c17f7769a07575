"""What Claude is told: the conversation so far, the facts around the new message, and rows in words."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import groupby
from json import dumps

from reminderd.actions.notes import PREFERENCES_NOTE
from reminderd.care import linking
from reminderd.core import doses, events, limits, record, sharing, timing
from reminderd.core.actor import Actor, name_of
from reminderd.core.messages import shorten
from reminderd.dialogue import subject
from reminderd.medicines import cabinet, ceilings, supply
from reminderd.store import holds, inbox, notes, occurrences, reminders, trips, versions
from reminderd.store import medicines as stored
from reminderd.store.reminders import Outline
from reminderd.store.shapes import Json
from reminderd.store.tables import (
    Link,
    Occurrence,
    OccurrenceState,
    Outgoing,
    Reminder,
    ReminderStatus,
    Stock,
    Turn,
)
from reminderd.views import lists, medicine_list, stages, wording
from reminderd.when.dosage import Dosage
from reminderd.when.instants import SECOND
from reminderd.when.quantities import Quantity, plain

HISTORY_LENGTH = 1_500  # Of each message.
HISTORY_TURNS = 10
HISTORY_AGE = timedelta(days=1)
RANG_SHOWN = 10
NEAREST_SHOWN = 10
NAMED_SHOWN = 8
MEDICINES_SHOWN = 30  # Their reminders.
SHARED_SHOWN = 30
CALENDAR_DAYS = 15
WEEKS = ("This week", "Next week", "The week after")
MOST_SKIPS = 5
WITHHELD = "(text from a forward: list_reminders shows it)"
STATES: dict[str, str] = {
    OccurrenceState.OPEN: "not marked done",
    OccurrenceState.MISSED: "never marked done",
    OccurrenceState.WAITING: "snoozed or moved",
}


def conversation(actor: Actor, files: list[Json]) -> tuple[list[Json], bool, set[int]]:
    """Returns the messages for Claude, whether they hold outside content, and the reminder ids in them."""
    turn, earlier = actor.this_turn, earlier_turns(actor)
    replied_to = subject.replied_to(actor)
    about = _reminder_behind(actor, replied_to)
    untrusted = any(map(subject.has_outside_content, [*earlier, turn])) or bool(about and is_quoted(about))

    def is_withheld(reminder: Reminder) -> bool:
        # One old forward in the list would otherwise make every change need confirming.
        return is_quoted(reminder) and not untrusted

    current = lists.outlines(actor)
    shared = shared_with(actor)
    listed = [*_worth_showing(actor, current, earlier, about), *shared[:SHARED_SHOWN]]
    listed = list(dict.fromkeys(listed))
    rang = [row for row, at in subject.rang(actor).items() if actor.now - at <= HISTORY_AGE][:RANG_SHOWN]
    facts = [
        _sent(actor, turn),
        *_calendar(actor),
        *_habits(actor),
        *_linked_people(actor),
        *(reminder_line(actor, reminder, withheld=is_withheld(reminder)) for reminder in listed),
        _rest(len({one.id for one in (*current, *shared)} - {one.id for one in listed})),
        *medicine_lines(actor, listed),
        *(f"Lately: {occurrence_line(actor, row, withheld=is_withheld(row.reminder))}" for row in rang),
    ]
    if answered := subject.shown_in(actor, replied_to):
        facts += (
            f"It replies to: {occurrence_line(actor, row, withheld=is_withheld(row.reminder))}"
            for row in answered
        )
    elif about:
        facts.append(f"It replies to the receipt of reminder {about.id}.")
    messages: list[Json] = []
    for past in earlier:
        words = _in_context([_sent(actor, past)], past)
        messages.append({"role": "user", "content": words[:HISTORY_LENGTH]})
        messages.append({"role": "assistant", "content": (past.reply or "")[:HISTORY_LENGTH]})
    messages.append({"role": "user", "content": [*files, {"type": "text", "text": _in_context(facts, turn)}]})
    return messages, untrusted, {row.id for row in listed} | {row.reminder_id for row in [*rang, *answered]}


def earlier_turns(actor: Actor) -> list[Turn]:
    """Returns the turns of this chat that Claude sees, oldest first.

    One that it has refused would be refused again. After two in a row, the cause may be an earlier one.
    """
    turns = inbox.conversation(actor.session, actor.this_turn, actor.now - HISTORY_AGE, HISTORY_TURNS)
    refused = [place for place, turn in enumerate(turns) if turn.details.get("refused")]
    start = max((place for place in refused if place - 1 in refused), default=0)
    return [turn for turn in turns[start:] if not turn.details.get("refused")]


def shared_with(actor: Actor) -> list[Reminder]:
    """Returns what the people whom the user looks after share with them, the unanswered first."""
    links = linking.links_as(actor, carer=True)
    found = [one for link in links for one in linking.shared_through(actor, link) if not one.cancelled_at]
    waiting = [one for one in found if record.unanswered(actor.session, one)]
    return list(dict.fromkeys([*waiting, *(one for one in found if one.status in reminders.UNFINISHED)]))


def lacks_catalogue(actor: Actor) -> bool:
    """Returns whether the user will get the program's words in English, which is not their language."""
    return actor.translator.wanted.language != actor.translator.locale.language


def changed_by(actor: Actor, turn: Turn, since_entry: int = 0) -> list[events.ReminderChanged]:
    return events.of_reminders(events.of_turn(actor.session, turn.id, since_entry=since_entry))


def is_quoted(reminder: Reminder) -> bool:
    """Returns whether a reminder's text may be someone else's, word for word."""
    return bool(reminder.origin.get("quoted"))


def _reminder_behind(actor: Actor, sent: Outgoing | None) -> Reminder | None:
    """Returns the reminder that a message of the bot's was about, if the user can still see it."""
    reminder = reminders.get(actor.session, sent.reminder_id) if sent and sent.reminder_id else None
    return reminder if reminder and actor.can_see(reminder) else None


def _worth_showing(
    actor: Actor, current: list[Outline | Reminder], earlier: list[Turn], about: Reminder | None
) -> list[Reminder]:
    """Picks the reminders to list: the nearest, the medicines, and any that are named or just spoken of."""
    text = actor.this_turn.text.casefold()
    numbers = set(re.findall(r"#(\d+)", text))
    named = [
        reminder
        for reminder in current[NEAREST_SHOWN:]
        if str(reminder.id) in numbers
        or any(word in text for word in re.findall(r"\w{4,}", reminder.text[:100].casefold()))
    ]
    named.sort(key=lambda reminder: str(reminder.id) not in numbers)
    changed = [event.reminder_id for turn in earlier[-3:] for event in changed_by(actor, turn)]
    recent = [row for row in current if row.id in changed[-NAMED_SHOWN:]]
    replied_to = [about] if about else []
    medicines = list(filter(doses.is_medicine, current))[:MEDICINES_SHOWN]
    picked = [*current[:NEAREST_SHOWN], *medicines, *named[:NAMED_SHOWN], *recent]
    return [*reminders.with_ids(actor.session, [one.id for one in picked]), *replied_to]


def _rest(count: int) -> str:
    return f"{count} more reminders are not shown: use list_reminders." if count else "No other reminders."


def _calendar(actor: Actor) -> list[str]:
    days = [actor.today + timedelta(days=ahead) for ahead in range(CALENDAR_DAYS)]
    weeks = groupby(days, lambda day: (day - actor.today).days - day.weekday())
    return [
        f"{name}: {', '.join(f'{day:%a %F}' for day in week)}"
        for name, (_, week) in zip(WEEKS, weeks, strict=False)
    ]


def _sent(actor: Actor, turn: Turn) -> str:
    sender = f" by {quoted(turn.user.name)} in a group" if actor.chat.is_group else ""
    return f"Sent {stamp(actor, turn.sent_at)}{sender}"


def _habits(actor: Actor) -> list[str]:
    context = actor.context
    times = ", ".join(f"{part} {at:%H:%M}" for part, at in vars(context.times).items() if at)
    lines = [
        f"Language {actor.translator.language}; country {context.country or 'unknown'}; defaults: {times}"
    ]
    if lacks_catalogue(actor):
        lines.append(
            "Receipts are in English, so with each change write one sentence of it in that language."
        )
    if note := notes.find(actor.session, actor.chat.id, PREFERENCES_NOTE):
        lines.append(f"{PREFERENCES_NOTE}: {dumps(note.text, ensure_ascii=False)}")
    if (until := holds.until(actor.session, actor.chat, actor.user.id)) and until > actor.now + SECOND:
        lines.append(f"All reminders are held until {stamp(actor, until)}")
    for trip in [] if actor.chat.is_group else trips.of_user(actor.session, actor.user.id):
        lines.append(
            f"Trip to {trip.zone} from {trip.first_day} to {trip.last_day}: "
            "give it as timezone for a one-off then"
        )
    return lines


def _linked_people(actor: Actor) -> list[str]:
    lines = [
        f"The user's carer: {quoted(name_of(link.carer))}{_terms(link)}"
        for link in linking.links_as(actor, carer=False)
    ]
    for link in linking.links_as(actor, carer=True):
        theirs = actor.now.astimezone(replace(actor, person=link.person).zone)
        clock = "" if link.suspended else f", on whose clock it is {theirs:%a %FT%R}"
        lines.append(f"The user looks after {quoted(name_of(link.person))}{clock}{_terms(link)}")
        if not link.suspended and sharing.is_partial(replace(actor, person=link.person)):
            lines.append("The view of their medicines is partial: say so, and never that they are all.")
    if found := stored.dependants(actor.session, actor.chat.id):
        lines.append(
            f"Dependants, who have no account: {', '.join(map(quoted, found))}. Their medicines are not "
            "among the user's own. Give a name as person to show one's. If a dose may be of several, ask."
        )
    return lines


def _terms(link: Link) -> str:
    terms = {
        "medicines are shared, later ones too": link.shares_medicines,
        "the carer may manage them": link.may_manage,
        f"daily glance at {link.glance_at}": link.glance_at,
    }
    return "".join(f"; {words}" for words, holds in terms.items() if holds and not link.suspended)


def medicine_lines(actor: Actor, shown: Sequence[Reminder]) -> Iterator[str]:
    """Yields the limits, last dose and stock of these reminders' medicines, as far as the user may see."""
    for medicine, own in medicine_list.by_medicine(list(filter(actor.can_see, shown))).items():
        theirs, session = actor.about(own[0]), actor.session
        seen = [one.id for one in stored.reminders_of(session, medicine) if actor.can_see(one)]
        last, gap = stored.last_taken(session, seen), ceilings.gap_of(medicine)
        most, sees_limits = ceilings.most_of(medicine), any(cabinet.sees_limits(actor, one) for one in own)
        facts = {
            "also called": not theirs.person and ", ".join(map(quoted, medicine.other_names)),
            "gap_hours": sees_limits and gap and f"{gap / timedelta(hours=1):g}",
            "most in 24 hours": sees_limits and most and (most if most.unit else f"{most} doses"),
            "last taken": _local(theirs, doses.time_of(last)) if last else "never",
            "stock": ", ".join(_stock(actor, stock, own[0]) for stock in cabinet.stocks_seen(actor, own[0])),
        }
        yield f"Medicine of reminder {', '.join(str(one.id) for one in own)}{_listed(facts)}"


def _stock(actor: Actor, stock: Stock, reminder: Reminder) -> str:
    left = Quantity(max(supply.balance(actor.session, stock, actor.now)[0], 0), stock.unit)
    used = None if reminder.problem else supply.use_of(actor.session, stock)(supply.next_dosage(reminder))
    strength = f" of {stock.strength}" if stock.strength and not stock.unit else ""
    return f"{left}{strength} (a dose uses {'an unknown amount' if used is None else plain(used)})"


def _name(actor: Actor, reminder: Reminder) -> str:
    return reminder.medicine.name if reminder.medicine and not actor.person else cabinet.name_of(reminder)


def _dose(reminder: Reminder) -> str:
    dose = Dosage() if reminder.problem else supply.next_dosage(reminder)
    fields = {
        "quantity": dose.quantity and plain(dose.quantity),
        "unit": dose.unit,
        "strength": dose.strength,
    }
    return ", ".join(f"{name} {value}" for name, value in fields.items() if value)


def _listed(facts: Mapping[str, object]) -> str:
    return "".join(f"; {name} {value}" for name, value in facts.items() if value)


def _in_context(facts: list[str], turn: Turn) -> str:
    details, text = turn.details, turn.text
    if text.startswith("/pick "):
        facts.append("The user pressed one of the buttons.")
        text = ""
    elif details.get("edited"):
        facts.append("This is an edit. What the first version changed has been taken back.")
    if details.get("quoted"):
        facts.append(f"It replies to someone's message: {quoted(details['quoted'], 1_000)}")
    if "attachment" in details:
        facts.append(f"It came with an attachment ({details['attachment']['kind']})")
    if details.get("forwarded"):
        facts.append(f"The user forwarded this, and did not write it: {quoted(text, 4_000)}")
        text = ""
    return "\n".join(["<context>", *facts, "</context>", text]).strip()


def stamp(actor: Actor, instant: datetime) -> str:
    local = instant.astimezone(actor.zone)
    return f"{local.isoformat(timespec='seconds')} ({local:%A}, {actor.zone.key})"


def quoted(text: str, width: int = 200) -> str:
    return dumps(shorten(text, width), ensure_ascii=False).replace("<", "\\u003c")


def reminder_line(actor: Actor, reminder: Reminder, *, withheld: bool = False) -> str:
    actor = actor.about(reminder)
    waiting = record.unanswered(actor.session, reminder)
    is_overdue = waiting and reminder.status == ReminderStatus.DONE
    nag = reminder.nag_seconds
    facts = {
        "for": actor.person and quoted(name_of(actor.person)),
        "next": reminder.due_at and not reminder.is_paused and _local(actor, reminder.due_at),
        "rang and not marked done:": waiting and _local(actor, waiting.due_at),
        **(_series_facts(actor, reminder) if reminder.rule and not reminder.problem else {}),
        "medicine": reminder.medicine and not withheld and quoted(_name(actor, reminder)),
        "for the dependant": not withheld and reminder.dependant and quoted(reminder.dependant),
        "next dose:": reminder.medicine and _dose(reminder),
        "resumes": (until := timing.paused_until(reminder)) and _local(actor, until),
        "kept on the clock of": reminder.timezone != actor.zone.key and reminder.timezone,
        "nag_minutes": nag and f"{nag / 60:g}, at most {limits.NAGS} times",
        "warn_minutes": ", ".join(f"{seconds / 60:g}" for seconds in reminder.warnings),
        "set by": actor.chat.is_group and quoted(reminder.user.name),
    }
    text = WITHHELD if withheld else quoted(reminder.text)
    status = "nothing more due" if reminder.status == ReminderStatus.DONE else reminder.status
    status = "as needed" if doses.is_as_needed(reminder) and not reminder.cancelled_at else status
    return f"Reminder {reminder.id} {text}: {'overdue' if is_overdue else status}{_listed(facts)}"


def occurrence_line(actor: Actor, occurrence: Occurrence, *, withheld: bool = False) -> str:
    actor = actor.about(occurrence.reminder)
    moments = {"sent": occurrence.sent_at, "answered": occurrence.answered_at, "rings": occurrence.ring_at}
    moments["taken"] = occurrence.taken_at
    listed = "".join(f"; {name} {_local(actor, at)}" for name, at in moments.items() if at)
    note = occurrence.comment and not withheld and quoted(occurrence.comment)
    cause = (doses.is_extra(occurrence) or doses.is_paused(occurrence)) and occurrence.cause
    listed += _listed({"as": cause, "reading": occurrence.reading, "comment": note})
    return (
        f"Reminder {occurrence.reminder_id} {WITHHELD if withheld else quoted(wording.dose(occurrence))} due "
        f"{_local(actor, occurrence.due_at)}: {STATES.get(occurrence.state, occurrence.state)}{listed}"
    )


def _series_facts(actor: Actor, reminder: Reminder) -> dict[str, object]:
    """Describes a series to Claude.

    The rule comes without its end, since a COUNT from the start would be taken for what is left.
    """
    course = timing.remainder_of(reminder)
    left = timing.count_left(reminder, occurrences.live_of(actor.session, reminder))
    version = versions.version_of(reminder)
    total, last = version.total, version.plan.last
    ranges = [span for span in version.unpaused.silences if span.end > actor.now]
    return {
        "repeat": course.times.rule,
        "at": len(course.times.clocks) > 1 and ", ".join(f"{at:%H:%M}" for at in course.times.clocks[:24]),
        "times left": left is not None and f"{left} of {total}",
        "last": last and _local(actor, last),
        "stages": " ".join(stages.lines(actor, reminder)),
        "taken out:": _some(_taken_out(actor, reminder)),
        "silent": _some([f"{_local(actor, start)} up to {_local(actor, end)}" for start, end, _ in ranges]),
    }


def _taken_out(actor: Actor, reminder: Reminder) -> list[str]:
    """Says what became of each time to come that will not ring as planned."""
    fates = {at: "skipped" for at in versions.plan_of(reminder).skipped if at > actor.now}
    for row in occurrences.around(actor.session, reminder.id, actor.now) if reminder.ahead else ():
        fates |= {row.due_at: _fate(actor, row)} if row.serial in reminder.ahead else {}
    return [f"{_local(actor, at)} {fate}" for at, fate in sorted(fates.items())]


def _fate(actor: Actor, row: Occurrence) -> str:
    if row.state == OccurrenceState.DONE:
        return "done early"
    if row.state == OccurrenceState.SKIPPED:
        return "skipped"
    return f"moved to {_local(actor, record.shown_at(row))}"


def _some(items: list[str]) -> str:
    more = len(items) - MOST_SKIPS
    return ", ".join(items[:MOST_SKIPS]) + (f" and {more} more" if more > 0 else "")


def _local(actor: Actor, instant: datetime) -> str:
    local = instant.astimezone(actor.zone)
    return f"{local.isoformat(timespec='seconds')} ({local:%a})"
