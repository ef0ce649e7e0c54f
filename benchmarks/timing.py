"""One rule for timing both sides."""

import gc
import time


def best_time(work):
    """Give the best time and the result, of three runs or more unless they take over 4 s."""
    times = []
    gc.collect()
    while sum(times) < (4 if len(times) < 3 else 0.2):
        started = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - started)
    return min(times), result
