"""Reading a spreadsheet: turning each of its rows into entries."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from reminderd.core.messages import shorten
from reminderd.text.language import Refusal
from reminderd.transfer.contents import (
    Contents,
    Entry,
    Remark,
    Start,
    TwoWayDate,
    details_of,
    digest,
)
from reminderd.transfer.medicine_rows import RowReading, read_medicine_row
from reminderd.transfer.sheet_rows import CELL_SHOWN, ENDED, TICKED, SheetRow, read_rows
from reminderd.when.errors import TimeError
from reminderd.when.grammar.cells import DateOrder, Habits, gives_a_day, read_cells, two_way_date
from reminderd.when.grammar.results import Context, Question, Reason, Request
from reminderd.when.instants import localize, parse_moment
from reminderd.when.plan import Plan
from reminderd.when.rules import DAY_PARTS
from reminderd.when.zones import find_zone

LONGEST_UID = 240


def read_spreadsheet(data: bytes, context: Context, order: DateOrder | None, chat_id: int) -> Contents:
    """Reads a CSV file. A large one takes seconds, so this is done before the transaction, on any thread."""
    rows = read_rows(data)
    habits = Habits.of(cell for row in rows for cell in (row.when, row.repeat))
    reader, contents = _SheetReader(context, replace(habits, order=order or habits.order)), Contents()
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
class _SheetReader:
    context: Context
    habits: Habits
    readings: dict[tuple[str, str, str], tuple[Request | Question | None, bool]] = field(default_factory=dict)

    def entries(self, row: SheetRow) -> Iterator[Entry]:
        status = row.get("status").casefold()
        if row.has_extra_cells:
            raise Refusal("It has more cells than there are headings. Put quotes round a cell with a comma.")
        if status in ENDED or (status in TICKED and row.heading("status") in ("done", "completed")):
            raise Refusal("It was cancelled or completed.")
        if not row.get("text"):
            raise Refusal("A reminder needs some text.")
        if self.habits.order is None and (date := two_way_date(f"{row.when} {row.repeat}")):
            raise TwoWayDate("Line {n}: {date} could have its day or its month first.", n=row.line, date=date)
        context = replace(self.context, zone=find_zone(zone)) if (zone := row.get("zone")) else self.context
        direction = read_medicine_row(row, context, self.habits)
        text, request, start, medicine, has_own_times = direction or self._read(row, context)
        notes = "" if direction and row.heading("notes") == row.heading("directions") else row.get("notes")
        own_uid = row.get("uid") if row.get("chat") and len(row.get("uid")) <= LONGEST_UID else ""
        said: list[object] = [row.text, row.when.casefold(), row.get("repeat").casefold()]
        said += filter(None, [direction and row.get("directions"), *row.slots.items()])
        uid = own_uid or digest(said)
        entry = Entry(
            uid,
            text,
            Plan(context.now, context.zone),
            details=details_of(row.get("place"), notes, row.get("link")),
            is_paused=status == "paused",
            has_own_times=has_own_times,
            medicine=medicine,
        )
        if request is None:
            yield replace(entry, is_as_needed=True)
            return
        for number, schedule in enumerate(request.schedules):
            left_out = (localize(parse_moment(at), schedule.zone) for at in row.get("except").split())
            plan = replace(Plan.of(schedule), skipped=frozenset(left_out))
            if plan.after(self.context.now) is None:
                raise Refusal("It is in the past.")
            plan = replace(plan, zone_named=plan.zone_named or plan.zone != self.context.zone)
            key = digest([uid, number]) if number else uid
            yield replace(
                entry, uid=key, plan=plan, warnings=request.warnings, start=start or _start_of(plan)
            )

    def _read(self, row: SheetRow, context: Context) -> RowReading:
        when, repeat, _ = key = row.when, row.repeat, row.get("zone")
        if not (when or repeat):
            raise Refusal("It has no date.")
        if key not in self.readings:
            cells = when, repeat, context, self.habits
            self.readings[key] = (reading := read_cells(*cells)), bool(reading) and gives_a_day(*cells)
        reading, is_dated = self.readings[key]
        if isinstance(reading, Request):
            return RowReading(row.text, reading, Start.GIVEN if is_dated else None)
        raise _why_unread(shorten(f"{when} {repeat}", CELL_SHOWN), reading.reason if reading else None)


def _start_of(plan: Plan) -> Start:
    """Tells how much a plan that was given no first day depends on the day of the import."""
    if plan.pattern is None:
        return Start.UNKNOWN
    rule = plan.pattern.rule
    keeps_its_day = rule.unit == "years" or (rule.unit in ("weeks", "months") and not plan.counts_from_done)
    if keeps_its_day and (rule.interval > 1 or DAY_PARTS.isdisjoint(rule.parts)):
        return Start.UNKNOWN
    is_counted = rule.interval > 1 or rule.count or plan.stages or plan.counts_from_done
    return Start.TODAY if is_counted else Start.GIVEN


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
        case Reason.NO_COUNTRY | Reason.NO_REGION:
            return Refusal("“{words}” needs your region first, like: /settings country GB-ENG", words=words)
        case Reason.AMBIGUOUS:
            return Refusal(
                "“{words}” can be read in more than one way. "
                "Write it like 2031-05-04 15:30, or like “every 3 weeks on Friday”.",
                words=words,
            )
    return Refusal("I could not read “{words}” as a time.", words=words)
