"""Contingency tables, dense or sparse."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import DTypeLike

from synthcheck.columns.coding import FEW, code_type, count_codes, run_bounds
from synthcheck.columns.column import Array, look_up
from synthcheck.summaries.counts.aligned import AlignedCounts

NO_CELLS = np.zeros(0, np.int64)


@dataclass(frozen=True, eq=False)
class Crosstab:
    """Counts for the cells of a table, which are numbered row by row.

    `cells` lists the cells that occur, in order. Where it is None, `counts` has every cell. Both
    may be of a narrow type, which the methods widen.
    """

    shape: tuple[int, int]
    cells: Array | None
    counts: Array

    def occupied(self) -> tuple[Array, Array]:
        """Give the cells that occur, and their counts."""
        if self.cells is not None:
            return np.asarray(self.cells, np.int64), np.asarray(self.counts, np.int64)
        cells = (self.counts > 0).nonzero()[0]
        return cells, np.asarray(self.counts[cells], np.int64)

    def dense(self, dtype: DTypeLike = np.int64) -> Array:
        """Give a count for every cell."""
        if self.cells is None:
            return np.asarray(self.counts, dtype)
        counts = np.zeros(math.prod(self.shape), dtype)
        counts[self.cells] = self.counts
        return counts

    def compact(self) -> Crosstab:
        """Give a large table in the narrowest types, since a run keeps one for each pair."""
        if math.prod(self.shape) < FEW or not len(self.counts):
            return self
        narrow = code_type(math.prod(self.shape) + 1)  # It must hold a row's width too.
        cells = None if self.cells is None else self.cells.astype(narrow)
        counts = self.counts.astype(code_type(int(self.counts.max()) + 1))
        return self._with(cells, counts)

    def _with(self, cells: Array | None, counts: Array) -> Crosstab:
        """Give another form of this table, which keeps its association if that is known."""
        table = Crosstab(self.shape, cells, counts)
        if "association" in vars(self):
            vars(table)["association"] = self.association
        return table

    def embedded(self, shape: tuple[int, int], rows: Array, columns: Array) -> Crosstab:
        """Give a larger table, with this one's rows and columns at these ascending positions."""
        cells, counts = self.occupied()
        row, column = np.divmod(cells, self.shape[1])
        table = Crosstab(shape, rows[row] * shape[1] + columns[column], counts)
        if len(cells) and _suits_dense(shape, int(counts.sum())):
            table = Crosstab(shape, None, table.dense())
        return table.compact()

    def __reduce__(self) -> tuple[Any, ...]:
        small = self.compact()
        return Crosstab, (self.shape, small.cells, small.counts)

    def emptied(self) -> Crosstab:
        """Keep only the association, which must be known."""
        return self._with(NO_CELLS, NO_CELLS)

    @cached_property
    def association(self) -> float:
        """Cramér's V without correction; NaN unless both columns vary."""
        if self.cells is None:
            table = self.counts.reshape(self.shape).astype(float)
            by_row, by_column = table.sum(axis=1), table.sum(axis=0)
            squares = (1 / np.maximum(by_row, 1)) @ np.square(table, out=table)
        else:
            rows, counts = self.cells // self.shape[1], self.counts.astype(float)
            columns = np.subtract(self.cells, rows * self.shape[1], dtype=np.intp)
            bounds = run_bounds(rows).nonzero()[0]
            by_row, by_column = np.add.reduceat(counts, bounds[:-1]), np.bincount(columns, counts)
            counts *= counts
            counts /= by_row.repeat(np.diff(bounds))
            squares = np.bincount(columns, counts)
        total = float((squares / np.maximum(by_column, 1)).sum())
        return cramers_v(total, int(np.count_nonzero(by_row)), int(np.count_nonzero(by_column)))


def cramers_v(total: float, rows: float, columns: float) -> float:
    """Finish Cramér's V, given the sum of each cell's square over the product of its margins."""
    freedom = round(min(rows, columns)) - 1
    return min(1.0, math.sqrt(max(total - 1, 0.0) / freedom)) if freedom > 0 else math.nan


