"""A database is not changed, no password is shown, and each failure names its cause."""

import os
import socket
import sqlite3
import sys
import traceback
from contextlib import closing

import duckdb
import polars as pl
import pytest
from postgres import PASSWORD
from stores import execute, shop
from support import command

import synthcheck
from synthcheck.errors import InputError, MissingExtraError


def failure(real, **options):
    """Give the message of the error that a run ends with, which holds no password anywhere."""
    with pytest.raises((InputError, MissingExtraError)) as caught:
        synthcheck.evaluate(real, shop(2), **options)
    assert "horse" not in "".join(traceback.format_exception(caught.value))
    assert "horse" not in repr(caught.value.__context__)
    return str(caught.value)


@pytest.fixture
def closed_port():
    """A port of our own on loopback, on which nothing listens."""
    with socket.socket() as bound:
        bound.bind(("127.0.0.1", 0))
        yield bound.getsockname()[1]


def test_no_output_holds_the_password(store, tmp_path):
    real, first, second = (store("postgresql", shop(seed)) for seed in (1, 1, 2))
    in_query = second.replace(f":{PASSWORD}", "") + f"?password={PASSWORD}"
    files = {"json": "r.json", "html": "r.html", "junit": "r.xml", "invalid-rows": "r.csv"}
    outputs = [f"--{flag}={tmp_path / name}" for flag, name in files.items()]
    for candidates in ([first], [first, in_query]):
        run = command("evaluate", real, *candidates, "--only", "validity,privacy", *outputs)
        assert run.status == 1
        texts = [run.out, run.err, *((tmp_path / n).read_text("utf-8") for n in files.values())]
        assert "horse" not in "".join(texts)
        assert first.replace(f"tester:{PASSWORD}@", "") in texts[2]
    assert "horse" not in command("metadata", real, real).err


def test_a_server_that_refuses_says_why(store, closed_port):
    url = store("postgresql", shop(1))
    assert "the password is wrong" in failure(url.replace("77@", "78@"))
    assert "no database of that name" in failure(url + "x")
    assert "URL is malformed" in failure(url.replace("77@", "%zz@"))
    assert "no server answers" in failure(f"postgres://me:{PASSWORD}@127.0.0.1:{closed_port}/x")
    execute(url, "CREATE USER guest PASSWORD 'guest-horse'")
    guest = url.replace(f"tester:{PASSWORD}", "guest:guest-horse")
    assert "table 'customers' of postgresql://127.0.0.1" in failure(guest)
    assert "permission is denied" in failure(guest)


def test_the_password_may_come_from_the_environment(store, monkeypatch):
    url = store("postgresql", shop(1)).replace(f":{PASSWORD}", "")
    monkeypatch.delenv("PGPASSWORD", raising=False)
    assert "asks for a password" in failure(url)
    monkeypatch.setenv("PGPASSWORD", PASSWORD)
    assert synthcheck.infer_metadata(url) == synthcheck.infer_metadata(shop(1))


@pytest.mark.parametrize(
    "address",
    [
        "postgresql://me:a@horse/?#:horse@127.0.0.1/db",
        "postgresql://me:horse/db",
        "postgresql://127.0.0.1/db?password=a@horse",
        "postgresql://127.0.0.1/db?sslpassword=horse&password=a&horse",
        "mssql+pyodbc:///?odbc_connect=PWD%3Dhorse",
        "mysql://me:horse@127.0.0.1/db",
        "jdbc:sqlserver://127.0.0.1;password=horse",
        "host=127.0.0.1 password=horse",
    ],
)
def test_a_missing_extra_is_named_without_the_password(address, monkeypatch):
    for module in ("adbc_driver_postgresql.dbapi", "sqlalchemy"):  # So nothing is connected to.
        monkeypatch.setitem(sys.modules, module, None)
    assert "synthcheck[sql]" in failure(address) or "as a URL" in failure(address)
    with pytest.raises(InputError, match="given twice") as caught:
        synthcheck.compare(shop(1), [address, address])
    assert "horse" not in str(caught.value)


def test_sqlite_needs_no_extra(store, monkeypatch):
    file, other = store("sqlite", shop(1)), store("duckdb", shop(1))
    for module in ("duckdb", "sqlalchemy", "adbc_driver_manager", "adbc_driver_sqlite"):
        monkeypatch.setitem(sys.modules, module, None)
    assert list(synthcheck.infer_metadata(f"sqlite:///{file}")["tables"]) == list(shop(1))
    assert "pip install 'synthcheck[sql]'" in failure(other)


def test_a_missing_driver_is_named(closed_port, monkeypatch):
    monkeypatch.setitem(sys.modules, "pymysql", None)
    assert "needs pymysql" in failure(f"mysql+pymysql://me:horse@127.0.0.1:{closed_port}/db")


