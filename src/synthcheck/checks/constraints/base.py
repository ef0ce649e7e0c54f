"""What every constraint can do, and how it finds its table and columns."""

import math
from collections.abc import Awaitable, Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, TypeVar

import numpy as np

from synthcheck.checks.constraints.parameters import check_types, construct
from synthcheck.checks.rules.columns import Quantity, quantity
from synthcheck.dataset.binding import open_tables
from synthcheck.dataset.database import Database, MatchedColumn, MatchedTable
from synthcheck.dataset.names import match_names
from synthcheck.dataset.resolve import as_continuous
from synthcheck.engine import run
from synthcheck.errors import ConstraintNotApplicableError, InputError, InputTypeError
from synthcheck.metadata import Name
from synthcheck.sources.opening import is_database
from synthcheck.summaries.counts.nulls import kind_of
from synthcheck.summaries.rows.predicates import IsInvalid, RowTest
from synthcheck.summaries.rows.rules import AnyOf
from synthcheck.summaries.rows.violations import CountViolations, ViolatingRows
from synthcheck.wording import listed, quote, suggestion

T = TypeVar("T")


class BaseConstraint:
    """A rule for the rows of one table. A subclass is a dataclass of its parameters."""

    table_name: str | None
    learns: ClassVar[bool] = False
    """Whether the real data says what is allowed, and so cannot break it."""
    _classes: ClassVar[dict[str, type["BaseConstraint"]]] = {}
    _fitted: tuple[Any, Any] | None = None

    def __init_subclass__(cls, abstract: bool = False) -> None:
        if cls.__module__.startswith("synthcheck.") and not abstract:
            cls._classes[cls.__name__] = cls

    def __post_init__(self) -> None:
        check_types(self)

    @staticmethod
    def load_constraint_from_dict(constraint_dict: Any) -> "BaseConstraint":
        """Make a constraint from `{'class_name': ..., 'parameters': {...}}`."""
        return construct(constraint_dict, BaseConstraint._classes)

    @property
    def name(self) -> str:
        """The name of the class."""
        return type(self).__name__

    @property
    def names(self) -> Sequence[Name]:
        """The columns that it reads."""
        raise NotImplementedError

    def sdtypes(self, place: int) -> Collection[str] | None:
        """Give the sdtypes that one of the columns may be described with, if not all."""
        return None

    def claim(self, columns: list[MatchedColumn]) -> str:
        """Say what a valid row is like."""
        raise NotImplementedError

    async def tests(self, columns: list[MatchedColumn]) -> Sequence[RowTest]:
        """Give a test of the synthetic rows, then one of the real rows unless it `learns` them."""
        raise NotImplementedError

    def apply(self, database: Database, lone: bool = True) -> "Applied":
        """Find the table and the columns. With `lone`, an only table may have any name."""
        table = _find_table(database, self.table_name, self.name, lone)
        return Applied(self, table, _find_columns(table, self.names, self.name))

    async def open(self, real_data: Any, data: Any, metadata: Any) -> tuple[Database, "Applied"]:
        """Open a user's data and apply it. Table names and sdtypes must fit it exactly."""
        database = await open_tables(real_data, data, metadata)
        applied = self.apply(database, lone=not is_database(real_data))
        for place, column in enumerate(applied.columns if metadata is not None else ()):
            if (allowed := self.sdtypes(place)) and column.spec.sdtype not in allowed:
                raise ConstraintNotApplicableError(
                    f"The constraint {self.name} needs {quote(column.name)} to have the sdtype "
                    f"{' or '.join(sorted(allowed))}, not {quote(column.spec.sdtype)}."
                )
        return database, applied

    def fit(self, data: Any, metadata: Any = None) -> None:
        """Take `data` as the real data. It is not copied, and is read when rows are tested."""
        run(self.open(data, data, metadata))
        self._fitted = data, metadata

    def is_valid(self, data: Any, metadata: Any = None) -> dict[str, Any]:
        """Give a pandas series for each table, which is true at the rows that obey."""
        import pandas as pd

        database, table, broken = run(self._test(data, metadata, ViolatingRows))
        if broken is None:
            raise InputError(f"The rows of {table.synthetic.label} have no order. Use get_score.")
        valid = {n: np.ones(t.synthetic_rows, bool) for n, t in database.tables.items()}
        valid[table.name][broken] = False
        return {n: pd.Series(marks) for n, marks in valid.items() if not database.tables[n].absent}

    def get_score(self, data: Any, metadata: Any = None) -> float:
        """Give the share of the table's rows that obey; NaN if it has none."""
        _, table, broken = run(self._test(data, metadata, CountViolations))
        rows = table.synthetic_rows
        return (rows - broken) / rows if rows else math.nan

    async def _test(
        self, data: Any, metadata: Any, summary: Callable[[RowTest], Awaitable[T]]
    ) -> tuple[Database, MatchedTable, T]:
        if self._fitted is None and self.learns:
            raise ConstraintNotApplicableError(f"Call fit before using {self.name}.")
        real_data, described = self._fitted or (data, None)
        database, applied = await self.open(
            real_data, data, described if metadata is None else metadata
        )
        if applied.lacking:
            raise ConstraintNotApplicableError(applied.lacking)
        return database, applied.table, await summary((await applied.tests())[0])


