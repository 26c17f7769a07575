"""A wrong clock deletes nothing and uses up nothing."""

from datetime import timedelta

import pytest

from reminderd.delivery import retention
from reminderd.service.backups import Backups
from reminderd.store import backups
from reminderd.store.tables import Occurrence
from tests.durability.mishaps import texts
from tests.harness import BO, on_both_databases
from tests.record.people import record

HOUR = timedelta(hours=1)


def run_for(bot, hours):
    """The daemon's upkeep, each hour of real running."""
    for _ in range(hours):
        bot.clock.now += HOUR
        bot.run(retention.prune(bot.database, bot.settings, bot.clock.now, HOUR))


@pytest.fixture
def taken(bot):
    bot.say("insulin every day at 8pm for 2 days")
    for day in (10, 11):
        bot.press(bot.wait(f"2026-03-{day} 20:00")[0], "Done")


@on_both_databases
def test_the_record_outlasts_two_days_of_a_clock_that_is_years_ahead(bot, taken):
    bot.jump("2029-03-12 09:00")
    run_for(bot, 50)
    bot.jump("2026-03-14 09:00")
    run_for(bot, 150)
    assert len(record(bot)) == 2


def test_a_new_time_that_holds_is_believed(bot, taken):
    bot.jump("2029-03-12 09:00")
    run_for(bot, 72)
    assert len(record(bot)) == 2
    run_for(bot, 72)
    assert bot.rows(Occurrence) == []


def test_no_backup_is_rotated_away_on_the_word_of_a_jump(bot, tmp_path):
    def next_night(hours_run):
        run_for(bot, hours_run)
        bot.clock.now += HOUR * (24 - hours_run)
        bot.run(nightly.make_if_due())

    def dates():
        return {file.name: f"{backups.describe(file).written_at:%F}" for file in folder.glob("*.db")}

    bot.restart(backup_dir=(folder := tmp_path / "backups")).say("passport on 1 June 2031")
    bot.run((nightly := Backups(bot.database, bot.settings, bot.clock)).make_if_due())
    for _ in range(8):
        next_night(24)
    good = dates()
    assert len(good) == 7 and good["Wed.db"] == "2026-03-18"

    bot.clock.now += timedelta(weeks=150, days=1)
    for _ in range(5):
        next_night(0)
    assert dates() == good | {"latest.db": "2029-02-06"}
    for _ in range(14):
        next_night(24)
    assert dates().keys() == good.keys() and min(dates().values()) > "2029"


def test_the_stock_warning_and_the_carers_alert_are_owed_again(bot, ada, bo):
    ada.say("insulin every day at 8pm, tell Bo if I miss it")
    ada.say("20 insulin left")
    assert any("refill" in text for text in texts(bot.jump("2026-04-10 21:30")))
    bot.jump("2026-03-10 14:05")
    assert ["not answered" in text for text in texts(bot.wait("2026-03-10 21:00"), BO)] == [True]
    assert sum("refill" in text for text in texts(bot.wait("2026-03-23 12:00"))) == 1


def test_an_alert_that_came_hours_early_comes_again_at_its_time(bot, ada, bo):
    ada.say("insulin every day at 8pm, tell Bo if I miss it")
    assert len(texts(bot.jump("2026-03-10 21:30"), BO)) == 1
    bot.jump("2026-03-10 14:05")
    assert texts(bot.wait("2026-03-10 20:59"), BO) == []
    assert len(texts(bot.wait("2026-03-10 21:00"), BO)) == 1


def test_a_one_off_and_its_warning_are_owed_again(bot):
    bot.say("dentist on March 20 at 10am, warn me 2 days before")
    bot.say("passport on May 20 at 10am, warn me 50 days before")
    bot.jump("2026-04-10 09:00")
    bot.jump("2026-03-10 14:05")
    first_lines = [text.splitlines()[0] for text in texts(bot.wait("2026-04-01 10:00"))]
    assert first_lines == ["🔔 dentist", "⏰ dentist", "🔔 passport"]


@pytest.mark.parametrize("words", ["oven at 3pm", "insulin every day at 3pm"])
@pytest.mark.parametrize("wrong", ["2026-03-10 19:00", "2026-09-10 09:00"])
def test_a_snooze_that_rang_early_rings_at_its_time(bot, words, wrong):
    bot.say(words)
    bot.press(bot.wait("2026-03-10 15:00")[0], "1 h")
    bot.jump(wrong)
    assert texts(bot.jump("2026-03-10 15:10") + bot.wait("2026-03-10 15:59")) == []
    assert len(texts(bot.wait(minutes=1))) == 1


@pytest.mark.parametrize("wrong", ["2026-03-10 19:00", "2026-09-10 09:00"])
def test_nags_go_on_and_none_is_used_up(bot, wrong):
    bot.say("insulin every day at 3pm, nag me")
    bot.wait("2026-03-10 15:00")
    bot.jump(wrong)
    bot.jump("2026-03-10 15:05")
    assert sum("Still not done" in text for text in texts(bot.wait("2026-03-10 17:00"))) == 6


