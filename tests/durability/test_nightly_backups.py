"""The daemon's own backups, and what the owner hears."""

from dataclasses import replace

import pytest
from sqlalchemy import make_url

from reminderd.service.backups import Backups
from reminderd.service.restore import restore
from reminderd.store import backups, overview, upkeep
from reminderd.store.database import CREATED
from tests.harness import OWNER, at, on_both_databases


@pytest.fixture
def folder(bot, tmp_path):
    bot.restart(backup_dir=tmp_path / "backups").say("passport on 1 June 2031")
    return tmp_path / "backups"


@pytest.fixture
def nightly(bot, folder):
    started = Backups(bot.database, bot.settings, bot.clock)
    bot.run(started.make_if_due())
    return started


def alerts_at(bot, nightly, wall):
    bot.clock.now = at(wall)
    bot.run(nightly.make_if_due())
    return [message.text for message in bot.settle() if message.chat == OWNER]


@on_both_databases
def test_each_night_gets_one_backup_and_a_missed_one_is_made_up(bot, folder, nightly):
    alerts_at(bot, nightly, "2026-03-11 03:29")
    assert not folder.exists()
    for wall in ("2026-03-11 03:30", "2026-03-13 15:00", "2026-03-13 23:00"):
        assert alerts_at(bot, nightly, wall) == []
    assert {file.name: backups.describe(file).reminders for file in folder.iterdir()} == {
        "Wed.db": 1,
        "Fri.db": 1,
    }
    with bot.database.reading() as session:
        assert upkeep.last_backup(session) == (at("2026-03-13 15:00"), str(folder / "Fri.db"))


def test_the_owner_hears_once_a_day_that_backups_fail(bot, folder, nightly):
    folder.write_text("a file in the way")
    [alert] = alerts_at(bot, nightly, "2026-03-11 03:30")
    assert "backup failed" in alert and str(folder) in alert
    assert alerts_at(bot, nightly, "2026-03-11 05:00") == []
    assert len(alerts_at(bot, nightly, "2026-03-12 03:30")) == 1
    folder.unlink()
    assert alerts_at(bot, nightly, "2026-03-12 04:30") == [] and (folder / "Thu.db").exists()
    with bot.database.reading() as session:
        assert overview.incidents(session) == [] and not upkeep.system_value(session, "backup failure")


def test_the_owner_hears_once_that_the_database_is_not_the_one_backed_up(bot, folder, nightly, caplog):
    alerts_at(bot, nightly, "2026-03-11 03:30")
    with bot.database.writing() as session:
        upkeep.set_system_value(session, CREATED, "9999")
    for _ in range(2):
        bot.run(Backups(bot.database, bot.settings, bot.clock).report_lost_database())
    [alert] = bot.settle()
    assert alert.chat == OWNER and f"reminderd restore {folder}/Wed.db" in alert.text
    assert [record.levelname for record in caplog.records if "no database" in record.message] == [
        "CRITICAL"
    ] * 2


def test_a_database_deleted_under_the_daemon_is_rescued(bot, folder, nightly, tmp_path):
    for file in tmp_path.glob("reminderd.db*"):
        file.unlink()
    [alert] = alerts_at(bot, nightly, "2026-03-10 14:01")
    assert f"reminderd restore {folder}/rescued.db" in alert
    bot.say("dentist on Friday at 10am")
    assert alerts_at(bot, nightly, "2026-03-10 14:02") == []
    assert backups.describe(folder / "rescued.db").reminders == 2


def test_restoring_an_older_backup_spares_the_newest(bot, folder, nightly, tmp_path):
    alerts_at(bot, nightly, "2026-03-11 03:30")
    bot.say("dentist on Friday at 10am")
    alerts_at(bot, nightly, "2026-03-12 03:30")
    url = make_url(f"sqlite:///{tmp_path}/restored.db")
    restore(replace(bot.settings, database_url=url), folder / "Wed.db", bot.clock())
    bot.restart(database_url=url)
    alerts_at(bot, Backups(bot.database, bot.settings, bot.clock), "2026-03-12 09:00")
    assert backups.describe(folder / "Thu.db").reminders == 2


def test_a_folder_that_cannot_be_searched_does_not_stop_the_daemon(bot, folder):
    bot.restart(backup_dir=folder.parent / ("x" * 300))
    nightly = Backups(bot.database, bot.settings, bot.clock)
    bot.run(nightly.report_lost_database())
    bot.run(nightly.make_if_due())
    [alert] = alerts_at(bot, nightly, "2026-03-11 03:30")
    assert "too long" in alert
