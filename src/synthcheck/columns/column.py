"""The cells of one column, in one batch of rows."""

import datetime as dt
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
import polars as pl
from numpy.typing import NDArray

from synthcheck.errors import InputError

Array = NDArray[Any]
Kind = Literal["number", "datetime", "boolean", "text", "mixed", "empty", "nested"]

DAY = 86_400_000_000
"""In microseconds."""
FIRST_DAY, LAST_DAY = ((day - dt.date(1970, 1, 1)).days for day in (dt.date.min, dt.date.max))
OUTSIDE_CALENDAR = "has a date outside the years 1 to 9999. Correct it, or leave the cell empty."
MOST_DIGITS = 38
"""The precision of Polars' decimals."""
BLOCK = 1 << 16
"""The number of rows that fit in the CPU cache together with their temporaries."""


class CellError(InputError):
    """A column holds a cell that cannot be compared. `problem` follows the column's name."""

    def __init__(self, problem: str, column: str = "A column") -> None:
        super().__init__(f"{column} {problem}")
        self.problem = problem


def look_up(table: Array, codes: Array) -> Array:
    """Give `table[codes]`. In blocks, since NumPy first widens all the codes to 64 bits."""
    if len(codes) <= BLOCK:
        return table.take(codes)
    found = np.empty(len(codes), table.dtype)
    for start in range(0, len(codes), BLOCK):
        table.take(codes[start : start + BLOCK], out=found[start : start + BLOCK], mode="wrap")
    return found


def to_floats(values: pl.Series) -> Array:
    """Give numbers as floats, with NaN for null. `to_numpy` alone takes five times as long."""
    floats = values.cast(pl.Float64)
    return (floats.fill_null(np.nan) if floats.has_nulls() else floats).to_numpy()


def finite_floats(values: pl.Series) -> Array:
    """Give numbers as floats, and dates as microseconds. What is not finite is NaN."""
    cells = values.dt.epoch("us") if values.dtype == pl.Datetime else values
    numbers = to_floats(cells)
    infinite = np.isinf(numbers)
    return np.where(infinite, np.nan, numbers) if infinite.any() else numbers


@dataclass(frozen=True, eq=False)
class Column:
    """Cells, with null as the only missing value.

    With `codes`, the column is dictionary-encoded: row `i` is `values[codes[i]]`, so work on
    `values` is done once for each entry. The dictionary may have repeated and unused entries.

    `invalid` lines up with `values`. It holds the text of cells that are not of the column's type,
    where `values` is null. A `mixed` column holds values of several types (see `tagged`).
    `floats` is the user's own float64 array, with NaN for null, if the column came from one.
    """

    values: pl.Series
    codes: Array | None = None
    invalid: pl.Series | None = None
    mixed: bool = False
    floats: Array | None = None

    def __len__(self) -> int:
        return len(self.values if self.codes is None else self.codes)

    @property
    def kind(self) -> Kind:
        """The logical type."""
        dtype = self.values.dtype
        if dtype == pl.String:
            return "mixed" if self.mixed else "text"
        if dtype.is_numeric():
            return "number"
        if dtype == pl.Datetime:
            return "datetime"
        if dtype == pl.Boolean:
            return "boolean"
        return "empty" if dtype == pl.Null else "nested"

    def spread(self, by_value: Array) -> Array:
        """Turn an array that lines up with `values` into one that lines up with the rows."""
        return by_value if self.codes is None else look_up(by_value, self.codes)

    def flat(self) -> pl.Series:
        """Give one value for each row."""
        return self.values if self.codes is None else self.values[self.codes]

    def is_invalid(self) -> Array:
        """Mark the rows whose cell is not of the column's type."""
        if self.invalid is None:
            return np.zeros(len(self), bool)
        return self.spread(self.invalid.is_not_null().to_numpy())

    def is_missing(self) -> Array:
        """Mark the rows whose cell is missing. An invalid cell is not missing."""
        if not self.values.null_count():
            return np.zeros(len(self), bool)
        nulls = self.spread(self.values.is_null().to_numpy())
        return nulls if self.invalid is None else nulls & ~self.is_invalid()

    def take(self, rows: Array) -> Column:
        """Give the cells at these positions."""
        if self.codes is not None:
            return replace(self, codes=self.codes.take(rows))
        invalid = None if self.invalid is None else self.invalid[rows]
        return replace(self, values=self.values[rows], invalid=invalid, floats=None)


def per_second(dtype: pl.DataType) -> float:
    """Give the units in a second of a column of dates, which holds micro- or nanoseconds."""
    return 1e9 if dtype == pl.Datetime("ns") else 1e6


def blank(rows: int) -> Column:
    """Make a column in which every cell is missing."""
    return Column(pl.Series([None]), np.zeros(rows, np.uint8))
