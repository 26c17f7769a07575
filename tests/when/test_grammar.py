"""What a whole message is read as. Unless a test says otherwise, it is Wednesday 12 May 2027 in London."""

from dataclasses import replace
from datetime import datetime, time, timedelta
from zoneinfo import ZoneInfo

import pytest

from reminderd.when.grammar.answers import complete
from reminderd.when.grammar.parser import is_guess, read_duration, read_request, read_time
from reminderd.when.grammar.results import Context, DayTimes, Question, Reason, Request

LONDON = ZoneInfo("Europe/London")


def at(wall):
    return datetime.fromisoformat(f"2027-{wall}").replace(tzinfo=LONDON)


CONTEXT = Context(at("05-12 10:20"), LONDON, country="GB-ENG")


def shown(request, limit=3):
    """The first times, without the year where it is 2027."""
    assert isinstance(request, Request), request
    times = sorted(when for each in request.schedules for when in each.upcoming(each.first, limit))
    return ", ".join(
        f"{when.astimezone(LONDON):%Y-%m-%d %H:%M}".removeprefix("2027-") for when in times[:limit]
    )


@pytest.mark.parametrize(
    ("when", "times"),
    [
        ("in 10m", "05-12 10:30"),
        ("in 1.5 hrs", "05-12 11:50"),
        ("in 1,5 hours", "05-12 11:50"),
        ("in 1 hour and 15 minutes", "05-12 11:35"),
        ("in two and a half hours", "05-12 12:50"),
        ("2 hrs from now", "05-12 12:20"),
        ("in a fortnight", "05-26 10:20"),
        ("in 2 days at 6pm", "05-14 18:00"),
        ("at 11", "05-12 11:00"),
        ("at 7", "05-12 19:00"),
        ("at 07:00", "05-13 07:00"),
        ("at half 4", "05-12 16:30"),
        ("at 1700 hrs", "05-12 17:00"),
        ("in eighty minutes", "05-12 11:40"),
        ("at quarter to five", "05-12 16:45"),
        ("@5pm", "05-12 17:00"),
        ("at midnight", "05-13 00:00"),
        ("at 2 in the night", "05-13 02:00"),
        ("tonight", "05-12 20:00"),
        ("tomorrow", "05-13 09:00"),
        ("tomorrow at 6", "05-13 18:00"),
        ("tomorrow at 7", "05-13 07:00"),
        ("tomorrow pm", "05-13 15:00"),
        ("tomorrow night at 8", "05-13 20:00"),
        ("saturday 8.30", "05-15 08:30"),
        ("mon 0830", "05-17 08:30"),
        ("on wednesday", "05-19 09:00"),
        ("on wednesday at 6pm", "05-12 18:00"),
        ("next friday", "05-21 09:00"),
        ("a week on friday", "05-21 09:00"),
        ("a week tomorrow", "05-20 09:00"),
        ("on the evening of the 19th", "05-19 18:00"),
        ("at a quarter of five", "05-12 16:45"),
        ("monday 9am and thursday 2pm", "05-13 14:00, 05-17 09:00"),
        ("on the 1st", "06-01 09:00"),
        ("on 20/6", "06-20 09:00"),
        ("on 6/20", "06-20 09:00"),
        ("on 21.06.", "06-21 09:00"),
        ("on jan 5 at 8", "2028-01-05 08:00"),
        ("on the last friday of june", "06-25 09:00"),
        ("at 3pm EST", "05-12 20:00"),
        ("tomorrow at noon central", "05-13 18:00"),
        ("tomorrow at 6pm japan time", "05-13 10:00"),
        ("every day at 8", "05-13 08:00, 05-14 08:00, 05-15 08:00"),
        ("every mon and thu at 7pm", "05-13 19:00, 05-17 19:00, 05-20 19:00"),
        ("on weeknights at 10", "05-12 22:00, 05-13 22:00, 05-14 22:00"),
        ("sunday nights", "05-16 20:00, 05-23 20:00, 05-30 20:00"),
        ("every other friday", "05-14 09:00, 05-28 09:00, 06-11 09:00"),
        ("every 15th", "05-15 09:00, 06-15 09:00, 07-15 09:00"),
        ("monthly on the 31st", "05-31 09:00, 06-30 09:00, 07-31 09:00"),
        ("on the last workday of every month", "05-31 09:00, 06-30 09:00, 07-30 09:00"),
        ("every 8 hours", "05-12 18:20, 05-13 02:20, 05-13 10:20"),
        ("every 3 hours from 9 to 5", "05-12 12:00, 05-12 15:00, 05-13 09:00"),
        ("every day at 8 in the morning and 9 at night", "05-12 21:00, 05-13 08:00, 05-13 21:00"),
        ("every day at 7pm apart from thursdays", "05-12 19:00, 05-14 19:00, 05-15 19:00"),
        ("every monday starting may 24 except bank holidays", "05-24 09:00, 06-07 09:00, 06-14 09:00"),
        ("every morning until friday", "05-13 09:00, 05-14 09:00"),
        ("every night for 2 nights", "05-12 20:00, 05-13 20:00"),
        ("every 20 minutes until 11:10", "05-12 10:40, 05-12 11:00"),
        ("every tuesday 2 times", "05-18 09:00, 05-25 09:00"),
    ],
)
@pytest.mark.parametrize(
    "sentence", ["remind me {} to ring Ada", "{} remind me to ring Ada", "please remind me to ring Ada {}"]
)
def test_a_time_is_read_wherever_it_stands(sentence, when, times):
    request = read_request(sentence.format(when), CONTEXT)
    assert (shown(request), request.task) == (times, "ring Ada")


