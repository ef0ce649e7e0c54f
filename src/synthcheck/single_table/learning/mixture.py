"""A Gaussian mixture with diagonal covariances, in which each step of EM is two matrix products."""

import math

import numpy as np

from synthcheck.columns.column import Array
from synthcheck.single_table.learning.estimators import estimator

# As in scikit-learn, which fits the other kinds of covariance.
MOST_STEPS, TOLERANCE, LEAST_VARIANCE = 100, 1e-3, 1e-6


class DiagonalMixture:
    """Fitted to some rows, starting from the clusters that k-means finds."""

    def __init__(self, rows: Array, components: int, seed: int) -> None:
        clusters = estimator("cluster.KMeans", n_clusters=components, n_init=1, random_state=seed)
        shares = 1.0 * (clusters.fit(rows).labels_ == np.arange(components)[:, None])
        powers = np.column_stack([np.ones(len(rows)), rows, rows**2])
        before = -math.inf
        self._maximise(shares @ powers)
        for _ in range(MOST_STEPS):
            shares = self._coefficients() @ powers.T
            fit = _normalise(shares)
            self._maximise(shares @ powers)
            if abs(fit - before) < TOLERANCE:
                break
            before = fit

    def _maximise(self, sums: Array) -> None:
        sizes = sums[:, :1] + 1e-15
        self._means, squares = np.hsplit(sums[:, 1:] / sizes, 2)
        self._variances = np.maximum(squares - self._means**2, 0) + LEAST_VARIANCE
        spread = np.log(2 * math.pi * self._variances).sum(axis=1) / 2
        self._peaks = np.log(sizes[:, 0] / sizes.sum()) - spread

    def _coefficients(self) -> Array:
        """Write each component's weighted log density as a polynomial in a row's numbers."""
        slopes = self._means / self._variances
        constants = self._peaks - (self._means * slopes).sum(axis=1) / 2
        return np.column_stack([constants, slopes, -0.5 / self._variances])

    def score(self, rows: Array) -> float:
        """Give the mean log density. It avoids the polynomial, whose terms may cancel."""
        lines = np.ascontiguousarray(rows.T)
        parts = zip(self._peaks, self._means, self._variances, strict=True)
        logs = [peak - (0.5 / v) @ (lines - m[:, None]) ** 2 for peak, m, v in parts]
        return _normalise(np.array(logs))

    def bic(self, rows: Array) -> float:
        """Give the Bayesian information criterion; lower is better."""
        parameters = 2 * self._means.size + len(self._peaks) - 1
        return parameters * math.log(len(rows)) - 2 * len(rows) * self.score(rows)


def _normalise(logs: Array) -> float:
    """Turn each column of log densities into shares, in place. Give the mean log of the totals."""
    highest = logs.max(axis=0)
    logs -= highest
    np.exp(np.maximum(logs, -200, out=logs), out=logs)  # Numbers near underflow are slow.
    totals = logs.sum(axis=0)
    logs /= totals
    return float(np.mean(highest + np.log(totals)))
