from functools import partial

import numpy as np
import polars as pl
import pytest
from patients import analysis, patients, shuffled
from sklearn.datasets import load_breast_cancer


def regression(real, synthetic, target="cost"):
    other = "ill" if target == "cost" else "cost"
    return analysis("Regression", real.drop(other), synthetic.drop(other), target=target)


def term(check, column):
    return next(term for term in check.details["terms"] if term["column"] == column)


REAL, FRESH = patients(1), patients(2)
each_model = partial(pytest.mark.parametrize, "target", ["ill", "cost"])


@each_model()
@pytest.mark.parametrize("sizes", [(1500, 1500), (3000, 300), (300, 3000)])
def test_fresh_rows_are_quiet(target, sizes):
    check = regression(patients(3, sizes[0]), patients(4, sizes[1]), target)
    assert (check.status, check.columns) == ("pass", [target])


@each_model()
@pytest.mark.parametrize(("dose", "change"), [(-1.5, "reversed"), (0, "lost"), (0.6, "weaker")])
def test_the_term_that_changed_is_named(target, dose, change):
    check = regression(REAL, patients(2, dose=dose), target)
    assert (check.status, check.columns) == ("warn", [target, "dose"])
    assert f"'dose' is {change}" in check.message
    assert term(check, "dose")["overlap"] == 0


def test_an_invented_effect_is_named():
    assert term(regression(shuffled(REAL, "dose"), FRESH), "dose")["change"] == "invented"


def test_the_coefficients_are_those_that_made_the_data():
    low, high = term(regression(REAL, FRESH, "ill"), "dose")["real_interval"]
    assert low < 1.5 < high
    assert high - low == pytest.approx(0.37, abs=0.07)


@each_model()
def test_collinear_and_separating_columns_are_quiet(target):
    extra = {"twice": 2 * pl.col("dose"), "tell": pl.col(target).rank("dense") > 1}
    real, fresh = (t.with_columns(**extra) for t in (patients(1, 3000), patients(2, 300)))
    check = regression(real, fresh, target)
    assert check.status == "pass"
    assert len({"dose", "twice"} & {term["column"] for term in check.details["terms"]}) == 1
    assert all(np.isfinite(term["real_interval"]).all() for term in check.details["terms"])


def test_a_rare_level_is_no_term():
    town = pl.when(pl.int_range(pl.len()) < 4).then(pl.lit("Tinyville")).otherwise("town")
    real = REAL.with_columns(town=town)
    assert "Tinyville" not in str(regression(real, pl.concat([real] * 4)).to_dict())


def test_too_few_rows_have_a_reason():
    check = regression(REAL, FRESH.head(12))
    assert check.status == "not_applicable"
    assert "needs 30" in check.message


def test_correlated_terms_are_tested_together():
    table = pl.DataFrame(load_breast_cancer(as_frame=True).frame.sample(frac=1, random_state=1))
    real, fresh = table[:284], table[284:]
    assert analysis("Regression", real, fresh, target="target").status == "pass"
    check = analysis("Regression", real, shuffled(fresh, "target"), target="target")
    assert (check.status, check.details["joint"]["change"]) == ("warn", "lost")


def test_the_effect_of_a_missing_value_is_worded_plainly():
    real = REAL.with_columns(noise=pl.when(pl.col("cost") < 115).then("noise"))
    message = regression(real, shuffled(real, "noise")).message
    assert "the effect of a missing value in 'noise' is lost" in message
    assert "the 95% intervals do not overlap" in message
