"""`reminderd export` and `import`, and telling the operator what an import did or would do."""

import hashlib
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from dataclasses import replace
from datetime import datetime, tzinfo
from pathlib import Path
from tempfile import TemporaryFile
from typing import TYPE_CHECKING, Annotated, BinaryIO, Literal

import typer

from reminderd.actions.imports import TITLE_LENGTH, AddFromFile, FollowEvent
from reminderd.cli.admin import (
    Admin,
    as_admin,
    id_option,
    in_batches,
    refuse_if_revoked,
    replacing,
    telling_others,
)
from reminderd.cli.output import moment, print_table, tell
from reminderd.core import limits
from reminderd.core.actor import Actor, context_of
from reminderd.core.intents import perform
from reminderd.core.messages import FileFormat, format_of, shorten
from reminderd.store import overview, people, reminders, transfer
from reminderd.store.shapes import Json
from reminderd.store.tables import Chat, ReminderKind, ReminderStatus, User
from reminderd.text.language import Refusal
from reminderd.transfer import importer, records
from reminderd.transfer.contents import Contents, Remark, Start, TwoWayDate
from reminderd.transfer.export import export_all
from reminderd.transfer.lines import Line

if TYPE_CHECKING:
    from reminderd.transfer.proposals import Proposal

STREAM = Path("-")

AT_ONCE = "at once"

Preview = tuple[str, int, str | None, str]
PREVIEW_HEADINGS = ("NEXT", "CHAT", "REPEAT", "TEXT")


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
    from_today: Annotated[
        bool,
        typer.Option("--from-today", help="Count from today the rows that give no date, as “every year”."),
    ] = False,
) -> None:
    """Add what JSON Lines, a calendar, a spreadsheet or a zip file holds."""
    if (kind := form or format_of(file.name) or "jsonl") == "jsonl":
        if chat or user or update or dates or from_today:
            raise typer.BadParameter(
                "--chat, --user, --update, --dates and --from-today are for calendars and spreadsheets, "
                "and this file is read as JSON Lines. Leave them out, or add --format"
            )
        with _opened(file) as stream:
            _import_lines(stream, dry_run)
        return
    if chat is None:
        raise typer.BadParameter(
            "this file needs --chat ID, the Telegram chat that gets its reminders. "
            "If it holds JSON Lines, add --format jsonl instead"
        )
    with _opened(file) as stream:
        contents = _read_contents(kind, stream.read(), chat, user, dates)
    if from_today:
        contents.entries = [
            replace(entry, start=Start.TODAY) if entry.start is Start.UNKNOWN else entry
            for entry in contents.entries
        ]
    _import_contents(contents, chat, user, dry_run, update)


def _exported(
    admin: Admin, kind: str, chat_id: int | None, fallbacks: bool, on_damage: transfer.OnDamage
) -> Iterator[bytes]:
    session = admin.session
    if kind == "jsonl":
        return map(str.encode, export_all(session, on_damage, fallbacks=fallbacks))
    chat = people.find_chat(session, people.TELEGRAM, chat_id) if chat_id else None
    scope = {"chat_id": chat and chat.id} if chat_id else {}
    if kind == "ics":
        from reminderd.transfer.calendar_export import export_calendar

        return export_calendar(session, admin.now, on_damage, **scope)
    from reminderd.transfer.spreadsheet_export import export_spreadsheet

    return map(str.encode, export_spreadsheet(session, admin.now, on_damage, **scope))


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


def _import_lines(stream: BinaryIO, dry_run: bool) -> None:
    from reminderd.transfer.reading import read_lines  # pydantic is slow to import.

    rows: list[Preview] = []

    def note(chat_id: int, row: Json) -> None:
        if row["status"] in reminders.CURRENT:
            due = None if row["status"] == ReminderStatus.PAUSED else row["due_at"] or row["wake_at"]
            when = _next(due, records.display_zone(row["timezone"]), admin.now)
            when = "as needed" if row["kind"] == ReminderKind.AS_NEEDED else when
            rows.append((when, chat_id, row["rule"], row["text"]))

    def store(admin: Admin, batch: Iterator[list[Line]]) -> None:
        loader.store(admin.session, batch, dry_run=dry_run)

    digest = _digest(stream)
    with as_admin() as admin:
        if is_beside_daemon := admin.daemon_is_running:
            importer.check(admin.session, admin.settings, admin.now, read_lines(stream))
            stream.seek(0)
    with _showing_progress(stream) as raw:
        with as_admin(writing=True) as admin:
            loader = importer.FileImporter(admin.session, admin.settings, admin.now, digest)
            loader.on_added = note if dry_run else None
            if not is_beside_daemon:
                store(admin, loader.chunks(read_lines(raw), importer.CHUNK))
        if is_beside_daemon:
            in_batches(loader.chunks(read_lines(raw), importer.CHUNK_BESIDE_DAEMON), store)
    if not dry_run:
        with as_admin(writing=True) as admin:
            loader.finish(admin.session)
    _show(rows)
    _tell_total(loader.added, loader.lines_done - loader.added.total(), dry_run)
    if overdue := sum(when.startswith(AT_ONCE) for when, *_ in rows):
        tell(f"{overdue} would ring at once.")


