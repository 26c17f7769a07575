"""Which reminder some words about a dose mean. Each test starts on Tuesday 10 March at 14:00."""

import pytest

from reminderd.core import doses
from tests.record.people import record


@pytest.fixture
def chores(monkeypatch):
    """The bins and the pill box are no medicines."""
    monkeypatch.setattr(doses, "is_medicine", lambda reminder: not reminder.text.startswith(("bins", "sort")))


@pytest.mark.parametrize(
    ("words", "taken_at"),
    [
        ("took pred", "15:30"),
        ("took pred at 3:10pm", "15:10"),
        ("had my pred tablets 10 minutes ago", "15:20"),
    ],
)
def test_the_start_of_a_name_is_enough_with_or_without_a_time(bot, ada, words, taken_at):
    ada.say("prednisolone daily at 3pm")
    ada.wait("03-10 15:30")
    ada.say(words)
    assert record(bot) == [f"10 15:00 done 10 {taken_at}"]
    assert "1 of 1" in ada.say("/history pred").text


@pytest.mark.parametrize("words", ["30 left thanks", "30 left thx", "hi, I’ve got 30 left. Thank you!"])
def test_every_phrase_allows_the_same_courtesies(ada, words):
    ada.say("ramipril 5mg daily at 8am")
    assert "30 left" in ada.say(words).text


@pytest.mark.parametrize(
    "words",
    [
        *("took my meds", "took my pills at 3:05pm", "tablets taken", "pills done", "/done pills"),
        *(
            "took them all",
            "all taken",
            "took a dose",
            "I forgot my pills",
            "took the bins tablets",
            "skip my meds",
            "30 pills left",
        ),
    ],
)
def test_general_words_for_medicines_never_mean_a_chore(bot, ada, chores, words):
    ada.say("bins daily at 3pm\nsort the pills daily at 3pm")
    ada.wait("03-10 15:10")
    assert "Undo" not in ada.say(words).buttons
    assert record(bot) == ["10 15:00 unmarked"] * 2


@pytest.mark.parametrize("words", ["took my meds", "took my pills", "tablets taken", "took them all"])
def test_general_words_choose_the_medicine_among_chores(bot, ada, chores, words):
    ada.say("bins daily at 2:50pm\nsort the pills daily at 2:55pm\nramipril 5mg daily at 3pm")
    ada.wait("03-10 15:10")
    ada.say(words)
    assert record(bot) == ["10 14:50 unmarked", "10 14:55 unmarked", "10 15:00 done 10 15:10"]


def test_the_record_leaves_out_a_chore_unless_it_is_named(ada, chores, charts):
    ada.say("bins daily at 3pm\nramipril 5mg daily at 3pm")
    ada.wait("03-10 15:10")
    for words in ("/history", "/report", "did I take my meds today?", "what did I take today?"):
        text = ada.say(words).text
        assert ("ramipril" in text, "bins" in text) == (True, False), words
    for words in ("/history bins", "/report bins", "bins history", "did I do the bins today?"):
        text = ada.say(words).text
        assert ("ramipril" in text, "bins" in text) == (False, True), words


@pytest.mark.parametrize(
    ("setting", "words", "next_due"),
    [
        ("inhaler 6 hours after I last took it", "took the inhaler at 1pm", "2026-03-10 19:00"),
        ("water the plants 3 days after I last did it", "watered the plants at 11am", "2026-03-13"),
    ],
)
def test_a_repeat_that_has_yet_to_ring_counts_from_a_time_that_is_told(bot, ada, setting, words, next_due):
    ada.say(setting)
    assert "Undo" in ada.say(words).buttons
    ((_, due),), (dose,) = bot.due(), record(bot)
    assert due.startswith(next_due) and dose.endswith(("done 10 13:00", "done 10 11:00"))


@pytest.mark.parametrize(
    "words", ["I gave up", "took 1 of 2", "didn't wake up", "did not do the wake up call?"]
)
def test_words_that_only_look_like_an_account_tick_nothing(bot, ada, words):
    ada.say("wake up at 3pm\niron daily at 3pm")
    ada.wait("03-10 15:10")
    ada.say(words)
    assert record(bot) == ["10 15:00 unmarked"] * 2


def test_after_an_alert_a_time_alone_is_the_person_s_dose_but_i_is_the_carer(bot, ada, bo):
    ada.say("insulin daily at 3pm, tell Bo if I miss it")
    bo.say("statin 20mg daily at 2:30pm")
    bo.wait("03-10 16:05")
    bo.press(bo.say("taken at 3:15"), "Undo")
    bo.say("/show 1")
    bo.say("I took it at 2:40")
    assert record(bot) == ["10 14:30 done 10 14:40", "10 15:00 unmarked"]
    bo.say("/show 1")
    bo.say("taken at 3:15")
    assert record(bot)[1] == "10 15:00 done 10 15:15"


def test_a_person_s_name_never_sweeps_up_the_carer_s_own_reminders(bot, ada, bo):
    bo.say("remind Ada to stretch every day at 8pm")
    bo.say("Ada's birthday on May 4")
    bo.say("move Ada's birthday to May 5")
    assert dict(bot.due())["Ada's birthday"] == "2026-05-05 09:00"
    for words in ("cancel all Ada's reminders", "clear Ada's overdue", "cancel Ada's insulin"):
        bo.say(words)
        assert "Ada's birthday" in dict(bot.due()), words
