"""The constraints that match rows by their keys: beside SDMetrics, streamed, and where it errs."""

import importlib
import json
import math
import re

import numpy as np
import pandas as pd
import polars as pl
import pytest
from keyed import CONSTRAINTS, METADATA, declare, described, tables
from support import check_of, command, oracle

import synthcheck
from synthcheck.checks.constraints import groups
from synthcheck.errors import InputError
from synthcheck.multi_table import ConstraintAdherence
from synthcheck.multi_table.statistical import constraints as c
from synthcheck.reports import DiagnosticReport

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "ignore::FutureWarning")

REAL, SYNTHETIC = tables(0, 0), tables(1, 0.15)


def invalid(constraint, data, metadata=None, real=None):
    """Give the invalid rows of each table that has some."""
    if isinstance(constraint, dict):
        constraint = c.load_constraint_from_dict(constraint)
    constraint.fit(real or data, metadata)
    valid = constraint.is_valid(data, metadata)
    return {n: np.flatnonzero(~marks).tolist() for n, marks in valid.items() if not marks.all()}


def frames(**given):
    return {name: pl.DataFrame(columns) for name, columns in given.items()}


def written(data, folder, suffix):
    folder.mkdir()
    for name, table in data.items():
        path = folder / f"{name}.{suffix}"
        table.to_csv(path, index=False) if suffix == "csv" else table.to_parquet(path)
    return folder


@pytest.mark.parametrize("constraint", CONSTRAINTS, ids=lambda given: given["class_name"])
def test_the_same_rows_are_valid_as_in_sdmetrics(constraint):
    module = oracle("multi_table.statistical")
    for synthetic in (SYNTHETIC, tables(2, 0.4)):
        theirs = module.constraints.BaseConstraint.load_constraint_from_dict(constraint)
        expected = invalid(theirs, synthetic, METADATA, REAL)
        assert invalid(constraint, synthetic, METADATA, REAL) == expected
        assert expected or "new" in constraint["parameters"].values()
        arguments = REAL, synthetic, METADATA, constraint
        score = module.ConstraintAdherence.compute(*arguments)
        assert ConstraintAdherence.compute(*arguments) == pytest.approx(score)
    assert not invalid(constraint, REAL, METADATA)


def test_the_report_has_sdmetrics_details_and_evaluate_its_score():
    ours, theirs = DiagnosticReport(), oracle("reports").DiagnosticReport()
    for report in (ours, theirs):
        report.generate(REAL, SYNTHETIC, METADATA, CONSTRAINTS, verbose=False)
    pd.testing.assert_frame_equal(*(r.get_details("Constraint Validity") for r in (ours, theirs)))
    result = synthcheck.evaluate(REAL, SYNTHETIC, METADATA, constraints=CONSTRAINTS)
    assert result.scores["validity"] == pytest.approx(ours.get_score())


def test_each_class_is_at_sdmetrics_path():
    for theirs in oracle("multi_table.statistical.constraints").__all__:
        module = importlib.import_module(theirs.__module__.replace("sdmetrics", "synthcheck"))
        assert getattr(module, theirs.__name__) is getattr(c, theirs.__name__)


@pytest.mark.parametrize(
    ("suffix", "memory"), [("parquet", "150KB"), ("csv", "150KB"), ("csv", "1GB")]
)
def test_the_command_names_the_broken_rows_of_every_table(suffix, memory, tmp_path):
    real, made = written(REAL, tmp_path / "a", suffix), written(SYNTHETIC, tmp_path / "b", suffix)
    (tmp_path / "metadata.json").write_text(json.dumps(METADATA))
    (tmp_path / "rules.json").write_text(json.dumps(CONSTRAINTS))
    files = {"metadata": "metadata.json", "constraints": "rules.json", "invalid-rows": "rows.csv"}
    flags = [f"--{flag}={tmp_path / name}" for flag, name in (files | {"json": "out.json"}).items()]
    assert (
        command("evaluate", real, made, *flags, "--memory", memory, "--only=validity").status == 1
    )

    expected = [invalid(each, SYNTHETIC, METADATA, REAL) for each in CONSTRAINTS]
    checks = json.loads((tmp_path / "out.json").read_text())["checks"]
    assert [
        (check["table"], check["failed_rows"])
        for check in checks
        if check["metric"] == "ConstraintAdherence" and check["failed_rows"]
    ] == [(name, len(found[name])) for found in expected for name in found]
    rows = pl.read_csv(tmp_path / "rows.csv", infer_schema=False)
    rows = rows.filter(pl.col("reasons").str.contains("ConstraintAdherence"))
    assert set(rows.select("table", pl.col("row").cast(int) - 1).rows()) == {
        (name, row) for found in expected for name, some in found.items() for row in some
    }


