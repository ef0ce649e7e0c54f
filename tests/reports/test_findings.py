"""What `evaluate` finds and says about gaps, outliers and formats."""

import datetime as dt

import numpy as np
import polars as pl
import pytest
from support import check_of

from synthcheck import evaluate
from synthcheck.errors import InputError


def contacts(gaps):
    return pl.DataFrame({"who": [None] * gaps + [f"a{n}@x.org" for n in range(gaps, 100)], "n": 1})


@pytest.mark.parametrize("sdtype", ["id", "text", "email"])
@pytest.mark.parametrize(
    ("before", "after", "nullable", "status"),
    [
        (0, 0, False, "pass"),
        (0, 1, False, "fail"),
        (20, 20, False, "warn"),
        (20, 22, True, "pass"),
        (0, 70, True, "warn"),
        (20, 100, True, "fail"),
        (100, 100, True, "pass"),
    ],
)
def test_gaps_in_a_column_without_a_distribution(sdtype, before, after, nullable, status):
    who = {"sdtype": sdtype} | ({} if nullable else {"range_is_nullable": False})
    metadata = {"columns": {"who": who, "n": {"sdtype": "numerical"}}}
    result = evaluate(contacts(before), contacts(after), metadata, only="validity")
    assert check_of(result, "MissingValueSimilarity", "who").status == status
    assert (result.passed, result.scores["validity"]) == (status != "fail", 1)


def test_an_outlier_does_not_blur_the_place_of_a_shift():
    rng = np.random.default_rng(0)
    real = pl.DataFrame({"x": np.r_[rng.normal(50, 5, 299), 99999]})
    result = evaluate(real, pl.DataFrame({"x": rng.normal(60, 5, 300)}), only="quality")
    details = check_of(result, "KSComplement", "x").details
    assert 50 <= float(details["low"] or details["high"]) <= 60


@pytest.mark.parametrize("start", [2**60, -(2**62), 10**15, 2**63 - 100])
@pytest.mark.parametrize("values", [30, 200])
def test_numbers_too_large_for_a_float_to_tell_apart(start, values):
    table = pl.DataFrame({"x": [start - row % values for row in range(400)]})
    (chart,) = evaluate(table, table, only="quality").charts.distributions
    assert sum(bar.real for bar in (*chart.histogram.bars, *chart.bars)) == pytest.approx(1, 0.01)


@pytest.mark.parametrize("saved", [False, True])
def test_dates_in_another_format_are_still_dates(tmp_path, saved):
    days = pl.DataFrame({"day": [dt.date(2024, 1, day) for day in range(1, 29)]})
    metadata = {"columns": {"day": {"sdtype": "datetime", "datetime_format": "%Y-%m-%d"}}}
    synthetic = days.select(pl.first().dt.strftime("%d/%m/%Y"))
    words = evaluate(days, pl.DataFrame({"day": ["soon"] * 9}), metadata, only="validity")
    assert check_of(words, "TableStructure").status == "fail"
    if saved:
        synthetic.write_csv(synthetic := tmp_path / "synthetic.csv")
    found = evaluate(days, synthetic, metadata, only="validity").findings
    assert {check.metric for check in found} == {"BoundaryAdherence", "DatetimeFormatAdherence"}


def test_a_bare_number_as_an_option():
    real = pl.DataFrame({"x": [*range(5, 20), None]})
    assert evaluate(real, real.fill_null(-999), missing=-999, only="validity").verdict == "passed"
    with pytest.raises(InputError, match="quality=SCORE"):
        evaluate(real, real, fail_under=0.9)
