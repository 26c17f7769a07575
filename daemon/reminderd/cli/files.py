"""`reminderd export` and `import`."""

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import Annotated, BinaryIO, Literal

import typer

from reminderd.cli.admin import as_admin, id_option
from reminderd.cli.drafts import replacing
from reminderd.cli.output import tell
from reminderd.store import overview, transfer
from reminderd.store.transactions import abandon
from reminderd.text.language import Refusal
from reminderd.transfer import records

STREAM = Path("-")

Format = Annotated[
    Literal["jsonl", "ics"] | None,
    typer.Option("--format", help="Default: ics for a name that ends in .ics, else jsonl."),
]


def export_file(
    file: Annotated[Path, typer.Argument(metavar="[FILE]", help="- is standard output.")] = STREAM,
    form: Format = None,
    chat: Annotated[int | None, id_option("--chat", "For a calendar: only this chat's reminders.")] = None,
    fallbacks: Annotated[
        bool, typer.Option("--fallbacks", help="Add the fallback URLs, which are secret.")
    ] = False,
) -> None:
    """Write everything as JSON Lines, or a calendar."""
    is_calendar, damaged = _is_calendar(file, form, chat), list[int]()
    with as_admin() as admin:
        transfer.freeze(admin.session)
        if is_calendar:
            from reminderd.transfer.calendar_export import export_calendar

            chunks = export_calendar(admin.session, admin.now, damaged.append, chat)
        else:
            chunks = map(str.encode, records.export_all(admin.session, damaged.append, fallbacks=fallbacks))
        if file == STREAM:
            sys.stdout.buffer.writelines(chunks)
        else:
            with replacing(file, admin.database) as draft, draft.open("wb") as stream:
                stream.writelines(chunks)
        if not (is_calendar or fallbacks) and overview.with_fallback(admin.session):
            tell("Fallback URLs are secret, and were left out. --fallbacks adds them.")
    if damaged:
        raise Refusal("All was exported except these damaged reminders: {ids}.", ids=str(damaged)[1:-1])


def import_file(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="- is standard input.")],
    form: Format = None,
    chat: Annotated[int | None, id_option("--chat", "For a calendar: the chat that gets it.")] = None,
    user: Annotated[int | None, id_option("--user", "For a calendar: whose. Default: the chat's id.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Check and count, but store nothing.")] = False,
) -> None:
    """Add what a JSON Lines file or a calendar holds."""
    if _is_calendar(file, form, chat or user) and chat is None:
        raise typer.BadParameter("a calendar needs --chat ID, the Telegram chat that gets its reminders")
    with _opened(file) as stream:
        added, known = (
            _import_calendar(stream, chat, user, dry_run) if chat else _import_lines(stream, dry_run)
        )
    counts = ", ".join(f"{n} {kind}{'s' * (n != 1)}" for kind, n in added.items() if n) or "nothing"
    tell(f"{'Would add' if dry_run else 'Added'} {counts}." + (f" {known} already there." if known else ""))


def _is_calendar(file: Path, form: str | None, chat: int | None) -> bool:
    is_calendar = form == "ics" if form else file.suffix.lower() == ".ics"
    if chat and not is_calendar:
        raise typer.BadParameter(
            "--chat and --user are for calendars: name an .ics file, or add --format ics"
        )
    return is_calendar


def _import_lines(stream: BinaryIO, dry_run: bool) -> tuple[dict[str, int], int]:
    from rich.console import Console
    from rich.progress import wrap_file

    from reminderd.transfer.loading import Loader

    size, console = os.fstat(stream.fileno()).st_size, Console(stderr=True)
    progress = wrap_file(stream, size, console=console, transient=True, disable=not console.is_terminal)
    with as_admin() as admin:
        if in_steps := admin.daemon_is_running:
            Loader(admin.session, admin.settings, admin.now).check(stream)
            stream.seek(0)
    with progress as lines, as_admin(writing=True, in_steps=in_steps) as admin:
        tally = Loader(admin.session, admin.settings, admin.now).load(lines, dry_run=dry_run)
    return tally.added, tally.known


def _import_calendar(
    stream: BinaryIO, chat: int, user: int | None, dry_run: bool
) -> tuple[dict[str, int], int]:
    from reminderd.transfer.calendars import add_items, read_items

    items = read_items(stream.read())
    with as_admin(writing=True, in_steps=not dry_run) as admin:
        report = add_items(admin.act_in(chat, user), items)
        if dry_run:
            abandon(admin.session)
    for title, reason in report.skipped:
        tell(f"Skipped “{title}”: {reason}")
    return {"reminder": report.added}, report.known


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
