"""Quality findings tell noise from a defect. Shown by seeded simulation."""

import numpy as np
import polars as pl
import pytest
from support import SHARED, check_of, needs_shared

import synthcheck
from synthcheck.column_pairs import ContingencySimilarity
from synthcheck.single_column import KSComplement, TVComplement

CATEGORIES = ("kind", "linked", "sparse", "flag")
NUMBERS = ("normal", "follows", "heavy", "zeros", "gappy")
METADATA = {
    "columns": {name: {"sdtype": "categorical"} for name in CATEGORIES}
    | {name: {"sdtype": "numerical"} for name in NUMBERS}
}


def sample(rows, seed):
    random = np.random.default_rng(seed)
    kind = random.choice(5, rows, p=[0.4, 0.25, 0.15, 0.12, 0.08])
    normal = random.normal(size=rows)
    return pl.DataFrame(
        {
            "kind": pl.Series(list("abcde")).gather(kind),
            "linked": np.where(random.random(rows) < 0.8, kind, random.integers(0, 5, rows)),
            "sparse": random.integers(0, 500, rows),
            "flag": random.random(rows) < 0.5,
            "normal": normal,
            "follows": normal + random.normal(0, 0.5, rows),
            "heavy": random.pareto(1.2, rows),
            "zeros": random.poisson(0.05, rows) * random.lognormal(size=rows),
            "gappy": np.where(random.random(rows) < 0.1, np.nan, random.random(rows)),
        }
    )


def findings(real, synthetic):
    return synthcheck.evaluate(real, synthetic, METADATA, only="quality").findings


@pytest.mark.parametrize(("rows", "runs"), [(200, 100), (5000, 60), (200_000, 20)])
def test_two_samples_of_one_distribution_seldom_have_a_finding(rows, runs):
    alarms = [findings(sample(rows, 2 * run), sample(rows, 2 * run + 1)) for run in range(runs)]
    assert sum(map(bool, alarms)) <= 0.05 * runs, alarms


ROW, KIND = pl.int_range(pl.len()), pl.col("kind")
DEFECTS = {
    "over-represented": (pl.col("flag") | (ROW % 10 < 7), ["flag"], "Too common in 'flag': True"),
    "lost": (None, ["kind"], "Lost in 'kind': 'b'"),
    "shifted": (pl.col("normal") + 1, ["normal"], "Too "),
    "missing": (pl.when(ROW % 2 == 0).then("gappy"), ["gappy"], "missing too often"),
    "correlation lost": (pl.col("follows").reverse(), ["normal", "follows"], "lost"),
    "association lost": (pl.col("linked").reverse(), ["kind", "linked"], "lost"),
    "dependence invented": ((pl.col("heavy") > 0.78).alias("flag"), ["flag", "heavy"], "invented"),
}


@pytest.mark.parametrize("rows", [200, 5000, 200_000])
@pytest.mark.parametrize("defect", DEFECTS)
def test_a_planted_defect_is_the_top_finding(defect, rows):
    change, columns, words = DEFECTS[defect]
    synthetic = sample(rows, 1)
    synthetic = synthetic.filter(KIND != "b") if change is None else synthetic.with_columns(change)
    top = findings(sample(rows, 0), synthetic)[0]
    assert top.columns == columns
    assert words in top.message


def test_a_gap_too_small_to_matter_is_no_finding():
    synthetic = sample(200_000, 1).with_columns(pl.col("normal") + 0.03)
    result = synthcheck.evaluate(sample(200_000, 0), synthetic, METADATA, only="quality")
    assert "too little to matter" in check_of(result, "KSComplement", "normal").message
    assert not result.findings


@pytest.mark.parametrize("sizes", [(1000, 1000), (400, 4000), (4000, 300)])
@pytest.mark.parametrize(
    ("metric", "draw"),
    [
        (TVComplement, lambda random, n: random.integers(0, 3, n)),
        (TVComplement, lambda random, n: random.integers(0, 500, n)),
        (TVComplement, lambda random, n: random.integers(0, 5000, n)),
        (TVComplement, lambda random, n: random.zipf(1.3, n)),
        (KSComplement, lambda random, n: random.normal(size=n)),
        (KSComplement, lambda random, n: random.poisson(0.2, n)),
        (ContingencySimilarity, lambda random, n: pl.DataFrame(random.integers(0, 40, (n, 2)))),
    ],
)
def test_expected_is_what_fresh_data_scores(metric, draw, sizes):
    random = np.random.default_rng(0)
    checks = [metric.explain(*(draw(random, n) for n in sizes)) for _ in range(30)]
    scores = np.array([check.score for check in checks])
    expected = np.mean([check.expected for check in checks])
    assert expected == pytest.approx(scores.mean(), abs=0.04 * (1 - expected) + scores.std() * 0.6)


def test_expected_does_not_depend_on_the_synthetic_values():
    real = np.random.default_rng(0).integers(0, 500, 1000)
    expected = TVComplement.explain(real, np.zeros(1000)).expected
    assert expected == TVComplement.explain(real, real).expected == pytest.approx(0.61, abs=0.03)


@needs_shared
def test_adult_holdout_is_clean_and_ctgan_is_not():
    adult = SHARED / "data" / "adult"
    holdout, ctgan = (
        synthcheck.evaluate(adult / "real.csv.gz", adult / f"{name}.csv.gz", only="quality")
        for name in ("holdout", "synthetic")
    )
    assert not holdout.findings
    assert holdout.scores["quality"] == pytest.approx(holdout.expected["quality"], abs=0.003)
    assert ctgan.findings[0].columns == ["capital-gain"]
    assert "'Adm-clerical'" in check_of(ctgan, "TVComplement", "occupation").message


@needs_shared
@pytest.mark.parametrize("metadata", [None, SHARED / "data" / "nycflights13" / "metadata.json"])
def test_flights_orphans_warn_and_numbers_out_of_range_fail(metadata):
    folder = SHARED / "data" / "nycflights13"
    result = synthcheck.evaluate(folder / "real", folder / "synthetic", metadata, only="validity")
    links = [check for check in result.checks if check.metric == "ReferentialIntegrity"]
    assert {check.columns[0]: (check.status, check.failed_rows) for check in links} == {
        "carrier": ("pass", 0),
        "origin": ("pass", 0),
        "tailnum": ("warn", 5077),
        "dest": ("warn", 815),
    }
    assert check_of(result, "BoundaryAdherence", "distance").status == "fail"
