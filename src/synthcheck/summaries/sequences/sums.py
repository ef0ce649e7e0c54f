"""Sums over each sequence, kept so that chance can be judged by sequence. Exact and small."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from synthcheck.columns.column import BLOCK, Array, Column, per_second
from synthcheck.columns.table import Batch, per_batch
from synthcheck.summaries.base import Additive, Priority, Totals
from synthcheck.summaries.counts.values import coded
from synthcheck.summaries.pairs.axes import Bins, groups
from synthcheck.summaries.rows.lookups import ByValue
from synthcheck.summaries.sequences.order import OnTimeline, Order, Timeline, comparable, ordered

States = ByValue | Bins
"""A way to give each row a state. `ByValue` has 0 for missing, then its values, then the rest."""


@dataclass(frozen=True, eq=False)
class Sums(Totals):
    """Some figures of each sequence, such as its number of steps of each kind, added up.

    Attributes:
        totals: The sum of each figure.
        products: The sum of the product of each two, which gives the variance of any rate.
        holders: For each figure, the number of sequences in which it is not 0.
        sequences: The number of sequences in which any is not 0.
    """

    totals: Array
    products: Array
    holders: Array
    sequences: int

    @classmethod
    def of(cls, blocks: Iterable[Array], figures: int) -> Sums:
        """Add up tables that have a row for each figure and a column for each sequence."""
        total = cls(np.zeros(figures), np.zeros((figures, figures)), np.zeros(figures, int), 0)
        for block in blocks:
            held, block = block != 0, block.astype(float, copy=False)
            sequences = int(np.count_nonzero(held.any(axis=0)))
            total += cls(block.sum(axis=1), block @ block.T, held.sum(axis=1), sequences)
        return total


def state_count(states: States) -> int:
    """Give the number of states."""
    return states.size + isinstance(states, ByValue)


@per_batch
def states_of(batch: Batch, states: States) -> Array:
    """Give each row's state."""
    if isinstance(states, Bins):
        return groups(batch, states)
    return states.of(Column(*coded(batch, states.field))) + 1


def _count_steps(block: Order, kinds: Array, size: int) -> Array:
    """Count each sequence's steps of each kind. `kinds` has one for each row but the first."""
    sequences = len(block.starts)
    cells = np.where(block.follows, kinds, size).astype(np.int64) * sequences + block.numbers[1:]
    return np.bincount(cells, minlength=(size + 1) * sequences).reshape(size + 1, -1)[:size]


@dataclass(frozen=True)
class FirstStates(OnTimeline, Additive[Array]):
    """How many sequences start in each state."""

    states: States

    def fill(self, batch: Batch) -> Array:
        order = ordered(batch, self.timeline)
        first = states_of(batch, self.states)[order.rows[order.starts]]
        return np.bincount(first, minlength=state_count(self.states))


