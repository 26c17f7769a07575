"""Words for several medicines mark exactly those."""

import pytest

from tests.fakes.claude import call
from tests.record.test_rounds import marked

MORNING, EVENING = ["ramipril", "amlodipine", "metformin"], ["metformin", "simvastatin"]


@pytest.fixture(autouse=True)
def regimen(bot, ada):
    """It is 07:00 on the 11th, and last evening's doses are not marked."""
    ada.say("ramipril 5mg every day at 8am")
    ada.say("amlodipine 1 tablet every day at 8am")
    ada.say("metformin 500mg every day at 8am and 8pm")
    ada.say("simvastatin 20mg every day at 8pm")
    ada.say("morning walk every day at 8:30am")
    bot.wait("2026-03-11 07:00")


def at_eight(*names):
    return [f"{name} 11 08" for name in names]


@pytest.mark.parametrize(
    ("at", "words", "names"),
    [
        ("08:05", "took all except the amlodipine", ["ramipril", "metformin"]),
        ("08:05", "all taken apart from ramipril and metformin", ["amlodipine"]),
        ("08:05", "done, but not the ramipril", ["amlodipine", "metformin"]),
        ("08:05", "took everything but metformin at 8:02", ["ramipril", "amlodipine"]),
        ("08:05", "all except the amlodipine", ["ramipril", "metformin"]),
        ("08:05", "took my tablets", MORNING),
        ("11:30", "took my breakfast meds", MORNING),
        ("08:05", "took them at 8:02", MORNING),
        ("08:05", "took the ramipril but not the amlodipine", ["ramipril"]),
        ("08:05", "took ramipril, amlodipine & metformin", MORNING),
        ("08:05", "had ramipril metformin", ["ramipril", "metformin"]),
        ("08:05", "ramipril and metformin done", ["ramipril", "metformin"]),
        ("07:40", "took ramipril and metformin", ["ramipril", "metformin"]),
        ("07:40", "took my morning pills", MORNING),
        ("07:40", "took my 8am meds", MORNING),
        ("07:40", "took all my meds except ramipril", ["amlodipine", "metformin"]),
        ("13:00", "I took this morning's tablets", MORNING),
        ("20:05", "took my morning pills except the metformin", ["ramipril", "amlodipine"]),
    ],
)
def test_they_mark_those_and_no_dose_of_another_time(bot, ada, at, words, names):
    ada.wait(f"03-11 {at}")
    assert "Undo" in ada.say(words).buttons
    assert marked(bot) == at_eight(*names)
    ada.say("undo")
    assert marked(bot) == []


def test_evening_pills_are_last_nights_in_the_morning(bot, ada):
    ada.say("took my evening pills")
    assert marked(bot) == [f"{name} 10 20" for name in EVENING]


def test_doses_that_were_taken_ahead_do_not_ring_and_saying_it_again_marks_no_more(bot, ada):
    ada.say("took my morning pills except amlodipine")
    (ring,) = ada.wait("03-11 08:05")
    assert ring.text == "⏰ amlodipine 1 tablet"
    ada.press(ring, "Done")
    for words in ("took my morning pills", "took my meds", "took ramipril and metformin"):
        assert ada.say(words).text == "Those are all marked already."
    assert marked(bot) == at_eight(*MORNING)


def test_an_exception_that_names_nothing_marks_nothing(bot, ada):
    ada.wait("03-11 08:05")
    assert "no medicine like “the blue one”" in ada.say("took all except the blue one").text
    ada.say("took all but the blue one")
    assert marked(bot) == []


def test_doses_far_ahead_are_asked_about_and_the_answer_leaves_a_later_skip(bot, ada):
    ada.wait("03-11 14:00")
    question = ada.say("took my evening pills")
    assert marked(bot) == [] and "simvastatin" in question.text
    ada.say("skip the simvastatin tonight")
    ada.press(question, "All 2")
    assert marked(bot) == ["metformin 11 20"]


def test_pills_may_not_include_the_insulin(bot, ada):
    ada.say("insulin 10 units every day at 8am")
    ada.wait("03-11 08:05")
    ada.press(ada.say("took my pills"), "All 3")
    assert marked(bot) == at_eight(*MORNING)


def test_a_name_in_reply_to_an_old_ring_means_the_dose_that_it_showed(bot, ada):
    (ring,) = ada.wait("03-11 08:05")
    ada.wait("03-11 20:05")
    ada.say("took the metformin", reply_to=ring)
    assert marked(bot) == at_eight("metformin")


def test_one_that_is_taken_as_needed_is_logged_with_the_others(bot, ada):
    ada.say("ibuprofen 200mg as needed")
    ada.wait("03-11 08:05")
    ada.say("took ramipril and ibuprofen")
    assert marked(bot) == at_eight("ramipril", "ibuprofen")


@pytest.mark.parametrize(
    ("words", "state", "names"),
    [
        ("skip all except the metformin", "skipped", ["ramipril", "amlodipine"]),
        ("skip my morning pills", "skipped", MORNING),
        ("I forgot my morning pills", "skipped", MORNING),
        ("snooze all but ramipril for 20 minutes", "waiting", ["amlodipine", "metformin"]),
        ("snooze ramipril and metformin", "waiting", ["ramipril", "metformin"]),
    ],
)
def test_they_skip_and_snooze_too(bot, ada, words, state, names):
    ada.wait("03-11 08:05")
    ada.say(words)
    assert marked(bot, state) == at_eight(*names)


@pytest.mark.parametrize(
    "words", ["took ramipril and metformin, skipped amlodipine", "I skipped the amlodipine but took the rest"]
)
def test_one_message_can_take_some_and_skip_another(bot, ada, words):
    ada.wait("03-11 08:05")
    ada.say(words)
    assert (marked(bot), marked(bot, "skipped")) == (
        at_eight("ramipril", "metformin"),
        at_eight("amlodipine"),
    )


def test_a_name_alone_is_offered_as_its_button_would_be(bot, ada):
    ada.wait("03-11 08:05")
    ada.press(ada.say("Amlodipine"), "amlodipine")
    assert marked(bot) == at_eight("amlodipine")


@pytest.mark.parametrize("at", ["07:40", "08:05"])
def test_claude_marks_several_in_one_reply_which_one_undo_takes_back(bot, ada, claude, at):
    ada.wait(f"03-11 {at}")
    bot.with_claude()
    calls = [
        call(
            "mark_occurrence",
            reminder_id=key,
            medicine_name=name,
            mark="done",
            which="2026-03-11T08:00",
            final=True,
        )
        for key, name in ((1, "ramipril"), (3, "metformin"))
    ]
    claude.script(calls)
    receipt = ada.say("me he tomado todo menos el amlodipino")
    assert marked(bot) == at_eight("ramipril", "metformin")
    ada.press(receipt, "Undo")
    assert marked(bot) == []


def test_a_thumbs_up_asks_once_about_them_all(bot, ada):
    ada.wait("03-11 08:05")
    assert "Shall I mark" in ada.say("👍").text
    ada.say("yes")
    assert marked(bot) == at_eight(*MORNING)
