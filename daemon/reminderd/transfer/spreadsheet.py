"""Writing CSV in which no cell can be taken for a formula."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from io import StringIO

# A spreadsheet may split at semicolons, tabs or line ends whatever the quotes say, so a formula can begin
# after any of them. An apostrophe there makes it text. One that is there already gets another.
_FORMULA = r"""[\s"']*[-=+@＝＋－＠]"""
_UNGUARDED = re.compile(rf"(?:^|(?<=[;\t\r\n]))(?={_FORMULA})")
_GUARD = re.compile(rf"(?:^|(?<=[;\t\r\n]))'(?={_FORMULA})")


def csv_lines(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> Iterator[str]:
    """Yields the headings and then each row, with its line end. None is an empty cell."""
    yield _line(headings)
    yield from map(_line, rows)


def unguarded(cell: str) -> str:
    """Gives back the text of a cell that `csv_lines` wrote."""
    return _GUARD.sub("", cell)


def _line(row: Sequence[object]) -> str:
    line = StringIO()
    csv.writer(line).writerow("" if cell is None else _UNGUARDED.sub("'", str(cell)) for cell in row)
    return line.getvalue()
