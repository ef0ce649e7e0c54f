"""One rule for timing both sides."""

import gc
import time


def best_time(work, seconds=20):
    """Give the best time and the result: of 3 runs in `seconds`, 10 in 1.5 s or all in 0.2 s."""
    times = []
    gc.collect()
    while sum(times) < (seconds if len(times) < 3 else 1.5 if len(times) < 10 else 0.2):
        started = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - started)
    return min(times), result