def associations(tables: Array) -> list[float]:
    """Give Cramér's V of each of a stack of dense tables."""
    by_row, by_column = tables.sum(axis=2), tables.sum(axis=1)
    squares = (np.square(tables) / np.maximum(by_row, 1)[:, :, None]).sum(axis=1)
    totals = (squares / np.maximum(by_column, 1)).sum(axis=1)
    lines = (np.count_nonzero(margin, axis=1).tolist() for margin in (by_row, by_column))
    return list(map(cramers_v, totals.tolist(), *lines, strict=True))


def lined_up(real: Crosstab, synthetic: Crosstab) -> tuple[Array, Array, Array]:
    """Give the cells that occur on either side, and each side's counts in them."""
    if real.cells is None or synthetic.cells is None:
        first, second = real.dense(), synthetic.dense()
        cells = np.logical_or(first, second).nonzero()[0]
        return cells, first[cells], second[cells]
    joined = np.concatenate([real.cells, synthetic.cells], dtype=np.int64)
    order = joined.argsort(kind="stable")  # Two sorted runs, so this is one merge.
    joined = joined[order]
    is_new = run_bounds(joined)[:-1]
    place = np.empty(len(joined), np.int64)
    place[order] = is_new.cumsum() - 1
    counts = np.zeros((2, np.count_nonzero(is_new)), np.int64)
    counts[0, place[: len(real.cells)]] = real.counts
    counts[1, place[len(real.cells) :]] = synthetic.counts
    return joined[is_new], counts[0], counts[1]


def pooled_cells(real: Crosstab, synthetic: Crosstab) -> AlignedCounts:
    """Give two tables as aligned counts without values, pooling cells of equal counts."""
    ours, theirs = _in_any_order(real, synthetic)
    if len(ours) < FEW:
        weight = np.ones(len(ours), np.int64)
    else:
        shape = int(ours.max()) + 1, int(theirs.max()) + 1
        cells, weight = cross(ours, theirs, shape).occupied()
        ours, theirs = np.divmod(cells, shape[1])
    kept = np.logical_or(ours, theirs).nonzero()[0]
    ours, theirs = (np.asarray(side[kept], np.int64) for side in (ours, theirs))
    return AlignedCounts(pl.Series(kept), ours, theirs, weight[kept])


def _in_any_order(real: Crosstab, synthetic: Crosstab) -> tuple[Array, Array]:
    """Align two tables' counts without sorting. Some cells that are 0 on both sides may remain."""
    others = synthetic.dense(synthetic.counts.dtype)
    if real.cells is None or synthetic.cells is None:
        return real.dense(real.counts.dtype), others
    theirs = look_up(others, real.cells)
    others[real.cells] = 0
    alone = look_up(others, synthetic.cells)
    return np.concatenate([real.counts, np.zeros_like(alone)]), np.concatenate([theirs, alone])


def aligned_cells(real: Crosstab, synthetic: Crosstab) -> AlignedCounts:
    """Give two tables as aligned counts whose values are the numbers of their cells."""
    cells, first, second = lined_up(real, synthetic)
    return AlignedCounts(pl.Series(cells), first, second, np.broadcast_to(np.int64(1), len(cells)))


def _suits_dense(shape: tuple[int, int], rows: int) -> bool:
    return math.prod(shape) <= max(2 * rows, 8192)


def cross(rows: Array, columns: Array, shape: tuple[int, int]) -> Crosstab:
    """Count the pairs of two arrays of groups."""
    cells = combine(rows, columns, *shape)
    if _suits_dense(shape, len(cells)):
        return Crosstab(shape, None, count_codes(cells, math.prod(shape)))
    cells.sort()
    bounds = run_bounds(cells).nonzero()[0]
    return Crosstab(shape, cells[bounds[:-1]].astype(np.int64), bounds[1:] - bounds[:-1])


def combine(first: Array, second: Array, rows: int, columns: int) -> Array:
    """Number the cells of two arrays of groups, row by row."""
    cells = np.multiply(first, columns, dtype=code_type(rows * columns + 1), casting="unsafe")
    return np.add(cells, second, out=cells, casting="unsafe")
