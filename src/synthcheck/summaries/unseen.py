"""The values of one column that another lacks.

The first rows of a column mostly hold all its values. So the other column is matched against
those, and the remaining rows are searched only for what is left over, if anything is.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl

from synthcheck.sources.coding import FEW, positions
from synthcheck.sources.table import Batch, Field
from synthcheck.summaries.base import Summary, Turn, both, gather, shared
from synthcheck.summaries.census import Census, height
from synthcheck.summaries.counts import (
    MOST_VALUES,
    BoundedCounts,
    Counts,
    ValueCounts,
    coded,
    count_values,
    value_counts,
)
from synthcheck.summaries.keys import Link
from synthcheck.summaries.rows import Failures, IsAmong, IsOrphan, RowTest

HEAD_ROWS = 1 << 16


@dataclass(frozen=True)
class Head(Summary[pl.Series]):
    """The distinct values of some rows of a column."""

    field: Field
    turn = Turn.EARLY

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
class CountsWhere(BoundedCounts):
    """The counts of a column's values that are, or are not, among some. Missing is left out."""

    field: Field
    values: pl.Series
    among: bool
    most: int = MOST_VALUES

    def count(self, batch: Batch) -> ValueCounts:
        column = batch.column(self.field)
        if column.codes is not None or column.kind != "text" or batch.knows(coded, self.field):
            counts = value_counts(batch, self.field).present()
            return counts.where((positions(counts.values, self.values) >= 0) == self.among)
        matches = pl.first().is_in(self.values.implode())
        if self.among and len(self.values) <= 4:  # Comparing is cheaper than hashing.
            matches = pl.any_horizontal(pl.first() == value for value in self.values)
        query = column.values.to_frame().lazy().filter(matches if self.among else ~matches)
        return count_values(query.collect(engine="streaming").to_series())

    def is_final(self, state: ValueCounts | None) -> bool:
        return state is None or (self.among and len(state.counts) == len(self.values))


@dataclass(frozen=True)
class Unseen:
    """How many of a column's rows hold a value that is not allowed, and a test that finds them."""

    rows: int
    count: int
    test: RowTest


@shared
async def unseen(field: Field, among: Field, nullable: bool | None) -> Unseen:
    """Match a column against another. `nullable` says outright whether missing is allowed."""
    left: ValueCounts | None
    if max(await gather(height(each.table) for each in (field, among))) <= FEW:
        everything, found = await both(Counts(field), Counts(among))
        left, cells = everything.present(), await Census(field)
    else:
        left, cells = await both(CountsWhere(field, await Head(among), among=False), Census(field))
        found = ValueCounts(pl.Series(), np.zeros(0))
        if left is not None and len(left.counts):
            found = await CountsWhere(among, left.values, among=True) or found
    if nullable is None:
        nullable = bool(cells.missing and (await Census(among)).missing)
    if left is None:  # Too many values are left to list, so rows are matched as keys are.
        test = IsOrphan(Link((among,), (field,)), nullable)
        return Unseen(cells.rows, await Failures(test), test)
    if len(left.counts):
        left = left.where(positions(left.values, found.values) < 0)
    if cells.missing and not nullable:
        left = ValueCounts(left.values.extend_constant(None, 1), np.r_[left.counts, cells.missing])
    return Unseen(cells.rows, left.rows, IsAmong(field, left.values))
