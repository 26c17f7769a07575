"""Turns a button's data into intents. The data holds ids, and no reader of English sees it.

Messages that were sent long ago still have their buttons, so a form that is here must stay.
"""

import re
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from functools import partial

from reminderd.actions import notes
from reminderd.actions.accounts import ConfirmAccess, Forget
from reminderd.actions.doses import MarkDose
from reminderd.actions.invitations import DeclineInvitation
from reminderd.actions.occurrences import Complete, DueTime, Skip, Snooze
from reminderd.actions.pauses import MakeUp, Pause, Resume
from reminderd.actions.preferences import SetPreference
from reminderd.actions.reminders import Cancel
from reminderd.actions.undo import CloseQuestion, Undo
from reminderd.care.linking import USUAL_DELAY, AcceptInvitation, EndLink, cared_for
from reminderd.care.terms import EndTerms, SetGlance, ShareMedicines
from reminderd.core import doses
from reminderd.core.actor import LARGEST_ID, Actor
from reminderd.core.doses import Mark
from reminderd.core.intents import Intent
from reminderd.dialogue import questions, subject
from reminderd.dialogue.reply import Reply, do
from reminderd.readers.english.frames import Frame
from reminderd.readers.handlers import account, answers, changes, pages, record, responses, stays, stock
from reminderd.readers.which_dose import OneTime
from reminderd.store import outbox
from reminderd.store.tables import Occurrence, OccurrenceState
from reminderd.text.language import Refusal
from reminderd.views import glance, history, mishaps
from reminderd.when.grammar.parser import read_request

ID = r"(\d{1,10})"
ROW = rf"{ID}\.{ID}"  # A reminder, and one of its occurrences.
SNOOZES = {"10 min": timedelta(minutes=10), "1 h": timedelta(hours=1)}
ROUND_MARKS: dict[object, Mark] = {"done": Mark.DONE, "on time": Mark.DONE, "skip": Mark.SKIPPED}
ON_ONE_ID: dict[str, Callable[[int], Intent]] = {
    "cancel": Cancel,
    "pause": Pause,
    "resume": Resume,
    "makeup": MakeUp,
    "undo": Undo,
    "care accept": AcceptInvitation,
    "care decline": DeclineInvitation,
    "care end": EndLink,
    "care share": partial(ShareMedicines, delay=USUAL_DELAY),
    "care manage": partial(ShareMedicines, manage=True),
    "care unshare": EndTerms,
    "care unmanage": partial(EndTerms, only_managing=True),
    "care daily": SetGlance,
    "care daily off": partial(SetGlance, at=None),
}


def read(actor: Actor) -> Reply | None:
    """Returns the reply to a button's data, which can also be typed. None for any other message."""
    for form, press in FORMS.items():
        if found := re.fullmatch(form, actor.this_turn.text.strip()):
            return press(actor, *(int(part) if part.isdecimal() else part for part in found.groups() if part))
    return None


def _answer(actor: Actor, verb: str, reminder_id: int, row_id: int) -> Reply:
    due = DueTime.of(_row(actor, reminder_id, row_id))
    return do(Complete(reminder_id, due, "perhaps") if verb == "done" else Skip(reminder_id, due))


def _answer_ahead(actor: Actor, verb: str, reminder_id: int, timestamp: int) -> Reply:
    due = DueTime(datetime.fromtimestamp(timestamp, UTC))
    return do(Complete(reminder_id, due) if verb == "done" else Skip(reminder_id, due))


def _snooze(actor: Actor, reminder_id: int, row_id: int, when: str | int = "10 min") -> Reply:
    return _snooze_all(actor, [_row(actor, reminder_id, row_id)], when)


def _snooze_all(actor: Actor, rows: list[Occurrence], when: str | int) -> Reply:
    row = rows[0]
    actor, is_snoozed = actor.about(row.reminder), row.state == OccurrenceState.WAITING and row.answered_at
    if is_snoozed and row.ring_at and "press" in actor.this_turn.details:  # Its ring has yet to be updated.
        raise Refusal("That one is already snoozed until {when}.", when=actor.translator.moment(row.ring_at))
    if length := SNOOZES.get(str(when)):
        until = actor.now.replace(microsecond=0) + length
        return do(*(Snooze(row.reminder_id, DueTime.of(row), until) for row in rows))
    return answers.put_off_all(
        actor, list(map(OneTime.of, rows)), f"{when} min" if isinstance(when, int) else when
    )


def _answer_round(actor: Actor, key: int, timestamp: int, how: str | int) -> Reply:
    """Answers what is left of the doses that one message showed. A dose that is marked stays as it is."""
    sent = outbox.get(actor.session, key) if key <= LARGEST_ID else None
    is_known = sent and sent.chat_id == actor.chat.id and outbox.is_round(sent)
    if not (sent and is_known and outbox.handle_of(sent) == f"{key}@{timestamp}"):
        raise Refusal("That message is no longer on record.")
    if not (rows := subject.left_of(actor, sent)):
        raise Refusal("Nothing in that message is left to answer.")
    if mark := ROUND_MARKS.get(how):
        marking = partial(MarkDose, mark=mark, catches_up=how == "on time", keeps_mark=True)
        return do(*(marking(row.reminder_id, DueTime.of(row)) for row in rows))
    return _snooze_all(actor, [row for row in rows if row.state != OccurrenceState.MISSED] or rows, how)


