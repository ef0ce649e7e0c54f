"""Declared constraints give SDMetrics' answers, row by row."""

import numpy as np
import pandas as pd
import pytest
from support import oracle

from synthcheck.multi_table import ConstraintAdherence
from synthcheck.multi_table.statistical.constraints import load_constraint_from_dict
from synthcheck.reports import DiagnosticReport

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "ignore::FutureWarning")

FORMATS = {"day": "%Y-%m-%d", "due": "%Y-%m-%d", "time": "%Y-%m-%d %H:%M", "month": "%Y-%m"}
COLUMNS = {
    **{name: {"sdtype": "numerical"} for name in ("a", "b", "c", "x", "y", "z")},
    **{name: {"sdtype": "categorical"} for name in ("kind", "size")},
    **{name: {"sdtype": "datetime", "datetime_format": f} for name, f in FORMATS.items()},
    "flag": {"sdtype": "boolean"},
}
METADATA = {"tables": {"t": {"columns": COLUMNS}}}


def declare(class_name, **parameters):
    return {"class_name": class_name, "parameters": {"table_name": "t", **parameters}}


def between(low, middle, high, strict):
    names = {"low_column_name": low, "middle_column_name": middle, "high_column_name": high}
    return declare("Range", **names, strict_boundaries=strict)


CONSTRAINTS = [
    *(
        declare("Inequality", low_column_name=low, high_column_name=high, strict_boundaries=strict)
        for low, high in ("ab", "ac", ("day", "due"), ("time", "day"), ("time", "month"))
        for strict in (False, True)
    ),
    *(between(*names, s) for names in ("abc", ("day", "time", "due")) for s in (False, True)),
    declare("ChainedInequality", column_names=["a", "b", "c"]),
    declare("ChainedInequality", column_names=["c", "b", "x", "a"], strict_boundaries=False),
    declare("ChainedInequality", column_names=["time", "day", "due"], strict_boundaries=False),
    declare("ChainedInequality", column_names=["a"]),
    *(declare("FixedIncrements", column_name=n, increment_value=v) for n in "abc" for v in (1, 2)),
    declare("FixedCombinations", column_names=["kind", "size"]),
    declare("FixedCombinations", column_names=["kind", "flag", "b"]),
    declare("FixedNullCombinations", column_names=["kind", "flag", "b", "due"]),
    declare("FixedNullCombinations", column_names=["kind", "b", "c"], fix_category_values=False),
    declare("OneHotEncoding", column_names=["x", "y", "z"]),
    declare("MixedScales", mixed_scale_column_name="a", segment_column_names=["kind"]),
    declare("MixedScales", mixed_scale_column_name="c", segment_column_names=["size", "flag"]),
]


def table(seed, rows):
    random = np.random.default_rng(seed)

    def gappy(values):
        return pd.Series(values).mask(random.random(rows) < 0.2)

    def dates(name):
        minutes = pd.to_timedelta(random.integers(0, 4 * 1440, rows), "min")
        return gappy((pd.Timestamp("2024-01-30") + minutes).strftime(FORMATS[name]))

    return pd.DataFrame(
        {
            "a": random.integers(-3, 6, rows),
            "b": gappy(random.integers(0, 6, rows)),
            "c": gappy(random.integers(-4, 16, rows) / 2),
            "x": random.integers(0, 2, rows),
            "y": gappy(random.integers(0, 2, rows)),
            "z": random.integers(0, 2, rows),
            "kind": gappy(random.choice(list("pqrs"), rows)),
            "size": gappy(random.choice(list("SML"), rows)),
            "flag": random.random(rows) < 0.5,
            **{name: dates(name) for name in FORMATS},
        }
    )


@pytest.mark.parametrize("constraint", CONSTRAINTS, ids=lambda c: str(c).replace("'", ""))
def test_the_same_rows_are_valid(constraint):
    module = oracle("multi_table.statistical")
    for seed in range(2):
        real, synthetic = {"t": table(seed, 14)}, {"t": table(seed + 10, 150)}
        theirs = module.constraints.BaseConstraint.load_constraint_from_dict(constraint)
        ours = load_constraint_from_dict(constraint)
        for each in (theirs, ours):
            each.fit(real, METADATA)
        expected = theirs.is_valid(synthetic, METADATA)["t"]
        assert ours.is_valid(synthetic, METADATA)["t"].tolist() == expected.tolist()
        score = module.ConstraintAdherence.compute(real, synthetic, METADATA, constraint)
        assert ours.get_score(synthetic, METADATA) == pytest.approx(score)
        assert ConstraintAdherence.compute(real, synthetic, METADATA, constraint) == pytest.approx(
            score
        )


def test_the_report_has_the_same_details():
    real, synthetic = {"t": table(0, 30)}, {"t": table(1, 150)}
    # SDMetrics' report, unlike its metric, compares dates in two formats exactly.
    given = [c for c in CONSTRAINTS if c["parameters"].get("low_column_name") != "time"]
    ours, theirs = DiagnosticReport(), oracle("reports").DiagnosticReport()
    for report in (ours, theirs):
        report.generate(real, synthetic, METADATA, given, verbose=False)
    pd.testing.assert_frame_equal(
        ours.get_details("Constraint Validity"), theirs.get_details("Constraint Validity")
    )
