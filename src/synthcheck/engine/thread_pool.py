"""The threads that share the work on a large batch."""

from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack
from typing import TypeVar

import polars as pl

from synthcheck.summaries.blas import one_blas_thread

T = TypeVar("T")

Tick = Callable[[float], None]
"""Told the share of the work that is done, always on the calling thread."""


def alone(do: Callable[[T], None], pieces: Sequence[T], tick: Tick) -> None:
    """Do every piece on the calling thread."""
    for done, piece in enumerate(pieces, 1):
        do(piece)
        tick(done / len(pieces))


class ThreadPool:
    """The calling thread and some helpers, as many in all as Polars has.

    The caller works too, so a round of cheap pieces is over before a helper has woken.
    """

    def __init__(self, cleanup: ExitStack) -> None:
        cleanup.enter_context(one_blas_thread())
        self._helpers = pl.thread_pool_size() - 1
        self._pool = cleanup.enter_context(ThreadPoolExecutor(max(self._helpers, 1)))

    def share(self, do: Callable[[T], None], pieces: Sequence[T], tick: Tick) -> None:
        """Do every piece. If some fail, raise the error that one thread alone would have met."""
        waiting = deque(enumerate(pieces))
        errors: dict[int, BaseException] = {}

        def work(tick: Tick) -> None:
            while not errors:
                try:
                    place, piece = waiting.popleft()
                except IndexError:
                    return
                try:
                    do(piece)
                except BaseException as error:  # A panic in Polars is not an Exception.
                    errors[-1 if isinstance(error, KeyboardInterrupt) else place] = error
                tick(place / len(pieces))

        helping = [self._pool.submit(work, lambda _: None) for _ in pieces[1 : self._helpers + 1]]
        try:
            work(tick)
        finally:
            waiting.clear()
            wait([helper for helper in helping if not helper.cancel()])
        if errors:
            raise errors[min(errors)]
        tick(1.0)
