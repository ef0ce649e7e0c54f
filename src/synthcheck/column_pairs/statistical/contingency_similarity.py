import math
from typing import Any

from synthcheck.arguments import check_count, check_threshold
from synthcheck.checks.quality.pairs.contingency import compare_pair
from synthcheck.checks.score import Score, Undefined
from synthcheck.column_pairs.base import ColumnPairsMetric, open_pair
from synthcheck.summaries.pairs.pair import Variable, pair_of


class ContingencySimilarity(ColumnPairsMetric):
    """One minus the total variation distance between the shares of two columns' combinations.

    The best score is 1. Missing is a category. The `continuous_column_names` are cut into
    `num_discrete_bins` bins of equal width over the real range. With a
    `real_association_threshold`, a real Cramér's V no higher gives NaN. `num_rows_subsample` is
    accepted, and all rows are used.

    >>> import polars as pl
    >>> real = pl.DataFrame({"a": list("xxyy"), "b": list("ppqq")})
    >>> ContingencySimilarity.compute(real, real.with_columns(a=pl.Series(list("xyxy"))))
    0.5
    """

    @classmethod
    async def score(
        cls,
        real_data: Any,
        synthetic_data: Any,
        continuous_column_names: Any = None,
        *args: Any,
        **options: Any,
    ) -> Score:
        first, second = await open_pair(
            real_data, synthetic_data, list(continuous_column_names or ())
        )
        return await cls.measure(first, second, *args, **options)

    @staticmethod
    async def measure(
        first: Variable,
        second: Variable,
        num_discrete_bins: int = 10,
        num_rows_subsample: int | None = None,
        real_association_threshold: float = 0,
    ) -> Score:
        check_count(num_discrete_bins, "num_discrete_bins")
        check_count(1 if num_rows_subsample is None else num_rows_subsample, "num_rows_subsample")
        check_threshold(real_association_threshold, "real_association_threshold")
        pair = await pair_of(first, second, num_discrete_bins, real_association_threshold)
        breakdown = {"real_association": math.nan}
        if real_association_threshold:
            breakdown["real_association"] = await pair.association()
            if not breakdown["real_association"] > real_association_threshold:
                raise Undefined(
                    "neither", "The real association is below the threshold.", None, breakdown
                )
        return await compare_pair(pair, breakdown)
