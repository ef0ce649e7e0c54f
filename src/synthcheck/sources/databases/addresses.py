"""Recognising a database among the arguments, and naming it without its password."""

import os
import re
from pathlib import Path
from typing import Any, Literal

from synthcheck.columns.containers import is_instance
from synthcheck.sources.files import table_name
from synthcheck.sources.locations import shown

FileKind = Literal["sqlite", "duckdb"]

URL = re.compile(r"\s*(?:jdbc:)?([a-z][a-z0-9_]*)(\+\w+)?://(.*)", re.IGNORECASE | re.DOTALL)
KEYWORDS = re.compile(r"(^|[\s;])(password|pwd)\s*=", re.IGNORECASE)
"""A connection string of libpq's or ODBC's, which we do not take, but must not print either."""
POSTGRESQL = ("postgresql", "postgres")
SERVERS = (
    *POSTGRESQL,
    *("mysql", "mariadb", "mssql", "sqlserver", "oracle"),
    *("bigquery", "clickhouse", "cockroachdb", "databricks", "redshift", "snowflake", "trino"),
)
SUFFIXES: dict[str, FileKind] = {
    ".sqlite": "sqlite",
    ".sqlite3": "sqlite",
    ".db3": "sqlite",
    ".db": "sqlite",
    ".duckdb": "duckdb",
    ".ddb": "duckdb",
}
JOURNALS = ("-wal", "-shm", "-journal", ".wal")
HARMLESS_PARAMETER = re.compile(
    r"(host|port|dbname|database|schema)=[\w./-]*|options=-c(%20)?search_path(=|%3D)[\w,]+", re.I
)


def is_sql(given: Any) -> bool:
    """Tell whether an argument is a database's file, URL, connection or engine."""
    if not isinstance(given, str | os.PathLike):
        is_engine = is_instance(given, "sqlalchemy", "Engine", "Connection")
        return is_engine or callable(getattr(type(given), "cursor", None))
    return is_server(os.fspath(given)) or database_file(given) is not None


def is_relation(given: Any) -> bool:
    """Tell whether an argument is a DuckDB relation, which is one table without a name."""
    return is_instance(given, "duckdb", "DuckDBPyRelation")


def is_server(text: str) -> bool:
    """Tell whether text is the address of a database server."""
    if (url := URL.match(text)) is None:
        return bool(KEYWORDS.search(text)) and not os.path.exists(text)
    scheme = url[1].lower()
    if scheme in ("sqlite", "duckdb"):
        return False
    if scheme in SERVERS or url[2]:
        return True
    from importlib.metadata import entry_points

    return scheme in entry_points(group="sqlalchemy.dialects").names


def database_file(given: str | os.PathLike[str]) -> tuple[Path, FileKind] | None:
    """Give the file and the kind of the database that a path or a URL stands for, if any.

    As for SQLAlchemy, `sqlite:///a.db` is relative and `sqlite:////a.db` is absolute.
    """
    if url := URL.match(os.fspath(given)):
        if url[1].lower() not in ("sqlite", "duckdb"):
            return None
        file = url[3].partition("/")[2].partition("?")[0].removeprefix("file:")
        return Path(file), "sqlite" if url[1].lower() == "sqlite" else "duckdb"
    path = Path(given)
    if table_name(path) or not os.path.isfile(path):
        return None
    named = SUFFIXES.get(path.suffix.lower())
    kind = named if named == "duckdb" else _by_content(path) or named
    return None if kind is None else (path, kind)


def _by_content(path: Path) -> FileKind | None:
    # Closing a file drops this process's locks on it, and the caller may hold some through
    # SQLite. Only SQLite itself can look without that, so it is asked first.
    from synthcheck.sources.databases.sqlite import is_sqlite

    if is_sqlite(path):
        return "sqlite"
    try:
        with path.open("rb") as file:
            header = file.read(16)
    except OSError:
        return None
    if header == b"SQLite format 3\0":
        return "sqlite"
    return "duckdb" if header[8:12] == b"DUCK" else None


def database_files(given: Any) -> list[Path]:
    """List the files that a database's path, URL, connection or engine reads from."""
    if is_instance(given, "sqlalchemy", "Engine", "Connection"):
        given = str(given.engine.url.set(query={}))
    elif is_instance(given, "sqlite3", "Connection") or is_instance(
        given, "duckdb", "DuckDBPyConnection"
    ):
        from synthcheck.sources.databases.connecting import attached_files

        return _with_journals(attached_files(given))
    found = database_file(given) if isinstance(given, str | os.PathLike) else None
    return _with_journals([found[0]] if found else [])


def _with_journals(paths: list[Path]) -> list[Path]:
    return [Path(f"{path}{suffix}") for path in paths for suffix in ("", *JOURNALS)]


def public_name(given: str | os.PathLike[str]) -> str:
    """Write a path or a URL so that it may be shown: without any password."""
    text = os.fspath(given)
    if (url := URL.match(text)) is None:
        return "the connection string" if is_server(text) else shown(text)
    if not is_server(text):
        found = database_file(text)
        return str(found[0]) if found else shown(text)
    login, _, rest = url[3].rpartition("@")
    if re.search(r"[?;].*=", login, re.DOTALL):  # The @ may be inside `?password=...`.
        return f"{url[1]}://***"
    address, _, query = rest.partition("?")
    address = re.split(r"[;&\s]", address)[0]
    # If the host was forgotten, what looks like a port is the password.
    address = re.sub(r"^([^:/\[]*):(?!\d{1,5}([/,]|$)).*", r"\1:***", address)
    kept = "&".join(filter(HARMLESS_PARAMETER.fullmatch, query.split("&")))
    return f"{url[1]}://{address}" + f"?{kept}" * bool(kept)
