"""Declared constraints, through the metric, the classes, the report and the command."""

import datetime as dt
import json
import math

import numpy as np
import pandas as pd
import polars as pl
import pytest
from support import check_of, command

import synthcheck
from synthcheck.errors import InputError
from synthcheck.multi_table import ConstraintAdherence
from synthcheck.multi_table.statistical import constraints
from synthcheck.reports import DiagnosticReport


def declare(class_name, **parameters):
    return {"class_name": class_name, "parameters": parameters}


ORDERED = declare("Inequality", low_column_name="low", high_column_name="high")


def spans(broken=0, seed=0, rows=300):
    random = np.random.default_rng(seed)
    low = random.uniform(10, 90, rows)
    high = np.where(np.arange(rows) < broken, low - 1, low + random.uniform(0, 5, rows))
    edges = pl.DataFrame({"low": [0.0, 100.0], "high": [0.0, 100.0]})
    return pl.concat([pl.DataFrame({"low": low, "high": high}), edges])


def adherence(real, synthetic, constraint, metadata=None):
    return ConstraintAdherence.compute(real, synthetic, metadata, constraint)


@pytest.mark.parametrize(
    ("only", "area"), [(None, "validity"), ("validity", "validity"), ("rules", "rules")]
)
def test_one_broken_row_fails_and_is_reported_once(only, area):
    result = synthcheck.evaluate(spans(), spans(1, seed=1), constraints=[ORDERED], only=only)
    (check,) = (check for check in result.checks if check.failed_rows and check.area != "privacy")
    assert (check.metric, check.area, check.status) == ("ConstraintAdherence", area, "fail")
    assert (check.failed_rows, check.rows, result.passed) == (1, [0], False)


def test_validity_is_the_score_of_the_report(tmp_path):
    real, synthetic, report = spans(), spans(151, seed=1), DiagnosticReport()
    report.generate(real, synthetic, None, [ORDERED], verbose=False)
    result = synthcheck.evaluate(real, synthetic, constraints=[ORDERED])
    assert result.scores["validity"] == report.get_score() == pytest.approx(2.5 / 3)
    report.save(tmp_path / "report.json")
    details = DiagnosticReport.load(tmp_path / "report.json").get_details("Constraint Validity")
    assert details.iloc[0].tolist() == [
        "Inequality",
        "ConstraintAdherence",
        ORDERED["parameters"],
        0.5,
    ]


def test_the_command_reads_a_file_of_constraints(tmp_path):
    spans().write_csv(tmp_path / "real.csv")
    spans(3, seed=1).write_csv(tmp_path / "synthetic.csv")
    named = declare("Inequality", **ORDERED["parameters"], table_name="spans")
    (tmp_path / "rules.json").write_text(json.dumps([named]))
    files = tmp_path / "real.csv", tmp_path / "synthetic.csv"
    run = command("evaluate", *files, "--constraints", tmp_path / "rules.json")
    assert run.status == 1
    assert "3 of 302 rows break the constraint Inequality: 'low' <= 'high'." in run.out


def test_a_constraint_that_the_real_data_breaks_as_often_only_warns():
    real, synthetic = spans(30), spans(31, seed=1)
    result = synthcheck.evaluate(real, synthetic, constraints=[ORDERED])
    assert check_of(result, "ConstraintAdherence", "low", "high").status == "warn"
    with pytest.warns(UserWarning, match="real data does not adhere"):
        assert adherence(real, synthetic, ORDERED) == 271 / 302


@pytest.mark.parametrize(
    ("constraint", "words"),
    [
        (declare("Inequalty"), "Did you mean 'Inequality'"),
        (declare("Custom"), "supported ones are CarryOverColumns, ChainedInequality, "),
        (declare("ColumnFormula", module_name="os"), "cannot find its function by name"),
        (declare("BaseConstraint"), "not supported"),
        (declare("Inequality", low_column_name="low"), "needs high_column_name"),
        (declare("Inequality", low_column="low"), "Did you mean 'low_column_name'"),
        (declare("Inequality", **ORDERED["parameters"], strict_boundaries="no"), "wrong strict_b"),
        (declare("FixedCombinations", column_names=["low"]), "wrong column_names"),
        (declare("OneHotEncoding", column_names="low"), "wrong column_names"),
        *(
            (declare("FixedIncrements", column_name="low", increment_value=step), "wrong increment")
            for step in (0, -2, 0.5, "2", True, math.inf, math.nan)
        ),
        (ORDERED | {"table": "t"}, "no key 'table'"),
        ({"class_name": "Range", "parameters": []}, "must be a dict"),
        ({"class_name": ["Range"]}, "not supported"),
        ("Inequality", "must be a dict"),
    ],
)
def test_a_malformed_constraint_is_an_error(constraint, words):
    data = spans(rows=3)
    with pytest.raises(ValueError, match=words):
        adherence(data, data, constraint)
    with pytest.raises(InputError, match=f"Entry 2 .*{words}"):
        DiagnosticReport().generate(data, data, None, [ORDERED, constraint], verbose=False)


