"""SQLite, through Python's own module, so that it needs no set-up.

Any cell of SQLite's may have any type, and it has none for dates or booleans. So its tables are
untyped, like a CSV file. Only a column of nothing but integers, or of floats, is spared the text.
"""

import hashlib
import itertools
import os
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Any

import polars as pl

from synthcheck.columns.tagged import number_from
from synthcheck.sources.databases import sqlite_arrow
from synthcheck.sources.databases.reader import (
    Array,
    Batches,
    Entry,
    FetchedRows,
    ForeignKey,
    Keys,
    Row,
    from_rows,
    identifier,
    run,
)

DTYPES = {str: pl.String(), int: pl.Int64(), float: pl.Float64()}
LONGEST_BLOB_IN_FULL = 32
SECONDS_TO_WAIT_FOR_A_WRITER = 10


def _connect(path: Path, mode: str, timeout: float = 0) -> sqlite3.Connection:
    return sqlite3.connect(_uri(path, mode), timeout=timeout, uri=True)


def _uri(path: Path, mode: str) -> str:
    return f"{path.absolute().as_uri()}?{mode}"


def _has_journal(path: Path) -> bool:
    return any(os.path.exists(f"{path.resolve()}{end}") for end in ("-wal", "-journal"))


def is_sqlite(path: Path) -> bool:
    """Tell whether SQLite takes a file for a database with something in it, without a lock."""
    with suppress(sqlite3.Error), closing(_connect(path, "mode=ro&immutable=1")) as connection:
        return bool(connection.execute("PRAGMA page_count").fetchone()[0])
    return False


@contextmanager
def open_file(path: Path) -> Iterator[SQLiteReader]:
    """Open a file read-only."""
    connection = _connect(path, "mode=ro", SECONDS_TO_WAIT_FOR_A_WRITER)
    try:
        connection.execute("PRAGMA schema_version")
    except sqlite3.Error as error:
        connection.close()
        # Write-ahead logging needs two files beside the database, which a read-only folder
        # cannot take. If there is no log, nobody is writing and the file is complete.
        refused = error.sqlite_errorname.startswith(("SQLITE_CANTOPEN", "SQLITE_READONLY"))
        if not refused or _has_journal(path):
            raise
        connection = _connect(path, "mode=ro&immutable=1")
    with closing(connection), ExitStack() as stack:
        connection.execute("PRAGMA trusted_schema = OFF")
        connection.execute("BEGIN")
        connection.execute("SELECT count(*) FROM sqlite_master").fetchall()
        # That took a lock, under which a second connection sees the same rows. With a write-ahead
        # log it would not, and beside a journal it could undo a lock of the caller's.
        is_logged = connection.execute("PRAGMA journal_mode").fetchone()[0] == "wal"
        faster = None
        if not is_logged and not _has_journal(path):
            faster = stack.enter_context(sqlite_arrow.connected(_uri(path, "mode=ro")))
        yield SQLiteReader(connection, faster)


@contextmanager
def borrow(connection: Any) -> Iterator[SQLiteReader]:
    """Read through a connection of sqlite3's or ADBC's. A savepoint nests in any transaction."""
    run(connection, "SAVEPOINT synthcheck")
    try:
        yield SQLiteReader(connection)
    finally:
        run(connection, "RELEASE synthcheck")


