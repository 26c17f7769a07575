"""Taking a user's own export back through the chat. Whatever the file says, it reaches only their data."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from reminderd.actions.notes import WriteNote
from reminderd.actions.preferences import PREFERENCES
from reminderd.core import events, limits
from reminderd.core.actor import Actor, zone_of
from reminderd.core.checks import check_room
from reminderd.core.events import Happened
from reminderd.core.intents import Intent
from reminderd.core.messages import ATTACHMENT_KINDS, files_in
from reminderd.medicines.stock import check_room_for_stock
from reminderd.store import notes, occurrences, reminders, trips, versions
from reminderd.store.tables import Occurrence, Reminder
from reminderd.text.language import Refusal
from reminderd.transfer import merging
from reminderd.transfer.contents import Remark
from reminderd.transfer.lines import (
    Line,
    LinkLine,
    NoteLine,
    ReminderLine,
    ShareLine,
    StockLine,
    TripLine,
    UserLine,
)
from reminderd.transfer.lines_export import USER_FIELDS
from reminderd.transfer.reminder_rows import PAUSE, checked_row

# These are set as /settings does it, which checks them and moves what follows the zone.
CHECKED_SETTINGS = {"zone": "timezone", "language": "language", "country": "country"}
NOT_THE_USERS_TO_SET = {"name": "", "allowed": None, "app_language": None}

OwnLine = UserLine | TripLine | NoteLine | ReminderLine | StockLine


@dataclass
class Selection:
    lines: list[tuple[int, OwnLine]] = field(default_factory=list)
    reminders: list[Reminder] = field(default_factory=list)  # As they would be. They are in no session.
    known: int = 0
    skipped: list[Remark] = field(default_factory=list)


def select(actor: Actor, lines: Sequence[tuple[int, Line]]) -> Selection:
    """Picks the lines that are this user's, in this chat, and new. It changes nothing."""
    selection, uids = Selection(), set[str]()
    held = reminders.count_of_user(actor.session, actor.user.id)
    for number, line in lines:
        try:
            own = _own(actor, line)
        except Refusal as reason:
            # The text of someone else's line is not repeated, since this may be a group.
            selection.skipped.append(Remark("", reason, number))
            continue
        reminder = _reminder(actor, number, own) if isinstance(own, ReminderLine) else None
        if not _is_new(actor, own, reminder) or (reminder and reminder.uid in uids):
            selection.known += not isinstance(own, UserLine)
            continue
        selection.lines.append((number, own))
        if reminder:
            uids.add(reminder.uid)
        if reminder and reminder.status in reminders.UNFINISHED:
            check_room(held + len(selection.reminders))
            selection.reminders.append(reminder)
    return selection


def restore(actor: Actor, number: int, line: Line) -> list[Intent]:
    """Adds what one line holds, and overwrites nothing. Returns the moves that a new zone calls for."""
    moves: list[Intent] = []
    own = _own(actor, line)
    reminder = _reminder(actor, number, own) if isinstance(own, ReminderLine) else None
    if not _is_new(actor, own, reminder):
        return []
    if isinstance(own, ReminderLine):
        assert reminder
        _add(actor, reminder, own)
    elif isinstance(own, NoteLine):
        WriteNote(own.path, own.content).run(actor)
    elif isinstance(own, StockLine):
        check_room_for_stock(actor, actor.chat.id)
        merging.merge_stock(actor.session, own)
    elif isinstance(own, UserLine):
        for column, name in CHECKED_SETTINGS.items():
            if (value := getattr(own, column)) and not getattr(actor.user, column):
                moves += PREFERENCES[name].change(actor, value) or []
                events.emit_about(actor.session, actor.user, events.SettingChanged(column))
        before = vars(actor.user).copy()
        merging.merge_user(actor.session, own.model_copy(update=dict.fromkeys(CHECKED_SETTINGS)))
        for column in (name for name in USER_FIELDS if getattr(actor.user, name) != before[name]):
            events.emit_about(actor.session, actor.user, events.SettingChanged(column))
    elif len(trips.of_user(actor.session, actor.user.id)) < limits.TRIPS:
        merging.merge_trip(actor.session, own, actor.settings)
    else:
        raise Refusal("You can have up to {n} trips ahead.", n=limits.TRIPS)
    return moves


