"""A link can cover all medicines, let the carer manage them, and send the carer each day at a glance."""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    for table, flag in (("links", "shares_medicines"), ("links", "may_manage"), ("shares", "is_one_of_all")):
        op.add_column(table, sa.Column(flag, sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("links", sa.Column("alert_seconds", sa.Integer()))
    op.add_column("links", sa.Column("withheld", sa.JSON(), nullable=False, server_default="[]"))
    op.add_column("links", sa.Column("glance_at", sa.Text()))
    op.add_column("links", sa.Column("glanced_on", sa.Text()))
    op.add_column("links", sa.Column("wake_at", sa.DateTime()))
    op.create_index("links_by_wake", "links", ["wake_at"])