class SQLiteReader:
    """A `Reader` of the main database of a connection. `faster` is ADBC's, to the same rows."""

    def __init__(self, connection: Any, faster: Any = None) -> None:
        self._connection, self._faster = connection, faster
        self._is_native = isinstance(connection, sqlite3.Connection)

    def _cursor(self) -> Any:
        cursor = self._connection.cursor()
        if self._is_native:
            cursor.row_factory = None
        return closing(cursor)

    def query(self, query: str, *parameters: str) -> list[Any]:
        """Give the rows of a query."""
        with self._cursor() as cursor:
            return cursor.execute(query, parameters or ()).fetchall()

    def entries(self) -> list[Entry]:
        found = self.query(
            "SELECT name, type = 'table' AND rootpage > 0 FROM main.sqlite_master "
            r"WHERE type IN ('table', 'view') AND name NOT LIKE 'sqlite\_%' ESCAPE '\'"
        )
        # The stores of full-text indexes. Before version 3.37, SQLite lists none.
        shadows = {row[1] for row in self.query("PRAGMA main.table_list") if row[2] == "shadow"}
        return [
            Entry(None, name, True, bool(stored) and name not in shadows) for name, stored in found
        ]

    def _primary_key(self, table: str) -> tuple[str, ...]:
        query = "SELECT name FROM pragma_table_info(?, 'main') WHERE pk ORDER BY pk"
        return tuple(name for (name,) in self.query(query, table))

    def keys(self, entry: Entry) -> Keys:
        # A foreign key may spell its parent in any letter case, or leave out the parent's columns.
        parts = self.query(
            """SELECT link.id, parent.name, link."from", coalesce(target.name, '')
            FROM pragma_foreign_key_list(?, 'main') AS link
            JOIN main.sqlite_master AS parent
                ON parent.type = 'table' AND parent.name = link."table" COLLATE NOCASE
            LEFT JOIN pragma_table_info(parent.name, 'main') AS target
                ON coalesce(target.name = link."to" COLLATE NOCASE, target.pk = link.seq + 1)
            ORDER BY link.id DESC, link.seq""",
            entry.table,
        )
        foreign = []
        for (_, parent), pairs in itertools.groupby(parts, lambda part: part[:2]):
            own, theirs = zip(*(pair[2:] for pair in pairs), strict=True)
            foreign.append(ForeignKey(own, parent, theirs))
        return Keys(self._primary_key(entry.table), tuple(foreign))

    def rows(self, entry: Entry) -> FetchedRows:
        columns = self.query(
            "SELECT name, type FROM pragma_table_xinfo(?, 'main') WHERE hidden <> 1 ORDER BY cid",
            entry.table,
        )
        quoted = [(identifier(name) or '""', declared) for name, declared in columns]
        return FetchedRows(
            [name for name, _ in columns], self._batches(entry, quoted), untyped=True
        )

    def _batches(self, entry: Entry, columns: list[tuple[str, str]]) -> Batches:
        # An index that covers every column would give the rows in another order.
        table = f"{identifier('main', entry.table)} NOT INDEXED"
        done: int | None = 0
        if self._faster and entry.ordinary:
            done = yield from sqlite_arrow.leading_batches(self._faster, table, columns)
        if done is None:
            return
        # The plus sign hides the declared type from the connection's converters. ADBC gives a
        # column the type of its first cells, so it gets each cell as an SQL literal.
        form, convert = ("+{}", _column) if self._is_native else ("quote({})", _from_literals)
        cells = ", ".join(form.format(name) for name, _ in columns)
        with self._cursor() as cursor:
            cursor.execute(f"SELECT {cells} FROM {table} LIMIT -1 OFFSET {done}")
            yield from from_rows(cursor.fetchmany, [convert] * len(columns))


def _column(cells: Row) -> Array:
    """Keep cells of one type as they are, and write each of a mixture as text."""
    import pyarrow as pa

    with suppress(pa.ArrowException):
        values = pa.array(cells)
        # Arrow would take integers among floats for floats, and text among bytes for bytes.
        blurred = values.type == pa.float64() and int in set(map(type, cells))
        if not blurred and values.type != pa.binary():
            return values
    kinds = set(map(type, cells)) - {type(None)}
    parts = (_text([c if type(c) is kind else None for c in cells], kind) for kind in kinds)
    return pl.select(pl.coalesce(parts)).to_series().to_arrow().cast(pa.string())


def _text(cells: Row, kind: type) -> pl.Series:
    if kind is bytes:
        return pl.Series([None if c is None else _blob(c) for c in cells], dtype=pl.String)
    return pl.Series(cells, dtype=DTYPES[kind]).cast(pl.String)


def _blob(data: bytes) -> str:
    """Give text that is equal for equal bytes, since keys such as UUIDs are often blobs."""
    return (data if len(data) <= LONGEST_BLOB_IN_FULL else hashlib.sha256(data).digest()).hex()


def _from_literals(literals: Row) -> Array:
    def value(literal: str) -> object:
        if literal == "NULL":
            return None
        if literal[0] == "'":
            return literal[1:-1].replace("''", "'")
        if literal[0] == "X":
            return bytes.fromhex(literal[2:-1])
        return number_from(literal)

    return _column(list(map(value, literals)))
