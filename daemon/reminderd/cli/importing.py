"""Running an import, and telling the operator what it did or would do."""

import hashlib
import os
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from datetime import datetime, tzinfo
from typing import TYPE_CHECKING, BinaryIO, Literal

from reminderd.actions.imports import TITLE_LENGTH, AddFromFile, FollowEvent
from reminderd.cli.admin import Admin, as_admin, in_batches, telling_others
from reminderd.cli.output import moment, print_table, tell
from reminderd.core import limits
from reminderd.core.actor import Actor, context_of
from reminderd.core.intents import perform
from reminderd.core.messages import FileFormat, shorten
from reminderd.store import people, reminders
from reminderd.store.shapes import Json
from reminderd.store.tables import ReminderKind, ReminderStatus, User
from reminderd.store.transactions import abandon
from reminderd.text.language import Refusal
from reminderd.transfer import records
from reminderd.transfer.contents import Contents, Remark, TwoWayDate

if TYPE_CHECKING:
    from reminderd.transfer.comparing import Proposal

AT_ONCE = "at once"

Preview = tuple[str, int, str | None, str]
PREVIEW_HEADINGS = ("NEXT", "CHAT", "REPEAT", "TEXT")


def import_lines(stream: BinaryIO, dry_run: bool) -> None:
    from reminderd.transfer.loading import Group, Loader

    rows: list[Preview] = []

    def note(chat_id: int, row: Json) -> None:
        if row["status"] in reminders.CURRENT:
            due = None if row["status"] == ReminderStatus.PAUSED else row["due_at"] or row["wake_at"]
            when = _next(due, records.display_zone(row["timezone"]), admin.now)
            when = "as needed" if row["kind"] == ReminderKind.AS_NEEDED else when
            rows.append((when, chat_id, row["rule"], row["text"]))

    def store(admin: Admin, batch: Iterator[Group]) -> None:
        loader.store(admin.session, batch, dry_run=dry_run)

    digest, order = _digest(stream), None
    with as_admin() as admin:
        if admin.daemon_is_running:
            order = Loader(admin.session, admin.settings, admin.now).check(admin.session, stream)
            stream.seek(0)
    with _showing_progress(stream) as lines:
        with as_admin(writing=True) as admin:
            loader = Loader(admin.session, admin.settings, admin.now, note if dry_run else None)
            if not dry_run:
                loader.note_start(admin.session, digest)
            if order is None:
                loader.load(admin.session, lines, dry_run=dry_run)
        if order:
            in_batches(order.chunks(lines), store)
    if not dry_run:
        with as_admin(writing=True) as admin:
            loader.note_end(admin.session, digest)
    _show(rows)
    _tell_total(loader.tally.added, loader.tally.known, dry_run)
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


def import_contents(contents: Contents, chat: int, user: int | None, dry_run: bool, update: bool) -> None:
    from reminderd.transfer.comparing import propose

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

    if not dry_run:
        with as_admin(writing=True) as admin:
            admin.act_in(chat, user)  # It stores them, so that the long comparison needs no lock.
    with as_admin(writing=dry_run) as admin:
        actor = admin.act_in(chat, user)
        admin.warn_if_unknown(actor.chat)
        proposal = propose(actor, contents)
        changes = proposal.changes if update else []
        adding = proposal.new + proposal.with_changes if update else proposal.new
        said = _findings(actor, proposal, dry_run, update)
        if dry_run:
            _show([_preview(actor, new) for new in adding])
            abandon(actor.session)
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
