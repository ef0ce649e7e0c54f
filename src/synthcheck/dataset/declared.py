"""The primary and foreign keys that the real database declares, as metadata."""

from collections.abc import Mapping

from msgspec.structs import replace

from synthcheck.columns.table import Table
from synthcheck.dataset.infer import ID
from synthcheck.metadata import Metadata, Name, Relationship, TableSpec
from synthcheck.sources.databases.reader import Keys
from synthcheck.wording import listed

MOST_NAMED = 12


def with_declared_keys(
    specs: Mapping[str, TableSpec], tables: Mapping[str, Table]
) -> tuple[Metadata, list[str]]:
    """Put declared keys in the place of guessed ones, and say which were taken.

    A key is left out if its parent is not being checked, or if one of its columns is binary.
    """
    declared: dict[str, Keys] = {name: getattr(t, "keys", Keys()) for name, t in tables.items()}

    def has(table: str, columns: tuple[Name, ...]) -> bool:
        return table in specs and bool(columns) and set(columns) <= specs[table].columns.keys()

    primary = {name: keys.primary for name, keys in declared.items() if has(name, keys.primary)}
    links = dict.fromkeys(
        Relationship(key.parent, key.parent_columns, name, key.columns)
        for name, keys in declared.items()
        for key in keys.foreign
        if has(name, key.columns) and has(key.parent, key.parent_columns)
    )
    ends = [end for k in links for end in ((k.parent, k.parent_key), (k.child, k.child_key))]
    # A part of a composite key, such as a year, still has a distribution to compare.
    alone = {(name, key[0]) for name, key in (*primary.items(), *ends) if len(key) == 1}
    described = {
        name: replace(
            spec,
            primary_key=primary.get(name, spec.primary_key),
            columns={
                column: ID if (name, column) in alone and kind.sdtype in _CODES else kind
                for column, kind in spec.columns.items()
            },
        )
        for name, spec in specs.items()
    }
    named = {
        "primary": [_written(name, key) for name, key in primary.items()],
        "foreign": [
            f"{_written(k.child, k.child_key)} to {_written(k.parent, k.parent_key)}" for k in links
        ],
    }
    notes = [
        f"The real database declares the {kind} key{'s' * (len(keys) > 1)} "
        f"{listed(keys, MOST_NAMED)}."
        for kind, keys in named.items()
        if keys
    ]
    return Metadata(described, tuple(links)), notes


_CODES = ("numerical", "categorical", "text")
"""What a key may have been taken for. A date or an email address stays one."""


def _written(table: str, key: tuple[Name, ...]) -> str:
    return f"{table}.{key[0]}" if len(key) == 1 else f"{table} ({', '.join(map(str, key))})"
