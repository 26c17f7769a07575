"""One short history of each mishap: its state machine, and the steps as `live` takes them."""

from tests.patient.chat import ADA, BO
from tests.patient.household import Household
from tests.patient.machine import YEARS, History, Wait

SOON, AFTER_A_RING = Wait(0, False, 1), Wait(1, False, 1)
DAILY = "set_a_plan", ("New York", "2026-06-09"), "05:11", "daily", (1, 0), 1  # At 08:00.
TAPER = "set_a_plan", ("New York", "2026-06-09"), "05:11", "taper", (1, 0), 1
ENDS_THE_LINK = [("restart", 1), ("end_the_link", BO, True, 1)]

MISHAPS = {
    "a short downtime": (History, [TAPER, ("go_down", SOON, 3, None)]),
    "a long downtime": (History, [TAPER, ("go_down", SOON, 22, "Taken on time")]),
    **{
        f"a long {cause}": (History, [TAPER, ("be_held_up", SOON, cause, 22, "Done")])
        for cause in ("outage", "block", "silent block", "hold")
    },
    "a snooze until just before the next": (
        History,
        [DAILY, ("move", AFTER_A_RING, (1, 2), True, "Only"), ("go_down", Wait(2, False, 1), 0, None)],
    ),
    "a clock hours ahead": (History, [DAILY, ("have_a_wrong_clock", SOON, (3, 0), False)]),
    "a clock years ahead": (History, [DAILY, ("have_a_wrong_clock", Wait(1, True, 1), (YEARS, 0), True)]),
    "a snooze and a wrong clock": (
        History,
        [DAILY, ("answer_a_ring", SOON, 1, "1 h"), ("have_a_wrong_clock", SOON, (3, 0), False)],
    ),
    "a restore": (History, [TAPER, ("restore", Wait(2, True, 50), 1, False, 20, "✅")]),
    "a restore with the database lost": (History, [TAPER, ("restore", Wait(2, True, 50), 1, True, 840, "⏭")]),
    "a household's clock hours ahead": (Household, [("have_a_wrong_clock", 3, False, 310)]),
    "a household's clock a day ahead": (Household, [("have_a_wrong_clock", 30, False, 430)]),
    "a household's clock years ahead": (
        Household,
        [("give_an_account", "insulin", 75, "at", ADA), ("have_a_wrong_clock", YEARS, True, 1)],
    ),
    "a household's restore": (
        Household,
        [("restart", 1), ("restore", 430, 1, False, 0, False), ("restart", 75), ("restart", 310)],
    ),
    "an ended link and a restore": (
        Household,
        [*ENDS_THE_LINK, ("restore", 1, 2, False, 0, False), ("restart", 310)],
    ),
    "an ended link and a lost database": (
        Household,
        [*ENDS_THE_LINK, ("restore", 1, 2, True, 0, False), ("restart", 310), ("confirm_the_links", 1)],
    ),
    **{
        f"a carer's {how}": (
            Household,
            [("lose_a_carer", BO, how, 310), ("share", BO, "lithium", 1000), ("get_a_carer_back", 1)],
        )
        for how in ("block", "silent block", "outage", "revocation")
    },
}
