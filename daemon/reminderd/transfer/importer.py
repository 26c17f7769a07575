"""The JSON Lines import. It streams, in the caller's transactions, and never overwrites what is stored."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime
from functools import cache, partial
from itertools import islice

from reminderd.core import sharing
from reminderd.medicines import cabinet, dependants
from reminderd.settings import Settings
from reminderd.store import links, medicines, people, transfer, upkeep, versions
from reminderd.store.shapes import Json
from reminderd.store.tables import Medicine, Occurrence, Reminder
from reminderd.store.transactions import Session, abandon
from reminderd.transfer.lines import CareLine, Destination, Line, ShareLine, TripLine, UserLine
from reminderd.transfer.reminder_line import FROM_ITS_TEXT, ReminderLine
from reminderd.when.drug_words import speaks_of_a_dose

CHUNK = 1_000  # Rows that are inserted together.
CHUNK_BESIDE_DAEMON = 100


class Importer(Destination):
    """Adds the lines that are new. The operator's import and a user's differ in how they insert many rows."""

    on_added: Callable[[int, Json], object] | None = None  # Gets each new reminder's chat and row.

    def insert(self, table: type[Reminder | Occurrence], rows: list[Json]) -> set[int]:
        """Inserts rows, giving each its id, and returns the ids that went in. A taken uid keeps one out."""
        raise NotImplementedError

    def add(self, lines: Sequence[Line]) -> None:
        others = [line for line in lines if not isinstance(line, ReminderLine)]
        self._add_each(line for line in others if not line.needs_reminders)
        self._add_reminders([line for line in lines if isinstance(line, ReminderLine)])
        self._add_each(line for line in others if line.needs_reminders)

    def _add_each(self, lines: Iterable[Line]) -> None:
        for line in lines:
            if line.is_new(self):
                line.add(self)
                self.added[line.type] += 1

    def _dependant_of(self, line: ReminderLine) -> str:
        """Returns whom a line's medicine is for. If it does not say, only what its text makes sure counts."""
        if line.medicine is not FROM_ITS_TEXT:
            return (line.medicine and line.medicine.for_) or ""
        if not (speaks_of_a_dose(line.text.casefold()) and dependants.named_in(line.text)):
            return ""
        chat, user = people.ensure_chat(self.session, line.channel, line.chat_id), self.user(line.author)
        return dependants.surely(cabinet.dependants_in(self.session, chat, user, line.text))

    def _add_reminders(self, lines: list[ReminderLine]) -> None:
        users = transfer.ensure_users(self.session, {line.author for line in lines})
        chats = transfer.ensure_chats(self.session, {(line.channel, line.chat_id) for line in lines})
        known_to = cache(partial(cabinet.known_to, self.session))
        have_medicines = transfer.chats_with_medicines(self.session, list(chats.values()))

        def medicine(row: Json, name: str, dependant: str) -> Medicine:
            have_medicines.add(row["chat_id"])
            if name not in (known := known_to(row["chat_id"], row["user_id"], dependant)):
                known[name] = medicines.ensure(self.session, row["chat_id"], row["user_id"], name, dependant)
            return known[name]

        rows, own_medicines = [], []
        for line in lines:
            (zone, allowed), chat_key = users[line.author], chats[line.channel, line.chat_id]
            zone = zone or self.settings.timezone.key
            rows.append(row := line.row(chat_key, zone, self.now, is_revoked=allowed is False))
            own = None
            if chat_key in have_medicines or line.may_be_a_medicine:
                dependant = self._dependant_of(line)
                name = line.medicine_name(partial(known_to, chat_key, line.author, dependant), dependant)
                own = medicine(row, name, dependant) if name else None
            own_medicines.append(own)
            row["medicine_id"] = own and own.id
        inserted, history = self.insert(Reminder, rows), []
        self.added["reminder"] += len(inserted)
        for line, row, own in zip(lines, rows, own_medicines, strict=True):
            if row["id"] not in inserted:
                continue
            if own:
                line.add_to_medicine(own)
            for past in line.history:
                former = past.former_medicine
                former_id = medicine(row, former, own.dependant if own else "").id if former else None
                ids = {"reminder_id": row["id"], "former_medicine_id": former_id}
                history.append(past.columns(Occurrence) | ids)
            for old in line.versions:
                versions.keep(self.session, row["id"], dict(old.fields), old.replaced_at)
            if self.on_added:
                self.on_added(line.chat_id, row)
        for start in range(0, len(history), CHUNK):
            self.insert(Occurrence, history[start : start + CHUNK])


