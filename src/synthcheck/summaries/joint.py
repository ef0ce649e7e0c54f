"""How often each pair of groups occurs. Exact; it grows with the number of pairs that occur."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, Self

import numpy as np
import polars as pl

from synthcheck.sources.coding import BLOCK, code_type, count_codes
from synthcheck.sources.column import Array
from synthcheck.sources.table import Batch, per_batch
from synthcheck.summaries.axes import Axis, groups
from synthcheck.summaries.base import Summary, Turn, Work
from synthcheck.summaries.tally import Tally

ROWS_WORTH_BUNDLING = 100_000
BUNDLE_SIZE = 256

Bundle = tuple[Axis, ...]


@dataclass(frozen=True, eq=False)
class Crosstab:
    """Counts for the cells of a table, which are numbered row by row.

    `cells` lists the cells that occur, in order. Where it is None, `counts` has every cell.
    """

    shape: tuple[int, int]
    cells: Array | None
    counts: Array

    def occupied(self) -> tuple[Array, Array]:
        """Give the cells that occur, and their counts."""
        if self.cells is not None:
            return self.cells, self.counts
        cells = self.counts.nonzero()[0]
        return cells, self.counts[cells]

    def dense(self) -> Array:
        """Give a count for every cell."""
        if self.cells is None:
            return self.counts
        counts = np.zeros(math.prod(self.shape), np.int64)
        counts[self.cells] = self.counts
        return counts

    @cached_property
    def association(self) -> float:
        """Cramér's V without correction; NaN unless both columns vary."""
        if self.cells is None:
            table = self.counts.reshape(self.shape).astype(float)
            by_row, by_column = table.sum(axis=1), table.sum(axis=0)
            squares = np.einsum("ij,ij,i->j", table, table, 1 / np.maximum(by_row, 1))
        else:
            rows = self.cells // self.shape[1]
            columns, counts = self.cells - rows * self.shape[1], self.counts.astype(float)
            by_row, by_column = np.bincount(rows, counts), np.bincount(columns, counts)
            squares = np.bincount(columns, counts * counts / by_row[rows])
        freedom = min(np.count_nonzero(by_row), np.count_nonzero(by_column)) - 1
        if freedom < 1:
            return math.nan
        mean_square = float((squares / np.maximum(by_column, 1)).sum()) - 1
        return min(1.0, math.sqrt(max(mean_square, 0.0) / freedom))


def _run_bounds(ordered: Array) -> Array:
    """Mark where each run of equal values starts, and the place past the end."""
    bounds = np.ones(len(ordered) + 1, bool)
    np.not_equal(ordered[1:], ordered[:-1], out=bounds[1:-1])
    return bounds


def lined_up(real: Crosstab, synthetic: Crosstab) -> tuple[Array, Array, Array]:
    """Give the cells that occur on either side, and each side's counts in them."""
    if real.cells is None or synthetic.cells is None:
        first, second = real.dense(), synthetic.dense()
        cells = (first + second).nonzero()[0]
        return cells, first[cells], second[cells]
    joined = np.concatenate([real.cells, synthetic.cells])
    order = joined.argsort(kind="stable")  # Two sorted runs, so this is one merge.
    joined = joined[order]
    is_new = _run_bounds(joined)[:-1]
    place = np.empty(len(joined), np.int64)
    place[order] = is_new.cumsum() - 1
    counts = np.zeros((2, np.count_nonzero(is_new)), np.int64)
    counts[0, place[: len(real.cells)]] = real.counts
    counts[1, place[len(real.cells) :]] = synthetic.counts
    return joined[is_new], counts[0], counts[1]


def cell_tally(real: Crosstab, synthetic: Crosstab) -> Tally:
    """Give two tables as a tally whose values are the numbers of their cells."""
    cells, first, second = lined_up(real, synthetic)
    return Tally(pl.Series(cells), first, second, np.ones(len(cells), np.int64))


def cross(rows: Array, columns: Array, shape: tuple[int, int]) -> Crosstab:
    """Count the pairs of two arrays of groups."""
    cells = _combine(rows, columns, *shape)
    if math.prod(shape) <= max(2 * len(cells), 1024):
        return Crosstab(shape, None, count_codes(cells, math.prod(shape)))
    cells.sort()
    bounds = _run_bounds(cells).nonzero()[0]
    return Crosstab(shape, cells[bounds[:-1]].astype(np.int64), bounds[1:] - bounds[:-1])


