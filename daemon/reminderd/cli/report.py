"""`reminderd report`."""

import asyncio
from datetime import datetime, time, timedelta
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from reminderd.cli.admin import as_admin, id_option, replacing
from reminderd.cli.output import tell
from reminderd.core import doses
from reminderd.core.actor import Actor
from reminderd.core.readings import is_for_doctor
from reminderd.store import reminders
from reminderd.store.tables import ReminderStatus
from reminderd.text.language import Refusal, in_one_language
from reminderd.when.instants import localize, parse_moment

USUAL_DAYS = 30


def report(
    files: Annotated[
        list[Path], typer.Argument(metavar="FILE...", help="A .pdf, a .csv, a .png, or several.")
    ],
    chat: Annotated[int | None, id_option("--chat", "The Telegram chat. Default: the terminal's.")] = None,
    start: Annotated[str | None, typer.Option("--from", metavar="T", help="Default: 30 days ago.")] = None,
    until: Annotated[str | None, typer.Option(metavar="T", help="Default: now.")] = None,
    search: Annotated[
        str | None, typer.Option(metavar="WORDS", help="Only reminders with this text.")
    ] = None,
    dependant: Annotated[str, typer.Option("--for", metavar="NAME", help="A child's or a pet's.")] = "",
) -> None:
    """Write the record of doses as a PDF for a doctor, as a CSV file, or as a chart.

    T is like 2030-05-01T09:00. A date alone means the start of that day.
    """
    from reminderd.transfer.spreadsheet_export import dose_table
    from reminderd.views import reports

    if any(file.suffix.lower() not in (".pdf", ".csv", ".png") for file in files):
        raise typer.BadParameter("give names that end in .pdf, .csv or .png")
    with as_admin() as admin:
        known = admin.find_chat(chat)
        stored = reminders.in_chat(admin.session, known.id, list(ReminderStatus)) if known else ()
        found = [
            reminder
            for reminder in stored
            if reminder.dependant.casefold() == dependant.casefold()
            if (
                search.casefold() in reminder.text.casefold()
                if search
                else is_for_doctor(admin.session, reminder)
            )
        ]
        if not (known and found):
            raise Refusal("That chat has no such repeat, and nothing taken as needed. --chat names another.")
        actor = admin.actor(found[0].user, known)
        end = _instant(until, actor) if until else admin.now + timedelta(seconds=1)
        first = _instant(start, actor) if start else end - timedelta(days=USUAL_DAYS)
        if not (rows := doses.within(admin.session, found, first, end, admin.now)):
            raise Refusal("No dose came due then. --from and --until choose other days.")
        contents = {file: dose_table(actor, rows).encode() for file in files if file.suffix.lower() == ".csv"}
        forms: dict[str, reports.Form] = {".pdf": "pdf", ".png": "picture"}
        to_draw = {
            file: in_one_language(
                partial(reports.compose, actor, found, first, end, forms[file.suffix.lower()])
            )
            for file in files
            if file not in contents
        }
    drawn = asyncio.run(reports.draw(*to_draw.values())) if to_draw else []
    contents |= {file: content for file, (content,) in zip(to_draw, drawn, strict=True)}
    for file, content in contents.items():
        with replacing(file, admin.database) as draft:
            draft.write_bytes(content)
    tell(f"Doses in the report: {len(rows)}.")


def _instant(text: str, actor: Actor) -> datetime:
    return localize(parse_moment(text, time.min), actor.zone)
