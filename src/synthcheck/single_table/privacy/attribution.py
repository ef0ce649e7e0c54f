"""The chance of guessing sensitive values from the synthetic rows that match a real row."""

import math

import numpy as np
import polars as pl

from synthcheck.columns.column import Array, Column, to_floats
from synthcheck.columns.table import Fields
from synthcheck.dataset.database import MatchedColumn
from synthcheck.dataset.resolve import as_continuous, as_discrete
from synthcheck.summaries.base import gather
from synthcheck.summaries.neighbours.distances import closest_pairs
from synthcheck.summaries.neighbours.nearest import scales_of
from synthcheck.summaries.numeric.extent import Range
from synthcheck.summaries.rows.distinct import Rows, all_rows, distinct
from synthcheck.summaries.rows.equality import first_equal_rows


async def discrete_rows(
    columns: list[MatchedColumn], binned: list[MatchedColumn], bins: int
) -> list[Rows]:
    """Give the distinct real and synthetic rows, with the `binned` columns cut into bins."""

    async def read(column: MatchedColumn) -> Fields:
        stored = column.real, column.synthetic
        return (await (as_continuous(stored) if column in binned else as_discrete(stored))).fields

    sides = list(zip(*await gather(map(read, columns)), strict=True))
    scales = await scales_of([column in binned for column in columns], sides[0])
    tables = await gather(map(all_rows, sides))
    if not any(scales):
        return tables
    return [
        distinct(
            [
                Column(values if scale is None else _cut(values, scale, bins))
                for values, scale in zip(rows.columns, scales, strict=True)
            ],
            rows.counts,
        )
        for rows in tables
    ]


def _cut(values: pl.Series, real: Range, bins: int) -> pl.Series:
    """Number bins of equal width, closed on the right, the outer two unbounded; -1 is missing."""
    low, high = (0.0, 1.0) if real.empty else (float(real.low), float(real.high))
    margin = 0.001 * (abs(low) or 1.0) if low == high else 0.0
    edges = 2 * np.linspace((low - margin) / 2, (high + margin) / 2, bins + 1)[1:-1]  # No overflow.
    numbers = to_floats(values.to_physical())
    return pl.Series(np.where(np.isnan(numbers), -1, edges.searchsorted(numbers, "left")))


def hit_rate(real: Rows, synthetic: Rows, known: int, method: str) -> float:
    """Give the mean chance of a right guess. The first `known` columns are known to the guesser.

    It is NaN if the method skips every real row.
    """
    alike = _synthetic_rows_like(real, synthetic, known)
    right = _synthetic_rows_like(real, synthetic, len(real.columns))
    if method == "generalized_cap" and len(unmatched := np.flatnonzero(alike == 0)):
        alike[unmatched], right[unmatched] = _nearest_guesses(real, synthetic, known, unmatched)
    weights = real.counts * (alike > 0) if method == "cap" else real.counts
    if not weights.any():
        return math.nan
    return float(np.average(right / np.maximum(alike, 1), weights=weights))


def _groups(real: Rows, synthetic: Rows, part: slice) -> list[Array]:
    return first_equal_rows([list(map(Column, rows.columns[part])) for rows in (real, synthetic)])


def _synthetic_rows_like(real: Rows, synthetic: Rows, columns: int) -> Array:
    """Count, for each real row, the synthetic rows that equal it in the first columns."""
    ours, theirs = _groups(real, synthetic, slice(columns))
    return np.bincount(theirs, synthetic.counts, len(real))[ours]


def _nearest_guesses(real: Rows, synthetic: Rows, known: int, rows: Array) -> Array:
    """Count the synthetic rows that differ in the fewest known columns, and the right ones."""
    secrets, guesses = _groups(real, synthetic, slice(known, None))
    queries = [column.gather(rows) for column in real.columns[:known]]
    tallies = np.zeros((2, len(rows)))
    for pairs in closest_pairs(queries, synthetic.columns[:known], [None] * known):
        counts = synthetic.counts[pairs.reference]
        right = secrets[rows[pairs.query]] == guesses[pairs.reference]
        both = np.array([counts, counts * right])
        tallies[:, pairs.query[pairs.starts]] = np.add.reduceat(both, pairs.starts, axis=1)
    return tallies
