"""Constraints on the values that numbers may take."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Annotated, Literal

import msgspec

from synthcheck.checks.constraints.base import BaseConstraint, as_dates, as_quantity, sides
from synthcheck.checks.constraints.parameters import ColumnName, OneOrMore
from synthcheck.columns.column import per_second
from synthcheck.dataset.database import MatchedColumn
from synthcheck.metadata import Name
from synthcheck.summaries.base import gather
from synthcheck.summaries.counts.nulls import Dtype
from synthcheck.summaries.numeric.steps import IsUnrounded
from synthcheck.summaries.rows.predicates import RowTest
from synthcheck.summaries.rows.rules import IsNotOneHot, IsOffStep
from synthcheck.wording import counted, listed, quote


@dataclass
class FixedIncrements(BaseConstraint):
    """The number is missing, or an exact multiple of a positive whole increment.

    >>> from polars import DataFrame
    >>> FixedIncrements("pay", 100).get_score(DataFrame({"pay": [200, 250, None, 0]}))
    0.75
    """

    column_name: ColumnName
    increment_value: Annotated[float, msgspec.Meta(gt=0, le=2**53, multiple_of=1)]
    table_name: str | None = None

    @property
    def names(self) -> Sequence[Name]:
        return (self.column_name,)

    def sdtypes(self, place: int) -> Collection[str]:
        return {"numerical"}

    def claim(self, columns: list[MatchedColumn]) -> str:
        return f"{quote(columns[0].name)} is a multiple of {self.increment_value:,.0f}"

    async def tests(self, columns: list[MatchedColumn]) -> Sequence[RowTest]:
        read = await as_quantity(columns[0], self.name)
        return [IsOffStep(side, int(self.increment_value)) for side in (read.synthetic, read.real)]


@dataclass
class FixedStep(BaseConstraint):
    """The number is missing, or a multiple of a step such as 0.01, apart from float noise.

    >>> from polars import DataFrame
    >>> FixedStep("price", 0.05).get_score(DataFrame({"price": [0.1 + 0.2, 1.99]}))
    0.5
    """

    column_name: ColumnName
    step: Annotated[float, msgspec.Meta(ge=1e-12, le=2**53)]
    table_name: str | None = None

    @property
    def names(self) -> Sequence[Name]:
        return (self.column_name,)

    def claim(self, columns: list[MatchedColumn]) -> str:
        return f"{quote(columns[0].name)} is a multiple of {self.step:,.12g}"

    async def tests(self, columns: list[MatchedColumn]) -> Sequence[RowTest]:
        read = await as_quantity(columns[0], self.name)
        step = Fraction(self.step).limit_denominator(10**12)
        return [IsUnrounded(side, step) for side in (read.synthetic, read.real)]


@dataclass
class FixedTimeStep(BaseConstraint):
    """The time is missing, or a multiple of `step_seconds` after midnight in UTC.

    >>> from polars import DataFrame
    >>> data = DataFrame({"at": ["2024-01-31 09:15:00", "2024-01-31 09:20:00"]})
    >>> FixedTimeStep("at", 900).get_score(data)
    0.5
    """

    column_name: ColumnName
    step_seconds: Annotated[int, msgspec.Meta(gt=0)]
    table_name: str | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if 86_400 % self.step_seconds:
            self.refuse("needs step_seconds that divide a day, which has 86400")

    @property
    def names(self) -> Sequence[Name]:
        return (self.column_name,)

    def claim(self, columns: list[MatchedColumn]) -> str:
        step = f"a multiple of {counted(self.step_seconds, 'second')} after"
        return (
            f"{quote(columns[0].name)} is {'at' if self.step_seconds == 86_400 else step} midnight"
        )

    async def tests(self, columns: list[MatchedColumn]) -> Sequence[RowTest]:
        read = await as_dates(columns[0], self.name)
        step = self.step_seconds * int(per_second((await Dtype(read.real)).values.dtype))
        return [IsUnrounded(side, Fraction(step)) for side in (read.synthetic, read.real)]


@dataclass
class OneHotEncoding(BaseConstraint):
    """One of the columns is 1 and the others are 0. SDV's `learning_strategy` changes nothing.

    >>> from polars import DataFrame
    >>> OneHotEncoding(["a", "b"]).get_score(DataFrame({"a": [1, 1], "b": [0, 1]}))
    0.5
    """

    column_names: OneOrMore
    table_name: str | None = None
    learning_strategy: Literal["one_hot", "categorical"] = "one_hot"

    @property
    def names(self) -> Sequence[Name]:
        return self.column_names

    def claim(self, columns: list[MatchedColumn]) -> str:
        return f"one of {listed((quote(c.name) for c in columns), 8)} is 1 and the others are 0"

    async def tests(self, columns: list[MatchedColumn]) -> Sequence[RowTest]:
        read = await gather(as_quantity(column, self.name) for column in columns)
        return [IsNotOneHot(fields) for fields in sides(read)]
