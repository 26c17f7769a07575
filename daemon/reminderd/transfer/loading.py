"""The JSON Lines import. It streams, in the caller's transaction, and never overwrites what is stored.

Beside a daemon it commits in steps. If it is stopped, a second run must end as one whole run does.
"""

from codecs import BOM_UTF8
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from datetime import datetime

from reminderd.settings import Settings
from reminderd.store import links, people, reminders, steps, transfer, upkeep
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

Group = list[tuple[int, Line]]  # Lines that are committed together, each with its number.


@dataclass
class Tally:
    added: Counter[str] = field(default_factory=Counter)  # By the type of line.
    known: int = 0

    def count(self, kind: str, is_new: bool) -> None:
        self.added[kind] += is_new
        self.known += not is_new


class StepOrder:
    """The order in which to store a file in steps.

    Where a link and a reminder are both stored, a missing share counts as withdrawn. So each share is
    committed with whichever of the two comes last. Trips come at the end, since the daemon may begin or end
    one at once, and moves only the reminders that it finds.
    """

    def __init__(self) -> None:
        self._links: list[tuple[int, LinkLine]] = []
        self._with_link: defaultdict[tuple[int, int], Group] = defaultdict(list)
        self._with_reminder: defaultdict[tuple[str, int, str | None], Group] = defaultdict(list)

    def note(self, session: Session, number: int, line: LinkLine | ShareLine) -> None:
        if isinstance(line, LinkLine):
            self._links.append((number, line))
        elif _lacks_only_its_link(session, line):
            self._with_link[line.person_id, line.carer_id].append((number, line))
        else:
            self._with_reminder[people.TELEGRAM, line.person_id, line.uid].append((number, line))

    def groups(self, lines: Iterable[tuple[int, Line]]) -> Iterator[Group]:
        """Yields the file's lines. Its links and shares must have been noted."""
        for number, link in self._links:
            yield [(number, link), *self._with_link.pop((link.person_id, link.carer_id), [])]
        trips: Group = []
        for number, line in lines:
            if isinstance(line, ReminderLine):
                yield [(number, line), *self._with_reminder.pop((line.channel, line.chat_id, line.uid), [])]
            elif isinstance(line, TripLine):
                trips.append((number, line))
            elif not isinstance(line, LinkLine | ShareLine):
                yield [(number, line)]
        for rest in (*self._with_link.values(), *self._with_reminder.values(), trips):
            yield from ([each] for each in rest)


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
        # A reminder is new if its id is above the counter, or it fills a gap that a stopped load left.
        self._counter_at_start = self._reminders.used_before
        self._in_gaps: set[tuple[int, str]] = set()  # Each as its chat and its uid.
        self._new_links: set[tuple[int, int]] = set()  # Each as its person and its carer.

    def check(self, raw_lines: Iterable[bytes]) -> StepOrder:
        """Raises what `load` would, and stores nothing. It runs first where a load cannot be rolled back."""
        zones: dict[int, str | None] = {}
        order = StepOrder()
        for number, line in read_lines(raw_lines):
            if isinstance(line, LinkLine | ShareLine):
                order.note(self.session, number, line)
            elif isinstance(line, UserLine | ReminderLine):
                user_id = line.user_id if isinstance(line, UserLine) else line.author
                if user_id not in zones:
                    user = people.find_user(self.session, user_id)
                    zones[user_id] = user.zone if user else None
                if isinstance(line, UserLine):
                    zones[user_id] = zones[user_id] or line.zone
                else:
                    checked_row(number, line, 0, zones[user_id] or self.settings.timezone.key, self.now)
        return order

    @contextmanager
    def keeping_ids(self, digest: str) -> Iterator[None]:
        """Lets a load keep the ids that a stopped load of the same file would have kept.

        That one moved the counters past ids that it had yet to store, so where they stood is noted first.
        """
        name, work = f"import {digest}", steps.of(self.session)
        if noted := upkeep.system_value(self.session, name):
            self._reminders.used_before, self._occurrences.used_before = map(int, noted.split())
        elif not work.is_last:
            counters = f"{self._reminders.used_before} {self._occurrences.used_before}"
            upkeep.set_system_value(self.session, name, counters)
            work.end_step()  # PostgreSQL's counters move even in a step that is rolled back.
        yield
        upkeep.set_system_value(self.session, name, None)

    def load(
        self, raw_lines: Iterable[bytes], order: StepOrder | None = None, *, dry_run: bool = False
    ) -> Tally:
        """Stores a file. In steps, it needs the order that `check` gave."""
        in_steps, lines = not steps.of(self.session).is_last, read_lines(raw_lines)
        groups = order.groups(lines) if order else ([each] for each in lines)
        for batch in steps.changing(self.session, _batches(groups, STEP_BATCH if in_steps else BATCH)):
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
                is_in_gap = (line.person_id, line.uid) in self._in_gaps
                above_id = 0 if is_new_link or is_in_gap else self._counter_at_start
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
                if row["id"] <= self._counter_at_start and line.channel == people.TELEGRAM:
                    self._in_gaps.add((line.chat_id, row["uid"]))
                if self._on_added:
                    self._on_added(line.chat_id, row)
        for start in range(0, len(history), BATCH):
            self._occurrences.insert(history[start : start + BATCH])


def read_lines(raw_lines: Iterable[bytes]) -> Iterator[tuple[int, Line]]:
    for number, raw in enumerate(raw_lines, 1):
        if raw := raw.removeprefix(BOM_UTF8).strip():
            yield number, read_line(number, raw)


def _lacks_only_its_link(session: Session, line: ShareLine) -> bool:
    if links.has_ever_linked(session, line.person_id, line.carer_id):
        return False
    chat = people.find_chat(session, people.TELEGRAM, line.person_id)
    return bool(chat and reminders.with_uid(session, chat.id, line.uid))


def _batches(groups: Iterable[Group], size: int) -> Iterator[Group]:
    """Joins groups into batches. Each row of a reminder's history counts towards the size."""
    batch: Group = []
    weight = 0
    for group in groups:
        batch += group
        for _, line in group:
            weight += 1 + (len(line.history) if isinstance(line, ReminderLine) else 0)
        if weight >= size:
            yield batch
            batch, weight = [], 0
    yield batch