@pytest.mark.parametrize("wrong", ["2026-03-20 09:00", "2029-03-20 09:00"])
def test_a_dose_that_came_due_while_the_clock_was_wrong_rings(bot, wrong):
    bot.say("insulin every day at 3pm")
    bot.jump(wrong)
    assert texts(bot.jump("2026-03-10 15:30")) == [
        "⏰ insulin\nThis is late: it was due Tue, Mar 10 at 15:00."
    ]


def test_a_dose_that_rang_days_early_is_sent_late_if_its_time_has_passed_meanwhile(bot):
    bot.say("/timezone New York")
    bot.say("insulin every day at 3pm for 3 days")
    bot.say("I'm in Chicago from March 11 to March 13")
    bot.jump("2026-03-20 09:00")
    bot.jump("2026-03-10 14:05")
    bot.jump("2026-09-10 09:00")
    bot.wait(hours=50)
    sent = bot.jump("2026-03-12 16:30")
    assert [text.splitlines()[:2] for text in texts(sent) if "⏰" in text] == [
        ["⏰ insulin", "3 of 3, the last"]
    ]


def test_a_trip_keeps_half_a_gap_from_the_real_time_of_a_dose_that_rang_early(bot):
    bot.say("/timezone New York")
    bot.say("insulin every day at 3pm")
    bot.say("I'm in Kolkata from March 11 to March 14")
    bot.jump("2026-03-10 23:30")
    bot.jump("2026-03-10 14:05")
    bot.wait("2026-03-11 00:30")
    assert bot.due() == [("insulin", "2026-03-11 05:30")]


def test_a_snooze_pressed_under_a_wrong_clock_keeps_its_length(bot):
    bot.say("oven at 3pm")
    (ring,) = bot.wait("2026-03-10 15:00")
    bot.jump("2026-09-10 09:00")
    bot.press(ring, "10 min")
    bot.jump("2026-03-10 15:02")
    assert bot.due() == [("oven", "2026-03-10 15:12")]


def test_the_silence_of_a_wrong_clock_leaves_no_hole(bot):
    bot.say("ibuprofen 400mg as needed, at most every 6 hours")
    bot.jump("2026-09-10 09:00")
    bot.say("/list")
    bot.jump("2026-03-10 15:00")
    assert "allow another now" in bot.say("when can I take ibuprofen again?").text


@on_both_databases
@pytest.mark.parametrize(("reboots", "hours"), [(False, 0), (True, 0), (True, 30)])
def test_a_clock_that_falls_years_behind_takes_nothing_off_the_record(bot, reboots, hours):
    bot.say("insulin every day at 8pm")
    bot.press(bot.wait("2026-03-10 20:00")[0], "Done")
    bot.say("30 insulin left")
    bot.wait("2026-03-13 09:00")
    before = [(row.id, row.state, row.sent_at) for row in bot.rows(Occurrence)], bot.say("/stock").text
    bot.clock.now = bot.clock.now.replace(year=2000)
    assert (bot.restart() if reboots else bot).settle() == []
    for _ in range(hours):
        assert bot.jump(hours=1) == []
    assert bot.jump("2026-03-13 09:00") == []
    assert (
        [(row.id, row.state, row.sent_at) for row in bot.rows(Occurrence)],
        bot.say("/stock").text,
    ) == before
    assert texts(bot.wait("2026-03-13 20:00"))[0].startswith("⏰ insulin")


def test_a_clock_that_was_ahead_for_a_week_is_followed_an_hour_after_it_is_put_right(bot):
    bot.say("insulin every day at 8pm")
    bot.jump("2029-03-12 09:00")
    run_for(bot, 150)
    bot.jump("2026-03-20 18:30")
    bot.jump(minutes=61)
    assert "⏰ insulin" in [text.splitlines()[0] for text in texts(bot.wait("2026-03-20 20:00"))]


@pytest.mark.parametrize(("now", "states"), [("20:01", ["done"]), ("23:00", ["done", "done"])])
def test_done_under_a_wrong_clock_is_todays_dose_and_silences_no_later_one(bot, now, states):
    bot.say("warfarin 5mg every day at 8pm")
    (ring,) = bot.wait(f"2026-03-10 {now}")
    if now == "23:00":
        bot.press(ring, "Done")
    bot.press(next(each for each in bot.jump(f"2026-03-20 {now}") if "10 min" in each.buttons), "Done")
    bot.jump(f"2026-03-10 {now}")
    assert [row.state for row in bot.rows(Occurrence)] == states
    assert all(row.answered_at == bot.clock.now for row in bot.rows(Occurrence))
    assert sum("10 min" in each.buttons for each in bot.wait("2026-03-21 21:00")) == 11


@pytest.mark.parametrize("ahead", [timedelta(hours=3), timedelta(days=30)])
def test_a_dose_that_was_ticked_under_a_wrong_clock_counts_in_the_limits(bot, ahead):
    bot.say("ibuprofen 400mg as needed, at most every 6 hours")
    bot.say("ibuprofen 400mg today at 3pm")
    right = bot.clock.now
    bot.press(
        next(each for each in bot.jump(seconds=ahead.total_seconds()) if "10 min" in each.buttons), "Done"
    )
    bot.jump(seconds=(right - bot.clock.now).total_seconds())
    assert "not before" in bot.say("when can I take ibuprofen?").text
