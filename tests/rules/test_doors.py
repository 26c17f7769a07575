"""Each verb leaves the same rows, whether a phrase, a button, Claude's tool or the CLI asks for it.

Four users have the same course. Its first dose rings on Tuesday 10 March 2026 at 20:00.
"""

from typing import NamedTuple

import pytest

from reminderd.store import versions
from reminderd.store.tables import Occurrence
from tests.fakes.claude import call

PHRASE, BUTTON, TOOL, CLI = USERS = (2001, 2002, 2003, 2004)
COURSE = "pills 5mg every day at 8pm for 6 days"
DIFFERENT = {"id", "uid", "user_id", "chat_id", "reminder_id", "message_id", "answered_by", "medicine_id"}


class Doors(NamedTuple):
    phrase: str
    button: str  # Its data. {id} is the reminder, and {ring} the time that rang.
    tool: tuple[str, dict]
    cli: str
    choice: str = ""  # How the label starts, if the chat asks which is meant.
    before: str = ""  # What each user has said first.


def mark(what, which=""):
    return "mark_occurrence", {"mark": what, "which": which}


def move(to, which=""):
    return "move_occurrence", {"to": to, "which": which}


def change(**arguments):
    return "change_reminder", arguments


VERBS = {
    "done": Doors("took the pills", "/done {ring}", mark("done"), "done"),
    "snooze": Doors(
        "snooze the pills for 1 hour",
        "/snooze {ring} 1 h",
        move("2026-03-10T21:00"),
        "snooze --for 1h",
    ),
    "skip the next": Doors("skip the next pills", "/skip {id} next", mark("skipped", "next"), "skip"),
    "skip a stretch": Doors(
        "skip the pills from Thursday to Friday",
        "/skip {id} from Thursday to Friday",
        ("skip_days", {"skipped": True, "start": "2026-03-12T00:00", "until": "2026-03-14T00:00"}),
        "skip --from 2026-03-12T00:00 --until 2026-03-14T00:00",
    ),
    "unskip": Doors(
        "unskip the pills",
        "/unskip {id}",
        ("skip_days", {"skipped": False}),
        "unskip",
        before="skip the next pills",
    ),
    "make up": Doors(
        "add the skipped pills at the end",
        "/makeup {id}",
        change(make_up=True),
        "make-up",
        before="skip the next pills",
    ),
    "move": Doors(
        "move the pills to tomorrow at 7pm",
        "/move {id} tomorrow at 7pm",
        change(timestamp="2026-03-11T19:00"),
        "move --at 2026-03-11T19:00",
        choice="All",
    ),
    "move one": Doors(
        "move the next pills to tomorrow at 7pm",
        "/move {id} tomorrow at 7pm",
        move("2026-03-11T19:00", "next"),
        "move --once --at 2026-03-11T19:00",
        choice="Only the next",
    ),
    "new rhythm": Doors(
        "change the pills to every 6 hours",
        "/move {id} every 6 hours",
        change(timestamp="2026-03-11T02:00", repeat="FREQ=HOURLY;INTERVAL=6"),
        "move --at 2026-03-11T02:00 --repeat FREQ=HOURLY;INTERVAL=6",
        before="done",
    ),
    "pause": Doors("pause the pills", "/pause {id}", ("pause_reminder", {"paused": True}), "pause"),
    "pause later": Doors(
        "pause the pills from Thursday until Saturday",
        "/pause {id} from Thursday until Saturday",
        ("pause_reminder", {"paused": True, "start": "2026-03-12T00:00", "until": "2026-03-14T00:00"}),
        "pause --from 2026-03-12T00:00 --until 2026-03-14T00:00",
    ),
    "resume": Doors(
        "resume the pills",
        "/resume {id}",
        ("pause_reminder", {"paused": False}),
        "resume",
        before="pause the pills",
    ),
    "reword": Doors(
        "rename the pills to iron",
        "/rename {id} to iron",
        ("change_medicine", {"content": "iron", "medicine": {"name": "iron"}}),
        "reword iron",
    ),
    "amount": Doors(
        "from Friday the pills are 10mg",
        "/amount {id} 10mg from Friday",
        ("change_doses", {"amount": "10mg", "start": "2026-03-13T00:00"}),
        "amount 10mg --from 2026-03-13T00:00",
    ),
    "nag": Doors(
        "nag me about the pills every 5 minutes", "/nag {id} 5 min", change(nag_minutes=5), "nag 5m"
    ),
    "warn": Doors(
        "warn me 1 hour before the pills", "/warn {id} 1 hour", change(warn_minutes=[60]), "warn 1h"
    ),
    "cancel": Doors("cancel the pills", "/cancel {id}", ("cancel_reminder", {}), "cancel"),
}


