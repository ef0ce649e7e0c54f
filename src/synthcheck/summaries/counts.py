"""How often each value occurs. Exact; it grows with the number of distinct values."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from synthcheck.sources.coding import FEW, add_up, count_codes, encode, encode_together, pick
from synthcheck.sources.column import Array
from synthcheck.sources.table import Batch, Field, per_batch
from synthcheck.sources.tagged import python_values
from synthcheck.summaries.base import Summary, both, shared
from synthcheck.summaries.census import uses


@dataclass(frozen=True, eq=False)
class ValueCounts:
    """Distinct values that occur, null included, and the number of rows that hold each."""

    values: pl.Series
    counts: Array

    @property
    def rows(self) -> int:
        """The number of rows counted."""
        return int(self.counts.sum())

    def where(self, mask: Array) -> "ValueCounts":
        """Keep the marked values."""
        return self if mask.all() else ValueCounts(pick(self.values, mask), self.counts[mask])

    def present(self) -> "ValueCounts":
        """Leave out the missing value."""
        return self.where(self.values.is_not_null().to_numpy()) if self.values.has_nulls() else self

    def to_dict(self) -> dict[Any, int]:
        """Give the counts by Python value, the most frequent first, and then by value."""
        order = self.values.arg_sort().to_numpy()
        order = order[np.argsort(-self.counts[order], kind="stable")]
        values = python_values(self.values.gather(order))
        return dict(zip(values, self.counts[order].tolist(), strict=True))

    def __add__(self, other: "ValueCounts") -> "ValueCounts":
        levels, codes = encode_together([self.values, other.values])
        counts = add_up(np.concatenate(codes), np.r_[self.counts, other.counts], len(levels))
        return ValueCounts(levels, counts).where(counts > 0)


def count_values(values: pl.Series) -> ValueCounts:
    """Count the values of a series."""
    if len(values) <= FEW and values.dtype == pl.String:
        table = values.rename("value").value_counts(sort=True)
        return ValueCounts(table.to_series(0), table.to_series(1).to_numpy().astype(np.int64))
    levels, codes = encode(values)
    counts = count_codes(codes, len(levels))
    return ValueCounts(levels, counts).where(counts > 0)


@per_batch
def coded(batch: Batch, field: Field) -> tuple[pl.Series, Array]:
    """Give a column as a dictionary, which may repeat values, and a code for each row."""
    column = batch.column(field)
    return encode(column.values) if column.codes is None else (column.values, column.codes)


@per_batch
def value_counts(batch: Batch, field: Field) -> ValueCounts:
    """Count a batch's values. Strays count as missing."""
    values, codes = coded(batch, field)
    if batch.column(field).codes is None:
        counts = count_codes(codes, len(values))
    else:
        values, merged = encode(values)
        counts = add_up(merged, uses(batch, field), len(values))
    return ValueCounts(values, counts).where(counts > 0)


class CountingSummary(Summary[ValueCounts]):
    """A summary whose answer is a count for each of some values."""

    def merge(self, first: ValueCounts, second: ValueCounts) -> ValueCounts:
        return first + second


@dataclass(frozen=True)
class Counts(CountingSummary):
    """The count of every value of a column."""

    field: Field

    def fill(self, batch: Batch) -> ValueCounts:
        return value_counts(batch, self.field)


@dataclass(frozen=True)
class FewCounts(Summary[ValueCounts | None]):
    """The count of every value of a column, or None if it has more than `most` values."""

    field: Field
    most: int

    def fill(self, batch: Batch) -> ValueCounts | None:
        column = batch.column(self.field)
        if column.codes is None and column.values.head(2 * self.most).n_unique() > self.most:
            return None
        return self._if_few(value_counts(batch, self.field))

    def merge(self, first: ValueCounts | None, second: ValueCounts | None) -> ValueCounts | None:
        return None if first is None or second is None else self._if_few(first + second)

    def is_final(self, state: ValueCounts | None) -> bool:
        return state is None

    def _if_few(self, counts: ValueCounts) -> ValueCounts | None:
        return counts if len(counts.counts) <= self.most else None


@dataclass(frozen=True, eq=False)
class Tally:
    """The values of two columns, with their counts on each side.

    An entry stands for `weight` values that share both counts, of which `values` holds one.
    """

    values: pl.Series
    real: Array
    synthetic: Array
    weight: Array

    @cached_property
    def real_rows(self) -> int:
        """The number of real rows counted."""
        return int(self.real @ self.weight)

    @cached_property
    def synthetic_rows(self) -> int:
        """The number of synthetic rows counted."""
        return int(self.synthetic @ self.weight)

    def where(self, mask: Array) -> "Tally":
        """Keep the marked entries."""
        if mask.all():
            return self
        values = pick(self.values, mask)
        return Tally(values, self.real[mask], self.synthetic[mask], self.weight[mask])

    def present(self) -> "Tally":
        """Leave out the missing value."""
        return self.where(self.values.is_not_null().to_numpy()) if self.values.has_nulls() else self

    def overlap(self) -> float:
        """Give one minus the total variation distance between the two sides."""
        n, m = self.real_rows, self.synthetic_rows
        common = np.minimum(self.real * float(m), self.synthetic * float(n)) @ self.weight
        return min(1.0, float(common) / (float(n) * m))

    def smoothed_shares(self) -> tuple[Array, Array]:
        """Give each side's shares, where a value that only the synthetic side has is very rare."""
        real = np.where(self.real > 0, self.real, 1e-6)
        return real / (real @ self.weight), self.synthetic / self.synthetic_rows


def side_by_side(real: ValueCounts, synthetic: ValueCounts) -> Tally:
    """Line up the counts of two sides."""
    levels, codes = encode_together([real.values, synthetic.values])
    counts = np.zeros((2, len(levels)), np.int64)
    counts[0, codes[0]], counts[1, codes[1]] = real.counts, synthetic.counts
    lined_up = Tally(levels, counts[0], counts[1], np.ones(len(levels), np.int64))
    return lined_up.where(counts[0] + counts[1] > 0)


@shared
async def tally(real: Field, synthetic: Field) -> Tally:
    """Count the values of two comparable columns."""
    return side_by_side(*await both(Counts(real), Counts(synthetic)))


async def known_counts(field: Field) -> ValueCounts | None:
    """Count a column's values, unless they are too many to hold."""
    return await Counts(field)
