"""Parts of one real table are fresh data to one another, so a finding there is a false alarm."""

from itertools import pairwise

import numpy as np
import polars as pl
import pytest
from support import SHARED, needs_shared

from synthcheck import evaluate

RUNS = 40
ATTACKS = {"SinglingOut", "Linkability", "Membership", "AttributeInference"}


def false_alarms(table, shares, identifiers=(), runs=RUNS):
    """Split a table at random into real, synthetic and perhaps holdout rows, many times.

    A check that does not run raises no alarm either, so each run must have the expected ones.
    """
    expected = {("ExactCopies",), ("NearCopies",), *(("IdentifierReuse", n) for n in identifiers)}
    ends = (np.cumsum([0, *shares]) * len(table) / sum(shares)).astype(int)
    alarms = 0
    for seed in range(runs):
        mixed = table[np.random.default_rng(seed).permutation(len(table))]
        real, synthetic, *holdout = (mixed[a:b] for a, b in pairwise(ends))
        result = evaluate(real, synthetic, holdout=next(iter(holdout), None), only="privacy")
        ran = [c for c in result.checks if c.status != "not_applicable"]
        assert {(c.metric, *c.columns) for c in ran if c.metric not in ATTACKS} >= expected, seed
        assert {c.metric for c in ran} & ATTACKS == (ATTACKS if holdout else set()), seed
        alarms += bool(result.findings)
    return alarms / runs


@needs_shared
@pytest.mark.parametrize(
    ("path", "columns", "identifiers"),
    [
        ("adult/real.csv.gz", ["age", "education", "occupation", "sex", "hours-per-week"], []),
        ("student_placements/real.csv", None, []),
        ("nycflights13/real/airports.csv", None, ["name"]),
        ("nycflights13/real/planes.csv", None, []),
    ],
)
@pytest.mark.parametrize("shares", [(1, 1), (2, 2, 1)])
def test_random_parts_of_real_tables(path, columns, identifiers, shares):
    table = pl.read_csv(SHARED / "data" / path, columns=columns, null_values="NA")
    assert false_alarms(table.head(1500), shares, identifiers) <= 0.05


@pytest.mark.parametrize("shares", [(1, 1), (1, 20), (20, 1), (1, 8, 3)])
@pytest.mark.parametrize("levels", [4, 30])
def test_random_parts_of_a_table_in_which_rows_match_by_chance(levels, shares):
    cells = np.random.default_rng(0).geometric(2 / levels, (1000, 3)) + 0.5
    assert false_alarms(pl.DataFrame(cells, orient="row"), shares) <= 0.05
