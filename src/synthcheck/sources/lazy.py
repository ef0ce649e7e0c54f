"""The source protocol: what the engine may ask of a table whose rows are not in memory."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any, Protocol

import polars as pl

from synthcheck.columns.containers import is_instance
from synthcheck.columns.table import MemoryTable, StoredTable
from synthcheck.sources.files import unreadable


class RowStream(Protocol):
    """An open table that is too large to load, of which any range of rows can be read."""

    height: int

    @property
    def widths(self) -> list[float]:
        """The average bytes of a cell in each column."""

    def read(self, positions: Sequence[int], rows: range) -> MemoryTable:
        """Read a range of rows of the columns at these positions."""


class Source(StoredTable):
    """A table of which only the schema is known so far. `empty` has that schema and no rows.

    Whatever a source must release when the run ends, it registers with `cleanup`.
    """

    empty: pl.DataFrame
    spark_only = False
    """Whether only Spark can reach the rows, so that `open` is never called."""

    def open(self, max_bytes: float, row_bytes: int, cleanup: ExitStack) -> MemoryTable | RowStream:
        """Load the rows if they fit in `max_bytes` at `row_bytes` each, or else stream them."""
        raise NotImplementedError

    def to_spark(self, session: Any, cleanup: ExitStack) -> Any:
        """Give the rows as a Spark frame, with the dtypes that `open` would give."""
        raise NotImplementedError

    def is_nested(self, position: int) -> bool:
        dtype = self.empty.to_series(position).dtype
        return dtype.is_nested() or dtype == pl.Binary


@contextmanager
def reading_from(label: str) -> Iterator[None]:
    """Turn a reader's failure into an error that names the file."""
    try:
        yield
    except (Exception, pl.exceptions.PanicException) as error:
        known = isinstance(
            error, OSError | pl.exceptions.PolarsError | pl.exceptions.PanicException
        )
        if known or is_instance(error, "pyarrow", "ArrowException"):
            raise unreadable(label, error) from None
        raise
