"""Files that are broken or too large are refused by name, and leave nothing behind."""

import gzip
import sys

import polars as pl
import pytest
import xlsxwriter
from files.saving import FORMATS, judged, people, save, written
from support import process

from synthcheck.errors import InputError
from synthcheck.metadata import limits
from synthcheck.single_column import RegexFormatAdherence


@pytest.mark.parametrize("suffix", FORMATS)
@pytest.mark.parametrize("damage", ["cut", "empty", "other"])
def test_damaged_file_is_named(tmp_path, suffix, damage):
    path = save(people(), tmp_path / f"broken{suffix}")
    kept = {"cut": path.read_bytes()[:-20], "empty": b"", "other": bytes(range(255, 0, -1)) * 9}
    with pytest.raises(InputError, match=f"broken{suffix}"):
        judged(people(), written(path, kept[damage]))


def test_unknown_format(tmp_path):
    with pytest.raises(InputError, match=r"Cannot tell the format of .*t\.sav"):
        judged(people(), written(tmp_path / "t.sav", "a\n1\n"))


@pytest.mark.parametrize("suffix", [".csv", ".jsonl"])
def test_too_many_columns(tmp_path, suffix):
    names = [f'"c{i}"' for i in range(limits.MOST_COLUMNS + 1)]
    text = ",".join(names) if suffix == ".csv" else "{" + ":1,".join(names) + ":1}"
    with pytest.raises(InputError, match="20,001 columns"):
        judged(written(tmp_path / f"t{suffix}", text), people())


def test_long_cell_within_the_limit(tmp_path):
    path = save(pl.DataFrame({"a": ["x" * 500_000, "y"], "b": [1, 2]}), tmp_path / "t.csv")
    assert judged(path, path).passed


def test_sheet_with_a_cell_in_its_far_corner(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "t.xlsx", {"constant_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "a")
        sheet.write("XFD99999", 1)
    with pytest.raises(InputError, match="spans more than"):
        judged(tmp_path / "t.xlsx", people())


def test_metadata_too_large(tmp_path):
    path = written(tmp_path / "m.json", b" " * (limits.LARGEST_SETTINGS + 1))
    with pytest.raises(InputError, match=r"m\.json is larger than the limit"):
        judged(people(), people(), path)


@pytest.mark.skipif(sys.platform != "linux", reason="the caps are Linux's")
def test_endless_line_under_a_cap_on_memory_and_time(tmp_path):
    import resource

    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30))
        resource.setrlimit(resource.RLIMIT_CPU, (20, 20))

    path = written(tmp_path / "t.csv.gz", gzip.compress(b"x" * (1 << 22)) * 1000)  # 4 GB
    threads = {"OPENBLAS_NUM_THREADS": "1", "POLARS_MAX_THREADS": "2"}
    run = process("evaluate", path, path, env=threads, preexec_fn=cap)
    assert run.status == 2
    assert "longer than the limit" in " ".join(run.err.split())


def test_temporary_copies_are_removed(tmp_path):
    (scratch := tmp_path / "scratch").mkdir()
    path = save(people(), tmp_path / "t.csv.bz2")
    run = process("evaluate", path, path, "--only", "validity", env={"TMPDIR": str(scratch)})
    assert run.status == 0
    assert not list(scratch.iterdir())


@pytest.mark.parametrize(
    ("pattern", "cells", "problem"),
    [
        ("(a|aa)+(?=b)", ["a" * 60], "takes too long"),
        ("(a|aa)+(?=b)", ["a" * 22 + str(i) for i in range(50_000)], "takes too long"),
        ("((a{1000}){1000}){1000}", ["a"], "too large"),
    ],
    ids=["one slow cell", "many slowish cells", "huge repeats"],
)
def test_regex_format_cannot_hang(pattern, cells, problem):
    with pytest.raises(InputError, match=problem):
        RegexFormatAdherence.compute([None], cells, pattern)
