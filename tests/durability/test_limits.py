"""Up to each stated limit a request is taken. Past it comes a refusal that names the limit."""

from datetime import timedelta

import pytest

from reminderd.core import limits
from tests.durability.mishaps import plant, texts
from tests.harness import BO


@pytest.mark.parametrize(
    ("within", "beyond", "refusal"),
    [
        ("in 1 hour, " + "x" * 3000, "in 1 hour, " + "x" * 3001, "3,000 characters"),
        ("in 1 hour, " + "💊" * 1500, "in 1 hour, " + "💊" * 1501, "3,000 characters"),
        ("every minute, blink", "every 59 seconds, blink", "minute"),
        ("in 49 years, retire", "in 51 years, retire", "50 years"),
    ],
    ids=["letters", "emoji", "repeat", "date"],
)
def test_limits_on_a_reminder(bot, within, beyond, refusal):
    assert refusal.replace(",", "") in bot.say(beyond).text.replace(",", "")
    assert bot.rows() == []
    bot.say(within)
    assert len(bot.due()) == 1


def test_only_a_users_own_current_reminders_count_towards_their_limit(bot, monkeypatch):
    monkeypatch.setattr(limits, "REMINDERS_PER_USER", 3)
    plant(bot, "tea", "oven", "bins")
    assert "3" in bot.say("in 1 hour, pill").text
    assert len(bot.rows()) == 3
    assert "Reminder set" in bot.say("in 1 hour, pill", BO).text
    bot.wait(minutes=1)
    assert "Reminder set" in bot.say("in 1 hour, pill").text


def test_a_flood_is_refused_for_a_minute_and_for_that_user_alone(bot, telegram, monkeypatch):
    monkeypatch.setattr(limits, "MESSAGES_A_MINUTE", 3)
    for number in range(4):
        telegram.say(f"in 1 hour, chore {number}")
    assert "The limit is 3 messages a minute" in texts(bot.settle())[-1]
    assert len(bot.rows()) == 3
    assert "Reminder set" in bot.say("in 1 hour, pill", BO).text
    bot.wait(seconds=61)
    assert "Reminder set" in bot.say("in 1 hour, pill").text


def test_messages_that_piled_up_in_downtime_are_no_flood(bot, telegram, monkeypatch):
    monkeypatch.setattr(limits, "MESSAGES_A_MINUTE", 3)
    for number in range(5):
        telegram.say(f"in 1 day, chore {number}")
        bot.clock.now += timedelta(minutes=1)
    bot.restart().settle()
    assert len(bot.due()) == 5


def test_too_many_lines_are_refused_by_name(bot):
    reply = bot.say("\n".join(f"job {number} tomorrow at 9" for number in range(21)))
    assert "up to 20 reminders from one message" in reply.text
    assert bot.rows() == []


def test_too_many_times_in_a_message_are_not_read_and_the_limit_is_named(bot):
    assert "the limit is 20" in bot.say("job " + "tomorrow " * 21).text
    assert bot.rows() == []


def test_a_plan_of_over_a_century_is_refused_by_name(bot):
    stages = ", then ".join(f"{number + 1}mg for 3000 days" for number in range(20))
    assert "up to 100 years" in bot.say(f"pills every day at 8am, {stages}").text
    assert bot.rows() == []


def test_a_history_of_too_many_doses_is_refused_by_name(bot, monkeypatch):
    monkeypatch.setattr(limits, "DOSES_AT_ONCE", 3)
    bot.say("pills every day at 8pm")
    bot.wait(days=3)
    assert "pills" in bot.say("/history").text
    bot.wait(days=1)
    assert "up to 3 doses at once" in bot.say("/history").text
