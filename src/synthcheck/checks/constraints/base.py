"""What every constraint can do, and how it finds its table and columns."""

import contextlib
import itertools
import math
from collections import defaultdict
from collections.abc import Awaitable, Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NoReturn

import numpy as np

from synthcheck.checks.constraints.parameters import check_types, construct
from synthcheck.checks.rules.columns import Quantity, quantity
from synthcheck.columns.table import Fields
from synthcheck.dataset.binding import open_tables
from synthcheck.dataset.database import Database, MatchedColumn, MatchedTable
from synthcheck.dataset.names import match_names
from synthcheck.dataset.resolve import as_continuous
from synthcheck.engine import run
from synthcheck.errors import ConstraintNotApplicableError, InputError, InputTypeError
from synthcheck.metadata import Name, Relationship
from synthcheck.sources.opening import is_database
from synthcheck.summaries.base import gather
from synthcheck.summaries.constraints.keyed import any_of
from synthcheck.summaries.constraints.logic import OrInvalid
from synthcheck.summaries.counts.nulls import kind_of
from synthcheck.summaries.rows.predicates import RowTest
from synthcheck.summaries.rows.violations import CountViolations, ViolatingRows
from synthcheck.wording import listed, quote, suggestion


class BaseConstraint:
    """A rule for rows. A subclass is a dataclass of its parameters.

    One about a single table gives its `names`, `claim` and `tests`. One about several tables gives
    `apply`, `claim` and `parts`.
    """

    table_name: str | None
    needs_fit: ClassVar[bool] = False
    """Whether the real data says what is allowed."""
    scores_several: ClassVar[bool] = False
    """Whether it can score the rows of more than one table."""
    _classes: ClassVar[dict[str, type[BaseConstraint]]] = {}
    _fitted: tuple[Any, Any] | None = None

    def __init_subclass__(cls, abstract: bool = False) -> None:
        if cls.__module__.startswith("synthcheck.") and not abstract:
            cls._classes[cls.__name__] = cls

    def __post_init__(self) -> None:
        check_types(self)

    @classmethod
    def check_dict(cls, parameters: Mapping[str, Any]) -> None:
        """Refuse what only a call of the class may ask for, since a dict may come from a file."""

    def refuse(self, problem: str) -> NoReturn:
        """Stop because of a wrong parameter. The `problem` follows the constraint's name."""
        raise InputError(f"The constraint {self.name} {problem}.") from None

    @staticmethod
    def load_constraint_from_dict(constraint_dict: Any) -> BaseConstraint:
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
        """Give a test of the synthetic rows, then one of the real rows if they can fail."""
        raise NotImplementedError

    async def idle(self, columns: list[MatchedColumn]) -> str | None:
        """Say why no row is put to the test, if a misspelt parameter could be the reason."""
        return None

    async def parts(self, applied: Applied) -> list[Part]:
        """Give the tests of each table whose rows are scored."""
        return [Part(applied.table, await self.tests(applied.columns))]

    async def any_of(self, tests: Sequence[RowTest]) -> RowTest:
        """Combine tests of one table, also ones that partition its rows by different keys."""
        if (combined := await any_of(tests)) is None:
            raise InputError(
                f"On Spark, the constraint {self.name} cannot match the rows of "
                f"{tests[0].shown[0].table.label} by several keys. Declare one for each key."
            )
        return combined

    def apply(self, database: Database, lone: bool = True) -> Applied:
        """Find the table and the columns. With `lone`, an only table may have any name."""
        table = find_table(database, self.table_name, self.name, lone)
        return Applied(self, table, find_columns(table, self.names, self.name), database)

    async def open(self, real_data: Any, data: Any, metadata: Any) -> tuple[Database, Applied]:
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

        database, found = run(self._test(data, metadata, ViolatingRows))
        valid = {n: np.ones(t.synthetic_rows, bool) for n, t in database.tables.items()}
        for table, broken in found:
            if broken is None:
                label = table.synthetic.label
                raise InputError(f"The rows of {label} have no order. Use get_score.")
            valid[table.name][broken] = False
        return {n: pd.Series(marks) for n, marks in valid.items() if not database.tables[n].absent}

    def get_score(self, data: Any, metadata: Any = None) -> float:
        """Give the share of rows that obey, over all scored tables; NaN if there are none."""
        _, found = run(self._test(data, metadata, CountViolations))
        rows = sum(table.synthetic_rows for table, _ in found)
        return (rows - sum(broken for _, broken in found)) / rows if rows else math.nan

    async def _test[T](
        self, data: Any, metadata: Any, summary: Callable[[RowTest], Awaitable[T]]
    ) -> tuple[Database, list[tuple[MatchedTable, T]]]:
        if self._fitted is None and self.needs_fit:
            raise ConstraintNotApplicableError(f"Call fit before using {self.name}.")
        real_data, described = self._fitted or (data, None)
        database, applied = await self.open(
            real_data, data, described if metadata is None else metadata
        )
        if applied.lacking:
            raise ConstraintNotApplicableError(applied.lacking)
        parts = await applied.parts()
        found = await gather(summary(part.tests[0]) for part in parts)
        return database, [(part.table, each) for part, each in zip(parts, found, strict=True)]


