import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis.stateful import run_state_machine_as_test

from tests.patient.household import Household


@pytest.mark.parametrize("histories", [5, pytest.param(25, marks=pytest.mark.slow)])
def test_the_record_stock_and_alerts_are_right_and_nobody_sees_what_was_not_shared(histories):
    options = settings(
        max_examples=histories,
        stateful_step_count=15,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(Household, settings=options)
