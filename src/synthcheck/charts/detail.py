"""Chart data in full detail, for the data's owner. Every row counts, and the size is bounded."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from synthcheck.charts.categories import label_of, largest
from synthcheck.columns.column import Array
from synthcheck.columns.table import Field
from synthcheck.columns.tagged import python_values
from synthcheck.summaries.base import both, gather
from synthcheck.summaries.counts.aligned import aligned_counts
from synthcheck.summaries.counts.nulls import Dtype, height
from synthcheck.summaries.counts.values import FewCounts
from synthcheck.summaries.numeric.extent import Extent
from synthcheck.summaries.numeric.order import Ranks, spaced_values
from synthcheck.summaries.numeric.profile import Profile
from synthcheck.summaries.pairs.axes import Axis, Bins, level_axes
from synthcheck.summaries.pairs.pair import Variable, contingency_tables

CURVE_POINTS = 500
EXACT_UP_TO = 5000
"""A column of a table with at most so many rows, or steps in a line, is drawn value by value."""
FINE_BINS = 128
MOST_GROUPS = 50
QUANTILES = 401

Series = tuple[Array, Array]


@dataclass(frozen=True, eq=False)
class Ruler:
    """An axis for each side, with the place of each group and whether it has one."""

    axes: tuple[Axis, Axis]
    places: Array
    drawn: Array


def as_values(at: Array, dtype: pl.DataType) -> Array:
    """Turn places on a column's axis into numbers or dates."""
    return (
        at.astype(np.int64).astype(f"M8[{dtype.time_unit}]")
        if isinstance(dtype, pl.Datetime)
        else at
    )


async def _span(variable: Variable) -> tuple[float, float, pl.DataType]:
    extents, shape = await both(
        gather(Extent(field, finite=True) for field in (variable.real, variable.synthetic)),
        Dtype(variable.real),
    )
    low, high = min(e.low for e in extents), max(e.high for e in extents)
    return (*((float(low), float(high)) if low <= high else (0.0, 0.0)), shape.values.dtype)


def smoothed(at: Array, counts: Array) -> Array:
    """Give a Gaussian density, with Scott's bandwidth, of counts at evenly spaced places."""
    if not (total := counts.sum()):
        return counts.astype(float)
    steps = np.arange(len(at))
    spread = np.sqrt(counts @ (steps - counts @ steps / total) ** 2 / max(total - 1, 1))
    width = max(spread * total**-0.2, 1)
    kernel = np.exp(-0.5 * ((steps[:, None] - steps) / width) ** 2) / (width * np.sqrt(2 * np.pi))
    return np.asarray(kernel @ counts / (total * (at[1] - at[0] or 1)))


async def densities(variable: Variable) -> list[Series]:
    """Give each side's density curve."""
    low, high, dtype = await _span(variable)
    at, step = np.linspace(low, high, CURVE_POINTS, retstep=True)
    cuts = np.r_[at - step / 2, high + step / 2]
    ranks = await gather(Ranks(field, cuts, cuts) for field in (variable.real, variable.synthetic))
    return [(as_values(at, dtype), smoothed(at, np.diff(below))) for below, _ in ranks]


async def _by_value(variable: Variable) -> Ruler:
    axes = await level_axes(variable.real, variable.synthetic)
    counts = await aligned_counts(variable.real, variable.synthetic)
    values = counts.values
    if variable.continuous:
        return Ruler(
            axes, values.to_numpy(), values.to_physical().is_finite().fill_null(False).to_numpy()
        )
    shown = largest(values, counts.real + counts.synthetic, counts.weight > 0, MOST_GROUPS)
    places, drawn = np.empty(len(values), object), np.zeros(len(values), bool)
    places[shown], drawn[shown] = list(map(label_of, python_values(values.gather(shown)))), True
    return Ruler(axes, places, drawn)


def _binned(variable: Variable, edges: Array, places: Array) -> Ruler:
    """Make a ruler from the inner edges of bins, and a place for each bin."""
    axes = Bins(variable.real, edges), Bins(variable.synthetic, edges)
    return Ruler(axes, np.r_[places, places[:2]], np.arange(len(places) + 2) < len(places))


