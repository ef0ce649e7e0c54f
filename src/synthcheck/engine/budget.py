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
CGROUPS, OWN_CGROUPS = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")


def parse_size(size: int | str) -> int:
    """Read a number of bytes, or a size such as `2GB` or `500 MiB`."""
    match = re.fullmatch(r"\s*(\d+\.?\d*)\s*(?:([kmgt])(i)?)?b?\s*", str(size).lower())
    if match is None or float(match[1]) == 0:
        raise InputError(f"The memory size {quote(size)} is not clear. Write it as 2GB or 500MB.")
    base = 1024 if match[3] else 1000
    return int(float(match[1]) * base ** " kmgt".index(match[2] or " "))


def default_budget() -> int:
    """Give a share of the memory that the machine has free, or that the process's cgroup allows."""
    import psutil

    return int(SHARE_OF_MACHINE * min([psutil.virtual_memory().available, *_cgroup_limits()]))


def _cgroup_limits() -> Iterator[int]:
    """Give the limits on the process's own cgroup and on all above it, in version 2 or 1.

    Slurm and systemd set theirs below the root. A container may see its own cgroup as the root.
    """
    own = {""}
    for line in _read(OWN_CGROUPS).splitlines():
        _, controllers, path = line.split(":", 2)
        if not controllers or "memory" in controllers.split(","):
            own.add(path.lstrip("/"))
    for group in {group for path in map(Path, own) for group in (path, *path.parents)}:
        version_1 = CGROUPS / "memory" / group / "memory.limit_in_bytes"
        for file in (CGROUPS / group / "memory.max", CGROUPS / group / "memory.high", version_1):
            if (text := _read(file).strip()).isdigit():
                yield int(text)


def _read(path: Path) -> str:
    try:
        return path.read_text(errors="surrogateescape")
    except OSError:
        return ""


@contextmanager
def limits(*, memory: int | str) -> Iterator[None]:
    """Keep the metrics and reports that run in this block within a memory budget, such as `2GB`."""
    token = MEMORY.set(parse_size(memory))
    try:
        yield
    finally:
        MEMORY.reset(token)
