"""The design effects of a pair of columns, where the rows of an entity are alike."""

import numpy as np

from synthcheck.checks.clusters import Effects, EntitySample
from synthcheck.checks.quality.pairs.homogeneity import rank_products
from synthcheck.columns.coding import encode
from synthcheck.columns.column import Array
from synthcheck.columns.table import Field
from synthcheck.summaries.pairs.pair import Pair

MOST_CELLS = 1 << 21
"""The size of the entities' tables together, past which only the first entities are used."""


def cell_effect(sample: EntitySample | None, pair: Pair) -> float:
    """Give the typical effect on the share of a combination."""
    if sample is None:
        return 1.0
    first, second = (
        sample.groups(axes[0]) if axes else encode(sample.cells(variable.real))[1].astype(np.int64)
        for variable, axes in zip(pair.variables, pair.axes, strict=True)
    )
    cells = first * (second.max(initial=0) + 1) + second
    if cells.max(initial=0) > len(cells):
        cells = np.unique(cells, return_inverse=True)[1]
    return sample.clustering.of_groups(cells).typical


def correlation_effect(sample: EntitySample | None, first: Field, second: Field) -> float:
    """Give the effect on Pearson's correlation, from each row's influence on it."""
    if sample is None:
        return 1.0
    numbers = np.array([sample.numbers(first), sample.numbers(second)])
    complete = np.isfinite(numbers).all(axis=0)
    if not complete.any():
        return 1.0
    with np.errstate(all="ignore"):
        x, y = ((each - each.mean()) / each.std() for each in numbers[:, complete])
        influence = x * y - (x @ y / len(x)) * (x * x + y * y) / 2
    return sample.clustering.where(complete).of_mean(np.nan_to_num(influence))


def interaction_effects(sample: EntitySample, pair: Pair, lines: list[Array]) -> Effects:
    """Give the effects on what two columns do together, in a table with these `lines`.

    A cell is scored by the product of its row's and its column's centred indicators. So the pair
    keeps its power if either column varies freely within an entity, whatever the other does.
    """
    assert pair.materialised is not None
    height, width = map(len, lines)
    kept = sample.clustering.entities < MOST_CELLS // (height * width)
    clustering, places = sample.clustering.where(kept), []
    for (axis, _), named in zip(pair.materialised, lines, strict=True):
        line = np.full(axis.size, len(named) - 1)
        line[named[named >= 0]] = np.flatnonzero(named >= 0)
        places.append(line[sample.groups(axis)[kept]])
    tables = clustering.counts(places[0] * width + places[1], height * width)
    tables = tables.reshape(-1, height, width).astype(float)
    table = tables.sum(axis=0)
    rows = max(table.sum(), 1)
    down, across = (
        np.eye(len(margin)) - margin[:, None] / rows
        for margin in (table.sum(axis=1), table.sum(axis=0))
    )
    means = down @ table @ across.T / rows
    sums = down @ tables @ across.T - clustering.sizes[:, None, None] * means
    by_row = down**2 @ table @ across.T**2 - rows * means**2
    cells = clustering.effects(np.square(sums).sum(axis=0), by_row)
    trend = clustering.of_mean(rank_products(table)[places[0], places[1]])
    return Effects(cells.own, max(cells.typical, trend))
