"""Opening what the user passed as tables: frames, paths, folders, globs and URLs."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import polars as pl

from synthcheck.columns.containers import is_instance, to_column
from synthcheck.columns.table import Field, Fields, MemoryTable, PandasTable, Table
from synthcheck.errors import InputError, InputTypeError
from synthcheck.metadata import Name
from synthcheck.metadata.model import DEFAULT_TABLE
from synthcheck.output import Scratch
from synthcheck.sources.databases.addresses import database_files, is_relation, is_sql
from synthcheck.sources.files import PARQUET, FileOptions, scan_file, split_name, table_name
from synthcheck.sources.folders import (
    data_files,
    is_database_folder,
    refuse_table_formats,
    root_of,
    tables_in,
)
from synthcheck.sources.lakes import DELTA, scan_delta, table_format
from synthcheck.sources.lazy import reading_from
from synthcheck.sources.locations import Location, absent, locate, shown, size_of
from synthcheck.sources.parts import stack
from synthcheck.sources.plans import scanned_files
from synthcheck.sources.scanned import QueryTable, ScanTable
from synthcheck.sources.selection import picked
from synthcheck.sources.spark.frames import SparkTable
from synthcheck.wording import counted, quote

NO_OPTIONS = FileOptions()


def open_database(
    given: Any, side: str, options: FileOptions = NO_OPTIONS, tables: Sequence[str] = ()
) -> dict[str, Table]:
    """Open a table, or the `tables` of a database, dict or folder. `side` names it in errors."""
    if is_sql(given):
        from synthcheck.sources.databases.copying import open_sql

        return open_sql(given, side, tables)
    if isinstance(given, Mapping):
        if not given:
            raise InputError(f"The {side} data holds no tables.")
        return {
            str(name): open_table(table, f"the {side} table {quote(name)}", options)
            for name, table in picked(given, tables, side).items()
        }
    name = DEFAULT_TABLE
    if isinstance(given, str | os.PathLike):
        path = locate(given)
        if is_database_folder(path, options):
            with reading_from(str(path)):
                entries = picked(tables_in(path), tables, side)
            return {n: _open_path(entry, str(entry), options) for n, entry in entries.items()}
        if path.exists():
            whole = path.resolve() if isinstance(path, Path) else path
            name = table_name(path) or whole.name or name
    return {name: open_table(given, f"the {side} data", options)}


def is_database(given: Any) -> bool:
    """Tell whether the user named the tables, with a database, a dict or a folder."""
    if is_sql(given):
        return True
    if isinstance(given, str | os.PathLike):
        return is_database_folder(locate(given), NO_OPTIONS)
    return isinstance(given, Mapping)


def open_table(given: Any, label: str, options: FileOptions = NO_OPTIONS) -> Table:
    """Open one table."""
    if is_sql(given) or is_relation(given):
        from synthcheck.sources.databases.copying import open_sql_table

        return open_sql_table(given, label)
    if isinstance(given, str | os.PathLike):
        return _open_path(locate(given), shown(given), options)
    if isinstance(given, pl.LazyFrame):
        return QueryTable(given, label)
    if is_instance(given, "pyspark.sql", "DataFrame"):
        return SparkTable(given, given.columns, label)
    if isinstance(given, pl.DataFrame):
        return MemoryTable(given.columns, given.to_series, given.height, label)
    if is_instance(given, "pandas", "DataFrame"):
        return PandasTable(given, label)
    if is_instance(given, "pyarrow", "Table", "RecordBatch"):
        return MemoryTable(given.schema.names, given.column, given.num_rows, label)
    raise InputTypeError(
        f"Expected a table for {label} (a pandas, Polars, Arrow or Spark table, a path or a "
        f"database), "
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
    """List the local data files that a path, a folder or a glob stands for."""
    path = locate(given)
    with reading_from(shown(given)):
        return [Path(str(file)) for file in data_files(path)] if isinstance(path, Path) else []


def input_files(data: Iterable[Any], settings: Iterable[Any]) -> tuple[str, ...]:
    """List the files behind the arguments that are paths. Only data may be a dict of paths."""
    tables = [t for each in data for t in (each.values() if isinstance(each, Mapping) else [each])]
    scanned = (file for t in tables if isinstance(t, pl.LazyFrame) for file in scanned_files(t))
    given = (*tables, *scanned, *settings)
    return tuple(os.path.abspath(file) for each in given for file in _behind(each))


def _behind(given: Any) -> list[Path]:
    if is_sql(given):
        return database_files(given)
    return files_of(given) if isinstance(given, str | os.PathLike) else []


def _open_path(path: Location, label: str, options: FileOptions) -> Table:
    scratch = Scratch()
    with scratch.collecting(), reading_from(label):
        if table_format(path) == DELTA:
            return ScanTable(scan_delta(path), label, scratch=scratch)
        if path.exists() and not path.is_dir():
            scan = scan_file(path, options)
            return ScanTable(scan, label, [(path, scan)], scratch, options)
        root, found = root_of(path), data_files(path)
        refuse_table_formats(found, root)
        if not found and path.is_dir():
            raise InputError(f"{label} holds no data files. Check the path.")
        if not found:
            raise absent(label)
        # Spark writes a text file of no bytes for a partition without rows.
        files = [f for f in found if size_of(f) or split_name(f)[1] in PARQUET] or found
        scans = []
        for file in files:
            with reading_from(str(file)):
                scans.append(scan_file(file, options))
        scan = stack(scans, files, root)
        if empty := len(found) - len(files):
            scan.notes.append(f"Skipped {counted(empty, 'empty file')} of {label}.")
        return ScanTable(scan, label, list(zip(files, scans, strict=True)), scratch, options)
