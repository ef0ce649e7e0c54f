"""Awkward keys, times and values neither stop a run nor raise a false alarm."""

import polars as pl
import pytest
from panels import COLUMNS, PANEL, panel, shuffled
from support import check_of

import synthcheck

ROW, DAY = pl.int_range(pl.len()), pl.col("day")
STEP = ROW.over("person")


def now_and_then(value, name):
    return pl.when(ROW % 9 == 0).then(pl.lit(value)).otherwise(name)


# The column, its sdtype and its cells.
ON_BOTH_SIDES = {
    "text keys": ("person", "id", pl.format("p{}", "person")),
    "huge keys": ("person", "id", pl.col("person") + 2**62),
    "missing keys": ("person", "id", now_and_then(None, "person")),
    "text times": ("day", "categorical", pl.format("wave {}", STEP)),
    "times as ids": ("day", "id", STEP),
    "unsigned times": ("day", "numerical", STEP.cast(pl.UInt64) + 2**63),
    "infinite times": ("day", "numerical", pl.when(STEP > 5).then(float("inf")).otherwise(STEP)),
    "nanoseconds": ("day", "datetime", DAY.dt.cast_time_unit("ns")),
    "missing times": ("day", "datetime", now_and_then(None, "day")),
    "one time": ("day", "numerical", pl.lit(3)),
    "no times": ("day", "datetime", pl.lit(None, pl.Datetime)),
    "infinite numbers": ("weight", "numerical", now_and_then(float("inf"), "weight")),
    "one number": ("weight", "numerical", pl.lit(1.5, pl.Float32)),
    "no numbers": ("weight", "numerical", pl.lit(None, pl.Float64)),
    "mostly zeros": ("weight", "numerical", pl.col("weight") * (ROW % 97 == 0)),
    "booleans": ("state", "boolean", pl.col("state") == "retired"),
    "no categories": ("job", "categorical", pl.lit(None)),
    "unique categories": ("job", "categorical", pl.format("job {}", ROW)),
    "dates as categories": ("job", "categorical", DAY.dt.truncate("4y")),
}


@pytest.mark.parametrize("case", ON_BOTH_SIDES)
def test_on_both_sides(case):
    name, sdtype, cells = ON_BOTH_SIDES[case]
    real, fresh = (panel(150, seed).with_columns(cells.alias(name)) for seed in (1, 2))
    metadata = PANEL | {"columns": COLUMNS | {name: {"sdtype": sdtype}}}
    result = synthcheck.evaluate(real, fresh, metadata, only="quality,rules")
    assert [check for check in result.findings if "Sequences" in check.group] == []
    result = synthcheck.evaluate(real, shuffled(fresh, "person"), metadata, only="quality,rules")
    assert case == "no times" or check_of(result, "ConstantRule", "sex").status == "fail"
    result.to_html()


@pytest.mark.parametrize("name", ["person", "day", "weight", "state"])
@pytest.mark.parametrize("fault", ["absent", "empty", "unreadable"])
def test_a_broken_synthetic_column_fails(name, fault):
    fresh = panel(150, 2)
    cells = pl.lit(None) if fault == "empty" else pl.lit("?")
    synthetic = fresh.drop(name) if fault == "absent" else fresh.with_columns(cells.alias(name))
    result = synthcheck.evaluate(panel(150, 1), synthetic, PANEL, only="validity,quality,rules")
    assert result.verdict == "failed"
    result.to_html()


def test_columns_that_are_declared_no_pii_keep_their_checks():
    sides = panel(100, 1), panel(100, 2)
    columns = {name: spec | {"pii": False} for name, spec in COLUMNS.items()}
    plain, declared = (
        synthcheck.evaluate(*sides, metadata, only="quality,rules").checks
        for metadata in (PANEL, PANEL | {"columns": columns})
    )
    assert "Autocorrelation" in {check.metric for check in plain}
    assert [(c.metric, c.columns) for c in declared] == [(c.metric, c.columns) for c in plain]
