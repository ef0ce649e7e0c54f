"""Constraints that hold a value between bounds, in the rows that meet a condition."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from synthcheck.checks.constraints.base import BaseConstraint, as_quantity
from synthcheck.checks.constraints.parameters import ColumnName, Finite, Values
from synthcheck.checks.constraints.values import instant, is_listed, one_of, unless_found
from synthcheck.columns.column import per_second
from synthcheck.columns.table import Field
from synthcheck.columns.tagged import EPOCH
from synthcheck.dataset.database import MatchedColumn
from synthcheck.errors import ConstraintNotApplicableError
from synthcheck.metadata import Name
from synthcheck.summaries.base import both, gather
from synthcheck.summaries.constraints.logic import AllOf, Not
from synthcheck.summaries.counts.nulls import Dtype
from synthcheck.summaries.numeric.extent import Range
from synthcheck.summaries.rows.predicates import IsOutside, RowTest
from synthcheck.wording import between, quote

Bound = int | Finite | str | None
"""A number, or a date in ISO form."""


@dataclass
class ConditionalBounds(BaseConstraint):
    """Where a condition holds, the number or date is missing or within bounds, which are inclusive.

    The condition is that another column has one of `conditional_values`, or lies from
    `conditional_min` to `conditional_max`. Any bound may be left out. Dates are ISO text.

    >>> from polars import DataFrame
    >>> data = DataFrame({"age": [12, 15, 40, 50], "pay": [0, 900, 0, 900]})
    >>> ConditionalBounds("pay", "age", conditional_max=17, max_value=0).get_score(data)
    0.75
    """

    column_name: ColumnName
    conditional_column_name: ColumnName
    conditional_values: Values | None = None
    conditional_min: Bound = None
    conditional_max: Bound = None
    min_value: Bound = None
    max_value: Bound = None
    table_name: str | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if (self.conditional_values is None) == (self._condition == (None, None)):
            self.refuse("needs either conditional_values, or conditional_min or conditional_max")
        if self._bounds == (None, None):
            self.refuse("needs a min_value or a max_value")
        for ends in (self._condition, self._bounds):
            try:
                given = [instant(e) if isinstance(e, str) else e for e in ends if e is not None]
                ordered = given == sorted(given)
            except TypeError, OverflowError, ValueError:
                self.refuse("needs bounds that are numbers, or dates such as '2024-01-31'")
            if not ordered:
                self.refuse(f"has the lower bound {quote(ends[0])} above {quote(ends[1])}")

    @property
    def _condition(self) -> tuple[Bound, Bound]:
        return self.conditional_min, self.conditional_max

    @property
    def _bounds(self) -> tuple[Bound, Bound]:
        return self.min_value, self.max_value

    @property
    def names(self) -> Sequence[Name]:
        return self.conditional_column_name, self.column_name

    def claim(self, columns: list[MatchedColumn]) -> str:
        condition, column = (quote(each.name) for each in columns)
        values = self.conditional_values
        met = between(*self._condition) if values is None else one_of(values)
        return f"where {condition} is {met}, {column} is {between(*self._bounds)}"

    async def tests(self, columns: list[MatchedColumn]) -> Sequence[RowTest]:
        sides = await both(self._meets(columns[0]), self._outside(columns[1], self._bounds, True))
        return [AllOf(tests) for tests in zip(*sides, strict=True)]

    async def idle(self, columns: list[MatchedColumn]) -> str | None:
        values = self.conditional_values
        return None if values is None else await unless_found(columns[0], values)

    async def _meets(self, column: MatchedColumn) -> Sequence[RowTest]:
        if (values := self.conditional_values) is None:
            return list(map(Not, await self._outside(column, self._condition, False)))
        return await gather(is_listed(field, values) for field in (await column.read())[::-1])

    async def _outside(
        self, column: MatchedColumn, ends: tuple[Bound, Bound], nullable: bool
    ) -> Sequence[RowTest]:
        read = await as_quantity(column, self.name, dates=True)
        dated = any(isinstance(end, str) for end in ends)
        if dated != (read.kind == "datetime"):
            raise ConstraintNotApplicableError(
                f"The constraint {self.name} needs {'numbers' if dated else 'dates in ISO form'} "
                f"as the bounds of {column.real.label}."
            )
        fields = read.synthetic, read.real
        ranges = await gather(_range(field, ends) for field in fields)
        return [IsOutside(f, r, nullable) for f, r in zip(fields, ranges, strict=True)]


async def _range(field: Field, ends: tuple[Bound, Bound]) -> Range:
    """Give bounds as a column stores its values."""
    dtype = (await Dtype(field)).values.dtype

    def stored(end: Bound, default: float) -> float:
        if isinstance(end, str):
            span = instant(end) - EPOCH
            return span // span.resolution * round(per_second(dtype) / 1e6)
        if end is None:
            return default
        return pl.Series([float(end)], dtype=dtype).item() if dtype.is_float() else end

    return Range(stored(ends[0], -np.inf), stored(ends[1], np.inf)).widened()
