"""Exact nearest-neighbour search by Gower distance, here as a sum over columns and not a mean.

Categories add 0 or 1. Numbers add their difference as a share of a range, at most 1; a missing one
adds 1 unless both are missing. Approximate distances make a shortlist, and exact ones decide.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from synthcheck.columns.coding import code_type, encode_together, stretches
from synthcheck.columns.column import Array, to_floats
from synthcheck.summaries.numeric.extent import Range

Scale = Range | None
"""The range of a column of numbers or dates, which covers the reference; None for categories."""

PAIRS_AT_ONCE = 50_000
DIGITS = 11
"""Distances that agree to so many decimals are tied."""
Sides = tuple[Array, Array]
"""One column, in the queries and in the reference."""

PAIRS_IN_CACHE = 100_000
PAIRS_IN_BLOCK = 1_000_000
SPARSE_SHARE = 0.15
FINEST_UNIT = 8000


@dataclass(frozen=True, eq=False)
class Pairs:
    """(query, reference row) pairs for a run of queries. Tied rows each give a pair."""

    query: Array
    reference: Array
    distance: Array

    @property
    def starts(self) -> Array:
        """Where each query's pairs begin."""
        return np.flatnonzero(np.diff(self.query, prepend=-1))


def closest_pairs(
    queries: Sequence[pl.Series],
    reference: Sequence[pl.Series],
    scales: Sequence[Scale],
    k: int = 1,
    barred: Sides | None = None,
) -> Iterator[Pairs]:
    """Yield each query's k closest rows in a non-empty reference, a run of queries at a time.

    `barred` has lines of labels for the queries, and a label for each reference row. A row is
    infinitely far from a query that has its label.
    """
    categories, numbers = [], []
    for ours, theirs, scale in zip(queries, reference, scales, strict=True):
        if scale is not None and 0 < scale.width < np.inf:
            numbers.append((_shares(ours, scale), _shares(theirs, scale)))
        else:
            categories.append(_codes(ours, theirs))
    for query, row in _in_runs(Shortlist(categories, numbers, k, barred)):
        distance = np.zeros(len(query))
        for asked, known in categories:
            distance += asked.take(query) != known.take(row)
        for asked, known in numbers:
            distance += _number_distances(asked.take(query), known.take(row))
        if barred is not None:
            distance[(barred[0][:, query] == barred[1][row]).any(axis=0)] = np.inf
        pairs = Pairs(query, row, distance.round(DIGITS))
        lengths = np.diff(pairs.starts, append=len(query))
        kept = pairs.distance <= _kth_least(pairs.distance, lengths, k, np.inf).repeat(lengths)
        yield Pairs(query[kept], row[kept], pairs.distance[kept])


def _kth_least(values: Array, lengths: Array, k: int, most: float) -> Array:
    """Give the k-th least value of each run of these lengths, or `most` if a run is shorter."""
    starts = lengths.cumsum() - lengths
    least = np.minimum.reduceat(values, starts)
    for rank in range(2, k + 1):
        taken = np.flatnonzero(values <= least.repeat(lengths))
        rest = values.copy()
        rest[taken] = most
        enough = np.diff(taken.searchsorted(starts), append=len(taken)) >= rank
        least = np.where(enough, least, np.minimum.reduceat(rest, starts))
    return least


def _codes(ours: pl.Series, theirs: pl.Series) -> Sides:
    levels, (asked, known) = encode_together([ours, theirs])
    return asked.astype(code_type(len(levels))), known.astype(code_type(len(levels)))


def _shares(values: pl.Series, scale: Range) -> Array:
    """Place values in the range, from 0 to 1. An infinite one counts as missing."""
    numbers = to_floats(values.to_physical())
    with np.errstate(over="ignore"):
        shares = (numbers - float(scale.low)) / float(scale.width)
    return np.where(np.isfinite(numbers), shares, np.nan)


def _number_distances(ours: Array, theirs: Array) -> Array:
    return np.where(np.isnan(ours) & np.isnan(theirs), 0.0, np.fmin(np.abs(ours - theirs), 1.0))


def _in_runs(pieces: Iterable[Sides]) -> Iterator[Array]:
    run, size = [], 0
    for piece in pieces:
        run.append(piece)
        size += len(piece[0])
        if size >= PAIRS_AT_ONCE:
            yield np.concatenate(run, axis=1)
            run, size = [], 0
    if run:
        yield np.concatenate(run, axis=1)


