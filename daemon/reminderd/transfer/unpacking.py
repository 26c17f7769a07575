"""Reads calendars and spreadsheets into entries, also those within zip files."""

import zipfile
import zlib
from collections.abc import Iterator, Sequence
from io import BytesIO

from reminderd.core.messages import FileFormat, format_of
from reminderd.text.language import Refusal
from reminderd.transfer.contents import Contents, NotImportable
from reminderd.when.grammar.cells import DateOrder
from reminderd.when.grammar.results import Context

File = tuple[FileFormat, bytes]
MOST_IN_A_ZIP = 200


def read_files(
    files: Sequence[File], context: Context, *, chat_id: int, order: DateOrder | None, unpacked_bytes: int
) -> Contents:
    """Reads files into entries. `unpacked_bytes` limits what the zip files hold in all."""
    archives = [data for form, data in files if form == "zip"]
    files = [*(file for file in files if file[0] != "zip"), *_unpacked(archives, unpacked_bytes)]
    contents = Contents()
    # Each reader is slow to import.
    if calendars := [data for form, data in files if form == "ics"]:
        from reminderd.transfer.calendar_import import read_calendars

        contents.extend(read_calendars(calendars, context))
    for sheet in (data for form, data in files if form == "csv"):
        from reminderd.transfer.spreadsheet_import import read_spreadsheet

        contents.extend(read_spreadsheet(sheet, context, order, chat_id))
    return contents


def _unpacked(archives: list[bytes], limit: int) -> Iterator[File]:
    """Yields the files within zip files.

    Nothing is written to disk, and no more is unpacked than an index states.
    """
    room = limit
    for data in archives:
        try:
            with zipfile.ZipFile(BytesIO(data)) as archive:
                members = _members(archive)
                if (room := room - sum(member.file_size for _, member in members)) < 0:
                    raise Refusal("That zip file unpacks to more than the limit of {n:g} MB.", n=limit / 1e6)
                for form, member in members:
                    with archive.open(member) as stream:
                        yield form, stream.read(member.file_size)
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError):
            raise NotImportable("That zip file is damaged, or has a password.") from None


def _members(archive: zipfile.ZipFile) -> Sequence[tuple[FileFormat, zipfile.ZipInfo]]:
    members = [
        (form, member)
        for member in archive.infolist()
        if (form := format_of(member.filename)) in ("ics", "csv") and "__MACOSX/" not in member.filename
    ]
    if not members:
        raise NotImportable("That zip file holds no calendar (.ics) or spreadsheet (.csv).")
    if len(members) > MOST_IN_A_ZIP:
        raise Refusal("A zip file can hold up to {n} calendars and spreadsheets.", n=MOST_IN_A_ZIP)
    # The library puts no bound on what the other methods unpack at a time.
    if any(member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for _, member in members):
        raise Refusal("That zip file is packed in a way that I do not read. Unpack it first.")
    return members
