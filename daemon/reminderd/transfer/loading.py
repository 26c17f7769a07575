"""The JSON Lines import. It streams, in the caller's transaction, and never overwrites what is stored."""

import hashlib
from codecs import BOM_UTF8
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from datetime import datetime
from types import SimpleNamespace
from typing import cast
from zoneinfo import ZoneInfo

from reminderd.core import limits, states, timing
from reminderd.core.actor import zone_of
from reminderd.settings import Settings
from reminderd.store import holds, notes, people, steps, transfer, trips
from reminderd.store.occurrences import LIVE
from reminderd.store.shapes import Json
from reminderd.store.tables import (
    Chat,
    Occurrence,
    OccurrenceState,
    PausedBy,
    Reminder,
    ReminderKind,
    ReminderStatus,
    Row,
    Trip,
)
from reminderd.store.transactions import Session, abandon, rolled_back
from reminderd.transfer import care_lines
from reminderd.transfer.lines import (
    CareLine,
    ChatLine,
    HoldLine,
    Line,
    LinkLine,
    NoteLine,
    ReminderLine,
    StockLine,
    TripLine,
    UserLine,
    fault,
    read_line,
    zone_named,
)
from reminderd.when.instants import localize
from reminderd.when.schedule import Schedule

BATCH = 1_000
STEP_BATCH = 100
EDITED = "This was changed after the export. To start the reminder afresh, delete the line's progress"


@dataclass
class Tally:
    added: Counter[str] = field(default_factory=Counter)  # By the type of line.
    known: int = 0

    def count(self, kind: str, is_new: bool) -> None:
        self.added[kind] += is_new
        self.known += not is_new


