"""Numbers of the wrong shape, unit or precision."""

import numpy as np
from scipy.stats import norm

from benchmarks.discernment.defects.planting import (
    changed,
    defect,
    distance,
    pick,
    snapped,
    some,
    without,
)
from benchmarks.discernment.halves import is_whole


def _reshaped(halves, rng, reshape, what):
    """Reshape a measure, within its own values, so that a tenth of the rows or more move over."""

    def result(column):
        return snapped(reshape(halves.fresh[column]), halves.fresh[column])

    column = pick(rng, halves.measures, lambda c: distance(halves.fresh[c], result(c)) >= 0.1)
    return changed(halves, column, result(column), what)


def _quantiles(values):
    return (values.rank(method="first") - 0.5) / values.count()


@defect()
def gaussian_marginal(halves, rng):
    def bell(x):
        return x.mean() + x.std() * norm.ppf(_quantiles(x))

    return _reshaped(halves, rng, bell, "a bell curve of the same mean and spread")


@defect()
def uniform_marginal(halves, rng):
    return _reshaped(halves, rng, lambda x: x.min() + (x.max() - x.min()) * _quantiles(x), "flat")


@defect()
def shrunk_variance(halves, rng):
    return _reshaped(halves, rng, lambda x: (x + x.median()) / 2, "half the spread")


@defect()
def inflated_variance(halves, rng):
    return _reshaped(halves, rng, lambda x: 2 * x - x.median(), "twice the spread")


@defect()
def shifted(halves, rng):
    return _reshaped(halves, rng, lambda x: x + x.std() / 2, "up by half a standard deviation")


@defect()
def unit_change(halves, rng):
    column = pick(rng, halves.measures)
    return changed(halves, column, halves.fresh[column] * 100, "multiplied by 100")


@defect()
def left_normalised(halves, rng):
    column = pick(rng, halves.measures, lambda c: halves.real[c].median() > 2)
    values = halves.fresh[column]
    scaled = (values - values.min()) / (values.max() - values.min())
    return changed(halves, column, scaled, "scaled to run from 0 to 1")


@defect()
def mean_imputation(halves, rng):
    """A fifth of the values become the one nearest the mean, which was no common value."""
    column = pick(rng, halves.measures, lambda c: halves.distinct[c] >= 50)
    values = halves.fresh[column]
    filled = values.mask(some(rng, values, 0.2), snapped(values * 0 + values.mean(), values))
    return changed(halves, column, filled, "20% are the mean")


@defect()
def smeared_zero_spike(halves, rng):
    """A tenth of an amount or more is exactly zero, and becomes its smallest positive values."""
    column = pick(rng, halves.amounts, lambda c: (halves.real[c] == 0).mean() >= 0.1)
    values = halves.fresh[column]
    positive = values[values > 0]
    small = rng.choice(positive[positive <= positive.quantile(0.1)], len(values))
    return changed(halves, column, values.mask(values == 0, small), "zeros become small amounts")


@defect()
def invented_zero_spike(halves, rng):
    column = pick(rng, halves.amounts, lambda c: (halves.real[c] == 0).mean() <= 0.01)
    values = halves.fresh[column]
    return changed(halves, column, values.mask(some(rng, values, 0.05), 0), "5% are 0")


@defect()
def binned(halves, rng):
    """A measure of 100 values or more keeps only ten: the middle of each tenth."""
    column = pick(rng, halves.measures, lambda c: halves.distinct[c] >= 100)
    values = halves.fresh[column]
    middles = values.groupby(_quantiles(values) * 10 // 1).transform("median")
    return changed(halves, column, snapped(middles, values), "only ten values")


@defect()
def rounded_to_whole(halves, rng):
    """Nine values in ten or more had a fraction."""
    column = pick(rng, halves.measures, lambda c: (halves.real[c] % 1 > 0).mean() >= 0.9)
    return changed(halves, column, halves.fresh[column].round(), "fractions are rounded away")


@defect(must_fail=True)
def lost_decimals(halves, rng):
    """Numbers of one or two decimals get as many as a float holds."""

    def has_cents(column):
        values = halves.both[column].dropna()
        return not is_whole(values) and (values.round(2) == values).all()

    column = pick(rng, halves.measures, has_cents)
    values = halves.fresh[column]
    noisy = (values + rng.uniform(-0.005, 0.005, len(values))).clip(values.min(), values.max())
    return changed(halves, column, noisy, "endless decimals")


@defect(must_fail=True)
def fractions_in_counts(halves, rng):
    column = pick(rng, halves.measures, lambda c: is_whole(halves.both[c]))
    values = halves.fresh[column]
    noisy = (values + rng.uniform(-0.5, 0.5, len(values))).clip(values.min(), values.max())
    return changed(halves, column, noisy, "whole numbers get fractions")


@defect(must_fail=True)
def negative_amounts(halves, rng):
    column = pick(rng, halves.amounts, lambda c: halves.real[c].median() > 0)
    values = halves.fresh[column]
    return changed(halves, column, values.mask(some(rng, values, 0.03), -values), "3% are negated")


@defect(must_fail=True)
def wild_outliers(halves, rng):
    column = pick(rng, halves.amounts)
    values = halves.fresh[column]
    wild = values.max() * rng.integers(10, 100, len(values))
    what = "2% are 10 to 100 times the maximum"
    return changed(halves, column, values.mask(some(rng, values, 0.02), wild), what)


@defect()
def lost_mode(halves, rng):
    """One value of a number is in 5% to 30% of the rows, and in thrice as many as any other."""

    def has_peak(column):
        shares = halves.real[column].value_counts(normalize=True).to_numpy()
        return shares[0] >= max(0.05, 3 * np.max(shares[1:], initial=0))

    column = pick(rng, halves.measures, has_peak)
    peak = halves.real[column].mode()[0]
    return without(halves, halves.fresh[column] == peak, [column], f"at {peak:g} are gone")


@defect()
def hollowed_middle(halves, rng):
    column = pick(rng, halves.measures, lambda c: halves.distinct[c] >= 50)
    values = halves.fresh[column]
    rows = values.between(*values.quantile([0.42, 0.58]))
    return without(halves, rows, [column], "around the median are gone")
