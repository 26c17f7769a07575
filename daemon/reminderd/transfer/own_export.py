"""Importing a user's own export from the chat. Whatever the file says, it reaches only their data."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from reminderd.actions.imports import FileItem
from reminderd.actions.notes import WriteNote
from reminderd.actions.preferences import PREFERENCES
from reminderd.core import events, limits
from reminderd.core.actor import Actor, zone_of
from reminderd.core.checks import check_room
from reminderd.core.intents import Intent
from reminderd.core.messages import ATTACHMENT_KINDS, files_in
from reminderd.medicines.stock import check_room_for_stock
from reminderd.store import reminders, transfer, trips, versions
from reminderd.store.shapes import Json
from reminderd.store.tables import Occurrence, Reminder
from reminderd.text.language import Refusal
from reminderd.transfer.contents import Remark
from reminderd.transfer.importer import Importer
from reminderd.transfer.lines import CareLine, Line, LineInChat, NoteLine, StockLine, TripLine, UserLine
from reminderd.transfer.reminder_line import PAUSE, ReminderLine

# These are set as /settings does it, which checks them and moves what follows the zone.
CHECKED_SETTINGS = {"zone": "timezone", "language": "language", "country": "country"}


@dataclass
class ExportPreview:
    lines: list[Line] = field(default_factory=list)
    reminders: list[Reminder] = field(default_factory=list)  # As they would be. They are in no session.
    known: int = 0
    skipped: list[Remark] = field(default_factory=list)


class RestoreLine(FileItem):
    """Takes back one line of a user's own export."""

    number: int
    line: str

    def apply(self, actor: Actor) -> list[Intent]:
        from reminderd.transfer.reading import read_line  # pydantic is slow to import.

        return OwnImporter(actor).restore(read_line(self.number, self.line.encode()))


class OwnImporter(Importer):
    """An import within one user's data in one chat, and their limits. It is journalled, for Undo."""

    def __init__(self, actor: Actor) -> None:
        super().__init__(actor.session, actor.settings, actor.now)
        self.actor = actor

    def preview(self, lines: Sequence[Line]) -> ExportPreview:
        """Picks the lines that are this user's, in this chat, and new. It adds nothing."""
        preview, actor, uids = ExportPreview(), self.actor, set[str]()
        held, zone = reminders.count_of_user(self.session, actor.user.id), zone_of(actor.user, self.settings)
        for line in lines:
            try:
                self._narrow(line)
            except Refusal as reason:
                # The text of someone else's line is not repeated, since this may be a group.
                preview.skipped.append(Remark("", reason, line.number))
                continue
            row = line.row(actor.chat.id, zone.key, self.now) if isinstance(line, ReminderLine) else {}
            if not line.is_new(self) or row.get("uid") in uids:
                preview.known += not isinstance(line, UserLine)
                continue
            preview.lines.append(line)
            if row:
                uids.add(row["uid"])
            if row.get("status") in reminders.UNFINISHED:
                check_room(held + len(preview.reminders))
                preview.reminders.append(self._reminder(row))
        return preview

    def restore(self, line: Line) -> list[Intent]:
        """Adds one line, if it is still new. Returns the moves that a new zone calls for."""
        actor = self.actor
        self._narrow(line)
        if not line.is_new(self):
            return []
        match line:
            case NoteLine():
                WriteNote(line.path, line.content).run(actor)
            case StockLine():
                check_room_for_stock(actor, actor.chat.id)
            case TripLine() if len(trips.of_user(self.session, actor.user.id)) >= limits.TRIPS:
                raise Refusal("You can have up to {n} trips ahead.", n=limits.TRIPS)
            case UserLine():
                return self._restore_settings(line)
        self.add([line])
        return []

    def insert(self, table: type[Reminder | Occurrence], rows: list[Json]) -> set[int]:
        if table is Occurrence:
            transfer.add(self.session, past := [self._occurrence(row) for row in rows])
            return {each.id for each in past}
        for row in rows:
            if row["status"] in reminders.UNFINISHED:
                check_room(reminders.count_of_user(self.session, self.actor.user.id))
            reminders.add(self.session, reminder := self._reminder(row))
            events.emit(self.session, reminder, events.Happened.SET)
            row["id"] = reminder.id
        return {row["id"] for row in rows}

    def _restore_settings(self, line: UserLine) -> list[Intent]:
        user, moves = self.actor.user, list[Intent]()
        for column, value in line.gaps_in(user).items():
            if column in CHECKED_SETTINGS:
                moves += PREFERENCES[CHECKED_SETTINGS[column]].change(self.actor, value) or []
            else:
                setattr(user, column, value)
            events.emit_about(self.session, user, events.SettingChanged(column))
        return moves

    def _narrow(self, line: Line) -> None:
        """Refuses a line that this user may not import here, and takes out what is not theirs to set."""
        user, chat = self.actor.user, self.actor.chat
        here = chat.channel, chat.external_id
        author = line.author if isinstance(line, ReminderLine) else getattr(line, "user_id", user.id)
        if isinstance(line, CareLine):
            raise Refusal("A file cannot link two people. /care makes a link.")
        if not isinstance(line, UserLine | LineInChat) or author != user.id:
            raise Refusal("It is not your own data.")
        if isinstance(line, UserLine) and not chat.is_group:
            line.name, line.allowed, line.app_language = "", None, None
        elif isinstance(line, TripLine) and not chat.is_group:
            vars(line).update(channel=chat.channel, chat_id=chat.external_id)
        elif isinstance(line, UserLine | TripLine) or (line.channel, line.chat_id) != here:
            raise Refusal("It belongs to another chat. Send the file there.")
        origin = line.origin if isinstance(line, ReminderLine) else None
        for file in files_in(origin.get("attachment")) if origin else ():
            # Telegram would take an address or a path in the place of a file's id.
            if not (file["kind"] in ATTACHMENT_KINDS and re.fullmatch(r"[\w-]+", file["id"])):
                raise Refusal("Its attachment is not one that was sent to me.")

    def _reminder(self, row: Json) -> Reminder:
        reminder = Reminder(**row | {"id": None})
        if reminder.stopped_by:  # Only the user could end a pause that the operator or a lost chat began.
            if not versions.version_of(reminder).is_paused(self.now):
                reminder.overrides = [*(each for each in reminder.overrides if "start" in each), PAUSE]
            reminder.stopped_by = None
        return reminder

    def _occurrence(self, row: Json) -> Occurrence:
        """Messages of that time may be gone, and the name of another user is not the file's to bring up."""
        answered_by = row["answered_by"] if row["answered_by"] == self.actor.user.id else None
        return Occurrence(**row | {"id": None, "message_id": None, "answered_by": answered_by})
