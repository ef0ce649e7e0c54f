"""Numbers, dates, markers and codes in text files."""

import datetime as dt

import pandas as pd
import polars as pl
import pytest
from files.saving import is_perfect, judged, one_column, said, save, typed_as, written
from hypothesis import given
from hypothesis import strategies as st
from support import check_of

import synthcheck
from synthcheck.columns import dates
from synthcheck.errors import InputError


def frame_of(values):
    return pl.DataFrame({"k": "a", "x": values})


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["12.0", " 7 ", "+3", "1e2", "NA"], [12, 7, 3, 100, None]),
        (["1,234.5", "-12", "1,000,000", "1,23,456"], [1234.5, -12, 1e6, 123456]),
        (["1.234,5", "0,25", "-3", "1,5E3"], [1234.5, 0.25, -3, 1500]),
        (["1\u00a0234,5", "2 000", "−1,5"], [1234.5, 2000, -1.5]),
        (["(1,234.5)", "2.5-", "3"], [-1234.5, -2.5, 3]),
        (["1'234.50", "１２．５"], [1234.5, 12.5]),
        (["1,200", "987", "3,456"], [1200, 987, 3456]),
        (["1.234.567", "1.200"], [1234567, 1200]),
        (["1.234", "2.500", "0"], [1.234, 2.5, 0]),
    ],
)
def test_number_spellings(tmp_path, cells, values):
    path, frame = one_column(tmp_path, "t", cells), frame_of(pl.Series(values, dtype=pl.Float64))
    assert is_perfect(judged(path, frame, typed_as("numerical")))
    assert is_perfect(judged(frame, path, typed_as("numerical")))


@pytest.mark.parametrize("cells", [["1,234", "2,345"], ["1.200", "987"]])
def test_ambiguous_numbers(tmp_path, cells):
    path = one_column(tmp_path, "t", cells)
    with pytest.raises(InputError, match=r"column 'x'.*decimals or thousands"):
        judged(path, path, typed_as("numerical"))
    assert is_perfect(judged(path, path, typed_as("categorical")))


MOMENTS = [dt.datetime(2024, 1, 31, 15, 4), dt.datetime(1999, 2, 3), dt.datetime(2001, 12, 1, 9)]


@pytest.mark.parametrize(
    "format_",
    [
        *(f"{day} %H:%M" for day in ("%d/%m/%Y", "%m/%d/%Y", "%m/%d/%y", "%d.%m.%Y", "%Y/%m/%d")),
        *("%d %b %Y %H:%M:%S", "%B %d, %Y %I:%M %p", "%d-%b-%y %H:%M", "%Y-%m-%dT%H:%M:%S.%fZ"),
        *(f"%Y-%m-%d %H:%M:%S{zone}" for zone in ("+00", " UTC", " +0000", ".%f+00")),
    ],
)
def test_date_spellings(tmp_path, format_):
    path = one_column(tmp_path, "t", [moment.strftime(format_) for moment in MOMENTS])
    assert is_perfect(judged(path, frame_of(MOMENTS)))


@given(
    format_=st.sampled_from(["%Y-%m-%d", "%d/%m/%y", "%m/%d/%Y %I:%M %p", "%d %b %Y %H:%M:%S.%f"]),
    moment=st.datetimes(dt.datetime(1000, 1, 1)),
    place=st.integers(0, 30),
    digit=st.sampled_from("0139"),
)
def test_declared_formats_mean_what_they_mean_to_strptime(format_, moment, place, digit):
    text = moment.strftime(format_)
    text = text[:place] + digit + text[place + 1 :] if text[place : place + 1].isdigit() else text
    try:
        expected = dt.datetime.strptime(text, format_)
    except ValueError:
        read = pd.to_datetime(text, format=format_, errors="coerce") if "%f" in format_ else pd.NaT
        expected = None if pd.isna(read) else read
    assert dates.declared(format_).parse(pl.Series([text])).item() == expected


@given(st.lists(st.tuples(st.datetimes(dt.datetime(1000, 1, 1)), st.sampled_from([1, 3, 6, 9]))))
def test_fractions_of_a_second_of_any_lengths(cells):
    texts = [f"{moment:%Y-%m-%d %H:%M:%S.%f}789"[: 20 + digits] for moment, digits in cells]
    read = dates.ISO.parse(pl.Series(texts, dtype=pl.String))
    assert read.to_list() == list(map(dt.datetime.fromisoformat, texts))


def test_day_or_month_first(tmp_path):
    unclear = ["01/02/2024", "03/04/2024"] * 2000
    path = one_column(tmp_path, "t", unclear)
    with pytest.raises(InputError, match=r"column 'x'.*day-first or month-first.*datetime_format"):
        judged(path, path)
    days = [dt.date(2024, 2, 1), dt.date(2024, 4, 3)] * 2000
    assert is_perfect(
        judged(path, frame_of(days), typed_as("datetime", datetime_format="%d/%m/%Y"))
    )
    unclear[1234], days[1234] = "13/01/2024", dt.date(2024, 1, 13)
    assert is_perfect(judged(one_column(tmp_path, "t", unclear), frame_of(days)))


@pytest.mark.parametrize(("cell", "value"), [("0.5", 0.5), ("0,5", 0.5), ("2,000,000", 2e6)])
def test_one_late_row_changes_the_spelling(tmp_path, cell, value):
    cells, values = list(range(5000)), list(map(float, range(5000)))
    cells[4501], values[4501] = cell, value
    assert is_perfect(judged(one_column(tmp_path, "t", cells), frame_of(values)))


