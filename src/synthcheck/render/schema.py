"""The map of a database: parents above their children. Across, places are percentages."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean

MOST_ABREAST = 6
BOX_HEIGHT, ROW_HEIGHT = 52, 116
"""In pixels."""

Link = tuple[str, str]
"""A parent table and its child."""


@dataclass(frozen=True)
class Curve:
    """The SVG path of a relationship, and the place of its label."""

    path: str
    x: float
    y: float


class Schema:
    """The middle of each table's box, and a curve for each relationship."""

    def __init__(self, tables: Sequence[str], links: Sequence[Link]) -> None:
        self.places: dict[str, tuple[float, float]] = {}
        self.abreast = rows = 0
        for layer in _layers(tables, links):
            layer.sort(key=lambda name: self._under_parents(name, links))
            for start in range(0, len(layer), MOST_ABREAST):
                row, y = layer[start : start + MOST_ABREAST], rows * ROW_HEIGHT + BOX_HEIGHT / 2
                self.places |= {name: (100 * (n + 0.5) / len(row), y) for n, name in enumerate(row)}
                self.abreast, rows = max(self.abreast, len(row)), rows + 1
        self.curves = list(self._curves(links))
        lowest = max((curve.y for curve in self.curves), default=0) + BOX_HEIGHT / 4
        self.height = max((rows - 1) * ROW_HEIGHT + BOX_HEIGHT, lowest)

    def _under_parents(self, name: str, links: Sequence[Link]) -> float:
        above = [self.places[p][0] for p, child in links if child == name and p in self.places]
        return fmean(above or [100])

    def _curves(self, links: Sequence[Link]) -> Iterator[Curve]:
        repeats, seen = Counter(links), Counter[Link]()
        for link in links:
            (x0, y0), (x1, y1) = (self.places[name] for name in link)
            # Keys between the same two tables fan out, and a long line bends around other boxes.
            bend = (seen[link] - (repeats[link] - 1) / 2) * 90 / max(self.abreast, 2)
            seen[link] += 1
            y0 += BOX_HEIGHT / 2
            if link[0] == link[1]:
                x, low = x0 + bend / 2 - 20 / self.abreast, y0 + 24
                yield Curve(f"M{x - 3:.1f} {y0}V{low}h6V{y0}", x, low)
                continue
            y1 -= BOX_HEIGHT / 2
            if abs(y1 - y0) > ROW_HEIGHT:
                bend += 90 if abs(x1 - x0) < 10 else 0
            x, y = (x0 + x1) / 2, (y0 + y1) / 2
            bend = min(max(bend, 2 * (8 - x)), 2 * (92 - x))
            yield Curve(f"M{x0:.1f} {y0}Q{x + bend:.1f} {y} {x1:.1f} {y1}", x + bend / 2, y)


def _layers(tables: Sequence[str], links: Sequence[Link]) -> Iterator[list[str]]:
    """Give the tables whose parents have all been given. One table of a cycle goes first."""
    parents: dict[str, set[str]] = defaultdict(set)
    for parent, child in links:
        parents[child] |= {parent} - {child}
    left = list(tables)
    while left:
        layer = [name for name in left if parents[name].isdisjoint(left)] or left[:1]
        left = [name for name in left if name not in layer]
        yield layer