def _mark(actor: Actor, page: str, reminder_id: int, row_id: int, mark: str) -> Reply:
    """Marks a dose from /history or after a restore, and offers the others that are not marked."""
    row = _row(actor, reminder_id, row_id)
    if doses.mark_of(row) is not Mark.UNMARKED:
        raise Refusal("That one has been marked since.")
    marking = MarkDose(reminder_id, DueTime.of(row), Mark(mark), catches_up=True)
    if page == "restored":
        return Reply.page(mishaps.questions(actor, row)).starting_with(marking)
    actor = actor.about(row.reminder)
    found = record.every_medicine(actor) if doses.is_medicine(row.reminder) else [row.reminder]
    others = [other for other in record.Excerpt.of(actor, found).rows() if other is not row]
    return Reply(buttons=history.buttons(actor, others), intents=[marking])


def _after_restore(actor: Actor, confirms: str = "") -> Reply:
    asking = Reply.page(mishaps.questions(actor, is_confirmed=bool(confirms)))
    if not (confirms or asking.text):
        raise Refusal("That question is no longer open.")
    return asking.starting_with(ConfirmAccess()) if confirms else asking


def _to_do(actor: Actor, turn_id: int) -> Reply:
    """Puts a request that had no time on the to-do list."""
    missing = questions.open_to(actor, actor.earlier_turn(turn_id))["missing_time"] or {}
    reading = read_request(missing.get("text", ""), actor.context)
    if not (task := (reading and reading.task) or missing.get("task")):
        raise Refusal("That question is no longer open.")
    return do(CloseQuestion(turn_id), notes.AddLine(notes.TO_DO, " ".join(task.split())))


def _forget(actor: Actor, turn_id: int) -> Reply:
    asked = actor.earlier_turn(turn_id)
    if asked.user_id != actor.user.id:
        raise Refusal("That question was for someone else.")
    if asked.text.strip().casefold() != "/forget" or actor.now - asked.sent_at > questions.OPEN_FOR:
        raise Refusal("That question is no longer open.")
    return Reply(intents=[Forget()], erased=True)


def _row(actor: Actor, reminder_id: int, row_id: int) -> Occurrence:
    return actor.occurrence(actor.reminder(reminder_id), row_id)


FORMS: dict[str, Callable[..., Reply]] = {
    rf"/(done|skip) {ROW}": _answer,
    rf"/(done|skip) {ID}@{ID}": _answer_ahead,
    rf"/snooze {ROW}(?: (?:for |until |to )?(.+))?": _snooze,
    rf"/round {ID}@{ID} (.+)": _answer_round,
    rf"/(mark|restored) {ROW} (done|skipped)": _mark,
    rf"/paused (list|all|resume|change|stop) {ID}": stays.press,
    r"/paused (keep)": stays.press,
    r"/restored( confirm)?": _after_restore,
    rf"/({'|'.join(ON_ONE_ID)}) {ID}": lambda actor, verb, key: do(ON_ONE_ID[verb](key)),
    rf"/pick {ID} (\d)": lambda actor, key, number: questions.choose(actor, actor.earlier_turn(key), number),
    rf"/when {ID} (.+)": lambda actor, key, when: responses.answer(actor, actor.earlier_turn(key), str(when)),
    rf"/care today {ID}": lambda actor, key: Reply.page(glance.today(actor, cared_for(actor, key))),
    rf"/todo {ID}": _to_do,
    rf"/forget {ID}": _forget,
    # An old list's button must not take what has rung since.
    rf"/overdue (tomorrow) @{ID}": lambda actor, when, at: answers.settle_overdue(
        actor, Frame(when=when), at
    ),
    rf"/overdue clear @{ID}": lambda actor, at: answers.settle_overdue(actor, Frame(), at),
    # The zone that applies now is confirmed, so that an old button cannot take a traveller back.
    r"/keepzone": lambda actor: do(SetPreference("timezone", actor.zone.key)),
    rf"/move {ID}": lambda actor, key: changes.move_to(actor, [actor.reminder(key)], ""),
    rf"/refill {ID}": lambda actor, key: stock.ask_refill(actor, actor.reminder(key)),
    rf"/refill {ID}\.{ID}": lambda actor, key, which: stock.ask_refill(actor, actor.reminder(key), which),
    rf"/show {ID}": lambda actor, key: pages.details(actor, actor.reminder(key)),
    r"/list(?: (\d{1,5}))?": lambda actor, page=1: pages.show_list(actor, Frame(amount=str(page))),
    r"/(overdue)": lambda actor, page: pages.show_page(actor, Frame(how=page)),
    r"/notes (#\d{1,10})": lambda actor, name: account.show_note(actor, Frame(name=name)),
    r"/export (calendar|csv)": lambda actor, kind: account.export(actor, Frame(how=kind)),
}
