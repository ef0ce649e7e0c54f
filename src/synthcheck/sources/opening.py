"""Opening what the user passed as tables: frames, paths, folders, globs and URLs."""

import glob
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import polars as pl

from synthcheck.columns.containers import is_instance, to_column
from synthcheck.columns.table import Field, Fields, MemoryTable, Table
from synthcheck.errors import InputError, InputTypeError
from synthcheck.metadata import Name
from synthcheck.metadata.model import DEFAULT_TABLE
from synthcheck.output import Scratch
from synthcheck.sources.files import FileOptions, scan_file, stack, table_name
from synthcheck.sources.formats.scan import Scan
from synthcheck.sources.lazy import SparkTable, reading_from
from synthcheck.sources.plans import scanned_files
from synthcheck.sources.scanned import ScanTable
from synthcheck.wording import quote

PART_FILE = re.compile(
    r"(part|chunk|data)?[-_.]?\d+([-_.].*)?|[0-9a-f-]{32,}(-\d+)?", re.IGNORECASE
)
URL = re.compile(r"[a-z][a-z0-9+]+://")
NO_OPTIONS = FileOptions()


def open_database(given: Any, side: str, options: FileOptions = NO_OPTIONS) -> dict[str, Table]:
    """Open a table, a dict of tables or a folder of them. `side` names the data in errors."""
    if isinstance(given, Mapping):
        if not given:
            raise InputError(f"The {side} data holds no tables.")
        return {
            str(name): open_table(table, f"the {side} table {quote(name)}", options)
            for name, table in given.items()
        }
    name = DEFAULT_TABLE
    if isinstance(given, str | os.PathLike):
        path = Path(given)
        if path.is_dir() and not _is_one_table(path):
            return {n: open_table(entry, "", options) for n, entry in _entries(path).items()}
        if path.exists():
            name = table_name(path) or path.resolve().name
    return {name: open_table(given, f"the {side} data", options)}


def is_database(given: Any) -> bool:
    """Tell whether the user named the tables, with a dict or a folder."""
    if isinstance(given, str | os.PathLike):
        return Path(given).is_dir() and not _is_one_table(Path(given))
    return isinstance(given, Mapping)


def open_table(given: Any, label: str, options: FileOptions = NO_OPTIONS) -> Table:
    """Open one table."""
    if isinstance(given, str | os.PathLike):
        return _open_path(os.fspath(given), options)
    if isinstance(given, pl.LazyFrame):
        return ScanTable(Scan(given, given.collect_schema().names()), label)
    if is_instance(given, "pyspark.sql", "DataFrame"):
        return SparkTable(given, given.columns, label)
    if isinstance(given, pl.DataFrame):
        return MemoryTable(given.columns, given.to_series, given.height, label)
    if is_instance(given, "pandas", "DataFrame"):
        columns = [column for _, column in given.items()]
        return MemoryTable(list(given.columns), columns.__getitem__, len(given), label)
    if is_instance(given, "pyarrow", "Table", "RecordBatch"):
        return MemoryTable(given.schema.names, given.column, given.num_rows, label)
    raise InputTypeError(
        f"Expected a table for {label} (a pandas, Polars, Arrow or Spark table, or a path), "
        f"not {type(given).__name__}."
    )


def open_columns(given: Any, label: str) -> Fields:
    """Open a column, or a table as all its columns."""
    if isinstance(given, str | os.PathLike) or hasattr(type(given), "columns"):
        return open_table(given, label).fields()
    if not hasattr(given, "__len__") or getattr(given, "ndim", 1) != 1:
        to_column(given)  # Raises the error that lists the accepted containers.
    name: Name = getattr(given, "name", None)
    return MemoryTable([None if name == "" else name], lambda _: given, len(given), label).fields()


def open_column(given: Any, label: str) -> Field:
    """Open a column, or a table of one column."""
    fields = open_columns(given, label)
    if len(fields) != 1:
        raise InputError(f"Expected one column for {label}, but it has {len(fields)}.")
    return fields[0]


