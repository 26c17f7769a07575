"""What counts as a medicine, what it is called, and the numbers of a dose."""

import pytest

from reminderd.medicines.names import medicine_in
from reminderd.when.dosage import Dosage, Pack, size_in, uses


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("take 2 tablets of Ramipril 5mg", "ramipril"),
        ("ramipril, and call the GP if dizzy", "ramipril"),
        ("metformin 500mg with food", "metformin"),
        ("paracetamol 1g for headache", "paracetamol"),
        ("amoxicillin 250mg/5ml 5 ml", "amoxicillin"),
        ("methotrexate 6 x 2.5mg", "methotrexate"),
        ("salbutamol inhaler 2 puffs", "salbutamol"),
        ("morning insulin", "insulin"),
        ("insulin glargine 10 units", "insulin glargine"),
        ("check blood sugar and take insulin", "insulin"),
        ("vitamin A", "vitamin a"),
        ("omega 3", "omega 3"),
        ("iron and zinc", "iron and zinc"),
        ("time for my meds", "meds"),
        ("paracetamol 500mg and then take ibuprofen 200mg", "paracetamol and ibuprofen"),
        ("take aspirin and take ramipril", "aspirin and ramipril"),
        ("Humalog Mix 25 10 units", "humalog mix 25"),
        ("morning pills", "morning pills"),
        ("eye drops", "eye drops"),
        ("take 2 tablets", "tablets"),
        ("zorbex 20mg", "zorbex"),
        ("zorbex 14u", "zorbex"),
        ("tablet for cholesterol", "tablet for cholesterol"),
        ("2 drops in left eye", "drops in left eye"),
        ("Mum: donepezil 10mg", "mum donepezil"),
        ("amoxicillin 5ml for Emma", "amoxicillin for emma"),
        ("diclofenac gel", "diclofenac gel"),
        ("paracetamol 500", "paracetamol"),
        ("paracetamol 1g, ibuprofen 400mg", "paracetamol and ibuprofen"),
        ("aspirin 75mg with clopidogrel 75mg", "aspirin and clopidogrel"),
        ("ramipril, not with ibuprofen", "ramipril"),
        ("metformin with 200ml water", "metformin"),
        ("change my fentanyl 25mcg patch", "fentanyl"),
        ("check sugar then insulin 10 units", "insulin"),
        ("need to take warfarin", "warfarin"),
        ("drink Fybogel 1 sachet", "fybogel"),
        ("take zorbex", "zorbex"),
        ("Ramipril 5 mg 1 Tablette", "ramipril"),
        ("약 먹기", "약 먹기"),
    ],
)
def test_a_dose_is_known_by_its_medicines_name(text, name):
    assert medicine_in(text, repeats=True) == name


@pytest.mark.parametrize(
    "text",
    [
        *("bins out", "take the bins out", "take a break", "take my temperature", "water the plants"),
        *("collect the ramipril", "order more insulin", "charge my tablet", "April accounts"),
        *(
            "warfarin clinic",
            "get insulin",
            "take attendance",
            "put the dishwasher tablets in",
            "formula 120ml",
        ),
        *("drink 500ml water", "buy 500g flour", "iron the shirts", "약속"),
    ],
)
def test_a_chore_or_an_errand_is_no_dose(text):
    assert medicine_in(text, ["iron", "ramipril"], repeats=True) is None


def test_a_name_that_the_person_has_is_a_medicine():
    assert [medicine_in("zorbex", known) for known in ([], ["zorbex"])] == [None, "zorbex"]


@pytest.mark.parametrize(
    ("text", "amount", "taken", "milligrams"),
    [
        ("ramipril 5mg", None, None, 5),
        ("ramipril 5mg", "10mg", None, 10),
        ("ramipril 5mg 2 tablets", None, None, 10),
        ("ramipril 5mg 2 tablets", "3 tablets", None, 15),
        ("ramipril 5mg 2 tablets", None, "1 tablet", 5),
        ("ramipril 5mg 2 tablets", None, "5 mg", 5),
        ("ramipril 5mg 2 tablets", None, "½", 5),
        ("prednisolone 5mg tablets", "40mg", None, 40),
        ("methotrexate 6 x 2.5mg", None, None, 15),
        ("take 2 paracetamol 500mg", None, None, 1000),
        ("two paracetamol 500mg", None, None, 1000),
        ("half a bisoprolol 5mg", None, None, 2.5),
        ("500 mg metformin with 200ml water", None, None, 500),
        ("oramorph 5mg", None, "20 ml", None),
        ("ibuprofen 400mg", None, "2", 800),
        ("amoxicillin 250mg 5 ml", None, None, 250),
        ("amoxicillin 250mg 5 ml", None, "2.5 ml", 125),
        ("levothyroxine 50mcg", None, None, 0.05),
    ],
)
def test_a_doses_weight_follows_its_words(text, amount, taken, milligrams):
    assert Dosage.read(text).with_amount(amount).as_taken(taken).milligrams == pytest.approx(milligrams)


FIVES, ONES, BOTTLE = Pack(strength="5 mg"), Pack(strength="1 mg"), Pack("ml")


@pytest.mark.parametrize(
    ("text", "packs", "used"),
    [
        ("ramipril", [Pack()], [1]),
        ("ramipril 5mg", [Pack()], [1]),
        ("half a tablet", [Pack()], [0.5]),
        ("warfarin 7mg", [ONES, FIVES], [2, 1]),
        ("warfarin 7.5mg", [FIVES], [1.5]),
        ("warfarin 1mg tablets", [FIVES, ONES], [0, 1]),
        ("warfarin 1mg tablets", [FIVES], [0]),
        ("warfarin 1mg 3 tablets", [Pack()], [3]),
        ("ramipril 2.5mg", [FIVES._replace(is_strength_assumed=True)], [1]),
        ("ramipril 10mg", [FIVES._replace(is_strength_assumed=True)], [2]),
        ("syrup 5 ml", [Pack(), BOTTLE], [0, 5]),
        ("amoxicillin 250mg", [BOTTLE], None),
        ("amoxicillin 250mg", [BOTTLE._replace(strength="50 mg")], [5]),
        ("2 drops", [BOTTLE], None),
        ("2 drops", [BOTTLE._replace(per_dose=0.1)], [0.1]),
        ("insulin 10 units", [BOTTLE], None),
        ("insulin 10 units", [Pack("unit")], [10]),
        ("insulin 10 units", [Pack()], None),
        ("vitamin D 1000 IU", [Pack()], [1]),
    ],
)
def test_a_dose_uses_what_its_numbers_say_or_else_is_unknown(text, packs, used):
    assert uses(Dosage.read(text), packs) == used


@pytest.mark.parametrize(
    ("text", "unit", "size"),
    [
        ("1g", "", 1),
        ("1g", "mg", 1000),
        ("1g", "tablets", 2),
        ("250mg", "tablets", 1),
        ("2 tablets", "tablets", 2),
        ("2 tablets", "g", None),
        ("10 ml", "ml", 10),
        ("10 ml", "tablets", None),
        ("2 tablets", "ml", None),
    ],
)
def test_a_dose_is_measured_in_a_limits_unit_or_not_at_all(text, unit, size):
    assert size_in(Dosage.read(text), unit, Dosage.read("paracetamol 500mg")) == size


@pytest.mark.parametrize(
    "text", ["medio comprimido de enalapril", "2 gélules d'enalapril", "5 mg von Enalapril"]
)
def test_the_word_that_joins_an_amount_to_a_name_is_no_part_of_it(text):
    assert medicine_in(text) == "enalapril"
