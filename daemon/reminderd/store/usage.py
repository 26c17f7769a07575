"""What calls to Claude have taken, by user and UTC day."""

from collections.abc import Mapping
from datetime import date

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from reminderd.store.tables import Usage

COUNTS = ("calls", "input_tokens", "cached_tokens", "output_tokens", "searches")
# At the default model's prices, one search costs as much as this many input tokens.
TOKENS_PER_SEARCH = 100_000
_TOKENS = Usage.input_tokens + Usage.cached_tokens + Usage.output_tokens + Usage.searches * TOKENS_PER_SEARCH


def add(session: Session, day: date, user_id: int, counts: Mapping[str, int]) -> None:
    if usage := session.get(Usage, (day, user_id)):
        for name, count in counts.items():
            setattr(usage, name, getattr(usage, name) + count)
    else:
        session.add(Usage(day=day, user_id=user_id, **counts))


def tokens_spent(session: Session, day: date, user_id: int | None = None) -> int:
    query = select(func.sum(_TOKENS)).where(Usage.day == day)
    return session.scalar(query if user_id is None else query.where(Usage.user_id == user_id)) or 0


def tokens_by_user(session: Session, day: date) -> dict[int, int]:
    return dict(session.execute(select(Usage.user_id, _TOKENS).where(Usage.day == day)).all())


def totals(session: Session, since: date) -> dict[str, int]:
    sums = select(*(func.sum(getattr(Usage, name)) for name in COUNTS)).where(Usage.day >= since)
    return {name: total or 0 for name, total in zip(COUNTS, session.execute(sums).one(), strict=True)}
