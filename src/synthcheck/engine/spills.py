"""The shuffle on one machine: rows go to temporary files, and come back a bucket at a time."""

import math
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import accumulate
from typing import IO, TYPE_CHECKING, Any

import numpy as np
import polars as pl

from synthcheck.columns.column import Array
from synthcheck.columns.table import Batch, DerivedTable, Fields, MemoryTable, Table
from synthcheck.engine import shuffle
from synthcheck.engine.filling import Tick
from synthcheck.engine.lone_rows import repeated_rows
from synthcheck.engine.routes import Read, Shuffle, Side
from synthcheck.errors import InputError
from synthcheck.output import write_all
from synthcheck.summaries.rows.extracts import RowSet
from synthcheck.wording import listed, quote

if TYPE_CHECKING:
    from synthcheck.engine.local import Local

WIDE_KEY = 5
"""A key of so many columns seldom repeats and is costly to move, so its lone rows stay put."""

CROWDED = 2
"""A bucket with this many times the rows of a batch owes them to a few keys."""
WORKING_COPIES = 6
"""Checking a bucket takes up to so many times its bytes."""
SPARE_BYTES = 100_000_000
"""The part of the overhead beyond the budget that a crowded bucket may take."""

Spill = tuple[IO[bytes], dict[int, list[tuple[int, int]]]]
"""A file of shuffle blocks, and for each bucket the offsets and sizes of its blocks."""


@contextmanager
def spilling() -> Iterator[None]:
    """Turn a full disk, met while writing temporary files, into an error that says what to do."""
    try:
        yield
    except (OSError, pl.exceptions.ComputeError) as error:
        if not any(sign in str(error).lower() for sign in ("no space", "quota", "too large")):
            raise
        raise InputError(
            f"There is no room for temporary files in {tempfile.gettempdir()}. "
            "Free some space, or set TMPDIR to a folder on a larger disk."
        ) from None


@dataclass(frozen=True)
class _Marked:
    """The rows of one side that may share their key. Its first row is `start` among all sides'."""

    repeated: RowSet
    start: int

    def within(self, rows: range) -> Array:
        return self.repeated.holds(self.start + np.arange(rows.start, rows.stop))


