import pytest

from reminderd.cli import admin
from tests.cli.operator import Operator


@pytest.fixture
def cli(monkeypatch, capsys, tmp_path, telegram, claude, clock, database_url):
    """The command line, on the bot's database and clock."""
    operator = Operator(monkeypatch, capsys, tmp_path, telegram, claude)
    operator.use(database_url)
    operator.set(REMINDERD_TIMEZONE="America/New_York")
    monkeypatch.setattr(admin, "system_clock", clock)
    return operator
