"""A medicine that is given as fields keeps them, whatever its text says and whatever is done to it."""

from datetime import timedelta

import pytest

from reminderd.medicines.given import GivenMedicine
from reminderd.store.tables import Medicine
from reminderd.text.language import Refusal
from reminderd.when.dosage import Dosage
from tests.fakes.claude import call

HALF = {"name": "Enalapril", "strength": "10 mg", "quantity": 0.5, "unit": "tablet", "most_doses": 1}
STORED = {"quantity": 0.5, "unit": "tablet", "strength": "10 mg"}
DAILY = {"timestamp": "2026-03-10T21:00", "repeat": "FREQ=DAILY", "final": True}


@pytest.mark.parametrize(
    ("fields", "dose"),
    [
        ({"quantity": 6, "strength": "2.5mg"}, (6, "tablet", "2.5 mg")),
        ({"quantity": 2, "unit": "Puffs"}, (2, "puff", None)),
        ({"quantity": 40, "unit": "mg"}, (None, None, "40 mg")),
        ({"quantity": 40, "unit": "mg", "strength": "5 mg"}, (8, "tablet", "5 mg")),
        ({"quantity": 7.5, "unit": "ml", "strength": "250 mg/5 ml"}, (7.5, "ml", "375 mg")),
        ({"quantity": 12, "unit": "units", "strength": "100 units/ml"}, (12, "unit", None)),
        ({"quantity": 1, "unit": "capsule", "strength": "1000 IU"}, (1, "capsule", None)),
        ({"quantity": 1, "unit": "drop", "strength": "0.5%"}, (1, "drop", None)),
    ],
)
def test_fields_become_the_numbers_of_a_dose(fields, dose):
    assert GivenMedicine("x", **fields).checked_dosage() == Dosage(*dose)


@pytest.mark.parametrize(
    "fields",
    [{"quantity": 0}, {"quantity": -1}, {"unit": "2 tablets"}, {"strength": "500"}],
)
def test_a_bad_field_is_refused(fields):
    given = GivenMedicine("x", gap=timedelta(hours=4), **fields)
    with pytest.raises(Refusal):
        given.checked_name(), given.checked_dosage()


@pytest.fixture
def enalapril(bot, claude):
    bot.with_claude(model_timeout=120)
    claude.script(call("set_reminder", content="prendi enalapril, mezza compressa", medicine=HALF, **DAILY))
    bot.say("mezza compressa ogni sera")
    bot.restart(interpreter="offline")


def stored(bot):
    (reminder,), (medicine,) = bot.rows(), bot.rows(Medicine)
    return medicine.name, medicine.ceiling, reminder.dosage


@pytest.mark.parametrize(
    "messages",
    [
        [],
        ["move enalapril to 10pm"],
        ["/rename 1 to la sera enalapril, mezza compressa"],
        ["/rename 1 to enalapril 20mg", "undo"],
        ["cancel enalapril", "undo"],
    ],
)
def test_the_fields_outlast_other_changes(bot, enalapril, messages):
    for message in messages:
        assert "No reminders changed" not in bot.say(message).text
    assert stored(bot) == ("enalapril", {"most": 1, "unit": ""}, STORED)


def test_the_fields_come_back_from_an_export(bot, enalapril):
    before, export = stored(bot), ("reminders.jsonl", "", bot.say("/export").file.content)
    bot.press(bot.say("/forget"), "Delete all my data")
    bot.press(bot.say(document=export), "Confirm")
    assert stored(bot) == before


def test_the_fields_wait_in_a_question_and_are_what_changes(bot, claude, enalapril):
    bot.with_claude()
    whole = call("set_reminder", content="enalapril, una intera", medicine=HALF | {"quantity": 1}, **DAILY)
    claude.respond = whole
    question = bot.say("una compressa intera")
    bot.restart().press(question, "Change it")
    assert stored(bot)[2] == STORED | {"quantity": 1}
