"""Cells that a reader would lose or garble are read, or refused with their cause."""

import datetime as dt
from zipfile import ZipFile

import numpy as np
import pandas as pd
import polars as pl
import pytest
import xlsxwriter
from files.saving import PACKERS, is_perfect, judged, read, said, written

from synthcheck.errors import InputError


@pytest.mark.parametrize("name", ["t.csv", "t.csv.gz"])
@pytest.mark.parametrize("before", [0, 3000])
@pytest.mark.parametrize("cell", [r'"say \"hi\", ok"', r'"5\""', r'"a \", b"', r'"\"x\""'])
def test_quotes_escaped_as_spark_does(tmp_path, name, before, cell):
    text = "n,note\n" + "1,plain\n" * before + f"2,{cell}\n3,last\n"
    pack = PACKERS[".gz"] if name.endswith(".gz") else bytes
    with pytest.raises(InputError, match=f"Line {before + 2:,} .* a quote with a backslash"):
        read(written(tmp_path / name, pack(text.encode())))


def test_backslashes_in_standard_csv_are_text(tmp_path):
    frame = pl.DataFrame({"a": ["C:\\x, y\\", '{"k": "\\"v\\""}'], "b": ["u", "v"]})
    frame.write_csv(tmp_path / "t.csv")
    assert read(tmp_path / "t.csv")[1] == frame.rows()


def test_merged_cells(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
        book.add_worksheet("empty").merge_range("C7:C9", "")
        sheet = book.add_worksheet("a & b")
        sheet.merge_range("B3:D3", "Report")
        sheet.write_row("B5", ["region", "n", "town"])
        sheet.merge_range("B6:B8", "north")
        sheet.write_column("C6", [1, 2, 3, 4])
        sheet.write_column("D6", list("abcd"))
    _, rows, notes = read(tmp_path / "t.xlsx")
    assert rows == [("north", "1", "a"), ("north", "2", "b"), ("north", "3", "c"), (None, "4", "d")]
    assert "Repeated 1 merged cell" in " ".join(notes)


def test_errors_of_newer_excel(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "old.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column("A1", ["x", 1.5])
        sheet.write_formula("A3", "=B1:B2", None, "#NULL!")
        sheet.write_formula("A4", "=1/0", None, "#DIV/0!")
    with ZipFile(tmp_path / "old.xlsx") as old, ZipFile(tmp_path / "t.xlsx", "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b"#NULL!", b"#SPILL!"))
    assert read(tmp_path / "t.xlsx")[1] == [("1.5",), ("#SPILL!",), ("#DIV/0!",)]


@pytest.mark.parametrize("date_1904", [False, True])
def test_times_durations_and_dates_in_either_calendar(tmp_path, date_1904):
    frame = pl.DataFrame(
        {
            "at": [dt.time(3, 4), dt.time(18), None],
            "took": [dt.timedelta(hours=6), None, dt.timedelta(days=70, minutes=5)],
            "day": [dt.date(1904, 1, 5), dt.date(2020, 1, 2), dt.date(2021, 1, 2)],
        }
    )
    with xlsxwriter.Workbook(tmp_path / "t.xlsx", {"date_1904": date_1904}) as book:
        sheet = book.add_worksheet()
        sheet.write_row("B3", frame.columns)
        for column, cells, form in zip(
            "BCD", frame, ("hh:mm", "[h]:mm", "yyyy-mm-dd"), strict=True
        ):
            if cells.dtype == pl.Duration:
                cells = cells.dt.total_seconds() / 86_400
            sheet.write_column(f"{column}4", cells, book.add_format({"num_format": form}))
    assert read(tmp_path / "t.xlsx")[1][0] == (
        "03:04:00",
        "0 days 06:00:00",
        dt.datetime(1904, 1, 5),
    )
    assert is_perfect(judged(frame, tmp_path / "t.xlsx"))


@pytest.mark.parametrize("unit", ["D", "h", "ms"])
def test_durations_against_their_csv_copy(tmp_path, unit):
    frame = pd.DataFrame({"took": pd.to_timedelta(np.arange(-20, 60) * 7, unit), "k": "a"})
    frame.to_csv(tmp_path / "t.csv", index=False)
    assert is_perfect(judged(frame, tmp_path / "t.csv"))


WORDS = pd.DataFrame({"word": ["a", "b"] * 100, "day": np.arange(200).astype("M8[D]")})


@pytest.mark.parametrize("row", [0, 5])
def test_one_list_among_text(row):
    frame = WORDS.copy()
    frame["word"] = [["x"] if at == row else word for at, word in enumerate(frame["word"])]
    with pytest.raises(InputError, match="Column 'word' of the real data has lists or records"):
        judged(frame, WORDS)


def test_one_text_among_lists():
    frame = WORDS.assign(word=[""] + [["x"]] * 199)
    assert "nested or binary: 'word'" in said(judged(frame, frame))


@pytest.mark.parametrize("dtype", ["M8[s]", object])
def test_a_date_in_the_year_20000(dtype):
    days = WORDS["day"].to_numpy("M8[s]", copy=True)
    days[3] = np.datetime64("20000-01-01")
    frame = WORDS.assign(day=pd.Series(days).astype(dtype))
    with pytest.raises(InputError, match=r"'day' of the synthetic data has a date outside"):
        judged(WORDS, frame)


@pytest.mark.parametrize("step", [pl.col("word").cast(pl.Int64), pl.col("absent")])
def test_a_lazy_frame_that_fails_is_not_called_corrupt(step):
    with pytest.raises(InputError, match=r"lazy frame for the synthetic data failed .* collect"):
        judged(WORDS, pl.LazyFrame({"word": ["a"]}).select(step))
