"""Ways in which a row can break a rule of its sequence. A missing value breaks nothing.

Rows at one time have no order among themselves, so neither is before the other.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl

from synthcheck.columns.column import Array
from synthcheck.columns.table import Batch, Field, Fields
from synthcheck.summaries.base import Additive, Totals
from synthcheck.summaries.keys.uniqueness import is_blank, key_ids
from synthcheck.summaries.rows.lookups import ByValue
from synthcheck.summaries.rows.predicates import RowTest
from synthcheck.summaries.sequences.order import OnTimeline, comparable, ordered
from synthcheck.summaries.sequences.sums import state_count, states_of


def _marked(rows: Array, height: int) -> Array:
    marks = np.zeros(height, bool)
    marks[rows] = True
    return marks


@dataclass(frozen=True)
class _OfColumn(OnTimeline, RowTest):
    field: Field

    @property
    def shown(self) -> Fields:
        return (self.field,)


class DiffersInSequence(_OfColumn):
    """The value is not the commonest of its sequence, or the lowest of several such."""

    def fails(self, batch: Batch) -> Array:
        values, present = comparable(batch, self.field)
        (owners,), size = key_ids(batch, self.timeline.key)
        kept = present & ~is_blank(batch, self.timeline.key)
        rows = slice(None) if kept.all() else np.flatnonzero(kept)
        some = np.zeros(size, values.dtype)
        some[owners[rows]] = values[rows]
        varies = _marked(owners[kept & (values != some[owners])], size)
        if not varies.any():
            return np.zeros(len(values), bool)
        rows = np.flatnonzero(kept & varies[owners])
        counts = pl.DataFrame({"owner": owners[rows], "value": values[rows]}).group_by(pl.all())
        usual = counts.len().filter(pl.col("len") == pl.max("len").over("owner"))
        owner, value = usual.group_by("owner").agg(pl.min("value"))
        some[owner.to_numpy()] = value.to_numpy()
        return np.asarray(kept & (values != some[owners]))


@dataclass(frozen=True)
class GoesBack(_OfColumn):
    """The value is below one at the time before, or if it is not `rising` above one."""

    rising: bool

    def fails(self, batch: Batch) -> Array:
        values, present = comparable(batch, self.field)
        order = ordered(batch, self.timeline).where(present)
        own = values[order.rows]
        before, follows = own[:-1], order.advances
        if (order.follows & ~order.advances).any():
            opens = np.r_[True, order.advances | ~order.follows]
            furthest = (np.maximum if self.rising else np.minimum).reduceat(own, opens.nonzero()[0])
            moment = opens.cumsum()[1:] - 1
            before, follows = furthest[moment - 1], np.r_[False, order.follows][opens][moment]
        back = own[1:] < before if self.rising else own[1:] > before
        return _marked(order.rows[1:][back & follows], len(values))


class RepeatsTime(OnTimeline, RowTest):
    """Another row of the sequence has the same time. One of them is not blamed."""

    @property
    def shown(self) -> Fields:
        assert self.timeline.index is not None
        return (self.timeline.index,)

    def fails(self, batch: Batch) -> Array:
        order, height = ordered(batch, self.timeline), len(batch.column(self.shown[0]))
        return _marked(order.rows[1:][order.follows & ~order.advances], height)


@dataclass(frozen=True)
class LeavesState(OnTimeline, RowTest):
    """The row has another value than the one that `final` marks, and its sequence had earlier."""

    final: RowTest

    @property
    def shown(self) -> Fields:
        return self.final.shown

    def fails(self, batch: Batch) -> Array:
        order, final = ordered(batch, self.timeline), self.final.fails(batch)
        other = comparable(batch, self.shown[0])[1] & ~final
        reached = np.flatnonzero(final[order.rows])
        first = reached[np.diff(order.numbers[reached], prepend=-1) > 0]
        since = np.full(len(order.starts), -1)
        since[order.numbers[first]] = first
        since = since[order.numbers]
        leaves = other[order.rows] & (since >= 0) & (order.times > order.times[since])
        return _marked(order.rows[leaves], len(final))


@dataclass(frozen=True)
class Moves(Totals):
    """The values that follow another, those at a later time, and how many such rise and fall."""

    followers: int
    steps: int
    rises: int
    falls: int


@dataclass(frozen=True)
class CountMoves(OnTimeline, Additive[Moves]):
    """Counts how a column moves over time."""

    field: Field

    def fill(self, batch: Batch) -> Moves:
        values, present = comparable(batch, self.field)
        order = ordered(batch, self.timeline).where(present)
        own, steps = values[order.rows], order.advances
        counts = order.follows, steps, steps & (own[1:] > own[:-1]), steps & (own[1:] < own[:-1])
        return Moves(*(int(np.count_nonzero(each)) for each in counts))


@dataclass(frozen=True)
class Crossings(OnTimeline, Additive[Array]):
    """For each state, in two rows: the steps to a later time that enter it, and that leave it."""

    states: ByValue

    def fill(self, batch: Batch) -> Array:
        states = states_of(batch, self.states)
        order = ordered(batch, self.timeline).where(states > 0)
        own, size = states[order.rows], state_count(self.states)
        changes = np.flatnonzero(order.advances & (own[1:] != own[:-1]))
        return np.array([np.bincount(own[at], minlength=size) for at in (changes + 1, changes)])
