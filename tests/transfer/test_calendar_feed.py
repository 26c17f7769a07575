"""The exported calendar, expanded by another library, has exactly the times that will ring."""

import random
import re
from collections import Counter
from datetime import UTC, datetime, timedelta
from io import StringIO
from itertools import takewhile
from zoneinfo import ZoneInfo

import pytest
import recurring_ical_events
from dateutil.tz import tzical
from icalendar import Calendar

from reminderd.store import reminders
from reminderd.transfer.calendar_export import export_calendar
from reminderd.transfer.calendar_zones import time_zone
from reminderd.views.outlook import coming
from reminderd.when.amounts import with_amount
from tests.transfer.calendars import load

YEAR = timedelta(days=366)
ZONES = [
    "Europe/Berlin",
    "America/New_York",
    "Australia/Lord_Howe",
    "Asia/Kolkata",
    "America/Santiago",
    "UTC",
]
WORKDAYS = "BYDAY=MO,TU,WE,TH,FR"
RULES = [
    "DAILY",
    "DAILY;BYHOUR=8,20;BYMINUTE=0",
    "DAILY;BYHOUR=2,3;BYMINUTE=30",
    "DAILY;INTERVAL=3;BYHOUR=8,21;BYMINUTE=0,30;BYSETPOS=1,4",
    f"DAILY;INTERVAL=3;{WORKDAYS};X-STEP=BYDAY",
    f"DAILY;INTERVAL=2;{WORKDAYS};X-STEP=BYDAY;X-HOLIDAYS=GB-ENG",
    "DAILY;BYMONTH=6",
    "HOURLY;INTERVAL=8",
    "HOURLY;INTERVAL=36",
    "HOURLY;INTERVAL=5;BYDAY=SU",
    "MINUTELY;INTERVAL=100;BYHOUR=9,10,11,12;BYDAY=SA",
    "WEEKLY;INTERVAL=2;BYDAY=SU,TU;WKST=SU",
    f"WEEKLY;{WORKDAYS};X-HOLIDAYS=DE-BY",
    "MONTHLY;BYMONTHDAY=1,15;BYHOUR=9,21",
    "MONTHLY;BYMONTHDAY=31",
    "MONTHLY;BYMONTHDAY=30",
    "MONTHLY;INTERVAL=2;BYMONTHDAY=29",
    "MONTHLY;BYMONTHDAY=10,31",
    "MONTHLY;BYMONTHDAY=-2",
    "MONTHLY;BYDAY=2TU,-1FR",
    "MONTHLY;BYDAY=5FR",
    f"MONTHLY;{WORKDAYS};BYSETPOS=-1",
    f"MONTHLY;{WORKDAYS};BYSETPOS=1;X-HOLIDAYS=US",
    "YEARLY;BYMONTH=2;BYMONTHDAY=29",
    "YEARLY;BYMONTH=5,11;BYDAY=1MO",
    "DAILY;INTERVAL=4;X-FROM=DONE",
]
PLANS = [
    ["--stage=5d 40 mg", "--stage=9d 20 mg", "--stage=10 mg"],
    ["--stage=3d 4 mg", "--stage=30d 2 mg FREQ=DAILY;INTERVAL=2"],
    ["--stage=21d", "--stage=7d off", "--cycle"],
    ["--stage=1d 5 mg", "--stage=2d 3 mg", "--cycle"],
]
# Outlook's templates, which the other apps keep too.
DAY = "(MO|TU|WE|TH|FR|SA|SU)"
IN_MONTH = rf"(BYMONTHDAY=(-1|\d+)|BYDAY=(-1|[1-4]){DAY}|BYDAY={DAY}(,{DAY})*;BYSETPOS=(-1|[1-4]))"
KEPT = rf"FREQ=(DAILY|WEEKLY;BYDAY={DAY}(,{DAY})*;WKST=MO|(MONTHLY|YEARLY);{IN_MONTH})"


def expanded(data, start, end):
    calendar = Calendar.from_ical(data)
    assert not calendar.get_missing_tzids() - {"UTC"}
    assert len({event["UID"] for event in calendar.events}) == len(calendar.events)
    for event in calendar.events:
        rule = event["RRULE"].to_ical().decode() if "RRULE" in event else "FREQ=DAILY"
        assert re.fullmatch(KEPT, re.sub(r";(UNTIL|INTERVAL|BYMONTH)=\w+", "", rule)) and "RDATE" not in event
    events = recurring_ical_events.of(calendar).between(start - timedelta(days=1), end + timedelta(days=1))
    found = ((event.start.astimezone(UTC), str(event["SUMMARY"])) for event in events)
    return Counter(each for each in found if start < each[0] <= end)


def will_ring(cli, end):
    with cli.actor() as actor:
        return Counter(
            (ring.at, with_amount(job.text, ring.amount))
            for job in reminders.in_chat(actor.session, actor.chat.id)
            for ring in takewhile(lambda ring: ring.at <= end, coming(actor, job, 1200))
        )


def change_at_random(cli, number, chance):
    start = cli.now + timedelta(days=chance.randrange(1, 50), hours=chance.randrange(24))
    since, until = (f"{at:%FT%R}" for at in (start, start + timedelta(days=chance.randrange(1, 40))))
    first = datetime.fromisoformat(cli.job(number)["next_at"])
    changes = [
        ["skip", number, "--from", first.isoformat(), "--until", (first + timedelta(days=3)).isoformat()],
        ["amount", number, "7 mg", "--from", since],
        ["skip", number],
        chance.choice(
            [
                ["move", number, "--once", "--at", f"{cli.now + timedelta(hours=3):%FT%R}Z"],
                ["pause", number, "--until", until],
            ]
        ),
    ]
    for change in changes:
        if chance.random() < 0.3:
            cli("jobs", *change)


