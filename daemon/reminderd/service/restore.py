"""Mending a backup as it is restored: what it has lost is asked about, and what was withdrawn stays so."""

from collections import Counter
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from pathlib import Path

from reminderd.actions import accounts
from reminderd.core import alerts, doses, states, timing
from reminderd.core.actor import is_allowed, name_of
from reminderd.core.damage import set_aside_on_error
from reminderd.delivery import firing
from reminderd.delivery.trips import advance_first
from reminderd.settings import Settings
from reminderd.store import (
    erasing,
    holes,
    occurrences,
    outbox,
    people,
    reminders,
    restoring,
    trips,
    upkeep,
    withdrawals,
)
from reminderd.store.backups import Backup
from reminderd.store.tables import Cause, OutboxKind, Reminder
from reminderd.store.transactions import Session

MOVE_WITHIN = timedelta(hours=1)
LAST_SIGN_WITHIN = timedelta(seconds=15)  # A daemon that is killed has run on since its last heartbeat.


@dataclass
class Report:
    lost: tuple[datetime, datetime] | None = None  # None for a planned move.
    doses: int = 0
    chats: int = 0
    withdrawn: Counter[str] = field(default_factory=Counter)
    is_withdrawn_known: bool = False
    suspended: Counter[str] = field(default_factory=Counter)
    allowed: list[str] = field(default_factory=list)
    kept_in: Path | None = None


def restore(settings: Settings, file: Path, now: datetime) -> Report:
    def mend(session: Session, backup: Backup, replaced: Session | None) -> Report:
        return _Mending(session, settings, backup, now).run(replaced)

    report, kept_in = restoring.restore(settings.database_url, file, settings.backup_folder, now, mend)
    return replace(report, kept_in=kept_in)


@dataclass
class _Mending:
    session: Session
    settings: Settings
    backup: Backup
    now: datetime
    report: Report = field(default_factory=Report)

    def run(self, replaced: Session | None) -> Report:
        session, backup = self.session, self.backup
        related = replaced if replaced and withdrawals.is_related(session, backup, replaced) else None
        later = related if related and withdrawals.is_descendant(session, backup, related) else None
        self.report.lost, self.report.is_withdrawn_known = self._lost_stretch(later), later is not None
        if related:
            self._shut_out_again(related, withdrawals.deleted_since(session, later) if later else set())
        if later:
            self.report.withdrawn += withdrawals.carry_over(session, later, self.now)
        elif self.report.lost:
            self._suspend_access()
        if self.report.lost:
            self._ask_about(*self.report.lost, later)
        withdrawals.note_restore(session, backup)
        return self.report

    def _lost_stretch(self, later: Session | None) -> tuple[datetime, datetime] | None:
        """Returns None for a planned move, in which the daemon has not run since the backup."""
        start = min(self.backup.written_at, self.now)
        has_run = withdrawals.has_moved_on(self.session, later) if later else self.now - start > MOVE_WITHIN
        if not (self.backup.was_running or has_run):
            return None
        last_run = withdrawals.last_run(later) if later else None
        return start, min(max(start, last_run) + LAST_SIGN_WITHIN, self.now) if last_run else self.now

    def _shut_out_again(self, related: Session, deleted: set[int]) -> None:
        session, count = self.session, self.report.withdrawn
        for user_id in withdrawals.revoked(related) - withdrawals.revoked(session):
            accounts.revoke(session, user_id, self.now)
            count["revoked users"] += 1
        forgotten = withdrawals.forgotten_since(session, related)
        for user in filter(None, (people.find_user(session, key) for key in deleted | forgotten.keys())):
            erase = erasing.delete_user if user.id in deleted else erasing.erase_user
            erase(session, user, forgotten.get(user.id, self.now))
            count["erased users"] += 1

    def _suspend_access(self) -> None:
        self.report.suspended = withdrawals.suspend_all(self.session)
        users = [user for user in people.all_users(self.session) if is_allowed(user, self.settings)]
        self.report.allowed = [f"{name_of(user)} ({user.id})" for user in users]
        alerts.tell_owner(
            self.session,
            self.settings,
            "The restore could not tell whom you have revoked or deleted since the backup. "
            f"These may use the bot: {', '.join(self.report.allowed) or 'nobody'}. "
            "`reminderd users revoke ID` shuts one out.",
        )

    def _ask_about(self, start: datetime, end: datetime, later: Session | None) -> None:
        """Puts the stretch's doses on record as unknown, and tells each chat that may have lost anything."""
        session = self.session
        holes.add(session, start, end, is_restore=True)
        if later and (heard := upkeep.system_value(later, "heard")):
            upkeep.set_system_value(session, "heard", heard)
        due = set(occurrences.unanswered_between(session, start, end))  # Before later doses overtake them.
        for channel in people.CHANNELS:
            self._fire_through(channel, end)
        due.update(occurrences.unanswered_between(session, start, end))
        for row in (lost := [row for row in due if doses.is_medicine(row.reminder)]):
            states.miss(row)
            row.cause, row.ring_at = Cause.LOST, None
        for reminder in {row.reminder for row in lost}:
            timing.refresh(session, reminder, self.now)
        # Without the later database, nothing shows who wrote.
        open_chats = {chat.id for chat in people.open_chats(session)}
        told = open_chats & withdrawals.chats_written_in(later, start) if later else open_chats
        told |= {row.reminder.chat_id for row in due if row.due_at > start or row.cause == Cause.LOST}
        for chat_id in sorted(told):
            if not any(row.kind == OutboxKind.RESTORED for row in outbox.unsent(session, chat_id)):
                outbox.queue(session, chat_id, OutboxKind.RESTORED)
        self.report.doses, self.report.chats = len(lost), len(told)

    def _fire_through(self, channel: str, end: datetime) -> None:
        """Does what the lost run did. The rings of doses are withdrawn once those are marked as lost."""
        while users := trips.users_due(self.session, channel, end):
            moves = None
            while moves := advance_first(self.settings, channel, users[0], end, moves, self.session):
                pass
        for reminder_id in reminders.all_due_ids(self.session, channel, end):
            with set_aside_on_error(self.session, self.settings, Reminder, reminder_id, end):
                firing.fire(self.session, self.settings, [reminder_id], end)
