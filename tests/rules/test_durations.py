"""Dates that are other dates plus a duration."""

import numpy as np
import polars as pl
import pytest
from declaring import assert_declarable

from synthcheck import evaluate

START, END = pl.col("start"), pl.col("end")
DAYS = (END - START).dt.total_seconds() / 86_400
BIRTHDAY_TO_COME = END.dt.strftime("%m%d") < START.dt.strftime("%m%d")


def stays(seed, length, timed=False):
    random, step = np.random.default_rng(seed), 1 if timed else 86_400
    start, span = random.integers(0, 2 * 10**9 // step, (2, 1500)) * step * 10**6
    dates = pl.DataFrame({"start": start, "end": start + span}).cast(pl.Datetime("us"))
    return dates.with_columns(length=length, other=random.integers(0, 500, 1500))


def durations(real, synthetic):
    return [c for c in evaluate(real, synthetic, only="rules").checks if c.metric == "DurationRule"]


@pytest.mark.parametrize(
    ("length", "timed", "unit"),
    [
        (DAYS, False, "days"),
        (pl.when(pl.int_range(1500) % 4 == 0).then(DAYS), False, "days"),
        (DAYS + 1, False, "days, counting both ends"),
        (DAYS.floor(), True, "days, rounded down"),
        ((DAYS * 24).round(1), True, "hours"),
        ((DAYS / 7).ceil(), False, "weeks, rounded up"),
        ((DAYS / 365.25).cast(pl.Float32), False, "years of 365.25 days"),
        (END.dt.year() - START.dt.year() - BIRTHDAY_TO_COME, False, "years, rounded down"),
        (END - START, True, "microseconds"),
    ],
)
def test_a_duration_must_fit_its_dates(length, timed, unit):
    real, fresh = stays(1, length, timed), stays(2, length, timed)
    (check,) = durations(real, fresh)
    assert check.details["rule"] == f"'length' is the time from 'start' to 'end' in {unit}"
    assert (check.status, check.failed_rows) == ("pass", 0)
    broken = fresh.with_columns(END.reverse())
    (check,) = durations(real, broken)
    assert check.status == "fail"
    assert_declarable(check, real, broken)


@pytest.mark.parametrize(("span", "words"), [("30d", "30 days"), ("1y", "1 year")])
def test_a_constant_span(span, words):
    real = stays(1, 0).with_columns(end=START.dt.offset_by(span))
    broken = real.with_columns(END.dt.offset_by("1d"))
    (check,) = durations(real, broken)
    assert (check.details["rule"], check.failed_rows) == (f"'end' is {words} after 'start'", 1500)
    assert_declarable(check, real, broken)


@pytest.mark.parametrize("length", [DAYS + pl.col("start").dt.day(), pl.lit(0)])
def test_nothing_else_is_taken_for_a_duration(length):
    real = stays(1, length).with_columns(again=START, flag=pl.int_range(1500) % 2)
    assert not durations(real, real)
