"""Directions as labels give them. It is Wednesday 10 March 2027, 14:00, in London. Model-labelled."""

from dataclasses import replace
from datetime import datetime, time, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from reminderd.medicines.names import name_in
from reminderd.when.amounts import with_amount
from reminderd.when.dosage import Dosage
from reminderd.when.grammar.directions import requests_in
from reminderd.when.grammar.labels import read_label
from reminderd.when.grammar.marks import Need
from reminderd.when.grammar.parser import looks_like_a_task, read_request
from reminderd.when.grammar.results import Context, DayTimes, Question, Reason, Request
from reminderd.when.plan import Plan

LONDON = ZoneInfo("Europe/London")
NEWCOMER = Context(datetime(2027, 3, 10, 14, tzinfo=LONDON), LONDON)
MEALS = DayTimes(
    waking=time(6, 45), breakfast=time(7, 30), lunch=time(12, 30), dinner=time(19), bedtime=time(23)
)
CONTEXT = replace(NEWCOMER, times=MEALS)


def first_way(text, context=CONTEXT):
    """What is set, or else what the first button sets."""
    request, *_ = requests_in(read_request(text, context))
    [schedule] = request.schedules
    return request.task, Plan.of(schedule)


def a_week_of(plan):
    return sum(at < plan.first + timedelta(days=7) for at in plan.upcoming(plan.first, 200))


RATES = {
    7: "daily|od|O.D.|q.d.|q day|once a day|once daily|every 24 hours|each day|a day|"
    "mane|nocte|qhs|o.n.|q am",
    14: "bd|B.D.|bid|b i d|twice daily|2 times/day|two times a day|12 hourly|q12h|2 (two) times daily|"
    "morning and night|AM and PM",
    21: "tds|t. d. s.|TID|three times daily|3x/day|8-hourly|q 8 hrs|3 times aday|every eight hours|"
    "with meals",
    28: "qds|q.d.s.|Q D S|q.i.d.|4 times a day|6 hrly|q6h|every 6 hours|after meals and at bedtime",
    4: "on alternate days|qod|every other day|alt die|every second day",
    3: "three times a week|tiw|mon wed fri|MWF",
    2: "twice weekly|2x/week|biw",
    1: "weekly|once a week|every 7 days|q1w",
}
EACH_RATE = [(words, n) for n, ways in RATES.items() for words in ways.split("|")]
QUANTITIES = {"1": 1, "take ONE": 1, "two to be taken": 2, "2 tabs": 2, "half a tablet": 0.5, "ii caps": 2}


@pytest.mark.parametrize(("rate", "a_week"), EACH_RATE)
def test_each_spelling_of_a_rate(rate, a_week):
    task, plan = first_way(f"zorbex 20mg 2 {rate}")
    assert (a_week_of(plan), plan.total, Dosage.read(task).quantity, name_in(task)) == (
        a_week,
        None,
        2,
        "zorbex",
    )


