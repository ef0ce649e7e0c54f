"""Made-up people over time, whose rows depend on one another as real ones do."""

import numpy as np
import polars as pl

COLUMNS = {
    "person": {"sdtype": "id"},
    "day": {"sdtype": "datetime"},
    "sex": {"sdtype": "categorical"},
    "age": {"sdtype": "numerical"},
    "weight": {"sdtype": "numerical"},
    "job": {"sdtype": "categorical"},
    "state": {"sdtype": "categorical"},
}
PANEL = {"columns": COLUMNS, "sequence_key": "person", "sequence_index": "day"}
UNINDEXED = {"columns": COLUMNS, "sequence_key": "person"}


def panel(people, seed, gaps=(200, 400, 400, 700), longest=9):
    """Give each person's rows, in the order of time."""
    random = np.random.default_rng(seed)
    lengths = random.integers(1, longest + 1, people)
    person = np.repeat(np.arange(people), lengths)
    step, rows = np.concatenate([np.arange(n) for n in lengths]), len(person)

    def running(values):
        total = values.cumsum()
        return total - total[step == 0][person]

    day = random.integers(0, 900, people)[person] + running(random.choice(gaps, rows))
    job = random.integers(0, 3, people)[person] + running(random.random(rows) < 0.2)
    weight = random.normal(75, 10, people)[person] + running(random.normal(0, 2, rows))
    return pl.DataFrame(
        {
            "person": person + 100_000 * seed,
            "day": np.datetime64("2010-01-01", "us") + day * np.timedelta64(1, "D"),
            "sex": random.choice(["f", "m"], people)[person],
            "age": random.integers(20, 60, people)[person] + day // 365,
            "weight": pl.Series(np.where(random.random(rows) < 0.05, np.nan, weight.round(1))),
            "job": np.array(["farm", "shop", "office"])[job % 3],
            "state": np.where(step >= random.geometric(0.2, people)[person], "retired", "active"),
        }
    ).fill_nan(None)


def shuffled(table, name, within=None):
    """Deal a column's values anew, among all rows or among those of each person."""
    values = pl.col(name).shuffle(0)
    if within:
        draws = pl.lit(pl.Series(np.random.default_rng(0).random(table.height)))
        values = pl.col(name).sort_by("draw").over(within)
        return table.with_columns(draw=draws).with_columns(values).drop("draw")
    return table.with_columns(values)


def reversed_time(table):
    return table.with_columns(pl.col("day").reverse().over("person"))


def broken(table):
    """Break every kind of rule, and leave rows at one time and rows without a key or a time."""
    row = pl.int_range(pl.len())
    return shuffled(table, "person").with_columns(
        pl.when(row % 41 != 0).then("person").alias("person"),
        pl.when(row % 43 != 0).then(pl.col("day").dt.truncate("1y")).alias("day"),
    )
