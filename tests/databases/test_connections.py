"""The user's own connections, engines and relations are read, and left as they were."""

import sqlite3
from contextlib import closing

import adbc_driver_duckdb.dbapi as adbc_duckdb
import adbc_driver_postgresql.dbapi as adbc_postgresql
import adbc_driver_sqlite.dbapi as adbc_sqlite
import duckdb
import psycopg
import pytest
import sqlalchemy
from stores import outcome, shop

import synthcheck
from synthcheck.errors import InputError
from synthcheck.single_column import KSComplement

KEYS = {
    "customers": ["PRIMARY KEY (customer_id)"],
    "orders": ["FOREIGN KEY (customer_id) REFERENCES customers (customer_id)"],
}
CONNECTORS = {
    "sqlite3": ("sqlite", sqlite3.connect),
    "adbc-sqlite": ("sqlite", adbc_sqlite.connect),
    "duckdb": ("duckdb", duckdb.connect),
    "adbc-duckdb": ("duckdb", adbc_duckdb.connect),
    "psycopg": ("postgresql", psycopg.connect),
    "adbc-postgresql": ("postgresql", adbc_postgresql.connect),
}


def judged(real):
    result = synthcheck.evaluate(real, shop(2), only="validity,quality")
    return outcome(result), [note for note in result.notes if "declares" in note]


def count(connection):
    return connection.execute("SELECT count(*) FROM orders").fetchall()[0][0]


@pytest.mark.parametrize("name", CONNECTORS)
def test_a_connection_is_read_and_its_transaction_survives(store, name):
    kind, connect = CONNECTORS[name]
    address = store(kind, shop(1), KEYS)
    expected = judged(address)
    with closing(connect(str(address))) as connection:
        assert judged(connection) == expected
        if name == "duckdb":
            connection.begin()
        connection.execute("DELETE FROM orders WHERE order_id >= 1100")
        result = synthcheck.evaluate(connection, shop(2), only="validity")
        assert result.tables["orders"].real_rows == count(connection) == 100
        connection.rollback()
        assert count(connection) == 180


def test_connections_that_give_dicts(store):
    def as_dict(cursor, row):
        return dict(zip((column[0] for column in cursor.description), row, strict=True))

    expected = synthcheck.infer_metadata(shop(1), tables="orders")
    with (
        closing(sqlite3.connect(store("sqlite", shop(1)))) as file,
        psycopg.connect(store("postgresql", shop(1)), row_factory=psycopg.rows.dict_row) as server,
    ):
        file.row_factory = as_dict
        for connection in (file, server):
            assert synthcheck.infer_metadata(connection, tables="orders") == expected


@pytest.mark.parametrize("kind", ["sqlite", "postgresql"])
def test_an_engine_its_connection_and_its_url_are_read(store, kind):
    address = store(kind, shop(1), KEYS)
    url = f"sqlite:///{address}" if kind == "sqlite" else address.replace(":", "+psycopg:", 1)
    engine, expected = sqlalchemy.create_engine(url), judged(address)
    with engine.connect() as connection:
        assert judged(url) == judged(engine) == judged(connection) == expected
    engine.dispose()


def test_a_driver_that_we_do_not_know_is_read_through_its_engine(store):
    class Foreign:
        def __init__(self):
            self.inner = sqlite3.connect(file)

        def __getattr__(self, name):
            return getattr(self.inner, name)

        def cursor(self):
            return self.inner.cursor()

    file = store("sqlite", shop(1), KEYS)
    engine = sqlalchemy.create_engine("sqlite://", creator=Foreign)
    (verdict, scores, sizes, _), notes = judged(engine)
    assert ((verdict, scores, sizes), notes) == (judged(file)[0][:3], judged(file)[1])
    engine.dispose()
    with pytest.raises(InputError, match="as a URL or as a SQLAlchemy engine"):
        judged(Foreign())


def test_a_duckdb_relation_is_a_table(store):
    with duckdb.connect(store("duckdb", shop(1))) as connection:
        relation = connection.sql("SELECT * FROM orders WHERE amount > 10")
        frame, synthetic = shop(1)["orders"].sql("SELECT * FROM self WHERE amount > 10"), shop(2)
        ours, theirs = (
            synthcheck.evaluate({"orders": real}, synthetic, tables="orders", only="quality")
            for real in (relation, frame)
        )
        assert outcome(ours) == outcome(theirs)
        assert KSComplement.compute(relation.select("amount"), frame["amount"]) == 1
