"""Files as lazy frames: one file by its suffix, or many files stacked as one table."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

import polars as pl

from synthcheck.errors import InputError
from synthcheck.output import scratch_file
from synthcheck.sources.formats.columnar import scan_ipc, scan_parquet
from synthcheck.sources.formats.delimited import scan_delimited
from synthcheck.sources.formats.file_io import COMPRESSIONS, corrupt, open_bytes, undecodable
from synthcheck.sources.formats.jsonlines import scan_json_lines
from synthcheck.sources.formats.scan import Scan

DELIMITED = {".csv": ",", ".tsv": "\t", ".tab": "\t", ".psv": "|"}
JSON_LINES = (".jsonl", ".ndjson")
PARQUET = (".parquet", ".pq")
IPC = (".arrow", ".arrows", ".feather", ".ipc")
SHEETS = (".xlsx", ".xlsm")
OTHER_TEXT = ("", ".txt", ".dat", ".data")
"""Like `.json`, these are read only when named directly, since in a folder they are seldom data."""
HIVE_NULL = "__HIVE_DEFAULT_PARTITION__"


@dataclass(frozen=True)
class FileOptions:
    """What the user said about their text files."""

    encoding: str | None = None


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
        path = _copy_pipe(path)
    if not path.stat().st_size:
        raise InputError(f"{path} is empty. It needs at least a header row.")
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
    raise InputError(
        f"Cannot tell the format of {path} from its name. "
        "Save it as .csv, .tsv, .jsonl, .parquet, .arrow or .xlsx."
    )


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


def stack(scans: Sequence[Scan], files: Sequence[Path], given: str) -> Scan:
    """Concatenate files. Hive partitions (`column=value` folders) below `given` add columns."""
    first = scans[0]
    for scan, file in zip(scans, files, strict=True):
        reordered = sorted(scan.names) == sorted(first.names) == sorted(set(first.names))
        if not (scan.names == first.names or reordered) or scan.untyped != first.untyped:
            raise InputError(
                f"{file} and {files[0]} differ in their columns or format, "
                "so they cannot be parts of one table."
            )
    folders = [_partition(file, Path(given)) for file in files]
    added = [name for name in folders[0] if name not in first.names]
    constants = [_typed([folder.get(name) for folder in folders], first.untyped) for name in added]

    def aligned(parts: Sequence[pl.LazyFrame]) -> list[pl.LazyFrame]:
        frames = []
        for index, (scan, part) in enumerate(zip(scans, parts, strict=True)):
            same = scan.names == first.names
            order = range(len(first.names)) if same else map(scan.names.index, first.names)
            cells = [*map(pl.nth, order), *(pl.lit(c[index], c.dtype) for c in constants)]
            frames.append(part.select(cell.alias(str(i)) for i, cell in enumerate(cells)))
        return frames

    def verify(rows: pl.LazyFrame) -> pl.LazyFrame:
        parts = [scan.verify(scan.frame) if scan.verify else scan.frame for scan in scans]
        notes[:] = _notes(scans)
        unchanged = all(part is scan.frame for part, scan in zip(parts, scans, strict=True))
        return rows if unchanged else pl.concat(aligned(parts), how="vertical_relaxed")

    def mended() -> Scan:
        return stack([scan.mended() if scan.mended else scan for scan in scans], files, given)

    notes, frames = _notes(scans), aligned([scan.frame for scan in scans])
    return Scan(
        pl.concat(frames, how="vertical_relaxed"),
        first.names + added,
        first.untyped,
        notes,
        verify if any(scan.verify for scan in scans) else None,
        parts=frames,
        mended=mended if any(scan.mended for scan in scans) else None,
    )


def _notes(scans: Sequence[Scan]) -> list[str]:
    return list(dict.fromkeys(note for scan in scans for note in scan.notes))


def _partition(file: Path, root: Path) -> dict[str, str | None]:
    folders = file.parent.relative_to(root).parts if root.is_dir() else file.parent.parts
    pairs = (map(unquote, folder.split("=", 1)) for folder in folders if "=" in folder)
    return {name: None if value == HIVE_NULL else value for name, value in pairs}


def _typed(texts: list[str | None], untyped: bool) -> pl.Series:
    """Cast partition values to the first type that turns back into the same text."""
    text = pl.Series(texts, dtype=pl.String)
    if untyped:
        return text
    if set(texts) <= {"true", "false", None}:
        return text == "true"
    casts = (text.cast(dtype, strict=False) for dtype in (pl.Int64, pl.Float64))
    return next((values for values in casts if values.cast(pl.String).equals(text)), text)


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