@seed(1)
@settings(max_examples=80, deadline=None, database=None)
@given(
    st.sampled_from(["zorbex 20mg ", "Zorbex 20 mg tablets. ", "zorbex: ", "ZORBEX 20MG - "]),
    st.sampled_from(list(QUANTITIES.items())),
    st.sampled_from(["", " by mouth", " po"]),
    st.sampled_from([each for each in EACH_RATE if each[1] >= 7 and each[0] != "a day"]),
    st.sampled_from([("", 0), (" for 5 days", 5), (" x10d", 10), (" for 2/52", 14), (" for one week", 7)]),
    st.sampled_from(["", ", with food", ", an hour before food", ". Do not crush", ", dispense weekly"]),
)
def test_the_parts_of_a_label_combine(name, quantity, route, rate, length, instruction):
    task, plan = first_way(f"{name}{quantity[0]}{route} {rate[0]}{length[0]}{instruction}")
    assert (name_in(task), Dosage.read(task).quantity) == ("zorbex", quantity[1])
    assert (plan.total or 0, a_week_of(plan.endless)) == (length[1] * rate[1] // 7, rate[1])
    assert instruction.lstrip(",. ") in task


@pytest.mark.parametrize(
    ("text", "doses"),
    [
        ("gliclazide 40mg one in the morning and two in the evening", "09:00 1, 18:00 2"),
        ("gliclazide 40mg 2 mane 1 nocte", "09:00 2, 20:00 1"),
        ("metformin 1000mg 2-0-½", "09:00 2, 18:00 ½"),
        ("insulin 12-0-0-8 units", "09:00 12 units, 20:00 8 units"),
        ("lansoprazole 15mg each morning, half an hour before breakfast", "07:00"),
        ("levothyroxine 1 tab qam ac", "09:00"),
        ("metformin 1 twice a day with meals", "07:30, 19:00"),
        ("metformin 1 tablet daily with meals", "09:00"),
        ("acarbose 50mg every day 10 minutes before meals", "07:20, 12:20, 18:50"),
        ("pills every day at 8am and at bedtime", "08:00, 23:00"),
        ("metformin 500mg every day at 8am with breakfast", "08:00"),
        ("risedronate one on waking", "06:45"),
        ("feed the cat every day after dinner", "19:30"),
    ],
)
def test_times_of_day_and_their_amounts(text, doses):
    _, plan = first_way(text)
    found = (
        f"{at.astimezone(LONDON):%R} {plan.amount_at(at) or ''}".strip()
        for at in plan.upcoming(plan.first, 6)
    )
    assert ", ".join(sorted(set(found))) == doses


@pytest.mark.parametrize(
    ("text", "task"),
    [
        ("naproxen 500mg 1 bd with or after food", "naproxen 500mg, take 1, with or after food"),
        ("lactulose three 5ml spoonfuls at night", "lactulose 15ml"),
        ("omeprazole 10mg daily 20 minutes before breakfast", "omeprazole 10mg, 20 minutes before breakfast"),
        ("budesonide inhale 2 doses each morning", "budesonide inhale 2 puffs"),
        ("omega 3 daily", "omega 3"),
        ("co-beneldopa 25/100 one tds", "co-beneldopa 25/100, take 1"),
        ("lunch with Sam at noon", "lunch with Sam"),
        ("collect 2 boxes of ramipril on Friday", "collect 2 boxes of ramipril"),
        ("bid on the lamp tomorrow", "bid on the lamp"),
    ],
)
def test_what_rings_with_the_dose(text, task):
    assert first_way(text)[0] == task


@pytest.mark.parametrize(
    ("text", "gap_hours", "most"),
    [
        ("tramadol 50mg one three times a day when required", None, "3"),
        ("tramadol 50mg 1-2 q4-6h prn pain", 4, None),
        ("zopiclone one at night if needed", None, "1"),
        ("paracetamol two every 4 hours as needed. Do not take more than 8 in 24 hours", 4, "8 tablet"),
        ("paracetamol 500mg 2 qds prn, max 3g a day", None, "3g"),
        ("paracetamol 500mg 2 tds prn, max 4g a day", None, "3"),
        ("rizatriptan 1 as needed, may repeat after 2 hours, max 2 in 24h", 2, "2"),
    ],
)
def test_a_rate_that_is_as_needed_is_a_limit_and_never_rings(text, gap_hours, most):
    label = read_label(text)
    assert (label.need, label.gap, label.most) == (Need.YES, gap_hours and timedelta(hours=gap_hours), most)
    assert read_request(text, CONTEXT) is None


@pytest.mark.parametrize(
    "text",
    ["naproxen one up to twice a day", "codeine 1 every 4-6 hours", "codeine 2 every 4 hours, max 8 a day"],
)
def test_what_may_or_may_not_be_as_needed_is_left_open(text):
    assert read_label(text).need is Need.PERHAPS


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("furosemide one daily if ankles swell", "if ankles swell"),
        ("salbutamol 2 puffs bd and prn", "and prn"),
        ("doxycycline 2 stat then 1 daily", "stat"),
        ("cefalexin 500mg every 12 hours lasting 10 days", "10 days"),
        ("clean the gutters 6 monthly", "6"),
        ("ring the bank three mondays", "three"),
    ],
)
def test_what_cannot_be_accounted_for_is_named(text, words):
    question = read_request(text, CONTEXT)
    assert isinstance(question, Question) and words in str(question.detail)