@dataclass(frozen=True, eq=False)
class Applied:
    """A constraint, and the columns that it is about."""

    constraint: BaseConstraint
    table: MatchedTable
    columns: list[MatchedColumn]

    @property
    def lacking(self) -> str | None:
        """Why the synthetic side cannot be tested, if it cannot."""
        absent = [quote(column.name) for column in self.columns if column.absent]
        if not absent:
            return None
        return f"The constraint {self.constraint.name} needs {listed(absent)} in the tested data."

    async def tests(self) -> list[RowTest]:
        """Give the constraint's tests, which a cell of the wrong type fails too."""
        tests = await self.constraint.tests(self.columns)
        return [AnyOf((test, *map(IsInvalid, test.shown))) for test in tests]


def load_constraints(given: Iterable[Any]) -> list[BaseConstraint]:
    """Read a user's list of constraints, which needs no data. An error names the entry."""
    constraints = []
    for number, each in enumerate(given, 1):
        try:
            constraints.append(BaseConstraint.load_constraint_from_dict(each))
        except InputError as error:
            raise InputError(f"Entry {number} of the constraints: {error}") from None
    return constraints


def _find_table(database: Database, name: str | None, constraint: str, lone: bool) -> MatchedTable:
    """Find a table. With `lone`, the only table answers to any name, as a file's is arbitrary."""
    names = list(database.tables)
    place = (
        0 if len(names) == 1 and (lone or name is None) else match_names([name], names).get(name)
    )
    if name is None and len(names) > 1:
        problem = "needs a table_name."
    elif place is None:
        problem = f"names the table {quote(name)}, which the data lacks.{suggestion(name, names)}"
    else:
        return database.tables[names[place]]
    raise ConstraintNotApplicableError(
        f"The constraint {constraint} {problem} The data has {listed(map(quote, names), 8)}."
    )


def _find_columns(
    table: MatchedTable, names: Sequence[Name], constraint: str
) -> list[MatchedColumn]:
    """Find columns of the real table."""
    places = match_names(list(dict.fromkeys(names)), list(table.columns))
    for name in names:
        if name not in places:
            raise ConstraintNotApplicableError(
                f"The constraint {constraint} names the column {quote(name)}, which "
                f"{table.real.label} lacks.{suggestion(name, table.columns)}"
            )
    columns = list(table.columns.values())
    return [columns[places[name]] for name in names]


async def as_quantity(column: MatchedColumn, constraint: str, dates: bool = False) -> Quantity:
    """Read a column as numbers, or with `dates` as either, even if it is not described so."""
    found = await quantity(column)
    if found is None:
        try:
            sides = column.real, column.synthetic
            read = await as_continuous(sides, None, column.spec.datetime_format, column.markers)
            found = Quantity(column, await kind_of(read.fields[0]), *read.fields)
        except InputTypeError:
            found = None
    if found is None or (found.kind == "datetime" and not dates):
        raise ConstraintNotApplicableError(
            f"The constraint {constraint} needs numbers{' or dates' * dates}, "
            f"which {column.real.label} does not hold."
        )
    return found
