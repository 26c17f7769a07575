"""Indexes that keep a dose, a press and /forget as quick after years of use as at the start."""

import sqlalchemy as sa
from alembic import op

revision = "0013"
down_revision = "0012"


def upgrade() -> None:
    # Only a file written by hand could give a longer one, which PostgreSQL would refuse to index.
    op.execute(
        "UPDATE occurrences SET taken_amount = substr(taken_amount, 1, 200) WHERE length(taken_amount) > 200"
    )
    counted = ["taken_at", "former_medicine_id", "quantity", "unit", "strength", "taken_amount"]
    op.drop_index("occurrences_by_state", "occurrences")
    op.create_index(
        "occurrences_by_state", "occurrences", ["reminder_id", "state", "answered_at", "due_at", *counted]
    )
    op.create_index("journal_by_row", "journal", ["table_name", "row_id"])
    for name, table, columns, present in (
        ("occurrences_by_answerer", "occurrences", ["answered_by"], "answered_by"),
        ("inbox_with_reply", "inbox", ["chat_id", "user_id", "id"], "reply"),
        ("outbox_by_time", "outbox", ["chat_id", "sent_at"], "sent_at"),
        ("outbox_by_turn", "outbox", ["turn_id"], "turn_id"),
    ):
        where = sa.text(f"{present} IS NOT NULL")
        op.create_index(name, table, columns, sqlite_where=where, postgresql_where=where)
