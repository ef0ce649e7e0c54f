"""Where two distributions of numbers or dates differ, in round figures that are exactly true.

A region is a single value, a tail or a stretch between two values. Each is tested against its own
size, so that a small one that is halved or doubled is seen.
"""

import itertools
import math
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, cast

import numpy as np
import polars as pl

from synthcheck.checks.clusters import EntitySample
from synthcheck.checks.redaction import (
    FEWEST_ROWS_FOR_POSITIONS,
    may_show,
    owners_around,
    position,
    round_step,
)
from synthcheck.checks.significance import HALVED, changed_groups, log_likelihood_ratio, matters
from synthcheck.columns.column import Array, per_second
from synthcheck.columns.table import Field
from synthcheck.summaries.base import both

QUANTILES = 32
FINE_QUANTILES = 256
"""A value that holds one such share of a side is sure to be on the grid."""
WINDOWS = (2, 4, 8, 16)
"""The widths, in steps of the grid, of the stretches that are tested."""
CALENDAR = {"Y": 365.25 * 86400, "M": 30.4 * 86400, "D": 86400, "h": 3600, "m": 60, "s": 1}

RankOf = Callable[[Array], Awaitable[Array]]
"""Counts each side's values below and up to some points, in the shape (side, 2, points)."""


@dataclass(frozen=True)
class Region:
    """The values above `low` and up to `high`; None leaves an end open. If equal, that value."""

    low: float | None
    high: float | None
    real: float
    synthetic: float
    evidence: float = 0.0

    @property
    def change(self) -> float:
        """The share that the synthetic side has more than the real one."""
        return self.synthetic - self.real

    @property
    def is_value(self) -> bool:
        """Whether it is a single value."""
        return self.low == self.high


