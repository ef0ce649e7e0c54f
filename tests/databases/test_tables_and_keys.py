"""Which tables are taken, and the keys that a database declares."""

import polars as pl
import pytest
from stores import execute, shop
from support import check_of, command

import synthcheck
from synthcheck.errors import InputError

KEYS = {
    "rooms": ["PRIMARY KEY (floor, door)"],
    "staff": ["PRIMARY KEY (badge)"],
    "stays": [
        "FOREIGN KEY (level, number) REFERENCES rooms (floor, door)",
        "FOREIGN KEY (host) REFERENCES Staff",
    ],
}


def hotel():
    rooms = pl.DataFrame({"door": list(range(10)) * 4, "floor": [n // 10 for n in range(40)]})
    staff = pl.DataFrame({"age": range(20, 50), "badge": range(100, 400, 10)})
    stays = rooms.select(level="floor", number="door", host=100 + 10 * pl.int_range(40) % 300)
    return {"rooms": rooms, "staff": staff, "stays": stays}


def test_declared_keys_become_metadata(store, kind):
    real = store(kind, hotel(), KEYS)
    metadata = synthcheck.infer_metadata(real)
    assert metadata["tables"]["rooms"]["primary_key"] == ["floor", "door"]
    assert metadata["tables"]["staff"]["primary_key"] == "badge"
    assert metadata["tables"]["stays"]["columns"]["host"] == {"sdtype": "id"}
    assert [list(link.values()) for link in metadata["relationships"]] == [
        ["rooms", ["floor", "door"], "stays", ["level", "number"]],
        ["staff", "badge", "stays", "host"],
    ]

    broken = hotel() | {"rooms": hotel()["rooms"].with_columns(pl.col("door") % 5)}
    result = synthcheck.evaluate(real, broken, only="validity")
    failed = {(c.metric, c.score) for c in result.checks if c.status == "fail"}
    assert failed >= {("KeyUniqueness", 0.5), ("ReferentialIntegrity", 0.5)}
    assert result.scores == synthcheck.evaluate(real, broken, metadata, only="validity").scores
    note = "The real database declares the primary keys rooms (floor, door) and staff.badge."
    assert note in result.notes


def test_a_key_to_a_table_that_is_not_picked_is_left_out(store, kind):
    metadata = synthcheck.infer_metadata(store(kind, hotel(), KEYS), tables=["stays", "STAFF"])
    assert list(metadata["tables"]) == ["staff", "stays"]
    assert [link["parent_table_name"] for link in metadata["relationships"]] == ["staff"]


def test_given_metadata_takes_the_place_of_declared_keys(store):
    metadata = {"columns": {"badge": {"sdtype": "numerical"}}}
    real = store("sqlite", hotel(), KEYS)
    result = synthcheck.evaluate(real, hotel()["staff"], metadata, tables="staff", only="validity")
    assert "KeyUniqueness" not in {check.metric for check in result.checks}


def test_a_table_may_refer_to_itself(store):
    staff = pl.DataFrame({"n": range(90), "boss": [None, *(n // 3 for n in range(89))]})
    keys = {"staff": ["PRIMARY KEY (n)", "FOREIGN KEY (boss) REFERENCES staff (n)"]}
    real = store("sqlite", {"staff": staff}, keys)
    assert synthcheck.evaluate(real, staff + 1000).passed
    result = synthcheck.evaluate(real, staff.with_columns(pl.col("boss") + 1000))
    assert [c.score for c in result.checks if c.metric == "ReferentialIntegrity"] == [0]


def test_blobs_serve_as_keys_in_sqlite(store):
    made = "CREATE TABLE t (k BLOB PRIMARY KEY)", "INSERT INTO t VALUES (x'00ff'), (x'01ff')"
    result = synthcheck.evaluate(execute(store("sqlite"), *made), pl.DataFrame({"k": ["00ff"] * 2}))
    assert check_of(result, "KeyUniqueness", "k").score == 0.5


def test_one_table_pairs_with_a_bare_table(store, kind):
    lone, orders = store(kind, {"orders": shop(1)["orders"]}), shop(2)["orders"]
    assert list(synthcheck.evaluate(lone, orders, only="validity").tables) == ["orders"]
    assert synthcheck.evaluate(orders, lone, only="validity").passed
    assert synthcheck.evaluate({"sales": lone}, {"sales": orders}, only="validity").passed
    both = store(kind, shop(1))
    assert synthcheck.evaluate(both, orders, tables="orders", only="validity").passed
    for sides in ((both, orders), (orders, both)):
        with pytest.raises(InputError, match=r"'customers' and 'orders'. Pick one with --table"):
            synthcheck.evaluate(*sides)


def test_picking_also_narrows_folders_dicts_and_metadata(store):
    metadata = synthcheck.infer_metadata(shop(1))
    result = synthcheck.evaluate(
        store("csv", shop(1)), shop(2), metadata, tables="orders", only="validity"
    )
    assert (list(result.tables), result.verdict) == (["orders"], "passed")
    with pytest.raises(InputError, match="no side is a database"):
        synthcheck.evaluate(shop(1)["orders"], shop(2)["orders"], tables="orders")


def test_a_picked_table_that_the_synthetic_side_lacks_fails(store):
    synthetic = store("sqlite", {"orders": shop(2)["orders"]})
    picks = "--table", "orders", "--table", "customers", "--only", "validity"
    assert command("evaluate", store("sqlite", shop(1)), synthetic, *picks).status == 1


def test_views_are_read_only_when_named(store, kind):
    real = execute(store(kind, shop(1)), "CREATE VIEW few AS SELECT * FROM orders LIMIT 30")
    assert list(synthcheck.infer_metadata(real)["tables"]) == ["customers", "orders"]
    result = synthcheck.evaluate(real, shop(2)["orders"], tables="few", only="validity")
    assert result.tables["few"].real_rows == 30


@pytest.mark.parametrize("kind", ["duckdb", "postgresql"])
def test_other_schemas_are_read_only_when_named(store, kind):
    made = "CREATE SCHEMA old", "CREATE TABLE old.orders AS SELECT amount FROM orders"
    real = execute(store(kind, shop(1)), *made)
    assert list(synthcheck.infer_metadata(real)["tables"]) == ["customers", "orders"]
    tables = synthcheck.infer_metadata(real, tables="old.orders")["tables"]
    assert list(tables["old.orders"]["columns"]) == ["amount"]
    if kind == "postgresql":
        tables = synthcheck.infer_metadata(f"{real}?options=-csearch_path%3Dold")["tables"]
        assert list(tables) == ["orders"]


def test_partitions_and_search_indexes_are_no_tables_of_their_own(store):
    parted = execute(
        store("postgresql"),
        "CREATE TABLE t (n int) PARTITION BY RANGE (n)",
        "CREATE TABLE low PARTITION OF t DEFAULT",
    )
    indexed = execute(store("sqlite"), "CREATE TABLE t (n)", "CREATE VIRTUAL TABLE f USING fts5(n)")
    for database in (parted, indexed):
        assert list(synthcheck.infer_metadata(database)["tables"]) == ["t"]


def test_names_are_quoted(store, kind):
    name = 'x"; DROP TABLE orders; --'
    columns = ["select", 'a"b', "it's", "100%s", "{0}", "Größe ?", "^.*$"]
    frame = pl.DataFrame({column: [1, 2, 3] for column in columns})
    database = store(kind, {name: frame, "orders": frame})
    tables = synthcheck.infer_metadata(database, tables=name)["tables"]
    assert list(tables[name]["columns"]) == columns
    assert set(synthcheck.infer_metadata(database)["tables"]) == {name, "orders"}
