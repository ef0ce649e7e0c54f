"""Two columns together, as a small table of shares for each side."""

import numpy as np
import polars as pl

from synthcheck.charts.categories import label_of, largest
from synthcheck.charts.histograms import share
from synthcheck.checks.redaction import (
    FEWEST_ROWS_FOR_POSITIONS,
    common_levels,
    common_numbers,
    may_show,
    position,
    round_positions,
    sharing,
    unjoined,
)
from synthcheck.columns.column import Array
from synthcheck.columns.tagged import python_values
from synthcheck.results.charts import Grid
from synthcheck.summaries.base import both
from synthcheck.summaries.counts.nulls import CountNulls, Dtype
from synthcheck.summaries.numeric.extent import Range
from synthcheck.summaries.pairs.axes import Axis, Bins
from synthcheck.summaries.pairs.pair import Axes, contingency_tables
from synthcheck.summaries.pairs.violations import ViolationsByCell
from synthcheck.summaries.rows.predicates import RowTest

MOST_GROUPS = 7
OTHERS = "all others"


async def pair_grid(
    axes: tuple[Axes, Axes], reveal: bool, most: int = MOST_GROUPS, test: RowTest | None = None
) -> Grid:
    """Count two columns together, and the synthetic rows that fail a `test`.

    A combination that few real rows hold reads as none.
    """
    tables = await contingency_tables(*axes)
    occupied = [table.occupied() for table in tables]
    places = [np.divmod(cells, tables[0].shape[1]) for cells, _ in occupied]
    labels, homes = [], []
    for way, (axis, _) in enumerate(axes):
        real, synthetic = (
            np.bincount(place[way], counts, axis.size)
            for place, (_, counts) in zip(places, occupied, strict=True)
        )
        names, home = await _groups(axis, real, synthetic, reveal, most)
        labels.append(names)
        homes.append(home)
    sides = np.zeros((2, len(labels[0]), len(labels[1])))
    for side, (rows, columns), (_, counts) in zip(sides, places, occupied, strict=True):
        np.add.at(side, (homes[0][rows], homes[1][columns]), counts)
    totals = sides.sum(axis=(1, 2)).tolist()
    if test is not None:
        lines = tuple(
            tuple(np.minimum(h, len(n) - 1).tolist()) for h, n in zip(homes, labels, strict=True)
        )
        faulty = await ViolationsByCell(test, (axes[0][1], axes[1][1]), lines, sides.shape[1:])
        sides, totals = np.array([*sides, faulty]), [*totals, totals[1]]
    owners = await sharing(axes[0][0], axes[1][0], reveal=reveal)
    sides[0] *= may_show(owners.holders(sides[0], *homes), reveal)
    # Text has no order of its own, so it follows the other column, which shows a dependence.
    for way in [way for way in (1, 0) if _is_text(axes[way][0])][:1]:
        lined = sides[0] if way else sides[0].T
        middles = np.arange(len(lined)) @ lined / lined.sum(axis=0).clip(1)
        order = np.lexsort((middles, np.array(labels[way]) == OTHERS))
        sides, labels[way] = sides.take(order, way + 1), [labels[way][at] for at in order]
    real_shares, synthetic_shares, *blamed = (
        [[share(count, total) for count in row] for row in side]
        for side, total in zip(sides.tolist(), totals, strict=True)
    )
    return Grid(
        labels[0], labels[1], real_shares, synthetic_shares, faulty=blamed[0] if blamed else []
    )


def _is_text(axis: Axis) -> bool:
    return not isinstance(axis, Bins) and axis.values.dtype == pl.String


async def _groups(
    axis: Axis, real: Array, synthetic: Array, reveal: bool, most: int
) -> tuple[list[str], Array]:
    """Name the groups to draw, and tell in which of them each group of the axis lies."""
    used = real + synthetic > 0
    if isinstance(axis, Bins):
        shown = np.flatnonzero(used).tolist()
        every = [*await _intervals(axis, reveal), "missing", "unreadable"]
        names = [every[place] for place in shown]
    else:
        sizes = real / max(real.sum(), 1) + synthetic / max(synthetic.sum(), 1)
        eligible = used if reveal else await common_levels(axis, real)
        shown = largest(axis.values, sizes, eligible, most)
        if axis.values.dtype.is_numeric():
            shown.sort(key=lambda place: (axis.values[place] is None, axis.values[place]))
        names = [label_of(value) for value in python_values(axis.values.gather(shown))]
    home = np.full(axis.size, len(shown))
    home[shown] = np.arange(len(shown))
    return names + [OTHERS] * (len(shown) < int(used.sum())), home


async def _intervals(axis: Bins, reveal: bool) -> list[str]:
    """Name the intervals of an axis by rounded places, or not at all if the rows are few."""
    source, edges = unjoined(axis.field), axis.edges
    cells, shape = await both(CountNulls(source), Dtype(axis.field))
    unnamed = ["low", *[""] * (len(edges) - 1), "high"] if len(edges) else ["any value"]
    if not len(edges) or not (reveal or cells.values >= FEWEST_ROWS_FOR_POSITIONS):
        return unnamed
    # A value that fills a bin is common, and the cut just above it bears its name.
    after_tie = np.r_[False, edges[1:] == np.nextafter(edges[:-1], np.inf)]
    at = np.where(after_tie, np.nextafter(edges, -np.inf), edges)
    is_tie = np.r_[after_tie[1:], False]
    if (
        not reveal
        and after_tie.any()
        and not (await common_numbers(source, at[after_tie]))[0].all()
    ):
        return unnamed  # A few parents with many children fill it.
    finite = at[np.isfinite(at)]
    spread = 2 * np.ptp(finite) or abs(finite[0]) if len(finite) else 0
    dtype, exact = shape.values.dtype, is_tie | after_tie
    rounded: list[str] | None = [position(p, dtype, Range(0, spread)) for p in at[~exact].tolist()]
    if rounded and not reveal:
        rounded = await round_positions(source, at[~exact], dtype, spread)
    if rounded is None:
        return unnamed
    names = [
        position(place, dtype) if common else rounded.pop(0)
        for place, common in zip(at.tolist(), exact, strict=True)
    ]
    forms = np.select([is_tie, after_tie], ["{}", "over {}"], "{}+").tolist()
    starts = [form.format(name) for form, name in zip(forms, names, strict=True)]
    return [f"under {names[0]}", *starts]
