"""Constraints that allow only what the real data has."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Literal

from synthcheck.checks.constraints.base import (
    Applied,
    BaseConstraint,
    Part,
    as_quantity,
    find_tables,
)
from synthcheck.checks.constraints.parameters import ColumnName, OneOrMore, Tables, TwoOrMore
from synthcheck.columns.table import Field
from synthcheck.dataset.database import Database, MatchedColumn
from synthcheck.errors import ConstraintNotApplicableError
from synthcheck.metadata import Name
from synthcheck.summaries.base import both, gather
from synthcheck.summaries.constraints.logic import IsRemapped
from synthcheck.summaries.rows.combinations import CombinedColumns, IsNovel, novelty
from synthcheck.summaries.rows.predicates import RowTest
from synthcheck.wording import listed, quote

CATEGORY_SDTYPES = ("categorical", "boolean")
"""The sdtypes whose values SDMetrics' constraints take as categories."""


async def _novelty(
    columns: list[MatchedColumn],
    by_value: list[MatchedColumn],
    numbers: Sequence[Field | None] = (None, None),
) -> Sequence[IsNovel]:
    read = dict(zip(columns, await gather(column.read() for column in columns), strict=True))
    real, synthetic = (
        CombinedColumns(
            tuple(read[c][side] for c in read), tuple(read[c][side] for c in by_value), number
        )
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
    needs_fit = True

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
    needs_fit = True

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
class FixedMapping(BaseConstraint):
    """A source value that the real data has goes with a target that it has there.

    New source values are free, and a missing value breaks nothing. With `determines="missing"`, the
    source only decides whether the target is missing. With `"each_other"`, the target also
    determines the source.

    >>> from polars import DataFrame
    >>> constraint = FixedMapping("age", "group")
    >>> constraint.fit(DataFrame({"age": [10, 40], "group": ["child", "adult"]}))
    >>> constraint.get_score(DataFrame({"age": [10, 41], "group": ["adult", "adult"]}))
    0.5
    """

    source_column_name: ColumnName
    target_column_name: ColumnName
    determines: Literal["value", "missing", "each_other"] = "value"
    table_name: str | None = None
    needs_fit = True

    @property
    def names(self) -> Sequence[Name]:
        return self.source_column_name, self.target_column_name

    def claim(self, columns: list[MatchedColumn]) -> str:
        source, target = (quote(column.name) for column in columns)
        return {
            "value": f"{source} determines {target}",
            "missing": f"{source} determines whether {target} is missing",
            "each_other": f"{source} and {target} determine each other",
        }[self.determines] + ", as in the real data"

    async def tests(self, columns: list[MatchedColumn]) -> Sequence[RowTest]:
        if self.determines != "each_other":
            return [await self._one_way(columns)]
        return [await self.any_of(await both(self._one_way(columns), self._one_way(columns[::-1])))]

    async def _one_way(self, columns: list[MatchedColumn]) -> RowTest:
        source = columns[:1]
        # A source value whose real target is always missing determines no value.
        read = source if self.determines == "missing" else columns
        (known,), (pair,) = await both(_novelty(read, source), _novelty(columns, read))
        return IsRemapped(known, pair)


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
    needs_fit = True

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


@dataclass
class ReferenceTable(BaseConstraint):
    """Each row of the tables is a row of the real one. They may have no parents but one another.

    >>> from polars import DataFrame
    >>> constraint = ReferenceTable(["countries"])
    >>> constraint.fit({"countries": DataFrame({"code": ["NO", "PE"], "dial": [47, 51]})})
    >>> constraint.get_score({"countries": DataFrame({"code": ["NO", "PE"], "dial": [47, 47]})})
    0.5
    """

    reference_table_names: Tables
    needs_fit = True
    scores_several = True

    def apply(self, database: Database, lone: bool = True) -> Applied:
        tables = {
            t.name: t for t in find_tables(database, self.reference_table_names, self.name, lone)
        }
        for link in database.metadata.relationships:
            if link.child in tables and link.parent not in tables:
                raise ConstraintNotApplicableError(
                    f"The constraint {self.name} lists {quote(link.child)}, so it must also list "
                    f"its parent {quote(link.parent)}."
                )
        rows = [list(table.columns.values()) for table in tables.values()]
        return Applied(self, next(iter(tables.values())), [], database, keys=rows)

    def claim(self, columns: list[MatchedColumn]) -> str:
        return f"each row of {listed(map(quote, self.reference_table_names), 8)} is a real one"

    async def parts(self, applied: Applied) -> list[Part]:
        rows = applied.keys
        return await applied.by_table(rows, await gather(_novelty(row, row) for row in rows))
