"""What the engine may ask of a table whose rows are on Spark."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, Protocol

from synthcheck.columns.table import MemoryTable, Table
from synthcheck.sources.spark.tasks import Records

Reader = Callable[[Table, int, Records], Iterator[MemoryTable]]
"""Turns a partition into parts of the table, of about so many rows each. It runs on an executor."""


class Size(NamedTuple):
    """The number of a table's rows, and of the partitions that hold them."""

    rows: int
    partitions: int


class SparkRows(Protocol):
    """A table as `Source.to_spark` gives it."""

    @property
    def session(self) -> Any:
        """The Spark session, classic or Connect."""

    @property
    def size(self) -> Size:
        """How large the table is."""

    def select(self, positions: Sequence[int]) -> tuple[Any, Reader]:
        """Give a Spark frame that stands for some columns, and the way to read its partitions."""
