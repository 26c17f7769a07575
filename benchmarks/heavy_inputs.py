"""The heaviest legal input of each kind. Each prepares a bot at some size, and returns what sets it off."""

import json
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout
from datetime import timedelta
from functools import partial
from io import StringIO
from pathlib import Path
from unittest.mock import patch

from sqlalchemy import insert, select

from benchmarks import databases
from reminderd.cli import admin
from reminderd.cli.commands import dispatch
from reminderd.core import limits
from reminderd.store.tables import Link, Occurrence, OccurrenceState, Reminder
from reminderd.transfer.importer import FileImporter
from reminderd.transfer.reading import read_lines
from reminderd.views.rounds import MOST_DOSES
from tests.durability.mishaps import texts
from tests.fakes.claude import call
from tests.fakes.telegram import Refusal
from tests.harness import ADA, OWNER, Bot

Trigger = Callable[[], object]
Input = Callable[[Bot, int], Trigger]

MOST = limits.REMINDERS_PER_USER
HISTORY_DAYS = 65  # With the most reminders, that is 130,000 rows.
MINUTELY = "FREQ=MINUTELY;BYDAY=MO,TU,WE,TH,FR,SA,SU;UNTIL={}0101T000000"


def load(bot: Bot, lines: list[dict]) -> None:
    with bot.database.writing() as session:
        read = list(read_lines(json.dumps(line).encode() for line in lines))
        (importer := FileImporter(session, bot.settings, bot.clock.now)).store(session, [read])
        importer.finish(session)


def dailies(
    bot: Bot, count: int, history_days: int = 0, first: str = "2026-03-10T20:00", chat: int = ADA
) -> None:
    names = ["pills", *(f"chore {number}" for number in range(count - 1))]
    daily = {"chat_id": chat, "next_at": first, "repeat": "FREQ=DAILY"}
    load(bot, [daily | {"text": text} for text in names])
    with bot.database.writing() as session:
        ids = session.scalars(select(Reminder.id)).all()
        for days in range(history_days, 0, -1):
            due = bot.clock.now + timedelta(days=-days, hours=6)
            taken = {"due_at": due, "sent_at": due, "answered_at": due, "state": OccurrenceState.DONE}
            session.connection().execute(insert(Occurrence), [taken | {"reminder_id": key} for key in ids])


def answered(bot: Bot, sign: str, text: str = "", **details: object) -> None:
    """Fails unless the reply shows that the work was done."""
    reply = bot.say(text, **details)
    assert sign in f"{reply.text} {reply.file} {reply.buttons}", reply.text


def said(text: str, sign: str = "Undo", *, after: str = "", history_days: int = 0) -> Input:
    def prepare(bot: Bot, count: int) -> Trigger:
        dailies(bot, count, history_days)
        if after:
            bot.say(after)
        return partial(answered, bot, sign, text)

    return prepare


def cancel_everything(bot: Bot, count: int) -> Trigger:
    dailies(bot, count)
    return partial(_cancel_all, bot)


def _cancel_all(bot: Bot) -> None:
    if "Undo" not in (reply := bot.say("cancel everything")).buttons:
        bot.press(reply, next(iter(reply.buttons)))
    assert "Cancelled" in texts(bot.telegram.sent)[-1]


def cancel_what_has_rung(bot: Bot, count: int) -> Trigger:
    """Each ring's message has to be edited."""
    dailies(bot, count, first="2026-03-10T14:01")
    bot.wait(minutes=1)
    return partial(_cancel_all, bot)


