"""Two columns of a table, counted together on the real and on the synthetic side.

Usually that gives two contingency tables of one shape. A high-cardinality pair, whose table is too
large to materialise, is summarised in partitions of the column with more values, the `major` one.
"""

import math
from collections.abc import Awaitable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from synthcheck.columns.column import Array, Column
from synthcheck.columns.table import Batch, DerivedTable, Field, Fields, per_batch
from synthcheck.summaries.base import Additive, gather, shared
from synthcheck.summaries.counts.aligned import (
    AlignedCounts,
    PoolingSummary,
    materialised_counts,
    pooled,
)
from synthcheck.summaries.keys.uniqueness import key_ids
from synthcheck.summaries.pairs.axes import (
    Axis,
    Levels,
    equal_width_axes,
    groups,
    level_axes,
    quantile_axes,
)
from synthcheck.summaries.pairs.contingency import ContingencyTable
from synthcheck.summaries.pairs.crosstab import Crosstab, cramers_v, cross, lined_up, pooled_cells

MOST_CELLS = 1 << 23
"""A table with more cells is never materialised."""
QUANTILE_BINS = 6

Axes = tuple[Axis, Axis]
"""The real and the synthetic side of one column."""
Other = Axis | Field
"""The second column of a pair: as an axis, unless it too is high-cardinality."""


@dataclass(frozen=True, eq=False)
class Variable:
    """A column on both sides. If it is continuous, it is counted in bins."""

    real: Field
    synthetic: Field
    continuous: bool


@shared
async def axes_of(variable: Variable, bins: int | None) -> Axes | None:
    """Give levels, or `bins` equal bins (None: quantile bins); None at high cardinality."""
    real, synthetic = variable.real, variable.synthetic
    if not variable.continuous:
        counts = await materialised_counts(real, synthetic)
        return await level_axes(real, synthetic) if counts else None
    if bins is None:
        return await quantile_axes(real, synthetic, QUANTILE_BINS)
    return await equal_width_axes(real, synthetic, bins)


def _table(rows: Axis, columns: Axis, threshold: float = 0) -> Awaitable[Crosstab]:
    """Ask for one side's table. Without a threshold, the real one is counted on its `own` axes.

    With one, a weak table drops its cells, so its association must be taken in the final shape.
    """
    if threshold or (rows.own is None and columns.own is None):
        return ContingencyTable(rows, columns, threshold)
    own = ContingencyTable(rows.own or rows, columns.own or columns)
    return (_embedded_table if own.bulky else _shared_embedded_table)(rows, columns)


async def _embedded_table(rows: Axis, columns: Axis) -> Crosstab:
    table = await ContingencyTable(rows.own or rows, columns.own or columns)
    places = (a.own_groups if isinstance(a, Levels) else np.arange(a.size) for a in (rows, columns))
    return table.embedded((rows.size, columns.size), *places)


_shared_embedded_table = shared(_embedded_table)


@shared
async def _pooled_cells(rows: Axes, columns: Axes, threshold: float) -> AlignedCounts:
    return pooled_cells(*await gather(map(_table, rows, columns, (threshold, 0), strict=True)))


class Pair:
    """Two variables and their axes. `materialised` has the axes if their table is small enough.

    With a `threshold`, only a pair whose real association is above it keeps its real counts.
    """

    __slots__ = ("axes", "materialised", "threshold", "variables")

    def __init__(
        self, variables: Sequence[Variable], axes: Sequence[Axes | None], threshold: float = 0
    ) -> None:
        self.variables, self.axes, self.threshold = variables, axes, threshold
        rows, columns = axes
        fits = rows and columns and rows[0].size * columns[0].size <= MOST_CELLS
        self.materialised = (rows, columns) if rows and columns and fits else None

    def tables(self) -> list[Any]:
        """Give awaitables of the real and the synthetic table; none unless it is materialised."""
        if not self.materialised:
            return []
        return list(map(_table, *self.materialised, (self.threshold, 0), strict=True))

    async def aligned_counts(self) -> AlignedCounts:
        """Count each combination of values on both sides, without keeping the values."""
        if self.materialised:
            return await _pooled_cells(*self.materialised, self.threshold)
        return await HighCardinalityCounts(*self._by_cardinality())

    async def association(self) -> float:
        """Give Cramér's V of the real table."""
        if self.materialised:
            (rows, _), (columns, _) = self.materialised
            return (await _table(rows, columns, self.threshold)).association
        (major, _), (other, _) = self._by_cardinality()
        return await _association(major, other if isinstance(other, Field) else other.own or other)

    def _by_cardinality(self) -> tuple[tuple[Field, ...], tuple[Other, ...]]:
        sizes = [
            -1 if variable.continuous else math.inf if axes is None else axes[0].size
            for variable, axes in zip(self.variables, self.axes, strict=True)
        ]
        place = int(sizes[1] > sizes[0])
        major, other = self.variables[place], self.variables[1 - place]
        return (major.real, major.synthetic), self.axes[1 - place] or (other.real, other.synthetic)


