"""The geometry of the page's pictures. Lengths are percentages of a picture's width or height."""

import math
from collections.abc import Sequence

from synthcheck.findings.disclosure import round_step
from synthcheck.results.charts import Bar, Grid, Histogram

TICK_CHARACTERS = 34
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
    """Choose the labels that fit under a histogram, each with its place."""
    count = len(histogram.bars)
    widest = max(map(len, histogram.ticks), default=0) + 2
    stride = math.ceil(count * widest / TICK_CHARACTERS)
    chosen, free_from = [], 0
    for place, (bar, tick) in enumerate(zip(histogram.bars, histogram.ticks, strict=False)):
        if tick and place >= free_from:
            middle = 0.5 * (bar.label == tick)  # A bar for one value is named at its middle.
            chosen.append((f"{100 * (place + middle) / count:.1f}", tick))
            free_from = place + stride
    return chosen


def squares(grid: Grid) -> list[list[list[tuple[float, str]]]]:
    """Give each side's cells, as a share and the side of a square with an area to match."""
    sides = grid.real, grid.synthetic
    most = max((share for side in sides for row in side for share in row), default=0) or 1
    return [
        [[(share, f"{100 * math.sqrt(share / most):.0f}") for share in row] for row in side]
        for side in sides
    ]
