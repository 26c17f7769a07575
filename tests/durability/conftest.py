import pytest

from reminderd.cli import admin
from reminderd.store import database
from tests.cli.operator import Operator
from tests.durability.nodes import Site
from tests.fakes.telegram import FakeTelegram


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


@pytest.fixture
def live_telegram():
    """A Telegram on the real clock."""
    with FakeTelegram() as fake:
        yield fake


@pytest.fixture
def site(tmp_path, database_url, live_telegram, claude):
    with Site(tmp_path, database_url, live_telegram, claude) as running:
        yield running
