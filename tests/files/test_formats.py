"""The same table gives the same result in any format."""

import datetime as dt
import json
import os
import threading

import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter
from files.saving import (
    FORMATS,
    is_perfect,
    judged,
    people,
    read,
    said,
    save,
    save_sheets,
    written,
)
from hypothesis import given, settings
from hypothesis import strategies as st
from support import check_of, process

from synthcheck.errors import InputError


@pytest.mark.parametrize("suffix", FORMATS)
def test_any_format_on_either_side(tmp_path, suffix):
    for decoy in ("p 1", "p [1] é 表"):
        (tmp_path / decoy).mkdir()
    other = people(50).with_columns(pl.col("age") + 3)
    real, synthetic = (
        save(frame, tmp_path / "p [1] é 表" / f"{name} [1]*{suffix}")
        for name, frame in (("r", people()), ("s", other))
    )
    expected = [(c.metric, c.columns, c.status, c.score) for c in judged(people(), other).checks]
    for pair in ((real, other), (people(), synthetic), (real, synthetic)):
        assert [(c.metric, c.columns, c.status, c.score) for c in judged(*pair).checks] == expected


WORDS = st.text("aB ,;|\t\n\"'é表#=\\", max_size=6).map(lambda text: f"x{text}y")
ROWS = st.tuples(
    st.integers(-(10**15), 10**15),
    st.none() | st.floats(-1e20, 1e20).map(lambda x: float(f"{x:.15g}") * (abs(x) > 1e-300)),
    st.none() | WORDS,
    st.none() | st.booleans(),
    st.none()
    | st.integers(0, 4 * 10**9).map(lambda s: dt.datetime(1950, 1, 1) + dt.timedelta(0, s)),
)
KINDS = {
    "whole": (pl.Int64, "numerical"),
    "fraction": (pl.Float64, "numerical"),
    "word": (pl.String, "categorical"),
    "flag": (pl.Boolean, "boolean"),
    "moment": (pl.Datetime, "datetime"),
}


@pytest.mark.parametrize("suffix", FORMATS)
@settings(max_examples=5)
@given(rows=st.lists(ROWS, min_size=1, max_size=8))
def test_round_trip(tmp_path_factory, suffix, rows):
    frame = pl.DataFrame(rows, {name: kind[0] for name, kind in KINDS.items()}, orient="row")
    path = save(frame, tmp_path_factory.mktemp("trip") / f"t{suffix}")
    metadata = {"columns": {name: {"sdtype": kind[1]} for name, kind in KINDS.items()}}
    assert is_perfect(judged(frame, path, metadata))


@pytest.mark.parametrize("suffix", [".csv", ".jsonl", ".parquet", ".arrow", ".xlsx"])
def test_names_are_data(tmp_path, suffix):
    names = ["", "*", "^a.*$", "0", "2024", "a.b", 'say "hi"', "A", "a", "len", "value", "literal"]
    frame = pl.DataFrame({n: [f"v{i}{j % 2}" for j in range(12)] for i, n in enumerate(names)})
    path = save(frame, tmp_path / f"t{suffix}")
    assert read(path)[:2] == (names, frame.rows())
    assert is_perfect(judged(path, frame))


def test_repeated_names(tmp_path):
    table = pa.table([[1, 2], ["x", "y"]], names=["a", "a"])
    pq.write_table(table, tmp_path / "t.parquet")
    with pa.ipc.new_file(tmp_path / "t.arrow", table.schema) as writer:
        writer.write_table(table)
    text = written(tmp_path / "t.csv", "a,a\n1,x\n2,y\n")
    for name in ("t.parquet", "t.arrow"):
        assert read(tmp_path / name)[:2] == (["a", "a"], [(1, "x"), (2, "y")])
        assert is_perfect(judged(text, tmp_path / name))


def test_what_pandas_adds_is_no_difference(tmp_path):
    frame = people().to_pandas()
    frame.set_axis([7 * i % 61 for i in range(60)]).to_parquet(tmp_path / "t.parquet")
    assert is_perfect(judged(tmp_path / "t.parquet", frame))
    frame.to_csv(tmp_path / "t.csv")
    assert is_perfect(judged(tmp_path / "t.csv", pd.read_csv(tmp_path / "t.csv")))


@pytest.mark.parametrize("suffix", [".jsonl", ".parquet"])
def test_nested_columns_are_skipped(tmp_path, suffix):
    path = save(people().with_columns(tags=pl.concat_list("age")), tmp_path / f"t{suffix}")
    result = judged(path, path)
    assert is_perfect(result)
    assert "nested or binary: 'tags'" in said(result)


