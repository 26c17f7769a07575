"""A request that could double a medicine is asked about, at every door."""

import re

import pytest

from tests.durability.mishaps import texts
from tests.fakes.claude import call
from tests.harness import BO, on_both_databases

CHOICES = ["Change it", "Add another", "Never mind"]


def rings(bot, until):
    """Each dose that rings, as the first line of a ring of its own."""
    rung = "\n".join(message.text for message in bot.wait(until) if "10 min" in message.buttons)
    return [f"⏰ {words}" for words in re.findall(r"(?m)^[⏰💊] (?!\d+ medicines)(.*)", rung)]


@pytest.fixture
def ramipril(bot):
    bot.say("ramipril 5mg every day at 8am")


@on_both_databases
@pytest.mark.parametrize(
    ("answer", "rung"),
    [
        ("Change it", ["⏰ ramipril 10mg"]),
        ("Add another", ["⏰ ramipril 5mg", "⏰ ramipril 10mg"]),
        ("Never mind", ["⏰ ramipril 5mg"]),
    ],
)
def test_a_new_dose_is_a_change_or_another(bot, ramipril, answer, rung):
    question = bot.say("ramipril 10mg every day at 8am")
    assert list(question.buttons) == CHOICES and len(bot.due()) == 1
    bot.press(question, answer)
    assert rings(bot, "2026-03-11 09:00") == rung


@pytest.mark.parametrize(
    "words",
    [
        "take my Ramipril tablet every evening",
        "ramipril 2.5mg as needed",
        "ramipril tomorrow at 11am",
        "ramipril forte 5mg daily at 9am",
    ],
)
def test_a_repeat_a_log_and_a_near_dose_are_asked_about(bot, ramipril, words):
    assert list(bot.say(words).buttons) == CHOICES


@pytest.mark.parametrize("words", ["collect the ramipril tomorrow at 9am", "bisoprolol 5mg every day at 8am"])
def test_an_errand_and_another_medicine_are_just_set(bot, ramipril, words):
    assert "Reminder set" in bot.say(words).text


def test_a_single_dose_far_from_a_weekly_one_is_just_set(bot):
    bot.say("methotrexate 10mg every Monday at 8am for 2 weeks")
    assert "Reminder set" in bot.say("methotrexate 10mg on April 20 at 8am").text


def test_the_very_same_request_is_already_set(bot, ramipril):
    assert "already set" in bot.say("ramipril 5mg every day at 8am").text


def test_a_stopped_medicine_is_set_again_without_a_question(bot, ramipril):
    bot.say("cancel the ramipril")
    assert "Reminder set" in bot.say("ramipril 10mg every day at 8am").text


def test_changing_it_keeps_what_was_not_mentioned_and_rings_no_dose_twice(bot):
    bot.say("ramipril 5mg every day at 3pm for 3 days, nag me")
    bot.press(bot.wait("2026-03-10 15:00")[0], "Done")
    bot.press(question := bot.say("ramipril every day at 6pm"), "Change it")
    assert "2 left of 3" in question.text and "ask again" in question.text
    assert bot.due() == [("ramipril 5mg", "2026-03-11 18:00")]


def test_changing_one_dose_leaves_the_others(bot, ramipril):
    bot.press(bot.say("ramipril 10mg tomorrow at 11am"), "Change it")
    assert rings(bot, "2026-03-11 10:59") == []
    assert rings(bot, "2026-03-12 09:00") == ["⏰ ramipril 10mg", "⏰ ramipril 5mg"]


def test_changing_a_taper_to_one_amount_overrules_its_stages(bot):
    bot.say("prednisolone at 8am, 40mg for 2 days then 20mg for 2 days")
    bot.press(bot.say("prednisolone 10mg every day at 8am"), "Change it")
    assert rings(bot, "2026-03-14 09:00") == ["⏰ prednisolone 10mg"] * 4


def test_changing_it_to_as_needed_stops_the_rings_and_can_be_undone(bot, ramipril):
    bot.press(question := bot.say("ramipril 5mg as needed"), "Change it")
    assert bot.due() == []
    bot.press(question, "Undo")
    assert bot.due() == [("ramipril 5mg", "2026-03-11 08:00")]


def test_the_rest_of_a_list_is_set_and_each_double_is_asked_about(bot, ramipril):
    bot.say("statin 20mg every day at 9pm")
    question = bot.say("ramipril 10mg daily at 8am\nbins on Friday at 7pm\nstatin 40mg daily at 9pm")
    assert "Reminder set: bins" in question.text
    bot.press(question, "Change it")
    bot.press(question, "Change it")
    assert sorted(text for text, _ in bot.due()) == ["bins", "ramipril 10mg", "statin 40mg"]


