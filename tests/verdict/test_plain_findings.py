"""Findings are true, name something to act on, and agree with the verdict."""

import warnings
from xml.etree import ElementTree

import numpy as np
import polars as pl
import pytest

from synthcheck import evaluate

ROW, X = pl.int_range(pl.len()), pl.col("x")
NUMERICAL = {"columns": {"x": {"sdtype": "numerical"}}}


def table(seed, rows=3000):
    random = np.random.default_rng(seed)
    return pl.DataFrame(
        {
            "x": random.normal(size=rows),
            "y": random.normal(size=rows),
            "sex": random.choice(["F", "M"], rows),
            "town": [f"town {n}" for n in random.integers(0, 300, rows)],
        }
    ).with_columns(y=X + pl.col("y") / 2)


REAL, FRESH = table(1), table(2)


def said(real, synthetic, metric, metadata=None, **options):
    found = evaluate(pl.DataFrame(real), pl.DataFrame(synthetic), metadata, **options).findings
    return " ".join(check.message for check in found if check.metric == metric)


@pytest.mark.parametrize("column", ["x", "town"])
@pytest.mark.parametrize("kept", [0, 2, 1000])
def test_missing_values_do_not_move_the_expected_score(column, kept):
    real = REAL.with_columns(pl.when(ROW > 0).then(column))
    result = evaluate(real, FRESH.with_columns(pl.when(kept > ROW).then(column)), only="quality")
    usual = evaluate(real, FRESH, only="quality").expected["quality"]
    assert result.expected["quality"] == pytest.approx(usual, abs=1e-9)
    assert result.passed == (kept == 1000)


@pytest.mark.parametrize(
    "change",
    [
        pl.when(ROW > 0).then(pl.lit("F")).otherwise(pl.lit("M")).alias("sex"),
        pl.when(ROW > 5).then(0.5).otherwise("x").alias("x"),
    ],
)
def test_an_almost_constant_column_fails(change):
    (problem,) = evaluate(REAL, FRESH.with_columns(change), only="quality").problems
    assert (problem.status, problem.title) == ("fail", "Columns that almost always hold one value")


@pytest.mark.parametrize(
    ("real", "left", "passed"), [(200, 1, False), (200, 60, True), (4, 1, True)]
)
def test_a_rare_class_that_all_but_vanishes_fails(real, left, passed):
    sides = ({"fraud": np.arange(50_000) < count} for count in (real, left))
    assert evaluate(*map(pl.DataFrame, sides), only="quality").passed == passed


@pytest.mark.parametrize("kept", [0, 1, 2])
def test_a_few_values_of_a_sparse_column_are_no_finding(kept):
    real = REAL.with_columns(pl.when(ROW < 20).then((X > 0) * 1.5 + ROW % 2).alias("x"))
    synthetic = FRESH.head(200).with_columns(pl.when(kept > ROW).then(1.5).alias("x"))
    metadata = {"columns": {name: {"sdtype": "numerical"} for name in "xy"}}
    sides = (side.select("x", "y") for side in (real, synthetic))
    assert not evaluate(*sides, metadata, only="quality").findings


@pytest.mark.parametrize(
    ("least", "ignore", "passed"),
    [
        (0.999, [":OverallQuality"], True),
        (0.93, ["sex"], True),
        (0.93, [], False),
        (1, ["sex"], False),
    ],
)
def test_a_gate_leaves_waived_checks_out_and_junit_agrees(least, ignore, passed):
    real, synthetic = REAL.drop("town"), FRESH.drop("town").with_columns(sex=pl.lit("F"))
    synthetic = FRESH.drop("town") if ignore == [":OverallQuality"] else synthetic
    result = evaluate(real, synthetic, fail_under={"quality": least}, ignore=ignore)
    assert result.passed == passed == (not result.missed)
    assert (ElementTree.fromstring(result.to_junit()).get("failures") == "0") == passed


def test_only_the_lowest_is_said_to_be_negative():
    real = np.arange(1000) + 0.5
    synthetic = np.r_[-1, np.zeros(49), real[50:-1], 1000]
    message = said({"x": real}, {"x": synthetic}, "BoundaryAdherence", only="validity")
    assert "What lies below is more than fresh real data would bring." in message
    assert "The lowest is negative" in message


