"""`reminderd jobs list`."""

from functools import partial
from typing import Annotated

import typer

from reminderd.cli.admin import AsJson, as_admin, telegram_id
from reminderd.cli.output import moment, print_array, print_table
from reminderd.core import timing
from reminderd.store import occurrences, people, reminders
from reminderd.store.tables import Reminder
from reminderd.transfer import records

TEXT_SHOWN = 80


def _any_user(value: int | None) -> int | None:
    """Checks a user's id, which may also be 0 for the terminal's user."""
    return value and telegram_id(value)


def list_jobs(
    json: AsJson = False,
    ended: Annotated[bool, typer.Option("--all", help="Add those that have ended.")] = False,
    user: Annotated[
        int | None, typer.Option(metavar="ID", callback=_any_user, help="Only this user's.")
    ] = None,
    search: Annotated[str | None, typer.Option(metavar="WORDS", help="Only those with this text.")] = None,
    failed: Annotated[bool, typer.Option("--failed", help="Only those with a failed delivery.")] = False,
) -> None:
    """List active and paused reminders, soonest first."""
    statuses = None if ended or failed else reminders.CURRENT
    with as_admin() as admin:
        found = reminders.search(admin.session, statuses, user_id=user, words=search, failed=failed)
        if json:
            print_array(
                records.summary(reminder, partial(occurrences.live_of, admin.session, reminder))
                for reminder in found
            )
        else:
            empty = "No reminders found." + (" --all adds those that have ended." if statuses else "")
            print_table(("ID", "NEXT", "STATUS", "CHAT", "REPEAT", "TEXT"), map(_listed, found), empty=empty)


def _listed(reminder: Reminder) -> tuple[object, ...]:
    text = reminder.text if len(reminder.text) <= TEXT_SHOWN else f"{reminder.text[: TEXT_SHOWN - 1]}…"
    following = moment(timing.next_at(reminder), records.display_zone(reminder.timezone))
    return reminder.id, following, reminder.status, chat_name(reminder), reminder.rule, text


def chat_name(reminder: Reminder) -> object:
    return reminder.chat.external_id if reminder.chat.channel == people.TELEGRAM else reminder.chat.channel
