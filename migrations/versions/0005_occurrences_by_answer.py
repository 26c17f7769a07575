"""An index that finds what was answered lately without reading a chat's whole record."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    answered = sa.text("answered_at IS NOT NULL")
    op.create_index(
        "occurrences_by_answer",
        "occurrences",
        ["reminder_id", "answered_at"],
        sqlite_where=answered,
        postgresql_where=answered,
    )
