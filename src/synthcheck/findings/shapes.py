"""How one column's distribution differs, where it differs beyond chance and enough to matter."""

import math

import numpy as np
import polars as pl

from synthcheck.columns.column import Array
from synthcheck.columns.table import Field
from synthcheck.columns.tagged import python_values
from synthcheck.findings import chance
from synthcheck.findings.diagnosis import Context, Diagnosis, Score, require_values
from synthcheck.findings.disclosure import COMMON_FROM, position
from synthcheck.summaries.base import both
from synthcheck.summaries.counts.aligned import AlignedCounts, side_by_side
from synthcheck.summaries.counts.nulls import Dtype, NullCounts
from synthcheck.summaries.counts.values import ValueCounts
from synthcheck.summaries.numeric.extent import Extent, Range
from synthcheck.summaries.numeric.order import (
    KSStatistic,
    Ranks,
    ks_from_ranks,
    ks_statistic,
    spaced_values,
)
from synthcheck.wording import counted, listed, percent, quote

MATERIAL_GAP = 0.02
"""The share of rows that must be misplaced, beyond what chance misplaces, for a gap to matter."""
MATERIAL_SHARE = 0.005
"""A smaller group matters too if it holds this share of one side, and half or less of the other."""
CATEGORIES_NAMED = 3
FEWEST_ROWS_FOR_POSITIONS = 30
TRIMMED_SHARES = (0.05, 0.95)


def no_gap(expected: float | None, beyond_chance: bool = False) -> Diagnosis:
    """Describe a difference that is no finding."""
    size = "too small to matter" if beyond_chance else "within what chance gives"
    return Diagnosis("pass", f"Any difference is {size}.", expected=expected)


def _material(real: Array, synthetic: Array) -> Array:
    larger, smaller = np.maximum(real, synthetic), np.minimum(real, synthetic)
    halved = (larger >= MATERIAL_SHARE) & (smaller <= larger / 2)
    return np.asarray((larger - smaller >= MATERIAL_GAP) | halved)


async def explain_shares(counts: AlignedCounts, context: Context) -> Diagnosis:
    """Name the categories that are over-represented, under-represented or lost."""
    n, m = counts.real_rows, counts.synthetic_rows
    expected = chance.expected_overlap(counts)
    excess = 1 - counts.overlap() - chance.shuffled_distance(counts)
    beyond_chance = excess > chance.margin(n, m, context.alpha)
    real, synthetic = counts.real / n, counts.synthetic / m
    odd = _material(real, synthetic)
    tested = int(np.count_nonzero(np.maximum(real, synthetic) >= MATERIAL_SHARE))
    bar = math.log(2 * max(tested, 1) / context.alpha)
    odd[odd] = chance.surprise(counts.real[odd], counts.synthetic[odd], n, m) > bar
    if not odd.any() and not (beyond_chance and excess >= MATERIAL_GAP):
        return no_gap(expected, beyond_chance)

    change = synthetic - real
    telling = odd if odd.any() else np.abs(change) >= np.abs(change).max() / 2
    order = [i for i in np.argsort(-np.abs(change), kind="stable")[:1000].tolist() if telling[i]]

    def describe(places: list[int]) -> str:
        named = [i for i in places if context.reveal or counts.real[i] >= COMMON_FROM]
        named.sort(key=lambda i: (-abs(change[i]), str(counts.values[i])))
        named = named[:CATEGORIES_NAMED]
        parts = [
            f"{quote(value)} ({percent(real[i])} real, {percent(synthetic[i])} synthetic)"
            for i, value in zip(named, python_values(counts.values.gather(named)), strict=True)
        ]
        if rest := int(counts.weight[places].sum()) - len(named):
            noun = "other" if named else "rare or invented"
            parts.append(counted(rest, f"{noun} category", f"{noun} categories"))
        return listed(parts)

    kinds = {
        "Lost": [i for i in order if not counts.synthetic[i]],
        "Over-represented": [i for i in order if change[i] > 0],
        "Under-represented": [i for i in order if change[i] < 0 and counts.synthetic[i]],
    }
    sentences = [f"{kind}: {describe(places)}." for kind, places in kinds.items() if places]
    severity = max(excess, float(np.abs(change[order]).max()))
    return Diagnosis("warn", " ".join(sentences), severity, expected)


