"""Numbers that carry on from the row before, as a balance does with each payment."""

from dataclasses import dataclass

import numpy as np

from synthcheck.columns.column import Array
from synthcheck.columns.table import Batch, Field, Fields, per_batch
from synthcheck.summaries.base import Additive
from synthcheck.summaries.numeric.extent import floats
from synthcheck.summaries.rows.equality import row_hashes
from synthcheck.summaries.rows.formulas import NOISE
from synthcheck.summaries.rows.predicates import RowTest
from synthcheck.summaries.sequences.order import OnTimeline, Timeline, ordered

SIGNS = (1, -1)
DRAWS = 2**20


@per_batch
def _steps(batch: Batch, timeline: Timeline) -> tuple[Array, Array]:
    """Give the rows before and after each step. Rows that share a time have no order to test."""
    order = ordered(batch, timeline)
    tied = np.r_[False, order.follows & ~order.advances, False]
    places = np.flatnonzero(order.advances & ~tied[:-2] & ~tied[2:])
    return order.rows[places], order.rows[places + 1]


def _is_off(before: Array, after: Array, change: Array, tolerance: Array | float) -> Array:
    """Mark where `after` is not `before` plus `change`. A missing number is never off."""
    with np.errstate(invalid="ignore", over="ignore"):
        noise = NOISE / 2 * (np.abs(before) + np.abs(after))
        return np.asarray(np.abs(after - before - change) > tolerance + noise)


@dataclass(frozen=True)
class BreaksRunningTotal(OnTimeline, RowTest):
    """The total is not that of the row before, plus `sign` times the row's own change."""

    total: Field
    change: Field
    sign: int
    tolerance: float

    @property
    def shown(self) -> Fields:
        return self.total, self.change

    def fails(self, batch: Batch) -> Array:
        before, after = _steps(batch, self.timeline)
        total, change = (floats(batch, field) for field in self.shown)
        marks = np.zeros(len(total), bool)
        marks[after] = _is_off(
            total[before], total[after], self.sign * change[after], self.tolerance
        )
        return marks


@dataclass(frozen=True)
class RunningTotals(OnTimeline, Additive[Array]):
    """Tries each number as the running total of each other, on a `share` of the steps.

    The counts are by total and change: the steps that could tell, as the change differs from the
    one before, and for each of `SIGNS` those of them that are off. `errors` are the numbers'
    rounding errors.
    """

    numbers: Fields
    errors: tuple[float, ...]
    share: float

    def fill(self, batch: Batch) -> Array:
        before, after = _steps(batch, self.timeline)
        if self.share < 1:
            drawn_by = *self.timeline.key, self.numbers[0], self.numbers[-1]
            draws = row_hashes([batch.column(field) for field in drawn_by]) >> np.uint64(44)
            chosen = draws[after] < self.share * DRAWS
            before, after = before[chosen], after[chosen]
        columns = [floats(batch, field) for field in self.numbers]
        earlier, later = (np.array([each[rows] for each in columns]) for rows in (before, after))
        known, errors = np.isfinite(earlier) & np.isfinite(later), np.array(self.errors)[:, None]
        varies = known & (earlier != later)
        counts = np.zeros((len(columns), len(columns), 1 + len(SIGNS)), np.int64)
        for total, (start, end) in enumerate(zip(earlier, later, strict=True)):
            tells, tolerance = varies & known[total], 2 * errors[total] + errors
            off = (tells & _is_off(start, end, sign * later, tolerance) for sign in SIGNS)
            counts[total] = np.array([each.sum(axis=1) for each in (tells, *off)]).T
        return counts