def test_no_such_table_and_no_table_at_all(store, kind):
    assert "Did you mean 'orders'?" in failure(store(kind, shop(1)), tables="order")
    assert "There are no tables in" in failure(store(kind))


@pytest.mark.parametrize("kind", ["sqlite", "duckdb"])
def test_a_file_is_known_by_its_content_and_is_never_changed(store, kind, tmp_path):
    file = store(kind, shop(1)).rename(tmp_path / "it's 100% ?#.db")
    before = file.read_bytes()
    (tmp_path / "link.json").symlink_to(file)
    assert synthcheck.evaluate(file, shop(2), only="validity").passed
    with closing((sqlite3 if kind == "sqlite" else duckdb).connect(file)) as connection:
        assert "one of the inputs" in failure(connection, json=file)
    assert "one of the inputs" in failure(file, json=tmp_path / "link.json")
    assert file.read_bytes() == before
    file = file.rename(tmp_path / "export")
    assert "one of the inputs" in failure(f"{kind}:///{file}", html=file)
    assert synthcheck.evaluate(file, shop(2), only="validity").passed


@pytest.mark.parametrize("kind", ["sqlite", "duckdb"])
def test_a_file_that_cannot_be_read_says_why(store, kind, tmp_path):
    assert "does not exist" in failure(f"{kind}:///{tmp_path}/absent.db")
    assert not (tmp_path / "absent.db").exists()
    file = store(kind, shop(1))
    file.write_bytes(file.read_bytes()[:6000])
    assert "cut short, corrupt" in failure(file)


def test_a_cell_is_not_quoted_by_an_error(store):
    made = "CREATE TABLE t (x)", "INSERT INTO t VALUES ('horse' || CAST(x'ff' AS TEXT))"
    assert "not UTF-8" in failure(execute(store("sqlite"), *made))


def test_a_duckdb_file_reaches_no_other_file(store, tmp_path):
    shop(1)["orders"].write_csv(other := tmp_path / "other.csv")
    file = execute(store("duckdb"), f"CREATE VIEW v AS FROM '{other}'")
    assert "Name those to check with --table" in failure(file)
    assert "outside the file" in failure(file, tables="v")


def test_a_server_is_read_in_one_read_only_snapshot(store):
    url = execute(
        store("postgresql"),
        "CREATE VIEW mode AS SELECT current_setting('transaction_isolation') AS x",
        "CREATE SEQUENCE counter",
        "CREATE VIEW counting AS SELECT nextval('counter') AS x",
    )
    wanted = pl.DataFrame({"x": ["repeatable read"]})
    assert synthcheck.evaluate(url, wanted, tables="mode", only="validity").scores["validity"] == 1
    assert "would write" in failure(url, tables="counting")


def test_sqlite_is_read_in_one_snapshot_that_includes_its_log(store):
    file = execute(store("sqlite", shop(1)), "PRAGMA journal_mode = wal")
    with (
        closing(sqlite3.connect(file, isolation_level=None)) as writer,
        closing(sqlite3.connect(file)) as reader,
    ):
        writer.execute("DELETE FROM orders WHERE order_id >= 1100")
        assert synthcheck.evaluate(file, shop(2), only="validity").tables["orders"].real_rows == 100
        scans = []

        def meanwhile(statement):
            if 'FROM "main"' in statement:
                scans.append(statement)
                writer.execute("DELETE FROM orders")

        reader.set_trace_callback(meanwhile)
        result = synthcheck.evaluate(reader, shop(2), only="validity", memory="100kB")
        assert (result.tables["orders"].real_rows, len(scans)) == (100, 2)


@pytest.mark.skipif(not os.path.isdir("/proc/self/fd"), reason="open files cannot be listed")
def test_no_copy_and_no_connection_outlasts_the_call(store, kind):
    real = store(kind, shop(1))
    synthcheck.evaluate(real, shop(2), only="validity")
    before = set(os.listdir("/proc/self/fd"))
    synthcheck.evaluate(real, real, only="validity")
    synthcheck.infer_metadata(real)
    failure(real, target="absent")
    assert set(os.listdir("/proc/self/fd")) <= before


def test_a_failure_of_one_side_ends_the_copy_of_the_other(store):
    real, endless = store("sqlite", shop(1)), store("sqlite", shop(2))
    counting = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i FROM n"
    with closing(sqlite3.connect(endless)) as connection:
        connection.execute(f"CREATE VIEW numbers AS {counting}")
    with pytest.raises(InputError, match="numbers"):
        synthcheck.evaluate(real, endless, tables="numbers")
