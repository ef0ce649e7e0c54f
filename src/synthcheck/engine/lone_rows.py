"""Finding the rows whose key no other row has. They need no shuffle to meet their equals.

Where the key is the whole row, that is nearly all rows, and only 8 bytes of each go to disk.
"""

import math
from collections.abc import Iterable
from typing import IO

import numpy as np

from synthcheck.columns.coding import run_bounds
from synthcheck.columns.column import Array
from synthcheck.output import write_all
from synthcheck.summaries.rows.equality import same_hash
from synthcheck.summaries.rows.extracts import RowSet

PLACE = np.uint64((1 << 24) - 1)
"""The low bits of a hash, which give way to the row's place in its batch."""


def repeated_rows(hashes: Iterable[Array], rows: int, rows_at_once: int, file: IO[bytes]) -> RowSet:
    """Mark each row whose key another row may have. A few lone rows are marked too.

    `hashes` has the keys' hashes, batch by batch. They are sorted into `file`, from which about
    `rows_at_once` of them are compared at a time.
    """
    repeated = RowSet(0, np.zeros(rows // 8 + 1, np.uint8))
    ranges = max(math.ceil(rows / rows_at_once), 1)
    lows = np.array([2**64 * part // ranges for part in range(ranges)], np.uint64) & ~PLACE
    runs, start = [], 0
    for batch in hashes:
        run, repeats = _split_repeats(batch)
        repeated.add(_row_numbers(repeats, start))
        runs.append((start, file.tell() + 8 * np.append(run.searchsorted(lows), len(run))))
        write_all(file, run.tobytes())
        start += len(batch)
    for part in range(ranges):
        entries, numbers = [], []
        for start, offsets in runs:
            file.seek(offsets[part])
            entries.append(np.frombuffer(file.read(offsets[part + 1] - offsets[part]), "u8"))
            numbers.append(_row_numbers(entries[-1], start))
        tied = np.concatenate(same_hash(np.concatenate(entries) & ~PLACE))
        repeated.add(np.concatenate(numbers)[tied])
    return repeated


def _split_repeats(hashes: Array) -> tuple[Array, Array]:
    """Give one sorted entry for each hash of a batch, and all the entries whose hash repeats."""
    entries = np.sort(hashes & ~PLACE | np.arange(len(hashes), dtype=np.uint64))
    bounds = run_bounds(entries & ~PLACE)
    return entries[bounds[:-1]], entries[~(bounds[:-1] & bounds[1:])]


def _row_numbers(entries: Array, start: int) -> Array:
    return (entries & PLACE).astype(np.int64) + start
