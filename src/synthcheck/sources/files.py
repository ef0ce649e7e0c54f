"""Files as lazy frames."""

import shutil
from pathlib import Path

import polars as pl

from synthcheck.errors import InputError
from synthcheck.sources.formats.columnar import scan_ipc, scan_parquet
from synthcheck.sources.formats.delimited import scan_delimited
from synthcheck.sources.formats.jsonlines import scan_json_lines
from synthcheck.sources.formats.scan import FileOptions, Scan
from synthcheck.sources.formats.streams import COMPRESSIONS, corrupt, scratch_file, undecodable

__all__ = ["FileOptions", "Scan", "scan_file", "table_name", "unreadable"]

DELIMITED = {".csv": ",", ".tsv": "\t", ".tab": "\t", ".psv": "|"}
JSON_LINES = (".jsonl", ".ndjson")
PARQUET = (".parquet", ".pq")
IPC = (".arrow", ".arrows", ".feather", ".ipc")
SHEETS = (".xlsx", ".xlsm")
OTHER_TEXT = ("", ".txt", ".dat", ".data")
"""Like `.json`, these are read when named outright. In a folder they are seldom tables."""


def _split(path: Path) -> tuple[str, str]:
    """Give a file's stem and the suffix that tells its format."""
    if path.suffix.lower() in COMPRESSIONS:
        inner = Path(path.stem)
        if inner.suffix.lower() not in (*PARQUET, *IPC, *SHEETS):
            path = inner
    return path.stem, path.suffix.lower()


def table_name(path: Path) -> str | None:
    """Give the name of the table in a file, or None if it is not a kind of file that we read."""
    stem, suffix = _split(path)
    return stem if suffix in (*DELIMITED, *JSON_LINES, *PARQUET, *IPC, *SHEETS) else None


def scan_file(path: Path, options: FileOptions) -> Scan:
    """Open one file."""
    _, suffix = _split(path)
    if path.is_fifo():
        path = _drained(path)
    if not path.stat().st_size:
        raise InputError(f"{path} is empty. It needs at least a header row.")
    if suffix in DELIMITED or suffix in OTHER_TEXT:
        return scan_delimited(path, options, DELIMITED.get(suffix, ","))
    if suffix in (*JSON_LINES, ".json"):
        return scan_json_lines(path, options)
    if suffix in PARQUET:
        return scan_parquet(path)
    if suffix in IPC:
        return scan_ipc(path)
    if suffix in SHEETS:
        from synthcheck.sources.formats.sheets import scan_sheet

        return scan_sheet(path)
    raise InputError(
        f"Cannot tell the format of {path} from its name. "
        "Save it as .csv, .tsv, .jsonl, .parquet, .arrow or .xlsx."
    )


def _drained(pipe: Path) -> Path:
    """Copy a pipe, which can be read only once."""
    copy = scratch_file("".join(pipe.suffixes))
    with pipe.open("rb") as source, copy.open("wb") as out:
        shutil.copyfileobj(source, out)
    return copy


def unreadable(label: str, error: BaseException) -> InputError:
    """Explain a reader's failure. Its own message may quote cells, so it is not passed on."""
    if isinstance(error, OSError) and error.strerror:
        return InputError(f"Cannot read {label}: {error.strerror}.")
    if isinstance(error, pl.exceptions.NoDataError):
        return InputError(f"{label} is empty. It needs at least a header row.")
    message = str(error)
    if "invalid utf-8" in message.lower():
        return undecodable(label)
    if "more fields" in message:
        return InputError(f"{label} has a row with more cells than its header. Check its quoting.")
    if "CSV malformed" in message or "as dtype `str`" in message:
        return InputError(f"{label} has a stray or unclosed quote, or it is cut short.")
    return corrupt(label)
