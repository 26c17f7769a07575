"""All that is stored survives an export and an import, except what is listed here."""

from datetime import time, timedelta

import pytest
from sqlalchemy import select

from reminderd.plans.version import Override, Silence
from reminderd.store import holes, versions
from reminderd.store.tables import Link, Occurrence, Reminder, Row, Share, Stock, User
from tests.harness import ADA, GROUP, OWNER, on_both_databases
from tests.record.people import Person, link

# Conversations, Undo, secrets and what is known of the installation are only in a backup.
TABLES_THAT_STAY = {"inbox", "journal", "outbox", "invitations", "credentials", "usage", "facts"}
COLUMNS_THAT_STAY = {
    "users.erased_at",  # Only a restore needs it.
    # The new installation finds out by itself whom it can reach.
    *("chats.failing_since", "chats.retry_at", "chats.lost_at", "links.is_carer_away"),
    *("stocks.wake_at", "shares.wake_at", "links.wake_at"),  # They are reviewed at once.
    "links.ended_at",  # An ended link is left out.
}
# Rows of the other tables get new ids, so a row that points to one is compared by these columns.
KEPT_IDS = {"users", "reminders", "occurrences"}
NAMED_BY = {
    "chats": ("channel", "external_id"),
    "medicines": ("user_id", "dependant", "name"),
    "links": ("person_id", "carer_id"),
}

ADA_SAYS = """
/timezone America/New_York
/settings quiet 23:00-06:00
/settings morning 7:30
/settings country US
/settings language en
prednisolone every day at 8am, 40mg for 2 days then 20mg for 3 days
amoxicillin 5 ml every day at 7pm for 6 days
150 ml amoxicillin left
insulin every day at 8pm, tell Bo if I miss it
sertraline 50mg every day at 9pm
3 sertraline left
codeine 30mg at most every 6 hours
took 2 codeine at 1pm
Codipar is my codeine
ramipril 5mg every day at 6pm
Zainab's codeine 15mg at most every 8 hours
9 of Zainab's codeine left
add milk to my shopping list
shop every Friday at 5pm
I'm in Chicago from March 11 to March 20
"""


def contents(cli):
    """Returns the rows of each table that travels, without the columns that stay."""
    with cli.session() as session:
        stored = {
            name: session.execute(select(table)).mappings().all()
            for name, table in Row.metadata.tables.items()
        }
    names = {
        (table, row["id"]): [row[name] for name in key]
        for table, key in NAMED_BY.items()
        for row in stored[table]
    }

    def cells(table, row):
        for column in Row.metadata.tables[table].c:
            if f"{table}.{column.name}" not in COLUMNS_THAT_STAY and (
                column.name != "id" or table in KEPT_IDS
            ):
                target = next((key.column.table.name for key in column.foreign_keys), None)
                value = row[column.name]
                yield column.name, names.get((target, value), value) if target else value

    def order(row):
        return [str(value) for value in row.values() if not isinstance(value, dict)]

    travelling = stored.keys() - TABLES_THAT_STAY
    return {
        table: sorted((dict(cells(table, row)) for row in stored[table]), key=order) for table in travelling
    }


@pytest.fixture
def lived_in(bot, ada, bo, cli, database_url):
    link(Person(bot, OWNER, "Cy"), bo)
    for words in ADA_SAYS.strip().splitlines():
        ada.say(words)
    bo.say("remind Ada to take her drops every day at 7am")
    cli.use(database_url)
    ids = {row.text.split()[0]: row.id for row in bot.rows()}

    def jobs(verb, name, *options):
        cli.now = bot.clock.now
        cli("jobs", verb, ids[name], *options)

    jobs("nag", "insulin", "30m")
    jobs("warn", "insulin", "10m")
    ada.wait("03-10 21:30")
    ada.say("took the ramipril at 6:15pm")
    ada.say("took half the sertraline")
    jobs("skip", "amoxicillin")
    jobs("make-up", "amoxicillin")
    ada.wait("03-11 21:30")
    ada.say("move the amoxicillin to 6pm every day")
    jobs("snooze", "sertraline", "--for", "2h")
    jobs("amount", "sertraline", "75 mg", "--from", "2026-03-14T00:00")
    jobs("skip", "sertraline", "--from", "2026-03-16T00:00", "--until", "2026-03-18T00:00")
    jobs("move", "insulin", "--once", "--at", "2026-03-12T21:00")
    jobs("pause", "prednisolone", "--until", "2026-03-13T00:00")
    with bot.database.writing() as session:
        session.get(Reminder, ids["ramipril"]).medicine.ceiling = {"gap_seconds": 3600}
    jobs("reword", "ramipril", "lisinopril 10mg")
    cli("jobs", "cancel", cli.add("dentist", "2026-04-01T09:00"))
    cli.add("tea", "2026-04-01T09:00", chat=1003)
    cli("users", "revoke", 1003)
    cli("users", "allow", 1004)
    cli("users", "fallback", ADA, stdin="ntfys://127.0.0.1/pills")
    ada.say("/hold until tomorrow", chat=GROUP)
    ada.say("/hold until tomorrow")
    add_what_is_rare(cli, ids)
    return cli


