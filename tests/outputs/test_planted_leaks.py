"""Rare values, planted in each way that could carry them out, are in no output."""

import bz2
import datetime as dt
import re
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from support import command

import synthcheck
from synthcheck.errors import InputError
from synthcheck.reports import DiagnosticReport, QualityReport

FILES = {"json": "out.json", "html": "out.html", "junit": "out.xml"}
VISITS = 60
"""The rows of the one patient who has the rare values."""
TRACES = re.compile(r"Huntington|Zyxw|77,?7\d\d|7[05],?000|80,?000", re.IGNORECASE)


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def saved(tables, name):
    if isinstance(tables, pl.DataFrame):
        tables.write_csv(f"{name}.csv")
        return f"{name}.csv"
    Path(name).mkdir(exist_ok=True)
    for table, rows in tables.items():
        rows.write_csv(f"{name}/{table}.csv")
    return name


def outputs(real, synthetic, metadata=None, **options):
    """Give the text of every output, without scores, whose digits hold any number by chance."""
    real, synthetic = saved(real, "real"), saved(synthetic, "synthetic")
    result = synthcheck.evaluate(real, synthetic, metadata, **FILES, **options)
    texts = [str(result), repr(result.checks), result._repr_html_(), command("metadata", real).out]
    for report in (DiagnosticReport(), QualityReport()):
        report.generate(real, synthetic, metadata, verbose=False)
        report.save("report.json")
        texts.append(Path("report.json").read_text())
    if metadata is None and "holdout" not in options:
        run = command("evaluate", real, synthetic, *["--reveal"] * options.get("reveal", False))
        assert run.status in (0, 1)
        texts += [run.out, run.err]
    texts += [Path(name).read_text() for name in FILES.values()]
    return re.sub(r"\b\d\.\d{4,}", "", "\n".join(texts))


def assert_only_revealed(traces, *data, **options):
    shown = outputs(*data, **options)
    assert not re.findall(f".{{0,60}}(?:{traces}).{{0,30}}", shown, re.IGNORECASE)
    assert re.search(traces, outputs(*data, reveal=True, **options), re.IGNORECASE)
    return shown


@pytest.mark.parametrize(
    "text",
    [
        "Ada Lovelace,36,52017\nAlan Turing,41,61000\nGrace Hopper,85,70500\n",
        "Ada Lovelace,NA,52017\nAlan Turing,41,61000\nGrace Hopper,85,70500\n",
        "Ada Lovelace,1815,1852\nAlan Turing,1912,1954\nGrace Hopper,1906,1992\n",
        "Ada Lovelace,1815-12-10\nAlan Turing,1912-06-23\n",
        "Ada Lovelace,36,52017\n",
        "1815,36,52017\n1912,41,61000\n1906,85,70500\n",
        "52017.5\n61000.25\n70500\n",
    ],
)
def test_a_first_record_is_not_taken_for_column_names(text):
    Path("t.csv").write_text(text)
    runs = [command("evaluate", "t.csv", "t.csv"), command("metadata", "t.csv")]
    assert all(run.status == 2 and "looks like data" in run.err for run in runs)
    with pytest.raises(InputError, match="looks like data") as caught:
        QualityReport().generate("t.csv", "t.csv", verbose=False)
    assert not re.search("Ada|1815|52017", f"{runs}{caught.value}")


@pytest.mark.parametrize(
    "header",
    ["land,2019,2020,2021", "land,1990,2005,2021", "land,2020-01,2020-02,2020-06",
     "land,0-17,18-64,65+", "land,0,1,2", "land,0.25,0.5,0.75", "land,total,7,365"],
)  # fmt: skip
def test_figures_that_are_labels_are_column_names(header):
    Path("t.csv").write_text(f"{header}\nPeru,31,7.5,12\nChad,16,2.25,90\nFiji,1,8,33\n")
    (table,) = synthcheck.infer_metadata("t.csv")["tables"].values()
    assert list(table["columns"]) == header.split(",")


