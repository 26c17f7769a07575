"""Stretches of time and the clock times of settings. It is Wednesday 10 March 2027, 14:00, in London."""

from dataclasses import replace
from datetime import datetime, time, timedelta
from zoneinfo import ZoneInfo

import pytest

from reminderd.when.errors import TimeError
from reminderd.when.grammar.parser import read_clock, read_clock_range, read_clocks, read_duration, read_span
from reminderd.when.grammar.results import Context

LONDON = ZoneInfo("Europe/London")


def wall(text):
    return datetime.fromisoformat(text if text.startswith("20") else f"2027-{text}")


def said_at(text):
    return Context(wall(text).replace(tzinfo=LONDON), LONDON)


CONTEXT = said_at("03-10 14:00")


@pytest.mark.parametrize(
    ("text", "start", "end"),
    [
        ("today", "03-10", "03-11"),
        ("tmrw", "03-11", "03-12"),
        ("Wednesday", "03-10", "03-11"),
        ("on Friday", "03-12", "03-13"),
        ("sat", "03-13", "03-14"),
        ("this Friday", "03-12", "03-13"),
        ("next Friday", "03-19", "03-20"),
        ("Friday next week", "03-19", "03-20"),
        ("March 13", "03-13", "03-14"),
        ("March 9", "2028-03-09", "2028-03-10"),
        ("the 13th", "03-13", "03-14"),
        ("on 13", "03-13", "03-14"),
        ("on 13 March", "03-13", "03-14"),
        ("on the 13th of March", "03-13", "03-14"),
        ("on Friday 12", "03-12", "03-13"),
        ("Friday 12 March", "03-12", "03-13"),
        ("13/3", "03-13", "03-14"),
        ("2027-04-03", "04-03", "04-04"),
        ("tonight", "03-10 17:00", "03-11"),
        ("Friday morning", "03-12", "03-12 12:00"),
        ("tomorrow afternoon", "03-11 12:00", "03-11 17:00"),
        ("this evening", "03-10 17:00", "03-11"),
        ("Friday at 8pm", "03-12 20:00", "03-12 20:01"),
        ("this week", "03-08", "03-15"),
        ("the rest of the week", "03-08", "03-15"),
        ("next week", "03-15", "03-22"),
        ("this weekend", "03-13", "03-15"),
        ("next weekend", "03-20", "03-22"),
        ("this month", "03-01", "04-01"),
        ("next month", "04-01", "05-01"),
        ("in April", "04-01", "05-01"),
        ("from March 12 to March 13", "03-12", "03-14"),
        ("March 12-20", "03-12", "03-21"),
        ("March 8-13", "03-08", "03-14"),
        ("12 to 20 March", "03-12", "03-21"),
        ("10 to 20 April", "04-10", "04-21"),
        ("12-20 March", "03-12", "03-21"),
        ("from the 12th to the 20th of April", "04-12", "04-21"),
        ("from the 28th to the 3rd", "03-28", "04-04"),
        ("Dec 28 to Jan 3", "12-28", "2028-01-04"),
        ("March 12 to March 20 2028", "2028-03-12", "2028-03-21"),
        ("Monday through Wednesday", "03-15", "03-18"),
        ("mon-fri", "03-15", "03-20"),
        ("between Friday and Monday", "03-12", "03-16"),
        ("between 12 and 20 March", "03-12", "03-21"),
        ("from Friday 6pm to Monday at 9", "03-12 18:00", "03-15 09:00"),
        ("Friday from 2pm to 5pm", "03-12 14:00", "03-12 17:00"),
        ("from 9am to 11am", "03-11 09:00", "03-11 11:00"),
        ("from Monday for 2 weeks", "03-15", "03-29"),
        ("for 2 weeks from Monday", "03-15", "03-29"),
        ("for a week starting tomorrow", "03-11", "03-18"),
        ("the next 3 days", "03-10 14:00", "03-13 14:00"),
        ("for 10 days", "03-10 14:00", "03-20 14:00"),
        ("for 2 hours", "03-10 14:00", "03-10 16:00"),
        ("until 9am", "03-10 14:00", "03-11 09:00"),
        ("until the end of the month", "03-10 14:00", "04-01"),
        ("until Friday inclusive", "03-10 14:00", "03-13"),
    ],
)
def test_a_stretch_includes_all_of_its_last_day_and_resumes_after_it(text, start, end):
    span = read_span(text, CONTEXT)
    assert (span.start, span.end, span.resumes) == (wall(start), wall(end), wall(end))


@pytest.mark.parametrize(
    ("text", "start", "end", "resumes"),
    [
        ("from Thursday until Saturday", "03-11", "03-14", "03-13"),
        ("until Friday", "03-10 14:00", "03-13", "03-12"),
        ("until Wednesday", "03-10 14:00", "03-18", "03-17"),
        ("till tomorrow evening", "03-10 14:00", "03-12", "03-11 17:00"),
        ("from now until 1 April", "03-10 14:00", "04-02", "04-01"),
        ("until April", "03-10 14:00", "05-01", "04-01"),
        ("until next week", "03-10 14:00", "03-22", "03-15"),
        ("until 1 January 2070", "03-10 14:00", "2070-01-02", "2070-01-01"),
    ],
)
def test_until_resumes_as_its_last_day_begins(text, start, end, resumes):
    span = read_span(text, CONTEXT)
    assert (span.start, span.end, span.resumes) == (wall(start), wall(end), wall(resumes))


