"""Which rows fail a test, and what they hold."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from synthcheck.columns import tagged
from synthcheck.columns.coding import positions
from synthcheck.columns.column import Array
from synthcheck.columns.table import Batch, Field, Fields, per_batch
from synthcheck.summaries.base import Additive, Summary, Totals
from synthcheck.summaries.counts.values import ValueCounts, count_values
from synthcheck.summaries.keys.uniqueness import is_blank, key_ids
from synthcheck.summaries.rows.predicates import RowTest

MOST_KEPT = 100_000
"""Of a table that comes in several batches, this many violating rows and values are kept."""


@dataclass(frozen=True, eq=False)
class Violations:
    """How many rows fail a test, their positions in order, and their values as tagged text."""

    test: RowTest
    count: int
    rows: Array
    values: ValueCounts


SEPARATOR = "\ufdd1"
"""Stands before each part of a composite value. The tag mark alone is a missing part."""


@per_batch
def _failing_bits(batch: Batch, test: RowTest) -> Array:
    return np.packbits(test.fails(batch))


def failing(batch: Batch, test: RowTest) -> Array:
    """Give the positions within a batch of the rows that fail a test."""
    return np.flatnonzero(np.unpackbits(_failing_bits(batch, test)).view(bool))


@dataclass(frozen=True)
class Tested[T](Summary[T], abstract=True):
    """A summary of the rows that fail a test."""

    test: RowTest

    @property
    def keys(self) -> tuple[Fields, ...]:
        return self.test.keys

    @property
    def splits(self) -> bool:
        return self.test.splits


class FindViolations(Tested[Violations]):
    """The rows that fail a test."""

    @property
    def weighted(self) -> bool:
        return self.test.weighted

    def fill(self, batch: Batch) -> Violations:
        rows = failing(batch, self.test)
        cells = [_cells(batch, field, rows) for field in self.test.shown]
        if len(cells) > 1:
            parts = [tagged.tag(part).fill_null(tagged.MARK) for part in cells]
            cells = [pl.select(pl.concat_str(pl.lit(""), *parts, separator=SEPARATOR)).to_series()]
        numbers = batch.part(self.test.shown[0].table).row_numbers()
        places = rows[:0] if numbers is None else numbers[rows]
        weights = batch.weights(self.test.shown[0].table)
        values = count_values(cells[0], None if weights is None else weights[rows])
        return Violations(self.test, values.rows, places, values)

    def merge(self, first: Violations, second: Violations) -> Violations:
        rows = np.sort(np.r_[first.rows, second.rows])[:MOST_KEPT]
        ours, theirs = first.values, second.values
        if ours.values.dtype != theirs.values.dtype:
            ours, theirs = (ValueCounts(tagged.tag(v.values), v.counts) for v in (ours, theirs))
        if len(ours.counts) >= MOST_KEPT:
            theirs = theirs.where(positions(theirs.values, ours.values) >= 0)
        return Violations(self.test, first.count + second.count, rows, ours + theirs)

    def conclude(self, state: Violations) -> Violations:
        return replace(state, test=self.test)  # A state from Spark has a copy, of other tables.


def _cells(batch: Batch, field: Field, rows: Array) -> pl.Series:
    column = batch.column(field).take(rows)
    if column.invalid is None:
        return column.flat()
    invalid = column.invalid if column.codes is None else column.invalid.gather(column.codes)
    return tagged.tag(column.flat()).fill_null(invalid)


class CountViolations(Tested[int], Additive[int]):
    """How many rows fail a test."""

    @property
    def weighted(self) -> bool:
        return self.test.weighted

    def fill(self, batch: Batch) -> int:
        if self.weighted and (weights := batch.weights(self.test.shown[0].table)) is not None:
            return int(weights[failing(batch, self.test)].sum())
        return int(np.bitwise_count(_failing_bits(batch, self.test)).sum())


@dataclass(frozen=True)
class ClusterSizes(Totals):
    """Some rows in groups: the number of groups, and the sum of the squares of their sizes."""

    count: int
    squares: float


@dataclass(frozen=True)
class ViolatingEntities(Additive[ClusterSizes]):
    """The rows that fail a test, grouped by a key. A row with a blank key is a group of its own.

    If the test has keys, this must be one of them.
    """

    test: RowTest
    key: Fields

    @property
    def keys(self) -> tuple[Fields, ...]:
        return self.test.keys or (self.key,)

    def fill(self, batch: Batch) -> ClusterSizes:
        rows = failing(batch, self.test)
        owned = rows[~is_blank(batch, self.key)[rows]]
        (ids,), _ = key_ids(batch, self.key)
        sizes, unowned = np.unique_counts(ids[owned]).counts, len(rows) - len(owned)
        return ClusterSizes(
            len(sizes) + unowned, float(np.square(sizes, dtype=float).sum()) + unowned
        )


class ViolatingRows(Tested[Array | None]):
    """The position of every row that fails a test, or None where rows have no order."""

    def fill(self, batch: Batch) -> Array | None:
        numbers = batch.part(self.test.shown[0].table).row_numbers()
        return None if numbers is None else numbers[failing(batch, self.test)]

    def merge(self, first: Array | None, second: Array | None) -> Array | None:
        return None if first is None or second is None else np.concatenate([first, second])
