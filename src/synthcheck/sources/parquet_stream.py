"""Reading ranges of rows from Parquet files.

Dictionary-encoded text is read with PyArrow, which keeps the file's dictionary. Polars would
expand it to strings, which we would then have to encode again. So is long text in large row
groups, since Polars holds a whole row group to give any of its rows.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from synthcheck.columns.column import Column
from synthcheck.columns.containers import from_dictionaries
from synthcheck.columns.table import MemoryTable, Query, Search, Table
from synthcheck.sources.formats.file_io import utf8_path
from synthcheck.sources.formats.scan import Scan
from synthcheck.sources.lazy import reading_from

ROWS_WORTH_DICTIONARIES = 100_000
SAMPLED_ROWS = 1000
LONG_TEXT, LARGEST_CHUNK = 100, 1 << 25
"""The bytes of a cell, and of a column in one row group, past which it is read page by page."""
MAX_BYTES_PER_CODE = 3
"""A column that takes more than this for each cell stores its text in full, not as codes."""
DELTA_ENCODINGS = frozenset({"DELTA_BYTE_ARRAY", "DELTA_LENGTH_BYTE_ARRAY"})
"""PyArrow cannot give these as dictionaries. A writer may turn to them in any row group."""


class ParquetStream:
    """A `RowStream` over `parts`, the scans of Parquet files that together make up `table`.

    Pass `files` if the parts are those files unchanged, so that their dictionaries can be used.
    """

    def __init__(
        self,
        table: Table,
        parts: list[pl.LazyFrame],
        schema: pl.Schema,
        files: Sequence[tuple[Path, Scan]] = (),
    ) -> None:
        self._table, self._parts, self._dtypes = table, parts, schema.dtypes()
        heights = pl.collect_all(part.select(pl.len()) for part in parts)
        self._starts = np.cumsum([0, *(height.item() for height in heights)])
        self.height = int(self._starts[-1])
        self._readers: list[_TextReader] = []
        self._encoded: dict[int, str] = {}
        self._long: dict[int, str] = {}
        large = self.height >= ROWS_WORTH_DICTIONARIES or any(
            path.stat().st_size > LARGEST_CHUNK // 4 for path, _ in files
        )
        if files and large and pl.String in self._dtypes:
            self._find_text(files)

    def _find_text(self, files: Sequence[tuple[Path, Scan]]) -> None:
        """Find the columns that PyArrow reads better: dictionaries, and long text."""
        self._readers = [_TextReader(path) for path, _ in files]
        names = set(self._table.names)
        if len(names) < len(self._table.names):
            return
        for _, scan in files:
            dtypes = zip(scan.names, scan.frame.collect_schema().dtypes(), strict=True)
            names &= {name for name, dtype in dtypes if dtype == pl.String}
        encoded = names.intersection(*(reader.encoded_names() for reader in self._readers))
        long = (names - encoded) & set().union(*(reader.long_names() for reader in self._readers))
        self._encoded, self._long = (
            {p: str(n) for p, n in enumerate(self._table.names) if n in some}
            for some in (encoded, long)
        )

    @cached_property
    def widths(self) -> list[float]:
        """The average bytes of a cell in each column, going by the first rows."""
        sample = self._read_plain(range(len(self._dtypes)), range(min(self.height, SAMPLED_ROWS)))
        return [cells.estimated_size() / max(len(cells), 1) for _, cells in sorted(sample.items())]

    def read(self, positions: Sequence[int], rows: range) -> MemoryTable:
        """Read some rows. A dictionary-encoded column is left to the thread that first uses it."""
        label = self._table.label
        with reading_from(label):
            plain = self._read_plain([p for p in positions if p not in self._encoded], rows)

        def cells(position: int) -> pl.Series | Column:
            with reading_from(label):
                return plain[position] if position in plain else self._read_encoded(position, rows)

        def search(position: int, query: Query) -> pl.Series:
            with reading_from(label):
                scan = pl.concat(self._scans([position], rows))
                return query(scan).collect(engine="streaming").to_series().alias("")

        searches: dict[int, Search] = {p: partial(search, p) for p in positions if p not in plain}
        return self._table.with_rows(cells, len(rows), rows, searches)

    def _slices(self, rows: range) -> Iterator[tuple[int, int, int]]:
        """Give the part, offset and length of each slice of the rows."""
        first = int(self._starts[1:-1].searchsorted(rows.start, "right"))
        for part in range(first, max(int(self._starts[:-1].searchsorted(rows.stop)), first + 1)):
            start, stop = self._starts[part : part + 2].tolist()
            yield part, max(rows.start - start, 0), min(rows.stop, stop) - max(rows.start, start)

    def _scans(self, positions: Sequence[int], rows: range) -> Iterator[pl.LazyFrame]:
        cells = [pl.nth(position).cast(self._dtypes[position]) for position in positions]
        whole = len(rows) == self.height  # Slicing would prevent predicate pushdown.
        for part, *span in self._slices(rows):
            yield (self._parts[part] if whole else self._parts[part].slice(*span)).select(cells)

    def _read_plain(self, positions: Sequence[int], rows: range) -> dict[int, pl.Series]:
        long = {p: self._read_long(p, rows) for p in positions if p in self._long}
        if not (usual := [p for p in positions if p not in long]):
            return long
        frame = pl.concat(pl.collect_all(self._scans(usual, rows)))
        return dict(zip(usual, frame, strict=True)) | long

    def _read_long(self, position: int, rows: range) -> pl.Series:
        chunks = [pl.Series(dtype=pl.String)]
        for part, offset, length in self._slices(rows):
            chunks += self._readers[part].read_long(self._long[position], offset, length)
        return pl.concat(chunks, rechunk=True)

    def _read_encoded(self, position: int, rows: range) -> Column:
        chunks = []
        for part, offset, length in self._slices(rows):
            if length:
                chunks += self._readers[part].read(self._encoded[position], offset, length)
        return from_dictionaries(chunks)


class _TextReader:
    """Reads the text columns of one Parquet file, as Arrow dictionary arrays or page by page."""

    def __init__(self, path: Path) -> None:
        import pyarrow.parquet as pq

        self._path = utf8_path(path)
        self._metadata = pq.read_metadata(self._path)
        groups = map(self._metadata.row_group, range(self._metadata.num_row_groups))
        self._starts = np.cumsum([0, *(group.num_rows for group in groups)])
        self._cursors: dict[str, tuple[int, Any, Iterator[Any]]] = {}
        """For a column of long text: a row, the page that starts there, and the next pages."""

    def encoded_names(self) -> set[str]:
        """Name the columns that the file stores dictionary-encoded, going by its first rows."""
        if not self._metadata.num_row_groups:
            return set()
        group = self._metadata.row_group(0)
        small = {
            chunk.path_in_schema
            for chunk in map(group.column, range(group.num_columns))
            if chunk.total_uncompressed_size < MAX_BYTES_PER_CODE * chunk.num_values
            and "." not in chunk.path_in_schema  # PyArrow would take it for a nested column.
        }
        for group in map(self._metadata.row_group, range(self._metadata.num_row_groups)):
            for chunk in map(group.column, range(group.num_columns)):
                if DELTA_ENCODINGS.intersection(chunk.encodings):
                    small.discard(chunk.path_in_schema)
        return small

    def long_names(self) -> set[str]:
        """Name the columns of long text in large row groups."""
        return {
            chunk.path_in_schema
            for group in map(self._metadata.row_group, range(self._metadata.num_row_groups))
            if group.total_byte_size > LARGEST_CHUNK
            for chunk in map(group.column, range(group.num_columns))
            if chunk.total_uncompressed_size > max(LARGEST_CHUNK, LONG_TEXT * chunk.num_values)
            and "." not in chunk.path_in_schema
        }

    def read_long(self, name: str, start: int, length: int) -> Iterator[pl.Series]:
        """Give some rows of a column. The next range goes on from where this one ends."""
        cursor, stop = self._cursors.pop(name, None), start + length
        if cursor is None or cursor[0] > start:
            first = int(self._starts[1:-1].searchsorted(start, "right"))
            cursor = int(self._starts[first]), (), self._pages(name, first)
        row, page, pages = cursor
        while True:
            if cells := page[max(start - row, 0) : stop - row]:
                yield pl.Series(cells).cast(pl.String).alias("")
            if row + len(page) >= stop:
                break
            row, page = row + len(page), next(pages)
        if stop < self._starts[-1]:
            self._cursors[name] = row, page, pages

    def _pages(self, name: str, first_group: int) -> Iterator[Any]:
        import pyarrow.parquet as pq

        options = {"metadata": self._metadata, "buffer_size": 1 << 20, "pre_buffer": False}
        with pq.ParquetFile(self._path, **options) as file:
            for group in range(first_group, self._metadata.num_row_groups):
                for batch in file.iter_batches(SAMPLED_ROWS, [group], [name], use_threads=False):
                    yield batch.column(0)

    def read(self, name: str, start: int, length: int) -> list[Any]:
        """Give some rows of a column, in chunks."""
        import pyarrow.parquet as pq

        first = int(self._starts[1:-1].searchsorted(start, "right"))
        groups = range(first, int(self._starts[:-1].searchsorted(start + length)))
        with pq.ParquetFile(self._path, metadata=self._metadata, read_dictionary=[name]) as file:
            cells = file.read_row_groups(groups, [name], use_threads=False).column(0)
        return list(cells.slice(start - self._starts[first], length).chunks)
