"""Histories in which the bot still breaks a rule. Once one is mended, move it to `MISHAPS`."""

import pytest

from tests.patient import household, patient
from tests.patient.household import Household
from tests.patient.machine import YEARS, History, Wait, live
from tests.patient.mishaps import AFTER_A_RING, DAILY, SOON

EVERY_8_HOURS = "set_a_plan", ("New York", "2026-06-09"), "05:11", "hours", (2, 0), 1
EVERY_12_HOURS = "set_a_plan", ("New York", "2026-06-09"), "05:11", "hours", (1, 0), 1

# Random histories with these steps soon meet a fault below, so only `make histories` takes them for now.
MEET_OPEN_FAULTS = {
    History: ["have_a_wrong_clock", "have_the_clock_set_back", "restore"],
    Household: ["have_a_wrong_clock", "restore"],
}

FAULTS = {
    "a wrong clock on a trip begins a later pause at once": (
        patient.DROPPED,
        History,
        [
            EVERY_8_HOURS,
            ("leave_out_some_days", SOON, 3, 2, True),
            ("plan_a_trip", SOON, "Auckland", 1, 3),
            ("have_a_wrong_clock", Wait(2, False, 200), (288, 0), False),
        ],
    ),
    "a dose that came due under a wrong clock does not ring, if that found it too late": (
        patient.DROPPED,
        History,
        [DAILY, ("have_a_wrong_clock", Wait(0, False, 160), (20, 70), False)],
    ),
    "a ring does not name one that a wrong clock has just sent": (
        patient.NAMES_EARLIER,
        History,
        [DAILY, ("have_a_wrong_clock", SOON, (30, 0), False), ("go_down", AFTER_A_RING, 0, None)],
    ),
    "a ring does not name an older dose that was snoozed until just before": (
        patient.NAMES_EARLIER,
        History,
        [
            EVERY_12_HOURS,
            ("move", AFTER_A_RING, (1, 3), True, "Only"),
            ("go_down", Wait(3, False, 1), 0, None),
        ],
    ),
    "of two times that rang early, the first gets no notice": (
        patient.RANG_EARLY,
        History,
        [EVERY_8_HOURS, ("have_a_wrong_clock", SOON, (11, 430), False)],
    ),
    "a snooze is used up if a wrong clock finds it too late": (
        patient.DROPPED,
        History,
        [
            DAILY,
            ("answer_a_ring", Wait(1, False, 430), 1, "1 h"),
            ("have_a_wrong_clock", SOON, (11, 0), False),
        ],
    ),
    "a dose that a block held up is not sent if the next was skipped": (
        patient.DROPPED,
        History,
        [DAILY, ("leave_out_some_days", SOON, 1, 2, False), ("be_held_up", SOON, "silent block", 50, None)],
    ),
    "a new zone uses up a dose within half a gap of one that a restore has lost": (
        patient.TWICE,
        History,
        [
            ("set_a_plan", ("New York", "2026-03-06"), "22:19", "course", (3, 1), 1),
            ("restore", Wait(1, False, 50), 1, False, 0, None),
            ("fly", SOON, "Dubai"),
        ],
    ),
    "a wrong clock repeats the notice of a late dose": (
        patient.TOO_LATE,
        History,
        [DAILY, ("go_down", SOON, 22, None), ("have_a_wrong_clock", SOON, (20, 0), False)],
    ),
    "a move to a time that the clocks skip keeps the wrong hour": (
        patient.DROPPED,
        History,
        [
            ("set_a_plan", ("New York", "2026-03-06"), "10:41", "daily", (1, 0), 1),
            ("move", AFTER_A_RING, (1, 7), True, "All"),
            ("go_down", AFTER_A_RING, 0, None),
        ],
    ),
    "a new zone in a pause gives a dose the number of one that was taken early": (
        patient.DROPPED,
        History,
        [
            ("set_a_plan", ("New York", "2026-06-09"), "10:41", "weekly", (1, 1), 2),
            ("pause", SOON, 2),
            ("take_it_early", Wait(0, False, 790)),
            ("fly", Wait(0, False, 430), "London"),
        ],
    ),
    "the stock leaves out a dose that rang early": (
        household.WARNINGS,
        Household,
        [("have_a_wrong_clock", 11, False, 430)],
    ),
    "a clock far ahead repeats an alert": (
        household.ALERTS,
        Household,
        [("restart", 310), ("have_a_wrong_clock", YEARS, False, 1)],
    ),
    "a restore does not ask about a dose that was open at the backup, if the next is lost too": (
        household.ALERTS,
        Household,
        [("restart", 75), ("restore", 24 * 60, 1, False, 0, False)],
    ),
    "a wrong clock uses up the alert of a dose that a restore has lost": (
        household.ALERTS,
        Household,
        [("restart", 1), ("restore", 130, 1, False, 0, False), ("have_a_wrong_clock", 3, False, 75)],
    ),
    "a second restore alerts a carer before its question can be answered": (
        household.ALERTS,
        Household,
        [("restart", 1), ("restore", 75, 1, False, 0, False), ("restore", 75, 1, False, 0, False)],
    ),
}


@pytest.mark.slow
@pytest.mark.xfail(raises=patient.Broken, strict=True)
@pytest.mark.parametrize("fault", FAULTS)
def test_the_fault_is_mended(fault):
    rule, *history = FAULTS[fault]
    try:
        live(*history)
    except patient.Broken as broken:
        assert broken.rule == rule
        raise
