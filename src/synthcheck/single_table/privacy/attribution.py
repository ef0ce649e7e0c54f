"""Correct attribution probability: how well synthetic rows guess a real row's sensitive values."""

import math

import numpy as np

from synthcheck.columns.column import Array, Column
from synthcheck.summaries.neighbours.distances import closest_pairs
from synthcheck.summaries.rows.distinct import Rows
from synthcheck.summaries.rows.equality import first_equal_rows

METHODS = ("cap", "zero_cap", "generalized_cap")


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
