"""Histograms of numbers, dates and numbers of children, on bins that the real side decides."""

import itertools
from dataclasses import dataclass

import numpy as np
import polars as pl

from synthcheck.charts.scales import Scale, round_scale
from synthcheck.checks.redaction import (
    COMMON_FROM,
    FEWEST_ROWS_FOR_POSITIONS,
    common_numbers,
    may_show,
    position,
    sharing,
)
from synthcheck.columns.column import Array
from synthcheck.columns.table import Field
from synthcheck.results.charts import Bar, BarKind, Histogram
from synthcheck.summaries.base import both, gather, shared
from synthcheck.summaries.counts.nulls import CountNulls, Dtype
from synthcheck.summaries.counts.values import ValueCounts
from synthcheck.summaries.numeric.extent import Extent
from synthcheck.summaries.numeric.order import Ranks, order_statistics
from synthcheck.summaries.pairs.axes import Bins

MOST_BINS = 32
ROWS_FOR_A_BIN = 12
TAIL_SHARE = 0.002
"""At least this share of each tail is left to the open bins, so that outliers flatten nothing."""
MOST_TRIMS = 4
SPIKE_SHARE = 0.25
"""A least value that this share of rows holds, such as the zeros of an amount, has its own bar."""


@dataclass(frozen=True, eq=False)
class Binning:
    """Cuts, with the names of the intervals around them and of the place where each starts."""

    edges: Array
    labels: list[str]
    ticks: list[str]


def share(count: float, rows: int) -> float:
    """Give a share of rows, to as many digits as a chart can use."""
    return float(f"{count / max(rows, 1):.4g}")


def bars_of(groups: list[tuple[str, int, int, BarKind]], rows: tuple[int, int]) -> list[Bar]:
    """Turn each side's counts into bars, leaving out the groups that have no rows."""
    return [
        Bar(label, share(real, rows[0]), share(synthetic, rows[1]), kind)
        for label, real, synthetic, kind in groups
        if real or synthetic
    ]


def _mark_ranks(n: int, reveal: bool) -> list[int]:
    """Give the ranks of the low end, of the end of a spike, and of the high end of the axis."""
    if n < (1 if reveal else FEWEST_ROWS_FOR_POSITIONS):
        return []
    depth = max(int(n * TAIL_SHARE), 0 if reveal else COMMON_FROM - 1)
    return [depth, depth + int(n * SPIKE_SHARE), n - 1 - depth]


