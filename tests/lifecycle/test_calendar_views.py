"""A view of several days states no wrong dose, and gives each time on the clock that will apply."""

import pytest


def test_a_week_shows_each_amount_of_a_taper_on_its_day(bot):
    bot.say("pred daily at 8pm, 15mg for 2 days then 10mg for 9 days")
    week = bot.say("/week").text
    assert "Mar 11\n• 20:00 pred 15mg\n\nThu, Mar 12\n• 20:00 pred 10mg" in week
    assert "Most days" not in week


@pytest.mark.parametrize(
    ("change", "shown"),
    [
        ("skip pills on Thursday", "Wed, Mar 11\n• 20:00 pills 5mg"),
        ("pause pills from Thursday until Saturday", "Wed, Mar 11\n• 20:00 pills 5mg\n\nSat, Mar 14"),
        ("change pills to 10mg from Thursday", "pills 5mg\n\nThu, Mar 12\n• 20:00 pills 10mg"),
    ],
)
def test_a_repeat_whose_days_differ_is_shown_day_by_day(bot, change, shown):
    bot.say("pills 5mg daily at 8pm")
    assert "Most days" in bot.say("/week").text
    bot.say(change)
    week = bot.say("/week").text
    assert (shown in week, "Most days" in week, "Mar 12\n• 20:00 pills 5mg" in week) == (True, False, False)


def test_a_frequent_repeat_is_shown_to_its_last_day(bot):
    bot.say("drops every 10 minutes for 4 days")
    assert "Sat, Mar 14\n• 00:00, 00:10" in bot.say("/week").text


def test_a_day_of_a_trip_is_shown_on_the_clock_there(bot):
    bot.say("pills daily at 7am")
    bot.say("I'm in Tokyo from March 16 to March 20")
    assert bot.say("anything on March 18?").text == "Wed, Mar 18\n• 07:00 (Asia/Tokyo) pills"


def test_a_one_off_within_a_trip_names_both_clocks(bot):
    bot.say("I'm in London from March 16 to March 20")
    receipt = bot.say("call Bo on March 18 at 10am").text
    assert "Mar 18 at 14:00 (Europe/London)\nThat is 10:00 in America/New_York." in receipt
    assert "14:00 (Europe/London) #1 call Bo" in bot.say("/list").text
