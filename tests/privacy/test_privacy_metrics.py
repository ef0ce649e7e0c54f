import datetime as dt
import math

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import oracle

from synthcheck import multi_table, single_table
from synthcheck.errors import InputError
from synthcheck.single_table import NewRowSynthesis
from synthcheck.single_table.privacy import (
    DCRBaselineProtection,
    DCROverfittingProtection,
    DisclosureProtection,
    DisclosureProtectionEstimate,
)

SDTYPES = {"id": "id", "plan": "categorical", "town": "categorical", "paid": "boolean"}
SDTYPES |= {"age": "numerical", "spend": "numerical", "joined": "datetime"}


def described(columns):
    return {"tables": {"t": {"columns": {name: {"sdtype": SDTYPES[name]} for name in columns}}}}


def customers(seed, rows=120):
    random = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "id": np.arange(rows),
            "plan": random.choice(np.array(["free", "pro", None]), rows),
            "town": random.choice(list("abcdef"), rows),
            "paid": random.random(rows) < 0.7,
            "age": random.integers(95, 105, rows),
            "spend": np.where(random.random(rows) < 0.2, np.nan, random.normal(-50, 1, rows)),
            "joined": pd.to_datetime(random.integers(1e9, 1.6e9, rows), unit="s"),
        }
    )


def flat(breakdown):
    return pd.json_normalize(breakdown).iloc[0].to_dict()


def assert_agrees(name, *arguments, **options):
    theirs = getattr(oracle("single_table"), name).compute_breakdown(*arguments, **options)
    ours = getattr(single_table, name).compute_breakdown(*arguments, **options)
    assert flat(ours) == pytest.approx(flat(theirs), abs=1e-9)
    assert getattr(single_table, name).name == getattr(oracle("single_table"), name).name


@pytest.mark.parametrize("tolerance", [0, 0.01, 0.03])
def test_new_row_synthesis_equals_sdmetrics(tolerance):
    real, synthetic = (customers(seed, 60).drop(columns=["joined", "town"]) for seed in (1, 2))
    assert_agrees("NewRowSynthesis", real, synthetic, described(real), "t", tolerance)


def test_overfitting_equals_sdmetrics():
    tables = [customers(seed) for seed in (1, 2, 3)]
    assert_agrees("DCROverfittingProtection", *tables, described(SDTYPES), "t")


def test_baseline_equals_sdmetrics_but_for_its_random_table():
    arguments = customers(1), customers(2, 300), described(SDTYPES), "t"
    theirs = oracle("single_table").DCRBaselineProtection.compute_breakdown(*arguments)
    ours = DCRBaselineProtection.compute_breakdown(*arguments)
    assert flat(ours) == pytest.approx(flat(theirs), rel=0.25)
    median = "median_DCR_to_real_data.synthetic_data"
    assert flat(ours)[median] == pytest.approx(flat(theirs)[median], abs=1e-9)
    assert ours == DCRBaselineProtection.compute_breakdown(*arguments)


@pytest.mark.parametrize("method", ["cap", "ZERO_CAP", "generalized_cap"])
@pytest.mark.parametrize(
    ("known", "sensitive", "continuous"),
    [
        (["plan", "town", "age"], ["paid"], None),
        (["town", "age", "joined"], ["spend", "plan"], ["age", "spend", "joined"]),
    ],
)
def test_disclosure_equals_sdmetrics(known, sensitive, continuous, method):
    tables = customers(1), customers(2)
    assert_agrees("DisclosureProtection", *tables, known, sensitive, method, continuous, 3)


def test_the_estimate_is_the_exact_value_on_any_dtype():
    real, synthetic = customers(1), customers(2)
    exact = DisclosureProtection.compute_breakdown(real, synthetic, ["town"], ["plan"])
    coded = real.astype({"town": "category"}), synthetic
    options = {"num_rows_subsample": 5, "num_iterations": 2, "verbose": False}
    assert exact == DisclosureProtectionEstimate.compute_breakdown(
        *coded, ["town"], ["plan"], **options
    )


def test_a_missing_date_leaves_the_other_dates_their_bins():
    days = [dt.datetime(2020, 1, 1), dt.datetime(2021, 1, 1), None]
    real = pl.DataFrame({"day": days, "ill": [True, False, False]})
    assert DisclosureProtection.compute(real, real, ["day"], ["ill"], "cap", ["day"]) == 0


