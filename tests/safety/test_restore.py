"""A restore says what it has lost, and brings back no access that was withdrawn."""

import re
import resource
import signal
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import pytest

from reminderd.store import credentials, people
from reminderd.store.database import Database
from reminderd.store.tables import CredentialKind, Reminder, User
from tests import postgres
from tests.durability.mishaps import texts
from tests.harness import ADA, BO, OWNER, at, on_both_databases
from tests.record.people import code_in, link, record

MAY_TAKE, HOW_SOON = "allow another now", "when can I take ibuprofen again?"


@dataclass
class Server:
    """The bot's machine, as its operator works on it."""

    bot: object
    cli: object
    request: object

    def run(self, *arguments, **options):
        self.cli.now = self.bot.clock.now
        self.cli.use(self.bot.settings.database_url.render_as_string(hide_password=False))
        return self.cli(*arguments, **options)

    def back_up(self, name="early.db", *, is_running=True):
        with Database(self.bot.settings.database_url) as daemon:
            assert not is_running or daemon.try_lock(people.TELEGRAM)
            self.run("backup", name)

    def restore(self, name="early.db", *, is_lost=False, start=None):
        """Returns what the command printed, and what is sent at the next start."""
        url = self.bot.settings.database_url
        if is_lost and url.get_backend_name() == "sqlite":
            for file in Path(url.database).parent.glob("reminderd.db*"):
                file.unlink()
        elif is_lost:
            fresh = postgres.fresh_database(self.request.getfixturevalue("postgres_server"))
            self.bot.restart(database_url=url.set(database=fresh.rpartition("/")[2].partition("?")[0]))
        self.bot.stop()
        printed = self.run("restore", name).err
        self.bot.clock.now = at(start) if start else self.bot.clock.now
        return printed, self.bot.restart().settle()

    def works(self, secret):
        with self.bot.database.reading() as session:
            return credentials.holder(session, secret, CredentialKind.TOKEN, self.bot.clock()) is not None


@pytest.fixture
def server(bot, cli, request):
    cli.set(
        REMINDERD_ALLOWED_USERS=f"{OWNER},{ADA},{BO}",
        REMINDERD_TIMEZONE="America/New_York",
        REMINDERD_BACKUP_DIR=str(cli.home / "backups"),
    )
    bot.restart(http=("127.0.0.1", 8080))
    return Server(bot, cli, request)


@pytest.fixture
def morning(bot, ada, bo, server):
    """A backup at 03:30, insulin at 08:00, ibuprofen at 09:30, and then it is 10:00."""
    ada.say("insulin every day at 8am, tell Bo if I miss it")
    ada.say("ibuprofen 400mg as needed, at most every 6 hours")
    ada.say("30 ibuprofen left")
    bot.wait("2026-03-11 03:30")
    server.back_up()
    ada.press(ada.wait("03-11 08:00")[0], "Done")
    bot.wait("2026-03-11 09:30")
    ada.say("took ibuprofen")
    bot.wait("2026-03-11 10:00")


def token_of(person):
    return re.search(r"\w{48}", person.say("/token").text)[0]


@on_both_databases
@pytest.mark.parametrize("is_lost", [False, True])
def test_a_lost_dose_is_asked_about_once_and_does_not_ring(bot, ada, morning, server, is_lost):
    printed, sent = server.restore(is_lost=is_lost)
    (question,) = [message for message in sent if message.chat == ADA]
    assert "from Wed, Mar 11 at 03:30" in question.text and "insulin · Wed, Mar 11 at 08:00" in question.text
    assert "Doses that will be asked about, and will not ring: 1." in printed
    ada.press(question, "✅")
    assert record(bot) == ["11 08:00 done 11 08:00"]
    (ring,) = texts(bot.restart().wait("2026-03-12 08:00"))
    assert ring.startswith("⏰ insulin")


@pytest.mark.parametrize(
    ("times", "warns"), [("8pm", [True, False]), ("3:30pm and 8pm", [True, False, False])]
)
def test_the_first_ring_after_the_lost_stretch_says_that_a_dose_may_be_missing(
    bot, ada, server, times, warns
):
    ada.say(f"insulin every day at {times}")
    server.back_up()
    bot.wait("2026-03-10 15:00")
    ada.say("already took the insulin")
    server.restore()
    assert ["may be missing" in text for text in texts(bot.wait("2026-03-11 20:00"))][: len(warns)] == warns


def test_a_ring_more_than_a_gap_after_the_lost_stretch_does_not_mention_it(bot, ada, server):
    ada.say("insulin every day at 8pm starting Thursday")
    server.back_up()
    bot.wait("2026-03-10 15:00")
    ada.say("/list")
    server.restore()
    assert texts(bot.wait("2026-03-12 20:00")) == ["⏰ insulin"]


@pytest.mark.parametrize("is_lost", [False, True])
def test_a_limit_and_a_stock_say_that_doses_may_be_missing(bot, ada, morning, server, is_lost):
    server.restore(is_lost=is_lost)
    bot.wait("2026-03-11 15:25")
    answer = ada.say(HOW_SOON).text
    assert "may be missing" in answer and MAY_TAKE not in answer
    bot.wait("2026-03-11 16:05")
    assert MAY_TAKE in ada.say(HOW_SOON).text
    assert "may be missing" in ada.say("/stock").text
    assert "may be missing" not in ada.say("29 ibuprofen left").text


