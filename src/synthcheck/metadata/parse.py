"""Reading and validating SDV's metadata, from a dict, a file or an object with `to_dict`."""

import json
import os
from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import msgspec

from synthcheck.errors import InputTypeError, MetadataError
from synthcheck.metadata.limits import LARGEST_SETTINGS, MOST_COLUMNS
from synthcheck.metadata.model import (
    CONTINUOUS,
    DEFAULT_TABLE,
    DISCRETE,
    ColumnSpec,
    Metadata,
    Name,
    Relationship,
    TableSpec,
)
from synthcheck.wording import quote, suggestion

SDTYPES = sorted(CONTINUOUS | DISCRETE | {"id"})
# Any Faker provider is a valid PII sdtype, so an unknown word is an error only if it is near one
# of ours, or is the name of a storage type.
STORAGE_WORDS = {
    "numerical": ("int", "integer", "float", "double", "number", "num", "continuous"),
    "categorical": ("category", "cat", "string", "str", "enum", "discrete", "nominal"),
    "datetime": ("timestamp",),
    "boolean": ("bool",),
}
NEAR_PII_SDTYPES = frozenset({"date_time", "numerify", "pybool"})


class _Table(msgspec.Struct):
    columns: dict[Any, Any]
    primary_key: Any = None
    alternate_keys: list[Any] | None = None
    sequence_key: Any = None
    sequence_index: Any = None


class _Relationship(msgspec.Struct):
    parent_table_name: str
    parent_primary_key: Any
    child_table_name: str
    child_foreign_key: Any


class _Database(msgspec.Struct):
    tables: dict[str, Any]
    relationships: list[_Relationship] | None = None


def parse_metadata(given: Any, links_only: bool = False) -> Metadata:
    """Validate metadata in any of the forms that users hold it in.

    With `links_only`, only tables and relationships matter: a key need not be listed under
    `columns`, and a column needs no sdtype.
    """
    if isinstance(given, Metadata):
        return given
    if is_file := isinstance(given, str | os.PathLike):
        content = read_json(given, "metadata")
    else:
        content = given.to_dict() if hasattr(given, "to_dict") else given
        if not isinstance(content, Mapping):
            raise InputTypeError(
                "Metadata must be a dict, the path of a JSON file or an object with to_dict, "
                f"not {type(given).__name__}."
            )
    try:
        return _from_dict(content, links_only)
    except MetadataError as error:
        if not is_file:
            raise
        raise MetadataError(f"{given}: {error}") from None


def read_json(path: str | os.PathLike[str], what: str) -> Any:
    """Read a JSON file that holds settings, such as metadata."""
    try:
        with Path(path).open("rb") as file:
            content = file.read(LARGEST_SETTINGS + 1)
    except OSError as error:
        raise MetadataError(f"Cannot read the {what} file {path}: {error.strerror}.") from None
    if len(content) > LARGEST_SETTINGS:
        raise MetadataError(
            f"The {what} file {path} is larger than the limit of {LARGEST_SETTINGS >> 20} MB. "
            "Check that it is the right file."
        )
    try:
        return json.loads(content)
    except (ValueError, RecursionError) as error:
        raise MetadataError(f"The {what} file {path} is not valid JSON: {error}.") from None


def _convert[T](content: Any, shape: type[T], where: str) -> T:
    try:
        return msgspec.convert(content, shape)
    except msgspec.ValidationError as error:
        raise MetadataError(f"The metadata of {where} is malformed: {error}.") from None


def _from_dict(content: Any, links_only: bool) -> Metadata:
    if not isinstance(content, Mapping) or not {"tables", "columns"} & set(content):
        raise MetadataError(
            "The metadata has neither 'tables' nor 'columns'. "
            "`synthcheck metadata REAL` prints some to start from."
        )
    if "tables" not in content:
        return Metadata({DEFAULT_TABLE: _table(content, "the table")}, named=False)
    database = _convert(content, _Database, "the database")
    if not database.tables:
        raise MetadataError("The metadata lists no tables.")
    described = (
        _linked_tables(database) if links_only and database.relationships else database.tables
    )
    tables = {name: _table(t, f"table {quote(name)}") for name, t in described.items()}
    links = (_relationship(link, tables) for link in database.relationships or ())
    return Metadata(tables, tuple(dict.fromkeys(links)))


