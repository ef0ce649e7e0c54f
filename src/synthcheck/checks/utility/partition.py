"""A column cut into parts that may be named: its common values, or bins with round edges."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import polars as pl

from synthcheck.checks.redaction import common_levels, round_positions
from synthcheck.checks.utility.samples import Feature, Samples
from synthcheck.columns.coding import positions
from synthcheck.columns.column import Array, per_second, to_floats
from synthcheck.columns.tagged import python_values
from synthcheck.summaries.base import gather, shared
from synthcheck.summaries.counts.aligned import materialised_counts
from synthcheck.summaries.counts.nulls import CountNulls
from synthcheck.summaries.numeric.order import order_statistics
from synthcheck.summaries.pairs.axes import Bins, Levels, level_axes
from synthcheck.summaries.pairs.pair import Axes
from synthcheck.wording import quote

MOST_PARTS = 100
FEW_NUMBERS = 12
"""A column of numbers with no more values than this is cut by value."""
QUANTILES = (0.1, 0.25, 0.5, 0.75, 0.9)
MISSING, OTHER = "(missing)", "(other values)"


@dataclass(frozen=True, eq=False)
class Partition:
    """Named parts of a column. The last two are always `OTHER` and `MISSING`, and may be empty.

    Attributes:
        axes: Count all real and synthetic rows, in groups that may be finer than the parts.
        homes: The part of each group of the axes.
        names: One for each part. Values come commonest first, and bins in ascending order.
        tails: For bins, the words for all that lies past each edge.
        borderline: The real rows of values that only just escaped the pool. Fresh real data has
            up to about so many more rows in it, as the pool was chosen by the real counts.
    """

    axes: Axes
    homes: Array
    names: list[str]
    tails: tuple[str, ...] = ()
    borderline: int = 0

    def codes(self, values: pl.Series) -> Array:
        """Give the part of each of some values."""
        axis = self.axes[0]
        if isinstance(axis, Levels):
            places = positions(values, axis.values)
            parts = np.where(places < 0, len(self.names) - 2, self.homes[places])
        else:
            numbers = to_floats(values.to_physical())
            parts = axis.edges.searchsorted(numbers, "right")
        return np.where(values.is_null().to_numpy(), len(self.names) - 1, parts)

    def label(self, part: int) -> str:
        """Write a part's name for a sentence."""
        name = self.names[part]
        return name if part >= len(self.names) - 2 else quote(name)


@shared
async def partition_of(samples: Samples, place: int, reveal: bool) -> Partition | None:
    """Cut the feature at a place, pooling rare values. None if no part of it may be named."""
    feature, dtype = samples.features[place], samples.real.columns[place].dtype
    real, synthetic = feature.fields[:2]
    counts = await materialised_counts(real, synthetic)
    if feature.continuous and (counts is None or np.count_nonzero(counts.real) > FEW_NUMBERS):
        return await _binned(feature, dtype)
    if counts is None:
        return None
    axes, missing = await level_axes(real, synthetic), counts.values.is_null().to_numpy()
    common = counts.real > 0
    if not reveal:
        common = await common_levels(Levels(real, counts.values), counts.real)
    order = np.argsort(-counts.real, kind="stable")
    kept = order[(common & ~missing)[order]][:MOST_PARTS]
    homes = len(kept) + missing.astype(np.int64)
    homes[kept] = np.arange(len(kept))
    names = map(_written, python_values(counts.values.gather(kept)))
    largest_pooled, named = counts.real[homes == len(kept)].max(initial=0), counts.real[kept]
    borderline = int(named[named <= largest_pooled + 2].sum())
    return Partition(axes, homes, [*names, OTHER, MISSING], (), borderline) if len(kept) else None


def _written(value: object) -> str:
    """Write 1.0 as 1, since the container decides which of the two it is."""
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


async def _binned(feature: Feature, dtype: pl.DataType) -> Partition | None:
    """Cut near some quantiles. A number on an edge is below it, so zeros get their own bin."""
    real, synthetic = feature.fields[:2]
    count = (await CountNulls(real)).values
    ranks = [int((count - 1) * share) for share in (0.01, *QUANTILES, 0.99)]
    found = np.array(await order_statistics(real, ranks) if count else [], float)
    points = np.unique(found[np.isfinite(found)])
    if len(points) == 1:
        points = np.r_[points, points + max(abs(points[0]), 1)]
    gaps = np.minimum(np.diff(points, prepend=-np.inf), np.diff(points, append=np.inf))
    inner = np.flatnonzero(np.isin(points, found[1:-1]))
    rounded = await gather(round_positions(real, points[[i]], dtype, 25 * gaps[i]) for i in inner)
    places = dict(sorted((_edge(each[0], dtype), each[0]) for each in rounded if each))
    if not places:
        return None
    below, above = ("before", "from") if dtype == pl.Datetime else ("up to", "above")
    until = "until" if dtype == pl.Datetime else below
    words, edges = list(places.values()), np.array(list(places))
    between = (f"{above} {low} {until} {high}" for low, high in pairwise(words))
    names = [f"{below} {words[0]}", *between, f"{above} {words[-1]}", OTHER, MISSING]
    homes = np.r_[np.arange(len(edges) + 1), len(names) - 1, len(names) - 1]
    axes = Bins(real, edges), Bins(synthetic, edges)
    return Partition(axes, homes, names, tuple(f"{above} {word}" for word in words))


def _edge(words: str, dtype: pl.DataType) -> float:
    """Read a round position back, as the least value of the bin that follows it."""
    if isinstance(dtype, pl.Datetime):
        third, _, month = words.partition(" ")
        day = {"early": "01", "mid": "11", "late": "21"}.get(third)
        moment = np.datetime64(f"{month}-{day}" if day else words, "s")
        return float(moment.astype(np.int64)) * per_second(dtype)
    number = float(words.replace(",", ""))
    return float(np.nextafter(float(np.float32(number)) if dtype == pl.Float32 else number, np.inf))
