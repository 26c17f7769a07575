"""Courses, tapers and cycles in a sentence. It is Wednesday 10 March 2027, 14:00, in London."""

from datetime import datetime, timedelta
from itertools import groupby
from zoneinfo import ZoneInfo

import pytest

from reminderd.when.grammar.answers import complete
from reminderd.when.grammar.parser import read_request, read_time
from reminderd.when.grammar.results import Context, Question, Reason, Request
from reminderd.when.plan import Plan

LONDON = ZoneInfo("Europe/London")
CONTEXT = Context(datetime(2027, 3, 10, 14, tzinfo=LONDON), LONDON)


def plan_of(request):
    assert isinstance(request, Request), request
    [schedule] = request.schedules
    return Plan.of(schedule)


def read(text, context=CONTEXT):
    return plan_of(read_request(text, context))


def times(plan, limit=200):
    return [f"{due.astimezone(LONDON):%m-%d %H:%M}" for due in plan.upcoming(plan.first, limit)]


def amounts(plan, limit=200):
    """Each run of equal amounts, with its first day."""
    runs = groupby(plan.upcoming(plan.first, limit), plan.amount_at)
    return ", ".join(f"{next(run).astimezone(LONDON):%m-%d} {amount}" for amount, run in runs)


@pytest.mark.parametrize(
    ("text", "due"),
    [
        ("every day at 8am and 8:30pm for 2 days", "03-10 20:30, 03-11 08:00, 03-11 20:30, 03-12 08:00"),
        (
            "daily at 8am, 4pm and midnight for 3 doses starting Monday",
            "03-15 08:00, 03-15 16:00, 03-16 00:00",
        ),
        (
            "every mon and thu at 8:30am and 8pm for a week",
            "03-11 08:30, 03-11 20:00, 03-15 08:30, 03-15 20:00",
        ),
        (
            "every other thu and fri at 8:30am and 8pm for 5 doses",
            "03-11 08:30, 03-11 20:00, 03-12 08:30, 03-12 20:00, 03-25 08:30",
        ),
        ("every 3 days at 8:30am and 8pm for 3 doses", "03-10 20:00, 03-13 08:30, 03-13 20:00"),
        ("tds at 8am, 2pm and 8pm x 1 day starting Friday", "03-12 08:00, 03-12 14:00, 03-12 20:00"),
        ("every 12 hours for 2 days then stop", "03-11 02:00, 03-11 14:00, 03-12 02:00, 03-12 14:00"),
    ],
)
def test_several_times_a_day_are_one_series(text, due):
    assert times(read(f"antibiotic {text}")) == due.split(", ")


@pytest.mark.parametrize("day", [datetime(2027, 3, 27, 12), datetime(2027, 10, 30, 12)])
def test_a_course_that_starts_as_the_clocks_change_has_its_number_of_days(day):
    assert read("pills daily at 1:30am for 3 days", Context(day.replace(tzinfo=LONDON), LONDON)).total == 3


@pytest.mark.parametrize(
    "text",
    [
        "prednisolone 40mg every day at 8am for 3 days, then 30mg for 3 days, then 20mg for 3 days",
        "prednisolone every day at 8am: 40mg for 3 days; 30mg for 3 days; 20mg for 3 days",
        "prednisolone at 8am\n40mg x 3 days\n30mg x 3 days\n20mg x 3 days",
        "prednisolone at 8am:\n1. 40mg for 3 days\n2. 30mg for 3 days\n3. 20mg for 3 days",
        "prednisolone 40mg daily at 8am for three days then 30 for 3 days and then 20 for 3 days, then stop",
        "prednisolone at 8am: 40 for 3 days, 30 for 3 days, 20mg for another 3 days",
        "prednisolone at 8am 40, 30, 20mg for 3 days each",
        "prednisolone at 8am 40mg x3d -> 30mg x3d -> 20mg x3d",
        "prednisolone at 8am, days 1-3: 40mg, days 4-6: 30mg, days 7-9: 20mg",
        "prednisolone 3 days of 40mg, 3 days of 30mg, 3 days of 20mg, every day at 8am",
        "prednisolone 40mg od at 8am for 3 days followed by 30mg od for 3 days. Then 20mg od for 3 days.",
        "prednisolone 40mg at 8am until Saturday, then 30mg for 3 doses, then reduce to 20mg for 3 days",
        "prednisolone at 8am, start at 40mg and reduce by 10mg every 3 days to 20mg, then stop",
        "40mg for 3 days, then 30mg for 3 days, then 20mg for 3 days, prednisolone at 8am",
    ],
)
def test_a_taper_is_one_plan_however_it_is_put(text):
    request = read_request(text, CONTEXT)
    plan = plan_of(request)
    assert request.task == "prednisolone"
    assert amounts(plan) == "03-11 40mg, 03-14 30mg, 03-17 20mg"
    assert (plan.total, times(plan)[-1]) == (9, "03-19 08:00")


