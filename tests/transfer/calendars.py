"""Building small calendars, and seeing when their reminders ring."""

from zoneinfo import ZoneInfo

from reminderd.store import reminders
from reminderd.views.outlook import coming

BERLIN = ZoneInfo("Europe/Berlin")
OWN_ZONE = (
    "BEGIN:VTIMEZONE|TZID:Customized Time Zone|"
    "BEGIN:STANDARD|DTSTART:16010101T020000|TZOFFSETFROM:-0400|TZOFFSETTO:-0500|"
    "RRULE:FREQ=YEARLY;INTERVAL=1;BYDAY=1SU;BYMONTH=11|END:STANDARD|"
    "BEGIN:DAYLIGHT|DTSTART:16010101T020000|TZOFFSETFROM:-0500|TZOFFSETTO:-0400|"
    "RRULE:FREQ=YEARLY;INTERVAL=1;BYDAY=2SU;BYMONTH=3|END:DAYLIGHT|END:VTIMEZONE"
)


def event(lines, kind="VEVENT", title="tea", uid="1"):
    return f"BEGIN:{kind}|UID:{uid}|SUMMARY:{title}|{lines}|END:{kind}"


def alarm(trigger):
    return f"BEGIN:VALARM|ACTION:DISPLAY|TRIGGER{trigger}|END:VALARM"


def calendar(*parts):
    return "|".join(["BEGIN:VCALENDAR|VERSION:2.0", *parts, "END:VCALENDAR|"]).replace("|", "\r\n").encode()


def load(cli, data, *options, **expected):
    (cli.home / "in.ICS").write_bytes(data)
    return cli("import", "in.ICS", "--chat", 1001, *options, **expected).err


def rings(cli, limit=3):
    with cli.actor() as actor:
        found = reminders.in_chat(actor.session, actor.chat.id)
        return sorted(at for job in found for at in [dose.at for dose in coming(actor, job, limit)])[:limit]


def in_berlin(times):
    return ", ".join(f"{at.astimezone(BERLIN):%m-%d %H:%M}" for at in times)


WEEKLY = "DTSTART;TZID=Europe/Berlin:20260105T090000|RRULE:FREQ=WEEKLY"
