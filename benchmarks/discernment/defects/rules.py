"""Formulas, durations and limits that the generated rows do not keep.

Few public tables have them, so each is worked out from a table's own columns before it is halved.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from benchmarks.discernment.defects.planting import changed, defect, pick, require, shuffled, some
from benchmarks.discernment.derived import signup_date

DIRTY = 0.003
"""The share of the rows in which a dirty column is wrong, in both halves."""


def _operands(halves, rng, count):
    """Pick measures that are positive and seldom missing."""
    positive = [c for c in halves.measures if (halves.both[c] > 0).mean() >= 0.9]
    require(len(positive) >= count)
    return [halves.both[column].astype(float) for column in rng.permutation(positive)[:count]]


def _partly_shuffled(halves, rng, column, share=0.3):
    values = halves.fresh[column].copy()
    rows = some(rng, values, share)
    values[rows] = shuffled(rng, values[rows])
    return changed(halves, column, values, f"{share:.0%} of the rows have another's value")


def _by_rule(planted):
    """Count only a rule as naming the damage, since other checks see a weaker correlation."""
    (column,) = planted.columns
    return replace(planted, fits=lambda found: found.area == "rules" and column in found.columns)


def net(halves, rng):
    """Two measures less a third, the three being of about one size."""
    a, b, c = _operands(halves, rng, 3)
    require(max(x.std() for x in (a, b, c)) <= 1000 * min(x.std() for x in (a, b, c)))
    return a + b - c


def percentage(halves, rng):
    """One measure as a percentage of another, to four decimals."""
    a, b = sorted(_operands(halves, rng, 2), key=pd.Series.median, reverse=True)
    return (100 * a / b.where(b > 0)).round(4)


def dirty_product(halves, rng):
    """The product of two measures, with a few zeros typed in."""
    a, b = _operands(halves, rng, 2)
    return (a * b).mask(rng.random(len(a)) < DIRTY, 0.0)


def last_contact(halves, rng):
    """A date that is `sample_date` plus `days_followed`, two columns that are added with it."""
    start = signup_date(halves, rng)
    days = rng.integers(1, 2000, len(start))

    def add_all(table):  # `assign` calls this on its own copy of the table.
        table["sample_date"], table["days_followed"] = start, days
        return start + pd.to_timedelta(days, unit="D")

    return add_all


def _in_class(halves, rng):
    """Mark the rows of a class that has a fifth to a half of them."""
    column, value, _ = pick(rng, halves.classes, lambda c: 0.2 <= c[2] / len(halves.real) <= 0.5)
    return halves.both[column] == value


def refund(halves, rng):
    """An amount that is 0 in one class."""
    amounts = rng.lognormal(4, 1, len(halves.both)).round(2)
    return np.where(_in_class(halves, rng), 0.0, amounts)


def years_old(halves, rng):
    """An age that is at most 17 in one class."""
    rows = len(halves.both)
    return np.where(_in_class(halves, rng), rng.integers(0, 18, rows), rng.integers(0, 90, rows))


@defect(must_fail=True, adding=net)
def broken_sum(halves, rng):
    return _by_rule(_partly_shuffled(halves, rng, "net"))


@defect(must_fail=True, adding=percentage)
def broken_percentage(halves, rng):
    return _by_rule(_partly_shuffled(halves, rng, "percentage"))


@defect(must_fail=True, adding=dirty_product)
def broken_dirty_formula(halves, rng):
    return _by_rule(_partly_shuffled(halves, rng, "dirty_product"))


@defect(must_fail=True, adding=last_contact)
def broken_duration(halves, rng):
    """The end is off by up to two months, which no correlation shows."""
    slips = pd.to_timedelta(rng.integers(-60, 61, len(halves.fresh)), unit="D")
    values = halves.fresh["last_contact"] + slips
    return _by_rule(changed(halves, "last_contact", values, "off by weeks"))


@defect(adding=refund)
def broken_zero(halves, rng):
    return _by_rule(_partly_shuffled(halves, rng, "refund"))


@defect(adding=years_old)
def broken_limit(halves, rng):
    return _by_rule(_partly_shuffled(halves, rng, "years_old"))