@pytest.mark.parametrize(
    ("text", "stages", "total"),
    [
        ("20 mg, down by 5 mg each week to 10 mg", "03-11 20 mg, 03-18 15 mg, 03-25 10 mg", None),
        ("20mg, down by 7.5mg a week to 10mg then stop", "03-11 20mg, 03-18 12.5mg, 03-25 10mg", 21),
        ("10mg, tapering by 5mg every 3 days until stopped", "03-11 10mg, 03-14 5mg", 6),
        ("3 tablets, one less each day", "03-11 3 tablets, 03-12 2 tablets, 03-13 1 tablet", 3),
        ("2 patches, down by 1 patch every 3 days", "03-11 2 patches, 03-14 1 patch", 6),
        ("25mg, up by 25mg every 2 weeks to 75mg", "03-11 25mg, 03-25 50mg, 04-08 75mg", None),
        (
            "30mg for 2 weeks then reduce by 10mg weekly to 20mg, then by 5mg every 2 days to 10mg",
            "03-11 30mg, 03-25 20mg, 04-01 15mg, 04-03 10mg",
            None,
        ),
        ("25mg for a week, then 50mg from then on", "03-11 25mg, 03-18 50mg", None),
        ("0.5mg for 2 days then .25mg for 2 days", "03-11 0.5mg, 03-13 .25mg", 4),
        ("1mg, down by .5mg each day", "03-11 1mg, 03-12 0.5mg", 2),
        (": 50 000 IU for 2 days then 1,000 IU", "03-11 50 000 IU, 03-13 1,000 IU", None),
        ("first 3 days 40mg, next 2 days 30mg", "03-11 40mg, 03-14 30mg", 5),
        ("25mg, increasing to 50mg after 2 weeks", "03-11 25mg, 03-25 50mg", None),
        ("5mg for 2 months, then 2.5mg for 1 month", "03-11 5mg, 05-11 2.5mg", 92),
        ("500mg on the first day then 250mg for 4 days", "03-11 500mg, 03-12 250mg", 5),
        (
            "1½ tablets for 2 days, then 1 for 2 days, then half for 2 days",
            "03-11 1½ tablets, 03-13 1 tablet, 03-15 half a tablet",
            6,
        ),
        ("40mg for 3 days, then 20mg for 3 days, I'm on day 2", "03-11 40mg, 03-12 20mg", 4),
    ],
)
def test_each_stage_has_its_amount_and_its_length(text, stages, total):
    plan = read(f"pills daily at 8am {text}")
    assert (amounts(plan), plan.total) == (stages, total)


def test_a_strength_stays_in_the_task():
    request = read_request(
        "prednisolone 5mg tablets: 8 tablets for 3 days, then 6 for 3 days with food", CONTEXT
    )
    assert request.task == "prednisolone 5mg tablets, with food"
    assert amounts(plan_of(request)) == "03-11 8 tablets, 03-14 6 tablets"


@pytest.mark.parametrize(
    ("text", "due"),
    [
        (
            "twice a day at 8am and 8pm for 1 day, then at 9am for 2 days, then every other day",
            "03-10 20:00, 03-11 08:00, 03-12 09:00, 03-13 09:00, 03-14 09:00, 03-16 09:00",
        ),
        (
            "at 8am, 2pm and 8pm for 1 day, then twice a day for 1 day, then once a day",
            "03-10 20:00, 03-11 08:00, 03-11 14:00, 03-11 20:00, 03-12 08:00, 03-13 08:00",
        ),
        (
            "daily at 9am for 2 days then weekly for 2 weeks then monthly",
            "03-11 09:00, 03-12 09:00, 03-13 09:00, 03-20 09:00, 03-27 09:00, 04-27 09:00",
        ),
    ],
)
def test_stages_may_have_times_of_their_own(text, due):
    assert times(read(f"pills {text}"), 6) == due.split(", ")


@pytest.mark.parametrize(
    ("text", "stages"),
    [
        (
            "daily at 6pm, alternating 5mg and 2.5mg",
            "03-10 5mg, 03-11 2.5mg, 03-12 5mg, 03-13 2.5mg, 03-14 5mg",
        ),
        ("5 and 2.5mg on alternate days at 6pm", "03-10 5mg, 03-11 2.5mg, 03-12 5mg, 03-13 2.5mg, 03-14 5mg"),
        ("at 6pm, 5mg on Mon and Thu, 2.5mg on other days", "03-10 2.5mg, 03-11 5mg, 03-12 2.5mg"),
        ("at 6pm 5mg on weekdays and 2.5mg at weekends", "03-10 5mg, 03-13 2.5mg"),
        ("5mg daily at 6pm except 2.5mg on Sundays", "03-10 5mg, 03-14 2.5mg"),
        ("daily 5mg at 8am and 1 at 8pm", "03-10 1mg, 03-11 5mg, 03-11 1mg, 03-12 5mg, 03-12 1mg"),
    ],
)
def test_amounts_may_take_turns(text, stages):
    request = read_request(f"warfarin {text}", CONTEXT)
    assert (request.task, amounts(plan_of(request), 5)) == ("warfarin", stages)


