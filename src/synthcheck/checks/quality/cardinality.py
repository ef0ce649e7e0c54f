"""Relationships in which parents have other numbers of children."""

from collections.abc import Iterator

from synthcheck.checks.base import Group, RelationshipCheck
from synthcheck.checks.quality.distribution import compare_sizes, region_plots
from synthcheck.checks.score import Cause, Context, Score
from synthcheck.dataset.database import StoredLink
from synthcheck.results import Check
from synthcheck.results.plots import Plot
from synthcheck.summaries.base import gather
from synthcheck.summaries.keys.links import Children

CHILDREN = Cause(
    "Different numbers of children",
    "Draw each parent's number of children from the real distribution of those numbers.",
)


class CardinalityShapeSimilarity(RelationshipCheck):
    question = "Do parents have as many rows as real ones?"
    picture = "distribution"
    group = Group.CARDINALITY
    cause = CHILDREN

    async def measure(self) -> Score:
        return await cardinality_shape_similarity(*self.sides)

    async def judge(self, context: Context) -> Check:
        check = await super().judge(context)
        return self.cause.given_to(check) if self.score.explain else check

    @classmethod
    def plots(cls, check: Check) -> Iterator[Plot]:
        return region_plots(check, "parents whose number of rows is")


async def cardinality_shape_similarity(real: StoredLink, synthetic: StoredLink) -> Score:
    """Score the KSComplement of the number of children for each parent."""
    links = await gather(link.read() for link in (real, synthetic))
    before, after = await gather(map(Children, links))
    return compare_sizes(before, after, "the number of children", "parents")
