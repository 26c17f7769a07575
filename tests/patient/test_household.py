from typing import NamedTuple

import pytest

from tests.patient.chat import BO
from tests.patient.household import Household
from tests.patient.machine import run


@pytest.mark.parametrize("histories", [4, pytest.param(25, marks=pytest.mark.slow)])
def test_the_record_stock_and_alerts_are_right_and_nobody_sees_what_was_not_shared(histories):
    run(Household, 0, histories)


def test_a_carer_who_runs_the_regimen_keeps_the_rules_through_a_restore():
    """Random histories seldom string these steps together."""
    home = Household()
    steps = [
        lambda: home.share_all(BO, "asked", 75),
        home.add_a_medicine,
        lambda: home.count_for_ada(BO, "lithium", 20),
        lambda: home.ask_for_each_evening(BO, True, 1000),
        lambda: home.stop_sharing(Drawn((BO, "lithium"))),
        lambda: home.count_for_ada(BO, "lithium", 1),
        lambda: home.end_the_terms(Drawn(BO), by_ada=False, only_managing=True),
        lambda: home.restore(20, 3, is_lost=False, minutes=0, answers=True),
        lambda: home.count_for_ada(BO, "insulin", 1),
        lambda: home.ask_for_each_evening(BO, False, 1000),
        lambda: home.end_the_terms(Drawn(BO), by_ada=True, only_managing=False),
        lambda: home.wait(1000),
    ]
    try:
        for step in steps:
            step()
            home.all_is_well()
        assert home.model.glanced
    finally:
        home.teardown()


class Drawn(NamedTuple):
    value: object

    def draw(self, strategy):
        return self.value