def keyed(primary_key, *others):
    return described(**dict.fromkeys([*primary_key, *others], "id")) | {"primary_key": primary_key}


def test_composite_keys():
    data = frames(
        main={"a": [1, 1, 2], "b": ["x", "y", "x"], "v": ["ok", "no", "ok"]},
        other={"a": [2, 3], "b": ["x", "x"], "v": ["no", "no"]},
        child={"a": [1, 1, 2, 3, None], "b": ["x", "y", "y", "x", None], "v": ["ok"] * 5},
    )
    metadata = {"tables": {name: keyed(["a", "b"], "v") for name in data}}
    subset = c.ForeignToPrimaryKeySubset("main", "child", ["a", "b"], "v", ["ok"])
    assert invalid(subset, data, metadata) == {"child": [1, 2, 3]}
    subset = c.PrimaryToPrimaryKeySubset("main", "v", {"child": ["ok"], "other": ["ok"]})
    assert invalid(subset, data, metadata) == {"other": [1], "child": [1, 2, 3, 4]}
    either = c.PolymorphicRelationship("child", ("a", "b"), ["main", "other"])
    assert invalid(either, data, metadata) == {"other": [0], "child": [2]}
    common = {"key_column_name": ["a", "b"], "carryover_column_name": "v"}
    carried = c.CarryOverColumns([{"table_name": name, **common} for name in data])
    assert invalid(carried, data, metadata) == {"other": [0], "child": [1, 3]}
    assert invalid(c.DenormalizedTable("main", ["b", "v"], ["a"]), data) == {"main": [0, 2]}


def test_an_orphan_fails_and_a_missing_key_does_not_whatever_the_other_rows():
    metadata = {"tables": {"p": keyed(["id"], "v"), "c": described(f="id")}}
    subset = c.ForeignToPrimaryKeySubset("p", "c", "f", "v", ["ok"])
    for last, wrong in ((1, [0]), (2, [0, 2])):
        data = frames(p={"id": [1, 2], "v": ["ok", "no"]}, c={"f": [9, None, last]})
        assert invalid(subset, data, metadata) == {"c": wrong}


def test_a_conflict_in_the_first_table_fails_all_its_rows():
    data = frames(a={"k": [7, 7, 7, 8], "v": [1, 2, None, 3]}, b={"k": [7, 7, 8], "v": [2, 5, 3]})
    common = {"key_column_name": "k", "carryover_column_name": "v"}
    carried = c.CarryOverColumns([{"table_name": name, **common} for name in data])
    assert invalid(carried, data) == {"a": [0, 1], "b": [1]}


def test_keys_and_dates_are_matched_by_meaning():
    data = frames(
        a={"k": [1, 2], "v": ["2024-01-31", "2024-02-20"]},
        b={"k": ["1", "2"], "v": ["31/01/2024", "21/02/2024"]},
        c={"k": [1.0, None], "v": ["2024-01-30", "2024-01-30"]},
    )
    metadata = {"tables": {name: described(k="id", v="datetime") for name in data}}
    common = {"key_column_name": "k", "carryover_column_name": "v"}
    carried = c.CarryOverColumns([{"table_name": name, **common} for name in data])
    assert invalid(carried, data, metadata) == {"b": [1], "c": [0]}


@pytest.mark.parametrize("memory", [None, "60KB"])
def test_a_table_may_be_listed_with_two_keys(memory, tmp_path):
    row = np.arange(400)
    real = pd.DataFrame({"payer": row % 50, "payee": row % 50 + 50})
    made = pd.DataFrame({"payer": np.where(row < 3, -1, row % 100), "payee": row % 100})
    made.loc[2:4, "payee"] = -1
    folders = [written({"t": t}, tmp_path / n, "parquet") for n, t in (("a", real), ("b", made))]
    columns = [{"table_name": "t", "foreign_key": name} for name in real]
    given = [declare("ForeignToForeignKey", columns=columns, foreign_key_generation="reuse")]
    result = synthcheck.evaluate(*folders, constraints=given, only="validity", memory=memory)
    check = check_of(result, "ConstraintAdherence", "payer", "payee")
    assert (check.rows, check.score) == ([0, 1, 2, 3, 4], 395 / 400)