@dataclass(frozen=True)
class Transitions(OnTimeline, Additive[Sums]):
    """The steps from each state to each, row by row.

    A last figure counts apart the steps from one of the rest of a `ByValue` to another of them.
    """

    states: States

    def fill(self, batch: Batch) -> Sums:
        size, states = state_count(self.states), states_of(batch, self.states)
        has_rest = isinstance(self.states, ByValue) and (states == size - 1).any()
        values = comparable(batch, self.states.field)[0] if has_rest else None

        def count(block: Order) -> Array:
            own = states[block.rows].astype(np.int16)
            kinds = own[:-1] * size + own[1:]
            if values is not None:
                cells = values[block.rows]
                kinds += (kinds == size**2 - 1) & (cells[1:] != cells[:-1])
            return _count_steps(block, kinds, size**2 + 1)

        blocks = ordered(batch, self.timeline).blocks(4 * BLOCK // size**2)
        return Sums.of(map(count, blocks), size**2 + 1)


def _gaps(batch: Batch, timeline: Timeline) -> Iterator[tuple[Order, Array]]:
    """Give blocks of rows, each with the time from row to row: in seconds for dates."""
    assert timeline.index is not None
    column = batch.column(timeline.index)
    unit = per_second(column.values.dtype) if column.kind == "datetime" else 1
    for block in ordered(batch, timeline).blocks():
        times = block.times.astype(float if block.times.dtype.kind == "f" else np.int64, copy=False)
        with np.errstate(invalid="ignore"):  # Between two infinite times.
            gaps = np.diff(times)
        # As unsigned numbers, the gaps of over 292 years in nanoseconds do not wrap around.
        yield block, (np.fmax(gaps, 0) if gaps.dtype.kind == "f" else gaps.view(np.uint64)) / unit


@dataclass(frozen=True, eq=False)
class Marks:
    """Many lengths of time, in order. They compare by identity, which keeps a request cheap."""

    at: Array


@dataclass(frozen=True)
class GapsBelow(OnTimeline, Additive[Array]):
    """How many steps take less time than each of many `marks`, and last how many there are."""

    marks: Marks

    def fill(self, batch: Batch) -> Array:
        below = np.zeros(len(self.marks.at) + 1, np.int64)
        for block, gaps in _gaps(batch, self.timeline):
            gaps = np.sort(gaps[block.follows])
            below += np.r_[gaps.searchsorted(self.marks.at), len(gaps)]
        return below


@dataclass(frozen=True)
class GapClasses(OnTimeline, Additive[Sums]):
    """The steps whose time lies in each interval between a few `cuts`, closed on the left."""

    cuts: tuple[float, ...]
    priority = Priority.USUAL  # It waits for `GapsBelow`, and then joins the tests of rules.

    def fill(self, batch: Batch) -> Sums:
        size, cuts = len(self.cuts) + 1, np.array(self.cuts)[:, None]
        counts = (
            _count_steps(block, (gaps >= cuts).sum(axis=0, dtype=np.uint8), size)
            for block, gaps in _gaps(batch, self.timeline)
        )
        return Sums.of(counts, size)


@dataclass(frozen=True)
class Lagged(OnTimeline, Additive[Sums]):
    """How a number follows the one before it. `ranks` stands for the values of each bin.

    The figures are named in `FIGURES`. A step counts if both of its rows have a value.
    """

    bins: Bins
    ranks: tuple[int, ...]
    FIGURES = "steps", "changes", "rises", "sum", "squares", "jumps", "shuffled_jumps"
    """`sum` and `squares` are of the ranks at both ends of each step, and `jumps` of the squares of
    their differences. `shuffled_jumps` is what that would be with each sequence in random order."""

    def fill(self, batch: Batch) -> Sums:
        values, present = comparable(batch, self.bins.field)
        bins, ranks = groups(batch, self.bins), np.array([*self.ranks, 0, 0], np.int32)

        def figures(block: Order) -> Array:
            own, rank, held = values[block.rows], ranks[bins[block.rows]], present[block.rows]
            counted = block.follows & held[1:] & held[:-1]
            before, after = rank[:-1] * counted, rank[1:] * counted
            lines = np.zeros((6, len(block)), np.int32)
            lines[0, 1:] = counted
            lines[1, 1:] = (own[1:] != own[:-1]) & counted
            lines[2, 1:] = (own[1:] > own[:-1]) & counted
            lines[3, 1:] = before + after
            lines[4, 1:] = before * before + after * after
            lines[5, 1:] = (after - before) ** 2
            sums = np.add.reduceat(lines, block.starts, axis=1, dtype=float)
            ends = 2 * sums[0].clip(1)
            # The inner rows stand at two ends, so the mean takes up this much of the variance.
            absorbed = 2 * (ends - 1) / ends**2
            return np.vstack([sums, np.rint((sums[4] - sums[3] ** 2 / ends) / (1 - absorbed))])

        return Sums.of(map(figures, ordered(batch, self.timeline).blocks()), len(self.FIGURES))
