"""Filling many summaries from batches, with a thread pool where the batches are large."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack
from typing import Any

import polars as pl

from synthcheck.columns.table import Batch
from synthcheck.summaries.base import Summary, Work
from synthcheck.summaries.blas import one_blas_thread

States = dict[Summary[Any], Any]
Tick = Callable[[float], None]
"""A progress callback. It gets the share of the work that is done, always on the calling thread."""


class ThreadPool:
    """The calling thread and some workers, as many in all as Polars has.

    Unlike `Executor.map`, the caller takes tasks too, so cheap ones never wait for a thread switch.
    """

    def __init__(self, cleanup: ExitStack) -> None:
        cleanup.enter_context(one_blas_thread())
        self._workers = pl.thread_pool_size() - 1
        self._executor = cleanup.enter_context(ThreadPoolExecutor(max(self._workers, 1)))

    def run[T](
        self, do: Callable[[T], object], tasks: Sequence[T], tick: Tick = lambda _: None
    ) -> None:
        """Do every task. If several fail, raise the earliest one's error, as one thread would."""
        queue = deque(enumerate(tasks))
        errors: dict[int, BaseException] = {}

        def drain(tick: Tick) -> None:
            while not errors:
                try:
                    index, task = queue.popleft()
                except IndexError:
                    return
                try:
                    do(task)
                except BaseException as error:  # A panic in Polars is not an Exception.
                    errors[-1 if isinstance(error, KeyboardInterrupt) else index] = error
                tick(index / len(tasks))

        workers = min(self._workers, len(tasks) - 1)
        futures = [self._executor.submit(drain, lambda _: None) for _ in range(workers)]
        try:
            drain(tick)
        finally:
            queue.clear()
            wait([future for future in futures if not future.cancel()])
        if errors:
            raise errors[min(errors)]
        tick(1.0)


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
    # A class with few tasks may have long ones, so those start first.
    divided = (list(cls.divide(group, batch)) for cls, group in by_class.items())
    tasks = [task for group in sorted(divided, key=len) for task in group]

    def do(task: Work) -> None:
        for request, state in task():
            keep(request, state)

    if pool is not None:
        return pool.run(do, tasks, tick)
    for done, task in enumerate(tasks, 1):
        do(task)
        tick(done / len(tasks))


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
