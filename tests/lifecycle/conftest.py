import pytest

from reminderd.store import people
from tests.harness import ADA


@pytest.fixture
def bot(bot):
    """Ada has chosen her zone, so receipts do not mention it."""

    def choose_zone(session):
        people.ensure_user(session, ADA).zone = "America/New_York"

    bot.run(bot.database.write(choose_zone))
    return bot
