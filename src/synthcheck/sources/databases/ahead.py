"""Copying the next side's database file while the first is read, since each takes one core."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from functools import partial
from typing import Any

from synthcheck.sources.databases.addresses import database_file

_ABANDONED: ContextVar[threading.Event] = ContextVar("abandoned")


@contextmanager
def opening_ahead[T](
    open_side: Callable[[Any, str], T], sides: Sequence[tuple[Any, str]]
) -> Iterator[list[Callable[[], T]]]:
    """Give a function that opens each side. If all are database files, the later ones start now.

    A connection may belong to one thread, and a server could keep Ctrl-C waiting, so those do not.
    """
    first, *later = (partial(open_side, *side) for side in sides)
    if not _are_different_files([given for given, _ in sides]):
        yield [first, *later]
        return
    abandoned, context = threading.Event(), copy_context()
    context.run(_ABANDONED.set, abandoned)
    thread = ThreadPoolExecutor(1)
    try:
        yield [first, *(thread.submit(context.run, work).result for work in later)]
    finally:
        abandoned.set()
        thread.shutdown(cancel_futures=True)


def stop_if_abandoned() -> None:
    """End a copy that nobody waits for any more."""
    if (abandoned := _ABANDONED.get(None)) and abandoned.is_set():
        raise CancelledError


def _are_different_files(sides: list[Any]) -> bool:
    """Two readers of one SQLite file could undo each other's locks."""
    found = [database_file(given) for given in sides if isinstance(given, str | os.PathLike)]
    files = [os.stat(each[0]) for each in found if each and os.path.isfile(each[0])]
    return len({(file.st_dev, file.st_ino) for file in files}) == len(sides)
