"""Which rows fail a test, and what they hold."""

from dataclasses import dataclass
from typing import TypeVar

import numpy as np
import polars as pl

from synthcheck.sources import tagged
from synthcheck.sources.coding import positions
from synthcheck.sources.column import Array
from synthcheck.sources.table import Batch, Field, Key, per_batch
from synthcheck.summaries.base import Summary
from synthcheck.summaries.counts import ValueCounts, count_values
from synthcheck.summaries.rows import RowTest

T = TypeVar("T")

MOST_KEPT = 100_000
"""Of a table that comes in several batches, so many offending rows and values are kept."""


@dataclass(frozen=True, eq=False)
class Offences:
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
class Tested(Summary[T]):
    """A summary of the rows that fail a test."""

    test: RowTest

    @property
    def keys(self) -> tuple[Key, ...]:
        return self.test.keys

    @property
    def splits(self) -> bool:
        return self.test.splits


class Offenders(Tested[Offences]):
    """The rows that fail a test."""

    def fill(self, batch: Batch) -> Offences:
        rows = failing(batch, self.test)
        cells = [_cells(batch, field, rows) for field in self.test.shown]
        if len(cells) > 1:
            parts = [tagged.tag(part).fill_null(tagged.MARK) for part in cells]
            cells = [pl.select(pl.concat_str(pl.lit(""), *parts, separator=SEPARATOR)).to_series()]
        numbers = batch.part(self.test.shown[0].table).row_numbers()
        places = rows[:0] if numbers is None else numbers[rows]
        return Offences(self.test, len(rows), places, count_values(cells[0]))

    def merge(self, first: Offences, second: Offences) -> Offences:
        rows = np.sort(np.r_[first.rows, second.rows])[:MOST_KEPT]
        ours, theirs = first.values, second.values
        if ours.values.dtype != theirs.values.dtype:
            ours, theirs = (ValueCounts(tagged.tag(v.values), v.counts) for v in (ours, theirs))
        if len(ours.counts) >= MOST_KEPT:
            theirs = theirs.where(positions(theirs.values, ours.values) >= 0)
        return Offences(self.test, first.count + second.count, rows, ours + theirs)


def _cells(batch: Batch, field: Field, rows: Array) -> pl.Series:
    column = batch.column(field).take(rows)
    if column.strays is None:
        return column.flat()
    strays = column.strays if column.codes is None else column.strays.gather(column.codes)
    return tagged.tag(column.flat()).fill_null(strays)


class Failures(Tested[int]):
    """How many rows fail a test."""

    def fill(self, batch: Batch) -> int:
        return int(np.bitwise_count(_failing_bits(batch, self.test)).sum())

    def merge(self, first: int, second: int) -> int:
        return first + second


class FailingRows(Tested[Array | None]):
    """The position of every row that fails a test, or None where rows have no order."""

    def fill(self, batch: Batch) -> Array | None:
        numbers = batch.part(self.test.shown[0].table).row_numbers()
        return None if numbers is None else numbers[failing(batch, self.test)]

    def merge(self, first: Array | None, second: Array | None) -> Array | None:
        return None if first is None or second is None else np.concatenate([first, second])
