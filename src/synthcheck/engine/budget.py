"""How much memory a run may use."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from synthcheck.errors import InputError
from synthcheck.wording import quote

MEMORY: ContextVar[int | None] = ContextVar("memory", default=None)
SHARE_OF_MACHINE = 0.4
CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def parse_size(size: int | str) -> int:
    """Read a number of bytes, or a size such as `2GB` or `500 MiB`."""
    match = re.fullmatch(r"\s*(\d+\.?\d*)\s*(?:([kmgt])(i)?)?b?\s*", str(size).lower())
    if match is None or float(match[1]) == 0:
        raise InputError(f"The memory size {quote(size)} is not clear. Write it as 2GB or 500MB.")
    base = 1024 if match[3] else 1000
    return int(float(match[1]) * base ** " kmgt".index(match[2] or " "))


def default_budget() -> int:
    """Give a share of the memory that the machine has free, or that its container allows."""
    import psutil

    limits = [psutil.virtual_memory().available]
    for path in map(Path, CONTAINER_LIMITS):
        if path.is_file() and (text := path.read_text().strip()).isdigit():
            limits.append(int(text))
    return int(SHARE_OF_MACHINE * min(limits))


@contextmanager
def limits(*, memory: int | str) -> Iterator[None]:
    """Keep the metrics and reports that run in this block within a memory budget, such as `2GB`."""
    token = MEMORY.set(parse_size(memory))
    try:
        yield
    finally:
        MEMORY.reset(token)
