"""The exact search for each row's closest rows in another table.

The distance of two rows is a sum over their columns. Categories add 0 or 1. Numbers add their
difference as a share of a range, at most 1; a missing one adds 1 unless both are missing.

Every pair is first measured roughly, in 16-bit integers, which the processor handles many at a
time. Only the pairs that are within the rounding error of a row's best are measured exactly.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from synthcheck.sources.coding import code_type, encode_together
from synthcheck.sources.column import Array
from synthcheck.summaries.extent import Range

Scale = Range | None
"""The range of a column of numbers or dates, which covers the reference; None for categories."""

PAIRS_IN_CACHE = 100_000
PAIRS_AT_ONCE = 50_000
FINEST_UNIT = 8000
DIGITS = 11
"""Distances that agree to so many decimals are tied."""


@dataclass(frozen=True, eq=False)
class Pairs:
    """Rows of the queries, in order, each with every reference row that is closest to it."""

    query: Array
    reference: Array
    distance: Array


class _Categories:
    def __init__(self, queries: pl.Series, reference: pl.Series) -> None:
        levels, codes = encode_together([queries, reference])
        self.queries, self.reference = (part.astype(code_type(len(levels))) for part in codes)

    def exact(self, query: Array, reference: Array) -> Array:
        return self.queries.take(query) != self.reference.take(reference)


class _Numbers:
    def __init__(self, queries: pl.Series, reference: pl.Series, scale: Range, unit: int) -> None:
        self._width = float(scale.width)
        self._values = [_finite(side) for side in (queries, reference)]
        shares = [((side - scale.low) / self._width).clip(-1, 2) for side in self._values]
        self.queries, self.reference = (
            np.rint(np.nan_to_num(side, nan=3) * unit).astype(np.int16) for side in shares
        )
        beyond = (self.queries < 0) | (self.queries > unit)
        self.needs_cap = beyond | (self.reference.max() > unit)

    def exact(self, query: Array, reference: Array) -> Array:
        ours, theirs = self._values[0].take(query), self._values[1].take(reference)
        gaps = np.fmin(np.abs(ours - theirs) / self._width, 1.0)
        return np.where(np.isnan(ours) & np.isnan(theirs), 0.0, gaps)


def _finite(values: pl.Series) -> Array:
    numbers = values.to_physical().cast(pl.Float64).to_numpy()
    return np.where(np.isfinite(numbers), numbers, np.nan)


def closest_pairs(
    queries: Sequence[pl.Series], reference: Sequence[pl.Series], scales: Sequence[Scale]
) -> Iterator[Pairs]:
    """Find the closest rows of a reference that has some, for one run of queries after another."""
    unit = min(FINEST_UNIT, 0xFFFF // len(scales) - 2)
    categories, numbers = [], []
    for ours, theirs, scale in zip(queries, reference, scales, strict=True):
        if scale is not None and 0 < scale.width < np.inf:
            numbers.append(_Numbers(ours, theirs, scale, unit))
        else:
            categories.append(_Categories(ours, theirs))
    shape = len(queries[0]), len(reference[0])
    for pairs in _in_runs(_candidates(categories, numbers, unit, *shape)):
        query, row = np.divmod(pairs, shape[1])
        distance = np.zeros(len(pairs))
        for exact in (*(c.exact for c in categories), *(n.exact for n in numbers)):
            distance += exact(query, row)
        distance = distance.round(DIGITS)
        best = np.minimum.reduceat(distance, np.flatnonzero(np.diff(query, prepend=-1)))
        tied = distance == best[query - query[0]]
        yield Pairs(query[tied], row[tied], distance[tied])


def _candidates(
    categories: list[_Categories], numbers: list[_Numbers], unit: int, queries: int, rows: int
) -> Iterator[Array]:
    """Give the pairs that may be closest, each as `query * rows + row`."""
    step = max(1, PAIRS_IN_CACHE // rows)
    dtypes = bool, code_type(len(categories) + 1), np.int16, np.uint16
    buffers = [np.empty((step, rows), dtype) for dtype in dtypes]
    cap = np.full(rows, unit, np.int16)
    for start in range(0, queries, step):
        block = slice(start, start + step)
        marks, unequal, gaps, total = (buffer[: queries - start] for buffer in buffers)
        unequal.fill(0)
        for category in categories:
            np.not_equal(category.reference, category.queries[block, None], out=marks)
            unequal += marks.view(np.uint8)
        np.copyto(total, unequal)
        total *= unit
        for number in numbers:
            np.subtract(number.reference, number.queries[block, None], out=gaps)
            np.abs(gaps, out=gaps)
            if number.needs_cap[block].any():
                np.minimum(gaps, cap, out=gaps)
            total += gaps.view(np.uint16)
        # Rounding moves each number's gap by at most 1, in the best pair and in its rival.
        np.less_equal(total, total.min(axis=1, keepdims=True) + 2 * len(numbers), out=marks)
        yield np.flatnonzero(marks) + start * rows


def _in_runs(pieces: Iterator[Array]) -> Iterator[Array]:
    run, size = [], 0
    for piece in pieces:
        run.append(piece)
        size += len(piece)
        if size >= PAIRS_AT_ONCE:
            yield np.concatenate(run)
            run, size = [], 0
    if run:
        yield np.concatenate(run)
