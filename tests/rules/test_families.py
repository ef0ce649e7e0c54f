"""Rules learned between parents and their children, and all new kinds together."""

import polars as pl
import pytest
from declaring import assert_declarable
from shops import SHOP, shop
from support import check_of

from synthcheck import evaluate

RULES = {
    ("ChildCountRule", "size"): "'size' is the number of its rows in 'lines'",
    (
        "ChildTotalRule",
        "total",
        "lines.price",
    ): "'total' is the sum of 'price' over its rows in 'lines'",
    (
        "ParentOrderRule",
        "sent",
        "orders.placed",
    ): "'sent' is no earlier than 'placed' of its row in 'orders'",
    (
        "DurationRule",
        "sent",
        "days",
        "arrived",
    ): "'days' is the time from 'sent' to 'arrived' in days",
    ("BoundRule", "status", "tip"): "'tip' is 0 where 'status' is 'cancelled'",
}
METRICS = {metric for metric, *_ in RULES}


def rules(real, synthetic, **options):
    return evaluate(real, synthetic, SHOP, only="rules", **options)


def test_fresh_data_obeys_what_is_learned():
    result = rules(shop(0), shop(1))
    found = {
        (c.metric, *c.columns): c.details["rule"] for c in result.checks if c.metric in METRICS
    }
    assert found == RULES
    assert not result.findings


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule[0])
def test_a_broken_rule_names_its_rows_and_can_be_declared(rule):
    real, synthetic = shop(0), shop(1, 300)
    check = check_of(rules(real, synthetic), *rule)
    assert (check.status, check.rows) == ("fail", list(range(300)))
    assert_declarable(check, real, synthetic, SHOP)


@pytest.mark.parametrize(("faults", "status"), [(3, "pass"), (300, "fail")])
def test_rare_real_exceptions_are_allowed(faults, status):
    result = rules(shop(0, 2), shop(1, faults))
    for rule in RULES:
        check = check_of(result, *rule)
        assert (check.status, check.details["real_broken_rows"]) == (status, 2)


def test_streaming_changes_nothing_and_the_rows_are_extracted(tmp_path):
    sides = {"real": shop(0, 2), "made": shop(1, 300)}
    for side, tables in sides.items():
        (tmp_path / side).mkdir()
        for name, table in tables.items():
            table.write_parquet(tmp_path / side / f"{name}.parquet", row_group_size=200)
    options = {"memory": "40KB", "invalid_rows": tmp_path / "rows.csv"}
    assert (
        rules(tmp_path / "real", tmp_path / "made", **options).checks
        == rules(*sides.values()).checks
    )
    reasons = pl.read_csv(tmp_path / "rows.csv")["reasons"]
    assert {reasons.str.contains(metric).sum() for metric in METRICS} == {300}


def test_an_order_across_tables_has_a_picture():
    synthetic = shop(1)
    synthetic["lines"] = synthetic["lines"].with_columns(pl.col("order").reverse())
    result = rules(shop(0), synthetic)
    assert "ParentOrderRule" in {result.checks[grid.check].metric for grid in result.charts.grids}


@pytest.mark.parametrize(
    "damage",
    [
        lambda lines: lines.clear(),
        lambda lines: lines.drop("price", "sent"),
        lambda lines: lines.with_columns(price=pl.lit("free"), sent=pl.lit("never")),
    ],
)
def test_children_that_cannot_be_tested_fail(damage):
    synthetic = shop(1)
    result = rules(shop(0), synthetic | {"lines": damage(synthetic["lines"])})
    assert {"ChildTotalRule", "ParentOrderRule"} <= {c.metric for c in result.findings}
    assert not result.passed
