"""Constraints on the rows that a key may refer to."""

from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal, TypedDict

import msgspec

from synthcheck.checks.constraints.base import (
    Applied,
    BaseConstraint,
    Part,
    find_columns,
    find_tables,
)
from synthcheck.checks.constraints.keys import (
    KeyColumns,
    as_keys,
    find_relationship,
    primary_key,
    read_keys,
    require_same_width,
)
from synthcheck.checks.constraints.parameters import ColumnName, Key, Tables, Value, key_names
from synthcheck.checks.constraints.values import is_listed, one_of
from synthcheck.columns.alias import apart
from synthcheck.columns.table import Field, Fields
from synthcheck.dataset.database import Database, MatchedColumn
from synthcheck.summaries.base import both, gather
from synthcheck.summaries.constraints.keyed import IsMatched, IsUnmatched, Never, Target
from synthcheck.summaries.constraints.logic import Not
from synthcheck.summaries.rows.predicates import RowTest
from synthcheck.wording import listed, quote


async def _allowed(
    parent: KeyColumns,
    condition: MatchedColumn,
    values: list[Value],
    child: KeyColumns,
    nullable: bool,
) -> list[RowTest]:
    """Test that each child's key is that of a parent with one of the values."""
    keys, conditions = await both(read_keys([parent, child]), condition.read())

    async def test(theirs: Fields, own: Fields, field: Field) -> RowTest:
        (*key, alias), _ = apart((*theirs, field), own)
        admits = replace(await is_listed(field, values), field=alias)
        return IsUnmatched(own, (Target(tuple(key), admits),), nullable)

    return await gather(test(k[0], k[1], f) for k, f in zip(keys, conditions[::-1], strict=True))


@dataclass
class ForeignToPrimaryKeySubset(BaseConstraint):
    """The child's foreign key is missing, or names a parent that has one of the values."""

    parent_table_name: str
    child_table_name: str
    child_foreign_key: Key
    conditional_column_name: ColumnName
    conditional_values: list[Value]

    def apply(self, database: Database, lone: bool = True) -> Applied:
        names = self.parent_table_name, self.child_table_name
        parent, child = find_tables(database, names, self.name, lone)
        link = find_relationship(database, parent, child, self.child_foreign_key, self.name)
        condition = find_columns(parent, [self.conditional_column_name], self.name)
        return Applied(self, child, condition, database, keys=database.key_columns(link))

    def claim(self, columns: list[MatchedColumn]) -> str:
        key = listed(map(quote, key_names(self.child_foreign_key)))
        return (
            f"the {quote(columns[0].table)} row that is named by {key} has a "
            f"{quote(columns[0].name)} that is {one_of(self.conditional_values)}"
        )

    async def parts(self, applied: Applied) -> list[Part]:
        (parent, child), (condition,) = applied.keys, applied.columns
        tests = await _allowed(parent, condition, self.conditional_values, child, nullable=True)
        return [Part(applied.table, tests)]


@dataclass
class PrimaryToPrimaryKeySubset(BaseConstraint):
    """In each table of `relationships`, the primary key is that of a main row with its values."""

    main_table_name: str
    conditional_column_name: ColumnName
    relationships: Annotated[dict[str, list[Value]], msgspec.Meta(min_length=1)]
    scores_several = True

    def apply(self, database: Database, lone: bool = True) -> Applied:
        tables = find_tables(database, [self.main_table_name, *self.relationships], self.name, lone)
        keys = [primary_key(table, self.name) for table in tables]
        require_same_width(keys, self.name)
        condition = find_columns(tables[0], [self.conditional_column_name], self.name)
        return Applied(self, tables[1], condition, database, keys=keys)

    def claim(self, columns: list[MatchedColumn]) -> str:
        allowed = (f"{one_of(values)} for {quote(t)}" for t, values in self.relationships.items())
        return (
            f"the {quote(columns[0].table)} row with the same primary key has a "
            f"{quote(columns[0].name)} that is {'; '.join(allowed)}"
        )

    async def parts(self, applied: Applied) -> list[Part]:
        (main, *keys), (condition,) = applied.keys, applied.columns
        tests = await gather(
            _allowed(main, condition, values, key, nullable=False)
            for key, values in zip(keys, self.relationships.values(), strict=True)
        )
        return await applied.by_table(keys, tests)


