from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from reminderd.text.language import Translator
from reminderd.views.rules import describe_rule
from reminderd.when.schedule import Schedule

ZONE = ZoneInfo("America/New_York")
WEEKDAYS = "BYDAY=MO,TU,WE,TH,FR"
OFFICE = "BYHOUR=9,10,11,12,13,14,15,16,17"


def words(rule):
    schedule = Schedule.checked(datetime(2026, 3, 10, 9), ZONE, f"FREQ={rule}")
    return describe_rule(schedule, Translator(language="en", zone=ZONE, hours=24))


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ("DAILY", "every day at 09:00"),
        ("DAILY;INTERVAL=3", "every 3 days at 09:00"),
        ("DAILY;BYHOUR=9,20;BYMINUTE=0,30;BYSETPOS=1,4", "every day at 09:00 and 20:30"),
        (f"DAILY;{OFFICE}", "every day, every hour from 09:00 to 17:00"),
        ("WEEKLY", "every Tuesday at 09:00"),
        (f"WEEKLY;{WEEKDAYS};BYHOUR=8;BYMINUTE=13", "every weekday at 08:13"),
        ("WEEKLY;INTERVAL=2;BYDAY=TH,MO", "every 2 weeks on Mon and Thu at 09:00"),
        ("WEEKLY;BYMONTH=6,7", "every Tuesday in June and July at 09:00"),
        ("MONTHLY", "every month on the 10th at 09:00"),
        ("MONTHLY;BYMONTHDAY=-1,22", "every month on the 22nd and the last day at 09:00"),
        ("MONTHLY;BYMONTHDAY=31", "every month on the 31st (or the last day of a shorter month) at 09:00"),
        ("MONTHLY;BYDAY=-1FR,1MO", "every month on the first Monday and the last Friday at 09:00"),
        (f"MONTHLY;{WEEKDAYS};BYSETPOS=-1", "every month on the last workday at 09:00"),
        ("YEARLY", "every year on Mar 10 at 09:00"),
        ("YEARLY;BYMONTH=2;BYMONTHDAY=29", "every year on Feb 29 (or the 28th outside leap years) at 09:00"),
        ("YEARLY;BYMONTH=11;BYDAY=4TH", "every year on the fourth Thursday of November at 09:00"),
        ("HOURLY;INTERVAL=8;COUNT=21", "every 8 hours, 21 times"),
        (f"HOURLY;INTERVAL=2;{OFFICE}", "every 2 hours from 09:00 to 17:00"),
        (f"HOURLY;INTERVAL=3;{OFFICE};{WEEKDAYS}", "every 3 hours from 09:00 to 15:00 on weekdays"),
        ("HOURLY;BYHOUR=22,23,0,1", "every hour from 22:00 to 01:00"),
        ("HOURLY;BYHOUR=9,10,15", "every day at 09:00, 10:00, and 15:00"),
        ("DAILY;UNTIL=20260320", "every day at 09:00, until Fri, Mar 20, 2026"),
        ("DAILY;UNTIL=20260320T120000Z", "every day at 09:00, until Thu, Mar 19, 2026"),
        ("DAILY;X-HOLIDAYS=US", "every day at 09:00, except public holidays"),
        ("DAILY;INTERVAL=3;X-FROM=DONE", "3 days after each Done"),
    ],
)
def test_rule_is_put_in_words(rule, expected):
    assert words(rule) == expected


@pytest.mark.parametrize(
    "rule",
    [
        "YEARLY;BYWEEKNO=20",
        "YEARLY;BYDAY=20MO",
        "MONTHLY;BYDAY=FR;BYMONTHDAY=13",
        "MONTHLY;BYDAY=SA,SU;BYSETPOS=1",
        "DAILY;INTERVAL=2;BYDAY=MO,TU",
        "HOURLY;BYMONTH=6",
    ],
)
def test_unusual_rule_is_quoted_rather_than_misdescribed(rule):
    assert words(rule) == f"by the rule FREQ={rule}"
