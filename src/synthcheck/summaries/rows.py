"""Which rows fail a test, and what they hold."""

from dataclasses import dataclass
from typing import ClassVar, TypeVar

import numpy as np
import polars as pl

from synthcheck.sources import tagged
from synthcheck.sources.coding import positions
from synthcheck.sources.column import Array
from synthcheck.sources.table import Batch, Field, Key, per_batch
from synthcheck.summaries.base import Summary
from synthcheck.summaries.counts import ValueCounts, coded, count_values
from synthcheck.summaries.extent import Range, beyond
from synthcheck.summaries.keys import Link, is_blank, is_repeat

T = TypeVar("T")

MOST_KEPT = 100_000
"""Of a table that comes in several batches, so many offending rows and values are kept."""


class RowTest:
    """A way in which a row can be wrong. Subclasses are frozen dataclasses that hold fields."""

    @property
    def shown(self) -> Key:
        """The columns that hold the offending value. Their table is the one tested."""
        raise NotImplementedError

    @property
    def keys(self) -> tuple[Key, ...]:
        """As for a summary."""
        return ()

    splits: ClassVar[bool] = False

    def fails(self, batch: Batch) -> Array:
        """Mark the rows that are wrong."""
        raise NotImplementedError


@dataclass(frozen=True, eq=False)
class CellTest(RowTest):
    """A test of single cells."""

    field: Field

    @property
    def shown(self) -> Key:
        return (self.field,)


@dataclass(frozen=True, eq=False)
class IsAmong(CellTest):
    """The cell is one of these values."""

    values: pl.Series

    def fails(self, batch: Batch) -> Array:
        dictionary, codes = coded(batch, self.field)
        return np.asarray((positions(dictionary, self.values) >= 0).take(codes))


@dataclass(frozen=True, eq=False)
class IsStray(CellTest):
    """The cell is not of its column's type."""

    def fails(self, batch: Batch) -> Array:
        return batch.column(self.field).is_stray()


@dataclass(frozen=True, eq=False)
class Differs(CellTest):
    """The cell differs from that of another field of the table."""

    other: Field

    def fails(self, batch: Batch) -> Array:
        ours, theirs = (batch.column(field).flat() for field in (self.field, self.other))
        return ours.ne_missing(theirs).to_numpy()


@dataclass(frozen=True, eq=False)
class IsOutside(CellTest):
    """The cell is beyond the bounds, a stray, or missing where it may not be."""

    bounds: Range
    nullable: bool

    def fails(self, batch: Batch) -> Array:
        column = batch.column(self.field)
        below, above = beyond(batch, self.field, self.bounds)
        return np.asarray(
            below | above | column.is_stray() | (column.is_missing() & (not self.nullable))
        )


@dataclass(frozen=True)
class IsBadKey(RowTest):
    """The key is blank, or repeats an earlier one."""

    key: Key

    @property
    def shown(self) -> Key:
        return self.key

    @property
    def keys(self) -> tuple[Key, ...]:
        return (self.key,)

    def fails(self, batch: Batch) -> Array:
        return np.asarray(is_blank(batch, self.key) | is_repeat(batch, self.key))


@dataclass(frozen=True)
class LinkTest(RowTest):
    """A test of the rows at one end of a link."""

    link: Link

    @property
    def keys(self) -> tuple[Key, ...]:
        return self.link.parent, self.link.child


@dataclass(frozen=True)
class IsOrphan(LinkTest):
    """The foreign key names no parent, or is blank where it may not be."""

    nullable: bool
    splits = True

    @property
    def shown(self) -> Key:
        return self.link.child

    def fails(self, batch: Batch) -> Array:
        excused = is_blank(batch, self.link.child) & self.nullable
        return np.asarray((self.link.parents_of_children(batch) == 0) & ~excused)


@dataclass(frozen=True)
class HasChildrenOutside(LinkTest):
    """The parent's number of children is beyond the bounds."""

    bounds: Range

    @property
    def shown(self) -> Key:
        return self.link.parent

    def fails(self, batch: Batch) -> Array:
        children = self.link.children_of_parents(batch)
        return np.asarray((children < self.bounds.low) | (children > self.bounds.high))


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
