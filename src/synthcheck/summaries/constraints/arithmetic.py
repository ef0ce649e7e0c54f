"""Ways in which a number or a date can fail to be what a declared formula gives."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from synthcheck.columns.column import Array, per_second
from synthcheck.columns.table import Batch, Field, Fields
from synthcheck.summaries.numeric.extent import floats
from synthcheck.summaries.numeric.steps import FLOAT32_NOISE, RELATIVE_NOISE
from synthcheck.summaries.rows.predicates import RowTest

Interval = tuple[Array, Array]
"""For each row, the least and the greatest value that a number may stand for."""
CLOCK_NOISE = 5e-6
"""Seconds. A float holds the time since 1970 to about a tenth of that."""
MOST_MONTHS = 12e6


def float_noise(batch: Batch, field: Field) -> float:
    """Give the relative error that storing a column's numbers may have caused."""
    return FLOAT32_NOISE if batch.column(field).values.dtype == pl.Float32 else RELATIVE_NOISE


def around(batch: Batch, field: Field, tolerance: float, relative: float = 0.0) -> Interval:
    """Widen each number by a tolerance, by a share of its size, and by float noise."""
    values = floats(batch, field)
    size = np.abs(np.where(np.isfinite(values), values, 0.0))
    slack = tolerance * (1 + RELATIVE_NOISE) + size * (relative + float_noise(batch, field))
    return values - slack, values + slack


def overlap(first: Interval, second: Interval) -> Array:
    """Mark the rows in which two intervals meet. NaN meets nothing."""
    return np.asarray((first[0] <= second[1]) & (second[0] <= first[1]))


def is_complete(batch: Batch, fields: Fields) -> Array:
    """Mark the rows that have a number in each of the fields."""
    return np.asarray(np.logical_and.reduce([~np.isnan(floats(batch, f)) for f in fields]))


def _times(first: Interval, second: Interval) -> Interval:
    corners = np.array([a * b for a in first for b in second])
    return corners.min(axis=0), corners.max(axis=0)


@dataclass(frozen=True)
class IsMiscalculated(RowTest):
    """The `result` is not `factor` times the operands, joined by `operators`, plus `constant`.

    Products and ratios bind first. Each number may be off by its place in `tolerances`, the
    result's being last, and by the share `relative`. A row that lacks a value breaks nothing, and
    nor does one whose divisor may be 0.
    """

    operands: Fields
    result: Field
    operators: tuple[str, ...]
    factor: float
    constant: float
    tolerances: tuple[float, ...]
    relative: float

    @property
    def shown(self) -> Fields:
        return *self.operands, self.result

    def fails(self, batch: Batch) -> Array:
        *operands, result = (
            around(batch, field, tolerance, self.relative)
            for field, tolerance in zip(self.shown, self.tolerances, strict=True)
        )
        tested, terms = is_complete(batch, self.shown), []
        with np.errstate(all="ignore"):
            for operator, (low, high) in zip(("+", *self.operators), operands, strict=True):
                if operator in "+-":
                    terms.append((low, high) if operator == "+" else (-high, -low))
                elif operator == "*":
                    terms[-1] = _times(terms[-1], (low, high))
                else:
                    tested &= (low > 0) | (high < 0)
                    terms[-1] = _times(terms[-1], (1 / high, 1 / low))
            low, high = (self.factor * end + self.constant for end in np.sum(terms, axis=0))
        wanted = (low, high) if self.factor > 0 else (high, low)
        return np.asarray(tested & ~overlap(wanted, result))


def _seconds(batch: Batch, field: Field) -> Array:
    return floats(batch, field) / per_second(batch.column(field).values.dtype)


def _months_later(seconds: Array, months: Array) -> Array:
    """Move along the calendar, to the month's last day if need be. A fraction is interpolated."""
    days, time = np.divmod(np.nan_to_num(seconds), 86_400)
    day = days.astype(np.int64).astype("datetime64[D]")
    month, months = (
        day.astype("datetime64[M]"),
        np.nan_to_num(months.clip(-MOST_MONTHS, MOST_MONTHS)),
    )
    whole = np.floor(months).astype(np.int64)

    def later(steps: Array) -> Array:
        first, following = ((month + (steps + n).astype("m8[M]")).astype("M8[D]") for n in (0, 1))
        last = following - np.timedelta64(1, "D")
        return np.asarray(np.minimum(first + (day - month), last).astype(np.int64))

    before, after = later(whole), later(whole + 1)
    return np.asarray((before + (months - whole) * (after - before)) * 86_400 + time)


@dataclass(frozen=True)
class IsOffDate(RowTest):
    """The `end` is not the `start` plus the `duration` and a `constant`, within a `tolerance`.

    Those three count in a `unit` of so many seconds, or with `calendar` of so many months. A row
    that lacks a value breaks nothing.
    """

    start: Field
    duration: Field | None
    end: Field
    unit: float
    calendar: bool
    constant: float
    tolerance: float

    @property
    def shown(self) -> Fields:
        return tuple(filter(None, (self.start, self.duration, self.end)))

    def fails(self, batch: Batch) -> Array:
        start, end = _seconds(batch, self.start), _seconds(batch, self.end)
        if self.duration is None:
            spans = np.full(len(start), -self.tolerance), np.full(len(start), self.tolerance)
        else:
            spans = around(batch, self.duration, self.tolerance)
        move = _months_later if self.calendar else np.add
        low, high = (move(start, (span + self.constant) * self.unit) for span in spans)
        agrees = overlap((low, high), (end - CLOCK_NOISE, end + CLOCK_NOISE))
        return np.asarray(is_complete(batch, self.shown) & ~agrees)
