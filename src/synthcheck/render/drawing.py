"""The geometry of the page's pictures. Lengths are percentages of a picture's width or height."""

import math
from collections.abc import Sequence
from statistics import fmean

from synthcheck.checks.redaction import round_step
from synthcheck.results.charts import Bar, Grid, Histogram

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


def squares(grid: Grid) -> list[list[list[tuple[float, str]]]]:
    """Give each side's cells, as a share and the side of a square with an area to match."""
    sides = grid.real, grid.synthetic
    most = max((share for side in sides for row in side for share in row), default=0) or 1
    return [
        [[(share, f"{100 * math.sqrt(share / most):.0f}") for share in row] for row in side]
        for side in sides
    ]
