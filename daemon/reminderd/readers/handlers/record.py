"""Shows the record of doses: "did I take my pills?", /history and /report."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from reminderd.actions.doses import SendReport
from reminderd.core import doses, limits, readings
from reminderd.core.actor import Actor
from reminderd.core.doses import Mark
from reminderd.core.messages import shorten
from reminderd.dialogue import questions, subject
from reminderd.dialogue.reply import NoTask, Reply, paragraphs
from reminderd.readers import which_dose, which_person, which_reminder
from reminderd.readers.english.frames import Frame
from reminderd.readers.english.references import Which
from reminderd.readers.handlers.registry import handles
from reminderd.store import occurrences, versions
from reminderd.store.tables import Occurrence, Reminder
from reminderd.text.language import Refusal
from reminderd.views import days, history, lists, wording
from reminderd.views.medicines import after_logging
from reminderd.when.grammar.past import Past
from reminderd.when.instants import DAY

USUAL_DAYS = 30
MOST_IN_FULL = 6


@dataclass(frozen=True)
class Excerpt:
    """The record of some reminders over a stretch of time. The actor is on their owner's clock."""

    actor: Actor
    reminders: Sequence[Reminder]
    start: datetime
    end: datetime

    def __post_init__(self) -> None:
        ids, most = [reminder.id for reminder in self.reminders], limits.DOSES_AT_ONCE
        if occurrences.has_more_than(self.actor.session, most, ids, self.start, self.end):
            raise Refusal("I can go through up to {n} doses at once. Name a reminder, or fewer days.", n=most)

    @classmethod
    def of(cls, actor: Actor, found: Sequence[Reminder], past: Past | None = None) -> "Excerpt":
        """Returns the record of the stretch that was named, or else of the past month.

        A clock time stands for the doses due near it.
        """
        past = past or Past(*days.edges(actor, actor.today - (USUAL_DAYS - 1) * DAY, actor.today))
        margin = doses.LATE_AFTER if past.moments else timedelta()
        return cls(actor, found, past.start - margin, past.end + margin)

    def rows(self) -> list[Occurrence]:
        return doses.within(self.actor.session, self.reminders, self.start, self.end, self.actor.now)

    def page(self, left_out: Mark | None = None) -> Reply:
        page = history.page(self.actor, self._some_rows(), self.start, self.end, left_out)
        return Reply.page(page, about=self.reminders[0].id if len(self.reminders) == 1 else None)

    def report(self) -> Reply:
        if len(whose := {reminder.dependant for reminder in self.reminders}) > 1:
            raise Refusal("A report is of one person. Say whose, like: /report {name}", name=max(whose))
        rows = self._some_rows()
        ids = tuple(reminder.id for reminder in self.reminders)
        coming = self.actor.translator.say("The chart, the PDF and the CSV file follow.")
        text = f"{history.totals(self.actor, rows, self.start, self.end)}\n\n{coming}"
        return Reply(text, intents=[SendReport(ids, self.start, self.end)], is_page=True)

    def _some_rows(self) -> list[Occurrence]:
        if not (rows := self.rows()):
            raise NoTask("Nothing like that came due then, so I have no record of it.")
        return rows


@handles("show")
def show_record(actor: Actor, frame: Frame) -> Reply | None:
    """Gives the history or the report. Without a slash, "expense report" may be a task."""
    which, past, found = _asked_about(actor, frame)
    is_repeats = found and all(reminder.rule or doses.is_medicine(reminder) for reminder in found)
    if frame.which.words and not (is_repeats or frame.is_for_the_bot):
        return None
    if not found and which.is_named:
        raise NoTask("I found no reminder like “{words}”.", words=shorten(which.words, 60))
    if not found and (others := which_person.others(actor, "/history" if frame.how else "/report")):
        return Reply(
            paragraphs(actor.translator.say("You have no record of your own."), *others), is_page=True
        )
    if not found:
        raise NoTask("There is no record yet. It is kept for repeats, and for medicines taken as needed.")
    excerpt = Excerpt.of(actor, found, past)
    return excerpt.page() if "history" in (frame.how, frame.name.casefold()) else excerpt.report()


