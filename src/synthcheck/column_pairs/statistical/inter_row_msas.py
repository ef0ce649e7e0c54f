import warnings

from synthcheck.arguments import check_count
from synthcheck.checks.score import Score
from synthcheck.column_pairs.base import SequenceMetric
from synthcheck.columns.table import Field, Fields
from synthcheck.errors import InputError
from synthcheck.single_column import KSComplement
from synthcheck.sources.spark.frames import SparkTable
from synthcheck.summaries.base import gather
from synthcheck.summaries.keys.uniqueness import GroupSizes
from synthcheck.summaries.numeric.derived import Steps
from synthcheck.summaries.numeric.extent import Extent


class InterRowMSAS(SequenceMetric):
    """The KSComplement of the steps between values `n_rows_diff` rows apart in a sequence.

    The best score is 1. With `apply_log`, the steps are those of the logarithms. Row order matters.

    >>> InterRowMSAS.compute((list("aaa"), [1, 2, 3]), (list("xxx"), [5, 6, 9]))
    0.5
    """

    name = "Inter-Row Multi-Sequence Aggregate Similarity"

    @staticmethod
    async def measure(
        real: tuple[Fields, Field],
        synthetic: tuple[Fields, Field],
        n_rows_diff: int = 1,
        apply_log: bool = False,
    ) -> Score:
        check_count(n_rows_diff, "n_rows_diff")
        if not isinstance(apply_log, bool):
            raise InputError("apply_log must be True or False.")
        sides = real, synthetic
        if any(isinstance(values.table, SparkTable) for _, values in sides):
            raise InputError(
                "InterRowMSAS depends on the order of rows, and a Spark frame has none. "
                "Sort the rows and pass them as a file or a frame in memory."
            )
        if any(
            (sizes.values <= n_rows_diff).any()
            for sizes in await gather(GroupSizes(k) for k, _ in sides)
        ):
            warnings.warn(
                f"Sequences of at most {n_rows_diff} rows have no steps, and are left out.",
                stacklevel=2,
            )
        if apply_log and any(
            extent.low <= 0 for extent in await gather(Extent(v) for _, v in sides)
        ):
            warnings.warn("Values of 0 or less have no logarithm, and are left out.", stacklevel=2)
        before, after = (Steps(*side, n_rows_diff, apply_log).field(0) for side in sides)
        return await KSComplement.measure(before, after)
