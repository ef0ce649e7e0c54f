"""What sampling noise alone does to a score. The method is described in docs/findings.md.

An `effect` is a design effect, from `clusters.py`: the number of rows that count as one.
"""

import math
from collections.abc import Sequence
from functools import cache
from statistics import NormalDist

import numpy as np

from synthcheck.checks.score import judged
from synthcheck.columns.column import Array
from synthcheck.results import Check
from synthcheck.summaries.counts.aligned import AlignedCounts
from synthcheck.summaries.rows.repeats import log_choose

SMALL_COUNT = 24
LARGEST_EXACT = 2000
MATERIAL_SHARE = 0.02
"""A difference matters if it moves this share of all rows."""
HALVED = 0.6
"""It also matters if a group, however small, is about halved or doubled."""
Z95 = 1.96
"""A 95% interval reaches this many standard errors to each side."""


@cache
def _log_factorials() -> Array:
    return np.r_[0.0, np.log(np.arange(1, LARGEST_EXACT + 2)).cumsum()]


def _poisson(means: Array, outcomes: int) -> Array:
    k = np.arange(outcomes)
    return np.asarray(np.exp(np.log(means)[:, None] * k - means[:, None] - _log_factorials()[k]))


def _poisson_deviation(means: Array) -> Array:
    """Give the mean distance of a Poisson count from its mean."""
    small = np.clip(means, 1e-300, 100)
    k = small.astype(np.int64)
    exact = 2 * np.exp((k + 1) * np.log(small) - small - _log_factorials()[k])
    return np.where(means < 100, exact, np.sqrt(2 / np.pi * means))


def _difference(means: Array, ratio: float) -> Array:
    """Approximate E|X - ratio Y| for Poisson counts whose scaled means agree and are not tiny."""
    return np.asarray(
        np.hypot(_poisson_deviation(means), ratio * _poisson_deviation(means / ratio))
    )


@cache
def _small_count_weights(ratio: float) -> Array:
    """Fit w so that the mean of w(X) is E|X - ratio Y|, whatever the rate behind X.

    Taking an observed count for the rate is far off in sparse tables, where most cells are seen
    once or never. These weights also stand in for the cells that were not seen.
    """
    means, outcomes = np.geomspace(0.01, 40, 120), np.arange(160)
    chances = _poisson(means, len(outcomes))
    distances = np.abs(outcomes[:, None] - ratio * outcomes)
    exact = ((chances @ distances) * _poisson(means / ratio, len(outcomes))).sum(axis=1)
    target = np.where(means / ratio < 100, exact, _difference(means, ratio))
    weights = np.r_[0.0, _difference(outcomes[1:] * 1.0, ratio)]
    design = chances[:, 1 : SMALL_COUNT + 1] / means[:, None]
    residual = (target - chances @ weights) / means
    ridge = 0.003 * np.eye(SMALL_COUNT)
    weights[1 : SMALL_COUNT + 1] += np.linalg.solve(design.T @ design + ridge, design.T @ residual)
    return weights[: SMALL_COUNT + 1]


def _by_count(counts: Array, weight: Array) -> tuple[Array, Array]:
    """Pool the cells that share a count, where there are enough for that to pay."""
    if len(counts) < 256:
        return counts, weight
    cells = np.bincount(np.minimum(counts, LARGEST_EXACT), weight if weight.max() > 1 else None)[
        :LARGEST_EXACT
    ]
    large = counts >= LARGEST_EXACT
    return np.r_[cells.nonzero()[0], counts[large]], np.r_[cells[cells > 0], weight[large]]


def _in_units(counts: Array, effect: float) -> tuple[Array, Array | float]:
    """Give each count as whole, independent units of about `effect` rows, and their rows."""
    if effect == 1:
        return counts, 1.0
    units = np.maximum(np.rint(counts / effect), counts > 0).astype(np.int64)
    return units, counts / np.maximum(units, 1)


def fresh_values(values: int, n: int, m: int) -> float:
    """Give how many of m fresh rows would have a value, if so many of n real rows do.

    Expected scores take this size, so that a generator cannot move them by leaving cells empty.
    """
    return max(values * m / n, 1.0)


