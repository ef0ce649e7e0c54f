"""A forked process lacks its parent's threads, so Polars would wait for them for ever."""

import os
from functools import cache

from synthcheck.errors import SynthcheckError

_first_process = cache(os.getpid)


def refuse_fork() -> None:
    """Stop a run in a process that was forked after an earlier run."""
    if _first_process() != os.getpid():
        raise SynthcheckError(
            "This process was forked from one that had already run synthcheck, and would hang. "
            'Start workers with "spawn": multiprocessing.get_context("spawn").Pool().'
        )
