"""The same summaries on Spark: filled on the executors, and merged as a tree."""

import math
import pickle
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial, reduce
from itertools import chain
from typing import Any

import polars as pl

from synthcheck.columns.table import Batch, Table
from synthcheck.engine import shuffle
from synthcheck.engine.filling import States, fill_batches
from synthcheck.engine.local import WORKING_BYTES, Local
from synthcheck.engine.routes import Read, Route, Shuffle, Side
from synthcheck.engine.spark_session import start_session
from synthcheck.sources.lazy import Source
from synthcheck.sources.spark.rows import Reader, SparkRows
from synthcheck.sources.spark.tasks import (
    Records,
    Rows,
    as_arrow,
    collect,
    failures_explained,
    map_partitions,
    rows_of,
)
from synthcheck.summaries.base import Summary

TASK_BYTES = 500_000_000
"""What the Python worker of one task may use for its batch."""
ROWS_WORTH_A_TASK = 10_000
FAN_IN = 32
"""How many partitions' states one task merges, or the driver at the end."""
BLOCKS = {"bucket": int, "side": int, "data": bytes}
STATES = {"request": int, "state": bytes}

ToBatches = Callable[[Records], Iterator[Batch]]
"""Turns one partition into our batches, on an executor."""


@dataclass(frozen=True)
class _Flow:
    """A Spark frame, the number of its partitions, and the way to read one."""

    frame: Any
    partitions: int
    batches: ToBatches


def _batch_rows(columns: int) -> int:
    return max(TASK_BYTES // (WORKING_BYTES * (columns + 4)), 1000)


def _union(frames: Sequence[Any]) -> Any:
    return reduce(lambda first, second: first.union(second), frames)


class Cluster:
    """Runs one Spark action for each pass, however many summaries share it."""

    def __init__(self, master: str | None, local: Local, cleanup: ExitStack) -> None:
        self._local, self._cleanup = local, cleanup
        self._session = (
            None if master is None else cleanup.enter_context(start_session(master, local.budget))
        )
        self._tables: dict[Table, SparkRows] = {}

    def fill(self, routed: list[tuple[Route, list[Summary[Any]]]]) -> States:
        """Fill the requests of some routes. Where there are no rows, there are no states."""
        requests = [request for _, group in routed for request in group]
        by_session, first = defaultdict(list), 0
        with failures_explained():
            for route, group in routed:
                flow = self._flow(route)
                work = partial(_summarise, flow.batches, group, first)
                states = map_partitions(flow.frame, work, STATES)
                states = _tree(states, flow.partitions, dict(enumerate(group, first)))
                by_session[flow.frame.sparkSession].append(states)
                first += len(group)
            rows = chain.from_iterable(collect(_union(each)) for each in by_session.values())
            merged = _merged(dict(enumerate(requests)), rows)
        return {requests[number]: state for number, state in merged.items()}

    def _rows(self, table: Table) -> SparkRows | None:
        """Give a table's rows on Spark, or None if the table stays on this machine."""
        if isinstance(table, Source) and (table.spark_only or self._session is not None):
            if table not in self._tables:
                self._tables[table] = table.to_spark(self._session, self._cleanup)
            return self._tables[table]
        return None

    def _height(self, table: Table) -> int:
        rows = self._rows(table)
        return rows.size.rows if rows else self._local.height(table)

    def _flow(self, route: Route) -> _Flow:
        if isinstance(route, Shuffle):
            return self._shuffled(route)
        rows = self._rows(route.table)
        assert rows is not None
        frame, reader = rows.select(route.positions)
        return _Flow(frame, rows.size.partitions, partial(_read, route, reader))

    def _shuffled(self, route: Shuffle) -> _Flow:
        sides = route.sides
        on_spark = [list(filter(None, map(self._rows, side.table.sources()))) for side in sides]
        remote = list(chain.from_iterable(on_spark))
        heights = [sum(map(self._height, side.table.sources())) for side in sides]
        limits = [_batch_rows(len(side.carried)) for side in sides]
        load = sum(height / limit for height, limit in zip(heights, limits, strict=True))
        buckets = max(math.ceil(load), *(rows.size.partitions for rows in remote))
        tasks = min(buckets, sum(heights) // ROWS_WORTH_A_TASK + 1)

        def partitioned(number: int, side: Side) -> Any:
            if not on_spark[number]:  # A local table, linked to one on Spark.
                batches = self._local.batches(side.source)
                split = (shuffle.hash_partition(b, side, number, buckets) for b in batches)
                blocks = as_arrow(chain.from_iterable(split), BLOCKS)
                return remote[0].session.createDataFrame(blocks)
            flow = self._flow(side.source)
            work = partial(_partition, flow.batches, side, number, buckets)
            return map_partitions(flow.frame, work, BLOCKS)

        frame = _union([partitioned(number, side) for number, side in enumerate(sides)])
        frame = frame.repartition(tasks, "bucket").sortWithinPartitions("bucket", "side")
        empties = [self._local.empty_frame(side) for side in sides]
        max_rows = limits[-1] if route.splits else None
        return _Flow(frame, tasks, partial(_collect, sides, empties, max_rows))


def _tree(states: Any, partitions: int, requests: dict[int, Summary[Any]]) -> Any:
    """Merge a frame of states on the executors, until few enough are left for the driver."""
    while partitions > FAN_IN:
        partitions = math.ceil(partitions / FAN_IN)
        origins = states.selectExpr("*", "spark_partition_id() AS origin")
        gathered = origins.repartition(partitions, "origin").selectExpr(*STATES)
        states = map_partitions(gathered, partial(_merge, requests), STATES)
    return states


def _read(route: Read, reader: Reader, records: Records) -> Iterator[Batch]:
    parts = reader(route.table, _batch_rows(len(route.positions)), records)
    return (Batch({route.table: part}) for part in parts)


def _partition(
    batches: ToBatches, side: Side, number: int, buckets: int, records: Records
) -> Iterator[Rows]:
    return (shuffle.hash_partition(batch, side, number, buckets) for batch in batches(records))


def _collect(
    sides: Sequence[Side], empties: Sequence[pl.DataFrame], max_rows: int | None, records: Records
) -> Iterator[Batch]:
    return shuffle.collect_batches(rows_of(records), sides, empties, max_rows)


def _summarise(
    batches: ToBatches, requests: list[Summary[Any]], first: int, records: Records
) -> Iterator[Rows]:
    """Fill the requests from one partition. Their states are numbered from `first`."""
    if states := fill_batches(requests, batches(records)):
        yield [(n, pickle.dumps(states[request])) for n, request in enumerate(requests, first)]


def _merge(requests: dict[int, Summary[Any]], records: Records) -> Iterator[Rows]:
    yield [(n, pickle.dumps(state)) for n, state in _merged(requests, rows_of(records)).items()]


def _merged(requests: dict[int, Summary[Any]], rows: Rows) -> dict[int, Any]:
    """Give one state for each request's number, from rows of `STATES`."""
    states: dict[int, Any] = {}
    for number, pickled in rows:
        state = pickle.loads(pickled)
        states[number] = (
            requests[number].merge(states[number], state) if number in states else state
        )
    return states
