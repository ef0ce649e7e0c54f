import json

import numpy as np
import polars as pl
import pytest
from support import SHARED, needs_shared

from synthcheck import evaluate


def people(seed, rows=2000):
    random = np.random.default_rng(seed)
    numbers = {name: random.normal(size=rows) for name in "xyz"}
    return pl.DataFrame(numbers | {"plan": random.choice(["free", "pro", "team"], rows)})


def detection(real, synthetic, metadata=None, table=None, **options):
    checks = evaluate(real, synthetic, metadata, only="utility", **options).checks
    (found,) = (c for c in checks if c.metric == "Detection" and table in (None, c.table))
    return found


def shifted(table):
    return table.with_columns(pl.col("x") + 1)


def test_fresh_rows_pass():
    check = detection(people(1), people(2))
    low, high = check.details["interval"]
    assert (check.status, check.columns) == ("pass", [])
    assert low < 0.5 < high
    assert "all 2,000 real and 2,000 synthetic rows" in check.message


def test_it_names_the_column_and_counts_its_segment_on_all_rows():
    real = people(1, 30_000)
    synthetic = people(2, 30_000).with_columns(pl.col("plan").replace("team", "pro"))
    check = detection(real, synthetic)
    (segment,) = check.details["segments"]
    assert (check.status, check.columns) == ("warn", ["plan"])
    assert "a sample of 25,000" in check.message
    share = (real["plan"] == "team").mean()
    assert segment == {"where": "'plan' is 'team'", "real": pytest.approx(share), "synthetic": 0}


def test_a_small_difference_is_not_called_chance():
    synthetic = people(2, 25_000).with_columns(pl.col("x") + 0.2)
    check = detection(people(1, 25_000), synthetic)
    assert check.status == "pass"
    assert "too rarely to matter" in check.message


def test_copies_and_repeats_do_not_move_the_auc():
    real = people(1)
    assert detection(real, real.reverse()).details["auc"] == pytest.approx(0.5)
    repeated = detection(real, pl.concat([people(2, 400)] * 5))
    assert repeated.status == "pass"
    assert repeated.details["auc"] == pytest.approx(0.5, abs=0.06)


def test_order_container_and_memory_change_nothing(tmp_path):
    real, synthetic = people(1), shifted(people(2))
    real.reverse().select(real.columns[::-1]).write_parquet(tmp_path / "table.parquet")
    streamed = detection(tmp_path / "table.parquet", synthetic.to_pandas(), memory="200KB")
    assert streamed == detection(real, synthetic)


def test_small_tables_are_not_fitted():
    check = detection(people(1, 60), shifted(people(2, 60)))
    assert check.status == "not_applicable"
    assert "Too few rows" in check.message


def test_a_waived_column_plays_no_part():
    assert detection(people(1), shifted(people(2)), ignore="x").status == "pass"


def test_a_column_is_found_among_many():
    random = np.random.default_rng(0)
    real, synthetic = (pl.DataFrame(random.normal(size=(600, 100))) for _ in range(2))
    synthetic = synthetic.with_columns(pl.col("column_71") + 2)
    assert detection(real, synthetic).columns == ["column_71"]


def clinic(seed, effect=1):
    """Patients with ten visits each, whose readings are much alike."""
    random = np.random.default_rng(seed)
    age, own = random.normal(size=(2, 150))
    of = np.arange(1500) // 10
    reading = effect * age[of] + 0.3 * own[of] + random.normal(0, 0.01, 1500)
    return {
        "patients": pl.DataFrame({"id": np.arange(150), "age": age}),
        "visits": pl.DataFrame({"patient": of, "reading": reading, "ward": ["general"] * 1500}),
    }


ID, NUMBER, CATEGORY = ({"sdtype": name} for name in ("id", "numerical", "categorical"))
VISITS = {"columns": {"patient": ID, "reading": NUMBER, "ward": CATEGORY}}
CLINIC = {
    "tables": {
        "patients": {"primary_key": "id", "columns": {"id": ID, "age": NUMBER}},
        "visits": VISITS,
    },
    "relationships": [
        {
            "parent_table_name": "patients",
            "parent_primary_key": "id",
            "child_table_name": "visits",
            "child_foreign_key": "patient",
        }
    ],
}


def test_other_entities_are_not_taken_for_synthetic():
    real, fresh = clinic(1), clinic(2)
    assert detection(real, fresh, CLINIC, "visits").status == "pass"
    sequences = VISITS | {"sequence_key": "patient"}
    assert detection(real["visits"], fresh["visits"], sequences).status == "pass"


def test_copied_parents_do_not_move_the_auc():
    real = clinic(1)
    redrawn = pl.col("reading") + np.random.default_rng(5).normal(0, 0.01, 1500)
    synthetic = real | {"visits": real["visits"].with_columns(redrawn)}
    auc = detection(real, synthetic, CLINIC, "visits").details["auc"]
    assert auc == pytest.approx(0.5, abs=0.03)


def test_parents_columns_and_numbers_of_children_are_features(tmp_path):
    real, synthetic = clinic(1), clinic(2, effect=-1)
    check = detection(real, synthetic, CLINIC, "visits")
    assert set(check.columns) == {"patients.age", "reading"}
    for name, table in real.items():
        table.reverse().write_csv(tmp_path / f"{name}.csv")
    assert detection(tmp_path, synthetic, CLINIC, "visits", memory="100KB") == check
    synthetic["visits"] = synthetic["visits"].gather_every(2)
    assert detection(real, synthetic, CLINIC, "patients").columns == ["number of visits"]


def test_a_value_of_few_entities_is_not_named():
    real, synthetic = clinic(1), clinic(2)
    for side, patients in ((real, 3), (synthetic, 100)):
        ward = pl.when(pl.col("patient") < patients).then(pl.lit("oncology")).otherwise("ward")
        side["visits"] = side["visits"].with_columns(ward=ward)
    check = detection(real, synthetic, CLINIC, "visits")
    assert check.columns == ["ward"]
    assert "oncology" not in json.dumps(check.to_dict())


@needs_shared
@pytest.mark.parametrize(
    ("name", "auc"), [("holdout", 0.5), ("synthetic_gretel", 0.79), ("synthetic", 0.97)]
)
def test_adult(name, auc):
    adult = SHARED / "data" / "adult"
    check = detection(adult / "real.csv.gz", adult / f"{name}.csv.gz", adult / "metadata.json")
    assert check.details["auc"] == pytest.approx(auc, abs=0.03)
    assert check.is_finding == (auc > 0.6)
