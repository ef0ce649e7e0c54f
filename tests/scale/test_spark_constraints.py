"""Declared constraints give the local engine's results on Spark."""

import shutil
import sys

import pytest
from keyed import CONSTRAINTS, METADATA, declare, tables

from synthcheck.errors import InputError
from synthcheck.multi_table import ConstraintAdherence

pytestmark = [pytest.mark.xdist_group("spark"), pytest.mark.filterwarnings("ignore::UserWarning")]

REAL, SYNTHETIC = tables(0, 0), tables(1, 0.15)
NOTES = {"table_name": "notes"}
BY_NAME = {given["class_name"]: given for given in CONSTRAINTS}
CHOSEN = [
    *(
        BY_NAME[n]
        for n in ("SelfReferentialHierarchy", "CarryOverColumns", "PolymorphicRelationship")
    ),
    declare(
        "ParentInequality",
        table_name="people",
        column_name="top",
        operator=">=",
        parent_table_name="people",
        parent_column_name="top",
        foreign_key="boss",
    ),
    declare(
        "ColumnFormula",
        **NOTES,
        input_column_names=["topic"],
        output_column_name="title",
        formula_function=lambda table: table["topic"] % 7,
    ),
]


@pytest.fixture(scope="module")
def on_spark(tmp_path_factory):
    """Make Spark frames of some tables, each from two files."""
    sql = pytest.importorskip("pyspark.sql", reason="PySpark is not installed")
    if not shutil.which("java"):
        pytest.skip("Spark needs Java")
    settings = {
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.log.level": "OFF",
        "spark.default.parallelism": "2",
    }

    def convert(table):
        folder = tmp_path_factory.mktemp("table")
        for number, part in enumerate((table[::2], table[1::2])):
            part.to_parquet(folder / f"part-{number}.parquet", index=False)
        return session.read.parquet(str(folder))

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        patch.setenv("SPARK_LOCAL_HOSTNAME", "127.0.0.1")
        session = sql.SparkSession.builder.master("local[1]").config(map=settings).getOrCreate()
        yield {name: convert(table) for name, table in SYNTHETIC.items()}
        session.stop()


def explained(synthetic, constraint):
    named = {name: table for name, table in synthetic.items() if repr(name) in str(constraint)}
    check = ConstraintAdherence.explain(REAL, named, METADATA, constraint)
    return check.status, check.score, check.failed_rows, check.values


@pytest.mark.parametrize("constraint", CHOSEN, ids=lambda given: given["class_name"])
def test_a_constraint_finds_the_same_values(constraint, on_spark):
    assert explained(on_spark, constraint) == explained(SYNTHETIC, constraint)


def test_two_keys_of_one_table_are_refused(on_spark):
    columns = [NOTES | {"foreign_key": name} for name in ("tag", "topic")]
    given = declare("ForeignToForeignKey", columns=columns, foreign_key_generation="reuse")
    with pytest.raises(InputError, match="by several keys"):
        explained(on_spark, given)
