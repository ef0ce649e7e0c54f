"""Filling many summaries from batches."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Executor
from typing import Any

from synthcheck.sources.table import Batch
from synthcheck.summaries.base import Summary

States = dict[Summary[Any], Any]


def fill_batch(
    requests: Iterable[Summary[Any]],
    batch: Batch,
    states: States,
    pool: Executor | None = None,
    tick: Callable[[float], None] | None = None,
) -> None:
    """Add one batch to the states of some requests."""
    by_class = defaultdict(list)
    for request in requests:
        by_class[type(request)].append(request)
    pieces = [work for kind, alike in by_class.items() for work in kind.divide(alike, batch)]

    def add(work: Callable[[], list[tuple[Summary[Any], Any]]]) -> None:
        for request, state in work():
            states[request] = request.merge(states[request], state) if request in states else state

    each = pool.map if pool is not None and len(pieces) > 1 else map
    for done, _ in enumerate(each(add, pieces), 1):
        if tick is not None:
            tick(done / len(pieces))


def fill_batches(
    requests: Sequence[Summary[Any]], batches: Iterable[Batch], pool: Executor | None = None
) -> States:
    """Go through batches until they run out or every summary is final."""
    states: States = {}
    for batch in batches:
        fill_batch(requests, batch, states, pool)
        del batch  # So that two are never held at once.
        requests = [request for request in requests if not request.is_final(states[request])]
        if not requests:
            break
    return states
