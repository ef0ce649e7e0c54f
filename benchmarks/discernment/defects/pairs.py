"""Relations between columns that are lost, reversed or invented. Each column keeps its values."""

from itertools import permutations

import numpy as np

from benchmarks.discernment.defects.planting import (
    Planted,
    changed,
    defect,
    pick,
    require,
    shuffled,
    some,
)


def _ordered_by(values, scores):
    """Deal out a column's values so that they rise with the scores."""
    result, present = values.copy(), values.notna()
    ranks = scores[present].rank(method="first", na_option="bottom").astype(int) - 1
    result[present] = np.sort(values[present])[ranks]
    return result


def _partly_shuffled(rng, values, share):
    result, rows = values.copy(), some(rng, values, share)
    result[rows] = shuffled(rng, values[rows])
    return result


@defect()
def independent_columns(halves, rng):
    """Some pair correlated by 0.3 or more. Any finding on two columns or more names the loss."""
    require(any(halves.dependence(column) >= 0.3 for column in halves.correlations))
    table = halves.fresh.apply(lambda values: shuffled(rng, values))
    return Planted(table, [], "each column is shuffled", lambda finding: len(finding.columns) > 1)


@defect()
def shuffled_column(halves, rng):
    column = pick(rng, halves.correlations, lambda c: halves.dependence(c) >= 0.3)
    return changed(halves, column, shuffled(rng, halves.fresh[column]), "shuffled")


@defect()
def weakened_correlation(halves, rng):
    other, column = pick(rng, halves.related(0.6))
    values = _partly_shuffled(rng, halves.fresh[column], 0.5)
    return changed(halves, column, values, f"half as tied to {other}")


@defect()
def reversed_correlation(halves, rng):
    other, column = pick(rng, halves.related(0.3))
    values = _ordered_by(halves.fresh[column], -halves.fresh[column])
    return changed(halves, column, values, "high and low change places", given=[other])


@defect()
def invented_correlation(halves, rng):
    pairs = permutations(halves.measures, 2)
    other, column = pick(rng, pairs, lambda pair: abs(halves.correlations.at[pair]) <= 0.1)
    scores = halves.fresh[other].rank(pct=True) + rng.random(len(halves.fresh))
    values = _ordered_by(halves.fresh[column], scores)
    return changed(halves, column, values, "unrelated columns rise together", given=[other])


@defect(must_fail=True)
def broken_order(halves, rng):
    """One number never exceeds another, and shuffling it makes it do so in 15% of the rows."""

    def suits(pair):
        low, high = pair
        if (halves.both[low] > halves.both[high]).any():
            return False
        return (mixed[low] > halves.fresh[high]).mean() >= 0.15

    mixed = {column: shuffled(rng, halves.fresh[column]) for column in halves.numbers}
    low, high = pick(rng, permutations(halves.numbers, 2), suits)
    return changed(halves, low, mixed[low], f"often above {high}")


@defect()
def broken_lookup(halves, rng):
    """A column of 3 to 60 values decides a varied one."""

    def decides(pair):
        rows = halves.both[list(pair)].drop_duplicates()
        return rows[pair[0]].is_unique

    keys = [column for column in halves.varied if 3 <= halves.distinct[column] <= 60]
    pairs = [(key, c) for key in keys for c in halves.varied if c != key]
    key, column = pick(
        rng, pairs, lambda p: halves.distinct[p[1]] <= halves.distinct[p[0]] and decides(p)
    )
    values = _partly_shuffled(rng, halves.fresh[column], 0.15)
    what = f"{(values != halves.fresh[column])[values.notna()].sum()} rows disagree with {key}"
    return changed(halves, column, values, what)


@defect()
def broken_formula(halves, rng):
    """A number rises strictly with another, as its square or logarithm does."""
    other, column = pick(rng, halves.related(0.99999))
    values = _partly_shuffled(rng, halves.fresh[column], 0.05)
    return changed(halves, column, values, f"5% do not follow from {other}")


@defect()
def impossible_combination(halves, rng):
    """Two flags are never set together, though chance would do so in 50 rows of each half."""

    def exclusive(pair):
        first, second = (halves.both[column] == value for column, value in pair)
        return not (first & second).any() and first.mean() * second.sum() >= 100

    (other, _), (column, _) = pick(rng, permutations(halves.flags, 2), exclusive)
    return changed(halves, column, shuffled(rng, halves.fresh[column]), f"set along with {other}")
