"""Constraints that work out a number or a date from others. No text is ever evaluated."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Literal

import msgspec
import numpy as np

from synthcheck.checks.constraints.base import BaseConstraint, as_dates, as_quantity, sides
from synthcheck.checks.constraints.parameters import (
    ColumnName,
    Finite,
    OneOrMore,
    Positive,
    Tolerance,
)
from synthcheck.columns.table import Field
from synthcheck.dataset.database import MatchedColumn
from synthcheck.errors import ConstraintNotApplicableError
from synthcheck.metadata import Name
from synthcheck.summaries.base import gather
from synthcheck.summaries.constraints.arithmetic import IsMiscalculated, IsOffDate
from synthcheck.summaries.counts.nulls import CountNulls
from synthcheck.summaries.numeric.order import order_statistics
from synthcheck.summaries.rows.formulas import IsOffCurve
from synthcheck.summaries.rows.predicates import RowTest
from synthcheck.wording import counted, listed, quote

SECONDS = {
    "microseconds": 1e-6,
    "milliseconds": 1e-3,
    "seconds": 1,
    "minutes": 60,
    "hours": 3_600,
    "days": 86_400,
    "weeks": 604_800,
}
MONTHS = {"months": 1, "years": 12}
CURVE_SLICES = 512


def within(tolerance: float) -> str:
    """Write `, to within 0.5`, or nothing where there is no tolerance."""
    return f", to within {tolerance:.12g}" if tolerance else ""


def _plus(constant: float) -> str:
    return f" {'+-'[constant < 0]} {abs(constant):.12g}" if constant else ""


@dataclass
class Formula(BaseConstraint):
    """The result is `factor` times the columns, joined by the `operators`, plus `constant`.

    Products and ratios bind first. The result may be off by `tolerance`, each other column by its
    place in `column_tolerances`, and every number by the share `relative_tolerance` of its size.
    A missing value breaks nothing, and nor does a divisor of 0.

    >>> from polars import DataFrame
    >>> data = DataFrame({"price": [2.5, 4.0], "units": [2, 3], "off": [1, 0], "due": [4, 11]})
    >>> Formula("due", ["price", "units", "off"], ["*", "-"]).get_score(data)
    0.5
    """

    result_column_name: ColumnName
    column_names: OneOrMore
    operators: list[Literal["+", "-", "*", "/"]]
    factor: Finite = 1.0
    constant: Finite = 0.0
    tolerance: Tolerance = 0.0
    column_tolerances: list[Tolerance] | None = None
    relative_tolerance: Tolerance = 0.0
    table_name: str | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        columns = len(self.column_names)
        if len(self.operators) != columns - 1:
            self.refuse(
                f"needs {counted(columns - 1, 'operator')} for {counted(columns, 'column')}"
            )
        if self.column_tolerances is not None and len(self.column_tolerances) != columns:
            self.refuse("needs one of column_tolerances for each of column_names")
        if not self.factor:
            self.refuse("needs a factor other than 0")

    @property
    def names(self) -> Sequence[Name]:
        return *self.column_names, self.result_column_name

    def claim(self, columns: list[MatchedColumn]) -> str:
        first, *others, result = (quote(column.name) for column in columns)
        text = first + "".join(f" {o} {c}" for o, c in zip(self.operators, others, strict=True))
        if self.factor != 1:
            text = f"{self.factor:.12g} * " + (f"({text})" if others else text)
        text = f"{result} = {text}{_plus(self.constant)}{within(self.tolerance)}"
        loose = zip((first, *others), self.column_tolerances or (), strict=False)
        slack = listed(f"{name} by {tolerance:.12g}" for name, tolerance in loose if tolerance)
        return text + f", allowing for the rounding of {slack}" * bool(slack)

    async def tests(self, columns: list[MatchedColumn]) -> Sequence[RowTest]:
        read = await gather(as_quantity(column, self.name) for column in columns)
        tolerances = *(self.column_tolerances or [0.0] * len(self.column_names)), self.tolerance
        terms = tuple(self.operators), self.factor, self.constant
        return [
            IsMiscalculated(fields[:-1], fields[-1], *terms, tolerances, self.relative_tolerance)
            for fields in sides(read)
        ]


@dataclass
class DateOffset(BaseConstraint):
    """The end is the start plus the duration and `constant`, to within `tolerance`.

    All three count in `unit`: a name from `microseconds` to `years`, or a number of seconds. Months
    and years follow the calendar. A missing value breaks nothing.

    >>> from polars import DataFrame
    >>> data = DataFrame({"in": ["2024-01-30"] * 2, "out": ["2024-02-01"] * 2, "nights": [2, 3]})
    >>> DateOffset("in", "out", "nights").get_score(data)
    0.5
    """

    start_column_name: ColumnName
    end_column_name: ColumnName
    duration_column_name: ColumnName | None = None
    unit: str | Positive = "days"
    constant: Finite = 0.0
    tolerance: Tolerance = 0.0
    table_name: str | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if isinstance(self.unit, str) and self.unit not in SECONDS | MONTHS:
            self.refuse(
                f"has no unit {quote(self.unit)}. Give a number of seconds, or one of "
                + ", ".join(SECONDS | MONTHS)
            )

    @property
    def names(self) -> Sequence[Name]:
        names = self.start_column_name, self.duration_column_name, self.end_column_name
        return [name for name in names if name is not None]

    def claim(self, columns: list[MatchedColumn]) -> str:
        start, *duration, end = (quote(column.name) for column in columns)
        unit = self.unit if isinstance(self.unit, str) else f"units of {self.unit:.12g} seconds"
        span = f" + {duration[0]}{_plus(self.constant)}" if duration else _plus(self.constant)
        return f"{end} = {start}{span or ' + 0'} {unit}{within(self.tolerance)}"

    async def tests(self, columns: list[MatchedColumn]) -> Sequence[RowTest]:
        start, end, *duration = await gather(
            [as_dates(column, self.name) for column in (columns[0], columns[-1])]
            + [as_quantity(column, self.name) for column in columns[1:-1]]
        )
        unit = (SECONDS | MONTHS)[self.unit] if isinstance(self.unit, str) else self.unit
        terms = unit, self.unit in MONTHS, self.constant, self.tolerance
        synthetic, real = (duration[0].synthetic, duration[0].real) if duration else (None, None)
        return [
            IsOffDate(start.synthetic, synthetic, end.synthetic, *terms),
            IsOffDate(start.real, real, end.real, *terms),
        ]


@dataclass
class FixedCurve(BaseConstraint):
    """Two numbers stand at the same real rank, or with `rising=False` at opposite ones.

    That holds where one follows from the other, as a logarithm does. `tolerance` is a share of the
    real ranks. A missing value breaks nothing.

    >>> from polars import DataFrame
    >>> constraint = FixedCurve("side", "area")
    >>> constraint.fit(DataFrame({"side": range(100), "area": [n * n for n in range(100)]}))
    >>> constraint.get_score(DataFrame({"side": [10, 50], "area": [100, 100]}))
    0.5
    """

    first_column_name: ColumnName
    second_column_name: ColumnName
    rising: bool = True
    tolerance: Annotated[float, msgspec.Meta(ge=0, le=1)] = 0.02
    table_name: str | None = None
    needs_fit = True

    @property
    def names(self) -> Sequence[Name]:
        return self.first_column_name, self.second_column_name

    def claim(self, columns: list[MatchedColumn]) -> str:
        first, second = (quote(column.name) for column in columns)
        return f"{second} {'rises' if self.rising else 'falls'} with {first} along the real curve"

    async def tests(self, columns: list[MatchedColumn]) -> Sequence[RowTest]:
        first, second = await gather(as_quantity(column, self.name) for column in columns)
        real = first.real, second.real
        sizes = [cells.values for cells in await gather(map(CountNulls, real))]
        if min(sizes) < 2:
            raise ConstraintNotApplicableError(
                f"The constraint {self.name} needs at least two real values in each column."
            )
        slices = min(CURVE_SLICES, min(sizes) - 1)
        marks = tuple(
            await gather(_cut_points(f, n, slices) for f, n in zip(real, sizes, strict=True))
        )
        slack = 1 + math.ceil(self.tolerance * (slices + 1))
        return [
            IsOffCurve(fields, marks, 1 if self.rising else -1, slack)
            for fields in ((first.synthetic, second.synthetic), real)
        ]


async def _cut_points(field: Field, values: int, slices: int) -> tuple[float, ...]:
    ranks = (values - 1) * np.arange(slices + 1) // slices
    return tuple(map(float, await order_statistics(field, ranks)))
