"""The whole command on adult, beside mostlyai-qa's report in an environment of its own."""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from benchmarks.case import SHARED, Case, Sides

PEER = Path(__file__).resolve().parents[1] / ".venv-mostlyai" / "bin" / "python"
PEER_SCRIPT = """
import sys
import pandas as pd
from mostlyai import qa

real, synthetic, holdout = map(pd.read_csv, sys.argv[1:4])
qa.report(syn_tgt_data=synthetic, trn_tgt_data=real, hol_tgt_data=holdout, report_path=sys.argv[4])
"""


def writes_page(command, page):
    """The two have no score in common, so they agree if each writes its page."""
    page.unlink(missing_ok=True)
    done = subprocess.run([*command, page], capture_output=True, check=False)
    assert page.exists(), done.stderr
    return 1.0


def prepare(*options):
    adult, folder = SHARED / "data" / "adult", tempfile.TemporaryDirectory()
    if not (adult.is_dir() and PEER.exists()):
        sys.exit("This suite needs the adult data and mostlyai-qa: run `make bench ARGS=job`.")
    real, synthetic, holdout = (adult / f"{n}.csv.gz" for n in ("real", "synthetic", "holdout"))
    ours = [sys.executable, "-m", "synthcheck", "evaluate", real, synthetic, "--holdout", holdout]
    page = Path(folder.name, "report.html")
    return Sides(
        lambda keep=folder: writes_page([*ours, *options, "--html"], page),
        partial(writes_page, [PEER, "-c", PEER_SCRIPT, real, synthetic, holdout], page),
        peer="mostlyai-qa",
        shared="mostlyai-qa",
    )


def cases():
    name = "The command, five areas, holdout and page"
    return [
        Case(name, prepare, 10),
        Case(f"{name}, with a target", partial(prepare, "--target", "income")),
    ]
