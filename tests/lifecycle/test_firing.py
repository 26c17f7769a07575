"""Done, snooze, nags, courses and warnings. Each test starts on Tuesday 10 March 2026 at 14:00."""

import pytest

from tests.harness import on_both_databases
from tests.lifecycle.reading import choose, heard, record


def ring_of(bot, request, until):
    bot.say(request)
    return bot.wait(until)[-1]


@on_both_databases
def test_a_snooze_adds_one_ring_and_leaves_the_series(bot):
    ring = ring_of(bot, "bins every Monday 7am", "2026-03-16 07:00")
    bot.say("snooze 3 hours")
    assert (ring.text, list(ring.buttons)) == (
        "⏰ bins\n💤 Snoozed until Mon, Mar 16 at 10:00",
        ["Undo"],
    )
    assert heard(bot.wait("2026-03-24 00:00")) == ["Mon 10:00 ⏰ bins", "Mon 07:00 ⏰ bins"]


def test_each_snooze_button_does_what_it_says(bot):
    ring = ring_of(bot, "tea at 3pm", "2026-03-10 15:00")
    for label, arrival in (("10 min", "Tue 15:10"), ("1 h", "Tue 16:10"), ("Tomorrow", "Wed 15:00")):
        bot.press(ring, label)
        (ring,) = bot.wait(bot.due()[0][1])
        assert heard([ring]) == [f"{arrival} ⏰ tea"]


def test_tomorrow_pressed_in_the_small_hours_is_the_coming_day(bot):
    bot.press(ring_of(bot, "tea at 9pm", "2026-03-11 01:00"), "Tomorrow")
    assert bot.due() == [("tea", "2026-03-11 21:00")]


def test_a_daily_reminder_has_skip_in_place_of_tomorrow(bot):
    ring = ring_of(bot, "pills daily at 3pm", "2026-03-10 15:00")
    assert list(ring.buttons) == ["Done", "10 min", "1 h", "Skip"]
    assert bot.press(ring, "Skip") == "⏭ Skipped"
    assert heard(bot.wait(days=1)) == ["Wed 15:00 ⏰ pills"]


def test_done_after_midnight_ticks_yesterdays_dose(bot):
    bot.press(ring_of(bot, "pills daily at 23:00", "2026-03-11 00:20"), "Done")
    assert heard(bot.wait(days=1)) == ["Wed 23:00 ⏰ pills"]
    assert record(bot) == ["Tue 23:00 done", "Wed 23:00 open"]


def test_done_on_yesterdays_message_leaves_todays_dose_open(bot):
    yesterday = ring_of(bot, "pills daily at 3pm", "2026-03-10 15:00")
    (today,) = bot.wait(days=1)
    assert bot.press(yesterday, "1 h") == "The next one has come since, so that one cannot be snoozed."
    bot.say("done", reply_to=yesterday)
    assert record(bot) == ["Tue 15:00 done", "Wed 15:00 open"]
    assert today.text == "⏰ pills"


def test_a_second_press_is_harmless_and_says_why(bot):
    ring = ring_of(bot, "tea at 3pm", "2026-03-10 15:00")
    keys = ring.buttons
    bot.press(ring, "10 min")
    assert bot.press(ring, data=keys["1 h"]) == "That one is already snoozed until Tue, Mar 10 at 15:10."
    bot.press(ring, data=keys["Done"])
    for key in keys.values():
        assert bot.press(ring, data=key) == "That one was already marked done: 15:00."
    assert bot.wait(days=2) == []


def test_a_button_of_a_cancelled_reminder_says_so(bot):
    ring = ring_of(bot, "stretch every hour", "2026-03-10 15:00")
    snooze = ring.buttons["10 min"]
    assert bot.say("stop that").text == "🗑 Cancelled: stretch"
    assert ring.text == "⏰ stretch\n🗑 Cancelled"
    assert bot.press(ring, data=snooze) == "That reminder was cancelled."
    assert bot.wait(days=1) == []


def test_a_reply_acts_on_the_ring_that_it_answers(bot):
    ring = ring_of(bot, "tea at 3pm", "2026-03-10 15:00")
    ring_of(bot, "soup at 4pm", "2026-03-10 16:00")
    for words, due in (
        ("in 20 min", "2026-03-10 16:20"),
        ("tomorrow at 8", "2026-03-11 08:00"),
        ("45", "2026-03-10 16:45"),
        ("10 more minutes", "2026-03-10 16:10"),
        ("can't right now, remind me in an hour", "2026-03-10 17:00"),
        ("remind me about this tomorrow", "2026-03-11 15:00"),
    ):
        bot.say(words, reply_to=ring)
        assert bot.due() == [("tea", due)], words


