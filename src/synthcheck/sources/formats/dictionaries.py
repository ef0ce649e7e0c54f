"""Parquet's own dictionaries of text, which Polars would expand and we would have to rebuild."""

from pathlib import Path
from typing import Any

import numpy as np

from synthcheck.sources.formats.streams import spellable

MOST_BYTES_FOR_A_CELL = 3
"""Codes take less than this. A column that takes more has its text written out."""


class Dictionaries:
    """Reads the text columns of one Parquet file as Arrow dictionary arrays."""

    def __init__(self, path: Path) -> None:
        import pyarrow.parquet as pq

        self._path = spellable(path)
        self._metadata = pq.read_metadata(self._path)
        groups = map(self._metadata.row_group, range(self._metadata.num_row_groups))
        self._starts = np.cumsum([0, *(group.num_rows for group in groups)])

    def coded_names(self) -> set[str]:
        """Name the columns that the first row group stores as codes."""
        if not self._metadata.num_row_groups:
            return set()
        group = self._metadata.row_group(0)
        return {
            chunk.path_in_schema
            for chunk in map(group.column, range(group.num_columns))
            if chunk.total_uncompressed_size < MOST_BYTES_FOR_A_CELL * chunk.num_values
            and "." not in chunk.path_in_schema  # PyArrow would take it for a nested column.
        }

    def read(self, name: str, start: int, length: int) -> list[Any]:
        """Give some rows of a column, in chunks."""
        import pyarrow.parquet as pq

        first = int(self._starts[1:-1].searchsorted(start, "right"))
        groups = range(first, int(self._starts[:-1].searchsorted(start + length)))
        with pq.ParquetFile(self._path, metadata=self._metadata, read_dictionary=[name]) as file:
            cells = file.read_row_groups(groups, [name], use_threads=False).column(0)
        return list(cells.slice(start - self._starts[first], length).chunks)
