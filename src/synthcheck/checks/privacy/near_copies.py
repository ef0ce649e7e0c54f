"""Whether rows lie closer to single real rows than fresh ones would. See docs/privacy.md."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from synthcheck.checks.base import Group, TableCheck
from synthcheck.checks.privacy.base import (
    FEWEST_ENTITIES,
    beyond_chance,
    by_name,
    inconclusive,
    record_columns,
)
from synthcheck.checks.privacy.holdout_votes import CLEAR_EXCESS, NEAR_COPIES, measure_near_copies
from synthcheck.checks.privacy.neighbourhood import Neighbourhood, neighbourhood, sampled_neighbours
from synthcheck.checks.privacy.people import people_keys
from synthcheck.checks.score import Cause, Context, Score, judged
from synthcheck.checks.violations import blame
from synthcheck.columns.column import Array
from synthcheck.results import Check, Status
from synthcheck.results.plots import Plot, Row
from synthcheck.summaries.base import gather
from synthcheck.summaries.neighbours.two_nearest import TwoNearest
from synthcheck.summaries.rows.chosen import IsOneOf
from synthcheck.summaries.rows.extracts import RowSearch
from synthcheck.summaries.rows.matches import REAL, SYNTHETIC, Rate
from synthcheck.summaries.rows.violations import FindViolations
from synthcheck.wording import listed, percents, quote

USUAL_RATIO = 0.1
RATIOS = (0.001, 0.02, USUAL_RATIO)
QUANTILES = (0.01, 0.05, 0.2)
LARGEST_RATIO = 0.9
NOTABLE_EXCESS = 0.01
BANDS = ("the same", "very near", "near", "a usual distance", "far")
BAND_QUANTILES = (0.05, 0.25, 0.75)
SOME_NEAR_COPIES = Cause(
    "Some rows are very close to real rows",
    "Look at these rows, and make the generator memorise less if they could point to someone.",
)


@dataclass(frozen=True)
class Closeness:
    """The shares of synthetic and of fresh real rows that have at most some distance ratio."""

    ratio: float
    synthetic: Rate
    fresh: Rate
    by_entity: bool

    @classmethod
    def at(cls, ratio: float, sides: Sequence[TwoNearest]) -> Closeness:
        """Compare at one ratio. Of the real table and a holdout, the one with more counts."""
        real, synthetic, *holdout = sides
        twins = _rate(real, real.ratio <= ratio)
        rates = [
            Rate(twins.hits / 2, twins.rows / 2),
            *(_rate(h, h.near(ratio)) for h in holdout),
        ]
        if holdout and not beyond_chance(rates[1], rates[0], 0.05):
            rates = [rates[0] + rates[1]]
        found = _rate(synthetic, synthetic.near(ratio))
        return cls(ratio, found, rates[-1], real.rows.owners is not None)

    @property
    def excess(self) -> float:
        """The share of rows that would have to be near copies to give this result."""
        return (self.synthetic.share - self.fresh.share) / max(1 - self.fresh.share, 1e-9)

    def is_excess(self, alpha: float) -> bool:
        """Tell whether there are half as many again as in fresh data, and beyond chance."""
        large = self.excess >= NOTABLE_EXCESS and self.synthetic.share >= 1.5 * self.fresh.share
        return large and beyond_chance(self.synthetic, self.fresh, alpha)

    def __str__(self) -> str:
        times = (
            f"{1 / self.ratio:,.0f}"
            if self.ratio <= 0.2
            else f"{math.floor(10 / self.ratio) / 10:g}"
        )
        other = "any row of another entity" if self.by_entity else "any other"
        ours, theirs = percents(self.synthetic.share, self.fresh.share)
        return (
            f"{ours} of the synthetic rows are at least {times} times nearer to one real row than "
            f"to {other}, without being equal to it. Fresh real data would have {theirs}."
        )


def _rate(found: TwoNearest, marked: Array) -> Rate:
    """Give the share of marked rows, in as many trials as there are independent ones.

    Equal rows count as one trial, and so do marked rows that are near the same real row. So do
    the rows of one entity, and those that are near one entity.
    """
    counts = found.rows.counts.astype(float)
    if not len(counts):
        return Rate(0, 0)
    trials, share = counts.sum() ** 2 / (counts @ counts), counts[marked].sum() / counts.sum()
    if share:
        trials = min(trials, _effective(found.nearest[marked], counts[marked]) / share)
    if found.rows.owners is not None:
        # One key for all synthetic rows must not excuse them, so there is a least number.
        trials = min(trials, max(_effective(found.rows.first_owners, counts), FEWEST_ENTITIES))
    return Rate(float(share * trials), float(trials))


def _effective(groups: Array, counts: Array) -> float:
    """Give the number of equal groups that would weigh as these do (Kish's formula)."""
    sizes = np.bincount(groups, counts)
    return float(sizes.sum() ** 2 / (sizes @ sizes))


class NearCopies(TableCheck):
    question = "Are rows suspiciously close to real ones?"
    group = Group.COPIED_ROWS
    cause = NEAR_COPIES
    unchecked = "near copies"

    async def measure(self) -> Score:
        columns = tuple(by_name(record_columns(self.table, self.scope.database)))
        keys = await people_keys(self.scope.database, self.table.name)
        place = await neighbourhood(columns, keys)
        sides = await gather(sampled_neighbours(place, side) for side in range(len(place.sides)))
        usual = Closeness.at(USUAL_RATIO, sides)
        votes = await measure_near_copies(columns, keys) if len(sides) > 2 else None

        async def explain(context: Context) -> Check:
            check = await conclude(context)
            return replace(check, details=check.details | {"distances": _distances(sides)})

        async def conclude(context: Context) -> Check:
            found = await _judge(place, sides, usual, context)
            if votes is None or votes.explain is None:
                return found
            voted = await votes.explain(context)
            if not found.is_finding:
                blind = "inconclusive" in found.details and not voted.is_finding
                return inconclusive(voted, found.details["inconclusive"]) if blind else voted
            if voted.status == "fail":
                found = NEAR_COPIES.given_to(replace(found, status="fail"))
            message, details = f"{found.message} {voted.message}", found.details | voted.details
            return replace(found, message=message, expected=voted.expected, details=details)

        return Score(votes.value if votes else 1 - usual.synthetic.share, explain=explain)

    @classmethod
    def plots(cls, check: Check) -> Iterator[Plot]:
        sides, details = ("Fresh real data", "Synthetic"), check.details
        shares = {}
        if "near_share" in details:
            caption = "Rows that are far nearer to one real row than to any other"
            shares[caption] = details["real_share"], details["near_share"], "are that near"
        if "share" in details and check.expected is not None:
            caption = "Rows that are nearer to a training row than to any holdout row"
            shares[caption] = 1 - check.expected, details["share"], "lie nearer the training rows"
        for caption, (fresh, found, words) in shares.items():
            ours, theirs = percents(found, fresh)
            gist = f"{ours} {words}, against {theirs} of fresh rows"
            yield Plot(caption, [Row("", fresh, found, check.is_finding)], gist, sides)
        if bands := details.get("distances"):
            rows = [Row(each["distance"], each["fresh"], each["synthetic"]) for each in bands]
            yield Plot("How far rows are from their nearest real row", rows, "", sides)


def _distances(sides: Sequence[TwoNearest]) -> list[dict[str, Any]]:
    """Share out both sides' rows by their distance to a real row, in bands that fresh rows set."""
    fresh = sides[-1] if len(sides) > 2 and len(sides[-1].rows) else sides[REAL]
    apart = fresh.first[(fresh.first > 0) & np.isfinite(fresh.first)]
    if not len(apart) or not len(sides[SYNTHETIC].rows):
        return []
    edges = np.r_[0, np.quantile(apart, BAND_QUANTILES, method="lower")]
    shares = (
        np.bincount(edges.searchsorted(side.first), side.rows.counts, len(BANDS))
        / side.rows.counts.sum()
        for side in (fresh, sides[SYNTHETIC])
    )
    return [
        {"distance": band, "fresh": round(float(usual), 6), "synthetic": round(float(found), 6)}
        for band, usual, found in zip(BANDS, *shares, strict=True)
    ]


async def _judge(
    place: Neighbourhood, sides: Sequence[TwoNearest], usual: Closeness, context: Context
) -> Check:
    real, synthetic = sides[REAL], sides[SYNTHETIC]
    quantiles = np.quantile(real.ratio, QUANTILES) if len(real.rows) else ()
    ratios = sorted({*RATIOS, *(float(q) for q in quantiles if RATIOS[0] < q <= LARGEST_RATIO)})
    alpha, expected = context.alpha / len(ratios), 1 - usual.fresh.share
    excesses = [c for c in (Closeness.at(r, sides) for r in ratios) if c.is_excess(alpha)]
    asked, m = int(synthetic.rows.counts.sum()), place.heights[SYNTHETIC]
    searched, n = int(place.reference.counts.sum()), place.heights[REAL]
    blocked = len(place.blocks) > 1
    among = f"{searched:,} of the {n:,}" if blocked else f"all {n:,}"
    sampled = asked < m or blocked
    note = (
        f" A seeded sample of {asked:,} of the {m:,} synthetic rows was compared with {among} "
        "real rows." * sampled
    )
    if place.grid:
        note += f" Left out, as they form a grid: {listed(map(quote, place.grid), 4)}."
    if not excesses:
        every = Rate(usual.synthetic.rows, usual.synthetic.rows)
        blind = not replace(usual, synthetic=every).is_excess(alpha)
        excuse = (
            "The rows are too few or too alike for near copies to show."
            if blind
            else "That is no clear excess."
        )
        check = judged("pass", f"{usual} {excuse}{note}", expected=expected)
        return inconclusive(check, excuse) if blind else check
    largest = max(closeness.excess for closeness in excesses)
    # The tightest ratio that holds most of the excess blames the fewest innocent rows.
    found = next(closeness for closeness in excesses if closeness.excess >= 0.85 * largest)
    test = IsOneOf(place.sides[SYNTHETIC], synthetic.rows.hashes[synthetic.near(found.ratio)])
    status: Status = "fail" if largest >= CLEAR_EXCESS else "warn"
    cause = NEAR_COPIES if status == "fail" else SOME_NEAR_COPIES
    check = blame(await FindViolations(test), m, f"{found}{note}", status, cause)
    details = {"rows": m, "near_share": found.synthetic.share, "real_share": found.fresh.share}
    check = replace(check, severity=found.excess, expected=expected, values={}, details=details)
    if not sampled:
        return check
    search = RowSearch(test.shown, partial(place.all_near, found.ratio))
    message = f"{check.message} --invalid-rows searches every row."
    return replace(check, failed_rows=None, test=search, message=message)
