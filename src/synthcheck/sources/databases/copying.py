"""Opening a database's tables: each is copied once, and the connection is then let go."""

import os
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from typing import Any, NoReturn

import polars as pl

from synthcheck.columns.coding import encode, mostly_repeats
from synthcheck.columns.column import Column
from synthcheck.columns.table import MemoryTable, Table
from synthcheck.errors import InputError
from synthcheck.output import Scratch
from synthcheck.sources.databases.addresses import is_relation, public_name
from synthcheck.sources.databases.connecting import connect
from synthcheck.sources.databases.duckdb import relation_rows
from synthcheck.sources.databases.failures import explained
from synthcheck.sources.databases.reader import Entry, FetchedRows, Keys, Reader
from synthcheck.sources.databases.spooling import spool
from synthcheck.sources.formats.scan import Scan
from synthcheck.sources.scanned import ScanTable
from synthcheck.sources.selection import picked
from synthcheck.wording import listed, quote


class DatabaseTable(ScanTable):
    """The private copy of a database's table, with the `keys` that the database declares."""

    def __init__(self, rows: FetchedRows, label: str, keys: Keys | None = None) -> None:
        if not rows.names:
            raise InputError(f"There are no columns in {label}.")
        scratch = Scratch()
        with scratch.collecting(), closing(rows.batches):
            frame, paths = spool(rows.batches, rows.untyped)
        scan = Scan(frame, rows.names, rows.untyped)
        super().__init__(scan, label, [(path, scan) for path in paths], scratch=scratch)
        self.keys = keys or Keys()

    def with_rows(
        self, cells: Callable[[int], pl.Series | Column], *others: Any, **named: Any
    ) -> MemoryTable:
        """Give text that repeats a dictionary, as a Parquet file would, for all checks to share."""
        return super().with_rows(lambda position: _coded(cells(position)), *others, **named)

    def to_spark(self, session: Any, cleanup: ExitStack) -> NoReturn:
        raise InputError(
            f"Spark cannot reach {self.label}. Run without Spark, or pass a Spark frame that "
            "reads it."
        )


def _coded(cells: pl.Series | Column) -> pl.Series | Column:
    if isinstance(cells, pl.Series) and cells.dtype == pl.String and mostly_repeats(cells):
        return Column(*encode(cells.alias("")))
    return cells


def open_sql(given: Any, side: str, tables: Sequence[str] = ()) -> dict[str, Table]:
    """Open the named tables of a database, or else its ordinary ones, all in one transaction."""
    label = _label(given, f"the {side} database")
    with explained(label), connect(given, label) as reader:
        entries = _chosen(reader, label, tables, side)
        return {entry.name: _copy(reader, entry, label) for entry in entries}


def open_sql_table(given: Any, label: str) -> Table:
    """Open a DuckDB relation, or a database that has only one table."""
    if is_relation(given):
        with explained(label):
            return DatabaseTable(relation_rows(given), label)
    where = _label(given, label)
    with explained(where), connect(given, where) as reader:
        entries = _chosen(reader, where)
        if len(entries) > 1:
            names = listed((quote(entry.name) for entry in entries), 8)
            raise InputError(f"Expected one table for {label}, but its database has {names}.")
        table = _copy(reader, entries[0], where)
    table.keys = replace(table.keys, foreign=())
    return table


def _label(given: Any, otherwise: str) -> str:
    return public_name(given) if isinstance(given, str | os.PathLike) else otherwise


def _chosen(reader: Reader, label: str, tables: Sequence[str] = (), side: str = "") -> list[Entry]:
    entries = {entry.name: entry for entry in sorted(reader.entries(), key=lambda e: e.name)}
    if tables and entries:
        qualified = {f"{e.schema}.{e.table}": e for e in entries.values() if e.schema}
        wanted = [qualified[n].name if n in qualified and n not in entries else n for n in tables]
        return list(picked(entries, wanted, side, label).values())
    if ordinary := [entry for entry in entries.values() if entry.visible and entry.ordinary]:
        return ordinary
    if entries:
        raise InputError(
            f"There are only views, or tables of other schemas, in {label}. Name those to check "
            f"with --table (tables= in Python): {listed(map(quote, entries), 8)}."
        )
    raise InputError(f"There are no tables in {label}.")


def _copy(reader: Reader, entry: Entry, database: str) -> DatabaseTable:
    label = f"table {quote(entry.name)} of {database}"
    with explained(label):
        keys = reader.keys(entry)
        return DatabaseTable(reader.rows(entry), label, keys)
