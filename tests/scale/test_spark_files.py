"""With `spark=`, files give the values and the notes that they give on one machine."""

import datetime as dt
import uuid
from functools import partial

import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from tables import assert_same_result

import synthcheck
from synthcheck.errors import InputError

pytestmark = [pytest.mark.xdist_group("spark"), pytest.mark.filterwarnings("ignore::UserWarning")]

ROWS = 40
NUMBERS = pl.DataFrame({"x": range(ROWS)})
WORDS = "word,x\n" + "".join(f"{'ab'[x % 2]},{x}\n" for x in range(ROWS))


@pytest.fixture
def judged(spark):
    return partial(synthcheck.evaluate, only="validity", spark=spark.sparkContext.master)


def assert_read_as_locally(judged, files, expected):
    """Judge the files by the rows that they hold, so that any other value is a finding."""
    found = judged(expected, files)
    wanted = synthcheck.evaluate(expected, files, only="validity")
    assert_same_result(found, wanted, rows=False)
    assert found.notes == wanted.notes
    assert found.scores["validity"] == 1
    assert found.tables == wanted.tables
    return found


def test_partitions_keep_their_text(judged, tmp_path):
    expected, files = {}, {}
    for suffix in ("csv", "parquet"):
        files[suffix], parts = tmp_path / f"{suffix} [1]", []
        for code, release, flag in [("01234", "1.10", True), ("00501", "1.1", False)]:
            folder = files[suffix] / f"zip={code}/release={release}/flag={str(flag).lower()}"
            folder.mkdir(parents=True)
            getattr(NUMBERS, f"write_{suffix}")(folder / f"part-0.{suffix}")
            parts.append(NUMBERS.with_columns(zip=pl.lit(code), release=pl.lit(release), flag=flag))
        expected[suffix] = pl.concat(parts)
    assert_read_as_locally(judged, files, expected)


def test_text_files(judged, tmp_path, monkeypatch):
    words = pl.read_csv(WORDS.encode())
    texts = {
        "_a.csv": (WORDS, words),
        "run 12:30.csv": (f"A title\n\n{WORDS}Total,780\n", words),
        "blank.csv": ("word\n" + "a\n\nb\n" * 20, pl.DataFrame({"word": ["a", None, "b"] * 20})),
        "crlf.csv": (
            WORDS.replace("\n", "\r\n").replace("a,", '"a\r\n""c""",'),
            words.with_columns(pl.col("word").replace("a", 'a\r\n"c"')),
        ),
        "lines.jsonl": (words.write_ndjson(), words),
    }
    monkeypatch.chdir(tmp_path)
    for name, (text, _) in texts.items():
        (tmp_path / name).write_bytes(text.encode())
    expected = {name: rows for name, (_, rows) in texts.items()}
    found = assert_read_as_locally(judged, {name: name for name in texts}, expected)
    assert any("totals" in note for note in found.notes)


def test_parquet_types_that_spark_lacks(judged, tmp_path):
    moments = [dt.datetime(2020, 1, 1) + dt.timedelta(hours=x) for x in range(ROWS)]
    tables = {
        "scanned": {
            "wait": pa.array(range(ROWS), pa.duration("s")),
            "a.`b`": pa.array(moments, pa.timestamp("ns")),
            "half": pa.array(range(ROWS)).cast(pa.float32()).cast(pa.float16()),
        },
        "converted": {
            "id": pa.array([uuid.UUID(int=x * 7919).bytes for x in range(ROWS)], pa.uuid()),
            "month": pa.array(pd.period_range("2020-01", periods=ROWS, freq="M").array),
            "zoned": pa.array(moments, pa.timestamp("us", "+05:30")),
            "list": pa.array([[x] for x in range(ROWS)]),
        },
    }
    expected = {name: pa.table(columns) for name, columns in tables.items()}
    files = {name: tmp_path / f"{name}.parquet" for name in tables}
    for name, path in files.items():
        pq.write_table(expected[name], path)
    assert_read_as_locally(judged, files, expected)


def test_large_parquet_is_split_among_tasks(judged, tmp_path):
    rows = pl.select(x=pl.int_range(1_100_001) % 1000).with_columns(
        word=pl.format("w{}", pl.col("x") % 3)
    )
    rows.write_parquet(path := tmp_path / "large.parquet")
    assert_read_as_locally(judged, {"large": path}, {"large": rows.head(2000)})


def test_an_executors_error_names_the_line(judged, tmp_path):
    (path := tmp_path / "late.csv").write_text(WORDS + "a,1\n" * 3000 + "a,1,2\n")
    with pytest.raises(InputError, match=r"^Line 3,042 of .*late\.csv has 3 cells"):
        judged(pl.read_csv(WORDS.encode()), path)


def test_delta_is_refused_by_name(judged, tmp_path):
    pytest.importorskip("deltalake", reason="needs the extra sql")
    NUMBERS.write_delta(tmp_path / "lake")
    with pytest.raises(InputError, match=r"Delta table.*pass the frame"):
        judged(NUMBERS, tmp_path / "lake")