@pytest.mark.parametrize(
    ("constraint", "words"),
    [
        (declare("FixedIncrements", column_name="lo", increment_value=1), "needs a table_name"),
        (declare("OneHotEncoding", column_names=["low"], table_name="span"), "mean 'spans'"),
        (declare("OneHotEncoding", column_names=["lo"], table_name="spans"), "mean 'low'"),
        (declare("OneHotEncoding", column_names=["word"], table_name="notes"), "needs numbers"),
        (declare("ChainedInequality", column_names=["n", "day"], table_name="notes"), "with dates"),
    ],
)
def test_a_constraint_that_does_not_suit_the_data(constraint, words):
    notes = pl.DataFrame({"word": ["a"], "n": [1.5], "day": [dt.date(2020, 1, 1)]})
    data = {"spans": spans(rows=3), "notes": notes}
    with pytest.raises(InputError, match=words):
        synthcheck.evaluate(data, data, constraints=[constraint])
    with pytest.warns(UserWarning, match=words):
        assert math.isnan(adherence(data, data, constraint))


def test_the_metric_takes_sdtypes_at_their_word():
    data, metadata = pl.DataFrame({"n": [2, 4]}), {"columns": {"n": {"sdtype": "categorical"}}}
    even = declare("FixedIncrements", column_name="n", increment_value=np.int64(2))
    with pytest.warns(UserWarning, match="sdtype numerical"):
        assert math.isnan(adherence(data, data, even, metadata))
    result = synthcheck.evaluate(data, data + 1, metadata, constraints=[even])
    assert check_of(result, "ConstraintAdherence", "n").failed_rows == 2


@pytest.mark.parametrize("broken", [spans().drop("high"), spans().clear()])
def test_broken_data_scores_0_in_a_report(broken):
    result = synthcheck.evaluate(spans(), broken, constraints=[ORDERED])
    check = check_of(result, "ConstraintAdherence", "low", "high")
    assert (check.status, check.score) == ("fail", 0)
    assert math.isnan(adherence(spans(), broken, ORDERED))


def test_a_cell_of_the_wrong_type_breaks_a_constraint():
    synthetic = pd.DataFrame({"low": [1, "unknown", None], "high": [2, 2, 2]})
    check = ConstraintAdherence.explain(spans(), synthetic, None, ORDERED)
    assert (check.rows, check.values) == ([1], {("unknown", 2): 1})


@pytest.mark.parametrize(
    ("low", "high", "score"),
    [
        (pl.Series([2**53 + 1]), pl.Series([2**53], dtype=pl.UInt64), 0),
        (pl.Series([0.1], dtype=pl.Float32), pl.Series([0.1]), 1),
        (pl.Series([1000]).cast(pl.Datetime("ns")), pl.Series([1]).cast(pl.Datetime("us")), 1),
        (pl.Series(["2020-01-01 10:00:00"]), pl.Series(["2020-01-01"]), 1),
        (pl.Series(["12/01/2019", "12/31/2019"]), pl.Series(["01/15/2020"] * 2), 1),
    ],
)
def test_values_are_ordered_by_meaning(low, high, score):
    assert (
        constraints.Inequality("low", "high").get_score(pl.DataFrame({"low": low, "high": high}))
        == score
    )


def test_large_integers_and_infinity_are_tested_exactly():
    even = constraints.FixedIncrements("n", 2)
    assert even.get_score(pl.DataFrame({"n": [2**53 + 1, 2**53 + 2]})) == 0.5
    assert even.get_score(pl.DataFrame({"n": [math.inf, -4.0]})) == 0.5


def test_one_hot_columns_may_be_booleans_in_text(tmp_path):
    (tmp_path / "real.csv").write_text("a,b\nTrue,False\nFalse,True\n")
    (tmp_path / "made.csv").write_text("a,b\nTrue,False\nTrue,True\nmaybe,True\nFalse,True\n")
    one_hot = declare("OneHotEncoding", column_names=["a", "b"], learning_strategy="categorical")
    check = ConstraintAdherence.explain(tmp_path / "real.csv", tmp_path / "made.csv", None, one_hot)
    assert check.rows == [1, 2]


def test_mixed_scales_ignore_float_noise():
    real = pl.DataFrame({"unit": ["m", "m"], "n": [0.1, 0.3]})
    synthetic = pl.DataFrame({"unit": ["m", "m"], "n": [0.1 + 0.2, 0.31]})
    scales = declare("MixedScales", mixed_scale_column_name="n", segment_column_names=["unit"])
    assert adherence(real, synthetic, scales) == 0.5


def test_more_combinations_than_are_held_at_once(tmp_path):
    row = np.arange(210_000)
    pl.DataFrame({"a": row, "b": row % 7}).write_parquet(tmp_path / "real.parquet")
    pl.DataFrame({"a": [0, 8, 9, -1], "b": [0, 1, 1, 0]}).write_parquet(tmp_path / "made.parquet")
    result = synthcheck.evaluate(
        tmp_path / "real.parquet",
        tmp_path / "made.parquet",
        {"columns": {name: {"sdtype": "numerical"} for name in "ab"}},
        constraints=[declare("FixedCombinations", column_names=["a", "b"])],
        only="validity",
        memory="8MB",
    )
    assert check_of(result, "ConstraintAdherence", "a", "b").rows == [2, 3]


def test_is_valid_covers_every_table_and_needs_a_fit_to_learn_from():
    data = {"t": pd.DataFrame({"a": [1, 2], "b": ["x", "y"]}), "u": pd.DataFrame({"c": [1]})}
    fixed = constraints.FixedCombinations(["a", "b"], "t")
    with pytest.raises(constraints.ConstraintNotApplicableError, match="fit"):
        fixed.is_valid(data)
    fixed.fit(data)
    valid = fixed.is_valid(data | {"t": pd.DataFrame({"a": [1.0, 1.0], "b": ["y", "x"]})})
    assert {name: marks.tolist() for name, marks in valid.items()} == {
        "t": [False, True],
        "u": [True],
    }