@dataclass
class PolymorphicRelationship(BaseConstraint):
    """The foreign key is missing, or names a row of the parent table that its type selects.

    By default a type is the name of its table. Without a type column the key may be in any parent,
    and the parents are scored too: none may have a key that an earlier one has.
    """

    table_name: str
    foreign_key: Key
    parent_table_names: Tables
    type_column_name: ColumnName | None = None
    type_value_to_table: dict[Any, str] | None = None
    scores_several = True

    def __post_init__(self) -> None:
        super().__post_init__()
        if len(set(self.parent_table_names)) < len(self.parent_table_names):
            self.refuse("has a table twice in parent_table_names")
        for value, table in self._types.items():
            if not isinstance(value, str | int | float):
                self.refuse("needs text, numbers or booleans as the keys of type_value_to_table")
            if table not in self.parent_table_names:
                self.refuse(f"maps a type to {quote(table)}, which is not in parent_table_names")

    @property
    def _types(self) -> dict[Any, str]:
        return self.type_value_to_table or {name: name for name in self.parent_table_names}

    def apply(self, database: Database, lone: bool = True) -> Applied:
        names = self.table_name, *self.parent_table_names
        child, *parents = find_tables(database, names, self.name, lone)
        keys = [primary_key(parent, self.name) for parent in parents]
        keys.append(find_columns(child, key_names(self.foreign_key), self.name))
        require_same_width(keys, self.name)
        typed = [] if self.type_column_name is None else [self.type_column_name]
        return Applied(self, child, find_columns(child, typed, self.name), database, keys=keys)

    def claim(self, columns: list[MatchedColumn]) -> str:
        key = listed(map(quote, key_names(self.foreign_key)))
        parents = listed(map(quote, self.parent_table_names), 8)
        if columns:
            return f"{key} is a key of whichever of {parents} its {quote(columns[0].name)} selects"
        return f"{key} is a key of one of {parents}, which have no key in common"

    async def parts(self, applied: Applied) -> list[Part]:
        keys = await read_keys(applied.keys)
        if applied.columns:
            types = (await applied.columns[0].read())[::-1]
            return [Part(applied.table, await gather(map(self._typed, keys, types, strict=True)))]
        synthetic, real = map(self._untyped, keys)
        *parents, child = applied.keys
        return await applied.by_table([child, *parents], list(zip(synthetic, real, strict=True)))

    async def _typed(self, keys: list[Fields], types: Field) -> RowTest:
        *parents, own = apart(*keys)
        known, *selecting = await gather(
            is_listed(types, values, as_text=True)
            for values in (
                [None, *self._types],
                *([v for v, t in self._types.items() if t == n] for n in self.parent_table_names),
            )
        )
        targets = (Target(k, None, s) for k, s in zip(parents, selecting, strict=True))
        return IsUnmatched(own, tuple(targets), also=Not(known))

    def _untyped(self, keys: list[Fields]) -> list[RowTest]:
        """Give the child's test, and then each parent's."""
        *parents, own = keys
        child = IsUnmatched(own, tuple(map(Target, apart(*keys)[:-1])))
        return [
            child,
            Never(parents[0][0]),
            *(
                IsMatched(key, tuple(map(Target, parents[:n])))
                for n, key in enumerate(parents)
                if n
            ),
        ]


class ForeignKey(TypedDict):
    table_name: str
    foreign_key: Key


@dataclass
class ForeignToForeignKey(BaseConstraint):
    """With `reuse`, each key is missing or occurs in one of the real columns. `new` allows any."""

    columns: Annotated[list[ForeignKey], msgspec.Meta(min_length=1)]
    foreign_key_generation: Literal["new", "reuse"] = "new"
    scores_several = True

    @property
    def needs_fit(self) -> bool:  # type: ignore[override]
        return self.foreign_key_generation == "reuse"

    def apply(self, database: Database, lone: bool = True) -> Applied:
        tables = find_tables(database, [c["table_name"] for c in self.columns], self.name, lone)
        keys = [
            find_columns(table, key_names(column["foreign_key"]), self.name)
            for table, column in zip(tables, self.columns, strict=True)
        ]
        require_same_width(keys, self.name)
        return Applied(self, tables[0], [], database, keys=keys)

    def claim(self, columns: list[MatchedColumn]) -> str:
        tables = listed(dict.fromkeys(quote(column["table_name"]) for column in self.columns), 8)
        allowed = "are among the real ones" if self.needs_fit else "may be new"
        return f"the foreign keys of {tables} {allowed}"

    async def parts(self, applied: Applied) -> list[Part]:
        keys = applied.keys
        if not self.needs_fit:
            return await applied.by_table(keys, [[Never(key[0].synthetic)] for key in keys])
        stored = [tuple(column.real for column in key) for key in keys]
        stored += [tuple(column.synthetic for column in key) for key in keys]
        read = await as_keys(stored, keys[0][0].markers)
        real, synthetic = read[: len(keys)], read[len(keys) :]
        targets = tuple(map(Target, apart(*real)))
        return await applied.by_table(keys, [[IsUnmatched(key, targets)] for key in synthetic])
