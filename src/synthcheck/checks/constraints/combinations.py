"""Constraints that allow only what the real data has."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from synthcheck.checks.constraints.base import BaseConstraint, as_quantity
from synthcheck.checks.constraints.parameters import ColumnName, OneOrMore, TwoOrMore
from synthcheck.columns.table import Field
from synthcheck.dataset.database import MatchedColumn
from synthcheck.metadata import Name
from synthcheck.summaries.base import gather
from synthcheck.summaries.rows.combinations import Pattern, novelty
from synthcheck.summaries.rows.predicates import RowTest
from synthcheck.wording import listed, quote

CATEGORY_SDTYPES = ("categorical", "boolean")
"""The sdtypes whose values SDMetrics' constraints take as categories."""


async def _novelty(
    columns: list[MatchedColumn],
    by_value: list[MatchedColumn],
    numbers: Sequence[Field | None] = (None, None),
) -> Sequence[RowTest]:
    read = dict(zip(columns, await gather(column.read() for column in columns), strict=True))
    real, synthetic = (
        Pattern(tuple(read[c][side] for c in read), tuple(read[c][side] for c in by_value), number)
        for side, number in enumerate(numbers)
    )
    return [await novelty(real, synthetic)]


def _named(columns: list[MatchedColumn]) -> str:
    return listed((quote(column.name) for column in columns), 8)


@dataclass
class FixedCombinations(BaseConstraint):
    """The columns hold a combination of values that some real row has. Missing is a value.

    >>> from polars import DataFrame
    >>> constraint = FixedCombinations(["city", "country"])
    >>> constraint.fit(DataFrame({"city": ["Oslo", "Lima"], "country": ["NO", "PE"]}))
    >>> constraint.get_score(DataFrame({"city": ["Oslo", "Lima"], "country": ["NO", "NO"]}))
    0.5
    """

    column_names: TwoOrMore
    table_name: str | None = None
    learns = True

    @property
    def names(self) -> Sequence[Name]:
        return self.column_names

    def claim(self, columns: list[MatchedColumn]) -> str:
        return f"{_named(columns)} are combined as in some real row"

    async def tests(self, columns: list[MatchedColumn]) -> Sequence[RowTest]:
        return await _novelty(columns, columns)


@dataclass
class FixedNullCombinations(BaseConstraint):
    """Some real row has the same columns missing, and by default the same categories beside them.

    >>> from polars import DataFrame
    >>> constraint = FixedNullCombinations(["paid", "amount"])
    >>> constraint.fit(DataFrame({"paid": [True, False], "amount": [9.5, None]}))
    >>> constraint.get_score(DataFrame({"paid": [True, False], "amount": [7.0, 3.0]}))
    0.5
    """

    column_names: TwoOrMore
    table_name: str | None = None
    fix_category_values: bool = True
    learns = True

    @property
    def names(self) -> Sequence[Name]:
        return self.column_names

    def by_value(self, columns: list[MatchedColumn]) -> list[MatchedColumn]:
        """Give the columns that count by their value, and not only by being missing."""
        return [
            c for c in columns if self.fix_category_values and c.spec.sdtype in CATEGORY_SDTYPES
        ]

    def claim(self, columns: list[MatchedColumn]) -> str:
        what = "gaps and categories" if self.by_value(columns) else "gaps"
        return f"{_named(columns)} have the {what} of some real row"

    async def tests(self, columns: list[MatchedColumn]) -> Sequence[RowTest]:
        return await _novelty(columns, self.by_value(columns))


@dataclass
class MixedScales(BaseConstraint):
    """The segment occurs in the real data, and the number is missing or in its real range there.

    >>> from polars import DataFrame
    >>> constraint = MixedScales("height", ["unit"])
    >>> constraint.fit(DataFrame({"unit": ["m", "m", "cm", "cm"], "height": [1, 2, 100, 200]}))
    >>> constraint.get_score(DataFrame({"unit": ["m", "cm"], "height": [180.0, 180.0]}))
    0.5
    """

    mixed_scale_column_name: ColumnName
    segment_column_names: OneOrMore
    table_name: str | None = None
    learns = True

    @property
    def names(self) -> Sequence[Name]:
        return self.mixed_scale_column_name, *self.segment_column_names

    def sdtypes(self, place: int) -> Collection[str]:
        return CATEGORY_SDTYPES if place else {"numerical"}

    def claim(self, columns: list[MatchedColumn]) -> str:
        return f"{quote(columns[0].name)} is within the real range for its {_named(columns[1:])}"

    async def tests(self, columns: list[MatchedColumn]) -> Sequence[RowTest]:
        number, segments = await as_quantity(columns[0], self.name), columns[1:]
        return await _novelty(segments, segments, (number.real, number.synthetic))
