"""Seeded tables with every kind of column, and a comparison of results."""

import datetime as dt

import numpy as np
import polars as pl
import pytest

SDTYPES = {
    "id": "id",
    "plan": "categorical",
    "city": "categorical",
    "code": "categorical",
    "active": "boolean",
    "age": "numerical",
    "income": "numerical",
    "noise": "numerical",
    "joined": "datetime",
}
ONE_TABLE = {"primary_key": "id", "columns": {n: {"sdtype": s} for n, s in SDTYPES.items()}}


def people(rows, seed, drift=0.0, cities=12):
    """Make a table with dependent columns, ties and missing values. `drift` distorts it."""
    random = np.random.default_rng(seed)
    level = random.choice(3, rows, p=[0.5 - drift / 5, 0.3, 0.2 + drift / 5])
    age = (30 + 8 * level + random.normal(5 * drift, 6, rows)).round().astype(np.int64)
    income = np.exp(age / 20 + random.normal(0, 0.3 + drift / 3, rows))
    city = (level * 4 + random.integers(0, cities, rows) // 2) % cities
    gaps = pl.Series(random.random(rows) < 0.1 + drift / 10)
    return pl.DataFrame(
        {
            "id": np.arange(rows) + seed * rows,
            "plan": np.array(["free", "basic", "pro"])[level],
            "city": pl.Series([f"town {number}" for number in city]).set(gaps.reverse(), None),
            "code": random.integers(0, 5, rows),
            "active": random.random(rows) < 0.15 + 0.35 * level,
            "age": age,
            "income": pl.Series(income).set(gaps, None),
            "noise": random.normal(0, 1, rows),
            "joined": np.datetime64("2020-01-01", "us")
            + (age * 20 + random.integers(0, 200, rows)) * np.timedelta64(1, "D"),
        }
    )


def orders(parents, seed, mean=3.0):
    """Make the children of `people`, some of them orphans or without a parent key."""
    random = np.random.default_rng(seed)
    owner = np.repeat(np.arange(parents.height), random.poisson(mean, parents.height))
    random.shuffle(owner)
    rows = len(owner)
    person = parents["id"].gather(owner).set(pl.Series(random.random(rows) < 0.02), None)
    return pl.DataFrame(
        {
            "order_id": [f"o{number}" for number in range(rows)],
            "person_id": person.set(pl.Series(random.random(rows) < 0.01), -1),
            "amount": parents["age"].to_numpy()[owner] + random.normal(0, 5, rows),
            "channel": np.where(
                parents["active"].to_numpy()[owner] ^ (random.random(rows) < 0.2), "web", "shop"
            ),
        }
    )


DATABASE = {
    "tables": {
        "people": ONE_TABLE,
        "orders": {
            "primary_key": "order_id",
            "columns": {
                "order_id": {"sdtype": "id", "regex_format": "o[0-9]{1,3}"},
                "person_id": {"sdtype": "id"},
                "amount": {"sdtype": "numerical"},
                "channel": {"sdtype": "categorical"},
            },
        },
    },
    "relationships": [
        {
            "parent_table_name": "people",
            "parent_primary_key": "id",
            "child_table_name": "orders",
            "child_foreign_key": "person_id",
        }
    ],
}


def database(rows, seed, drift=0.0):
    parents = people(rows, seed, drift)
    return {"people": parents, "orders": orders(parents, seed, 3 + 2 * drift)}


def with_faults(table):
    """Plant an invented category, values out of range and a repeated key in `people`."""
    row = pl.int_range(pl.len())
    return table.with_columns(
        plan=pl.when(row % 41 == 7).then(pl.lit("Pro")).otherwise("plan"),
        age=pl.when(row % 53 == 3).then(999).otherwise("age"),
        id=pl.when(row % 97 == 50).then(pl.col("id").first()).otherwise("id"),
        joined=pl.when(row == 11).then(dt.datetime(1900, 1, 1)).otherwise("joined"),
    )


def in_pandas(tables):
    if isinstance(tables, dict):
        return {name: in_pandas(table) for name, table in tables.items()}
    frame = tables.to_pandas()
    return frame.astype(dict.fromkeys(frame.select_dtypes("datetime"), "datetime64[ns]"))


def assert_same_result(found, wanted, rows=True):
    """Require the same scores, statuses and counts; with `rows`, the same messages and rows too."""
    assert found.verdict == wanted.verdict
    assert found.scores == pytest.approx(wanted.scores, abs=1e-9)
    assert len(found.checks) == len(wanted.checks)
    for ours, theirs in zip(found.checks, wanted.checks, strict=True):
        for name in ("metric", "columns", "status", "failed_rows", "values"):
            assert getattr(ours, name) == getattr(theirs, name), (name, ours, theirs)
        assert ours.score == pytest.approx(theirs.score, abs=1e-9), (ours, theirs)
        assert ours.expected == pytest.approx(theirs.expected, abs=1e-9), (ours, theirs)
        if rows:
            assert (ours.message, list(ours.rows)) == (theirs.message, list(theirs.rows))


def wide(rows, columns, seed):
    """Numbers, some with gaps, and categories, which all share one factor."""
    random = np.random.default_rng(seed)
    values = random.normal(size=(columns, rows)) + random.normal(size=rows)
    values[::8, : rows // 10] = np.nan
    levels = np.array(["low", "middle", "high"])
    cells = (levels[np.digitize(x, [-1, 1])] if i % 4 > 1 else x for i, x in enumerate(values))
    return pl.DataFrame({f"c{i}": each for i, each in enumerate(cells)}, nan_to_null=True)
