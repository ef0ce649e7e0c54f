"""Pairs whose table has too many cells to list. Rows are grouped by the column with more values."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from synthcheck.columns.column import Array, Column
from synthcheck.columns.table import Batch, DerivedTable, Field, Fields, per_batch
from synthcheck.summaries.base import Summary
from synthcheck.summaries.counts.aligned import AlignedCounts, PoolingSummary, pooled
from synthcheck.summaries.keys.uniqueness import key_ids
from synthcheck.summaries.pairs.axes import Axis, groups
from synthcheck.summaries.pairs.crosstab import Crosstab, cramers_v, cross, lined_up

Other = Axis | Field
"""The second column of a pair: as an axis, unless it too has too many values."""


def _crosstabs(batch: Batch, major: Fields, others: tuple[Other, ...]) -> list[Crosstab]:
    rows, height = key_ids(batch, *((field,) for field in major))
    if isinstance(others[0], Field):
        columns, width = key_ids(batch, *((field,) for field in others))  # type: ignore[arg-type]
    else:
        columns, width = [groups(batch, axis) for axis in others], others[0].size  # type: ignore[arg-type]
    return [cross(row, column, (height, width)) for row, column in zip(rows, columns, strict=True)]


@dataclass(frozen=True)
class HighCardinalityCounts(PoolingSummary):
    """The tally of a pair's combinations, real and synthetic, without their values."""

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
class _Totals(Summary[Array]):
    """The table's mean square contingency plus one, and its numbers of rows and of columns."""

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

    def merge(self, first: Array, second: Array) -> Array:
        return first + second


async def high_cardinality_association(major: Field, other: Other) -> float:
    """Give Cramér's V of a pair of one table."""
    return cramers_v(*(await _Totals(_ColumnSums(major, other).fields())).tolist())
