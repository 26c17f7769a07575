"""Plays labelled conversations to the whole bot on a fake clock, and judges them by the stored rows.

A case begins on Tuesday 10 March 2026 at 14:00 in New York. It has a `kind`, a `language`, and these:

- `given`: English requests, which the grammar sets first, and `then`: any other English messages.
- `wait`: the time at which the user then writes.
- `say`: the user's messages. With `by_carer`, Ada's carer Bo writes them. `linked` only links the two.
- `reminders`: all that must be active afterwards. Each has `task` (part of its text) and `times` (its next
  ones, or none if it is taken as needed), and perhaps their `amounts` and how many are `left`. It may also
  have any of `quantity`, `milligrams`, `gap_hours`, `most`, `stock`, `taken` (doses) and `alert_minutes`.
- `notes`: words that the notes must hold.
- `asks`: true if the last reply must be a question. `shows`: words that code must have put in it.
"""

import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any

from reminderd.core import timing
from reminderd.core.actor import Actor
from reminderd.core.doses import is_as_needed
from reminderd.medicines import supply
from reminderd.settings import Settings
from reminderd.store import links, medicines, occurrences, reminders
from reminderd.store.tables import Note, Reminder, ReminderStatus, Turn, Usage
from reminderd.views import outlook
from reminderd.when.amounts import with_amount
from tests.fakes.claude import FakeClaude
from tests.fakes.telegram import FakeTelegram
from tests.harness import ADA, BO, NEW_YORK, START, Bot, FakeClock, at
from tests.record.people import Person, link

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
    ada, bo = Person(bot, ADA, "Ada"), Person(bot, BO, "Bo")
    if case.get("by_carer") or case.get("linked"):
        link(ada, bo)
    for request in case.get("given", ()):
        ada.say(f"/remind {request}")
    for message in case.get("then", ()):
        ada.say(message)
    if "wait" in case:
        bot.wait(case["wait"])
    before, writer = _stored(bot), bo if case.get("by_carer") else ada
    bot.restart(**{name: getattr(settings, name) for name in MODEL_SETTINGS})
    for text in case["say"]:
        writer.say(text, language=case["language"])
    stored, reply = _stored(bot), writer.last.text
    has_asked = stored == before and bot.rows(Turn)[-1].question is not None
    rows_fit = len(stored) == len(case["reminders"]) and all(
        any(_fits(wanted, row) for row in stored) for wanted in case["reminders"]
    )
    notes = " ".join(note.text for note in bot.rows(Note)).casefold()
    rows_fit &= all(word in notes for word in case.get("notes", ()))
    if rows_fit and case.get("shows", "") in reply and (has_asked or not case.get("asks")):
        verdict = "right"
    else:
        verdict = "asked" if has_asked else "wrong"
    return Result(verdict, stored, reply, sum(usage.calls for usage in bot.rows(Usage)))


def _stored(bot: Bot) -> list[Json]:
    found, ids = [], [row.id for row in bot.rows()]
    with bot.database.reading() as session:
        for row in reminders.with_ids(session, ids):
            if row.status == ReminderStatus.ACTIVE and (row.due_at or is_as_needed(row)):
                actor = Actor(session, bot.settings, row.user, row.chat, bot.clock.now)
                doses = [] if is_as_needed(row) else outlook.coming(actor, row, TIMES_READ)
                found.append(
                    {
                        "times": [f"{dose.at.astimezone(NEW_YORK):%m-%d %R}" for dose in doses],
                        "texts": [with_amount(row.text, dose.amount) for dose in doses] or [row.text],
                        "left": timing.count_left(row, occurrences.live_of(session, row)),
                        **_medicine(actor, row),
                    }
                )
    return found


def _medicine(actor: Actor, row: Reminder) -> Json:
    """Returns the numbers of a reminder's medicine, as far as it has them."""
    session, dose = actor.session, supply.next_dosage(row)
    ceiling = (row.medicine and row.medicine.ceiling) or {}
    left = [
        supply.balance(session, stock, actor.now)[0] for stock in medicines.stocks_of(session, row.medicine)
    ]
    alerts = [share.alert_seconds / 60 for share in links.shares_of(session, row.id) if share.alert_seconds]
    found = {
        "quantity": dose.quantity,
        "milligrams": dose.milligrams,
        "gap_hours": ceiling.get("gap_seconds", 0) / 3_600,
        "most": ceiling.get("most"),
        "stock": sum(left),
        "taken": sum(each.state == "done" for each in occurrences.history(session, row.id, TIMES_READ)),
        "alert_minutes": max(alerts, default=None),
    }
    return {name: value for name, value in found.items() if value}


def _fits(wanted: Json, row: Json) -> bool:
    """A case with one time is a one-off."""
    times, texts = wanted["times"], [text.casefold().replace(" ", "") for text in row["texts"]]
    return (
        wanted["task"].casefold() in texts[0]
        and (row["times"][: len(times)] if times[1:] else row["times"]) == times
        and row["left"] == wanted.get("left")
        and all(row.get(name) == wanted[name] for name in wanted.keys() - {"task", "times", "amounts"})
        and all(amount in text for amount, text in zip(wanted.get("amounts", ()), texts, strict=False))
    )
