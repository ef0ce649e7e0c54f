"""Constraints on the values that numbers may take."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Annotated, Literal

import msgspec

from synthcheck.checks.constraints.base import BaseConstraint, as_quantity
from synthcheck.checks.constraints.parameters import ColumnName, OneOrMore
from synthcheck.dataset.database import MatchedColumn
from synthcheck.metadata import Name
from synthcheck.summaries.base import gather
from synthcheck.summaries.rows.predicates import RowTest
from synthcheck.summaries.rows.rules import IsNotOneHot, IsOffStep
from synthcheck.wording import listed, quote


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
        sides = zip(*((each.synthetic, each.real) for each in read), strict=True)
        return [IsNotOneHot(fields) for fields in sides]
