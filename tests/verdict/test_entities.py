"""Chance is judged by entity: fresh people pass, and defects among them are still named."""

import numpy as np
import polars as pl
import pytest

from synthcheck import evaluate

PERSONAL = {"sex": "categorical", "town": "categorical", "height": "numerical"}
VISIT = {"wage": "numerical", "dose": "numerical", "noise": "numerical", "ward": "categorical"}
VISIT |= {"day": "datetime", "loan": "numerical"}


def columns(*kinds, key="id"):
    return {n: {"sdtype": s} for kind in ({"person": key}, *kinds) for n, s in kind.items()}


SEQUENCES = {"columns": columns(PERSONAL, VISIT), "sequence_key": "person"}
FAMILY = {
    "tables": {
        "people": {"columns": columns(PERSONAL), "primary_key": "person"},
        "visits": {"columns": columns(VISIT)},
    },
    "relationships": [
        {
            "parent_table_name": "people",
            "child_table_name": "visits",
            "parent_primary_key": "person",
            "child_foreign_key": "person",
        }
    ],
}


def panel(seed, people=150, visits=20):
    """`dose`, `noise` and `ward` vary freely within a person. All else is much the person's own."""
    random = np.random.default_rng(seed)
    who = np.arange(people).repeat(random.integers(visits // 2, visits * 3 // 2 + 1, people))
    rows, level = len(who), random.normal(size=people)[who]
    sex, noise = random.integers(0, 2, people)[who], random.normal(size=rows)
    days = 7 * random.integers(0, 200, rows) + random.integers(0, 7, people)[who]
    return pl.DataFrame(
        {
            "person": who + seed * 100_000,
            "sex": np.array(["female", "male"])[sex],
            "town": [f"town {number}" for number in random.zipf(1.6, people)[who]],
            "height": random.normal(170, 9, people)[who] + 5 * sex,
            "wage": 40 + 4 * level + sex + random.normal(size=rows),
            "dose": 50 + 3 * noise + random.normal(size=rows),
            "noise": noise,
            "ward": random.choice(["north", "south", "east"], rows, p=[0.5, 0.3, 0.2]),
            "day": np.datetime64("2020-01-01", "us") + days.astype("m8[D]"),
            "loan": np.where(random.random(people)[who] < 0.3, np.nan, random.random(rows)),
        },
        nan_to_null=True,
    )


def judge(real, synthetic, metadata=SEQUENCES, **options):
    if metadata is FAMILY:
        real, synthetic = (
            {"people": side.select("person", *PERSONAL).unique(), "visits": side.drop(PERSONAL)}
            for side in (real, synthetic)
        )
    return evaluate(real, synthetic, metadata, only=["validity", "quality"], **options)


def named(result, status=None):
    return {(c.metric, *c.columns) for c in result.findings if status in (None, c.status)}


@pytest.mark.parametrize("metadata", [SEQUENCES, FAMILY], ids=["sequences", "children"])
def test_fresh_people_pass_and_score_as_expected(metadata):
    results = [judge(panel(seed), panel(seed + 10), metadata) for seed in range(5)]
    assert all(result.passed for result in results)
    assert [c.message for r in results for c in r.findings if c.area == "quality"] == []
    gaps = [result.scores["quality"] - result.expected["quality"] for result in results]
    assert abs(np.mean(gaps)) < 0.025


def test_the_same_rows_differ_if_they_are_independent():
    sides = (panel(seed).drop("person") for seed in (0, 10))
    assert not judge(*sides, None).passed


def test_a_sample_of_long_sequences_is_enough():
    result = judge(panel(0, 60, 1000), panel(10, 60, 1000))
    assert result.passed
    assert not [check.message for check in result.findings if check.area == "quality"]


ROW = pl.int_range(pl.len())


def some(column, rows, value):
    return pl.when(rows).then(pl.lit(value)).otherwise(column).alias(column)


@pytest.mark.parametrize("metadata", [SEQUENCES, FAMILY], ids=["sequences", "children"])
@pytest.mark.parametrize(
    ("defect", "finding"),
    [
        (pl.col("dose") + 0.7, ("KSComplement", "dose")),
        (pl.col("wage") + 4, ("KSComplement", "wage")),
        (some("ward", ROW % 6 == 0, "east"), ("TVComplement", "ward")),
        (some("dose", ROW % 25 == 0, None), ("MissingValueSimilarity", "dose")),
        (pl.col("noise").shuffle(0), ("CorrelationSimilarity", "dose", "noise")),
        (some("ward", ROW % 100 == 0, "attic"), ("CategoryAdherence", "ward")),
        (some("wage", ROW % 100 == 0, 60.0), ("BoundaryAdherence", "wage")),
        (some("sex", pl.lit(True), "male"), ("ConstantColumn", "sex")),
    ],
    ids=lambda each: each[0] if isinstance(each, tuple) else "",
)
def test_defects_are_still_named(defect, finding, metadata):
    assert finding in named(judge(panel(0), panel(10).with_columns(defect), metadata))


def test_a_free_column_keeps_its_power_beside_a_personal_one():
    def linked(side):
        return side.with_columns(pl.col("dose") + 1.5 * (pl.col("sex") == "male"))

    found = named(judge(linked(panel(0)), panel(10).with_columns(pl.col("dose") + 0.75)))
    assert ("ContingencySimilarity", "sex", "dose") in found


@pytest.mark.parametrize(
    ("column", "value"), [("sex", "unstated"), ("height", None), ("height", 204.0)]
)
def test_an_oddity_fails_by_its_people_and_not_by_its_rows(column, value):
    def fails(rows):
        result = judge(panel(0), panel(10).with_columns(some(column, rows, value)))
        return any(check.area == "validity" for check in result.failures)

    assert not fails(pl.col("person") % 75 == 0)
    assert fails(ROW % 75 == 0)


@pytest.mark.parametrize("sdtype", ["categorical", "numerical"])
def test_new_keys_are_no_finding_whatever_their_type(sdtype):
    metadata = SEQUENCES | {"columns": columns(PERSONAL, VISIT, key=sdtype)}
    result = judge(panel(0), panel(10), metadata)
    assert result.passed
    assert not [found for found in named(result) if "person" in found]
    blanked = panel(10).with_columns(some("person", ROW % 20 == 0, None))
    assert not judge(panel(0), blanked, metadata).passed


def test_a_few_fresh_people_may_differ_in_a_constant_column():
    synthetic = panel(10).with_columns(sex=pl.lit("male"))
    synthetic = synthetic.with_columns(some("sex", pl.col("person") % 30 == 0, "unstated"))
    result = judge(panel(0).with_columns(sex=pl.lit("male")), synthetic)
    assert result.passed
    assert ("TVComplement", "sex") not in named(result)


def test_streaming_changes_nothing(tmp_path):
    sides = panel(0, 800), panel(10, 800).with_columns(some("ward", ROW % 900 == 0, "attic"))
    paths = tmp_path / "real.parquet", tmp_path / "synthetic.parquet"
    for side, path in zip(sides, paths, strict=True):
        side.write_parquet(path)
    whole, streamed = judge(*sides), judge(*paths, memory="1MB")
    assert streamed.expected == pytest.approx(whole.expected, abs=1e-9)
    assert [c.message for c in streamed.checks] == [c.message for c in whole.checks]


def test_few_people_with_many_rows_are_too_few_to_judge():
    metadata = SEQUENCES | {"columns": columns(PERSONAL)}
    sides = (panel(seed, 8, 100).select("person", *PERSONAL) for seed in (0, 10))
    (check,) = (c for c in judge(*sides, metadata).findings if c.metric == "SampleSize")
    assert "too few sequences to judge: with 8 synthetic against 8 real" in check.message


@pytest.mark.parametrize("metadata", [SEQUENCES, FAMILY], ids=["sequences", "children"])
def test_row_order_changes_nothing(metadata):
    real, synthetic = panel(0, 700, 50), panel(10).with_columns(pl.col("wage") + 4)
    first, second = (
        judge(side, synthetic, metadata) for side in (real, real.sample(fraction=1, shuffle=True))
    )
    assert first.expected == pytest.approx(second.expected, abs=1e-9)
    assert named(first) == named(second)
