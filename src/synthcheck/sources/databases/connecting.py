"""Choosing the reader for a path, a URL, a connection or an engine."""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any

from synthcheck.columns.containers import is_instance
from synthcheck.errors import InputError, InputTypeError
from synthcheck.sources.databases import alchemy, duckdb, postgresql, sqlite
from synthcheck.sources.databases.adbc import ADBCReader
from synthcheck.sources.databases.addresses import POSTGRESQL, URL, database_file
from synthcheck.sources.databases.failures import explained
from synthcheck.sources.databases.reader import Reader

Session = AbstractContextManager[Reader]


def connect(given: Any, label: str) -> Session:
    """Begin to read a database. A connection of the user's is left open, and as it was."""
    if isinstance(given, str | os.PathLike):
        return _by_address(os.fspath(given), label)
    if is_instance(given, "sqlalchemy", "Engine"):
        return _by_engine(given)
    if is_instance(given, "sqlalchemy", "Connection"):
        return _by_alchemy(given)
    return _by_driver(given) or _by_dialect(given, label)


def _by_address(address: str, label: str) -> Session:
    if found := database_file(address):
        path, kind = found
        if not os.path.isfile(path):
            raise InputError(
                f"{label} does not exist. In a URL, three slashes come before a relative path, "
                "and four begin an absolute one."
            )
        return sqlite.open_file(path) if kind == "sqlite" else duckdb.open_file(path)
    url = URL.match(address)
    if url is None or url.start(1):
        raise InputError("Give a database as a URL, such as postgresql://user@host/database.")
    if url[1].lower() in POSTGRESQL:
        return postgresql.open_url(url[3])
    return _by_url(address, label)


@contextmanager
def _by_url(url: str, label: str) -> Iterator[Reader]:
    with alchemy.engine_for(url, label) as engine, _by_engine(engine) as reader:
        yield reader


@contextmanager
def _by_engine(engine: Any) -> Iterator[Reader]:
    with engine.connect() as connection, _by_alchemy(connection) as reader:
        yield reader


def _by_alchemy(connection: Any) -> Session:
    return _by_driver(connection.connection.dbapi_connection) or alchemy.borrow(connection)


def _by_driver(connection: Any) -> Session | None:
    """Give the reader for a driver that we know."""
    if is_instance(connection, "sqlite3", "Connection"):
        return sqlite.borrow(connection)
    if is_instance(connection, "duckdb", "DuckDBPyConnection"):
        return duckdb.borrow(connection)
    if is_instance(connection, "psycopg", "Connection") or is_instance(
        connection, "psycopg2.extensions", "connection"
    ):
        return postgresql.borrow(connection)
    if not is_instance(connection, "adbc_driver_manager.dbapi", "Connection"):
        return None
    # Asking PostgreSQL for its name would begin a transaction, too soon to make it a snapshot.
    with suppress(connection.Error):
        if connection.adbc_connection.get_option(postgresql.ADBC_STATUS):
            return postgresql.borrow(connection)
    vendor = str(connection.adbc_get_info().get("vendor_name")).lower()
    if vendor == "sqlite":
        return sqlite.borrow(connection)
    return nullcontext(ADBCReader(connection, vendor))


@contextmanager
def _by_dialect(connection: Any, label: str) -> Iterator[Reader]:
    package = type(connection).__module__.partition(".")[0]
    if package not in alchemy.DIALECTS:
        raise InputTypeError(
            f"Cannot tell which SQL a connection of {package} speaks. "
            f"Pass {label} as a URL or as a SQLAlchemy engine."
        )
    url, borrowed = f"{alchemy.DIALECTS[package]}://", alchemy.Borrowed(connection)
    with (
        alchemy.engine_for(url, label, creator=lambda: borrowed) as engine,
        engine.connect() as wrapped,
        alchemy.borrow(wrapped, may_begin=False) as reader,
    ):
        yield reader


def attached_files(connection: Any) -> list[Path]:
    """List the files that a connection of sqlite3's or DuckDB's has open."""
    with explained("the database"):
        if is_instance(connection, "sqlite3", "Connection"):
            rows = sqlite.SQLiteReader(connection).query("PRAGMA database_list")
        else:
            rows = connection.execute("PRAGMA database_list").fetchall()
    return [Path(file) for _, _, file in rows if file]
