import logging
import os

import pytest
from hypothesis import settings

from tests import postgres
from tests.fakes.claude import FakeClaude
from tests.fakes.telegram import FakeTelegram
from tests.harness import START, Bot, FakeClock, at

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _usual_log_levels():
    """Commands that run in this process set them."""
    yield
    for name in ("reminderd", "apprise"):
        logging.getLogger(name).setLevel(logging.NOTSET)


@pytest.fixture
def clock():
    return FakeClock(at(START))


@pytest.fixture
def telegram(clock):
    with FakeTelegram(now=clock) as fake:
        yield fake


@pytest.fixture
def claude():
    with FakeClaude() as fake:
        yield fake


@pytest.fixture(scope="session")
def postgres_server():
    if not postgres.available() and not os.environ.get("REMINDERD_TEST_REQUIRE_POSTGRES"):
        pytest.skip("PostgreSQL is not installed")
    with postgres.server() as server:
        yield server


@pytest.fixture
def database_url(request, tmp_path):
    """SQLite, unless the test is marked `on_both_databases`."""
    if getattr(request, "param", "sqlite") == "sqlite":
        return f"sqlite:///{tmp_path}/reminderd.db"
    return postgres.fresh_database(request.getfixturevalue("postgres_server"))


@pytest.fixture
def bot(database_url, telegram, claude, clock):
    running = Bot(database_url, telegram, claude, clock)
    yield running
    running.close()
