"""Which entities have all the rows of a real one. Exact but for 64-bit hashes; the answer is small.

It takes two shuffles. The first brings an entity's rows together and adds up their hashes, so that
neither their order nor the key counts. The second brings equal sums together.
"""

from dataclasses import dataclass, replace
from enum import IntEnum
from functools import partial

import numpy as np
import polars as pl

from synthcheck.columns.column import Array, Column, look_up
from synthcheck.columns.table import ABSENT, Batch, DerivedTable, Field, Fields, per_batch
from synthcheck.summaries.base import Additive
from synthcheck.summaries.keys.totals import Subtotals, sums_by_id, total_by_id
from synthcheck.summaries.keys.uniqueness import key_ids, rows_by_id
from synthcheck.summaries.rows.equality import MIXER, row_hashes, scrambled
from synthcheck.summaries.rows.matches import REAL, SYNTHETIC, coarsened
from synthcheck.summaries.rows.predicates import RowTest

LENGTH_CLASSES = 12
"""Histories are classed by their rows: 1, 2 to 3, 4 to 7 and so on. The last class has no end."""
DIGEST, TIMING, LENGTH, KEY = range(4)
"""The positions of the columns of `Histories`."""


class Timing(IntEnum):
    """What the times of two histories must have in common.

    `UNMEASURED` is `SHIFTED` without the other numbers, so that no noise on those hides a copy.
    """

    SAME = 0
    SHIFTED = 1
    ANY = 2
    UNMEASURED = 3


@dataclass(frozen=True)
class Records:
    """A table's key, its times and its other values, of which the `labels` are no numbers."""

    key: Fields
    times: Fields
    values: Fields
    labels: Fields

    def compared(self, timing: Timing) -> Fields:
        """Give the values that must be equal."""
        return self.labels if timing == Timing.UNMEASURED else self.values

    @property
    def fields(self) -> Fields:
        """All of them."""
        return (*self.key, *self.times, *self.values)


class Histories(DerivedTable):
    """A row for each entity and timing: a digest of its rows, their number, and its key.

    With a `parent`, the digest includes the parent's row. Rows with a blank key are left out, and
    so are children without a parent and parents without children.
    """

    def __init__(self, rows: Records, parent: Records | None = None) -> None:
        self.rows, self.parent = rows, parent
        self.key = (parent or rows).key
        self.timings = [Timing.SAME]
        if rows.times:
            self.timings += [Timing.SHIFTED, Timing.ANY] if rows.values else [Timing.SHIFTED]
        if (rows.times or rows.labels) and rows.labels != rows.values:
            self.timings.append(Timing.UNMEASURED)
        key, inputs = rows.key, rows.fields
        self.subtotals = None
        if not rows.times:  # No row's hash then depends on another row.
            terms = [partial(_hashes, records=rows, timing=each, times=[]) for each in self.timings]
            self.subtotals = Subtotals(rows.key, rows.values, terms)
            key, inputs = self.subtotals.key, self.subtotals.fields()
        super().__init__(
            ["digest", "timing", "length", *(field.name for field in self.key)],
            (parent.key, key) if parent else (key,),
            (*parent.fields, *inputs) if parent else inputs,
        )

    def column(self, batch: Batch, position: int) -> Column:
        digests, lengths, examples = _entities(batch, self)
        if position == DIGEST:
            return Column(pl.Series(digests.view(np.int64)))
        if position == TIMING:
            return Column(pl.Series(np.repeat(np.array(self.timings, np.int8), len(lengths))))
        if position == LENGTH:
            return Column(pl.Series(np.tile(lengths, len(self.timings))))
        return batch.column(self.keys[0][position - KEY]).take(np.tile(examples, len(self.timings)))


@per_batch
def _entities(batch: Batch, table: Histories) -> tuple[Array, Array, Array]:
    """Give the digests timing by timing, and each entity's length and a row that has its key."""
    ids, size = key_ids(batch, *table.keys)
    if table.subtotals:
        lengths = total_by_id(batch, table.subtotals.rows, ids[-1], size)
    else:
        lengths = rows_by_id(batch, table.rows.key, ids[-1], size).astype(np.int64)
    examples = np.full(size, -1)
    examples[ids[0]] = np.arange(len(ids[0]))
    kept = np.flatnonzero((lengths > 0) & (examples >= 0))
    digests = []
    for place, timing in enumerate(table.timings):
        if table.subtotals:
            sums = total_by_id(batch, table.subtotals.sums[place], ids[-1], size)
        else:
            times = [batch.column(field) for field in table.rows.times if timing != Timing.ANY]
            if timing in (Timing.SHIFTED, Timing.UNMEASURED):
                times = [_since_first(column, ids[-1], size) for column in times]
            sums = sums_by_id(ids[-1], _hashes(batch, table.rows, timing, times), size)
        sums += np.uint64(timing)
        if table.parent:  # Its dates may have moved with those of its children.
            dates = [batch.column(field) for field in table.parent.times if timing == Timing.SAME]
            np.add.at(sums, ids[0], _hashes(batch, table.parent, timing, dates) * MIXER)
        digests.append(sums[kept])
    return np.concatenate(digests), lengths[kept], examples[kept]


