"""The bot keeps the rules in a patient's histories, and the patient notices when it does not."""

import ast
from datetime import timedelta
from pathlib import Path

import pytest

from reminderd.core import courses, plans, series, states
from reminderd.views import outlook, rings
from tests.patient import patient
from tests.patient.machine import run


def test_no_history_breaks_a_rule():
    run(0, 12)


@pytest.mark.parametrize("name", ["model.py", "patient.py", "reading.py"])
def test_the_patient_knows_nothing_of_the_products_code(name):
    nodes = list(ast.walk(ast.parse(Path(__file__).with_name(name).read_text(encoding="utf-8"))))
    modules = [node.module for node in nodes if isinstance(node, ast.ImportFrom)]
    modules += [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    assert not [module for module in modules if module.startswith(("reminderd", "tests.harness"))]


def forget_the_last_dose(first_allowed):
    return lambda times, now, last_dose, rings_late: first_allowed(times, now, None, rings_late)


def lose_a_dose(ending):
    return lambda plan, count, counted: ending(plan, count - 1, counted + 1)


def forget_the_pause(change_plan):
    def change(actor, reminder, *arguments, **options):
        reminder.skips, reminder.paused_by, reminder.paused_until = [], None, None
        change_plan(actor, reminder, *arguments, **options)

    return change


def rewrite_the_time(complete):
    def mark_done(occurrence, user_id, now, *arguments):
        complete(occurrence, user_id, now, *arguments)
        occurrence.due_at = now

    return mark_done


def promise_a_later_end(last_dose):
    return lambda *arguments: (
        (dose := last_dose(*arguments)) and dose._replace(at=dose.at + timedelta(days=1))
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    ("rule", "module", "name", "spoil", "steps"),
    [
        (patient.TWICE, courses, "first_allowed", forget_the_last_dose, ["fly", "move"]),
        (patient.DROPPED, courses, "_ending", lose_a_dose, ["fly", "move"]),
        (patient.STAYS, plans, "change_plan", forget_the_pause, ["pause", "fly"]),
        (patient.PAST, states, "complete", rewrite_the_time, ["answer_a_ring"]),
        (patient.ROWS, series, "MOST_ROWS_FOR_A_GAP", lambda most: 1, ["go_down"]),
        (patient.LAST_TAKEN, rings, "_last_taken", lambda lines: lambda *_: [], ["answer_a_ring"]),
        (patient.PROMISE, outlook, "last_dose", promise_a_later_end, ["go_down"]),
    ],
    ids=lambda value: value if isinstance(value, str) and " " in value else "",
)
def test_the_patient_notices_a_broken_rule(monkeypatch, rule, module, name, spoil, steps):
    monkeypatch.setattr(module, name, spoil(getattr(module, name)))
    with pytest.raises(patient.Broken) as caught:
        run(0, 200, only=steps)
    assert caught.value.rule == rule
