"""Saying what became of a dose. Each test starts on Tuesday 10 March at 14:00."""

from datetime import timedelta

import pytest

from tests.record.people import record

UNMARKED = ["10 20:00 unmarked", "11 08:00 unmarked", "11 20:00 unmarked"]


@pytest.fixture
def ada(ada):
    """Three doses have rung, the last of them an hour ago."""
    ada.say("pills 2 tablets every day at 8am and 8pm")
    ada.wait("03-11 21:00")
    return ada


@pytest.mark.parametrize(
    ("words", "place", "becomes"),
    [
        ("taken at 8:15", 2, "done 11 20:15"),
        ("took my pills at 8:15am", 1, "done 11 08:15"),
        ("I took it 20 minutes ago", 2, "done 11 20:40"),
        ("I took it last night", 0, "done 10 20:00"),
        ("took yesterday's pills at 9pm", 0, "done 10 21:00"),
        ("pills taken this morning", 1, "done 11 08:00"),
        ("I had my pills on Tuesday", 0, "done 10 20:00"),
        ("took half", 2, "done 11 21:00 1 tablet"),
        ("only took 1 this morning", 1, "done 11 08:00 1 tablet"),
        ("I skipped it", 2, "skipped"),
        ("pills not taken", 2, "skipped"),
        ("I forgot my pills", 2, "skipped"),
        ("didn't take my meds this morning", 1, "skipped"),
        ("I missed last night's dose", 0, "skipped"),
    ],
)
def test_an_account_marks_the_right_dose_and_undo_takes_it_back(bot, ada, words, place, becomes):
    receipt = ada.say(words)
    expected = [line.replace("unmarked", becomes) if n == place else line for n, line in enumerate(UNMARKED)]
    assert (record(bot), len(bot.rows())) == (expected, 1)
    ada.press(receipt, "Undo")
    assert record(bot) == UNMARKED


def test_a_reply_to_an_old_ring_is_about_that_dose(bot, ada):
    ada.say("taken at 8:30", reply_to=ada.inbox[-2])
    assert record(bot) == [UNMARKED[0], "11 08:00 done 11 08:30", UNMARKED[2]]


def test_any_mark_can_be_corrected_and_the_ring_follows(bot, ada):
    ring = ada.last
    ada.press(ring, "Done")
    for words, becomes, shown in (
        ("actually I took it at 8:05", "done 11 20:05", "20:05"),
        ("it was only half", "done 11 20:05 1 tablet", "1 tablet"),
        ("no, I skipped it", "skipped", "Skipped"),
        ("took it at 8:45", "done 11 20:45", "20:45"),
    ):
        ada.say(words)
        assert (record(bot)[2], shown in ring.text) == (f"11 20:00 {becomes}", True), words
    ada.say("unmark it")
    assert record(bot) == UNMARKED and "Done" in ring.buttons


def test_a_dose_that_was_taken_is_not_overwritten_without_asking(bot, ada):
    ada.press(ada.last, "Done")
    assert ada.say("I forgot my pills").text == "Do you mean this one?"
    assert record(bot)[2] == "11 20:00 done 11 21:00"


def test_a_day_with_several_doses_gets_a_question(bot, ada):
    ada.press(ada.say("took my pills today"), "All")
    assert record(bot)[1:] == ["11 08:00 done 11 08:00", "11 20:00 done 11 20:00"]


@pytest.mark.parametrize(
    "words",
    [
        "took my pills today at 11pm",
        "took aspirin at 8:15",
        "I skipped aspirin at 10pm",
        "I haven't taken it yet",
    ],
)
def test_what_cannot_be_a_dose_taken_marks_nothing_and_sets_nothing(bot, ada, words):
    ada.say(words)
    assert (record(bot), len(bot.rows())) == (UNMARKED, 1)


def test_saying_that_it_was_not_taken_ends_the_nags(bot, ada):
    ada.say("nag me")
    ada.say("pills not taken")
    assert ada.wait("03-12 07:00") == []


