"""Time that passes with nothing running, and clocks that are set."""

import pytest

from reminderd.delivery import retiming
from tests.durability.mishaps import alerts, plant, sql, texts
from tests.fakes.telegram import RetryAfter
from tests.harness import at, on_both_databases


@on_both_databases
def test_what_fell_due_in_downtime_is_sent_once_oldest_first_and_says_when_it_was_due(bot):
    bot.say("in 20 minutes, oven")
    bot.say("in 1 minute, tea")
    assert texts(bot.restart().jump(minutes=30)) == [
        "⏰ tea\nThis is late: it was due Tue, Mar 10 at 14:01.",
        "⏰ oven\nThis is late: it was due Tue, Mar 10 at 14:20.",
    ]
    assert bot.restart().wait(days=1) == []


def test_a_series_that_missed_many_times_sends_one_message_and_goes_on(bot):
    plant(bot, "water", rule="FREQ=HOURLY", hours=1)
    assert texts(bot.restart().jump("2026-03-11 02:30")) == [
        "⏰ water\nThis is late: it was due Wed, Mar 11 at 02:00.\n11 earlier times were missed."
    ]
    assert texts(bot.wait(minutes=30)) == ["⏰ water"]


def test_a_message_that_waited_at_telegram_is_read_as_of_when_it_was_sent(bot, telegram):
    telegram.say("in 2 hours, oven")
    telegram.say("in 5 minutes, tea")
    *receipts, ring = texts(bot.restart().jump(hours=1))
    assert len(receipts) == 2
    assert ring == "⏰ tea\nThis is late: it was due Tue, Mar 10 at 14:05."
    assert bot.due() == [("oven", "2026-03-10 16:00")]


def test_the_owner_hears_once_of_downtime_that_made_reminders_late(bot):
    plant(bot, "tea", "oven", hours=2)
    bot.restart().jump(hours=1)
    assert alerts(bot) == []
    bot.restart().jump(hours=2)
    bot.restart().jump(hours=1)
    assert alerts(bot) == [
        "⚠️ reminderd was not running when reminders fell due (2). They are being sent now."
    ]


def test_a_suspend_is_downtime_without_a_restart(bot):
    bot.say("in 5 minutes, tea")
    assert texts(bot.jump(hours=8)) == ["⏰ tea\nThis is late: it was due Tue, Mar 10 at 14:05."]
    assert len(alerts(bot)) == 1


def test_a_clock_set_back_an_hour_does_not_ring_a_dose_twice(bot):
    plant(bot, "pill", rule="FREQ=DAILY")
    assert texts(bot.wait(minutes=5)) == ["⏰ pill"]
    assert bot.jump(hours=-1) + bot.wait("2026-03-10 14:00") == []
    (notice,) = bot.wait(minutes=1)
    assert "already rang earlier" in notice.text and "10 min" not in notice.buttons
    assert texts(bot.wait(days=1)) == ["⏰ pill"]


@pytest.mark.parametrize("restarts", [False, True])
def test_a_series_goes_on_after_a_clock_that_was_a_year_ahead_is_put_right(bot, restarts):
    plant(bot, "pill", rule="FREQ=DAILY", hours=6)
    bot.settle()
    assert len(texts(bot.jump(days=365))) == 1
    if restarts:
        bot.restart()
    assert bot.jump("2026-03-10 14:10") == []
    assert texts(bot.wait("2026-03-11 20:00")) == ["⏰ pill", "⏰ pill"]


def test_a_retry_does_not_wait_for_a_clock_that_was_set_back_to_catch_up(bot, telegram):
    plant(bot, "tea")
    telegram.fail("sendMessage", RetryAfter(5))
    assert bot.wait(minutes=1) == []
    assert texts(bot.jump(hours=-3)) == ["⏰ tea"]


def test_new_zone_rules_have_times_worked_out_again(bot):
    plant(bot, "pill", rule="FREQ=DAILY", hours=6)
    bot.run(retiming.follow_zone_rules(bot.database, bot.settings, bot.clock.now))
    sql(bot, "UPDATE facts SET value = '2001a' WHERE name = 'zone data'")
    sql(bot, "UPDATE reminders SET due_at = '2026-03-11 01:00:00.000000', wake_at = due_at")
    assert bot.due() == [("pill", "2026-03-10 21:00")]
    bot.run(retiming.follow_zone_rules(bot.database, bot.settings, bot.clock.now))
    assert bot.rows()[0].due_at == at("2026-03-10 20:00")
