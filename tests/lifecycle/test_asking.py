"""Receipts, questions, zones and default times. Each test starts on Tuesday 10 March 2026 at 14:00."""

import pytest

from tests.harness import BO
from tests.lifecycle.reading import choose, heard


def test_a_receipt_puts_the_rule_in_words_and_shows_three_times(bot):
    bot.wait("2027-01-30 12:00")
    assert bot.say("rent monthly on the 31st").text.splitlines() == [
        "✅ Reminder set: rent",
        "🔁 every month on the 31st (or the last day of a shorter month) at 09:00",
        "🗓 Sun, Jan 31 at 09:00",
        "🗓 Sun, Feb 28 at 09:00",
        "🗓 Wed, Mar 31 at 09:00",
    ]


def test_the_days_shown_are_the_days_that_ring(bot):
    assert "🔁 every weekday at 08:13" in bot.say("stand-up weekdays at 8:13am").text
    assert [line[:3] for line in heard(bot.wait(days=7))] == ["Wed", "Thu", "Fri", "Mon", "Tue"]


def test_the_receipt_states_the_time_that_was_inferred(bot):
    bot.wait("2026-03-10 22:40")
    assert bot.say("bed at 10:50").text.endswith("Tue, Mar 10 at 22:50")
    assert bot.say("Thursday, bins").text.endswith("Thu, Mar 12 at 09:00")


def test_a_past_time_is_asked_about(bot):
    assert bot.say("today at 9am, call the bank").text == "That time has already passed. When do you mean?"
    assert bot.rows() == []
    bot.say("5pm")
    assert bot.due() == [("call the bank", "2026-03-10 17:00")]


def test_tomorrow_just_after_midnight_offers_both_days(bot):
    bot.wait("2026-03-11 00:30")
    question = bot.say("tomorrow 9am, dentist")
    assert list(question.buttons) == [
        "Wed, Mar 11 at 09:00",
        "Thu, Mar 12 at 09:00",
        "Never mind",
    ]
    choose(bot.restart(), question, "Wed")
    assert bot.due() == [("dentist", "2026-03-11 09:00")]


def test_a_message_that_cannot_be_read_keeps_its_text_and_gets_buttons(bot):
    question = bot.say("歯医者に電話する")
    in_an_hour = question.buttons["In 1 hour"]
    bot.press(question, "In 1 hour")
    assert bot.press(question, data=in_an_hour) == "That question is no longer open."
    assert bot.due() == [("歯医者に電話する", "2026-03-10 15:00")]


@pytest.mark.parametrize(
    ("words", "asked"),
    [
        ("blink every 5 seconds", "How often?"),
        ("stop blinking every 5 seconds", "How often?"),
        ("drops 13 times a day", "At which times? Type them."),
        ("work every weekday at 8am except public holidays", "Whose public holidays?"),
    ],
)
def test_a_question_that_no_one_off_time_answers_offers_none(bot, words, asked):
    bot.say("/timezone UTC")
    question = bot.say(words)
    assert asked in question.text and not question.buttons


def test_how_often_takes_a_typed_repeat(bot):
    bot.say("blink every 5 seconds")
    assert "blink\n🔁 every hour" in bot.say("every hour").text


def test_the_task_may_follow_its_time(bot):
    bot.say("remind me at 6")
    bot.say("to call Bo")
    assert bot.due() == [("call Bo", "2026-03-10 18:00")]


def test_each_line_of_a_message_can_be_a_reminder(bot):
    bot.say("- buy milk at 5pm\n- call Bo at 6pm")
    assert bot.due() == [("buy milk", "2026-03-10 17:00"), ("call Bo", "2026-03-10 18:00")]


def test_asking_again_confirms_and_makes_no_copy(bot):
    bot.say("remind me about the dentist in 3 days")
    assert bot.say("you'll remind me, right?").text == "#1 the dentist\n🗓 Fri, Mar 13 at 14:00"
    again = bot.say("remind me about the dentist in 3 days")
    assert again.text == "“the dentist” is already set for Fri, Mar 13 at 14:00."
    assert len(bot.rows()) == 1


