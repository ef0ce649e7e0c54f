"""What a run takes of its machine: its memory budget, its imports, and its work on many tables."""

import subprocess
import sys

import polars as pl
import pytest
from tables import people

import synthcheck
from synthcheck.engine import budget
from synthcheck.summaries.keys.links import Referencing


@pytest.mark.parametrize(
    ("own", "limited"),
    [
        ("0::/slurm/job_7/step_0", "slurm/job_7/memory.max"),
        ("0::/user.slice/run.scope", "user.slice/run.scope/memory.high"),
        ("5:cpu:/other\n4:memory:/slurm/job_7", "memory/slurm/job_7/memory.limit_in_bytes"),
        ("4:memory:/docker/unseen", "memory/memory.limit_in_bytes"),
        ("0::/", "memory.max"),
    ],
)
def test_the_budget_follows_the_cgroup_of_the_process(own, limited, tmp_path, monkeypatch):
    for name, limit in {"memory.max": "max", "other/memory.max": 1000, limited: 10**7}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{limit}\n")
    (tmp_path / "own").write_text(f"{own}\n")
    monkeypatch.setattr(budget, "CGROUPS", tmp_path)
    monkeypatch.setattr(budget, "OWN_CGROUPS", tmp_path / "own")
    assert budget.default_budget() == 4_000_000


def test_validity_and_quality_import_no_model_library(tmp_path):
    people(300, 1).write_csv(tmp_path / "real.csv")
    people(300, 2).write_csv(tmp_path / "synthetic.csv")
    script = (
        "import atexit, sys; from synthcheck.cli import main\n"
        "atexit.register(lambda: print(*sys.modules, file=sys.stderr)); main()"
    )
    options = ["real.csv", "synthetic.csv", "--only", "validity,quality", "--html", "page.html"]
    arguments = [sys.executable, "-c", script, "evaluate", *options]
    done = subprocess.run(arguments, capture_output=True, text=True, check=False, cwd=tmp_path)
    loaded = set(done.stderr.split())
    assert "synthcheck.render.page" in loaded
    assert not loaded & {"sklearn", "xgboost", "lightgbm", "torch", "scipy.stats"}


def test_each_foreign_key_is_tried_on_its_own_parent_alone(monkeypatch):
    row, tried, fill = pl.int_range(40), [], Referencing.fill
    tables = {
        f"t{number}": pl.select(
            id=pl.format(f"{number}-{{}}", row),
            above=pl.format(f"{number - 1}-{{}}", row // 2),
            colour=pl.format("c{}", row % 3),
        )
        for number in range(12)
    }
    monkeypatch.setattr(Referencing, "fill", lambda *call: tried.append(1) or fill(*call))
    found = synthcheck.infer_metadata(tables)["relationships"]
    links = [(link["parent_table_name"], link["child_table_name"]) for link in found]
    assert links == [(f"t{number}", f"t{number + 1}") for number in range(11)]
    assert len(tried) == 11
