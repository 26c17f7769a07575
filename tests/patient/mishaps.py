"""One short history of each mishap: its state machine, and the steps as `live` takes them."""

from tests.patient.chat import ADA, BO
from tests.patient.household import Household
from tests.patient.machine import YEARS, History, Wait

SOON, AFTER_A_RING = Wait(0, False, 1), Wait(1, False, 1)
DAILY = "set_a_plan", ("New York", "2026-06-09"), "05:11", "daily", (1, 0), 1  # At 08:00.
TAPER = "set_a_plan", ("New York", "2026-06-09"), "05:11", "taper", (1, 0), 1
EVERY_8_HOURS = "set_a_plan", ("New York", "2026-06-09"), "05:11", "hours", (2, 0), 1
EVERY_12_HOURS = "set_a_plan", ("New York", "2026-06-09"), "05:11", "hours", (1, 0), 1
COURSE = "set_a_plan", ("New York", "2026-06-09"), "05:11", "course", (1, 0), 3
CYCLE = "set_a_plan", ("New York", "2026-06-09"), "05:11", "cycle", (1, 0), 1  # Two days on.
WEEKLY = "set_a_plan", ("New York", "2026-06-11"), "05:11", "weekly", (1, 0), 1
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
    "a clock set back past a change of zone": (
        History,
        [DAILY, ("fly", AFTER_A_RING, "London"), ("have_the_clock_set_back", SOON, 5)],
    ),
    "a clock years ahead on a trip, with a later dose skipped": (
        History,
        [
            DAILY,
            ("plan_a_trip", SOON, "London", 1, 1),
            ("skip_one", Wait(2, True, 1), 3),
            ("have_a_wrong_clock", SOON, (YEARS, 0), True),
        ],
    ),
    "a trip and skipped days that pass under a wrong clock": (
        History,
        [
            ("set_a_plan", ("New York", "2026-10-30"), "14:03", "hours", (3, 0), 3),
            ("plan_a_trip", SOON, "Dubai", 1, 1),
            ("leave_out_some_days", SOON, 2, 3, False),
            ("have_a_wrong_clock", SOON, (YEARS, 3000), True),
        ],
    ),
    "a move of a dose that a trip jumps over": (
        History,
        [
            ("set_a_plan", ("London", "2026-03-27"), "14:03", "daily", (1, 0), 1),
            ("plan_a_trip", SOON, "Tokyo", 1, 2),
            ("move", SOON, (1, 4), True, "Only"),
        ],
    ),
    "a skipped dose that passes under a clock years ahead": (
        History,
        [
            EVERY_8_HOURS,
            ("skip_one", SOON, 2),
            ("have_a_wrong_clock", Wait(1, False, 200), (YEARS, 3000), False),
        ],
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
    "a wrong clock on a trip, before a pause": (
        History,
        [
            EVERY_8_HOURS,
            ("leave_out_some_days", SOON, 3, 2, True),
            ("plan_a_trip", SOON, "Auckland", 1, 3),
            ("have_a_wrong_clock", Wait(2, False, 200), (288, 0), False),
        ],
    ),
    "a dose that comes due under a clock that finds it too late": (
        History,
        [DAILY, ("have_a_wrong_clock", Wait(0, False, 160), (20, 70), False)],
    ),
    "a ring soon after one that a wrong clock sent": (
        History,
        [DAILY, ("have_a_wrong_clock", SOON, (30, 0), False), ("go_down", AFTER_A_RING, 0, None)],
    ),
    "a ring soon after an older dose's snooze": (
        History,
        [
            EVERY_12_HOURS,
            ("move", AFTER_A_RING, (1, 3), True, "Only"),
            ("go_down", Wait(3, False, 1), 0, None),
        ],
    ),
    "two times that ring early": (History, [EVERY_8_HOURS, ("have_a_wrong_clock", SOON, (11, 430), False)]),
    "a snooze that a wrong clock finds too late": (
        History,
        [
            DAILY,
            ("answer_a_ring", Wait(1, False, 430), 1, "1 h"),
            ("have_a_wrong_clock", SOON, (11, 0), False),
        ],
    ),
    "a block, with the next dose skipped": (
        History,
        [DAILY, ("leave_out_some_days", SOON, 1, 2, False), ("be_held_up", SOON, "silent block", 50, None)],
    ),
    "a new zone soon after a dose that a restore has lost": (
        History,
        [
            ("set_a_plan", ("New York", "2026-03-06"), "22:19", "course", (3, 1), 1),
            ("restore", Wait(1, False, 50), 1, False, 0, None),
            ("fly", SOON, "Dubai"),
        ],
    ),
    "a wrong clock after the notice of a late dose": (
        History,
        [DAILY, ("go_down", SOON, 22, None), ("have_a_wrong_clock", SOON, (20, 0), False)],
    ),
    "a move to a time that the clocks skip": (
        History,
        [
            ("set_a_plan", ("New York", "2026-03-06"), "10:41", "daily", (1, 0), 1),
            ("move", AFTER_A_RING, (1, 7), True, "All"),
            ("go_down", AFTER_A_RING, 0, None),
        ],
    ),
    "a new zone in a pause, with a dose taken early": (
        History,
        [
            ("set_a_plan", ("New York", "2026-06-09"), "10:41", "weekly", (1, 1), 2),
            ("pause", SOON, 2),
            ("take_it_early", Wait(0, False, 790)),
            ("fly", Wait(0, False, 430), "London"),
        ],
    ),
    "a dose that comes due under a wrong clock, before a pause": (
        History,
        [
            COURSE,
            ("leave_out_some_days", SOON, 1, 2, True),
            ("have_a_wrong_clock", SOON, (YEARS, 3000), False),
        ],
    ),
    **{
        f"the notice of a late dose, a {what}, and then a wrong clock": (
            History,
            [
                DAILY,
                ("go_down", SOON, 22, None),
                ("skip_one", SOON, 0),
                ("leave_out_some_days", SOON, 1, 3, what == "pause"),
                ("have_a_wrong_clock", Wait(0, False, 2000), (288, 0), False),
            ],
        )
        for what in ("skip", "pause")
    },
    "a trip west that ends a cycle before its skipped day": (
        History,
        [
            ("set_a_plan", ("Auckland", "2026-04-03"), "05:11", "cycle", (1, 5), 1),
            ("skip_one", SOON, 1),
            ("plan_a_trip", SOON, "Los Angeles", 1, 3),
        ],
    ),
    "an old button that moves a cycle on its last day": (
        History,
        [CYCLE, ("move", AFTER_A_RING, (1, 4), True, None), ("press_an_old_choice", AFTER_A_RING)],
    ),
    "a snooze that a wrong clock rings minutes early": (
        History,
        [WEEKLY, ("answer_a_ring", SOON, 1, "10 min"), ("have_a_wrong_clock", SOON, (20, 0), False)],
    ),
    "a snooze, the next dose taken, and then a clock set back": (
        History,
        [
            ("set_a_plan", ("New York", "2026-06-09"), "10:41", "hours", (1, 0), 1),
            ("move", SOON, (1, 1), True, "Only"),
            ("answer_a_ring", Wait(2, False, 7), 1, "Done"),
            ("have_the_clock_set_back", SOON, 11),
        ],
    ),
    "a flight west to before the day of a new amount": (
        History,
        [
            ("set_a_plan", ("Auckland", "2026-04-03"), "22:19", "hours", (2, 0), 1),
            ("change_the_amount", SOON, 1, 15),
            ("change_the_amount", SOON, 2, 25),
            ("change_the_amount", Wait(0, False, 1560), 2, 15),
            ("fly", SOON, "Los Angeles"),
        ],
    ),
    "a flight west into a skipped day that was over": (
        History,
        [
            ("set_a_plan", ("Auckland", "2026-04-03"), "22:19", "hours", (2, 0), 1),
            ("leave_out_some_days", SOON, 1, 1, False),
            ("change_the_amount", Wait(0, False, 3060), 2, 15),
            ("fly", SOON, "Los Angeles"),
        ],
    ),
    "an evening's glance, and then a clock far ahead": (
        Household,
        [("ask_for_each_evening", BO, True, 1000), ("have_a_wrong_clock", 960, True, 430)],
    ),
    "a stock, and a dose that rang early": (Household, [("have_a_wrong_clock", 11, False, 430)]),
    "an alert, and then a clock years ahead": (
        Household,
        [("restart", 310), ("have_a_wrong_clock", YEARS, False, 1)],
    ),
    "a restore that loses the dose after an open one": (
        Household,
        [("restart", 75), ("restore", 24 * 60, 1, False, 0, False)],
    ),
    "a restore, and then a wrong clock": (
        Household,
        [("restart", 1), ("restore", 130, 1, False, 0, False), ("have_a_wrong_clock", 3, False, 75)],
    ),
    "an alert, a restore, and then a wrong clock": (
        Household,
        [("restart", 310), ("restore", 20, 1, False, 0, False), ("have_a_wrong_clock", 11, False, 310)],
    ),
    "a clock far ahead, and then a restore": (
        Household,
        [("have_a_wrong_clock", 960, False, 1000), ("restore", 20, 1, False, 100, True), ("restart", 1000)],
    ),
    "two restores": (
        Household,
        [("restart", 1), ("restore", 75, 1, False, 0, False), ("restore", 75, 1, False, 0, False)],
    ),
}
