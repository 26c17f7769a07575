"""The JSON Lines import. It streams, in the caller's transaction, and never overwrites what is stored."""

from codecs import BOM_UTF8
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from dataclasses import dataclass, field
from datetime import datetime

from reminderd.settings import Settings
from reminderd.store import people, steps, transfer
from reminderd.store.shapes import Json
from reminderd.store.tables import (
    Occurrence,
    Reminder,
)
from reminderd.store.transactions import Session, abandon, rolled_back
from reminderd.transfer import merging
from reminderd.transfer.lines import (
    CareLine,
    ChatLine,
    HoldLine,
    Line,
    LinkLine,
    NoteLine,
    ReminderLine,
    ShareLine,
    StockLine,
    TripLine,
    UserLine,
    read_line,
)
from reminderd.transfer.reminder_rows import checked_row

BATCH = 1_000
STEP_BATCH = 100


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
                    checked_row(number, line, 0, zones[user_id] or self.settings.timezone.key, self.now)

    def load(self, raw_lines: Iterable[bytes], *, dry_run: bool = False) -> Tally:
        in_steps = not steps.of(self.session).is_last
        batches = _batches(read_lines(raw_lines), STEP_BATCH if in_steps else BATCH)
        for batch in steps.changing(self.session, batches):
            with rolled_back(self.session) if dry_run and in_steps else nullcontext():
                for _, line in batch:
                    if not isinstance(line, ReminderLine | CareLine):
                        self.tally.count(line.type, self._merge(line))
                self._store([(number, line) for number, line in batch if isinstance(line, ReminderLine)])
                for _, line in batch:  # A share needs its reminder.
                    if isinstance(line, CareLine):
                        self.tally.count(line.type, self._merge(line))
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

    def _merge(self, line: UserLine | ChatLine | HoldLine | TripLine | NoteLine | CareLine) -> bool:
        """Adds what a line holds unless it is already stored, and returns whether it did."""
        match line:
            case UserLine():
                return merging.merge_user(self.session, line)
            case ChatLine():
                return merging.merge_chat(self.session, line)
            case HoldLine():
                return merging.merge_hold(self.session, line, self.now)
            case TripLine():
                return merging.merge_trip(self.session, line, self.settings)
            case NoteLine():
                return merging.merge_note(self.session, line)
            case StockLine():
                return merging.merge_stock(self.session, line)
            case LinkLine():
                if is_new := merging.merge_link(self.session, line):
                    self._new_links.add((line.person_id, line.carer_id))
                return is_new
            case ShareLine():
                # Where the link and the reminder were both here before, a missing share has been withdrawn.
                is_new_link = (line.person_id, line.carer_id) in self._new_links
                above_id = 0 if is_new_link else self._reminders.used_before
                return merging.merge_share(self.session, line, self.now, above_id=above_id)

    def _store(self, batch: list[tuple[int, ReminderLine]]) -> None:
        users = transfer.ensure_users(self.session, {line.author for _, line in batch})
        chats = transfer.ensure_chats(self.session, {(line.channel, line.chat_id) for _, line in batch})
        rows = []
        for number, line in batch:
            (zone, allowed), chat_key = users[line.author], chats[line.channel, line.chat_id]
            zone = zone or self.settings.timezone.key
            rows.append(checked_row(number, line, chat_key, zone, self.now, is_revoked=allowed is False))
        added, history = self._reminders.insert(rows), []
        for row, (_, line) in zip(rows, batch, strict=True):
            self.tally.count("reminder", row["id"] in added)
            if row["id"] in added:
                history += [vars(past) | {"reminder_id": row["id"]} for past in line.history]
                if self._on_added:
                    self._on_added(line.chat_id, row)
        for start in range(0, len(history), BATCH):
            self._occurrences.insert(history[start : start + BATCH])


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
