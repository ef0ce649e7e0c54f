"""What the groups of one column tell about another: its value, or its bounds."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from synthcheck.columns.coding import add_up, positions
from synthcheck.columns.column import BLOCK, Array, Column
from synthcheck.columns.table import Batch, Field, Fields, per_batch
from synthcheck.summaries.base import Additive, ShortCircuit
from synthcheck.summaries.counts.values import coded
from synthcheck.summaries.keys.uniqueness import is_blank, key_ids
from synthcheck.summaries.numeric.extent import floats
from synthcheck.summaries.pairs.axes import Bins, groups
from synthcheck.summaries.pairs.crosstab import cross
from synthcheck.summaries.rows.predicates import RowTest

NOTHING = -1
"""The group of a row without a value, which says nothing about a lookup."""


@dataclass(frozen=True, eq=False)
class ByValue:
    """A group for each of some values, and a last one for all others."""

    field: Field
    values: pl.Series

    @property
    def size(self) -> int:
        """The number of groups."""
        return len(self.values) + 1

    def of(self, column: Column) -> Array:
        """Give each row's group."""
        places = positions(column.values, self.values)
        places[places < 0] = len(self.values)
        places[column.values.is_null().to_numpy()] = NOTHING
        return column.spread(places.astype(np.min_scalar_type(-self.size)))


@dataclass(frozen=True)
class ByMissing:
    """Group 1 for the rows in which a column is missing, and group 0 for the others."""

    field: Field
    size = 2

    def of(self, column: Column) -> Array:
        """Give each row's group."""
        return column.is_missing().view(np.int8)


Grouping = ByValue | ByMissing


@per_batch
def _groups(batch: Batch, grouping: Grouping) -> Array:
    field = grouping.field
    by_value = isinstance(grouping, ByValue)
    return grouping.of(Column(*coded(batch, field)) if by_value else batch.column(field))


@dataclass(frozen=True, eq=False)
class Answers:
    """For each source group: its commonest target group or NOTHING, and the rows that have it."""

    groups: Array
    rows: Array


@dataclass(frozen=True, eq=False)
class Cells:
    """The pairs of groups that occur, each as `source * width + target` in order, and its rows."""

    pairs: Array
    rows: Array
    width: int

    @property
    def exceptions(self) -> int:
        """The rows that lack the commonest target of their source. More rows never make fewer."""
        starts = np.flatnonzero(np.diff(self.pairs // self.width, prepend=-1))
        return int(self.rows.sum() - np.maximum.reduceat(self.rows, starts).sum())

    def answers(self, size: int) -> Answers:
        """Give each of so many source groups its commonest target, the first if several tie."""
        sources, targets = np.divmod(self.pairs, self.width)
        order = np.lexsort((-self.rows, sources))
        best = order[np.flatnonzero(np.diff(sources[order], prepend=-1))]
        groups, rows = np.full(size, NOTHING, np.min_scalar_type(-self.width)), np.zeros(size, int)
        groups[sources[best]], rows[sources[best]] = targets[best], self.rows[best]
        return Answers(groups, rows)


@dataclass(frozen=True)
class Lookup(ShortCircuit[Cells]):
    """The rows of each pair of groups, or None if there are more than `most` exceptions."""

    source: Grouping
    target: Grouping
    most: int = 0

    def fill(self, batch: Batch) -> Cells | None:
        sources, targets = _groups(batch, self.source), _groups(batch, self.target)
        state = self._block(sources[:BLOCK], targets[:BLOCK])
        for start in range(BLOCK, len(sources), BLOCK):
            if state is None:
                break
            part = slice(start, start + BLOCK)
            state = self.merge(state, self._block(sources[part], targets[part]))
        return state

    def _block(self, sources: Array, targets: Array) -> Cells | None:
        complete = (sources != NOTHING) & (targets != NOTHING)
        if not complete.all():
            sources, targets = sources[complete], targets[complete]
        # Most rows have the same target as the last of their group. Only the others are sorted.
        sources, width = sources.astype(np.intp), self.target.size
        last = np.full(self.source.size, NOTHING, targets.dtype)
        last[sources] = targets
        odd = np.flatnonzero(last.take(sources) != targets)
        if len(odd) and not self.most:
            return None
        rows = np.bincount(sources, minlength=len(last))
        rows -= np.bincount(sources[odd], minlength=len(last))
        seen = np.flatnonzero(rows)
        pairs = np.r_[seen * width + last[seen], sources[odd] * width + targets[odd]]
        return self._pooled(pairs, np.r_[rows[seen], np.ones(len(odd), int)])

    def combine(self, first: Cells, second: Cells) -> Cells | None:
        return self._pooled(np.r_[first.pairs, second.pairs], np.r_[first.rows, second.rows])

    def _pooled(self, pairs: Array, rows: Array) -> Cells | None:
        pairs, places = np.unique_inverse(pairs)
        cells = Cells(pairs, add_up(places, rows, len(pairs)), self.target.size)
        return cells if cells.exceptions <= self.most else None


@dataclass(frozen=True)
class EntitiesByGroup(Additive[Array]):
    """For each source group, how many entities have a row in it that has a target too.

    A row whose key is blank is an entity of its own.
    """

    source: Grouping
    target: Grouping
    key: Fields

    @property
    def keys(self) -> tuple[Fields, ...]:
        return (self.key,)

    def fill(self, batch: Batch) -> Array:
        sources, size = _groups(batch, self.source), self.source.size
        complete = (sources != NOTHING) & (_groups(batch, self.target) != NOTHING)
        (ids,), _ = key_ids(batch, self.key)
        blank = is_blank(batch, self.key)
        pairs = pl.Series((ids.astype(np.int64) * size + sources)[complete & ~blank]).unique()
        return np.bincount(np.r_[pairs.to_numpy() % size, sources[complete & blank]], None, size)


@per_batch
def _tails(batch: Batch, field: Field, low: float, high: float) -> tuple[Array, Array]:
    values = floats(batch, field)
    return np.flatnonzero(values <= low), np.flatnonzero(values >= high)


@dataclass(frozen=True)
class TailsByGroup(Additive[Array]):
    """For each group, in two lines: its numbers that are at most `low`, and at least `high`."""

    grouping: Grouping
    field: Field
    low: float
    high: float
    bulky = True

    def fill(self, batch: Batch) -> Array:
        own, size = _groups(batch, self.grouping), self.grouping.size
        tails = _tails(batch, self.field, self.low, self.high)
        return np.array(
            [np.bincount(own[rows].astype(int) + 1, None, size + 1)[1:] for rows in tails]
        )


@dataclass(frozen=True)
class BinsByGroup(Additive[Array]):
    """For each group, a line with its rows in each bin of another column."""

    grouping: Grouping
    bins: Bins
    bulky = True

    def fill(self, batch: Batch) -> Array:
        shape = self.grouping.size + 1, self.bins.size
        table = cross(
            _groups(batch, self.grouping).astype(int) + 1, groups(batch, self.bins), shape
        )
        return table.dense().reshape(shape)[1:]


@dataclass(frozen=True, eq=False)
class Contradicts(RowTest):
    """The row's target is not the group that its source maps to."""

    source: Grouping
    target: Grouping
    answers: Answers

    @property
    def shown(self) -> Fields:
        return self.source.field, self.target.field

    def fails(self, batch: Batch) -> Array:
        sources, targets = _groups(batch, self.source), _groups(batch, self.target)
        expected = self.answers.groups.take(sources)
        known = (sources != NOTHING) & (targets != NOTHING) & (expected != NOTHING)
        return np.asarray(known & (expected != targets))
