"""What is said of a dose that a trip will move. It is Tuesday 10 March, 14:00, in New York."""

import pytest

from tests.durability.mishaps import texts


@pytest.fixture
def traveller(bot):
    bot.say("/timezone New York")
    bot.say("pills every day at 9pm")
    bot.say("I'm in Tokyo from March 12 to March 13")
    return bot


def test_the_receipt_of_a_skip_names_the_dose_as_the_trip_will_leave_it(traveller):
    receipt = traveller.say("skip the pills on March 13")
    assert "The one due Fri, Mar 13 at 21:00 (Asia/Tokyo):" in receipt.text


def test_the_note_of_a_trip_tells_no_gap_that_its_end_will_change(traveller):
    traveller.say("skip the pills on March 13")
    begins, ends = (text for text in texts(traveller.wait("2026-03-13 12:00")) if "🧳" in text)
    assert "after your last" not in begins and "48 hours after your last" in ends