@pytest.mark.parametrize("is_answered", [False, True])
def test_a_carer_is_alerted_only_if_the_question_goes_unanswered(bot, ada, morning, server, is_answered):
    _, sent = server.restore(start="2026-03-11 12:00")
    assert texts(sent + bot.wait("2026-03-11 12:59"), BO) == []
    if is_answered:
        ada.press(ada.last, "✅")
    assert ["not answered" in text for text in texts(bot.wait(hours=2), BO)] == [True] * (not is_answered)


def test_each_press_leaves_the_other_questions_open(bot, ada, server):
    ada.say("insulin every day at 3pm and 5pm")
    server.back_up()
    bot.wait("2026-03-10 18:00")
    server.restore()
    ada.press(question := ada.last, "⏭ Mar 10 15:00")
    ada.press(question, "✅ Mar 10 17:00")
    assert record(bot) == ["10 15:00 skipped", "10 17:00 done 10 18:00"]


def test_a_dose_that_was_waiting_for_its_answer_neither_nags_nor_rings_again(bot, ada, server):
    ada.say("insulin every day at 3pm, nag me")
    ada.say("statin every day at 3pm")
    ada.wait("03-10 15:00")
    ada.say("snooze the statin for an hour")
    server.back_up()
    bot.wait("2026-03-10 15:20")
    _, sent = server.restore()
    (question,) = texts(sent + bot.wait("2026-03-10 20:00"))
    assert "insulin" in question and "statin" in question


def test_what_fell_due_after_the_last_run_rings_as_after_any_downtime(bot, ada, server):
    ada.say("insulin every day at 5pm")
    ada.say("dentist at 2:30pm")
    server.back_up()
    bot.wait("2026-03-10 15:00")
    bot.clock.now = at("2026-03-10 17:30")
    rings = [text.splitlines()[0] for text in texts(server.restore()[1]) if text.startswith("⏰")]
    assert rings == ["⏰ dentist", "⏰ insulin"]


def test_someone_who_only_wrote_is_told_and_someone_with_nothing_is_not(bot, ada, bo, server):
    ada.say("dentist on Friday at 10am")
    bot.wait(minutes=1)
    server.back_up()
    bot.wait(minutes=5)
    bo.say("passport on Friday at 10am")
    _, sent = server.restore()
    assert [message.chat for message in sent] == [BO]


@on_both_databases
def test_what_was_withdrawn_stays_withdrawn(bot, ada, bo, server):
    ada.say("insulin every day at 8pm, tell Bo if I miss it")
    secret, invitation = token_of(ada), ada.say("/care ask")
    code = code_in(invitation)
    server.back_up()
    ada.press(ada.say("/care"), "End")
    ada.say("/token off")
    ada.press(invitation, "Undo")
    printed, sent = server.restore()
    assert "still withdrawn: links: 1, secrets: 1" in printed
    assert not server.works(secret) and "has been used" in bo.say(f"/start {code}").text
    sent += [bo.say("/history Ada"), *bot.wait("2026-03-10 23:00")]
    assert not any("insulin" in text for text in texts(sent, BO))


def test_a_withdrawn_share_stays_withdrawn_and_the_others_go_on(bot, ada, bo, server):
    ada.say("insulin every day at 8pm, tell Bo if I miss it")
    ada.say("sertraline every day at 8pm, tell Bo if I miss it")
    secret = token_of(ada)
    server.back_up()
    ada.say("stop telling Bo about the sertraline")
    server.restore()
    (alert,) = texts(bot.wait("2026-03-10 23:00"), BO)
    assert "insulin" in alert and server.works(secret)


@pytest.mark.parametrize("words", ["stop sharing the insulin with Bo", "stop sharing my medicines with Bo"])
def test_terms_that_were_ended_stay_ended(bot, ada, bo, server, words):
    ada.say("insulin every day at 8pm")
    ada.say("let Bo manage my medicines")
    server.back_up()
    ada.say("stop Bo managing my medicines")
    ada.say(words)
    server.restore()
    ada.say("zinc 10mg every day at 9am")
    shown = bo.say("/care").text
    assert "insulin" not in shown and "can manage" not in shown
    assert ("zinc" in shown) == ("insulin" in words)


def test_alerts_that_were_switched_off_stay_off(bot, ada, bo, server):
    ada.say("insulin every day at 8pm, tell Bo if I miss it")
    server.back_up()
    assert "gets no alerts" in ada.say("share the insulin with Bo").text
    printed, _ = server.restore()
    assert "still withdrawn: alerts: 1" in printed
    assert texts(bot.wait("2026-03-10 23:00"), BO) == []
    assert "insulin" in bo.say("/history Ada").text


