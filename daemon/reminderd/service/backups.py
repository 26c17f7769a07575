"""The daemon's nightly backup, and what it tells the owner when the database or its backups are in danger."""

import asyncio
import logging
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from functools import partial
from pathlib import Path

from reminderd.core import alerts
from reminderd.core.clock import Clock
from reminderd.settings import Settings
from reminderd.store import backups, files, steady_clock, upkeep
from reminderd.store.backups import BackupError
from reminderd.store.database import CREATED, Database, DatabaseUnusable
from reminderd.store.transactions import DatabaseError, Session
from reminderd.when.instants import wall_time

log = logging.getLogger(__name__)

NIGHTLY_AT = time(3, 30)
WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")
CHECK_SECONDS = 10
TIMEOUT_SECONDS = 3_600
RETRY_AFTER = timedelta(hours=1)
KEPT_FOR = timedelta(days=6)  # By the steady clock. It is under a week, since a backup can be made late.
SPARE = "latest.db"
RESCUE_EVERY = timedelta(minutes=1)


@dataclass
class Backups:
    database: Database
    settings: Settings
    clock: Clock
    tried_at: datetime | None = None

    async def run(self) -> None:
        beside_database = self.database.path and self.database.path.resolve().parent
        for folder in filter(None, [self._folder, beside_database]):
            await asyncio.to_thread(files.clear_abandoned_drafts, folder)
        await self.report_lost_database()
        while True:
            await asyncio.sleep(CHECK_SECONDS)
            await self.make_if_due()

    async def report_lost_database(self) -> None:
        """Tells the owner if there are backups of an earlier database, which must have been lost."""
        created = await self.database.read(partial(upkeep.system_value, name=CREATED))
        if backup := await asyncio.to_thread(backups.of_earlier_database, self._folder, created or ""):
            text = (
                f"I found no database and started a new one at {self.database.location}, "
                "so earlier reminders will not ring. "
                f"To bring them back, stop reminderd and run `reminderd restore {backup.file}`."
            )
            log.critical("database_missing %s", text)
            await self._open_incident("lost database", text)
        else:
            await self.database.write(partial(alerts.close_incident, name="lost database"))

    async def make_if_due(self) -> None:
        """Makes last night's backup if there is none yet, so one that downtime prevented is made late."""
        now = self.clock()
        wall = wall_time(now, self.settings.timezone)
        night = wall.date() - timedelta(days=wall.time() < NIGHTLY_AT)
        if self.database.is_deleted:
            if self._may_try(now, RESCUE_EVERY):
                await self._rescue()
            return
        done = await self.database.read(partial(upkeep.system_value, name="backup night"))
        if done is None:  # The first is made in the coming night.
            await self.database.write(partial(_record_night, night))
        elif done != night.isoformat() and self._may_try(now, RETRY_AFTER):
            await self._make(night, now)

    @property
    def _folder(self) -> Path:
        return self.settings.backup_folder

    def _may_try(self, now: datetime, gap: timedelta) -> bool:
        if self.tried_at and abs(now - self.tried_at) < gap:
            return False
        self.tried_at = now
        return True

    async def _make(self, night: date, now: datetime) -> None:
        def record(session: Session) -> None:
            _record_night(night, session)
            upkeep.record_backup(session, file, now)
            upkeep.set_system_value(session, "backup failure", None)
            alerts.close_incident(session, "backup")

        steady = await self.database.read(partial(steady_clock.read, now=now))
        try:
            file = await asyncio.wait_for(asyncio.to_thread(self._save, night, now, steady), TIMEOUT_SECONDS)
        except Exception as error:  # A failed backup must not stop the reminders.
            cause = self._cause(error)
            log.error("backup_failed cause=%r", cause)
            await self.database.write(partial(upkeep.set_system_value, name="backup failure", value=cause))
            text = f"The nightly backup failed, and I will try again each hour. {cause}"
            await self._open_incident("backup", text, night.isoformat())
        else:
            log.info("backup_made file=%s", file)
            await self.database.write(record)
            await self.report_lost_database()

    def _save(self, night: date, now: datetime, steady: datetime) -> Path:
        """Writes a backup, on a connection of its own so that firing does not wait. Returns its file.

        It goes to the spare file if the weekday's own is still too young by the steady clock.
        """
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        file, spare = self._folder / f"{WEEKDAYS[night.weekday()]}.db", self._folder / SPARE
        if not _may_replace(file, steady):
            file = spare
        with Database(self.settings.database_url, create=False) as source:
            backups.save(source, file, now, is_running=True)
        if _may_replace(spare, steady) and file != spare:
            spare.unlink(missing_ok=True)
        return file

    async def _rescue(self) -> None:
        """Saves a database whose file was deleted. It lasts only as long as the daemon's own connection."""
        file = self._folder / "rescued.db"
        try:
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            await self.database.on_own_thread(
                partial(backups.save, self.database, file, self.clock(), is_running=True)
            )
            advice = f"I am saving it each minute. Stop reminderd and run `reminderd restore {file}`."
        except Exception as error:
            advice = f"I cannot save it. {self._cause(error)}"
        text = f"The database {self.database.location} was deleted or replaced while I was running. {advice}"
        log.critical("database_deleted %s", text)
        await self._open_incident("lost database", text, "deleted")

    def _cause(self, error: Exception) -> str:
        if isinstance(error, TimeoutError):
            return f"Writing to {self._folder} took more than an hour."
        if isinstance(error, OSError):
            return f"Cannot write to {self._folder}: {error.strerror}."
        if isinstance(error, BackupError | DatabaseUnusable | DatabaseError):
            return self.settings.redact(str(getattr(error, "orig", error)))
        log.error("backup_raised", exc_info=error)
        return f"It raised {type(error).__name__}; the log has more."

    async def _open_incident(self, name: str, text: str, episode: str = "open") -> None:
        await self.database.write(
            lambda session: alerts.open_incident(session, self.settings, name, text, episode)
        )


def _record_night(night: date, session: Session) -> None:
    upkeep.set_system_value(session, "backup night", night.isoformat())


def _may_replace(file: Path, steady: datetime) -> bool:
    """Whether a backup is old enough to replace. One dated far ahead was made under a wrong clock."""
    backup = backups.describe(file)
    return backup is None or abs(steady - backup.written_at) >= KEPT_FOR