def long_in_use(bot: Bot, count: int) -> None:
    """The user has answered every ring for days, and so has their carer, who has as many reminders."""
    dailies(bot, count, first="2026-03-11T20:00")
    dailies(bot, count, first="2026-03-11T20:00", chat=OWNER)
    with bot.database.writing() as session:
        session.add(Link(person_id=ADA, carer_id=OWNER))
    databases.give_past(str(bot.settings.database_url), HISTORY_DAYS // 5)


def forget(bot: Bot, count: int) -> Trigger:
    long_in_use(bot, count)
    return partial(bot.press, bot.say("/forget"), "Delete all my data")


def delete_user(bot: Bot, count: int) -> Trigger:
    long_in_use(bot, count)
    return partial(operate, bot, f"users delete {ADA} --yes")


def trip_begins(bot: Bot, count: int) -> Trigger:
    dailies(bot, count, first="2026-03-11T20:00")
    bot.say("I'm in Chicago from March 11 to March 13")
    bot.clock.now += timedelta(hours=10)
    return bot.settle


def by_tool(tool: str, history_days: int = 0, **arguments: object) -> Input:
    def prepare(bot: Bot, count: int) -> Trigger:
        dailies(bot, count, history_days)
        bot.with_claude(model_timeout=900).settle()
        bot.claude.script(call(tool, **arguments), "There.")

        def ask() -> None:
            bot.say("please see to what we spoke of")
            assert not (result := bot.claude.requests[-1].tool_results[0]).get("is_error"), result

        return ask

    return prepare


def operate(bot: Bot, command: str) -> str:
    """Runs an operator's command in this process, on a connection of its own. Returns what it printed."""
    with (
        patch.multiple(admin, load_settings=lambda: bot.settings, system_clock=bot.clock),
        patch("sys.argv", ["reminderd", *command.split()]),
        redirect_stdout(StringIO()) as printed,
        redirect_stderr(StringIO()) as errors,
    ):
        assert dispatch() == 0, errors.getvalue()
    return printed.getvalue() + errors.getvalue()


def operated(command: str, *, after: str = "") -> Input:
    def prepare(bot: Bot, count: int) -> Trigger:
        dailies(bot, count)
        if after:
            operate(bot, after)
        return partial(operate, bot, command)

    return prepare


def dry_run(name: str, content: Callable[[int], str]) -> Input:
    def prepare(bot: Bot, count: int) -> Trigger:
        (file := Path(bot.database.location).with_name(name)).write_text(content(count))
        operate(bot, f"import {file} --chat {ADA}")  # So that there is as much to compare with.
        return partial(operate, bot, f"import {file} --chat {ADA} --dry-run")

    return prepare


def sheet(count: int) -> str:
    return "title,date\n" + "".join(f"event {n},2026-04-{n % 28 + 1:02} 09:00\n" for n in range(count))


def events(count: int, rule: Callable[[int], str] = lambda n: "") -> str:
    lines = (
        f"BEGIN:VEVENT\nUID:{n}\nSUMMARY:event {n}\n"
        f"DTSTART:202604{n % 28 + 1:02}T09{(n + count) % 60:02}00\n{rule(n)}\nEND:VEVENT\n"
        for n in range(count)
    )
    return f"BEGIN:VCALENDAR\nVERSION:2.0\n{''.join(lines)}END:VCALENDAR\n"


def calendar(rule: Callable[[int], str]) -> Input:
    def prepare(bot: Bot, count: int) -> Trigger:
        content = events(count, rule).encode()

        def send() -> None:
            reply = bot.say(document=("all.ics", "text/calendar", content))
            if reply.buttons and "Undo" not in reply.buttons:
                bot.press(reply, next(iter(reply.buttons)))
            assert len(bot.due()) == count, reply.text

        return send

    return prepare


def taper(bot: Bot, stages: int) -> Trigger:
    steps = ", then ".join(f"{stages - n}mg for 150 days" for n in range(stages))
    return partial(answered, bot, "Undo", f"prednisolone every day at 8am, {steps}")


def tomorrows(bot: Bot, lines: int) -> Trigger:
    return partial(bot.say, "\n".join(f"job {n} {'tomorrow ' * 20}" for n in range(lines)))


def requests(bot: Bot, lines: int) -> Trigger:
    text = "\n".join(f"job {n} on the first Monday of every month at 8:{n:02}, nag me" for n in range(lines))
    return partial(answered, bot, "Undo", text)


def blocking(bot: Bot, count: int) -> Trigger:
    dailies(bot, count, first="2026-03-11T20:00")

    def block_and_come_back() -> None:
        bot.telegram.fail("sendMessage", Refusal(403, "Forbidden: bot was blocked by the user"))
        bot.say("/help")
        assert len(bot.due()) <= 1  # The other user's.
        bot.say("/start")
        assert len(bot.due()) >= count

    return block_and_come_back


def one_round(bot: Bot, count: int) -> Trigger:
    """Medicines that ring together and are shared. One message is answered, and a carer hears of the rest."""
    link = {"person_id": ADA, "carer_id": OWNER}
    daily = {"chat_id": ADA, "next_at": "2026-03-10T14:00", "repeat": "FREQ=DAILY"}
    doses = [
        daily | {"uid": f"{n}", "text": f"drug {n}", "medicine": {"name": f"drug {n}"}} for n in range(count)
    ]
    shares = [link | {"type": "share", "uid": dose["uid"], "alert_seconds": 60} for dose in doses]
    load(bot, [*doses, link | {"type": "link"}, *shares])

    def ring_and_alert() -> None:
        bot.press(next(sent for sent in bot.settle() if sent.chat == ADA), "All taken")
        assert count <= MOST_DOSES or texts(bot.wait(minutes=1), OWNER)

    return ring_and_alert


def clock_jump(bot: Bot, count: int) -> Trigger:
    dailies(bot, count)
    return partial(bot.jump, days=3_653)


# Each with its largest size.
INPUTS: dict[str, tuple[Input, int]] = {
    "`cancel everything next month`": (said("cancel everything next month"), MOST),
    "`cancel everything`": (cancel_everything, MOST),
    "The same, when all have rung": (cancel_what_has_rung, MOST),
    "A change of zone": (said("/timezone Chicago"), MOST),
    "Its Undo": (said("/undo", "Undone", after="/timezone Chicago"), MOST),
    "Planning a trip": (said("I'm in Chicago from March 11 to March 13"), MOST),
    "A trip begins": (trip_begins, MOST),
    "`cancel chore`, which names them all": (said("cancel chore", "Which"), MOST),
    "`/list`": (said("/list", "chore"), MOST),
    "`/today`, with 65 days of history": (said("/today", "chore", history_days=HISTORY_DAYS), MOST),
    "`/week`": (said("/week", "chore"), MOST),
    "`/export`": (said("/export", "reminders.jsonl"), MOST),
    "`did I take my pills?`, with that history": (
        said("did I take my pills?", "pills", history_days=HISTORY_DAYS),
        MOST,
    ),
    "`/history` of 30 days": (
        said("/history", " of ", history_days=HISTORY_DAYS),
        limits.DOSES_AT_ONCE // 30,
    ),
    "`/forget`, after 13 days of Done on each": (forget, MOST),
    "`users delete`, likewise": (delete_user, MOST),
    "`users revoke`": (operated(f"users revoke {ADA}"), MOST),
    "`users allow`": (operated(f"users allow {ADA}", after=f"users revoke {ADA}"), MOST),
    "`users trip`, under way": (
        operated(f"users trip {ADA} Chicago --from 2026-03-09 --to 2026-03-13"),
        MOST,
    ),
    "`import --dry-run` of a calendar": (dry_run("all.ics", events), MOST),
    "`import --dry-run` of a spreadsheet": (dry_run("all.csv", sheet), MOST),
    "Tool: cancel all": (by_tool("cancel_all_reminders"), MOST),
    "Tool: a change of zone": (by_tool("change_setting", name="timezone", value="Chicago"), MOST),
    "Tool: list reminders": (by_tool("list_reminders"), MOST),
    "Tool: list occurrences, with that history": (by_tool("list_occurrences", HISTORY_DAYS), MOST),
    "A calendar of one-offs": (calendar(lambda n: ""), MOST),
    "A calendar of dailies with `COUNT=9999`": (calendar(lambda n: "RRULE:FREQ=DAILY;COUNT=9999"), 30),
    "A calendar of `MINUTELY` rules that end in up to 99 years": (
        calendar(lambda n: f"RRULE:{MINUTELY.format(2125 - n % 3 * 37)}"),
        30,
    ),
    "A plan's stages, of 150 days each": (taper, 60),
    "Lines that each say `tomorrow` 20 times": (tomorrows, 20),
    "Lines that each set a reminder": (requests, 20),
    "Blocking the bot, and coming back": (blocking, MOST),
    "Shared medicines that are due together": (one_round, MOST),
    "Dailies, when the clock jumps ten years": (clock_jump, 200),
}