@pytest.mark.parametrize("seed", range(len(RULES) + 2 * len(PLANS)))
def test_a_year_of_any_plan_is_the_same_in_another_library(cli, seed):
    chance = random.Random(seed)
    is_staged = seed >= len(RULES)
    rule = chance.choice(RULES[:2]) if is_staged else RULES[seed]
    ends = ["", "", ";UNTIL=20271120T000000"] + [";COUNT=40"] * ("X-FROM" not in rule and not is_staged)
    ends = [""] if "YEARLY" in rule else ends
    clock = chance.choice(["00:00", "02:30", "08:00", "20:00"])
    options = ["--repeat", f"FREQ={rule}{chance.choice(ends)}", *PLANS[seed % len(PLANS)] * is_staged]
    zone = ["--tz", chance.choice(ZONES)] * chance.randrange(2)
    number = cli.add("pred 5 mg", f"2027-03-{chance.randrange(3, 28):02}T{clock}", *options, *zone)
    change_at_random(cli, number, chance)
    if not zone and chance.randrange(2):
        cli("users", "trip", 1001, "Tokyo", "--from", "2027-04-01", "--to", "2027-04-09")
    exported = cli("export", "--format", "ics").out
    end = cli.now + YEAR * (3 if "YEARLY" in rule else 1)
    assert expanded(exported, cli.now, end) == will_ring(cli, end) != {}
    before = cli.jobs()
    assert "Added nothing" in load(cli, exported.encode(), "--update") and cli.jobs() == before


def test_the_calendar_has_what_then_rings(bot):
    bot.wait("2026-10-27 12:00")
    for words in (
        "insulin every day at 8am and 8pm",
        "drops every 8 hours for 7 days",
        "bins every day at 7pm",
        "move today's bins to 8pm",
        "pause bins until Friday",
        "plants every Tuesday at 5pm",
        "move today's plants to 6pm",
        "pause plants until Friday",
        "vet tomorrow at 3pm",
        "pause vet until Friday",
        "I'm in London from Oct 30 to Nov 2",
    ):
        assert "Undo" in bot.say(words).buttons, words
    with bot.database.reading() as session:
        exported = b"".join(export_calendar(session, bot.clock.now, pytest.fail))
    start, rang = bot.clock.now, Counter()
    for ring in bot.wait(days=8):
        names = re.findall("insulin|drops|bins|plants|vet", ring.original) if "⏰" in ring.original else []
        rang.update((datetime.fromtimestamp(ring.date, UTC), name) for name in set(names))
    assert expanded(exported, start, bot.clock.now) == rang
    assert b"X-WR-CALNAME:Reminders" in exported and b"REFRESH-INTERVAL" in exported


def test_amounts_by_time_of_day_are_one_event_each(bot):
    bot.say("metformin 2 tablets at 8am and 1 tablet at 8pm every day")
    with bot.database.reading() as session:
        events = Calendar.from_ical(b"".join(export_calendar(session, bot.clock.now, pytest.fail))).events
    assert sorted((event.start.hour, event["SUMMARY"], event["RRULE"].to_ical()) for event in events) == [
        (8, "metformin 2 tablets", b"FREQ=DAILY"),
        (20, "metformin 1 tablet", b"FREQ=DAILY"),
    ]


@pytest.mark.parametrize("name", [*ZONES[:-1], "Europe/Dublin", "Africa/Casablanca", "Asia/Jerusalem"])
def test_a_zone_is_given_by_rules_that_have_its_offsets(name):
    written = time_zone(ZoneInfo(name), 2027).to_ical().decode()
    theirs = tzical(StringIO(written)).get()
    noons = [datetime(2027, 1, 1, 12) + timedelta(days=n) for n in range(800)]
    assert list(map(theirs.utcoffset, noons)) == list(map(ZoneInfo(name).utcoffset, noons))
    assert "RDATE" not in written
    assert name != "Europe/Berlin" or written.count("BYDAY=-1SU") == 2


@pytest.mark.parametrize("new_uids", [False, True])
def test_ones_own_calendar_doubles_no_medicine_even_with_new_uids(bot, new_uids):
    for words in (
        "insulin 10 units at 8am and 8pm daily",
        "pred 40mg for 3 days then 20mg for 3 days at 9am",
    ):
        bot.say(words)
    before, data = bot.due(), bot.say("/export calendar").file.content
    data = data.replace(b"\nUID:", b"\nUID:app-") if new_uids else data
    assert "Imported before: 4" in bot.say(document=("a.ics", "text/calendar", data)).text
    assert bot.due() == before


def test_a_calendar_with_other_times_of_a_medicine_waits_for_confirm(bot):
    bot.say("insulin 10 units at 8am daily")
    data = bot.say("/export calendar").file.content.replace(b"\nUID:", b"\nUID:app-")
    bot.say("move insulin to 9am every day")
    question = bot.say(document=("a.ics", "text/calendar", data))
    assert "set already" in question.text and "Confirm" in question.buttons and len(bot.rows()) == 1


@pytest.mark.parametrize("host", ["0.0.0.0", "::"])
def test_no_link_is_made_to_the_address_that_means_every_address(bot, host):
    assert "REMINDERD_PUBLIC_URL" in bot.restart(http=(host, 8080)).say("/calendar").text
    assert "https://example.org/" in bot.restart(public_url="https://example.org").say("/calendar").text
