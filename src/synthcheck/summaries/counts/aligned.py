"""Real and synthetic value counts, aligned by value. Exact, and small even at high cardinality."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from synthcheck.columns.coding import add_up, count_codes, encode_together, pick
from synthcheck.columns.column import Array
from synthcheck.columns.table import Batch, Field, Fields
from synthcheck.summaries.base import Summary, gather, shared
from synthcheck.summaries.counts.values import ValueCounts, known_counts
from synthcheck.summaries.keys.uniqueness import key_ids


@dataclass(frozen=True, eq=False)
class AlignedCounts:
    """The values of two columns, with their counts on each side.

    Values with the same two counts may be pooled: `weight` says how many, and `values` holds one.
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

    def where(self, mask: Array) -> AlignedCounts:
        """Keep the marked entries."""
        if mask.all():
            return self
        values = pick(self.values, mask)
        return AlignedCounts(values, self.real[mask], self.synthetic[mask], self.weight[mask])

    def present(self) -> AlignedCounts:
        """Leave out the missing value."""
        return self.where(self.values.is_not_null().to_numpy()) if self.values.has_nulls() else self

    @cached_property
    def _overlap(self) -> float:
        n, m = self.real_rows, self.synthetic_rows
        fewer_real = (
            self.real * float(m) <= self.synthetic * float(n)
            if n != m
            else self.real <= self.synthetic
        )
        weight = self.weight * fewer_real
        real, synthetic = int(self.real @ weight), m - int(self.synthetic @ weight)
        return (real * m + synthetic * n) / (n * m)

    def overlap(self) -> float:
        """Give one minus the total variation distance between the two sides."""
        return self._overlap

    def smoothed_shares(self) -> tuple[Array, Array]:
        """Give each side's shares, where a value that only the synthetic side has is very rare."""
        real = np.where(self.real > 0, self.real, 1e-6)
        return real / (real @ self.weight), self.synthetic / self.synthetic_rows


def side_by_side(real: ValueCounts, synthetic: ValueCounts) -> AlignedCounts:
    """Align the counts of two sides, sorted by value."""
    levels, codes = encode_together([real.values, synthetic.values])
    counts = np.zeros((2, len(levels)), np.int64)
    counts[0, codes[0]], counts[1, codes[1]] = real.counts, synthetic.counts
    order = levels.arg_sort().to_numpy()
    order = order[(counts[0] + counts[1])[order] > 0]
    return AlignedCounts(
        levels[order], counts[0, order], counts[1, order], np.ones(len(order), np.int64)
    )


def pooled(
    real: Array, synthetic: Array, weight: Array, apart: Array | None = None
) -> tuple[Array, Array]:
    """Pool entries that share both counts. Give one entry of each pool, and the pools' weights.

    Among n rows there are at most about n ** (2/3) different pairs of counts.
    """
    pair = real * (int(synthetic.max(initial=0)) + 1) + synthetic
    levels, (pools,) = encode_together([pl.Series(pair if apart is None else 2 * pair + apart)])
    example = np.full(len(levels), -1)
    example[pools] = np.arange(len(pools))
    weights = add_up(pools, weight, len(levels))
    kept = np.flatnonzero(example >= 0)
    kept = kept[pair[example[kept]] > 0]
    return example[kept], weights[kept]


class PoolingSummary(Summary[AlignedCounts], abstract=True):
    """Aligned counts from batches that share no value, pooled to keep the state small."""

    def merge(self, first: AlignedCounts, second: AlignedCounts) -> AlignedCounts:
        values = pl.concat([first.values, second.values], how="vertical")
        real, synthetic = np.r_[first.real, second.real], np.r_[first.synthetic, second.synthetic]
        missing = values.is_null().to_numpy()
        kept, weight = pooled(real, synthetic, np.r_[first.weight, second.weight], missing)
        return AlignedCounts(values.gather(kept), real[kept], synthetic[kept], weight)


@dataclass(frozen=True)
class PooledCounts(PoolingSummary):
    """The aligned counts of two high-cardinality columns."""

    real: Field
    synthetic: Field

    @property
    def keys(self) -> tuple[Fields, ...]:
        return (self.real,), (self.synthetic,)

    def fill(self, batch: Batch) -> AlignedCounts:
        ids, size = key_ids(batch, *self.keys)
        columns = [batch.column(field) for field in (self.real, self.synthetic)]
        real, synthetic = (count_codes(side, size) for side in ids)
        missing, row_of = np.zeros(size, bool), np.zeros(size, np.int64)
        every = np.concatenate(ids)
        missing[every[np.concatenate([column.is_missing() for column in columns])]] = True
        row_of[every] = np.arange(len(every))
        kept, weight = pooled(real, synthetic, np.ones(size, np.int64), missing)
        values = pl.concat([column.flat() for column in columns]).gather(row_of[kept])
        return AlignedCounts(values, real[kept], synthetic[kept], weight)


@shared
async def materialised_counts(real: Field, synthetic: Field) -> AlignedCounts | None:
    """Give aligned counts with an entry for every value, or None at high cardinality."""
    ours, theirs = await gather(map(known_counts, (real, synthetic)))
    return None if ours is None or theirs is None else side_by_side(ours, theirs)


async def aligned_counts(real: Field, synthetic: Field) -> AlignedCounts:
    """Count the values of two comparable columns."""
    return await materialised_counts(real, synthetic) or await PooledCounts(real, synthetic)
