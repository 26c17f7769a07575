"""Reading a spreadsheet: each row becomes entries, or is accounted for."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from reminderd.core.messages import shorten
from reminderd.text.language import Refusal
from reminderd.transfer.contents import Contents, Entry, Remark, TwoWayDate, details_of, digest
from reminderd.transfer.spreadsheet_rows import Row, read_rows
from reminderd.when.errors import TimeError
from reminderd.when.grammar.cells import DateOrder, Habits, read_cells, two_way_date
from reminderd.when.grammar.results import Context, Question, Reason, Request
from reminderd.when.instants import localize, parse_moment
from reminderd.when.plan import Plan
from reminderd.when.zones import find_zone

ENDED = ("done", "completed", "complete", "finished", "closed", "cancelled", "canceled", "archived")
TICKED = ("x", "yes", "true", "1", "✓", "✔")
CELL_SHOWN = 60
LONGEST_UID = 240


def read_spreadsheet(data: bytes, context: Context, order: DateOrder | None, chat_id: int) -> Contents:
    """Reads a CSV file. A large one takes seconds, so this is done before the transaction, on any thread."""
    rows = _todoist_tasks(read_rows(data))
    habits = Habits.of(cell for row in rows for cell in (row.when, row.get("repeat")))
    reader, contents = _Reader(context, replace(habits, order=order or habits.order)), Contents()
    has_many_chats = len({row.get("chat") for row in rows} - {""}) > 1
    for row in rows:
        try:
            if has_many_chats and row.get("chat") not in ("", str(chat_id)):
                raise Refusal("It belongs to another chat.")
            contents.entries += list(reader.entries(row))
        except TwoWayDate:
            raise
        except (Refusal, TimeError) as reason:
            contents.skipped.append(Remark(row.get("text"), reason, row.line))
    return contents


@dataclass(frozen=True)
class _Reader:
    context: Context
    habits: Habits
    readings: dict[tuple[str, str, str], Request | Question | None] = field(default_factory=dict)

    def entries(self, row: Row) -> Iterator[Entry]:
        status, text = row.get("status").casefold(), f"{row.get('text')} {row.get('amount')}".strip()
        if row.has_extra_cells:
            raise Refusal("It has more cells than there are headings. Put quotes round a cell with a comma.")
        if status in ENDED or (status in TICKED and row.heading("status") in ("done", "completed")):
            raise Refusal("It was cancelled or completed.")
        if not row.get("text"):
            raise Refusal("A reminder needs some text.")
        request = self._request(row)
        own_uid = row.get("uid") if row.get("chat") and len(row.get("uid")) <= LONGEST_UID else ""
        uid = own_uid or digest([text, row.when.casefold(), row.get("repeat").casefold()])
        details = details_of(row.get("place"), row.get("notes"), row.get("link"))
        for number, schedule in enumerate(request.schedules):
            left_out = (localize(parse_moment(at), schedule.zone) for at in row.get("except").split())
            plan = replace(Plan.of(schedule), skipped=frozenset(left_out))
            if plan.after(self.context.now) is None:
                raise Refusal("It is in the past.")
            plan = replace(plan, zone_named=plan.zone_named or plan.zone != self.context.zone)
            key = digest([uid, number]) if number else uid
            yield Entry(
                key, text, plan, warnings=request.warnings, details=details, is_paused=status == "paused"
            )

    def _request(self, row: Row) -> Request:
        when, repeat, zone = key = row.when, row.get("repeat"), row.get("zone")
        if not (when or repeat):
            raise Refusal("It has no date.")
        if self.habits.order is None and (date := two_way_date(f"{when} {repeat}")):
            raise TwoWayDate("Line {n}: {date} could have its day or its month first.", n=row.line, date=date)
        if key not in self.readings:
            context = replace(self.context, zone=find_zone(zone)) if zone else self.context
            self.readings[key] = read_cells(when, repeat, context, self.habits)
        if isinstance(reading := self.readings[key], Request):
            return reading
        raise _why_unread(shorten(f"{when} {repeat}", CELL_SHOWN), reading.reason if reading else None)


def _why_unread(words: str, reason: Reason | None) -> Refusal:
    if re.match(r"\d{5}\b", words):
        return Refusal("“{words}” is a number. Format its column as dates, and save it again.", words=words)
    match reason:
        case Reason.PAST:
            return Refusal("It is in the past.")
        case Reason.NO_TIME | Reason.WHICH_TIMES:
            return Refusal("“{words}” needs a time of day.", words=words)
        case Reason.NO_SUCH_DATE | Reason.WEEKDAY_MISMATCH:
            return Refusal("There is no such date as “{words}”.", words=words)
        case Reason.AMBIGUOUS:
            return Refusal(
                "“{words}” can be read in more than one way. "
                "Write it like 2031-05-04 15:30, or like “every 3 weeks on Friday”.",
                words=words,
            )
    return Refusal("I could not read “{words}” as a time.", words=words)


def _todoist_tasks(rows: list[Row]) -> list[Row]:
    """Keeps only the tasks of a Todoist export, each with the comments from the rows below it."""
    if not (rows and {"type", "content", "indent"} <= rows[0].cells.keys()):
        return rows
    tasks: list[Row] = []
    for row in rows:
        if (kind := row.get("type").casefold()) == "task":
            tasks.append(row)
        elif kind == "note" and tasks:
            notes = f"{tasks[-1].get('notes')}\n{row.get('text')}".strip()
            tasks[-1] = replace(tasks[-1], cells=tasks[-1].cells | {"notes": notes})
    return tasks