def chance_empty(values: int, n: int, m: int, effect: float = 1) -> float:
    """Give the chance that none of m fresh rows has a value, if so many of n real rows do."""
    return chance_all_synthetic(values / effect, m / effect, n / effect)


def chance_constant(things: dict[int, int], n: float, m: float, unit: float = 1) -> float:
    """Give the chance that m fresh rows are all one of the `things` that n real rows hold.

    That is the chance that all other rows fall on the real side, if the rows are dealt anew in
    clusters of `unit`. `things` says how many things have each number of rows.
    """
    fresh = m / unit
    ways = log_choose(n / unit + fresh, fresh)
    return sum(
        count * math.exp(log_choose(rows / unit + fresh, fresh) - ways)
        for rows, count in things.items()
    )


def expected_overlap(aligned: AlignedCounts, size: float | None = None, effect: float = 1) -> float:
    """Estimate the overlap with fresh real data of a size, by default the synthetic one."""
    n, m = aligned.real_rows, size or aligned.synthetic_rows
    counts, cells = _by_count(aligned.real, aligned.weight)
    return float(np.clip(1 - _expected_gaps(counts, n, m, effect) @ cells / (2 * n), 0, 1))


def expected_overlaps(counts: Array, n: int, m: int, effects: Sequence[float]) -> Array:
    """Do `expected_overlap` for each row of real counts. Give no `effects` if all are 1."""
    if effects:
        gaps = np.array([_expected_gaps(c, n, m, e) for c, e in zip(counts, effects, strict=True)])
    elif n < counts.size:
        gaps = _expected_gaps(np.arange(n + 1), n, m, 1)[counts]
    else:
        gaps = _expected_gaps(counts, n, m, 1)
    return np.asarray(np.clip(1 - gaps.sum(axis=1) / (2 * n), 0, 1))


def _expected_gaps(counts: Array, n: int, m: float, effect: float) -> Array:
    """Give each real count's mean distance from a fresh one that is scaled to n rows."""
    ratio = float(f"{n / m:.2g}")
    units, rows = _in_units(counts, effect)
    small = _small_count_weights(ratio)[np.minimum(units, SMALL_COUNT)]
    gaps = rows * np.where(units <= SMALL_COUNT, small, _difference(units * 1.0, n / m))
    return np.asarray(gaps * np.sqrt(1 - counts / n))


def shuffled_distance(aligned: AlignedCounts, effect: float = 1) -> float:
    """Give the mean total variation distance if the pooled rows were dealt to the sides anew."""
    n, m = aligned.real_rows, aligned.synthetic_rows
    totals, cells = _by_count(aligned.real + aligned.synthetic, aligned.weight)
    share, logs = min(n, m) / (n + m), _log_factorials()
    units, rows = _in_units(totals, effect)
    t = np.clip(units, 1, LARGEST_EXACT)
    k = (t * share).astype(np.int64) + 1
    ways = logs[t] - logs[k] - logs[t - k]
    exact = 2 * k * np.exp(ways + k * math.log(share) + (t - k + 1) * math.log1p(-share))
    large = _poisson_deviation(units * share) * math.sqrt(1 - share)
    deviations = (
        rows * np.where(units <= LARGEST_EXACT, exact, large) * np.sqrt(1 - totals / (n + m))
    )
    return float(deviations @ cells) * (1 / n + 1 / m) / 2


def dkw_margin(n: float, m: float, alpha: float, effect: float = 1) -> float:
    """Give the margin by which chance alone lifts a two-sample distance, at the level alpha."""
    return math.sqrt(-math.log(alpha) * (1 / n + 1 / m) / 2 * effect)


def normal_margin(variance: float, alpha: float) -> float:
    """Give half of the width of a normal interval that misses with the chance alpha."""
    return -NormalDist().inv_cdf(alpha / 2) * math.sqrt(variance)


