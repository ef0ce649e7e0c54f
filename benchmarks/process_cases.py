"""Whole processes, from two files to the validity and quality scores."""

import io
import json
import os
import subprocess
import sys
import tarfile
import tempfile
from functools import partial
from pathlib import Path

import polars as pl

from benchmarks.case import Case, Sides
from benchmarks.data import LEVELS, as_pandas, describe_all, mixed, untidy

PEER_SCRIPT = """
import json, sys
import pandas as pd
from sdmetrics.reports import DiagnosticReport, QualityReport

read = pd.read_csv if sys.argv[1].endswith("csv") else pd.read_parquet
real, synthetic = ({"table": read(path)} for path in sys.argv[1:3])
metadata = json.load(open(sys.argv[3]))
for report in (DiagnosticReport(), QualityReport()):
    report.generate(real, synthetic, metadata, verbose=False)
print(report.get_properties().Score[0])
"""
FIRST_RELEASE = "6848ce9"
ROWS = 1_000_000
DATES = "%Y-%m-%d %H:%M:%S"


def output(*arguments, env=None):
    done = subprocess.run([sys.executable, *arguments], capture_output=True, check=False, env=env)
    assert done.returncode in (0, 1), done.stderr
    return json.loads(done.stdout)


def column_shapes(*arguments, env=None):
    checks = output("-m", "synthcheck", "evaluate", *arguments, "--json", "-", env=env)["checks"]
    scores = [c["score"] for c in checks if c["group"] == "Column Shapes" and c["counted"]]
    return sum(scores) / len(scores)


def prepare(rows, suffix, shape=mixed):
    folder = tempfile.TemporaryDirectory()
    real, synthetic, described = (
        Path(folder.name, n) for n in (f"r.{suffix}", f"s.{suffix}", "m.json")
    )
    for seed, path in enumerate((real, synthetic)):
        table = shape(rows, seed)
        if suffix == "csv":
            as_pandas(table).to_csv(path, index=False, date_format=DATES)
        else:
            as_pandas(table).to_parquet(path, index=False)
    metadata = describe_all({"table": table})
    for column in metadata["tables"]["table"]["columns"].values():
        if column["sdtype"] == "datetime" and suffix == "csv":
            column["datetime_format"] = DATES
    described.write_text(json.dumps(metadata))
    options = "--metadata", described, "--only", "validity,quality"
    theirs = partial(output, "-c", PEER_SCRIPT, real, synthetic, described)
    return Sides(lambda keep=folder: column_shapes(real, synthetic, *options), theirs)


def all_areas():
    """The peer is our own command for validity and quality, with inferred metadata."""
    folder = tempfile.TemporaryDirectory()
    paths = [Path(folder.name, f"{seed}.parquet") for seed in (1, 2)]
    for seed, path in enumerate(paths):
        as_pandas(untidy(ROWS, seed)).to_parquet(path, index=False)
    two = partial(column_shapes, *paths, "--only", "validity,quality")
    return Sides(lambda keep=folder: column_shapes(*paths), two, peer="two areas")


def wide_table(most_categories):
    """The peer is our first release, from this repository's history."""
    folder = tempfile.TemporaryDirectory()
    archive = ["git", "-C", Path(__file__).parents[1], "archive", FIRST_RELEASE, "src"]
    with tarfile.open(fileobj=io.BytesIO(subprocess.check_output(archive))) as source:
        source.extractall(folder.name)
    paths = [Path(folder.name, f"{seed}.parquet") for seed in (1, 2)]
    for seed, path in enumerate(paths):
        table = mixed(1000, seed, width=25)
        larger = (f"^category_.*_{levels}$" for levels in LEVELS if levels > most_categories)
        table.drop(larger)[:, :320].write_parquet(path)
    described = Path(folder.name, "m.json")
    described.write_text(json.dumps(describe_all({"table": pl.read_parquet(paths[0])})))
    run = partial(column_shapes, *paths, "--metadata", described, "--only", "validity,quality")
    first = partial(run, env=os.environ | {"PYTHONPATH": str(Path(folder.name, "src"))})
    return Sides(lambda keep=folder: run(), first, peer="release 0.1.0")


def cases():
    return [
        Case("The command, 2,000 x 20, CSV", partial(prepare, 2000, "csv"), 3),
        Case("The command, 1M x 20, CSV", partial(prepare, ROWS, "csv"), 8),
        Case("The command, 1M x 20, Parquet", partial(prepare, ROWS, "parquet"), 15),
        Case("The command, 1M x 20, untidy, CSV", partial(prepare, ROWS, "csv", untidy), 8),
        Case(
            "The command, 1M x 20, untidy, Parquet", partial(prepare, ROWS, "parquet", untidy), 15
        ),
        Case("The command, five areas, 1M x 20, untidy, Parquet", all_areas, 0.333),
        Case("The command, 1,000 x 320, up to 12 categories", partial(wide_table, 12), 4),
        Case("The command, 1,000 x 320, up to 5,000 categories", partial(wide_table, 5000), 4),
    ]