async def _is_small(variable: Variable) -> bool:
    sizes = await gather(height(field.table) for field in (variable.real, variable.synthetic))
    return not variable.continuous or max(sizes) <= EXACT_UP_TO


async def _evenly(variable: Variable, bins: int) -> Ruler:
    low, high, dtype = await _span(variable)
    edges = np.linspace(low, high, bins + 1)
    return _binned(variable, edges[1:-1], as_values(edges[:-1] / 2 + edges[1:] / 2, dtype))


async def _by_rank(variable: Variable) -> Ruler:
    """Cut at values spread through each side's order, so that skewed columns keep their detail."""
    spaced, (low, high, dtype) = await both(
        gather(map(spaced_values, (variable.real, variable.synthetic))), _span(variable)
    )
    marks = [np.sort(values)[:: len(values) // QUANTILES + 1] for values in spaced]
    starts = np.unique(np.concatenate([*marks, [low, high]]).clip(low, high))
    return _binned(variable, starts[1:], as_values(starts, dtype))


async def _cells(first: Ruler, second: Ruler) -> list[tuple[Array, Array, Array]]:
    """Give, for each side, the two groups and the count of each combination that is drawn."""
    sides = []
    for table in await contingency_tables(first.axes, second.axes):
        cells, counts = table.occupied()
        across, down = np.divmod(cells, table.shape[1])
        drawn = first.drawn[across] & second.drawn[down]
        sides.append((across[drawn], down[drawn], counts[drawn]))
    return sides


async def points(first: Variable, second: Variable) -> list[tuple[Array, Array, Array]]:
    """Give each side's distinct points and their rows. Large tables are put on a fine grid."""

    async def ruler(variable: Variable) -> Ruler:
        small = await _is_small(variable)
        return await (_by_value(variable) if small else _evenly(variable, FINE_BINS))

    x, y = await gather(map(ruler, (first, second)))
    return [(x.places[i], y.places[j], counts) for i, j, counts in await _cells(x, y)]


async def spreads(group: Variable, value: Variable) -> list[tuple[list[Any], list[Any]]]:
    """Give each side's groups and values. A large group is stood for by its quantiles."""
    x, y = await both(
        _evenly(group, 10) if group.continuous else _by_value(group),
        _by_value(value) if await _is_small(value) else _by_rank(value),
    )
    sides = []
    for across, down, counts in await _cells(x, y):
        names: list[Any] = []
        values: list[Any] = []
        for place in np.unique(across):
            found = y.places[down[across == place]]
            order = found.argsort()
            through = counts[across == place][order].cumsum()
            ranks = np.linspace(0, through[-1] - 1, min(QUANTILES, through[-1])).round()
            values += list(found[order][through.searchsorted(ranks, "right")])
            names += [x.places[place]] * len(ranks)
        sides.append((names, values))
    return sides


async def profiles(value: Variable, index: Variable | None) -> list[list[Array]]:
    """Give each side's places along the index, with the mean, least and greatest value at each."""
    fields: tuple[Field, Field] = value.real, value.synthetic
    by: tuple[Axis | int, Axis | int]
    if index is None:
        rows = max(await gather(height(field.table) for field in fields))
        run = rows // EXACT_UP_TO + 1
        by, places = (run, run), np.arange(0, rows, run)
        drawn = np.ones(len(places), bool)
    else:
        few = await gather(FewCounts(field, EXACT_UP_TO) for field in (index.real, index.synthetic))
        ruler = await (_evenly(index, CURVE_POINTS) if None in few else _by_value(index))
        by, places, drawn = ruler.axes, ruler.places, ruler.drawn
    found, shape = await both(
        gather(Profile(field, axis, len(places)) for field, axis in zip(fields, by, strict=True)),
        Dtype(value.real),
    )
    sides = []
    for counts, sums, low, high in found:
        kept = np.flatnonzero(drawn & (counts > 0))
        kept = kept[places[kept].argsort()]
        lines = sums[kept] / counts[kept], low[kept], high[kept]
        sides.append([places[kept], *(as_values(line, shape.values.dtype) for line in lines)])
    return sides
