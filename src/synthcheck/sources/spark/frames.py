"""The user's Spark frame as a table."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from functools import cached_property, partial
from typing import Any

import polars as pl

from synthcheck.columns.table import MemoryTable, Table
from synthcheck.metadata import Name
from synthcheck.sources.lazy import Source
from synthcheck.sources.spark.rows import Reader, Size
from synthcheck.sources.spark.tasks import Records, collect, failures_explained


class SparkTable(Source):
    """A classic or Connect frame, its columns renamed by position. It is its own `SparkRows`."""

    spark_only = True

    def __init__(self, frame: Any, names: Sequence[Name], label: str) -> None:
        super().__init__(names, label)
        self.session = frame.sparkSession
        with failures_explained():
            self._frame = frame.toDF(*(f"c{position}" for position in range(len(names))))
            self.empty = _to_polars(self._frame.limit(0).toArrow())

    def to_spark(self, session: Any, cleanup: ExitStack) -> SparkTable:
        return self

    @cached_property
    def size(self) -> Size:
        """As in `SparkRows`. Connect has no call that gives the number of partitions."""
        origins = self._frame.selectExpr("spark_partition_id() AS origin")
        ((rows, last),) = collect(origins.selectExpr("count(*)", "max(origin)"))
        return Size(rows, (last or 0) + 1)

    def select(self, positions: Sequence[int]) -> tuple[Any, Reader]:
        """As in `SparkRows`. With no columns to read, a constant one keeps the row count."""
        names = [f"c{position}" for position in positions] or ["true"]
        return self._frame.selectExpr(*names), partial(_read, positions)


def _to_polars(rows: Any) -> pl.DataFrame:
    """Convert Arrow data. Its times are in the session's zone, which Polars may not know."""
    import pyarrow as pa

    from synthcheck.columns.arrow import plain_array

    return pl.DataFrame(pa.table(list(map(plain_array, rows.columns)), rows.schema.names))


def _read(
    positions: Sequence[int], table: Table, batch_rows: int, records: Records
) -> Iterator[MemoryTable]:
    """Put Spark's small Arrow batches together into larger ones."""
    import pyarrow as pa

    def part(held: list[Any]) -> MemoryTable:
        rows = _to_polars(pa.Table.from_batches(held)).rechunk()
        columns = dict(zip(positions, rows, strict=False))
        return table.with_rows(columns.__getitem__, rows.height, None)

    held, height = [], 0
    for record in records:
        held.append(record)
        height += record.num_rows
        if height >= batch_rows:
            yield part(held)
            held, height = [], 0
    if height:
        yield part(held)
