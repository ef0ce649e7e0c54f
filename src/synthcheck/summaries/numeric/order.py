"""Exact order statistics and KS statistics, without sorting the whole column at once.

Both are found by refinement. The rows are counted against a grid of their own values; only the
cells of the grid that can hold the answer get new points, until no such cell is left. The grid
decides how many passes that takes, and never the answer.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from synthcheck.columns.coding import stretches
from synthcheck.columns.column import Array
from synthcheck.columns.table import Batch, Field, per_batch
from synthcheck.summaries.base import Additive, Summary, gather, shared
from synthcheck.summaries.counts.nulls import CountNulls
from synthcheck.summaries.numeric.extent import (
    floats,
    is_residue,
    noise_around,
    noise_at_zero,
    numbers,
)
from synthcheck.summaries.rows.predicates import CellTest
from synthcheck.summaries.rows.violations import CountViolations

POINTS_FROM_A_BATCH = 1 << 12
MOST_POINTS = 1 << 16
MOST_POINTS_WITHIN = 1 << 19
GAP_ABOVE_NOISE = 1e3


@per_batch
def ordered(batch: Batch, field: Field) -> Array:
    """Give the values that are present, sorted."""
    column = batch.column(field)
    values = numbers(batch, field, own=True) if column.floats is None else column.floats.copy()
    values.sort()
    return values if column.floats is None else values[: len(values) - column.values.null_count()]


@dataclass(frozen=True, eq=False)
class Points(Summary[tuple[Array, int]]):
    """Every k-th sorted value within some open intervals (default: anywhere), and the stride k.

    With a stride of 1 they are all there. Otherwise the extremes are among them.
    """

    field: Field
    lows: Array | None = None
    highs: Array | None = None

    def fill(self, batch: Batch) -> tuple[Array, int]:
        values = ordered(batch, self.field)
        most = POINTS_FROM_A_BATCH
        if self.lows is not None and self.highs is not None:
            starts = values.searchsorted(self.lows, "right")
            sizes = np.maximum(values.searchsorted(self.highs, "left") - starts, 0)
            values = values[stretches(starts, sizes)]
            most *= 2
        stride = 1 << (len(values) // most).bit_length()
        if stride == 1:
            return values.copy(), stride
        # A start that varies between batches keeps their points from falling in clusters.
        start = hash(values[len(values) // 3].item()) % stride
        ends = values[:: max(len(values) - 1, 1)]
        return np.concatenate([values[start::stride], ends]), stride

    def merge(self, first: tuple[Array, int], second: tuple[Array, int]) -> tuple[Array, int]:
        stride = max(first[1], second[1])
        most = MOST_POINTS if self.lows is None else MOST_POINTS_WITHIN
        if sum(len(points) * own // stride for points, own in (first, second)) > most:
            stride *= 2
        kept = []
        for points, own in (first, second):
            if own < stride and len(points):
                points = np.sort(points)
                points = np.append(points[:: stride // own], points[-1])
            kept.append(points)
        return np.concatenate(kept), stride


def _ranks(values: Array, lows: Array, highs: Array) -> Array:
    ranks = np.tile(values.searchsorted(lows), (2, 1))
    if len(values):  # Most points are one value or none, which spares the second search.
        ranks[1] += (values.take(ranks[0], mode="clip") <= highs) & (ranks[0] < len(values))
        tied = np.flatnonzero(values.take(ranks[1], mode="clip") <= highs)
        ranks[1, tied] = values.searchsorted(highs[tied], "right")
    return ranks


@dataclass(frozen=True, eq=False)
class Ranks(Additive[Array]):
    """A 2 x n array: how many values are below each of `lows`, and at most each of `highs`."""

    field: Field
    lows: Array
    highs: Array

    def fill(self, batch: Batch) -> Array:
        return _ranks(ordered(batch, self.field), self.lows, self.highs)


@dataclass(frozen=True)
class IsTiny(CellTest):
    """The value is near 0 but no rounding noise: it has many bits, or lies just beyond `zero`."""

    zero: float

    def fails(self, batch: Batch) -> Array:
        sizes = np.abs(floats(batch, self.field))
        marks = sizes <= self.zero * GAP_ABOVE_NOISE
        marks[marks] = (sizes[marks] > self.zero) | ~is_residue(sizes[marks])
        return np.asarray(marks)


@dataclass(frozen=True, eq=False)
class RankedPoints:
    """Sorted points, extremes included, and each column's counts `below` and `through` each."""

    points: Array
    below: Array
    through: Array

    @property
    def sizes(self) -> Array:
        """The number of values in each column, shaped to divide the ranks."""
        return self.through[:, -1:]


@shared
async def _first_points(field: Field) -> tuple[Array, int]:
    return await Points(field)


async def spaced_values(field: Field) -> Array:
    """Give some thousands of a column's values, spread evenly through their order."""
    return (await _first_points(field))[0]


