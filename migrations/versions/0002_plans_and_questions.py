"""Plans in stages, skipped ranges, trips, a group member's own hold, and one question for each turn."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("reminders", sa.Column("plan", sa.JSON(), nullable=True))
    for name in ("amounts", "skips", "made_up"):
        op.add_column("reminders", sa.Column(name, sa.JSON(), nullable=False, server_default="[]"))
    op.add_column("occurrences", sa.Column("amount", sa.Text(), nullable=True))
    op.add_column("inbox", sa.Column("question", sa.JSON(), nullable=True))
    # An open question held row differences, which are no longer replayed. Its buttons now say that it has
    # expired. SQLite drops a column in place, so no row that refers to a turn is touched.
    op.drop_column("inbox", "draft")
    op.drop_column("inbox", "offers")
    op.create_table(
        "holds",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("chat_id", sa.Integer(), sa.ForeignKey("chats.id", ondelete="CASCADE"), nullable=False),
        sa.Column("user_id", sa.BigInteger(), sa.ForeignKey("users.id"), nullable=False),
        sa.Column("until", sa.DateTime(), nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_index("holds_by_member", "holds", ["chat_id", "user_id"])
    op.create_table(
        "trips",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("chat_id", sa.Integer(), sa.ForeignKey("chats.id", ondelete="CASCADE"), nullable=False),
        sa.Column("user_id", sa.BigInteger(), sa.ForeignKey("users.id"), nullable=False),
        sa.Column("zone", sa.Text(), nullable=False),
        sa.Column("first_day", sa.Text(), nullable=False),
        sa.Column("last_day", sa.Text(), nullable=False),
        sa.Column("home", sa.Text(), nullable=True),
        sa.Column("wake_at", sa.DateTime(), nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_index("trips_by_wake", "trips", ["wake_at"])
    op.create_index("trips_by_user", "trips", ["user_id"])
