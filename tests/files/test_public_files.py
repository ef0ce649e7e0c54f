"""One table in many forms, and the public CSV and Parquet test files."""

import csv
import json
import math

import pyarrow.parquet as pq
import pytest
from files.saving import is_perfect, judged, read, said
from support import SHARED, needs_shared

from synthcheck.errors import InputError

pytestmark = needs_shared

FORMS, FORMATS = SHARED / "input-forms", SHARED / "formats"
INDEX = FORMS / "forms.tsv"
LISTED = INDEX.read_text("utf-8").splitlines() if INDEX.exists() else []
# What is said of a form that changes the result, on the real and on the synthetic side.
CAUSES = {
    "nbsp": ("spaces", "only in its spaces"),
    "value-case": ("letter case", "only in letter case"),
    "value-period": ("final period", "near miss"),
    "fullwidth-letters": ("letter width", "width of its letters"),
    "date-serial": ("serial day numbers", "serial day numbers"),
    "extra-column": ("lacks the column", "Only the synthetic table has"),
    "missing-column": ("Only the synthetic table has", "lacks the column"),
    "infinity-value": ("infinite", "infinite"),
    "error-cell": ("row 1", "error values"),
    "dirty-cell": ("row 1", "not a number"),
    "header-only": ("no rows", "no rows"),
    "empty-file": ("is empty", "is empty"),
    "empty-column": ("missing too", "a missing value"),
    **dict.fromkeys(("nan-value", "na-value", "empty-cell"), ("", "1 missing")),
}


def outcome(real, synthetic):
    try:
        result = judged(FORMS / real, FORMS / synthetic)
    except InputError as error:
        return False, str(error)
    return is_perfect(result), said(result)


@pytest.mark.parametrize(
    "form", list(csv.DictReader(LISTED, delimiter="\t")), ids=lambda f: f["file"]
)
def test_form(form):
    file, reference = form["file"], form["reference"] or form["file"]
    name = file.split("/")[1]
    changed = name in CAUSES or form["expected"] == "content changed on purpose"
    causes = CAUSES.get(name, ("", "not in the real column" * changed))
    for pair, cause in zip([(file, reference), (reference, file)], causes, strict=True):
        same, words = outcome(*pair)
        assert same != changed
        assert cause in words


@pytest.mark.parametrize("path", sorted(FORMATS.glob("csv-spectrum/csvs/*")), ids=lambda p: p.name)
def test_csv_spectrum(path):
    expected = json.loads((path.parents[1] / "json" / f"{path.stem}.json").read_bytes())
    names, rows, _ = read(path)
    assert [dict(zip(names, (cell or "" for cell in row), strict=True)) for row in rows] == expected


def plain(rows):
    return [[None if isinstance(c, float) and math.isnan(c) else c for c in row] for row in rows]


@pytest.mark.parametrize("path", sorted(FORMATS.glob("*/*.parquet")), ids=lambda p: p.name)
def test_parquet_testing(path):
    if path.stem == "int96_from_spark":  # It holds the year 290000.
        with pytest.raises(InputError, match="Column 'a'"):
            judged(path, path)
        return
    table = pq.read_table(path)
    assert plain(read(path)[1]) == plain(row.values() for row in table.to_pylist())
    assert is_perfect(judged(path, table))


def test_parquet_against_its_published_csv():
    stem = FORMATS / "parquet-testing" / "delta_encoding_optional_column"
    assert is_perfect(judged(f"{stem}.parquet", f"{stem}_expect.csv"))
