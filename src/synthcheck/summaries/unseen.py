"""The values of one column that another lacks.

The first rows of a column mostly hold all its values. So the other column is matched against
those, and the remaining rows are searched only for what is left over, if anything is.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl

from synthcheck.sources.coding import FEW, positions
from synthcheck.sources.table import Batch, Field
from synthcheck.summaries.base import Summary, both, shared
from synthcheck.summaries.census import Census, height
from synthcheck.summaries.counts import (
    CountingSummary,
    Counts,
    ValueCounts,
    count_values,
    value_counts,
)
from synthcheck.summaries.rows import IsAmong, RowTest

HEAD_ROWS = 1 << 16


@dataclass(frozen=True)
class Head(Summary[pl.Series]):
    """The distinct values of some rows of a column."""

    field: Field

    def fill(self, batch: Batch) -> pl.Series:
        column = batch.column(self.field)
        if column.codes is None:
            return column.values.head(HEAD_ROWS).unique()
        return column.values.gather(np.flatnonzero(np.bincount(column.codes[:HEAD_ROWS]))).unique()

    def merge(self, first: pl.Series, second: pl.Series) -> pl.Series:
        return first if len(first) else second

    def is_final(self, state: pl.Series) -> bool:
        return len(state) > 0


@dataclass(frozen=True, eq=False)
class CountsWhere(CountingSummary):
    """The counts of a column's values that are, or are not, among some. Missing is left out."""

    field: Field
    values: pl.Series
    among: bool

    def fill(self, batch: Batch) -> ValueCounts:
        column = batch.column(self.field)
        if column.codes is not None or column.values.dtype != pl.String:
            counts = value_counts(batch, self.field).present()
            return counts.where((positions(counts.values, self.values) >= 0) == self.among)
        matches = pl.first().is_in(self.values.implode())
        query = column.values.to_frame().lazy().filter(matches if self.among else ~matches)
        return count_values(query.collect(engine="streaming").to_series())

    def is_final(self, state: ValueCounts) -> bool:
        return self.among and len(state.counts) == len(self.values)


@dataclass(frozen=True)
class Unseen:
    """How many of a column's rows hold a value that is not allowed, and a test that finds them."""

    rows: int
    count: int
    test: RowTest


@shared
async def unseen(field: Field, among: Field, nullable: bool | None) -> Unseen:
    """Match a column against another. `nullable` says outright whether missing is allowed."""
    cells = await Census(field)
    if max(cells.rows, await height(among.table)) <= FEW:
        left, found = await both(Counts(field), Counts(among))
        left = left.present()
    else:
        left = found = await CountsWhere(field, await Head(among), among=False)
        if len(left.counts):
            found = await CountsWhere(among, left.values, among=True)
    if len(left.counts):
        left = left.where(positions(left.values, found.values) < 0)
    if cells.missing and not (nullable if nullable is not None else (await Census(among)).missing):
        left = ValueCounts(left.values.extend_constant(None, 1), np.r_[left.counts, cells.missing])
    return Unseen(cells.rows, left.rows, IsAmong(field, left.values))
