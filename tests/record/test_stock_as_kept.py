"""Boxes, losses, late refills, warnings at a number, and a count that comes with a new medicine."""

import re

import pytest

from reminderd.store.tables import Medicine, Stock
from tests.record.test_stock import warnings


def left(ada):
    return re.findall(r": ([\d.]+) (?:ml )?left", ada.say("/stock").text)


def take_each_dose(ada, *days):
    for day in days:
        ada.wait(f"03-{day} 21:01")
        ada.say("took my ramipril")


@pytest.fixture
def counted(ada):
    ada.say("ramipril 5mg every day at 9pm")
    ada.say("40 ramipril left")
    ada.wait("03-13 12:00")
    return ada


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("picked up two boxes of ramipril, 28 in each", "96"),
        ("got 2x28 ramipril yesterday", "96"),
        ("on Wednesday I picked up a box of 28 and 2 strips of 7 ramipril", "82"),
        ("picked up my ramipril 2 days ago, 2 packs of 28", "96"),
        ("collected my ramipril prescription, 56 tablets", "96"),
        ("I have 3 packs of 14 and 5 loose", "47"),
        ("I've got half a box of 28 ramipril left", "14"),
        ("ramipril 5mg, I have 24", "24"),
        ("refilled 28 ramipril, 60 left", "60"),
        ("threw away 30", "10"),
        ("I dropped a ramipril down the sink", "39"),
        ("two ramipril fell down the drain", "38"),
        ("binned 12 out of date ramipril", "28"),
        ("lost a strip of 7 ramipril yesterday", "33"),
        ("threw away the rest of the ramipril", "0"),
    ],
)
def test_a_change_of_stock_is_added_up_and_can_be_undone(counted, words, expected):
    counted.say(words)
    assert left(counted) == [expected]
    counted.say("undo")
    assert left(counted) == ["40"]


@pytest.mark.parametrize(
    ("words", "answer"),
    [
        ("refilled 2 boxes of ramipril", "How many"),
        ("I have 2 boxes of ramipril left", "how many a box holds"),
        ("3 packs of 14 and 5 loose", "Is it all that you have?"),
        ("I lost my ramipril", "Say how many"),
        ("lost 100 ramipril", "more than the 40"),
        ("refilled 28 ramipril on Monday", "Your count on Tue, Mar 10 came after"),
        ("lost 2 ramipril on Monday", "Your count on Tue, Mar 10 came after"),
        ("refilled 28 ramipril tomorrow", "must be today"),
        ("refilled 28 ramipril and 30 zinc", "changed nothing"),
        ("throw away the ramipril on Saturday", "Reminder set"),
        ("lost 2 doses of ramipril", "Say how many"),
        ("lactulose 10ml every day at 8pm, I have 2 bottles", "how many a box holds"),
        ("I lost 2 kg", "did not understand"),
        ("dropped the ramipril to 1 tablet", "did not understand"),
    ],
)
def test_what_is_unsure_or_is_other_talk_leaves_the_stock_alone(counted, words, answer):
    assert answer in counted.say(words).text
    assert left(counted) == ["40"]


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("refilled 28", "25"),
        ("refilled 28 on Wednesday", "25"),
        ("refilled 28 yesterday", "26"),
        ("refilled 28 today", "27"),
        ("refilled 2", "2"),
    ],
)
def test_doses_taken_beyond_the_count_come_out_of_a_late_refill(ada, words, expected):
    ada.say("ramipril 5mg every day at 9pm")
    ada.say("1 ramipril left")
    take_each_dose(ada, 10, 11, 12, 13)
    assert ("meanwhile" in ada.say(words).text) == (expected != "2")
    assert left(ada) == [expected]


def test_a_first_refill_that_is_logged_late_counts_from_its_day(ada):
    ada.say("ramipril 5mg every day at 9pm")
    take_each_dose(ada, 10, 11, 12)
    ada.say("refilled a box of ramipril yesterday")
    assert "26 left" in ada.say("2 strips of 14").text


def test_the_warning_at_a_number_comes_with_the_dose_that_reaches_it(ada):
    ada.say("ramipril 5mg every day at 9pm")
    ada.say("12 ramipril left, warn me at 10 left")
    take_each_dose(ada, 10)
    assert warnings(ada.wait("03-11 21:01")) == []
    ada.say("took my ramipril")
    assert "Refilled" in ada.last.buttons and "10 left" in ada.last.text
    assert warnings(ada.wait("03-25 12:00")) == ["03-19 21:00"]


def test_the_warning_at_a_number_comes_though_no_dose_is_marked(ada):
    ada.say("ramipril 5mg every day at 9pm")
    ada.say("12 ramipril left, warn me at 10 left")
    assert warnings(ada.wait("03-15 12:00")) == ["03-12 21:00"]


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("let me know when the ramipril is down to 7", (7, 7)),
        ("remind me to reorder ramipril when there are 14 left", (7, 14)),
        ("alert me when ramipril is below 10", (7, 10)),
        ("warn me at 10 tablets", (7, 10)),
        ("warn me when I have 2 weeks of ramipril left", (14, None)),
        ("warn me at 10 tonight", (7, None)),
        ("remind me at 10 pills", (7, None)),
        ("warn me at 0 left", (7, None)),
    ],
)
def test_a_warning_is_asked_for_in_many_ways(bot, counted, words, expected):
    counted.say(words)
    assert [(stock.warn_days, stock.warn_left) for stock in bot.rows(Stock)] == [expected]


