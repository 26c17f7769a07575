"""What the operator's commands share: a transaction, the daemon's heartbeat and common arguments."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import chain
from pathlib import Path
from typing import Annotated, TypeVar

import typer

from reminderd.cli.output import tell
from reminderd.core.actor import Actor
from reminderd.core.clock import system_clock
from reminderd.settings import Settings, load_settings
from reminderd.store import journal, people, upkeep
from reminderd.store.database import Database
from reminderd.store.files import drafted, files_of
from reminderd.store.tables import Chat, User
from reminderd.store.transactions import Session, one_batch
from reminderd.text.language import Refusal

T = TypeVar("T")
Outcome = TypeVar("Outcome")

LARGEST_TELEGRAM_ID = 2**63 - 1
HEARTBEAT_LASTS = timedelta(seconds=35)  # The daemon writes one every 10 s.

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]


@dataclass(frozen=True)
class Admin:
    """An open transaction, with all that a command needs beside it."""

    settings: Settings
    database: Database
    session: Session
    now: datetime

    @property
    def heartbeat(self) -> datetime | None:
        return upkeep.system_instant(self.session, "heartbeat")

    @property
    def poll_failing_since(self) -> datetime | None:
        """When a running daemon last heard from Telegram, if that is no longer recent."""
        polled = upkeep.system_instant(self.session, "polled")
        return polled if polled and self.daemon_is_running and self.now - polled > HEARTBEAT_LASTS else None

    @property
    def daemon_is_running(self) -> bool:
        return (beat := self.heartbeat) is not None and abs(self.now - beat) < HEARTBEAT_LASTS

    def warn_if_no_daemon(self) -> None:
        if not self.daemon_is_running:
            tell(
                "Warning: no daemon is running on this database. Nothing rings until `reminderd run` starts."
            )

    def warn_if_unknown(self, chat: Chat) -> None:
        """Warns of a chat that may be mistyped: nobody has written there, and it is no allowed user's."""
        user = people.find_user(self.session, chat.external_id)
        if not (
            chat.allowed or (user and user.allowed) or str(chat.external_id) in self.settings.allowed_users
        ):
            tell(
                f"Warning: chat {chat.external_id} is unknown or out of reach, so check the id. "
                "Telegram delivers only to someone who has written to the bot, or a group that it is in."
            )

    def act_in(self, chat_id: int, user_id: int | None) -> Actor:
        """Returns an actor for a user in a Telegram chat, and starts the journal.

        The user defaults to the chat's id.
        """
        user = people.ensure_user(self.session, user_id or chat_id)
        refuse_if_revoked(user)
        chat = people.ensure_chat(self.session, people.TELEGRAM, chat_id)
        journal.record(self.session, None, self.now)
        return self.actor(user, chat)

    def find_chat(self, chat_id: int | None) -> Chat | None:
        """Returns the Telegram chat with an id, or the terminal's chat for 0 or None."""
        return people.find_chat(self.session, people.TELEGRAM if chat_id else people.TERMINAL, chat_id or 0)

    def actor(self, user: User, chat: Chat) -> Actor:
        return Actor(self.session, self.settings, user, chat, self.now)


@contextmanager
def as_admin(*, writing: bool = False) -> Iterator[Admin]:
    """Opens the database and a transaction."""
    settings = load_settings()
    with (
        Database(settings.database_url) as database,
        database.writing() if writing else database.reading() as session,
    ):
        yield Admin(settings, database, session, system_clock())


def in_batches(
    items: Iterable[T], work: Callable[[Admin, Iterator[T]], Outcome], now: datetime | None = None
) -> list[Outcome]:
    """Gives `work` one batch of items after another. Each is committed, and a daemon can write in between."""
    settings, now, rest, outcomes = load_settings(), now or system_clock(), iter(items), []
    with Database(settings.database_url) as database:
        for first in rest:
            with database.writing(after_others=True) as session:
                batch = one_batch(chain([first], rest))
                outcomes.append(work(Admin(settings, database, session, now), batch))
    return outcomes


@contextmanager
def as_admin_with_journal() -> Iterator[Admin]:
    """Opens a transaction whose changes are recorded as the operator's."""
    with as_admin(writing=True) as admin:
        journal.record(admin.session, None, admin.now)
        yield admin


@contextmanager
def telling_others(actor: Actor) -> Iterator[None]:
    """Brings a user's rings up to date after the changes made within, and tells their carers."""
    from reminderd.chat import notices  # It imports most of the views, which `jobs list` does not need.

    mark = journal.last_entry(actor.session)
    yield
    notices.tell_of_operators_change(actor, mark)


def refuse_if_revoked(user: User) -> None:
    if user.allowed is False:
        raise Refusal("User {id} is revoked. Run `reminderd users allow {id}` first.", id=user.id)


def telegram_id(value: int | None) -> int | None:
    if value is not None and not 0 < abs(value) <= LARGEST_TELEGRAM_ID:
        raise typer.BadParameter(f"{value} is not a Telegram id")
    return value


def telegram_id_or_zero(value: int | None) -> int | None:
    """Checks an id that may also be 0, for the terminal's user or chat."""
    return value and telegram_id(value)


def id_option(name: str, help: str) -> object:
    return typer.Option(name, metavar="ID", callback=telegram_id, help=help)


def replacing(file: Path, database: Database) -> AbstractContextManager[Path]:
    """Returns a draft to write to, which replaces the file once it is complete."""
    check_name(file, database.path)
    return drafted(file)


def check_name(file: Path, database_path: Path | None) -> None:
    """Refuses to write over a database that is in use, or where no file can be."""
    target = file.resolve()
    if (database_path and target in files_of(database_path)) or Path(f"{target}-wal").exists():
        raise typer.BadParameter(f"{file} is a database in use, so choose another name")
    if not target.parent.is_dir() or (file.exists() and not file.is_file()):
        raise typer.BadParameter(f"{file} is not the name of a file in a folder that exists")
