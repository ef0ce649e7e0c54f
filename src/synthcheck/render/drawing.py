"""The geometry of the page's pictures. Lengths are percentages of a picture's width or height."""

import math
from collections.abc import Sequence
from statistics import fmean

from synthcheck.checks.redaction import round_step
from synthcheck.results.charts import Bar, Grid, Histogram
from synthcheck.results.plots import Plot, Row
from synthcheck.wording import percent, percents

TICK_CHARACTERS = 44
"""So many characters of labels fit under a histogram on a phone."""


def ceiling(bars: Sequence[Bar]) -> float:
    """Give a round share that the longest bar does not exceed."""
    longest = max((max(bar.real, bar.synthetic) for bar in bars), default=0) or 1
    step = round_step(longest / 5)
    return min(math.ceil(longest / step) * step, 1)


def length(share: float, whole: float) -> str:
    """Give a bar's length. A share above 0 stays visible."""
    return f"{max(100 * share / whole, 0.7) if share else 0:.1f}"


def outline(histogram: Histogram, side: str) -> str:
    """Give the SVG path of one side's steps, where a bar is 1 wide and the picture 100 high."""
    whole = ceiling(histogram.bars)
    steps = (f"V{100 - 100 * getattr(bar, side) / whole:.1f}h1" for bar in histogram.bars)
    return f"M0 100{''.join(steps)}V100"


def ticks(histogram: Histogram) -> list[tuple[str, str]]:
    """Choose evenly spaced labels that fit under a histogram, the roundest there are."""
    count, names = len(histogram.bars), histogram.ticks
    least = math.ceil(count * (max(map(len, names), default=0) + 2) / TICK_CHARACTERS)
    places = [place for place, name in enumerate(names) if name]
    choices = [
        places[start::stride]
        for stride in range(max(least, 1), 2 * least + 1)
        for start in range(min(stride, len(places)))
    ]

    def roughness(chosen: list[int]) -> float:
        return fmean(_digits(names[place]) for place in chosen) + 2 / len(chosen) ** 2

    # A bar for one value is named at its middle.
    middles = [(bar.label == name) / 2 for bar, name in zip(histogram.bars, names, strict=True)]
    best = min(choices, key=roughness, default=[])
    return [(f"{100 * (place + middles[place]) / count:.1f}", names[place]) for place in best]


def _digits(name: str) -> float:
    """Measure how far from round a number or a date is. A last 5 counts as half a digit."""
    digits = name.removesuffix("-01").removesuffix("-01").rstrip("0,.:")
    return len(digits) - digits.endswith("5") / 2


def squares(grid: Grid) -> list[list[list[tuple[float, float, str, str]]]]:
    """Give each side's cells: their share of rows, that at fault, and the two squares' sides."""
    sides = grid.real, grid.synthetic
    most = max((share for side in sides for row in side for share in row), default=0) or 1
    none = [[0.0] * len(grid.columns)] * len(grid.rows)

    def size(share: float) -> str:
        return f"{100 * math.sqrt(share / most):.0f}"

    return [
        [
            [(share, bad, size(share), size(bad)) for share, bad in zip(*rows, strict=True)]
            for rows in zip(side, faulty, strict=True)
        ]
        for side, faulty in zip(sides, (none, grid.faulty or none), strict=True)
    ]


def span(plot: Plot) -> tuple[float, float]:
    """Give the ends of a plot's axis. A lone, large or faulty share is drawn against all rows."""
    figures = [
        figure
        for row in plot.rows
        for figure in (
            row.real,
            row.synthetic,
            *(row.real_interval or ()),
            *(row.synthetic_interval or ()),
        )
        if figure is not None
    ]
    if plot.marks is None:
        most = max(figures)
        whole = len(figures) == 1 or most > 0.5 or [row.marked for row in plot.rows] == [True]
        return 0, max(most, 1) if whole else most * 1.25 or 1
    low, high = min(*figures, *plot.marks), max(*figures, *plot.marks)
    return low, high if high > low else low + 1


def along(figure: float, ends: tuple[float, float]) -> str:
    """Give a figure's place on an axis."""
    return f"{100 * (figure - ends[0]) / (ends[1] - ends[0]):.1f}"


def written(plot: Plot, row: Row) -> tuple[str, str]:
    """Write a row's real and synthetic figure as its check's message does."""
    if plot.marks is not None:
        return format(row.real or 0, plot.form), format(row.synthetic, plot.form)
    return ("", percent(row.synthetic)) if row.real is None else percents(row.real, row.synthetic)