def _read_contents(
    kind: FileFormat, data: bytes, chat: int, user: int | None, dates: Literal["dmy", "mdy"] | None
) -> Contents:
    """Reads a file outside any transaction, since a large one takes seconds and the daemon must not wait."""
    from reminderd.transfer.unpacking import read_files  # Most commands do not need it.

    with as_admin() as admin:
        owner = people.find_user(admin.session, user or chat) or User(day_times={})
        context = context_of(owner, admin.settings, admin.now)
    limit = limits.UNPACKED_BYTES_FOR_OPERATOR
    try:
        return read_files([(kind, data)], context, chat_id=chat, order=dates, unpacked_bytes=limit)
    except TwoWayDate as doubt:
        raise Refusal(
            "{doubt} Add --dates dmy or --dates mdy, or write it like 2031-05-04. Nothing was imported.",
            doubt=doubt,
        ) from None


def _import_contents(contents: Contents, chat: int, user: int | None, dry_run: bool, update: bool) -> None:
    from reminderd.transfer.proposals import propose

    refused_changes: list[str] = []
    refused_additions: list[str] = []

    def follow(admin: Admin, batch: Iterator[FollowEvent]) -> None:
        with telling_others(actor := admin.act_in(chat, user)):
            for change in batch:
                refused_changes.extend(perform(actor, [change]).remarks)

    def add(admin: Admin, batch: Iterator[AddFromFile]) -> None:
        actor = admin.act_in(chat, user)
        for new in batch:
            refused_additions.extend(perform(actor, [new]).remarks)

    with as_admin() as admin:  # The long comparison needs no lock, so a new user or chat is not stored yet.
        author = people.find_user(admin.session, user or chat) or User(id=user or chat, day_times={})
        refuse_if_revoked(author)
        actor = admin.actor(author, admin.find_chat(chat) or Chat(id=0, external_id=chat))
        admin.warn_if_unknown(actor.chat)
        proposal = propose(actor, contents)
        changes = proposal.changes if update else []
        adding = proposal.new + proposal.with_changes if update else proposal.new
        said = _findings(actor, proposal, dry_run, update)
        _show([_preview(actor, new) for new in adding if dry_run])
    if not dry_run:
        in_batches(changes, follow)
        in_batches(adding, add)
    for line in (*said, *refused_changes, *refused_additions):
        tell(line)
    _tell_total({"reminder": len(adding) - len(refused_additions)}, proposal.known, dry_run)
    if changes:
        tell(f"{'Would change' if dry_run else 'Changed'} {len(changes) - len(refused_changes)}.")
    elif proposal.changes:
        tell(f"{len(proposal.changes)} not changed. To follow the calendar, add --update.")


def _digest(stream: BinaryIO) -> str:
    digest = hashlib.sha256()
    while chunk := stream.read(2**20):
        digest.update(chunk)
    stream.seek(0)
    return digest.hexdigest()


def _showing_progress(stream: BinaryIO) -> AbstractContextManager[BinaryIO]:
    """Shows a bar while a file is read, if anyone is watching."""
    if not sys.stderr.isatty():
        return nullcontext(stream)
    from rich.console import Console
    from rich.progress import wrap_file

    return wrap_file(stream, os.fstat(stream.fileno()).st_size, console=Console(stderr=True), transient=True)


def _findings(actor: Actor, proposal: "Proposal", dry_run: bool, update: bool) -> list[str]:
    """Returns a line for each entry that is skipped, differs from its reminder or is held back."""
    from reminderd.views import imports

    verb = ("Would change" if dry_run else "Changing") if update else "Differs"
    said = [_remark("Skipped ", remark) for remark in proposal.skipped]
    no_date = Refusal("The file gives no date for it. Give it one, or add --from-today.")
    said += [_remark("Skipped ", Remark(new.text, no_date)) for new in proposal.undated]
    said += [_remark("", remark) for remark in proposal.remarks]
    said += [
        f"{verb} #{change.reminder_id}, {imports.difference(actor, change)}" for change in proposal.changes
    ]
    said += [f"Held back, {imports.addition(actor, new)}" for new in proposal.with_changes if not update]
    said += [
        f"Left #{change.reminder_id}, which its user has changed since. {imports.difference(actor, change)}"
        for change in proposal.conflicts
    ]
    return said


def _remark(heading: str, remark: Remark) -> str:
    place = f" (line {remark.line})" if remark.line else ""
    return f"{heading}“{shorten(remark.title, TITLE_LENGTH) or '?'}”{place}: {remark.reason}"


def _preview(actor: Actor, new: AddFromFile) -> Preview:
    due = None if new.is_paused else new.plan.after(actor.now)
    when = "as needed" if new.is_as_needed else _next(due, new.plan.zone, actor.now)
    return when, actor.chat.external_id, new.plan.rule, new.text


def _next(due: datetime | None, zone: tzinfo, now: datetime) -> str:
    when = moment(due, zone) or "paused"
    return f"{AT_ONCE} (due {when})" if due and due <= now else when


def _show(rows: list[Preview]) -> None:
    if rows:
        print_table(PREVIEW_HEADINGS, rows, empty="")


def _tell_total(added: dict[str, int], known: int, dry_run: bool) -> None:
    counts = ", ".join(f"{n} {kind}{'s' * (n != 1)}" for kind, n in added.items() if n) or "nothing"
    tell(f"{'Would add' if dry_run else 'Added'} {counts}." + (f" {known} already there." if known else ""))
