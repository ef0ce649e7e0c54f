"""CorrelationSimilarity."""

import math
from functools import partial

from synthcheck.arguments import check_threshold
from synthcheck.column_pairs.base import ColumnPairsMetric
from synthcheck.columns.table import Field
from synthcheck.errors import ConstantInputError, InputError, SynthcheckError
from synthcheck.findings.dependence import explain_dependence
from synthcheck.findings.diagnosis import Score, Undefined
from synthcheck.summaries.base import gather
from synthcheck.summaries.numeric.derived import ranked
from synthcheck.summaries.numeric.extent import Extent
from synthcheck.summaries.numeric.moments import CoMoments, JointSpread
from synthcheck.summaries.pairs.pair import Variable
from synthcheck.wording import quote


class CorrelationSimilarity(ColumnPairsMetric):
    """One minus half the difference between two columns' real and synthetic correlation.

    The best score is 1. `coefficient` is `Pearson` or `Spearman`. Rows with a missing value are
    left out. With a `real_correlation_threshold`, a real correlation no stronger gives NaN.

    >>> import polars as pl
    >>> real = pl.DataFrame({"x": [1, 2, 3], "y": [1, 2, 3]})
    >>> round(CorrelationSimilarity.compute(real, real.with_columns(y=-pl.col("y"))), 9)
    0.0
    """

    continuous = True

    @staticmethod
    async def measure(
        first: Variable,
        second: Variable,
        coefficient: str = "Pearson",
        real_correlation_threshold: float = 0,
    ) -> Score:
        if coefficient not in ("Pearson", "Spearman"):
            raise InputError("coefficient must be 'Pearson' or 'Spearman'.")
        check_threshold(real_correlation_threshold, "real_correlation_threshold")
        sides = [(first.real, second.real), (first.synthetic, second.synthetic)]
        columns = (
            await gather(ranked(*side) for side in sides) if coefficient == "Spearman" else sides
        )
        real, synthetic = await gather(CoMoments(*side) for side in columns)
        before, after = real.correlation, synthetic.correlation
        breakdown = {"real": before, "synthetic": math.nan}
        if math.isnan(before):
            raise Undefined("real", *await _why_not(sides[0], real, "real"), breakdown)
        if math.isnan(after):
            raise Undefined(
                "synthetic", *await _why_not(sides[1], synthetic, "synthetic"), breakdown
            )
        if 0 < real_correlation_threshold >= abs(before):
            raise Undefined(
                "neither", "The real correlation is below the threshold.", None, breakdown
            )
        breakdown["synthetic"] = after
        noise = math.sqrt(2 / math.pi * (1 / real.first.count + 1 / synthetic.first.count))
        expected = 1 - (1 - before**2) * noise / 2
        value = 1 - abs(before - after) / 2
        return Score(value, breakdown, partial(explain_dependence, first, second, expected))


async def _why_not(
    fields: tuple[Field, Field], spread: JointSpread, side: str
) -> tuple[str, type[SynthcheckError] | None]:
    for field, extent in zip(fields, await gather(map(Extent, fields)), strict=True):
        if not extent.width:
            return (
                f"The {side} column {quote(field.name)} is constant, so it has no correlation.",
                ConstantInputError,
            )
    if spread.first.count < 2:
        return f"Fewer than two {side} rows have a usable value in both columns.", InputError
    return f"A column is constant in the {side} rows that have both values.", None
