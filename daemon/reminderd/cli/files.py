"""`reminderd export` and `import`."""

import shutil
import sys
from codecs import BOM_UTF8
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile
from typing import Annotated, BinaryIO, Literal

import typer

from reminderd.cli.admin import Admin, as_admin, id_option, replacing
from reminderd.cli.importing import import_contents, import_lines, read_contents
from reminderd.cli.output import tell
from reminderd.core.messages import FileFormat, format_of
from reminderd.store import overview, people, transfer
from reminderd.text.language import Refusal
from reminderd.transfer import lines_export

STREAM = Path("-")


def export_file(
    file: Annotated[Path, typer.Argument(help="- is standard output.")] = STREAM,
    form: Annotated[
        Literal["jsonl", "ics", "csv"] | None,
        typer.Option("--format", help="Default: as the name ends, else jsonl."),
    ] = None,
    chat: Annotated[int | None, id_option("--chat", "For ics or csv: only this chat's reminders.")] = None,
    fallbacks: Annotated[
        bool, typer.Option("--fallbacks", help="Add the fallback URLs, which are secret.")
    ] = False,
) -> None:
    """Write everything as JSON Lines, or the reminders as a calendar or a spreadsheet."""
    kind = form or {".ics": "ics", ".csv": "csv"}.get(file.suffix.lower(), "jsonl")
    damaged: dict[str, list[int]] = {}  # By table.
    if chat and kind == "jsonl":
        raise typer.BadParameter("--chat is for calendars and spreadsheets: name an .ics or a .csv file")
    if fallbacks and kind == "csv":
        raise typer.BadParameter("only JSON Lines can hold --fallbacks: add --format jsonl")
    with as_admin() as admin:
        transfer.freeze(admin.session)
        chunks = _exported(
            admin, kind, chat, fallbacks, lambda table, key: damaged.setdefault(table, []).append(key)
        )
        if file == STREAM:
            sys.stdout.buffer.writelines(chunks)
        else:
            with replacing(file, admin.database) as draft, draft.open("wb") as stream:
                stream.writelines(chunks)
        if kind == "jsonl" and not fallbacks and overview.with_fallback(admin.session):
            tell("Fallback URLs are secret, and were left out. --fallbacks adds them.")
    if damaged:
        rows = "; ".join(f"{table}: {str(ids)[1:-1]}" for table, ids in damaged.items())
        raise Refusal("All was exported except these damaged {rows}.", rows=rows)


def import_file(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="- is standard input.")],
    form: Annotated[
        FileFormat | None, typer.Option("--format", help="Default: as the name ends, else jsonl.")
    ] = None,
    chat: Annotated[int | None, id_option("--chat", "For ics, csv or zip: the chat that gets it.")] = None,
    user: Annotated[int | None, id_option("--user", "Whose they are there. Default: the chat's id.")] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show what would be set, and store nothing.")
    ] = False,
    update: Annotated[
        bool, typer.Option("--update", help="Move or cancel the reminders whose events have changed.")
    ] = False,
    dates: Annotated[
        Literal["dmy", "mdy"] | None,
        typer.Option("--dates", help="Whether a spreadsheet's 04/05/2031 has its day or its month first."),
    ] = None,
) -> None:
    """Add what JSON Lines, a calendar, a spreadsheet or a zip file holds."""
    if (kind := form or _format(file, chat)) == "jsonl":
        if chat or user or update or dates:
            raise typer.BadParameter(
                "--chat, --user, --update and --dates are for calendars and spreadsheets, "
                "and this file is read as JSON Lines. Leave them out, or add --format"
            )
        with _opened(file) as stream:
            import_lines(stream, dry_run)
        return
    if chat is None:
        raise typer.BadParameter("this file needs --chat ID, the Telegram chat that gets its reminders")
    with _opened(file) as stream:
        contents = read_contents(kind, stream.read(), chat, user, dates)
    import_contents(contents, chat, user, dry_run, update)


def _exported(
    admin: Admin, kind: str, chat_id: int | None, fallbacks: bool, on_damage: lines_export.OnDamage
) -> Iterator[bytes]:
    session, on_damaged_reminder = admin.session, partial(on_damage, "reminders")
    if kind == "jsonl":
        return map(str.encode, lines_export.export_all(session, on_damage, fallbacks=fallbacks))
    chat = people.find_chat(session, people.TELEGRAM, chat_id) if chat_id else None
    scope = {"chat_id": chat and chat.id} if chat_id else {}
    if kind == "ics":
        from reminderd.transfer.calendar_export import export_calendar

        return export_calendar(session, admin.now, on_damaged_reminder, **scope)
    from reminderd.transfer.spreadsheet_export import export_spreadsheet

    return map(str.encode, export_spreadsheet(session, admin.now, on_damaged_reminder, **scope))


def _format(file: Path, chat: int | None) -> FileFormat:
    """Returns a file's format.

    An export of 0.1.0 is JSON Lines under any name but a calendar's, and may be empty.
    """
    named = format_of(file.name) or "jsonl"
    if named in ("jsonl", "ics") or not file.is_file():
        return named
    with file.open("rb") as stream:
        start = stream.read(len(BOM_UTF8) + 1).removeprefix(BOM_UTF8)
    return "jsonl" if start.startswith(b"{") or not (start or chat) else named


@contextmanager
def _opened(file: Path) -> Iterator[BinaryIO]:
    with ExitStack() as files:
        stream = sys.stdin.buffer if file == STREAM else files.enter_context(file.open("rb"))
        if file == STREAM or not stream.seekable():
            # A slow pipe must not hold the write lock, for which the daemon waits.
            spool = files.enter_context(TemporaryFile())
            shutil.copyfileobj(stream, spool)
            spool.seek(0)
            stream = spool
        yield stream
