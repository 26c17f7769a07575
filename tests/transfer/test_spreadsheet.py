import csv
import re

import pytest

from reminderd.transfer.spreadsheet_export import csv_lines, unguarded


@pytest.mark.parametrize(
    "text",
    ["=1+1", "+1", "-2 tablets", "@home", " =A1", "\t=A1", "a;=A1", 'a;"=A1', "a\n=A1", "'=A1", "＝A1"],
)
def test_no_cell_can_be_taken_for_a_formula_and_its_text_comes_back(text):
    _, line = csv_lines(["text"], [[text]])
    assert not re.search(r'(^|[;\t\n])[ "]*[-=+@＝]', line)
    assert unguarded(next(csv.reader([line]))[0]) == text


def test_other_cells_are_written_as_they_are():
    lines = csv_lines(["a", "b", "c"], [["it's 1+1, or 2", None, 3]])
    assert "".join(lines) == 'a,b,c\r\n"it\'s 1+1, or 2",,3\r\n'
