"""Columns as matrices of numbers, for every model that synthcheck fits."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from synthcheck.columns.coding import positions
from synthcheck.columns.column import Array, finite_floats

MOST_LEVELS = 100
FARTHEST = 1e6
"""Standardised numbers are clipped to this, so that no model overflows."""


@dataclass(frozen=True, eq=False)
class Categories:
    """A column's commonest categories, commonest first. Missing is one, and the rest are pooled."""

    levels: pl.Series

    @classmethod
    def fit(cls, values: pl.Series, most: int) -> Categories:
        """Choose the levels. Ties go by value, so that row order changes nothing."""
        counts = (
            values.alias("level").value_counts().sort("count", "level", descending=[True, False])
        )
        return cls(counts["level"].head(most))

    def codes(self, values: pl.Series) -> Array:
        """Give each value's place among the levels, or their number for any other value."""
        places = positions(values, self.levels)
        return np.where(places < 0, len(self.levels), places)

    def linear(self, values: pl.Series) -> Array:
        """Give an indicator column for each level. Any other value has zeros."""
        return np.asarray(self.codes(values)[:, None] == np.arange(len(self.levels)))


@dataclass(frozen=True)
class Numbers:
    """How to standardise a column of numbers or dates, and whether it had missing values."""

    mean: float
    deviation: float
    gaps: bool

    @classmethod
    def fit(cls, values: pl.Series) -> Numbers:
        """Measure the finite values."""
        numbers = finite_floats(values)
        present = np.sort(numbers[~np.isnan(numbers)]).clip(-1e150, 1e150)
        mean, deviation = (present.mean(), present.std()) if len(present) else (0, 0)
        return cls(float(mean), float(deviation) or 1.0, len(present) < len(numbers))

    def codes(self, values: pl.Series) -> Array:
        """Standardise. What is missing or infinite is NaN."""
        with np.errstate(over="ignore"):
            return np.asarray(
                ((finite_floats(values) - self.mean) / self.deviation).clip(-FARTHEST, FARTHEST)
            )

    def linear(self, values: pl.Series) -> Array:
        """Give the number, with the mean for a missing one, and an indicator if there were gaps."""
        codes = self.codes(values)
        return np.column_stack([np.nan_to_num(codes), *[np.isnan(codes)] * self.gaps])


class Encoder:
    """Fitted to some columns, it encodes any rows of columns of the same dtypes."""

    def __init__(
        self, columns: Sequence[pl.Series], continuous: Sequence[bool], most: int = MOST_LEVELS
    ) -> None:
        self.parts = [
            Numbers.fit(values) if is_number else Categories.fit(values, most)
            for values, is_number in zip(columns, continuous, strict=True)
        ]

    def for_trees(self, columns: Sequence[pl.Series]) -> Array:
        """Give one column of floats for each: category codes, or numbers with NaN for missing."""
        pairs = zip(self.parts, columns, strict=True)
        return np.column_stack([part.codes(values) for part, values in pairs]).astype(float)

    def for_linear(self, columns: Sequence[pl.Series]) -> Array:
        """Give standardised numbers and one-hot categories, with nothing missing."""
        pairs = zip(self.parts, columns, strict=True)
        return np.hstack([part.linear(values) for part, values in pairs], dtype=float)
