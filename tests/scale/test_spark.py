"""A real Spark, with two executor processes, gives the local engine's results."""

import datetime as dt
import os
import shutil
import subprocess
import sys
import threading
import time

import numpy as np
import polars as pl
import psutil
import pytest
from calls import EVERY_CALL, ORDER_MATTERS, Data, exported
from panels import PANEL, UNINDEXED, broken, panel
from shops import SHOP, shop
from support import check_of, process
from tables import DATABASE, assert_same_result, database, people, with_faults

import synthcheck
from synthcheck.errors import InputError
from synthcheck.reports import DiagnosticReport, QualityReport
from synthcheck.single_column import BoundaryAdherence

pytestmark = [pytest.mark.xdist_group("spark"), pytest.mark.filterwarnings("ignore::UserWarning")]

REAL, SYNTHETIC = database(300, 1), database(260, 2, drift=1)
SYNTHETIC["people"] = with_faults(SYNTHETIC["people"])


def odd(rows, seed):
    table = with_faults(people(rows, seed, drift=seed - 1)).with_columns(
        pl.col("noise").clip(-1, 1).replace(1.0, float("nan")),
        pl.col("joined").dt.replace_time_zone("UTC").dt.convert_time_zone("Asia/Tokyo"),
        day=pl.date(2020, 1, 1) + pl.duration(days="age"),
        naive=pl.lit(dt.datetime(2021, 3, 14, 2, 30)) + pl.duration(minutes="age"),
    )
    return table.rename(
        {"plan": "a.b", "city": "`", "code": "A", "age": "a", "income": "*", "noise": "c0"}
    )


def test_one_table_with_awkward_columns(on_spark):
    real, synthetic = odd(400, 1), odd(350, 2)
    found = synthcheck.evaluate(on_spark(real), on_spark(synthetic))
    assert_same_result(found, synthcheck.evaluate(real, synthetic), rows=False)
    assert len(found.findings) > 5


def test_a_database_partly_on_spark(on_spark):
    real = {name: on_spark(table) for name, table in REAL.items()}
    synthetic = SYNTHETIC | {"orders": on_spark(SYNTHETIC["orders"])}
    found = synthcheck.evaluate(real, synthetic, DATABASE)
    assert_same_result(found, synthcheck.evaluate(REAL, SYNTHETIC, DATABASE), rows=False)


def test_rules_across_columns_and_tables(on_spark):
    sides = shop(0, 2), shop(1, 300)
    there = ({name: on_spark(table) for name, table in side.items()} for side in sides)
    found = synthcheck.evaluate(*there, SHOP, only="rules")
    assert_same_result(found, synthcheck.evaluate(*sides, SHOP, only="rules"), rows=False)


def test_sequences(on_spark):
    sides = panel(200, 1), broken(panel(150, 2))
    found = synthcheck.evaluate(*map(on_spark, sides), PANEL, only="quality,rules")
    assert_same_result(found, synthcheck.evaluate(*sides, PANEL, only="quality,rules"), rows=False)


def test_sequences_without_an_index_have_no_order(on_spark):
    sides = (table.select("person", "sex") for table in (panel(200, 1), broken(panel(150, 2))))
    metadata = UNINDEXED | {"columns": {n: PANEL["columns"][n] for n in ("person", "sex")}}
    result = synthcheck.evaluate(*map(on_spark, sides), metadata, only="quality,rules")
    assert check_of(result, "ConstantRule", "sex").status == "fail"
    assert "no order on Spark" in check_of(result, "CategoryTransitions", "sex").message


def test_copied_histories_and_parents(on_spark):
    found = synthcheck.evaluate(
        *({name: on_spark(table) for name, table in REAL.items()} for _ in range(2)),
        DATABASE,
        only="privacy",
    )
    assert {"CopiedHistories", "CopiedFamilies"} <= {check.metric for check in found.findings}
    assert_same_result(found, synthcheck.evaluate(REAL, REAL, DATABASE, only="privacy"), rows=False)


@pytest.mark.parametrize("kind", [DiagnosticReport, QualityReport])
def test_reports(kind, on_spark):
    local, remote = kind(), kind()
    sides = REAL["people"], SYNTHETIC["people"]
    local.generate(*sides, DATABASE["tables"]["people"], verbose=False)
    remote.generate(*map(on_spark, sides), DATABASE["tables"]["people"], verbose=False)
    assert remote.get_score() == pytest.approx(local.get_score(), abs=1e-9)


# One call of each metric. The averages are one piece of code, so one of them stands for all.
CALLS = {name: (take, options) for name, take, options in EVERY_CALL.values()}
CALLS = {
    name: call
    for name, call in CALLS.items()
    if not hasattr(exported()[name], "part") or name == "multi_table.TVComplement"
}


