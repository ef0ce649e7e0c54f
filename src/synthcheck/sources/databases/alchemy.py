"""Any other server, through SQLAlchemy and the driver that the user has installed for it."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import polars as pl

from synthcheck.columns.containers import to_column
from synthcheck.errors import InputError, MissingExtraError
from synthcheck.sources.databases.failures import driver
from synthcheck.sources.databases.reader import (
    Array,
    Batches,
    Entry,
    FetchedRows,
    ForeignKey,
    Keys,
    Row,
    from_rows,
)

_SNAPSHOT = "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ"
_MYSQL = (_SNAPSHOT, "START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY")
BEGINNINGS = {
    "mysql": _MYSQL,
    "mariadb": _MYSQL,
    "oracle": ("SET TRANSACTION READ ONLY",),
    "postgresql": (f"{_SNAPSHOT}, READ ONLY",),
}
"""What makes a transaction a read-only snapshot, in the dialects that have such a thing."""
DIALECTS = {
    "pymysql": "mysql+pymysql",
    "MySQLdb": "mysql+mysqldb",
    "mysql": "mysql+mysqlconnector",
    "mariadb": "mariadb+mariadbconnector",
    "oracledb": "oracle+oracledb",
    "pymssql": "mssql+pymssql",
    "pg8000": "postgresql+pg8000",
}
"""SQLAlchemy's name for each package of DB-API connections."""


@contextmanager
def engine_for(url: str, label: str, **settings: Any) -> Iterator[Any]:
    """Make an engine that keeps no connection open."""
    sqlalchemy = driver("sqlalchemy", label)
    try:
        engine = sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool, **settings)
    except (ImportError, sqlalchemy.exc.NoSuchModuleError) as error:
        package = getattr(error, "name", None) or f"SQLAlchemy's dialect for {url.split(':')[0]}"
        raise MissingExtraError(
            f"Reading {label} needs {package}, which is not installed. Install it beside "
            "synthcheck[sql], or name another driver in the URL, as in mysql+pymysql://."
        ) from None
    except ValueError, sqlalchemy.exc.ArgumentError:
        raise InputError(
            f"Cannot read {label}: its URL is malformed. Write it as "
            "dialect://user:password@host:port/database, with special characters percent-encoded."
        ) from None
    try:
        yield engine
    finally:
        engine.dispose()


class Borrowed:
    """The user's DB-API connection, which SQLAlchemy must neither roll back nor close."""

    def __init__(self, connection: Any) -> None:
        self._connection = connection

    def __getattr__(self, name: str) -> Any:
        return (lambda: None) if name in ("rollback", "close") else getattr(self._connection, name)


@contextmanager
def borrow(connection: Any, may_begin: bool = True) -> Iterator[AlchemyReader]:
    """Read through a connection of SQLAlchemy's, inside its transaction if it has begun one."""
    if connection.in_transaction() or not may_begin:
        yield AlchemyReader(connection)
        return
    try:
        for statement in BEGINNINGS.get(connection.dialect.name, ()):
            connection.exec_driver_sql(statement)
        yield AlchemyReader(connection)
    finally:
        connection.rollback()


class AlchemyReader:
    """A `Reader` of a connection's default schema."""

    def __init__(self, connection: Any) -> None:
        import sqlalchemy

        self._connection, self._inspector = connection, sqlalchemy.inspect(connection)

    def entries(self) -> list[Entry]:
        tables = [Entry(None, name) for name in self._inspector.get_table_names()]
        return tables + [Entry(None, n, ordinary=False) for n in self._inspector.get_view_names()]

    def keys(self, entry: Entry) -> Keys:
        if not entry.ordinary:
            return Keys()
        foreign = (
            ForeignKey(
                tuple(key["constrained_columns"]),
                key["referred_table"],
                tuple(key["referred_columns"]),
            )
            for key in self._inspector.get_foreign_keys(entry.table)
            if key["referred_schema"] in (None, self._inspector.default_schema_name)
        )
        primary = self._inspector.get_pk_constraint(entry.table)["constrained_columns"]
        return Keys(tuple(primary), tuple(foreign))

    def rows(self, entry: Entry) -> FetchedRows:
        import sqlalchemy

        query = sqlalchemy.select(sqlalchemy.text("*")).select_from(sqlalchemy.table(entry.table))
        result = self._connection.execute(query, execution_options={"stream_results": True})
        names = list(result.keys())

        def batches() -> Batches:
            with result:
                yield from from_rows(result.fetchmany, [_typed] * len(names))

        return FetchedRows(names, batches())


def _typed(cells: Row) -> Array:
    """Give Python's values the dtype that a pandas column of them would get."""
    if any(isinstance(cell, bytes | bytearray | memoryview) for cell in cells):
        return pl.Series([None] * len(cells), dtype=pl.Binary).to_arrow()
    column = to_column(cells)
    if column.mixed:  # Such as MySQL's date 0000-00-00, which arrives as text among dates.
        return pl.Series([None if cell is None else str(cell) for cell in cells]).to_arrow()
    values = column.flat()
    return (values.cast(pl.Decimal(38, 0)) if values.dtype == pl.Int128 else values).to_arrow()
