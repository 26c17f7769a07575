import pytest

from reminderd.when.dosage import Dosage, Pack, uses
from reminderd.when.quantities import amount_taken


@pytest.mark.parametrize(
    ("said", "planned", "amount"),
    [
        ("half", "2 tablets", "1 tablet"),
        ("half", "5mg", "2.5 mg"),
        ("half", None, "½"),
        ("half a tablet", "2 tablets", "0.5 tablet"),
        ("one and a half", "1 tablet", "1.5 tablets"),
        ("8", "10 units", "8 units"),
        ("2", "400mg", "2"),
        ("1,000 mg", None, "1000 mg"),
        ("1 000 mg", None, "1000 mg"),
        (".5 mg", "1 mg", "0.5 mg"),
        (".5", "2 tablets", "1 tablet"),
        ("1 1/2", "1 tablet", "1.5 tablets"),
        ("half", "30/500 mg", "250 mg"),
        ("0", "5mg", None),
        ("lots", "5mg", None),
    ],
)
def test_what_was_taken_is_an_amount_like_the_planned_one(said, planned, amount):
    assert amount_taken(said, planned) == amount


@pytest.mark.parametrize(
    ("dose", "taken", "options", "tablets"),
    [
        ("ramipril 5mg", None, {}, 1),
        ("metformin 500mg, 2 tablets", None, {}, 2),
        ("half a tablet of warfarin", None, {}, 0.5),
        ("1-2 tablets", None, {}, 2),
        ("ramipril 5mg", "2.5 mg", {}, 0.5),
        ("ibuprofen 400mg", "2", {}, 2),
        ("prednisolone 40mg", None, {"strength": "5mg"}, 8),
        ("paracetamol 1 000 mg", None, {"strength": "500 mg"}, 2),
        ("insulin 10 units", "8 units", {"unit": "unit"}, 8),
    ],
)
def test_a_stock_counts_tablets_and_not_milligrams(dose, taken, options, tablets):
    assert uses(Dosage.read(dose).as_taken(taken), [Pack(**options)]) == [tablets]
