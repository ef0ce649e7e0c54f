"""The shuffle, for both engines: hash-partition batches by key, then collect each bucket."""

import io
import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np
import polars as pl

from synthcheck.columns.coding import detached
from synthcheck.columns.column import Array, Column
from synthcheck.columns.table import Batch, DerivedTable, MemoryTable, Table
from synthcheck.engine.routes import Side
from synthcheck.summaries.rows.equality import first_equal_rows, row_hashes
from synthcheck.summaries.rows.violations import MOST_KEPT

ROW, MIXED, WEIGHT = "row", "mixed", "weight"
EQUAL_ROWS_KEPT = MOST_KEPT + 2
"""So many equal rows keep their positions, which are all that a finding lists."""

Block = tuple[int, int, bytes]
"""A bucket, the number of a side, and some of that side's rows as Arrow data."""
Held = list[list[pl.DataFrame]]
"""For each side, the blocks of a bucket that have been read."""


def as_frame(batch: Batch, side: Side) -> pl.DataFrame:
    """Give a side's columns in a batch as a frame, with row numbers (null if there are none)."""
    columns = {position: batch.column(side.table.field(position)) for position in side.carried}
    cells = {
        f"{position} {MIXED * column.mixed}": column.flat() for position, column in columns.items()
    }
    numbers = None if isinstance(side.table, DerivedTable) else batch.part(side.table).row_numbers()
    height = len(batch.column(side.key[0]))
    cells[ROW] = pl.Series(dtype=pl.Int64).clear(height) if numbers is None else pl.Series(numbers)
    return pl.DataFrame(cells)


def key_hashes(batch: Batch, side: Side) -> Array:
    """Hash the key of each row."""
    return row_hashes([batch.column(field) for field in side.key])


def hash_partition(batch: Batch, side: Side, number: int, buckets: int) -> Iterator[Block]:
    """Split the rows of side `number` into buckets by the hash of their key."""
    frame, hashes = as_frame(batch, side), key_hashes(batch, side)
    bucket = ((hashes >> np.uint64(32)) % np.uint64(buckets)).astype(np.min_scalar_type(buckets))
    frame, start = frame[bucket.argsort(kind="stable")], 0
    for index, size in enumerate(np.bincount(bucket).tolist()):
        if size:
            yield index, number, _serialise(frame.slice(start, size))
        start += size


def _serialise(frame: pl.DataFrame) -> bytes:
    """Write rows as Arrow IPC. Not as string views, whose slices would keep all the text."""
    return frame.write_ipc_stream(None, compat_level=pl.CompatLevel.oldest()).getvalue()


def collect_batches(
    blocks: Iterable[Block],
    sides: Sequence[Side],
    empties: Sequence[pl.DataFrame],
    max_rows: int | None,
    weighted: bool = False,
    admit: Callable[[Held], None] = lambda _: None,
) -> Iterator[Batch]:
    """Make a batch of each bucket, from blocks that are sorted by bucket and side.

    With `max_rows`, a bucket gives several batches, each with about that many of the last side.
    If `weighted`, equal rows are pooled as they come, so that one key cannot fill the memory.
    `admit` sees what is held each time that it has doubled, and may raise.
    """

    def batch(frames: Held) -> Batch:
        each = zip(frames, empties, strict=True)
        return Batch(as_parts(sides, [_joined(some or [empty]) for some, empty in each]))

    for _, bucket in itertools.groupby(blocks, key=lambda block: block[0]):
        frames: Held = [[] for _ in sides]
        read = admitted = 0
        held, pool_at = 0, [3 * EQUAL_ROWS_KEPT] * len(sides)
        for _, number, data in bucket:
            if max_rows is not None and held >= max_rows:
                yield batch(frames)
                frames[-1], held = [], 0
            frames[number].append(pl.read_ipc_stream(io.BytesIO(data)))
            held += frames[number][-1].height * (number == len(sides) - 1)
            if (
                weighted
                and sides[number].carried
                and sum(map(len, frames[number])) > pool_at[number]
            ):
                frames[number] = [_pooled(_joined(frames[number]))]
                pool_at[number] = max(pool_at[number], 2 * len(frames[number][0]))
            read += len(data)
            if max_rows is None and read > 2 * admitted:
                admit(frames)
                admitted = read
        if max_rows is None:
            admit(frames)
        yield batch(frames)


def _joined(frames: list[pl.DataFrame]) -> pl.DataFrame:
    """Concatenate blocks. A row without a weight stands for itself."""
    if WEIGHT in frames[0].columns:
        frames = [
            frames[0],
            *(f.with_columns(pl.lit(1, pl.Int64).alias(WEIGHT)) for f in frames[1:]),
        ]
    return pl.concat(frames, rechunk=True)


def _pooled(frame: pl.DataFrame) -> pl.DataFrame:
    """Keep the first of equal rows. The last one that is kept takes the weight of the rest."""
    cells = frame.drop(ROW, WEIGHT, strict=False)
    (first,) = first_equal_rows([[Column(each) for each in cells]])
    weights = (
        frame[WEIGHT].to_numpy().copy() if WEIGHT in frame.columns else np.ones(len(first), "i8")
    )
    for leader in np.flatnonzero(np.bincount(first) > EQUAL_ROWS_KEPT):
        rest = np.flatnonzero(first == leader)[EQUAL_ROWS_KEPT - 1 :]
        weights[rest[0]], weights[rest[1:]] = weights[rest].sum(), 0
    kept = frame.with_columns(pl.Series(WEIGHT, weights)).filter(weights > 0)
    return kept.with_columns(map(detached, kept.select(pl.col(pl.String))))


def as_parts(sides: Sequence[Side], frames: Sequence[pl.DataFrame]) -> dict[Table, MemoryTable]:
    """Undo `as_frame` for each side."""
    return {side.table: _part(side, frame) for side, frame in zip(sides, frames, strict=True)}


def _part(side: Side, frame: pl.DataFrame) -> MemoryTable:
    columns: dict[int, pl.Series | Column] = {
        int(cells.name.split()[0]): Column(cells, mixed=cells.name.endswith(MIXED))
        for cells in frame.drop(ROW, WEIGHT, strict=False)
    }
    numbers = None if frame[ROW].has_nulls() else frame[ROW].to_numpy()
    part = side.table.with_rows(columns.__getitem__, frame.height, numbers)
    part.weights = frame[WEIGHT].to_numpy() if WEIGHT in frame.columns else None
    return part
