"""Where the tables are kept changes no result."""

import datetime as dt
import decimal
import json
import sqlite3
import sys
import uuid
from contextlib import closing
from functools import cache

import polars as pl
import pytest
from stores import execute, outcome, shop
from support import SHARED, check_of, command, needs_shared

import synthcheck

AREAS = ["validity", "quality", "rules", "privacy"]


@pytest.fixture(scope="module")
def from_frames():
    return outcome(synthcheck.evaluate(shop(1), shop(2), holdout=shop(3)))


def test_a_database_on_every_side_gives_the_result_of_frames(store, kind, from_frames):
    real, synthetic, holdout = (store(kind, shop(seed)) for seed in (1, 2, 3))
    if kind == "sqlite":  # Like text files, it has no dates to tell from text.
        files = [store("csv", shop(seed)) for seed in (1, 2, 3)]
        from_frames = outcome(synthcheck.evaluate(*files[:2], holdout=files[2]))
    assert outcome(synthcheck.evaluate(real, synthetic, holdout=holdout)) == from_frames


def test_a_small_budget_changes_nothing(store, kind):
    real, synthetic = (store(kind, shop(seed, 300)) for seed in (1, 2))
    whole, streamed = (
        synthcheck.evaluate(real, synthetic, only="validity,quality", memory=memory)
        for memory in (None, "300kB")
    )
    assert streamed.scores == pytest.approx(whole.scores)
    assert [c.status for c in streamed.checks] == [c.status for c in whole.checks]


def test_the_command_ranks_databases_and_prints_their_metadata(store, kind):
    real, fresh = store(kind, shop(1)), store("sqlite", shop(2))
    run = command("evaluate", real, store(kind, shop(1)), fresh, "--json", "-")
    assert run.status == 1
    assert [(r["name"] == str(fresh), r["passed"]) for r in json.loads(run.out)] == [
        (True, True),
        (False, False),
    ]
    printed = json.loads(command("metadata", real, "--table", "orders").out)
    assert printed == synthcheck.infer_metadata({"orders": shop(1)["orders"]})


def test_loose_sqlite_cells_are_read_as_in_a_csv_file(tmp_path):
    def rows(odd):
        for n in range(400):
            late = None if n < 200 else n / 7
            mixed = odd if n == 300 else (n, str(n), n + 0.5)[n % 3]
            day = f"2024-{n % 12 + 1:02}-{n % 28 + 1:02}"
            yield 2**60 + n, late, mixed, day, f"{n % 5:03}", ("", " a", "b", None)[n % 4]

    header = "row_id", "late", "mixed", "day", "code", "word"
    for name, odd in (("real", 1), ("fake", "oops")):
        with closing(sqlite3.connect(tmp_path / f"{name}.db")) as connection, connection:
            connection.execute(f"CREATE TABLE t ({', '.join(header)})")
            connection.executemany("INSERT INTO t VALUES (?, ?, ?, ?, ?, ?)", rows(odd))
        lines = (",".join("" if c is None else str(c) for c in r) for r in (header, *rows(odd)))
        (tmp_path / name).mkdir()
        (tmp_path / name / "t.csv").write_text("\n".join(lines))
    ours = synthcheck.evaluate(tmp_path / "real.db", tmp_path / "fake.db", only=AREAS)
    files = synthcheck.evaluate(tmp_path / "real", tmp_path / "fake", only=AREAS)
    assert outcome(ours) == outcome(files)
    assert check_of(ours, "BoundaryAdherence", "mixed").score == 399 / 400
    assert check_of(ours, "KeyUniqueness", "row_id").score == 1

    import adbc_driver_sqlite.dbapi as adbc

    with adbc.connect(str(tmp_path / "fake.db")) as connection:
        assert outcome(synthcheck.evaluate(tmp_path / "real.db", connection, only=AREAS)) == (
            outcome(files)
        )


@pytest.mark.parametrize("odd", [None, "oops", 0.1 + 0.2, b"\x01", 2**60 + 1])
@pytest.mark.parametrize("declared", ["INTEGER", "REAL", "DATE"])
def test_a_late_odd_cell_of_sqlites_is_kept_with_and_without_adbc(
    tmp_path, monkeypatch, declared, odd
):
    rows = [(n, odd if n == 4500 else n % 9, None if n < 3000 else "a") for n in range(5000)]
    rows = [row[:2] for row in rows] if odd is not None else rows
    with closing(sqlite3.connect(file := tmp_path / "t.db")) as connection, connection:
        connection.execute(f"CREATE TABLE t (n INT, x {declared}{', late TEXT' * (odd is None)})")
        connection.executemany(f"INSERT INTO t VALUES ({', '.join('?' * len(rows[0]))})", rows)
        stored = [x.hex() if x == b"\x01" else x for (x,) in connection.execute("SELECT x FROM t")]
    text = "".join(f"{n},{x}\n" for n, x in enumerate(stored))
    (tmp_path / "t.csv").write_text(f"n,x\n{text}")
    metadata = {"columns": {name: {"sdtype": "categorical"} for name in "nx"}}
    for _ in range(2):
        result = synthcheck.evaluate(tmp_path / "t.csv", file, metadata, only="validity")
        assert result.tables["t"].synthetic_rows == 5000
        assert [check_of(result, "CategoryAdherence", name).score for name in "nx"] == [1, 1]
        monkeypatch.setitem(sys.modules, "adbc_driver_sqlite", None)