def test_undefined_scores_are_nan_with_a_reason():
    real = pl.DataFrame({"a": ["x", "y"], "b": ["p", "q"], "c": ["same", "same"]})
    other = real.with_columns(a=pl.lit("z"))
    for metric, arguments in [
        (DisclosureProtection, (real, other, ["a"], ["b"])),
        (DisclosureProtection, (real, real, ["a"], ["c"])),
        (DCRBaselineProtection, (real.select("a"), other.select("a"))),
    ]:
        assert math.isnan(metric.compute(*arguments))
        assert metric.explain(*arguments).status == "not_applicable"
    assert math.isnan(NewRowSynthesis.compute(real, real.clear()))
    assert NewRowSynthesis.explain(real, real.clear()).score == 0


def test_a_verbatim_copy_scores_0_despite_subsampling():
    real, metadata = customers(1), described(SDTYPES)
    assert DCRBaselineProtection.compute(real, real, metadata, "t", 10, 3) == 0
    assert DCROverfittingProtection.compute(real, real, customers(2), metadata, "t", 10, 3) == 0
    assert NewRowSynthesis.compute_breakdown(real, real, metadata, synthetic_sample_size=5) == {
        "score": 0,
        "num_new_rows": 0,
        "num_matched_rows": 120,
    }


def test_ties_are_split_evenly():
    real, holdout = (
        pl.DataFrame(np.random.default_rng(seed).choice(list("abcd"), (500, 4)), orient="row")
        for seed in (1, 2)
    )
    tied = len(real.join(holdout, on=real.columns, how="semi")) / 500
    assert DCROverfittingProtection.compute(real, real, holdout) == pytest.approx(tied)
    assert tied < 1


def test_dates_match_only_when_equal():
    real = pl.DataFrame({"n": [1, 1], "day": [dt.date(2020, 1, 1), dt.date(2020, 2, 1)]})
    synthetic = real.with_columns(day=pl.Series([dt.date(2020, 7, 1), dt.date(2020, 2, 1)]))
    assert NewRowSynthesis.compute(real, synthetic) == 0.5


def test_explanations_judge_against_fresh_data():
    real, fresh, holdout = (customers(seed).drop(columns="id") for seed in (1, 2, 3))
    nudged = real.assign(spend=real["spend"] * 1.001)
    check = NewRowSynthesis.explain(real, nudged)
    assert (check.area, check.status, check.failed_rows) == ("privacy", "fail", 120)
    assert NewRowSynthesis.explain(real[["age"]], fresh[["age"]]).status == "pass"
    for synthetic, status in ((nudged, "fail"), (fresh, "pass")):
        check = DCROverfittingProtection.explain(
            real_training_data=real, synthetic_data=synthetic, real_validation_data=holdout
        )
        assert (check.status, check.expected) == (status, 1)
    assert "random" in DCRBaselineProtection.explain(real, fresh).message
    assert "'town'" in DisclosureProtection.explain(real, fresh, ["town"], ["paid"]).message


def test_the_mean_over_tables():
    old, new = customers(1), customers(2)
    sides = {"a": old, "b": old}, {"a": old, "b": new}
    assert multi_table.NewRowSynthesis.compute(*sides, numerical_match_tolerance=0) == 0.5
    assert multi_table.NewRowSynthesis.compute_breakdown(*sides)["b"]["num_new_rows"] == 120
    check = multi_table.NewRowSynthesis.explain(*sides)
    assert (check.status, check.failed_rows) == ("fail", 120)


def test_the_table_is_picked_by_name():
    real = {"a": customers(5).head(3), "b": customers(1)}
    synthetic = {"a": customers(6), "b": customers(1)}
    assert DCROverfittingProtection.compute(real, synthetic, customers(2), None, "b") == 0


def test_a_small_validation_table_and_a_lacking_column_warn():
    with pytest.warns(UserWarning, match="10 validation rows"):
        DCROverfittingProtection.compute(customers(1), customers(2), customers(3, 10))
    with pytest.warns(UserWarning, match="lacks the column 'age'"):
        DCRBaselineProtection.compute(customers(1), customers(2).drop(columns="age"))


