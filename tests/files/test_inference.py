"""What columns are taken for when there is no metadata."""

import polars as pl
import pytest
from files.saving import save
from support import SHARED, needs_shared

import synthcheck

N = range(400)


def described(data):
    (table,) = synthcheck.infer_metadata(data)["tables"].values()
    return table


@pytest.mark.parametrize("suffix", [".csv", ".parquet"])
@pytest.mark.parametrize(
    ("name", "cells", "sdtype"),
    [
        ("amount", [i * 1.5 for i in N], "numerical"),
        ("age", [i % 70 for i in N], "numerical"),
        ("children", [min(i.bit_length(), 9) for i in N], "numerical"),
        ("rating", [i % 5 for i in N], "categorical"),
        ("area_code", [200 + i % 40 for i in N], "categorical"),
        ("zip", [f"{i % 40 * 999:05}" for i in N], "categorical"),
        ("user_id", [float(i * 3) for i in N], "id"),
        ("token", [f"t{i * 7919:x}" for i in N], "id"),
        ("account", [str(10**24 + i) for i in N], "id"),
        ("active", [i % 3 == 0 for i in N], "boolean"),
        ("answer", [("Yes", "No", "None")[i % 3] for i in N], "categorical"),
        ("seen", [f"{i % 28 + 1}/3/2024" for i in N], "datetime"),
        ("remark", [f"the box number {i} is late" for i in N], "text"),
        ("contact", [f"p{i}@example.org" if i else "none" for i in N], "email"),
        ("phone", [f"555 123 {i + 100}" for i in N], "phone_number"),
        ("mobile", [i % 2 for i in N], "categorical"),
        ("nothing", pl.Series([None] * 400, dtype=pl.String), "categorical"),
    ],
)
def test_sdtype(tmp_path, suffix, name, cells, sdtype):
    path = save(pl.DataFrame({"k": "a", name: cells}), tmp_path / f"t{suffix}")
    assert described(path)["columns"][name]["sdtype"] == sdtype


@pytest.mark.parametrize(
    ("cells", "sdtype"),
    [
        ([str(i) if i % 5 else "?" for i in N], "numerical"),
        ([str(i) if i != 77 else "007" for i in N], "numerical"),
        ([str(i) if i < 360 else f"x{i}" for i in N], "id"),
        ([str(i % 4) if i % 30 else "4+" for i in N], "categorical"),
        ([f"{i - 200:+}" for i in N], "numerical"),
        ([" " * (i % 150) + "ab"[i % 2] + " " * (i // 150) for i in N], "categorical"),
    ],
)
def test_untidy_text(tmp_path, cells, sdtype):
    path = save(pl.DataFrame({"k": "a", "x": cells}), tmp_path / "t.csv")
    assert described(path)["columns"]["x"]["sdtype"] == sdtype


@pytest.mark.parametrize(
    ("columns", "key"),
    [
        ({"order_id": N, "id": N}, "id"),
        ({"row": N, "amount": N}, "row"),
        ({"amount": [i * 3 for i in N]}, None),
        ({"user_id": [i // 2 for i in N]}, None),
        ({"user_id": [i or None for i in N]}, None),
    ],
)
def test_primary_key(columns, key):
    assert described(pl.DataFrame(columns)).get("primary_key") == key


def test_date_format_is_written_down(tmp_path):
    frame = pl.DataFrame({"at": [f"{i % 28 + 1}/3/2024" for i in N]})
    assert (
        described(save(frame, tmp_path / "t.csv"))["columns"]["at"]["datetime_format"] == "%d/%m/%Y"
    )


def links(data):
    found = synthcheck.infer_metadata(data)["relationships"]
    return {(r["child_table_name"], r["child_foreign_key"], r["parent_table_name"]) for r in found}


def test_foreign_keys_need_a_name_or_distinctive_values():
    orders = {
        "id": N,
        "customer_id": [i % 50 for i in N],
        "quantity": [i % 5 for i in N],
        "item": [f"p{i % 30}" for i in N],
    }
    data = {
        "customers": pl.DataFrame({"id": range(50)}),
        "products": pl.DataFrame({"sku": [f"p{i}" for i in range(30)]}),
        "orders": pl.DataFrame(orders),
    }
    assert links(data) == {("orders", "customer_id", "customers"), ("orders", "item", "products")}


@needs_shared
def test_flights_have_four_foreign_keys():
    parents = {"carrier": "airlines", "tailnum": "planes", "origin": "airports", "dest": "airports"}
    found = links(SHARED / "data" / "nycflights13" / "real")
    assert found == {("flights", column, parent) for column, parent in parents.items()}


SCATTERED = [row * row + 1000 for row in range(60)]


@pytest.mark.parametrize(
    "name",
    ["customerid", "CUSTOMERID", "customer_no", "order_num", "account_number", "", "Unnamed: 0"],
)
def test_a_copy_with_new_keys_that_are_not_serial_fails(name):
    real = pl.DataFrame({name: SCATTERED, "spend": [row / 7 for row in range(60)]})
    assert described(real)["primary_key"] == name
    result = synthcheck.evaluate(real, real.with_columns(pl.first().reverse()), only="privacy")
    assert result.findings[0].metric == "ExactCopies"
    assert f"primary key: {name or 'the unnamed column'};" in result.notes[0]


def test_quantities_named_a_little_like_keys():
    unique = dict.fromkeys(["paid", "amountpaid", "valid", "per_annum", "number_sold"], SCATTERED)
    others = {"order_num": SCATTERED[:30] * 2, "lot_no": [value + 0.5 for value in SCATTERED]}
    columns = described(pl.DataFrame(unique | others))["columns"]
    assert {column["sdtype"] for column in columns.values()} == {"numerical"}


MANY = range(1200)
DAYS = [f"{2000 + i % 20}{i % 12 + 1:02}{i % 28 + 1:02}" for i in range(6000)]


@pytest.mark.parametrize(
    ("name", "run", "cells", "sdtype"),
    [
        ("contact", ["unknown"] * 1000, [f"p{i}@example.org" for i in MANY], "email"),
        ("contact", ["unknown"] * 3000, [f"p{i}@example.org" for i in MANY], "email"),
        ("phone", ["0"] * 1000, [str(5551230000 + 7 * i) for i in MANY], "phone_number"),
        ("phone", ["none given"] * 3000, [f"555.123.{1000 + i}" for i in MANY], "phone_number"),
        ("amount", ["?"] * 1000, [str(i * 1.5) for i in MANY], "numerical"),
        ("amount", ["7"] * 1000, [f"{i % 999 + 1},250.5" for i in MANY], "numerical"),
        ("seen", ["never"] * 1000, [f"{1900 + i % 99}-03-14" for i in MANY], "datetime"),
        ("visit_date", ["0"] * 290, DAYS, "datetime"),
        ("answer", ["1"] * 1000, ["yes", "no", "maybe"] * 400, "categorical"),
    ],
)
def test_no_type_depends_on_row_order_or_memory(tmp_path, name, run, cells, sdtype):
    path = tmp_path / "real.csv"
    for rows in (run + cells, cells + run):
        pl.DataFrame({name: rows}).write_csv(path)
        for memory in ("1GB", "16KB"):
            with synthcheck.limits(memory=memory):
                (table,) = synthcheck.infer_metadata(path)["tables"].values()
            assert table["columns"][name]["sdtype"] == sdtype
