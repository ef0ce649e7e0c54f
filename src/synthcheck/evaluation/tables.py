"""Which tables a run is about, where the user picked some or a database offers several."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from msgspec.structs import replace

from synthcheck.columns.table import Table
from synthcheck.dataset.names import match_names
from synthcheck.errors import InputError
from synthcheck.metadata import Metadata
from synthcheck.metadata.limits import MOST_PAIRED_COLUMNS
from synthcheck.sources.databases.addresses import is_sql
from synthcheck.sources.opening import is_database
from synthcheck.wording import listed, quote


def require_database(picked: Sequence[str], sides: Sequence[Any]) -> None:
    """Refuse to pick tables where there is nothing to pick from."""
    if picked and not any(map(is_database, sides)):
        raise InputError(
            f"The table {quote(picked[0])} was asked for, but no side is a database, a folder or "
            "a dict of tables."
        )


def require_one_table(given: Any, tables: Collection[str], other: Any) -> None:
    """Refuse a database of several tables whose other side is a bare table."""
    if len(tables) > 1 and is_sql(given) and not is_database(other):
        raise InputError(
            f"One side is a single table, and the other a database with "
            f"{listed(map(quote, tables), 8)}. Pick one with --table (tables= in Python)."
        )


def narrowed(metadata: Metadata, picked: Sequence[str]) -> Metadata:
    """Keep what the metadata says about the picked tables, if it names any of them."""
    kept = match_names(list(metadata.tables), list(dict.fromkeys(picked)))
    if not kept:
        return metadata
    return replace(
        metadata,
        tables={name: spec for name, spec in metadata.tables.items() if name in kept},
        relationships=tuple(k for k in metadata.relationships if {k.parent, k.child} <= set(kept)),
    )


def require_few_pairs(
    tables: Mapping[str, Table], metadata: Metadata | None, areas: Collection[str]
) -> None:
    """Refuse a table with too many pairs of columns, before any of its rows is read."""
    widths = {name: len(table.names) for name, table in tables.items()}
    if metadata is not None:
        names = metadata.tables if metadata.named else tables
        specs = zip(names, metadata.tables.values(), strict=False)
        widths = {name: len(spec.columns) for name, spec in specs}
    for name, width in widths.items():
        if width > MOST_PAIRED_COLUMNS and {"quality", "rules"}.intersection(areas):
            raise InputError(
                f"The table {quote(name)} has {width:,} columns. Quality and rules look at every "
                f"pair of columns, so their limit is {MOST_PAIRED_COLUMNS:,}. Pass metadata that "
                "lists fewer columns, or check only validity, privacy and utility."
            )
