"""Numbers that follow their previous value more loosely or closely, or in another direction."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from synthcheck.checks.quality.sequences.base import (
    RANK_BINS,
    Difference,
    SequenceQuality,
    ranking,
    step_grid,
)
from synthcheck.checks.sequences import FEWEST_SEQUENCES, Sequences
from synthcheck.checks.significance import HALVED
from synthcheck.columns.column import Array
from synthcheck.dataset.database import MatchedColumn
from synthcheck.results.charts import Picture
from synthcheck.summaries.base import gather
from synthcheck.summaries.sequences.sums import Lagged, Sums, Transitions
from synthcheck.wording import contrast, quote

LEAST_CHANGE = 0.1
LEAST_NEAR_ONE = 0.02
"""A smaller change matters too, from this size on, if it halves or doubles the distance from 1."""
RANK_SCALE = 1000
DRAWN_BINS = 5
STEPS, CHANGES, RISES, SUM, SQUARES, JUMPS, SHUFFLED_JUMPS = np.eye(len(Lagged.FIGURES))


@dataclass(frozen=True)
class Ratio:
    """A ratio of two weighted sums of the figures of `Lagged`."""

    over: Array
    under: Array

    def estimate(self, sums: Sums) -> tuple[float, float]:
        """Give the ratio and its variance, with each sequence as one draw."""
        under = sums.totals @ self.under
        ratio = sums.totals @ self.over / under
        residual = self.over - ratio * self.under
        return float(ratio), max(float(residual @ sums.products @ residual / under**2), 0.0)


def _correlation(sums: Sums) -> Ratio:
    """Give the correlation of the ranks at the two ends of a step."""
    mean = sums.totals @ SUM / (2 * sums.totals @ STEPS)
    spread = SQUARES - 2 * mean * SUM + 2 * mean**2 * STEPS
    return Ratio(spread - JUMPS, spread)


class Autocorrelation(SequenceQuality):
    question = "Does a number follow on from the one before as real ones do?"

    @classmethod
    async def subjects(cls, sequences: Sequences) -> Sequence[Sequence[MatchedColumn]]:
        return [(column,) for column in sequences.values if column.spec.continuous]

    async def differences(self) -> list[Difference]:
        ranks = await ranking(self.columns[0], RANK_BINS)
        middles = tuple(np.rint((ranks.middles - 0.5) * RANK_SCALE).astype(int).tolist())
        timelines = zip(self.sequences.sides, ranks.sides, strict=True)
        sides = await gather(Lagged(timeline, bins, middles) for timeline, bins in timelines)
        self.require_sequences(sides, "a value in two rows running")
        name = quote(self.columns[0].name)

        def correlated(synthetic: float, real: float) -> str:
            return (
                f"{name} follows its previous value {'less' if synthetic < real else 'more'} "
                "closely than in the real sequences: their correlation by rank is "
                f"{synthetic:z.2f}, against {real:z.2f}."
            )

        def smooth(synthetic: float, real: float) -> str:
            return (
                f"{name} moves {'less' if synthetic < real else 'more'} smoothly around the "
                f"level of its own sequence: {synthetic:z.2f}, against {real:z.2f} in the real "
                "data, where 0 is a random order and 1 is perfectly smooth."
            )

        def rising(synthetic: float, real: float) -> str:
            shares = contrast(synthetic, real, "cases")
            return f"Where {name} changes from one row to the next, it rises in {shares}."

        def changing(synthetic: float, real: float) -> str:
            shares = contrast(synthetic, real, "steps")
            return f"{name} changes from one row of a sequence to the next in {shares}."

        def enough(figure: Array) -> bool:
            return all(side.holders @ figure >= FEWEST_SEQUENCES for side in sides)

        found = []
        if all(side.totals @ _correlation(side).under > side.totals @ STEPS for side in sides):
            found.append(_compare(sides, _correlation, "correlation", correlated))
        if enough(SHUFFLED_JUMPS):
            smoothness = Ratio(SHUFFLED_JUMPS - JUMPS, SHUFFLED_JUMPS)
            # Its scale runs from -1 to 1, and it says less to a reader than the others do.
            found.append(
                replace(_compare(sides, lambda _: smoothness, "smoothness", smooth), weight=0.25)
            )
        if enough(CHANGES):
            found.append(_compare(sides, lambda _: Ratio(RISES, CHANGES), "rises", rising))
        return [*found, _compare(sides, lambda _: Ratio(CHANGES, STEPS), "changes", changing)]

    async def chart(self, reveal: bool) -> Picture:
        ranks = await ranking(self.columns[0], DRAWN_BINS)
        sides = await gather(map(Transitions, self.sequences.sides, ranks.sides, strict=True))
        ends = zip(ranks.bounds, ranks.bounds[1:], strict=False)
        labels = [f"{low:.0%} to {high:.0%}" if low < high else "in between" for low, high in ends]
        grid = step_grid(labels, ranks.sides[0].size, sides, reveal)
        return Picture("The rank of each value against that of the next", grid=grid)


def _compare(
    sides: Sequence[Sums],
    ratio: Callable[[Sums], Ratio],
    name: str,
    words: Callable[[float, float], str],
) -> Difference:
    """Compare a ratio, against the larger of two variances: the sides' own, and the pooled one."""
    pooled = sides[0] + sides[1]
    (real, first), (synthetic, second), (_, joint) = (
        ratio(s).estimate(s) for s in (*sides, pooled)
    )
    variance = max(first + second, joint * sum(pooled.sequences / side.sequences for side in sides))
    low, high = sorted((real, synthetic))
    halved = high - low >= LEAST_NEAR_ONE and 1 - high < HALVED * (1 - low)
    evidence = (high - low) ** 2 / (2 * max(variance, 1e-12))
    matters = high - low >= LEAST_CHANGE or halved
    return Difference(name, real, synthetic, evidence, matters, 1.0, words)
