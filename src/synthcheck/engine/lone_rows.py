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

PLACE = np.uint64((1 << 24) - 1)
"""The low bits of a hash, which give way to the row's place in its batch."""


class Repeated:
    """A bit for each row, set if another row may have its key. A few lone rows have it set too.

    `hashes` has the keys' hashes, batch by batch. They are sorted into `file`, from which about
    `rows_at_once` of them are compared at a time.
    """

    def __init__(
        self, hashes: Iterable[Array], rows: int, rows_at_once: int, file: IO[bytes]
    ) -> None:
        self._bits = np.zeros(rows // 8 + 1, np.uint8)
        ranges = max(math.ceil(rows / rows_at_once), 1)
        lows = np.array([2**64 * part // ranges for part in range(ranges)], np.uint64) & ~PLACE
        runs, start = [], 0
        for batch in hashes:
            run = self._without_repeats(batch, start)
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
            self._mark(np.concatenate(numbers)[tied])

    def _without_repeats(self, hashes: Array, start: int) -> Array:
        """Mark the repeats within a batch, and sort one entry for each of its hashes."""
        entries = np.sort(hashes & ~PLACE | np.arange(len(hashes), dtype=np.uint64))
        bounds = run_bounds(entries & ~PLACE)
        self._mark(_row_numbers(entries[~(bounds[:-1] & bounds[1:])], start))
        return entries[bounds[:-1]]

    def _mark(self, rows: Array) -> None:
        np.bitwise_or.at(self._bits, rows >> 3, (0x80 >> (rows & 7)).astype(np.uint8))

    def count(self) -> int:
        """Count the marked rows."""
        return int(np.bitwise_count(self._bits).sum(dtype=np.int64))

    def marks(self, start: int, length: int) -> Array:
        """Give the marks of some consecutive rows."""
        bits = np.unpackbits(self._bits[start // 8 : (start + length) // 8 + 1])
        return bits[start % 8 :][:length].view(bool)


def _row_numbers(entries: Array, start: int) -> Array:
    return (entries & PLACE).astype(np.int64) + start
