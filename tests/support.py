"""What many tests need: the shared data, the oracle and the command."""

import importlib
import io
import os
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import pytest

from synthcheck.cli import main

ROOT = Path(__file__).resolve().parents[1]
SHARED = ROOT.parent / "shared"

needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="the public data sets are absent")


def oracle(module):
    """Import a module of SDMetrics, or skip: it is not installed beside pandas 3."""
    pytest.importorskip("sdmetrics", reason="SDMetrics needs pandas 2")
    return importlib.import_module(f"sdmetrics.{module}")


class Run(NamedTuple):
    status: int
    out: str
    err: str


def command(*arguments):
    """Run the command inside this process, which is quick."""
    out, err = io.StringIO(), io.StringIO()
    argv = ["synthcheck", *map(str, arguments)]
    with (
        mock.patch.object(sys, "argv", argv),
        redirect_stdout(out),
        redirect_stderr(err),
        pytest.raises(SystemExit) as stop,
    ):
        main()
    return Run(stop.value.code, out.getvalue(), err.getvalue())


def process(*arguments, env=None, **options):
    """Run the command as a process of its own."""
    done = subprocess.run(
        [sys.executable, "-m", "synthcheck", *map(str, arguments)],
        capture_output=True,
        encoding="utf-8",
        env=os.environ | (env or {}),
        check=False,
        **options,
    )
    return Run(done.returncode, done.stdout, done.stderr)


def check_of(result, metric, *columns):
    """Give the one check of a metric on these columns."""
    (found,) = (c for c in result.checks if c.metric == metric and c.columns == list(columns))
    return found
