"""Numbers that a condition bounds."""

import json

import numpy as np
import polars as pl
import pytest
from declaring import assert_declarable

from synthcheck import evaluate

ROWS = 4000


def table(seed, draw):
    """A third of the rows are of the kind 'a', and have the number that `draw` gives."""
    random = np.random.default_rng(seed)
    special = random.random(ROWS) < 1 / 3
    number = np.where(special, draw(random), random.integers(0, 100, ROWS))
    return pl.DataFrame({"kind": np.where(special, "a", "b"), "number": number})


def bounds(real, synthetic, metadata=None):
    checks = evaluate(real, synthetic, metadata, only="rules").checks
    return [check for check in checks if check.metric == "BoundRule"]


@pytest.mark.parametrize(
    ("draw", "limit"),
    [
        (lambda random: 0, "0"),
        (lambda random: 4.99, "4.99"),
        (lambda random: random.integers(0, 18, ROWS), "at most 17"),
        (lambda random: random.uniform(0, 30, ROWS), "at most 30"),
        (lambda random: random.uniform(40, 70, ROWS), "from 40 to 70"),
        (lambda random: np.maximum(random.normal(60, 30, ROWS), 50), "at least 50"),
    ],
)
def test_a_limit_is_learned(draw, limit):
    real, fresh = table(1, draw), table(2, draw)
    (check,) = bounds(real, fresh)
    assert check.details["rule"] == f"'number' is {limit} where 'kind' is 'a'"
    assert check.failed_rows == 0
    broken = fresh.with_columns(pl.col("number").reverse())
    (check,) = bounds(real, broken)
    assert check.is_finding
    assert_declarable(check, real, broken)


@pytest.mark.parametrize(
    "draw",
    [
        lambda random: random.normal(50, 5, ROWS),
        lambda random: random.normal(50, 1, ROWS),
        lambda random: random.normal(50, 3, ROWS).round(),
        lambda random: random.poisson(2, ROWS),
        lambda random: random.exponential(4, ROWS),
    ],
)
def test_the_extreme_of_a_sample_is_no_limit(draw):
    for seed in range(4):
        assert not bounds(table(seed, draw), table(9, draw))


def test_all_the_limits_of_a_pair_are_one_rule():
    number = np.random.default_rng(0).uniform(0, 1000, 12_000)
    real = pl.DataFrame({"band": [f"band {n:.0f}" for n in number // 100], "number": number})
    (check,) = bounds(real, real.with_columns(pl.col("number").reverse()))
    assert check.status == "fail"
    assert len(check.details["constraints"]) == 10


def test_a_group_of_few_people_is_not_named():
    real = table(1, lambda random: 0).with_columns(
        id=pl.when(kind="a").then(pl.int_range(ROWS) % 3).otherwise(pl.int_range(ROWS) + 3),
        kind=pl.col("kind").replace("a", "secret"),
    )
    sdtypes = {"id": "id", "kind": "categorical", "number": "numerical"}
    metadata = {"columns": {n: {"sdtype": t} for n, t in sdtypes.items()}, "sequence_key": "id"}
    result = evaluate(real, real.with_columns(pl.col("number").reverse()), metadata, only="rules")
    assert "secret" not in json.dumps([check.to_dict() for check in result.checks])


@pytest.mark.parametrize("share", [0.025, 0.08])
def test_a_rare_amount_is_zero_outside_its_group(share):
    def orders(seed):
        random = np.random.default_rng(seed)
        status = random.choice(["returned", "done", "open"], 5000, p=[share, 0.7, 0.3 - share])
        refund = random.uniform(1, 80, 5000).round(2) * (status == "returned")
        return pl.DataFrame({"status": status, "refund": refund})

    assert not evaluate(orders(1), orders(2), only="rules").findings
    unrelated = orders(2).with_columns(pl.col("refund").shuffle(0))
    (finding,) = evaluate(orders(1), unrelated, only="rules").findings
    assert "'refund' is 0 where 'status' is 'done' or 'open'" in finding.message