async def _refine(
    fields: Sequence[Field], is_open: Callable[[RankedPoints], Array], blur: bool, zero: float = 0.0
) -> RankedPoints:
    """With `blur`, values within noise of a point count as it. Those up to `zero` count as 0."""
    found = await gather(map(_first_points, fields))
    grid = None
    while True:
        points = np.concatenate([values for values, _ in found])
        if zero:
            points[np.abs(points) <= zero] = 0
        points = _distinct(points)
        slack = noise_around(points, zero) if blur else 0
        with np.errstate(over="ignore"):
            lows, highs = points - slack, points + slack
        complete = all(stride == 1 for _, stride in found)
        if complete:  # Every value of the open cells is at hand, which spares a pass.
            inside = [np.sort(values) for values, _ in found]
            ranks = np.array([_ranks(values, lows, highs) for values in inside])
            ranks += 0 if grid is None else _rows_skipped(grid, points, inside)[:, None]
        else:
            ranks = np.array(await gather(Ranks(field, lows, highs) for field in fields))
        if grid is not None:
            points, order = np.unique(np.concatenate([grid.points, points]), return_index=True)
            earlier = np.stack([grid.below, grid.through], axis=1)
            ranks = np.concatenate([earlier, ranks], axis=2).take(order, axis=2)
        grid = RankedPoints(points, ranks[:, 0], ranks[:, 1])
        if complete:
            return grid
        has_values = (grid.below[:, 1:] > grid.through[:, :-1]).any(axis=0)
        cells = np.flatnonzero(is_open(grid) & has_values)
        if not len(cells):
            return grid
        lows, highs = points[cells], points[cells + 1]
        if blur:
            lows, highs = lows + noise_around(lows, zero), highs - noise_around(highs, zero)
        found = await gather(Points(field, lows, highs) for field in fields)


def _distinct(values: Array) -> Array:
    values.sort()
    return values[np.append(True, values[1:] != values[:-1])]


def _rows_skipped(grid: RankedPoints, points: Array, inside: list[Array]) -> Array:
    """Count, for each column, the values below each point that are not in the open cells."""
    sizes = np.diff(points.searchsorted(grid.points, "right"))
    cells = np.flatnonzero(sizes)
    earlier = [values.searchsorted(grid.points[cells]) for values in inside]
    return (grid.through[:, cells] - np.array(earlier)).repeat(sizes[cells], axis=1)


async def order_statistics(field: Field, ranks: Sequence[int] | Array) -> list[float]:
    """Give the values that would stand at these positions if the column were sorted."""
    wanted = np.array(ranks)
    in_order = np.sort(wanted)

    def is_open(grid: RankedPoints) -> Array:
        first, past = grid.through[0, :-1], grid.below[0, 1:]
        return np.asarray(in_order.searchsorted(first) < in_order.searchsorted(past))

    grid = await _refine([field], is_open, blur=False)
    return list(grid.points[grid.through[0].searchsorted(wanted, "right")].tolist())


async def median(field: Field) -> float:
    """Give the median of a column that has a value."""
    count = (await CountNulls(field)).values
    low, high = await order_statistics(field, [(count - 1) // 2, count // 2])
    return (low + high) / 2


@dataclass(frozen=True)
class KSStatistic:
    """Where two cumulative distributions differ most, and each side's share up to there."""

    at: float
    real: float
    synthetic: float

    @property
    def size(self) -> float:
        """The Kolmogorov-Smirnov statistic."""
        return abs(self.real - self.synthetic)


def ks_from_ranks(points: Array, through: Array) -> KSStatistic:
    """Find the KS statistic, given how many values of each side are at most each point."""
    n, m = through[:, -1].astype(float)
    best = int(np.abs(through[0] * m - through[1] * n).argmax())
    return KSStatistic(
        points[best].item(), float(through[0, best] / n), float(through[1, best] / m)
    )


@shared
async def ks_statistic(real: Field, synthetic: Field) -> KSStatistic:
    """Compare two comparable columns, each of which has a value."""

    def is_open(grid: RankedPoints) -> Array:
        below, through = grid.below * 1.0 * grid.sizes[::-1], grid.through * 1.0 * grid.sizes[::-1]
        reach = np.maximum(below[0, 1:] - through[1, :-1], below[1, 1:] - through[0, :-1])
        return np.asarray(reach >= np.abs(through[0] - through[1]).max().clip(1))

    grid = await _refine([real, synthetic], is_open, blur=True)
    found, points = ks_from_ranks(grid.points, grid.through), grid.points
    if points.dtype.kind != "f":
        return found
    # Noise at zero matters only if the largest difference lies between two values within it.
    finite = points[points.searchsorted(-np.inf, "right") : points.searchsorted(np.inf)]
    zero = noise_at_zero(*finite[:1], *finite[-1:])
    following = points[min(int(points.searchsorted(found.at)) + 1, len(points) - 1)]
    if not -zero <= found.at < following <= zero:
        return found
    if any(await gather(CountViolations(IsTiny(field, zero)) for field in (real, synthetic))):
        return found
    grid = await _refine([real, synthetic], is_open, blur=True, zero=zero)
    return ks_from_ranks(grid.points, grid.through)
