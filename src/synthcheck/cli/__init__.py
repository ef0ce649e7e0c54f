"""The command: arguments, output and exit status."""

import gc
import os

from synthcheck.cli.app import main

__all__ = ["main", "process"]


def process() -> None:
    """Run the command as a process of its own, whose settings are ours to choose."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Its idle threads spin, and slow ours.
    gc.set_threshold(200_000)  # A run makes many objects and little garbage.
    try:
        main()
    finally:
        gc.freeze()  # Spares the collections on the way out.
