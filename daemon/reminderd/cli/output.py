"""Printing. Data goes to stdout and messages to stderr, and users' text cannot drive the terminal."""

import json
import sys
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, tzinfo
from itertools import chain, islice

from reminderd.core.messages import UNPRINTABLE
from reminderd.core.messages import escape_controls as escape_controls

ROWS_MEASURED = 1_000


def tell(message: str) -> None:
    print(escape_controls(message), file=sys.stderr)


def as_json(value: object) -> str:
    return UNPRINTABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(value, ensure_ascii=False))


def print_array(items: Iterable[object]) -> None:
    """Prints a JSON array with an item on each line, streamed."""
    print("[", end="")
    for number, item in enumerate(items):
        print(",\n" if number else "", as_json(item), sep="", end="")
    print("]")


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]], *, empty: str) -> None:
    """Prints a table as it streams, so the first rows set the widths.

    The last column is neither padded nor cut.
    """
    cells = ([_cell(value) for value in row] for row in rows)
    if not (first := list(islice(cells, ROWS_MEASURED))):
        tell(empty)
        return
    widths = [max(map(len, column)) for column in zip(headings, *first, strict=True)]
    for row in chain([headings], first, cells):
        print("  ".join(map(str.ljust, row, widths)).rstrip())


def print_fields(fields: Mapping[str, object]) -> None:
    """Prints a name and value on each line, and leaves out the empty ones."""
    width = max(map(len, fields))
    for name, value in fields.items():
        if value not in (None, ""):
            print(name.ljust(width), _cell(value), sep="  ")


def moment(instant: datetime | None, zone: tzinfo) -> str | None:
    if instant is None:
        return None
    local = instant.astimezone(zone)
    return f"{local:%a %F %T %Z}" if local.second else f"{local:%a %F %R %Z}"


def _cell(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "-" if value is None else escape_controls(str(value))
