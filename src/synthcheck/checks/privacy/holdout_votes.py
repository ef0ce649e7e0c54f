"""Whether synthetic rows lie nearer to the training rows than to a holdout. See docs/privacy.md."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from synthcheck.checks.privacy.base import by_name, read_sides
from synthcheck.checks.score import Cause, Context, Score, Undefined, judged, require_values
from synthcheck.columns.column import Array
from synthcheck.columns.table import Fields
from synthcheck.dataset.database import MatchedColumn
from synthcheck.results import Check
from synthcheck.summaries.base import both, gather
from synthcheck.summaries.counts.nulls import height
from synthcheck.summaries.neighbours.nearest import Nearest, Neighbours, scales_of
from synthcheck.summaries.rows.distinct import DistinctRows
from synthcheck.summaries.rows.owners import NOBODY, VACANT
from synthcheck.wording import counted, percent

MOST_PAIRS = 2_500_000_000
FEWEST_QUERIES = 2000
CLEAR_EXCESS = 0.05
"""A model is always a little nearer to its training rows. This much copying is more than that."""
Z_95 = 1.959964
NEAR_COPIES = Cause(
    "Near copies of real rows",
    "Do not release this: make the generator memorise less, such as by stopping its training "
    "earlier.",
)


@dataclass(frozen=True)
class Nearness:
    """The share of synthetic rows whose closest real row is a training row.

    Attributes:
        expected: Its mean over all ways to split the real rows into training and holdout.
        trials: The effective sample size: a binomial with this many trials has its variance.
    """

    share: float
    expected: float
    trials: float

    @classmethod
    def of(
        cls, training: Neighbours, holdout: Neighbours, counts: Array, n: int, h: int
    ) -> Nearness:
        """Weigh the neighbours, among n training and h holdout rows, of rows with these counts."""
        best, weights = training.closer(holdout), counts / counts.sum()
        share = float(counts @ (training.count_of(best) / best.count) / counts.sum())
        # An entity's rows are split off together, so those that are near any of them vote as one.
        owned = (best.owner != VACANT) & (best.owner != NOBODY)
        labels = np.where(owned, best.owner + (training.count_of(best) > 0), best.hash)
        _, first, neighbour = np.unique(labels, return_index=True, return_inverse=True)
        shared_by = np.where(owned, 1, best.count)[first]
        squares = float((np.bincount(neighbour, weights) ** 2 / shared_by).sum())
        # The variance is 0, but for the floor, if every real row is the neighbour of equally many.
        spread = max((squares * (n + h) - 1) / (n + h - 1), (n + h) ** -2)
        return cls(share, n / (n + h), 1 / spread)

    def interval(self) -> tuple[float, float]:
        """Give Wilson's 95% interval."""
        pull = Z_95**2 / self.trials
        reach = math.sqrt(pull * self.share * (1 - self.share) + pull**2 / 4)
        low, high = ((self.share + pull / 2 + side) / (1 + pull) for side in (-reach, reach))
        return max(0.0, round(low, 12)), min(1.0, round(high, 12))

    @property
    def excess(self) -> float:
        """The share of rows that would have to be near copies to give this result."""
        return (self.share - self.expected) / (1 - self.expected)

    def is_excess(self, context: Context) -> bool:
        """Tell whether the excess is both large and, by Chernoff's bound, beyond chance."""
        outcomes = (self.share, self.expected), (1 - self.share, 1 - self.expected)
        divergence = sum(seen * math.log(seen / usual) for seen, usual in outcomes if seen > 0)
        beyond_chance = self.trials * divergence > -math.log(2 * context.alpha)
        return self.excess >= CLEAR_EXCESS and beyond_chance


async def measure_near_copies(
    columns: Sequence[MatchedColumn], keys: tuple[Fields, ...] = ()
) -> Score:
    """Score the share of synthetic rows that are nearer to the holdout than to the real table.

    `keys` has the key of the rows' entities on each side, if chance is judged by entity.
    """
    columns = by_name(columns)
    sides = await read_sides(columns)
    if len(sides) < 3:
        raise Undefined("real", "The holdout has no rows.")
    real, synthetic, holdout = sides
    n, m, h = await gather(height(side[0].table) for side in sides)
    require_values(n, m)
    queries, scales = await both(
        DistinctRows(synthetic, max(FEWEST_QUERIES, MOST_PAIRS // (n + h))),
        scales_of([column.spec.continuous for column in columns], real, holdout),
    )
    ours, _, theirs = keys or ((), (), ())
    neighbours = await both(
        Nearest(real, queries, scales, ours), Nearest(holdout, queries, scales, theirs)
    )
    nearness = Nearness.of(*neighbours, queries.counts, n, h)

    async def explain(context: Context) -> Check:
        low, high = map(percent, nearness.interval())
        message = (
            f"{percent(nearness.share)} of the synthetic rows are nearer to a training row than to "
            f"any holdout row (95% interval {low} to {high}). Fresh real data would have "
            f"{percent(nearness.expected)}."
        )
        fails = nearness.is_excess(context)
        if fails:
            message += f" That is as if {percent(nearness.excess, 0)} of the rows were near copies."
        elif not Nearness(1.0, nearness.expected, nearness.trials).is_excess(context):
            message += " There are too few rows, or holdout rows, for copying to show."
        if (asked := int(queries.counts.sum())) < m:
            message += (
                f" A seeded sample of {asked:,} of the {counted(m, 'synthetic row')} was compared "
                f"with all {n + h:,} real rows."
            )
        severity = nearness.excess if fails else 0.0
        return judged(
            "fail" if fails else "pass",
            message,
            severity,
            1 - nearness.expected,
            NEAR_COPIES,
            details={"share": nearness.share, "interval": list(nearness.interval())},
        )

    return Score(1 - nearness.share, explain=explain)
