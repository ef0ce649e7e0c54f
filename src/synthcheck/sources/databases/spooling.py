"""Writing a table's batches to private files, so that the database is read only once."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import polars as pl
import pyarrow as pa

from synthcheck.columns.arrow import plain_array
from synthcheck.columns.column import FIRST_DAY, LAST_DAY
from synthcheck.output import scratch_file
from synthcheck.sources.databases.ahead import stop_if_abandoned
from synthcheck.sources.databases.reader import Batch
from synthcheck.sources.formats.columnar import TICKS_IN_A_DAY

GROUP_BYTES = 1 << 24


def spool(batches: Iterable[Batch], untyped: bool) -> tuple[pl.LazyFrame, list[Path]]:
    """Write Arrow files, a new one whenever a column's type widens, and scan them as one table."""
    paths: list[Path] = []
    schema = writer = None
    with ExitStack() as files:
        for group in map(_plain, _grouped(batches)):
            wider = group.schema if schema is None else _widened(schema, group.schema, untyped)
            if writer is None or wider != schema:
                files.close()
                paths.append(scratch_file())
                schema, writer = wider, files.enter_context(_writing(paths[-1], wider))
            writer(group)
    parts = [pl.scan_ipc(path, glob=False, hive_partitioning=False) for path in paths]
    dtypes = parts[-1].collect_schema()
    if untyped:  # A column without a value is text, as in a CSV file.
        dtypes = pl.Schema({n: pl.String() if d == pl.Null else d for n, d in dtypes.items()})
    frame = pl.concat(part.cast(dtypes) for part in parts)
    return frame.select(map(_within_calendar, dtypes.names(), dtypes.dtypes(), strict=True)), paths


@contextmanager
def _writing(path: Path, schema: Any) -> Iterator[Callable[[Any], None]]:
    """Give a function that writes a table on another thread, while the next one is fetched."""
    with (
        pa.OSFile(str(path), "wb") as sink,
        pa.ipc.new_file(sink, schema) as file,
        ThreadPoolExecutor(1) as thread,
    ):
        writing = thread.submit(lambda: None)

        def write(group: Any) -> None:
            columns = map(_cast, group.combine_chunks().columns, schema.types, strict=True)
            file.write_table(pa.table(list(columns), schema=schema))

        def start(group: Any) -> None:
            nonlocal writing
            writing.result()
            writing = thread.submit(write, group)

        yield start
        writing.result()


def _grouped(batches: Iterable[Batch]) -> Iterator[Any]:
    """Join small batches, since Polars is slow on a column of many chunks."""
    waiting: list[Any] = []
    size = 0
    for table in (pa.Table.from_batches([batch]) for batch in batches):
        stop_if_abandoned()
        if waiting and (size >= GROUP_BYTES or table.schema != waiting[0].schema):
            yield pa.concat_tables(waiting)
            waiting, size = [], 0
        waiting = [*waiting, table] if size else [table]  # A batch without rows is only a schema.
        size += table.num_rows and table.get_total_buffer_size() + 1
    yield pa.concat_tables(waiting)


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


def _widened(first: Any, second: Any, untyped: bool) -> Any:
    """Give the schema that holds the values of both."""

    def wider(one: Any, other: Any) -> Any:
        try:
            both = [pa.schema([one]), pa.schema([other])]
            promotion = "default" if untyped else "permissive"
            return pa.unify_schemas(both, promote_options=promotion).field(0)
        except pa.ArrowException:
            return one.with_type(pa.large_string())

    return first if first == second else pa.schema(map(wider, first, second, strict=True))


def _cast(cells: Any, kind: Any) -> Any:
    if cells.type != kind and kind == pa.large_string():  # As Polars writes the earlier files.
        return pl.Series(cells).cast(pl.String).to_arrow()
    return cells.cast(kind, safe=False)


def _within_calendar(name: str, dtype: pl.DataType) -> pl.Expr:
    """Bring dates such as `infinity` to the ends of the years 1 to 9999."""
    unit = getattr(dtype, "time_unit", None)
    if dtype not in (pl.Date, pl.Datetime) or unit == "ns":
        return pl.col(name)
    day = TICKS_IN_A_DAY[unit] if unit else 1
    return pl.col(name).to_physical().clip(FIRST_DAY * day, (LAST_DAY + 1) * day - 1).cast(dtype)
