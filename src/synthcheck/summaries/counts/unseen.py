"""The values of one column that another lacks.

The first rows of a column mostly hold all its values. So the other column is matched against
those, and the remaining rows are searched only for what is left over, if anything is.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl

from synthcheck.columns.coding import FEW, pick, positions
from synthcheck.columns.table import Batch, Field, Search
from synthcheck.summaries.base import Priority, Summary, both, gather, shared
from synthcheck.summaries.counts.nulls import CountNulls, height
from synthcheck.summaries.counts.values import (
    MOST_VALUES,
    BoundedCounts,
    Counts,
    ValueCounts,
    coded,
    count_values,
    value_counts,
)
from synthcheck.summaries.keys.links import Link
from synthcheck.summaries.rows.predicates import IsAmong, IsOrphan, RowTest
from synthcheck.summaries.rows.violations import CountViolations

HEAD_ROWS = 1 << 16
MOST_COMPARED = 4
"""Comparing each cell with so few texts is cheaper than hashing it."""


def _text_search(batch: Batch, field: Field) -> Search | None:
    """Give a way to query a column of text, unless it has codes, which are cheaper to count."""
    if search := batch.search(field):
        return search
    column = batch.column(field)
    if column.codes is not None or column.kind != "text" or batch.knows(coded, field):
        return None
    cells = column.values.to_frame().lazy()
    return lambda query: query(cells).collect(engine="streaming").to_series()


def _without(values: pl.Series, others: pl.Series) -> pl.Series:
    return pick(values, positions(values, others) < 0)


@dataclass(frozen=True)
class LeadingValues(Summary[pl.Series]):
    """The distinct values in the first rows of a column."""

    field: Field
    priority = Priority.EARLY

    def fill(self, batch: Batch) -> pl.Series:
        if search := batch.search(self.field):
            return search(lambda cells: cells.head(HEAD_ROWS).unique())
        column = batch.column(self.field)
        if column.codes is None:
            return column.values.head(HEAD_ROWS).unique()
        return column.values.gather(np.flatnonzero(np.bincount(column.codes[:HEAD_ROWS]))).unique()

    def merge(self, first: pl.Series, second: pl.Series) -> pl.Series:
        return first if len(first) else second

    def is_final(self, state: pl.Series) -> bool:
        return len(state) > 0


@dataclass(frozen=True, eq=False)
class CountsBesides(BoundedCounts):
    """The counts of a column's values other than `values`. Nulls are left out."""

    field: Field
    values: pl.Series
    most: int = MOST_VALUES

    def count(self, batch: Batch) -> ValueCounts:
        if search := _text_search(batch, self.field):
            # A file's reader tests each dictionary entry once. In memory, hashes are quicker.
            known = pl.first().is_in(self.values.implode())
            if not batch.search(self.field):
                known = (
                    pl.first().hash().is_in(self.values.extend_constant(None, 1).hash().implode())
                )
            return count_values(search(lambda cells: cells.filter(~known)))
        column = batch.column(self.field)
        if column.codes is not None and not len(_without(column.values.drop_nulls(), self.values)):
            return count_values(column.values.clear())
        counts = value_counts(batch, self.field).present()
        return counts.where(positions(counts.values, self.values) < 0)


@dataclass(frozen=True, eq=False)
class Lacking(Summary[pl.Series]):
    """The subset of `values` that a column does not hold."""

    field: Field
    values: pl.Series

    def fill(self, batch: Batch) -> pl.Series:
        search = _text_search(batch, self.field)
        if search is None:
            return _without(self.values, value_counts(batch, self.field).values)
        left, rows = self.values, 8 * HEAD_ROWS
        if batch.part(self.field.table).height > rows:  # Most values turn up early.
            left = _without(left, search(lambda cells: _found_in(cells.head(rows), self.values)))
        return _without(left, search(lambda cells: _found_in(cells, left))) if len(left) else left

    def merge(self, first: pl.Series, second: pl.Series) -> pl.Series:
        return pick(first, positions(first, second) >= 0)

    def is_final(self, state: pl.Series) -> bool:
        return not len(state)


def _found_in(cells: pl.LazyFrame, values: pl.Series) -> pl.LazyFrame:
    matches = pl.first().is_in(values.implode())
    if len(values) <= MOST_COMPARED:
        matches = pl.any_horizontal(pl.first() == value for value in values)
    return cells.filter(matches).unique()


@dataclass(frozen=True)
class Unseen:
    """How many of a column's rows hold a value that is not allowed, and a test that finds them."""

    rows: int
    count: int
    test: RowTest


@shared
async def unseen(field: Field, among: Field, nullable: bool | None) -> Unseen:
    """Match a column against another. `nullable` says outright whether missing is allowed."""
    rows, others = await gather(height(each.table) for each in (field, among))
    if nullable is None and max(rows, others) <= FEW:
        counts, known = await both(Counts(field), Counts(among))
        new = counts.where(positions(counts.values, known.values) < 0)
        return Unseen(counts.rows, new.rows, IsAmong(field, new.values))
    leading = await LeadingValues(among)
    if nullable is None and leading.has_nulls():
        nullable = True
    if nullable:
        left, missing = await CountsBesides(field, leading), 0
    else:
        left, nulls = await both(CountsBesides(field, leading), CountNulls(field))
        missing = nulls.missing
    if left is not None and len(left.counts):
        left = left.where(positions(left.values, await Lacking(among, left.values)) >= 0)
    if nullable is None:
        nullable = bool(missing and (await CountNulls(among)).missing)
    if left is None:  # Too many values are left to materialise, so rows are matched as keys are.
        test = IsOrphan(Link((among,), (field,)), nullable)
        return Unseen(rows, await CountViolations(test), test)
    if missing and not nullable:
        left = ValueCounts(left.values.extend_constant(None, 1), np.r_[left.counts, missing])
    return Unseen(rows, left.rows, IsAmong(field, left.values))
