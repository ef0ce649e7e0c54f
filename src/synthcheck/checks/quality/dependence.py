"""Whether two columns depend on each other as they do in the real data.

A change in one column's own distribution moves every table that it is part of. It is taken out
here, so that a pair is blamed only for what its columns do together.
"""

import math
from statistics import NormalDist

import numpy as np
import polars as pl

from synthcheck.checks import significance
from synthcheck.checks.redaction import COMMON_FROM, common_levels, may_show
from synthcheck.checks.score import Context, judged
from synthcheck.checks.significance import no_difference
from synthcheck.columns.column import Array
from synthcheck.columns.tagged import python_values
from synthcheck.results import Check
from synthcheck.summaries.base import gather
from synthcheck.summaries.counts.aligned import AlignedCounts, aligned_counts
from synthcheck.summaries.pairs.axes import Axis, Bins, Levels
from synthcheck.summaries.pairs.crosstab import Crosstab, aligned_cells
from synthcheck.summaries.pairs.pair import Pair, Variable, contingency_tables, pair_of
from synthcheck.wording import percent, quote

MATERIAL_DISTANCE = 0.03
MATERIAL_CORRELATION = 0.1
RAKING_ROUNDS = 12


async def explain_dependence(
    first: Variable, second: Variable, expected: float | None, context: Context
) -> Check:
    """Compare the two sides' tables of a pair, with numbers cut at the real quantiles."""
    pair = await pair_of(first, second, None)
    if pair.materialised is None:
        return await _explain_high_cardinality(pair, expected, context)
    rows, columns = pair.materialised
    real, synthetic = await contingency_tables(rows, columns)
    if (
        first.continuous
        and second.continuous
        and (found := _rank_correlations(real, synthetic, context))
    ):
        before, after = found
        message = (
            f"{_change(abs(before), abs(after), before * after < 0)}: their rank correlation is "
            f"about {before:z.2f} in the real data and {after:z.2f} in the synthetic data."
        )
        return judged("warn", message, abs(before - after) / 2, expected)

    counts = await pair.aligned_counts()
    n, m = counts.real_rows, counts.synthetic_rows
    distance, bar = 1 - counts.overlap(), significance.dkw_margin(n, m, context.alpha)
    if distance <= bar or distance - (noise := significance.shuffled_distance(counts)) <= bar:
        return no_difference(expected)
    counts = aligned_cells(real, synthetic)
    places = np.divmod(counts.values.to_numpy(), real.shape[1])
    excess, raked = _beyond_margins(counts, places, noise, context)
    if excess < MATERIAL_DISTANCE:
        message = "The pair differs only as far as its columns do, or too little to matter."
        return judged("pass", message, expected=expected)
    before, after = _strength(real), _strength(synthetic)
    message = (
        f"{_change(before, after)}: {percent(excess, 0)} of rows are in the wrong combinations. "
        f"Cramér's V is {before:.2f} in the real data and {after:.2f} in the synthetic data."
    )
    cell = int((counts.synthetic / m - raked).argmax())
    labels = await gather(
        _label(axes[0], int(p[cell]), np.bincount(p, counts.real), context)
        for axes, p in zip((rows, columns), places, strict=True)
    )
    if all(labels):
        seen = counts.real[cell]
        usual = (
            percent(seen / n)
            if may_show(seen, context.reveal)
            else f"under {percent(COMMON_FROM / n)}"
        )
        message += (
            f" Most over-represented: {labels[0]} with {labels[1]} "
            f"({usual} real, {percent(counts.synthetic[cell] / m)} synthetic)."
        )
    return judged("warn", message, excess, expected)


async def _explain_high_cardinality(pair: Pair, expected: float | None, context: Context) -> Check:
    """Judge a pair with too many combinations to list, by its gap less those of its columns."""
    counts = await pair.aligned_counts()
    n, m = counts.real_rows, counts.synthetic_rows
    excess = 1 - counts.overlap() - significance.shuffled_distance(counts)
    if excess > MATERIAL_DISTANCE:
        for variable, axes in zip(pair.variables, pair.axes, strict=True):
            own = (
                aligned_cells(*await contingency_tables(axes, axes))
                if variable.continuous and axes
                else await aligned_counts(variable.real, variable.synthetic)
            )
            excess -= max(1 - own.overlap() - significance.shuffled_distance(own), 0)
    if excess < max(MATERIAL_DISTANCE, significance.dkw_margin(n, m, context.alpha)):
        return no_difference(expected)
    message = (
        f"The dependence is changed: {percent(excess, 0)} of rows are in the wrong combinations."
    )
    return judged("warn", message, excess, expected)


