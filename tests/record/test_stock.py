from datetime import datetime, timedelta

import pytest

from tests.harness import NEW_YORK


def warnings(messages):
    return [
        f"{datetime.fromtimestamp(m.date, NEW_YORK):%m-%d %R}" for m in messages if "Refilled" in m.buttons
    ]


@pytest.mark.parametrize(
    ("plan", "count", "lasts"),
    [
        ("ramipril 5mg every day at 9pm", "10 ramipril left", "runs out on Thu, Mar 19"),
        ("2 tablets of iron every day at 9pm", "I have 11 iron tablets left", "runs out on Sat, Mar 14"),
        ("half a tablet of warfarin daily at 9pm", "warfarin: 5 left", "runs out on Thu, Mar 19"),
        ("iron every day at 8:00 and 20:30", "10 iron left", "runs out on Sun, Mar 15"),
        ("the pill daily at 9pm, 21 days on and 7 days off", "22 pills left", "runs out on Tue, Apr 7"),
        ("insulin 10 units daily at 9pm", "100 units of insulin left", "runs out on Thu, Mar 19"),
        ("amoxicillin every 8 hours for 7 days", "21 left", "enough for all"),
        ("ramipril every day at 9pm", "no ramipril left", "not enough for the next dose"),
    ],
)
def test_a_count_says_when_it_runs_out(ada, plan, count, lasts):
    ada.say(plan)
    assert lasts in ada.say(count).text


def test_what_is_left_follows_each_correction_of_the_record(ada):
    ada.say("iron 2 tablets every day at 9pm")
    ada.wait("03-10 21:00")
    ada.say("done")
    ada.say("30 iron left")
    ada.wait("03-11 21:30")
    for words, left in (
        ("took my iron", 28),
        ("took half of the iron", 29),
        ("refilled 28 iron", 57),
        ("undo", 29),
        ("I skipped the iron today", 30),
        ("rename the iron to supplement", 30),
    ):
        ada.say(words)
        assert f": {left} left" in ada.say("/stock").text, words


def test_it_warns_a_week_and_two_days_ahead_and_counts_the_unmarked_as_used(bot, ada):
    ada.say("ramipril every day at 9pm")
    ada.say("10 ramipril left")
    sent = ada.wait("03-14 12:00")
    bot.restart()
    assert warnings(sent + ada.wait("03-22 12:00")) == ["03-12 21:00", "03-17 21:00"]


def test_a_weekly_medicine_is_warned_of_between_its_doses_as_asked(ada):
    ada.say("injection every Tuesday at 9pm")
    ada.say("3 injections left, warn me 10 days ahead")
    assert warnings(ada.wait("04-01 12:00")) == ["03-21 21:00", "03-29 21:00"]


def test_refilled_asks_how_many_and_starts_the_warnings_afresh(ada):
    ada.say("ramipril every day at 9pm")
    ada.say("3 ramipril left")
    ada.press(ada.last, "Refilled")
    assert "ramipril: 13 left" in ada.say("10").text
    assert warnings(ada.wait("03-16 12:00")) == ["03-15 21:00"]


def test_a_medicine_that_was_cancelled_gets_no_warning(ada):
    ada.say("ramipril every day at 9pm")
    ada.say("10 ramipril left")
    ada.say("cancel ramipril")
    assert ada.wait("03-30 12:00") == []


def test_pruning_the_record_does_not_put_tablets_back(bot, ada):
    ada.say("ibuprofen as needed")
    ada.say("20 ibuprofen left")
    ada.wait("03-11 12:00")
    ada.say("took 2 ibuprofen")
    for days in (740, 10):
        bot.clock.now += timedelta(days=days)
        bot.prune()
        assert "18 left" in ada.say("/stock").text


@pytest.mark.parametrize("words", ["3 days left", "refill ramipril on Friday", "got milk"])
def test_other_talk_is_no_count(ada, words):
    ada.say("ramipril every day at 9pm")
    assert "📦" not in ada.say(words).text


@pytest.mark.parametrize("name", ["pill", "take the pill", "take 2 pills"])
def test_a_reminder_that_is_named_by_its_form_gets_the_count(ada, name):
    ada.say(f"{name} every day at 8am")
    ada.say("ibuprofen as needed")
    reply = ada.say("28 pill left").text
    assert "28 left" in reply and "ibuprofen" not in reply


def test_a_form_in_another_reminder_s_name_is_asked_about(ada):
    ada.say("thyroid pill every day at 8am")
    ada.say("ibuprofen as needed")
    assert {"ibuprofen", "thyroid pill"} <= set(ada.say("28 pills left").buttons)


@pytest.mark.parametrize(
    ("words", "answer"),
    [
        ("warn me 10 days before the omega 3 runs out", "30 left"),
        ("refilled omega 3", "How many"),
        ("refilled omega 3 60", "90 left"),
    ],
)
def test_a_number_in_a_medicine_s_name_is_no_refill(ada, words, answer):
    ada.say('"omega 3" every day at 9pm')
    ada.say("30 omega 3 left")
    assert answer in ada.say(words).text


def test_a_stock_with_a_number_in_its_name_can_be_dropped(ada):
    ada.say('"omega 3" every day at 9pm')
    ada.say("30 omega 3 left")
    ada.say("stop counting omega 3")
    assert "no count" in ada.say("/stock").text


def test_a_refill_that_names_neither_medicine_nor_number_asks_for_both(ada):
    ada.say("iron every day at 9pm")
    ada.say("ramipril every day at 8pm")
    question = ada.say("refilled my meds")
    ada.press(question, "ramipril")
    ada.press(question, "+28")
    assert "ramipril: 28 left" in ada.say("/stock").text


def test_asking_to_be_warned_before_running_out_leaves_the_count_alone(ada):
    ada.say("iron every day at 9pm")
    ada.say("30 iron left")
    reply = ada.say("warn me 10 days before I run out of iron")
    assert "30 left" in reply.text and "10 days" in reply.text
