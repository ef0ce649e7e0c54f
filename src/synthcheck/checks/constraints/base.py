"""What every constraint can do."""

import math
from collections.abc import Awaitable, Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, TypeVar

import numpy as np

from synthcheck.checks.constraints.columns import find_columns, find_table
from synthcheck.checks.constraints.parameters import check_types, construct
from synthcheck.dataset.database import Database, MatchedColumn, MatchedTable
from synthcheck.dataset.opening import open_tables
from synthcheck.engine import run
from synthcheck.errors import ConstraintNotApplicableError, InputError
from synthcheck.metadata import Name
from synthcheck.sources.opening import is_database
from synthcheck.summaries.rows.predicates import IsInvalid, RowTest
from synthcheck.summaries.rows.rules import AnyOf
from synthcheck.summaries.rows.violations import CountViolations, ViolatingRows
from synthcheck.wording import listed, quote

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
        """Give the test of the synthetic rows, and unless it `learns` that of the real ones."""
        raise NotImplementedError

    def apply(self, database: Database, lone: bool = True) -> "Applied":
        """Find the table and the columns. With `lone`, an only table may have any name."""
        table = find_table(database, self.table_name, self.name, lone)
        return Applied(self, table, find_columns(table, self.names, self.name))

    async def open(self, real_data: Any, data: Any, metadata: Any) -> tuple[Database, "Applied"]:
        """Apply it to a user's arguments, taking their table names and sdtypes at their word."""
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
