import sqlite3

import pytest
from sqlalchemy import make_url

from reminderd.store.database import Database, DatabaseUnusable


def test_a_sqlite_that_is_too_old_is_named_before_any_file_is_made(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    with pytest.raises(DatabaseUnusable, match=r"needs SQLite 3\.35 or newer, and this Python has 3\.34\.1"):
        Database(make_url(f"sqlite:///{tmp_path}/new.db"))
    assert list(tmp_path.iterdir()) == []
