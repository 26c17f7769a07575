"""The model of a patient with several medicines notices when the product breaks each of its rules."""

from contextlib import nullcontext
from datetime import timedelta

import pytest

from reminderd.actions import doubling, undo
from reminderd.core import doses
from reminderd.medicines import cabinet, ceilings, names, supply
from reminderd.store import medicines
from reminderd.views import medicine_list
from tests.patient.cabinet import ALLOWED, ASKED, CHORES, DIFFERENT, FROZEN, LEFT, TODAY, Cabinet, Wait
from tests.patient.machine import live
from tests.patient.patient import Broken
from tests.patient.test_histories import give

SOON, TAKING, NOT_MARKING = Wait(1), Wait(75, takes=True), Wait(75)
GAP, BY_WEIGHT, BY_DOSES = timedelta(hours=4), 0, 2
LOG = "log_a_dose", Wait(20), 0, 0, "took"


def paracetamol(limit, *steps):
    """She has it twice a day and as needed, and prednisolone daily."""
    return [("fill", [0, 4], ("both", "daily"), (limit,), 2), *steps]


def only_those_taken(find):
    return lambda *arguments: list(filter(doses.taken_at, find(*arguments)))


def usual_words(label):
    return lambda actor, reminder: reminder.text


def reword_the_past(follow_new_text):
    def follow(session, reminder, given):
        for row in medicines.past_doses(session, reminder):
            row.label = reminder.text
        return follow_new_text(session, reminder, given)

    return follow


PLANTED = {
    "unmarked doses": (ALLOWED, medicines, "doses", only_those_taken, [GAP, ("go_down", NOT_MARKING, 0)]),
    "a gap": (ALLOWED, ceilings, "gap_of", give(timedelta(seconds=1)), [GAP, LOG, ("go_down", SOON, 0)]),
    "a weight": (ALLOWED, ceilings, "size_of_next", give(0), [BY_WEIGHT, ("go_down", TAKING, 0), LOG, LOG]),
    "a number of doses": (ALLOWED, ceilings, "_total", give(0), [BY_DOSES, LOG, LOG, LOG]),
    "a related name": (
        *(ALLOWED, cabinet, "related_to", give([])),
        [GAP, ("set_a_mixture", SOON, 13), ("go_down", Wait(430), 0)],
    ),
    "a dose's use": (LEFT, supply, "_used", give((0, 0)), [GAP, LOG]),
    "a second strength": (
        *(LEFT, supply, "keeping_what_is_left", give(nullcontext())),
        [GAP, ("keep_stock", Wait(190, takes=True), 1, 0, 60, False)],
    ),
    "a merge": (
        *(LEFT, supply, "adjust", give(None)),
        [GAP, ("set_a_brand", SOON, 0, "daily", GAP, 0, SOON)],
    ),
    "past doses": (LEFT, medicines, "past_doses", give([]), [GAP, ("rename", TAKING, 0, 3, DIFFERENT)]),
    "a second request": (ASKED, doubling, "doubled_by", give([]), [GAP]),
    "a rename": (ASKED, cabinet, "can_rename", give(True), [GAP, ("rename", TAKING, 0, 3, DIFFERENT)]),
    "a marked dose": (
        ASKED,
        doubling,
        "_is_dose_answered",
        give(False),
        [GAP, ("ask_for_a_single_dose", Wait(190, takes=True), 0)],
    ),
    "Undo": (
        ASKED,
        undo,
        "_set_again",
        give([]),
        [GAP, ("cancel_set_again_and_undo", SOON, 0, "Never mind")],
    ),
    "old words": (FROZEN, cabinet, "follow_new_text", reword_the_past, [GAP, ("reword", TAKING, 0, 0)]),
    "a new amount": (
        TODAY,
        medicine_list,
        "todays_label",
        usual_words,
        [GAP, ("change_the_amount", SOON, 0, 0, 0)],
    ),
    "a chore": (CHORES, names, "medicine_in", lambda read: lambda text, *_, **__: names.name_in(text), [GAP]),
}


@pytest.mark.slow
@pytest.mark.parametrize("what", PLANTED)
def test_the_patient_notices_a_planted_fault(monkeypatch, what):
    rule, module, name, spoil, history = PLANTED[what]
    live(Cabinet, paracetamol(*history))
    monkeypatch.setattr(module, name, spoil(getattr(module, name)))
    with pytest.raises(Broken) as caught:
        live(Cabinet, paracetamol(*history))
    assert caught.value.rule == rule
