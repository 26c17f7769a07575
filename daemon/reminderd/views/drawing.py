"""A program that draws a report's chart: a `reports.Chart` as JSON on stdin, a PNG on stdout.

Each mark has a shape of its own, so the chart also reads in grey. Lengths are in pixels.
"""

import json
import math
import sys
from typing import TYPE_CHECKING, Any

import matplotlib
from matplotlib import font_manager
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

if TYPE_CHECKING:
    from reminderd.views.reports import Chart, ChartRow

WIDTH, MARGIN = 1080, 36
HEADER, BAND_HEADER, NAME, LINE, GAP, FOOTER = 250, 124, 54, 42, 14, 96
MOST_LINES = 6  # A day with more doses shows a count.
INK, FAINT, RULE, WEEKEND = "#111111", "#555555", "#bbbbbb", "#eeeeee"
MARKS: dict[str, dict[str, Any]] = {
    "done": {"marker": "o", "color": "#14532d"},
    "late": {"marker": "^", "color": "#c2610c"},
    "skipped": {"marker": "x", "color": "#991b1b", "markeredgewidth": 6, "markersize": 23},
    "unmarked": {"marker": "o", "color": FAINT, "markerfacecolor": "white", "markeredgewidth": 2.5},
}
HAN_STYLES = {"ko": "KR", "zh": "SC"}


def draw(chart: "Chart") -> Figure:
    matplotlib.rcParams.update({"font.family": _fonts(chart), "text.parse_math": False, "text.color": INK})
    count = len(chart["days"])
    size = math.ceil(count / math.ceil(count / chart["days_in_a_band"]))
    bands = [range(start, min(start + size, count)) for start in range(0, count, size)]
    heights = [BAND_HEADER + sum(_height(row, band) for row in chart["rows"]) + 2 * GAP for band in bands]
    page = Page(HEADER + sum(heights) + FOOTER)
    _header(page, chart)
    for n, band in enumerate(bands):
        _band(page, chart, band, (WIDTH - 2 * MARGIN) / size, HEADER + sum(heights[:n]), not n)
    for n, note in enumerate(chart["footnote"].splitlines()):
        page.write(MARGIN, HEADER + sum(heights) + 20 + 36 * n, note, 24, color=FAINT)
    return page.finish()


class Page:
    """A figure whose coordinates are pixels from the top left."""

    def __init__(self, height: int) -> None:
        self.figure = Figure((WIDTH / 72, height / 72), dpi=72)
        FigureCanvasAgg(self.figure)
        self.axes = self.figure.add_axes((0, 0, 1, 1), xlim=(0, WIDTH), ylim=(height, 0))
        self.axes.set_axis_off()
        self._marks: dict[str, list[tuple[float, float]]] = {kind: [] for kind in MARKS}

    def write(
        self, x: float, y: float, words: str, size: int, room: float = WIDTH - 2 * MARGIN, **style: Any
    ) -> float:
        """Cuts the words short if they do not fit. Returns their width."""
        text = self.axes.text(x, y + size * 0.36, words, fontsize=size, **style)
        while (width := text.get_window_extent().width) > room and words:
            words = words[: min(len(words) - 1, int(len(words) * room / width))]
            text.set_text(f"{words.rstrip()}…")
        return width

    def mark(self, x: float, y: float, kind: str) -> None:
        self._marks[kind].append((x, y))

    def finish(self) -> Figure:
        for kind, places in self._marks.items():
            style: dict[str, Any] = {"markersize": 28, "linestyle": ""} | MARKS[kind]
            self.axes.plot([x for x, _ in places], [y for _, y in places], **style)
        return self.figure

    def rule(self, y: float, color: str = RULE) -> None:
        self.axes.plot([MARGIN, WIDTH - MARGIN], [y, y], color=color, linewidth=1.5)


def _header(page: Page, chart: "Chart") -> None:
    page.write(MARGIN, 56, chart["title"], 46)
    page.write(MARGIN, 112, chart["subtitle"], 28, color=FAINT)
    for n, (kind, words) in enumerate(chart["legend"].items()):
        x, y = MARGIN + n % 2 * WIDTH / 2, 170 + n // 2 * 46
        page.mark(x + 16, y, kind)
        page.write(x + 46, y, words, 30, WIDTH / 2 - 90)


def _band(page: Page, chart: "Chart", band: range, cell: float, top: float, with_totals: bool) -> None:
    days = [chart["days"][n] for n in band]
    for column, day in enumerate(days):
        left = MARGIN + column * cell
        has_room = column == 0 and not any(later["number"] == 1 for later in days[1:2])
        if has_room or day["number"] == 1:
            page.write(left + 4, top + 24, day["month"], 28)
        page.write(left + cell / 2, top + 64, str(day["number"]), 30, ha="center")
        page.write(left + cell / 2, top + 100, day["weekday"], 22, ha="center", color=FAINT)
    y = top + BAND_HEADER
    page.rule(y, INK)
    for row in chart["rows"]:
        if not (height := _height(row, band)):
            continue
        used = (
            page.write(WIDTH - MARGIN, y + 30, row["total"], 28, ha="right", color=FAINT)
            if with_totals
            else 0
        )
        page.write(MARGIN, y + 30, row["name"], 32, WIDTH - 2 * MARGIN - used - 24)
        for column, day in enumerate(days):
            left = MARGIN + column * cell
            if day["is_weekend"]:
                page.axes.add_patch(Rectangle((left, y + NAME), cell, height - NAME, color=WEEKEND, lw=0))
            _cell(page, left + cell / 2, y + NAME + (LINE + GAP) / 2, row["marks"][band[column]])
        page.rule(y := y + height)


def _cell(page: Page, x: float, y: float, marks: list[str]) -> None:
    if len(marks) <= MOST_LINES:
        for line, kind in enumerate(marks):
            page.mark(x, y + line * LINE, kind)
        return
    for line, kind in enumerate(kind for kind in MARKS if kind in marks):
        page.mark(x, y + line * 1.5 * LINE, kind)
        page.write(x, y + line * 1.5 * LINE + 27, str(marks.count(kind)), 20, ha="center")


def _height(row: "ChartRow", band: range) -> int:
    """Returns a medicine's height in a band.

    Each medicine is in the first band, which has its total, and in any other in which it has doses.
    """
    lines = min(max(len(row["marks"][n]) for n in band), MOST_LINES)
    return NAME + max(lines, 1) * LINE + GAP if lines or band.start == 0 else 0


def _fonts(chart: "Chart") -> list[str]:
    """Returns the fonts that cover the chart's words.

    DejaVu Sans comes with Matplotlib. Each further script needs the system's Noto font for it.
    """
    han = f"Noto Sans CJK {HAN_STYLES.get(chart['language'], 'JP')}"
    noto = sorted(name for name in font_manager.get_font_names() if name.startswith("Noto Sans"))
    missing, chosen = set(map(ord, json.dumps(chart, ensure_ascii=False))), []
    for family in ("DejaVu Sans", *sorted(noto, key=lambda name: name != han)):
        if not missing:
            break
        font = font_manager.get_font(font_manager.findfont(font_manager.FontProperties(family=[family])))
        if covered := {code for code in missing if font.get_char_index(code)}:
            missing -= covered
            chosen.append(family)
    return chosen


if __name__ == "__main__":
    draw(json.load(sys.stdin)).savefig(sys.stdout.buffer, format="png")
