"""Opening files and lazy frames: whole if they fit, and otherwise so that any rows can be read."""

import tempfile
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import polars as pl

from synthcheck.scratch import scratch_folder
from synthcheck.sources.lazy import ScanTable

SAMPLED_ROWS = 1000
SPOOL_GROUP_ROWS = 1 << 16
EXPANSION = 5
"""A file is tried in memory only if so many times its size would fit."""


class Streamed:
    """Parquet files, one below the other. `widths` are the bytes of a cell of each column."""

    def __init__(self, parts: list[pl.LazyFrame], schema: pl.Schema) -> None:
        self._parts, self._dtypes = parts, schema.dtypes()
        heights = pl.collect_all(part.select(pl.len()) for part in parts)
        self._starts = np.cumsum([0, *(height.item() for height in heights)])
        self.height = int(self._starts[-1])
        sample = self.read(tuple(range(len(schema))), range(min(self.height, SAMPLED_ROWS)))
        self.widths = [cells.estimated_size() / max(sample.height, 1) for cells in sample]

    def read(self, positions: tuple[int, ...], rows: range) -> pl.DataFrame:
        """Read some rows of some columns, touching only the files that hold them."""
        first = int(self._starts[1:-1].searchsorted(rows.start, "right"))
        past = max(int(self._starts[:-1].searchsorted(rows.stop)), first + 1)
        cells = [pl.nth(position).cast(self._dtypes[position]) for position in positions]
        slices = []
        for part, start in zip(
            self._parts[first:past], self._starts[first:].tolist(), strict=False
        ):
            skipped = max(rows.start - start, 0)
            slices.append(part.slice(skipped, rows.stop - start - skipped).select(cells))
        return pl.concat(pl.collect_all(slices))


def open_rows(
    table: ScanTable, allowed: float, row_bytes: int, cleanup: ExitStack
) -> pl.DataFrame | Streamed:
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
) -> pl.DataFrame | Streamed:
    scan, most = table.scan, int(allowed // row_bytes)
    may_fit = sum(path.stat().st_size for path, _ in table.files) * EXPANSION <= allowed
    if may_fit and (not table.is_parquet or scan.frame.select(pl.len()).collect().item() <= most):
        rows = scan.frame.head(min(most + 1, 2**31)).collect()
        if rows.height <= most:
            return scan.verify(rows.lazy()).collect() if scan.verify else rows
        del rows
    frame = scan.frame if table.is_parquet else _spool(scan.frame, cleanup)
    verified = scan.verify(frame) if scan.verify else frame
    if verified is not frame:  # Some rows were dropped, so a range of them is no longer cheap.
        verified = _spool(verified, cleanup)
    parts = scan.parts if scan.parts and verified is scan.frame else [verified]
    return Streamed(parts, verified.collect_schema())


def _spool(frame: pl.LazyFrame, cleanup: ExitStack) -> pl.LazyFrame:
    """Parse or compute the rows once, into a columnar file."""
    folder = cleanup.enter_context(tempfile.TemporaryDirectory(dir=scratch_folder()))
    path = Path(folder, "rows.parquet")
    frame.sink_parquet(path, compression="lz4", statistics=False, row_group_size=SPOOL_GROUP_ROWS)
    return pl.scan_parquet(path, glob=False)