@pytest.mark.parametrize("way", ["duckdb", "postgresql", "psycopg"])
def test_each_type_is_read_as_its_value(store, way):
    key, big = uuid.UUID(int=7), 10**20 + 1
    cells = {
        f"'{key}'::uuid": str(key),
        f"{big}::numeric(25, 0)": decimal.Decimal(big),
        "1.15::numeric(6, 2)": 1.15,
        "0.1::real": 0.1,
        "true": True,
        "'ok'::mood": "ok",
        "'2024-01-01 05:30:00+05:30'::timestamptz": dt.datetime(2024, 1, 1),
        "'infinity'::date": dt.date.max,
        "'infinity'::timestamp": dt.datetime.max,
        "'-infinity'::timestamptz": dt.datetime.min,
        "interval '36 hours'": dt.timedelta(hours=36),
        "'10:30:00'::time": dt.time(10, 30),
    }
    selected = ", ".join(f"{cell} AS c{n}" for n, cell in enumerate(cells))
    database = execute(
        store("duckdb" if way == "duckdb" else "postgresql"),
        "CREATE TYPE mood AS ENUM ('ok', 'sad')",
        f"CREATE TABLE t AS SELECT {selected}, ARRAY[1] AS list, 'a'::bytea AS bytes",
    )
    frame = pl.DataFrame({f"c{n}": [value] for n, value in enumerate(cells.values())})
    metadata = {"columns": {name: {"sdtype": "categorical"} for name in frame.columns}}
    if way == "psycopg":
        import psycopg

        with psycopg.connect(database) as connection:
            result = synthcheck.evaluate(connection, frame, metadata, only="validity")
    else:
        result = synthcheck.evaluate(database, frame, metadata, only="validity")
    scores = {c.columns[0]: c.score for c in result.checks if c.metric == "CategoryAdherence"}
    assert scores == dict.fromkeys(frame.columns, 1)
    assert "Skipped in t, as nested or binary: 'list' and 'bytes'." in result.notes


def test_a_numeric_column_whose_first_rows_are_whole_keeps_its_fractions(store):
    import psycopg

    url = execute(
        store("postgresql"),
        "CREATE DOMAIN price AS numeric",
        "CREATE TABLE t AS SELECT (n + (n / 90) * 0.5)::price AS x FROM generate_series(1, 99) n",
    )
    frame = pl.DataFrame({"x": [n + n // 90 * 0.5 for n in range(1, 100)]})
    metadata = {"columns": {"x": {"sdtype": "numerical"}}}
    with psycopg.connect(url) as connection:
        for real in (url, connection):
            result = synthcheck.evaluate(real, frame, metadata, only="quality")
            assert check_of(result, "KSComplement", "x").score == 1


def test_an_empty_synthetic_table_fails(store, kind):
    empty = {name: frame.clear() for name, frame in shop(2).items()}
    result = synthcheck.evaluate(shop(1), store(kind, empty), only="validity")
    assert not result.passed
    assert result.tables["orders"].synthetic_rows == 0


FLIGHTS = SHARED / "data/nycflights13"


def judged_as_flights(*sides):
    return outcome(synthcheck.evaluate(*sides, FLIGHTS / "metadata.json", only="validity,quality"))


@cache
def flights_from_csv():
    return judged_as_flights(FLIGHTS / "real", FLIGHTS / "synthetic")


@cache
def flights(side):
    files = sorted((FLIGHTS / side).iterdir())
    read = {"null_values": "NA", "infer_schema_length": None}
    return {file.name.split(".")[0]: pl.read_csv(file, **read) for file in files}


@needs_shared
@pytest.mark.xdist_group("flights")
def test_nycflights13_gives_the_result_of_its_csv_files(store, kind):
    sides = (store(kind, flights(side)) for side in ("real", "synthetic"))
    assert judged_as_flights(*sides) == flights_from_csv()
