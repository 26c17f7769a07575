"""What goes wrong where rounds, extra doses, pauses, children and carers meet."""

import pytest

from tests.record.people import link, record


@pytest.fixture
def morning(ada):
    """The morning's ring. The evening before was answered."""
    ada.say("ramipril 5mg every day at 8am")
    ada.say("amlodipine 10mg every day at 8am")
    ada.say("warfarin 3mg every day at 6pm")
    ada.press(ada.wait("03-10 18:00")[0], "Done")
    return ada.wait("03-11 08:00")[0]


@pytest.fixture
def shared(ada, bo):
    link(ada, bo)
    ada.say("share all my medicines with Bo")


def marks(bot):
    return [line.split()[2] for line in record(bot)[1:]]


def test_a_dose_taken_in_a_pause_does_not_silence_the_first_after_it(bot, ada, morning):
    ada.press(morning, "All taken")
    ada.say("pause all my medicines")
    ada.wait("03-13 10:00")
    ada.press(ada.say("took my ramipril"), "ramipril 5mg · 08:00")
    ada.press(ada.say("resume my medicines"), "Yes")
    assert "13 08:00 done 13 10:00" in record(bot)
    assert "⏸ 08:00 amlodipine" in ada.say("/today").text
    assert "ramipril" in ada.wait("03-14 08:00")[-1].text


@pytest.mark.parametrize("words", ["took them", "took them now"])
def test_them_means_the_doses_just_skipped_and_not_a_chore(bot, ada, morning, words):
    ada.say("check the boiler at 8:05am")
    ada.wait("03-11 11:00")
    ada.say("I forgot my morning pills")
    ada.press(ada.say(words), "All")
    assert marks(bot) == ["done", "done", "unmarked"]


@pytest.mark.parametrize("words", ["I took my morning pills twice", "took them again", "took my pills twice"])
def test_a_round_taken_twice_leaves_out_the_evenings(bot, ada, morning, words):
    ada.say("took the ramipril")
    ada.say("took the amlodipine")
    ada.wait("03-11 10:00")
    ada.press(ada.say(words), "An extra dose of all 2")
    assert ada.last.text.count("➕") == 2
    assert "warfarin" not in ada.last.text


def test_a_ring_says_that_another_dose_was_logged_since_it_rang(ada, morning):
    ada.say("took an extra ramipril")
    ada.wait("03-11 08:20")
    ada.press(morning, "All taken")
    assert morning.text.count("20 minutes after the last dose") == 1


def test_a_parent_is_not_told_that_no_medicines_are_set(ada):
    ada.say("Leo's amoxicillin 5ml every day at 8pm")
    assert ada.say("/meds").text == "You have no record of your own.\n\nFor the others: /meds Leo"


def test_one_but_not_the_others(bot, ada, morning):
    ada.say("took the ramipril but not the others")
    assert marks(bot) == ["done", "unmarked"]


@pytest.mark.parametrize(
    "words",
    [
        "Leo hasn't had his amoxicillin",
        "I haven't given Leo his amoxicillin yet",
        "nobody gave Leo his amoxicillin",
    ],
)
def test_a_dose_that_was_not_given_is_never_offered_as_given(bot, ada, words):
    ada.say("Leo's amoxicillin 5ml every day at 8pm")
    (ring,) = ada.wait("03-10 20:00")
    answer = ada.say(words)
    assert "Not marked done" in answer.text
    assert not answer.buttons
    ada.press(ring, "Done")
    ada.press(ada.say(words), "Unmark: Leo's amoxicillin 5ml · 20:00")
    assert record(bot) == ["10 20:00 unmarked"]


@pytest.mark.parametrize(
    "words", ["the doctor put my ramipril up to 10mg", "ramipril has been increased from 5mg to 10mg"]
)
def test_no_button_or_glance_shows_an_amount_that_has_changed(ada, bo, shared, morning, words):
    ada.press(morning, "All taken")
    ada.say(words)
    ada.wait("03-12 08:00")
    assert "ramipril 10mg" in " ".join(ada.say("cancel the 8am").buttons)
    assert "ramipril 5mg" not in " ".join(ada.last.buttons)
    ada.say("pause all my medicines")
    assert bo.last.text.count("👤") == 1
    assert "⏸ ramipril 10mg" in bo.say("how is Ada doing?").text


def test_since_is_the_day_of_the_new_medicine(ada, morning):
    ada.say("rename the ramipril to losartan 50mg")
    assert "Since Wed, Mar 11" in ada.say("/meds losartan").text


def test_what_the_person_took_never_marks_the_carers_own(bot, ada, bo, shared, morning):
    bo.say("iron 200mg every day at 8:10am")
    bo.say("zinc 10mg every day at 8:10am")
    bo.wait("03-11 08:10")
    bo.say("Ada took all except the amlodipine")
    assert marks(bot) == ["done", "unmarked", "unmarked", "unmarked"]


def test_mum_is_asked_about_before_anything_changes(bot, ada, bo, shared, morning):
    ada.say("let Bo manage my medicines")
    asked = bo.say("Mum took her ramipril")
    assert marks(bot) == ["unmarked", "unmarked"]
    bo.press(asked, "Ada")
    assert marks(bot) == ["done", "unmarked"]
    bo.press(bo.say("change my mum's warfarin to 4mg"), "Ada")
    assert ada.wait("03-11 18:00")[-1].text == "⏰ warfarin 4mg"


@pytest.mark.parametrize(
    "words",
    [
        "remind Ada to take iron 200mg every day at 8pm, she has 24",
        "Ada's iron 200mg every day at 8pm, she has 24",
        "Ada's iron 200mg as needed, she has 24",
    ],
)
def test_a_carers_new_medicine_keeps_its_count(ada, bo, shared, words):
    ada.say("let Bo manage my medicines")
    receipt = bo.say(words).text
    assert receipt.index("Reminder set") < receipt.index("📦 iron: 24 left")
    assert "iron: 24 left" in ada.say("/stock").text


@pytest.mark.parametrize("name", ["Ada", "Mum"])
def test_a_carer_who_does_not_manage_is_asked_where_it_rings(bot, ada, bo, shared, name):
    asked = bo.say(f"{name}'s aspirin 75mg every day at 8pm")
    assert not bot.rows()
    bo.press(asked, "Ada")
    assert [ring.text for ring in ada.wait("03-10 20:00")] == ["⏰ aspirin 75mg"]


def test_a_carer_hears_that_a_request_was_declined(ada, bo, shared):
    bo.say("let me manage Ada's medicines")
    ada.press(ada.last, "Never mind")
    assert bo.last.text == "Ada did not agree to your request."


def test_a_forgotten_morning_can_be_taken_after_all(bot, ada, morning):
    ada.say("I forgot my morning pills")
    ada.press(ada.say("took my morning pills"), "All 2")
    assert marks(bot) == ["done", "done"]
