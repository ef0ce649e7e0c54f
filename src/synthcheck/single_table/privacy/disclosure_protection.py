import math
from typing import Any

from synthcheck.arguments import check_count
from synthcheck.checks.score import Context, Score, Undefined, judged, require_values
from synthcheck.errors import InputError
from synthcheck.results import Check
from synthcheck.single_table.base import (
    SingleTableMetric,
    check_subsampling,
    named_columns,
    open_one_table,
    require_same_columns,
)
from synthcheck.single_table.privacy.attribution import discrete_rows, hit_rate
from synthcheck.wording import listed, percent, quote

METHODS = ("cap", "zero_cap", "generalized_cap")


class DisclosureProtection(SingleTableMetric):
    """How often a guess at sensitive values is wrong, relative to a blind guess; at most 1.

    The best score is 1. Someone knows a real row's `known_column_names`, and takes its
    `sensitive_column_names` from a synthetic row that agrees in those. Where none agrees, the
    `computation_method` `cap` skips the real row, `zero_cap` counts a wrong guess, and
    `generalized_cap` uses the rows that agree most. `continuous_column_names` are first cut into
    `num_discrete_bins` bins.

    >>> import polars as pl
    >>> real = pl.DataFrame({"town": ["a", "b"], "ill": [True, False]})
    >>> DisclosureProtection.compute(real, real, ["town"], ["ill"])
    0.0
    """

    name = None
    area = "privacy"

    @classmethod
    async def score(
        cls,
        real_data: Any,
        synthetic_data: Any,
        known_column_names: Any = None,
        sensitive_column_names: Any = None,
        computation_method: str = "cap",
        continuous_column_names: Any = None,
        num_discrete_bins: int = 10,
    ) -> Score:
        method = str(computation_method).lower()
        if method not in METHODS:
            raise InputError(f"computation_method must be one of {listed(map(quote, METHODS))}.")
        check_count(num_discrete_bins, "num_discrete_bins")
        table = await open_one_table(real_data, synthetic_data)
        require_same_columns(table)
        known = named_columns(table, "known_column_names", known_column_names)
        columns = known + named_columns(table, "sensitive_column_names", sensitive_column_names)
        binned = named_columns(table, "continuous_column_names", continuous_column_names, least=0)
        require_values(table.real_rows, table.synthetic_rows)
        real, synthetic = await discrete_rows(columns, binned, num_discrete_bins)
        hits = hit_rate(real, synthetic, len(known), method)
        blind = 1 / math.prod(column.n_unique() for column in real.columns[len(known) :])
        breakdown = {"cap_protection": 1 - hits, "baseline_protection": 1 - blind}
        if blind == 1:
            raise Undefined("real", "The sensitive columns never vary.", breakdown=breakdown)
        if math.isnan(hits):
            reason = "No synthetic row agrees with a real row in the known columns."
            raise Undefined("neither", reason, breakdown=breakdown)

        async def explain(context: Context) -> Check:
            return judged(
                "not_applicable",
                f"Knowing {listed((quote(c.name) for c in known), 8)}, a guess from the synthetic "
                f"data is right {percent(hits)} of the time, and a blind one {percent(blind)}. "
                "True patterns help the guess as copies do, so this is not judged. "
                "`evaluate` with a holdout and `sensitive=` judges it against a control.",
                details=breakdown,
            )

        return Score(min(1.0, (1 - hits) / (1 - blind)), breakdown, explain)


class DisclosureProtectionEstimate(SingleTableMetric):
    """The exact DisclosureProtection: all rows are used, whatever the three further options say.

    >>> import polars as pl
    >>> real = pl.DataFrame({"town": ["a", "b"], "ill": [True, False]})
    >>> DisclosureProtectionEstimate.compute(real, real, ["town"], ["ill"], num_rows_subsample=1)
    0.0
    """

    name = None
    area = "privacy"

    @classmethod
    async def score(
        cls,
        real_data: Any,
        synthetic_data: Any,
        known_column_names: Any = None,
        sensitive_column_names: Any = None,
        computation_method: str = "cap",
        continuous_column_names: Any = None,
        num_discrete_bins: int = 10,
        num_rows_subsample: int | None = 1000,
        num_iterations: int = 10,
        verbose: bool = True,
    ) -> Score:
        check_subsampling(num_rows_subsample, num_iterations)
        return await DisclosureProtection.score(
            real_data,
            synthetic_data,
            known_column_names,
            sensitive_column_names,
            computation_method,
            continuous_column_names,
            num_discrete_bins,
        )