def test_a_reminder_rings_in_its_users_zone(bot):
    bot.say("/timezone Bangkok")
    assert "every day at 19:30" in bot.say("walk every day at 19:30").text
    assert f"{bot.rows()[0].due_at:%F %R %Z}" == "2026-03-11 12:30 UTC"


def test_travel_moves_routines_and_nothing_else(bot):
    for words in (
        "pills daily at 22:00",
        "tea in 2 hours",
        "dentist Friday 3pm",
        "call daily 3pm New York time",
    ):
        bot.say(words)
    before = bot.due()
    receipt = bot.say("I'm in Los Angeles now")
    assert receipt.text.count("Moved") == 1
    assert "➡️ Moved: pills\n🗓 Tue, Mar 10 at 22:00" in receipt.text
    assert bot.due() == [("pills", "2026-03-11 01:00"), *before[1:]]
    bot.press(receipt, "Keep them on America/New_York time")
    bot.say("I'm in Tokyo now")
    assert bot.due() == before


def test_flying_west_does_not_ring_a_dose_twice(bot):
    bot.say("pills daily at 3pm")
    bot.wait(hours=1)
    bot.say("I'm in Los Angeles now")
    assert heard(bot.wait("2026-03-11 19:00")) == ["Wed 18:00 ⏰ pills"]


def test_correcting_an_assumed_zone_moves_one_offs_set_by_the_clock(bot):
    assert "I assumed the time zone America/New_York" in bot.say("dentist Friday 3pm", BO).text
    bot.say("tea in 2 hours", BO)
    bot.say("/timezone europe/london", BO)
    assert bot.due() == [("dentist", "2026-03-13 11:00"), ("tea", "2026-03-10 16:00")]


def test_an_unknown_zone_changes_nothing(bot):
    assert bot.say("/timezone Tokio").text.endswith("Did you mean Asia/Tokyo?")
    assert bot.say("/timezone").text.startswith("Time zone: America/New_York,")


def test_default_times_are_the_users_to_change(bot):
    for words in ("morning means 7:30", "evening means 7", "/settings day 10"):
        bot.say(words)
    for words in ("run tomorrow morning", "cook tomorrow evening", "bank tomorrow"):
        bot.say(words)
    assert [at[-5:] for _, at in bot.due()] == ["07:30", "19:00", "10:00"]


def test_the_clock_follows_the_locale_until_the_user_chooses(bot):
    assert bot.say("tea at 6pm", language="en-US").text.endswith("Tue, Mar 10 at 6:00 PM")
    assert bot.say("soup at 6pm", language="en-GB").text.endswith("10 Mar at 18:00")
    bot.say("use the 12-hour clock")
    assert bot.say("rice at 6pm").text.endswith("at 6:00 PM")
    bot.say("/settings clock 24")
    assert bot.say("figs at 6pm", language="en-US").text.endswith("at 18:00")


def test_dates_follow_telegrams_language_until_the_user_chooses(bot):
    assert "3월 10일" in bot.say("tea at 6pm", language="ko").text
    bot.say("/settings language ja")
    assert "3月10日" in bot.say("soup at 6pm", language="ko").text


def test_a_day_and_a_time_name_that_reminder_and_not_what_just_rang(bot):
    bot.say("dentist tomorrow at 10am")
    bot.say("tea at 3pm")
    bot.wait(hours=1)
    bot.say("move tomorrow's 10am to 11am")
    assert bot.due() == [("dentist", "2026-03-11 11:00")]


def test_undo_after_a_question_drops_it_and_leaves_the_earlier_change(bot):
    bot.say("ramipril 5mg every day at 8am")
    assert "Change it" in bot.say("ramipril 10mg every day at 8am").buttons
    bot.say("undo")
    assert bot.due() == [("ramipril 5mg", "2026-03-11 08:00")]
    bot.say("undo")
    assert bot.due() == []
