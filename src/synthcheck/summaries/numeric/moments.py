"""Means, spreads and correlations of finite values. Exact up to rounding; of constant size."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np

from synthcheck.columns.column import Array
from synthcheck.columns.table import Batch, Field, Fields
from synthcheck.summaries.base import Additive, Filled, Priority, Summary, Work
from synthcheck.summaries.blas import one_blas_thread
from synthcheck.summaries.numeric.extent import by_row, numbers

BLOCK_CELLS = 1 << 17
CELLS_THAT_WAKE_BLAS = 10_000
CONSTANT_BELOW = 1e-13
"""A spread that is this share of the sum of squares is rounding error."""


@dataclass(frozen=True)
class Spread:
    """A count, a mean, and the sum of squared distances from that mean."""

    count: int
    mean: float
    squares: float

    @property
    def deviation(self) -> float:
        """The sample standard deviation."""
        return math.sqrt(self.squares / (self.count - 1)) if self.count > 1 else math.nan

    def __add__(self, other: Spread) -> Spread:
        if not self.count or not other.count:
            return self if self.count else other
        count, step = self.count + other.count, other.mean - self.mean
        between = step * step * self.count * other.count / count
        mean = self.mean + step * other.count / count
        return Spread(count, mean, self.squares + other.squares + between)


@dataclass(frozen=True)
class Moments(Additive[Spread]):
    """The mean and spread of a column."""

    field: Field

    def fill(self, batch: Batch) -> Spread:
        values, total = numbers(batch, self.field), Spread(0, math.nan, 0.0)
        with np.errstate(invalid="ignore", over="ignore"):
            for start in range(0, len(values), BLOCK_CELLS):
                block = values[start : start + BLOCK_CELLS]
                mean = float(block.mean())
                total += Spread(len(block), mean, float(np.square(block - mean).sum()))
        return total


@dataclass(frozen=True)
class JointSpread:
    """The spreads of two columns, and their sum of products, over the rows that have both."""

    first: Spread
    second: Spread
    products: float

    @property
    def correlation(self) -> float:
        """Pearson's coefficient; NaN if a column is constant."""
        scale = math.sqrt(self.first.squares) * math.sqrt(self.second.squares)
        return max(-1.0, min(1.0, self.products / scale)) if 0 < scale < math.inf else math.nan


@dataclass(frozen=True)
class CoMoments(Summary[JointSpread]):
    """The covariance terms of two columns. All pairs of a table share one matrix product."""

    first: Field
    second: Field
    priority = Priority.LATE

    def merge(self, first: JointSpread, second: JointSpread) -> JointSpread:
        n, m = first.first.count, second.first.count
        if not n or not m:
            return first if n else second
        steps = (second.first.mean - first.first.mean) * (second.second.mean - first.second.mean)
        products = first.products + second.products + steps * n * m / (n + m)
        return JointSpread(first.first + second.first, first.second + second.second, products)

    @classmethod
    def divide(cls, requests: Sequence[Self], batch: Batch) -> Iterable[Work]:
        by_table = defaultdict(list)
        for request in requests:
            by_table[request.first.table].append(request)
        return (partial(_fill_table, alike, batch) for alike in by_table.values())


def _fill_table(requests: Sequence[CoMoments], batch: Batch) -> Filled:
    fields = dict.fromkeys(field for r in requests for field in (r.first, r.second))
    index = {field: position for position, field in enumerate(fields)}
    matrix = CoMomentMatrix(tuple(fields)).fill(batch)
    origins, (counts, sums, squares, products) = matrix.origins, matrix.totals.tolist()

    def spread(a: int, b: int) -> Spread:
        count = round(counts[a][b])
        offset = sums[a][b] / max(count, 1)
        centred = squares[a][b] - offset * sums[a][b]
        constant = centred <= CONSTANT_BELOW * squares[a][b]
        return Spread(count, float(origins[a]) + offset, 0.0 if constant else centred)

    def joint(a: int, b: int) -> JointSpread:
        centred = products[a][b] - sums[a][b] * sums[b][a] / max(counts[a][b], 1)
        return JointSpread(spread(a, b), spread(b, a), centred)

    return [(r, joint(index[r.first], index[r.second])) for r in requests]


