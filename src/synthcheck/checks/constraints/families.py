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
    find_tables,
    sides,
)
from synthcheck.checks.constraints.formulas import within
from synthcheck.checks.constraints.keys import find_relationship
from synthcheck.checks.constraints.orders import as_orderable, coarser_precision
from synthcheck.checks.constraints.parameters import ColumnName, Key, Tolerance
from synthcheck.dataset.database import Database, MatchedColumn
from synthcheck.metadata import Name
from synthcheck.summaries.base import both, gather
from synthcheck.summaries.constraints.families import IsUnorderedWithParent, IsWrongTotal
from synthcheck.summaries.keys.links import Link
from synthcheck.wording import quote


async def read_links(applied: Applied) -> list[Link]:
    """Read a constraint's relationship on the synthetic side, and then on the real one."""
    assert applied.link is not None
    return await gather(side.read() for side in applied.database.links(applied.link)[::-1])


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
        names = self.table_name, self.child_table_name
        parent, child = find_tables(database, names, self.name, lone)
        link = find_relationship(database, parent, child, self.foreign_key, self.name)
        columns = find_columns(parent, [self.column_name], self.name)
        columns += find_columns(child, self.child_names, self.name)
        return Applied(self, parent, columns, database, link)

    async def _totals(self, applied: Applied, *terms: Any) -> list[Part]:
        """Test the totals, with these further attributes of `IsWrongTotal`."""
        links, read = await both(
            read_links(applied),
            gather(as_quantity(column, self.name) for column in applied.columns),
        )
        tests = [
            IsWrongTotal(link, total, part[0] if part else None, *terms)
            for link, (total, *part) in zip(links, sides(read), strict=True)
        ]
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
        names = self.parent_table_name, self.table_name
        parent, child = find_tables(database, names, self.name, lone)
        link = find_relationship(database, parent, child, self.foreign_key, self.name)
        columns = find_columns(child, [self.column_name], self.name)
        columns += find_columns(parent, [self.parent_column_name], self.name)
        return Applied(self, child, columns, database, link)

    def claim(self, columns: list[MatchedColumn]) -> str:
        own, other = columns
        return (
            f"{quote(own.name)} {self.operator} {quote(other.name)} of its {quote(other.table)} row"
        )

    async def parts(self, applied: Applied) -> list[Part]:
        links, read = await both(read_links(applied), as_orderable(applied.columns, self.name))
        terms = "<" in self.operator, "=" not in self.operator, await coarser_precision(*read)
        tests = [
            IsUnorderedWithParent(link, own, other, *terms)
            for link, (own, other) in zip(links, sides(read), strict=True)
        ]
        return [Part(applied.table, tests)]
