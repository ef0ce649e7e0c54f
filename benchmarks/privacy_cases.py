"""The privacy metrics on adult. SDMetrics is timed on a slice, and its time scaled up."""

import importlib
import json
import warnings
from functools import cache, partial

from benchmarks.case import SHARED, Case, Sides

ADULT = SHARED / "data" / "adult"
KNOWN = ["age", "education", "marital-status", "occupation", "race", "sex"]


@cache
def _adult():
    import pandas as pd

    names = "real", "synthetic", "holdout"
    tables = (pd.read_csv(ADULT / f"{name}.csv.gz") for name in names)
    return *tables, json.loads((ADULT / "metadata.json").read_text())


def _score(package, metric, *arguments, **options):
    module = importlib.import_module(f"{package}.single_table")

    def score():
        with warnings.catch_warnings(action="ignore"):
            return getattr(module, metric).compute(*arguments, **options)

    return score


def _by_synthetic_row(metric, rows, with_holdout=False, tolerance=1e-6):
    real, synthetic, holdout, metadata = _adult()
    rest = (holdout,) * with_holdout + (metadata, "adult")
    return Sides(
        _score("synthcheck", metric, real, synthetic, *rest),
        _score("sdmetrics", metric, real, synthetic.head(rows), *rest),
        len(synthetic) / rows,
        _score("synthcheck", metric, real, synthetic.head(rows), *rest),
        tolerance,
    )


def _disclosure(parts=10):
    """Slice both tables, as the peer goes through the rows of each."""
    whole = _adult()[:2]
    sliced = [table.head(len(table) // parts) for table in whole]
    return Sides(
        _score("synthcheck", "DisclosureProtection", *whole, KNOWN, ["income"]),
        _score("sdmetrics", "DisclosureProtection", *sliced, KNOWN, ["income"]),
        parts,
        _score("synthcheck", "DisclosureProtection", *sliced, KNOWN, ["income"]),
        1e-6,
    )


def cases() -> list[Case]:
    """Give the cases, or none without the data."""
    if not ADULT.is_dir():
        return []
    # Each library draws its own random table for the baseline, so those scores differ a little.
    baseline = partial(_by_synthetic_row, "DCRBaselineProtection", 100, tolerance=0.03)
    overfitting = partial(_by_synthetic_row, "DCROverfittingProtection", 100, with_holdout=True)
    return [
        Case("NewRowSynthesis, adult", partial(_by_synthetic_row, "NewRowSynthesis", 200), 500),
        Case("DCRBaselineProtection, adult", baseline, 1000),
        Case("DCROverfittingProtection, adult", overfitting, 1000),
        Case("DisclosureProtection, adult", _disclosure, 50),
    ]
