"""Arrow's less usual types mean the same in memory and in files."""

import datetime as dt
import uuid
from decimal import Decimal

import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest
from files.saving import is_perfect, judged, opened, people, said, save, written

from synthcheck.errors import InputError
from synthcheck.single_column import TVComplement

ID = uuid.UUID("3f2b8c1e-9a4d-4e7b-8c21-5d6f7a8b9c0d")
MOMENT = dt.datetime(2024, 3, 1)
CASES = {
    "zone": (pa.array([MOMENT, None], pa.timestamp("us", "+05:30")), MOMENT),
    "period": (pa.array(pd.PeriodIndex(["2024-03", None], freq="M").array), MOMENT),
    "band": (pa.array(pd.array([pd.Interval(0.5, 2), None])), "(0.5, 2.0]"),
    "json": (pa.array(['{"a":1}', None], pa.json_()), '{"a":1}'),
    "bool8": (pa.ExtensionArray.from_storage(pa.bool8(), pa.array([2, None], pa.int8())), True),
    "uuid": (pa.array([ID.bytes, None], pa.uuid()), str(ID)),
    "wide fraction": (pa.array([Decimal("0.1"), None], pa.decimal256(50, 2)), 0.1),
    "wide whole": (pa.array([Decimal(2**70 + 1), None], pa.decimal256(50, 0)), 2**70 + 1),
    "runs": (pc.run_end_encode(pa.array(["a", None])), "a"),
}


def saved(table, path):
    if path.suffix == ".parquet":
        pq.write_table(table, path)
    else:
        with pa.ipc.new_file(path, table.schema) as writer:
            writer.write_table(table)
    return path


@pytest.mark.parametrize("case", CASES)
def test_read_by_meaning(tmp_path, case):
    cells, value = CASES[case]
    assert TVComplement.compute(cells, [value]) == 1
    for name in ("t.arrow",) if case == "runs" else ("t.arrow", "t.parquet"):
        path = saved(pa.table({"x": cells}), tmp_path / name)
        assert opened(path)[0]["t"].rows() == [(value,), (None,)]


def test_extension_type_in_a_polars_frame():
    assert TVComplement.compute(pl.DataFrame(pa.table({"x": CASES["period"][0]})), [MOMENT]) == 1


def test_calendar_intervals_are_skipped_with_a_note(tmp_path):
    duckdb = pytest.importorskip("duckdb", reason="needs the extra sql")
    rows = duckdb.sql("select range % 3 as n, to_months(range::int) as span from range(40)")
    rows.write_parquet(str(tmp_path / "t.parquet"))
    table = pa.table(rows)
    for given in (tmp_path / "t.parquet", saved(table, tmp_path / "t.arrow"), table):
        result = judged(given, given)
        assert is_perfect(result)
        assert "nested or binary: 'span'" in said(result)


@pytest.mark.parametrize("encoding", ["DELTA_BYTE_ARRAY", "DELTA_LENGTH_BYTE_ARRAY"])
def test_delta_encoded_text(tmp_path, encoding):
    table = pa.table({"x": ["a"] * 60_000 + ["b"] * 60_000})
    pq.write_table(table, tmp_path / "t.parquet", use_dictionary=False, column_encoding=encoding)
    assert TVComplement.compute(tmp_path / "t.parquet", ["a", "b"]) == 1


@pytest.mark.parametrize(
    ("name", "start", "cause"),
    [
        ("t.parquet", b"version https://git-lfs.github.com/spec/v1\n", "a Git LFS pointer"),
        ("t.csv", b"<!DOCTYPE html>\n<html>", "a web page"),
        ("t.csv", b"\x1f\x8b\x08\0", "compressed with gzip"),
        ("t.xlsx", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "an old .* or password-protected"),
        ("t.feather", b"FEA1\0\0\0\0", "a Feather file of version 1"),
        ("t.orc", b"ORC\x11\0", "an ORC file"),
    ],
)
def test_a_whole_file_of_another_kind_is_not_called_corrupt(tmp_path, name, start, cause):
    with pytest.raises(InputError, match=f"{name}: it is {cause}"):
        opened(written(tmp_path / name, start))


def test_a_file_with_the_wrong_extension(tmp_path):
    path = save(people(), tmp_path / "t.arrow").rename(tmp_path / "t.parquet")
    with pytest.raises(InputError, match=r"it is an Arrow file\. Give it the extension"):
        opened(path)
