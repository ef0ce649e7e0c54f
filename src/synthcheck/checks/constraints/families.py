"""Constraints between a parent row and its children."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from synthcheck.checks.constraints.base import (
    Applied,
    BaseConstraint,
    Part,
    as_quantity,
    find_columns,
    find_table,
    sides,
)
from synthcheck.checks.constraints.formulas import within
from synthcheck.checks.constraints.orders import as_orderable, coarser_precision
from synthcheck.checks.constraints.parameters import ColumnName, Key, Tolerance, key_names
from synthcheck.dataset.database import Database, MatchedColumn, MatchedTable
from synthcheck.errors import ConstraintNotApplicableError
from synthcheck.metadata import Name, Relationship
from synthcheck.summaries.base import both, gather
from synthcheck.summaries.constraints.families import IsUnorderedWithParent, IsWrongTotal, apart
from synthcheck.summaries.keys.links import Link
from synthcheck.wording import quote


def find_relationship(
    database: Database, parent: MatchedTable, child: MatchedTable, key: Key | None, constraint: str
) -> Relationship:
    """Find the relationship of two tables. A foreign key that is in none names the primary key."""
    found = [
        link
        for link in database.metadata.relationships
        if (link.parent, link.child) == (parent.name, child.name)
    ]
    tables = f"from {quote(child.name)} to {quote(parent.name)}"
    if key is None:
        if len(found) == 1:
            return found[0]
        raise ConstraintNotApplicableError(
            f"The constraint {constraint} needs a foreign_key, as the metadata has "
            f"{'several relationships' if found else 'no relationship'} {tables}."
        )
    names = tuple(column.name for column in find_columns(child, key_names(key), constraint))
    if described := [link for link in found if link.child_key == names]:
        return described[0]
    if len(primary := primary_key(parent, constraint)) != len(names):
        raise ConstraintNotApplicableError(
            f"The constraint {constraint} needs a foreign key {tables} with as many columns as the "
            f"primary key, which has {len(primary)}."
        )
    return Relationship(parent.name, primary, child.name, names)


def primary_key(table: MatchedTable, constraint: str) -> tuple[Name, ...]:
    """Give the primary key of a table that must have one."""
    if not table.spec.primary_key:
        raise ConstraintNotApplicableError(
            f"The constraint {constraint} needs metadata that gives {quote(table.name)} a "
            "primary key."
        )
    return table.spec.primary_key


async def read_links(database: Database, relationship: Relationship) -> list[Link]:
    """Read a relationship on the synthetic side, and then on the real one."""
    return await gather(side.read() for side in database.links(relationship)[::-1])


class _OfChildren(BaseConstraint, abstract=True):
    """A column of the parent table sums up its children."""

    column_name: ColumnName
    child_table_name: str
    foreign_key: Key | None

    @property
    def child_names(self) -> Sequence[Name]:
        """The columns of the child table that it reads, apart from the key."""
        return ()

    def apply(self, database: Database, lone: bool = True) -> Applied:
        parent, child = (
            find_table(database, name, self.name, lone)
            for name in (self.table_name, self.child_table_name)
        )
        link = find_relationship(database, parent, child, self.foreign_key, self.name)
        columns = find_columns(parent, [self.column_name], self.name)
        columns += find_columns(child, self.child_names, self.name)
        return Applied(self, parent, columns, database, (link,))

    async def _totals(self, applied: Applied, *terms: Any) -> list[Part]:
        """Test the totals, with these further attributes of `IsWrongTotal`."""
        links, read = await both(
            read_links(applied.database, *applied.links),
            gather(as_quantity(column, self.name) for column in applied.columns),
        )
        tests = []
        for link, (total, *part) in zip(links, sides(read), strict=True):
            child, width = apart((*link.child, *part), link.parent), len(link.child)
            parts = child[width] if part else None
            tests.append(IsWrongTotal(Link(link.parent, child[:width]), total, parts, *terms))
        return [Part(applied.table, tests)]


@dataclass
class ChildCount(_OfChildren):
    """The parent's column is missing, or holds its number of children.

    >>> from polars import DataFrame
    >>> data = {"a": DataFrame({"id": [1, 2], "n": [2, 1]}), "b": DataFrame({"of": [1, 1]})}
    >>> a = {"columns": {"id": {"sdtype": "id"}}, "primary_key": "id"}
    >>> metadata = {"tables": {"a": a, "b": {"columns": {"of": {"sdtype": "id"}}}}}
    >>> ChildCount("a", "n", "b", "of").get_score(data, metadata)
    0.5
    """

    table_name: str
    column_name: ColumnName
    child_table_name: str
    foreign_key: Key | None = None

    def claim(self, columns: list[MatchedColumn]) -> str:
        return f"{quote(columns[0].name)} is the number of its {quote(self.child_table_name)} rows"

    async def parts(self, applied: Applied) -> list[Part]:
        return await self._totals(applied)


@dataclass
class ChildTotal(_OfChildren):
    """The parent's column is missing, or holds the sum of the values that its children have.

    The total may be off by `tolerance`, each child's value by `child_tolerance`, and every number
    by the share `relative_tolerance` of its size. A parent without children has the total 0, unless
    `skip_childless` leaves it free.
    """

    table_name: str
    column_name: ColumnName
    child_table_name: str
    child_column_name: ColumnName
    foreign_key: Key | None = None
    tolerance: Tolerance = 0.0
    child_tolerance: Tolerance = 0.0
    relative_tolerance: Tolerance = 0.0
    skip_childless: bool = False

    @property
    def child_names(self) -> Sequence[Name]:
        return (self.child_column_name,)

    def claim(self, columns: list[MatchedColumn]) -> str:
        total, part = columns
        return (
            f"{quote(total.name)} is the sum of {quote(part.name)} over its {quote(part.table)} "
            f"rows{within(self.tolerance)}"
        )

    async def parts(self, applied: Applied) -> list[Part]:
        tolerances = self.tolerance, self.child_tolerance
        return await self._totals(applied, tolerances, self.relative_tolerance, self.skip_childless)


@dataclass
class ParentInequality(BaseConstraint):
    """A child's number or date stands in the order `operator` to one of its parent's.

    A missing value breaks nothing, and nor does a child without exactly one parent.
    """

    table_name: str
    column_name: ColumnName
    operator: Literal["<", "<=", ">", ">="]
    parent_table_name: str
    parent_column_name: ColumnName
    foreign_key: Key | None = None

    def apply(self, database: Database, lone: bool = True) -> Applied:
        parent, child = (
            find_table(database, name, self.name, lone)
            for name in (self.parent_table_name, self.table_name)
        )
        link = find_relationship(database, parent, child, self.foreign_key, self.name)
        columns = find_columns(child, [self.column_name], self.name)
        columns += find_columns(parent, [self.parent_column_name], self.name)
        return Applied(self, child, columns, database, (link,))

    def claim(self, columns: list[MatchedColumn]) -> str:
        own, other = columns
        return (
            f"{quote(own.name)} {self.operator} {quote(other.name)} of its {quote(other.table)} row"
        )

    async def parts(self, applied: Applied) -> list[Part]:
        links, read = await both(
            read_links(applied.database, *applied.links), as_orderable(applied.columns, self.name)
        )
        terms = "<" in self.operator, "=" not in self.operator, await coarser_precision(*read)
        tests = []
        for link, (own, other) in zip(links, sides(read), strict=True):
            *key, other = apart((*link.parent, other), link.child)
            tests.append(IsUnorderedWithParent(Link(tuple(key), link.child), own, other, *terms))
        return [Part(applied.table, tests)]