def test_a_small_number_may_be_minutes_or_an_hour(bot):
    question = bot.say("20", reply_to=ring_of(bot, "tea at 3pm", "2026-03-10 15:00"))
    assert list(question.buttons)[:2] == ["Tue, Mar 10 at 15:20", "Tue, Mar 10 at 20:00"]


def test_a_bare_answer_means_the_latest_ring(bot):
    ring_of(bot, "tea at 3pm", "2026-03-10 15:00")
    ring_of(bot, "soup at 5pm", "2026-03-10 17:00")
    bot.say("snooze 1h")
    assert bot.due() == [("soup", "2026-03-10 18:00")]
    bot.wait(hours=1)
    bot.say("done")
    assert record(bot) == ["Tue 15:00 open", "Tue 17:00 done"]


def test_a_bare_done_asks_when_two_rang_together(bot):
    bot.say("tea at 3pm")
    ring_of(bot, "soup at 3:05pm", "2026-03-10 15:05")
    assert list(bot.say("done").buttons) == ["soup · 15:05", "tea · 15:00", "All 2", "Never mind"]
    assert record(bot) == ["Tue 15:00 open", "Tue 15:05 open"]
    bot.say("the second one")
    assert record(bot) == ["Tue 15:00 done", "Tue 15:05 open"]


def test_saying_done_twice_ticks_nothing_else(bot):
    ring_of(bot, "tea at 3pm", "2026-03-10 15:00")
    ring_of(bot, "soup at 5pm", "2026-03-10 17:00")
    bot.say("done")
    assert bot.say("done").text == "Which do you mean?"
    assert record(bot) == ["Tue 15:00 open", "Tue 17:00 done"]


def test_ok_is_not_taken_for_done(bot):
    ring_of(bot, "tea at 3pm", "2026-03-10 15:00")
    assert bot.say("ok").text == "Shall I mark it done?"
    assert record(bot) == ["Tue 15:00 open"]
    bot.say("yes")
    assert record(bot) == ["Tue 15:00 done"]


def test_each_nag_replaces_the_one_before_and_the_last_says_so(bot, telegram):
    receipt = bot.say("pills at 3pm, nag me until I do it")
    times = [line[4:9] for line in heard(bot.wait(days=1))]
    assert times == ["15:00", "15:15", "15:30", "15:45", "16:00", "16:15", "16:30"]
    last = "⏰ pills\nStill not done. It was due 15:00.\nThis is the last time I will ask."
    assert [each.text for each in telegram.messages()] == [receipt.text, last]


def test_done_ends_the_nags_across_a_restart(bot):
    bot.say("pills at 3pm")
    bot.say("nag me every 5 minutes")
    bot.wait("2026-03-10 15:00")
    (nag,) = bot.restart().wait(minutes=5)
    bot.press(nag, "Done")
    assert bot.wait(days=1) == []


def test_nags_end_when_the_next_time_comes_and_the_miss_is_recorded(bot):
    bot.say("drops every hour, nag me every 25 minutes")
    assert [line[4:9] for line in heard(bot.wait("2026-03-10 16:30"))] == [
        *("15:00", "15:25", "15:50"),
        *("16:00", "16:25"),
    ]
    assert record(bot) == ["Tue 15:00 missed", "Tue 16:00 open"]


def test_stop_said_to_a_nag_does_not_cancel_every_dose(bot):
    ring_of(bot, "pills daily at 3pm, nag me until I do it", "2026-03-10 15:15")
    bot.press(bot.say("stop"), "Skip this one")
    assert heard(bot.wait("2026-03-11 15:00")) == ["Wed 15:00 ⏰ pills"]
    assert bot.say("stop nagging").text.endswith("I will not nag.")
    assert bot.wait(hours=3) == []


def test_always_nag_is_the_default_for_new_reminders(bot):
    bot.say("always nag me")
    bot.say("tea at 3pm")
    bot.say("never nag me")
    bot.say("soup at 3pm")
    assert heard(bot.wait("2026-03-10 15:20")) == [
        "Tue 15:00 ⏰ tea",
        "Tue 15:00 ⏰ soup",
        "Tue 15:15 ⏰ tea",
    ]


