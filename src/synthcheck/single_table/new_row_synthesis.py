import math
from numbers import Real
from typing import Any

from synthcheck.arguments import check_count
from synthcheck.checks.privacy.base import read_sides
from synthcheck.checks.privacy.exact_copies import measure_copies
from synthcheck.checks.score import Score
from synthcheck.dataset.database import MatchedTable
from synthcheck.errors import InputError
from synthcheck.single_table.base import SingleTableMetric, require_same_columns
from synthcheck.summaries.base import gather
from synthcheck.summaries.counts.nulls import kind_of
from synthcheck.summaries.rows.distinct import require_room
from synthcheck.summaries.rows.matches import REAL, SameRow
from synthcheck.summaries.rows.tolerance import SimilarRow
from synthcheck.wording import quote


class NewRowSynthesis(SingleTableMetric):
    """The share of synthetic rows that match no real row, keys and PII aside. The best score is 1.

    Numbers match if they differ by at most `numerical_match_tolerance` times the synthetic one.
    Categories and dates must be equal. All rows are used, whatever `synthetic_sample_size` says.

    >>> import polars as pl
    >>> real = pl.DataFrame({"plan": ["free", "pro"], "spend": [0.0, 100.0]})
    >>> NewRowSynthesis.compute(real, real.with_columns(spend=pl.Series([5.0, 100.5])))
    0.5
    """

    area = "privacy"

    @staticmethod
    async def measure(
        table: MatchedTable,
        numerical_match_tolerance: Any = 0.01,
        synthetic_sample_size: int | None = None,
    ) -> Score:
        if not isinstance(numerical_match_tolerance, Real) or not math.isfinite(
            numerical_match_tolerance
        ):
            raise InputError("numerical_match_tolerance must be a number, such as 0.01.")
        if synthetic_sample_size is not None:
            check_count(synthetic_sample_size, "synthetic_sample_size")
        require_same_columns(table)
        columns = table.modelled()
        if not columns:
            raise InputError(
                f"NewRowSynthesis compares numbers, dates and categories, and {quote(table.name)} "
                "has none besides its keys and PII."
            )
        sides = await read_sides(columns)
        kinds = await gather(map(kind_of, sides[REAL]))
        loose = tuple(
            position
            for position, column in enumerate(columns)
            if column.spec.sdtype == "numerical" and kinds[position] == "number"
        )
        if loose and numerical_match_tolerance:
            await gather(map(require_room, sides))  # All rows may be alike but for their numbers.
            return await measure_copies(SimilarRow(sides, loose, float(numerical_match_tolerance)))
        return await measure_copies(SameRow(sides))
