"""CardinalityShapeSimilarity."""

from synthcheck.dataset.database import StoredLink
from synthcheck.findings.diagnosis import Score
from synthcheck.findings.shapes import compare_sizes
from synthcheck.multi_table.base import RelationshipAverage
from synthcheck.summaries.base import gather
from synthcheck.summaries.keys.links import Children


class CardinalityShapeSimilarity(RelationshipAverage):
    """The KSComplement of the number of children for each parent, averaged over relationships.

    The best score is 1. A parent may have no children; orphans are left out.

    >>> from synthcheck import load_demo
    >>> real, _, metadata = load_demo("multi_table")
    >>> CardinalityShapeSimilarity.compute(real, real, metadata)
    1.0
    """

    @staticmethod
    async def measure(real: StoredLink, synthetic: StoredLink) -> Score:
        links = await gather(link.read() for link in (real, synthetic))
        before, after = await gather(map(Children, links))
        return compare_sizes(before, after, "numbers of children")
