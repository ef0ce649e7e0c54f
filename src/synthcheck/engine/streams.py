"""Opening files and lazy frames: whole if they fit, and otherwise so that any rows can be read."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from functools import cached_property, partial
from pathlib import Path

import numpy as np
import polars as pl

from synthcheck.columns.column import Column
from synthcheck.columns.containers import from_dictionaries
from synthcheck.columns.table import MemoryTable, Query, Search, Table
from synthcheck.engine.shuffle import part_of
from synthcheck.scratch import scratch_folder
from synthcheck.sources.formats.dictionaries import Dictionaries
from synthcheck.sources.lazy import ScanTable, reading_from

ROWS_WORTH_DICTIONARIES = 100_000
SAMPLED_ROWS = 1000
SPOOL_GROUP_ROWS = 1 << 16
EXPANSION = 5
"""A file is tried in memory only if so many times its size would fit."""


class Streamed:
    """Parquet files, one below the other, of which any rows of any columns can be read."""

    def __init__(
        self, parts: list[pl.LazyFrame], schema: pl.Schema, table: ScanTable | None = None
    ) -> None:
        """With `table`, the parts are its files as they are, and their dictionaries are used."""
        self._parts, self._dtypes = parts, schema.dtypes()
        heights = pl.collect_all(part.select(pl.len()) for part in parts)
        self._starts = np.cumsum([0, *(height.item() for height in heights)])
        self.height = int(self._starts[-1])
        self._files: list[Dictionaries] = []
        self.coded: dict[int, str] = {}
        if (
            table is not None
            and table.files
            and self.height >= ROWS_WORTH_DICTIONARIES
            and pl.String in self._dtypes
        ):
            self._find_dictionaries(table)

    def _find_dictionaries(self, table: ScanTable) -> None:
        self._files = [Dictionaries(path) for path, _ in table.files]
        names = set.intersection(*(file.coded_names() for file in self._files))
        for _, scan in table.files:
            dtypes = zip(scan.names, scan.frame.collect_schema().dtypes(), strict=True)
            names &= {name for name, dtype in dtypes if dtype == pl.String}
        if len(set(table.names)) == len(table.names):
            self.coded = {p: name for p, name in enumerate(table.scan.names) if name in names}

    @cached_property
    def widths(self) -> list[float]:
        """The bytes of a cell of each column."""
        sample = self.read_plain(range(len(self._dtypes)), range(min(self.height, SAMPLED_ROWS)))
        return [cells.estimated_size() / max(len(cells), 1) for cells in sample.values()]

    def _slices(self, rows: range) -> Iterator[tuple[int, int, int]]:
        """Give each file that holds some of the rows, with the first of them and their number."""
        first = int(self._starts[1:-1].searchsorted(rows.start, "right"))
        for part in range(first, max(int(self._starts[:-1].searchsorted(rows.stop)), first + 1)):
            start, stop = self._starts[part : part + 2].tolist()
            yield part, max(rows.start - start, 0), min(rows.stop, stop) - max(rows.start, start)

    def _scans(self, positions: Sequence[int], rows: range) -> Iterator[pl.LazyFrame]:
        cells = [pl.nth(position).cast(self._dtypes[position]) for position in positions]
        whole = len(rows) == self.height  # A slice keeps a filter from reaching the reader.
        for part, *span in self._slices(rows):
            yield (self._parts[part] if whole else self._parts[part].slice(*span)).select(cells)

    def read_plain(self, positions: Sequence[int], rows: range) -> dict[int, pl.Series]:
        """Read some rows of some columns with Polars."""
        if not positions:
            return {}
        return dict(
            zip(positions, pl.concat(pl.collect_all(self._scans(positions, rows))), strict=True)
        )

    def read_coded(self, position: int, rows: range) -> Column:
        """Read some rows of one of the `coded` columns."""
        spans = (span for span in self._slices(rows) if span[2])
        name = self.coded[position]
        return from_dictionaries(
            [c for part, *span in spans for c in self._files[part].read(name, *span)]
        )

    def part(self, table: Table, positions: Sequence[int], rows: range) -> MemoryTable:
        """Give some rows of some columns. A coded one is read by the thread that first uses it."""
        with reading_from(table.label):
            plain = self.read_plain([p for p in positions if p not in self.coded], rows)

        def cells(position: int) -> pl.Series | Column:
            with reading_from(table.label):
                return plain[position] if position in plain else self.read_coded(position, rows)

        def search(position: int, query: Query) -> pl.Series:
            with reading_from(table.label):
                scan = pl.concat(self._scans([position], rows))
                return query(scan).collect(engine="streaming").to_series().alias("")

        searches: dict[int, Search] = {p: partial(search, p) for p in positions if p in self.coded}
        return part_of(table, cells, len(rows), rows, searches)


def open_rows(
    table: ScanTable, allowed: float, row_bytes: int, cleanup: ExitStack
) -> MemoryTable | Streamed:
    """Read a table if it fits in `allowed` bytes, and otherwise prepare to stream it."""
    try:
        return _open(table, allowed, row_bytes, cleanup)
    except pl.exceptions.ComputeError:
        if table.scan.mended is None:
            raise
    table.scan = table.scan.mended()  # The file turned irregular beyond its first lines.
    table.notes = table.scan.notes
    return _open(table, allowed, row_bytes, cleanup)


def _open(
    table: ScanTable, allowed: float, row_bytes: int, cleanup: ExitStack
) -> MemoryTable | Streamed:
    scan, most = table.scan, int(allowed // row_bytes)
    may_fit = sum(path.stat().st_size for path, _ in table.files) * EXPANSION <= allowed
    if may_fit and not table.is_parquet:
        rows = scan.frame.head(min(most + 1, 2**31)).collect()
        if rows.height <= most:
            rows = scan.verify(rows.lazy()).collect() if scan.verify else rows
            return part_of(table, rows.to_series, rows.height, range(rows.height))
        del rows
    frame = scan.frame if table.is_parquet else _spool(scan.frame, cleanup)
    verified = scan.verify(frame) if scan.verify else frame
    if verified is scan.frame:
        streamed = Streamed(scan.parts or [frame], frame.collect_schema(), table)
    else:  # Where rows were dropped, a range of them is no longer cheap to read.
        frame = frame if verified is frame else _spool(verified, cleanup)
        streamed = Streamed([frame], frame.collect_schema())
    if may_fit and streamed.height <= most:
        return streamed.part(table, range(len(table.names)), range(streamed.height))
    return streamed


def _spool(frame: pl.LazyFrame, cleanup: ExitStack) -> pl.LazyFrame:
    """Parse or compute the rows once, into a columnar file."""
    folder = cleanup.enter_context(tempfile.TemporaryDirectory(dir=scratch_folder()))
    path = Path(folder, "rows.parquet")
    frame.sink_parquet(path, compression="lz4", statistics=False, row_group_size=SPOOL_GROUP_ROWS)
    return pl.scan_parquet(path, glob=False)
