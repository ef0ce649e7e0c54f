"""How likely the synthetic numbers are under a Gaussian mixture fitted to the real ones."""

import math
from collections.abc import Iterator
from itertools import islice, product
from statistics import fmean
from typing import Any

import numpy as np

from synthcheck.arguments import check_count
from synthcheck.checks.score import Score, require_values
from synthcheck.columns.column import Array
from synthcheck.dataset.database import MatchedTable
from synthcheck.errors import IncomputableMetricError, InputError
from synthcheck.single_table.base import SingleTableMetric, require_same_columns, unjudged
from synthcheck.single_table.learning.estimators import estimator
from synthcheck.single_table.learning.matrices import in_own_units
from synthcheck.single_table.learning.mixture import DiagonalMixture
from synthcheck.single_table.learning.rows import rows_of, usable_columns
from synthcheck.wording import listed, quote

COVARIANCES = ("diag", "full", "spherical", "tied")
LARGEST = 1e100
"""Numbers are clipped to this, so that their squares do not overflow."""
Shape = tuple[int, str]


class GMLogLikelihood(SingleTableMetric):
    """The mean log density of the synthetic rows under a mixture of the real numerical columns.

    Higher is likelier; the scale depends on the columns' units. `n_components` is a number or a
    range, and `covariance_type` one or several of scikit-learn's; the lowest BIC chooses among
    them. The score is the mean of `iterations` fits, each with up to `retries` tries. A missing
    number counts as its side's mean.

    >>> import polars as pl
    >>> real = pl.DataFrame({"n": [-1, 1]})
    >>> round(GMLogLikelihood.compute(real, real, n_components=1), 3)
    -1.419
    """

    name = "GaussianMixture Log Likelihood"
    min_value = -math.inf
    max_value = math.inf

    @classmethod
    async def measure(
        cls,
        table: MatchedTable,
        n_components: Any = (1, 30),
        covariance_type: Any = "diag",
        iterations: int = 3,
        retries: int = 3,
    ) -> Score:
        shapes = _shapes(n_components, covariance_type)
        check_count(iterations, "iterations")
        check_count(retries, "retries")
        require_same_columns(table)
        columns = [c for c in usable_columns(table) if c.spec.sdtype == "numerical"]
        if not columns:
            raise IncomputableMetricError(f"No numerical columns suit {cls.__name__}.")
        sides = await rows_of(columns)
        fewest = [int((~np.isnan(in_own_units(side))).sum(axis=0).min()) for side in sides]
        require_values(fewest[0], fewest[1])
        real, synthetic = (in_own_units(side, side).clip(-LARGEST, LARGEST) for side in sides)
        if shapes[1:]:
            tried = [(fit.bic(real), s) for s in shapes for fit in _fits(real, s, range(1))]
            shapes = [shape for _, shape in sorted(tried)]
        seeds = range(1, iterations * retries + 1)
        fits = list(islice(_fits(real, shapes[0], seeds), iterations)) if shapes else []
        if not fits:
            raise IncomputableMetricError(
                "No such mixture fits the real rows. Try fewer components."
            )
        mean = fmean(fit.score(synthetic) for fit in fits)
        return unjudged(mean, f"The synthetic rows have a mean log density of {mean:.4g}.")


def _shapes(components: Any, covariances: Any) -> list[Shape]:
    ends = list(components) if isinstance(components, list | tuple) else [components] * 2
    for end in ends:
        check_count(end, "n_components")
    if len(ends) != 2 or ends[0] > ends[1]:
        raise InputError("n_components must be a number, or the lowest and the highest to try.")
    kinds = list(covariances) if isinstance(covariances, list | tuple) else [covariances]
    if not kinds or any(kind not in COVARIANCES for kind in kinds):
        raise InputError(f"covariance_type must be among {listed(map(quote, COVARIANCES), 4)}.")
    return list(product(range(ends[0], ends[1] + 1), kinds))


def _fits(rows: Array, shape: Shape, seeds: range) -> Iterator[Any]:
    """Fit a mixture with each seed, and skip those that fail."""
    for seed in seeds:
        settings = {"n_components": shape[0], "covariance_type": shape[1], "random_state": seed}
        try:
            if shape[1] == "diag":
                yield DiagonalMixture(rows, shape[0], seed)
            else:
                yield estimator("mixture.GaussianMixture", **settings).fit(rows)
        except ValueError:  # There are too few rows, or a component has collapsed.
            continue