@pytest.mark.parametrize(
    "text",
    [
        "pill daily at 9pm, 3 weeks on 1 week off",
        "pill at 9pm 21 days on, 7 off",
        "pill 21 on 7 off every day at 9pm",
        "pill at 9pm for 21 days then a 7 day break, repeat",
        "pill every day at 9pm for 21 days with a week off",
        "pill at 9pm on for three weeks, off for one week",
        "pill at 9pm 3 weeks out of 4",
        "pill at 9pm days 1-21 of a 28 day cycle",
        "pill daily at 9pm for 21 days, repeat every 4 weeks",
        "3 weeks on, 1 week off, remind me about pill at 9pm",
    ],
)
def test_a_cycle_comes_round_after_its_break(text):
    request = read_request(text, CONTEXT)
    due = times(plan_of(request))
    assert request.task == "pill"
    assert [due[n] for n in (0, 20, 21, 42)] == ["03-10 21:00", "03-30 21:00", "04-07 21:00", "05-05 21:00"]


@pytest.mark.parametrize(
    ("ending", "first", "total", "last"),
    [
        ("for 2 cycles", "03-10", 42, "04-27"),
        ("for 6 weeks", "03-10", 35, "04-20"),
        ("until April 10", "03-10", 25, "04-10"),
        ("starting Monday for 1 cycle", "03-15", 21, "04-04"),
        ("I'm on day 12, for 1 cycle", "03-10", 10, "03-19"),
        ("for 2 cycles (today is day 24)", "03-15", 21, "04-04"),
    ],
)
def test_a_cycle_may_end_and_may_be_under_way(ending, first, total, last):
    plan = read(f"pill at 9pm, 21 days on, 7 off, {ending}")
    assert (times(plan)[0], plan.total, times(plan)[-1]) == (f"{first} 21:00", total, f"{last} 21:00")


def test_a_plan_with_no_time_of_day_rings_at_the_default():
    assert times(read("pill 2 days on 1 day off"), 3) == ["03-11 09:00", "03-12 09:00", "03-14 09:00"]


@pytest.mark.parametrize(
    ("text", "total"),
    [
        ("3 times a day for 5 days", 15),
        ("twice daily for a week", 14),
        ("four times a day with meals for 20 doses", 20),
        ("500mg tds for 5 days then stop", 15),
        ("three times daily for 7 days starting tomorrow morning", 21),
        ("bid x 7 days", 14),
        ("6x a day for 2 days", 12),
        ("3 times a day at 8am for 5 days", 15),
        ("500mg tds for 2 days then 250mg bd for 2 days", 10),
        ("once a day for 2 days, then twice a day for 2 days", 6),
        ("twice a day, 2 weeks on 1 week off, for 2 cycles", 56),
    ],
)
def test_so_many_times_a_day_offers_times_that_keep_the_rest(text, total):
    question = read_request(f"antibiotic {text}, nag me", CONTEXT)
    assert question.reason is Reason.WHICH_TIMES
    assert len(question.choices) in (2, 3)
    assert {(plan_of(choice).total, choice.nag) for choice in question.choices} == {(total, True)}


@pytest.mark.parametrize("answer", ["7am, 3pm and 11pm", "7am 3pm 11pm", "7, 3 and 11"])
def test_typed_times_keep_the_rest(answer):
    request = complete("antibiotic 3 times a day for 5 days, nag me", answer, CONTEXT)
    plan = plan_of(request)
    assert (request.task, request.nag, plan.total) == ("antibiotic", True, 15)
    assert times(plan, 3) == ["03-10 15:00", "03-10 23:00", "03-11 07:00"]


def test_typed_times_go_to_the_stage_that_lacks_them():
    plan = plan_of(complete("pills once a day for 1 day, then twice a day", "7am and 7pm", CONTEXT))
    assert times(plan, 3) == ["03-11 07:00", "03-12 07:00", "03-12 19:00"]


