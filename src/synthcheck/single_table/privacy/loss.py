"""How far a guess at some numbers is from the truth."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from synthcheck.columns.column import Array

STEPS = 256
"""The grid points for each bandwidth, which keep a smoothed percentile within 1e-6."""
MOST_POINTS = 1 << 21


class LossFunction:
    """A distance between two rows of numbers. Subclass it to pass your own `loss_function`."""

    def fit(self, data: Any, cols: Sequence[Any]) -> None:
        """Look at the columns `cols` of a pandas frame, before any row is measured."""

    def measure(self, pred: Any, real: Any) -> Any:
        """Give the distance between two tuples, each with a number for each column."""
        raise NotImplementedError


class InverseCDFDistance(LossFunction):
    """The sum over the columns of the gap in percentile, from 0 to 1, to the power `p`."""

    def __init__(self, p: float = 2) -> None:
        self.p = p
        self.cdfs: list[Callable[[Any], Array]] = []

    def fit(self, data: Any, cols: Sequence[Any]) -> None:
        self.cdfs = [_smooth_cdf(np.asarray(data[name], float)) for name in cols]

    def measure(self, pred: Any, real: Any) -> Any:
        columns = zip(self.cdfs, pred, real, strict=True)
        return sum(np.abs(cdf(guess) - cdf(truth)) ** self.p for cdf, guess, truth in columns)


class InverseCDFCutoff(InverseCDFDistance):
    """1 for two rows whose percentiles are within `cutoff` in the `p`-mean, and otherwise 0."""

    def __init__(self, p: float = 2, cutoff: float = 0.1) -> None:
        super().__init__(p)
        self.cutoff = cutoff

    def measure(self, pred: Any, real: Any) -> Any:
        return 1.0 * (super().measure(pred, real) < len(self.cdfs) * self.cutoff**self.p)


def fitted(loss: Any, rows: Array, names: Sequence[Any]) -> Any:
    """Fit a loss function to the columns of a matrix."""
    import pandas as pd

    loss.fit(pd.DataFrame(rows, columns=list(names)), list(names))
    return loss


def measured(loss: Any, first: Array, second: Array) -> Array:
    """Measure rows, which lie along the last axis. A user's function gets one pair at a time."""
    if type(loss) in (InverseCDFDistance, InverseCDFCutoff):
        return loss.measure(np.moveaxis(first, -1, 0), np.moveaxis(second, -1, 0))
    each = np.vectorize(
        lambda a, b: float(loss.measure(tuple(a), tuple(b))), signature="(n),(n)->()"
    )
    return each(first, second)


def _smooth_cdf(values: Array) -> Callable[[Any], Array]:
    """Give the CDF of a Gaussian kernel density with Scott's bandwidth, worked out on a grid."""
    from scipy.signal import fftconvolve
    from scipy.special import ndtr

    low, high = values.min(), values.max()
    if low == high:
        return lambda x: 1.0 * (np.asarray(x) >= low - 1e-9 * abs(low))
    width = values.std(ddof=1) * len(values) ** -0.2
    step = max(width / STEPS, (high - low) / MOST_POINTS)
    share, cell = np.modf((values - low) / step)
    cells = cell.astype(np.int64)
    weights = np.bincount(np.r_[cells, cells + 1], np.r_[1 - share, share]) / len(values)
    reach = int(6 * width / step) + 1
    rises = np.diff(ndtr(np.arange(-reach, reach + 1) * step / width), prepend=0)
    heights = fftconvolve(weights, rises).cumsum()
    grid = low + (np.arange(len(heights)) - reach) * step
    return lambda x: np.interp(x, grid, heights)
