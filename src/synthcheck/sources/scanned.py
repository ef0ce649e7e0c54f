"""The source for whatever Polars can scan: files, URLs and lazy frames."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import polars as pl

from synthcheck.columns.table import MemoryTable
from synthcheck.errors import InputError
from synthcheck.output import Scratch, scratch_file
from synthcheck.sources.files import FileOptions
from synthcheck.sources.formats.scan import Scan
from synthcheck.sources.lazy import RowStream, Source, reading_from
from synthcheck.sources.locations import Location, size_of
from synthcheck.sources.parquet_stream import ParquetStream

SPOOL_GROUP_ROWS, SPOOL_GROUP_BYTES = 1 << 16, 1 << 24
LONGEST_UNSEEN = 10_000
"""A table is loaded without a look at its text if it would fit with rows of so many bytes."""
EXPANSION = 5
"""We try to load files only if this many times their size on disk would fit."""


class ScanTable(Source):
    """A Polars scan. `files` are the files behind it.

    `scratch` holds the copies that the scan reads. They go when the run that opens the table ends.
    `options` are given if the files can be opened again with them, as Spark's executors do.
    """

    def __init__(
        self,
        scan: Scan,
        label: str,
        files: Sequence[tuple[Location, Scan]] = (),
        scratch: Scratch | None = None,
        options: FileOptions | None = None,
    ) -> None:
        super().__init__(scan.names, label, scan.untyped)
        self.notes = scan.notes
        self.empty = pl.DataFrame(schema=scan.frame.collect_schema())
        self._scan, self._files, self._options = scan, files, options
        self._scratch = scratch or Scratch()
        self._is_parquet = scan.parquet

    def open(self, max_bytes: float, row_bytes: int, cleanup: ExitStack) -> MemoryTable | RowStream:
        cleanup.callback(self._scratch.close)
        with self._scratch.collecting():
            return self._open_or_mend(max_bytes, row_bytes)

    def _open_or_mend(self, max_bytes: float, row_bytes: int) -> MemoryTable | RowStream:
        may_fit = sum(size_of(path) for path, _ in self._files) * EXPANSION <= max_bytes
        max_rows = int(max_bytes // row_bytes) if may_fit else -1
        try:
            return self._open(max_rows, max_bytes)
        except pl.exceptions.ComputeError:
            if self._scan.mended is None:
                raise
        self._scan = self._scan.mended()  # The file is malformed somewhere past its first lines.
        self.notes = self._scan.notes
        return self._open(max_rows, max_bytes)

    def _open(self, max_rows: int, max_bytes: float) -> MemoryTable | RowStream:
        scan = self._scan
        if max_rows >= 0 and not self._is_parquet:
            rows = scan.frame.head(min(max_rows + 1, 2**31)).collect()
            if rows.height <= max_rows:
                rows = scan.verify(rows.lazy()).collect() if scan.verify else rows
                return self.with_rows(rows.to_series, rows.height, range(rows.height))
            del rows
        frame = scan.frame if self._is_parquet else _spool(scan.frame, self._group_rows())
        verified = scan.verify(frame) if scan.verify else frame
        if verified is scan.frame:
            local = [(path, part) for path, part in self._files if isinstance(path, Path)]
            stream = ParquetStream(self, scan.parts or [frame], frame.collect_schema(), local)
        else:  # If `verify` dropped rows, ranges are cheap to read only from a new copy.
            frame = frame if verified is frame else _spool(verified, self._group_rows())
            stream = ParquetStream(self, [frame], frame.collect_schema())
        if stream.height <= max_rows and self._text_fits(stream, max_bytes):
            return stream.read(range(len(self.names)), range(stream.height))
        return stream

    def _group_rows(self) -> int:
        """Give the rows of a spooled row group. A lazy frame is not computed just to find out."""
        if not self._files:
            return SPOOL_GROUP_ROWS
        first = self._scan.frame.head(100).collect()
        row_bytes = max(first.estimated_size() / max(first.height, 1), 1)
        return int(min(SPOOL_GROUP_ROWS, SPOOL_GROUP_BYTES / row_bytes + 1))

    def _text_fits(self, stream: ParquetStream, max_bytes: float) -> bool:
        """Look at the first rows, since long text may take next to nothing on disk."""
        if pl.String not in self.empty.dtypes or stream.height * LONGEST_UNSEEN <= max_bytes:
            return True
        return stream.height * sum(stream.widths) <= max_bytes

    def to_spark(self, session: Any, cleanup: ExitStack) -> Any:
        from synthcheck.sources.spark.files import read_files

        cleanup.callback(self._scratch.close)
        return read_files(session, self, self._scan, self._files, self._options, cleanup)


class QueryTable(ScanTable):
    """The user's lazy frame, whose failure is no sign of a damaged file."""

    def __init__(self, frame: pl.LazyFrame, label: str) -> None:
        with reading_from(label), _computing(label):
            super().__init__(Scan(frame, frame.collect_schema().names()), label)

    def open(self, max_bytes: float, row_bytes: int, cleanup: ExitStack) -> MemoryTable | RowStream:
        with _computing(self.label):
            return super().open(max_bytes, row_bytes, cleanup)


@contextmanager
def _computing(label: str) -> Iterator[None]:
    try:
        yield
    except pl.exceptions.PolarsError as error:
        if "os error" in str(error):  # Such as a full disk, which has its own message.
            raise
        raise InputError(  # Polars' message may quote cells.
            f"The lazy frame for {label} failed with a Polars {type(error).__name__}. "
            "Call its collect() to see why."
        ) from None


def _spool(frame: pl.LazyFrame, group_rows: int) -> pl.LazyFrame:
    """Parse or compute the rows once, into a temporary Parquet file."""
    path = scratch_file()
    frame.sink_parquet(path, compression="lz4", statistics=False, row_group_size=group_rows)
    return pl.scan_parquet(path, glob=False)
