"""Pairs with a category whose contingency table has changed."""

import math
from collections.abc import Sequence
from typing import Any, Self, cast

import numpy as np

from synthcheck.checks.clusters import EntitySample
from synthcheck.checks.quality.pairs.base import PairCheck
from synthcheck.checks.quality.pairs.dependence import Dependence
from synthcheck.checks.quality.pairs.effects import cell_effect
from synthcheck.checks.score import Score, require_values
from synthcheck.checks.significance import expected_overlap, expected_overlaps
from synthcheck.columns.column import Array
from synthcheck.summaries.base import gather
from synthcheck.summaries.pairs.crosstab import associations
from synthcheck.summaries.pairs.pair import Axes, Pair, Variable
from synthcheck.summaries.pairs.stacks import for_each_stack


class ContingencySimilarity(PairCheck):
    question = "Do two columns go together as real ones do?"

    @staticmethod
    def applies(first: Variable, second: Variable) -> bool:
        return not (first.continuous and second.continuous)

    @property
    def is_strong(self) -> bool:
        threshold = self.scope.real_association_threshold
        return not threshold or self.score.breakdown["real_association"] > threshold

    @classmethod
    async def measure_stacked(cls, checks: Sequence[Self]) -> dict[Self, Score]:
        scores: dict[Self, Score] = {}

        async def score_stack(places: list[int], counts: Array) -> None:
            real, synthetic = counts.reshape(2, len(places), -1)
            n, m = int(real[0].sum()), int(synthetic[0].sum())
            if not n or not m:
                return
            some = [checks[place] for place in places]
            overlaps = np.minimum(real * m, synthetic * n).sum(axis=1) / (n * m)
            effects = [cell_effect(c.first.sample, c._equal_pair()) for c in some if c.first.sample]
            expected = expected_overlaps(real.astype(np.int64), n, m, effects)
            figures = overlaps.clip(max=1).tolist(), associations(counts[0]), expected.tolist()
            for check, value, strength, fresh in zip(some, *figures, strict=True):
                explain = Dependence(check.first.variable, check.second.variable, fresh)
                scores[check] = Score(value, {"real_association": strength}, explain)

        axes = [(check.first.equal_axes, check.second.equal_axes) for check in checks]
        await for_each_stack(cast(list[tuple[Axes, Axes]], axes), score_stack)
        return scores

    def _equal_pair(self, threshold: float = 0) -> Pair:
        first, second = self.first, self.second
        axes = first.equal_axes, second.equal_axes
        return Pair((first.variable, second.variable), axes, threshold)

    async def measure(self) -> Score:
        thorough, threshold = self.scope.thorough, self.scope.real_association_threshold
        pair = self._equal_pair(0 if thorough else threshold)
        if thorough:  # The tables that explain the score are counted in the same pass.
            await gather([*self.quantile_pair().tables(), *pair.tables()])
        strength = await pair.association() if threshold else math.nan
        if thorough or not threshold or strength > threshold:
            return await compare_pair(pair, {"real_association": strength})
        return Score(math.nan, {"real_association": strength})


async def compare_pair(pair: Pair, breakdown: dict[str, Any]) -> Score:
    """Score the overlap of a pair's two tables."""
    counts = await pair.aligned_counts()
    require_values(counts.real_rows, counts.synthetic_rows, breakdown=breakdown)
    first, second = pair.variables

    def expected(sample: EntitySample | None) -> float:
        return expected_overlap(counts, effect=cell_effect(sample, pair))

    return Score(counts.overlap(), breakdown, Dependence(first, second, expected))