def log_likelihood_ratio(real: Array, synthetic: Array, n: int, m: int) -> Array:
    """Compare two proportions. By Chernoff's bound, the p-value is at most exp(-result)."""
    cells = np.array([real, synthetic, n - real, m - synthetic], float)
    pooled = (cells[0] + cells[1]) / (n + m)
    expected = np.array([n * pooled, m * pooled, n * (1 - pooled), m * (1 - pooled)])
    ratios = np.divide(cells, expected, out=np.ones_like(cells), where=cells > 0)
    return np.asarray((cells * np.log(ratios)).sum(axis=0))


def rates_differ(
    real: int, n: int, synthetic: int, m: int, alpha: float, effect: float = 1
) -> bool:
    """Tell whether two shares of rows differ beyond chance."""
    return bool(
        log_likelihood_ratio(np.array(real), np.array(synthetic), n, m)
        > effect * math.log(2 / alpha)
    )


def is_as_common_in_real(real: int, n: int, synthetic: int, m: int) -> bool:
    """Tell whether the real data has a defect at about the synthetic rate, or a higher one."""
    if not real:
        return False
    return synthetic / m <= 1.25 * real / n or (
        synthetic / m <= 5 * real / n and not rates_differ(real, n, synthetic, m, 0.01)
    )


@cache
def _bridges() -> Array:
    steps = np.random.default_rng(0).standard_normal((512, 384)) / math.sqrt(512)
    steps -= steps.mean(axis=0)
    return np.abs(np.r_[np.zeros((1, 384)), steps.cumsum(axis=0)]).astype(np.float32)


def expected_ks(through: Array, below: Array, n: float, m: float) -> float:
    """Give the mean KS statistic of two samples, given the real shares up to and below some values.

    It is the mean maximum of a Brownian bridge, without the stretches that tied values jump over.
    """
    bridges = _bridges()
    starts, ends = np.rint(np.array([below, through]) * (len(bridges) - 1)).astype(np.int64)
    passed = np.ones(len(bridges), bool)
    for start, end in zip(
        starts[ends > starts + 1].tolist(), ends[ends > starts + 1].tolist(), strict=True
    ):
        passed[start + 1 : end] = False
    return min(1.0, float(bridges[passed].max(axis=0).mean()) * math.sqrt(1 / n + 1 / m))


def chance_all_synthetic(rows: float, n: float, m: float) -> float:
    """Give the chance that some rows all fall among m synthetic rows, and none among n real ones.

    It holds for whatever sets those rows apart, if both sides come from one population.
    """
    ways = (math.lgamma(among + 1) - math.lgamma(among - rows + 1) for among in (m, n + m))
    return math.exp(next(ways) - next(ways))


def matters(real: Array, synthetic: Array) -> Array:
    """Mark the shares of rows that differ enough to matter."""
    larger, smaller = np.maximum(real, synthetic), np.minimum(real, synthetic)
    return np.asarray((larger - smaller >= MATERIAL_SHARE) | (smaller < HALVED * larger))


def changed_groups(
    real: Array,
    synthetic: Array,
    n: int,
    m: int,
    alpha: float,
    weight: Array | None = None,
    effect: Array | float = 1,
) -> Array:
    """Give the evidence that each group's share has changed, or 0 if that is within chance.

    The groups share the level `alpha`. As in Tarone's method, those too small to reach it take no
    part of it. A `weight` says how many groups an entry stands for.
    """
    testable = (real + synthetic) * math.log((n + m) / min(n, m)) > -math.log(alpha) * effect
    tests = np.count_nonzero(testable) if weight is None else int(weight @ testable)
    evidence = np.zeros(len(real))
    evidence[testable] = log_likelihood_ratio(real[testable], synthetic[testable], n, m)
    evidence /= effect
    return evidence * (evidence > math.log(2 * max(tests, 1) / alpha))


def no_difference(expected: float | None, beyond_chance: bool = False) -> Check:
    """Describe a difference that is no finding."""
    if beyond_chance:
        return judged(
            "pass", "It differs from the real data, too little to matter.", expected=expected
        )
    return judged("pass", "Any difference is within what chance gives.", expected=expected)
