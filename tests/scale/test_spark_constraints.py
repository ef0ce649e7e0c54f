"""Declared constraints give the local engine's results on Spark."""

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
def frames(spark, tmp_path_factory):
    """Make Spark frames of some tables, each from two files."""

    def convert(table):
        folder = tmp_path_factory.mktemp("table")
        for number, part in enumerate((table[::2], table[1::2])):
            part.to_parquet(folder / f"part-{number}.parquet", index=False)
        return spark.read.parquet(str(folder))

    return {name: convert(table) for name, table in SYNTHETIC.items()}


def explained(synthetic, constraint):
    named = {name: table for name, table in synthetic.items() if repr(name) in str(constraint)}
    check = ConstraintAdherence.explain(REAL, named, METADATA, constraint)
    return check.status, check.score, check.failed_rows, check.values


@pytest.mark.parametrize("constraint", CHOSEN, ids=lambda given: given["class_name"])
def test_a_constraint_finds_the_same_values(constraint, frames):
    assert explained(frames, constraint) == explained(SYNTHETIC, constraint)


def test_two_keys_of_one_table_are_refused(frames):
    columns = [NOTES | {"foreign_key": name} for name in ("tag", "topic")]
    given = declare("ForeignToForeignKey", columns=columns, foreign_key_generation="reuse")
    with pytest.raises(InputError, match="by several keys"):
        explained(frames, given)
