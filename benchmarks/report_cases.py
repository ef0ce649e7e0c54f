"""The reports and `evaluate`, on many shapes of table and in every container."""

import importlib
import json
import subprocess
import sys
import tempfile
from functools import lru_cache, partial
from pathlib import Path

import synthcheck
from benchmarks import data
from benchmarks.case import SHARED, Case, Sides
from benchmarks.timing import best_time

PANDAS_3 = Path(__file__).resolve().parents[1] / ".venv-run" / "bin" / "python"
SHAPES = {
    "1M x 20": partial(data.mixed, 1_000_000),
    "1M x 20, untidy": partial(data.untidy, 1_000_000),
    "2,000 x 20": partial(data.mixed, 2000),
    "20,000 x 200": lambda seed: data.mixed(20_000, seed, width=11)[:, :200],
    "50 x 5": lambda seed: data.mixed(50, seed)[:, [0, 1, 3, 13, 15]],
    "5M x 4": lambda seed: data.mixed(5_000_000, seed)[:, [0, 4, 13, 15]],
    "300,000 x 5, many categories": partial(data.many_categories, 300_000),
    "200,000 x 7, long strings": partial(data.long_strings, 200_000),
    "300,000 x 10, mostly missing": partial(data.mostly_missing, 300_000),
    "300,000 x 6, dates as text": partial(data.dates_as_text, 300_000),
    "13 tables": partial(data.star, 10_000),
}
# The two libraries bin mixed pairs differently, so each report is compared on its first property.
REPORTS = {"DiagnosticReport": "Data Validity", "QualityReport": "Column Shapes"}


@lru_cache(1)
def generated(shape):
    sides = [SHAPES[shape](seed) for seed in (1, 2)]
    sides = [side if isinstance(side, dict) else {"table": side} for side in sides]
    return *sides, data.describe_all(sides[0])


@lru_cache(1)
def folder_for(shape):
    return tempfile.TemporaryDirectory()


@lru_cache(2)
def held(shape, container):
    """Give the arguments of a report, in a container or as files."""
    if shape == "nycflights13":
        import pandas as pd

        folder = SHARED / "data" / shape
        sides = ((folder / side).iterdir() for side in ("real", "synthetic"))
        frames = ({p.name.split(".")[0]: pd.read_csv(p) for p in paths} for paths in sides)
        return *frames, json.loads((folder / "metadata.json").read_text())

    def convert(table, name):
        if container in ("CSV", "Parquet"):
            path = Path(folder_for(shape).name, f"{name}.{container.lower()}")
            getattr(table, f"write_{container.lower()}")(path)
            return path
        return {"Polars": table.clone, "Arrow": table.to_arrow}.get(
            container, partial(data.as_pandas, table)
        )()

    *sides, metadata = generated(shape)
    return *(
        {n: convert(t, f"{i}{n}") for n, t in side.items()} for i, side in enumerate(sides)
    ), metadata


def run_reports(library, kinds, arguments):
    scores = []
    for kind in kinds:
        report = getattr(importlib.import_module(f"{library}.reports"), kind)()
        report.generate(*arguments, verbose=False)
        scores.append(report.get_properties().set_index("Property").Score[REPORTS[kind]])
    return sum(scores)


def run_evaluate(arguments):
    checks = synthcheck.evaluate(*arguments).checks
    groups = ([c.score for c in checks if c.group == g and c.counted] for g in REPORTS.values())
    return sum(sum(scores) / len(scores) for scores in groups)


def ours(work, shape, container):
    if work == "evaluate":
        return partial(run_evaluate, held(shape, container))
    return partial(run_reports, "synthcheck", kinds_of(work), held(shape, container))


def kinds_of(work):
    return (work,) if work in REPORTS else tuple(REPORTS)


def on_pandas_3(work, shape):
    command = [PANDAS_3, "-m", __spec__.name, work, shape]
    return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)


def prepare(work, shape, container):
    theirs = partial(run_reports, "sdmetrics", kinds_of(work), held(shape, "pandas 2"))
    elsewhere = container == "pandas 3"
    mine = partial(on_pandas_3, work, shape) if elsewhere else ours(work, shape, container)
    return Sides(mine, theirs, shared=(kinds_of(work), shape), self_timed=elsewhere)


def case(work, shape, container="pandas 2", target=None):
    return Case(f"{work}, {shape}, {container}", partial(prepare, work, shape, container), target)


def cases():
    """The cases that have a target of their own."""
    return [
        case("DiagnosticReport", "1M x 20", target=30),
        case("QualityReport", "1M x 20", target=70),
        case("DiagnosticReport", "1M x 20, untidy", target=30),
        case("QualityReport", "1M x 20, untidy", target=70),
        case("QualityReport", "2,000 x 20", target=15),
        *[case("Both reports", "nycflights13", target=15)] * SHARED.is_dir(),
        case("Both reports", "20,000 x 200", target=15),
    ]


def shape_cases():
    """Every shape in every container. SDMetrics always gets pandas frames that are loaded."""
    containers = [
        "pandas 2",
        *["pandas 3"] * PANDAS_3.exists(),
        "Polars",
        "Arrow",
        "CSV",
        "Parquet",
    ]
    return [
        each
        for shape in SHAPES
        if shape != "20,000 x 200"
        for each in (*(case("Both reports", shape, c) for c in containers), case("evaluate", shape))
    ]


if __name__ == "__main__":
    print(json.dumps(best_time(ours(*sys.argv[1:], "pandas 3"))))
