"""How often each value occurs. Exact; it grows with the number of distinct values."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from synthcheck.columns.coding import FEW, add_up, count_codes, encode, encode_together, pick
from synthcheck.columns.column import Array
from synthcheck.columns.table import Batch, Field, per_batch
from synthcheck.columns.tagged import python_values
from synthcheck.summaries.base import Additive, ShortCircuit
from synthcheck.summaries.counts.nulls import uses

MOST_VALUES = 1 << 18
ALWAYS_FEW = 100
MOST_BYTES = 1 << 25
"""Distinct texts that are longer than this in all count as too many, however few they are."""


@dataclass(frozen=True, eq=False)
class ValueCounts:
    """Distinct values that occur, null included, and the number of rows that hold each."""

    values: pl.Series
    counts: Array

    @property
    def rows(self) -> int:
        """The number of rows counted."""
        return int(self.counts.sum())

    def where(self, mask: Array) -> ValueCounts:
        """Keep the marked values."""
        return self if mask.all() else ValueCounts(pick(self.values, mask), self.counts[mask])

    def present(self) -> ValueCounts:
        """Leave out the missing value."""
        return self.where(self.values.is_not_null().to_numpy()) if self.values.has_nulls() else self

    def in_order(self) -> ValueCounts:
        """Sort by value."""
        order = self.values.arg_sort().to_numpy()
        return ValueCounts(self.values.gather(order), self.counts[order])

    def at_ranks(self, ranks: Sequence[int] | Array) -> list[Any]:
        """Give the values that would stand at these positions if the rows were sorted."""
        ordered = self.in_order()
        return ordered.values.gather(ordered.counts.cumsum().searchsorted(ranks, "right")).to_list()

    def to_dict(self) -> dict[Any, int]:
        """Give the counts by Python value, the most frequent first, and then by value."""
        order = self.values.arg_sort().to_numpy()
        order = order[np.argsort(-self.counts[order], kind="stable")]
        values = python_values(self.values.gather(order))
        return dict(zip(values, self.counts[order].tolist(), strict=True))

    def __add__(self, other: ValueCounts) -> ValueCounts:
        levels, codes = encode_together([self.values, other.values])
        counts = add_up(np.concatenate(codes), np.r_[self.counts, other.counts], len(levels))
        return ValueCounts(levels, counts).where(counts > 0)


def count_values(values: pl.Series, weights: Array | None = None) -> ValueCounts:
    """Count the values of a series, each once or by its weight."""
    if weights is None and len(values) <= FEW and values.dtype == pl.String:
        levels, times = values.alias("value").value_counts()
        return ValueCounts(levels, times.to_numpy().astype(np.int64))
    levels, codes = encode(values)
    size = len(levels)
    counts = count_codes(codes, size) if weights is None else add_up(codes, weights, size)
    return ValueCounts(levels, counts).where(counts > 0)


@per_batch
def coded(batch: Batch, field: Field) -> tuple[pl.Series, Array]:
    """Give a column as a dictionary, which may repeat values, and a code for each row."""
    column = batch.column(field)
    return encode(column.values) if column.codes is None else (column.values, column.codes)


@per_batch
def value_counts(batch: Batch, field: Field) -> ValueCounts:
    """Count a batch's values. Invalid cells count as missing."""
    column = batch.column(field)
    if column.codes is None and len(column) <= FEW:
        return count_values(column.values)
    values, codes = coded(batch, field)
    if column.codes is None:
        counts = count_codes(codes, len(values))
    else:
        values, merged = encode(values)
        counts = add_up(merged, uses(batch, field), len(values))
    return ValueCounts(values, counts).where(counts > 0)


@dataclass(frozen=True)
class Counts(Additive[ValueCounts]):
    """The count of every value of a column."""

    field: Field

    def fill(self, batch: Batch) -> ValueCounts:
        return value_counts(batch, self.field)


class BoundedCounts(ShortCircuit[ValueCounts], abstract=True):
    """A count for each of some values, or None once there are more than `most` of them."""

    most: int

    @abstractmethod
    def count(self, batch: Batch) -> ValueCounts | None:
        """Count the values of a batch."""

    def fill(self, batch: Batch) -> ValueCounts | None:
        return self._if_few(self.count(batch))

    def combine(self, first: ValueCounts, second: ValueCounts) -> ValueCounts | None:
        return self._if_few(first + second)

    def _if_few(self, counts: ValueCounts | None) -> ValueCounts | None:
        if counts is None or len(counts.counts) > self.most:
            return None
        if counts.values.dtype == pl.String and len(counts.counts) > ALWAYS_FEW:
            size = counts.values.str.len_bytes().to_numpy()
            return None if np.nansum(size, dtype=float) > MOST_BYTES else counts
        return counts


@dataclass(frozen=True)
class FewCounts(BoundedCounts):
    """The count of every value of a column, or None if it has more than `most` values."""

    field: Field
    most: int

    def count(self, batch: Batch) -> ValueCounts | None:
        column = batch.column(self.field)
        if column.codes is None and len(column) > self.most:
            # A look at the first rows spares counting a column of nearly unique values.
            first = column.values.head(min(2 * self.most, FEW)).n_unique()
            if (
                first > min(self.most, FEW * 3 // 4)
                and column.values.head(self.most * 3 // 2 + FEW).n_unique() > self.most
            ):
                return None
        return value_counts(batch, self.field)


def known_counts(field: Field) -> FewCounts:
    """Ask for a column's counts. They are None if its cardinality is too high to materialise."""
    return FewCounts(field, MOST_VALUES)