@pytest.mark.parametrize("place", ["real", "holdout"])
@pytest.mark.parametrize(
    "cell",
    ["Rome,Ada Lovelace", "Lovelace, Ada", "LOVELACE (Rome) Adà", "xadalovelacex", "Rome;52017",
     "born 1815-12-10"],
)  # fmt: skip
def test_a_rare_cell_inside_a_cell_of_another_column(cell, place):
    plain = pl.DataFrame(
        {
            "name": [f"Bob Number{n}" for n in range(100)],
            "city": ["Rome", "Oslo"] * 50,
            "pay": range(30_000, 30_100),
            "born": [dt.date(1990, 1, 1)] * 100,
        }
    )
    ada = plain.clear().extend(
        pl.DataFrame(
            [("Ada Lovelace", "Rome", 52017, dt.date(1815, 12, 10))], plain.schema, orient="row"
        )
    )
    holder = pl.concat([plain, ada])
    cities = [cell, "_RARE_", "Pro", "Rome, Oslo"] * 10 + ["Rome", "Oslo"] * 30
    data = holder if place == "real" else plain, plain.with_columns(city=pl.Series(cities))
    options = {"holdout": saved(holder, "holdout")} if place == "holdout" else {}
    shown = assert_only_revealed("lovelace|52017|1815-12", *data, **options)
    assert all(f"'{harmless}'" in shown for harmless in ("_RARE_", "Pro", "Rome, Oslo"))