class Shortlist:
    """The rows that may be among a query's k closest, by approximate distances in 16-bit integers.

    It takes categories as codes, and numbers as shares of a range that covers the reference. Rows
    with the same categories form a pattern. The number of unequal categories is a lower bound on
    the distance, so usually only a few patterns are measured; otherwise all rows are, vectorised.
    """

    def __init__(
        self, categories: list[Sides], numbers: list[Sides], k: int, barred: Sides | None = None
    ) -> None:
        self._queries, self._rows = map(len, [*categories, *numbers][0])
        self._unit = min(FINEST_UNIT, 0xFFFF // (len(categories) + len(numbers)) - 2)
        # Rounding moves each number's difference by at most 1, in the best pair and in its rival.
        self._slack = 2 * len(numbers)
        self._k = k
        self._order = np.lexsort([np.zeros(self._rows, bool), *(codes for _, codes in categories)])
        opens = np.arange(self._rows) == 0
        for _, codes in categories:
            opens[1:] |= codes[self._order[1:]] != codes[self._order[:-1]]
        self._starts, self._pattern = np.flatnonzero(opens), opens.cumsum() - 1
        self._sizes = np.diff(self._starts, append=self._rows)
        self._categories = [(ours, theirs[self._order[opens]]) for ours, theirs in categories]
        self._numbers = [(self._quantised(a), self._quantised(b[self._order])) for a, b in numbers]
        self._barred = None if barred is None else (barred[0], barred[1][self._order])
        self._far = 0xFFFF - self._slack

    def _quantised(self, shares: Array) -> Array:
        """Round to units, and put a missing value a whole range or more from every other."""
        return np.rint(np.nan_to_num(shares.clip(-1, 2), nan=3) * self._unit).astype(np.int16)

    def __iter__(self) -> Iterator[Sides]:
        """Yield shortlisted pairs as positions of queries, ascending, and of reference rows."""
        step = max(1, PAIRS_IN_BLOCK // self._rows)
        for start in range(0, self._queries, step):
            block = np.arange(start, min(start + step, self._queries))
            unequal = self._unequal(block)
            pairs = self._sparse(block, unequal)
            for query, row in self._dense(block, unequal) if pairs is None else [pairs]:
                yield query, self._order[row]

    def _limit(self, total: Array, lengths: Array) -> Array:
        """Give each query the distance up to which a row may be among its k closest."""
        return _kth_least(total, lengths, self._k, self._far) + self._slack

    def _unequal(self, block: Array) -> Array:
        """Count the categories in which each query differs from each pattern."""
        unequal = np.zeros((len(block), len(self._starts)), code_type(len(self._categories) + 1))
        marks = np.empty(unequal.shape, bool)
        for ours, theirs in self._categories:
            unequal += np.not_equal(theirs, ours[block, None], out=marks).view(np.uint8)
        return unequal

    def _sparse(self, block: Array, unequal: Array) -> Sides | None:
        """Measure the nearest patterns, then any that could still beat them; None if too many."""
        reach = unequal.min(axis=1)
        while True:
            wanted = np.flatnonzero(unequal <= reach[:, None])
            query, pattern = np.divmod(wanted, unequal.shape[1])
            sizes = self._sizes[pattern]
            if sizes.sum() > SPARSE_SHARE * len(block) * self._rows:
                return None
            row = stretches(self._starts[pattern], sizes)
            lengths = np.bincount(query, sizes).astype(np.int64)
            total = (unequal.take(wanted).astype(np.uint16) * self._unit).repeat(sizes)
            for ours, theirs in self._numbers:
                diffs = np.abs(theirs.take(row) - ours[block].repeat(lengths))
                total += diffs.clip(0, self._unit).view(np.uint16)
            if self._barred is not None:
                labels = self._barred[1].take(row)
                for line in self._barred[0]:
                    total[labels == line[block].repeat(lengths)] = self._far
            limit = self._limit(total, lengths)
            needed = (limit // self._unit).clip(max=len(self._categories)).astype(unequal.dtype)
            if (needed <= reach).all():
                kept = np.flatnonzero(total <= limit.repeat(lengths))
                return block[lengths.cumsum().searchsorted(kept, "right")], row[kept]
            plain = self._k == 1 and self._barred is None
            reach = needed if plain else np.minimum(needed, reach + 1)

    def _dense(self, block: Array, unequal: Array) -> Iterator[Sides]:
        step = max(1, PAIRS_IN_CACHE // self._rows)
        cap = np.full(self._rows, self._unit, np.int16)
        for start in range(0, len(block), step):
            part = block[start : start + step]
            total = unequal[start : start + step].astype(np.uint16) * self._unit
            if len(self._sizes) < self._rows / 8:  # The same result, sooner for large patterns.
                total = total.repeat(self._sizes, axis=1)
            else:
                total = total.take(self._pattern, axis=1)
            diffs = np.empty(total.shape, np.int16)
            for ours, theirs in self._numbers:
                np.abs(np.subtract(theirs, ours[part, None], out=diffs), out=diffs)
                total += np.minimum(diffs, cap, out=diffs).view(np.uint16)
            if self._barred is not None:
                for line in self._barred[0]:
                    total[self._barred[1] == line[part, None]] = self._far
            limit = self._limit(total.ravel(), np.full(len(part), self._rows))
            kept = np.flatnonzero(total <= limit[:, None])
            yield part[kept // self._rows], kept % self._rows
