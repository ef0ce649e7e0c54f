"""Files as lazy frames."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from synthcheck.errors import InputError


@dataclass(frozen=True)
class FileOptions:
    """What the user said about their text files."""

    encoding: str | None = None


@dataclass(frozen=True)
class Scan:
    """A file, ready to be read.

    The frame's columns line up with `names`, whatever they are called in the frame. In an
    `untyped` scan they are all text. `verify` makes the checks that need every row: it takes the
    parsed rows and gives those to keep. `plain_csv` is the separator of an ordinary UTF-8 CSV file
    with its header on line 1.
    """

    frame: pl.LazyFrame
    names: list[str]
    untyped: bool = False
    notes: list[str] = field(default_factory=list)
    verify: Callable[[pl.LazyFrame], pl.LazyFrame] | None = None
    plain_csv: str | None = None


SUFFIXES = (".csv", ".csv.gz", ".parquet")


def table_name(path: Path) -> str | None:
    """Give the name of the table in a file, or None if it is not a kind of file that we read."""
    suffix = next((s for s in SUFFIXES if path.name.lower().endswith(s)), None)
    return None if suffix is None else path.name[: -len(suffix)]


def scan_file(path: Path, options: FileOptions) -> Scan:
    """Open one file."""
    if table_name(path) is None:
        raise InputError(f"Cannot tell the format of {path}. Use one of {', '.join(SUFFIXES)}.")
    if path.suffix.lower() == ".parquet":
        frame = pl.scan_parquet(path, glob=False)
        return Scan(frame, frame.collect_schema().names())
    frame = pl.scan_csv(path, glob=False, infer_schema=False)
    return Scan(frame, frame.collect_schema().names(), untyped=True, plain_csv=",")


def unreadable(label: str, error: BaseException) -> InputError:
    """Explain a reader's failure. Its own message may quote cells, so it is not passed on."""
    if isinstance(error, OSError) and error.strerror:
        return InputError(f"Cannot read {label}: {error.strerror}.")
    if isinstance(error, pl.exceptions.NoDataError):
        return InputError(f"{label} is empty. It needs at least a header row.")
    if "utf-8" in str(error).lower():
        return InputError(f"{label} is not UTF-8 text. Save it as UTF-8.")
    if "more fields" in str(error):
        return InputError(f"{label} has a row with more cells than its header. Check its quoting.")
    return InputError(f"Cannot read {label}: it is cut short, corrupt or in another format.")
