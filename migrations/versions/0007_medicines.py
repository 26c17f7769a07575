"""Medicines as rows. Each reminder's text is read once, and each dose freezes its numbers."""

from collections import defaultdict
from datetime import UTC, datetime
from json import loads
from typing import Any

import sqlalchemy as sa
from alembic import op

from reminderd.transfer import format_2
from reminderd.transfer.format_2 import Dosage, medicine_in, name_in, read_dosage, strictest, with_amount

revision = "0007"
down_revision = "0006"

JSON = sa.JSON(none_as_null=True)
# Telegram gives every anonymous admin this id, and the first release stored their reminders under it.
SHARED_ANONYMOUS_ID = 1087968824
ANONYMOUS_BELOW = -(10**15)
# The user's own name, and those of the people whom they look after. None of them is a dependant.
ACCOUNTS = sa.text(
    "SELECT name FROM users WHERE id = :id "
    "OR id IN (SELECT person_id FROM links WHERE carer_id = :id AND ended_at IS NULL)"
)


def table(name: str, plain: str, json: str = "", times: str = "") -> sa.TableClause:
    """Names some of a table's columns, as they are at this revision."""
    typed = [(plain, None), (json, JSON), (times, sa.DateTime())]
    return sa.table(name, *(sa.column(column, kind) for names, kind in typed for column in names.split()))


reminders = table("reminders", "id uid chat_id user_id text kind rule status medicine_id", "dosage")
occurrences = table(
    "occurrences",
    "reminder_id state amount taken_amount label quantity unit strength",
    times="due_at answered_at taken_at",
)
medicines = table("medicines", "id chat_id user_id dependant name", "other_names ceiling")
stocks = table(
    "stocks", "id medicine_id unit strength is_strength_assumed warn_days", "ledger warned", times="wake_at"
)
journal = table("journal", "id table_name row_id", "before after")


def upgrade() -> None:
    connection = op.get_bind()
    _give_anonymous_admins_their_own_ids(connection)
    old_stocks = _rows(
        connection, "stocks", "id chat_id user_id name warn_days", "reminder_uids ledger warned"
    )
    ceilings = {
        row["id"]: row["ceiling"] for row in _rows(connection, "reminders", "id", "ceiling", "ceiling")
    }
    _change_tables()

    by_owner = defaultdict(list)
    for stock in old_stocks:
        by_owner[stock["chat_id"], stock["user_id"]].append(stock)
    owners = connection.execute(sa.select(reminders.c.chat_id, reminders.c.user_id).distinct()).all()
    for chat_id, user_id in owners:
        _read_medicines(connection, chat_id, user_id, by_owner[chat_id, user_id], ceilings)
    _follow_in_journal(connection)


def _rows(
    connection: sa.Connection, name: str, plain: str, json: str, having: str = "id"
) -> list[dict[str, Any]]:
    """Reads the rows that have a column filled. Damaged JSON is read as null."""
    columns = [*plain.split(), *(f'CAST("{column}" AS TEXT) AS "{column}"' for column in json.split())]
    query = sa.text(f"SELECT {', '.join(columns)} FROM {name} WHERE {having} IS NOT NULL ORDER BY id")
    rows = [dict(row) for row in connection.execute(query).mappings()]
    for row in rows:
        for column in json.split():
            try:
                row[column] = loads(row[column] or "null")
            except ValueError:
                row[column] = None
    return rows


def _give_anonymous_admins_their_own_ids(connection: sa.Connection) -> None:
    query = (
        "SELECT id, external_id FROM chats WHERE id IN (SELECT chat_id FROM reminders WHERE user_id = :id)"
    )
    for chat_id, external_id in connection.execute(sa.text(query), {"id": SHARED_ANONYMOUS_ID}).all():
        values = {"new": ANONYMOUS_BELOW - abs(external_id), "old": SHARED_ANONYMOUS_ID, "chat": chat_id}
        for statement in (
            "INSERT INTO users (id, name, day_times, quiet_hours, always_nag) "
            "SELECT :new, name, '{}', '[]', always_nag FROM users WHERE id = :old ON CONFLICT DO NOTHING",
            "UPDATE reminders SET user_id = :new WHERE user_id = :old AND chat_id = :chat",
        ):
            connection.execute(sa.text(statement), values)


