"""A program that draws reports. It reads a list of `reports.Report` and writes each one's files in base64.

Both are JSON. Each mark has a shape of its own, so that it also reads in grey. Lengths are in points.
"""

import base64
import json
import math
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from io import BytesIO
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import matplotlib
from matplotlib import font_manager
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.textpath import text_to_path
from matplotlib.ticker import MaxNLocator

if TYPE_CHECKING:
    from reminderd.views.reports import ChartRow, Curve, Report

# Width, height and margin. The paper fits both A4 and Letter. Telegram shrinks a picture over 1280 pixels.
PAPER, PHONE = (595, 792, 30), (324, 384, 10)
PIXELS_WIDE = 1080
TEXT, SMALL, LEADING = 8.5, 7.0, 1.25
DAYS_HEADER, NAME, LINE, CLOCKS = 31, 13, 9.5, 40
CURVE = 46
DASHES = ("-", "--", ":", "-.")
COLUMNS = (0, 0.25, 0.53, 0.76, 1)  # Where those of the table of medicines begin and end.
INK, FAINT, RULE, WEEKEND = "#111111", "#484848", "#b0b0b0", "#eeeeee"
MARKS: dict[str, dict[str, Any]] = {
    "done": {"marker": "o", "color": "#14532d"},
    "late": {"marker": "^", "color": "#a8500a"},
    "skipped": {"marker": "x", "color": "#991b1b", "markeredgewidth": 1.6, "markersize": 5.5},
    "unmarked": {"marker": "o", "color": FAINT, "markerfacecolor": "white", "markeredgewidth": 0.8},
    "paused": {"marker": "_", "color": FAINT, "markeredgewidth": 2, "markersize": 7},
    "extra": {"marker": "P", "color": "#1e3a8a", "markeredgewidth": 0, "markersize": 7},
    "changed": {"marker": "D", "color": INK, "markersize": 3},
}
HAN_STYLES = {"ko": "KR", "zh": "SC"}


class Pages:
    """Figures that are filled from the top down. A place is counted from the top left of the margins."""

    def __init__(self, report: "Report") -> None:
        self.report, self.figures = report, list[Figure]()
        full_width, self._full_height, self._margin = PAPER if report["form"] == "pdf" else PHONE
        self.width, self.y = full_width - 2 * self._margin, 0.0
        self._marks: defaultdict[str, list[tuple[float, float]]] = defaultdict(list)
        self._begin()

    def make_room(self, height: float) -> bool:
        """Turns the page if so much does not fit on it, and returns whether it did."""
        footer = len(self.report["notes"]) * SMALL * LEADING + 4
        is_full = self.y + height + footer > self._full_height - 2 * self._margin
        if is_full and self.report["form"] != "picture":
            self.finish()
            self._begin()
            return True
        return False

    def write(self, x: float, y: float, words: str, size: float, room: float = 0, **style: Any) -> float:
        """Writes a line whose middle is at `y`, cut short if it does not fit. Returns its width."""
        room, weight = room or self.width, style.get("weight", "normal")
        while (width := _width(words, size, weight)) > room and len(words) > 1:
            words = words[: min(len(words) - 2, int(len(words) * room / width))].rstrip() + "…"
        self.axes.text(x, y + size * 0.36, words, fontsize=size, **style)
        return width

    def mark(self, x: float, y: float, kind: str) -> None:
        self._marks[kind].append((x, y))

    def rule(self, color: str = RULE) -> None:
        self.axes.plot([0, self.width], [self.y, self.y], color=color, linewidth=0.5)

    def finish(self) -> None:
        """Ends the page. A picture is only as tall as what is on it."""
        self.y += 4
        for note in self.report["notes"]:
            for line in _wrapped(note, SMALL, self.width):
                self.write(0, self.y + SMALL, line, SMALL, color=FAINT)
                self.y += SMALL * LEADING
        while self._marks:
            kind, places = self._marks.popitem()
            style: dict[str, Any] = {"markersize": 6, "linestyle": ""} | MARKS[kind]
            self.axes.plot(*zip(*places, strict=True), **style)
        margin = self._margin
        height = self._full_height if self.report["form"] == "pdf" else self.y + 2 * margin
        self.figures[-1].set_size_inches((self.width + 2 * margin) / 72, height / 72)
        self.axes.set(xlim=(-margin, self.width + margin), ylim=(height - margin, -margin))

    def _begin(self) -> None:
        self.figures.append(Figure())
        self.axes = self.figures[-1].add_axes((0, 0, 1, 1))
        self.axes.set_axis_off()
        if (number := len(self.figures)) > 1:
            self.write(self.width, 7, str(number), TEXT, ha="right", color=FAINT)
        self.write(0, 7, self.report["title"], 14, self.width - 20, weight="bold")
        self.write(0, 23, self.report["subtitle"], TEXT, color=FAINT)
        self.y = 33


