"""Parquet and Arrow IPC files."""

import datetime as dt
import re
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl

from synthcheck.errors import InputError
from synthcheck.output import scratch_file
from synthcheck.sources.formats.file_io import corrupt, utf8_path
from synthcheck.sources.formats.scan import Scan, limit_columns
from synthcheck.wording import quote

PANDAS_INDEX = re.compile(r"__index_level_\d+__")
FIRST_DAY, LAST_DAY = ((day - dt.date(1970, 1, 1)).days for day in (dt.date.min, dt.date.max))
TICKS_IN_A_DAY = {"ms": 86_400_000, "us": 86_400_000_000}


def scan_parquet(path: Path) -> Scan:
    """Open a Parquet file."""
    scan = partial(pl.scan_parquet, utf8_path(path), glob=False, hive_partitioning=False)
    try:
        schema = scan().collect_schema()
    except pl.exceptions.DuplicateError:
        return _through_arrow(path, parquet=True)
    frame, names = scan(), schema.names()
    if pl.Datetime("ns") in schema.dtypes() and (legacy := _int96_columns(path)):
        # As nanoseconds, these would be clamped to the years 1677 to 2262.
        wide = {n: pl.Datetime("us") if n in legacy else dtype for n, dtype in schema.items()}
        frame = scan(schema=wide, cast_options=pl.ScanCastOptions(datetime_cast="downcast"))
    return _typed(frame, names, path)


def scan_ipc(path: Path) -> Scan:
    """Open an Arrow file, in the file or the stream format."""
    import pyarrow as pa

    try:
        with path.open("rb") as file:
            names = pa.ipc.open_file(file).schema.names
    except pa.ArrowInvalid:
        return _through_arrow(path, parquet=False)
    if len(set(names)) < len(names):
        return _through_arrow(path, parquet=False)
    return _typed(pl.scan_ipc(utf8_path(path), glob=False, hive_partitioning=False), names, path)


def _int96_columns(path: Path) -> set[str]:
    import pyarrow.parquet as pq

    return {c.path for c in pq.read_metadata(utf8_path(path)).schema if c.physical_type == "INT96"}


def _through_arrow(path: Path, parquet: bool) -> Scan:
    """Copy what Polars cannot scan: an Arrow stream, or columns that share a name."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    batches: Iterable[Any]
    copy = scratch_file()
    try:
        with path.open("rb") as file:
            if parquet:
                reader = pq.ParquetFile(file, coerce_int96_timestamp_unit="us")
                schema, batches = reader.schema_arrow, reader.iter_batches()
            elif file.peek(6).startswith(b"ARROW1"):
                reader = pa.ipc.open_file(file)
                schema = reader.schema
                batches = map(reader.get_batch, range(reader.num_record_batches))
            else:
                batches = reader = pa.ipc.open_stream(file)
                schema = reader.schema
            numbered = pa.schema(field.with_name(str(i)) for i, field in enumerate(schema))
            with pq.ParquetWriter(copy, numbered) as writer:
                for batch in batches:
                    writer.write_batch(batch.rename_columns(numbered.names))
    except pa.ArrowException:
        raise corrupt(path) from None
    return _typed(pl.scan_parquet(copy, glob=False), schema.names, path)


def _typed(frame: pl.LazyFrame, names: list[str], path: Path) -> Scan:
    limit_columns(len(names), path)
    notes = []
    kept = [position for position, name in enumerate(names) if not PANDAS_INDEX.fullmatch(name)]
    kept = kept or list(range(len(names)))
    if len(kept) < len(names):
        notes.append(f"Skipped the unnamed index that pandas saved in {path}.")
    # Polars would treat a name such as `^a.*$` as a regular expression.
    frame = frame.select(pl.nth(position).alias(str(position)) for position in kept)
    names = [names[position] for position in kept]
    ticks = {
        position: 1 if dtype == pl.Date else TICKS_IN_A_DAY[dtype.time_unit]  # type: ignore[attr-defined]
        for position, dtype in enumerate(frame.collect_schema().dtypes())
        if dtype in (pl.Date, pl.Datetime) and getattr(dtype, "time_unit", None) != "ns"
    }
    verify = partial(_within_calendar, ticks, names, path) if ticks else None
    return Scan(frame, names, notes=notes, verify=verify)


def _within_calendar(
    ticks: dict[int, int], names: list[str], path: Path, rows: pl.LazyFrame
) -> pl.LazyFrame:
    inside = (
        pl.nth(position)
        .to_physical()
        .is_between(FIRST_DAY * day, (LAST_DAY + 1) * day - 1)
        .all()
        .alias(str(position))
        for position, day in ticks.items()
    )
    for position, fine in zip(ticks, rows.select(inside).collect().row(0), strict=True):
        if not fine:
            raise InputError(
                f"Column {quote(names[position])} of {path} has a date outside the years 1 to "
                "9999. Correct it, or leave the cell empty."
            )
    return rows
