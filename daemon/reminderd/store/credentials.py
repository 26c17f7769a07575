"""The secrets with which a browser or another program acts for a user. Only their hashes are stored."""

import hashlib
import secrets
from collections.abc import Sequence
from datetime import datetime, timedelta

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from reminderd.store.tables import Credential, CredentialKind, User

LIFETIMES: dict[str, timedelta] = {
    CredentialKind.SIGN_IN: timedelta(minutes=10),
    CredentialKind.BROWSER: timedelta(days=30),
}
MOST_BROWSERS = 20


def issue(session: Session, user_id: int, kind: str, now: datetime) -> str:
    """Returns a new secret. It replaces the user's last of that kind or, of many browsers, the oldest."""
    held = select(Credential).filter_by(user_id=user_id, kind=kind).order_by(Credential.expires_at.desc())
    for old in session.scalars(held.offset(MOST_BROWSERS - 1 if kind == CredentialKind.BROWSER else 0)).all():
        session.delete(old)
    secret = secrets.token_hex(24)  # A hyphen would stop a double tap from selecting all of it.
    expires_at = now + LIFETIMES[kind] if kind in LIFETIMES else None
    session.add(Credential(digest=digest_of(secret), user_id=user_id, kind=kind, expires_at=expires_at))
    return secret


def withdraw(session: Session, user_id: int, *kinds: CredentialKind) -> None:
    session.execute(delete(Credential).where(Credential.user_id == user_id, Credential.kind.in_(kinds)))


def end(session: Session, secret: str) -> None:
    session.execute(delete(Credential).filter_by(digest=digest_of(secret)))


def suspended(session: Session, user_id: int, now: datetime) -> Sequence[Credential]:
    found = session.scalars(select(Credential).filter_by(user_id=user_id, suspended=True))
    return [credential for credential in found if not _has_expired(credential, now)]


def holder(session: Session, secret: str, kind: CredentialKind, now: datetime) -> User | None:
    found = session.scalar(select(Credential).filter_by(digest=digest_of(secret), kind=kind, suspended=False))
    return session.get(User, found.user_id) if found and not _has_expired(found, now) else None


def _has_expired(credential: Credential, now: datetime) -> bool:
    return credential.expires_at is not None and credential.expires_at <= now


def digest_of(secret: str) -> str:
    """Hashes without salt or stretching, which a random secret of 192 bits does not need."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