@pytest.mark.parametrize(
    ("before", "after", "times"),
    [
        ("tonight", "at 11", "05-12 23:00"),
        ("at 8", "tomorrow evening", "05-13 20:00"),
        ("at 5pm", "in 2 days", "05-14 17:00"),
        ("on friday", "next week", "05-21 09:00"),
        ("next week", "on tuesday", "05-18 09:00"),
        ("every evening", "at 10", "05-12 22:00, 05-13 22:00, 05-14 22:00"),
        ("every week", "on friday", "05-14 09:00, 05-21 09:00, 05-28 09:00"),
        ("every month", "on the 1st", "06-01 09:00, 07-01 09:00, 08-01 09:00"),
        ("every day at 9", "next week", "05-17 09:00, 05-18 09:00, 05-19 09:00"),
        ("every 4 hours", "from 9am to 5pm", "05-12 13:00, 05-12 17:00, 05-13 09:00"),
    ],
)
def test_a_time_is_read_on_both_sides_of_the_task(before, after, times):
    request = read_request(f"remind me {before} to call her {after}", CONTEXT)
    assert (shown(request), request.task) == (times, "call her")


@pytest.mark.parametrize(
    "task", ["set an alarm for 6", "cancel her 5pm class", "say we leave on friday", "plan next week"]
)
def test_a_second_time_belongs_to_the_task(task):
    request = read_request(f"remind me tonight to {task}", CONTEXT)
    assert (shown(request), request.task) == ("05-12 20:00", task)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("tmrw 5pm", "tomorrow 5pm"),
        ("2MORO 5pm", "tomorrow 5pm"),
        ("thrusday evning", "thursday evening"),
        ("saterday at 3", "saturday at 3"),
        ("apirl 3 at 5pm", "april 3 at 5pm"),
        ("in 20mintues", "in 20 minutes"),
        ("dialy at 9pm", "daily at 9pm"),
        ("evry nite", "every night"),
    ],
)
def test_slips_and_shorthand_are_read(typed, meant):
    request = read_request(f"{typed} ring Ada", CONTEXT)
    assert isinstance(request, Request)
    assert request == read_request(f"{meant} ring Ada", CONTEXT)