@pytest.mark.parametrize("answer", ["8am", "7am and 3pm", "6am, noon, 6pm and 11pm"])
def test_the_wrong_number_of_times_is_asked_about_again(answer):
    assert complete("antibiotic 3 times a day for 5 days", answer, CONTEXT).reason is Reason.WHICH_TIMES


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("40mg then 30mg", "then 30mg"),
        ("40mg for 3-5 days then 20mg", "then 20mg"),
        ("40mg for 3 days.25mg for 3 days, then 5mg", "25mg"),
        ("2mg/kg for 3 days then 1mg/kg for 3 days", "mg"),
        ("1 week off", "1 week off"),
        ("40mg, down by 5mg", "down by 5mg"),
        ("40mg for 3 days then halve it", "halve"),
        ("40mg for 3 days then ibuprofen 200mg for 3 days", "ibuprofen"),
        ("40mg for 3 days, then 20mg for 3 days, then as needed", "as needed"),
        ("40mg for 3 days, then 30mg, then 20mg", "needs a length"),
        ("40mg for 3 days, then 20mg for 3 days until June 1", "two ends"),
        ("40mg for 0 days, then 20mg", "stages"),
        ("100mg, down by 1mg every day to 1mg", "60 stages"),
        ("10mg, up by 5mg each week", "rises to"),
        ("10mg, down by 5mg each week to 20mg", "does not lead"),
        ("10mg, down by 1 tablet each week", "same unit"),
        ("days 1-3: 40mg, days 5-6: 20mg", "does not follow"),
        ("21 days on, 7 off, I'm on day 40", "no day 40"),
        ("21 days on, 7 off, started on March 1", "started"),
        ("3 months on 1 month off", "days or weeks"),
        ("I'm on day 12", "day 12"),
        ("5mg on odd days and 2.5mg on even days", "2.5mg"),
        ("alternating 5mg and 2.5mg, starting with 2.5mg", "2.5mg"),
    ],
)
def test_a_plan_is_never_read_in_part(text, cause):
    original = f"pills daily at 8am, {text}"
    for question in (read_request(original, CONTEXT), complete(original, "9am", CONTEXT)):
        assert isinstance(question, Question), question
        assert (question.reason, question.choices) == (Reason.BAD_PLAN, ())
        assert cause in str(question.detail)


def test_one_day_beside_a_plan_is_offered_as_its_start():
    question = read_request("on Friday at 8am pills 40mg for 3 days then 20mg for 3 days", CONTEXT)
    assert [amounts(plan_of(choice)) for choice in question.choices] == ["03-12 40mg, 03-15 20mg"]


def test_a_repeat_after_the_last_stage_is_for_all_only_if_it_is_set_apart():
    text = "pills 1mg for 2 weeks, then 2mg for 2 weeks"
    assert amounts(read(f"{text}, every Monday")) == "03-15 1mg, 03-29 2mg"
    assert read_request(f"{text} every other day", CONTEXT).reason is Reason.BAD_PLAN


def test_a_number_in_a_name_is_no_amount():
    request = read_request("omega 3 at 8am for a week, then 2 capsules", CONTEXT)
    assert (request.task, amounts(plan_of(request))) == ("omega 3", "03-11 None, 03-18 2 capsules")


def test_options_hold_for_the_whole_plan():
    text = "pills 40mg at 8am for 3 days, then 20mg for 3 days, warn me 10 minutes before, nag me"
    request = read_request(text, CONTEXT)
    assert (request.task, request.nag, request.warnings) == ("pills", True, (timedelta(minutes=10),))


@pytest.mark.parametrize(
    ("when", "task"),
    [
        ("at 8pm", "take 2 tablets"),
        ("tomorrow", "call Bo then email Al"),
        ("tomorrow", "book the hotel for 3 days then the car for 2 days"),
        ("tomorrow at 9", "add 200g flour then 100ml milk"),
        ("in 3 days", "reduce the prednisolone to 20mg"),
        ("on Friday", "book 2 weeks off"),
        ("on the 7th", "pay TDS"),
        ("every Friday", "ask for a day off"),
        ("every day at 9pm", "turn the heating down by 2 degrees"),
        ("every day at 8am", "take vitamin D 1000 IU and magnesium 200mg"),
        ("every day at 7", "stretch for 10 minutes then run for 20 minutes"),
    ],
)
def test_a_plain_request_has_no_stages(when, task):
    request = read_request(f"remind me {when} to {task}", CONTEXT)
    assert (request.task, plan_of(request).stages) == (task, ())


def test_a_plan_with_no_task_is_a_time():
    assert times(plan_of(read_time("at 9pm, 2 days on 1 off", CONTEXT)), 3)[-1] == "03-13 21:00"
    assert read_time("the pill at 9pm, 2 days on 1 off", CONTEXT) is None
    answered = complete("prednisolone", "at 8am 40mg for 3 days then 20mg", CONTEXT)
    assert (answered.task, amounts(plan_of(answered))) == ("prednisolone", "03-11 40mg, 03-14 20mg")
