"""The bot keeps the rules in a patient's histories, and the patient notices when it does not."""

import ast
from collections import Counter
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

import pytest

from reminderd.care import watching
from reminderd.core import record, states
from reminderd.delivery import clock_back, reviews
from reminderd.plans import owed, remainder, retiming, starting
from reminderd.store import holes, occurrences, steady_clock, withdrawals
from reminderd.views import care, outlook, rings
from tests.patient import household, patient
from tests.patient.machine import History, Wait, live, run
from tests.patient.mishaps import MISHAPS


def test_no_history_breaks_a_rule():
    run(History, 0, 6)


@pytest.mark.slow
def test_a_skip_lapses_if_the_end_of_a_trip_ends_the_course_before_its_day():
    steps = [
        ("set_a_plan", ("New York", "2026-06-09"), "05:11", "taper", (2, 3), 1),
        ("plan_a_trip", Wait(1, False, 430), "Dubai", 2, 1),
        ("skip_one", Wait(2, True, 1310), 3),
    ]
    live(History, steps)


def imports_of(file):
    nodes = list(ast.walk(ast.parse(file.read_text(encoding="utf-8"))))
    modules = [node.module for node in nodes if isinstance(node, ast.ImportFrom)]
    return modules + [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]


def test_the_patients_know_nothing_of_the_products_code():
    imports = {file.name: imports_of(file) for file in Path(__file__).parent.glob("*.py")}

    def importing(*starts):
        return {name for name, modules in imports.items() if any(m.startswith(starts) for m in modules)}

    assert importing("reminderd", "tests.harness") == {"chat.py", "test_histories.py"}
    assert not importing("tests.patient.chat") & {"model.py", "patient.py", "reading.py"}


def forget_the_last_dose(clear_of):
    return lambda times, last, now, **options: clear_of(times, None, now, **options)


def lose_a_dose(carry_over):
    return lambda rest, times: carry_over(replace(rest, used=rest.used + 1), times)


def forget_the_pause(to_zone):
    return lambda version, *arguments: to_zone(replace(version, overrides=()), *arguments)


def rewrite_the_time(complete):
    def mark_done(occurrence, user_id, now, *arguments):
        complete(occurrence, user_id, now, *arguments)
        occurrence.due_at = now

    return mark_done


def hide_the_last_taken(recent_dose):
    return lambda *arguments: [line for line in recent_dose(*arguments) if "last taken" not in line]


def promise_a_later_end(last_ring):
    return lambda *arguments: (at := last_ring(*arguments)) and at + timedelta(days=1)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("rule", "module", "name", "spoil", "steps"),
    [
        (patient.TWICE, starting, "clear_of", forget_the_last_dose, ["fly", "move"]),
        (patient.DROPPED, remainder.Remainder, "moved_to", lose_a_dose, ["fly", "move"]),
        (patient.STAYS, retiming, "to_zone", forget_the_pause, ["pause", "fly"]),
        (patient.PAST, states, "complete", rewrite_the_time, ["answer_a_ring"]),
        (patient.ROWS, owed, "MOST_AT_ONCE", lambda most: 1, ["go_down"]),
        (patient.LAST_TAKEN, rings, "_recent_dose", hide_the_last_taken, ["answer_a_ring"]),
        (patient.PROMISE, outlook, "last_ring", promise_a_later_end, ["go_down"]),
    ],
    ids=lambda value: value if isinstance(value, str) and " " in value else "",
)
def test_the_patient_notices_a_broken_rule(monkeypatch, rule, module, name, spoil, steps):
    monkeypatch.setattr(module, name, spoil(getattr(module, name)))
    with pytest.raises(patient.Broken) as caught:
        run(History, 0, 200, only=steps)
    assert caught.value.rule == rule


def give(value):
    return lambda original: lambda *arguments, **options: value


def look_hours_later(hours):
    """For a function whose last argument is an instant."""
    return lambda find: lambda *arguments: find(*arguments[:-1], arguments[-1] + timedelta(hours=hours))


def believe_the_clock(advance):
    return lambda session, now, ran: now


def tell_each_time(keep_promise_true):
    def tell(session, settings, link, now):
        link.is_carer_away = False
        keep_promise_true(session, settings, link, now)

    return tell


@pytest.mark.slow
@pytest.mark.parametrize("mishap", MISHAPS)
def test_no_mishap_breaks_a_rule(mishap):
    live(*MISHAPS[mishap])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("mishap", "rule", "module", "name", "spoil"),
    [
        *(
            (f"a long {cause}", patient.TOO_LATE, record, "near_next_dose", give(None))
            for cause in ("downtime", "outage", "block", "silent block", "hold")
        ),
        ("a short downtime", patient.DROPPED, record, "near_next_dose", look_hours_later(12)),
        ("a snooze until just before the next", patient.NAMES_EARLIER, rings, "_recent_dose", give([])),
        ("a clock years ahead", patient.KEPT, steady_clock, "advance", believe_the_clock),
        ("a clock years ahead", patient.DROPPED, clock_back, "rewind_reminder", give(None)),
        ("a snooze and a wrong clock", patient.DROPPED, clock_back, "_rewind_row", give(None)),
        ("a clock hours ahead", patient.RANG_EARLY, clock_back, "_queue_notice", give(None)),
        ("a restore", patient.ASKED, occurrences, "unanswered_between", give([])),
        ("a restore with the database lost", patient.ASKED, occurrences, "lost_in", give([])),
        ("a household's clock hours ahead", household.ALERTS, watching, "forget_early_alerts", give(None)),
        ("a household's clock a day ahead", household.WARNINGS, clock_back, "rewind_stock", give(None)),
        ("a household's clock years ahead", household.RECORD, steady_clock, "advance", believe_the_clock),
        ("a household's restore", household.STOCK, holes, "latest_since", give(None)),
        ("a household's restore", household.LIMITS, holes, "latest_since", look_hours_later(5)),
        ("a household's restore", household.ALERTS, holes, "asked_at", give(household.START)),
        ("an ended link and a restore", household.PRIVATE, withdrawals, "carry_over", give(Counter())),
        ("an ended link and a lost database", household.PRIVATE, withdrawals, "suspend_all", give(Counter())),
        *(
            (f"a carer's {how}", household.OUT_OF_REACH, reviews, "_keep_promise_true", give(None))
            for how in ("block", "silent block", "outage", "revocation")
        ),
        ("a carer's block", household.OUT_OF_REACH, reviews, "_keep_promise_true", tell_each_time),
        ("a carer's block", household.OUT_OF_REACH, care, "_is_away", give(False)),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 40 else "",
)
def test_the_patient_notices_a_mishap_that_is_handled_badly(monkeypatch, mishap, rule, module, name, spoil):
    monkeypatch.setattr(module, name, spoil(getattr(module, name)))
    with pytest.raises(patient.Broken) as caught:
        live(*MISHAPS[mishap])
    assert caught.value.rule == rule