def test_one_message_may_give_a_medicine_two_times_of_day(bot):
    bot.say("- metformin 1g daily at 8am\n- bins on Friday at 7pm\n- metformin 500mg every Monday at 8pm")
    assert len(bot.due()) == 3


def test_renaming_a_reminder_to_a_medicine_that_is_set_is_asked_about(bot, ramipril):
    bot.say("pills every day at 9am")
    bot.press(question := bot.say("rename the pills to ramipril 5mg"), "Add another")
    assert "Changed" in question.text


def test_claude_cannot_double_a_medicine(bot, claude, ramipril):
    arguments = {"content": "ramipril 10mg", "timestamp": "2026-03-11T08:00:00", "repeat": "FREQ=DAILY"}
    claude.script(*[call("set_reminder", **arguments)] * 2, "Please choose.")
    question = bot.with_claude().say("my doctor has doubled the ramipril, same time")
    assert 'set already: Reminder 1 "ramipril 5mg"' in claude.requests[1].tool_results[0]["text"]
    assert list(question.buttons) == CHOICES and len(bot.due()) == 1


def test_the_operator_is_not_asked(cli):
    assert [cli.add("ramipril 5mg", "2027-03-02T09:00", "--repeat=FREQ=DAILY") for _ in range(2)] == [1, 2]


def test_a_carer_is_asked_about_what_they_set_themselves(bot, ada, bo):
    bo.say("remind Ada to take apixaban 5mg every day at 9am")
    bo.press(bo.say("remind Ada to take apixaban 2.5mg every day at 9am"), "Change it")
    assert rings(bot, "2026-03-11 10:00") == ["⏰ take apixaban 2.5mg"]


@pytest.fixture
def waiting(bot, ada, bo):
    """Bo has set what Ada already has, and has not shared."""
    ada.say("apixaban 5mg every day at 8am")
    return bo.say("remind Ada to take apixaban every day at 9am")


def test_the_patient_is_asked_about_what_the_carer_cannot_see(bot, ada, waiting):
    assert "waits for Ada" in waiting.text and not any(
        word in waiting.text for word in ("5mg", "8:00", "already")
    )
    assert "Bo" in ada.last.text and list(ada.last.buttons) == CHOICES
    assert len(bot.due()) == 1


def test_the_carer_hears_again_if_the_patient_does_not_answer(bot, bo, waiting):
    assert texts(bot.wait("2026-03-11 08:59"), BO) == []
    (word,) = texts(bot.wait("2026-03-13 09:00"), BO)
    assert "has not answered" in word and "5mg" not in word


def test_a_carers_reminder_rings_once_the_patient_has_agreed(bot, ada, bo, waiting):
    ada.press(ada.last, "Add another")
    assert "Reminder set: take apixaban" in bo.last.text
    sent = bot.wait("2026-03-11 10:00")
    assert len(texts(sent)) == 2 and texts(sent, BO) == []


def test_a_carer_learns_nothing_of_a_change_that_the_patient_makes_instead(bot, ada, bo, waiting):
    ada.press(ada.last, "Change it")
    assert bot.due() == [("apixaban 5mg", "2026-03-11 09:00")]
    bot.wait("2026-03-13 09:00")
    assert "not shared with you" in bo.last.text and not any("5mg" in message.text for message in bo.inbox)


def test_a_single_dose_beside_one_that_was_taken_does_not_take_tomorrows(bot, ramipril):
    bot.press(bot.wait("2026-03-11 08:00")[0], "Done")
    question = bot.say("ramipril 10mg today at 11am")
    assert list(question.buttons) == ["Add another", "Never mind"] and "marked already" in question.text
    bot.press(question, "Add another")
    assert rings(bot, "2026-03-12 09:00") == ["⏰ ramipril 10mg", "⏰ ramipril 5mg"]


def test_an_answer_that_comes_after_the_first_time_starts_the_course_whole(bot, ramipril):
    question = bot.say("ramipril 10mg every day at 3pm for 3 days")
    bot.wait("2026-03-10 16:00")
    bot.press(question, "Add another")
    assert rings(bot, "2026-03-20 09:00").count("⏰ ramipril 10mg") == 3