@pytest.mark.parametrize(
    ("metric", "options", "words"),
    [
        (NewRowSynthesis, {"numerical_match_tolerance": "1%"}, "must be a number"),
        (NewRowSynthesis, {"metadata": described(["id"])}, "none besides its keys"),
        (NewRowSynthesis, {"synthetic_data": customers(2).drop(columns="age")}, "'age'"),
        (DCRBaselineProtection, {"metadata": described(["id"])}, "needs a column"),
        (DCRBaselineProtection, {"num_rows_subsample": 0}, "num_rows_subsample"),
        (DCROverfittingProtection, {}, "real_validation_data"),
        (DisclosureProtection, {"known_column_names": []}, "at least one"),
        (DisclosureProtection, {"known_column_names": ["twon"]}, "Did you mean 'town'"),
        (DisclosureProtection, {"computation_method": "best"}, "zero_cap"),
        (DisclosureProtection, {"num_discrete_bins": 2.5}, "num_discrete_bins"),
    ],
)
def test_bad_arguments_are_named(metric, options, words):
    with pytest.raises(InputError, match=words):
        metric.compute(customers(1), **{"synthetic_data": customers(2)} | options)


def distances(queries, reference):
    """Measure every pair of rows, straight from the definition."""
    total = np.zeros((len(queries), len(reference)))
    for name in reference.columns:
        ours, theirs = queries[name].to_numpy()[:, None], reference[name].to_numpy()
        if reference[name].dtype == pl.String:
            total += ours != theirs
            continue
        width = (reference[name].max() or 0) - (reference[name].min() or 0)
        gaps = np.fmin(np.abs(ours - theirs) / width, 1) if width else ours != theirs
        total += np.where(np.isnan(ours) & np.isnan(theirs), 0, gaps)
    return (total / reference.width).min(axis=1)


@settings(max_examples=80, deadline=None, derandomize=True)
@given(st.integers(0, 10**6), st.integers(0, 5), st.integers(1, 4), st.sampled_from([1, 9, 300]))
def test_the_searches_equal_a_comparison_of_all_pairs(seed, categories, numbers, rows):
    random = np.random.default_rng(seed)
    levels, gaps, digits = random.integers(1, 9), random.choice([0, 0.3]), random.choice([0, 5])

    def table(size):
        cells = (random.standard_t(1, (numbers, size)) + 3).round(digits)
        cells[random.random(cells.shape) < gaps] = np.nan
        columns = {f"c{i}": random.integers(0, levels, size).astype(str) for i in range(categories)}
        return pl.DataFrame(columns | {f"n{i}": c for i, c in enumerate(cells)}).fill_nan(None)

    real, synthetic, holdout = table(rows), table(61), table(rows)
    near, far = distances(synthetic, real), distances(synthetic, holdout)
    found = flat(DCRBaselineProtection.compute_breakdown(real, synthetic))
    assert found["median_DCR_to_real_data.synthetic_data"] == pytest.approx(np.median(near))
    closer = np.mean(np.where(np.abs(near - far) < 1e-12, 0.5, near < far))
    found = flat(DCROverfittingProtection.compute_breakdown(real, synthetic, holdout))
    assert found["synthetic_data_percentages.closer_to_training"] == pytest.approx(closer)

    matches = True
    for name in real.columns:
        ours, theirs = synthetic[name].to_numpy()[:, None], real[name].to_numpy()
        if name.startswith("n"):
            matches &= np.isclose(theirs, ours, rtol=0.25, atol=0, equal_nan=True)
        else:
            matches &= ours == theirs
    check = NewRowSynthesis.explain(real, synthetic, numerical_match_tolerance=0.25)
    assert list(check.rows) == np.flatnonzero(matches.any(axis=1)).tolist()


def test_numbers_at_the_ends_of_the_float_range():
    wide = pl.DataFrame({"x": [-1.7e308, 1.7e308], "y": ["a", "b"]})
    assert DisclosureProtection.compute(wide, wide, ["x"], ["y"], "cap", ["x"]) == 0
    narrow = pl.DataFrame({"x": [0.0, 1e-300]})
    assert DCRBaselineProtection.compute(narrow, wide.select("x")) == 1


def test_an_explanation_that_judges_nothing_is_no_pass():
    real = customers(1).drop(columns="id")
    for metric, columns in (
        (DCRBaselineProtection, ()),
        (DisclosureProtection, (["town"], ["paid"])),
    ):
        check = metric.explain(real, real, *columns)
        assert (check.status, check.score) == (
            "not_applicable",
            metric.compute(real, real, *columns),
        )
        assert check.details
        assert "`evaluate` with a holdout" in check.message
