"""Putting the rows of a batch into sequences. One sort serves every summary of the batch."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np
import polars as pl

from synthcheck.columns.coding import is_sorted, run_bounds
from synthcheck.columns.column import BLOCK, Array, Column
from synthcheck.columns.table import Batch, Field, Fields, per_batch
from synthcheck.summaries.base import Priority, Summary
from synthcheck.summaries.counts.values import coded
from synthcheck.summaries.keys.uniqueness import is_blank, key_ids
from synthcheck.summaries.rows.equality import row_hashes


@dataclass(frozen=True)
class Timeline:
    """Rows with one `key` form a sequence, in the order of the `index` or else as stored.

    Rows at one time are shuffled by a hash of their `ties`. Sorting them by value instead would
    make up a trend.
    """

    key: Fields
    index: Field | None = None
    ties: Fields = ()


@dataclass(frozen=True)
class OnTimeline:
    """A base for summaries and row tests that need all the rows of a sequence in one batch."""

    timeline: Timeline
    priority: ClassVar[Priority] = Priority.LATE

    @property
    def keys(self) -> tuple[Fields, ...]:
        return (self.timeline.key,)


@dataclass(frozen=True, eq=False)
class Order:
    """Rows of a batch, sequence by sequence. A step leads from one to the next of its sequence.

    Attributes:
        rows: Their positions in the batch.
        owners: A number for each row's sequence. It never falls.
        times: Each row's time, in a type that keeps the order.
    """

    rows: Array
    owners: Array
    times: Array

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, part: Array | slice) -> Order:
        return Order(self.rows[part], self.owners[part], self.times[part])

    def where(self, kept: Array) -> Order:
        """Keep the rows that a mask over the batch marks."""
        return self if kept.all() else self[kept[self.rows]]

    @cached_property
    def follows(self) -> Array:
        """For each row but the first: whether a step leads to it."""
        return np.asarray(self.owners[1:] == self.owners[:-1])

    @cached_property
    def advances(self) -> Array:
        """For each row but the first: whether a step from an earlier time leads to it."""
        return np.asarray(self.follows & (self.times[1:] != self.times[:-1]))

    @cached_property
    def starts(self) -> Array:
        """The place of each sequence's first row."""
        return np.flatnonzero(run_bounds(self.owners)[:-1])

    @cached_property
    def numbers(self) -> Array:
        """Each row's sequence, counted from 0."""
        return np.arange(len(self.starts)).repeat(np.diff(self.starts, append=len(self)))

    def blocks(self, sequences: int = BLOCK) -> Iterator[Order]:
        """Give runs of whole sequences, up to so many, that fit in the CPU cache."""
        marks = self.starts.searchsorted(np.arange(0, len(self), BLOCK // 2), "right") - 1
        cuts = np.union1d(self.starts[marks], self.starts[::sequences]).tolist()
        return (self[start:end] for start, end in itertools.pairwise([*cuts, len(self)]))


@per_batch
def comparable(batch: Batch, field: Field) -> tuple[Array, Array]:
    """Give a number for each row that compares as its value does, and mark the rows that have one.

    Dates are whole numbers of their unit. Text is ranked, so it compares only within a batch.
    """
    column = batch.column(field)
    if column.values.dtype == pl.String:  # Ranking each distinct text once is far quicker.
        column = Column(*coded(batch, field))
    values = column.values.to_physical()
    if values.dtype in (pl.String, pl.Int128):
        values = values.rank("dense")
    if values.dtype in (pl.Boolean, pl.Null):
        values = values.cast(pl.Int8)
    if not values.has_nulls():
        return column.spread(values.to_numpy()), np.ones(len(column), bool)
    present = values.is_not_null().to_numpy()
    return column.spread(values.fill_null(0).to_numpy()), column.spread(present)


@per_batch
def ordered(batch: Batch, timeline: Timeline) -> Order:
    """Put in order the rows that have a key and a time."""
    (owners,), _ = key_ids(batch, timeline.key)
    rows, kept = np.arange(len(owners)), ~is_blank(batch, timeline.key)
    if timeline.index is None:
        numbers = batch.part(timeline.key[0].table).row_numbers()
        times = rows if numbers is None else numbers
    else:
        times, timed = comparable(batch, timeline.index)
        kept &= timed
    order = Order(rows, owners, times).where(kept)
    if not is_sorted(order.owners) or (order.follows & (order.times[1:] < order.times[:-1])).any():
        order = order[_sorting(order.owners, order.times)]
    return _with_ties_broken(batch, order, timeline.ties)


def _sorting(major: Array, minor: Array) -> Array:
    """Sort by small whole numbers and then by any others, several times faster than `lexsort`."""
    by_minor = np.arange(len(minor)) if is_sorted(minor) else minor.argsort()
    bits = len(major).bit_length()
    packed = major[by_minor].astype(np.int64) << bits
    packed |= np.arange(len(major))
    packed.sort()
    packed &= (1 << bits) - 1
    return by_minor[packed]


def _with_ties_broken(batch: Batch, order: Order, fields: Fields) -> Order:
    tied = order.follows & ~order.advances
    if not tied.any():
        return order
    later = np.r_[False, tied]
    places = np.flatnonzero(later | np.r_[tied, False])
    rows = order.rows[places]
    draws = rows.astype(np.uint64)  # Equal rows stay as stored, so that the same one is blamed.
    if fields:
        draws |= row_hashes([_plain(batch.column(f).take(rows)) for f in fields]) >> 32 << 32
    shuffled = order.rows.copy()
    shuffled[places] = rows[_sorting((~later[places]).cumsum(), draws)]
    return Order(shuffled, order.owners, order.times)


def _plain(column: Column) -> Column:
    """Give cells in a type whose hashes do not depend on how they were stored."""
    if column.kind == "datetime":
        return Column(column.values.dt.cast_time_unit("us"), column.codes)
    return (
        Column(column.values.cast(pl.Float32), column.codes) if column.kind == "number" else column
    )


@dataclass(frozen=True)
class HasPositions(Summary[bool]):
    """Whether the rows of a stored table have an order, given any of its fields. Not on Spark."""

    field: Field
    priority = Priority.EARLY

    def fill(self, batch: Batch) -> bool:
        return batch.part(self.field.table).row_numbers() is not None

    def merge(self, first: bool, second: bool) -> bool:
        return first and second

    def is_final(self, state: bool) -> bool:
        return True