def _binning(marks: list[float], n: int, dtype: pl.DataType, reveal: bool) -> Binning:
    low, inner, high = map(float, marks)
    bins = MOST_BINS if reveal else min(n // ROWS_FOR_A_BIN, MOST_BINS)
    scale = round_scale(low, high, bins, dtype)
    spike = low == inner and n >= FEWEST_ROWS_FOR_POSITIONS and not scale.unit
    if spike and (rest := scale.edges > np.nextafter(low, np.inf)).any():
        name = position(low, dtype)
        names = [name, name, *itertools.compress(scale.names, rest)]
        scale = Scale(np.r_[low, np.nextafter(low, np.inf), scale.edges[rest]], names)
    names = scale.names
    between = [
        start if scale.unit or start == end else f"{start} to {end}"
        for start, end in itertools.pairwise(names)
    ]
    ticks = ["", *names]
    if names[0] == names[1]:
        between[1], ticks[2] = f"over {between[1]}", ""
    return Binning(scale.edges, [f"below {names[0]}", *between, f"{names[-1]} and above"], ticks)


@shared
async def _column_binning(real: Field, reveal: bool) -> Binning | None:
    largest = np.finfo(float).max
    cells, shape = await both(CountNulls(real), Dtype(real))
    first, past = 0, cells.values
    if shape.values.dtype.is_float():  # Infinities go to the open bins.
        first, past = (await Ranks(real, np.array([-largest]), np.array([largest])))[:, 0].tolist()
    if not (ranks := _mark_ranks(past - first, reveal)):
        return None
    low, inner, high = (first + rank for rank in ranks)
    for _ in range(MOST_TRIMS):
        marks = await order_statistics(real, [low, min(low + inner - first - ranks[0], high), high])
        spiked = marks[0] == marks[1] and real.table.owners and not reveal
        if spiked and not (await common_numbers(real, np.array(marks[:1])))[0][0]:
            marks = [marks[0], np.inf, marks[2]]
        binning = _binning(marks, past - first, shape.values.dtype, reveal)
        if reveal or not real.table.owners:
            return binning
        # Each end of the axis must be reached by enough owners, not by many rows of one.
        owners, below = await both(sharing(Bins(real, binning.edges)), _below(real, binning))
        last, bins = len(below), np.arange(len(below) + 3)
        start = sum(not owners.enough(bins <= at) for at in range(last + 1))
        end = last - sum(not owners.enough((bins >= at) & (bins <= last)) for at in range(last + 1))
        if start <= 1 and end >= last - 1:
            return binning
        if start > end:
            break
        low = max(low, int(below[start - 1])) if start > 1 else low
        high = min(high, int(below[end]) - 1) if end < last - 1 else high
        if low > high:
            break
    return None


@shared
async def _below(field: Field, binning: Binning) -> Array:
    return (await Ranks(field, binning.edges, binning.edges))[0]


async def _beyond(real: Field, synthetic: Field) -> tuple[int, int]:
    """Count the synthetic values below the real range, and those not above it."""
    extent = (await Extent(real)).widened()
    if extent.empty:
        return 0, (await CountNulls(synthetic)).values
    ranks = await Ranks(synthetic, np.array([extent.low]), np.array([extent.high]))
    return int(ranks[0, 0]), int(ranks[1, 0])


async def continuous_chart(
    real: Field, synthetic: Field, reveal: bool
) -> tuple[Histogram, list[Bar]]:
    """Give the histogram of a column, and bars for the cells that have no place in it."""
    (ours, theirs), (binning, (first, past)) = await both(
        gather(map(CountNulls, (real, synthetic))),
        both(_column_binning(real, reveal), _beyond(real, synthetic)),
    )
    rows = ours.rows, theirs.rows
    groups: list[tuple[str, int, int, BarKind]] = [
        ("below the real range", 0, first, "invented"),
        ("above the real range", 0, theirs.values - past, "invented"),
        ("unreadable", ours.invalid, theirs.invalid, "pooled" if ours.invalid else "invented"),
        ("missing", ours.missing, theirs.missing, "missing"),
    ]
    if binning is None:
        groups.insert(0, ("values (too few to draw)", ours.values, past - first, "pooled"))
        return Histogram(), bars_of(groups, rows)
    below, owners = await both(
        gather(_below(field, binning) for field in (real, synthetic)),
        sharing(Bins(real, binning.edges), reveal=reveal),
    )
    counts = np.diff(
        [np.r_[0, below[0], ours.values], np.r_[first, below[1].clip(first, past), past]]
    )
    holders = owners.holders(np.r_[counts[0], 0, 0])[:-2]
    return _histogram(binning, counts, holders, rows, reveal), bars_of(groups, rows)


def sizes_chart(
    real: ValueCounts, synthetic: ValueCounts, reveal: bool
) -> tuple[Histogram, list[Bar]]:
    """Give the histogram of counted whole numbers, such as each parent's number of children."""
    rows = real.rows, synthetic.rows
    if not (ranks := _mark_ranks(real.rows, reveal)):
        return Histogram(), []
    binning = _binning(real.at_ranks(ranks), real.rows, pl.Int64(), reveal)
    counts = [
        np.bincount(
            binning.edges.searchsorted(side.values.to_numpy(), "right"),
            side.counts,
            len(binning.labels),
        )
        for side in (real, synthetic)
    ]
    return _histogram(binning, np.array(counts), counts[0], rows, reveal), []


def _histogram(
    binning: Binning, counts: Array, holders: Array, rows: tuple[int, int], reveal: bool
) -> Histogram:
    kept = slice(0 if counts[:, 0].any() else 1, None if counts[:, -1].any() else -1)
    counts = counts[:, kept] if reveal else _blurred(counts[:, kept], holders[kept])
    bars = [
        Bar(label, share(real, rows[0]), share(synthetic, rows[1]))
        for label, real, synthetic in zip(binning.labels[kept], *counts.tolist(), strict=True)
    ]
    return Histogram(bars, binning.ticks[kept])


def _blurred(counts: Array, holders: Array) -> Array:
    """Hide where the rows of thin bins lie, since such a bin can be one rare value.

    A run of them is evened out, and a lone one reads as empty. Where the synthetic side is far
    from thin it is no copy, and keeps its shape.
    """
    real, synthetic = counts
    blurred, start = counts.astype(float), 0
    for thin, run in itertools.groupby((~may_show(holders)).tolist()):
        size = len(list(run))
        places = slice(start, start := start + size)
        if thin:
            crowd = max(
                COMMON_FROM * size, 2 * real[places].sum() * (real[places].max() >= COMMON_FROM)
            )
            crowd *= max(synthetic.sum() / real.sum(), 1)
            hidden = blurred[: 1 if synthetic[places].sum() > crowd else 2, places]
            hidden[:] = hidden.mean(axis=1, keepdims=True) if size > 1 else 0
    return blurred
