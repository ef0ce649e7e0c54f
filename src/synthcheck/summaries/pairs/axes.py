"""The axes of contingency tables: ways to put rows into numbered groups. Equal by value."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from synthcheck.columns.coding import FEW, code_type, pick, positions
from synthcheck.columns.column import BLOCK, Array, look_up
from synthcheck.columns.table import Batch, Field, per_batch
from synthcheck.summaries.base import both, shared
from synthcheck.summaries.counts.aligned import materialised_counts
from synthcheck.summaries.counts.nulls import CountNulls
from synthcheck.summaries.counts.values import coded
from synthcheck.summaries.numeric.extent import Extent, Range, by_row
from synthcheck.summaries.numeric.order import order_statistics


@dataclass(frozen=True, eq=False)
class Levels:
    """One group for each value. `values` must hold every value of the column.

    Where they include values that only the synthetic side has, the real axis has `own`: the same
    axis without those. It does not depend on the candidate, so the real rows are counted on it.
    """

    field: Field
    values: pl.Series
    own: Levels | None = None

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Levels)
            and self.field is other.field
            and self.values.equals(other.values, check_dtypes=True)
        )

    def __hash__(self) -> int:
        return id(self.field) + self.size

    @cached_property
    def own_groups(self) -> Array:
        """For each group of `own`, its number on this axis."""
        return positions((self.own or self).values, self.values)

    @cached_property
    def size(self) -> int:
        """The number of groups."""
        return max(len(self.values), 1)

    def assign(self, batch: Batch) -> Array:
        """Give each row's group."""
        column = batch.column(self.field)
        if column.codes is None and len(column) <= FEW:
            return positions(column.values, self.values)
        dictionary, codes = coded(batch, self.field)
        return look_up(positions(dictionary, self.values).astype(code_type(self.size)), codes)


@dataclass(frozen=True, eq=False)
class Bins:
    """Left-closed intervals, the outer two unbounded, then a group each for missing and invalid."""

    field: Field
    edges: Array
    missing_as: float | None = None
    own = None
    """The edges come from the real column alone, so bins need no second axis as `Levels` do."""

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Bins)
            and (self.field, self.missing_as) == (other.field, other.missing_as)
            and self.edges.tolist() == other.edges.tolist()
        )

    def __hash__(self) -> int:
        return id(self.field) + self.size

    @cached_property
    def size(self) -> int:
        """The number of groups."""
        return len(self.edges) + 3

    def assign(self, batch: Batch) -> Array:
        """Give each row's group."""
        values, column = by_row(batch, self.field), batch.column(self.field)
        if len(self.edges) > 32 or len(values) < 4096:
            groups = self.edges.searchsorted(values, "right").astype(code_type(self.size))
        else:
            groups = np.zeros(len(values), np.uint8)
            for start in range(0, len(values), BLOCK):
                passed = np.asarray(values[start : start + BLOCK], float) >= self.edges[:, None]
                passed.view(np.uint8).sum(axis=0, dtype=np.uint8, out=groups[start : start + BLOCK])
        if column.values.has_nulls():
            group = self.size - 2
            if self.missing_as is not None:
                group = int(self.edges.searchsorted(self.missing_as, "right"))
            np.putmask(groups, np.isnan(values), group)
        if column.invalid is not None:
            groups[column.is_invalid()] = self.size - 1
        return groups


Axis = Levels | Bins


@per_batch
def groups(batch: Batch, axis: Axis) -> Array:
    """Give each row's group on an axis."""
    return axis.assign(batch)


@shared
async def level_axes(real: Field, synthetic: Field) -> tuple[Axis, Axis]:
    """Group both sides by their sorted values. The columns must have `materialised_counts`."""
    counts = await materialised_counts(real, synthetic)
    assert counts is not None
    seen = counts.real > 0
    own = None if seen.all() else Levels(real, pick(counts.values, seen))
    return Levels(real, counts.values, own), Levels(synthetic, counts.values)


def _equal_parts(extent: Range, bins: int) -> Array:
    low, high = (0.0, 1.0) if extent.empty else (float(extent.low), float(extent.high))
    margin = 0.5 if low == high else 0.0
    if high - low == np.inf:  # The width overflows, though the ends do not.
        return np.linspace(low / 4, high / 4, bins + 1) * 4
    return np.linspace(low - margin, high + margin, bins + 1)


@shared
async def equal_width_axes(real: Field, synthetic: Field, bins: int) -> tuple[Axis, Axis]:
    """Group both sides into bins of equal width over the real column's finite range."""
    edges = _equal_parts(await Extent(real, finite=True), bins)[1:-1]
    return Bins(real, edges), Bins(synthetic, edges)


@shared
async def closed_axes(real: Field, synthetic: Field, bins: int) -> tuple[Axis, Axis]:
    """Like `equal_width_axes`, with missing as 0 and an extra bin on each side of the range."""
    extent, nulls = await both(Extent(real, finite=True), CountNulls(real))
    if nulls.missing:
        extent = Range(min(extent.low, 0), max(extent.high, 0))
    edges = _equal_parts(extent, bins)
    edges[-1] = np.nextafter(edges[-1], np.inf)
    return Bins(real, edges, missing_as=0), Bins(synthetic, edges, missing_as=0)


@shared
async def quantile_axes(real: Field, synthetic: Field, bins: int) -> tuple[Axis, Axis]:
    """Group both sides into bins that hold equal shares of the real rows, as far as ties allow.

    A value that fills a bin or more, such as the zeros of an amount, gets a bin of its own.
    """
    nulls = await CountNulls(real)
    ranks = [(nulls.values - 1) * step // bins for step in range(bins + 1)]
    cuts = np.array(await order_statistics(real, ranks) if nulls.values else [], float)
    tied = cuts[1:][cuts[1:] == cuts[:-1]]
    edges = np.unique(np.r_[cuts[1:-1], np.nextafter(tied, np.inf)])
    return Bins(real, edges), Bins(synthetic, edges)
