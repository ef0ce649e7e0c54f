"""Tables whose rows are not in memory: files, lazy frames and Spark frames."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import polars as pl

from synthcheck.columns.containers import is_instance
from synthcheck.columns.table import StoredTable
from synthcheck.metadata import Name
from synthcheck.sources.files import unreadable
from synthcheck.sources.formats.scan import Scan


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


class LazyTable(StoredTable):
    """A table of which only the schema is at hand. `empty` has that schema and no rows."""

    empty: pl.DataFrame

    def is_nested(self, position: int) -> bool:
        dtype = self.empty.to_series(position).dtype
        return dtype.is_nested() or dtype == pl.Binary


class ScanTable(LazyTable):
    """Files or a lazy frame. The engine loads the rows if they fit, and streams them otherwise.

    `files` are the local files behind it, each with its own scan, and `url` a remote Parquet table.
    """

    def __init__(
        self,
        scan: Scan,
        label: str,
        files: Sequence[tuple[Path, Scan]] = (),
        url: str | None = None,
    ) -> None:
        super().__init__(scan.names, label, scan.untyped)
        self.scan, self.files, self.url = scan, files, url
        self.notes = scan.notes
        self.empty = pl.DataFrame(schema=scan.frame.collect_schema())

    @property
    def is_parquet(self) -> bool:
        """Whether any range of rows of any column can be read without the rest."""
        names = [path.name.lower() for path, _ in self.files]
        return self.url is not None or (
            bool(names) and all(n.endswith((".parquet", ".pq")) for n in names)
        )


class SparkTable(LazyTable):
    """A Spark frame, with positional names inside. `dtypes` override what Spark makes of a file."""

    def __init__(
        self,
        frame: Any,
        names: Sequence[Name],
        label: str,
        untyped: bool = False,
        dtypes: Sequence[pl.DataType] | None = None,
    ) -> None:
        from pyspark.sql.pandas.types import to_arrow_schema

        super().__init__(names, label, untyped)
        self.frame = frame.toDF(*(f"c{position}" for position in range(len(names))))
        self.empty = pl.DataFrame(to_arrow_schema(self.frame.schema, timezone="UTC").empty_table())
        if dtypes is not None:
            self.empty = pl.DataFrame(schema=dict(zip(self.empty.columns, dtypes, strict=True)))