@pytest.mark.parametrize(
    "task",
    [
        "buy 12 eggs",
        "take 1/2 tablet",
        "give 7.5 ml of syrup",
        "pay £14.30 to Dan",
        "call (212) 555-0148",
        "open https://example.org/2027/05/12?at=9am",
        'rent "The Day After Tomorrow"',
        "email April about the lease",
        "call Dawn",
        "book the frday class",
        "order a sundae",
        "book the 9:40 train",
        "go for a 20 min walk",
        "send the meeting minutes",
        "prepare the 1:1",
        "İzmir'e 💊 götür",
    ],
)
@pytest.mark.parametrize("sentence", ["remind me tomorrow at 3pm to {}", "{} tomorrow at 3pm"])
def test_the_task_keeps_its_own_characters(sentence, task):
    request = read_request(sentence.format(task), CONTEXT)
    assert (shown(request), request.task) == ("05-13 15:00", task)


@pytest.mark.parametrize(
    ("text", "reason", "choices"),
    [
        ("remind me to ring Ada", Reason.NO_TIME, []),
        ("ring Ada next week", Reason.NO_TIME, []),
        ("ring Ada today at 9am", Reason.PAST, ["05-13 09:00"]),
        ("ring Ada on 30 february", Reason.NO_SUCH_DATE, []),
        ("ring Ada on 07/08", Reason.AMBIGUOUS, ["07-08 09:00", "08-07 09:00"]),
        ("ring Ada on monday 18 may", Reason.WEEKDAY_MISMATCH, ["05-18 09:00", "05-17 09:00"]),
        ("ring Ada friday at midnight", Reason.AMBIGUOUS, ["05-14 00:00", "05-15 00:00"]),
        ("ring Ada tomorrow at 5pm in Sydney", Reason.AMBIGUOUS, ["05-13 08:00", "05-13 17:00"]),
        ("dinner tomorrow at 7", Reason.AMBIGUOUS, ["05-13 19:00", "05-13 07:00"]),
        ("set an alarm for 6 tomorrow", Reason.AMBIGUOUS, ["05-13 06:00", "05-13 18:00"]),
        ("tomorrow do exercises 13-15", Reason.UNCLEAR, ["05-13 09:00", "05-13 13:00"]),
        ("ring Ada every 10 seconds", Reason.BAD_REPEAT, []),
        ("ring Ada every 0 days", Reason.BAD_REPEAT, []),
        ("ring Ada daily for 99999 years", Reason.BAD_REPEAT, []),
        ("ring Ada every 3 days after I last did it 4 times", Reason.BAD_REPEAT, []),
    ],
)
def test_a_question_gives_its_reason_and_readings(text, reason, choices):
    question = read_request(text, CONTEXT)
    assert (question.reason, [shown(each) for each in question.choices]) == (reason, choices)


@pytest.mark.parametrize(
    "text",
    [
        "ring Ada at 3pm or 4pm",
        "ring Ada tomorrow at 5 no wait 6",
        "ring Ada tomorrow after lunch",
        "ring Ada tomorrow late afternoon",
        "ring Ada tomorrow about 5",
        "ring Ada friday week",
        "ring Ada friday after next",
        "tomoorow 5pm ring Ada",
        "tomorrow at 8 om ring Ada",
        "23.6 at 3pm ring Ada",
        "23 june '28 ring Ada",
        "in an hr and 15 ring Ada",
        "M/W/F at 7am ring Ada",
        "from now on remind me at 9pm to ring Ada",
        "ring Ada 3 days in a row at 5pm",
        "ring Ada twice a week",
        "ring Ada every 5th friday",
        "every hour at half past ring Ada",
        "every 2 hours overnight ring Ada",
        "every day at 8pm ring Ada until christmas",
        "every day at 8pm ring Ada for a few days",
        "every day at 8pm ring Ada, stop on friday",
        "every day at 8pm after monday ring Ada",
        "at 5 ring Ada, at 6 ring Al",
        "monday gym tuesday swim",
        "remind me on the 3rd to ring Ada in july",
        "Montag 15:00 Zahnarzt",
        "завтра в 15:00 позвонить врачу",
        "don't remind me tomorrow",
        "my flight landed at 6",
        "whats on tomorrow",
        "tomorrow " * 30,
        "1 " * 2000,
    ],
    ids=lambda text: text[:50],
)
def test_half_a_time_is_never_set(text):
    assert isinstance(read_request(text, CONTEXT), Question)


