"""A run from two databases, beside their reader alone plus the same run from Parquet."""

import sys
import tempfile
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import synthcheck
from benchmarks.case import Case, Sides
from benchmarks.data import mixed

sys.path.append(
    str(Path(__file__).resolve().parents[1] / "tests")
)  # They know how to set these up.

import postgres
import stores

ROWS = 1_000_000
QUERY = "SELECT * FROM t"


def read_sqlite(path):
    import adbc_driver_sqlite.dbapi as adbc

    with adbc.connect(str(path)) as connection, connection.execute(QUERY) as cursor:
        return cursor.fetch_arrow_table()


def read_duckdb(path):
    import duckdb

    with duckdb.connect(path, read_only=True) as connection:
        return connection.sql(QUERY).to_arrow_table()


def read_postgresql(url):
    import adbc_driver_postgresql.dbapi as adbc

    with adbc.connect(url) as connection, connection.execute(QUERY) as cursor:
        return cursor.fetch_arrow_table()


def prepare(kind, read, cleanup):
    cleanup.close()  # The previous case's files and server.
    folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory()))
    server = cleanup.enter_context(postgres.server()) if kind == "postgresql" else None
    files, databases = [], []
    for seed, side in enumerate(("real", "synthetic"), 1):
        table = mixed(ROWS, seed)
        files.append(folder / f"{side}.parquet")
        table.write_parquet(files[-1])
        place = postgres.new_database(server, side) if server else folder / f"{side}.{kind}"
        databases.append(getattr(stores, f"to_{kind}")(place, {"t": table}))

    def quality(sides):
        return synthcheck.evaluate(*sides).scores["quality"]

    def theirs():
        for database in databases:
            read(database)
        return quality(files)

    return Sides(partial(quality, databases), theirs, peer="reader and Parquet", seconds=60)


def cases():
    """We may take a fifth longer than the peer."""
    readers = {"SQLite": read_sqlite, "DuckDB": read_duckdb}
    if postgres.programs():
        readers["PostgreSQL"] = read_postgresql
    with ExitStack() as cleanup:
        for name, read in readers.items():
            prepared = partial(prepare, name.lower(), read, cleanup)
            yield Case(f"evaluate, 1M x 20, {name}", prepared, round(1 / 1.2, 3))
