"""`reminderd users`. The daemon reads these from the database, so none needs a restart."""

import asyncio
import sys
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from datetime import datetime
from functools import partial
from typing import Annotated, TypeVar

import typer

from reminderd.actions import accounts, travel
from reminderd.cli.admin import (
    Admin,
    AsJson,
    as_admin,
    as_admin_with_journal,
    in_batches,
    telegram_id,
    telling_others,
)
from reminderd.cli.output import print_array, print_table, tell
from reminderd.core.actor import is_allowed, zone_of
from reminderd.core.intents import Intent, perform
from reminderd.store import erasing, journal, overview, people, reminders, usage
from reminderd.store.database import Database
from reminderd.store.tables import User
from reminderd.store.transactions import Session, rolled_back
from reminderd.text.language import Refusal
from reminderd.when.zones import find_zone

T = TypeVar("T")

DAY = "%Y-%m-%d"
COLUMNS = {
    "ID": "id",
    "ALLOWED": "allowed",
    "OWNER": "owner",
    "REMINDERS": "reminders",
    "TOKENS TODAY": "tokens_today",
    "FALLBACK": "fallback",
    "ZONE": "timezone",
    "NAME": "name",
}

UserId = Annotated[int, typer.Argument(metavar="ID", min=1, callback=telegram_id, help="A Telegram user id.")]


def list_users(json: AsJson = False) -> None:
    """List the users that the settings or the database know."""
    with as_admin() as admin:
        session, settings = admin.session, admin.settings
        users = {
            int(listed): User(id=int(listed), name="") for listed in settings.allowed_users if listed != "*"
        }
        users |= {user.id: user for user in people.all_users(session) if user.id > 0}
        counts, fallbacks = overview.current_by_user(session), set(overview.with_fallback(session))
        tokens = usage.tokens_by_user(session, admin.now.date())
        rows = (
            {
                "id": user.id,
                "name": user.name,
                "allowed": is_allowed(user, settings),
                "owner": user.id == settings.owner,
                "timezone": zone_of(user, settings).key,
                "reminders": counts.get(user.id, 0),
                "tokens_today": tokens.get(user.id, 0),
                "fallback": user.id in fallbacks,
            }
            for user in users.values()
        )
        if json:
            print_array(rows)
        else:
            cells = ([row[name] for name in COLUMNS.values()] for row in rows)
            print_table(list(COLUMNS), cells, empty="No users. Add one with `reminderd users allow ID`.")


def allow(user_id: UserId) -> None:
    """Let a user in, and resume what a revocation paused."""
    with as_admin_with_journal() as admin:
        stopped = accounts.let_in(admin.session, user_id)
    resumed = sum(in_batches(stopped, partial(_telling_carers, user_id, accounts.resume_revoked)))
    tell(f"User {user_id} is allowed. Reminders resumed: {resumed}.")


def revoke(user_id: UserId) -> None:
    """Shut a user out, and pause their reminders."""
    with as_admin_with_journal() as admin:
        waking = accounts.shut_out(admin.session, user_id)
    in_batches(waking, partial(_telling_carers, user_id, accounts.pause_revoked))
    tell(f"User {user_id} is revoked. Reminders paused: {len(waking)}.")


def delete(
    user_id: UserId, yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False
) -> None:
    """Delete all that a user has stored. It cannot be undone."""
    if sys.stdin.isatty() and not yes:
        typer.confirm(f"Delete all of user {user_id}'s reminders, notes and history?", abort=True, err=True)
    with as_admin() as admin:
        if not (user := people.find_user(admin.session, user_id)):
            raise Refusal("Nothing is stored of user {id}. `reminderd users list` shows the ids.", id=user_id)
        count = reminders.count_of_user(admin.session, user_id)
        may_return = user.allowed is not False and admin.settings.lists(user_id)
    with Database(admin.settings.database_url) as database:
        following: int | None = 0
        while (cleared_to := following) is not None:
            with database.writing(after_others=True) as session:
                user = people.ensure_user(session, user_id)
                if (following := erasing.erase_some_history(session, user, cleared_to)) is None:
                    accounts.tell_links_end(session, admin.settings, user)
                    erasing.delete_user(session, user, admin.now, cleared_to)
        asyncio.run(database.erase_log())
    tell(f"User {user_id} is deleted. Active and paused reminders deleted: {count}.")
    if may_return:
        tell(
            f"REMINDERD_ALLOWED_USERS still lets them in. `reminderd users revoke {user_id}` shuts them out."
        )