class FileImporter(Importer):
    """The operator's import of a whole file. Rows keep their ids where they can, and nothing is journalled.

    Beside a daemon it takes many transactions. Each notes how far it has got, so that after a stop a second
    run carries on from there. No line is added twice, so what a user has withdrawn meanwhile stays withdrawn.
    """

    def __init__(self, session: Session, settings: Settings, now: datetime, digest: str = "") -> None:
        """`digest` tells this file from any other."""
        self._reminders = transfer.Numbering(session, Reminder)
        self._occurrences = transfer.Numbering(session, Occurrence)
        self._note, self.lines_done = f"import {digest}", 0
        if noted := upkeep.system_value(session, self._note):
            # The stopped run moved the counters past ids that it had yet to store.
            self.lines_done, *counters = map(int, noted.split())
            self._reminders.used_before, self._occurrences.used_before = counters
        super().__init__(session, settings, now, self._reminders.used_before)

    def chunks(self, lines: Iterable[Line], size: int) -> Iterator[list[Line]]:
        """Yields the lines that are left, in lists of about `size` rows. A link's shares stay with it."""
        chunk: list[Line] = []
        rows = 0
        for line in islice(_trips_last(lines), self.lines_done, None):
            if rows >= size and not _is_share_of(line, chunk[-1]):
                yield chunk
                chunk, rows = [], 0
            chunk.append(line)
            rows += 1 + (len(line.history) + len(line.versions) if isinstance(line, ReminderLine) else 0)
        yield chunk

    def store(self, session: Session, chunks: Iterable[list[Line]], *, dry_run: bool = False) -> None:
        """Adds one transaction's chunks. A dry run counts them, and then rolls the transaction back."""
        self.session = session
        for chunk in chunks:
            self.add(chunk)
            self.lines_done += len(chunk)
        for link in links.sharing_medicines(session):
            sharing.update(session, link, self.now)
        if dry_run:
            abandon(session)
            return
        self._reminders.finish(session)
        self._occurrences.finish(session)
        progress = self.lines_done, self._reminders.used_before, self._occurrences.used_before
        upkeep.set_system_value(session, self._note, " ".join(map(str, progress)))

    def finish(self, session: Session) -> None:
        """Forgets how far it got, so that the same file is next read from its start."""
        upkeep.set_system_value(session, self._note, None)

    def insert(self, table: type[Reminder | Occurrence], rows: list[Json]) -> set[int]:
        return (self._reminders if table is Reminder else self._occurrences).insert(self.session, rows)


def check(session: Session, settings: Settings, now: datetime, lines: Iterable[Line]) -> None:
    """Raises what storing the lines would. It runs first where an import cannot be rolled back."""
    zones: dict[int, str | None] = {}
    for line in lines:
        if isinstance(line, UserLine | ReminderLine):
            user_id = line.user_id if isinstance(line, UserLine) else line.author
            if user_id not in zones:
                user = people.find_user(session, user_id)
                zones[user_id] = user.zone if user else None
            if isinstance(line, UserLine):
                zones[user_id] = zones[user_id] or line.zone
            else:
                line.row(0, zones[user_id] or settings.timezone.key, now)


def _trips_last(lines: Iterable[Line]) -> Iterator[Line]:
    """The daemon may begin or end a trip at once, and moves only the reminders that it finds."""
    trips = []
    for line in lines:
        if isinstance(line, TripLine):
            trips.append(line)
        else:
            yield line
    yield from trips


def _is_share_of(line: Line, previous: Line) -> bool:
    if not (isinstance(line, ShareLine) and isinstance(previous, CareLine)):
        return False
    return (line.person_id, line.carer_id) == (previous.person_id, previous.carer_id)
