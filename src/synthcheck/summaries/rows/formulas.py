"""Ways in which a number can fail to follow from others in its row."""

from dataclasses import dataclass

import numpy as np

from synthcheck.columns.column import Array
from synthcheck.columns.table import Batch, Fields
from synthcheck.summaries.numeric.extent import floats
from synthcheck.summaries.rows.predicates import RowTest

NOISE = 1e-6
"""The relative error that is allowed, enough for numbers that were once stored as float32."""


def misses_formula(
    product: bool, values: list[Array], errors: list[Array], noise: float = NOISE
) -> Array:
    """Mark where the third value is not the product or sum of the others. NaN misses nothing.

    `errors` says how far rounding may have moved each of the three.
    """
    (a, b, result), (error_a, error_b, error) = values, errors
    with np.errstate(invalid="ignore", over="ignore"):
        if product:
            wanted = a * b
            slack = error_a * (np.abs(b) + error_b) + error_b * np.abs(a) + noise * np.abs(wanted)
        else:
            wanted = a + b
            slack = error_a + error_b + noise * (np.abs(a) + np.abs(b))
        return np.asarray(np.abs(result - wanted) > slack + error * (1 + noise))


@dataclass(frozen=True)
class IsOffFormula(RowTest):
    """The third number is not the product or sum of the others, even allowing for rounding.

    `fixed` gives the place of one of them, and a constant to take in its stead.
    """

    fields: Fields
    product: bool
    errors: tuple[float, ...]
    fixed: tuple[int, float] | None = None

    @property
    def shown(self) -> Fields:
        return self.fields

    def fails(self, batch: Batch) -> Array:
        values = [floats(batch, field) for field in self.fields]
        if self.fixed is not None:
            place, constant = self.fixed
            values[place] = np.where(np.isnan(values[place]), np.nan, constant)
        return misses_formula(self.product, values, list(np.array(self.errors)))


def misses_curve(
    values: list[Array], marks: list[Array], slack: int, noise: float = NOISE
) -> Array:
    """Mark the points that are over `slack` marks off a rising curve. NaN misses nothing."""
    (x, y), (across, up) = values, marks
    up = np.r_[-np.inf, up, np.inf]
    with np.errstate(invalid="ignore", over="ignore"):
        blur_x, blur_y = noise * np.abs(x), noise * np.abs(y)
        low = up.take(across.searchsorted(x - blur_x, "left") - slack, mode="clip")
        high = up.take(across.searchsorted(x + blur_x, "right") + 1 + slack, mode="clip")
        return np.asarray(((y + blur_y < low) | (y - blur_y > high)) & np.isfinite(x))


@dataclass(frozen=True)
class IsOffCurve(RowTest):
    """Two numbers stand at ranks that are over `slack` of their real, sorted `marks` apart.

    With a `sign` of -1, the second one's ranks count from the top.
    """

    fields: Fields
    marks: tuple[tuple[float, ...], ...]
    sign: int
    slack: int

    @property
    def shown(self) -> Fields:
        return self.fields

    def fails(self, batch: Batch) -> Array:
        x, y = (floats(batch, field) for field in self.fields)
        across, up = map(np.array, self.marks)
        return misses_curve([x, self.sign * y], [across, self.sign * up[:: self.sign]], self.slack)
