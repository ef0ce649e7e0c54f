"""One rule for timing both sides."""

import gc
import time

SECONDS_TO_SPEND = 1.0
MOST_RUNS = 200


def best_time(work):
    """Repeat until a second is spent, and give the best time and the result."""
    times = []
    gc.collect()
    while not times or (sum(times) < SECONDS_TO_SPEND and len(times) < MOST_RUNS):
        started = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - started)
    return min(times), result
