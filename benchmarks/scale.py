"""Time and peak memory of the command on generated Parquet files, which are deleted afterwards."""

import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np

from benchmarks.data import mixed

PART_ROWS = 1_000_000
MEMORY = "1GB"


def write_table(folder, rows, seed, parents=None):
    folder.mkdir(parents=True)
    for start in range(0, rows, PART_ROWS):
        part = mixed(min(PART_ROWS, rows - start), [seed, start], first_key=start)
        if parents is not None:
            keys = np.random.default_rng([seed, start]).integers(0, parents, part.height)
            part = part[:, [0, 3, 6, 13, 15, 18]].with_columns(parent_id=keys)
        part.write_parquet(folder / f"part-{start // PART_ROWS:05}.parquet", compression="snappy")


def write_database(folder, rows, seed):
    (folder / "parent").mkdir(parents=True)
    parent = mixed(rows // 30, seed + 10)[:, [0, 2, 4, 11, 15]]
    parent.write_parquet(folder / "parent" / "part-0.parquet")
    write_table(folder / "child", rows, seed, parents=parent.height)


def measure(write, rows, areas, *options):
    """Give the seconds and the peak resident bytes of one run."""
    with tempfile.TemporaryDirectory() as folder:
        sides = [Path(folder, name) for name in ("real", "synthetic")]
        with ProcessPoolExecutor(2, get_context("spawn")) as pool:
            list(pool.map(write, sides, [rows, rows], [1, 2]))
        command = ["-m", "synthcheck", "evaluate", *sides, "--memory", MEMORY, "--only", areas]
        started = time.perf_counter()
        process = subprocess.Popen(
            [sys.executable, *command, *options],
            stdout=subprocess.DEVNULL,
            env=os.environ | {"SPARK_LOCAL_IP": "127.0.0.1"},
        )
        _, status, usage = os.wait4(process.pid, 0)
        assert os.waitstatus_to_exitcode(status) in (0, 1)
        peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        return time.perf_counter() - started, peak


def main(wanted):
    two, five = "validity,quality", "validity,quality,rules,privacy,utility"
    runs = {
        "1M x 20": (write_table, 10**6, two),
        "5M x 20": (write_table, 5 * 10**6, two),
        "10M x 20": (write_table, 10**7, two),
        "100M x 20": (write_table, 10**8, two),
        "3M x 20, all five areas": (write_table, 3 * 10**6, five),
        "100M x 20, all five areas": (write_table, 10**8, five),
        "1M parents, 30M children": (write_database, 3 * 10**7, two),
        "Spark, local[2], 1M x 20": (write_table, 10**6, two, "--spark", "local[2]"),
        "Spark, local[2], 5M x 20": (write_table, 5 * 10**6, two, "--spark", "local[2]"),
    }
    print(f"| Rows on each side, --memory {MEMORY} | Time | Peak memory |\n|---|--:|--:|")
    times = {}
    for name, arguments in runs.items():
        if wanted(name):
            seconds, peak = measure(*arguments)
            times[name] = seconds
            memory = "not measured" if "--spark" in arguments else f"{peak / 1e9:.2f} GB"
            print(f"| {name} | {seconds:,.1f} s | {memory} |", flush=True)
    ends = [f"{engine}{rows}M x 20" for engine in ("", "Spark, local[2], ") for rows in (1, 5)]
    if times.keys() >= set(ends):
        few, many, few_on_spark, many_on_spark = map(times.get, ends)
        ratio = (many_on_spark - few_on_spark) / (many - few)
        print(f"\nEach further row costs {ratio:.1f} times as much on Spark. The limit is 4.")
