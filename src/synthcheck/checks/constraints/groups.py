"""Constraints on the rows that share a key, or that descend from one another."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Literal, TypedDict

import msgspec

from synthcheck.checks.constraints.base import (
    Applied,
    BaseConstraint,
    Part,
    find_columns,
    find_tables,
)
from synthcheck.checks.constraints.keys import read_keys, require_same_width
from synthcheck.checks.constraints.parameters import ColumnName, Key, key_names
from synthcheck.columns.alias import apart
from synthcheck.columns.table import Fields, MemoryTable
from synthcheck.dataset.database import Database, MatchedColumn, read_columns
from synthcheck.dataset.resolve import as_discrete, comparable
from synthcheck.errors import InputError
from synthcheck.metadata import Name
from synthcheck.summaries.base import both, gather
from synthcheck.summaries.constraints.hierarchy import Forest, IsOffTree
from synthcheck.summaries.constraints.keyed import Disagrees, IsNotCarriedOver, Never
from synthcheck.summaries.counts.nulls import height
from synthcheck.summaries.rows.distinct import DistinctRows
from synthcheck.summaries.rows.predicates import RowTest
from synthcheck.wording import listed, quote

MOST_NODES = 10_000_000
"""A hierarchy's ids and parents are held in memory, for up to this many rows of a file or Spark."""


@dataclass
class DenormalizedTable(BaseConstraint):
    """All rows with the same key agree on the columns, or all of them fail. Missing is a value.

    >>> from polars import DataFrame
    >>> data = DataFrame({"author": [1, 1, 2, 2], "born": [1900, 1900, 1950, 1951]})
    >>> DenormalizedTable("books", "author", ["born"]).get_score(data)
    0.5
    """

    table_name: str
    denormalized_primary_key: Key
    denormalized_column_names: list[ColumnName] | None = None

    @property
    def names(self) -> Sequence[Name]:
        return *key_names(self.denormalized_primary_key), *(self.denormalized_column_names or ())

    def claim(self, columns: list[MatchedColumn]) -> str:
        names, width = (
            [quote(c.name) for c in columns],
            len(key_names(self.denormalized_primary_key)),
        )
        agreed = listed(names[width:], 8) or "no further column"
        return f"rows with the same {listed(names[:width])} agree on {agreed}"

    async def tests(self, columns: list[MatchedColumn]) -> Sequence[RowTest]:
        width = len(key_names(self.denormalized_primary_key))
        real, synthetic = await read_columns(columns)
        if len(columns) == width:
            return [Never(synthetic[0])]
        return [Disagrees(fields[:width], fields[width:]) for fields in (synthetic, real)]


class CommonColumn(TypedDict):
    table_name: str
    key_column_name: Key
    carryover_column_name: ColumnName


@dataclass
class CarryOverColumns(BaseConstraint):
    """A key has the value that it has in the first listed table that gives it one.

    If that table gives it several, those rows all fail. A missing key or value breaks nothing.
    """

    common_column_info: Annotated[list[CommonColumn], msgspec.Meta(min_length=1)]
    scores_several = True

    def apply(self, database: Database, lone: bool = True) -> Applied:
        entries = self.common_column_info
        tables = find_tables(database, [entry["table_name"] for entry in entries], self.name, lone)
        keys, columns = [], []
        for table, entry in zip(tables, entries, strict=True):
            keys.append(find_columns(table, key_names(entry["key_column_name"]), self.name))
            columns += find_columns(table, [entry["carryover_column_name"]], self.name)
        require_same_width(keys, self.name)
        return Applied(self, tables[0], columns, database, keys=keys)

    def claim(self, columns: list[MatchedColumn]) -> str:
        places = listed((f"{quote(c.name)} of {quote(c.table)}" for c in columns), 8)
        return f"each key has one value in {places}"

    async def parts(self, applied: Applied) -> list[Part]:
        keys, values = await both(read_keys(applied.keys), _comparable_values(applied.columns))
        sides = [
            [(*k, v) for k, v in zip(*side, strict=True)] for side in zip(keys, values, strict=True)
        ]
        tests = [[_carried_over(rows[: n + 1]) for rows in sides] for n in range(len(applied.keys))]
        return await applied.by_table(applied.keys, tests)


def _carried_over(rows: list[Fields]) -> RowTest:
    return IsNotCarriedOver(tuple(apart(*rows)))


async def _comparable_values(columns: list[MatchedColumn]) -> tuple[Fields, Fields]:
    """Read columns of several tables in one type: on the synthetic side, and on the real one."""
    if all(column.spec.continuous for column in columns):  # Each may have a format of its own.
        pairs = await gather(column.read() for column in columns)
        read = tuple(pair[side].read(dtype=None, tagged=False) for side in (0, 1) for pair in pairs)
        fields = await comparable(read, exact=False)
    else:
        stored = *(column.real for column in columns), *(column.synthetic for column in columns)
        fields = (await as_discrete(stored, columns[0].spec, columns[0].markers)).fields
    return fields[len(columns) :], fields[: len(columns)]


@dataclass
class SelfReferentialHierarchy(BaseConstraint):
    """The id is present, no repeat, and leads up to a root; and the row names the right ancestors.

    A root has no parent or is its own, and so counts a parent that has no row. The grandparent is
    missing for roots and their children. The root column is free on roots. SDV's `scaling_method`
    changes nothing.

    >>> from polars import DataFrame
    >>> data = DataFrame({"id": [1, 2, 3, 4], "boss": [None, 1, 4, 3]})
    >>> SelfReferentialHierarchy("staff", "id", "boss").get_score(data)
    0.5
    """

    table_name: str
    base_column_name: ColumnName
    parent_column_name: ColumnName
    grandparent_column_name: ColumnName | None = None
    root_column_name: ColumnName | None = None
    scaling_method: Literal["branch", "depth", "multiply"] = "branch"

    @property
    def names(self) -> Sequence[Name]:
        ancestors = self.parent_column_name, self.grandparent_column_name, self.root_column_name
        return self.base_column_name, *(name for name in ancestors if name is not None)

    def claim(self, columns: list[MatchedColumn]) -> str:
        base, parent, *others = (quote(column.name) for column in columns)
        more = f", with the right {listed(others)}" if others else ""
        return f"each {base} occurs once and leads by {parent} up to a root{more}"

    async def tests(self, columns: list[MatchedColumn]) -> Sequence[RowTest]:
        return await gather(map(self._tree, await read_keys([[column] for column in columns])))

    async def _tree(self, keys: list[Fields]) -> RowTest:
        base, parent, *others = (key[0] for key in keys)
        table = base.table
        if not isinstance(table, MemoryTable) and (rows := await height(table)) > MOST_NODES:
            raise InputError(
                f"The constraint {self.name} holds every id and parent in memory, and "
                f"{table.label} is too large for that: {rows:,} rows, where the limit is "
                f"{MOST_NODES:,}. Load it into a data frame yourself."
            )
        forest = Forest.of(*(await DistinctRows((base, parent))).columns)
        grandparent = None if self.grandparent_column_name is None else others[0]
        root = None if self.root_column_name is None else others[-1]
        return IsOffTree(forest, base, parent, grandparent, root)