@dataclass(frozen=True)
class Joint(Summary[Crosstab]):
    """The contingency table of two columns of a table."""

    first: Axis
    second: Axis
    turn = Turn.LATE

    def fill(self, batch: Batch) -> Crosstab:
        shape = (self.first.size, self.second.size)
        return cross(groups(batch, self.first), groups(batch, self.second), shape)

    def merge(self, first: Crosstab, second: Crosstab) -> Crosstab:
        if math.prod(first.shape) > 4 * (len(first.counts) + len(second.counts)):
            cells, earlier, later = lined_up(first, second)
            return Crosstab(first.shape, cells, earlier + later)
        counts = first.dense()
        counts[slice(None) if second.cells is None else second.cells] += second.counts
        return Crosstab(first.shape, None, counts)

    @classmethod
    def divide(cls, requests: Sequence[Self], batch: Batch) -> Iterable[Work]:
        """Count several small tables at once: one table of bundled axes holds them as margins."""
        by_table = defaultdict(list)
        for request in requests:
            by_table[request.first.field.table].append(request)
        for alike in by_table.values():
            rows = len(batch.column(alike[0].first.field))
            if rows < ROWS_WORTH_BUNDLING or len(alike) < 8:
                yield from super().divide(alike, batch)
                continue
            axes = dict.fromkeys(axis for r in alike for axis in (r.first, r.second))
            yield from (partial(_prepare, batch, axis) for axis in axes)
            bundle_of, together = _bundle(axes), defaultdict(list)
            for request in alike:
                together[frozenset((bundle_of[request.first], bundle_of[request.second]))].append(
                    request
                )
            for bundles, some in together.items():
                size = math.prod(axis.size for bundle in bundles for axis in bundle)
                if len(some) > 1 and size <= rows // 3:
                    yield partial(_fill_bundled, some, sorted(bundles, key=len), batch)
                else:
                    yield from super().divide(some, batch)


def _prepare(batch: Batch, axis: Axis) -> list[tuple[Summary[Any], Any]]:
    groups(batch, axis)
    return []


def _combine(first: Array, second: Array, rows: int, columns: int) -> Array:
    cells = np.empty(len(first), code_type(rows * columns + 1))
    for start in range(0, len(cells), 4 * BLOCK):
        part = slice(start, start + 4 * BLOCK)
        np.multiply(first[part], columns, out=cells[part], dtype=cells.dtype, casting="unsafe")
        np.add(cells[part], second[part], out=cells[part], casting="unsafe")
    return cells


def _bundle(axes: Iterable[Axis]) -> dict[Axis, Bundle]:
    """Pack axes, the largest first, into bundles whose groups fit one byte together."""
    bundles: list[list[Axis]] = []
    for axis in sorted(axes, key=lambda axis: -axis.size):
        roomy = (b for b in bundles if math.prod(a.size for a in b) * axis.size <= BUNDLE_SIZE)
        home = next(roomy, None)
        if home is None or len(home) > 8:
            bundles.append([axis])
        else:
            home.append(axis)
    return {axis: tuple(bundle) for bundle in bundles for axis in bundle}


@per_batch
def _bundle_groups(batch: Batch, bundle: Bundle) -> Array:
    cells, size = groups(batch, bundle[0]), bundle[0].size
    for axis in bundle[1:]:
        cells, size = _combine(cells, groups(batch, axis), size, axis.size), size * axis.size
    return cells


def _fill_bundled(
    requests: Sequence[Joint], bundles: list[Bundle], batch: Batch
) -> list[tuple[Summary[Any], Any]]:
    axes = [axis for bundle in bundles for axis in bundle]
    sizes = [math.prod(axis.size for axis in bundle) for bundle in bundles]
    cells = _bundle_groups(batch, bundles[0])
    if len(bundles) > 1:
        cells = _combine(cells, _bundle_groups(batch, bundles[1]), *sizes)
    counts = count_codes(cells, math.prod(sizes)).reshape([axis.size for axis in axes])

    def margin(request: Joint) -> Crosstab:
        kept = [axes.index(request.first), axes.index(request.second)]
        table = np.einsum(counts, list(range(len(axes))), kept)
        return Crosstab(table.shape, None, table.flatten())

    return [(request, margin(request)) for request in requests]