def _change(before: float, after: float, opposite: bool = False) -> str:
    if opposite and min(before, after) >= MATERIAL_CORRELATION:
        return "The dependence is reversed"
    if after < 0.9 * before:
        return "The dependence is lost" if after < before / 3 else "The dependence is weakened"
    if before < 0.9 * after:
        return "A dependence is invented" if before < after / 3 else "The dependence is exaggerated"
    return "The dependence is changed"


async def _label(axis: Axis, group: int, real_rows: Array, context: Context) -> str | None:
    if isinstance(axis, Levels):
        shown = context.reveal or (await common_levels(axis, real_rows))[group]
        return quote(python_values(axis.values.slice(group, 1))[0]) if shown else None
    assert isinstance(axis, Bins)
    last = len(axis.edges)
    if group > last:
        return f"a missing {axis.field.name}" if group == last + 1 else None
    third = ("low", "middling", "high")[min(2, int(3 * (group + 0.5) / (last + 1)))]
    return f"{third} {axis.field.name}"


def _strength(table: Crosstab) -> float:
    """Give Cramér's V less the part that a sample of independent columns would show."""
    cells, counts = table.occupied()
    rows, columns = (pl.Series(part).n_unique() for part in np.divmod(cells, table.shape[1]))
    if min(rows, columns) < 2:
        return 0.0
    bias = (max(rows, columns) - 1) / (counts.sum() - 1)
    return math.sqrt(max(table.association**2 - bias, 0.0))


def _beyond_margins(
    counts: AlignedCounts, places: tuple[Array, Array], noise: float, context: Context
) -> tuple[float, Array]:
    """Reweight the real table to the synthetic margins, and give the gap that is left."""
    n, m = counts.real_rows, counts.synthetic_rows
    real, synthetic = counts.real / n, counts.synthetic / m
    # Rows in a group that the real data lacks are the fault of one column.
    known = np.logical_and(*(np.bincount(place, real)[place] > 0 for place in places))
    synthetic, raked = synthetic * known, real.copy()
    targets = [np.bincount(place, synthetic) for place in places]
    for _ in range(RAKING_ROUNDS):
        for place, target in zip(places, targets, strict=True):
            current = np.bincount(place, raked)
            raked *= np.divide(target, current, out=np.zeros_like(target), where=current > 0)[place]
    if not raked.any():
        return float(synthetic.sum()), raked
    seen = counts.real > 0
    worth = min(n, raked.sum() ** 2 / (raked[seen] ** 2 / counts.real[seen]).sum())
    distance = min(float(np.abs(raked - synthetic).sum()) / 2, 1 - counts.overlap())
    # In a sparse table the weights vary by noise alone, which `noise` holds already.
    levels = sum(np.count_nonzero(target) for target in targets)
    worth = min(n, worth * (1 + levels / n + levels / m))
    excess = distance - noise * math.sqrt((1 / worth + 1 / m) / (1 / n + 1 / m))
    return (excess if excess > significance.dkw_margin(worth, m, context.alpha) else 0.0), raked


def _rank_correlations(
    real: Crosstab, synthetic: Crosstab, context: Context
) -> tuple[float, float] | None:
    """Give both sides' correlations of binned ranks, if they differ beyond chance and matter."""
    tables = [table.dense().reshape(table.shape)[:-2, :-2] for table in (real, synthetic)]
    n, m = (int(table.sum()) for table in tables)
    if min(n, m) < 10:
        return None
    (before, real_noise), (after, synthetic_noise) = map(_rank_correlation, tables)
    if not abs(before - after) >= MATERIAL_CORRELATION:
        return None
    pooled_noise = _rank_correlation(tables[0] + tables[1])[1]
    variance = max(pooled_noise * (1 / n + 1 / m), real_noise / n + synthetic_noise / m)
    beyond_chance = abs(before - after) > -NormalDist().inv_cdf(context.alpha / 4) * math.sqrt(
        variance
    )
    return (before, after) if beyond_chance else None


def _rank_correlation(table: Array) -> tuple[float, float]:
    """Give the correlation of mid-ranks, and its variance for one row."""
    shares = table / table.sum()
    scores = []
    for margin in (shares.sum(axis=1), shares.sum(axis=0)):
        ranks = margin.cumsum() - margin / 2 - 0.5
        spread = math.sqrt(margin @ ranks**2)
        if spread < 1e-9:
            return math.nan, math.nan
        scores.append(ranks / spread)
    x, y = scores[0][:, None], scores[1]
    correlation = float((shares * x * y).sum())
    influence = x * y - correlation / 2 * (x**2 + y**2)
    return correlation, float((shares * influence**2).sum())