@pytest.mark.parametrize("stray", ["about 12", "#DIV/0!"])
def test_stray_real_cell_is_named_and_not_shown(tmp_path, stray):
    path = one_column(tmp_path, "t", [*range(30), stray, *range(30)])
    result = judged(path, frame_of([*range(30)] * 2))
    assert check_of(result, "KSComplement", "x").score == 1
    assert "row 31" in said(result)
    assert stray not in result.to_json()


def test_few_numbers_among_words_still_count(tmp_path):
    cells = ["no"] * 1000
    cells[7] = 5
    result = judged(frame_of([*range(30)]), one_column(tmp_path, "s", cells))
    assert check_of(result, "BoundaryAdherence", "x").failed_rows == 999


@pytest.mark.parametrize(
    ("real", "cell", "cause"),
    [
        ([1.5, 2.5], "$2.00", "currency sign"),
        ([1.5, 2.5], "2%", "percentages"),
        ([1.5, 2.5], "inf", "infinite"),
        (MOMENTS, "43842", "serial day numbers"),
        (MOMENTS, "1700000000000", "since 1970"),
        (MOMENTS, "2001-02-30", "do not exist"),
    ],
)
def test_cause_of_invalid_cells(tmp_path, real, cell, cause):
    assert cause in said(judged(frame_of(real), one_column(tmp_path, "s", [cell])))


def adherence(tmp_path, real, synthetic, sdtype="categorical", **options):
    paths = one_column(tmp_path, "r", real), one_column(tmp_path, "s", synthetic)
    return check_of(judged(*paths, typed_as(sdtype), **options), "CategoryAdherence", "x").score


@pytest.mark.parametrize(
    ("real", "synthetic", "score"),
    [
        (["007", "12"], ["7", "12"], 0.5),
        (["1", "2"], ["1.0", " 2"], 1),
        (["1.1", "1.10"], ["1.100", "1.10"], 0.5),
        ([2**70, 1], [2**70 + 1, 1], 0.5),
        (["true", "false"], ["TRUE", "0"], 1),
        (["Male", "é"], ["male", "e\u0301"], 0.5),
        (["a", "NA"], ["a", ""], 1),
        (["a", "None", ""], ["None", "NULL", ""], 2 / 3),
        (["a", "None"], ["None", ""], 0.5),
        (["1", "NULL"], ["1", "n/a"], 1),
    ],
)
def test_categories_in_text_files(tmp_path, real, synthetic, score):
    assert adherence(tmp_path, real, synthetic) == pytest.approx(score)


def test_boolean_words_need_the_sdtype(tmp_path):
    assert adherence(tmp_path, ["t", "f"], ["True", "no"], "boolean") == 1
    assert adherence(tmp_path, ["t", "f"], ["True", "no"]) == 0


def test_long_whole_numbers_match_a_typed_side(tmp_path):
    values = [2**63 + 1, 2**63 + 2, 10**18 + 1]
    path, frame = one_column(tmp_path, "t", values), frame_of(pl.Series(values, dtype=pl.UInt64))
    assert is_perfect(judged(path, frame, typed_as("categorical")))


@pytest.mark.parametrize("sdtype", ["numerical", "categorical"])
def test_own_marker_in_any_format(tmp_path, sdtype):
    real = one_column(tmp_path, "r", [1, 2, "-999.0", "?"])
    synthetic = save(frame_of([1, 2, -999, None]), tmp_path / "s.parquet")
    assert is_perfect(judged(real, synthetic, typed_as(sdtype), missing=["-999", "?"]))


def test_mistyped_real_category_is_named_and_not_shown(tmp_path):
    real = one_column(tmp_path, "r", ["basic"] * 9 + ["BASIC"])
    result = judged(real, one_column(tmp_path, "s", ["basic"] * 10))
    assert "other letter case" in said(result)
    assert "first at row 10" in said(result)
    assert "BASIC" not in result.to_json()


def test_marker_is_a_foreign_key_only_if_a_parent_has_it(tmp_path):
    written(tmp_path / "lands.csv", "land_id,n\nNA,1\nZA,2\n")
    written(tmp_path / "towns.csv", "land_id,m\nNA,1\nZA,2\nNULL,3\nNA,4\n")
    assert len(synthcheck.infer_metadata(tmp_path)["relationships"]) == 1
    assert is_perfect(judged(tmp_path, tmp_path))


def test_open_ended_category_is_pointed_out():
    real, fresh = (["common"] * 200 + [f"{side}{i}" for i in range(20)] for side in ("r", "new"))
    result = judged(frame_of(real), frame_of(fresh))
    assert not result.findings
    assert any("many one-off values" in check.message for check in result.checks)
    assert "free text" not in said(judged(frame_of(real), frame_of(["invented"] * 200)))


@pytest.mark.parametrize(
    ("codes", "typed", "invalid"),
    [
        (["1", "2", "A"], [1, 2], 0),
        (["1", "2", "A"], [1.0, 3.0], 1),
        (["007", "12", "A"], [7, 12], 1),
        (["007", "010"], [7, 10], 2),
        (["True", "False", "maybe"], [True, False], 0),
    ],
)
def test_codes_in_a_text_file_against_a_typed_table(tmp_path, codes, typed, invalid):
    real = written(tmp_path / "real.csv", "\n".join(["code", *codes * 10]))
    result = synthcheck.evaluate(real, pl.DataFrame({"code": typed}), only="validity")
    assert check_of(result, "CategoryAdherence", "code").failed_rows == invalid
