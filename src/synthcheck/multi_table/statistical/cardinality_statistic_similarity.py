import math

import numpy as np

from synthcheck.checks.score import Score, require_values
from synthcheck.dataset.database import StoredLink
from synthcheck.multi_table.base import RelationshipAverage
from synthcheck.single_column.statistical.statistic_similarity import (
    check_statistic,
    check_varies,
    similarity,
)
from synthcheck.summaries.base import gather
from synthcheck.summaries.counts.values import ValueCounts
from synthcheck.summaries.keys.links import Children


class CardinalityStatisticSimilarity(RelationshipAverage):
    """The StatisticSimilarity of the number of children for each parent, averaged likewise.

    The best score is 1. The `statistic` is `mean` (the default), `median` or `std`.

    >>> from synthcheck import load_demo
    >>> real, _, metadata = load_demo("multi_table")
    >>> CardinalityStatisticSimilarity.compute(real, real, metadata, statistic="median")
    1.0
    """

    @staticmethod
    async def measure(real: StoredLink, synthetic: StoredLink, statistic: str = "mean") -> Score:
        check_statistic(statistic)
        links = await gather(link.read() for link in (real, synthetic))
        before, after = await gather(map(Children, links))
        require_values(before.rows, after.rows)
        width = int(np.ptp(before.values.to_numpy()))
        check_varies(width)
        return similarity(_statistic(before, statistic), _statistic(after, statistic), width)


def _statistic(parents: ValueCounts, statistic: str) -> float:
    sizes, counts, n = parents.values.to_numpy(), parents.counts, parents.rows
    if statistic == "median":
        return sum(parents.at_ranks([(n - 1) // 2, n // 2])) / 2
    mean = float(sizes @ counts) / n
    if statistic == "mean":
        return mean
    return math.sqrt((sizes - mean) ** 2 @ counts / (n - 1)) if n > 1 else math.nan
