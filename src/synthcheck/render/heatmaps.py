"""Many checks as one matrix, in which each finding shows the share of rows that it affects."""

import bisect
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from synthcheck.checks.base import Group
from synthcheck.checks.catalogue import class_of
from synthcheck.render.phrases import subject
from synthcheck.results import Check, Result

SHADES_FROM = (0.05, 0.1, 0.25)
MOST_LABELLED = 30
"""A matrix with more columns than this is drawn as a picture, without a number in each cell."""


@dataclass(frozen=True)
class HeatMap:
    """Checks by the names of their row and column."""

    rows: list[str]
    columns: list[str]
    cells: dict[tuple[str, str], Check]

    @classmethod
    def of(cls, cells: Iterable[tuple[str, str, Check]]) -> HeatMap:
        """Lay cells out in the order in which their names first come."""
        placed = {(row, column): check for row, column, check in cells}
        rows, columns = (list(dict.fromkeys(key[way] for key in placed)) for way in (0, 1))
        return cls(rows, columns, placed)

    @property
    def labelled(self) -> bool:
        """Whether there is room for names and numbers."""
        return len(self.columns) <= MOST_LABELLED

    @staticmethod
    def shade(check: Check) -> str:
        """Give a cell's class: `s0` is no finding, and `s4` the largest."""
        if not check.is_finding:
            return "s0" if check.status == "pass" else "na"
        return f"s{1 + bisect.bisect(SHADES_FROM, _affected(check))}"

    @staticmethod
    def figure(check: Check) -> str:
        """Give the percentage of rows that a finding affects."""
        if not check.is_finding:
            return ""
        return "<1" if (share := _affected(check)) < 0.005 else f"{100 * share:.0f}"

    def paths(self) -> dict[str, str]:
        """Give one SVG path for each shade."""
        x = {name: place for place, name in enumerate(self.columns)}
        y = {name: place for place, name in enumerate(self.rows)}
        shapes = defaultdict(list)
        for (row, column), check in self.cells.items():
            shapes[self.shade(check)].append(f"M{x[column]} {y[row]}h1v1h-1z")
        return {name: "".join(parts) for name, parts in shapes.items()}


def _affected(check: Check) -> float:
    """A pair's score can be near 1 though half of its rows are wrong, so it is not used."""
    return min(float(check.details.get("misplaced", check.severity)), 1)


def pair_map(checks: Iterable[Check], down: int) -> HeatMap:
    """Lay out the checks of pairs, with a row for the column at place `down` of each pair."""
    return HeatMap.of((check.columns[down], check.columns[1 - down], check) for check in checks)


def shapes_by_candidate(results: Sequence[Result]) -> HeatMap:
    """Lay out each column's distribution for each candidate, which is named by its rank."""
    return HeatMap.of(
        (subject(check, result), f"#{rank}", check)
        for rank, result in enumerate(results, 1)
        for check in result.checks
        if check.group == Group.COLUMN_SHAPES and class_of(check).scored
    )