def _change_tables() -> None:
    op.create_table(
        "medicines",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("chat_id", sa.Integer(), sa.ForeignKey("chats.id", ondelete="CASCADE"), nullable=False),
        sa.Column("user_id", sa.BigInteger(), sa.ForeignKey("users.id"), nullable=False),
        sa.Column("dependant", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("other_names", sa.JSON(), nullable=False),
        sa.Column("ceiling", sa.JSON(), nullable=True),
        sqlite_autoincrement=True,
    )
    op.create_index(
        "medicines_by_name", "medicines", ["chat_id", "user_id", "dependant", "name"], unique=True
    )
    # Alembic would copy the whole table to add a foreign key, or to drop a column, on SQLite.
    op.execute("ALTER TABLE reminders ADD COLUMN medicine_id INTEGER REFERENCES medicines (id)")
    op.execute("ALTER TABLE reminders DROP COLUMN ceiling")
    op.add_column("reminders", sa.Column("dosage", sa.JSON(), nullable=True))
    op.create_index("reminders_by_medicine", "reminders", ["medicine_id"])
    for name, kind in (("label", sa.Text), ("quantity", sa.Double), ("unit", sa.Text), ("strength", sa.Text)):
        op.add_column("occurrences", sa.Column(name, kind(), nullable=True))
    op.execute("ALTER TABLE occurrences ADD COLUMN former_medicine_id INTEGER REFERENCES medicines (id)")
    has_one = sa.text("former_medicine_id IS NOT NULL")
    op.create_index(
        "occurrences_by_former_medicine",
        "occurrences",
        ["former_medicine_id"],
        sqlite_where=has_one,
        postgresql_where=has_one,
    )
    op.drop_table("stocks")
    op.create_table(
        "stocks",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column(
            "medicine_id", sa.Integer(), sa.ForeignKey("medicines.id", ondelete="CASCADE"), nullable=False
        ),
        sa.Column("unit", sa.Text(), nullable=False),
        sa.Column("strength", sa.Text(), nullable=True),
        sa.Column("is_strength_assumed", sa.Boolean(), nullable=False),
        sa.Column("per_dose", sa.Double(), nullable=True),
        sa.Column("ledger", sa.JSON(), nullable=False),
        sa.Column("warn_days", sa.Integer(), nullable=False),
        sa.Column("warned", sa.JSON(), nullable=True),
        sa.Column("wake_at", sa.DateTime(), nullable=True),
        sqlite_autoincrement=True,
    )
    op.create_index("stocks_by_wake", "stocks", ["wake_at"])
    op.create_index("stocks_by_medicine", "stocks", ["medicine_id"])


def _read_medicines(
    connection: sa.Connection,
    chat_id: int,
    user_id: int,
    old_stocks: list[dict[str, Any]],
    ceilings: dict[int, Any],
) -> None:
    """Makes one user's medicines in one chat, and those of each dependant whom a text is surely for.

    Reminders that shared a stock are one medicine. If they were for several people, it stays the user's.
    """
    own = (
        (reminders.c.chat_id == chat_id)
        & (reminders.c.user_id == user_id)
        & reminders.c.kind.in_(["plain", "as_needed"])
    )
    staged = sa.literal_column("CAST(plan AS TEXT) LIKE '%\"amount\": \"%' OR CAST(amounts AS TEXT) <> '[]'")
    found = connection.execute(
        sa.select(reminders, staged.label("has_amounts")).where(own).order_by(reminders.c.id)
    ).all()
    drawing = {
        stock["id"]: [
            row
            for row in found
            if row.uid in (stock["reminder_uids"] or ())
            or ((row.rule or row.kind == "as_needed") and format_2.has_name(row.text, stock["name"]))
        ]
        for stock in old_stocks
    }
    accounts = connection.scalars(ACCOUNTS, {"id": user_id}).all()
    whose = {row.id: format_2.dependant_in(row.text, accounts) for row in found}
    for rows in [*drawing.values()] * len(drawing):  # Stocks may overlap in a chain.
        whose |= {row.id: "" for row in rows} if len({whose[row.id] for row in rows}) > 1 else {}
    for dependant in dict.fromkeys(whose.values()):
        theirs = [row for row in found if whose[row.id] == dependant]
        drawn = {key: [row for row in rows if whose[row.id] == dependant] for key, rows in drawing.items()}
        owner = {"chat_id": chat_id, "user_id": user_id, "dependant": dependant}
        _add_medicines(connection, owner, theirs, old_stocks, drawn, ceilings)


def _add_medicines(
    connection: sa.Connection,
    owner: dict[str, Any],
    found: list[sa.Row[Any]],
    old_stocks: list[dict[str, Any]],
    drawing: dict[int, list[sa.Row[Any]]],
    ceilings: dict[int, Any],
) -> None:
    texts = {row.id: format_2.without(row.text, owner["dependant"]) or row.text for row in found}
    names = _names_by_stock(old_stocks, drawing, texts)
    for _ in range(2):  # The second pass knows the names that the first has found.
        known = set(names.values())
        for row in (row for row in found if row.id not in names):
            is_sure, text = row.kind == "as_needed" or row.has_amounts, texts[row.id]
            if name := name_in(text) if is_sure else medicine_in(text, known, repeats=bool(row.rule)):
                names[row.id] = name

    ids = {}
    for name in dict.fromkeys(names.values()):
        same = [row for row in found if names.get(row.id) == name]
        limited = [row for row in same if ceilings.get(row.id) and row.status != "cancelled"]
        ceiling = strictest([(ceilings[row.id], Dosage.read(row.text)) for row in limited])
        others = sorted({name_in(texts[row.id]) for row in same} - set(names.values()))
        fields = owner | {"name": name, "other_names": others, "ceiling": ceiling}
        in_chat = sa.select(medicines).filter_by(
            chat_id=owner["chat_id"], dependant=owner["dependant"], name=name
        )
        if owner["dependant"] and (
            first := connection.execute(in_chat).first()
        ):  # Another member has set it too.
            both = [(each, Dosage.read(same[0].text)) for each in (first.ceiling, ceiling) if each]
            connection.execute(sa.update(medicines).filter_by(id=first.id).values(ceiling=strictest(both)))
            ids[name] = first.id
        else:
            ids[name] = connection.scalar(sa.insert(medicines).values(fields).returning(medicines.c.id))
    for row in found:
        _freeze(connection, row, ids.get(names.get(row.id, "")))
    for name, medicine_id in ids.items():
        own_stocks = [
            stock
            for stock in old_stocks
            if stock["ledger"] and any(names[row.id] == name for row in drawing[stock["id"]][:1])
        ]
        _add_stocks(connection, medicine_id, own_stocks, drawing)


def _names_by_stock(
    old_stocks: list[dict[str, Any]], drawing: dict[int, list[sa.Row[Any]]], texts: dict[int, str]
) -> dict[int, str]:
    """Names the reminders that drew on a stock. Stocks that no dose could tell apart stay two medicines."""
    names, taken = {}, set()
    for stock in (stock for stock in old_stocks if drawing[stock["id"]]):
        name, pack = name_in(texts[drawing[stock["id"]][0].id]), format_2.pack_of(stock["ledger"] or [{}])
        if (name, pack) in taken:
            name = stock["name"].casefold()
        taken.add((name, pack))
        names |= {row.id: name for row in drawing[stock["id"]]}
    return names


def _freeze(connection: sa.Connection, reminder: sa.Row[Any], medicine_id: int | None) -> None:
    dosage = read_dosage(reminder.text)
    if not (medicine_id or dosage):
        return
    connection.execute(
        sa.update(reminders).filter_by(id=reminder.id).values(medicine_id=medicine_id, dosage=dosage)
    )
    own = occurrences.c.reminder_id == reminder.id
    for amount in connection.scalars(sa.select(occurrences.c.amount).where(own).distinct()).all():
        numbers = Dosage.read(reminder.text).with_amount(amount)._asdict()
        label = with_amount(reminder.text, amount) if medicine_id else None
        connection.execute(
            sa.update(occurrences).where(own, occurrences.c.amount == amount).values(label=label, **numbers)
        )


def _add_stocks(
    connection: sa.Connection,
    medicine_id: int,
    old_stocks: list[dict[str, Any]],
    drawing: dict[int, list[sa.Row[Any]]],
) -> None:
    packs = [format_2.pack_of(stock["ledger"]) for stock in old_stocks]
    taken_at = sa.func.coalesce(occurrences.c.taken_at, occurrences.c.answered_at, occurrences.c.due_at)
    taken = (
        sa.select(reminders.c.text, occurrences.c.amount, occurrences.c.taken_amount, reminders.c.id)
        .join_from(occurrences, reminders, occurrences.c.reminder_id == reminders.c.id)
        .where(reminders.c.medicine_id == medicine_id, occurrences.c.state == "done")
    )
    for place, (stock, pack) in enumerate(zip(old_stocks, packs, strict=True)):
        counted_at = datetime.fromisoformat(stock["ledger"][0]["at"]).astimezone(UTC).replace(tzinfo=None)
        drew = {row.id for row in drawing[stock["id"]]}
        rows = connection.execute(taken.where(taken_at >= counted_at))
        doses = [format_2.OldDose(text, amount, actual, key in drew) for text, amount, actual, key in rows]
        connection.execute(
            sa.insert(stocks).values(
                medicine_id=medicine_id,
                unit=pack.unit,
                strength=pack.strength,
                is_strength_assumed=False,
                ledger=format_2.new_ledger(stock["ledger"], doses, packs, place),
                warn_days=stock["warn_days"],
                warned=stock["warned"],
                wake_at=datetime(1970, 1, 1),
            )
        )


def _follow_in_journal(connection: sa.Connection) -> None:
    """Keeps Undo working for reminders. A count or a limit from before can no longer be undone."""
    connection.execute(sa.delete(journal).filter_by(table_name="stocks"))
    medicine_ids = dict(connection.execute(sa.select(reminders.c.id, reminders.c.medicine_id)).all())
    for entry in _rows(
        connection, "journal", "id row_id", "before after", "NULLIF(table_name = 'reminders', false)"
    ):
        sides = {side: entry[side] for side in ("before", "after")}
        if not any({"text", "ceiling"} & fields.keys() for fields in sides.values() if fields):
            continue
        for fields in filter(None, sides.values()):
            fields.pop("ceiling", None)
            if "text" in fields:
                fields |= {
                    "dosage": read_dosage(fields["text"]),
                    "medicine_id": medicine_ids.get(entry["row_id"]),
                }
        connection.execute(sa.update(journal).filter_by(id=entry["id"]).values(sides))
