"""What the checks of sequences add to validity and quality, on generated Parquet files."""

import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import polars as pl

import synthcheck
from synthcheck.checks import catalogue

EVENTS_OF_A_PERSON = 10
SDTYPES = {
    "person": "id",
    "time": "datetime",
    "sex": "categorical",
    "age": "numerical",
    "kind": "categorical",
    "status": "categorical",
    "amount": "numerical",
    "balance": "numerical",
}
METADATA = {
    "columns": {name: {"sdtype": sdtype} for name, sdtype in SDTYPES.items()},
    "sequence_key": "person",
    "sequence_index": "time",
}
RUNS = {
    "1M events, in memory": (10**6, "4GB"),
    "1M events, streamed": (10**6, "250MB"),
    "10M events, streamed": (10**7, "1GB"),
}


def events(rows, seed):
    """Give a log in the order of time, so that each person's rows lie far apart."""
    rng, people = np.random.default_rng(seed), rows // EVENTS_OF_A_PERSON
    person = np.sort(rng.integers(people, size=rows))
    first = person.searchsorted(person)

    def running(values):
        total = values.cumsum()
        return total - total[first]

    seconds = rng.integers(10**8, size=people)[person] + running(rng.integers(1, 10**7, rows))
    amount = rng.lognormal(3, 1, rows).round(2)
    kinds = pl.Series(["card", "cash", "transfer", "fee", "refund"])
    return pl.DataFrame(
        {
            "person": person,
            "time": np.datetime64("2015-01-01", "us") + seconds * np.timedelta64(1, "s"),
            "sex": pl.Series(["female", "male"])[rng.integers(2, size=people)[person]],
            "age": rng.integers(18, 80, people)[person] + seconds // (365 * 86400),
            "kind": kinds[(person + running(rng.random(rows) < 0.3)) % len(kinds)],
            "status": pl.Series(["open", "closed"])[running(rng.random(rows) < 0.02).clip(0, 1)],
            "amount": amount,
            "balance": (rng.normal(900, 300, people)[person] + running(33 - amount)).round(2),
        }
    ).sort("time")


def write(path, rows, seed):
    events(rows, seed).write_parquet(path, compression="snappy")


def evaluate(paths, memory, with_sequences):
    """Give the seconds and the peak bytes of validity and quality, in a process of their own."""
    catalogue.CATALOGUE = tuple(
        entry
        for entry in catalogue.CATALOGUE
        if (with_sequences if ".sequences." in entry else not entry.startswith("rules."))
    )
    started = time.perf_counter()
    synthcheck.evaluate(*paths, METADATA, only="validity,quality,rules", memory=memory)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return time.perf_counter() - started, peak * (1 if sys.platform == "darwin" else 1024)


def apart(function, *arguments):
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def run(wanted):
    """Print a row for each size, and count those at which sequences more than double the time."""
    print("| Each side | Budget | Validity and quality | With sequences | Ratio | Peak memory |")
    print("|---|--:|--:|--:|--:|--:|")
    missed = 0
    for name, (rows, memory) in RUNS.items():
        if not wanted(name):
            continue
        with tempfile.TemporaryDirectory() as folder:
            paths = [Path(folder, f"{side}.parquet") for side in ("real", "synthetic")]
            for seed, path in enumerate(paths):
                apart(write, path, rows, seed)
            (plain, _), (full, peak) = (apart(evaluate, paths, memory, w) for w in (False, True))
        missed += full > 2 * plain
        ratio = f"{full / plain:.2f}x" + ", missed" * (full > 2 * plain)
        cells = name, memory, f"{plain:.1f} s", f"{full:.1f} s", ratio, f"{peak / 1e9:.2f} GB"
        print(f"| {' | '.join(cells)} |", flush=True)
    return missed
