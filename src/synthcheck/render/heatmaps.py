"""Many checks as one matrix of scores."""

import bisect
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from synthcheck.checks.base import Group
from synthcheck.checks.catalogue import class_of
from synthcheck.render.phrases import subject
from synthcheck.results import Check, Result

SHADES_FROM = (0.6, 0.8, 0.9, 0.95)
MOST_LABELLED = 30
"""A matrix with more columns than this is drawn as a picture, without a number in each cell."""


@dataclass(frozen=True)
class HeatMap:
    """Checks by the names of their row and column."""

    rows: list[str]
    columns: list[str]
    cells: dict[tuple[str, str], Check]

    @classmethod
    def of(cls, cells: Iterable[tuple[str, str, Check]]) -> "HeatMap":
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
        """Give a cell's class: `s0` is the lowest score."""
        if check.score is None or check.status == "not_applicable":
            return "na"
        return f"s{bisect.bisect(SHADES_FROM, check.score)}"

    @staticmethod
    def figure(check: Check) -> str:
        """Give a score in two digits, rounded down so that only a perfect one reads 100."""
        return "" if check.score is None else str(int(check.score * 100 + 1e-9))

    def paths(self) -> dict[str, str]:
        """Give one SVG path for each shade, and last one for the marks of findings."""
        x = {name: place for place, name in enumerate(self.columns)}
        y = {name: place for place, name in enumerate(self.rows)}
        shapes, marks = defaultdict(list), []
        for (row, column), check in self.cells.items():
            shapes[self.shade(check)].append(f"M{x[column]} {y[row]}h1v1h-1z")
            marks += [f"M{x[column]}.5 {y[row]}.5h0"] * check.is_finding
        return {name: "".join(parts) for name, parts in {**shapes, "marks": marks}.items()}


def pair_map(checks: Iterable[Check], down: int) -> HeatMap:
    """Lay out the checks of pairs, with a row for the column at place `down` of each pair."""
    return HeatMap.of((check.columns[down], check.columns[1 - down], check) for check in checks)


def shapes_by_candidate(results: Sequence[Result]) -> HeatMap:
    """Lay out each column's score for each candidate, which is named by its rank."""
    return HeatMap.of(
        (subject(check, result), f"#{rank}", check)
        for rank, result in enumerate(results, 1)
        for check in result.checks
        if check.group == Group.COLUMN_SHAPES and class_of(check).scored
    )
