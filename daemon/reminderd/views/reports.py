"""What a report shows, and having it drawn: as a PDF for a doctor, or as pictures of its chart."""

import asyncio
import base64
import json
import os
import sys
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import date, datetime, time, timedelta
from itertools import accumulate, pairwise
from tempfile import TemporaryDirectory
from typing import Literal, TypedDict

from babel.dates import format_date, format_skeleton

from reminderd.core import doses, readings
from reminderd.core.actor import Actor
from reminderd.core.messages import UNPRINTABLE, shorten
from reminderd.medicines import cabinet
from reminderd.store import reminders, versions
from reminderd.store.tables import Occurrence, Reminder
from reminderd.text.language import Translator
from reminderd.views import history, medicine_list, medicines, plan_changes, units, wording
from reminderd.when.instants import DAY, SECOND, localize, wall_time
from reminderd.when.routines import period_days

Form = Literal["pdf", "pictures", "picture"]  # Pictures are cut to a size that Telegram does not shrink.

DRAWING_SECONDS = 120
# The days side by side, the most days in all, and the most lines of names and marks.
PAPER, PHONE = (31, 372, 900), (16, 96, 120)
MOST_MARKS_IN_A_DAY = 6
MOST_CHANGES = 20
MOST_LISTED = 200
MOST_CURVES = 8


class ChartDay(TypedDict):
    number: int
    weekday: str
    month: str
    is_weekend: bool


class ChartRow(TypedDict):
    name: str
    total: str
    # Each has a label and an entry for each day. These are keys of the legend, or else words to write.
    lines: list[tuple[str, list[str]]]
    changes: list[str]  # For each day, the amount if that is new.


class Curve(TypedDict):
    """One reminder's readings."""

    name: str
    summary: str
    # For each number of a reading: days since the first, and its value.
    lines: list[list[tuple[float, float]]]


class Report(TypedDict):
    """All that is drawn, already in the reader's language."""

    form: Form
    language: str
    title: str
    subtitle: str
    notes: list[str]
    headings: list[str]
    medicines: list[list[list[str]]]  # For each, the lines under each heading. Only a PDF lists them.
    legend: dict[str, str]
    days: list[ChartDay]
    days_in_a_band: int
    rows: list[ChartRow]
    curves: list[Curve]
    remarks: list[str]  # A heading, and the notes on doses. Only a PDF has them.


def compose(actor: Actor, found: Sequence[Reminder], start: datetime, end: datetime, form: Form) -> Report:
    """Returns the report of some reminders. Of a long record the chart has the latest days, and says so."""
    translator, say = actor.translator, actor.translator.say
    rows = doses.within(actor.session, found, start, end, actor.now)
    groups = history.by_reminder(rows)
    last = actor.day_of(min(end - SECOND, max([actor.now, *(row.due_at for row in rows)])))
    first = min(actor.day_of(rows[0].due_at if rows else start), last)
    days_in_a_band, most_days, most_lines = PAPER if form == "pdf" else PHONE
    measured = [each for each, own in groups.items() if any(row.reading for row in own)][:MOST_CURVES]
    only_measured = {each for each in measured if not doses.is_medicine(each)}  # Its curve says it all.
    charted = [row for row in rows if row.reminder not in only_measured]
    fitting, bands = _fitting(actor, charted, most_lines)
    count = min((last - first).days + 1, most_days, bands * days_in_a_band)
    days = [last - timedelta(days=n) for n in reversed(range(count))]
    drawn = history.by_reminder(
        [r for r in charted if r.reminder in fitting and actor.day_of(r.due_at) >= days[0]]
    )
    notes = [
        say("A dose that is not marked may have been taken."),
        *wording.partial(actor, start, on_paper=True),
    ]
    noted = [row for row in rows if row.comment] if form == "pdf" else []
    is_cut = sum(map(len, drawn.values())) < len(charted) or len(noted) > MOST_LISTED
    is_cut |= any(
        row.reading and (actor.day_of(row.due_at) < days[0] or row.reminder not in measured) for row in rows
    )
    notes += [say("The CSV file has more than fits here.")] * is_cut
    listed = (
        [each for each in found if each in groups or _was_running(each, start, end)] if form == "pdf" else []
    )
    listed = sorted(set(listed) - only_measured, key=_order)
    notes += wording.more_reminders(translator, len(listed) - MOST_LISTED)
    name = "" if actor.chat.is_group else (actor.person or actor.user).name
    name = (found[0].dependant if found else "") or name
    title = say("Medicines") if form == "pdf" else say("Doses")
    dates = [format_date(day, "medium", translator.locale) for day in (first if listed else days[0], last)]
    printed = say("Made on {day}", day=format_date(actor.today, "medium", translator.locale))
    return {
        "form": form,
        "language": translator.locale.language,
        "title": _one_line(f"{title} · {name}" if name else title),
        "subtitle": " · ".join([" – ".join(dates), actor.zone.key, *([printed] if listed else [])]),
        "notes": notes,
        "headings": [say("Medicine"), say("Times"), say("Start and changes"), say("In this period")],
        "medicines": [_medicine(actor, each, groups.get(each, []), start) for each in listed[:MOST_LISTED]],
        "legend": legend(translator) | {"changed": say("New amount")},
        "days": [_chart_day(actor, day) for day in days],
        "days_in_a_band": days_in_a_band,
        "rows": [_chart_row(actor, drawn[each], days) for each in sorted(drawn, key=_order)],
        "curves": [curve for each in measured if (curve := _curve(actor, groups[each], days))],
        "remarks": [say("Notes"), *(_remark(actor, row) for row in noted[-MOST_LISTED:])] if noted else [],
    }


