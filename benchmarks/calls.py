"""Counts the requests that everyday messages need.

The model is a script that takes its dates and ids from the request alone. So this shows how few requests
are enough, and not how many Claude makes.
"""

import re
from collections.abc import Callable
from typing import NamedTuple

from benchmarks.conversations import scratch_bot
from tests.fakes.claude import Request, call

HALF = {"name": "ramipril", "quantity": 0.5}


class Script(NamedTuple):
    said: str
    respond: Callable[[Request], dict]
    shown: str  # What the reply must hold.
    target: int


def _friday(request: Request) -> str:
    return re.findall(r"Fri (\d{4}-\d\d-\d\d)", request.last_user_text)[0]


def _vet(request: Request) -> int:
    return int(re.findall(r'Reminder (\d+) "vet"', request.last_user_text)[0])


def _set(request: Request, content: str = "gym", **more: object) -> dict:
    return call("set_reminder", content=content, timestamp=f"{_friday(request)}T10:00", final=True, **more)


def _move(request: Request) -> dict:
    return call(
        "change_reminder", reminder_id=_vet(request), timestamp=f"{_friday(request)}T10:00", final=True
    )


def in_three_days(request: Request) -> dict:
    if results := request.tool_results:
        return call("set_reminder", content="dentist", timestamp=results[0]["text"].split()[0], final=True)
    sent_at = request.last_user_text.partition("Sent ")[2].split()[0]
    return call("add_duration_to_datetime", datetime_str=sent_at, duration=3, unit="days")


SCRIPTS = {
    "A dated reminder": Script("gym on Friday at 10am", _set, "Reminder set", 1),
    "A repeat": Script(
        "gym every Friday at 10am", lambda request: _set(request, repeat="FREQ=WEEKLY"), "🔁", 1
    ),
    "A medicine with its stock": Script(
        "eine halbe Tablette Ramipril jeden Freitag um zehn, ich habe noch 30",
        lambda request: _set(request, "Ramipril", repeat="FREQ=WEEKLY", medicine=HALF, stock=30),
        "30 left",
        1,
    ),
    "A move": Script("move the vet to Friday at 10am", _move, "Moved", 1),
    "A cancel": Script(
        "cancel the vet",
        lambda request: call("cancel_reminder", reminder_id=_vet(request), final=True),
        "Cancelled",
        1,
    ),
    "A question": Script("what comes now?", lambda _: call("show", view="next", final=True), "vet", 1),
    "“In 3 days”": Script("remind me about the dentist in 3 days", in_three_days, "Reminder set", 2),
}


def count(script: Script) -> int:
    with scratch_bot() as bot:
        bot.say("/remind vet tomorrow at 9am")
        bot.claude.respond = script.respond
        reply = bot.with_claude(model_timeout=120).say(script.said)
        assert script.shown in reply.text and not bot.claude.refused, reply.text
        return len(bot.claude.requests)
