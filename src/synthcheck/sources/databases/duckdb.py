"""DuckDB's files, connections and relations, as Arrow batches."""

import secrets
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from synthcheck.output import scratch_folder
from synthcheck.sources.databases.failures import driver
from synthcheck.sources.databases.reader import (
    Entry,
    FetchedRows,
    ForeignKey,
    Keys,
    from_arrow,
    identifier,
)

BATCH_CELLS = 1 << 21
LEAST_MEGABYTES, MEGABYTES_PER_COLUMN = 256, 2
RESERVED = ("", "main", "memory", "system", "temp")
AS_TEXT = ("uuid", "enum", "bit", "time with time zone", "bignum", "varint")
SKIPPED = ("list", "array", "struct", "map", "union", "blob", "geometry", "variant")


@contextmanager
def open_file(path: Path) -> Iterator[DuckDBReader]:
    """Open a file read-only. Its views can reach no other file, no network and no extension."""
    settings = {
        "temp_directory": str(scratch_folder() / f"duckdb-{secrets.token_hex(6)}"),
        "autoinstall_known_extensions": False,
    }
    # Connections to one file share their settings, so ours is to memory, with the file attached.
    stem = path.name.partition(".")[0]
    name = identifier("attached" if stem.lower() in RESERVED else stem)  # Views may use this name.
    file = identifier(str(path.absolute()), mark="'")
    with closing(driver("duckdb", "DuckDB").connect(config=settings)) as opened:
        opened.execute(f"ATTACH {file} AS {name} (TYPE duckdb, READ_ONLY)")
        opened.execute(f"USE {name}")
        opened.execute("SET enable_external_access = false")
        opened.execute("SET enable_progress_bar = false")
        opened.begin()
        yield DuckDBReader(opened, is_ours=True)


@contextmanager
def borrow(connection: Any) -> Iterator[DuckDBReader]:
    """Read through the user's connection, inside its transaction if it has begun one."""
    first, second = (connection.execute("SELECT txid_current()").fetchall() for _ in range(2))
    if first == second:
        yield DuckDBReader(connection)
        return
    connection.execute("BEGIN TRANSACTION READ ONLY")
    try:
        yield DuckDBReader(connection)
    finally:
        connection.rollback()


class DuckDBReader:
    """A `Reader` of a connection's current database."""

    def __init__(self, connection: Any, is_ours: bool = False) -> None:
        self._connection, self._is_ours = connection, is_ours
        self._database, self._schema = self._query("SELECT current_database(), current_schema()")[0]

    def _query(self, query: str, *parameters: str | None) -> list[Any]:
        return self._connection.execute(query, parameters).fetchall()

    def _entry(self, schema: str | None, table: str, ordinary: bool = True) -> Entry:
        return Entry(schema, table, schema == self._schema, ordinary)

    def entries(self) -> list[Entry]:
        found = self._query(
            "SELECT table_schema, table_name, table_type = 'BASE TABLE' "
            "FROM information_schema.tables WHERE table_catalog = current_database()"
        )
        return [self._entry(*row) for row in found]

    def keys(self, entry: Entry) -> Keys:
        found = self._query(
            "SELECT constraint_column_names, referenced_table, referenced_column_names "
            "FROM duckdb_constraints() WHERE constraint_type IN ('PRIMARY KEY', 'FOREIGN KEY') "
            "AND database_name = current_database() AND schema_name = ? AND table_name = ? "
            "ORDER BY constraint_index",
            entry.schema,
            entry.table,
        )
        return Keys(
            next((tuple(own) for own, parent, _ in found if parent is None), ()),
            tuple(
                self._foreign_key(tuple(own), entry.schema, parent, theirs)
                for own, parent, theirs in found
                if parent is not None
            ),
        )

    def _foreign_key(
        self, own: tuple[str, ...], schema: str | None, parent: str, theirs: list[str]
    ) -> ForeignKey:
        """Look up the parent's names, which the constraint may have in another letter case."""
        found = self._query(
            "SELECT table_name, column_name FROM duckdb_columns() WHERE schema_name = ? "
            "AND database_name = current_database() AND lower(table_name) = lower(?)",
            schema,
            parent,
        )
        spelling = {column.lower(): column for _, column in found}
        table = self._entry(schema, found[0][0] if found else parent).name
        return ForeignKey(own, table, tuple(spelling.get(name.lower(), name) for name in theirs))

    def rows(self, entry: Entry) -> FetchedRows:
        table = identifier(self._database, entry.schema, entry.table)
        relation = self._connection.sql(f"SELECT * FROM {table}")
        if self._is_ours:  # DuckDB would keep what it reads, in up to 80% of the machine's memory.
            megabytes = max(LEAST_MEGABYTES, MEGABYTES_PER_COLUMN * len(relation.columns))
            self._connection.execute(f"SET memory_limit = '{megabytes}MB'")
        return relation_rows(relation)


def relation_rows(relation: Any) -> FetchedRows:
    """Run a relation's query."""
    cells = (f"{_cell(f'#{n}', kind.id)} AS c{n}" for n, kind in enumerate(relation.types, 1))
    selected = relation.project(", ".join(cells))
    stream = selected.to_arrow_reader(BATCH_CELLS // len(relation.columns))
    return FetchedRows(relation.columns, from_arrow(stream))


def _cell(column: str, kind: str) -> str:
    if kind == "interval":
        return f"epoch_us({column})"
    return "NULL::BLOB" if kind in SKIPPED else f"{column}::VARCHAR" if kind in AS_TEXT else column
