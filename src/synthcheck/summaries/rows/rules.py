"""Ways in which a row can break a rule about its own numbers or dates, learned or declared."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from synthcheck.columns.column import Array
from synthcheck.columns.table import Batch, Field, Fields, per_batch
from synthcheck.summaries.base import Additive, ShortCircuit, Totals
from synthcheck.summaries.numeric.extent import by_row, floats
from synthcheck.summaries.rows.predicates import CellTest, RowTest


@per_batch
def flat(batch: Batch, field: Field) -> pl.Series:
    """Give one value for each row."""
    return batch.column(field).flat()


def _marks(verdicts: pl.Series) -> Array:
    """Mark the rows at which a comparison is true. It is not where a value is missing."""
    verdicts = verdicts.fill_null(False)
    return verdicts.to_numpy() if verdicts.any() else np.zeros(len(verdicts), bool)


@dataclass(frozen=True)
class IsUnordered(RowTest):
    """`low` is above `high`, or with `strict` equal to it. A missing value breaks nothing.

    `precision` is a Polars duration, such as `1d`, to which two dates are truncated first.
    """

    low: Field
    high: Field
    strict: bool = False
    precision: str | None = None

    @property
    def shown(self) -> Fields:
        return self.low, self.high

    def fails(self, batch: Batch) -> Array:
        low, high = flat(batch, self.low), flat(batch, self.high)
        dtype = low.dtype if low.dtype == high.dtype else _shared_dtype(low.dtype, high.dtype)
        if dtype == pl.Float64:
            compare = np.greater_equal if self.strict else np.greater
            return compare(by_row(batch, self.low), by_row(batch, self.high))
        low, high = low.cast(dtype), high.cast(dtype)
        if self.precision is not None:
            low, high = low.dt.truncate(self.precision), high.dt.truncate(self.precision)
        return _marks(low >= high if self.strict else low > high)


def _shared_dtype(*dtypes: pl.DataType) -> pl.DataType:
    if pl.Datetime in dtypes:
        return pl.Datetime("us")
    if all(dtype.is_integer() for dtype in dtypes):
        return pl.Int128()
    return pl.Float32() if pl.Float32 in dtypes else pl.Float64()


@dataclass(frozen=True)
class IsOffStep(CellTest):
    """The number is not a multiple of a whole `step`."""

    step: int = 1

    def fails(self, batch: Batch) -> Array:
        values = flat(batch, self.field)
        if values.dtype.is_integer():
            if self.step == 1:
                return np.zeros(len(values), bool)
            return _marks(values.cast(pl.Int128) % pl.Series([self.step], dtype=pl.Int128) != 0)
        numbers = floats(batch, self.field)
        with np.errstate(invalid="ignore"):
            rest = numbers - np.floor(numbers) if self.step == 1 else np.fmod(numbers, self.step)
        return np.asarray((rest != 0) & ~np.isnan(numbers))


@dataclass(frozen=True)
class IsNotOneHot(RowTest):
    """The numbers are not a single 1 among 0s."""

    fields: Fields

    @property
    def shown(self) -> Fields:
        return self.fields

    def fails(self, batch: Batch) -> Array:
        columns = [floats(batch, field) for field in self.fields]
        ones, zeros = (sum(column == bit for column in columns) for bit in (1, 0))
        return np.asarray((ones != 1) | (zeros != len(columns) - 1))


@dataclass(frozen=True)
class AnyOf(RowTest):
    """The row fails one of several tests."""

    tests: tuple[RowTest, ...]

    @property
    def shown(self) -> Fields:
        return tuple(dict.fromkeys(field for test in self.tests for field in test.shown))

    @property
    def keys(self) -> tuple[Fields, ...]:
        return next((test.keys for test in self.tests if test.keys), ())

    def fails(self, batch: Batch) -> Array:
        first, *others = self.tests
        marks = first.fails(batch)
        for test in others:
            marks = marks | test.fails(batch)
        return marks


def _complete_rows(batch: Batch, fields: Fields) -> int:
    columns = [flat(batch, field) for field in fields]
    nulls = [column.is_null() for column in columns if column.has_nulls()]
    return len(columns[0]) - (pl.select(pl.any_horizontal(nulls).sum()).item() if nulls else 0)


@dataclass(frozen=True)
class CompleteRows(Additive[int]):
    """How many rows have a value in each of some columns."""

    fields: Fields

    def fill(self, batch: Batch) -> int:
        return _complete_rows(batch, self.fields)


@dataclass(frozen=True)
class Unbroken(ShortCircuit[int]):
    """How many rows have all the values that a test reads, or None if any row fails it."""

    test: RowTest

    def fill(self, batch: Batch) -> int | None:
        return None if self.test.fails(batch).any() else _complete_rows(batch, self.test.shown)


@dataclass(frozen=True)
class Support(Totals):
    """The rows that have all the values that a test reads, and the rows that fail it."""

    rows: int
    exceptions: int


@dataclass(frozen=True)
class SeldomBroken(ShortCircuit[Support]):
    """The support for a rule, or None if more than `most` rows fail its test."""

    test: RowTest
    most: int

    @property
    def keys(self) -> tuple[Fields, ...]:
        return self.test.keys

    @property
    def splits(self) -> bool:
        return self.test.splits

    def fill(self, batch: Batch) -> Support | None:
        exceptions = int(np.count_nonzero(self.test.fails(batch)))
        if exceptions > self.most:
            return None
        return Support(_complete_rows(batch, self.test.shown), exceptions)

    def combine(self, first: Support, second: Support) -> Support | None:
        return None if first.exceptions + second.exceptions > self.most else first + second
