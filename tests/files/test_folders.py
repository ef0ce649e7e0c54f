"""Folders and globs: which files are read, and whether they are one table or several."""

import datetime as dt

import pandas as pd
import polars as pl
import pytest
from files.saving import is_perfect, judged, opened, people, rows_of, save, written

from synthcheck.errors import InputError

UUID = "3f2b8c1e-9a4d-4e7b-8c21-5d6f7a8b9c0d"


def placed(frame, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    return save(frame, path)


def numbers(*values):
    return pl.DataFrame({"n": values, "word": [f"w{value}" for value in values]})


@pytest.mark.parametrize(
    ("pattern", "form"),
    [
        ("0a1b2c3d4e5f60718293a4b5c6d7e8f{}.snappy.parquet", ".parquet"),
        ("train-0000{}-of-00002.parquet", ".parquet"),
        ("part-r-0000{}", ".csv"),
        ("run-1700000000-part-r-0000{}", ".jsonl"),
        ("run-DataSink0-1-part-block-0-r-0000{}-snappy.parquet", ".parquet"),
        (f"part-0000{{}}-{UUID}-c000.json", ".jsonl"),
        ("00000{}_0", ".parquet"),
        ("sales_202{}.csv", ".csv"),
        ("data_0_{}_0.snappy.parquet", ".parquet"),
    ],
)
def test_parts_are_one_table(tmp_path, pattern, form):
    for part in (0, 1):
        save(numbers(part, part + 5), tmp_path / f"t{form}").rename(tmp_path / pattern.format(part))
    written(tmp_path / "_SUCCESS", "")
    assert [word for _, word in rows_of(tmp_path)] == ["w0", "w5", "w1", "w6"]


@pytest.mark.parametrize(
    "names",
    [
        ("01_users", "02_orders"),
        ("data1", "data2"),
        ("t1", "t2"),
        (f"{UUID}_staff", f"{UUID}_words"),
    ],
)
def test_numbered_files_with_other_columns_are_tables(tmp_path, names):
    save(people(), tmp_path / f"{names[0]}.csv")
    save(numbers(1, 2), tmp_path / f"{names[1]}.csv")
    assert tuple(opened(tmp_path)[0]) == names


def test_named_files_with_the_same_columns_are_tables(tmp_path):
    for name in ("cats", "dogs"):
        save(numbers(1, 2), tmp_path / f"{name}.csv")
    assert list(opened(tmp_path)[0]) == ["cats", "dogs"]


@pytest.mark.parametrize("pattern", ["part-{}.csv", "202{}.csv"])
def test_a_part_that_lacks_a_column_is_named(tmp_path, pattern):
    save(people(), tmp_path / pattern.format(0))
    save(people().drop("age"), tmp_path / pattern.format(1))
    with pytest.raises(InputError, match=r"1\.csv and .*0\.csv differ in their columns"):
        opened(tmp_path)


def test_json_parts_as_spark_writes_them(tmp_path):
    written(tmp_path / "part-00000.json", "")
    written(tmp_path / "part-00001.json", '{"a":1}\n')
    written(tmp_path / "part-00002.json", '{"a":2,"b":"x"}\n')
    assert rows_of(tmp_path) == [("1", None), ("2", "x")]
    assert opened(tmp_path)[1] == [f"Skipped 1 empty file of {tmp_path}."]


@pytest.mark.parametrize("pattern", ["", "**/*.parquet", "*/*.parquet", "**", "k=*"])
def test_a_glob_reads_what_its_folder_does(tmp_path, pattern):
    out = tmp_path / "seed=1" / "out"
    for folder, value in (("k=1", 1), ("k=2", 2), ("_temporary", 8), ("k=1/.staging", 9)):
        placed(numbers(value), out / folder / "part-0.parquet")
    assert rows_of(out / pattern) == [(1, "w1", 1), (2, "w2", 2)]


@pytest.mark.parametrize(
    ("texts", "values"),
    [
        (("0.5", "1"), [0.5, 1.0]),
        (("1e-05", "2.0"), [1e-5, 2.0]),
        (("False", "True"), [False, True]),
        (("__HIVE_DEFAULT_PARTITION__", "true"), [None, True]),
        (("2024-01-31", "2024-02-01"), [dt.datetime(2024, 1, 31), dt.datetime(2024, 2, 1)]),
        (("2024-01-31 10%3A30%3A00.000000",), [dt.datetime(2024, 1, 31, 10, 30)]),
        (("01234", "5"), ["01234", "5"]),
        (("1.10", "1.2"), ["1.10", "1.2"]),
        (("9" * 20,), ["9" * 20]),
    ],
)
def test_partition_values_are_typed(tmp_path, texts, values):
    for text in texts:
        placed(numbers(1), tmp_path / f"k={text}" / "part-0.parquet")
    assert [repr(row[-1]) for row in rows_of(tmp_path)] == list(map(repr, values))


def test_partitions_by_pandas_equal_their_frame(tmp_path):
    frame = people().with_columns(rate=pl.col("age") % 3 / 2).to_pandas()
    frame.to_parquet(tmp_path / "t", partition_cols=["rate", "active"])
    assert is_perfect(judged(frame, tmp_path / "t"))


MOMENT = dt.datetime(2024, 5, 6, 7)


@pytest.mark.parametrize(
    ("first", "second", "values"),
    [
        (float("nan"), MOMENT, [None, MOMENT]),
        (float("nan"), 2**53 + 1, [None, 2**53 + 1]),
        (True, float("nan"), [True, None]),
        (1, 1.5, [1.0, 1.5]),
        (MOMENT, pd.Timestamp("2024-05-06 09:00", tz="Europe/Paris"), [MOMENT, MOMENT]),
    ],
)
def test_parts_with_other_dtypes(tmp_path, first, second, values):
    for part, value in enumerate((first, second)):
        pd.DataFrame({"x": [value]}).to_parquet(tmp_path / f"part-{part}.parquet")
    assert [repr(value) for (value,) in rows_of(tmp_path)] == list(map(repr, values))


def test_numbers_in_one_part_and_dates_in_another(tmp_path):
    for part, value in enumerate((1.5, MOMENT)):
        save(pl.DataFrame({"x": [value]}), tmp_path / f"part-{part}.parquet")
    with pytest.raises(InputError, match=r"'x' is Float64 in .*0\.parquet and Datetime in"):
        opened(tmp_path)
