"""The options of the benchmark, and the run that they ask for."""

import multiprocessing
import os
import re
import sys
from concurrent.futures import ProcessPoolExecutor
from itertools import product

from benchmarks.discernment import report, tables, trials
from benchmarks.discernment.defects import catalogue
from benchmarks.discernment.panels import PANELS

WORKERS = 2
SPLITS_OF_A_PANEL = 3
THREAD_LIMITS = ("POLARS_MAX_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS")


def add_options(parser):
    add = parser.add_argument_group("discernment, where -k picks tables").add_argument
    add("--seed", type=int, default=0, metavar="N", help="the seed of the first split")
    add("--splits", type=int, default=1, metavar="N", help="how many seeds to run, counting up")
    add("--only", choices=["fresh", "defects", "panels"], help="run one part")
    add("--kinds", default="", metavar="REGEX", help="plant only the defects that match")
    add("--list", action="store_true", help="print each false alarm and each miss")


def run(arguments):
    """Run the benchmark, print its tables, and give the number of targets that it missed."""
    if not tables.FOLDER.is_dir():
        sys.exit("The tables are not installed. Run `make bench ARGS=discernment`.")
    sizes = tables.sizes(re.compile(arguments.k).search)
    large = [table for table, rows in sizes.items() if rows >= trials.FEWEST_ROWS]
    seeds = range(arguments.seed, arguments.seed + arguments.splits)
    defects = {kind: each for kind, each in catalogue().items() if re.search(arguments.kinds, kind)}
    parts = [arguments.only] if arguments.only else ["fresh", "defects", "panels"]
    defects = {k: d for k, d in defects.items() if ("panels" if d.panel else "defects") in parts}
    halved = sizes if "fresh" in parts else []
    panels = [table for table in PANELS if table in sizes and "panels" in parts]
    splits = range(SPLITS_OF_A_PANEL * seeds.start, SPLITS_OF_A_PANEL * seeds.stop)

    os.environ.update(dict.fromkeys(THREAD_LIMITS, "1"))  # The workers inherit it.
    pool = ProcessPoolExecutor(WORKERS, multiprocessing.get_context("spawn"))
    try:
        halving = [pool.submit(trials.try_fresh, t, seed) for seed in seeds for t in halved]
        parting = [pool.submit(trials.try_people, *c) for c in product(panels, splits, (0, 1))]
        planting = [
            pool.submit(trials.try_defect, kind, panels if defect.panel else large, seed)
            for seed, (kind, defect) in product(seeds, defects.items())
        ]
        fresh, people = [job.result() for job in halving], [job.result() for job in parting]
        planted = [trial for job in planting for trial in job.result()]
    finally:
        pool.shutdown(cancel_futures=True)
    if not fresh and not people and not planted:
        sys.exit("No table suits these options.")

    figures = report.headlines(fresh, people, planted, defects)
    report.print_headlines(figures)
    report.print_kinds(planted, defects)
    report.print_errors(fresh + people, planted)
    if arguments.list:
        report.print_cases(fresh + people, planted, defects)
    return sum(not figure.met for figure in figures)