def stored(bot, user):
    """The user's reminder and its occurrences, without what must differ between users."""
    (reminder,) = (row for row in bot.rows() if row.user_id == user)
    rows = [reminder, *(row for row in bot.rows(Occurrence) if row.reminder_id == reminder.id)]
    fields = [{name: getattr(row, name) for name in set(row.__table__.c.keys()) - DIFFERENT} for row in rows]
    fields[0]["anchor"] = versions.plan_of(reminder).first  # One instant can be written in several ways.
    return fields


@pytest.mark.parametrize("doors", VERBS.values(), ids=VERBS)
def test_a_verb_leaves_the_same_rows_through_every_door(bot, cli, telegram, claude, doors):
    bot.restart(allowed_users=tuple(map(str, USERS)))
    for user in USERS:
        bot.say(COURSE, user)
    rings = {ring.chat: ring for ring in bot.wait("2026-03-10 20:00")}
    for user in USERS if doors.before else ():
        bot.say(doors.before, user)
    ids, untouched = {row.user_id: row.id for row in bot.rows()}, stored(bot, PHRASE)

    def choose(user):
        question = telegram.messages(user)[-1]
        for label in [label for label in question.buttons if doors.choice and label.startswith(doors.choice)]:
            bot.press(question, label, user=user)

    bot.say(doors.phrase, PHRASE)
    choose(PHRASE)
    ring = f"{ids[BUTTON]}.{next(row.id for row in bot.rows(Occurrence) if row.reminder_id == ids[BUTTON])}"
    bot.press(rings[BUTTON], data=doors.button.format(id=ids[BUTTON], ring=ring), user=BUTTON)
    choose(BUTTON)
    verb, *options = doors.cli.split()
    cli("jobs", verb, ids[CLI], *options)
    claude.script(
        call("list_reminders"),
        call(doors.tool[0], reminder_id=ids[TOOL], medicine_name="pills", **doors.tool[1]),
        "Fine.",
    )
    bot.with_claude().say("please see to that", TOOL)

    expected = stored(bot, PHRASE)
    assert expected != untouched
    assert [stored(bot, user) for user in (BUTTON, TOOL, CLI)] == [expected] * 3
    assert (
        len({(ring.text, tuple(ring.buttons) if "Done" in ring.buttons else ()) for ring in rings.values()})
        == 1
    )


def test_a_plan_is_set_alike_through_every_door(bot, cli, telegram, claude):
    bot.restart(allowed_users=tuple(map(str, USERS)))
    bot.say("pred every day at 8am: 40mg for 2 days, then 20mg for 3 days", PHRASE)
    question = bot.say("pred every day at 8am and 8pm for 3 days", BUTTON)
    bot.press(question, "Undo", user=BUTTON)
    bot.press(question, data="/remind pred daily 8am 40mg for 2 days then 20mg for 3 days", user=BUTTON)
    first = "2026-03-11T08:00"
    cli.add("pred", first, "--repeat", "FREQ=DAILY", "--stage", "2d 40mg", "--stage", "3d 20mg", chat=CLI)
    stages = [{"days": 2, "amount": "40mg"}, {"days": 3, "amount": "20mg"}]
    claude.script(
        call("set_reminder", content="pred", timestamp=first, repeat="FREQ=DAILY", stages=stages), "Ok."
    )
    bot.with_claude().say("please see to that", TOOL)

    assert [stored(bot, user) for user in (BUTTON, TOOL, CLI)] == [stored(bot, PHRASE)] * 3


def test_new_times_of_day_keep_the_days_of_a_repeat_in_hours(bot):
    bot.say("stretch every 2 hours on weekdays")
    bot.say("move the stretch to 9am and 9pm")
    bot.wait("2026-03-13 22:00")
    assert bot.due() == [("stretch", "2026-03-16 09:00")]


def test_a_weekly_repeat_can_be_moved_to_uneven_times_of_day(bot):
    bot.say("stretch every Monday and Thursday at 8am")
    bot.say("move the stretch to 9am and 8:30pm")
    assert len(bot.wait("2026-03-16 10:00")) == 3
    assert bot.due() == [("stretch", "2026-03-16 20:30")]


def test_new_stages_keep_the_last_day(bot):
    bot.say("pills every day at 8pm until 15 March")
    bot.say("/move 1 every day at 9pm, 2 days on 1 day off")
    assert len(bot.wait(days=14)) == 4 and bot.due() == []
