"""Holes in the record, access that waits after a restore, carers out of reach, and the steady clock."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.create_table(
        "holes",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("start", sa.DateTime(), nullable=False),
        sa.Column("end", sa.DateTime(), nullable=False),
        sa.Column("is_restore", sa.Boolean(), nullable=False),
        sa.Column("asked_at", sa.DateTime(), nullable=True),
        sqlite_autoincrement=True,
    )
    op.add_column("users", sa.Column("erased_at", sa.DateTime(), nullable=True))
    op.add_column("chats", sa.Column("lost_at", sa.DateTime(), nullable=True))
    for table, flag in (("links", "suspended"), ("links", "is_carer_away"), ("credentials", "suspended")):
        op.add_column(table, sa.Column(flag, sa.Boolean(), nullable=False, server_default=sa.false()))
    # The last time that the daemon saw is the best that is known of the right time.
    op.execute("INSERT INTO facts SELECT 'steady clock', value FROM facts WHERE name = 'clock'")
    op.execute("INSERT INTO facts SELECT 'heard', value FROM facts WHERE name = 'polled'")
