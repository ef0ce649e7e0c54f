"""KeyUniqueness."""

from typing import Any

from synthcheck.columns.table import Fields
from synthcheck.dataset.resolve import as_key
from synthcheck.findings.diagnosis import Context, Diagnosis, Score, require_rows
from synthcheck.findings.faults import explain_faults
from synthcheck.single_column.base import SingleColumnMetric
from synthcheck.sources.opening import open_columns
from synthcheck.summaries.keys.uniqueness import Uniqueness
from synthcheck.summaries.rows.predicates import IsBadKey


class KeyUniqueness(SingleColumnMetric):
    """The share of synthetic rows whose key is present and new. The best score is 1.

    It takes a column, or a table of the columns of a composite key.

    >>> KeyUniqueness.compute([1, 2, 3], [1, 1, 2, 3])
    0.75
    """

    area = "validity"

    @classmethod
    async def score(cls, real_data: Any, synthetic_data: Any, *args: Any, **options: Any) -> Score:
        real = open_columns(real_data, "the real data")
        return await cls.measure(
            real, open_columns(synthetic_data, "the synthetic data"), *args, **options
        )

    @staticmethod
    async def measure(
        real: Fields, synthetic: Fields, markers: tuple[str, ...] | None = None
    ) -> Score:
        key = await as_key(synthetic, markers)
        faults = await Uniqueness(key)
        require_rows(faults.rows)

        async def explain(context: Context) -> Diagnosis:
            fault = ("repeats an earlier key", "repeat an earlier key")
            if faults.blank:
                fault = ("has no key", "have no key")
                if faults.repeats:
                    fault = ("", f"repeat an earlier key ({faults.repeats:,}) or have none")
            failed = faults.rows - faults.distinct
            real_test = IsBadKey(await as_key(real, markers)) if failed else None
            return await explain_faults(
                failed, IsBadKey(key), real_test, fault, "Every key is unique."
            )(context)

        return Score(faults.distinct / faults.rows, explain=explain)
