"""Both reports agree with SDMetrics, row by row, on generated and on public data."""

import json

import pandas as pd
import pytest
from support import SHARED, needs_shared, oracle
from tables import DATABASE, ONE_TABLE, database, in_pandas, with_faults

import synthcheck
from synthcheck import reports

pytestmark = pytest.mark.filterwarnings("ignore")

ADULT = ["holdout", "synthetic"] + [
    f"synthetic_{name}"
    for name in ("flip10", "gaussian_copula", "gretel", "mostly", "syndiffix", "synthpop")
]


def generated():
    synthetic = database(500, 2, drift=0.5)
    synthetic["orders"] = synthetic["orders"].drop_nulls("order_id")
    return in_pandas(database(400, 1)), in_pandas(synthetic), DATABASE


def faulty():
    real, synthetic = database(400, 1)["people"], with_faults(database(400, 2)["people"])
    return *({"t": in_pandas(side)} for side in (real, synthetic)), {"tables": {"t": ONE_TABLE}}


def public(name, synthetic="synthetic"):
    folder = SHARED / "data" / name
    metadata = json.loads((folder / "metadata.json").read_text())

    def read(side):
        paths = (folder / side).iterdir() if (folder / side).is_dir() else folder.glob(f"{side}.*")
        return {p.name.split(".")[0] if p.parent != folder else name: pd.read_csv(p) for p in paths}

    return read("real"), read(synthetic), metadata


DATA = [
    pytest.param(generated, id="generated"),
    pytest.param(faulty, id="faulty"),
    pytest.param(lambda: synthcheck.load_demo("timeseries"), id="timeseries"),
    pytest.param(lambda: synthcheck.load_demo("single_table"), id="single_table"),
    pytest.param(lambda: public("student_placements"), id="students", marks=needs_shared),
    pytest.param(lambda: public("nycflights13"), id="flights", marks=needs_shared),
    *(pytest.param(lambda s=s: public("adult", s), id=s, marks=needs_shared) for s in ADULT),
]


def both_reports(kind, data, module="reports"):
    ours = getattr(reports if module == "reports" else getattr(reports, module[8:]), kind)()
    theirs = getattr(oracle(module), kind)()
    for report in (ours, theirs):
        report.generate(*data, verbose=False)
    return ours, theirs


def assert_same(ours, theirs):
    pd.testing.assert_frame_equal(ours, theirs, check_dtype=False, atol=1e-6, rtol=0)


@pytest.mark.parametrize("load", DATA)
def test_diagnostic_report(load):
    ours, theirs = both_reports("DiagnosticReport", load())
    assert list(ours.get_properties().Property) == list(theirs.get_properties().Property)
    # SDMetrics compares dtypes, and so tells whole numbers as int from the same as float.
    for name in set(ours.get_properties().Property) - {"Data Structure"}:
        assert_same(ours.get_details(name), theirs.get_details(name))
    assert (ours.get_details("Data Structure").Score == 1).all()


def standalone(row, real, synthetic, metadata):
    """Score a mixed pair with SDMetrics' own metric, which bins both sides alike."""
    names, sides = [row["Column 1"], row["Column 2"]], []
    tables = [row["Table"]] * 2 if "Table" in row else [row["Parent Table"], row["Child Table"]]
    specs = [metadata["tables"][t]["columns"][n] for t, n in zip(tables, names, strict=True)]
    for data in (real, synthetic):
        a, b = (data[t][n] for t, n in zip(tables, names, strict=True))
        if "Table" not in row:
            key = data[tables[0]][metadata["tables"][tables[0]]["primary_key"]]
            foreign = data[tables[1]][row["Foreign Key"]]
            a, b = a.set_axis(key)[foreign[foreign.isin(key)]], b[foreign.isin(key)]
        frame = pd.DataFrame({"a": a.to_numpy(), "b": b.to_numpy()})
        for name, spec in zip("ab", specs, strict=True):
            if spec["sdtype"] == "datetime":
                dates = pd.to_datetime(frame[name], utc=True)
                frame[name] = (dates - pd.Timestamp(0, tz="UTC")).dt.total_seconds()
        sides.append(frame)
    numeric = [
        n for n, s in zip("ab", specs, strict=True) if s["sdtype"] in ("numerical", "datetime")
    ]
    metric = oracle("column_pairs").ContingencySimilarity
    return metric.compute_breakdown(*sides, numeric, real_association_threshold=0.3)


def is_mixed(row, metadata):
    tables = [row["Table"]] * 2 if "Table" in row else [row["Parent Table"], row["Child Table"]]
    names = row["Column 1"], row["Column 2"]
    kinds = (
        metadata["tables"][t]["columns"][n]["sdtype"] for t, n in zip(tables, names, strict=True)
    )
    return sum(kind in ("numerical", "datetime") for kind in kinds) == 1


@pytest.mark.parametrize("load", DATA)
def test_quality_report(load):
    data = load()
    ours, theirs = both_reports("QualityReport", data)
    assert list(ours.get_properties().Property) == list(theirs.get_properties().Property)
    for name in ours.get_properties().Property:
        found, wanted = ours.get_details(name), theirs.get_details(name)
        assert list(found) == list(wanted)
        found, wanted = (frame.drop(columns="Error", errors="ignore") for frame in (found, wanted))
        for place, row in found.iterrows() if "Trends" in name else ():
            if is_mixed(row, data[2]):
                score, association = standalone(row, *data).values()
                cells = ["Score", "Real Association", "Meets Threshold?"]
                wanted.loc[place, cells] = score, association, association > 0.3
        assert_same(found, wanted)


@pytest.mark.parametrize("kind", ["DiagnosticReport", "QualityReport"])
@pytest.mark.parametrize("module", ["reports", "reports.single_table", "reports.multi_table"])
def test_every_variant_has_the_same_shapes(kind, module):
    real, synthetic, metadata = faulty()
    data = (
        (real["t"], synthetic["t"], ONE_TABLE)
        if "single" in module
        else (real, synthetic, metadata)
    )
    ours, theirs = both_reports(kind, data, module)
    assert list(ours.get_properties().Property) == list(theirs.get_properties().Property)
    for name in ours.get_properties().Property:
        if len(theirs.get_details(name)):
            assert list(ours.get_details(name)) == list(theirs.get_details(name))
    varying = dict.fromkeys(("sdmetrics_version", "generation_time"))
    assert ours.get_info() | varying == theirs.get_info() | varying


def test_details_of_one_table_keep_their_index():
    ours, theirs = both_reports("DiagnosticReport", generated())
    for name in ("Data Validity", "Relationship Validity"):
        assert_same(ours.get_details(name, "orders"), theirs.get_details(name, "orders"))
