"""Writing a table's batches to private files, so that the database is read only once."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import polars as pl
import pyarrow as pa

from synthcheck.columns.arrow import plain_array
from synthcheck.columns.column import FIRST_DAY, LAST_DAY
from synthcheck.output import scratch_file
from synthcheck.sources.databases.reader import Batch
from synthcheck.sources.formats.columnar import TICKS_IN_A_DAY

GROUP_BYTES = 1 << 24


def spool(batches: Iterable[Batch]) -> tuple[pl.LazyFrame, list[Path]]:
    """Write Arrow files, a new one whenever a column's type widens, and scan them as one table."""
    paths: list[Path] = []
    schema = writer = None
    with ExitStack() as files:
        for group in _grouped(map(_plain, batches)):
            if (wider := _widened(schema or group.schema, group.schema)) != schema or not writer:
                files.close()
                paths.append(scratch_file())
                sink = files.enter_context(pa.OSFile(str(paths[-1]), "wb"))
                schema, writer = wider, files.enter_context(pa.ipc.new_file(sink, wider))
            writer.write_table(group.cast(schema, safe=False))
    parts = [pl.scan_ipc(path, glob=False, hive_partitioning=False) for path in paths]
    dtypes = parts[-1].collect_schema()
    frame = pl.concat(part.cast(dtypes) for part in parts)
    return frame.select(map(_within_calendar, dtypes.names(), dtypes.dtypes())), paths


def _grouped(tables: Iterable[Any]) -> Iterator[Any]:
    """Join small batches, since Polars is slow on a column of many chunks."""
    waiting: list[Any] = []
    size = 0
    for table in tables:
        if waiting and (size >= GROUP_BYTES or table.schema != waiting[0].schema):
            yield pa.concat_tables(waiting).combine_chunks()
            waiting, size = [], 0
        waiting.append(table)
        size += table.get_total_buffer_size()
    yield pa.concat_tables(waiting).combine_chunks()


def _plain(batch: Batch) -> Any:
    """Name the columns by position, and give them types that Polars reads."""
    return pa.table({str(place): _plain_column(cells) for place, cells in enumerate(batch.columns)})


def _plain_column(cells: Any) -> Any:
    cells = plain_array(cells)
    kind = cells.type
    if pa.types.is_dictionary(kind):  # Each batch may have its own, which one file cannot hold.
        return _plain_column(cells.cast(kind.value_type))
    if pa.types.is_timestamp(kind):  # Only the instant counts.
        return cells.cast(pa.timestamp(kind.unit))
    if pa.types.is_nested(kind) or "binary" in str(kind):
        return pa.nulls(len(cells), pa.binary())  # Such columns are skipped, with a note.
    return cells


def _widened(first: Any, second: Any) -> Any:
    """Give the schema that holds the values of both."""

    def wider(one: Any, other: Any) -> Any:
        try:
            both = [pa.schema([one]), pa.schema([other])]
            return pa.unify_schemas(both, promote_options="permissive").field(0)
        except pa.ArrowException:
            return one.with_type(pa.large_string())

    return first if first == second else pa.schema(map(wider, first, second))


def _within_calendar(name: str, dtype: pl.DataType) -> pl.Expr:
    """Bring dates such as `infinity` to the ends of the years 1 to 9999."""
    unit = getattr(dtype, "time_unit", None)
    if dtype not in (pl.Date, pl.Datetime) or unit == "ns":
        return pl.col(name)
    day = TICKS_IN_A_DAY[unit] if unit else 1
    return pl.col(name).to_physical().clip(FIRST_DAY * day, (LAST_DAY + 1) * day - 1).cast(dtype)
