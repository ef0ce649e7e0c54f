"""Blocking: a part of a large table, chosen so that a near copy lands in it with its original."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import polars as pl

from synthcheck.columns.column import Array, Column, finite_floats
from synthcheck.columns.table import Batch, Fields, per_batch
from synthcheck.summaries.rows.chosen import Choice
from synthcheck.summaries.rows.distinct import Rows
from synthcheck.summaries.rows.equality import (
    MIXER,
    canonical,
    canonical_cells,
    row_hashes,
    value_hashes,
)

BINS = 8
MOST_COLLISIONS = 1e-4
"""Columns join a key until no more than this share of the pairs of rows agree on it."""
HASHES = 2**64


@dataclass(frozen=True, eq=False)
class BlockKey:
    """Some columns, by position. One that has edges counts only by the bin that its value is in."""

    edges: dict[int, Array | None]

    def hashes(self, columns: Sequence[Column]) -> Array:
        """Hash each row, given the key's columns."""
        pairs = zip(columns, self.edges.values(), strict=True)
        return value_hashes([c if edges is None else _binned(c, edges) for c, edges in pairs])


def _binned(column: Column, edges: Array) -> Column:
    numbers, bins = finite_floats(column.values), np.zeros(len(column.values), np.uint8)
    for edge in edges:
        bins += numbers > edge
    return Column(pl.Series(np.arange(len(edges) + 1)), column.spread(bins))


def collision_rate(hashes: Array, owners: Array | None = None) -> float:
    """Give the share of the pairs of rows that have the same hash, and not the same owner."""
    if owners is not None:
        return collision_rate(hashes) - collision_rate(hashes * MIXER + owners.astype(np.uint64))
    counts = np.unique(hashes, return_counts=True)[1]
    return float(counts @ (counts - 1)) / max(len(hashes) * (len(hashes) - 1), 1)


def block_keys(sample: Rows, continuous: Sequence[bool]) -> tuple[BlockKey, ...]:
    """Give up to two keys with no column in common, so that one changed cell spoils only one."""
    columns = [Column(values) for values in sample.columns]
    edges = [
        _edges(c.values) if binned else None for c, binned in zip(columns, continuous, strict=True)
    ]

    def collisions(places: list[int]) -> float:
        return collision_rate(
            BlockKey({p: edges[p] for p in places}).hashes([columns[p] for p in places])
        )

    left = sorted(range(len(columns)), key=lambda place: collisions([place]))
    keys: list[list[int]] = []
    while left and len(keys) < 2:
        keys.append([left.pop(0)])
        while left and collisions(keys[-1]) > MOST_COLLISIONS:
            keys[-1].append(left.pop(0))
    fit = keys[:1] + [key for key in keys[1:] if collisions(key) <= 10 * MOST_COLLISIONS]
    return tuple(BlockKey({place: edges[place] for place in key}) for key in fit)


def _edges(values: pl.Series) -> Array:
    """Cut at quantiles, halfway between two values, so that a slight change seldom crosses one."""
    numbers = finite_floats(values)
    numbers = np.sort(numbers[~np.isnan(numbers)])
    levels = np.unique(numbers)
    if len(levels) < 2:
        return levels[:0]
    below = np.unique(levels[:-1].searchsorted(numbers[len(numbers) * np.arange(1, BINS) // BINS]))
    below = np.unique(below.clip(max=len(levels) - 2))
    return np.asarray(levels[below] / 2 + levels[below + 1] / 2)


@per_batch
def _key_hashes(batch: Batch, fields: Fields, key: BlockKey) -> Array:
    """Do `key.hashes`, with the work on unbinned columns shared among all keys."""
    return row_hashes(
        [
            canonical_cells(batch, fields[place])
            if edges is None
            else canonical(_binned(batch.column(fields[place]), edges))
            for place, edges in key.edges.items()
        ]
    )


@dataclass(frozen=True)
class Block(Choice):
    """Admits the rows for which the hash of any key lies from `low` to `high`."""

    by: tuple[BlockKey, ...]
    low: int
    high: int

    @classmethod
    def cover(cls, by: tuple[BlockKey, ...], count: int) -> list[Block]:
        """Give so many blocks that hold every row between them."""
        ends = [HASHES * part // count for part in range(count + 1)]
        return [cls(by, low, high - 1) for low, high in pairwise(ends)]

    def admits(self, hashes: Iterable[Array]) -> Array:
        """Mark the rows with these hashes of the keys that are in the block."""
        low, high = np.uint64(self.low), np.uint64(self.high)
        return np.asarray(np.logical_or.reduce([(low <= h) & (h <= high) for h in hashes]))

    def count_in(self, rows: Rows) -> int:
        """Count the distinct rows of a sample that are in the block."""
        hashes = (key.hashes([Column(rows.columns[p]) for p in key.edges]) for key in self.by)
        return int(self.admits(hashes).sum())

    def rank(self, batch: Batch, fields: Fields, size: int) -> tuple[Array, Array]:
        rows = np.flatnonzero(self.admits(_key_hashes(batch, fields, key) for key in self.by))
        return rows, np.zeros(len(rows))
