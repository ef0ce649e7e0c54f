from synthcheck.checks.quality.distribution import compare_sizes
from synthcheck.checks.score import Score
from synthcheck.columns.table import Field
from synthcheck.dataset.resolve import as_key
from synthcheck.single_column.base import AsStored
from synthcheck.summaries.base import gather
from synthcheck.summaries.keys.uniqueness import GroupSizes


class SequenceLengthSimilarity(AsStored):
    """The KSComplement of the number of rows for each sequence key. The best score is 1.

    >>> SequenceLengthSimilarity.compute(["a", "a", "b"], ["x", "y"])
    0.5
    """

    name = "Sequence Length Similarity"

    @staticmethod
    async def measure(real: Field, synthetic: Field) -> Score:
        keys = await gather(as_key((field,)) for field in (real, synthetic))
        before, after = await gather(map(GroupSizes, keys))
        return compare_sizes(before, after, "the length", "sequences")
