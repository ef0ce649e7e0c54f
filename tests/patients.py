"""A made-up table with known effects, for the tests of the analyses."""

import numpy as np
import polars as pl

from synthcheck import evaluate


def patients(seed, rows=1500, dose=1.5):
    random = np.random.default_rng(seed)
    age, amount, noise = random.normal(size=(3, rows))
    town = random.choice(["north", "south", "isle"], rows, p=[0.55, 0.39, 0.06])
    risk = age + dose * amount
    return pl.DataFrame(
        {
            "age": (50 + 10 * age).round(),
            "dose": amount.round(2),
            "noise": noise.round(2),
            "town": town,
            "ill": np.where(risk + random.logistic(size=rows) > 0.5, "yes", "no"),
            "cost": (100 + 10 * (risk + random.normal(size=rows))).round(1),
        }
    )


def shuffled(table, column):
    return table.with_columns(pl.col(column).shuffle(seed=0))


def analysis(metric, real, synthetic, metadata=None, **options):
    """Give the one check of a metric."""
    result = evaluate(real, synthetic, metadata, only="utility", **options)
    (check,) = (check for check in result.checks if check.metric == metric)
    return check
