"""CardinalityBoundaryAdherence."""

from functools import partial

from synthcheck.column_pairs.base import LinkMetric
from synthcheck.dataset.database import StoredLink
from synthcheck.findings.bounds import explain_children
from synthcheck.findings.diagnosis import Score, require_values
from synthcheck.summaries.base import gather
from synthcheck.summaries.keys.links import Children
from synthcheck.summaries.numeric.extent import Range
from synthcheck.summaries.rows.predicates import HasChildrenOutside


class CardinalityBoundaryAdherence(LinkMetric):
    """The share of synthetic parents whose number of children is within the real range.

    The best score is 1. A parent may have none; orphans are left out.

    >>> CardinalityBoundaryAdherence.compute(([1, 2], [1, 2, 2]), ([1, 2], [1, 2, 2, 2]))
    0.5
    """

    area = "validity"

    @staticmethod
    async def measure(real: StoredLink, synthetic: StoredLink) -> Score:
        links = await gather(link.read() for link in (real, synthetic))
        before, after = await gather(map(Children, links))
        require_values(before.rows, after.rows)
        seen, sizes = before.values.to_numpy(), after.values.to_numpy()
        bounds = Range(int(seen.min()), int(seen.max()))
        inside = int(after.counts @ ((sizes >= bounds.low) & (sizes <= bounds.high)))
        explain = partial(explain_children, HasChildrenOutside(links[1], bounds), before, after)
        return Score(inside / after.rows, explain=explain)