class Spills:
    """The shuffles of one run. Each side is written once, for all the passes that need it."""

    def __init__(self, local: Local, cleanup: ExitStack, tick: Tick) -> None:
        self._local, self._cleanup, self._tick = local, cleanup, tick
        self._spills: dict[Any, Spill] = {}
        self._repeated: dict[Any, RowSet] = {}

    def batches(self, route: Shuffle) -> Iterator[Batch]:
        """Give batches in which the rows with equal keys meet, at least one."""
        local, sides = self._local, route.sides
        empties = [local.empty_frame(side) for side in sides]
        heights = [sum(map(local.height, side.table.sources())) for side in sides]
        limits = [local.batch_rows(side.table, side.carried) for side in sides]
        load = sum(height / limit for height, limit in zip(heights, limits, strict=True))
        marked: Sequence[_Marked | None] = [None] * len(sides)
        if load > 1 and not route.splits and all(map(_is_wide, sides)):
            repeated = self._find_repeated(sides, sum(heights))
            marked = [_Marked(repeated, start) for start in accumulate(heights[:-1], initial=0)]
            load *= int(np.bitwise_count(repeated.bits).sum()) / sum(heights)
            nothing = shuffle.as_parts(sides, empties)
            for side, marks in zip(sides, marked, strict=True):
                assert marks is not None
                yield from self._select(side, marks, False, nothing)
        buckets = max(1, math.ceil(load))
        spills = [self._spill(*each, buckets) for each in zip(sides, marked, strict=True)]
        max_rows = limits[-1] if route.splits else None
        blocks = self._blocks(spills, buckets)
        admit = partial(self._admit, sides, spills, CROWDED * max(limits))
        yield from shuffle.collect_batches(blocks, sides, empties, max_rows, route.weighted, admit)

    def _admit(
        self, sides: tuple[Side, ...], spills: list[Spill], crowded: int, held: shuffle.Held
    ) -> None:
        """Stop before the rows of one key outgrow the budget."""
        rows = [sum(map(len, frames)) for frames in held]
        if sum(rows) <= crowded:
            return
        size = sum(frame.estimated_size() for frames in held for frame in frames)
        if size * WORKING_COPIES <= self._local.ceiling + SPARE_BYTES:
            return
        buckets = Counter[int]()
        for _, index in spills:
            buckets.update({bucket: sum(n for _, n in blocks) for bucket, blocks in index.items()})
        side = sides[rows.index(max(rows))]
        names = listed((quote(field.name) for field in side.key), 4)
        enough = math.ceil(max(buckets.values()) * WORKING_COPIES / 1e9)
        raise InputError(
            f"Very many rows of {side.table.label} have the same {names}. They must be checked "
            f"together, and do not fit in the memory budget. Pass --memory {enough}GB "
            "(memory= in Python), or check a table without the commonest such rows."
        )

    def _find_repeated(self, sides: tuple[Side, ...], rows: int) -> RowSet:
        keys = tuple(side.key for side in sides)
        if keys not in self._repeated:
            hashes = (h for side in sides for h in self._hashes(side))
            at_once = self._local.batch_rows(sides[0].table, ())
            with spilling(), tempfile.TemporaryFile(buffering=0) as file:
                self._repeated[keys] = repeated_rows(hashes, rows, at_once, file)
        return self._repeated[keys]

    def _hashes(self, side: Side) -> Iterator[Array]:
        for batch in self._local.batches(side.source):
            self._local.preload(batch, side.key)
            hashes = shuffle.key_hashes(batch, side)
            del batch
            yield hashes

    def _select(
        self, side: Side, marked: _Marked, keep: bool, others: dict[Table, MemoryTable]
    ) -> Iterator[Batch]:
        """Give the marked rows of a stored table, or else the rest, beside `others`."""
        read = Read(side.table, side.carried)
        for rows in self._local.ranges(read):
            places = np.flatnonzero(marked.within(rows) == keep)
            if len(places):
                yield Batch(
                    others | {side.table: _taken(self._local.part(read, rows), places, rows)}
                )

    def _spill(self, side: Side, marked: _Marked | None, buckets: int) -> Spill:
        """Hash-partition a side, or its marked rows, into an anonymous temporary file."""
        key = (side.key, side.carried, marked, buckets)
        if key not in self._spills:
            batches: Iterable[Batch] = (
                self._local.batches(side.source)
                if marked is None
                else self._select(side, marked, True, {})
            )
            index = defaultdict(list)
            with spilling():
                file = self._cleanup.enter_context(tempfile.TemporaryFile(buffering=0))  # noqa: SIM115
                for batch in batches:
                    self._local.preload(batch, _inputs(side))
                    for bucket, _, data in shuffle.hash_partition(batch, side, 0, buckets):
                        index[bucket].append((file.tell(), len(data)))
                        write_all(file, data)
                    del batch
            self._spills[key] = file, index
        return self._spills[key]

    def _blocks(self, spills: list[Spill], buckets: int) -> Iterator[shuffle.Block]:
        for bucket in range(buckets):
            for number, (file, index) in enumerate(spills):
                for offset, size in index.get(bucket, ()):
                    file.seek(offset)
                    yield bucket, number, file.read(size)
            self._tick((bucket + 1) / buckets)


def _inputs(side: Side) -> Fields:
    """Give the fields that a side's key is, or is computed from."""
    table = side.table
    if not isinstance(table, DerivedTable):
        return side.key
    return tuple(dict.fromkeys(each for f in side.key for each in table.needs(f.position)))


def _is_wide(side: Side) -> bool:
    return len(side.key) >= WIDE_KEY and not isinstance(side.table, DerivedTable)


def _taken(part: MemoryTable, places: Array, rows: range) -> MemoryTable:
    if len(places) == len(rows):
        return part
    return part.with_rows(lambda p: part.load(p).take(places), len(places), places + rows.start)