def legend(translator: Translator) -> dict[str, str]:
    """Returns the words for each result of `mark_of`."""
    say = translator.say
    return {
        "done": say("Taken"),
        "late": say("Over 1 h late"),
        "skipped": say("Skipped"),
        "unmarked": say("Not marked"),
        "extra": say("Extra"),
        "paused": say("Paused"),
    }


def mark_of(row: Occurrence) -> str:
    if doses.is_extra(row) or doses.is_paused(row):
        return "extra" if doses.is_extra(row) else "paused"
    return "late" if doses.is_late(row) else doses.mark_of(row)


async def draw(*shown: Report) -> list[list[bytes]]:
    """Returns each report's files. Another process draws them, which costs this one no time or memory."""
    with TemporaryDirectory() as folder:  # With a new cache, fonts that were installed since are found.
        kept = {name: os.environ[name] for name in ("HOME", "PATH", "PYTHONPATH") if name in os.environ}
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", "reminderd.views.drawing"),
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.PIPE,
            cwd=folder,
            env=kept | {"MPLCONFIGDIR": folder, "OPENBLAS_NUM_THREADS": "1"},
        )
        try:
            async with asyncio.timeout(DRAWING_SECONDS):
                files, complaint = await process.communicate(json.dumps(shown).encode())
        finally:
            if process.returncode is None:
                process.kill()
    if process.returncode:
        cause = complaint.decode(errors="replace").strip().rpartition("\n")[2].partition(":")[0]
        raise OSError(f"drawing the chart failed ({cause or process.returncode})")
    return [list(map(base64.b64decode, own)) for own in json.loads(files)]


def _order(reminder: Reminder) -> tuple[bool, bool, str, int]:
    """Puts what is taken by the clock first, then what is taken as needed, then what has been stopped."""
    name = reminder.medicine.name if reminder.medicine else ""
    return reminder.status not in reminders.UNFINISHED, doses.is_as_needed(reminder), name, reminder.id


def _was_running(reminder: Reminder, start: datetime, end: datetime) -> bool:
    is_running = reminder.status in reminders.UNFINISHED
    was_stopped = reminder.rule and reminder.come and medicine_list.stopped_at(reminder) >= start
    return reminder.created_at < end and bool(is_running or was_stopped)


def _medicine(
    actor: Actor, reminder: Reminder, rows: Sequence[Occurrence], start: datetime
) -> list[list[str]]:
    """Returns a line of the table. Its changes are those since the start, and the last one before it."""
    translator, is_running = actor.translator, reminder.status in reminders.UNFINISHED
    if is_running:
        name, times = medicine_list.todays_label(actor, reminder), medicine_list.plan_lines(actor, reminder)
        if reminder.medicine and not reminder.problem and cabinet.sees_limits(actor, reminder):
            times += medicines.limits(actor, reminder.medicine, [], on_paper=True)
    else:
        name = medicine_list.last_label(actor, reminder)
        day = translator.date(actor.day_of(medicine_list.stopped_at(reminder)))
        times = [translator.say("Stopped on {day}", day=day)]
        times += [medicine_list.times_of(actor, reminder)] if reminder.rule else []
    told = plan_changes.changes_of(actor, reminder)
    told = told[max(0, sum(each.at < start for each in told) - 1) :]
    changes = [translator.say("Since {day}", day=translator.date(actor.day_of(reminder.created_at)))]
    if (more := len(told) - MOST_CHANGES) > 0:
        changes.append(translator.plural("…{n} earlier", "…{n} earlier", more))
    changes += [plan_changes.line(actor, each) for each in told[-MOST_CHANGES:]]
    total, *details = history.counts(actor, rows) if rows else [translator.say("No doses")]
    cells = [[name], times, changes, [total]]
    cells = [[_one_line(line, 200) for line in cell] for cell in cells]
    cells[-1] += [", ".join(part.replace(" ", "\N{NO-BREAK SPACE}") for part in details)] if details else []
    return cells


def _fitting(actor: Actor, rows: Sequence[Occurrence], most_lines: int) -> tuple[set[Reminder], int]:
    """Returns the medicines that fit, the most recent first, and how many bands of days there is room for."""
    lines: dict[Reminder, int] = {}
    in_a_day = Counter((r.reminder, actor.day_of(r.due_at)) for r in reversed(rows))
    for (reminder, _), count in in_a_day.items():
        lines[reminder] = max(lines.get(reminder, 0), 2 + min(count, MOST_MARKS_IN_A_DAY))
    totals = [total for total in accumulate(lines.values()) if total <= most_lines]
    return set(list(lines)[: len(totals)]), most_lines // max(totals, default=1)


