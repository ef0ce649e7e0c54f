"""Putting the same tables into each kind of database."""

import sqlite3
from contextlib import closing

import numpy as np
import polars as pl

TYPES = {pl.String: "TEXT", pl.Int64: "BIGINT", pl.Float64: "DOUBLE PRECISION"}
TYPES |= {pl.Boolean: "BOOLEAN", pl.Date: "DATE", pl.Datetime: "TIMESTAMP"}


def quoted(name):
    return '"' + name.replace('"', '""') + '"'


def definition(name, frame, keys):
    columns = [f"{quoted(c)} {TYPES[dtype.base_type()]}" for c, dtype in frame.schema.items()]
    return f"CREATE TABLE {quoted(name)} ({', '.join([*columns, *keys.get(name, ())])})"


def to_sqlite(path, tables, keys=None):
    """Write a file, with dates as text. `keys` has each table's constraints, in SQL."""
    with closing(sqlite3.connect(path)) as connection, connection:
        for name, frame in tables.items():
            connection.execute(definition(name, frame, keys or {}))
            cells = (c.cast(pl.String) if c.dtype.is_temporal() else c for c in frame)
            rows = zip(*cells, strict=True)
            marks = ", ".join("?" * frame.width)
            connection.executemany(f"INSERT INTO {quoted(name)} VALUES ({marks})", rows)
    return path


def to_duckdb(path, tables, keys=None):
    import duckdb

    with duckdb.connect(path) as connection:
        for name, frame in tables.items():
            connection.execute(definition(name, frame, keys or {}))
            connection.register("frame", frame.to_arrow())
            connection.execute(f"INSERT INTO {quoted(name)} SELECT * FROM frame")
    return path


def to_postgresql(url, tables, keys=None):
    import psycopg

    with psycopg.connect(url) as connection:
        for name, frame in tables.items():
            connection.execute(definition(name, frame, keys or {}))
            with connection.cursor().copy(f"COPY {quoted(name)} FROM STDIN (FORMAT csv)") as copy:
                copy.write(frame.write_csv(include_header=False))
    return url


def to_csv(folder, tables, keys=None):
    folder.mkdir()
    for name, frame in tables.items():
        frame.write_csv(folder / f"{name}.csv")
    return folder


def shop(seed, people=60):
    """Customers and their orders, with a column of each common type and missing cells first."""
    random, orders = np.random.default_rng(seed), 3 * people
    days = np.datetime64("2023-01-01") + random.integers(0, 700, people).astype("m8[D]")
    customers = {
        "customer_id": np.arange(people) + 1000 * seed,
        "plan": random.choice(["free", "plus", "O'Neill"], people),
        "joined": days,
        "score": np.r_[[np.nan] * 20, random.normal(size=people - 20)],
    }
    bought = {
        "order_id": np.arange(orders) + 1000 * seed,
        "customer_id": random.choice(customers["customer_id"], orders),
        "amount": random.gamma(2, 20, orders).round(2),
        "items": random.poisson(20, orders),
    }
    frames = (pl.DataFrame(columns, nan_to_null=True) for columns in (customers, bought))
    return dict(zip(("customers", "orders"), frames, strict=True))


def outcome(result):
    """Give what must not depend on where the tables are kept."""
    checks = [(c.metric, c.table, c.columns, c.status, c.score, c.message) for c in result.checks]
    return result.verdict, result.scores, result.tables, checks


def execute(address, *statements):
    """Run statements on a database that one of the functions above made."""
    if str(address).startswith("postgresql"):
        import psycopg

        connection = psycopg.connect(address, autocommit=True)
    elif address.suffix == ".duckdb":
        import duckdb

        connection = duckdb.connect(address)
    else:
        connection = sqlite3.connect(address, isolation_level=None)
    with closing(connection):
        for statement in statements:
            connection.execute(statement)
    return address
