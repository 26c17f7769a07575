"""Making a SQLite database cheap to create and to open again."""

import sqlite3
from concurrent.futures import Executor, Future
from contextlib import closing
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from sqlalchemy import create_engine, make_url

from reminderd.store import schema
from reminderd.store.database import Database

_compiled_statements = {}
_upgrade = schema.upgrade


def create_from_template(url):
    """Give a SQLite database that does not exist yet the tables that the migrations make."""
    if url.get_backend_name() == "sqlite" and url.database and not (path := Path(url.database)).exists():
        path.touch(mode=0o600)
        path.write_bytes(_template()[0])


def upgrade_from_template(session):
    """Stands in for `schema.upgrade`, where the product itself must create the file."""
    connection = session.connection()
    if connection.dialect.name != "sqlite" or schema.revision(session):
        _upgrade(session)
        return
    for statement in _template()[1]:
        connection.exec_driver_sql(statement)


def open_quick(url):
    """Nothing waits for the disk, and transactions run on the caller's thread, so their order is fixed."""
    database = Database(url)
    if database.is_sqlite:
        database._pragma("synchronous = OFF")
    database._thread = _AtOnce()
    return database


def create_engine_with_shared_cache(url, **options):
    """Each new engine would compile every statement again. The dialect is part of the cache's key."""
    engine = create_engine(url, **options)
    if url.get_backend_name() == "sqlite":
        engine.dialect = _sqlite_dialect()
        engine.update_execution_options(compiled_cache=_compiled_statements)
    return engine


class _AtOnce(Executor):
    def submit(self, work, *arguments):
        future = Future()
        try:
            future.set_result(work(*arguments))
        except BaseException as error:
            future.set_exception(error)
        return future


@cache
def _template():
    """A migrated database, as a file's bytes and as statements."""
    with TemporaryDirectory() as folder, patch.object(schema, "upgrade", _upgrade):
        path = Path(folder, "template.db")
        Database(make_url(f"sqlite:///{path}")).close()
        with closing(sqlite3.connect(path)) as connection:
            _begin, *statements, _commit = connection.iterdump()
        return path.read_bytes(), statements


@cache
def _sqlite_dialect():
    engine = create_engine("sqlite://")
    engine.connect().close()  # The first connection tells the dialect what the server can do.
    engine.dispose()
    return engine.dialect