@pytest.mark.parametrize(
    ("now", "text", "end"),
    [
        ("03-27 23:00", "for 3 hours", "03-28 03:00"),
        ("10-30 23:00", "for 4 hours", "10-31 02:00"),
        ("03-27 23:00", "for 1 day", "03-28 23:00"),
        ("10-30 23:00", "for 1 day", "10-31 23:00"),
    ],
)
def test_hours_are_elapsed_and_days_keep_the_clock_when_it_changes(now, text, end):
    assert read_span(text, said_at(now)).end == wall(end)


@pytest.mark.parametrize(
    "text",
    [
        *("", "5pm", "at 5", "13", "12-20", "10 to 7", "April", "the gym", "gym on Friday", "Friday gym"),
        *("every Friday", "Fridays", "daily", "Monday and Friday", "from Monday", "in 3 hours", "to Friday"),
    ],
)
def test_other_words_are_no_stretch(text):
    assert read_span(text, CONTEXT) is None


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("03/04", "two ways"),
        ("until 03/04", "two ways"),
        ("February 30", "not on the calendar"),
        ("Monday 12 March", "weekday"),
        ("March 20-12", "before it starts"),
        ("from March 20 to March 12", "before it starts"),
        ("from Friday until tomorrow", "before it starts"),
        ("until 1 March 2027", "before it starts"),
        ("for 99999 years", "not on the calendar"),
    ],
)
def test_a_stretch_that_cannot_be_placed_is_refused_with_its_cause(text, cause):
    with pytest.raises(TimeError, match=cause):
        read_span(text, CONTEXT)


def test_tomorrow_is_refused_in_the_small_hours():
    with pytest.raises(TimeError, match="which day"):
        read_span("tomorrow", replace(CONTEXT, now=CONTEXT.now.replace(hour=1)))


@pytest.mark.parametrize(
    ("text", "part", "clock"),
    [
        ("7", "", "07:00"),
        ("6", "morning", "06:00"),
        ("7", "evening", "19:00"),
        ("07:00", "evening", "07:00"),
        ("12", "afternoon", "12:00"),
        ("12", "night", "00:00"),
        ("1", "night", "01:00"),
        ("10:30", "night", "22:30"),
        ("noon", "night", "12:00"),
        ("midnight", "", "00:00"),
        ("7.30", "", "07:30"),
        ("7:30pm", "morning", "19:30"),
        ("quarter to 8", "evening", "19:45"),
        ("25", "", None),
        ("7:75", "", None),
        ("Friday", "", None),
        ("7 and 8", "", None),
    ],
)
def test_a_setting_s_clock_time_falls_in_its_part_of_the_day(text, part, clock):
    assert read_clock(text, part) == (clock and time.fromisoformat(clock))


@pytest.mark.parametrize(
    ("text", "clocks"),
    [
        ("22:00-07:00", "22:00 07:00"),
        ("22:00 – 11:00", "22:00 11:00"),
        ("22-7", "22:00 07:00"),
        ("10 to 7", "22:00 07:00"),
        ("12 to 7", "00:00 07:00"),
        ("1 to 6", "01:00 06:00"),
        ("10pm until 7am", "22:00 07:00"),
        ("10.30-6.30", "22:30 06:30"),
        ("1 to 3pm", "13:00 15:00"),
        ("1pm to 3", "13:00 15:00"),
        ("9 to 5pm", "09:00 17:00"),
        ("7:00-22:00", "07:00 22:00"),
        ("10pm", ""),
    ],
)
def test_quiet_hours_run_through_the_night_unless_they_say_otherwise(text, clocks):
    assert read_clock_range(text) == (tuple(map(time.fromisoformat, clocks.split())) or None)


@pytest.mark.parametrize(
    ("text", "clocks"),
    [
        ("9am and 9pm", "09:00 21:00"),
        ("8, 2pm and 8:30pm", "08:00 14:00 20:30"),
        ("morning and evening", "09:00 18:00"),
        ("8am and quarter to 12am", "08:00 23:45"),
        ("9am", ""),
        ("9pm and 8", ""),
        ("9am and 9pm tomorrow", ""),
    ],
)
def test_a_list_of_times_has_at_least_two_and_nothing_else(text, clocks):
    assert read_clocks(text, CONTEXT) == (tuple(map(time.fromisoformat, clocks.split())) or None)


@pytest.mark.parametrize(
    ("text", "hours"), [("the day", 24), ("a day", 24), ("day", 24), ("half an hour", 0.5), ("2h", 2)]
)
def test_a_length_needs_no_number(text, hours):
    assert read_duration(text) == timedelta(hours=hours)
