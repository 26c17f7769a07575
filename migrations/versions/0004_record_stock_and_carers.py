"""When and how much was taken, medicines taken as needed, stock, carers and invitations."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.add_column("occurrences", sa.Column("taken_at", sa.DateTime(), nullable=True))
    op.add_column("occurrences", sa.Column("taken_amount", sa.Text(), nullable=True))
    op.add_column("reminders", sa.Column("ceiling", sa.JSON(), nullable=True))
    op.create_table(
        "stocks",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("chat_id", sa.Integer(), sa.ForeignKey("chats.id", ondelete="CASCADE"), nullable=False),
        sa.Column("user_id", sa.BigInteger(), sa.ForeignKey("users.id"), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("reminder_uids", sa.JSON(), nullable=False),
        sa.Column("ledger", sa.JSON(), nullable=False),
        sa.Column("warn_days", sa.Integer(), nullable=False),
        sa.Column("warned", sa.JSON(), nullable=True),
        sa.Column("wake_at", sa.DateTime(), nullable=True),
        sqlite_autoincrement=True,
    )
    op.create_index("stocks_by_wake", "stocks", ["wake_at"])
    op.create_index("stocks_by_chat", "stocks", ["chat_id"])
    op.create_table(
        "links",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("person_id", sa.BigInteger(), sa.ForeignKey("users.id"), nullable=False),
        sa.Column("carer_id", sa.BigInteger(), sa.ForeignKey("users.id"), nullable=False),
        sa.Column("ended_at", sa.DateTime(), nullable=True),
        sqlite_autoincrement=True,
    )
    op.create_index("links_by_person", "links", ["person_id"])
    op.create_index("links_by_carer", "links", ["carer_id"])
    op.create_table(
        "shares",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("link_id", sa.Integer(), sa.ForeignKey("links.id", ondelete="CASCADE"), nullable=False),
        sa.Column(
            "reminder_id", sa.Integer(), sa.ForeignKey("reminders.id", ondelete="CASCADE"), nullable=False
        ),
        sa.Column("set_by_carer", sa.Boolean(), nullable=False),
        sa.Column("alert_seconds", sa.Integer(), nullable=True),
        sa.Column("since", sa.DateTime(), nullable=False),
        sa.Column("watched", sa.JSON(), nullable=False),
        sa.Column("wake_at", sa.DateTime(), nullable=True),
        sqlite_autoincrement=True,
    )
    op.create_index("shares_by_wake", "shares", ["wake_at"])
    op.create_index("shares_by_reminder", "shares", ["reminder_id", "link_id"], unique=True)
    op.create_index("shares_by_link", "shares", ["link_id"])
    op.create_table(
        "invitations",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("user_id", sa.BigInteger(), sa.ForeignKey("users.id"), nullable=False),
        sa.Column("expires_at", sa.DateTime(), nullable=False),
        sa.Column("opened_by", sa.BigInteger(), nullable=True),
        sa.Column("is_used", sa.Boolean(), nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_index("invitations_by_digest", "invitations", ["digest"], unique=True)
    op.create_index("invitations_by_user", "invitations", ["user_id"])
