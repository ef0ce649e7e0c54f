"""Facts about keys: repeats, orphans and children. Exact; the answers are small."""

from dataclasses import dataclass, replace
from functools import reduce

import numpy as np
import polars as pl

from synthcheck.sources.coding import count_codes, encode_together
from synthcheck.sources.column import Array, Column, look_up
from synthcheck.sources.table import Batch, DerivedTable, Key, per_batch
from synthcheck.summaries.base import Summary
from synthcheck.summaries.counts import CountingSummary, ValueCounts, coded, count_values


@per_batch
def key_ids(batch: Batch, *keys: Key) -> tuple[list[Array], int]:
    """Number the rows of several comparable keys alike, and give a bound on those numbers."""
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
def is_blank(batch: Batch, key: Key) -> Array:
    """Mark the rows in which the whole key is missing."""
    return reduce(np.logical_and, (batch.column(field).is_missing() for field in key))


def _rows_by_id(batch: Batch, key: Key, ids: Array, size: int) -> Array:
    """Count the rows of each key, and none for the blank one."""
    counts = count_codes(ids, size)
    if all(batch.column(field).values.has_nulls() for field in key):
        counts[ids[is_blank(batch, key)]] = 0
    return counts


def is_repeat(batch: Batch, key: Key) -> Array:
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
class KeyFaults:
    """The rows of a key, and how many of them are blank or repeat an earlier one."""

    rows: int
    blank: int
    repeats: int

    @property
    def distinct(self) -> int:
        """The number of different keys."""
        return self.rows - self.blank - self.repeats


@dataclass(frozen=True)
class Uniqueness(Summary[KeyFaults]):
    """Counts the faults of a key."""

    key: Key

    @property
    def keys(self) -> tuple[Key, ...]:
        return (self.key,)

    def fill(self, batch: Batch) -> KeyFaults:
        blank, repeats = is_blank(batch, self.key), is_repeat(batch, self.key)
        return KeyFaults(len(blank), int(np.count_nonzero(blank)), int(np.count_nonzero(repeats)))

    def merge(self, first: KeyFaults, second: KeyFaults) -> KeyFaults:
        return KeyFaults(
            first.rows + second.rows, first.blank + second.blank, first.repeats + second.repeats
        )


@dataclass(frozen=True)
class Link:
    """A foreign key and the parent key that it refers to, on one side. Blank keys match nothing."""

    parent: Key
    child: Key

    def parents_of_children(self, batch: Batch) -> Array:
        """Count, for each child row, the parent rows that have its key."""
        return self._matches(batch, 0)

    def children_of_parents(self, batch: Batch) -> Array:
        """Count, for each parent row, the child rows that have its key."""
        return self._matches(batch, 1)

    def _matches(self, batch: Batch, counted: int) -> Array:
        ids, size = key_ids(batch, self.parent, self.child)
        counts = _rows_by_id(batch, (self.parent, self.child)[counted], ids[counted], size)
        return look_up(counts, ids[1 - counted])


@dataclass(frozen=True)
class References:
    """The rows of a foreign key: all, those that are blank, and those that name no parent."""

    rows: int
    blank: int
    orphans: int


@dataclass(frozen=True)
class Referencing(Summary[References]):
    """Counts the orphans of a link."""

    link: Link

    @property
    def keys(self) -> tuple[Key, ...]:
        return self.link.parent, self.link.child

    @property
    def splits(self) -> bool:
        return True

    def fill(self, batch: Batch) -> References:
        parents = self.link.parents_of_children(batch)
        blank = int(np.count_nonzero(is_blank(batch, self.link.child)))
        return References(
            len(parents), blank, len(parents) - int(np.count_nonzero(parents)) - blank
        )

    def merge(self, first: References, second: References) -> References:
        return References(
            first.rows + second.rows, first.blank + second.blank, first.orphans + second.orphans
        )


@dataclass(frozen=True)
class Children(CountingSummary):
    """How many parents have each number of children."""

    link: Link

    @property
    def keys(self) -> tuple[Key, ...]:
        return self.link.parent, self.link.child

    def fill(self, batch: Batch) -> ValueCounts:
        return count_values(pl.Series(self.link.children_of_parents(batch)))


@dataclass(frozen=True)
class GroupSizes(CountingSummary):
    """How many keys occur in each number of rows. Blank keys are left out."""

    key: Key

    @property
    def keys(self) -> tuple[Key, ...]:
        return (self.key,)

    def fill(self, batch: Batch) -> ValueCounts:
        (ids,), size = key_ids(batch, self.key)
        sizes = _rows_by_id(batch, self.key, ids, size)
        return count_values(pl.Series(sizes[sizes > 0]))


class Joined(DerivedTable):
    """Each child row beside its parent. A child with no parent, or with several, is left out."""

    splits = True

    def __init__(self, link: Link, inputs: Key, from_parent: int) -> None:
        """Join the `inputs`, of which the first `from_parent` are the parent's."""
        super().__init__([field.name for field in inputs], (link.parent, link.child), inputs)
        self._link = link
        self._from_parent = from_parent

    def needs(self, position: int) -> Key:
        return (self.inputs[position],)

    def column(self, batch: Batch, position: int) -> Column:
        rows = _joined_rows(batch, self._link)[position >= self._from_parent]
        column = batch.column(self.inputs[position])
        if column.kind == "text":  # Codes are cheaper to repeat than text.
            column = Column(*coded(batch, self.inputs[position]))
        if column.codes is None:  # The rows serve as codes, so nothing is copied.
            return replace(column, codes=rows, floats=None)
        return column.take(rows)


@per_batch
def _joined_rows(batch: Batch, link: Link) -> tuple[Array, Array]:
    (parent_ids, child_ids), size = key_ids(batch, link.parent, link.child)
    children = np.flatnonzero(link.parents_of_children(batch) == 1)
    row_of = np.zeros(size, np.int64)
    row_of[parent_ids] = np.arange(len(parent_ids))
    return row_of[child_ids[children]], children
