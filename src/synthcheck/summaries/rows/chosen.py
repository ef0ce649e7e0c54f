"""Distinct rows chosen by their values alone, so that order, batches and container do not matter.

Unlike a random sample, the same choice on two tables picks a row's copy along with the row.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from synthcheck.columns.coding import add_up, run_bounds
from synthcheck.columns.column import Array, Column
from synthcheck.columns.table import ABSENT, Batch, Fields, per_batch
from synthcheck.summaries.base import Summary
from synthcheck.summaries.rows.distinct import Rows, stacked
from synthcheck.summaries.rows.equality import canonical_cells, row_hashes, value_hashes
from synthcheck.summaries.rows.owners import lowest_owners, owner_hashes
from synthcheck.summaries.rows.predicates import RowTest
from synthcheck.summaries.rows.violations import failing


@dataclass(frozen=True, eq=False)
class Ranked(Rows):
    """Distinct rows in the order of their `ranks`, and then of their hashes."""

    ranks: Array

    @cached_property
    def cell_hashes(self) -> Array:
        """A line of hashes for each column."""
        return np.array([value_hashes([Column(values)]) for values in self.columns])


class Choice:
    """Which rows to keep. This one admits all, and ranks them equal so that their hashes decide."""

    @property
    def keys(self) -> tuple[Fields, ...]:
        """The keys to partition by, as in `Summary.keys`."""
        return ()

    def rank(self, batch: Batch, fields: Fields, size: int) -> tuple[Array, Array]:
        """Give the positions of the rows admitted, and their ranks. The lowest are kept."""
        rows = len(batch.column(fields[0]))
        return np.arange(rows), np.zeros(rows)


ANY_ROWS = Choice()


@dataclass(frozen=True)
class Failing(Choice):
    """Admits the rows that fail a test."""

    test: RowTest

    @property
    def keys(self) -> tuple[Fields, ...]:
        return self.test.keys

    def rank(self, batch: Batch, fields: Fields, size: int) -> tuple[Array, Array]:
        rows = failing(batch, self.test)
        return rows, np.zeros(len(rows))


@dataclass(frozen=True)
class ChosenRows(Summary[Ranked]):
    """The first `size` distinct rows that a choice admits, each with its count in the table.

    With the `key` of their entities, they come with their owners. It plays no part in the choice.
    """

    fields: Fields
    size: int
    choice: Choice = ANY_ROWS
    key: Fields = ()

    @property
    def keys(self) -> tuple[Fields, ...]:
        return self.choice.keys

    @property
    def weighted(self) -> bool:
        return isinstance(self.choice, Failing) and self.choice.test.weighted

    def fill(self, batch: Batch) -> Ranked:
        rows, ranks = self.choice.rank(batch, self.fields, self.size)
        columns = [batch.column(field) for field in self.fields]
        if len(rows) > len(columns[0]) // 4 or batch.knows(_all_hashes, self.fields):
            hashes = _all_hashes(batch, self.fields)[rows]
        else:
            hashes = value_hashes([column.take(rows) for column in columns])
        if not ranks.any():
            kept = lowest(hashes, self.size)
            rows, ranks, hashes = rows[kept], ranks[kept], hashes[kept]
        owners = owner_hashes(batch, self.key)[rows, None] if self.key else None
        weights = batch.weights(self.fields[0].table)
        counts = np.ones(len(rows)) if weights is None else weights[rows]
        return self._first(columns, rows, hashes, counts, ranks, owners)

    def merge(self, first: Ranked, second: Ranked) -> Ranked:
        columns, rows = stacked(first.columns, second.columns), np.arange(len(first) + len(second))
        hashes, counts = np.r_[first.hashes, second.hashes], np.r_[first.counts, second.counts]
        ranks = np.r_[first.ranks, second.ranks]
        return self._first(columns, rows, hashes, counts, ranks, _stacked_owners([first, second]))

    def _first(
        self,
        columns: list[Column],
        rows: Array,
        hashes: Array,
        counts: Array,
        ranks: Array,
        owners: Array | None,
    ) -> Ranked:
        order = np.lexsort((hashes, ranks)) if ranks.any() else hashes.argsort()
        opens = run_bounds(hashes[order])[:-1]
        totals = add_up(opens.cumsum() - 1, counts[order], 0)[: self.size]
        kept = order[opens][: self.size]
        cells = [column.take(rows[kept]).flat() for column in columns]
        if owners is not None:
            groups = (opens.cumsum() - 1).repeat(owners.shape[1])
            owners = lowest_owners(groups, owners[order].ravel(), len(kept))
        return Ranked(cells, hashes[kept], totals, ranks[kept], owners=owners)


def _stacked_owners(parts: Sequence[Rows]) -> Array | None:
    known = [part.owners for part in parts if part.owners is not None]
    return np.concatenate(known) if known else None


def lowest(values: Array, size: int) -> Array:
    """Give positions that include all those of the `size` lowest different values."""
    count = 2 * size
    while count < len(values):
        rows = np.flatnonzero(values <= np.partition(values, count)[count])
        if np.count_nonzero(np.diff(np.sort(values[rows]))) >= size:
            return rows
        count *= 8
    return np.arange(len(values))


@per_batch
def _all_hashes(batch: Batch, fields: Fields) -> Array:
    return row_hashes([canonical_cells(batch, field) for field in fields])


def united(*parts: Rows) -> Rows:
    """Put together several choices from one table."""
    hashes, kept = np.unique(np.concatenate([part.hashes for part in parts]), return_index=True)
    columns = [
        pl.concat(cells).gather(kept) for cells in zip(*(p.columns for p in parts), strict=True)
    ]
    counts, owners = np.concatenate([part.counts for part in parts]), _stacked_owners(parts)
    return Rows(columns, hashes, counts[kept], owners=None if owners is None else owners[kept])


@dataclass(frozen=True, eq=False)
class IsOneOf(RowTest):
    """The row has one of these hashes. It may be close to a real row, so no cell is shown."""

    fields: Fields
    hashes: Array

    @property
    def shown(self) -> Fields:
        return (self.fields[0].table.field(ABSENT),)

    def fails(self, batch: Batch) -> Array:
        return np.isin(_all_hashes(batch, self.fields), self.hashes)
