"""The exact search for each row's closest rows in another table.

The distance of two rows is a sum over their columns. Categories add 0 or 1. Numbers add their
difference as a share of a range, at most 1; a missing one adds 1 unless both are missing.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from synthcheck.columns.coding import code_type, encode_together
from synthcheck.columns.column import Array
from synthcheck.summaries.neighbours.shortlist import Shortlist, Sides
from synthcheck.summaries.numeric.extent import Range

Scale = Range | None
"""The range of a column of numbers or dates, which covers the reference; None for categories."""

PAIRS_AT_ONCE = 50_000
DIGITS = 11
"""Distances that agree to so many decimals are tied."""


@dataclass(frozen=True, eq=False)
class Pairs:
    """Consecutive queries, each beside every reference row that is closest to it."""

    query: Array
    reference: Array
    distance: Array

    @property
    def starts(self) -> Array:
        """Where each query's pairs begin."""
        return np.flatnonzero(np.diff(self.query, prepend=-1))


def closest_pairs(
    queries: Sequence[pl.Series], reference: Sequence[pl.Series], scales: Sequence[Scale]
) -> Iterator[Pairs]:
    """Find the closest rows of a reference that has some, for one run of queries after another."""
    categories, numbers = [], []
    for ours, theirs, scale in zip(queries, reference, scales, strict=True):
        if scale is not None and 0 < scale.width < np.inf:
            numbers.append((_shares(ours, scale), _shares(theirs, scale)))
        else:
            categories.append(_codes(ours, theirs))
    for query, row in _in_runs(Shortlist(categories, numbers)):
        distance = np.zeros(len(query))
        for asked, known in categories:
            distance += asked.take(query) != known.take(row)
        for asked, known in numbers:
            distance += _gaps(asked.take(query), known.take(row))
        pairs = Pairs(query, row, distance.round(DIGITS))
        tied = pairs.distance == np.minimum.reduceat(pairs.distance, pairs.starts)[query - query[0]]
        yield Pairs(query[tied], row[tied], pairs.distance[tied])


def _codes(ours: pl.Series, theirs: pl.Series) -> Sides:
    levels, (asked, known) = encode_together([ours, theirs])
    return asked.astype(code_type(len(levels))), known.astype(code_type(len(levels)))


def _shares(values: pl.Series, scale: Range) -> Array:
    """Place values in the range, from 0 to 1. An infinite one counts as missing."""
    numbers = values.to_physical().cast(pl.Float64).to_numpy()
    with np.errstate(over="ignore"):
        shares = (numbers - float(scale.low)) / float(scale.width)
    return np.where(np.isfinite(numbers), shares, np.nan)


def _gaps(ours: Array, theirs: Array) -> Array:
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
