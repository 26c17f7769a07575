"""Giving a medicine its limits, and where their edges lie."""

import pytest

from tests.harness import GROUP
from tests.medicines.test_counting import add_another


@pytest.mark.parametrize(
    ("limit", "answer"),
    [
        ("max 3 doses a day", "24 hours: 3 doses"),
        ("at most every 31 days", "at least 31 days"),
        ("at most every 32 days", "from one minute to 31 days"),
        ("max 0 doses a day", "Give the most"),
        ("max 1200mg a day", "I need the weight of a dose"),
    ],
)
def test_a_limit_is_kept_or_refused_with_its_reason(bot, limit, answer):
    assert answer in bot.say(f"ibuprofen as needed, {limit}").text


@pytest.mark.parametrize(("minutes", "is_warned"), [(359, True), (360, False)])
def test_a_dose_exactly_a_gap_later_is_not_too_soon(bot, minutes, is_warned):
    bot.say("ibuprofen as needed, at most every 6 hours")
    bot.say("took ibuprofen")
    bot.wait(minutes=minutes)
    assert ("sooner than your gap" in bot.say("took ibuprofen").text) is is_warned


def test_a_broken_gap_is_measured_to_the_nearest_dose_that_was_taken(bot):
    bot.say("ibuprofen as needed, at most every 6 hours")
    add_another(bot, "ibuprofen every day at 6:30pm")
    for hours in (3, 2):
        bot.say("took #1")
        bot.wait(hours=hours)
    assert "only 2 hours from another" in bot.say("took #1").text


@pytest.mark.parametrize(("minutes", "is_warned"), [(24 * 60 - 1, True), (24 * 60, False)])
def test_a_dose_leaves_the_total_after_exactly_24_hours(bot, minutes, is_warned):
    bot.say("ibuprofen as needed, max 2 doses a day")
    bot.say("took ibuprofen")
    bot.wait(minutes=minutes)
    assert ("reaches your most" in bot.say("took ibuprofen").text) is is_warned


def test_a_merge_keeps_the_longer_gap_and_the_lower_weight(bot):
    bot.say("paracetamol 500mg as needed, at most every 4 hours, max 4g a day")
    bot.say("tylenol 1g as needed, at most every 6 hours, max 3 doses a day")
    receipt = bot.say("Tylenol is my paracetamol").text
    assert "at least 6 hours" in receipt and "24 hours: 3 g" in receipt


def test_a_name_that_is_related_only_to_another_name_still_counts(bot):
    bot.say("paracetamol 500mg as needed, max 4g a day")
    bot.say("Tylenol is my paracetamol")
    add_another(bot, "tylenol extra every day at 3pm")
    bot.wait(hours=1)
    assert "may have the same medicine" in bot.say("when can I take paracetamol?").text


def test_a_name_is_given_once(bot):
    bot.say("paracetamol 500mg as needed")
    bot.say("Tylenol is my paracetamol")
    assert "already set" in bot.say("Tylenol is my paracetamol").text


def test_a_taper_is_not_handed_to_another_medicine(bot):
    bot.say("prednisolone at 3pm, 40mg for 2 days then 20mg for 2 days")
    assert "has amounts planned" in bot.say("rename #1 to ramipril").text


def test_a_new_limit_leaves_the_other(bot):
    bot.say("ibuprofen as needed, at most every 6 hours")
    receipt = bot.say("ibuprofen max 3 doses a day").text
    assert "at least 6 hours" in receipt and "3 doses" in receipt
    assert "already set" in bot.say("ibuprofen max 3 doses a day").text


def test_a_gap_counts_from_when_a_dose_was_taken_and_not_from_when_it_was_due(bot):
    bot.say("ibuprofen every day at 3pm")
    add_another(bot, "ibuprofen as needed, at most every 6 hours")
    (ring,) = bot.wait("2026-03-10 17:00")
    assert "is not marked" in bot.say("when can I take ibuprofen?").text
    bot.press(ring, "Done")
    answer = bot.say("when can I take ibuprofen?").text
    assert "not before 23:00" in answer and "is not marked" not in answer


def test_a_carer_who_sees_only_some_doses_is_told_nothing_of_the_limits(bot, ada, bo):
    ada.say("ibuprofen as needed, at most every 6 hours")
    ada.say("share the ibuprofen with Bo")
    add_another(bot, "ibuprofen every day at 3pm")
    ada.say("took #1")
    bot.wait(minutes=30)
    receipt = bo.say("Ada took her ibuprofen").text
    assert "ibuprofen" in receipt and "your gap" not in receipt and "not before" not in receipt


def test_a_limit_in_tablets_measures_every_dose_by_the_weakest(bot):
    bot.say("paracetamol 500mg as needed, max 3 tablets a day")
    add_another(bot, "paracetamol 1g every day at 3pm and 6pm")
    bot.press(bot.wait("2026-03-10 15:00")[0], "Done")
    assert "not before" in bot.wait("2026-03-10 18:00")[0].text


def test_a_dose_that_was_logged_in_a_group_is_not_overlooked_in_private(bot):
    for chat in (None, GROUP):
        bot.say("/remind ibuprofen 400mg as needed, at most every 6 hours", chat=chat)
    bot.say("@reminderd_bot took ibuprofen", chat=GROUP)
    answer = bot.say("when can I take ibuprofen?").text
    assert "may have the same medicine" in answer and "allow another" not in answer