@dataclass(frozen=True)
class CrossProducts:
    """The `totals` that `_products` gives for some columns, around their `origins`."""

    origins: Array
    totals: Array

    def around(self, origins: Array) -> Array:
        """Give the totals around other origins."""
        counts, sums, squares, products = self.totals
        step = (self.origins - origins)[:, None]
        moved = sums + step * counts
        products = products + step * sums.T + step.T * moved
        return np.array([counts, moved, squares + step * (sums + moved), products])

    def correlations(self) -> Array:
        """Give Pearson's coefficient of every pair; NaN where a column is constant."""
        counts, sums, squares, products = self.totals
        with np.errstate(all="ignore"):
            centred = squares - sums / counts * sums
            spreads = np.sqrt(np.where(centred > CONSTANT_BELOW * squares, centred, np.nan))
            scales = spreads * spreads.T
            ratios = (products - sums * sums.T / counts) / scales
        return np.where(np.isfinite(scales), ratios.clip(-1, 1), np.nan)


@dataclass(frozen=True)
class CoMomentMatrix(Summary[CrossProducts]):
    """The covariance terms of all pairs of some columns, for a table too wide for `CoMoments`."""

    fields: Fields
    priority = Priority.LATE
    bulky = True

    def fill(self, batch: Batch) -> CrossProducts:
        columns = [by_row(batch, field) for field in self.fields]
        origins = np.array([_typical(column) for column in columns])
        return CrossProducts(origins, _products(columns, origins))

    def merge(self, first: CrossProducts, second: CrossProducts) -> CrossProducts:
        origins = np.where(first.totals[0].diagonal() > 0, first.origins, second.origins)
        with np.errstate(invalid="ignore", over="ignore"):
            return CrossProducts(origins, first.around(origins) + second.around(origins))


def _typical(column: Array) -> float:
    """Pick a central value. Sums are taken around it, so that they do not cancel."""
    for cells in (column[:: len(column) // 64 + 1], column):
        finite = np.sort(cells[np.isfinite(cells)])
        if len(finite):
            return float(finite[len(finite) // 2])
    return 0.0


def _products(columns: list[Array], origins: Array) -> Array:
    """Give, for columns a and b over the rows with both: the count, sum a, sum a*a and sum a*b."""
    width, rows = len(columns), len(columns[0])
    totals = np.zeros((4, width, width))
    step = max(BLOCK_CELLS // width, 2048)
    room = np.empty((2 * width + 1, min(step, rows)))
    room[width] = 1
    threads = one_blas_thread() if rows * width > CELLS_THAT_WAKE_BLAS else nullcontext()
    with threads, np.errstate(invalid="ignore", over="ignore"):
        for start in range(0, rows, step):
            block = room[:, : rows - start]
            for line, column, origin in zip(block, columns, origins, strict=False):
                np.subtract(column[start : start + step], origin, out=line)
            totals += _block_products(block, width)
    return totals


def _block_products(block: Array, width: int) -> list[Array]:
    """Do `_products` for a block. Below its values are a line of ones and room for null masks."""
    values, mask_of = block[:width], np.full(width, width)
    with_nulls = np.flatnonzero(~np.isfinite(values.dot(block[width])))
    mask_of[with_nulls] += 1 + np.arange(len(with_nulls))
    for place in with_nulls.tolist():
        block[mask_of[place]] = present = np.isfinite(values[place])
        values[place, np.flatnonzero(~present)] = 0
    used = block[: width + 1 + len(with_nulls)]
    inner = used.dot(used.T)  # With so small a result, `@` would block the other threads.
    squares = (
        np.square(values).dot(used[width:].T) if len(with_nulls) else inner.diagonal()[:width, None]
    )
    counts = inner[np.ix_(mask_of, mask_of)]
    return [counts, inner[:width, mask_of], squares[:, mask_of - width], inner[:width, :width]]
