"""All medicines can be paused for a stay in hospital, and are gone through afterwards."""

import pytest

from tests.record.people import record


def texts(messages):
    return [message.text.splitlines()[0] for message in messages]


@pytest.fixture
def medicines(ada):
    ada.say("ramipril 5mg every day at 8pm")
    ada.say("alendronic acid 70mg every Thursday at 8am")
    ada.say("pay the rent on Friday at 9am")
    ada.press(ada.wait("03-10 20:00")[0], "Done")


@pytest.mark.parametrize("words", ["pause all my medicines", "pause my tablets until further notice"])
def test_chores_go_on_and_paused_doses_do_not_count(ada, medicines, words):
    ada.say(words)
    assert texts(ada.wait("03-14 12:00")) == ["⏰ pay the rent"]
    ada.press(ada.say("resume my medicines"), "Yes")
    assert texts(ada.wait("03-14 20:00")) == ["⏰ ramipril 5mg"]
    ada.say("done")
    shown = ada.say("/history ramipril").text
    assert "2 of 2 taken · 3 paused" in shown
    assert "⏸ Wed, Mar 11 at 20:00: paused" in shown


def test_being_in_hospital_only_offers_the_pause(bot, ada, medicines):
    offer = ada.say("im in hospital")
    assert not any(row.is_paused for row in bot.rows())
    ada.press(offer, "Yes")
    assert [row.is_paused for row in bot.rows()] == [True, True, False]
    ada.say("undo")
    assert not any(row.is_paused for row in bot.rows())


def test_it_asks_once_a_week_until_they_are_resumed(ada, medicines):
    ada.say("pause all my medicines")
    ada.wait("03-13 12:00")
    ada.say("move the ramipril to 9pm every day")
    asked = ada.wait("03-25 12:00")
    assert ["still hold" in message.text for message in asked] == [True, True]
    ada.press(asked[-1], "Resume")
    ada.press(ada.last, "Yes")
    assert not any("still hold" in message.text for message in ada.wait("04-02 12:00"))


def test_each_medicine_can_be_resumed_or_stopped(bot, ada, medicines):
    ada.say("pause all my medicines")
    ada.press(ada.say("I'm home"), "▶️ ramipril")
    ada.press(ada.last, "Stop")
    assert [row.status for row in bot.rows()] == ["active", "cancelled", "active"]


@pytest.mark.parametrize("has_end", [True, False])
def test_no_snooze_nag_or_single_dose_from_before_rings_afterwards(bot, ada, has_end):
    ada.say("methotrexate 10mg every Tuesday at 3pm, nag me every 30 minutes")
    ada.say("alendronic acid 70mg every Tuesday at 3:10pm")
    ada.say("remind me to take fluconazole 150mg tomorrow at 9am")
    ada.press(ada.wait("03-10 15:10")[-1], "1 h")
    ada.say("pause all my medicines" + " until Thursday" * has_end)
    if not has_end:
        assert ada.wait("03-12 12:00") == []
        ada.press(ada.say("resume my medicines"), "Yes")
    assert ada.wait("03-16 12:00") == []
    assert record(bot) == ["10 15:00 unmarked", "10 15:10 unmarked", "11 09:00 skipped"]


@pytest.mark.parametrize("end", ["", " until March 20"])
def test_a_medicine_that_was_paused_by_itself_stays_silent(ada, medicines, end):
    ada.say(f"pause ramipril{end}")
    ada.say("pause all my medicines")
    ada.press(ada.say("resume my medicines"), "Yes")
    assert texts(ada.wait("03-12 21:00")) == ["⏰ alendronic acid 70mg"]


def test_a_carer_is_told_once_at_each_end(ada, bo, medicines):
    for name in ("ramipril", "alendronic acid"):
        ada.say(f"tell Bo if I miss the {name}")
    before = len(bo.inbox)
    ada.say("pause all my medicines")
    ada.wait("03-14 12:00")
    ada.press(ada.say("resume my medicines"), "Yes")
    paused, resumed = bo.inbox[before:]
    assert (paused.text.count("Paused"), resumed.text.count("Resumed")) == (2, 2)


def test_a_dose_that_was_held_for_days_does_not_ring(ada):
    ada.say("alendronic acid 70mg every Thursday at 8am")
    ada.say("hold everything until Saturday at noon")
    (notice,) = ada.wait("03-15 12:00")
    assert "during your hold" in notice.text
    assert "10 min" not in notice.buttons


def test_skipping_everything_asks_about_one_offs(ada, medicines):
    question = ada.say("skip everything until March 18")
    assert "pay the rent" in question.text
    ada.press(question, "Keep them")
    assert texts(ada.wait("03-17 12:00")) == ["⏰ pay the rent"]


@pytest.mark.parametrize(("label", "doses"), [("Cancel the single", 1), ("Keep both", 2), ("Never mind", 1)])
def test_resuming_beside_a_single_dose_asks(ada, label, doses):
    ada.say("ramipril 5mg every day at 8pm")
    ada.say("pause ramipril")
    ada.press(ada.say("remind me to take ramipril 5mg today at 8pm"), "Add another")
    ada.press(ada.say("resume ramipril"), label)
    assert sum(message.text.count("ramipril 5mg") for message in ada.wait("03-10 21:00")) == doses


def test_a_stay_and_an_extra_dose_come_back_from_an_export(bot, ada, medicines):
    ada.wait("03-10 21:00")
    ada.say("took an extra ramipril, headache")
    ada.say("pause all my medicines")
    saved = ada.say("/export").file.content
    ada.press(ada.say("/forget"), "Delete")
    assert record(bot) == []
    ada.press(ada.say("", document=("reminders.jsonl", "application/json", saved)), "Confirm")
    assert "extra dose · 📝 headache" in ada.say("/history").text
    assert ["still hold" in message.text for message in ada.wait("03-18 12:00")] == [False, True]