def test_json_lines_as_python_writes_them(tmp_path):
    records = [{"a": 1}, {"a": float("nan"), "b": True}, {"b": "x", "a": float("inf")}, {"a": 2.5}]
    path = written(tmp_path / "t.jsonl", "\n\n".join(map(json.dumps, records)))
    rows = [("1", None), (None, "true"), ("inf", "x"), ("2.5", None)]
    assert read(path)[:2] == (["a", "b"], rows)
    assert read(written(path, '\ufeff{"a": 1}\r\n{"a": "x"}\r\n'))[1] == [("1",), ("x",)]


def test_json_key_that_appears_late(tmp_path):
    path = written(tmp_path / "t.jsonl", '{"a": 1}\n' * 5000 + '{"a": 1.5, "b": "x"}\n')
    names, rows, _ = read(path)
    assert (names, rows[-1]) == (["a", "b"], ("1.5", "x"))


def test_sheet_cells_lose_nothing(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column(2, 1, ["x", 0.123456789012345, 1e-12, "007", "NA"])
        sheet.write_formula(7, 1, "=1/0", None, "#DIV/0!")
        sheet.write_datetime(8, 1, dt.time(3, 4), book.add_format({"num_format": "hh:mm"}))
    cells = [cell for (cell,) in read(tmp_path / "t.xlsx")[1]]
    assert cells == ["0.123456789012345", "1e-12", "007", "NA", "#DIV/0!", "03:04:00"]


def test_date_cells_need_no_format(tmp_path):
    path = save(people(), tmp_path / "t.xlsx")
    metadata = {"columns": {"joined": {"sdtype": "datetime", "datetime_format": "%d/%m/%Y"}}}
    assert is_perfect(judged(path, path, metadata))


def test_sheet_with_title_gaps_totals_and_notes(tmp_path):
    frame = people()
    rows = [["Report"], [], frame.columns, *frame.rows()[:5], [], *frame.rows()[5:]]
    rows.append(["Total", None, None, frame["age"].sum()])
    result = judged(frame, save_sheets(tmp_path / "t.xlsx", notes=[["Read me"]], data=rows))
    assert is_perfect(result)
    for told in ("1 row above", "1 empty row", "totals", "'data', the largest of 2 sheets"):
        assert told in said(result)


def test_int96_dates_past_the_nanosecond_range(tmp_path):
    moments = [dt.datetime(9999, 12, 31), dt.datetime(1500, 1, 2, 3), None]
    path = tmp_path / "t.parquet"
    pq.write_table(pa.table({"at": moments}), path, use_deprecated_int96_timestamps=True)
    assert read(path)[1] == [(moment,) for moment in moments]


@pytest.mark.parametrize("dtype", [pl.Date, pl.Datetime("ms")])
def test_dates_past_the_calendar_are_refused(tmp_path, dtype):
    far = 2**31 - 1 if dtype == pl.Date else 2**60
    path = save(pl.DataFrame({"due": pl.Series([0, far]).cast(dtype)}), tmp_path / "t.parquet")
    with pytest.raises(InputError, match=r"Column 'due' .* outside the years"):
        read(path)


def test_each_part_is_verified(tmp_path):
    written(tmp_path / "part-0.csv", "a,b\n1,x\n\n2,y\n")
    written(tmp_path / "part-1.csv", "b;a\nz;3\n\n")
    result = judged(tmp_path, pl.DataFrame({"a": [1, 2, 3], "b": list("xyz")}))
    assert is_perfect(result)
    assert check_of(result, "TVComplement", "b").score == 1


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="no named pipes")
def test_pipe(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=written, args=(pipe, "a,b\n1,x\n"), daemon=True).start()
    assert read(pipe)[:2] == (["a", "b"], [("1", "x")])


@pytest.mark.parametrize("suffix", [".csv", ".jsonl"])
def test_streamed_file_is_read_like_a_loaded_one(tmp_path, suffix):
    late = [str(i) if i != 2500 else "0,5" for i in range(3000)]
    days = [f"{13 if i == 2600 else i % 12 + 1}/2/2024" for i in range(3000)]
    path = save(pl.DataFrame({"n": late, "day": days}), tmp_path / f"t{suffix}")
    written(path, path.read_bytes() + b"\n")
    typed = pl.DataFrame(
        {
            "n": [float(text.replace(",", ".")) for text in late],
            "day": [dt.datetime.strptime(text, "%d/%m/%Y") for text in days],
        }
    )
    assert is_perfect(judged(path, typed, memory="64KB"))


def test_other_scripts_in_a_path_under_an_ascii_locale(tmp_path):
    paths = (save(people(), tmp_path / name) for name in ("é.csv.gz", "表.parquet"))
    locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    run = process("evaluate", *paths, "--only", "validity", env=locale)
    assert (run.status, run.err) == (0, "")
