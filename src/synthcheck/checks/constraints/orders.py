"""Constraints that put numbers or dates in order."""

import itertools
import re
from collections.abc import Sequence
from dataclasses import dataclass

from synthcheck.checks.constraints.base import BaseConstraint, as_quantity, sides
from synthcheck.checks.constraints.parameters import ColumnName, OneOrMore, TwoOrMore
from synthcheck.checks.rules.columns import Quantity
from synthcheck.dataset.database import MatchedColumn
from synthcheck.dataset.infer import date_format
from synthcheck.errors import ConstraintNotApplicableError
from synthcheck.metadata import Name
from synthcheck.summaries.base import gather
from synthcheck.summaries.counts.nulls import kind_of
from synthcheck.summaries.rows.predicates import IsInvalid, RowTest
from synthcheck.summaries.rows.rules import AnyOf, IsUnordered
from synthcheck.wording import listed, quote

# The directives that write each unit of time, from the finest to the coarsest.
PRECISIONS = {"1us": "f", "1s": "SXc", "1m": "M", "1h": "HI", "1d": "djx", "1mo": "mbB", "1y": "Yy"}


async def _finest_unit(each: Quantity) -> str | None:
    """Give the finest unit of time that a column of text writes."""
    column = each.column
    if each.kind != "datetime" or await kind_of(column.real) != "text":
        return None
    format_ = column.spec.datetime_format or await date_format(column.real, column.markers)
    written = set(re.findall("%[-#]?(.)", format_ or ""))
    return next((unit for unit, letters in PRECISIONS.items() if written & set(letters)), None)


async def coarser_precision(first: Quantity, second: Quantity) -> str | None:
    """Give the coarser unit of time of two columns of text dates, if their formats differ in it."""
    low, high = await gather(map(_finest_unit, (first, second)))
    if low is None or high is None or low == high:
        return None
    return max(low, high, key=list(PRECISIONS).index)


async def as_orderable(columns: list[MatchedColumn], constraint: str) -> list[Quantity]:
    """Read columns that all hold numbers, or all dates."""
    read = await gather(as_quantity(column, constraint, dates=True) for column in columns)
    if len({each.kind == "datetime" for each in read}) > 1:
        raise ConstraintNotApplicableError(
            f"The constraint {constraint} cannot compare numbers with dates, "
            f"and {listed(quote(column.name) for column in columns)} hold both."
        )
    return read


class Ordering(BaseConstraint, abstract=True):
    """The values that are present rise in the order of `names`."""

    strict_boundaries: bool

    def claim(self, columns: list[MatchedColumn]) -> str:
        sign = " < " if self.strict_boundaries else " <= "
        return sign.join(quote(column.name) for column in columns)

    async def tests(self, columns: list[MatchedColumn]) -> Sequence[RowTest]:
        read = await as_orderable(columns, self.name)
        precision = await self._precision(read)
        return [
            AnyOf(
                tuple(
                    IsUnordered(low, high, self.strict_boundaries, precision)
                    for low, high in itertools.combinations(fields, 2)
                )
                or (IsInvalid(fields[0]),)
            )
            for fields in sides(read)
        ]

    async def _precision(self, read: list[Quantity]) -> str | None:
        """Give the unit of time to which dates are cut, if they are not compared exactly."""
        return None


@dataclass
class Inequality(Ordering):
    """The low value is at most the high one, or with strict boundaries below it.

    A missing value breaks nothing. Text dates in two formats are compared at the coarser precision.

    >>> from polars import DataFrame
    >>> Inequality("born", "died").get_score(DataFrame({"born": [10, 90], "died": [80, 70]}))
    0.5
    """

    low_column_name: ColumnName
    high_column_name: ColumnName
    strict_boundaries: bool = False
    table_name: str | None = None

    @property
    def names(self) -> Sequence[Name]:
        return self.low_column_name, self.high_column_name

    async def _precision(self, read: list[Quantity]) -> str | None:
        return await coarser_precision(*read)


@dataclass
class Range(Ordering):
    """The middle value lies between the low and the high one, of those that are present.

    >>> from polars import DataFrame
    >>> Range("a", "b", "c", True).get_score(DataFrame({"a": [1, 1], "b": [2, 3], "c": [3, 3]}))
    0.5
    """

    low_column_name: ColumnName
    middle_column_name: ColumnName
    high_column_name: ColumnName
    strict_boundaries: bool
    table_name: str | None = None

    @property
    def names(self) -> Sequence[Name]:
        return self.low_column_name, self.middle_column_name, self.high_column_name


@dataclass
class ChainedInequality(Ordering):
    """The values that are present rise in the listed order.

    >>> from polars import DataFrame
    >>> data = DataFrame({"a": [1, 5], "b": [2, None], "c": [3, 4]})
    >>> ChainedInequality(["a", "b", "c"]).get_score(data)
    0.5
    """

    column_names: OneOrMore
    strict_boundaries: bool = True
    table_name: str | None = None

    @property
    def names(self) -> Sequence[Name]:
        return self.column_names


@dataclass
class Equality(BaseConstraint):
    """The numbers or dates that are present are equal.

    >>> from polars import DataFrame
    >>> Equality(["a", "b"]).get_score(DataFrame({"a": [1, 2, 3, 4], "b": [1.0, 2.0, None, 5.0]}))
    0.75
    """

    column_names: TwoOrMore
    table_name: str | None = None

    @property
    def names(self) -> Sequence[Name]:
        return self.column_names

    def claim(self, columns: list[MatchedColumn]) -> str:
        return " = ".join(quote(column.name) for column in columns)

    async def tests(self, columns: list[MatchedColumn]) -> Sequence[RowTest]:
        read = await as_orderable(columns, self.name)
        return [
            AnyOf(tuple(IsUnordered(*pair) for pair in itertools.permutations(fields, 2)))
            for fields in sides(read)
        ]
