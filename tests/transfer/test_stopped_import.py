"""An import beside a daemon is stopped at each of its commits in turn, and then run again."""

import itertools
import json
import os
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass

import pytest
from sqlalchemy import event
from sqlalchemy.orm import Session

from reminderd.care.linking import EndLink
from reminderd.store import links
from reminderd.transfer import importer
from tests import postgres
from tests.cli.operator import Operator
from tests.harness import ADA, BO, GROUP, OWNER, Bot, at, on_both_databases
from tests.record.people import Person, link


class Stopped(BaseException):
    pass


@dataclass
class Move:
    cli: Operator
    new_database: Callable[[], str]
    file: str

    def start(self, *types: str) -> None:
        """Turns to a new database with a daemon, which has the file's lines of these types."""
        self.cli.use(self.new_database())
        self.cli("import", "-", stdin="\n".join(map(json.dumps, of_type(self.file, *types))))
        self.cli.beat()

    def run(self) -> str:
        """Returns all that the database then holds."""
        self.cli("import", "-", stdin=self.file)
        return self.cli("export").out

    def each_stop(self, *types: str) -> Iterator[int]:
        """Leaves a new database each time, in which the import got one commit further."""
        for allowed in itertools.count():
            self.start(*types)
            if self._finishes_within(allowed):
                assert allowed > 10  # It did go in batches.
                return
            yield allowed

    def _finishes_within(self, allowed: int) -> bool:
        commits = itertools.count()

        def stop(session: object) -> None:
            if next(commits) >= allowed:
                raise Stopped

        event.listen(Session, "before_commit", stop)
        try:
            with suppress(Stopped):
                self.cli("import", "-", stdin=self.file)
                return True
            return False
        finally:
            event.remove(Session, "before_commit", stop)


def of_type(file: str, *types: str) -> list[dict]:
    return [line for line in map(json.loads, file.splitlines()) if line.get("type", "reminder") in types]


@pytest.fixture
def move(request, bot, ada, bo, cli, database_url, monkeypatch, batches_of_one) -> Move:
    """Bo looks after two people. The export has every type of line, and histories whose ids alternate."""
    link(cy := Person(bot, OWNER, "Cy"), bo)
    ada.say("insulin every day at 8pm, tell Bo if I miss it")
    cy.say("drops every day at 9pm, tell Bo if I miss it")
    bo.say("remind Ada to take her pills every day at 7am")
    ada.wait("03-11 21:30")
    for words in (
        "30 insulin left",
        "add milk to my shopping list",
        "I'm in Chicago from March 13 to March 20",
    ):
        ada.say(words)
    ada.say("/hold until tomorrow", chat=GROUP)
    cli.use(database_url)
    cli.now = bot.clock.now
    file = cli("export").out
    assert all(of_type(file, kind) for kind in ("user", "chat", "hold", "trip", "note", "stock", "link"))
    assert len(of_type(file, "share")) == 3
    monkeypatch.setattr(importer, "CHUNK_BESIDE_DAEMON", 1)
    numbers = itertools.count()

    def new_database() -> str:
        if database_url.startswith("sqlite"):
            return f"new{next(numbers)}.db"
        return postgres.fresh_database(request.getfixturevalue("postgres_server"))

    return Move(cli, new_database, file)


@on_both_databases
@pytest.mark.parametrize(
    "there_before", ["nothing", pytest.param("link", marks=pytest.mark.slow), "reminder"]
)
def test_the_second_run_ends_as_one_clean_run_does(move, there_before):
    move.start(there_before)
    clean = move.run()
    assert sorted(clean.splitlines()) == sorted(move.file.splitlines())
    for stop in move.each_stop(there_before):
        assert move.run() == clean, stop


@pytest.mark.slow
def test_the_second_run_needs_no_daemon(move):
    for stop in move.each_stop():
        move.cli.wait(minutes=1)  # The heartbeat grows old.
        assert sorted(move.run().splitlines()) == sorted(move.file.splitlines()), stop


@pytest.mark.slow
def test_a_trip_that_falls_due_between_the_runs_moves_all_of_its_reminders(move, telegram, claude, clock):
    clock.now = at("2026-03-13 00:00")
    for stop in move.each_stop():
        with closing(Bot(os.environ["REMINDERD_DATABASE_URL"], telegram, claude, clock)) as daemon:
            daemon.settle()
            move.run()
            daemon.settle()
        assert [job["timezone"] for job in move.cli.jobs("--user", ADA)] == ["America/Chicago"] * 2, stop


def test_a_share_that_is_withdrawn_between_the_runs_stays_withdrawn(move):
    counts = set()
    for stop in move.each_stop():
        with move.cli.session() as session:
            shares = [
                each for tie in links.all_in_force(session) for each in links.shares_through(session, tie)
            ]
            withdrawn = {share.reminder.uid for share in shares}
            for share in shares:
                links.remove_share(session, share)
        counts.add(len(withdrawn))
        left = {share["uid"] for share in of_type(move.run(), "share")}
        assert left == {share["uid"] for share in of_type(move.file, "share")} - withdrawn, stop
    assert counts == {0, 2, 3}  # A link's shares arrive with it.


@pytest.mark.slow
def test_a_link_that_is_ended_between_the_runs_stays_ended(move):
    outcomes = set()
    for stop in move.each_stop():
        with move.cli.actor(ADA) as actor:
            if ended := links.between(actor.session, ADA, BO):
                EndLink(ended.id).run(actor)
        outcomes.add(bool(ended))
        people = [line["person_id"] for line in of_type(move.run(), "link", "share")]
        assert (people.count(ADA), people.count(OWNER)) == (0 if ended else 3, 2), stop
    assert outcomes == {False, True}
