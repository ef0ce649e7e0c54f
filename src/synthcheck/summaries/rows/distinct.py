"""The distinct rows of a table, held in memory: all of them, or a repeatable sample."""

from dataclasses import KW_ONLY, dataclass

import numpy as np
import polars as pl

from synthcheck.columns.coding import add_up, run_bounds
from synthcheck.columns.column import Array, Column
from synthcheck.columns.table import Batch, Fields, MemoryTable
from synthcheck.errors import InputError
from synthcheck.summaries.base import Summary
from synthcheck.summaries.counts.nulls import height
from synthcheck.summaries.rows.equality import row_hashes
from synthcheck.summaries.rows.owners import numbered

MOST_CELLS = 50_000_000
"""The size up to which a table that comes in batches is gathered in memory."""


@dataclass(frozen=True, eq=False)
class Rows:
    """Distinct rows in the order of their 64-bit hashes, and how often each occurs.

    Where rows belong to entities, `owners` has a line for each, as `owners.lowest_owners` gives.
    """

    columns: list[pl.Series]
    hashes: Array
    counts: Array
    _: KW_ONLY
    owners: Array | None = None

    def __len__(self) -> int:
        return len(self.counts)

    @property
    def first_owners(self) -> Array:
        """A number for each row, equal for those of one entity. A shared row goes to just one."""
        return np.arange(len(self)) if self.owners is None else numbered(self.owners[:, 0])

    def slice(self, start: int, length: int) -> Rows:
        """Give some consecutive rows."""
        part = slice(start, start + length)
        owners = None if self.owners is None else self.owners[part]
        return Rows(
            [c[part] for c in self.columns], self.hashes[part], self.counts[part], owners=owners
        )


def stacked(first: list[pl.Series], second: list[pl.Series]) -> list[Column]:
    """Put the rows of two batches one after the other."""
    return [Column(pl.concat(pair)) for pair in zip(first, second, strict=True)]


def distinct(columns: list[Column], counts: Array | None = None, most: int | None = None) -> Rows:
    """Pool equal rows, and keep the `most` with the lowest hashes. Invalid cells are null."""
    hashes = row_hashes(columns)
    order = hashes.argsort()
    hashes = hashes[order]
    opens = run_bounds(hashes)[:-1]
    weights = np.ones(len(order)) if counts is None else counts[order]
    totals, kept = add_up(opens.cumsum() - 1, weights, 0), order[opens][:most]
    return Rows([c.take(kept).flat() for c in columns], hashes[opens][:most], totals[:most])


@dataclass(frozen=True)
class DistinctRows(Summary[Rows]):
    """A table's distinct rows. With `most`, a sample of them that ignores how often each occurs."""

    key: Fields
    most: int | None = None

    def fill(self, batch: Batch) -> Rows:
        return distinct([batch.column(field) for field in self.key], most=self.most)

    def merge(self, first: Rows, second: Rows) -> Rows:
        columns = stacked(first.columns, second.columns)
        return distinct(columns, np.r_[first.counts, second.counts], self.most)


async def require_room(key: Fields) -> None:
    """Stop a metric that would gather too large a table."""
    table = key[0].table
    if not isinstance(table, MemoryTable) and (rows := await height(table)) * len(key) > MOST_CELLS:
        raise InputError(
            f"This metric holds its tables in memory, and {table.label} is too large for that: "
            f"{rows:,} rows of {len(key):,} columns, where the limit is {MOST_CELLS:,} cells. Load "
            "it into a data frame yourself, or use evaluate, whose privacy checks take any size."
        )


async def all_rows(key: Fields) -> Rows:
    """Hold a whole table, for a metric that cannot do without."""
    await require_room(key)
    return await DistinctRows(key)