def grid_ranks(n: int, quantiles: int = QUANTILES) -> Array:
    """Give evenly spaced ranks, and ever closer ones toward each end."""
    tail = np.r_[0, 2 ** np.arange(2, max(n // QUANTILES, 1).bit_length())]
    return np.unique(np.r_[tail, (n - 1) * np.arange(quantiles) // quantiles, n - 1 - tail])


class RankGrid:
    """Both sides' counts at the points of a grid, which holds the extremes of each."""

    def __init__(
        self,
        points: Array,
        ranks: Array,
        rank_of: RankOf,
        dtype: pl.DataType,
        real: Field | None = None,
    ) -> None:
        self.real = real
        self.points, self.rank_of, self.dtype = points, rank_of, dtype
        self.below, self.through = ranks[:, 0], ranks[:, 1]
        self.n, self.m = self.through[:, -1].tolist()
        self.beyond_chance = False

    def quantiles(self, *shares: float) -> Array:
        """Give each side's values at about these shares of its rows."""
        sides = zip(self.through, (self.n, self.m), strict=True)
        return np.array(
            [self.points[t.searchsorted(np.array(shares) * size)] for t, size in sides], float
        )

    def effects(
        self, lows: Sequence[Any], highs: Sequence[Any], sample: EntitySample | None
    ) -> Array:
        """Give the design effects of regions, which are all single values or all wider."""
        if sample is None or self.real is None or not lows:
            return np.ones(1)
        starts, ends = (
            np.array([way * math.inf if at is None else at for at in some], float)
            for way, some in ((-1, lows), (1, highs))
        )
        if lows != highs:
            return sample.of_ranges(self.real, starts, ends).each
        own = sample.of_ranges(self.real, np.nextafter(starts, -math.inf), ends).own
        return np.maximum(own, sample.of_values(self.real)[1].typical)

    def _changed(
        self,
        counts: Array,
        lows: Sequence[Any],
        highs: Sequence[Any],
        alpha: float,
        sample: EntitySample | None,
    ) -> list[Region]:
        """Give the regions that differ beyond chance and matter, the clearest first."""
        test = partial(changed_groups, counts[0], counts[1], self.n, self.m, alpha)
        evidence = test()
        if sample is not None and evidence.any():  # Entities can only weaken the evidence.
            evidence = test(effect=self.effects(lows, highs, sample))
        self.beyond_chance |= bool(evidence.any())
        real, synthetic = counts[0] / self.n, counts[1] / self.m
        found = np.flatnonzero((evidence > 0) & matters(real, synthetic))
        order = found[np.argsort(-evidence[found], kind="stable")].tolist()
        return [
            Region(lows[i], highs[i], float(real[i]), float(synthetic[i]), float(evidence[i]))
            for i in order
        ]

    def values(self, alpha: float, sample: EntitySample | None) -> list[Region]:
        """Give the single values whose share has changed."""
        points = self.points.tolist()
        return self._changed(self.through - self.below, points, points, alpha, sample)

    def tails(self, alpha: float, sample: EntitySample | None) -> list[Region]:
        """Give the low and the high ends, up to half of the rows, whose share has changed."""
        low = self.through.sum(axis=0) <= (self.n + self.m) / 2
        counts = np.where(low, self.through, self.through[:, -1:] - self.through)
        sided = list(zip(self.points.tolist(), low.tolist(), strict=True))
        lows, highs = (
            [None if is_low == end else at for at, is_low in sided] for end in (True, False)
        )
        return self._changed(counts, lows, highs, alpha, sample)

    def stretches(self, alpha: float, sample: EntitySample | None) -> list[Region]:
        """Give the stretches between two points that are halved or doubled."""
        points, size = self.points, len(self.points)
        starts = np.concatenate([np.arange(max(size - width, 0)) for width in (1, *WINDOWS)])
        ends = np.concatenate([np.arange(width, size) for width in (1, *WINDOWS)])
        counts = self.through[:, ends] - self.through[:, starts]
        found = self._changed(counts, points[starts].tolist(), points[ends].tolist(), alpha, sample)
        return [r for r in found if min(r.real, r.synthetic) < HALVED * max(r.real, r.synthetic)]

    async def describe(self, region: Region, reveal: bool) -> tuple[Region, str | None]:
        """Give a like region whose ends may be shown, and words for it; None if there is none."""
        if not reveal and self.n < FEWEST_ROWS_FOR_POSITIONS:
            return region, None
        ends = [
            [] if end is None else [end, *self._round(end) * (not region.is_value)]
            for end in (region.low, region.high)
        ]
        points = np.array(
            [*ends[0], *ends[1]], self.points.dtype if self.dtype == pl.Datetime else None
        )
        ranks, owned = await both(
            self.rank_of(points), owners_around(None if reveal else self.real, points)
        )
        below, through = ranks.transpose(1, 0, 2)
        held, exact = through[0] - below[0], np.isin(points, [ends[0][:1] + ends[1][:1]])
        inside = may_show(np.minimum(through[0], self.n - through[0])) & owned[0] & owned[2]
        safe = (may_show(held, reveal) & owned[1]) | (~exact & (held == 0) & inside)
        if region.is_value:
            return region, position(points[0].item(), self.dtype) if safe[0] else None
        sizes = np.array([self.n, self.m])
        choices = [
            [(points[i].item(), through[:, i]) for i in places if safe[i]]
            if len(places)
            else [(None, edge)]
            for places, edge in (
                (range(len(ends[0])), 0 * sizes),
                (range(len(ends[0]), len(points)), sizes),
            )
        ]
        best = None
        rows = np.array([region.real * self.n, region.synthetic * self.m]).round()
        least = float(log_likelihood_ratio(rows[0], rows[1], self.n, self.m)) / 4
        for (low, before), (high, after) in itertools.product(*choices):
            counts = after - before
            if counts.min() >= 0:
                evidence = float(log_likelihood_ratio(counts[0], counts[1], self.n, self.m))
                real, synthetic = (counts / sizes).tolist()
                each = Region(low, high, real, synthetic, evidence)
                if each.change * region.change > 0 and evidence > (
                    best.evidence if best else least
                ):
                    best = each
        return (region, None) if best is None else (best, self._words(best))

    async def is_isolated(self, at: float) -> bool:
        """Tell whether no real value is near a number, so that it gives none away."""
        low, middle, high = self.quantiles(0.05, 0.5, 0.95)[0].tolist()
        margin = max((high - low) / 40, abs(at - middle) / 10)
        if self.dtype == pl.Datetime or not 0 < margin < 1e300:
            return False
        (below, through), _ = await self.rank_of(np.array([at - margin, at + margin]))
        return bool(below[0] == through[1])

    def locate(self, region: Region, subject: str) -> str:
        """Say where a region is by the ranks of the real values, which gives none of them away."""
        if region.low is None or region.high is None:
            return f"the {'low' if region.low is None else 'high'} end of {subject}"
        places = self.points.searchsorted([region.low, region.high]).clip(0, len(self.points) - 1)
        start, end = (5 * round(20 * rows / self.n) for rows in self.through[0, places].tolist())
        if start == end:
            ends = {0: "at the low end of the real ones", 100: "at the high end of the real ones"}
            where = ends.get(start, f"near the real {start}th percentile")
        else:
            first = f"{start}th percentile" if start else "minimum"
            last = f"{end}th percentile" if end < 100 else "maximum"
            where = f"from about the real {first} to the {last}"
        return f"{'one value' if region.is_value else 'a stretch'} of {subject}, {where},"

    def _words(self, region: Region) -> str:
        above, up_to = (
            ("after", "no later than") if self.dtype == pl.Datetime else ("above", "at most")
        )
        ends = (above, region.low), (up_to, region.high)
        return " and ".join(
            f"{word} {position(at, self.dtype)}" for word, at in ends if at is not None
        )

    def _round(self, at: float) -> list[float]:
        """Give round places near a point, no finer than suits the spread of the real values."""
        low, middle, high = self.quantiles(0.05, 0.5, 0.95)[0].tolist()
        finest = max(high - low, abs(at - middle)) / 40
        if not math.isfinite(at) or not 1e-300 < finest < 1e300:
            return []
        if self.dtype != pl.Datetime:
            steps = (
                round_step(max(finest * size, self.dtype.is_integer())) for size in (8, 4, 2, 1)
            )
            return [
                float(f"{way(at / step) * step:.12g}")
                for step in steps
                for way in (math.floor, math.ceil)
            ]
        scale = int(per_second(self.dtype))
        moment = np.datetime64(int(at // scale), "s")
        units = [unit for unit, seconds in CALENDAR.items() if seconds * scale >= finest]
        starts = (
            moment.astype(f"M8[{unit}]") + np.timedelta64(step, cast(Any, unit))
            for unit in units
            for step in (0, 1)
        )
        places = (int(start.astype("M8[s]").astype(np.int64)) * scale for start in starts)
        return [place for place in places if abs(place) < 2**63]
