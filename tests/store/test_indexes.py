"""The queries of everyday work, as the daemon issues them, read no table from end to end."""

import re
from contextlib import contextmanager

import pytest
from sqlalchemy import Engine, Integer, event, func, literal_column, select, text

from reminderd.store import reminders
from reminderd.store.tables import Chat, JournalEntry, Occurrence, Outgoing, Reminder, Turn, User
from tests.fakes.claude import Reply, call
from tests.harness import ADA, on_both_databases

OTHERS = 3_000
GROWING = "users|chats|reminders|occurrences|inbox|journal|outbox"
# These hold only the work that is waiting, so reading all of one is the point.
QUEUES = ("inbox_unhandled", "outbox_unsent")


@pytest.fixture
def crowded(bot):
    """Thousands of other users, each with a copy of the rows that one reminder leaves."""
    bot.say("every year on 10 March at 14:05, boiler")
    bot.press(*bot.wait(minutes=5), "Done")
    numbers = select(literal_column("100", Integer).label("n")).cte(recursive=True)
    numbers = numbers.union_all(select(numbers.c.n + 1).where(numbers.c.n < 100 + OTHERS))
    with bot.database.writing() as session:
        for table in (
            each.__table__ for each in (User, Chat, Reminder, Occurrence, Turn, JournalEntry, Outgoing)
        ):
            own = {each.name: numbers.c.n + 10_000 for each in table.c if each.name.endswith(("_id", "key"))}
            own = {name: value for name, value in own.items() if not name.endswith("medicine_id")}
            values = ((own | {"id": numbers.c.n + 10_000}).get(each.name, each) for each in table.c)
            first = table.c.id == select(func.min(table.c.id)).correlate(None).scalar_subquery()
            copies = select(*values).select_from(table.join(numbers, first))
            session.execute(table.insert().from_select(table.c.keys(), copies))
        if not bot.database.is_sqlite:  # There autovacuum does it. SQLite plans with no statistics.
            session.execute(text("ANALYZE"))
            session.execute(text("SELECT setval('journal_id_seq', max(id)) FROM journal"))
    return bot


@contextmanager
def issued():
    queries = {}

    @event.listens_for(Engine, "before_cursor_execute")
    def note(connection, cursor, statement, parameters, context, many):
        if statement.startswith(("SELECT", "UPDATE", "DELETE", "WITH")):
            queries[statement] = parameters[0] if many else parameters

    yield queries
    event.remove(Engine, "before_cursor_execute", note)


def plan(bot, statement, parameters):
    explain = "EXPLAIN QUERY PLAN" if bot.database.is_sqlite else "EXPLAIN"
    with bot.database.reading() as session:
        rows = session.connection().exec_driver_sql(f"{explain} {statement}", parameters)
        return "\n".join(row[-1] for row in rows)


def full_reads(plan):
    """A walk along a whole index counts too."""
    steps = re.split(r"->|\n(?=[A-Z])", plan)
    reads = (each for each in steps if re.search(rf"(SCAN|Scan.* on) ({GROWING})(_\d)?\b", each))
    narrowed = (*QUEUES, "Index Cond", "Recheck Cond")
    return [each.strip() for each in reads if not any(mark in each for mark in narrowed)]


def a_day_of_use(bot):
    bot.say("in 5 minutes, tea")
    bot.edit(bot.last_said, "in 6 minutes, tea")
    bot.say("every day at 14:10, pill, nag me every 10 minutes")
    bot.telegram.fail("sendMessage", 502)
    tea, *_, nag = bot.wait(minutes=25)
    bot.press(tea, "10 min")
    bot.say("done", reply_to=nag)
    for words in ("/list", "/today", "cancel tea", "/undo"):
        bot.say(words)
    bot.claude.script(call("set_reminder", content="oven", timestamp="2026-03-10T18:00"), Reply("Yes."))
    assert "Reminder set: oven" in bot.with_claude().say("see to the oven at 6 this evening").text


@on_both_databases
def test_everyday_queries_use_their_indexes(crowded):
    with issued() as queries:
        a_day_of_use(crowded)
    plans = {statement: plan(crowded, statement, values) for statement, values in queries.items()}

    assert {statement: reads for statement, each in plans.items() if (reads := full_reads(each))} == {}
    hot = {"reminders_by_wake", "reminders_by_chat", "reminders_by_user", "inbox_by_key", *QUEUES}
    assert hot <= set(re.findall(r"\w+", " ".join(plans.values())))


@pytest.mark.parametrize("words", ["/today", "did I take my pills?"])
def test_a_question_about_today_does_not_read_the_whole_record(bot, words):
    bot.say("pills every day at 14:05")
    bot.wait(minutes=5)
    with issued() as queries:
        bot.say(words)
    searches = [
        step
        for statement, values in queries.items()
        for step in plan(bot, statement, values).splitlines()
        if re.match(r"(SCAN|SEARCH) occurrences", step)
    ]
    assert searches
    assert [step for step in searches if not re.search(r"due_at|answered_at|state=|rowid=", step)] == []


def test_a_dose_and_its_done_read_no_rows_of_earlier_days(bot):
    bot.say("ramipril 5mg every day at 14:05")
    bot.say("30 ramipril left")
    with issued() as queries:
        (ring,) = bot.wait(minutes=5)
        bot.press(ring, "Done")
    steps = "\n".join(plan(bot, *each) for each in queries.items())
    assert "COVERING INDEX occurrences_by_state (reminder_id=? AND state=? AND answered_at>?)" in steps
    assert "occurrences_by_time (reminder_id=? AND due_at>? AND due_at<?)\nLIST" not in steps
    assert {"outbox_by_time", "inbox_with_reply"} <= set(steps.split())


@on_both_databases
def test_a_full_read_would_be_noticed(crowded):
    with issued() as queries, crowded.database.reading() as session:
        assert len(list(reminders.search(session))) > OTHERS
        assert len(reminders.of_user(session, ADA)) == 1
    *_, everyones, one_users = (full_reads(plan(crowded, *each)) for each in queries.items())
    assert everyones and not one_users