def add_what_is_rare(cli, ids):
    """Writes what would take a restore, a calendar, damage or weeks to come about."""
    with cli.session() as session:
        holes.add(session, cli.now - timedelta(hours=5), cli.now - timedelta(hours=4), is_restore=True)
        holes.note_asked(session, cli.now)
        ada = session.get(User, ADA)
        ada.always_nag, ada.hours = True, 24
        first = session.scalar(select(Occurrence))
        first.missed, first.comment, first.reading = 2, "left thigh", [138, 86.5]
        session.scalar(select(Link).filter_by(person_id=OWNER)).suspended = True
        cys = session.scalar(select(Link).filter_by(person_id=OWNER))
        cys.shares_medicines, cys.may_manage, cys.alert_seconds, cys.withheld = True, True, 600, ["zinc"]
        cys.glance_at, cys.glanced_on = "21:00", "2026-03-09"
        session.scalar(select(Share)).is_one_of_all = True
        session.scalar(select(Stock).filter_by(unit="ml")).per_dose = 5
        session.scalar(select(Stock).filter_by(unit="ml")).warn_left = 20
        tablets = session.scalar(select(Stock).filter_by(unit=""))
        session.add(
            Stock(medicine=tablets.medicine, strength="25 mg", ledger=tablets.ledger[:1] * 2, warn_days=3)
        )
        series = session.get(Reminder, ids["sertraline"])
        later = cli.now.replace(tzinfo=None, microsecond=0) + timedelta(days=20)
        overrides = [
            Override(later, later + timedelta(days=2), amount="25 mg"),
            Override(later, later + timedelta(days=1), clocks=(time(10),)),
            Override(later + timedelta(days=3), later + timedelta(days=4), Silence.PAUSE),
            Override(later + timedelta(days=9), None, Silence.PAUSE),
        ]
        series.overrides = [*series.overrides, *map(versions.write_override, overrides)]
        series.omitted, series.origin = (
            ["2026-05-01T02:00:00+00:00"],
            {"details": "📍 kitchen", "quoted": True},
        )
        session.get(Reminder, ids["amoxicillin"]).before_course = 1
        damaged = session.get(Reminder, ids["shop"])
        damaged.note = "/notes/shopping.md"
        damaged.problem, damaged.status, damaged.due_at, damaged.wake_at = "damaged", "failed", None, None


@on_both_databases
def test_every_column_of_every_table_comes_back(lived_in):
    cli, before = lived_in, contents(lived_in)
    unused = [
        f"{table}.{column}"
        for table, rows in before.items()
        for column in (rows[0] if rows else ["*"])
        if not any(row[column] for row in rows)
    ]
    assert unused == [], "Give these a value in `lived_in`, or list them as staying"
    cli("export", "all.jsonl", "--fallbacks")
    cli.use("new.db")
    assert "already there" not in cli("import", "all.jsonl").err
    assert contents(cli) == before
    assert "Added nothing" in cli("import", "all.jsonl").err
    assert contents(cli) == before


def test_a_users_own_export_brings_back_all_of_their_medicines(lived_in, bot, ada):
    def own():
        found = contents(lived_in)
        doses = [
            {name: row[name] for name in ("due_at", "serial", "label", "former_medicine_id")}
            for row in found["occurrences"]
        ]
        versions = [row["fields"] for row in found["old_versions"] if row["reminder_id"] != revoked]
        return found["medicines"], *(sorted(rows, key=str) for rows in (doses, versions))

    (revoked,) = (row.id for row in bot.rows() if row.user_id != ADA)
    before, saved = own(), ada.say("/export").file.content
    ada.press(ada.say("/forget"), "Delete")
    assert own() == ([], [], [])
    ada.press(ada.say("", document=("reminders.jsonl", "application/json", saved)), "Confirm")
    assert own() == before
