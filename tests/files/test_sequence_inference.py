"""Which tables are taken for sequences when there is no metadata."""

import datetime

import numpy as np
import polars as pl
import pytest
from files.saving import save

import synthcheck
from synthcheck.errors import MetadataError


def panel(key="patient_id", time="year", people=60, waves=6, label=int):
    rng = np.random.default_rng(0)
    return pl.DataFrame(
        {
            key: [label(person + 100) for person in range(people) for _ in range(waves)],
            time: [2010 + wave for _ in range(people) for wave in range(waves)],
            "weight": rng.normal(70, 9, people * waves).round(1),
        }
    )


def sequence_of(data):
    (table,) = synthcheck.infer_metadata(data)["tables"].values()
    return table.get("sequence_key"), table.get("sequence_index")


@pytest.mark.parametrize("suffix", [".csv", ".parquet"])
@pytest.mark.parametrize(
    ("key", "time", "label"),
    [
        ("patient_id", "year", int),
        ("nr", "wave", int),
        ("subject", "visit_no", "S{}".format),
        ("county", "year", int),
        ("region", "period", "Region {}".format),
    ],
)
def test_a_panel_is_recognised_in_any_order(key, time, label, suffix, tmp_path):
    table = panel(key, time, label=label).sample(fraction=1, shuffle=True, seed=1)
    for columns in table.columns, table.columns[::-1]:
        assert sequence_of(save(table[columns], tmp_path / f"real{suffix}")) == (key, time)


def test_the_run_says_what_it_assumed_and_the_metadata_can_be_passed_back():
    table = panel("nr")
    result = synthcheck.evaluate(table, table, only="validity")
    assert any("60 sequences, one for each nr, in the order of year" in n for n in result.notes)
    assert synthcheck.evaluate(
        table, table, synthcheck.infer_metadata(table), only="validity"
    ).passed


def test_irregular_visits_of_named_people_are_sequences():
    rng, start = np.random.default_rng(2), datetime.datetime(2024, 1, 1)
    seen = [start + datetime.timedelta(seconds=int(s)) for s in rng.integers(0, 10**7, 6_000)]
    table = pl.DataFrame({"customer_id": rng.integers(0, 900, 6_000), "seen": seen})
    assert sequence_of(table) == ("customer_id", "seen")
    assert sequence_of(table.rename({"customer_id": "product_id"})) == (None, None)


@pytest.mark.parametrize(
    "table",
    [
        panel(time="birth_year"),
        panel(key="income"),
        panel(people=8),
        panel(waves=1, people=300),
        panel().with_columns(year=pl.col("patient_id") % 7 + 2010),
        panel("store").with_columns(pl.col("year").shuffle(seed=3)),
        panel("kind", label="K{}".format, people=12, waves=40).with_columns(year=pl.int_range(480)),
    ],
    ids=["no time", "a measure", "few", "one row", "one time each", "by chance", "unique times"],
)
def test_other_tables_are_left_alone(table):
    assert sequence_of(table) == (None, None)


def test_a_sequence_key_is_one_column():
    table = panel()
    metadata = synthcheck.infer_metadata(table)
    next(iter(metadata["tables"].values()))["sequence_key"] = ["patient_id", "year"]
    with pytest.raises(MetadataError, match="sequence_key"):
        synthcheck.evaluate(table, table, metadata)
