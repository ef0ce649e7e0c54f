"""Numbers that are worked out from others."""

import numpy as np
import polars as pl
import pytest
from declaring import assert_declarable

from synthcheck import evaluate

ROW, PRICE, QTY, TAX, OUT = pl.int_range(pl.len()), *map(pl.col, ("price", "qty", "tax", "out"))


def orders(seed, formula, rows=3000):
    random = np.random.default_rng(seed)
    return pl.DataFrame(
        {
            "qty": random.poisson(2, rows) + 1,
            "price": random.lognormal(3, 0.8, rows).round(2),
            "tax": random.uniform(1, 9, rows).round(2),
        }
    ).with_columns(out=formula)


def derived(real, synthetic):
    checks = evaluate(real, synthetic, only="rules").checks
    return [check for check in checks if check.metric in ("FormulaRule", "CurveRule")]


@pytest.mark.parametrize(
    ("formula", "claim"),
    [
        ((PRICE * QTY).round(2), "'out' is 'qty' times 'price'"),
        ((PRICE * TAX).round(0), "'out' is 'price' times 'tax'"),
        ((PRICE * TAX).cast(pl.Float32), "'out' is 'price' times 'tax'"),
        (pl.when(ROW % 9 > 0).then(PRICE + TAX), "'out' is 'price' plus 'tax'"),
        ((PRICE - TAX).round(2), "'price' is 'tax' plus 'out'"),
        ((PRICE / TAX).round(3), "'price' is 'tax' times 'out'"),
        (PRICE * QTY + TAX, "'out' is 'qty' times 'price' plus 'tax'"),
        (PRICE + QTY - TAX, "'out' is 'qty' plus 'price' minus 'tax'"),
        ((PRICE * QTY * TAX).round(2), "'out' is 'qty' times 'price' times 'tax'"),
        ((PRICE * QTY / TAX).round(2), "'out' is 'qty' times 'price' divided by 'tax'"),
        ((PRICE / QTY - TAX).round(2), "'out' is 'price' divided by 'qty' minus 'tax'"),
        ((100 * TAX / PRICE).round(0), "'out' is 'tax' divided by 'price' times 100"),
        (PRICE.log(), "'out' rises along one curve as 'price' rises"),
        (1 / PRICE, "'out' falls along one curve as 'price' rises"),
    ],
)
def test_a_derived_number_must_follow(formula, claim):
    real, fresh = orders(1, formula), orders(2, formula)
    (check,) = derived(real, fresh)
    assert (check.details["rule"], check.status, check.failed_rows) == (claim, "pass", 0)
    (check,) = derived(real, fresh.with_columns(OUT.reverse()))
    assert check.status == "fail"
    assert_declarable(check, real, fresh.with_columns(OUT.reverse()))
    few = fresh.with_columns(out=pl.when(ROW < 150).then(OUT.reverse()).otherwise(OUT))
    (check,) = derived(real, few)
    assert check.status == "warn"
    assert max(check.rows) < 150


def test_a_formula_may_have_rare_real_exceptions():
    formula = pl.when(ROW % 200 == 0).then(0.0).otherwise(PRICE * QTY + TAX)
    real, fresh = orders(1, formula), orders(2, formula)
    (check,) = derived(real, fresh)
    assert (check.status, check.details["real_broken_rows"]) == ("pass", 15)
    assert derived(real, fresh.with_columns(OUT.reverse()))[0].status == "fail"


def test_whole_numbers_may_differ_by_a_constant_or_by_their_rounding():
    a, b = np.random.default_rng(0).uniform(0, 900, (2, 2000))
    rounded = pl.DataFrame({"a": a, "b": b, "sum": a + b}).select(pl.all().round(0))
    shifted = rounded.with_columns(sum=pl.col("a") + pl.col("b") + 6)
    for real, claim in ((rounded, "'a' plus 'b'"), (shifted, "'a' plus 'b' plus 6")):
        broken = real.with_columns(pl.col("sum") + 4)
        (check,) = derived(real, broken)
        assert (check.details["rule"], check.failed_rows) == (f"'sum' is {claim}", 2000)
        assert_declarable(check, real, broken)


def test_a_formula_that_two_others_imply_is_left_out():
    real = orders(1, PRICE * QTY).with_columns(due=OUT + TAX)
    assert [len(check.columns) for check in derived(real, real)] == [3, 3]


def test_a_total_that_is_slightly_off_fails():
    real, fresh = (orders(seed, (PRICE * QTY).round(2)) for seed in (1, 2))
    off = fresh.with_columns((OUT * (1 + ROW % 16 / 100)).round(2))
    assert not evaluate(real, off).passed


def test_a_generator_need_only_come_close_to_a_curve():
    close = orders(2, PRICE.log() + (ROW % 3 - 1) / 200)
    assert [check.failed_rows for check in derived(orders(1, PRICE.log()), close)] == [0]


@pytest.mark.parametrize("formula", [PRICE * QTY + TAX * TAX, PRICE, PRICE + ROW % 7, pl.lit(0.0)])
def test_nothing_else_is_taken_for_a_formula(formula):
    real = orders(1, formula).with_columns(tiny=TAX / 1e12, zero=0.0)
    assert [check.columns for check in derived(real, real)] == [["tax", "tiny"]]


def test_an_exact_product_leaves_no_slack_for_its_operands():
    def lines(seed):
        random = np.random.default_rng(seed)
        units, price = random.integers(5, 12, 3000), random.uniform(1, 90, 3000).round(2)
        return pl.DataFrame({"units": units, "price": price, "amount": (units * price).round(2)})

    assert not evaluate(lines(1), lines(2), only="rules").findings
    off = lines(2).with_columns((pl.col("amount") + 0.02).round(2))
    (finding,) = evaluate(lines(1), off, only="rules").findings
    assert (finding.metric, finding.failed_rows) == ("FormulaRule", 3000)
