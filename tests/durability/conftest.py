import pytest

from reminderd.cli import admin
from reminderd.store import database
from tests.cli.operator import Operator


@pytest.fixture
def cli(monkeypatch, capsys, tmp_path, telegram, claude, clock, database_url):
    """The command line, on the bot's database and clock."""
    operator = Operator(monkeypatch, capsys, tmp_path, telegram, claude)
    operator.use(database_url)
    operator.set(REMINDERD_TIMEZONE="America/New_York")
    monkeypatch.setattr(admin, "system_clock", clock)
    return operator


@pytest.fixture
def impatient(monkeypatch):
    """Ask for it before `bot`."""
    monkeypatch.setattr(database, "LOCK_WAIT_SECONDS", 0.01)
    monkeypatch.setattr(database, "RETRY_SECONDS", 0.01)
