"""What the metadata says about columns, tables and relationships."""

from collections.abc import Hashable
from typing import Any

import msgspec

Name = Hashable
"""A column's name. pandas allows more than text."""

CONTINUOUS = frozenset({"numerical", "datetime"})
DISCRETE = frozenset({"categorical", "ordinal", "boolean"})
DEFAULT_TABLE = "table"


class ColumnSpec(msgspec.Struct, frozen=True, omit_defaults=True):
    """One column. Keys of SDV's that no check reads are dropped."""

    sdtype: str
    datetime_format: str | None = None
    regex_format: str | None = None
    range_min: Any = None
    range_max: Any = None
    range_values: tuple[Any, ...] | None = None
    range_is_nullable: bool | None = None
    pii: bool | None = None

    @property
    def continuous(self) -> bool:
        """Whether the column holds numbers or dates."""
        return self.sdtype in CONTINUOUS

    @property
    def discrete(self) -> bool:
        """Whether the column holds categories."""
        return self.sdtype in DISCRETE

    @property
    def statistical(self) -> bool:
        """Whether the column has a distribution to compare, unlike keys and free text."""
        return self.continuous or self.discrete


class TableSpec(msgspec.Struct, frozen=True):
    """One table. A key is a tuple of column names."""

    columns: dict[Name, ColumnSpec]
    primary_key: tuple[Name, ...] = ()
    alternate_keys: tuple[tuple[Name, ...], ...] = ()
    sequence_key: Name | None = None
    sequence_index: Name | None = None

    @property
    def keys(self) -> tuple[tuple[Name, ...], ...]:
        """Every set of columns that must be unique."""
        return tuple(dict.fromkeys(filter(None, (self.primary_key, *self.alternate_keys))))

    @property
    def unique_columns(self) -> set[Name]:
        """The columns that are a key by themselves."""
        return {key[0] for key in self.keys if len(key) == 1}

    def to_dict(self) -> dict[str, Any]:
        """Give the table in SDV's format."""
        optional = {
            "primary_key": key_label(self.primary_key),
            "alternate_keys": [key_label(key) for key in self.alternate_keys],
            "sequence_key": self.sequence_key,
            "sequence_index": self.sequence_index,
        }
        columns = {name: msgspec.to_builtins(spec) for name, spec in self.columns.items()}
        return {"columns": columns} | {k: v for k, v in optional.items() if v not in (None, [])}


class Relationship(msgspec.Struct, frozen=True):
    """A foreign key of `child` that refers to a key of `parent`."""

    parent: str
    parent_key: tuple[Name, ...]
    child: str
    child_key: tuple[Name, ...]

    def to_dict(self) -> dict[str, Any]:
        """Give the relationship in SDV's format."""
        return {
            "parent_table_name": self.parent,
            "parent_primary_key": key_label(self.parent_key),
            "child_table_name": self.child,
            "child_foreign_key": key_label(self.child_key),
        }


class Metadata(msgspec.Struct, frozen=True):
    """A database. `named` is false for the single-table form, whose table has no name."""

    tables: dict[str, TableSpec]
    relationships: tuple[Relationship, ...] = ()
    named: bool = True

    def references(self, table: str) -> set[Name]:
        """Give the columns of a table that are part of a foreign key."""
        return {
            name for link in self.relationships if link.child == table for name in link.child_key
        }

    def to_dict(self) -> dict[str, Any]:
        """Give the metadata in SDV's format."""
        return {
            "tables": {name: table.to_dict() for name, table in self.tables.items()},
            "relationships": [relationship.to_dict() for relationship in self.relationships],
            "METADATA_SPEC_VERSION": "V2",
        }


def key_label(key: tuple[Name, ...]) -> Any:
    """Write a key as SDV does: a name, or a list of names if it is composite."""
    return key[0] if len(key) == 1 else list(key)