def draw(report: "Report") -> list[bytes]:
    """Returns one PDF, or else the pictures."""
    matplotlib.rcParams.update({"font.family": _fonts(report), "text.parse_math": False, "text.color": INK})
    pages = Pages(report)
    if report["medicines"]:
        _table(pages)
    count = len(report["days"])
    size = math.ceil(count / math.ceil(count / report["days_in_a_band"]))
    for start in range(0, count, size):
        _band(pages, range(start, min(start + size, count)), (pages.width - CLOCKS) / max(size, 7))
    _remarks(pages)
    pages.finish()
    if report["form"] != "pdf":
        return [_picture(figure) for figure in pages.figures]
    with PdfPages(file := BytesIO(), metadata={"Title": report["title"], "Creator": "reminderd"}) as pdf:
        for figure in pages.figures:
            pdf.savefig(figure)
    return [file.getvalue()]


def _picture(figure: Figure) -> bytes:
    figure.savefig(file := BytesIO(), format="png", dpi=PIXELS_WIDE / figure.get_figwidth())
    return file.getvalue()


def _table(pages: Pages) -> None:
    """Lists the medicines. The first line of each is its name, in bold."""
    columns = [(left * pages.width, (right - left) * pages.width - 8) for left, right in pairwise(COLUMNS)]
    for number, cells in enumerate(pages.report["medicines"]):
        lines = [
            [
                (line, size, weight)
                for place, words in enumerate(cell)
                for size, weight in [(SMALL if place else TEXT, "normal" if place or left else "bold")]
                for line in _wrapped(words, size, room, weight)
            ]
            for (left, room), cell in zip(columns, cells, strict=True)
        ]
        height = max(sum(size * LEADING for _, size, _ in cell) for cell in lines) + 5
        if pages.make_room(height) or not number:
            for (left, room), heading in zip(columns, pages.report["headings"], strict=True):
                pages.write(left, pages.y + 7, heading, SMALL, room, color=FAINT)
            pages.y += 14
            pages.rule(INK)
        for (left, room), cell in zip(columns, lines, strict=True):
            y = pages.y + 2.5
            for line, size, weight in cell:
                pages.write(left, y + size * LEADING / 2, line, size, room, weight=weight)
                y += size * LEADING
        pages.y += height
        pages.rule()
    pages.y += 8


def _band(pages: Pages, band: range, cell: float) -> None:
    """Draws some days of each medicine that has anything in them."""
    rows = [row for row in pages.report["rows"] if _lines_in(row, band)]
    for number, row in enumerate(rows):
        lines, changes = _lines_in(row, band), [day for day in band if row["changes"][day]]
        height = NAME + (len(lines) + bool(changes)) * LINE + 2
        if pages.make_room(height + (0 if number else DAYS_HEADER + 30)) or not number:
            _days(pages, band, cell)
        top, used = pages.y + NAME, 0.0
        if not pages.report["medicines"] and (band.start == 0 or not _lines_in(row, range(band.start))):
            used = pages.write(pages.width, top - 6, row["total"], SMALL, ha="right", color=FAINT)
        pages.write(0, top - 6, row["name"], TEXT, pages.width - used - 8)
        middles = {day: CLOCKS + (day - band.start + 0.5) * cell for day in band}
        for day in (day for day in band if pages.report["days"][day]["is_weekend"]):
            corner = (middles[day] - cell / 2, top)
            pages.axes.add_patch(Rectangle(corner, cell, height - NAME, color=WEEKEND, linewidth=0))
        for day, following in pairwise([*changes, band.stop]):
            _change(pages, middles[day], top + LINE / 2, row["changes"][day], (following - day) * cell)
        for place, (label, marks) in enumerate(lines, bool(changes)):
            y = top + (place + 0.5) * LINE
            _entry(pages, CLOCKS - 5, y, label, ha="right", color=FAINT)
            for day in band:
                _entry(pages, middles[day], y, marks[day], ha="center", weight="bold")
        pages.y += height
        pages.rule()
    curves = [curve for curve in pages.report["curves"] if _points_in(curve["lines"][0], band)]
    for number, curve in enumerate(curves, len(rows)):
        if pages.make_room(NAME + CURVE + (0 if number else DAYS_HEADER + 30)) or not number:
            _days(pages, band, cell)
        _curve(pages, curve, band, cell)
    pages.y += 6 if rows or curves else 0


def _curve(pages: Pages, curve: "Curve", band: range, cell: float) -> None:
    """Draws readings under the days of a band, with a line of its own dashes for each number."""
    top, values = pages.y + NAME + 3, [value for line in curve["lines"] for _, value in line]
    used = pages.write(pages.width, top - 9, curve["summary"], SMALL, ha="right", color=FAINT)
    pages.write(0, top - 9, curve["name"], TEXT, pages.width - used - 8)
    ticks = MaxNLocator(3, steps=[1, 2, 4, 5, 10]).tick_values(
        min(values), max(max(values), min(values) + 0.3)
    )

    def height(value: float) -> float:
        return float(top + (CURVE - 8) * (ticks[-1] - value) / (ticks[-1] - ticks[0]))

    for tick in ticks:
        pages.axes.plot([CLOCKS, pages.width], [height(tick)] * 2, color=RULE, linewidth=0.3)
        pages.write(CLOCKS - 5, height(tick), f"{tick:.10g}", SMALL, CLOCKS, ha="right", color=FAINT)
    for line, dashes in zip(curve["lines"], DASHES, strict=False):
        if points := [
            (CLOCKS + (at - band.start) * cell, height(value)) for at, value in _points_in(line, band)
        ]:
            pages.axes.plot(
                *zip(*points, strict=True), color=INK, ls=dashes, lw=0.8, marker="o", markersize=1.8
            )
    pages.y += NAME + CURVE
    pages.rule()