def test_types_that_json_turned_into_text():
    data = frames(p={"id": [1]}, q={"id": [2]}, c={"f": [1, 2, 2], "type": [10, 20, 10]})
    metadata = {"tables": {"p": keyed(["id"]), "q": keyed(["id"]), "c": described(f="id")}}
    either = c.PolymorphicRelationship("c", "f", ["p", "q"], "type", {"10": "p", "20": "q"})
    assert invalid(either, data, metadata) == {"c": [2]}


TREE = c.SelfReferentialHierarchy("t", "id", "up")


@pytest.mark.parametrize("size", [1, 2, 3, 4, 5, 8, 9, 1000, 1024, 1025])
def test_a_long_chain_is_a_tree_and_a_ring_is_not(size):
    ids = np.arange(size + 1)
    assert TREE.get_score(pl.DataFrame({"id": ids, "up": ids - 1})) == 1
    assert TREE.get_score(pl.DataFrame({"id": ids, "up": np.roll(ids, 1)})) == 0


def test_a_cycle_has_no_root_to_name():
    table = pl.DataFrame({"id": [1, 2, 3, 4], "up": [2, 1, 9, 3], "top": [1, 1, 9, 9]})
    rooted = c.SelfReferentialHierarchy("t", "id", "up", root_column_name="top")
    assert invalid(rooted, {"t": table}) == {"t": [0, 1]}


def test_the_order_of_repeated_ids_does_not_matter():
    table = pl.DataFrame({"id": [1, 2, 2, 3, 4, 4, None], "up": [None, 1, 3, 2, 1, 1, 1]})
    assert invalid(TREE, {"t": table}) == {"t": [1, 2, 3, 5, 6]}
    assert TREE.get_score(table.reverse()) == 2 / 7
    assert TREE.get_score(pl.DataFrame({"id": [None], "up": [None]})) == 0
    assert math.isnan(TREE.get_score(table.clear()))


def test_a_hierarchy_that_is_too_large_to_hold_says_so(tmp_path, monkeypatch):
    monkeypatch.setattr(groups, "MOST_NODES", 2)
    table = pl.DataFrame({"id": [1, 2, 3], "up": [1, 1, 1]})
    table.write_parquet(tmp_path / "t.parquet")
    with pytest.raises(InputError, match="3 rows, where the limit is 2"):
        TREE.get_score(tmp_path / "t.parquet")
    assert TREE.get_score(table) == 1


@pytest.mark.parametrize("constraint", CONSTRAINTS, ids=lambda given: given["class_name"])
def test_a_lost_or_empty_table_scores_0(constraint):
    name, *_ = (n for n in re.findall(r"\w+", str(constraint)) if n in REAL)
    lost = {other: table for other, table in REAL.items() if other != name}
    for made in (lost, lost | {name: REAL[name][:0]}):
        report = DiagnosticReport()
        report.generate(REAL, made, METADATA, [constraint], verbose=False)
        assert report.get_details("Constraint Validity")["Score"].tolist() == [0]


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: c.CarryOverColumns([{"table_name": "t"}]), "missing required field `key_col"),
        (lambda: c.ForeignToForeignKey([]), "wrong columns"),
        (lambda: c.ForeignToPrimaryKeySubset("p", "c", "f", "v", "x"), "wrong conditional_values"),
        (lambda: c.PolymorphicRelationship("c", "f", ["p"], "t", {1: "q"}), "maps a type to 'q'"),
        (lambda: c.PolymorphicRelationship("c", "f", ["p", "p"]), "a table twice"),
        (lambda: c.ReferenceTable("t"), "wrong reference_table_names"),
        (lambda: c.SelfReferentialHierarchy("t", "a", "b", scaling_method=""), "wrong scaling"),
        (lambda: c.ReferenceTable(["cards"]).fit(REAL, METADATA), "also list its parent 'people'"),
        (lambda: c.PrimaryToPrimaryKeySubset("people", "kind", {"staff": []}).fit(REAL), "primary"),
        (lambda: c.ReferenceTable(["firms"]).is_valid(REAL), "Call fit"),
    ],
)
def test_a_wrong_parameter_is_an_error(make, words):
    with pytest.raises(InputError, match=words):
        make()
