from synthcheck.checks.score import Score
from synthcheck.column_pairs.base import SequenceMetric
from synthcheck.columns.table import Field, Fields
from synthcheck.errors import InputError
from synthcheck.single_column import KSComplement
from synthcheck.summaries.numeric.derived import PerSequence

STATISTICS = ("mean", "median", "std", "min", "max")


class StatisticMSAS(SequenceMetric):
    """The KSComplement of one `statistic` of each sequence. The best score is 1.

    The statistic is `mean` (the default), `median`, `std`, `min` or `max`.

    >>> StatisticMSAS.compute((list("aabb"), [1, 3, 5, 7]), (list("xxyy"), [2, 2, 0, 0]))
    0.5
    """

    name = "Statistic Multi-Sequence Aggregate Similarity"

    @staticmethod
    async def measure(
        real: tuple[Fields, Field], synthetic: tuple[Fields, Field], statistic: str = "mean"
    ) -> Score:
        if statistic not in STATISTICS:
            raise InputError(f"statistic must be one of {', '.join(STATISTICS)}.")
        return await KSComplement.measure(
            PerSequence(*real, statistic).field(0), PerSequence(*synthetic, statistic).field(0)
        )