def _hashes(batch: Batch, records: Records, timing: Timing, times: list[Column]) -> Array:
    """Hash each row's values with these times, so that the hashes can be added up."""
    hashes = _value_hashes(batch, records.key, records.compared(timing))
    return scrambled(hashes + row_hashes(list(map(coarsened, times))) * MIXER if times else hashes)


@per_batch
def _value_hashes(batch: Batch, key: Fields, values: Fields) -> Array:
    if not values:
        return np.zeros(len(batch.column(key[0])), np.uint64)
    return row_hashes([coarsened(batch.column(field)) for field in values])


def _since_first(column: Column, ids: Array, size: int) -> Column:
    """Count each entity's times from its earliest."""
    times = replace(column, values=column.values.to_physical()).flat()
    times = times.cast(pl.Float64 if times.dtype.is_float() else pl.Int64, strict=False)
    present = times.is_not_null().to_numpy()
    known = times.drop_nulls().to_numpy()
    first = np.full(size, known.max(initial=0))
    np.minimum.at(first, ids[present], known)
    return Column(times - pl.Series(look_up(first, ids)))


@dataclass(frozen=True)
class SameHistory:
    """The histories of the real data, the synthetic data, and a holdout if any."""

    sides: tuple[Fields, ...]

    @classmethod
    def of(cls, tables: list[Histories]) -> SameHistory:
        """Compare these tables."""
        return cls(tuple(table.fields() for table in tables))

    @property
    def keys(self) -> tuple[Fields, ...]:
        """The digests."""
        return tuple((side[DIGEST],) for side in self.sides)

    def cells(self, batch: Batch, side: int, position: int) -> Array:
        """Give a side's timings or lengths."""
        return batch.column(self.sides[side][position]).flat().to_numpy().astype(np.int64)

    def holders(self, batch: Batch, side: int) -> Array:
        """Count, for each history of a side, the other real entities that have it."""
        ids, size = key_ids(batch, *self.keys)
        return np.asarray(np.bincount(ids[REAL], minlength=size)[ids[side]] - (side == REAL))


class Tally(IntEnum):
    """What `HistoryMatches` counts. A match is a history that just one other real entity has.

    One that several have is common, and a generator that makes it too often has copied nobody.
    """

    ENTITIES = 0
    ROWS = 1
    MATCHES = 2
    MATCHED_ROWS = 3
    DISTINCT_MATCHES = 4
    UNMATCHED = 5


def length_class(lengths: Array) -> Array:
    """Give the class of each number of rows."""
    return np.asarray(np.minimum(np.frexp(lengths)[1] - 1, LENGTH_CLASSES - 1))


@dataclass(frozen=True)
class HistoryMatches(Additive[Array]):
    """Counts, in an array by timing, side, `Tally` and class of length."""

    rule: SameHistory

    @property
    def keys(self) -> tuple[Fields, ...]:
        return self.rule.keys

    def fill(self, batch: Batch) -> Array:
        rule, shape = self.rule, (len(Timing), LENGTH_CLASSES)
        counts = np.zeros((len(Timing), len(rule.sides), len(Tally), LENGTH_CLASSES), np.int64)
        for side, ids in enumerate(key_ids(batch, *self.keys)[0]):
            lengths, holders = rule.cells(batch, side, LENGTH), rule.holders(batch, side)
            cells = rule.cells(batch, side, TIMING) * LENGTH_CLASSES + length_class(lengths)
            matches, distinct = holders == 1, np.zeros(len(ids))
            distinct[np.flatnonzero(matches)[np.unique(ids[matches], return_index=True)[1]]] = 1
            weights = None, lengths, matches, matches * lengths, distinct, holders == 0
            for tally, weight in zip(Tally, weights, strict=True):
                counts[:, side, tally] = np.bincount(cells, weight, np.prod(shape)).reshape(shape)
        return counts


class CopiedKeys(DerivedTable):
    """The keys of the synthetic entities of at least `fewest` rows that match at one timing."""

    def __init__(self, rule: SameHistory, timing: Timing, fewest: int) -> None:
        self._rule, self._timing, self._fewest = SameHistory(rule.sides[:2]), timing, fewest
        own = rule.sides[SYNTHETIC]
        super().__init__([field.name for field in own[KEY:]], self._rule.keys, own)

    def column(self, batch: Batch, position: int) -> Column:
        rule = self._rule
        copied = rule.holders(batch, SYNTHETIC) == 1
        copied &= rule.cells(batch, SYNTHETIC, TIMING) == self._timing
        copied &= rule.cells(batch, SYNTHETIC, LENGTH) >= self._fewest
        return batch.column(self.inputs[KEY + position]).take(np.flatnonzero(copied))


@dataclass(frozen=True)
class HasKeyIn(RowTest):
    """The row's key is among those of another table. It is a copy, so no cell is shown."""

    listed: Fields
    key: Fields
    splits = True

    @property
    def shown(self) -> tuple[Field]:
        return (self.key[0].table.field(ABSENT),)

    @property
    def keys(self) -> tuple[Fields, ...]:
        return self.listed, self.key

    def fails(self, batch: Batch) -> Array:
        (listed, own), size = key_ids(batch, *self.keys)
        return look_up(np.bincount(listed, minlength=size) > 0, own)
