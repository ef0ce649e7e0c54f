"""Small inputs whose right value follows from the definition. SDMetrics gets most of them wrong."""

import datetime as dt
import math
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from synthcheck import single_table
from synthcheck.column_pairs import (
    CardinalityBoundaryAdherence,
    ContingencySimilarity,
    CorrelationSimilarity,
    DiscreteKLDivergence,
    InterRowMSAS,
    ReferentialIntegrity,
)
from synthcheck.errors import ConstantInputError, IncomputableMetricError, InputError
from synthcheck.single_column import (
    BoundaryAdherence,
    CategoryAdherence,
    CategoryCoverage,
    CSTest,
    DatetimeFormatAdherence,
    KeyUniqueness,
    KSComplement,
    MissingValueSimilarity,
    RangeCoverage,
    RegexFormatAdherence,
    StatisticSimilarity,
    TVComplement,
)
from synthcheck.warnings import ConstantInputWarning

NAN = math.nan
DAYS = pd.Series(pd.to_datetime(["2020-01-01", "2020-06-01", "2021-01-01"]))


def objects(*cells):
    return pd.Series(cells, dtype=object)


def levels(cells):
    return pd.Series(pd.Categorical(list(cells), categories=list("abc")))


@pytest.mark.parametrize(
    ("metric", "real", "synthetic", "score"),
    [
        (CategoryAdherence, objects("a", None), objects("a", NAN, pd.NA, pd.NaT), 1),
        (CategoryAdherence, objects("a"), objects("a", None, NAN, pd.NA), 0.25),
        (CategoryAdherence, pd.array([1, None], "Int64"), pd.Series([1.0, NAN, 2.0, 1.0]), 0.75),
        (CategoryAdherence, levels("ab"), levels("ac"), 0.5),
        (CategoryAdherence, [1, 2], ["1", "2"], 0),
        (CategoryAdherence, objects(2**53 + 1, None), objects(2**53, None), 0.5),
        (CategoryAdherence, [2**53 + 1, 3], [float(2**53), 3.0], 0.5),
        (CategoryAdherence, np.array([2**64 - 1, 1], np.uint64), np.array([-1, 1]), 0.5),
        (CategoryAdherence, [10**40, 1], [10**40 + 1, 10**40], 0.5),
        (CategoryAdherence, np.float32([0.1, 0.2]), np.float64([0.1, 0.2]), 1),
        (CategoryAdherence, np.float16([0.5, 2]), [0.5, 3], 0.5),
        (CategoryAdherence, [True, False], [1, 0, 2, 1.0], 0.75),
        (CategoryAdherence, [1, "a", dt.date(2020, 1, 1)], [1.0, True, "1", DAYS[0]], 0.75),
        (CategoryAdherence, [0.0], [-0.0], 1),
        (CategoryAdherence, [Decimal("0.10"), Decimal(2)], [0.1, 2], 1),
        (CategoryAdherence, [None, None], ["a", None], 0.5),
        (CategoryAdherence, ["a"], pd.Series([NAN, NAN]), 0),
        (CategoryAdherence, [], ["a"], 0),
        (CategoryAdherence, DAYS.dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo"), DAYS, 1),
        (CategoryAdherence, pl.Series(["a", "b"], dtype=pl.Categorical), pa.array(["b", "c"]), 0.5),
        (CategoryAdherence, pl.Series(["a"], dtype=pl.Enum(["a", "b"])), np.array(["a", "b"]), 0.5),
        (
            CategoryAdherence,
            pa.chunked_array([["a"], [None]]).dictionary_encode(),
            [None, "b"],
            0.5,
        ),
        (CategoryAdherence, pd.cut([1, 5], [0, 2, 6, 9]), pd.cut([1, 8], [0, 2, 6, 9]), 0.5),
        (CategoryAdherence, DAYS.dt.to_period("M"), DAYS.dt.to_period("M") + 5, 1 / 3),
        (CategoryAdherence, pd.to_timedelta([1, 2], "s"), [dt.timedelta(seconds=2), None], 0.5),
        (CategoryAdherence, pd.arrays.SparseArray([0, 0, 1]), [0, 2], 0.5),
        (CategoryAdherence, pd.array(["a", None], "string[python]"), ["a", None, "b", "c"], 0.5),
        (CategoryAdherence, np.ma.array([1, 2], mask=[False, True]), [1, 2, None, None], 0.75),
        (CategoryAdherence, [b"a", b"\xff"], [b"a", b"\xfe"], 0.5),
        (CategoryCoverage, levels("ab"), levels("aa"), 0.5),
        (TVComplement, list("ab"), list("ac"), 0.5),
        (TVComplement, list("ab"), list("cd"), 0),
        (CSTest, [1.0, NAN, NAN], [NAN, 1.0, NAN], 1),
        (KSComplement, DAYS.astype("M8[us]"), DAYS.astype("M8[ns]"), 1),
        (BoundaryAdherence, DAYS.astype("M8[s]"), DAYS.astype("M8[ns]"), 1),
        (BoundaryAdherence, [dt.date(2000, 1, 1), dt.date(9999, 12, 31)], DAYS.astype("M8[ns]"), 1),
        (KSComplement, [1e-16, 2e-16, 3e-16], [7e-16, 8e-16, 9e-16], 0),
        (KSComplement, [0.7 - 0.6], [0.1], 1),
        (KSComplement, [100.1 * 3], [300.3], 1),
        (KSComplement, [1.0000000000001], [1.0], 0),
        (KSComplement, [2**60, 2**60 + 1], [2**60 + 1, 2**60 + 2], 0.5),
        (KSComplement, [1, math.inf], [-math.inf, math.inf], 0.5),
        (KSComplement, np.float32([0.1, 0.2]), [0.1, 0.2], 1),
        (KSComplement, objects(Decimal("1.5"), Decimal(2)), objects(Decimal("1.5"), 2), 1),
        (KSComplement, objects(*DAYS.dt.date), objects(*DAYS.dt.date), 1),
        (KSComplement, objects(1, 2.5), objects(1, 2.5), 1),
        (BoundaryAdherence, [0.1, 0.3], [0.7 - 0.6, 0.1 + 0.2], 1),
        (BoundaryAdherence, [1, 2, NAN], [NAN, NAN], 1),
        (BoundaryAdherence, [1, 2], [1, NAN], 0.5),
        (BoundaryAdherence, [NAN], [1, NAN], 0),
        (BoundaryAdherence, [20, 60], [30, 999, "unknown", 40], 0.5),
        (BoundaryAdherence, [20, 60], ["30", "999", "unknown", "40"], 0.5),
        (BoundaryAdherence, [20, 60], ["30", "40"], 0),
        (BoundaryAdherence, [2**60, 2**60 + 1], [2**60 + 2, 2**60], 0.5),
        (RangeCoverage, [0, 10, math.inf], [0, 5], 0.5),
        (KeyUniqueness, [1], [1, 1, 2, 3], 0.75),
        (KeyUniqueness, [1], [None, None, 2, 3], 0.5),
        (KeyUniqueness, [1], [2**53, 2**53 + 1, None, 1.5], 0.75),
        (ReferentialIntegrity, ([1, 2], [1, NAN]), ([1, 2], [1, 9, NAN, NAN]), 0.5),
        (ReferentialIntegrity, ([1, 2], [1, NAN]), ([1, 2], [NAN, NAN]), 1),
        (ReferentialIntegrity, ([1, 2], [1, 2]), ([1, NAN], [1, NAN]), 0.5),
        (ReferentialIntegrity, (["a"], ["a"]), (objects("a"), pd.array(["a"], "string")), 1),
        (CardinalityBoundaryAdherence, ([1, 2], [1, 2]), ([1, 2, 3, 4], [1, 2, 2, 9]), 0.25),
    ],
)
def test_right_value(metric, real, synthetic, score):
    assert metric.compute(real, synthetic) == pytest.approx(score, abs=1e-12)


cells = st.one_of(
    st.none(),
    st.booleans(),
    st.integers(),
    st.floats(),
    st.text("ab1", max_size=2),
    st.integers(0, 2),
)


@given(st.lists(cells), st.lists(cells, min_size=1), st.sampled_from([1, 2000]))
def test_adherence_is_membership_by_value(real, synthetic, repeats):
    def meaning(cell):
        return None if cell != cell else cell

    valid = set(map(meaning, real))
    wrong = [row for row, cell in enumerate(synthetic * repeats) if meaning(cell) not in valid]
    check = CategoryAdherence.explain(real * repeats, synthetic * repeats)
    assert check.score == pytest.approx(1 - len(wrong) / (len(synthetic) * repeats))
    assert list(check.rows) == wrong
    assert sum(check.values.values()) == check.failed_rows == len(wrong)


@pytest.mark.parametrize("container", [pl.Series, objects, pd.Categorical, "own objects"])
def test_a_value_that_comes_late_in_a_long_real_column_is_valid(container):
    real, synthetic = ["early"] * 200_000 + ["late", None], ["late", "never", None, "early"] * 2000
    if container == "own objects":
        sides = (
            objects(*(cell and (cell + " ")[:-1] for cell in side)) for side in (real, synthetic)
        )
    else:
        sides = (objects(*s) if container is objects else container(s) for s in (real, synthetic))
    assert CategoryAdherence.compute(*sides) == 0.75


def test_composite_foreign_key_with_a_blank_row():
    side = pd.DataFrame({"a": [1], "b": ["x"]}), pd.DataFrame({"a": [1, NAN], "b": ["x", None]})
    assert ReferentialIntegrity.compute(side, side) == 1


def test_missing_is_one_category_in_pairs():
    real = pd.DataFrame({"a": objects("x", None), "b": list("pq")})
    assert ContingencySimilarity.compute(real, real.astype({"a": "string[pyarrow]"})) == 1
    numbers = pd.DataFrame({"a": [1.0, NAN], "b": [NAN, NAN]})
    assert DiscreteKLDivergence.compute(numbers, numbers) == 1


def test_a_real_correlation_of_zero_is_compared():
    real = pd.DataFrame({"x": [1, 2, 3, 4], "y": [1, -1, -1, 1]})
    assert CorrelationSimilarity.compute(real, real.assign(y=real.x)) == pytest.approx(0.5)


def test_correlation_survives_a_large_offset():
    real = pl.DataFrame({"x": [1e12 + k for k in range(50)], "y": [k**2 * 1e-9 for k in range(50)]})
    wanted = np.corrcoef(np.arange(50), np.arange(50) ** 2)[0, 1]
    assert CorrelationSimilarity.compute_breakdown(real, real)["real"] == pytest.approx(wanted)


@pytest.mark.parametrize(
    ("options", "score"),
    [
        ({"range_values": ["a", "c"]}, 0.5),
        ({"range_values": ["a", None]}, 0.5),
        ({"range_is_nullable": True}, 0.75),
        ({"range_values": ["a", None], "range_is_nullable": False}, 0.25),
    ],
)
def test_declared_categories(options, score):
    assert CategoryAdherence.compute(["a", "b"], ["a", "b", "c", None], **options) == score


def test_declared_date_bounds():
    assert BoundaryAdherence.compute(DAYS, DAYS, range_min="2020-02-01") == pytest.approx(2 / 3)
    assert BoundaryAdherence.compute(DAYS, DAYS, range_max=DAYS[1]) == pytest.approx(2 / 3)
    with pytest.raises(InputError, match="not a clear date"):
        BoundaryAdherence.compute(DAYS, DAYS, range_min="02/03/2020")


@pytest.mark.parametrize(
    "format_",
    [
        "%Y-%m-%d",
        "%d/%m/%y",
        "%Y%m%d",
        "%b %d, %Y",
        "%Y-%m-%d %H",
        "%H:%M",
        "%Y-%j",
        "%m/%d/%Y %I:%M %p",
        "%Y-%m-%dT%H:%M:%S.%f%z",
    ],
)
@given(
    st.datetimes(dt.datetime(1900, 1, 1), timezones=st.just(dt.UTC)),
    st.integers(0, 30),
    st.sampled_from(["", "0", "9", "x"]),
)
def test_date_formats_mean_what_they_mean_to_strptime(format_, moment, place, typo):
    text = moment.strftime(format_)
    typed = text[:place] + typo + text[place + 1 :]
    assert DatetimeFormatAdherence.compute([text], [text], format_) == 1
    try:
        valid = bool(dt.datetime.strptime(typed.strip(), format_))
    except ValueError:
        read = pd.to_datetime(typed.strip(), format=format_, errors="coerce", utc=True)
        valid = "%z" in format_ and not pd.isna(read)  # Zones and fractions are pandas'.
    assert DatetimeFormatAdherence.compute([text], [typed], format_) == valid


@pytest.mark.parametrize("repeats", [1, 1000])
@pytest.mark.parametrize(
    ("pattern", "synthetic", "score"),
    [
        (r"\d+", ["12", "١٢", "12\n", None], 0.75),
        (r"a|ab", ["a", "ab", "abc", "b"], 0.5),
        (r"(?!b)(\w)\1", ["aa", "bb", "ab", "éé"], 0.5),
        (r"(?P<kind>[a-c])\d", ["a1", "b1", "a2", "x1"], 0.5),
        (r"\d{2}", [12, 12.0, 1, None], 0.75),
    ],
)
@pytest.mark.filterwarnings("ignore:The real data")
def test_patterns_mean_what_they_mean_to_python(pattern, synthetic, score, repeats):
    cells = synthetic * repeats
    cells = pl.Series(cells) if isinstance(cells[0], str) else cells
    assert RegexFormatAdherence.compute(["a5"], cells, pattern) == score


def test_undefined_scores_are_nan_or_raise_as_in_sdmetrics():
    assert math.isnan(CategoryAdherence.compute(["a"], []))
    assert math.isnan(KSComplement.compute([1.0], [NAN]))
    assert math.isnan(DatetimeFormatAdherence.compute(DAYS, DAYS, "%Y"))
    with pytest.warns(ConstantInputWarning):
        assert list(StatisticSimilarity.compute_breakdown([1, 1], [2])) == ["score"]
    with pytest.raises(IncomputableMetricError):
        CategoryCoverage.compute([None, None], ["a"])
    with pytest.raises(IncomputableMetricError):
        TVComplement.compute(["a"], [None])
    frame = pd.DataFrame({"x": [1, 2], "y": [1, 2]})
    with pytest.raises(ConstantInputError, match="'y'"):
        CorrelationSimilarity.compute(frame, frame.assign(y=1))


def test_an_average_counts_a_broken_column_as_zero():
    real = pd.DataFrame({"x": [1, 2], "y": [1, 2]})
    assert single_table.KSComplement.compute(real, real.assign(y=NAN)) == 0.5
    with pytest.raises(IncomputableMetricError):
        single_table.TVComplement.compute(real, real)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: CategoryAdherence.compute(pd.Series([[1], [2]], name="tags"), [1]), "'tags'"),
        (lambda: CategoryAdherence.compute(3, [1]), "Expected a column"),
        (lambda: CategoryAdherence.compute(pd.DataFrame({"a": [1], "b": [1]}), [1]), "one column"),
        (lambda: KSComplement.compute(pd.Series(["x"], name="plan"), ["y"]), "'plan'"),
        (lambda: StatisticSimilarity.compute([1, 2], [1], statistic="mode"), "statistic"),
        (lambda: RegexFormatAdherence.compute(["a"], ["a"], "("), "not valid"),
        (lambda: DatetimeFormatAdherence.compute(["a"], ["a"], "%Q"), "not valid"),
        (lambda: InterRowMSAS.compute([1, 2, 3], [1, 2, 3]), "tuple"),
        (lambda: InterRowMSAS.compute(([1], [1, 2]), ([1], [1])), "same length"),
        (lambda: CategoryAdherence.normalize(2), "from 0"),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises(InputError, match=message):
        call()


@pytest.mark.parametrize(
    ("metric", "real"), [(MissingValueSimilarity, 0), (StatisticSimilarity, 2)]
)
def test_a_breakdown_keeps_its_keys_without_synthetic_rows(metric, real):
    found = metric.compute_breakdown(pd.Series([1.0, 3.0]), pd.Series([], dtype=float))
    assert found == pytest.approx({"score": NAN, "real": real, "synthetic": NAN}, nan_ok=True)
