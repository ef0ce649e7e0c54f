"""A real Spark Connect server gives the local engine's results."""

import socket

import polars as pl
import pytest
from support import command
from tables import DATABASE, assert_same_result, database, people, with_faults

import synthcheck
from synthcheck.errors import InputError
from synthcheck.results import AREAS
from synthcheck.single_column import KSComplement

pytestmark = [pytest.mark.xdist_group("spark"), pytest.mark.filterwarnings("ignore::UserWarning")]


def test_all_areas_on_frames(connect, on_spark):
    sides = people(400, 1), with_faults(people(350, 2, drift=1)), people(200, 3)
    real, synthetic, holdout = (on_spark(side, connect) for side in sides)
    found = synthcheck.evaluate(real, synthetic, holdout=holdout, target="active")
    wanted = synthcheck.evaluate(*sides[:2], holdout=sides[2], target="active")
    assert_same_result(found, wanted, rows=False)
    assert {check.area for check in found.checks} == set(AREAS)


def test_a_table_in_memory_linked_to_a_frame(connect, on_spark):
    real, synthetic = database(100, 1), database(90, 2)
    mixed = synthetic | {"orders": on_spark(synthetic["orders"], connect)}
    found, wanted = (
        synthcheck.evaluate(real, side, DATABASE, only="validity") for side in (mixed, synthetic)
    )
    assert_same_result(found, wanted, rows=False)


def test_the_command_reads_paths_and_leaves_the_callers_session(connect, connect_address, tmp_path):
    paths = tmp_path / "real.csv", tmp_path / "synthetic.parquet"
    people(300, 1).write_csv(paths[0])
    with_faults(people(300, 2)).write_parquet(paths[1])
    out = tmp_path / "out.json"
    run = command("evaluate", *paths, "--spark", connect_address, "--only=validity", "--json", out)
    assert run.status == 1, run.err
    command("evaluate", *paths, "--only=validity", "--json", local := tmp_path / "local.json")
    assert_same_result(synthcheck.load(out), synthcheck.load(local), rows=False)
    assert connect_address not in out.read_text()
    assert type(connect).active() is connect
    assert connect.range(3).count() == 3


def test_executors_with_another_polars_are_refused(connect, monkeypatch):
    installed = pl.__version__
    monkeypatch.setattr(pl, "__version__", "2.0.0")
    with pytest.raises(InputError, match=rf"executors have .* {installed}, but .* Polars 2\.0\.0"):
        KSComplement.compute(connect.range(9), connect.range(9))


@pytest.mark.parametrize(
    ("options", "cause"), [("/;user_id=secret", "does not answer"), ("/;secret", "malformed")]
)
def test_a_wrong_address_is_explained_and_not_shown(options, cause, tmp_path):
    pytest.importorskip("pyspark", reason="PySpark is not installed")
    people(50, 1).write_parquet(data := tmp_path / "data.parquet")
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"sc://127.0.0.1:{deaf.getsockname()[1]}{options}"
        run = command("evaluate", data, data, "--spark", address)
    assert run.status == 2
    assert cause in run.err
    assert "secret" not in run.err
