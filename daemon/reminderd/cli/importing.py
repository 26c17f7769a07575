"""Running an import, and telling the operator what it did or would do."""

import hashlib
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from datetime import datetime, tzinfo
from typing import BinaryIO, Literal

from reminderd.actions.imports import TITLE_LENGTH, AddFromFile
from reminderd.actions.intents import Intent, perform
from reminderd.cli.admin import as_admin, telling_others
from reminderd.cli.output import moment, print_table, tell
from reminderd.core import limits
from reminderd.core.actor import Actor, context_of
from reminderd.core.messages import FileFormat, shorten
from reminderd.store import people, reminders, steps
from reminderd.store.shapes import Json
from reminderd.store.tables import ReminderKind, ReminderStatus, User
from reminderd.store.transactions import abandon
from reminderd.text.language import Refusal
from reminderd.transfer import records
from reminderd.transfer.contents import Contents, Remark, TwoWayDate

AT_ONCE = "at once"

Preview = tuple[str, int, str | None, str]
PREVIEW_HEADINGS = ("NEXT", "CHAT", "REPEAT", "TEXT")


def import_lines(stream: BinaryIO, dry_run: bool) -> None:
    from reminderd.transfer.loading import Loader

    rows: list[Preview] = []
    digest, order = _digest(stream), None
    with as_admin() as admin:
        if in_steps := admin.daemon_is_running:
            order = Loader(admin.session, admin.settings, admin.now).check(stream)
            stream.seek(0)
    with _showing_progress(stream) as lines, as_admin(writing=True, in_steps=in_steps) as admin:

        def note(chat_id: int, row: Json) -> None:
            if row["status"] in reminders.CURRENT:
                due = None if row["status"] == ReminderStatus.PAUSED else row["due_at"] or row["wake_at"]
                when = _next(due, records.display_zone(row["timezone"]), admin.now)
                when = "as needed" if row["kind"] == ReminderKind.AS_NEEDED else when
                rows.append((when, chat_id, row["rule"], row["text"]))

        loader = Loader(admin.session, admin.settings, admin.now, note if dry_run else None)
        with nullcontext() if dry_run else loader.keeping_ids(digest):
            tally = loader.load(lines, order, dry_run=dry_run)
    _show(rows)
    _tell_total(tally.added, tally.known, dry_run)
    if overdue := sum(when.startswith(AT_ONCE) for when, *_ in rows):
        tell(f"{overdue} would ring at once.")


def read_contents(
    kind: FileFormat, data: bytes, chat: int, user: int | None, dates: Literal["dmy", "mdy"] | None
) -> Contents:
    """Reads a file outside any transaction, since a large one takes seconds and the daemon must not wait."""
    from reminderd.transfer.files import read_files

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


def import_contents(actor: Actor, contents: Contents, dry_run: bool, update: bool) -> None:
    from reminderd.transfer.comparing import propose
    from reminderd.views import imports

    proposal = propose(actor, contents)
    changes, adding = (
        (proposal.changes, proposal.new + proposal.with_changes) if update else ([], proposal.new)
    )
    verb = ("Would change" if dry_run else "Changing") if update else "Differs"
    said = [_remark("Skipped ", remark) for remark in proposal.skipped]
    said += [_remark("", remark) for remark in proposal.remarks]
    said += [
        f"{verb} #{change.reminder_id}, {imports.difference(actor, change)}" for change in proposal.changes
    ]
    said += [f"Held back, {imports.addition(actor, new)}" for new in proposal.with_changes if not update]
    said += [
        f"Left #{change.reminder_id}, which its user has changed since. {imports.difference(actor, change)}"
        for change in proposal.conflicts
    ]
    if dry_run:
        _show([_preview(actor, new) for new in adding])
        abandon(actor.session)
        refused_changes = refused_additions = list[str]()
    else:
        refused_changes, refused_additions = list(_follow(actor, changes)), perform(actor, adding).remarks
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


def _follow(actor: Actor, changes: Sequence[Intent]) -> Iterator[str]:
    """Makes each change and tells its carers in one step. Yields the reason for each that is refused."""
    for change in steps.changing(actor.session, changes):
        with telling_others(actor):
            yield from perform(actor, [change]).remarks


def _remark(heading: str, remark: Remark) -> str:
    place = f" (line {remark.line})" if remark.line else ""
    return f"{heading}“{shorten(remark.title, TITLE_LENGTH) or '?'}”{place}: {remark.reason}"


def _preview(actor: Actor, new: AddFromFile) -> Preview:
    due = None if new.is_paused else new.plan.after(actor.now)
    return _next(due, new.plan.zone, actor.now), actor.chat.external_id, new.plan.rule, new.text


def _next(due: datetime | None, zone: tzinfo, now: datetime) -> str:
    when = moment(due, zone) or "paused"
    return f"{AT_ONCE} (due {when})" if due and due <= now else when


def _show(rows: list[Preview]) -> None:
    if rows:
        print_table(PREVIEW_HEADINGS, rows, empty="")


def _tell_total(added: dict[str, int], known: int, dry_run: bool) -> None:
    counts = ", ".join(f"{n} {kind}{'s' * (n != 1)}" for kind, n in added.items() if n) or "nothing"
    tell(f"{'Would add' if dry_run else 'Added'} {counts}." + (f" {known} already there." if known else ""))
