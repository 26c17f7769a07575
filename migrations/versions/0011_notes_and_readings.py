"""An answer can carry a note and a reading."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    op.add_column("occurrences", sa.Column("comment", sa.Text()))
    op.add_column("occurrences", sa.Column("reading", sa.JSON(none_as_null=True)))
