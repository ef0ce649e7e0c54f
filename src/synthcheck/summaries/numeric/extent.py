"""The range of a column of numbers or dates. Dates are whole numbers of their unit."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from synthcheck.columns.column import Array, to_floats
from synthcheck.columns.table import Batch, Field, per_batch
from synthcheck.summaries.base import Additive, Summary

SIGNIFICANT_DIGITS = 14
ZERO_NOISE = 1e-13
MOST_ZERO_NOISE = 1e-9
RESIDUE_BITS = 10


def _is_inexact(values: pl.Series) -> bool:
    return values.dtype.is_float() or values.dtype in (pl.UInt64, pl.Int128, pl.Null)


def _widened(values: pl.Series) -> pl.Series:
    return values.cast(pl.Float64 if _is_inexact(values) else pl.Int64)


@per_batch
def _physical(batch: Batch, field: Field) -> pl.Series:
    return _widened(batch.column(field).flat())


def numbers(batch: Batch, field: Field, own: bool = False) -> Array:
    """Give the values that are present, as int64 or float64; with `own`, in a new array."""
    values = _physical(batch, field)
    present = values.drop_nulls() if values.has_nulls() else values
    # Copy at most once, and in NumPy, whose large arrays get huge pages.
    chunks = [chunk.to_numpy() for chunk in present.get_chunks()]
    return chunks[0] if len(chunks) == 1 and not own else np.concatenate(chunks)


@per_batch
def floats(batch: Batch, field: Field) -> Array:
    """Give a float for each row, NaN where it has no value."""
    column = batch.column(field)
    if column.floats is not None:
        return column.floats
    return column.spread(to_floats(_widened(column.values)))


def by_row(batch: Batch, field: Field) -> Array:
    """Like `floats`, but integers without nulls stay integers, which spares a copy."""
    column = batch.column(field)
    if column.floats is None and column.codes is None and column.values.n_chunks() == 1:
        values = _physical(batch, field)
        if not values.has_nulls():
            return values.to_numpy()
    return floats(batch, field)


def noise(points: Array) -> Array:
    """Give the distance within which a float differs from each point only by rounding noise."""
    if points.dtype.kind != "f":
        return np.zeros_like(points)
    with np.errstate(divide="ignore"):
        magnitude = np.floor(np.log10(np.abs(np.where(np.isfinite(points), points, 0.0))))
    return np.asarray(0.5 * 10.0 ** (magnitude + 1 - SIGNIFICANT_DIGITS))


def noise_at_zero(*ends: float) -> float:
    """Give the size of the rounding noise that numbers with these extremes can leave at zero."""
    scale = max((abs(end) for end in ends if math.isfinite(end)), default=0.0)
    return min(scale * ZERO_NOISE, MOST_ZERO_NOISE)


def noise_around(points: Array, zero: float) -> Array:
    """Like `noise`, but a point at 0 gets `zero`, which comes from `noise_at_zero`."""
    return np.where(points == 0, zero, noise(points)) if zero else noise(points)


def is_residue(values: Array) -> Array:
    """Mark the floats with only a few bits, which is all that a cancelled sum leaves behind."""
    return np.asarray(np.frexp(values)[0] * 2**RESIDUE_BITS % 1 == 0)


@dataclass(frozen=True)
class Range:
    """The least and the greatest value. With no values, `low` is above `high`."""

    low: float = np.inf
    high: float = -np.inf

    @property
    def empty(self) -> bool:
        """Whether there was no value."""
        return self.low > self.high

    @property
    def width(self) -> float:
        """The distance between the ends."""
        return self.high - self.low

    def widened(self) -> Range:
        """Move the ends out by their rounding noise."""
        zero = noise_at_zero(self.low, self.high)

        def slack(end: float) -> float:
            if not isinstance(end, float):
                return 0
            point = np.array(end)
            return (
                zero + abs(end) if abs(end) <= zero and is_residue(point) else noise(point).item()
            )

        low, high = slack(self.low), slack(self.high)
        return Range(self.low - low, self.high + high)


@dataclass(frozen=True)
class Extent(Summary[Range]):
    """The range of a column's values, or of its finite ones."""

    field: Field
    finite: bool = False

    def fill(self, batch: Batch) -> Range:
        column = batch.column(self.field)
        with_nulls = column.floats is not None and column.values.has_nulls()
        if with_nulls or column.codes is not None:  # Quicker than a null mask or expanding codes.
            cells = floats(batch, self.field)
            ends = np.fmin.reduce(cells, initial=np.inf), np.fmax.reduce(cells, initial=-np.inf)
            if max(map(abs, ends)) < 2**53:
                return Range(*map(float if _is_inexact(column.values) else int, ends))
        values: Any = _physical(batch, self.field)
        low, high = values.min(), values.max()
        if self.finite and (low == -np.inf or high == np.inf):
            values = values.filter(values.is_finite())
            low, high = values.min(), values.max()
        return Range() if low is None else Range(low, high)

    def merge(self, first: Range, second: Range) -> Range:
        return Range(min(first.low, second.low), max(first.high, second.high))


def beyond(batch: Batch, field: Field, bounds: Range) -> tuple[Array, Array]:
    """Mark the rows below and above the bounds."""
    values = _physical(batch, field)
    if values.dtype.is_float() or not values.has_nulls():
        cells = floats(batch, field) if values.dtype.is_float() else numbers(batch, field)
        return cells < bounds.low, cells > bounds.high
    cells, present = values.fill_null(0).to_numpy(), values.is_not_null().to_numpy()
    return (cells < bounds.low) & present, (cells > bounds.high) & present


@dataclass(frozen=True)
class Outside(Additive[Array]):
    """How many values lie below and above the bounds."""

    field: Field
    bounds: Range

    def fill(self, batch: Batch) -> Array:
        return np.array([np.count_nonzero(side) for side in beyond(batch, self.field, self.bounds)])