def open_side_by_side(columns: Sequence[Any], label: str) -> Fields:
    """Open columns of equal length as one table."""
    fields = [open_column(column, label) for column in columns]
    tables = [field.table for field in fields if isinstance(field.table, MemoryTable)]
    if len(tables) < len(fields):
        raise InputError(
            f"The rows of two lazy columns may not line up. Pass {label} as one table of both."
        )
    if len({table.height for table in tables}) > 1:
        raise InputError(f"The columns of {label} must have the same length.")
    names, untyped = [field.name for field in fields], all(table.untyped for table in tables)
    joined = MemoryTable(names, lambda i: tables[i].load(0), tables[0].height, label, untyped)
    return joined.fields()


def files_of(given: str | os.PathLike[str]) -> list[Path]:
    """List the data files that a path, a folder or a glob stands for."""
    path = Path(given)
    if path.is_dir():
        return [file for entry in _visible(path) for file in _data_files(entry)]
    if path.exists():
        return [path]
    matches = sorted(glob.glob(os.fspath(given), recursive=True))
    return list(dict.fromkeys(file for match in matches for file in _data_files(Path(match))))


def input_files(data: Iterable[Any], settings: Iterable[Any]) -> tuple[str, ...]:
    """List the files behind the arguments that are paths. Only data may be a dict of paths."""
    tables = [t for each in data for t in (each.values() if isinstance(each, Mapping) else [each])]
    scanned = (file for t in tables if isinstance(t, pl.LazyFrame) for file in scanned_files(t))
    paths = (p for p in (*tables, *scanned, *settings) if isinstance(p, str | os.PathLike))
    return tuple(os.path.abspath(file) for path in paths for file in files_of(path))


def _data_files(path: Path) -> list[Path]:
    return files_of(path) if path.is_dir() else [path] if table_name(path) else []


def _visible(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if not path.name.startswith((".", "_", "~$")))


def _is_one_table(folder: Path) -> bool:
    """Recognise a folder of part files or of Hive partitions."""
    entries = [entry for entry in _visible(folder) if _data_files(entry)]
    return all(
        "=" in entry.name if entry.is_dir() else PART_FILE.fullmatch(table_name(entry) or "")
        for entry in entries
    )


def _entries(folder: Path) -> dict[str, Path]:
    entries: dict[str, Path] = {}
    for entry in filter(_data_files, _visible(folder)):
        name = table_name(entry) or entry.name
        if entries.setdefault(name, entry) != entry:
            raise InputError(f"{entries[name]} and {entry} are both table {quote(name)}. Keep one.")
    return entries


def _open_path(given: str, options: FileOptions) -> Table:
    if URL.match(given):
        return _open_url(given)
    files = files_of(given)
    if not files:
        problem = "holds no data files" if os.path.isdir(given) else "does not exist"
        raise InputError(f"{given} {problem}. Check the path.")
    scans, scratch = [], Scratch()
    with scratch.collecting():
        for file in files:
            with reading_from(str(file)):
                scans.append(scan_file(file, options))
        with reading_from(given):
            scan = scans[0] if files == [Path(given)] else stack(scans, files, given)
            return ScanTable(scan, given, list(zip(files, scans, strict=True)), scratch=scratch)


def _open_url(url: str) -> Table:
    """Hand a cloud URL to Polars as it is."""
    label = re.sub(r"(?<=//)[^/]*@|\?.*=.*", "", url)  # Without any password or signature.
    with reading_from(label):
        if label.lower().endswith((".csv", ".csv.gz")):
            frame = pl.scan_csv(url, infer_schema=False)
            return ScanTable(Scan(frame, frame.collect_schema().names(), untyped=True), label)
        frame = pl.scan_parquet(url)
        return ScanTable(Scan(frame, frame.collect_schema().names()), label, url=url)