class Loader:
    def __init__(
        self,
        session: Session,
        settings: Settings,
        now: datetime,
        on_added: Callable[[int, Json], object] | None = None,  # Gets a reminder's chat and its row.
    ) -> None:
        self.session, self.settings, self.now, self.tally = session, settings, now, Tally()
        self._on_added = on_added
        self._reminders = transfer.Numbering(session, Reminder)
        self._occurrences = transfer.Numbering(session, Occurrence)
        self._new_links: set[tuple[int, int]] = set()  # Each as its person and its carer.

    def check(self, raw_lines: Iterable[bytes]) -> None:
        """Raises what `load` would, and stores nothing. It runs first where a load cannot be rolled back."""
        zones: dict[int, str | None] = {}
        for number, line in read_lines(raw_lines):
            if isinstance(line, UserLine | ReminderLine):
                user_id = line.user_id if isinstance(line, UserLine) else line.author
                if user_id not in zones:
                    user = people.find_user(self.session, user_id)
                    zones[user_id] = user.zone if user else None
                if isinstance(line, UserLine):
                    zones[user_id] = zones[user_id] or line.zone
                else:
                    self.checked_row(number, line, 0, zones[user_id], None)

    def load(self, raw_lines: Iterable[bytes], *, dry_run: bool = False) -> Tally:
        in_steps = not steps.of(self.session).is_last
        batches = _batches(read_lines(raw_lines), STEP_BATCH if in_steps else BATCH)
        for batch in steps.changing(self.session, batches):
            with rolled_back(self.session) if dry_run and in_steps else nullcontext():
                for _, line in batch:
                    if not isinstance(line, ReminderLine | CareLine):
                        self.tally.count(line.type, self.merge(line))
                self._store([(number, line) for number, line in batch if isinstance(line, ReminderLine)])
                for _, line in batch:  # A share needs its reminder.
                    if isinstance(line, CareLine):
                        self.tally.count(line.type, self._merge_care(line))
            if in_steps and not dry_run:
                self._finish_numbering()
        if dry_run:
            abandon(self.session)
        else:
            self._finish_numbering()
        return self.tally

    def _finish_numbering(self) -> None:
        self._reminders.finish()
        self._occurrences.finish()

    def merge(self, line: UserLine | ChatLine | HoldLine | TripLine | NoteLine) -> bool:
        """Adds what a line holds unless it is already stored, and returns whether it did."""
        if isinstance(line, UserLine):
            user = people.ensure_user(self.session, line.user_id)
            return _fill(user, line.model_dump(exclude={"type", "user_id"}))
        if isinstance(line, HoldLine):
            return self._merge_hold(line)
        chat = people.ensure_chat(self.session, line.channel, line.chat_id)
        if isinstance(line, TripLine):
            return self._merge_trip(line, chat)
        if isinstance(line, ChatLine):
            return _fill(chat, line.model_dump(include={"allowed", "held_until", "url"}))
        if is_new := notes.find(self.session, chat.id, line.path) is None:
            notes.add(self.session, chat.id, line.path, line.content)
        return is_new

    def _merge_care(self, line: CareLine) -> bool:
        if isinstance(line, StockLine):
            return care_lines.merge_stock(self.session, line)
        pair = (line.person_id, line.carer_id)
        if isinstance(line, LinkLine):
            if is_new := care_lines.merge_link(self.session, line):
                self._new_links.add(pair)
            return is_new
        # Where the link and the reminder were both here before, a missing share has been withdrawn.
        above_id = 0 if pair in self._new_links else self._reminders.used_before
        return care_lines.merge_share(self.session, line, self.now, above_id=above_id)

    def _merge_hold(self, line: HoldLine) -> bool:
        chat = people.ensure_chat(self.session, people.TELEGRAM, line.chat_id)
        people.ensure_user(self.session, line.user_id)
        if is_new := (holds.until(self.session, chat, line.user_id) or self.now) < line.until:
            holds.put(self.session, chat, line.user_id, line.until)
        return is_new

    def _merge_trip(self, line: TripLine, chat: Chat) -> bool:
        user = people.ensure_user(self.session, line.user_id)
        if is_new := not trips.has_one_from(self.session, user.id, line.first_day):
            begins = localize(datetime.fromisoformat(line.first_day), zone_of(user, self.settings))
            fields = line.model_dump(include={"zone", "first_day", "last_day", "home"})
            trips.add(self.session, Trip(user=user, chat=chat, wake_at=line.wake_at or begins, **fields))
        return is_new

    def _store(self, batch: list[tuple[int, ReminderLine]]) -> None:
        users = transfer.ensure_users(self.session, {line.author for _, line in batch})
        chats = transfer.ensure_chats(self.session, {(line.channel, line.chat_id) for _, line in batch})
        rows = [
            self.checked_row(number, line, chats[line.channel, line.chat_id], *users[line.author])
            for number, line in batch
        ]
        added, history = self._reminders.insert(rows), []
        for row, (_, line) in zip(rows, batch, strict=True):
            self.tally.count("reminder", row["id"] in added)
            if row["id"] in added:
                history += [vars(past) | {"reminder_id": row["id"]} for past in line.history]
                if self._on_added:
                    self._on_added(line.chat_id, row)
        for start in range(0, len(history), BATCH):
            self._occurrences.insert(history[start : start + BATCH])

    def checked_row(
        self, number: int, line: ReminderLine, chat_key: int, user_zone: str | None, allowed: bool | None
    ) -> Json:
        # The rules of timing work on any object with a reminder's fields, and a mapped one is slow to make.
        plain = SimpleNamespace(
            id=line.id if line.progress else 0,
            uid=line.uid or _fingerprint(line),
            user_id=line.author,
            chat_id=chat_key,
            created_at=line.created_at or self.now,
            text=line.text,
            kind=line.kind,
            note=line.note,
            origin=line.origin or {},
            timezone=line.timezone or user_zone or self.settings.timezone.key,
            rule=line.repeat or (line.plan and line.plan.rule) or None,
            nag_seconds=line.nag_seconds,
            warnings=line.warnings,
            counted=0,
            plan=line.plan and line.plan.model_dump(exclude={"rule"}),
            amounts=sorted(line.amounts, key=lambda change: change["start"]),
            skips=line.skips,
            ceiling=line.ceiling,
            made_up=[],
            paused_by=None,
            paused_until=None,
            cancelled_at=None,
            problem=None,
        )
        reminder = cast(Reminder, plain)
        if line.chat_id == 0 and line.channel == people.TELEGRAM:
            raise fault(number, "chat_id", "0 is not a Telegram chat")
        if line.progress:
            vars(plain).update(vars(line.progress))
            _check_progress(number, line, reminder)
        else:
            self._begin(number, line, reminder)
        if allowed is False and line.status == ReminderStatus.ACTIVE:
            reminder.paused_by = PausedBy.REVOKED
        for past in line.history:
            if past.state == OccurrenceState.SENDING:  # Its message stayed in the other database's outbox.
                states.wait_again(cast(Occurrence, past))
        timing.settle(reminder, [cast(Occurrence, past) for past in line.history if past.state in LIVE])
        return vars(plain)

    def _begin(self, number: int, line: ReminderLine, reminder: Reminder) -> None:
        has_ended = line.status in (ReminderStatus.DONE, ReminderStatus.CANCELLED)
        if line.next_at is None and not (has_ended or line.kind == ReminderKind.AS_NEEDED):
            raise fault(number, "next_at", f"A reminder that is {line.status} needs a time")
        start = line.next_at or self.now
        if start.year > self.now.year + limits.YEARS_AHEAD:
            raise fault(number, "next_at", f"That is over the limit of {limits.YEARS_AHEAD} years away")
        schedule = _schedule(number, reminder, start, None if has_ended else reminder.rule)
        timing.begin(reminder, schedule, self.now)
        reminder.follows_user = not (line.timezone or line.chat_id < 0 or schedule.is_elapsed)
        match line.status:
            case ReminderStatus.PAUSED:
                reminder.paused_by = PausedBy.USER
            case ReminderStatus.DONE:
                reminder.fired_through = schedule.first
            case ReminderStatus.CANCELLED:
                reminder.cancelled_at = self.now
            case ReminderStatus.FAILED:
                reminder.problem = "imported as failed"


