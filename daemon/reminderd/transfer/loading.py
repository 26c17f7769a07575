"""The JSON Lines import. It streams, in the caller's transactions, and never overwrites what is stored.

Beside a daemon it is committed in batches. If it is stopped, a second run must end as one whole run does.
"""

from codecs import BOM_UTF8
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime

from reminderd.settings import Settings
from reminderd.store import links, people, reminders, transfer, upkeep, versions
from reminderd.store.shapes import Json
from reminderd.store.tables import (
    Occurrence,
    Reminder,
)
from reminderd.store.transactions import Session, abandon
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

CHUNK = 1_000  # Lines that are inserted together.
CHUNK_BESIDE_DAEMON = 100

Group = list[tuple[int, Line]]  # Lines that are committed together, each with its number.


@dataclass
class Tally:
    added: Counter[str] = field(default_factory=Counter)  # By the type of line.
    known: int = 0

    def count(self, kind: str, is_new: bool) -> None:
        self.added[kind] += is_new
        self.known += not is_new


class BatchOrder:
    """The order in which to store a file in batches.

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

    def chunks(self, raw_lines: Iterable[bytes]) -> Iterator[Group]:
        """Yields the file's lines. Its links and shares must have been noted."""
        return _chunks(self._groups(read_lines(raw_lines)), CHUNK_BESIDE_DAEMON)

    def _groups(self, lines: Iterable[tuple[int, Line]]) -> Iterator[Group]:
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
        self.settings, self.now, self.tally = settings, now, Tally()
        self._on_added = on_added
        self._reminders = transfer.Numbering(session, Reminder)
        self._occurrences = transfer.Numbering(session, Occurrence)
        # A reminder is new if its id is above the counter, or it fills a gap that a stopped load left.
        self._counter_at_start = self._reminders.used_before
        self._in_gaps: set[tuple[int, str]] = set()  # Each as its chat and its uid.
        self._new_links: set[tuple[int, int]] = set()  # Each as its person and its carer.

    def check(self, session: Session, raw_lines: Iterable[bytes]) -> BatchOrder:
        """Raises what `load` would, and stores nothing. It runs first where a load cannot be rolled back."""
        zones: dict[int, str | None] = {}
        order = BatchOrder()
        for number, line in read_lines(raw_lines):
            if isinstance(line, LinkLine | ShareLine):
                order.note(session, number, line)
            elif isinstance(line, UserLine | ReminderLine):
                user_id = line.user_id if isinstance(line, UserLine) else line.author
                if user_id not in zones:
                    user = people.find_user(session, user_id)
                    zones[user_id] = user.zone if user else None
                if isinstance(line, UserLine):
                    zones[user_id] = zones[user_id] or line.zone
                else:
                    checked_row(number, line, 0, zones[user_id] or self.settings.timezone.key, self.now)
        return order

    def note_start(self, session: Session, digest: str) -> None:
        """Lets a load keep the ids that a stopped load of the same file would have kept.

        That one moved the counters past ids that it had yet to store, so where they stood is noted first.
        """
        if noted := upkeep.system_value(session, f"import {digest}"):
            self._reminders.used_before, self._occurrences.used_before = map(int, noted.split())
        else:
            counters = f"{self._reminders.used_before} {self._occurrences.used_before}"
            upkeep.set_system_value(session, f"import {digest}", counters)

    def note_end(self, session: Session, digest: str) -> None:
        upkeep.set_system_value(session, f"import {digest}", None)

    def load(self, session: Session, raw_lines: Iterable[bytes], *, dry_run: bool = False) -> None:
        """Stores a whole file in one transaction."""
        self.store(session, _chunks(([each] for each in read_lines(raw_lines)), CHUNK), dry_run=dry_run)

    def store(self, session: Session, chunks: Iterable[Group], *, dry_run: bool) -> None:
        """Stores one transaction's lines. A dry run counts them, and then rolls the transaction back."""
        for chunk in chunks:
            for _, line in chunk:
                if not isinstance(line, ReminderLine | CareLine):
                    self.tally.count(line.type, self._merge(session, line))
            self._insert(
                session, [(number, line) for number, line in chunk if isinstance(line, ReminderLine)]
            )
            for _, line in chunk:  # A share needs its reminder.
                if isinstance(line, CareLine):
                    self.tally.count(line.type, self._merge(session, line))
        if dry_run:
            abandon(session)
        else:
            self._reminders.finish(session)
            self._occurrences.finish(session)

    def _merge(
        self, session: Session, line: UserLine | ChatLine | HoldLine | TripLine | NoteLine | CareLine
    ) -> bool:
        """Adds what a line holds unless it is already stored, and returns whether it did."""
        match line:
            case UserLine():
                return merging.merge_user(session, line)
            case ChatLine():
                return merging.merge_chat(session, line)
            case HoldLine():
                return merging.merge_hold(session, line, self.now)
            case TripLine():
                return merging.merge_trip(session, line, self.settings)
            case NoteLine():
                return merging.merge_note(session, line)
            case StockLine():
                return merging.merge_stock(session, line)
            case LinkLine():
                if is_new := merging.merge_link(session, line):
                    self._new_links.add((line.person_id, line.carer_id))
                return is_new
            case ShareLine():
                # Where the link and the reminder were both here before, a missing share has been withdrawn.
                is_new_link = (line.person_id, line.carer_id) in self._new_links
                is_in_gap = (line.person_id, line.uid) in self._in_gaps
                above_id = 0 if is_new_link or is_in_gap else self._counter_at_start
                return merging.merge_share(session, line, self.now, above_id=above_id)

    def _insert(self, session: Session, chunk: list[tuple[int, ReminderLine]]) -> None:
        users = transfer.ensure_users(session, {line.author for _, line in chunk})
        chats = transfer.ensure_chats(session, {(line.channel, line.chat_id) for _, line in chunk})
        rows, finder = [], merging.MedicineFinder(session)
        for number, line in chunk:
            (zone, allowed), chat_key = users[line.author], chats[line.channel, line.chat_id]
            zone = zone or self.settings.timezone.key
            rows.append(checked_row(number, line, chat_key, zone, self.now, is_revoked=allowed is False))
            rows[-1]["medicine_id"] = finder.id_for(line, chat_key, line.author)
        added, history = self._reminders.insert(session, rows), []
        for row, (_, line) in zip(rows, chunk, strict=True):
            self.tally.count("reminder", row["id"] in added)
            if row["id"] in added:
                finder.complete(line, row["medicine_id"])
                history += [
                    vars(past) | {"reminder_id": row["id"], "former_medicine_id": None}
                    for past in line.history
                ]
                for old in line.versions:
                    versions.keep(session, row["id"], dict(old.fields), old.replaced_at)
                if row["id"] <= self._counter_at_start and line.channel == people.TELEGRAM:
                    self._in_gaps.add((line.chat_id, row["uid"]))
                if self._on_added:
                    self._on_added(line.chat_id, row)
        for start in range(0, len(history), CHUNK):
            self._occurrences.insert(session, history[start : start + CHUNK])


def read_lines(raw_lines: Iterable[bytes]) -> Iterator[tuple[int, Line]]:
    for number, raw in enumerate(raw_lines, 1):
        if raw := raw.removeprefix(BOM_UTF8).strip():
            yield number, read_line(number, raw)


def _lacks_only_its_link(session: Session, line: ShareLine) -> bool:
    if links.has_ever_linked(session, line.person_id, line.carer_id):
        return False
    chat = people.find_chat(session, people.TELEGRAM, line.person_id)
    return bool(chat and reminders.with_uid(session, chat.id, line.uid))


def _chunks(groups: Iterable[Group], size: int) -> Iterator[Group]:
    """Joins groups into chunks. Each row of a reminder's history counts towards the size."""
    chunk: Group = []
    weight = 0
    for group in groups:
        chunk += group
        for _, line in group:
            weight += 1 + (len(line.history) + len(line.versions) if isinstance(line, ReminderLine) else 0)
        if weight >= size:
            yield chunk
            chunk, weight = [], 0
    yield chunk
