"""The steps to which numbers or dates are rounded. Dates are whole numbers of their unit."""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from synthcheck.columns.column import BLOCK, Array
from synthcheck.columns.table import Batch, Field
from synthcheck.summaries.base import ShortCircuit
from synthcheck.summaries.numeric.extent import floats, numbers
from synthcheck.summaries.rows.predicates import CellTest
from synthcheck.summaries.rows.rules import flat

RELATIVE_NOISE = 1e-14
ABSOLUTE_NOISE = 1e-11
"""What is left of a rounding error after larger numbers are subtracted, as in a balance."""
FLOAT32_NOISE = 2.0**-22
SCREENED = 32
POWERS = tuple(Fraction(10) ** exponent for exponent in range(-6, 7))
STEPS = tuple(
    sorted({*POWERS, *(power / part for power in POWERS[2:] for part in (2, 4, 5))}, reverse=True)
)


def _is_float32(values: Array) -> Array:
    with np.errstate(over="ignore"):
        return np.asarray(values.astype(np.float32) == values)


def _misses(values: Array, step: Fraction) -> Array:
    """Give the positions of the values that are no multiple of a step. NaN and infinity pass."""
    if values.dtype.kind != "f":
        return np.flatnonzero(values // step.numerator * step.numerator != values)
    with np.errstate(invalid="ignore", over="ignore"):
        nearest = np.rint(values * float(1 / step)) * step.numerator / step.denominator
        rows = np.flatnonzero(nearest != values)
        values = values[rows]
        miss, size = np.abs(nearest[rows] - values), np.abs(values)
        narrow = _is_float32(values) & (values != np.rint(values))
        allowed = size * np.where(narrow, FLOAT32_NOISE, RELATIVE_NOISE) + ABSOLUTE_NOISE
        return rows[miss > allowed]


@dataclass(frozen=True)
class Rounding:
    """The steps of which every value is a multiple, largest first, and if float32 holds all."""

    steps: tuple[Fraction, ...]
    float32: bool


@dataclass(frozen=True)
class CommonSteps(ShortCircuit[Rounding]):
    """Which of some steps, given largest first, fit a whole column. None if none does."""

    field: Field
    steps: tuple[Fraction, ...]

    def fill(self, batch: Batch) -> Rounding | None:
        values = numbers(batch, self.field)
        steps, float32 = self.steps, values.dtype.kind == "f"
        few = values[:: len(values) // SCREENED + 1]
        for block in (few, *np.split(values, range(BLOCK, len(values), BLOCK))):
            if not (steps := _fitting(block, steps)):
                return None
            float32 = float32 and bool(_is_float32(block).all())
        return Rounding(steps, float32)

    def combine(self, first: Rounding, second: Rounding) -> Rounding | None:
        steps = tuple(step for step in first.steps if step in second.steps)
        return Rounding(steps, first.float32 and second.float32) if steps else None


def _fitting(values: Array, steps: tuple[Fraction, ...]) -> tuple[Fraction, ...]:
    """Keep the steps that fit. One that divides a step that fits needs no test."""
    kept: list[Fraction] = []
    for step in steps:
        if any(_divides(step, larger) for larger in kept) or not len(_misses(values, step)):
            kept.append(step)
    return tuple(kept)


def _divides(step: Fraction, larger: Fraction) -> bool:
    return larger.numerator * step.denominator % (larger.denominator * step.numerator) == 0


@dataclass(frozen=True)
class IsUnrounded(CellTest):
    """The number or date is not a multiple of `step`, by more than float noise."""

    step: Fraction

    def fails(self, batch: Batch) -> Array:
        cells = flat(batch, self.field)
        marks = np.zeros(len(cells), bool)
        if cells.dtype.is_float():
            marks[_misses(floats(batch, self.field), self.step)] = True
        elif len(rows := _misses(numbers(batch, self.field), self.step)):
            marks[cells.is_not_null().arg_true().to_numpy()[rows]] = True
        return marks
