"""Which migrations a database has had, and applying the rest."""

from importlib.resources import files
from pathlib import Path

from sqlalchemy import inspect, text
from sqlalchemy.orm import Session

SCRIPTS = Path(str(files("reminderd.migrations")))


class NewerSchema(Exception):
    """The database has had a migration that this version does not know."""


def known_revisions() -> list[str]:
    """Returns this version's migrations.

    They are read from file names, so that a start need not import Alembic.
    """
    return sorted(script.name.partition("_")[0] for script in SCRIPTS.glob("versions/[0-9]*.py"))


def revision(session: Session) -> str | None:
    if not inspect(session.connection()).has_table("alembic_version"):
        return None
    found: str | None = session.scalar(text("SELECT version_num FROM alembic_version"))
    if found and found not in known_revisions():
        raise NewerSchema(f"has revision {found}, from a newer reminderd")
    return found


def upgrade(session: Session) -> None:
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": session.connection()})
    config.set_main_option("script_location", str(SCRIPTS).replace("%", "%%"))
    command.upgrade(config, "head")