def test_quiet_hours_hold_nags_but_not_the_reminder(bot):
    assert bot.say("quiet hours 10 to 7").text.endswith("22:00–07:00")
    bot.say("pills at 11pm, nag me until I do it")
    assert heard(bot.wait("2026-03-11 07:10")) == ["Tue 23:00 ⏰ pills", "Wed 07:00 ⏰ pills"]


def test_a_course_counts_its_doses_and_ends(bot):
    assert bot.say("antibiotic every 8 hours for 7 days").text.endswith(
        "21 in all, ending Tue, Mar 17 at 14:00\n💊 antibiotic"
    )
    rings = bot.wait(days=9)
    assert len(rings) == 21
    assert rings[4].text == "⏰ antibiotic\n5 of 21"
    assert rings[-1].text == "⏰ antibiotic\n21 of 21, the last"


def test_a_moved_course_keeps_its_count(bot):
    bot.press(ring_of(bot, "antibiotic every 8 hours for 3 days", "2026-03-10 22:00"), "Done")
    choose(bot, bot.say("move the antibiotic to 7am"), "All")
    assert bot.wait("2026-03-11 07:00")[0].text == "⏰ antibiotic\n2 of 9"


def test_a_repeat_counted_from_done_starts_again_at_done(bot):
    bot.press(ring_of(bot, "water the plants 3 days after I last did it", "2026-03-14 12:00"), "Done")
    assert bot.due() == [("water the plants", "2026-03-17 09:00")]


def test_a_repeat_counted_from_done_cannot_also_have_a_count(bot):
    reply = bot.say("water the ferns every 3 days after I last did it, 5 times")
    assert "one that counts from Done cannot also have a number of times" in reply.text
    assert bot.rows() == []


def test_warnings_move_and_end_with_their_reminder(bot):
    receipt = bot.say("flight Friday 6pm, warn me a day and 3 hours before")
    assert receipt.text.endswith("🔔 Warning 1 day before\n🔔 Warning 3 hours before")
    bot.say("move the flight to Saturday")
    assert heard(bot.wait("2026-03-14 16:00")) == ["Fri 18:00 🔔 flight", "Sat 15:00 🔔 flight"]
    bot.say("warn me 1 hour before the flight")
    bot.say("cancel the flight")
    assert bot.wait(days=2) == []


def test_a_warning_that_is_too_late_is_not_promised(bot):
    receipt = bot.say("flight tomorrow 9am, warn me 2 days before")
    assert receipt.text.endswith("🔕 The time to warn you 2 days before has passed.")


def test_putting_off_a_warning_does_not_move_the_flight(bot):
    warning = ring_of(bot, "flight at 8pm, warn me 3 hours before", "2026-03-10 17:00")
    choose(bot, bot.say("in 1 hour", reply_to=warning), "Also remind me")
    assert heard(bot.wait(days=1)) == ["Tue 18:00 ⏰ flight", "Tue 20:00 ⏰ flight"]


def test_done_after_a_warning_does_not_tick_an_earlier_dose(bot):
    bot.say("pills daily at 3pm")
    ring_of(bot, "rent tomorrow 4pm, warn me a day before", "2026-03-10 16:00")
    assert list(bot.say("done").buttons) == ["rent · Wed, Mar 11 at 16:00", "pills · 15:00", "Never mind"]


def test_markup_and_emoji_arrive_character_for_character(bot):
    text = "check my_file *now <b> & [x {0} `👨‍👩‍👧"
    assert text in bot.say(f"in 5 minutes {text}").text
    assert text in bot.say("/list").text
    (ring,) = bot.wait(minutes=5)
    bot.press(ring, "Done")
    assert ring.text == f"⏰ {text}\n✅ Done: Tue, Mar 10 at 14:05"


def test_a_bare_time_after_a_nag_is_a_snooze(bot):
    bot.say("pills at 3pm, nag me until I do it")
    bot.wait("2026-03-10 15:16")
    bot.say("in 2 hours")
    assert bot.due() == [("pills", "2026-03-10 17:16")]


@pytest.mark.parametrize("task", ["X", "post on X", "ibuprofen", "take 2 pills", "amoxicillin 500 mg"])
def test_any_task_can_be_counted_from_done(bot, task):
    bot.say(f"{task} 3 days after I last did it")
    assert [(row.text, row.rule) for row in bot.rows()] == [(task, "FREQ=DAILY;INTERVAL=3;X-FROM=DONE")]
