"""Segments: sets of rows that a sentence can name by one to three columns, counted on all rows."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from synthcheck.checks.quality.pairs.groupings import Groups, groups_of
from synthcheck.checks.redaction import may_show, sharing
from synthcheck.checks.utility.encoder import Categories
from synthcheck.checks.utility.samples import Feature
from synthcheck.columns.coding import code_type, count_codes, positions
from synthcheck.columns.column import Array, look_up, to_floats
from synthcheck.columns.table import Batch, per_batch
from synthcheck.summaries.base import Additive, gather
from synthcheck.summaries.counts.values import coded
from synthcheck.summaries.pairs.axes import Axis, Bins, Levels, groups, quantile_axes
from synthcheck.summaries.pairs.pair import QUANTILE_BINS, Axes
from synthcheck.wording import contrast, listed

MOST_LEVELS = 12
SEGMENTS_TRIED = 50


async def coarse_axes(feature: Feature, real_sample: pl.Series) -> Axes:
    """Cut a feature at its real quantiles, or into its commonest real categories and the rest."""
    real, synthetic = feature.fields[:2]
    if feature.continuous:
        return await quantile_axes(real, synthetic, QUANTILE_BINS)
    levels = Categories.fit(real_sample, MOST_LEVELS).levels
    return Levels(real, levels), Levels(synthetic, levels)


def lines_of(axis: Axis) -> Array:
    """Give the axis's group for each line of a table. Unlisted categories are a last line, -1."""
    return np.arange(axis.size) if isinstance(axis, Bins) else np.r_[: len(axis.values), -1]


def place_on(axis: Axis, values: pl.Series) -> Array:
    """Give the line of each value."""
    if isinstance(axis, Levels):
        return positions(values, axis.values) % (len(axis.values) + 1)
    numbers = to_floats(values.to_physical())
    return np.where(np.isnan(numbers), axis.size - 2, axis.edges.searchsorted(numbers, "right"))


@dataclass(frozen=True)
class CellCounts(Additive[Array]):
    """The rows in each combination of some coarse axes' lines. Exact, and of a fixed size."""

    axes: tuple[Axis, ...]

    def fill(self, batch: Batch) -> Array:
        shape = [len(lines_of(axis)) for axis in self.axes]
        first, *others = (_lines(batch, axis) for axis in self.axes)
        cells = first.astype(code_type(math.prod(shape) + 1))
        for lines, size in zip(others, shape[1:], strict=True):
            cells *= size
            cells += lines
        return count_codes(cells, math.prod(shape)).reshape(shape)


@per_batch
def _lines(batch: Batch, axis: Axis) -> Array:
    if isinstance(axis, Bins):
        return groups(batch, axis)
    values, codes = coded(batch, axis.field)
    return look_up(place_on(axis, values).astype(code_type(len(axis.values) + 1)), codes)


async def count_cells(axes: Sequence[Axes]) -> Array:
    """Count all rows, in an array whose first dimension is the side: real, then synthetic."""
    return np.array(await gather(map(CellCounts, zip(*axes, strict=True))))


def pooled(cells: Array, masks: Sequence[Array]) -> Array:
    """Add up the cells of each side over every combination of masks, one from each axis."""
    for each in masks:
        cells = np.tensordot(cells, each, (1, 1))
    return cells


@dataclass(frozen=True)
class Segment:
    """Some rows, in words, and their share of each side."""

    where: str
    real: float
    synthetic: float

    def __str__(self) -> str:
        return f"{self.where} in {contrast(self.synthetic, self.real)}."


@dataclass(frozen=True, eq=False)
class Segments:
    """Every segment of some columns. `rows` has the side, then one of the `groups` of each."""

    axes: list[Axis]
    groups: list[Groups]
    rows: Array
    totals: Array
    reveal: bool

    @classmethod
    async def of(cls, axes: Sequence[Axes], counts: Array, reveal: bool) -> Segments:
        """Find the groups of each axis that may be named, given the result of `count_cells`."""
        real = [axis for axis, _ in axes]
        named = await gather(
            groups_of(axis, lines_of(axis), _margin(counts[0], way), reveal)
            for way, axis in enumerate(real)
        )
        rows = pooled(counts, [each.masks for each in named])
        return cls(real, named, rows, counts.reshape(2, -1).sum(axis=1), reveal)

    @property
    def shares(self) -> Any:
        """Each segment's share of the real and of the synthetic rows."""
        return (self.rows.T / self.totals).T

    async def best(self, merit: Array) -> tuple[float, Segment] | None:
        """Give the segment of most merit, above 0, that does not single out a few real rows."""
        real = self.rows[0]
        merit = np.round(merit * ((real == 0) | may_show(real, self.reveal)), 9)
        owners = await sharing(*self.axes, reveal=self.reveal)
        for place in np.argsort(-merit, axis=None, kind="stable")[:SEGMENTS_TRIED]:
            cell = np.unravel_index(place, merit.shape)
            chosen = list(zip(self.groups, cell, strict=True))
            if merit[cell] > 0 and (
                not real[cell] or owners.enough(*(each.members[at] for each, at in chosen))
            ):
                where = listed(each.phrases[at] for each, at in chosen)
                return float(merit[cell]), Segment(where, *self.shares[:, *cell].tolist())
        return None


def _margin(cells: Array, way: int) -> Array:
    return np.asarray(cells.sum(axis=tuple(at for at in range(cells.ndim) if at != way)))
