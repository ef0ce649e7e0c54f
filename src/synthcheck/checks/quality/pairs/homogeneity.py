"""Tests of whether two columns are associated alike on both sides, for many pairs at once.

A change in one column's own distribution moves every table that it is part of. So a log-linear
model without the three-way term is fitted first: each side keeps its margins, and both share their
odds ratios. What that model leaves unexplained is what the two columns do together.

Arrays have the shape (pairs, rows, columns), or that with the two sides in front.
"""

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from synthcheck.checks.significance import HALVED
from synthcheck.columns.column import Array

MISPLACED = 0.03
"""A difference matters if it puts this share of all rows in other combinations."""
MISPLACED_IN_GROUP = 0.15
CORRELATION_CHANGE = 0.1
FEWEST_EXPECTED = 3
MOST_ROUNDS = 40
CELLS_AT_ONCE = 200_000
SIZES = (2, 4, 8, 12, 20, 32, 50)
"""Tables are padded to these sizes, so that many have one shape."""


@dataclass(frozen=True, eq=False)
class PairDifference:
    """What the tests found in one pair.

    Attributes:
        misplaced: The share of rows in other combinations, less what chance would move.
        residuals, variances: Each cell's synthetic rows beyond the model's, and the variance.
        correlations: Each side's correlation of the groups' ranks.
    """

    beyond_chance: bool
    matters: bool
    misplaced: float
    residuals: Array
    variances: Array
    correlations: tuple[float, float]


def compare_tables(
    tables: Sequence[Array], alpha: float, effects: Sequence[Array] = ()
) -> list[PairDifference]:
    """Test pairs of real and synthetic counts, each at the level `alpha`.

    `effects` gives, for each table, the design effect of each cell.
    """
    by_shape = defaultdict(list)
    for place, table in enumerate(tables):
        by_shape[tuple(SIZES[bisect_left(SIZES, size)] for size in table.shape[1:])].append(place)
    found: dict[int, PairDifference] = {}
    for (height, width), places in by_shape.items():
        step = CELLS_AT_ONCE // (height * width)
        for some in (places[start : start + step] for start in range(0, len(places), step)):
            stack = np.zeros((2, len(some), height, width))
            cells = np.ones(stack.shape[1:] if effects else 1)
            for number, place in enumerate(some):
                _, down, across = tables[place].shape
                stack[:, number, :down, :across] = tables[place]
                if effects:
                    cells[number, :down, :across] = effects[place]
            found.update(zip(some, _compare(stack, alpha / 3, cells), strict=True))
    return [found[place] for place in range(len(tables))]


def compare_stack(counts: Array, alpha: float) -> Iterator[PairDifference]:
    """Do `compare_tables` for tables of one shape, of independent rows."""
    return _compare(counts, alpha / 3, np.ones(1))


def _ratio(top: Array, bottom: Array, otherwise: float = 0.0) -> Array:
    out = np.full(np.broadcast_shapes(top.shape, bottom.shape), otherwise, float)
    return np.divide(top, bottom, out=out, where=bottom > 0)


def _total(cells: Array) -> Array:
    return cells.sum(axis=(-2, -1))


def _fit(counts: Array) -> Array:
    """Give the model's counts, by iterative proportional fitting."""
    pooled, margins = counts.sum(axis=0), [counts.sum(axis=a, keepdims=True) for a in (2, 3)]
    fitted = np.array([pooled, pooled])
    active = np.arange(len(pooled))
    for _ in range(MOST_ROUNDS):
        part = fitted[:, active]
        for axis, margin in zip((2, 3), margins, strict=True):
            part *= _ratio(margin[:, active], part.sum(axis=axis, keepdims=True))
        sums = part.sum(axis=0)
        fitted[:, active] = part * _ratio(pooled[active], sums)
        active = active[(np.square(sums - pooled[active]) > 0.002 * sums).any(axis=(1, 2))]
        if not len(active):
            break
    return fitted


