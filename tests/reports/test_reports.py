"""Right values in the reports, broken data, metadata in each form, and saving."""

import json
import math

import numpy as np
import pandas as pd
import pytest
from tables import DATABASE, ONE_TABLE, database, in_pandas, people

import synthcheck
from synthcheck.errors import InputError, MetadataError
from synthcheck.multi_table import CardinalityShapeSimilarity, CardinalityStatisticSimilarity
from synthcheck.reports import DiagnosticReport, QualityReport, SingleTableQualityReport

NAN = math.nan
REAL = in_pandas(people(300, 1))


def described(**sdtypes):
    return {"columns": {n: s if isinstance(s, dict) else {"sdtype": s} for n, s in sdtypes.items()}}


def generate(kind, real, synthetic, metadata, **settings):
    report = kind()
    vars(report).update(settings)
    sides = (
        pd.DataFrame(s) if isinstance(s, dict) and "columns" in metadata else s
        for s in (real, synthetic)
    )
    report.generate(*sides, metadata, verbose=False)
    return report


def scores(report, name, by="Column"):
    details = report.get_details(name)
    return dict(zip(details[by].map(str), details.Score, strict=True))


def unused(cells):
    return pd.Categorical(list(cells), categories=list("xyz"))


@pytest.mark.parametrize(
    ("sdtype", "real", "synthetic", "score"),
    [
        ("numerical", [0, 1.5, 8.5, 10], [100, 101.5, 108.5, 110], 0.25),
        ("numerical", [1, 2, 9, 9], [1, 2, 9, NAN], 0.75),
        ("numerical", [1, 2, 9, math.inf], [1, 2, 9, math.inf], 1),
        ("numerical", list(range(100)), [*range(99), 10**6], 1),
        ("categorical", unused("xxyy"), unused("xyxy"), 0.5),
    ],
)
def test_pairs_use_the_real_bins_for_both_sides(sdtype, real, synthetic, score):
    b = np.repeat(["p", "q"], len(real) // 2)
    metadata = described(a=sdtype, b="categorical")
    report = generate(QualityReport, {"a": real, "b": b}, {"a": synthetic, "b": b}, metadata)
    assert report.get_details("Column Pair Trends").Score.tolist() == [pytest.approx(score)]


def test_a_large_table_against_itself_scores_one():
    table = people(150_000, 1, cities=400)
    assert generate(QualityReport, table, table, ONE_TABLE).get_score() == 1


def test_counting_pairs_together_gives_what_counting_them_alone_does():
    real, synthetic = people(120_000, 1), people(110_000, 2, drift=0.3)
    report = generate(QualityReport, real, synthetic, ONE_TABLE, real_association_threshold=0)
    details = report.get_details("Column Pair Trends").query("Metric == 'ContingencySimilarity'")
    for *names, score in details[["Column 1", "Column 2", "Score"]].itertuples(index=False):
        numeric = [name for name in names if name in ("age", "income", "noise", "joined")]
        metric = synthcheck.column_pairs.ContingencySimilarity
        assert metric.compute(real[names], synthetic[names], numeric) == pytest.approx(score)


def test_dates_as_text():
    real, synthetic = {"d": ["01/15/2020", "12/15/2020"]}, {"d": ["06/01/1999", "06/01/2050"]}
    report = generate(DiagnosticReport, real, synthetic, described(d="datetime"))
    assert scores(report, "Data Validity") == {"d": 0}
    real, synthetic = {"d": ["2020-01-01", "2020-03-01"]}, {"d": ["1990-01-01", "2020-02-30"]}
    metadata = described(d={"sdtype": "datetime", "datetime_format": "%Y-%m-%d"})
    report = generate(DiagnosticReport, real, synthetic, metadata)
    found = scores(report, "Data Validity", "Metric")
    assert found == {"BoundaryAdherence": 0, "DatetimeFormatAdherence": 0.5}
    assert report.get_details("Data Structure").Score.tolist() == [1]


def test_declared_date_bounds_are_in_the_columns_format():
    spec = {"sdtype": "datetime", "datetime_format": "%d/%m/%Y", "range_min": "01/02/2020"}
    table = {"d": ["15/01/2020", "15/02/2020"]}
    report = generate(DiagnosticReport, table, table, described(d=spec))
    assert scores(report, "Data Validity", "Metric")["BoundaryAdherence"] == 0.5


@pytest.mark.parametrize("kind", [DiagnosticReport, QualityReport])
def test_no_synthetic_rows_scores_zero(kind):
    assert generate(kind, REAL, REAL.head(0), ONE_TABLE).get_score() == 0
    assert not synthcheck.evaluate(REAL, REAL.head(0), only="quality").passed


@pytest.mark.parametrize("broken", [NAN, "text", REAL.age.astype(str)])
def test_a_column_with_no_numbers_has_no_shape(broken):
    report = generate(QualityReport, REAL, REAL.assign(age=broken), ONE_TABLE)
    assert scores(report, "Column Shapes") == dict.fromkeys(REAL.columns[1:], 1) | {"age": 0}


def test_a_constant_column_scores_zero_in_the_pairs_that_count():
    report = generate(QualityReport, REAL, REAL.assign(income=3.0), ONE_TABLE)
    pairs = report.get_details("Column Pair Trends").set_index(["Column 1", "Column 2"])
    assert pairs.Score["age", "income"] == 0
    assert "'income' is constant" in pairs.Error["age", "income"]
    assert math.isnan(pairs.Score["income", "noise"])


@pytest.mark.parametrize(
    ("kind", "name"), [(DiagnosticReport, "Data Validity"), (QualityReport, "Column Shapes")]
)
def test_missing_and_extra_columns_are_named_and_the_rest_is_scored(kind, name):
    with pytest.warns(UserWarning, match="'income'|'wage'") as caught:
        report = generate(kind, REAL, REAL.rename(columns={"income": "wage"}), ONE_TABLE)
    assert len(caught) == len(report.notes) == 2
    found = scores(report, name)
    assert found.pop("income") == 0
    assert set(found.values()) == {1}


def test_a_missing_table_scores_zero():
    real = database(100, 1)
    result = synthcheck.evaluate(
        real, {"people": real["people"]}, DATABASE, only="validity,quality"
    )
    orders = [check for check in result.checks if check.table == "orders" and check.counted]
    assert {(check.score, check.status) for check in orders} == {(0, "fail")}


def test_structure_compares_logical_types():
    stored = REAL.astype({"plan": "string[pyarrow]", "city": "category", "age": float})
    assert generate(DiagnosticReport, REAL, stored, ONE_TABLE).get_score() == 1
    report = generate(DiagnosticReport, REAL, REAL.astype({"code": str}), ONE_TABLE)
    assert report.get_details("Data Structure").Score.tolist() == [8 / 10]


def test_keys_of_any_sdtype_and_composite_keys():
    metadata = described(n="numerical", a="id", b="id")
    metadata |= {"primary_key": "n", "alternate_keys": [["a", "b"]]}
    table = {"n": [1, 1, 1], "a": [1, 1, 2], "b": [1, 2, 1]}
    details = generate(DiagnosticReport, table, table, metadata).get_details("Data Validity")
    keys = details[details.Metric == "KeyUniqueness"]
    assert list(zip(keys.Column, keys.Score, strict=True)) == [(["a", "b"], 1), ("n", 1 / 3)]


def linked(*child_keys, parent_key="id", child=("a", "b")):
    tables = {"p": described(id="id", k="id"), "c": described(**dict.fromkeys(child, "id"))}
    ends = {"parent_table_name": "p", "child_table_name": "c", "parent_primary_key": parent_key}
    return {
        "tables": tables,
        "relationships": [ends | {"child_foreign_key": k} for k in child_keys],
    }


def test_two_relationships_between_two_tables_both_count():
    parent = pd.DataFrame({"id": [1, 2], "k": [1, 1]})
    real = {"p": parent, "c": pd.DataFrame({"a": [1, 2], "b": [1, 2]})}
    synthetic = {"p": parent, "c": pd.DataFrame({"a": [1, 1], "b": [1, 2]})}
    assert CardinalityShapeSimilarity.compute(real, synthetic, linked("a", "b")) == 0.75


@pytest.mark.filterwarnings("ignore:The real values are all equal")
def test_one_relationship_without_a_score_leaves_no_mean():
    parent = pd.DataFrame({"id": [1, 2], "k": [1, 2]})
    tables = {"p": parent, "c": pd.DataFrame({"a": [1, 2], "b": [1, 1]})}
    arguments = tables, tables, linked("a", "b")
    assert math.isnan(CardinalityStatisticSimilarity.compute(*arguments))
    assert CardinalityStatisticSimilarity.compute_breakdown(*arguments)["p", "c", "b"]["score"] == 1


def test_composite_foreign_keys():
    parent = pd.DataFrame({"id": [1, 1, 2], "k": ["x", "y", "x"]})
    real = {"p": parent, "c": pd.DataFrame({"a": [1, 1, 2], "b": ["x", "y", "x"]})}
    synthetic = {"p": parent, "c": pd.DataFrame({"a": [1.0, 1, 2, 2], "b": ["x", "x", "y", "x"]})}
    report = generate(DiagnosticReport, real, synthetic, linked(["a", "b"], parent_key=["id", "k"]))
    assert report.get_details("Relationship Validity").Score.tolist() == [0.75, 1 / 3]


def test_metadata_as_dict_file_or_object(tmp_path):
    class Described:
        def to_dict(self):
            return {"tables": {"table": ONE_TABLE}}

    (tmp_path / "m.json").write_text(json.dumps(Described().to_dict()))
    synthetic = people(300, 2, drift=1)
    forms = (ONE_TABLE, Described(), tmp_path / "m.json", str(tmp_path / "m.json"))
    found = set()
    for form in forms:
        report = DiagnosticReport()
        report.generate(REAL, synthetic, form, verbose=False)
        found.add(report.get_score())
    assert len(found) == 1
    assert found.pop() < 1


@pytest.mark.parametrize(
    ("metadata", "message"),
    [
        (described(age="numeric"), "Did you mean 'numerical'"),
        (described(agee="numerical"), "Did you mean 'age'"),
        (described(age="numerical") | {"primary_key": "key"}, "'key' is not among"),
        ({"age": "numerical"}, "neither 'tables' nor 'columns'"),
    ],
)
def test_wrong_metadata_is_explained(metadata, message):
    with pytest.raises(MetadataError, match=message):
        DiagnosticReport().generate(REAL, REAL, metadata)


def test_text_in_the_metadata_is_not_taken_for_a_path():
    metadata = ONE_TABLE | {"description": "Some words. " * 30}
    assert generate(QualityReport, REAL, REAL, metadata).get_score() == 1
    assert synthcheck.evaluate(REAL, REAL, metadata, only="validity").inputs == ()


def test_pii_sdtypes_are_accepted():
    metadata = {"columns": ONE_TABLE["columns"] | {"city": {"sdtype": "email"}}}
    assert generate(DiagnosticReport, REAL, REAL, metadata).get_score() == 1


def test_evaluate_gives_the_reports_scores():
    real, synthetic = database(300, 1), database(300, 2, drift=1)
    result = synthcheck.evaluate(real, synthetic, DATABASE)
    for area, kind in (("validity", DiagnosticReport), ("quality", QualityReport)):
        assert result.scores[area] == generate(kind, real, synthetic, DATABASE).get_score() < 1


@pytest.mark.parametrize("kind", [DiagnosticReport, QualityReport])
def test_a_saved_report_is_json_without_cells_and_loads_whole(kind, tmp_path):
    report = generate(
        kind, database(200, 1), database(200, 2, drift=1), DATABASE, num_rows_subsample=7
    )
    report.save(tmp_path / "report")
    text = (tmp_path / "report").read_text()
    assert json.loads(text, parse_constant=pytest.fail)["format_version"] == 1
    assert "town" not in text
    loaded = kind.load(tmp_path / "report")
    assert (loaded.get_score(), loaded.get_info()) == (report.get_score(), report.get_info())
    assert loaded.num_rows_subsample == 7
    for name in report.get_properties().Property:
        pd.testing.assert_frame_equal(loaded.get_details(name), report.get_details(name))


def test_a_report_is_not_saved_over_its_input(tmp_path):
    people(50, 1).write_csv(path := tmp_path / "real.csv")
    before, report = path.read_bytes(), generate(DiagnosticReport, path, REAL, None)
    with pytest.raises(InputError, match="one of the inputs"):
        report.save(path)
    assert path.read_bytes() == before


@pytest.mark.parametrize("modality", ["single_table", "multi_table", "timeseries"])
def test_each_demo_has_a_shortcut(modality):
    metadata = getattr(synthcheck.demos, f"load_{modality}_demo")()[2]
    assert metadata == synthcheck.load_demo(modality)[2]


def test_a_report_keeps_its_shape_when_another_class_of_its_kind_loads_it(tmp_path):
    report = generate(SingleTableQualityReport, REAL, REAL, ONE_TABLE)
    report.save(tmp_path / "report")
    assert QualityReport.load(tmp_path / "report").get_score() == 1
    with pytest.raises(InputError, match="QualityReport"):
        DiagnosticReport.load(tmp_path / "report")


@pytest.mark.parametrize("content", [b"\x80\x04pickle", b"{}", b'{"format_version": 99}'])
def test_other_files_are_refused(content, tmp_path):
    (tmp_path / "report").write_bytes(content)
    with pytest.raises(InputError, match="report"):
        QualityReport.load(tmp_path / "report")


def test_asking_too_early_or_for_something_unknown():
    with pytest.raises(ValueError, match="generate"):
        QualityReport().get_score()
    report = generate(QualityReport, REAL, REAL, ONE_TABLE)
    with pytest.raises(ValueError, match="Column Shapes"):
        report.get_details("Cardinality")
    with pytest.raises(ValueError, match="no table"):
        report.get_details("Column Shapes", "other")


def test_a_score_below_one_is_never_printed_as_100_percent(capsys):
    real = pd.DataFrame({"a": ["x"] * 200_000})
    DiagnosticReport().generate(real, pd.concat([real, pd.DataFrame({"a": ["y"]})]))
    assert "Data Validity Score: 99.999" in capsys.readouterr().out
