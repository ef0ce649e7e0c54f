"""Rows as the matrices that SDMetrics' models expect, made with the shared encoder."""

from dataclasses import replace

import numpy as np
import polars as pl

from synthcheck.checks.utility.encoder import FARTHEST, Encoder, Numbers
from synthcheck.columns.column import Array, finite_floats
from synthcheck.single_table.learning.rows import Columns

MOST_LEVELS = 1000
"""Beyond this many categories in a column, the rarest are pooled."""


class Scaled:
    """One-hot categories and numbers, each centred on its median and scaled by its quartiles.

    Whatever is not text counts as a number. A missing number is the mean, and with `mark_gaps` a
    further column marks it. A number whose quartiles are equal keeps its own unit.
    """

    def __init__(self, columns: Columns, mark_gaps: bool = False) -> None:
        continuous = [values.dtype not in (pl.String, pl.Null) for values in columns]
        self._encoder = Encoder(columns, continuous, MOST_LEVELS)
        units: list[float] = []
        for place, part in enumerate(self._encoder.parts):
            if isinstance(part, Numbers):
                gaps = part.gaps and mark_gaps
                self._encoder.parts[place] = replace(part, gaps=gaps)
                units += [1 / min(part.deviation, FARTHEST), *[1.0] * gaps]
            else:
                units += [1.0] * len(part.levels)
        matrix = self._encoder.for_linear(columns)
        low, self._centre, high = np.array([_quartiles(line) for line in matrix.T]).T
        self._scale = np.where(high - low > 1e-12, high - low, units)
        self.fitted = self._scaled(matrix)
        """The matrix of the rows that it was made from."""

    def __call__(self, columns: Columns) -> Array:
        """Give the matrix of other rows."""
        return self._scaled(self._encoder.for_linear(columns))

    def _scaled(self, matrix: Array) -> Array:
        matrix -= self._centre
        matrix /= self._scale
        return matrix


def _quartiles(line: Array) -> Array:
    if 4 * np.count_nonzero(line) < len(line) - 4:  # As for most categories: no need to sort.
        return np.zeros(3)
    return np.percentile(line, [25, 50, 75])


def in_own_units(columns: Columns, means_of: Columns | None = None) -> Array:
    """Give unscaled numbers. A missing one is NaN, or the mean of its column in `means_of`."""
    matrix = np.column_stack([finite_floats(values) for values in columns])
    if means_of is None:
        return matrix
    return np.where(np.isnan(matrix), [Numbers.fit(values).mean for values in means_of], matrix)
