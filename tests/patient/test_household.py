import pytest

from tests.patient.household import Household
from tests.patient.machine import run


@pytest.mark.parametrize("histories", [4, pytest.param(25, marks=pytest.mark.slow)])
def test_the_record_stock_and_alerts_are_right_and_nobody_sees_what_was_not_shared(histories):
    run(Household, 0, histories)
