"""Files that Spark reads."""

import re
from collections.abc import Sequence
from contextlib import ExitStack
from typing import Any

import polars as pl

from synthcheck.errors import InputError
from synthcheck.sources.files import FileOptions
from synthcheck.sources.formats.footers import TOTAL
from synthcheck.sources.formats.scan import Scan
from synthcheck.sources.lazy import Source
from synthcheck.sources.locations import Location, Remote
from synthcheck.sources.spark.frames import SparkTable, unless_spark_died

Files = Sequence[tuple[Location, Scan]]


def read_files(
    session: Any,
    table: Source,
    scan: Scan,
    files: Files,
    options: FileOptions | None,
    cleanup: ExitStack,
) -> SparkTable:
    """Read Parquet or plain CSV with Spark's own readers."""
    dtypes = [pl.String() if d in (pl.Categorical, pl.Enum) else d for d in table.empty.dtypes]
    paths = [re.sub(r"([\[\]{}*?\\])", r"\\\1", str(_resolved(path))) for path, _ in files]
    if scan.parquet:
        frame = _parquet(session, table, files, paths)
    else:
        frame = _csv(session, table, files, paths).persist()  # So that it is parsed once.
        cleanup.callback(unless_spark_died, frame.unpersist)
        _refuse_footer(frame, table.label)
    return SparkTable(frame, table.names, table.label, not scan.parquet, dtypes)


def _parquet(session: Any, table: Source, files: Files, paths: list[str]) -> Any:
    reader = session.read.option("mergeSchema", "true")
    if files and len(table.names) > len(files[0][1].names):  # Hive partitions.
        base = _resolved(files[0][0]).parent
        while "=" in base.name:
            base = base.parent
        reader = reader.option("basePath", str(base))
    quoted = (f"`{str(name).replace('`', '``')}`" for name in table.names)
    return reader.parquet(*paths).select(*quoted)


def _csv(session: Any, table: Source, files: Files, paths: list[str]) -> Any:
    separators = {scan.plain_csv for _, scan in files}
    same_header = all(tuple(scan.names) == table.names for _, scan in files)
    if len(separators) != 1 or None in separators or not same_header:
        raise InputError(
            f"Spark reads Parquet, and UTF-8 CSV with its header on the first line. Convert "
            f"{table.label} to one of those, or run without Spark."
        )
    schema = ", ".join(f"c{position} string" for position in range(len(table.names)))
    options = {"header": True, "multiLine": True, "escape": '"', "mode": "FAILFAST"}
    return session.read.csv(paths, schema, sep=separators.pop(), **options)


def _resolved(path: Location) -> Location:
    return path if isinstance(path, Remote) else path.resolve()


def _refuse_footer(frame: Any, label: str) -> None:
    """The local reader drops totals and empty rows at the end, which Spark would take for data."""
    for row in frame.tail(1):
        cells = [cell.strip() for cell in row if cell and cell.strip()]
        if len(cells) < len(row) and (not cells or TOTAL.fullmatch(cells[0])):
            raise InputError(
                f"The last row of {label} looks empty or like a total. "
                "Remove it, or run without Spark."
            )
