"""The secrets with which other programs act for a user. Only their hashes are stored."""

import hashlib
import secrets
from collections.abc import Sequence

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from reminderd.store.tables import Credential, CredentialKind, User


def issue(session: Session, user_id: int, kind: str) -> str:
    """Returns a new secret, which replaces the user's last one of that kind."""
    secret = secrets.token_hex(24)  # A hyphen would stop a double tap from selecting all of it.
    session.merge(Credential(user_id=user_id, kind=kind, digest=_digest(secret), suspended=False))
    return secret


def withdraw(session: Session, user_id: int, *kinds: CredentialKind) -> None:
    session.execute(delete(Credential).where(Credential.user_id == user_id, Credential.kind.in_(kinds)))


def suspended(session: Session, user_id: int) -> Sequence[Credential]:
    return session.scalars(select(Credential).filter_by(user_id=user_id, suspended=True)).all()


def holder(session: Session, secret: str, kind: CredentialKind) -> User | None:
    return session.scalar(
        select(User).join(Credential).filter_by(digest=_digest(secret), kind=kind, suspended=False)
    )


def _digest(secret: str) -> str:
    """Hashes without salt or stretching, which a random secret of 192 bits does not need."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
