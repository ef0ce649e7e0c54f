import re

import numpy as np
import polars as pl
import pytest
from support import SHARED, check_of, needs_shared

from synthcheck import evaluate

ADULT = SHARED / "data" / "adult"


def people(seed, rows):
    random = np.random.default_rng(seed)
    numbers = {name: random.normal(size=rows) for name in "xyz"}
    return pl.DataFrame(numbers | {"plan": random.choice(["free", "pro"], rows)})


def near(real, synthetic, holdout, **options):
    result = evaluate(real, synthetic, holdout=holdout, only="privacy", **options)
    return check_of(result, "NearCopies")


def interval(check):
    low, high = re.search(r"interval ([\d.]+)% to ([\d.]+)%", check.message).groups()
    return float(low) / 100, float(high) / 100


@pytest.mark.parametrize("holdout_rows", [100, 600, 3000])
def test_noisy_copies_fail_and_fresh_rows_pass_with_any_size_of_holdout(holdout_rows):
    real, holdout = people(1, 600), people(2, holdout_rows)
    noisy = real.with_columns(pl.col("x") + 0.001)
    result = evaluate(real, noisy, holdout=holdout, only="privacy")
    assert check_of(result, "NearCopies").status == "fail"
    assert "nearer to a training row" in check_of(result, "NearCopies").message
    fresh = near(real, people(3, 600), holdout)
    assert fresh.status == "pass"
    assert fresh.expected == pytest.approx(holdout_rows / (600 + holdout_rows))
    assert fresh.score == pytest.approx(fresh.expected, abs=0.07)


def test_an_outlier_gives_neither_table_a_scale_of_its_own():
    real = pl.concat([people(1, 600), people(4, 1).with_columns(pl.col("x", "y", "z") * 1e4)])
    assert near(real, people(3, 600), people(2, 600)).score == pytest.approx(0.5, abs=0.07)


def test_tied_rows_are_shared_out_by_their_counts():
    real, holdout = pl.DataFrame({"c": list("aaab")}), pl.DataFrame({"c": list("abbb")})
    assert near(real, pl.DataFrame({"c": list("aaaa")}), holdout).score == 0.25


@pytest.mark.parametrize("decimals", [0, 6])
def test_the_interval_covers_the_randomness_of_the_split(decimals):
    # Far more synthetic than real rows: an interval from their number alone would be too narrow.
    pool, synthetic = (
        people(seed, rows).with_columns(pl.col("x", "y", "z").round(decimals))
        for seed, rows in ((1, 150), (2, 2000))
    )
    sdtypes = dict.fromkeys("xyz", "numerical") | {"plan": "categorical"}
    metadata = {"columns": {name: {"sdtype": kind} for name, kind in sdtypes.items()}}
    shuffles = (pool.sample(fraction=1, shuffle=True, seed=seed) for seed in range(80))
    checks = [near(s.head(100), synthetic, s.tail(50), metadata=metadata) for s in shuffles]
    low, high = np.array([interval(check) for check in checks]).T
    assert np.mean((low <= 2 / 3) & (high >= 2 / 3)) >= 0.88
    spread = np.std([check.score for check in checks])
    assert np.mean(high - low) == pytest.approx(2 * 1.96 * spread, rel=0.25)


def test_a_large_table_is_sampled_the_same_in_any_order_and_says_so():
    def grid(seed, rows):
        return pl.DataFrame({"x": np.random.default_rng(seed).integers(0, 500, rows) + 0.5})

    real, holdout, synthetic = grid(1, 700_000), grid(2, 700_000), people(3, 5000).select("x")
    check = near(real, synthetic, holdout)
    assert "sample of 2,000 of the 5,000" in check.message
    assert near(real.reverse(), synthetic.reverse(), holdout) == check


@needs_shared
@pytest.mark.parametrize(("name", "passed"), [("synthetic", True), ("synthetic_flip10", False)])
def test_adult(name, passed):
    synthetic = pl.read_csv(ADULT / f"{name}.csv.gz").head(5000)
    check = near(ADULT / "real.csv.gz", synthetic, ADULT / "holdout.csv.gz")
    assert (check.status == "pass") == passed
