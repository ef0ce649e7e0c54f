"""A check takes one module and one line in the catalogue, and `evaluate` needs no adapter."""

import re
import shutil
import subprocess
import sys

import polars as pl
from support import ROOT, process
from tables import database

ADAPTERS = ("base", "single_column", "column_pairs", "single_table", "multi_table", "reports")


def test_the_manuals_example_check_reaches_every_output(tmp_path):
    checks = shutil.copytree(ROOT / "src/synthcheck", tmp_path / "src/synthcheck") / "checks"
    manual = (ROOT / "docs/architecture.md").read_text("utf-8")
    (checks / "quality/mode.py").write_text(re.search(r"```python\n(.*?)```", manual, re.S)[1])
    catalogue = (checks / "catalogue.py").read_text()
    opening = "CATALOGUE = (\n"
    entry = '    "quality.mode:ModeShare",\n'
    (checks / "catalogue.py").write_text(catalogue.replace(opening, opening + entry))
    pl.DataFrame({"kind": list("abcd") * 50}).write_csv(tmp_path / "real.csv")
    pl.DataFrame({"kind": list("aaaaabcd") * 25}).write_csv(tmp_path / "fake.csv")

    outputs = "--html", "page.html", "--json", "result.json", "--junit", "cases.xml"
    options = {"cwd": tmp_path, "env": {"PYTHONPATH": str(tmp_path / "src")}}
    run = process("evaluate", "real.csv", "fake.csv", *outputs, **options)
    for text in (run.out, *((tmp_path / name).read_text("utf-8") for name in outputs[1::2])):
        assert "38% more of the rows" in text
    assert "One category has taken over" in (tmp_path / "page.html").read_text("utf-8")
    waived = process("evaluate", "real.csv", "fake.csv", "--ignore", ":ModeShare", **options)
    assert "Waived" in waived.out
    assert "38% more of the rows" not in waived.out


def test_the_command_loads_no_adapter(tmp_path):
    for seed, side in enumerate(("real", "synthetic")):
        (tmp_path / side).mkdir()
        for name, table in database(400, seed, drift=seed).items():
            table.write_csv(tmp_path / side / f"{name}.csv")
    script = (
        "import atexit, sys; from synthcheck.cli import main\n"
        "atexit.register(lambda: print(*sys.modules, file=sys.stderr)); main()"
    )
    data = tmp_path / "real", tmp_path / "synthetic"
    arguments = [sys.executable, "-c", script, "evaluate", *data, "--html", tmp_path / "page.html"]
    loaded = subprocess.run(arguments, capture_output=True, text=True, check=False).stderr.split()
    assert "synthcheck.render.page" in loaded
    assert not {f"synthcheck.{name}" for name in ADAPTERS} & set(loaded)
