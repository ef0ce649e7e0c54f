"""Linear and logistic regression, with standard errors that are robust and clustered."""

import numpy as np

from synthcheck.columns.column import Array

COLLINEAR = 0.01
"""A term is left out if the earlier ones explain all but this share of its variance."""
MOST_STEPS = 50


def independent_terms(x: Array, most: int) -> list[int]:
    """Choose up to `most` columns in order, leaving out those that add nothing to the earlier."""
    centred = x - x.mean(axis=0)
    rest = centred.T @ centred
    whole = rest.diagonal().copy()
    kept: list[int] = []
    for at in range(len(rest)):
        if len(kept) < most and rest[at, at] > max(COLLINEAR * whole[at], 1e-9):
            kept.append(at)
            rest -= np.outer(rest[at], rest[at]) / rest[at, at]
    return kept


def fit(x: Array, y: Array, units: Array, logistic: bool, ridge: float) -> tuple[Array, Array]:
    """Give the coefficients and their variances, without those of the intercept.

    The `ridge` keeps them finite where a term separates the classes or does not vary. A variance
    is the sandwich estimate with HC3's correction, or the classical one if that is larger.
    """
    x = np.column_stack([np.ones(len(x)), x])
    penalty = np.r_[ridge / 100, np.full(x.shape[1] - 1, ridge)]
    beta = np.zeros(x.shape[1])

    def loss(beta: Array) -> float:
        z = x @ beta
        misfit = np.logaddexp(0, z) - y * z if logistic else (y - z) ** 2 / 2
        return float(misfit.sum() + penalty @ beta**2 / 2)

    for _ in range(MOST_STEPS):
        mean = (1 + np.tanh(x @ beta / 2)) / 2 if logistic else x @ beta
        weighted = x * (mean * (1 - mean))[:, None] if logistic else x
        inverse = np.linalg.pinv(weighted.T @ x + np.diag(penalty), hermitian=True)
        step, before = inverse @ (x.T @ (y - mean) - penalty * beta), loss(beta)
        while np.abs(step).max() > 1e-7 and loss(beta + step) > before:
            step /= 2
        if np.abs(step).max() <= 1e-7:
            break
        beta += step
    pull = x @ inverse
    leverage = (pull * weighted).sum(axis=1).clip(0, 0.9)
    influence = pull * ((y - mean) / (1 - leverage))[:, None]
    robust = np.array([(np.bincount(units, each) ** 2).sum() for each in influence.T])
    classical = inverse.diagonal() * (1 if logistic else np.mean((y - mean) ** 2))
    return beta[1:], np.maximum(np.maximum(robust, classical), 1e-12)[1:]
