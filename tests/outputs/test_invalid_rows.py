"""The extract of offending rows."""

import csv
from collections import Counter

import numpy as np
import pandas as pd
import polars as pl
import pytest
from tables import DATABASE, database, people, with_faults

import synthcheck


def categories(*names):
    return {"columns": {name: {"sdtype": "categorical"} for name in names}}


def test_each_row_comes_once_with_its_position_and_all_reasons(tmp_path):
    real = pl.DataFrame({"row": list("abab") * 50, "n": [1, 2, 3, 4] * 50})
    synthetic = pl.DataFrame({"row": list("axbx"), "n": [1, 2, 99, 99]})
    metadata = {"columns": {"row": {"sdtype": "categorical"}, "n": {"sdtype": "numerical"}}}
    path = tmp_path / "rows.parquet"
    synthcheck.evaluate(real, synthetic, metadata, only="validity", invalid_rows=path)
    category, bounds = "fail: CategoryAdherence(row)", "fail: BoundaryAdherence(n)"
    assert pl.read_parquet(path).to_dict(as_series=False) == {
        "table": ["table"] * 3,
        "row": [2, 3, 4],
        "reasons": [category, bounds, f"{category}; {bounds}"],
        "row.1": ["x", "b", "x"],
        "n": [2, 99, 99],
    }


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_without_offenders_the_file_is_rewritten_with_no_rows(suffix, tmp_path):
    real, path = pl.DataFrame({"a": list("xy")}), tmp_path / f"rows.{suffix}"
    path.write_text("stale")
    synthcheck.evaluate(real, real, categories("a"), only="validity", invalid_rows=path)
    rows = getattr(pl, f"read_{suffix}")(path)
    assert (rows.columns, rows.height) == (["table", "row", "reasons", "a"], 0)


def test_no_csv_cell_is_a_formula(tmp_path):
    formulas = ["=1+1", "+1+1", "-1+1", "@SUM(A1)", "\t=1", "\r=1", "  =1", "＝1", "-inf"]
    plain = ["-1.5", "a=b", 'say "hi"\nthere']
    real, synthetic = pl.DataFrame({"=a": ["x"]}), pl.DataFrame({"=a": formulas + plain})
    path = tmp_path / "rows.csv"
    synthcheck.evaluate({"@t": real}, {"@t": synthetic}, categories("=a"), invalid_rows=path)
    with path.open(newline="", encoding="utf-8") as file:
        header, *rows = csv.reader(file)
    assert (header[-1], rows[0][0]) == ("'=a", "'@t")
    assert [row[-1] for row in rows] == [f"'{cell}" for cell in formulas] + plain


def test_a_streamed_database_gives_the_rows_that_its_findings_count(tmp_path):
    real, synthetic = database(500, 1), database(400, 2, drift=1)
    synthetic["people"] = pl.concat([with_faults(synthetic["people"]), real["people"].head(30)])
    result = synthcheck.evaluate(real, synthetic, DATABASE, invalid_rows=tmp_path / "a.parquet")
    lazy = ({name: table.lazy() for name, table in side.items()} for side in (real, synthetic))
    synthcheck.evaluate(*lazy, DATABASE, memory="200KB", invalid_rows=tmp_path / "b.parquet")
    rows = pl.read_parquet(tmp_path / "a.parquet")
    assert rows.equals(pl.read_parquet(tmp_path / "b.parquet"))
    blamed = Counter()
    for check in (check for check in result.findings if check.failed_rows):
        blamed[f"{check.status}: {check.metric}({', '.join(check.columns)})"] += check.failed_rows
    assert Counter(rows["reasons"].str.split("; ").explode()) == blamed
    assert {"fail: ExactCopies()", "fail: KeyUniqueness(id)"} <= set(blamed)
    of_people = rows.filter(table="people")
    assert of_people["people.id"].equals(synthetic["people"]["id"].gather(of_people["row"] - 1))


def test_more_rows_are_written_than_a_check_keeps(tmp_path):
    synthetic = pl.LazyFrame({"a": np.arange(330_000) % 3})
    real, path = pl.DataFrame({"a": [0]}), tmp_path / "rows.parquet"
    synthcheck.evaluate(
        real, synthetic, categories("a"), only="validity", memory="20MB", invalid_rows=path
    )
    assert np.array_equal(pl.read_parquet(path)["row"], np.flatnonzero(np.arange(330_000) % 3) + 1)


def test_candidates_share_one_file_whatever_their_types(tmp_path):
    candidates = {
        "numbers": pl.DataFrame({"a": [1, 7]}),
        "mixed": pd.DataFrame({"a": [8, "x", 1]}),
        "lacking": pl.DataFrame({"b": [1]}),
    }
    path = tmp_path / "rows.parquet"
    synthcheck.compare(
        pl.DataFrame({"a": [1]}), candidates, categories("a"), only="validity", invalid_rows=path
    )
    assert pl.read_parquet(path).select("candidate", "row", "a").rows() == [
        ("numbers", 2, "7"),
        ("mixed", 1, "8"),
        ("mixed", 2, "x"),
    ]


def test_waived_checks_blame_no_row(tmp_path):
    real, path = people(100, 1), tmp_path / "rows.csv"
    synthetic = real.with_columns(plan=pl.lit("gold"))
    synthcheck.evaluate(real, synthetic, only="validity", ignore="plan", invalid_rows=path)
    assert pl.read_csv(path).is_empty()
