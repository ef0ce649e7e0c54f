"""The source for whatever Polars can scan: files, URLs and lazy frames."""

import re
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import polars as pl

from synthcheck.columns.table import MemoryTable
from synthcheck.errors import InputError
from synthcheck.output import Scratch, scratch_file
from synthcheck.sources.formats.footers import TOTAL
from synthcheck.sources.formats.scan import Scan
from synthcheck.sources.lazy import RowStream, Source, SparkTable, unless_spark_died
from synthcheck.sources.locations import Location, Remote, size_of
from synthcheck.sources.parquet_stream import ParquetStream

SPOOL_GROUP_ROWS = 1 << 16
EXPANSION = 5
"""We try to load files only if this many times their size on disk would fit."""


class ScanTable(Source):
    """A Polars scan. `files` are the files behind it.

    `scratch` holds the copies that the scan reads. They go when the run that opens the table ends.
    """

    def __init__(
        self,
        scan: Scan,
        label: str,
        files: Sequence[tuple[Location, Scan]] = (),
        scratch: Scratch | None = None,
    ) -> None:
        super().__init__(scan.names, label, scan.untyped)
        self.notes = scan.notes
        self.empty = pl.DataFrame(schema=scan.frame.collect_schema())
        self._scan, self._files = scan, files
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
            return self._open(max_rows)
        except pl.exceptions.ComputeError:
            if self._scan.mended is None:
                raise
        self._scan = self._scan.mended()  # The file is malformed somewhere past its first lines.
        self.notes = self._scan.notes
        return self._open(max_rows)

    def _open(self, max_rows: int) -> MemoryTable | RowStream:
        scan = self._scan
        if max_rows >= 0 and not self._is_parquet:
            rows = scan.frame.head(min(max_rows + 1, 2**31)).collect()
            if rows.height <= max_rows:
                rows = scan.verify(rows.lazy()).collect() if scan.verify else rows
                return self.with_rows(rows.to_series, rows.height, range(rows.height))
            del rows
        frame = scan.frame if self._is_parquet else _spool(scan.frame)
        verified = scan.verify(frame) if scan.verify else frame
        if verified is scan.frame:
            local = [(path, part) for path, part in self._files if isinstance(path, Path)]
            stream = ParquetStream(self, scan.parts or [frame], frame.collect_schema(), local)
        else:  # If `verify` dropped rows, ranges are cheap to read only from a new copy.
            frame = frame if verified is frame else _spool(verified)
            stream = ParquetStream(self, [frame], frame.collect_schema())
        if stream.height <= max_rows:
            return stream.read(range(len(self.names)), range(stream.height))
        return stream

    def to_spark(self, session: Any, cleanup: ExitStack) -> SparkTable:
        """Read Parquet or plain CSV with Spark's own readers."""
        cleanup.callback(self._scratch.close)
        dtypes = [pl.String() if d in (pl.Categorical, pl.Enum) else d for d in self.empty.dtypes]
        paths = [
            re.sub(r"([\[\]{}*?\\])", r"\\\1", str(_resolved(path))) for path, _ in self._files
        ]
        if self._is_parquet:
            frame = self._spark_parquet(session, paths)
        else:
            frame = self._spark_csv(session, paths).persist()  # So that it is parsed once.
            cleanup.callback(unless_spark_died, frame.unpersist)
            _refuse_footer(frame, self.label)
        return SparkTable(frame, self.names, self.label, not self._is_parquet, dtypes)

    def _spark_parquet(self, session: Any, paths: list[str]) -> Any:
        reader = session.read.option("mergeSchema", "true")
        if self._files and len(self.names) > len(self._files[0][1].names):  # Hive partitions.
            base = _resolved(self._files[0][0]).parent
            while "=" in base.name:
                base = base.parent
            reader = reader.option("basePath", str(base))
        quoted = (f"`{str(name).replace('`', '``')}`" for name in self.names)
        return reader.parquet(*paths).select(*quoted)

    def _spark_csv(self, session: Any, paths: list[str]) -> Any:
        separators = {scan.plain_csv for _, scan in self._files}
        same_header = all(scan.names == self._scan.names for _, scan in self._files)
        if len(separators) != 1 or None in separators or not same_header:
            raise InputError(
                f"Spark reads Parquet, and UTF-8 CSV with its header on the first line. Convert "
                f"{self.label} to one of those, or run without Spark."
            )
        schema = ", ".join(f"c{position} string" for position in range(len(self.names)))
        options = {"header": True, "multiLine": True, "escape": '"', "mode": "FAILFAST"}
        return session.read.csv(paths, schema, sep=separators.pop(), **options)


def _resolved(path: Location) -> Location:
    return path if isinstance(path, Remote) else path.resolve()


def _spool(frame: pl.LazyFrame) -> pl.LazyFrame:
    """Parse or compute the rows once, into a temporary Parquet file."""
    path = scratch_file()
    frame.sink_parquet(path, compression="lz4", statistics=False, row_group_size=SPOOL_GROUP_ROWS)
    return pl.scan_parquet(path, glob=False)


def _refuse_footer(frame: Any, label: str) -> None:
    """The local reader drops totals and empty rows at the end, which Spark would take for data."""
    for row in frame.tail(1):
        cells = [cell.strip() for cell in row if cell and cell.strip()]
        if len(cells) < len(row) and (not cells or TOTAL.fullmatch(cells[0])):
            raise InputError(
                f"The last row of {label} looks empty or like a total. "
                "Remove it, or run without Spark."
            )
