"""The record of doses: a month as a grid, correcting one dose, and the files for a doctor."""

from calendar import Calendar
from collections import defaultdict
from dataclasses import replace
from datetime import date
from typing import Any

from babel.dates import format_date, format_skeleton

from reminderd.actions.doses import Annotate, MarkDose, checked_past
from reminderd.actions.occurrences import DueTime
from reminderd.core import doses, readings
from reminderd.core.actor import Actor
from reminderd.core.doses import Mark
from reminderd.core.intents import Intent
from reminderd.readers.handlers.record import USUAL_DAYS, Excerpt, for_doctor
from reminderd.store.tables import Occurrence
from reminderd.text.language import Refusal
from reminderd.transfer.spreadsheet_export import dose_table
from reminderd.views import days, history, reports, wording
from reminderd.web import previews
from reminderd.web.fields import Form
from reminderd.web.visits import Change, Download, Visit
from reminderd.when.instants import DAY, localize, wall_time

MOST_NOTED = 100
WORST_FIRST = ("unmarked", "skipped", "extra", "late", "done", "paused")


def page(visit: Visit, period: Form | None = None) -> str:
    """Shows the month of a day, and that day's doses."""
    actor, locale = visit.actor, visit.actor.translator.locale
    day = min(Form(visit.query).day("day") or actor.today, actor.today)
    first = day.replace(day=1)
    last = (first + 31 * DAY).replace(day=1) - DAY
    rows, by_day = _excerpt(actor, first, last).rows(), defaultdict(list)
    noted = [
        (row, wording.dose(row), said) for row in reversed(rows) if (said := wording.remarks(actor, row))
    ]
    for row in rows:
        by_day[actor.day_of(row.due_at)].append(row)
    weeks = Calendar(locale.first_week_day).monthdatescalendar(day.year, day.month)
    paged = visit.paged(by_day.get(day, []))
    since, until = (
        (first, last) if last < actor.today else (actor.today - (USUAL_DAYS - 1) * DAY, actor.today)
    )
    return visit.page(
        "record",
        since=days.edges(actor, first, last)[0],
        day=day,
        month=format_skeleton("yMMMM", day, locale=locale),
        earlier=first - DAY,
        later=last < actor.today and last + DAY,
        weekdays=[
            (format_date(each, "EEEEEE", locale), format_date(each, "EEEE", locale)) for each in weeks[0]
        ],
        weeks=weeks,
        cells={each: _cell(own) for each, own in by_day.items()},
        legend=reports.legend(actor.translator),
        paged=paged,
        noted=noted[:MOST_NOTED],
        doses=[(row, wording.dose(row), reports.mark_of(row), _status(actor, row)) for row in paged.items],
        totals=[
            (history.title(own), history.counts(actor, own)) for own in history.by_reminder(rows).values()
        ],
        form=period or Form({"first": since.isoformat(), "last": until.isoformat()}),
    )


def download(visit: Visit) -> str | Download:
    actor, form = visit.actor, Form(visit.query)
    form.require("first", "last")
    first, last = form.day("first"), form.day("last")
    with form.checking("last"):
        if first and last and last < first:
            raise Refusal("The last day is before the first.")
        if first and last:
            excerpt, name = _excerpt(actor, first, last), f"doses-{first}-{last}.{visit.query['ending']}"
            if name.endswith(".csv"):
                return Download(name, dose_table(actor, excerpt.rows()).encode(errors="replace"))
            return Download(
                name, reports.compose(actor, excerpt.reminders, excerpt.start, excerpt.end, "pdf")
            )
    return page(visit, form)


def dose_page(visit: Visit, form: Form | None = None) -> str:
    actor, row = visit.actor, _row(visit)
    at = f"{wall_time(min(doses.time_of(row), actor.now), actor.zone):%Y-%m-%dT%H:%M}"
    form = form or Form.starting_with(
        {"mark": doses.mark_of(row), "at": at, "amount": doses.amount_of(row) or ""}
        | {"reading": readings.written(row.reading), "comment": row.comment or ""}
    )
    day = actor.day_of(row.due_at)
    return visit.page(
        "dose", row=row, day=day, label=wording.dose(row), status=_status(actor, row), form=form
    )


def correct(visit: Visit, form: Form) -> str | Change:
    actor, row = visit.actor, _row(visit)
    marking = MarkDose(row.reminder_id, DueTime.of(row), Mark(form.choice("mark", list(Mark))))
    if marking.mark is Mark.DONE:
        form.require("at")
        wall = form.moment("at") if form.has_changed("at", "mark") else None
        amount = form.text("amount") or "all" if form.has_changed("amount") else None
        with form.checking("at"):
            marking = replace(
                marking, at=checked_past(actor, wall and localize(wall, actor.zone)), amount=amount
            )
    intents: list[Intent] = [marking]
    if form.has_changed("reading", "comment") and (marking.mark is Mark.DONE or not doses.is_logged(row)):
        intents = intents if form.has_changed("mark", "at", "amount") else []
        intents.append(Annotate(row.reminder_id, DueTime.of(row), replaces=True, **_remarks_in(form)))
    with form.checking("amount" if marking.amount else "mark"):
        if not form.errors:
            previews.rehearse(actor, intents)
    return dose_page(visit, form) if form.errors else Change(intents)


def _remarks_in(form: Form) -> dict[str, Any]:
    """Returns a form's note and reading, as the fields of an answer."""
    found: dict[str, Any] = {}
    with form.checking("comment"):
        found["comment"] = readings.checked_note(form.text("comment"))
    with form.checking("reading"):
        found["reading"] = readings.parse(form.text("reading")) if form.text("reading") else ()
    return found


def _excerpt(actor: Actor, first: date, last: date) -> Excerpt:
    return Excerpt(actor, for_doctor(actor), *days.edges(actor, first, last))


def _row(visit: Visit) -> Occurrence:
    return visit.actor.occurrence(visit.reminder(), visit.number("row"))


def _cell(rows: list[Occurrence]) -> tuple[str, int, int]:
    """Returns a day's worst mark, how many of its doses were taken, and how many it had."""
    return (
        min(map(reports.mark_of, rows), key=WORST_FIRST.index),
        doses.count_marks(doses.owed(rows))[Mark.DONE],
        len(doses.owed(rows)),
    )


def _status(actor: Actor, row: Occurrence) -> str:
    return (
        " · ".join([actor.translator.say("Not marked"), *wording.remarks(actor, row)])
        if doses.mark_of(row) is Mark.UNMARKED
        else wording.answer(actor, row)
    )