async def explain_missing(real: NullCounts, synthetic: NullCounts, context: Context) -> Diagnosis:
    """Compare the shares of missing cells."""
    n, m = real.rows, synthetic.rows
    before, after = real.missing / n, synthetic.missing / m
    expected = 1 - math.sqrt(2 / math.pi * before * (1 - before) * (1 / n + 1 / m))
    beyond_chance = chance.rates_differ(real.missing, n, synthetic.missing, m, context.alpha)
    if not beyond_chance or not _material(np.array(before), np.array(after)):
        return no_gap(expected, beyond_chance)
    message = f"The missing rate changed: {percent(before)} real, {percent(after)} synthetic."
    return Diagnosis("warn", message, abs(after - before), expected)


async def explain_distribution(
    real: Field, synthetic: Field, n: int, m: int, context: Context
) -> Diagnosis:
    """Say which way, and where, a column of numbers or dates is shifted."""
    points = await spaced_values(real)
    gap, ranks = await both(ks_statistic(real, synthetic), Ranks(real, points, points))
    extent, shape = await both(Extent(real, finite=True), Dtype(real))
    shares = ranks[1] / n
    extent = _without_outliers(extent, np.sort(points), np.sort(shares), gap.at)
    return judge_gap(gap, shares, (n, m), shape.values.dtype, extent, "values", context)


def _without_outliers(extent: Range, points: Array, shares: Array, at: float) -> Range:
    """Narrow the range that a position is rounded against to a few times that of most rows."""
    middle = points[shares.searchsorted(TRIMMED_SHARES).clip(max=len(points) - 1)].tolist()
    low, high = min(middle[0], at), max(middle[1], at)
    reach = 2 * (high - low)
    return Range(max(extent.low, low - reach), min(extent.high, high + reach)) if reach else extent


def judge_gap(
    gap: KSStatistic,
    shares: Array,
    sizes: tuple[int, int],
    dtype: pl.DataType,
    extent: Range,
    noun: str,
    context: Context,
) -> Diagnosis:
    """Judge the widest gap, given the shares through which the real distribution passes."""
    n, m = sizes
    usual = chance.expected_gap(shares, n, m)
    beyond_chance = gap.size > chance.margin(n, m, context.alpha / 2)
    if not beyond_chance or gap.size - usual < MATERIAL_GAP:
        return no_gap(1 - usual, beyond_chance)
    higher, dates = gap.real > gap.synthetic, dtype == pl.Datetime
    way = ("later" if higher else "earlier") if dates else ("higher" if higher else "lower")
    real_rows_below = round(gap.real * n)
    inside = (
        min(real_rows_below, n - real_rows_below) >= COMMON_FROM and n >= FEWEST_ROWS_FOR_POSITIONS
    )
    if context.reveal or inside:
        place = (
            position(gap.at, dtype)
            if context.reveal
            else f"about {position(gap.at, dtype, extent)}"
        )
        detail = (
            f"{percent(1 - gap.synthetic)} are {'after' if dates else 'above'} {place}, "
            f"against {percent(1 - gap.real)} of the real ones"
        )
    else:
        share, real_share = (
            (1 - gap.synthetic, gap.real) if higher else (gap.synthetic, 1 - gap.real)
        )
        detail = f"{percent(share)} are {way} than {percent(real_share)} of the real ones"
    return Diagnosis(
        "warn", f"The {noun} are shifted {way}: {detail}.", gap.size - usual, 1 - usual
    )


def compare_sizes(real: ValueCounts, synthetic: ValueCounts, noun: str) -> Score:
    """Give the KSComplement of two counted sets of group sizes."""
    require_values(real.rows, synthetic.rows)
    counts = side_by_side(real, synthetic)
    sizes = counts.values.to_numpy()
    through = np.array([counts.real, counts.synthetic]).cumsum(axis=1)
    gap, rows = ks_from_ranks(sizes, through), (real.rows, synthetic.rows)

    async def explain(context: Context) -> Diagnosis:
        shares = through[0] / real.rows
        extent = _without_outliers(Range(int(sizes[0]), int(sizes[-1])), sizes, shares, gap.at)
        return judge_gap(gap, shares, rows, pl.Int64(), extent, noun, context)

    return Score(1 - gap.size, explain=explain)
