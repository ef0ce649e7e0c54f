"""The arithmetic of three-way interactions: a screen of many triples, and a test of one.

A split cuts a column in two. Three splits cut the rows into eight octants. With all pairs held
fixed, rows can move in just one way: out of four octants, into the four that neighbour them.
"""

import itertools
import math

import numpy as np

from synthcheck.columns.column import Array

SIGNS = 1 - 2 * (np.indices((2, 2, 2)).sum(axis=0) % 2)
"""That one move: the octants that gain a row, and those that lose one."""
WEAKEST_LEAD = 3.0
"""A triple is followed up only from so many standard errors."""
MOST_ROUNDS = 40


def screen(real: Array, synthetic: Array, owners: Array, most: int) -> list[tuple[int, int, int]]:
    """Give the triples of splits whose third moments differ most between two samples.

    The samples have a line of booleans for each split. `owners`, in rising order, has the column
    of each split. Of the triples from the same three columns, only the best is given.
    """
    sides = [_standardised(side) for side in (real, synthetic)]
    n, m = real.shape[1], synthetic.shape[1]
    lines = np.hstack(sides)
    weights = np.r_[np.full(n, -1 / n), np.full(m, 1 / m)].astype(np.float32)
    squares = lines**2
    leads = []
    for middle, column in enumerate(owners):
        before, after = owners.searchsorted(column), owners.searchsorted(column, "right")
        weighted = lines[middle] * weights
        gaps = (lines[:before] * weighted) @ lines[after:].T
        variances = (squares[:before] * weighted**2) @ squares[after:].T
        scores = np.round(gaps**2 / (variances + 1e-12), 2).ravel()
        strong = np.flatnonzero(scores > WEAKEST_LEAD**2)
        for place in strong[np.argsort(-scores[strong], kind="stable")[:most]].tolist():
            first, last = divmod(place, gaps.shape[1])
            leads.append((-scores[place], (first, middle, int(after + last))))
    best: dict[tuple[int, ...], tuple[int, int, int]] = {}
    for _, splits in sorted(leads):
        best.setdefault(tuple(owners[list(splits)]), splits)
        if len(best) == most:
            break
    return list(best.values())


def triples_among(owners: Array) -> int:
    """Count the triples of splits that come from three different columns."""
    ones = twos = threes = 0
    for splits in np.bincount(owners).tolist():
        ones, twos, threes = ones + splits, twos + ones * splits, threes + twos * splits
    return threes


def _standardised(lines: Array) -> Array:
    shares = lines.mean(axis=1, keepdims=True)
    deviations = np.sqrt(shares * (1 - shares))
    return np.asarray((lines - shares) / np.where(deviations > 0, deviations, 1), np.float32)


def shift(octants: Array) -> float:
    """Give the rows that each synthetic octant must give or take for the interactions to agree.

    `octants` has the shape (sides, 2, 2, 2). The real side makes the opposite move. This is the
    maximum likelihood fit, which has one unknown, so bisection finds it.
    """
    gaining, losing = (octants[np.array([-SIGNS, SIGNS]) == sign].tolist() for sign in (1, -1))
    low, high = -float(min(losing)), float(min(gaining))
    for _ in range(40):
        middle = (low + high) / 2
        if math.prod(n - middle for n in gaining) > math.prod(n + middle for n in losing):
            low = middle
        else:
            high = middle
    return (low + high) / 2


def moved(octants: Array, rows: float) -> Array:
    """Take back a shift of so many rows."""
    return np.asarray(octants - rows * np.array([-SIGNS, SIGNS]))


def evidence(counts: Array, fitted: Array) -> float:
    """Give the log-likelihood ratio of counts against a fit with the same total."""
    seen = counts > 0
    return float(counts[seen] @ np.log(counts[seen] / np.maximum(fitted[seen], 1e-9)))


def fit_pairs(counts: Array) -> Array:
    """Fit a table in which each side keeps its pairs, and both share their three-way interaction.

    That is the log-linear model without the top term, by iterative proportional fitting.
    """
    fitted = np.ones(counts.shape)
    margins = [counts.sum(axis=way, keepdims=True) for way in range(counts.ndim)]
    for _, (way, margin) in itertools.product(range(MOST_ROUNDS), enumerate(margins)):
        fitted *= margin / np.maximum(fitted.sum(axis=way, keepdims=True), 1e-12)
    return fitted