@dataclass(frozen=True, eq=False)
class Part:
    """A scored table: the test of its synthetic rows, then of the real ones if they can fail."""

    table: MatchedTable
    tests: Sequence[RowTest]


@dataclass(frozen=True, eq=False)
class Applied:
    """A constraint and what it is about.

    Attributes:
        table: The first table that it scores.
        link: The relationship between its `columns`, if they are a parent's and a child's.
        keys: The keys that it matches with one another, beside those of `link`.
    """

    constraint: BaseConstraint
    table: MatchedTable
    columns: list[MatchedColumn]
    database: Database
    link: Relationship | None = None
    keys: Sequence[list[MatchedColumn]] = ()

    @property
    def read(self) -> list[MatchedColumn]:
        """Every column that it reads."""
        linked = self.database.key_columns(self.link) if self.link else ()
        return list(dict.fromkeys(itertools.chain(*self.keys, self.columns, *linked)))

    @property
    def lacking(self) -> str | None:
        """Why the synthetic side cannot be tested, if it cannot."""
        absent = dict.fromkeys(
            quote(c.name) if c.table == self.table.name else f"{quote(c.name)} of {quote(c.table)}"
            for c in self.read
            if c.absent
        )
        if not absent:
            return None
        return (
            f"The constraint {self.constraint.name} needs {listed(absent, 8)} in the tested data."
        )

    async def parts(self) -> list[Part]:
        """Give the constraint's tests, which a cell of the wrong type fails too."""
        parts = await self.constraint.parts(self)
        return [Part(part.table, list(map(OrInvalid, part.tests))) for part in parts]

    async def by_table(
        self, keys: Sequence[list[MatchedColumn]], tests: Sequence[Sequence[RowTest]]
    ) -> list[Part]:
        """Give a part for the table of each key, whose rows must pass the tests of all its keys."""
        grouped = defaultdict(list)
        for key, some in zip(keys, tests, strict=True):
            grouped[key[0].table].append(some)
        merged = await gather(
            gather(map(self.constraint.any_of, zip(*some, strict=True)))
            for some in grouped.values()
        )
        return [Part(self.database.tables[n], t) for n, t in zip(grouped, merged, strict=True)]


def load_constraints(given: Iterable[Any]) -> list[BaseConstraint]:
    """Read a user's list of constraints, which needs no data. An error names the entry."""
    constraints = []
    for number, each in enumerate(given, 1):
        try:
            constraints.append(BaseConstraint.load_constraint_from_dict(each))
        except InputError as error:
            raise InputError(f"Entry {number} of the constraints: {error}") from None
    return constraints


def find_table(database: Database, name: str | None, constraint: str, lone: bool) -> MatchedTable:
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


def find_tables(
    database: Database, names: Sequence[str | None], constraint: str, lone: bool
) -> list[MatchedTable]:
    """Find several tables. The only table does not answer to two different names."""
    lone = lone and len(set(names)) == 1
    return [find_table(database, name, constraint, lone) for name in names]


def find_columns(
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


def sides(read: Sequence[Quantity]) -> tuple[Fields, Fields]:
    """Give the synthetic fields of some columns, and then the real ones."""
    return tuple(each.synthetic for each in read), tuple(each.real for each in read)


async def as_dates(column: MatchedColumn, constraint: str) -> Quantity:
    """Read a column as dates, even if it is not described so."""
    with contextlib.suppress(ConstraintNotApplicableError):
        if (found := await as_quantity(column, constraint, dates=True)).kind == "datetime":
            return found
    raise ConstraintNotApplicableError(
        f"The constraint {constraint} needs dates, which {column.real.label} does not hold."
    )
