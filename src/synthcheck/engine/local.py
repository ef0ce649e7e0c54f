"""The local engine: it loads the sources that fit in memory, and streams the others."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import cached_property

import numpy as np
import polars as pl

from synthcheck.columns.column import Column
from synthcheck.columns.table import Batch, DerivedTable, Fields, MemoryTable, Table
from synthcheck.engine import shuffle
from synthcheck.engine.budget import default_budget
from synthcheck.engine.filling import ThreadPool, Tick
from synthcheck.engine.routes import Read, Route, Side
from synthcheck.engine.spills import Spills, spilling
from synthcheck.sources.lazy import RowStream, Source, reading_from

WORKING_BYTES = 80
"""The memory that one cell takes during a pass, with its sorted copy, codes and temporaries."""
MIN_BATCH_ROWS, MAX_BATCH_ROWS = 50, 1 << 20


class Local:
    """Gives batches within a memory budget. `loaded` has the tables that turned out to fit."""

    def __init__(
        self, budget: int | None, cleanup: ExitStack, tick: Tick, pool: Callable[[], ThreadPool]
    ) -> None:
        self.loaded: dict[Table, MemoryTable] = {}
        self.whole = Batch(self.loaded)
        self._given_budget = budget
        self._used = 0
        self._cleanup, self._tick, self._pool = cleanup, tick, pool
        self._streamed: dict[Table, RowStream] = {}
        self._spills = Spills(self, cleanup, tick)

    @cached_property
    def budget(self) -> int:
        """The bytes that the run may use."""
        return self._given_budget or default_budget()

    @property
    def ceiling(self) -> int:
        """The bytes past which the run stops. A default budget is only a share of what is free."""
        return self._given_budget or 2 * self.budget

    def release(self) -> None:
        """Free the loaded rows now, without waiting for the garbage collector."""
        self.loaded.clear()
        self.whole = Batch()

    def try_load(self, table: Table) -> bool:
        """Open a table unless it is open already, and tell whether its rows are in memory."""
        if isinstance(table, Source) and table not in self.loaded and table not in self._streamed:
            with reading_from(table.label), spilling():
                self._open(table)
        return isinstance(table, MemoryTable) or table in self.loaded

    def height(self, table: Table) -> int:
        """Give the number of rows of an open table."""
        return (self._streamed.get(table) or self.whole.part(table)).height

    def _open(self, table: Source) -> None:
        # Loaded tables share 60% of the budget, and none takes more than half of that.
        allowed = min(0.6 * self.budget - self._used, 0.3 * self.budget)
        row_bytes = WORKING_BYTES * max(len(table.names), 1)
        rows = table.open(allowed, row_bytes, self._cleanup)
        if isinstance(rows, MemoryTable):
            self._used += rows.height * row_bytes
            self.loaded[table] = rows
        else:
            self._streamed[table] = rows

    def batch_rows(self, table: Table, positions: tuple[int, ...]) -> int:
        """Give how many rows of these columns fit in a batch."""
        stream = self._streamed.get(table)
        row_bytes = sum(_cell_bytes(stream.widths[p] if stream else 0) for p in positions)
        rows = (self.budget - self._used) / (row_bytes + 4 * WORKING_BYTES)
        return int(min(max(rows, MIN_BATCH_ROWS), MAX_BATCH_ROWS))

    def batches(self, route: Route) -> Iterator[Batch]:
        """Give the batches of a route, at least one."""
        if isinstance(route, Read):
            return (Batch({route.table: part}) for part in self._parts(route))
        *others, last = route.sides
        others_loaded = all(self.try_load(s.table) for s in others)
        if route.splits and others_loaded and not isinstance(last.table, DerivedTable):
            # A broadcast join: each batch of the last side meets all rows of the others.
            parts = self._parts(Read(last.table, last.positions))
            return (Batch(self.loaded | {last.table: part}) for part in parts)
        return self._spills.batches(route)

    def ranges(self, read: Read) -> Iterator[range]:
        """Split a table's rows into batches that fit, and report the progress through them."""
        table, height = read.table, self.height(read.table)
        step = self.batch_rows(table, read.positions) if read.positions else max(height, 1)
        for start in range(0, max(height, 1), step):
            rows = range(start, min(start + step, height))
            yield rows
            self._tick(rows.stop / max(height, 1))

    def _parts(self, read: Read) -> Iterator[MemoryTable]:
        return (self.part(read, rows) for rows in self.ranges(read))

    def part(self, read: Read, rows: range) -> MemoryTable:
        """Read some rows of an open table."""
        if read.table in self._streamed:
            return self._streamed[read.table].read(read.positions, rows)

        def cells(position: int) -> Column:
            column = self.whole.column(read.table.field(position))
            return column.take(np.arange(rows.start, rows.stop))

        return read.table.with_rows(cells, len(rows), rows)

    def preload(self, batch: Batch, fields: Fields) -> None:
        """Read and parse some columns of a batch on all threads."""
        self._pool().run(batch.column, fields)

    def empty_batch(self, tables: set[Table]) -> Batch:
        """Give a batch with no rows of some stored tables."""

        def part(table: Table) -> MemoryTable:
            if isinstance(table, Source):
                return table.with_rows(table.empty.to_series, 0, range(0))
            return self.part(Read(table, ()), range(0))

        return Batch({table: part(table) for table in tables})

    def empty_frame(self, side: Side) -> pl.DataFrame:
        """Give a side's columns without rows."""
        return shuffle.as_frame(self.empty_batch(side.table.sources()), side)


def _cell_bytes(width: float) -> float:
    """Count a cell's bytes as read, cleaned and shuffled. Long text is copied more often."""
    return WORKING_BYTES + 3 * width + 3 * max(width - WORKING_BYTES, 0)