def test_the_next_ring_counts_from_when_it_was_taken_and_not_ticked(ada):
    ada.wait("03-12 07:30")
    ada.say("took it at 8:10pm")
    (ring,) = ada.wait("03-12 08:00")
    assert "last taken" not in ring.text


def test_a_repeat_that_counts_from_done_follows_the_time_taken(bot, ada):
    ada.say("cancel the pills")
    ada.say("drops every 6 hours after I last did it")
    ada.wait("03-12 04:00")
    ada.say("took the drops at 3:15am")
    assert bot.due() == [("drops", "2026-03-12 09:15")]
    ada.say("actually took it at 3:30am")
    assert bot.due() == [("drops", "2026-03-12 09:30")]


@pytest.mark.parametrize(
    ("words", "shown", "hidden"),
    [
        ("did i take the pills on march 10", ["Mar 10 at 20:00", "Not marked"], "Mar 11"),
        ("did I take my meds this morning?", ["Mar 11 at 08:00", "Done"], "20:00"),
        ("did i miss any pills this month", ["1 of 3 taken", "20:00: not marked"], "08:00"),
        ("how many pills did I take this week?", ["1 of 3 taken · 2 not marked"], "not taken"),
        ("when did I last take my pills?", ["Mar 11 at 08:00"], "20:00"),
        ("did I take my pills last week?", ["no record"], "Mar"),
        ("/history pills yesterday", ["0 of 1 taken"], "Mar 11"),
    ],
)
def test_a_question_gets_exactly_the_days_that_it_names(bot, ada, words, shown, hidden):
    ada.say("took my pills this morning")
    before, answer = record(bot), ada.say(words).text
    assert all(part in answer for part in shown) and hidden not in answer, answer
    assert record(bot) == before


def test_history_has_buttons_for_the_unmarked_which_stay_after_a_press(bot, ada):
    page = ada.say("/history")
    stale = page.buttons["⏭ Mar 10 20:00"]
    ada.press(page, "✅ Mar 10")
    ada.press(page, "⏭ Mar 11 08:00")
    assert bot.press(page, data=stale) == "That one has been marked since."
    assert record(bot) == ["10 20:00 done 10 20:00", "11 08:00 skipped", UNMARKED[2]]


def test_doses_outlive_messages_until_the_record_ends(bot, ada):
    ada.say("cancel the pills")
    for days, kept in ((100, UNMARKED), (640, [])):
        bot.clock.now += timedelta(days=days)
        for _ in range(2):
            bot.prune()
        assert (record(bot), len(bot.rows())) == (kept, bool(kept))


@pytest.mark.parametrize("words", ["did I set a reminder for the pills?", "how much time left?"])
def test_a_question_about_something_else_is_left_to_the_other_readers(ada, words):
    answer = ada.say(words).text
    assert "no record" not in answer and "no count" not in answer and "The one due" not in answer


def test_several_medicines_are_marked_together_and_none_by_a_guess(bot, ada):
    ada.say("ramipril every day at 9:30pm")
    ada.wait("03-11 21:45")
    ada.press(ada.say("took ramipril and pills at 9:35pm"), "All")
    assert record(bot)[2:] == ["11 20:00 done 11 21:35", "11 21:30 done 11 21:35"]
    ada.wait("03-11 22:30")
    assert "Undo" not in ada.say("took both at 8:30").buttons


def test_a_dose_later_today_can_be_named_as_taken_already(bot, ada):
    ada.wait("03-12 15:00")
    ada.say("took tonight's pills")
    assert record(bot)[3:] == ["12 08:00 unmarked", "12 20:00 done 12 15:00"]


@pytest.mark.parametrize("words", ["send the report on Friday", "report on Monday at 9am"])
def test_a_report_that_is_a_task_is_set_as_one(ada, words):
    assert "Reminder set" in ada.say(words).text