@pytest.mark.parametrize("text", ["", "thanks!", "good morning", "buy 12 eggs", "https://example.org/5pm"])
def test_a_message_with_no_time_and_no_request_is_not_read(text):
    assert read_request(text, CONTEXT) is None


def test_tomorrow_in_the_small_hours_offers_both_days():
    question = read_request("tomorrow at 10 ring Ada", replace(CONTEXT, now=at("05-12 01:30")))
    assert [shown(each) for each in question.choices] == ["05-12 10:00", "05-13 10:00"]


def test_holidays_need_a_country():
    question = read_request("ring Ada every day except holidays", replace(CONTEXT, country=None))
    assert question.reason is Reason.NO_COUNTRY


def test_the_users_own_default_times_apply():
    context = replace(CONTEXT, times=DayTimes(evening=time(19, 30), day=time(7)))
    assert shown(read_request("ring Ada tomorrow", context)) == "05-13 07:00"
    assert shown(read_request("ring Ada tomorrow evening", context)) == "05-13 19:30"


@pytest.mark.parametrize(
    ("text", "rule"),
    [
        ("set a daily reminder for 8pm to journal", "FREQ=DAILY"),
        ("pills at 8am and 8pm daily for 7 days", "FREQ=DAILY;BYHOUR=8,20;BYMINUTE=0;COUNT=14"),
        ("pills every day until may 20", "FREQ=DAILY;UNTIL=20270520T235959"),
        ("pills every day through june 20", "FREQ=DAILY;UNTIL=20270620T235959"),
        ("pills every day through june", "FREQ=DAILY;UNTIL=20270630T235959"),
        ("pills every day through next month", "FREQ=DAILY;UNTIL=20270630T235959"),
        ("pills every day through next week", "FREQ=DAILY;UNTIL=20270523T235959"),
        ("pills every day from friday through next week", "FREQ=DAILY;UNTIL=20270523T235959"),
        ("pills daily for 900 weeks", "FREQ=DAILY;UNTIL=20440811T085959"),
        ("water the fern 5 days after I last did it", "FREQ=DAILY;INTERVAL=5;X-FROM=DONE"),
        (
            "pills every 6 hours after the last dose for 2 days",
            "FREQ=HOURLY;INTERVAL=6;X-FROM=DONE;UNTIL=20270514T161959",
        ),
    ],
)
def test_a_repeat_becomes_one_rule(text, rule):
    assert [each.rule for each in read_request(text, CONTEXT).schedules] == [rule]


def test_only_a_named_zone_is_marked_as_named():
    [named] = read_request("ring Ada at 9am Tokyo time", CONTEXT).schedules
    [local] = read_request("ring Ada at 9am", CONTEXT).schedules
    assert (named.zone.key, named.zone_named, local.zone_named) == ("Asia/Tokyo", True, False)


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("nag me at 8pm to ring Ada", {"nag": True}),
        ("remind me at 8pm to ring Ada and keep nagging until I do", {"nag": True}),
        (
            "at 8pm ring Ada, nag me every 5 min until done",
            {"nag": True, "nag_every": timedelta(minutes=5)},
        ),
        ("ring Ada at 8pm, give me a heads up an hour before", {"warnings": (timedelta(hours=1),)}),
        (
            "ring Ada at 8pm, warn me 2 hours and 10 min before",
            {"warnings": (timedelta(hours=2), timedelta(minutes=10))},
        ),
        ("remind me privately at 8pm to ring Ada", {"private": True}),
        ("remind @tom_k at 8pm to ring Ada", {"mention": "@tom_k"}),
    ],
)
def test_options_are_read_apart_from_the_time(text, options):
    assert read_request(text, CONTEXT) == replace(read_request("ring Ada at 8pm", CONTEXT), **options)


