"""System values: what is stored about the installation itself, such as its last backup."""

from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import bindparam, delete, select
from sqlalchemy.orm import Session

from reminderd.store.tables import SystemValue

_DELETE = delete(SystemValue).filter_by(name=bindparam("name"))


class LastBackup(NamedTuple):
    at: datetime
    file: str


def system_value(session: Session, name: str) -> str | None:
    found = session.get(SystemValue, name)
    return found.value if found else None


def system_values(session: Session) -> dict[str, str]:
    return {row.name: row.value for row in session.scalars(select(SystemValue))}


def system_instant(session: Session, name: str) -> datetime | None:
    written = system_value(session, name)
    return datetime.fromisoformat(written) if written else None


def set_system_value(session: Session, name: str, value: str | None) -> None:
    if value is None:
        session.execute(_DELETE, {"name": name})
    else:
        session.merge(SystemValue(name=name, value=value))


def record_backup(session: Session, file: Path, now: datetime) -> None:
    set_system_value(session, "backup", f"{now.isoformat()} {file.absolute()}")


def last_backup(session: Session) -> LastBackup | None:
    at, _, file = (system_value(session, "backup") or "").partition(" ")
    return LastBackup(datetime.fromisoformat(at), file) if at else None
