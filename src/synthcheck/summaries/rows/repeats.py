"""How often rows or values repeat. Rows with the same 64-bit hash are taken to be equal."""

import math
from dataclasses import dataclass

import numpy as np
import polars as pl

from synthcheck.columns.coding import is_sorted, run_bounds
from synthcheck.columns.column import Array, Column
from synthcheck.columns.table import Batch, DerivedTable, Field, Fields, per_batch
from synthcheck.summaries.base import Additive, shared
from synthcheck.summaries.counts.values import ValueCounts, count_values
from synthcheck.summaries.rows.equality import row_hashes


class _Hashed(DerivedTable):
    """The distinct hashes of each batch's rows, and how many of its rows have each.

    Only these are shuffled. Pooling first keeps a row that fills a table from filling one bucket.
    """

    def __init__(self, fields: Fields, skip_missing: bool) -> None:
        super().__init__(["hash", "rows"], (), fields)
        self._skip_missing = skip_missing

    def column(self, batch: Batch, position: int) -> Column:
        return Column(pl.Series(_pooled(batch, self.inputs, self._skip_missing)[position]))


@per_batch
def _pooled(batch: Batch, fields: Fields, skip_missing: bool) -> tuple[Array, Array]:
    columns = [batch.column(field) for field in fields]
    hashes, first = row_hashes(columns), columns[0]
    if skip_missing and first.values.has_nulls():
        hashes = hashes[first.spread(first.values.is_not_null().to_numpy())]
    hashes.sort()
    bounds = run_bounds(hashes).nonzero()[0]
    return hashes[bounds[:-1]], np.diff(bounds).astype(np.uint32)


@dataclass(frozen=True)
class Multiplicities(Additive[ValueCounts]):
    """How many hashes occur in each number of rows, given the columns of a `_Hashed` table."""

    hashes: Field
    rows: Field

    @property
    def keys(self) -> tuple[Fields, ...]:
        return ((self.hashes,),)

    def fill(self, batch: Batch) -> ValueCounts:
        hashes, rows = (batch.column(f).flat().to_numpy() for f in (self.hashes, self.rows))
        if not is_sorted(hashes):
            order = hashes.argsort()
            hashes, rows = hashes[order], rows[order]
        opens = run_bounds(hashes)[:-1]
        if not opens.all():
            rows = np.add.reduceat(rows, opens.nonzero()[0], dtype=np.int64)
        return count_values(pl.Series(rows, dtype=pl.Int64))


@dataclass(frozen=True)
class Spectrum:
    """A frequency spectrum: for each number of rows, how many different things occur that often."""

    things: dict[int, int]

    @property
    def rows(self) -> int:
        """The number of rows counted."""
        return sum(times * things for times, things in self.things.items())

    @property
    def distinct(self) -> int:
        """The number of different things."""
        return sum(self.things.values())

    @property
    def commonest(self) -> int:
        """The rows of the most frequent thing."""
        return max(self.things, default=0)

    def rarefied(self, size: int) -> tuple[float, float]:
        """Give how many things so many of the rows hold on average, and how many just once."""
        rows = self.rows
        if size >= rows:
            return self.distinct, self.things.get(1, 0)
        ways, distinct, single = log_choose(rows, size), 0.0, 0.0
        for times, things in self.things.items():
            distinct -= things * math.expm1(log_choose(rows - times, size) - ways)
            single += things * times * math.exp(log_choose(rows - times, size - 1) - ways)
        return min(distinct, size), min(single, size)

    def distinct_in(self, size: int) -> float:
        """Predict the things in a fresh sample. Beyond our size it is Chao's lower bound."""
        rows, single = self.rows, self.things.get(1, 0)
        if size <= rows or not single:
            return self.rarefied(size)[0]
        unseen = single**2 / (2 * (self.things.get(2, 0) + 1))
        return self.distinct - unseen * math.expm1(-(size - rows) * single / (rows * unseen))


def log_choose(n: float, k: float) -> float:
    """Give the logarithm of the number of ways to choose k of n."""
    if not 0 <= k <= n:
        return -math.inf
    return math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)


@shared
async def _spectrum(fields: Fields, skip_missing: bool) -> Spectrum:
    counts = await Multiplicities(*_Hashed(fields, skip_missing).fields())
    return Spectrum(counts.to_dict())


async def row_spectrum(fields: Fields) -> Spectrum:
    """Count the repeats of rows. A missing or invalid cell equals any other."""
    return await _spectrum(fields, False)


async def value_spectrum(field: Field) -> Spectrum:
    """Count the repeats of the values that are present."""
    return await _spectrum((field,), True)
