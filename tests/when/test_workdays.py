"""Repeats that count workdays, and whose public holidays are left out."""

import pytest

from tests.harness import at


def days(bot, n):
    return " ".join(f"{bot.clock.now:%d}" for _ in range(n) for _ in bot.wait(days=1))


@pytest.mark.parametrize(
    ("words", "said", "expected"),
    [
        ("every 3 workdays", "every 3 workdays", "11 16 19 24"),
        ("every 3 weekdays starting Friday", "every 3 workdays", "13 18 23"),
        ("every other business day", "every 2 workdays", "11 13 17 19 23"),
    ],
)
def test_an_interval_of_workdays_passes_over_weekends(bot, words, said, expected):
    assert said in bot.say(f"backup {words} at 9am").text
    assert days(bot, 14) == expected


def test_the_third_workday_may_be_of_the_month_or_an_interval(bot):
    labels = " ".join(bot.say("backup every 3rd workday at 9am").buttons)
    assert "every 3 workdays" in labels and "third workday" in labels


def test_the_region_is_asked_for_once_and_its_holidays_do_not_ring(bot):
    bot.clock.now = at("2026-04-02 08:00")
    bot.say("/settings timezone London")
    question = bot.say("standup every weekday at 9am except bank holidays")
    assert bot.rows() == []
    bot.press(question, "England")
    bot.say("post every 2 workdays at 9am except bank holidays")
    assert bot.due() == [("standup", "2026-04-07 04:00"), ("post", "2026-04-07 04:00")]


def test_a_country_of_many_regions_lists_their_codes(bot):
    bot.say("/settings country DE")
    assert "Bayern (DE-BY)" in bot.say("work every weekday at 8am except holidays").text and not bot.rows()
    bot.say("/settings country DE-BY")
    assert "(DE-BY)" in bot.say("work every weekday at 8am except holidays").text and bot.rows()