def _chart_day(actor: Actor, day: date) -> ChartDay:
    locale = actor.translator.locale
    return {
        "number": day.day,
        "weekday": format_date(day, "EEEEEE", locale),
        "month": format_skeleton("MMM", day, locale=locale),
        "is_weekend": day.weekday() in (locale.weekend_start, locale.weekend_end),
    }


def _chart_row(actor: Actor, rows: Sequence[Occurrence], days: Sequence[date]) -> ChartRow:
    """Gives each clock time a line. With too many of those, each kind of mark has one, with its counts."""
    reminder, planned = rows[0].reminder, [row for row in rows if not doses.is_extra(row)]
    walls = {row: wall_time(row.due_at, actor.zone) for row in planned}
    clocks, pauses = sorted({wall.time() for wall in walls.values()}), list(_pauses(actor, reminder))
    is_crowded = len(clocks) > MOST_MARKS_IN_A_DAY or len(set(walls.values())) < len(planned)
    lines: list[tuple[str, time, dict[date, str]]] = []
    if is_crowded or doses.is_as_needed(reminder):
        for kind in sorted(set(map(mark_of, planned))):
            counts = Counter(walls[row].date() for row in planned if mark_of(row) == kind)
            lines.append((kind, time(12), {day: str(count) for day, count in counts.items()}))
    else:
        for clock in clocks:
            own = {walls[row].date(): mark_of(row) for row in planned if walls[row].time() == clock}
            lines.append((actor.translator.clock(clock), clock, own))
    for _, clock, marks in lines:
        for day in days:
            at = localize(datetime.combine(day, clock), actor.zone)
            if any(since <= at < until for since, until in pauses):
                marks.setdefault(day, "paused")
    if extras := Counter(actor.day_of(row.due_at) for row in rows if doses.is_extra(row)):
        shown = {day: "extra" if count == 1 else f"+{count}" for day, count in extras.items()}
        lines.append((actor.translator.say("Extra"), time(12), shown))
    changes = _new_amounts(planned, walls) if planned else {}
    return {
        "name": _one_line(history.title(rows)),
        "total": history.total(actor, rows),
        "lines": [(label, [marks.get(day, "") for day in days]) for label, _, marks in lines],
        "changes": [_one_line(changes.get(day) or "") for day in days],
    }


def _curve(actor: Actor, rows: Sequence[Occurrence], days: Sequence[date]) -> Curve | None:
    start = datetime.combine(days[0], time())
    places = {row: (wall_time(doses.time_of(row), actor.zone) - start) / DAY for row in rows}
    points = sorted(
        (min(at, len(days)), row.reading) for row, at in places.items() if row.reading and at >= 0
    )
    if not points:
        return None
    lines = [
        [(at, numbers[place]) for at, numbers in points if place < len(numbers)]
        for place in range(max(len(numbers) for _, numbers in points))
    ]
    latest = units.reading(actor.translator, points[-1][1])
    summary = actor.translator.plural(
        "{n} reading, the latest {latest}", "{n} readings, the latest {latest}", len(points), latest=latest
    )
    return {"name": _one_line(rows[0].reminder.text), "summary": summary, "lines": lines}


def _remark(actor: Actor, row: Occurrence) -> str:
    what = units.reading(actor.translator, row.reading) or legend(actor.translator)[mark_of(row)]
    facts = actor.translator.moment(doses.time_of(row)), _one_line(doses.label_of(row), 40), what
    return actor.translator.labelled(" · ".join(facts), _one_line(row.comment or "", readings.LONGEST_NOTE))


def _new_amounts(rows: Sequence[Occurrence], walls: dict[Occurrence, datetime]) -> dict[date, str | None]:
    """Returns the days on which the amount changes. Stages also give their first."""
    reminder = rows[0].reminder
    if reminder.stages and not reminder.problem and period_days(versions.plan_of(reminder)) == 1:
        return {}  # Each time of day has its own amount, which the table gives.
    found = {walls[rows[0]].date(): rows[0].amount} if reminder.stages else {}
    for earlier, row in pairwise(rows):
        if (earlier.amount, earlier.strength) != (row.amount, row.strength):
            found[walls[row].date()] = row.amount if row.amount != earlier.amount else row.strength
    return found


def _pauses(actor: Actor, reminder: Reminder) -> Iterator[tuple[datetime, datetime]]:
    """Yields when it was paused, by the version of its plan that held then."""
    known = [] if reminder.problem else versions.latest(actor.session, reminder, plan_changes.MOST_VERSIONS)
    ends = [*(version.made_at for version in known[1:]), reminder.cancelled_at or actor.now]
    for version, end in zip(known, ends, strict=False):
        for pause in version.pauses_after(version.made_at):
            yield max(pause.start, version.made_at), min(pause.end, end)


def _one_line(text: str, width: int = 80) -> str:
    """Returns the text on one line without emoji, which the fonts lack, unless it has nothing else."""
    plain = "".join(sign for sign in text if unicodedata.category(sign) != "So" and sign != "\ufe0f")
    return shorten(UNPRINTABLE.sub(" ", plain.strip(" \u200d") or text), width)
