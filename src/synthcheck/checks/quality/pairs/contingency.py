"""Pairs with a category whose contingency table has changed."""

import math
from typing import Any

from synthcheck.checks.clusters import EntitySample
from synthcheck.checks.quality.pairs.base import PairCheck
from synthcheck.checks.quality.pairs.dependence import Dependence
from synthcheck.checks.quality.pairs.effects import cell_effect
from synthcheck.checks.score import Score, require_values
from synthcheck.checks.significance import expected_overlap
from synthcheck.summaries.base import gather
from synthcheck.summaries.pairs.pair import Pair, Variable


class ContingencySimilarity(PairCheck):
    question = "Do two columns go together as real ones do?"

    @staticmethod
    def applies(first: Variable, second: Variable) -> bool:
        return not (first.continuous and second.continuous)

    @property
    def is_strong(self) -> bool:
        threshold = self.scope.real_association_threshold
        return not threshold or self.score.breakdown["real_association"] > threshold

    async def measure(self) -> Score:
        first, second, thorough = self.first, self.second, self.scope.thorough
        threshold = self.scope.real_association_threshold
        variables, axes = (first.variable, second.variable), (first.equal_axes, second.equal_axes)
        pair = Pair(variables, axes, 0 if thorough else threshold)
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