@pytest.mark.parametrize("how", ["revoke", "delete", "delete and return", "forget"])
def test_a_revoked_or_erased_user_stays_so(bot, ada, server, how):
    ada.say("insulin every day at 8pm")
    server.back_up()
    if how == "forget":
        ada.press(ada.say("/forget"), "Delete")
    else:
        server.run("users", how.split()[0], ADA, *["--yes"] * (how != "revoke"))
    if how == "delete and return":
        ada.say("/help")
    _, sent = server.restore()
    assert not any("insulin" in text for text in texts(sent + bot.wait(days=1)))
    assert [reminder.status for reminder in bot.rows(Reminder)] == ["paused"] * (how == "revoke")


@on_both_databases
def test_without_the_later_database_links_and_secrets_wait_for_one_press(bot, ada, bo, server):
    ada.say("insulin every day at 8pm, tell Bo if I miss it")
    secret = token_of(ada)
    server.back_up()
    bot.wait(minutes=5)
    printed, sent = server.restore(is_lost=True)
    assert "Suspended until their users confirm them: links: 1, secrets: 1." in printed
    assert f"Ada ({ADA}), Bo ({BO})" in texts(sent, OWNER)[0]
    (told,), question = texts(sent, BO), ada.last
    assert "suspended" in told and not server.works(secret)
    sent += [
        bo.say("/history Ada"),
        bo.say("/care"),
        bo.say("/restored confirm"),
        *bot.wait("2026-03-10 23:00"),
    ]
    assert "suspended" in bo.say("remind Ada to walk at 9am").text
    assert not any("insulin" in text for text in texts(sent, BO))

    ada.press(question, "Confirm")
    assert server.works(secret) and any("not answered “insulin”" in message.text for message in bo.inbox)


def test_restoring_twice_loses_neither_the_stretch_nor_the_suspension(bot, ada, bo, morning, server):
    server.restore(is_lost=True)
    server.restore()
    assert "insulin" in ada.last.text and "Confirm" in ada.last.buttons
    assert MAY_TAKE not in ada.say(HOW_SOON).text


def test_a_newer_backup_loses_nobody_whom_the_replaced_database_never_knew(bot, ada, server):
    bot.say("/help", BO)
    server.back_up("older.db")
    bot.wait(minutes=5)
    ada.say("insulin every day at 8pm")
    server.back_up("newer.db")
    server.restore("older.db")
    assert [user.id for user in bot.rows(User)] == [BO]
    server.restore("newer.db")
    assert bot.due() == [("insulin", "2026-03-10 20:00")]


@on_both_databases
@pytest.mark.parametrize(
    ("is_lost", "when", "is_planned"),
    [(False, "2026-03-11 09:00", True), (True, "2026-03-10 15:00", True), (True, "2026-03-10 15:01", False)],
)
def test_a_planned_move_asks_nothing(bot, ada, bo, server, is_lost, when, is_planned):
    ada.say("ibuprofen 400mg as needed, at most every 6 hours")
    secret = token_of(ada)
    server.back_up(is_running=False)
    bot.clock.now = at(when)
    printed, sent = server.restore(is_lost=is_lost)
    answer = ada.say(HOW_SOON).text
    assert ["planned move" in printed, sent == [], server.works(secret), MAY_TAKE in answer] == [
        is_planned
    ] * 4


def test_a_daemon_that_ran_after_its_backup_has_made_no_planned_move(bot, ada, server):
    ada.say("ibuprofen 400mg as needed, at most every 6 hours")
    server.back_up(is_running=False)
    bot.wait(minutes=10)
    ada.say("took ibuprofen")
    server.restore()
    assert MAY_TAKE not in ada.say(HOW_SOON).text


def test_a_link_that_is_made_again_after_a_restore_is_in_force(bot, ada, bo, server):
    server.back_up()
    server.restore(is_lost=True)
    ada.press(ada.say("/care"), "End")
    link(ada, bo)
    assert "I will tell Bo" in ada.say("insulin every day at 8pm, tell Bo if I miss it").text


@contextmanager
def files_limited_to(size):
    handler, before = signal.signal(signal.SIGXFSZ, signal.SIG_IGN), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
        signal.signal(signal.SIGXFSZ, handler)


def test_a_full_disk_is_named_and_changes_nothing(cli):
    cli.add("passport")
    cli("backup", "copy.db")
    cli.add("dentist")
    with files_limited_to(50_000):
        printed = cli("restore", "copy.db", exits=1).err
    assert f"The disk that holds {cli.home} is full" in printed
    assert len(cli.jobs()) == 2 and not list(cli.home.glob(".*"))


@pytest.mark.slow
def test_the_copy_that_a_killed_process_left_is_cleared_by_the_next(cli):
    script = "import os, pathlib; from reminderd.store.files import drafted\n"
    script += "with drafted(pathlib.Path('other.db')): os.kill(os.getpid(), 9)"
    subprocess.run([sys.executable, "-c", script], check=False)
    (own := cli.home / ".notes.20260310").mkdir()
    (own / "draft").touch(), (own / "letter").touch()
    assert len(list(cli.home.glob(".*"))) == 2
    cli.add("passport")
    cli("backup", "copy.db")
    assert list(cli.home.glob(".*")) == [own]