def _linked_tables(database: _Database) -> dict[str, Any]:
    """Describe the tables that relationships join, by the keys that join them and nothing else."""
    tables: dict[str, Any] = {}
    for link in database.relationships or ():
        for table, key in (
            (link.parent_table_name, link.parent_primary_key),
            (link.child_table_name, link.child_foreign_key),
        ):
            names = key if isinstance(key, list | tuple) else [key]
            columns = {name: {"sdtype": "id"} for name in names if isinstance(name, Name)}
            if table in database.tables:
                tables.setdefault(table, {"columns": {}})["columns"] |= columns
    return tables


def _table(content: Any, where: str) -> TableSpec:
    table = _convert(content, _Table, where)
    if not table.columns:
        raise MetadataError(f"The metadata of {where} lists no columns.")
    if len(table.columns) > MOST_COLUMNS:
        raise MetadataError(
            f"The metadata of {where} lists over {MOST_COLUMNS:,} columns, the limit."
        )
    columns = {
        name: _column(column, f"column {quote(name)} of {where}")
        for name, column in table.columns.items()
    }
    return TableSpec(
        columns,
        _key(table.primary_key, columns, where),
        tuple(_key(key, columns, where) for key in table.alternate_keys or ()),
        _one_column(table.sequence_key, "sequence_key", columns, where),
        _one_column(table.sequence_index, "sequence_index", columns, where),
    )


def _one_column(
    given: Any, role: str, columns: Mapping[Name, ColumnSpec], where: str
) -> Name | None:
    if isinstance(given, list | tuple | dict):
        raise MetadataError(
            f"The {role} of {where} in the metadata must be the name of one column. "
            "If several columns make it up, join them into one."
        )
    return next(iter(_key(given, columns, where)), None)


def _column(content: Any, where: str) -> ColumnSpec:
    spec = _convert(content, ColumnSpec, where)
    if spec.sdtype in SDTYPES or spec.sdtype in NEAR_PII_SDTYPES or spec.pii:
        return spec
    word = spec.sdtype.strip().lower()
    meant = [sdtype for sdtype, words in STORAGE_WORDS.items() if word in words]
    meant += get_close_matches(word, SDTYPES, n=1, cutoff=0.75)
    if meant:
        raise MetadataError(
            f"The sdtype {quote(spec.sdtype)} of {where} is unknown. Did you mean '{meant[0]}'?"
        )
    return spec


def _key(given: Any, columns: Mapping[Name, ColumnSpec], where: str) -> tuple[Name, ...]:
    names = () if given is None else tuple(given) if isinstance(given, list | tuple) else (given,)
    for name in names:
        if not isinstance(name, Name) or name not in columns:
            raise MetadataError(
                f"The key {quote(name)} is not among the columns of {where} in the metadata."
                + suggestion(name, columns)
            )
    return names


def _relationship(link: _Relationship, tables: Mapping[str, TableSpec]) -> Relationship:
    def key(table: str, given: Any) -> tuple[Name, ...]:
        if table not in tables:
            raise MetadataError(
                f"A relationship names the table {quote(table)}, which the metadata lacks."
                + suggestion(table, tables)
            )
        return _key(given, tables[table].columns, f"table {quote(table)}")

    parent, child = link.parent_table_name, link.child_table_name
    parent_key, child_key = key(parent, link.parent_primary_key), key(child, link.child_foreign_key)
    if len(parent_key) != len(child_key) or not parent_key:
        raise MetadataError(
            f"The keys that link {quote(child)} to {quote(parent)} must have the same number "
            "of columns, and at least one."
        )
    return Relationship(parent, parent_key, child, child_key)
