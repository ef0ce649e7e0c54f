"""The same summaries on Spark: filled on the executors, and merged as a tree."""

import math
import pickle
from collections.abc import Callable, Iterable, Iterator, Sequence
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
from synthcheck.engine.spark_session import failures_explained, start_session
from synthcheck.sources.lazy import Source
from synthcheck.sources.spark.frames import SparkTable
from synthcheck.summaries.base import Summary

TASK_BYTES = 500_000_000
"""What the Python worker of one task may use for its batch."""
BLOCK_SCHEMA = "bucket long, side long, data binary"

ToBatches = Callable[[Iterable[Any]], Iterator[Batch]]
"""Turns the Arrow record batches of one partition into our batches, on an executor."""


@dataclass(frozen=True)
class _Flow:
    """A Spark frame, and the way to read its partitions."""

    frame: Any
    batches: ToBatches


def _batch_rows(columns: int) -> int:
    return max(TASK_BYTES // (WORKING_BYTES * (columns + 4)), 1000)


def _depth(partitions: int) -> int:
    """Give the depth of an aggregation tree with a fan-in of about 32."""
    return max(1, math.ceil(math.log(max(partitions, 2), 32)))


class Cluster:
    """Runs one Spark action for each pass, however many summaries share it."""

    def __init__(self, master: str | None, local: Local, cleanup: ExitStack) -> None:
        self._local, self._cleanup = local, cleanup
        self._session = (
            None if master is None else cleanup.enter_context(start_session(master, local.budget))
        )
        self._tables: dict[Table, SparkTable] = {}
        self._heights: dict[Table, int] = {}

    def fill(self, routed: list[tuple[Route, list[Summary[Any]]]]) -> States:
        """Fill the requests of some routes. Where there are no rows, there are no states."""
        requests = [request for _, group in routed for request in group]
        with failures_explained():
            frames, first = [], 0
            for route, group in routed:
                flow = self._flow(route)
                work = partial(_summarise, flow.batches, group, first)
                frames.append(flow.frame.mapInArrow(work, "states binary"))
                first += len(group)
            states = reduce(lambda a, b: a.union(b), frames).rdd.map(_unpickle)
            merge = partial(_merge, requests)
            merged = states.treeAggregate({}, merge, merge, _depth(states.getNumPartitions()))
        return {requests[number]: state for number, state in merged.items()}

    def _table(self, table: Table) -> SparkTable | None:
        """Give a table's Spark frame, or None if the table stays on this machine."""
        if isinstance(table, Source) and (table.spark_only or self._session is not None):
            if table not in self._tables:
                self._tables[table] = table.to_spark(self._session, self._cleanup)
            return self._tables[table]
        return None

    def _height(self, table: Table) -> int:
        if table not in self._heights:
            on_spark = self._table(table)
            self._heights[table] = on_spark.frame.count() if on_spark else self._local.height(table)
        return self._heights[table]

    def _flow(self, route: Route) -> _Flow:
        if isinstance(route, Shuffle):
            return self._shuffled(route)
        table = self._table(route.table)
        assert table is not None
        empty = table.empty.select(map(pl.nth, route.positions))
        frame = table.frame  # With no columns to read, a constant one keeps the row count.
        frame = frame.select(*empty.columns) if route.positions else frame.selectExpr("true")
        return _Flow(frame, partial(_read, route, empty.dtypes))

    def _shuffled(self, route: Shuffle) -> _Flow:
        sides = route.sides
        sources = [side.table.sources() for side in sides]
        on_spark = [next(filter(None, map(self._table, tables)), None) for tables in sources]
        session = next(filter(None, on_spark)).frame.sparkSession
        limits = [_batch_rows(len(side.carried)) for side in sides]
        load = sum(
            sum(map(self._height, tables)) / limit
            for tables, limit in zip(sources, limits, strict=True)
        )
        buckets = max(math.ceil(load), session.sparkContext.defaultParallelism)

        def partitioned(number: int, side: Side) -> Any:
            if on_spark[number] is None:  # A local table, linked to one on Spark.
                batches = self._local.batches(side.source)
                split = (shuffle.hash_partition(b, side, number, buckets) for b in batches)
                return session.createDataFrame(list(chain.from_iterable(split)), BLOCK_SCHEMA)
            flow = self._flow(side.source)
            work = partial(_partition, flow.batches, side, number, buckets)
            return flow.frame.mapInArrow(work, BLOCK_SCHEMA)

        frame = reduce(lambda a, b: a.union(b), map(partitioned, range(len(sides)), sides))
        frame = frame.repartition(buckets, "bucket").sortWithinPartitions("bucket", "side")
        empties = [self._local.empty_frame(side) for side in sides]
        return _Flow(frame, partial(_collect, sides, empties, limits[-1] if route.splits else None))


def _read(route: Read, dtypes: list[pl.DataType], records: Iterable[Any]) -> Iterator[Batch]:
    """Put Spark's small Arrow batches together into larger ones."""

    def batch(frames: list[pl.DataFrame]) -> Batch:
        rows = pl.concat(frames, rechunk=True)
        columns: dict[int, Any] = {
            p: rows.to_series(i).cast(dtypes[i]) for i, p in enumerate(route.positions)
        }
        return Batch({route.table: route.table.with_rows(columns.__getitem__, rows.height, None)})

    frames: list[pl.DataFrame] = []
    for record in records:
        frames.append(pl.DataFrame(record))
        if sum(frame.height for frame in frames) >= _batch_rows(len(route.positions)):
            yield batch(frames)
            frames = []
    if frames:
        yield batch(frames)


def _partition(
    batches: ToBatches, side: Side, number: int, buckets: int, records: Iterable[Any]
) -> Iterator[Any]:
    import pyarrow as pa

    for batch in batches(records):
        if blocks := list(shuffle.hash_partition(batch, side, number, buckets)):
            columns = list(map(list, zip(*blocks, strict=True)))
            yield pa.record_batch(columns, names=["bucket", "side", "data"])


def _collect(
    sides: Sequence[Side],
    empties: Sequence[pl.DataFrame],
    max_rows: int | None,
    records: Iterable[Any],
) -> Iterator[Batch]:
    rows = (row for record in records for row in zip(*record.to_pydict().values(), strict=True))
    return shuffle.collect_batches(rows, sides, empties, max_rows)


def _summarise(
    batches: ToBatches, requests: list[Summary[Any]], first: int, records: Iterable[Any]
) -> Iterator[Any]:
    """Fill the requests from one partition. Their states are numbered from `first`."""
    import pyarrow as pa

    if states := fill_batches(requests, batches(records)):
        numbered = {number: states[request] for number, request in enumerate(requests, first)}
        yield pa.record_batch([[pickle.dumps(numbered)]], names=["states"])


def _unpickle(row: Any) -> Any:
    return pickle.loads(row.states)


def _merge(
    requests: list[Summary[Any]], first: dict[int, Any], second: dict[int, Any]
) -> dict[int, Any]:
    shared = first.keys() & second.keys()
    return first | second | {n: requests[n].merge(first[n], second[n]) for n in shared}
