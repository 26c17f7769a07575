"""A stock's warning can come at a number left."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.add_column("stocks", sa.Column("warn_left", sa.Double()))
