"""Rows that match a real row, where numbers need only be close."""

from dataclasses import dataclass

import numpy as np

from synthcheck.columns.coding import stretches
from synthcheck.columns.column import Array
from synthcheck.columns.table import ABSENT, Batch, Fields, per_batch
from synthcheck.summaries.numeric.extent import floats
from synthcheck.summaries.rows.equality import first_equal
from synthcheck.summaries.rows.matches import REAL, SameRow

PAIRS_AT_ONCE = 200_000


@dataclass(frozen=True)
class SimilarRow(SameRow):
    """A number `s` in one of the `loose` positions matches `r` if `|r - s| <= |tolerance * s|`."""

    loose: tuple[int, ...]
    tolerance: float

    @property
    def keys(self) -> tuple[Fields, ...]:
        return tuple(
            tuple(field for position, field in enumerate(side) if position not in self.loose)
            or (side[0].table.field(ABSENT),)
            for side in self.sides
        )

    def matched(self, batch: Batch, side: int) -> Array:
        return _matched(batch, self, side)


@dataclass(frozen=True, eq=False)
class _Windows:
    """The real rows sorted, and for each query the slice of them that could match it."""

    order: Array
    start: Array
    stop: Array

    @property
    def pairs(self) -> int:
        return int((self.stop - self.start).sum())


class _Numbers:
    """One loose column, in the real rows and in the rows that look for a match."""

    def __init__(self, batch: Batch, rule: SimilarRow, position: int, side: int) -> None:
        fields = rule.sides[REAL][position], rule.sides[side][position]
        self.real, self.queries = (floats(batch, field) for field in fields)
        self.invalid = [batch.column(field).is_invalid() for field in fields]
        self.reach = np.abs(rule.tolerance * np.where(np.isfinite(self.queries), self.queries, 0))

    def close(self, query: Array, row: Array) -> Array:
        ours, theirs = self.queries[query], self.real[row]
        with np.errstate(invalid="ignore"):
            close = (np.abs(ours - theirs) <= self.reach[query]) | (ours == theirs)
        alike = self.invalid[0][row] == self.invalid[1][query]
        return close | (np.isnan(ours) & np.isnan(theirs) & alike)

    def windows(self, real_groups: Array, groups: Array) -> _Windows:
        """Sort the real rows by their exact columns' group, then by this column."""
        levels, ranks = np.unique(self.real, return_inverse=True)
        size = len(levels) + 1
        places = real_groups * size + ranks
        order = places.argsort()
        reach = self.reach * (1 + 1e-9)
        low = groups * size + levels.searchsorted(self.queries - reach, "left")
        high = groups * size + levels.searchsorted(self.queries + reach, "right")
        return _Windows(order, places[order].searchsorted(low), places[order].searchsorted(high))


@per_batch
def _matched(batch: Batch, rule: SimilarRow, side: int) -> Array:
    groups = first_equal(batch, *rule.keys)
    columns = [_Numbers(batch, rule, position, side) for position in rule.loose]
    columns.sort(key=lambda column: -len(np.unique(column.real[:1000])))
    options = []
    for column in columns:
        options.append(column.windows(groups[REAL], groups[side]))
        if options[-1].pairs <= 10 * len(groups[side]):
            break
    windows = min(options, key=lambda option: option.pairs)
    matched, start = np.zeros(len(groups[side]), bool), windows.start.copy()
    waiting = np.flatnonzero(start < windows.stop)
    while len(waiting):  # Each round tries the next few real rows of those still without a match.
        lengths = (windows.stop[waiting] - start[waiting]).clip(
            max=1 + PAIRS_AT_ONCE // len(waiting)
        )
        query = waiting.repeat(lengths)
        row = windows.order[stretches(start[waiting], lengths)]
        if side == REAL:
            query, row = query[query != row], row[query != row]
        for column in columns:
            close = column.close(query, row)
            query, row = query[close], row[close]
        matched[query] = True
        start[waiting] += lengths
        waiting = waiting[(start[waiting] < windows.stop[waiting]) & ~matched[waiting]]
    return matched