def _points_in(line: list[tuple[float, float]], band: range) -> list[tuple[float, float]]:
    return [point for point in line if band.start <= point[0] <= band.stop]


def _remarks(pages: Pages) -> None:
    """Writes the notes under their heading."""
    for number, remark in enumerate(pages.report["remarks"]):
        size, weight = (SMALL, "normal") if number else (TEXT, "bold")
        lines = list(_wrapped(remark, size, pages.width - 8, weight))
        pages.make_room((len(lines) + (0 if number else 2)) * size * LEADING)
        for place, line in enumerate(lines):
            pages.write(8 * bool(place), pages.y + size / 2, line, size, weight=weight)
            pages.y += size * LEADING


def _change(pages: Pages, x: float, y: float, amount: str, room: float) -> None:
    """Marks a new amount. Where the next one is near, only its number fits."""
    if _width(amount, SMALL) + 8 < room:
        pages.mark(x, y, "changed")
        pages.write(x + 4, y, amount, SMALL)
    else:
        pages.write(x, y, re.sub(r"(?<=[\d½¼¾]) ?[^\W\d½¼¾].*", "", amount), 6, room, ha="center")


def _entry(pages: Pages, x: float, y: float, shown: str, **style: Any) -> None:
    if shown in MARKS:
        pages.mark(x - 3 * (style["ha"] == "right"), y, shown)
    elif shown:
        pages.write(x, y, shown, SMALL, **style)


def _days(pages: Pages, band: range, cell: float) -> None:
    """Draws the dates of a band, and above the first on a page what the marks mean."""
    if not any(text.get_gid() for text in pages.axes.texts):
        x = 0.0
        for kind, words in pages.report["legend"].items():
            if x + 10 + _width(words, SMALL) > pages.width:
                x, pages.y = 0, pages.y + LINE + 1
            pages.mark(x + 3, pages.y + 5, kind)
            x += pages.write(x + 10, pages.y + 5, words, SMALL, gid="legend") + 20
        pages.y += LINE + 4
    days = [pages.report["days"][number] for number in band]
    for column, day in enumerate(days):
        middle = CLOCKS + (column + 0.5) * cell
        if day["number"] == 1 or not (column or any(later["number"] == 1 for later in days[1:2])):
            pages.write(middle - cell / 2 + 2, pages.y + 5, day["month"], SMALL, weight="bold")
        pages.write(middle, pages.y + 15, str(day["number"]), TEXT, ha="center")
        pages.write(middle, pages.y + 25, day["weekday"], 6, ha="center", color=FAINT)
    pages.y += DAYS_HEADER
    pages.rule(INK)


def _lines_in(row: "ChartRow", band: range) -> list[tuple[str, list[str]]]:
    return [(label, marks) for label, marks in row["lines"] if any(marks[day] for day in band)]


def _wrapped(words: str, size: float, room: float, weight: str = "normal") -> Iterator[str]:
    """Breaks lines between words, and within long Japanese or a long word. A number keeps its counter."""
    line = ""
    for word in re.findall(
        r"[^ ]{1,12}(?: +|$)|\d{1,9}[\u3040-\u9fff]|[^ \u3040-\u9fff]{1,22} *|[^ ] *", words
    ):
        if line and _width((line + word).rstrip(), size, weight) > room:
            yield line.rstrip()
            line = ""
        line += word
    yield line.rstrip()


@cache
def _width(words: str, size: float, weight: str = "normal") -> float:
    font = font_manager.FontProperties(size=size, weight=weight)
    return text_to_path.get_text_width_height_descent(words, font, ismath=False)[0] if words else 0


def _fonts(report: "Report") -> list[str]:
    """Returns the fonts that cover the report's words.

    DejaVu Sans comes with Matplotlib. Each further script needs the system's Noto font for it.
    """
    han = f"Noto Sans CJK {HAN_STYLES.get(report['language'], 'JP')}"
    noto = sorted(name for name in font_manager.get_font_names() if name.startswith("Noto Sans"))
    missing, chosen = set(map(ord, json.dumps(report, ensure_ascii=False))), []
    for family in ("DejaVu Sans", *sorted(noto, key=lambda name: name != han)):
        if not missing:
            break
        font = font_manager.get_font(font_manager.findfont(font_manager.FontProperties(family=[family])))
        if covered := {code for code in missing if font.get_char_index(code)}:
            missing -= covered
            chosen.append(family)
    return chosen


if __name__ == "__main__":
    drawn = [[base64.b64encode(file).decode() for file in draw(report)] for report in json.load(sys.stdin)]
    json.dump(drawn, sys.stdout)