def _own(actor: Actor, line: Line) -> OwnLine:
    """Returns a line as this user may import it here, or refuses it."""
    chat = actor.chat
    author = line.author if isinstance(line, ReminderLine) else getattr(line, "user_id", actor.user.id)
    if isinstance(line, LinkLine | ShareLine):
        raise Refusal("A file cannot link two people. /care makes a link.")
    if not isinstance(line, OwnLine) or author != actor.user.id:
        raise Refusal("It is not your own data.")
    if isinstance(line, UserLine | TripLine):
        if chat.is_group:
            raise Refusal("It belongs to another chat. Send the file there.")
        here = {"channel": chat.channel, "chat_id": chat.external_id}
        return line.model_copy(update=NOT_THE_USERS_TO_SET if isinstance(line, UserLine) else here)
    if (line.channel, line.chat_id) != (chat.channel, chat.external_id):
        raise Refusal("It belongs to another chat. Send the file there.")
    files = files_in(line.origin.get("attachment")) if isinstance(line, ReminderLine) and line.origin else []
    # Telegram would take an address or a path in the place of a file's id.
    if not all(file["kind"] in ATTACHMENT_KINDS and re.fullmatch(r"[\w-]+", file["id"]) for file in files):
        raise Refusal("Its attachment is not one that was sent to me.")
    return line


def _is_new(actor: Actor, line: OwnLine, reminder: Reminder | None) -> bool:
    if isinstance(line, UserLine):
        values = line.model_dump(exclude={"type", "user_id"})
        return any(value and not getattr(actor.user, column) for column, value in values.items())
    if isinstance(line, TripLine):
        return not trips.has_one_from(actor.session, actor.user.id, line.first_day)
    if isinstance(line, StockLine):
        return not merging.has_stock(actor.session, line)
    if isinstance(line, NoteLine):
        return notes.find(actor.session, actor.chat.id, line.path) is None
    assert reminder
    return reminders.with_uid(actor.session, actor.chat.id, reminder.uid) is None


def _reminder(actor: Actor, number: int, line: ReminderLine) -> Reminder:
    fields = checked_row(number, line, actor.chat.id, zone_of(actor.user, actor.settings).key, actor.now)
    reminder = Reminder(**fields | {"id": None})
    reminder.warnings = list(reminder.warnings)
    if reminder.stopped_by:  # Only the user could end a pause that the operator or a lost chat began.
        if not versions.version_of(reminder).is_paused(actor.now):
            reminder.overrides = [*(each for each in reminder.overrides if "start" in each), PAUSE]
        reminder.stopped_by = None
    return reminder


def _add(actor: Actor, reminder: Reminder, line: ReminderLine) -> None:
    if reminder.status in reminders.UNFINISHED:
        check_room(reminders.count_of_user(actor.session, actor.user.id))
    finder = merging.MedicineFinder(actor.session)
    reminder.medicine_id = finder.id_for(line, reminder.chat_id, reminder.user_id)
    finder.complete(line, reminder.medicine_id)
    reminders.add(actor.session, reminder)
    events.emit(actor.session, reminder, Happened.SET)
    for old in line.versions:
        versions.keep(actor.session, reminder.id, dict(old.fields), old.replaced_at)
    # Messages of that time may be gone, and the name of another user is not the file's to bring up.
    fresh = {"id": None, "reminder_id": reminder.id, "message_id": None}
    rows = [Occurrence(**vars(past) | fresh) for past in line.history]
    for row in rows:
        row.answered_by = row.answered_by if row.answered_by == actor.user.id else None
    occurrences.add_all(actor.session, rows)
