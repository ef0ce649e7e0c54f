"""Facts about one key: its repeats and the sizes of its groups. Exact; the answers are small."""

from dataclasses import dataclass
from functools import reduce

import numpy as np
import polars as pl

from synthcheck.columns.coding import add_up, count_codes, encode_together
from synthcheck.columns.column import Array, Column
from synthcheck.columns.table import Batch, Field, Fields, per_batch
from synthcheck.summaries.base import Additive, Totals
from synthcheck.summaries.counts.values import ValueCounts, count_values, known_counts


@per_batch
def key_ids(batch: Batch, *keys: Fields) -> tuple[list[Array], int]:
    """Factorise comparable keys: give an id for each row, equal for equal keys, and a bound."""
    ids: list[Array] = []
    size = 1
    for fields in zip(*keys, strict=True):
        columns = [batch.column(field) for field in fields]
        levels, parts = encode_together([column.values for column in columns])
        parts = [column.spread(part) for column, part in zip(columns, parts, strict=True)]
        if ids:
            if size * len(levels) >= 2**62:
                ids, size = _renumber(ids)
            parts = [
                old.astype(np.int64) * len(levels) + new
                for old, new in zip(ids, parts, strict=True)
            ]
        ids, size = parts, size * max(len(levels), 1)
    return _renumber(ids) if size > 4 * sum(map(len, ids)) + 1 else (ids, size)


def _renumber(ids: list[Array]) -> tuple[list[Array], int]:
    levels, renumbered = encode_together([pl.Series(part, dtype=pl.Int64) for part in ids])
    return renumbered, max(len(levels), 1)


@per_batch
def is_blank(batch: Batch, key: Fields) -> Array:
    """Mark the rows in which the whole key is missing."""
    return reduce(np.logical_and, (batch.column(field).is_missing() for field in key))


def rows_by_id(batch: Batch, key: Fields, ids: Array, size: int) -> Array:
    """Count the rows with each id. A blank key counts 0."""
    weights = batch.weights(key[0].table)
    counts = count_codes(ids, size) if weights is None else add_up(ids, weights, size)
    if all(batch.column(field).values.has_nulls() for field in key):
        counts[ids[is_blank(batch, key)]] = 0
    return counts


def is_repeat(batch: Batch, key: Fields) -> Array:
    """Mark the rows whose key is present, and stands in an earlier row too."""
    columns = [batch.column(field) for field in key]
    repeats = np.zeros(len(columns[0]), bool)
    if any(map(_surely_unique, columns)):
        return repeats
    (ids,), size = key_ids(batch, key)
    rows = np.arange(len(ids))
    first = np.empty(size, np.int64)
    first[ids[::-1]] = rows[::-1]
    return np.asarray((first[ids] != rows) & ~is_blank(batch, key))


def _surely_unique(column: Column) -> bool:
    """Prove cheaply that no value repeats: the values rise, or their hashes all differ."""
    values = column.values
    if (
        column.codes is not None
        or values.has_nulls()
        or values.head(512).n_unique() < min(512, len(values))
    ):
        return False
    if values.dtype.is_integer() and values.dtype != pl.Int128:
        ordered = values.to_numpy()
        if (ordered[1:] > ordered[:-1]).all():
            return True
    else:
        ordered = values.hash().to_numpy()
    ordered = np.sort(ordered)
    return bool((ordered[1:] != ordered[:-1]).all())


@dataclass(frozen=True)
class KeyFaults(Totals):
    """The rows of a key, and how many of them are blank or repeat an earlier one."""

    rows: int
    blank: int
    repeats: int

    @property
    def distinct(self) -> int:
        """The number of different keys."""
        return self.rows - self.blank - self.repeats


@dataclass(frozen=True)
class ByKey:
    """A base for summaries and row tests that need all the rows of a key in one batch."""

    key: Fields

    @property
    def keys(self) -> tuple[Fields, ...]:
        return (self.key,)


class Uniqueness(ByKey, Additive[KeyFaults]):
    """Counts the blank and the repeated values of a key."""

    weighted = True

    def fill(self, batch: Batch) -> KeyFaults:
        blank, repeats = is_blank(batch, self.key), is_repeat(batch, self.key)
        marks = np.ones(len(blank), bool), blank, repeats
        return KeyFaults(*(batch.count(self.key[0].table, each) for each in marks))


class GroupSizes(ByKey, Additive[ValueCounts]):
    """How many keys occur in each number of rows. Blank keys are left out."""

    weighted = True

    def fill(self, batch: Batch) -> ValueCounts:
        (ids,), size = key_ids(batch, self.key)
        sizes = rows_by_id(batch, self.key, ids, size)
        return count_values(pl.Series(sizes[sizes > 0]))


async def group_sizes(field: Field) -> ValueCounts:
    """Give `GroupSizes` of one column, without a shuffle if its values are few enough to count."""
    counts = await known_counts(field)
    if counts is None:
        return await GroupSizes((field,))
    return count_values(pl.Series(counts.present().counts))