@pytest.mark.parametrize(("span", "seed"), [(110, 0), (110, 1), (62, 2), (400, 3)])
def test_no_position_is_the_date_of_one_row(span, seed):
    days = np.sort(np.random.default_rng(seed).choice(span, 60, replace=False))
    dates = np.datetime64("2024-01-02") + days.astype("m8[D]")
    dates = dates[dates != dates.astype("M8[M]")]  # The first of a month is round.
    real = pl.DataFrame({"day": dates, "half": np.where(dates < dates[30], "a", "b")})
    synthetic = pl.DataFrame({"day": dates + np.timedelta64(span // 2, "D"), "half": real["half"]})
    mixed = real.with_columns(pl.col("half").reverse())
    for each in (synthetic, mixed):
        shown = outputs(real, pl.concat([each] * 5))
        assert not [day for day in map(str, dates) if day in shown]
    assert synthcheck.load("out.json").charts.grids


def test_no_edge_of_a_grid_is_the_number_of_one_row():
    sizes = np.random.default_rng(0).choice(np.arange(100, 190), 60, replace=False)
    real = pl.DataFrame({"size": np.sort(sizes), "half": ["a"] * 30 + ["b"] * 30})
    result = synthcheck.evaluate(real, real.with_columns(pl.col("half").reverse()))
    (grid,) = result.charts.grids
    assert not set(map(int, re.findall(r"\d+", " ".join(grid.rows)))) & set(sizes)


def visits(seed, rare):
    """Give visits of 100 patients. With `rare`, the first one's have values of their own."""
    random = np.random.default_rng(seed)
    patient = np.r_[[0] * VISITS, np.arange(400) % 99 + 1]
    own, size = (patient == 0) & rare, len(patient)
    diagnosis = np.where(own, "Huntington", random.choice(["flu", "cold", "gout"], size))
    return pl.DataFrame(
        {
            "patient_id": patient,
            "diagnosis": diagnosis,
            "ward": pl.Series(diagnosis).replace_strict(
                {"Huntington": "Zyxw"}, default=pl.Series(diagnosis) + " ward"
            ),
            "dose": np.where(own, 77_731, random.integers(1, 400, size)),
            "score": pl.Series(random.random(size).round(2)).scatter(np.flatnonzero(own), None),
        }
    )


COLUMNS = {
    "patient_id": {"sdtype": "id"},
    "diagnosis": {"sdtype": "categorical"},
    "ward": {"sdtype": "categorical"},
    "dose": {"sdtype": "numerical"},
    "score": {"sdtype": "numerical"},
}


def link(parent, key, child):
    return {
        "parent_table_name": parent,
        "parent_primary_key": key,
        "child_table_name": child,
        "child_foreign_key": key,
    }


def keyed(key, **columns):
    return {"primary_key": key, "columns": {key: {"sdtype": "id"}, **columns}}


def owned(rows, by):
    """Give the visits as sequences, as children or as grandchildren, with their metadata."""
    if by == "entity":
        return rows, {"columns": COLUMNS, "sequence_key": "patient_id"}
    tables = {"patients": pl.DataFrame({"patient_id": range(100), "sex": ["f", "m"] * 50})}
    specs = {"patients": keyed("patient_id", sex={"sdtype": "categorical"})}
    columns, links = dict(COLUMNS), [link("patients", "patient_id", "visits")]
    if by == "grandparent":
        rows = rows.with_row_index("stay_id")
        tables["stays"], rows = rows.select("stay_id", "patient_id"), rows.drop("patient_id")
        specs["stays"] = keyed("stay_id", patient_id=columns["patient_id"])
        columns["stay_id"] = columns.pop("patient_id")
        links = [link("patients", "patient_id", "stays"), link("stays", "stay_id", "visits")]
    specs["visits"] = {"columns": columns}
    return tables | {"visits": rows}, {"tables": specs, "relationships": links}


FAULTS = {
    "lost": lambda: visits(2, rare=False),
    "unlinked": lambda: visits(2, rare=True).with_columns(pl.col("diagnosis").reverse()),
    "misplaced": lambda: visits(2, rare=True).with_columns(ward="diagnosis"),
    "constant": lambda: visits(2, rare=True).with_columns(diagnosis=pl.lit("Huntington")),
    "misspelt": lambda: visits(2, rare=True).with_columns(pl.col("diagnosis").str.to_uppercase()),
}


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("by", ["entity", "parent", "grandparent"])
def test_the_many_rows_of_one_patient_count_once(by, fault):
    (real, metadata), (synthetic, _) = owned(visits(1, rare=True), by), owned(FAULTS[fault](), by)
    assert "gout" in assert_only_revealed(TRACES.pattern, real, synthetic, metadata)


@pytest.mark.parametrize("by", ["entity", "grandparent"])
def test_owners_are_counted_in_streamed_files(by):
    (real, metadata), (synthetic, _) = owned(visits(1, True), by), owned(FAULTS["unlinked"](), by)
    paths = saved(real, "real"), saved(synthetic, "synthetic")
    whole, streamed = (
        synthcheck.evaluate(*paths, metadata, only="quality", memory=m) for m in (None, 20_000)
    )
    assert streamed.charts == whole.charts


def test_a_row_without_a_parent_is_its_own_owner():
    (real, metadata), (synthetic, _) = (owned(visits(1, r), "grandparent") for r in (True, False))
    stay = pl.when(pl.col("diagnosis") != "Huntington").then("stay_id")
    real["visits"] = real["visits"].with_columns(stay_id=stay)
    assert "Huntington" in str(synthcheck.evaluate(real, synthetic, metadata, only="quality"))


def test_a_combination_that_one_patient_has_reads_as_empty():
    patient = np.r_[[0] * 30, np.arange(1200) % 200 + 1]
    sex = np.where(patient % 2, "f", "m")
    ward = np.where((sex == "f") | (patient == 0), "maternity", "urology")
    real = pl.DataFrame({"patient_id": patient, "sex": sex, "ward": ward})
    synthetic = real.with_columns(pl.col("ward").shuffle(1))
    columns = {name: {"sdtype": "categorical"} for name in ("sex", "ward")}
    metadata = {"columns": columns | {"patient_id": {"sdtype": "id"}}, "sequence_key": "patient_id"}
    for reveal in (False, True):
        result = synthcheck.evaluate(real, synthetic, metadata, only="quality", reveal=reveal)
        (grid,) = result.charts.grids
        assert (grid.real[grid.rows.index("m")][grid.columns.index("maternity")] > 0) == reveal
        for check in result.checks:
            said = "'m'" in check.message and "'maternity'" in check.message
            assert reveal or not said


@pytest.mark.parametrize(("parent", "named"), [("airports", True), ("patients", False)])
def test_a_lookup_table_is_no_person(parent, named):
    rows = pl.DataFrame({"code": [1, 2, 3] * 100, "kind": ["jet", "prop", "glider"] * 100})
    real = {parent: pl.DataFrame({"code": [1, 2, 3]}), "events": rows}
    synthetic = real | {"events": rows.with_columns(pl.col("kind").replace("glider", "jet"))}
    columns = {"code": {"sdtype": "id"}, "kind": {"sdtype": "categorical"}}
    metadata = {
        "tables": {parent: keyed("code"), "events": {"columns": columns}},
        "relationships": [link(parent, "code", "events")],
    }
    assert ("glider" in outputs(real, synthetic, metadata)) == named


@pytest.mark.skipif(not Path("/proc/self/fd").is_dir(), reason="only Linux has unnamed files")
@pytest.mark.parametrize("fails", [False, True])
def test_decoded_copies_have_no_name_and_go_with_the_call(fails, tmp_path, monkeypatch):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(scratch))
    Path("t.csv.bz2").write_bytes(bz2.compress(visits(1, rare=True).write_csv().encode()))
    seen = []

    def held():
        return [f for f in Path("/proc/self/fd").iterdir() if scratch in f.resolve().parents]

    def progress(*_):
        seen.append((len(held()), list(scratch.iterdir())))
        if fails:
            raise KeyboardInterrupt

    try:
        synthcheck.evaluate("t.csv.bz2", "t.csv.bz2", memory=20_000, progress=progress)
    except KeyboardInterrupt:
        assert not held()
    assert max(count for count, _ in seen) >= 2
    assert not any(names for _, names in seen)
    assert not held()
