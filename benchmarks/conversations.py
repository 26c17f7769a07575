"""Plays labelled conversations to the whole bot on a fake clock, and judges them by the stored rows.

A case begins on Tuesday 10 March 2026 at 14:00 in New York. It has a `kind`, a `language`, and these:

- `given`: English requests, which the grammar sets first. `wait`: the time at which the user then writes.
- `say`: the user's messages.
- `reminders`: all that must be active afterwards. Each has `task` (part of its text) and `times` (its next
  ones), and perhaps their `amounts` and how many are `left`.
- `asks`: true if the last reply must be a question. `shows`: words that code must have put in it.
"""

import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any

from reminderd.core import timing
from reminderd.core.actor import Actor
from reminderd.settings import Settings
from reminderd.store import occurrences, reminders
from reminderd.store.tables import ReminderStatus, Turn, Usage
from reminderd.views import outlook
from reminderd.when.amounts import with_amount
from tests.fakes.claude import FakeClaude
from tests.fakes.telegram import FakeTelegram
from tests.harness import NEW_YORK, START, Bot, FakeClock, at

Json = dict[str, Any]

MODEL_SETTINGS = (
    "interpreter",
    "anthropic_api_key",
    "anthropic_base_url",
    "anthropic_workspace_id",
    "model",
    "model_timeout",
)
TIMES_READ = 10


@dataclass(frozen=True)
class Result:
    verdict: str
    stored: list[Json]
    reply: str
    calls: int


@contextmanager
def scratch_bot() -> Iterator[Bot]:
    with ExitStack() as resources:
        clock, enter = FakeClock(at(START)), resources.enter_context
        folder = enter(tempfile.TemporaryDirectory(prefix="reminderd-eval-"))
        bot = Bot(
            f"sqlite:///{folder}/scratch.db", enter(FakeTelegram(now=clock)), enter(FakeClaude()), clock
        )
        resources.callback(bot.close)
        bot.say("/timezone America/New_York")
        yield bot


def play(bot: Bot, case: Json, settings: Settings) -> Result:
    for request in case.get("given", ()):
        bot.say(f"/remind {request}")
    if "wait" in case:
        bot.wait(case["wait"])
    before = _stored(bot)
    bot.restart(**{name: getattr(settings, name) for name in MODEL_SETTINGS})
    for text in case["say"]:
        bot.say(text, language=case["language"])
    stored, reply = _stored(bot), bot.telegram.sent[-1].text
    has_asked = stored == before and bot.rows(Turn)[-1].question is not None
    rows_fit = len(stored) == len(case["reminders"]) and all(
        any(_fits(wanted, row) for row in stored) for wanted in case["reminders"]
    )
    if rows_fit and case.get("shows", "") in reply and (has_asked or not case.get("asks")):
        verdict = "right"
    else:
        verdict = "asked" if has_asked else "wrong"
    return Result(verdict, stored, reply, sum(usage.calls for usage in bot.rows(Usage)))


def _stored(bot: Bot) -> list[Json]:
    found, ids = [], [row.id for row in bot.rows()]
    with bot.database.reading() as session:
        for row in reminders.with_ids(session, ids):
            if row.status == ReminderStatus.ACTIVE:
                actor = Actor(session, bot.settings, row.user, row.chat, bot.clock.now)
                doses = outlook.coming(actor, row, TIMES_READ)
                found.append(
                    {
                        "times": [f"{dose.at.astimezone(NEW_YORK):%m-%d %R}" for dose in doses],
                        "texts": [with_amount(row.text, dose.amount) for dose in doses],
                        "left": timing.count_left(row, occurrences.live_of(session, row)),
                    }
                )
    return [row for row in found if row["times"]]


def _fits(wanted: Json, row: Json) -> bool:
    """A case with one time is a one-off."""
    times, texts = wanted["times"], [text.casefold().replace(" ", "") for text in row["texts"]]
    return (
        wanted["task"].casefold() in texts[0]
        and (row["times"][: len(times)] if times[1:] else row["times"]) == times
        and row["left"] == wanted.get("left")
        and all(amount in text for amount, text in zip(wanted.get("amounts", ()), texts, strict=False))
    )
