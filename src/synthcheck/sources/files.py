"""One file as a lazy frame, by the reader that its name calls for."""

import re
import shutil
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import polars as pl

from synthcheck.columns.containers import is_instance
from synthcheck.errors import InputError
from synthcheck.output import scratch_file
from synthcheck.sources.formats import signatures
from synthcheck.sources.formats.columnar import scan_ipc, scan_parquet
from synthcheck.sources.formats.delimited import scan_delimited
from synthcheck.sources.formats.file_io import (
    COMPRESSIONS,
    corrupt,
    empty_file,
    open_bytes,
    undecodable,
)
from synthcheck.sources.formats.jsonlines import scan_json_lines
from synthcheck.sources.formats.scan import Scan
from synthcheck.sources.locations import Location, remote_problem, size_of

DELIMITED = {".csv": ",", ".tsv": "\t", ".tab": "\t", ".psv": "|"}
JSON_LINES = (".jsonl", ".ndjson")
PARQUET = (".parquet", ".pq")
IPC = (".arrow", ".arrows", ".feather", ".ipc")
SHEETS = (".xlsx", ".xlsm")
OTHER_TEXT = ("", ".txt", ".dat", ".data")
"""Like `.json`, these are read only when named directly, since in a folder they are seldom data."""
_SUFFIXES = {signatures.PARQUET: PARQUET, signatures.ARROW: IPC, signatures.ZIP: SHEETS}
_UNSUPPORTED = re.compile(r"not (yet )?(implemented|support)|unsupported", re.IGNORECASE)
_SAVE_AS = "Save the table as .csv, .tsv, .jsonl, .parquet, .arrow or .xlsx."


@dataclass(frozen=True)
class FileOptions:
    """What the user said about their text files."""

    encoding: str | None = None


def split_name(path: Location) -> tuple[str, str]:
    """Give a file's stem and the suffix that tells its format."""
    if path.suffix.lower() in COMPRESSIONS:
        inner = PurePosixPath(path.stem)
        if inner.suffix.lower() not in (*PARQUET, *IPC, *SHEETS):
            return inner.stem, inner.suffix.lower()
    return path.stem, path.suffix.lower()


def table_name(path: Location) -> str | None:
    """Give the name of the table in a file, or None if it is not a kind of file that we read."""
    stem, suffix = split_name(path)
    return stem if suffix in (*DELIMITED, *JSON_LINES, *PARQUET, *IPC, *SHEETS) else None


def scan_file(path: Location, options: FileOptions) -> Scan:
    """Open one file."""
    _, suffix = split_name(path)
    if isinstance(path, Path) and path.is_fifo():
        path = _copy_pipe(path)
    if not size_of(path):
        raise empty_file(path)
    suffix = _checked_suffix(path, suffix)
    if suffix in DELIMITED or suffix in OTHER_TEXT:
        return scan_delimited(path, options.encoding, DELIMITED.get(suffix, ","))
    if suffix in (*JSON_LINES, ".json"):
        return scan_json_lines(path, options.encoding)
    if suffix in PARQUET:
        return scan_parquet(path)
    if suffix in IPC:
        return scan_ipc(path)
    if suffix in SHEETS:
        from synthcheck.sources.formats.sheets import scan_sheet

        return scan_sheet(path)
    raise InputError(f"Cannot tell the format of {path} from its name. {_SAVE_AS}")


def _checked_suffix(path: Location, suffix: str) -> str:
    """Refuse a file that is plainly not what its name says. Without a suffix, it may be any."""
    if path.suffix.lower() in COMPRESSIONS:
        return suffix
    start = signatures.first_bytes(path)
    kind = signatures.signature(start)
    if kind is None:
        return ".json" if not suffix and start.startswith(b'{"') else suffix
    fitting = _SUFFIXES.get(kind)
    if fitting and (suffix in fitting or not suffix):
        return fitting[0]
    advice = (
        "Give it the extension of that format." if fitting or "compressed" in kind else _SAVE_AS
    )
    raise InputError(f"Cannot read {path}: it is {kind}. {advice}")


def _copy_pipe(pipe: Path) -> Path:
    """Copy a pipe, which can be read only once. The copy has no suffix, so it is decompressed."""
    copy = scratch_file()
    with pipe.open("rb") as source, copy.open("wb") as out:
        shutil.copyfileobj(source, out)
    if pipe.suffix.lower() not in COMPRESSIONS:
        return copy
    plain = scratch_file()
    with open_bytes(pipe, copy) as packed, plain.open("wb") as out:
        shutil.copyfileobj(packed, out)
    return plain


def unreadable(label: str, error: BaseException) -> InputError:
    """Explain a reader's failure. Its own message may quote cells, so it is not passed on."""
    if isinstance(error, OSError) and error.strerror:
        return InputError(f"Cannot read {label}: {error.strerror}.")
    if isinstance(error, FileNotFoundError):  # Polars gives no `strerror`.
        return InputError(f"Cannot read {label}: one of its files does not exist.")
    if isinstance(error, PermissionError) and "://" not in label:
        return InputError(f"Cannot read {label}: Permission denied.")
    if isinstance(error, pl.exceptions.NoDataError):
        return empty_file(label)
    message = str(error)
    if "invalid utf-8" in message.lower():
        return undecodable(label)
    if "more fields" in message:
        return InputError(f"{label} has a row with more cells than its header. Check its quoting.")
    if "CSV malformed" in message or "as dtype `str`" in message:
        return InputError(f"{label} has a stray or unclosed quote, or it is cut short.")
    if "://" in label and (problem := remote_problem(message.lower())):
        return InputError(f"Cannot read {label}: {problem}")
    if is_instance(error, "pyarrow", "ArrowNotImplementedError") or _UNSUPPORTED.search(message):
        return InputError(
            f"Cannot read {label}: it has a type or an encoding that the reader does not support. "
            "Save it with plain types and the writer's default settings."
        )
    return corrupt(label)
