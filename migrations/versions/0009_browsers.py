"""A user can hold several secrets of one kind, one for each browser, and a secret can expire."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    columns = ("user_id", "kind", "digest", "suspended")
    kept = op.get_bind().execute(sa.select(sa.table("credentials", *map(sa.column, columns)))).all()
    op.drop_table("credentials")
    credentials = op.create_table(
        "credentials",
        sa.Column("digest", sa.Text(), primary_key=True),
        sa.Column("user_id", sa.BigInteger(), sa.ForeignKey("users.id"), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("expires_at", sa.DateTime()),
        sa.Column("suspended", sa.Boolean(), nullable=False, server_default=sa.false()),
    )
    op.create_index("credentials_by_user", "credentials", ["user_id", "kind"])
    op.bulk_insert(credentials, [row._asdict() for row in kept])
