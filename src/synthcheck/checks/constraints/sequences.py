"""Constraints that tie a row to the others of its sequence. A missing value breaks none."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from synthcheck.checks.constraints.base import BaseConstraint, as_quantity, sides
from synthcheck.checks.constraints.formulas import within
from synthcheck.checks.constraints.parameters import ColumnName, Key, Tolerance, key_names
from synthcheck.checks.constraints.values import is_listed, unless_found
from synthcheck.checks.sequences import key_words, timelines
from synthcheck.dataset.database import MatchedColumn
from synthcheck.errors import ConstraintNotApplicableError
from synthcheck.metadata import Name
from synthcheck.summaries.base import gather
from synthcheck.summaries.rows.predicates import RowTest
from synthcheck.summaries.sequences.order import HasPositions, Timeline
from synthcheck.summaries.sequences.rules import (
    DiffersInSequence,
    GoesBack,
    LeavesState,
    RepeatsTime,
)
from synthcheck.summaries.sequences.running_totals import BreaksRunningTotal
from synthcheck.wording import quote

Columns = Sequence[MatchedColumn]


def _over_time(key: Columns, index: MatchedColumn | None) -> str:
    order = "as stored" if index is None else f"in the order of {quote(index.name)}"
    return f"among the rows of one {key_words(key)}, {order}"


def constant_claim(column: MatchedColumn, key: Columns) -> str:
    """Say that a column is constant in each sequence."""
    return f"{quote(column.name)} is the same in all rows of one {key_words(key)}"


def monotonic_claim(
    column: MatchedColumn, rising: bool, key: Columns, index: MatchedColumn | None
) -> str:
    """Say that a column moves one way."""
    return f"{quote(column.name)} never {'falls' if rising else 'rises'} {_over_time(key, index)}"


def running_claim(columns: Columns, added: bool, key: Columns, index: MatchedColumn | None) -> str:
    """Say that the first column is a running total of the second."""
    total, change = (quote(column.name) for column in columns)
    way = "plus" if added else "minus"
    return f"{total} is the one before it {way} {change}, {_over_time(key, index)}"


def unique_claim(key: Columns, index: MatchedColumn) -> str:
    """Say that no time repeats."""
    return f"no two rows of one {key_words(key)} have the same {quote(index.name)}"


def final_claim(
    column: MatchedColumn, value: Any, key: Columns, index: MatchedColumn | None
) -> str:
    """Say that a state is final."""
    return f"no other {quote(column.name)} follows {quote(value)} {_over_time(key, index)}"


@dataclass
class ConstantInSequence(BaseConstraint):
    """All rows of a sequence have one value. Those that lack its commonest value break this.

    >>> from polars import DataFrame
    >>> visits = DataFrame({"patient": [1, 1, 1, 2], "sex": ["F", "M", "F", "M"]})
    >>> ConstantInSequence("sex", "patient").get_score(visits)
    0.75
    """

    column_name: ColumnName
    sequence_key: Key
    table_name: str | None = None

    @property
    def names(self) -> Sequence[Name]:
        return self.column_name, *key_names(self.sequence_key)

    def claim(self, columns: list[MatchedColumn]) -> str:
        return constant_claim(columns[0], columns[1:])

    async def tests(self, columns: list[MatchedColumn]) -> Sequence[RowTest]:
        lines = await timelines(columns[1:], None)
        return list(map(DiffersInSequence, lines, await columns[0].read(), strict=True))[::-1]


@dataclass
class UniqueInSequence(BaseConstraint):
    """A sequence has one row for each time. Of several, all but one break this.

    >>> from polars import DataFrame
    >>> visits = DataFrame({"patient": [1, 1, 1, 2], "year": [2020, 2021, 2021, 2021]})
    >>> UniqueInSequence("patient", "year").get_score(visits)
    0.75
    """

    sequence_key: Key
    sequence_index: ColumnName
    table_name: str | None = None

    @property
    def names(self) -> Sequence[Name]:
        return self.sequence_index, *key_names(self.sequence_key)

    def claim(self, columns: list[MatchedColumn]) -> str:
        return unique_claim(columns[1:], columns[0])

    async def tests(self, columns: list[MatchedColumn]) -> Sequence[RowTest]:
        return list(map(RepeatsTime, await timelines(columns[1:], columns[0])))[::-1]


class _OverTime(BaseConstraint, abstract=True):
    """A constraint on one column, in the order of an index or else as the rows are stored."""

    column_name: ColumnName
    sequence_key: Key
    sequence_index: ColumnName | None

    @property
    def names(self) -> Sequence[Name]:
        index = [] if self.sequence_index is None else [self.sequence_index]
        return self.column_name, *key_names(self.sequence_key), *index

    def order(self, columns: list[MatchedColumn]) -> tuple[Columns, MatchedColumn | None]:
        """Give the key and the index."""
        return (columns[1:], None) if self.sequence_index is None else (columns[1:-1], columns[-1])

    async def timelines(self, columns: list[MatchedColumn]) -> tuple[Timeline, Timeline]:
        """Give the real and the synthetic timeline."""
        lines = await timelines(*self.order(columns))
        positioned = (HasPositions(side.key[0]) for side in lines if side.index is None)
        if not all(await gather(positioned)):
            raise ConstraintNotApplicableError(
                f"The constraint {self.name} needs a sequence_index, as Spark's rows have no order."
            )
        return lines


@dataclass
class MonotonicInSequence(_OverTime):
    """A number or date is at least what it was at the time before; at most, if not `increasing`.

    >>> from polars import DataFrame
    >>> visits = DataFrame({"patient": [1, 1, 1, 2], "day": [3, 1, 2, 1], "age": [40, 40, 41, 7]})
    >>> MonotonicInSequence("age", "patient", "day").get_score(visits)
    0.75
    """

    column_name: ColumnName
    sequence_key: Key
    sequence_index: ColumnName | None = None
    increasing: bool = True
    table_name: str | None = None

    def claim(self, columns: list[MatchedColumn]) -> str:
        return monotonic_claim(columns[0], self.increasing, *self.order(columns))

    async def tests(self, columns: list[MatchedColumn]) -> Sequence[RowTest]:
        read = await as_quantity(columns[0], self.name, dates=True)
        lines = zip(await self.timelines(columns), (read.real, read.synthetic), strict=True)
        return [GoesBack(timeline, field, self.increasing) for timeline, field in lines][::-1]


@dataclass
class FinalState(_OverTime):
    """Once a sequence has this value, it has no other at a later time.

    >>> from polars import DataFrame
    >>> rows = DataFrame({"account": [1, 1, 1, 2], "status": ["open", "closed", "open", "open"]})
    >>> FinalState("status", "closed", "account").get_score(rows)
    0.75
    """

    column_name: ColumnName
    value: str | bool | int | float
    sequence_key: Key
    sequence_index: ColumnName | None = None
    table_name: str | None = None

    def claim(self, columns: list[MatchedColumn]) -> str:
        return final_claim(columns[0], self.value, *self.order(columns))

    async def tests(self, columns: list[MatchedColumn]) -> Sequence[RowTest]:
        finals = await gather(is_listed(field, [self.value]) for field in await columns[0].read())
        return list(map(LeavesState, await self.timelines(columns), finals, strict=True))[::-1]

    async def idle(self, columns: list[MatchedColumn]) -> str | None:
        return await unless_found(columns[0], [self.value])


@dataclass
class RunningTotal(_OverTime):
    """A number is that of the row before plus the row's own change; minus it, if not `added`.

    It may be off by `tolerance`, and in the seventh digit. Rows that share a time are not tested.

    >>> from polars import DataFrame
    >>> rows = DataFrame({"id": [1, 1, 1, 2], "paid": [5, 2, 1, 4], "balance": [5, 7, 9, 4]})
    >>> RunningTotal("balance", "paid", "id").get_score(rows)
    0.75
    """

    column_name: ColumnName
    change_column_name: ColumnName
    sequence_key: Key
    sequence_index: ColumnName | None = None
    added: bool = True
    tolerance: Tolerance = 0.0
    table_name: str | None = None

    @property
    def names(self) -> Sequence[Name]:
        return self.change_column_name, *super().names

    def claim(self, columns: list[MatchedColumn]) -> str:
        claim = running_claim(columns[1::-1], self.added, *self.order(columns[1:]))
        return claim + within(self.tolerance)

    async def tests(self, columns: list[MatchedColumn]) -> Sequence[RowTest]:
        read = await gather(as_quantity(column, self.name) for column in columns[:2])
        lines, sign = (await self.timelines(columns[1:]))[::-1], 1 if self.added else -1
        return [
            BreaksRunningTotal(timeline, total, change, sign, self.tolerance)
            for timeline, (change, total) in zip(lines, sides(read), strict=True)
        ]
