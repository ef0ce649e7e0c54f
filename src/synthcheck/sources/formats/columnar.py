"""Parquet and Arrow IPC files."""

import re
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from typing import Any

import polars as pl

from synthcheck.columns.column import DAY, FIRST_DAY, LAST_DAY, OUTSIDE_CALENDAR, CellError
from synthcheck.output import scratch_file
from synthcheck.sources.formats.file_io import utf8_path
from synthcheck.sources.formats.scan import Scan, limit_columns
from synthcheck.sources.locations import Location, Remote
from synthcheck.wording import quote

PANDAS_INDEX = re.compile(r"__index_level_\d+__")
TICKS_IN_A_DAY = {"ms": DAY // 1000, "us": DAY}


def scan_parquet(path: Location) -> Scan:
    """Open a Parquet file. In a bucket it is read where it is, like a local one."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    source = str(path) if isinstance(path, Remote) and path.is_plain else utf8_path(path)
    legacy = set()
    with path.open("rb") as file, suppress(pa.ArrowNotImplementedError):  # Polars may know it.
        footer = pq.ParquetFile(file)
        if _has_intervals(footer.schema) or not _polars_reads(footer.schema_arrow):
            return _through_arrow(path, parquet=True)
        legacy = {column.path for column in footer.schema if column.physical_type == "INT96"}
    scan = partial(pl.scan_parquet, source, glob=False, hive_partitioning=False)
    frame = scan()
    schema = frame.collect_schema()
    if legacy:  # As nanoseconds, these would be clamped to the years 1677 to 2262.
        wide = {n: pl.Datetime("us") if n in legacy else dtype for n, dtype in schema.items()}
        frame = scan(schema=wide, cast_options=pl.ScanCastOptions(datetime_cast="downcast"))
    return typed_scan(frame, schema.names(), path, parquet=True)


def scan_ipc(path: Location) -> Scan:
    """Open an Arrow file, in the file or the stream format."""
    import pyarrow as pa

    source = utf8_path(path)
    try:
        with source.open("rb") as file:
            schema = pa.ipc.open_file(file).schema
    except pa.ArrowInvalid:
        return _through_arrow(path, parquet=False)
    if not _polars_reads(schema):
        return _through_arrow(path, parquet=False)
    frame = pl.scan_ipc(source, glob=False, hive_partitioning=False)
    return typed_scan(frame, schema.names, path)


def _polars_reads(schema: Any) -> bool:
    from synthcheck.columns.arrow import is_plain

    return len(set(schema.names)) == len(schema) and all(map(is_plain, schema))


def _has_intervals(columns: Any) -> bool:
    """Detect Parquet's own intervals, which PyArrow shows as bytes and Polars cannot read."""
    return any(column.converted_type == "INTERVAL" for column in columns)


def _through_arrow(path: Location, parquet: bool) -> Scan:
    """Copy what Polars cannot scan: an Arrow stream, repeated names, or an unusual type."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    from synthcheck.columns.arrow import is_plain, plain_array

    def converted(batch: Any) -> Any:
        return pa.table(list(map(plain_array, batch.columns, schema, strict=True)), names=numbers)

    batches: Iterable[Any]
    copy = scratch_file()
    with utf8_path(path).open("rb") as file:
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
        numbers = [str(position) for position in range(len(schema))]
        plain = converted(pa.table([pa.nulls(0, field.type) for field in schema], numbers)).schema
        with pq.ParquetWriter(copy, plain) as writer:
            for batch in batches:
                writer.write_table(converted(batch).cast(plain))
    same = all(is_plain(field) or pa.types.is_timestamp(field.type) for field in schema)
    frame = pl.scan_parquet(copy, glob=False)
    return typed_scan(frame, schema.names, path, parquet and same)


def typed_scan(
    frame: pl.LazyFrame,
    names: list[str],
    path: Location,
    parquet: bool = False,
) -> Scan:
    """Wrap the frame of a file that has types."""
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
    return Scan(frame, names, notes=notes, verify=verify, parquet=parquet)


def _within_calendar(
    ticks: dict[int, int], names: list[str], path: Location, rows: pl.LazyFrame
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
            raise CellError(OUTSIDE_CALENDAR, f"Column {quote(names[position])} of {path}")
    return rows