@pytest.mark.parametrize(
    "text",
    [
        "methotrexate 2.5mg 6 weekly",
        "senna 2 a day morning and night",
        "aspirin 75mg 1 am",
        "zorbex 2 daily",
        "hydrocortisone apply 2-3 times a day",
        "ramipril 5mg at 9pm",
        "atorvastatin at night",
    ],
)
def test_a_direction_with_two_readings_is_asked_about(text):
    question = read_request(text, CONTEXT)
    assert isinstance(question, Question) and question.choices


@pytest.mark.parametrize(
    ("text", "quantity", "a_week", "total"),
    [
        ("zorbex 5mg: TAKE TWODAILY", 2, 7, None),
        ("zorbex 5mg 2dd1", 1, 14, None),
        ("zorbex 5mg: 3 x 2 tablets daily", 2, 21, None),
        ("zorbex 5mg two a day before breakfast", 2, 7, None),
        ("zorbex 20 0-0-2 after food x 10 days", 2, 7, 10),
        ("zorbex: apply at night", None, 7, None),
        ("zorbex 5mg: T2T po tid", 2, 21, None),
        ("zorbex 5mg 2n", 2, 7, None),
        ("zorbex 5mg: one 3/day", 1, 21, None),
        ("zorbex: chew 2 alt days", 2, 4, None),
        ("zorbex 5mg tablets - 2 tablets - twice a day - oral - for 7 days", 2, 14, 14),
        ("zorbex: 1 tablet every 12 hours for a period of 10 days", 1, 14, 20),
        ("zorbex 5mg: two on the first day, then one daily for 6 days", None, 7, 7),
        ("zorbex 400 mg iv over 30 minutes every 2 weeks for 6 cycles", None, 1, 6),
    ],
)
def test_labels_of_other_pharmacies(text, quantity, a_week, total):
    task, plan = first_way(text)
    assert (name_in(task), Dosage.read(task).quantity) == ("zorbex", quantity)
    assert (a_week_of(plan), plan.total) == (a_week, total)


def test_a_length_of_one_day_is_no_rate():
    assert first_way("fluconazole 150mg bd x 1 day")[1].total == 2


def test_unknown_meals_are_asked_for_together():
    question = read_request("creon 10000: two with meals and at bedtime", NEWCOMER)
    assert (question.reason, question.unknown) == (
        Reason.OWN_TIMES,
        ("breakfast", "lunch", "dinner", "bedtime"),
    )


@pytest.mark.parametrize(
    "text",
    [
        "had a headache at 4pm",
        "felt sick this evening",
        "collected the parcel on Monday",
        "we just finished dinner at 7",
        "threw up at 6:30",
        "the plumber came at 9",
        "nurse changed my dressing on Monday",
        "my hip aches every night",
    ],
)
def test_the_past_tense_sets_nothing(text):
    assert read_request(text, CONTEXT).reason is Reason.REPORT


@pytest.mark.parametrize(
    "text", ["feed the fish at 5pm", "Ahmed on Friday", "planned outage tomorrow at 9am"]
)
def test_a_word_that_only_ends_like_the_past_tense_may_be_a_task(text):
    assert isinstance(read_request(text, CONTEXT), Request)


def test_only_what_looks_like_a_task_is_asked_for_a_time():
    tasks, remarks = (
        ["buy stamps", "I need to ring Jo", "dentist"],
        ["my back hurts", "it is cold", "42", "ugh"],
    )
    assert [text for text in tasks + remarks if looks_like_a_task(text)] == tasks


@pytest.mark.parametrize(
    ("text", "rings"),
    [
        ("warfarin 1mg, take 3", "warfarin 4mg"),
        ("warfarin 1mg tablets, take 3", "warfarin 1mg tablets, take 4mg"),
    ],
)
def test_a_new_weight_is_the_whole_dose_and_is_not_multiplied(text, rings):
    assert with_amount(text, "4mg") == rings
    assert Dosage.read(text).with_amount("4mg").milligrams == 4


def test_a_weight_in_brackets_is_the_whole_dose():
    assert Dosage.read("prednisone 3 tablets (15 mg total)").milligrams == 15