def test_undoing_a_cancel_asks_if_the_medicine_has_been_set_again(bot, ramipril):
    cancelled = bot.say("cancel the ramipril")
    bot.say("ramipril 10mg every day at 8am")
    bot.press(cancelled, "Undo")
    assert len(bot.due()) == 1
    bot.press(bot.telegram.sent[-1] if "Add another" not in cancelled.buttons else cancelled, "Add another")
    assert len(bot.due()) == 2


def test_undoing_a_cancel_beside_an_older_reminder_asks_nothing(bot, ramipril):
    bot.press(bot.say("ramipril 10mg every day at 8pm"), "Add another")
    bot.wait(minutes=1)
    bot.press(bot.say("/cancel 1"), "Undo")
    assert len(bot.due()) == 2


def test_a_log_that_becomes_a_schedule_stays_shared(bot, ada, bo):
    ada.say("ibuprofen 400mg as needed")
    ada.say("share the ibuprofen with Bo")
    ada.press(ada.say("ibuprofen 400mg every day at 9am"), "Change it")
    assert "every day at 09:00" in bo.say("/meds Ada").text


def test_a_carers_change_brings_the_alert_that_came_with_it(bot, ada, bo):
    bo.say("remind Ada to take apixaban 5mg every day at 9am")
    question = bo.say("remind Ada to take apixaban 2.5mg every day at 9am and tell me if she misses it")
    bo.press(question, "Change it")
    (alert,) = texts(bot.wait("2026-03-11 11:00"), BO)
    assert "not answered" in alert


def test_a_carers_edit_withdraws_the_question_that_was_put_to_the_patient(bot, ada, bo, waiting):
    first = ada.last
    bot.edit(bot.last_said, "remind Ada to take apixaban every day at 10am")
    second = ada.last
    ada.press(first, "Add another")
    assert len(bot.due()) == 1
    ada.press(second, "Add another")
    assert bot.due()[1] == ("take apixaban", "2026-03-11 10:00")


def test_a_carers_request_that_was_sent_twice_is_set_once(bot, ada, bo, waiting):
    first = ada.last
    bo.say("remind Ada to take apixaban every day at 9am")
    second = ada.last
    ada.press(first, "Add another")
    ada.press(second, "Add another")
    assert len(bot.due()) == 2


@pytest.mark.parametrize(("answer", "rings"), [("Change it", ["5mg"]), ("Add another", ["10mg", "5mg"])])
def test_the_first_amount_is_not_said_to_be_set_once_it_has_been_changed(bot, answer, rings):
    bot.say("ramipril 5mg every day at 8am")
    bot.say("from today the ramipril is 10mg")
    bot.press(bot.say("ramipril 5mg every day at 8am"), answer)
    assert sorted(re.findall(r"\d+mg", " ".join(texts(bot.wait("2026-03-11 08:00"))))) == rings


@pytest.mark.parametrize("time", ["8am", "9am"])
def test_a_change_from_a_later_day_keeps_the_doses_until_then(bot, ramipril, time):
    bot.press(bot.say(f"ramipril 10mg every day at {time} from Friday"), "Change it")
    assert rings(bot, "2026-03-14 10:00") == ["⏰ ramipril 5mg"] * 2 + ["⏰ ramipril 10mg"] * 2


def test_one_part_of_a_mixture_is_not_offered_as_a_change_to_it_all(bot):
    bot.say("aspirin 75mg and atorvastatin 20mg every day at 8pm")
    assert list(bot.say("atorvastatin 40mg every day at 8pm").buttons) == CHOICES[1:]
    assert list(bot.say("aspirin 75mg and atorvastatin 40mg every day at 8pm").buttons) == CHOICES


@pytest.mark.parametrize(
    ("first", "second", "is_asked"),
    [
        ("ramipril 5mg", "ramapril 10mg", True),
        ("co-codamol 30/500", "co-codamol 8/500", True),
        ("vitamin c", "vitamin d", False),
        ("simvastatin", "lovastatin", False),
    ],
)
def test_a_slip_or_another_strength_is_asked_about(bot, first, second, is_asked):
    bot.say(f"{first} every day at 8am")
    assert ("Add another" in bot.say(f"{second} every day at 8am").buttons) is is_asked


def test_undoing_a_replacement_does_not_tell_a_carer_that_alerts_have_ended(bot, ada, bo):
    ada.say("ramipril 5mg every day at 8am, tell Bo if I miss it")
    ada.press(question := ada.say("ramipril 5mg as needed"), "Change it")
    ada.press(question, "Undo")
    assert not any("no longer shares" in message.text for message in bo.inbox)
    assert "not answered" in texts(bot.wait("2026-03-11 10:00"), BO)[0]