@pytest.mark.parametrize(
    ("text", "keep", "times"),
    [
        ("5", None, "05-12 17:00"),
        ("20 min", None, "05-12 10:40"),
        ("for an hour please", None, "05-12 11:20"),
        ("friday", None, "05-14 09:00"),
        ("friday", "05-20 16:45", "05-14 16:45"),
        ("3pm", "05-20 16:45", "05-20 15:00"),
        ("3pm", "05-11 16:45", "05-12 15:00"),
        ("every week", "05-20 16:45", "05-20 16:45, 05-27 16:45, 06-03 16:45"),
    ],
)
def test_a_bare_time_keeps_what_it_leaves_out(text, keep, times):
    assert shown(read_time(text, CONTEXT, keep=keep and at(keep))) == times


def test_a_bare_hour_for_an_evening_reminder_offers_both_halves_of_the_day():
    question = read_time("8", CONTEXT, keep=at("05-20 19:00"))
    assert [shown(each) for each in question.choices] == ["05-20 08:00", "05-20 20:00"]


@pytest.mark.parametrize("text", ["", "ring Ada at 5pm", "remind me at 5pm", "ok", "5pm " * 60])
def test_anything_more_than_a_time_is_not_a_bare_time(text):
    assert read_time(text, CONTEXT) is None


@pytest.mark.parametrize(
    ("text", "length"),
    [
        ("20 min", timedelta(minutes=20)),
        ("in an hour", timedelta(hours=1)),
        ("1h30", timedelta(minutes=90)),
        ("for 2 days", timedelta(days=2)),
        ("a month", timedelta(days=30)),
        ("0 min", None),
        ("5pm", None),
        ("in 2 days at 5pm", None),
        ("a 20 min walk", None),
    ],
)
def test_durations(text, length):
    assert read_duration(text) == length


@pytest.mark.parametrize(
    ("original", "answer", "times"),
    [
        ("remind me to ring Ada", "5pm", "05-12 17:00"),
        ("remind me to ring Ada", "in 20 min", "05-12 10:40"),
        ("ring Ada today at 9am", "4pm", "05-12 16:00"),
        ("ring Ada today at 9am", "tomorrow", "05-13 09:00"),
        ("ring Ada next week", "tuesday", "05-18 09:00"),
        ("ring Ada on 07/08 at 3pm", "7 august", "08-07 15:00"),
        ("ring Ada yesterday at 5pm", "6pm", "05-12 18:00"),
        ("ring Ada twice a day", "9am and 9pm", "05-12 21:00, 05-13 09:00, 05-13 21:00"),
    ],
)
def test_an_answer_completes_the_request(original, answer, times):
    request = complete(original, answer, CONTEXT)
    assert (shown(request), request.task) == (times, "ring Ada")


def test_a_message_in_another_language_keeps_its_text_when_answered():
    request = complete("позвонить врачу", "tomorrow 5pm", CONTEXT)
    assert (shown(request), request.task) == ("05-13 17:00", "позвонить врачу")


def test_an_answer_that_leaves_words_unread_is_asked_about_again():
    assert complete("ring Ada on my birthday", "5pm", CONTEXT).reason is Reason.UNCLEAR


def test_a_new_request_is_not_an_answer():
    assert complete("remind me to ring Ada", "buy milk at 5pm", CONTEXT) is None


