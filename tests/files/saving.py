"""Saving one table in every format, and reading files back."""

import bz2
import datetime as dt
import gzip
import lzma
import zipfile
from contextlib import ExitStack, suppress

import polars as pl
import pyarrow as pa
import xlsxwriter

import synthcheck
from synthcheck.sources.files import FileOptions, scan_file
from synthcheck.sources.opening import open_database

PACKERS = {
    ".gz": gzip.compress,
    ".bz2": bz2.compress,
    ".xz": lzma.compress,
    ".zst": lambda data: pa.compress(data, "zstd", asbytes=True),
}
FORMATS = [
    *(".csv", ".TSV", ".csv.gz", ".csv.bz2", ".tsv.xz", ".csv.zst", ".csv.zip"),
    *(".jsonl", ".ndjson.gz", ".parquet", ".arrow", ".arrows", ".xlsx"),
]


def people(rows=60):
    return pl.DataFrame(
        {
            "id": range(1, rows + 1),
            "plan": [("basic", "pro", "plus, more", None)[i % 4] for i in range(rows)],
            "active": [i % 3 == 0 for i in range(rows)],
            "age": [18 + i * 7 % 53 for i in range(rows)],
            "balance": [None if i % 9 == 4 else i * 97.25 - 500 for i in range(rows)],
            "joined": [dt.date(2020, 1, 1) + dt.timedelta(i * 11 % 900) for i in range(rows)],
        }
    )


def save(frame, path):
    suffix = path.suffix.lower()
    if suffix in PACKERS:
        path.write_bytes(PACKERS[suffix](save(frame, path.with_suffix("")).read_bytes()))
    elif suffix == ".zip":
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.write(save(frame, path.with_suffix("")), path.stem)
    elif suffix == ".xlsx":
        save_sheets(path, data=[frame.columns, *frame.rows()])
    else:
        with path.open("wb") as file:
            {
                ".csv": frame.write_csv,
                ".tsv": lambda file: frame.write_csv(file, separator="\t"),
                ".jsonl": frame.write_ndjson,
                ".ndjson": frame.write_ndjson,
                ".parquet": frame.write_parquet,
                ".arrow": frame.write_ipc,
                ".arrows": frame.write_ipc_stream,
            }[suffix](file)
    return path


def save_sheets(path, **sheets):
    options = {"default_date_format": "dd/mm/yyyy", "strings_to_formulas": False}
    with xlsxwriter.Workbook(path, options | {"strings_to_urls": False}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return path


def written(path, content):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def read(path, encoding=None):
    """Give a file's names, rows and notes, following the contract of a scan."""
    scan, rows = scan_file(path, FileOptions(encoding)), None
    with suppress(pl.exceptions.ComputeError):
        rows = scan.frame.collect()
    if rows is None:
        scan = scan.mended()
        rows = scan.frame.collect()
    if scan.verify:
        rows = scan.verify(rows.lazy()).collect()
    return scan.names, rows.rows(), scan.notes


def judged(real, synthetic, metadata=None, **options):
    return synthcheck.evaluate(real, synthetic, metadata, only=["validity", "quality"], **options)


def is_perfect(result):
    scores = [score for score in result.scores.values() if score is not None]
    findings = [check for check in result.findings if check.metric != "SampleSize"]
    return not findings and all(score > 1 - 1e-9 for score in scores)


def said(result):
    return " ".join([check.message for check in result.findings] + result.notes)


def one_column(folder, name, cells, separator=";"):
    """Save texts as the column `x`, beside a constant one so that no line is blank."""
    lines = [f"k{separator}x", *(f"a{separator}{cell}" for cell in cells)]
    return written(folder / f"{name}.csv", "\n".join(lines) + "\n")


def typed_as(sdtype, **more):
    return {"columns": {"k": {"sdtype": "categorical"}, "x": {"sdtype": sdtype, **more}}}


def opened(given):
    """Give each table of an input as a frame of its cells as stored, and the reader's notes."""
    frames, notes = {}, []
    with ExitStack() as cleanup:
        for name, table in open_database(given, "real").items():
            rows = table.open(1e9, 1, cleanup)
            frames[name] = pl.DataFrame({n: rows.load(i).flat() for i, n in enumerate(table.names)})
            notes += table.notes
    return frames, notes


def rows_of(given):
    (frame,) = opened(given)[0].values()
    return frame.rows()


def outcome(result):
    """What two runs on the same rows must agree on."""
    checks = {(c.table, c.metric, *c.columns): (c.status, c.score) for c in result.checks}
    return {key: (status, score and round(score, 9)) for key, (status, score) in checks.items()}
