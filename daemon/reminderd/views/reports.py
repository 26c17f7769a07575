"""What a report's chart shows, and having it drawn."""

import asyncio
import json
import os
import sys
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import date, datetime, timedelta
from itertools import accumulate
from tempfile import TemporaryDirectory
from typing import TypedDict

from babel.dates import format_date, format_skeleton

from reminderd.core import doses
from reminderd.core.actor import Actor
from reminderd.core.messages import UNPRINTABLE, shorten
from reminderd.store.tables import Occurrence, Reminder
from reminderd.views import history
from reminderd.when.instants import SECOND, wall_time

MOST_DAYS_DRAWN = 96
MOST_LINES_DRAWN = 120  # Of names and of marks. Telegram shrinks a tall picture, and refuses a very tall one.
MOST_MARKS_IN_A_DAY = 6
DAYS_IN_A_BAND = 16


class ChartDay(TypedDict):
    number: int
    weekday: str
    month: str
    is_weekend: bool


class ChartRow(TypedDict):
    name: str
    total: str
    marks: list[list[str]]  # For each day, a key of the legend for each dose.


class Chart(TypedDict):
    """All that is drawn, already in the reader's language."""

    language: str
    title: str
    subtitle: str
    footnote: str
    legend: dict[str, str]
    days: list[ChartDay]
    days_in_a_band: int
    rows: list[ChartRow]


def chart(actor: Actor, rows: Sequence[Occurrence], end: datetime) -> Chart:
    """Returns all that a report's chart shows. Of a long record it shows the latest days, and says so."""
    translator = actor.translator
    last = wall_time(min(end - SECOND, max([actor.now, *(row.due_at for row in rows)])), actor.zone).date()
    first = min((_day(actor, row) for row in rows), default=last)
    medicines, bands = _fitting(actor, rows)
    room = min(MOST_DAYS_DRAWN, bands * DAYS_IN_A_BAND)
    days = [last - timedelta(days=n) for n in reversed(range(min((last - first).days + 1, room)))]
    drawn: defaultdict[Reminder, list[Occurrence]] = defaultdict(list)
    for row in rows:
        if row.reminder in medicines and _day(actor, row) >= days[0]:
            drawn[row.reminder].append(row)
    name, is_cut = (actor.person or actor.user).name, sum(map(len, drawn.values())) < len(rows)
    title = translator.say("Doses")
    dates = (format_date(day, "medium", translator.locale) for day in (days[0], days[-1]))
    notes = [translator.say("A dose that is not marked may have been taken.")]
    notes += [translator.say("The CSV file has more than fits here.")] if is_cut else []
    return {
        "language": translator.locale.language,
        "title": _one_line(title if actor.chat.is_group or not name else f"{title} · {name}"),
        "subtitle": f"{' – '.join(dates)} · {actor.zone.key}",
        "footnote": "\n".join(notes),
        "legend": {
            "done": translator.say("Taken"),
            "late": translator.say("Over 1 h late"),
            "skipped": translator.say("Skipped"),
            "unmarked": translator.say("Not marked"),
        },
        "days": [_chart_day(actor, day) for day in days],
        "days_in_a_band": DAYS_IN_A_BAND,
        "rows": [
            _chart_row(actor, own, days) for own in sorted(drawn.values(), key=lambda own: own[0].reminder_id)
        ],
    }


async def draw(shown: Chart) -> bytes:
    """Returns a PNG. Another process draws it, which costs this one neither time nor memory."""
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
            picture, complaint = await process.communicate(json.dumps(shown).encode())
        finally:
            if process.returncode is None:
                process.kill()
    if process.returncode:
        cause = complaint.decode(errors="replace").strip().rpartition("\n")[2].partition(":")[0]
        raise OSError(f"drawing the chart failed ({cause or process.returncode})")
    return picture


def _fitting(actor: Actor, rows: Sequence[Occurrence]) -> tuple[set[Reminder], int]:
    """Returns the medicines that fit, the most recent first, and how many bands of days there is room for."""
    lines: dict[Reminder, int] = {}
    for (reminder, _), count in Counter((row.reminder, _day(actor, row)) for row in reversed(rows)).items():
        lines[reminder] = max(lines.get(reminder, 0), 2 + min(count, MOST_MARKS_IN_A_DAY))
    totals = [total for total in accumulate(lines.values()) if total <= MOST_LINES_DRAWN]
    return set(list(lines)[: len(totals)]), MOST_LINES_DRAWN // max(totals, default=1)


def _day(actor: Actor, row: Occurrence) -> date:
    return wall_time(row.due_at, actor.zone).date()


def _chart_day(actor: Actor, day: date) -> ChartDay:
    locale = actor.translator.locale
    return {
        "number": day.day,
        "weekday": format_date(day, "EEEEEE", locale),
        "month": format_skeleton("MMM", day, locale=locale),
        "is_weekend": day.weekday() in (locale.weekend_start, locale.weekend_end),
    }


def _chart_row(actor: Actor, rows: Sequence[Occurrence], days: Sequence[date]) -> ChartRow:
    marks: dict[date, list[str]] = {day: [] for day in days}
    for row in rows:
        marks[_day(actor, row)].append("late" if doses.is_late(row) else doses.mark_of(row))
    name = _one_line(history.title(rows))
    return {"name": name, "total": history.total(actor, rows), "marks": list(marks.values())}


def _one_line(text: str) -> str:
    """Returns the text on one line without emoji, which the fonts lack, unless it has nothing else."""
    plain = "".join(sign for sign in text if unicodedata.category(sign) != "So" and sign != "\ufe0f")
    return shorten(UNPRINTABLE.sub(" ", plain.strip(" \u200d") or text), 80)
