"""Fills the summaries of one round, touching each table's rows once."""

from collections.abc import Callable
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import ExitStack
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import polars as pl

from synthcheck.engine.budget import MEMORY, parse_size
from synthcheck.engine.filling import States, fill_batch, fill_batches
from synthcheck.engine.local import Local
from synthcheck.engine.routes import routes, sources_of
from synthcheck.sources.lazy import ScanTable, SparkTable
from synthcheck.sources.table import Table
from synthcheck.summaries.base import Summary, Turn
from synthcheck.summaries.census import Storage

if TYPE_CHECKING:
    from synthcheck.engine.spark import Cluster

Progress = Callable[[int, float], None]
"""Told the number of the current pass, and the share of it that is done."""

ROWS_WORTH_THREADS = 100_000


class Passes:
    """The state of one run: its budget, threads and temporary files, and what it has computed."""

    def __init__(
        self,
        progress: Progress | None = None,
        memory: int | str | None = None,
        spark: str | None = None,
    ) -> None:
        self._progress, self._master = progress, spark
        self._number = 0
        self._sources: dict[Summary[Any], set[Table]] = {}
        self._cleanup = ExitStack()
        self._local = Local(
            MEMORY.get() if memory is None else parse_size(memory), self._cleanup, self._tick
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()
        self._local.forget()

    def _tick(self, done: float) -> None:
        if self._progress is not None:
            self._progress(self._number, done)

    @cached_property
    def _pool(self) -> Executor:
        pool = ThreadPoolExecutor(pl.thread_pool_size())
        self._cleanup.callback(pool.shutdown, cancel_futures=True)
        return pool

    @cached_property
    def _cluster(self) -> "Cluster":
        from synthcheck.engine.spark import Cluster

        return Cluster(self._master, self._local, self._cleanup)

    def _on_spark(self, table: Table) -> bool:
        return isinstance(table, SparkTable) or (
            self._master is not None and isinstance(table, ScanTable)
        )

    def fill(self, requests: list[Summary[Any]]) -> States:
        """Answer some of the requests, at least one.

        Those that need no pass over a stream go first. What their answers lead to can then share
        the pass that the others are waiting for.
        """
        local, states = self._local, States()
        sources = self._sources = {r: self._sources.get(r) or sources_of(r) for r in requests}
        tables = set().union(*sources.values())
        held = {
            table
            for table in sorted(tables, key=lambda t: t.label)
            if not self._on_spark(table) and local.holds(table)
        }
        if at_hand := [request for request in requests if sources[request] <= held]:
            at_hand = [request for request in at_hand if request.turn < Turn.LATE] or at_hand
            large = any(local.height(table) >= ROWS_WORTH_THREADS for table in held)
            self._number += large and held == tables
            fill_batch(at_hand, local.whole, states, self._pool if large else None, self._tick)
        elif typed := [request for request in requests if isinstance(request, Storage)]:
            fill_batch(typed, local.empty_batch(tables), states)
        else:
            self._number += 1
            turn, remote = min(request.turn for request in requests), []
            requests = [request for request in requests if request.turn == turn]
            for route, some in routes(requests):
                if any(map(self._on_spark, sources[some[0]])):
                    remote.append((route, some))
                else:
                    states |= fill_batches(some, local.batches(route), self._pool)
            states |= self._cluster.fill(remote) if remote else {}
            if without_rows := [request for request in requests if request not in states]:
                fill_batch(without_rows, local.empty_batch(tables), states)
        return states