@handles("show")
def look_up(actor: Actor, frame: Frame) -> Reply | None:
    """Answers a question about what was taken: the `last`, `all`, those `missed`, or by default today's."""
    _, past, found = _asked_about(actor, frame)
    today = Past(*days.edges(actor, actor.today, actor.today))
    if past and past.start >= today.end:
        return None  # "What did I have tomorrow?" is about the plan.
    if not found and actor.person:
        raise NoTask("Nothing like that is shared with you.")
    if not found or (frame.how == "last" and not past):
        return _latest(actor, found)
    is_listed = frame.how in ("all", "missed")
    excerpt, stretch = Excerpt.of(actor, found, past if past or is_listed else today), past or today
    rows, is_long = excerpt.rows(), stretch.end - stretch.start > 2 * DAY
    is_recent = stretch.start <= actor.now < stretch.end + DAY * (stretch.start >= today.start)
    if rows and not (is_listed or is_long or len(rows) > MOST_IN_FULL):
        return _in_full(actor, rows)
    if rows or not is_recent or (is_listed and not past):
        return excerpt.page(Mark.DONE if frame.how == "missed" else None)
    latest, say = _latest(actor, found, or_unmarked=True), actor.translator.say
    if not (past or any(doses.is_as_needed(one) or versions.plan_of(one).is_frequent for one in found)):
        return latest
    none = say("None has come due on {day}. This is the latest:", day=actor.translator.date(actor.today))
    none = none if stretch == today else say("None came due then. This is the latest:")
    return replace(latest, text=f"{none}\n\n{latest.text}")


@handles("show")
def not_yet(actor: Actor, frame: Frame) -> Reply | None:
    """Answers "Leo hasn't had his" with the record, and offers to put that right if it says otherwise."""
    _, past, found = _asked_about(actor, frame)
    if not (any(map(doses.is_medicine, found)) and (reply := look_up(actor, frame))):
        return None
    told = which_dose.ToldDose(Mark.UNMARKED, past, None)
    last = [
        one for each in found if not doses.is_as_needed(each) for one in which_dose.told_of(actor, each, told)
    ]
    taken = [one for one in last if one.mark is Mark.DONE and (past or actor.now - one.due.at < DAY / 2)]
    return replace(reply, choices=[questions.labelled(actor, [told.marking(one)]) for one in taken])


@handles("show")
def show_last_ring(actor: Actor, frame: Frame) -> Reply:
    if not (rang := list(subject.rang(actor))):
        raise NoTask("No reminder has rung in the past week.")
    return Reply(lists.record(actor, rang[:1]), about=rang[0].reminder_id)


def every_medicine(actor: Actor) -> list[Reminder]:
    return which_reminder.one_persons(actor, which_reminder.on_record(actor, doses.is_medicine))


def for_doctor(actor: Actor) -> list[Reminder]:
    """Returns one person's medicines and, for an adult, what has readings of their health."""
    of_health = which_reminder.on_record(actor, lambda one: readings.OF_HEALTH.search(one.text))
    chores = (one for one in of_health if not doses.is_medicine(one))
    own = [one for one in chores if one.user is (actor.person or actor.user) and not actor.dependant]
    return [*every_medicine(actor), *(one for one in own if readings.is_for_doctor(actor.session, one))]


def _asked_about(actor: Actor, frame: Frame) -> tuple[Which, Past | None, list[Reminder]]:
    which, past = which_reminder.split_time(actor, frame.which)
    if not which.words:
        return which, past, for_doctor(actor) if frame.verb == "show_record" else every_medicine(actor)
    among = which_reminder.on_record(actor, which_reminder.like_dose(actor, which))
    found = which_reminder.find_medicines(actor, which, among, loosely=True)
    return which, past, found or which_reminder.formerly_for(actor, which, among)


def _latest(actor: Actor, found: Sequence[Reminder], or_unmarked: bool = False) -> Reply:
    """Shows each reminder's last dose that was taken, or else its last."""
    rows = []
    for reminder in found:
        taken = None if or_unmarked else occurrences.last_done(actor.session, reminder.id)
        rows += [taken] if taken else which_dose.recent(actor, reminder, actor.now)[-1:]
    if not rows:
        raise NoTask("Nothing like that has come due lately, so I have no record of it.")
    rows.sort(key=lambda row: row.due_at)
    running = [row for row in rows if doses.is_medicine(row.reminder) and not row.reminder.cancelled_at]
    return _in_full(actor, (running or rows[-1:])[-MOST_IN_FULL:])


def _in_full(actor: Actor, rows: Sequence[Occurrence]) -> Reply:
    only, *others = dict.fromkeys(row.reminder for row in rows)
    lines = [*wording.whose(actor), lists.record(actor, rows)]
    lines += [] if others else after_logging(actor, only, [])
    lines += wording.partial(actor)
    return Reply("\n".join(lines), about=None if others else only.id)