@pytest.mark.parametrize("name", CALLS)
def test_every_metric(name, on_spark):
    metric, (take, options) = exported()[name], CALLS[name]

    def compute(wrap):
        return metric.compute(*(take(Data(side, wrap)) for side in (REAL, SYNTHETIC)), **options)

    if name in ORDER_MATTERS:
        with pytest.raises(InputError, match="order of rows"):
            compute(on_spark)
    else:
        assert compute(on_spark) == pytest.approx(compute(pl.DataFrame.clone), abs=1e-9)


def test_the_number_of_actions_does_not_grow_with_the_columns(spark, on_spark):
    def settled_count():
        spark.sparkContext._jsc.sc().listenerBus().waitUntilEmpty()
        return spark._jsparkSession.sharedState().statusStore().executionsCount()

    def actions(copies):
        sides = [people(200, seed, seed - 1).drop("id") for seed in (1, 2)]
        wide = [side.select(pl.all().name.suffix(f" {n}") for n in range(copies)) for side in sides]
        frames = list(map(on_spark, wide))
        before = settled_count()
        synthcheck.evaluate(*frames, only="validity,quality")
        return settled_count() - before

    assert 0 < actions(3) <= actions(1)


def test_many_partitions_merge_as_a_tree(spark):
    real, synthetic = spark.range(0, 700, 1, 35), spark.range(300, 1300, 1, 2)
    assert BoundaryAdherence.compute(real, synthetic) == 0.4


def test_losing_an_executor_changes_nothing(spark, on_spark):
    sides = people(20_000, 1), with_faults(people(20_000, 2, drift=1))
    frames, killed = list(map(on_spark, sides)), []
    spark.sparkContext.setJobGroup("victim", "")

    def kill_one():
        tracker = spark.sparkContext.statusTracker()
        while len(tracker.getJobIdsForGroup("victim")) < 6 or not tracker.getActiveStageIds():
            time.sleep(0.01)
        children = psutil.Process().children(recursive=True)
        executors = [
            c for c in children if c.name() == "java" and "ExecutorBackend" in str(c.cmdline())
        ]
        killed.append(len(executors))
        executors[0].kill()

    threading.Thread(target=kill_one, daemon=True).start()
    found = synthcheck.evaluate(*frames, only="validity")
    assert killed == [2]
    assert_same_result(found, synthcheck.evaluate(*sides, only="validity"), rows=False)


KILLING_SPARK = """
import threading, time
from pyspark import SparkContext
from synthcheck.cli import main

def kill():
    while not (spark := SparkContext._active_spark_context) or not hasattr(spark, "_temp_dir"):
        time.sleep(0.05)
    while len(spark.statusTracker().getJobIdsForGroup()) < 3:
        time.sleep(0.05)
    print(spark.getConf().get("spark.driver.memory"), flush=True)
    spark._gateway.proc.kill()

threading.Thread(target=kill, daemon=True).start()
main()
"""


def test_a_local_spark_gets_the_budget_and_its_death_is_explained(tmp_path):
    pytest.importorskip("pyspark", reason="PySpark is not installed")
    if not shutil.which("java"):
        pytest.skip("Spark needs Java")
    people(1000, 1).write_parquet(data := tmp_path / "data.parquet")
    arguments = ["evaluate", data, data, "--spark", "local", "--memory", "2GiB"]
    run = subprocess.run(
        [sys.executable, "-c", KILLING_SPARK, *arguments],
        env=os.environ | {"SPARK_LOCAL_IP": "127.0.0.1", "SPARK_LOCAL_HOSTNAME": "127.0.0.1"},
        capture_output=True,
        text=True,
        check=False,
    )
    assert (run.returncode, run.stdout) == (2, "2048m\n"), run.stderr
    assert "Spark stopped, most likely for lack of memory" in run.stderr


@pytest.mark.parametrize(("lacking", "advice"), [("pyspark", "[spark]"), ("java", "Java 17")])
def test_what_to_install_is_named(lacking, advice, tmp_path):
    pl.DataFrame({"x": np.arange(9)}).write_parquet(data := tmp_path / "data.parquet")
    if lacking == "java":
        pytest.importorskip("pyspark", reason="PySpark is not installed")
        env = {"PATH": str(tmp_path), "JAVA_HOME": ""}
    else:
        (tmp_path / "pyspark.py").write_text("raise ImportError")
        env = {"PYTHONPATH": os.pathsep.join([str(tmp_path), *sys.path])}
    run = process("evaluate", data, data, "--spark", "local", env=env)
    assert run.status == 2
    assert advice in run.err
