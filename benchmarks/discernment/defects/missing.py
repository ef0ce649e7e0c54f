"""Missing values that are dropped, invented, misplaced or written as something else."""

import numpy as np

from benchmarks.discernment.defects.planting import changed, defect, pick, some


def _patchy(halves, most=0.5):
    """List the columns that are missing in 5% of the rows or more."""
    return [c for c in halves.distinct if 0.05 <= halves.real[c].isna().mean() <= most]


def _filled(rng, values):
    return values.mask(values.isna(), rng.choice(values.dropna().to_numpy(), len(values)))


@defect()
def dropped_missing(halves, rng):
    column = pick(rng, _patchy(halves))
    return changed(halves, column, _filled(rng, halves.fresh[column]), "no value is missing")


@defect()
def inflated_missing(halves, rng):
    column = pick(rng, _patchy(halves, most=0.25))
    values = halves.fresh[column]
    return changed(halves, column, values.mask(some(rng, values, 0.3)), "30% more are missing")


@defect(must_fail=True)
def invented_missing(halves, rng):
    column = pick(rng, halves.varied, lambda c: halves.both[c].notna().all())
    values = halves.fresh[column]
    return changed(halves, column, values.mask(some(rng, values, 0.05)), "5% are missing")


@defect()
def misplaced_missing(halves, rng):
    """Two columns were missing in the same rows. One is now missing in as many others."""
    gaps = halves.real[_patchy(halves)].isna()
    column = pick(rng, gaps, lambda c: sum(gaps[c].equals(gaps[other]) for other in gaps) > 1)
    values = halves.fresh[column]
    moved = _filled(rng, values).mask(rng.permutation(values.isna().to_numpy()))
    return changed(halves, column, moved, "missing in other rows than its companion")


@defect(must_fail=True)
def placeholder_numbers(halves, rng):
    column = pick(rng, halves.amounts)
    values = halves.fresh[column]
    return changed(halves, column, values.mask(some(rng, values, 0.02), -999), "2% are -999")


@defect(must_fail=True)
def text_among_numbers(halves, rng):
    column = pick(rng, halves.numbers)
    values = halves.fresh[column].astype(object)
    return changed(halves, column, values.mask(some(rng, values, 0.02), "?"), "2% are '?'")


@defect(must_fail=True)
def infinite_numbers(halves, rng):
    column = pick(rng, halves.numbers)
    values = halves.fresh[column].astype(float)
    return changed(halves, column, values.mask(some(rng, values, 0.02), np.inf), "2% are infinite")
