from pathlib import Path

import pytest

from tests.patient.cabinet import Cabinet
from tests.patient.family import Family
from tests.patient.machine import run
from tests.patient.test_histories import imports_of


@pytest.mark.parametrize(("seed", "histories"), [(0, 2), pytest.param(1, 8, marks=pytest.mark.slow)])
def test_doses_limits_and_stock_are_right_for_several_medicines(seed, histories):
    run(Cabinet, seed, histories)


@pytest.mark.parametrize(("seed", "histories"), [(0, 2), pytest.param(1, 10, marks=pytest.mark.slow)])
def test_each_of_a_family_has_their_own_doses(seed, histories):
    run(Family, seed, histories)


def test_the_rules_for_medicines_reach_neither_the_product_nor_the_bot():
    imports = imports_of(Path(__file__).with_name("medicines.py"))
    assert [name for name in imports if name.startswith(("reminderd", "tests"))] == ["tests.patient.model"]
