"""Logistic regression by Newton's method, which suits many rows and few columns."""

import numpy as np

from synthcheck.columns.column import Array

MOST_STEPS = 100
BLOCK = 2048


def logistic_weights(rows: Array, labels: Array) -> Array:
    """Give each column's weight, and last the intercept, under scikit-learn's default penalty."""
    penalised = np.r_[np.ones(rows.shape[1]), 0]
    weights, odds = np.zeros(len(penalised)), np.zeros(len(rows))

    def loss(weights: Array, odds: Array) -> float:
        return float(np.logaddexp(0, odds).sum() - odds @ labels + weights**2 @ penalised / 2)

    for _ in range(MOST_STEPS):
        chances = (1 + np.tanh(odds / 2)) / 2
        errors = chances - labels
        slope = np.r_[errors @ rows, errors.sum()] + penalised * weights
        curvature = _curvature(rows, chances * (1 - chances)) + np.diag(penalised + 1e-9)
        step = np.linalg.solve(curvature, slope)
        change, before = rows @ step[:-1] + step[-1], loss(weights, odds)
        length = 1.0
        while length > 1e-6 and loss(weights - length * step, odds - length * change) > before:
            length /= 2
        weights, odds = weights - length * step, odds - length * change
        if length * (slope @ step) < 1e-5 * len(rows):
            break
    return weights


def _curvature(rows: Array, variances: Array) -> Array:
    """Sum each row's outer product, times its variance. Single precision only slows the steps."""
    width = rows.shape[1] + 1
    total, block = np.zeros((width, width)), np.empty((BLOCK, width), np.float32)
    for start in range(0, len(rows), BLOCK):
        roots = np.sqrt(variances[start : start + BLOCK])
        part = block[: len(roots)]
        np.multiply(rows[start : start + BLOCK], roots[:, None], out=part[:, :-1])
        part[:, -1] = roots
        total += part.T @ part
    return total * (1 + 1e-6 * np.eye(width))  # So that rounding cannot make it singular.