async def pair_of(
    first: Variable, second: Variable, bins: int | None = 10, threshold: float = 0
) -> Pair:
    """Prepare to count two variables together."""
    axes = await gather([axes_of(first, bins), axes_of(second, bins)])
    return Pair((first, second), axes, threshold)


async def contingency_tables(rows: Axes, columns: Axes) -> tuple[Crosstab, Crosstab]:
    """Count two columns together on the real and on the synthetic side, in tables of one shape."""
    real, synthetic = await gather(map(_table, rows, columns, strict=True))
    return real, synthetic


def _crosstabs(batch: Batch, major: Fields, others: tuple[Other, ...]) -> list[Crosstab]:
    rows, height = key_ids(batch, *((field,) for field in major))
    if isinstance(others[0], Field):
        columns, width = key_ids(batch, *((field,) for field in others))  # type: ignore[arg-type]
    else:
        columns, width = [groups(batch, axis) for axis in others], others[0].size  # type: ignore[arg-type]
    return [cross(row, column, (height, width)) for row, column in zip(rows, columns, strict=True)]


@dataclass(frozen=True)
class HighCardinalityCounts(PoolingSummary):
    """The aligned counts of a pair's combinations, real and synthetic, without their values."""

    major: Fields
    others: tuple[Other, ...]

    @property
    def keys(self) -> tuple[Fields, ...]:
        return tuple((field,) for field in self.major)

    def fill(self, batch: Batch) -> AlignedCounts:
        _, real, synthetic = lined_up(*_crosstabs(batch, self.major, self.others))
        kept, weight = pooled(real, synthetic, np.ones(len(real), np.int64))
        return AlignedCounts(pl.Series(kept), real[kept], synthetic[kept], weight)


class _ColumnSums(DerivedTable):
    """For each value of the other column: the sums over one batch that Cramér's V is made of."""

    def __init__(self, major: Field, other: Other) -> None:
        inputs = (major, other if isinstance(other, Field) else other.field)
        super().__init__(["value", "rows", "squares", "groups"], ((major,),), inputs)
        self.other = other

    def column(self, batch: Batch, position: int) -> Column:
        return Column(_column_sums(batch, self.inputs[0], self.other)[position])


@per_batch
def _column_sums(batch: Batch, major: Field, other: Other) -> list[pl.Series]:
    (table,) = _crosstabs(batch, (major,), (other,))
    cells, counts = table.occupied()
    rows, columns = np.divmod(cells, table.shape[1])
    by_row, by_column = np.bincount(rows, counts), np.bincount(columns, counts)
    used = by_column.nonzero()[0]
    # Each row of the table adds 1 to `groups`, in shares over its columns.
    shares = counts / by_row[rows]
    sums = [by_column, np.bincount(columns, counts * shares), np.bincount(columns, shares)]
    values = pl.Series(used)
    if isinstance(other, Field):
        (ids,), size = key_ids(batch, (other,))
        row_of = np.zeros(size, np.int64)
        row_of[ids] = np.arange(len(ids))
        values = batch.column(other).take(row_of[used]).flat()
    return [values, *(pl.Series(each[used], dtype=pl.Float64) for each in sums)]


@dataclass(frozen=True)
class _AssociationSums(Additive[Array]):
    """The inputs of `cramers_v`: chi-squared / n + 1, and the numbers of rows and of columns."""

    sums: Fields

    @property
    def keys(self) -> tuple[Fields, ...]:
        return (self.sums[:1],)

    def fill(self, batch: Batch) -> Array:
        (ids,), _ = key_ids(batch, self.sums[:1])
        rows, squares, shares = (
            np.bincount(ids, batch.column(f).flat().to_numpy()) for f in self.sums[1:]
        )
        used = rows > 0
        return np.array([(squares[used] / rows[used]).sum(), shares.sum(), used.sum()])


@shared
async def _association(major: Field, other: Other) -> float:
    """Give Cramér's V of a pair of one table."""
    return cramers_v(*(await _AssociationSums(_ColumnSums(major, other).fields())).tolist())
