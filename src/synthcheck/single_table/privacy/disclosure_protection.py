import math
from typing import Any

import numpy as np
import polars as pl

from synthcheck.arguments import check_count
from synthcheck.checks.score import Context, Score, Undefined, judged, require_values
from synthcheck.columns.column import Array, Column
from synthcheck.columns.table import Fields
from synthcheck.dataset.database import MatchedColumn, MatchedTable
from synthcheck.dataset.resolve import as_continuous, as_discrete
from synthcheck.errors import InputError
from synthcheck.results import Check
from synthcheck.single_table.base import (
    SingleTableMetric,
    check_subsampling,
    open_one_table,
    require_same_columns,
)
from synthcheck.summaries.base import gather
from synthcheck.summaries.neighbours.distances import closest_pairs
from synthcheck.summaries.neighbours.nearest import scales_of
from synthcheck.summaries.numeric.extent import Range
from synthcheck.summaries.rows.distinct import Rows, all_rows, distinct
from synthcheck.summaries.rows.equality import first_equal_rows
from synthcheck.wording import listed, percent, quote, suggestion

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
        known = _named(table, "known_column_names", known_column_names)
        columns = known + _named(table, "sensitive_column_names", sensitive_column_names)
        binned = _named(table, "continuous_column_names", continuous_column_names, least=0)
        require_values(table.real_rows, table.synthetic_rows)
        real, synthetic = await _discrete_rows(columns, binned, num_discrete_bins)
        hits = _hit_rate(real, synthetic, len(known), method)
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


def _named(table: MatchedTable, option: str, names: Any, least: int = 1) -> list[MatchedColumn]:
    names = [] if names is None else [names] if isinstance(names, str) else list(names)
    if len(names) < least:
        raise InputError(f"{option} must list at least one column.")
    for name in names:
        if name not in table.columns:
            raise InputError(
                f"{option} lists {quote(name)}, which is not a column that can be compared."
                + suggestion(name, table.columns)
            )
    return [table.columns[name] for name in dict.fromkeys(names)]


async def _discrete_rows(
    columns: list[MatchedColumn], binned: list[MatchedColumn], bins: int
) -> list[Rows]:
    async def read(column: MatchedColumn) -> Fields:
        stored = column.real, column.synthetic
        return (await (as_continuous(stored) if column in binned else as_discrete(stored))).fields

    sides = list(zip(*await gather(map(read, columns)), strict=True))
    scales = await scales_of([column in binned for column in columns], sides[0])
    tables = await gather(map(all_rows, sides))
    if not any(scales):
        return tables
    return [
        distinct(
            [
                Column(values if scale is None else _cut(values, scale, bins))
                for values, scale in zip(rows.columns, scales, strict=True)
            ],
            rows.counts,
        )
        for rows in tables
    ]


def _cut(values: pl.Series, real: Range, bins: int) -> pl.Series:
    """Number bins of equal width, closed on the right, the outer two unbounded; -1 is missing."""
    low, high = (0.0, 1.0) if real.empty else (float(real.low), float(real.high))
    margin = 0.001 * (abs(low) or 1.0) if low == high else 0.0
    edges = 2 * np.linspace((low - margin) / 2, (high + margin) / 2, bins + 1)[1:-1]  # No overflow.
    numbers = values.to_physical().cast(pl.Float64).to_numpy()
    return pl.Series(np.where(np.isnan(numbers), -1, edges.searchsorted(numbers, "left")))


def _hit_rate(real: Rows, synthetic: Rows, known: int, method: str) -> float:
    """Give the mean chance of a right guess. The first `known` columns are known to the guesser.

    It is NaN if the method skips every real row.
    """
    alike = _synthetic_rows_like(real, synthetic, known)
    right = _synthetic_rows_like(real, synthetic, len(real.columns))
    if method == "generalized_cap" and len(unmatched := np.flatnonzero(alike == 0)):
        alike[unmatched], right[unmatched] = _nearest_guesses(real, synthetic, known, unmatched)
    weights = real.counts * (alike > 0) if method == "cap" else real.counts
    if not weights.any():
        return math.nan
    return float(np.average(right / np.maximum(alike, 1), weights=weights))


def _groups(real: Rows, synthetic: Rows, part: slice) -> list[Array]:
    return first_equal_rows([list(map(Column, rows.columns[part])) for rows in (real, synthetic)])


def _synthetic_rows_like(real: Rows, synthetic: Rows, columns: int) -> Array:
    """Count, for each real row, the synthetic rows that equal it in the first columns."""
    ours, theirs = _groups(real, synthetic, slice(columns))
    return np.bincount(theirs, synthetic.counts, len(real))[ours]


def _nearest_guesses(real: Rows, synthetic: Rows, known: int, rows: Array) -> Array:
    """Count the synthetic rows that differ in the fewest known columns, and the right ones."""
    secrets, guesses = _groups(real, synthetic, slice(known, None))
    queries = [column.gather(rows) for column in real.columns[:known]]
    tallies = np.zeros((2, len(rows)))
    for pairs in closest_pairs(queries, synthetic.columns[:known], [None] * known):
        counts = synthetic.counts[pairs.reference]
        right = secrets[rows[pairs.query]] == guesses[pairs.reference]
        both = np.array([counts, counts * right])
        tallies[:, pairs.query[pairs.starts]] = np.add.reduceat(both, pairs.starts, axis=1)
    return tallies