def test_placeholders_are_not_put_down_to_fresh_data():
    real = ["a", "b"] * 500
    message = said({"x": real}, {"x": ["_RARE_"] * 6 + real[6:]}, "CategoryAdherence")
    assert "placeholder" in message
    assert "Fresh real data" not in message


@pytest.mark.parametrize(("sharing", "is_limit"), [(4, False), (19, False), (20, True)])
def test_a_limit_takes_twenty_real_rows(sharing, is_limit):
    real = [1.5, 2.5, 3.5] * sharing
    message = said({"x": real}, {"x": [*real, 1.4]}, "BoundaryAdherence", NUMERICAL)
    assert ("past a limit" in message) == is_limit


def test_a_value_where_real_rows_have_none_is_called_a_value():
    def placements(seed, linked):
        random = np.random.default_rng(seed)
        ended = random.random(2000) < 0.7
        timed = ended if linked else random.random(2000) < 0.7
        return pl.DataFrame(
            {
                "end": np.where(ended, random.random(2000), np.nan),
                "x": np.where(timed, random.choice([3, 6, 12], 2000), np.nan),
            }
        ).fill_nan(None)

    metadata = {"columns": {"end": {"sdtype": "categorical"}, "x": {"sdtype": "numerical"}}}
    sides = (placements(*how).with_columns(pl.col("end") * 0) for how in ((1, True), (2, False)))
    message = said(*sides, "ContingencySimilarity", metadata)
    assert "has a value in" in message or "is missing in" in message
    assert "is not" not in message


def test_a_category_that_is_withheld_still_has_its_share():
    real = ["north", "south"] * 500 + ["Zanzibar"]
    message = said({"x": real}, {"x": ["Zanzibar"] * 100 + real[100:-1]}, "TVComplement")
    assert "1 rare or invented category (10.0% of the synthetic values" in message
    assert "Zanzibar" not in message
    assert "'east' (10.0%" in said(
        {"x": real}, {"x": ["east"] * 100 + real[100:-1]}, "TVComplement"
    )
    assert "anzibar" not in said({"x": real}, {"x": ["zanzibar"] * 100 + real}, "TVComplement")


def test_a_number_is_named_unless_a_rare_real_one_is_near():
    real, synthetic = [0.0, 1, 3] * 300, [0.0, 1, 3] * 280 + [2] * 60
    assert "'x' is 2 in 6.7%" in said({"x": real}, {"x": synthetic}, "KSComplement", NUMERICAL)
    for rare in (2, 2.01):
        message = said({"x": [*real, rare]}, {"x": synthetic}, "KSComplement", NUMERICAL)
        assert "one value of 'x', near the real 65th percentile, has 6.7%" in message


def test_lost_decimals_are_called_so():
    real, fresh = (side.select((X + 3).exp().round(2)) for side in (REAL, FRESH))
    message = said(real, fresh.select(X.floor()), "KSComplement")
    assert "decimals were dropped: 'x' is a whole number in all of the synthetic" in message


def test_a_dependency_example_names_its_columns():
    real = pl.DataFrame({"kind": list("abcd") * 100, "sold": [True, True, False, False] * 100})
    synthetic = real.with_columns(sold=pl.col("sold") & (pl.col("kind") != "a"))
    message = said(real, synthetic, "DependencyRule")
    assert "where 'kind' is 'a', 'sold' should be True, but is False in 100 rows" in message


def test_most_values_are_not_called_high():
    real, synthetic = (side.select("x", flag=X > -0.45) for side in (REAL, FRESH))
    message = said(real, synthetic.with_columns(X.reverse()), "ContingencySimilarity")
    assert "Where" in message
    assert not any(f"(the {end} 6" in message for end in ("top", "bottom"))


def test_a_column_of_invalid_days_is_one_problem():
    real = REAL.select("x", day=20220101 + ROW % 28 + ROW % 11 * 100)
    (problem,) = evaluate(real, FRESH.select("x", day=20220145)).problems
    assert problem.title == "Cells that are not numbers or dates"


def test_huge_numbers_raise_no_warning():
    sides = (side.with_columns(X.tanh() * 1.7e308) for side in (REAL, FRESH))
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        evaluate(*sides)
