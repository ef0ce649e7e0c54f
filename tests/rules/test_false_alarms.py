"""Fresh real data seldom breaks a learned rule beyond chance."""

import numpy as np
import polars as pl
import pytest
from support import SHARED, needs_shared

import synthcheck

RUNS = 20


def false_alarms(draw):
    """Count the runs with a finding, when the rows that `draw` gives are split in two."""
    alarms = learned = 0
    for seed in range(RUNS):
        table = draw(seed)
        half = len(table) // 2
        result = synthcheck.evaluate(table[:half], table[half:], only="rules")
        alarms, learned = alarms + bool(result.findings), learned + len(result.checks)
    assert learned >= RUNS
    return alarms


@needs_shared
@pytest.mark.parametrize(
    "path",
    [
        "adult/real.csv.gz",
        "nycflights13/real/flights.csv.gz",
        "nycflights13/real/planes.csv",
        "nycflights13/real/airports.csv",
        "student_placements/real.csv",
    ],
)
def test_halves_of_real_tables(path):
    table = pl.read_csv(SHARED / "data" / path, null_values="NA", infer_schema_length=None)
    sizes = np.geomspace(min(400, len(table)), len(table), RUNS).round().astype(int).tolist()
    assert (
        false_alarms(lambda seed: table.sample(sizes[seed], seed=seed, shuffle=True)) <= RUNS / 20
    )


@pytest.mark.parametrize(("rows", "exceptions"), [(240, 2), (240, 6), (2000, 3), (2000, 8)])
def test_halves_of_tables_whose_rules_have_rare_exceptions(rows, exceptions):
    """This is the hard case: the exceptions may all fall in the second half."""

    def draw(seed):
        random, columns = np.random.default_rng(seed), {}
        for n in range(3):
            odd = random.random((4, rows)) < exceptions / rows
            low, group = random.random(rows), random.integers(0, 8, rows)
            columns |= {
                f"low {n}": low,
                f"high {n}": low + np.where(odd[0], -0.1, 0.1) * random.random(rows),
                f"group {n}": group.astype(str),
                f"class {n}": ((group + odd[1]) % 2).astype(bool),
                f"gap {n}": np.where((group < 3) ^ odd[2], np.nan, random.random(rows)),
                f"count {n}": random.integers(100, 9000, rows) + odd[3] / 2,
            }
        return pl.DataFrame(columns | {"whole": random.integers(-900, -1, rows)})

    assert false_alarms(draw) <= RUNS / 20