def test_a_rare_dose_is_warned_of_ahead_of_the_first_that_is_not_covered(ada):
    ada.say("denosumab 1 injection every 12 weeks from Friday at 9am")
    assert "need more for the dose on Fri, Jun 5" in ada.say("1 injection left").text
    assert warnings(ada.wait("06-06 12:00")) == ["05-29 09:00", "06-03 09:00"]


def test_a_log_that_is_seldom_used_is_warned_of_when_it_is_empty(ada):
    ada.say("sumatriptan as needed, I have 1")
    ada.wait("03-11 12:00")
    ada.say("took sumatriptan")
    assert "Refilled" in ada.last.buttons


@pytest.mark.parametrize(
    ("words", "text", "stock"),
    [
        ("zorbex every day at 8am, I have 24", "zorbex", "24 left"),
        ("ibuprofen 400mg as needed, max 3 a day. I've got 16 tablets left", "ibuprofen 400mg", "16 left"),
        ("amoxicillin 250mg at 8am and 8pm for 7 days (100 ml left)", "amoxicillin 250mg", "100 ml left"),
        ("sertraline 50mg every morning. 28 tablets", "sertraline 50mg", "28 left"),
        ("I have 24 ramipril 5mg, remind me every day at 8am", "ramipril 5mg", "24 left"),
        ("buy eggs every Friday, I have 2 left", "buy eggs I have 2 left", "no count"),
    ],
)
def test_a_new_medicine_can_come_with_its_count(bot, ada, words, text, stock):
    ada.say(words)
    assert [reminder.text for reminder in bot.rows()] == [text]
    assert stock in ada.say("/stock").text


def test_a_dose_and_a_count_in_one_message_are_both_taken(counted):
    counted.wait("03-13 21:05")
    receipt = counted.say("took ramipril at 9pm, I have 24 left").text
    assert "Done: Fri, Mar 13 at 21:00" in receipt and left(counted) == ["24"]


@pytest.mark.parametrize("words", ["cancel max", "cancel call max"])
def test_a_person_called_max_is_no_limit(bot, ada, words):
    ada.say("call max every Friday at 5pm")
    ada.say("ibuprofen as needed, max 3 doses a day")
    assert "call max" in ada.say(words).text
    assert bot.rows(Medicine)[0].ceiling


def test_the_count_and_its_warning_wait_for_the_answer_to_a_question(ada):
    ada.say("metformin 500mg twice a day, I have 2 boxes of 28, warn me at 10 left")
    receipt = ada.say("8am and 8pm").text
    assert "metformin: 56 left" in receipt and "warn you at 10 left" in receipt


@pytest.mark.parametrize(
    ("words", "kept"),
    [
        ("remove my ibuprofen limits", set()),
        ("ibuprofen no max", {"gap_seconds"}),
        ("get rid of the 6 hour gap for ibuprofen", {"most", "unit"}),
    ],
)
def test_a_limit_is_removed_and_undo_brings_it_back(bot, ada, words, kept):
    ada.say("ibuprofen 400mg as needed, at most every 6 hours, max 1200mg a day")
    before = bot.rows(Medicine)[0].ceiling
    ada.say(words)
    assert set(bot.rows(Medicine)[0].ceiling or ()) == kept
    ada.say("undo")
    assert bot.rows(Medicine)[0].ceiling == before


@pytest.mark.parametrize(
    "words",
    [
        "magnesium 2 hours after I take the zinc",
        "remind me to take magnesium 200mg every day two hours after my zinc",
        "take iron 4 hours apart from levothyroxine",
        "take calcium when I've taken the levothyroxine",
        "calcium 30 minutes after the zorbex",
        "take calcium when I've taken the zorbex",
        "remind me to take calcium an hour before my zorbex",
    ],
)
def test_one_medicine_is_not_timed_from_another(bot, ada, words):
    ada.say("zorbex 5mg every day at 8am")
    assert "cannot be timed from another's dose" in ada.say(words).text
    assert len(bot.rows()) == 1


def test_beside_a_clock_time_another_dose_is_only_an_instruction(ada):
    receipt = ada.say("magnesium at 10am every day, 2 hours after the zinc").text
    assert "set: magnesium, 2 hours after the zinc\n🔁 every day at 10:00" in receipt


def test_a_change_for_some_days_is_told_with_its_amount_first(ada):
    ada.say("warfarin 3mg every day at 6pm")
    ada.press(ada.say("warfarin 3mg mon wed fri and 4mg other days"), "Change it")
    assert "Mar 10: 3mg → 4mg (Tue Thu Sat Sun), 3mg (Mon Wed Fri)" in ada.say("/meds").text
    ada.say("warfarin 5mg on saturday only")
    assert "Tue, Mar 10: 5mg, only Sat, Mar 14" in ada.say("/meds").text


@pytest.mark.parametrize("new", ["losartan 50mg", "amlodipine 10mg"])
def test_another_medicine_s_amount_is_not_the_last_change(ada, new):
    ada.say("ramipril 5mg every day at 8am")
    ada.say("rename ramipril to ramipril 10mg")
    ada.wait("03-11 12:00")
    ada.say(f"rename ramipril to {new}")
    assert "Last changed Wed, Mar 11: took the place of another medicine" in ada.say("/meds").text