def _compare(counts: Array, alpha: float, effects: Array) -> Iterator[PairDifference]:
    """Test each cell, the table as a whole, and the trend, each at the level `alpha`."""
    for axis in (2, 3):  # A group that one side lacks is the fault of one column.
        counts = counts * counts.sum(axis=axis, keepdims=True).all(axis=0)
    fitted, pooled = _fit(counts), counts.sum(axis=0)
    residuals, variances = counts[1] - fitted[1], _ratio(fitted[0] * fitted[1], pooled)
    deviance = (counts * np.log(_ratio(counts, fitted * (counts > 0), 1))).sum(axis=0) / effects
    # Fitting a margin takes up a part of each cell's variance. This is the most that is left.
    free = 1 - np.maximum(*(_ratio(variances, variances.sum(a, keepdims=True)) for a in (1, 2)))
    kept = np.maximum(free, 0.25)

    smallest = fitted.min(axis=0)
    testable = (
        pooled * -np.log(_ratio(smallest, pooled * (smallest > 0), 1)) > -math.log(alpha) * kept
    )
    bar = np.log(np.maximum(_total(testable), 1) / alpha)
    odd = deviance / kept > bar[:, None, None]
    odds = counts[1] * fitted[0], counts[0] * fitted[1]
    halved = np.minimum(*odds) < HALVED**kept * np.maximum(*odds)

    large = smallest >= FEWEST_EXPECTED
    freedom = np.maximum(_total(free * large), 1)
    normal = -NormalDist().inv_cdf(alpha)
    spread = 2 / (9 * freedom)  # Wilson and Hilferty's approximation of the chi-squared quantile.
    overall = 2 * _total(deviance * large) > freedom * (1 - spread + normal * np.sqrt(spread)) ** 3
    beyond_noise = np.abs(residuals) - np.sqrt(2 / np.pi * variances * free)
    misplaced, *in_groups = (
        beyond_noise.sum(axis=axes)
        / 2
        * _ratio(np.ones(1), counts.sum(axis=tuple(a + 1 for a in axes))).sum(axis=0)
        for axes in ((1, 2), (1,), (2,))
    )
    in_group = np.zeros(len(pooled), bool)
    for axis, shares in zip((1, 2), in_groups, strict=True):
        clear = 2 * (deviance * large).sum(axis=axis) > (free * large).sum(axis=axis) + normal**2
        in_group |= (clear & (shares >= MISPLACED_IN_GROUP)).any(axis=1)

    scores = rank_products(pooled)
    trend = (
        np.abs(_total(residuals * scores))
        > (normal + 0.2) * np.sqrt(_total(variances * scores**2)) + 1e-6
    )
    correlations = _ratio(_total(counts * rank_products(counts)), _total(counts))
    beyond_chance = odd.any(axis=(1, 2)) | overall | trend
    material = (
        (odd & halved).any(axis=(1, 2))
        | (beyond_chance & (misplaced >= MISPLACED))
        | (overall & in_group)
    )
    material |= trend & (np.abs(correlations[0] - correlations[1]) >= CORRELATION_CHANGE)
    figures = beyond_chance.tolist(), material.tolist(), np.maximum(misplaced, 0).tolist()
    by_pair = zip(*correlations.tolist(), strict=True)
    return map(PairDifference, *figures, residuals, variances, by_pair, strict=True)


def rank_products(counts: Array) -> Array:
    """Give, for each cell, the product of its row's and its column's standardised mid-ranks."""
    scores = []
    for axis in (-1, -2):
        margin = counts.sum(axis=axis)
        shares = _ratio(margin, margin.sum(axis=-1, keepdims=True))
        ranks = shares.cumsum(axis=-1) - shares / 2 - 0.5
        variance = (shares * ranks**2).sum(axis=-1, keepdims=True)
        scores.append(_ratio(ranks, np.sqrt(variance) * (variance > 1e-12)))
    return scores[0][..., None] * scores[1][..., None, :]