def read_lines(raw_lines: Iterable[bytes]) -> Iterator[tuple[int, Line]]:
    for number, raw in enumerate(raw_lines, 1):
        if raw := raw.removeprefix(BOM_UTF8).strip():
            yield number, read_line(number, raw)


def _batches(lines: Iterable[tuple[int, Line]], size: int) -> Iterator[list[tuple[int, Line]]]:
    """Yields lines in batches. Each row of a reminder's history counts towards the size."""
    batch, weight = [], 0
    for number, line in lines:
        batch.append((number, line))
        weight += 1 + (len(line.history) if isinstance(line, ReminderLine) else 0)
        if weight >= size:
            yield batch
            batch, weight = [], 0
    yield batch


def _check_progress(number: int, line: ReminderLine, reminder: Reminder) -> None:
    """Refuses a line whose status or next_at disagrees with its progress, since that edit would be lost."""
    if line.status != reminder.status:
        raise fault(number, "status", EDITED)
    if reminder.problem or reminder.cancelled_at:
        return  # It may be damaged, and never runs as it is.
    with _reported_against(number, "progress"):
        start = datetime.fromisoformat(reminder.anchor)
        if not all(datetime.fromisoformat(at).tzinfo for at in reminder.exceptions):
            raise ValueError("Each exception needs an offset")
    zone = _schedule(number, reminder, start, reminder.rule).zone
    if (line.next_at and localize(line.next_at, zone)) != timing.next_at(reminder):
        raise fault(number, "next_at", EDITED)
    reminder.timezone = zone.key


def _schedule(number: int, reminder: Reminder, start: datetime, rule: str | None) -> Schedule:
    with _reported_against(number, "timezone"):
        zone: ZoneInfo = zone_named(reminder.timezone)
    with _reported_against(number, "repeat"):
        schedule = Schedule.checked(start, zone, rule)
    if reminder.plan and not reminder.rule:
        raise fault(number, "plan", "A plan needs a repeat")
    if not (reminder.plan and rule):
        return schedule
    with _reported_against(number, "plan"):
        return timing.with_stages(schedule, reminder.plan).validated()


@contextmanager
def _reported_against(number: int, name: str) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise fault(number, name, error) from None


def _fingerprint(line: ReminderLine) -> str:
    """Returns a uid for a line that has none, so that the same line is known when it comes again."""
    said = f"{line.id} {line.author} {line.next_at} {line.timezone} {line.repeat} {line.text}"
    return hashlib.blake2b(said.encode(), digest_size=16).hexdigest()


def _fill(row: Row, fields: Json) -> bool:
    """Sets the fields that are still empty, and returns whether any was.

    An `allowed` of False is a revocation, and stays.
    """
    changed = False
    for name, value in fields.items():
        stored, may_be_null = getattr(row, name), row.__table__.c[name].nullable
        if (stored is None and value is not None) if may_be_null else (value and not stored):
            setattr(row, name, value)
            changed = True
    return changed
