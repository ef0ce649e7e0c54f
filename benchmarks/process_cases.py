"""Whole processes, from two files to the validity and quality scores."""

import json
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import synthcheck
from benchmarks.case import Case, Sides
from benchmarks.data import describe_all, mixed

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
DATES = "%Y-%m-%d %H:%M:%S"


def output(*arguments):
    done = subprocess.run([sys.executable, *arguments], capture_output=True, check=False)
    assert done.returncode in (0, 1), done.stderr
    return json.loads(done.stdout)


def column_shapes(*arguments):
    checks = output("-m", "synthcheck", "evaluate", *arguments, "--json", "-")["checks"]
    scores = [c["score"] for c in checks if c["group"] == "Column Shapes" and c["counted"]]
    return sum(scores) / len(scores)


def prepare(rows, suffix):
    folder = tempfile.TemporaryDirectory()
    real, synthetic, described = (
        Path(folder.name, n) for n in (f"r.{suffix}", f"s.{suffix}", "m.json")
    )
    for seed, path in enumerate((real, synthetic)):
        table = mixed(rows, seed)
        table.write_csv(path, datetime_format=DATES) if suffix == "csv" else table.write_parquet(
            path
        )
    metadata = describe_all({"table": table})
    for column in metadata["tables"]["table"]["columns"].values():
        if column["sdtype"] == "datetime" and suffix == "csv":
            column["datetime_format"] = DATES
    described.write_text(json.dumps(metadata))
    options = "--metadata", described, "--only", "validity,quality"
    theirs = partial(output, "-c", PEER_SCRIPT, real, synthetic, described)
    return Sides(lambda keep=folder: column_shapes(real, synthetic, *options), theirs)


def all_areas():
    """The peer is our own run of validity and quality, which may take no less than half."""
    sides = mixed(1_000_000, 1), mixed(1_000_000, 2)

    def quality(**options):
        return synthcheck.evaluate(*sides, **options).scores["quality"]

    four, two = "validity,quality,rules,privacy", "validity,quality"
    return Sides(partial(quality, only=four), partial(quality, only=two), peer="two areas")


def cases():
    return [
        Case("The command, 2,000 x 20, CSV", partial(prepare, 2000, "csv"), 3),
        Case("The command, 1M x 20, CSV", partial(prepare, 1_000_000, "csv"), 10),
        Case("The command, 1M x 20, Parquet", partial(prepare, 1_000_000, "parquet"), 15),
        Case("evaluate, four areas without utility, 1M x 20", all_areas, 0.5),
    ]