def trip(
    user_id: UserId,
    zone: Annotated[str | None, typer.Argument(metavar="ZONE", help="Like Asia/Tokyo.")] = None,
    first: Annotated[
        datetime | None, typer.Option("--from", formats=[DAY], metavar="DAY", help="Like 2030-05-01.")
    ] = None,
    last: Annotated[
        datetime | None, typer.Option("--to", formats=[DAY], metavar="DAY", help="The last day.")
    ] = None,
    cancel: Annotated[bool, typer.Option("--cancel", help="Call off the trips to ZONE, or all.")] = False,
) -> None:
    """Change a user's zone for the days of a trip."""

    def run(admin: Admin, batch: Iterator[Intent]) -> None:
        actor = admin.act_in(user_id, None)
        for each in batch:
            perform(actor, [each])

    place = None if zone is None else find_zone(zone)
    intent: travel.PlanTrip | travel.CancelTrips
    if place and first and last and not cancel:
        intent = travel.PlanTrip(place, first.date(), last.date())
    elif cancel and not (first or last):
        intent = travel.CancelTrips(place)
    else:
        raise typer.BadParameter("give either ZONE with --from and --to, or --cancel")
    with as_admin(writing=True) as admin, rolled_back(admin.session):
        moves = intent.run(admin.act_in(user_id, None))
    # The trip itself changes last, so a command that was cut short can be run again.
    in_batches([*moves, intent], run, admin.now)
    subject = f"The trip to {place.key}" if place else "Every trip"
    tell(f"{subject} is {'called off' if cancel else 'planned'}.")


def fallback(
    user_id: UserId,
    misplaced_url: Annotated[list[str] | None, typer.Argument(hidden=True)] = None,
    clear: Annotated[bool, typer.Option("--clear", help="Remove it.")] = False,
    test: Annotated[bool, typer.Option("--test", help="Send a message to it before saving.")] = False,
) -> None:
    """Give a user an Apprise URL for when Telegram fails.

    The URL is a secret, so it is asked for, or read from standard input.
    """
    if misplaced_url:  # The usual error for an extra argument would repeat it.
        raise typer.BadParameter("the URL is a secret, so give it when asked or on standard input")
    url = None if clear else _read_url(test)
    with as_admin(writing=True) as admin:
        accounts.set_fallback(admin.session, user_id, url)
    tell(f"User {user_id} now has {'a' if url else 'no'} fallback.")


def _read_url(test: bool) -> str:
    from apprise import Apprise

    url: str = typer.prompt("Apprise URL", hide_input=True, err=True) if sys.stdin.isatty() else input()
    url, target = url.removeprefix("\ufeff").strip(), Apprise()
    if not target.add(url):
        raise typer.BadParameter("Apprise does not know that URL; write one like ntfys://host/topic")
    if test and not target.notify("This is a test. Reminders come here when Telegram fails.", "reminderd"):
        raise Refusal("The test message could not be sent, so nothing was saved. Check the URL.")
    return url


def _telling_carers(
    user_id: int, change: Callable[[Session, Iterator[int], datetime], T], admin: Admin, batch: Iterator[int]
) -> T:
    """Changes a batch of a user's reminders, and tells their carers. One with no private chat has none."""
    journal.record(admin.session, None, admin.now)
    user, chat = people.ensure_user(admin.session, user_id), admin.find_chat(user_id)
    with telling_others(admin.actor(user, chat)) if chat else nullcontext():
        return change(admin.session, batch, admin.now)