@pytest.mark.parametrize(
    ("text", "task", "times"),
    [
        ("Could you create a new reminder for me to ring Ada at 9pm?", "ring Ada", "05-12 21:00"),
        ("I must ring Ada; can you remind me on Friday?", "I must ring Ada", "05-14 09:00"),
        ("add a reminder about the boiler for friday", "the boiler", "05-14 09:00"),
        ("put lunch with Bo on my calendar for tomorrow at noon", "lunch with Bo", "05-13 12:00"),
        ("start a 25-minute timer", "Timer", "05-12 10:45"),
        ("make an egg timer for four minutes", "egg", "05-12 10:24"),
        ("I'd like an alarm for 6:40am on Saturday", "Alarm", "05-15 06:40"),
        ("remind me at 9pm to set the alarm", "set the alarm", "05-12 21:00"),
        ("test the smoke alarm on friday", "test the smoke alarm", "05-14 09:00"),
        ("remind me tomorrow to book a table for 8pm", "book a table for 8pm", "05-13 09:00"),
        ("remind me friday at 7am to pack for next week's trip", "pack for next week's trip", "05-14 07:00"),
        ("lunch at Tomo on friday", "lunch at Tomo", "05-14 09:00"),
        ("bins on every Monday", "bins", "05-17 09:00, 05-24 09:00, 05-31 09:00"),
        ("pills every day for 8pm", "pills", "05-12 20:00, 05-13 20:00, 05-14 20:00"),
        ("drops 8am 2pm 8pm daily", "drops", "05-12 14:00, 05-12 20:00, 05-13 08:00"),
    ],
)
def test_the_words_that_ask_are_no_part_of_the_task(text, task, times):
    request = read_request(text, CONTEXT)
    assert (shown(request), request.task) == (times, task)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("ring Ada at 8pm if I don't forget", Reason.CONDITION),
        ("shut the gate every day at dusk", Reason.CONDITION),
        ("remind me tomorrow to ring Ada when I get home", Reason.CONDITION),
        ("pills daily at 8am and at bedtime", Reason.OWN_TIMES),
        ("21 August um 3 Uhr Zahnarzt", Reason.UNCLEAR),
        ("drops 7 11 3 every day", Reason.UNCLEAR),
        ("set a recurring alarm for 7am", Reason.UNCLEAR),
    ],
)
def test_a_rule_that_would_be_left_in_the_task_gets_a_question(text, reason):
    assert read_request(text, CONTEXT).reason is reason


def test_a_date_of_birth_is_offered_as_a_yearly_repeat():
    yearly, once = read_request("Tom's birthday 3 june 1990", CONTEXT).choices
    assert (shown(yearly, 2), shown(once)) == ("06-03 09:00, 2028-06-03 09:00", "06-03 09:00")


@pytest.mark.parametrize(
    ("home", "initials", "meant"),
    [
        ("Asia/Shanghai", "CST", "Asia/Shanghai"),
        ("Australia/Sydney", "EST", "Australia/Sydney"),
        ("Asia/Dhaka", "BST", "Asia/Dhaka"),
        ("Asia/Kolkata", "IST", "Asia/Kolkata"),
        ("Europe/Paris", "CST", "America/Chicago"),
    ],
)
def test_initials_mean_the_users_own_zone_where_it_has_them(home, initials, meant):
    request = read_request(f"ring Ada on friday at 9am {initials}", replace(CONTEXT, zone=ZoneInfo(home)))
    assert (request.task, request.schedules[0].zone.key) == ("ring Ada", meant)


WITH_BEDTIME = replace(CONTEXT, times=DayTimes(bedtime=time(22, 30)))


@pytest.mark.parametrize("task", ["confirm the 5pm BST call", 'buy "Stories at Bedtime"'])
def test_a_task_keeps_the_users_own_terms_as_they_were_typed(task):
    assert read_request(f"remind me tomorrow at 9am to {task}", WITH_BEDTIME).task == task
    assert complete(f"remind me to {task}", "tomorrow at 9am", WITH_BEDTIME).task == task


def test_a_stage_at_bedtime_is_no_guess_once_bedtime_is_known():
    taper = "prednisolone daily 10mg at 8am for 3 days, then 5mg at bedtime for 3 days"
    assert not is_guess(taper, WITH_BEDTIME)
