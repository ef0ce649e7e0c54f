"""Filling many summaries from batches."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from synthcheck.columns.table import Batch
from synthcheck.engine.thread_pool import ThreadPool, Tick, alone
from synthcheck.summaries.base import Summary, Work

States = dict[Summary[Any], Any]


def _fill(
    requests: Iterable[Summary[Any]],
    batch: Batch,
    keep: Callable[[Summary[Any], Any], None],
    pool: ThreadPool | None,
    tick: Tick = lambda _: None,
) -> None:
    by_class = defaultdict(list)
    for request in requests:
        by_class[type(request)].append(request)
    # A kind with few pieces may have long ones, which should not be left to the end.
    divided = (list(kind.divide(alike, batch)) for kind, alike in by_class.items())
    pieces = [work for some in sorted(divided, key=len) for work in some]

    def do(work: Work) -> None:
        for request, state in work():
            keep(request, state)

    (alone if pool is None else pool.share)(do, pieces, tick)


def fill_whole(
    requests: Iterable[Summary[Any]],
    batch: Batch,
    pool: ThreadPool | None = None,
    tick: Tick = lambda _: None,
) -> States:
    """Answer requests from one batch that has all the rows."""
    answers: States = {}

    def keep(request: Summary[Any], state: Any) -> None:
        answers[request] = request.conclude(state)

    _fill(requests, batch, keep, pool, tick)
    return answers


def fill_batches(
    requests: Sequence[Summary[Any]], batches: Iterable[Batch], pool: ThreadPool | None = None
) -> States:
    """Go through batches until they run out or every summary is final."""
    states: States = {}

    def keep(request: Summary[Any], state: Any) -> None:
        states[request] = request.merge(states[request], state) if request in states else state

    for batch in batches:
        _fill(requests, batch, keep, pool)
        del batch  # So that two are never held at once.
        requests = [request for request in requests if not request.is_final(states[request])]
        if not requests:
            break
    return states
