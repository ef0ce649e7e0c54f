"""ColumnFormula runs a Python caller's function, and nothing that a file names."""

import json
import pickle
import sys

import numpy as np
import pandas as pd
import pytest
from keyed import declare, described
from support import check_of, command, oracle

import synthcheck
from synthcheck.errors import InputError
from synthcheck.multi_table import ConstraintAdherence
from synthcheck.multi_table.statistical.constraints import ColumnFormula
from synthcheck.reports import DiagnosticReport

COLUMNS = {"input_column_names": ["day", "units"], "output_column_name": "due", "table_name": "t"}
NAMED = {"formula_function_name": "due", "module_name": __name__}
METADATA = {"tables": {"t": described(day="datetime", units="numerical", due="numerical")}}


def due(table):
    return table["units"] * pd.to_datetime(table["day"]).dt.day / 4


def sales(broken=0):
    row = np.arange(300)
    table = pd.DataFrame({"day": [f"2024-01-{1 + n % 28:02}" for n in row], "units": row % 9})
    table["units"] = table["units"].mask(row % 50 == 49)
    return table.assign(due=due(table) + (row < broken))


def formula(function):
    return declare("ColumnFormula", **COLUMNS, formula_function=function)


def test_the_same_rows_are_valid_as_in_sdmetrics():
    theirs = oracle("multi_table.statistical.constraints").ColumnFormula
    data = {"t": sales(60)}
    valid = []
    for constraint in (ColumnFormula(**COLUMNS, **NAMED), theirs(**COLUMNS, **NAMED)):
        constraint.fit({"t": sales()}, METADATA)
        valid.append(constraint.is_valid(data, METADATA)["t"].tolist())
    assert valid[0] == valid[1]
    assert sum(valid[0]) == 241


def test_sdmetrics_dict_needs_only_the_function_added():
    arguments = {"t": sales()}, {"t": sales(30)}, METADATA
    with pytest.raises(InputError, match="'formula_function': my_function"):
        ConstraintAdherence.compute(*arguments, declare("ColumnFormula", **COLUMNS, **NAMED))
    given = declare("ColumnFormula", **COLUMNS, **NAMED, formula_function=due)
    assert ConstraintAdherence.compute(*arguments, given) == 0.9


@pytest.mark.parametrize("more", [{}, {"formula_function": "planted.due"}])
def test_a_file_imports_and_runs_nothing(more, tmp_path, monkeypatch):
    (tmp_path / "planted.py").write_text("def due(table):\n    return table['units']\n")
    monkeypatch.syspath_prepend(tmp_path)
    named = NAMED | {"module_name": "planted"}
    given = declare("ColumnFormula", **COLUMNS, **named, **more)
    (tmp_path / "rules.json").write_text(json.dumps([given]))
    sales().to_csv(table := tmp_path / "t.csv", index=False)
    run = command("evaluate", table, table, "--constraints", tmp_path / "rules.json")
    assert run.status == 2
    assert "a file could then run code" in " ".join(run.err.split())
    with pytest.raises(InputError, match="Import 'planted' first"):
        ColumnFormula(**COLUMNS, **named)
    assert "planted" not in sys.modules


def test_what_is_saved_holds_only_the_functions_name(tmp_path):
    report, given = DiagnosticReport(), [formula(lambda table: due(table))]
    report.generate({"t": sales()}, {"t": sales(3)}, METADATA, given, verbose=False)
    report.save(tmp_path / "report.json")
    for each in (report, DiagnosticReport.load(tmp_path / "report.json")):
        (parameters,) = each.get_details("Constraint Validity")["Parameters"]
        assert parameters == COLUMNS | {"formula_function": "<lambda>"}
    result = synthcheck.evaluate(sales(), sales(3), constraints=given)
    assert pickle.loads(pickle.dumps(result)).verdict == "failed"  # A lambda could not be pickled.


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_a_streamed_table_needs_a_function_of_single_rows(suffix, tmp_path):
    files = tmp_path / f"real.{suffix}", tmp_path / f"made.{suffix}"
    for path, table in zip(files, (sales(), sales(40)), strict=True):
        getattr(table, f"to_{suffix}")(path, index=False)
    options = {"only": "validity", "memory": "60KB"}
    result = synthcheck.evaluate(*files, constraints=[formula(due)], **options)
    assert check_of(result, "ConstraintAdherence", "day", "units", "due").rows == list(range(40))
    with pytest.raises(InputError, match="looks at other rows"):
        synthcheck.evaluate(*files, constraints=[formula(lambda t: t["units"].cumsum())], **options)


@pytest.mark.parametrize(
    "function",
    [
        lambda t: due(t).sort_values(),
        lambda t: due(t).to_numpy(np.float32),
        lambda t: (due(t) / 10 * 10).tolist(),
        lambda t: t["day"].str[-2:].astype(int) * t.pop("units") / 4,
    ],
)
def test_results_are_compared_by_meaning(function):
    table = sales(30)
    constraint = ColumnFormula(**COLUMNS, formula_function=function)
    assert constraint.get_score({"t": table}, METADATA) == 0.9
    pd.testing.assert_frame_equal(table, sales(30))


@pytest.mark.parametrize(
    ("function", "words"),
    [
        (lambda t: t["day"].map({}.__getitem__), "'<lambda>' of .* raised KeyError.$"),
        (lambda t: 1, "one value for each row"),
        (lambda t: t, "one value for each row"),
        (lambda t: t["units"].dropna(), "one value for each row"),
    ],
)
def test_a_faulty_function_is_an_error_that_quotes_no_cell(function, words):
    with pytest.raises(InputError, match=words):
        ConstraintAdherence.compute(sales(), sales(), None, formula(function))
