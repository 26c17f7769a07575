import gc
import logging
import os
import ssl
from functools import cache

import pytest
import typer.main
from hypothesis import settings

from reminderd.actions import gathering
from reminderd.delivery import retiming
from reminderd.service.logs import Formatter
from reminderd.store import transactions
from reminderd.text.catalogues import Catalogue
from tests import postgres
from tests.cli.operator import Operator
from tests.databases import create_engine_with_shared_cache
from tests.fakes.claude import FakeClaude
from tests.fakes.telegram import FakeTelegram
from tests.harness import ADA, BO, START, Bot, FakeClock, at
from tests.record.people import Person, link

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--batches-of-one", action="store_true", help="commit after every intent")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A test that needs PostgreSQL is slow without saying so."""
    for item in items:
        parameters = item.callspec.params if hasattr(item, "callspec") else {}
        if parameters.get("database_url") == "postgresql" or "postgres_server" in item.fixturenames:
            item.add_marker(pytest.mark.slow)


@pytest.fixture(scope="session", autouse=True)
def _quick_starts():
    """Tests share what is slow to build: the CA bundle, the zone fingerprint, compiled SQL and the CLI."""
    gc.freeze()  # The collector need not look through the libraries.
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(ssl, "create_default_context", cache(ssl.create_default_context))
        patch.setattr(retiming, "database_version", cache(retiming.database_version))
        patch.setattr("reminderd.store.database.create_engine", create_engine_with_shared_cache)
        patch.setattr(typer.main, "get_command", cache(typer.main.get_command))
        yield


@pytest.fixture(autouse=True)
def _whole_catalogues(monkeypatch):
    """A new sentence counts as translated, so that it turns no message English that a test reads."""
    find = Catalogue.find

    def find_or_english(self, source, n=1):
        return find(self, source, n) or (source if isinstance(source, str) else source[n != 1])

    monkeypatch.setattr(Catalogue, "find", find_or_english)


@pytest.fixture(autouse=True)
def _usual_logging():
    """Commands that run in this process set it up for themselves."""
    yield
    logging.root.handlers[:] = [
        each for each in logging.root.handlers if type(each.formatter) is not Formatter
    ]
    for name in ("reminderd", "apprise"):
        logging.getLogger(name).setLevel(logging.NOTSET)


@pytest.fixture(autouse=True)
def _no_wait_for_parts(monkeypatch):
    """These waits follow the real clock."""
    monkeypatch.setattr(gathering, "COMMENT_WAIT", 0)
    monkeypatch.setattr(gathering, "PART_WAIT", 0)


@pytest.fixture
def batches_of_one(monkeypatch):
    """Long work is committed wherever it may be. `--batches-of-one` gives this to every test."""
    monkeypatch.setattr(transactions, "SIZE", 1)


@pytest.fixture(autouse=True)
def _batches_as_asked(request):
    if request.config.getoption("--batches-of-one"):
        request.getfixturevalue("batches_of_one")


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
def cli(monkeypatch, capsys, tmp_path):
    with FakeTelegram() as telegram, FakeClaude() as claude:
        yield Operator(monkeypatch, capsys, tmp_path, telegram, claude)


@pytest.fixture
def bot(database_url, telegram, claude, clock):
    running = Bot(database_url, telegram, claude, clock)
    yield running
    running.close()


@pytest.fixture
def ada(bot):
    return Person(bot, ADA, "Ada")


@pytest.fixture
def bo(bot, ada):
    """Bo looks after Ada."""
    carer = Person(bot, BO, "Bo")
    link(ada, carer)
    return carer
