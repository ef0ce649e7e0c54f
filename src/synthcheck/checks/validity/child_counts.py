"""Parents with fewer or more children than any real parent."""

from functools import partial

from synthcheck.checks.base import Group, RelationshipCheck
from synthcheck.checks.score import Cause, Context, Score, require_values
from synthcheck.checks.validity.outliers import judge_ends, tail_ranks
from synthcheck.checks.violations import blame, passing
from synthcheck.dataset.database import StoredLink
from synthcheck.results import Check
from synthcheck.summaries.base import gather
from synthcheck.summaries.counts.values import ValueCounts
from synthcheck.summaries.keys.links import Children
from synthcheck.summaries.numeric.extent import Range
from synthcheck.summaries.rows.predicates import HasChildrenOutside
from synthcheck.summaries.rows.violations import FindViolations
from synthcheck.wording import listed, out_of, quote

CHILD_COUNTS = Cause(
    "Too few or too many children",
    "Limit each parent's number of children to the real range, or drop these parents.",
)


class CardinalityBoundaryAdherence(RelationshipCheck):
    question = "Is each parent's number of rows within the real range?"
    group = Group.RELATIONSHIP_VALIDITY
    cause = CHILD_COUNTS
    picture = "distribution"

    async def measure(self) -> Score:
        return await cardinality_boundary_adherence(*self.sides, quote(self.link.parent))


async def cardinality_boundary_adherence(
    real: StoredLink, synthetic: StoredLink, parent: str = "the parent table"
) -> Score:
    """Score the share of synthetic parents whose number of children is in the real range."""
    links = await gather(link.read() for link in (real, synthetic))
    before, after = await gather(map(Children, links))
    require_values(before.rows, after.rows)
    seen, sizes = before.values.to_numpy(), after.values.to_numpy()
    bounds = Range(int(seen.min()), int(seen.max()))
    inside = int(after.counts @ ((sizes >= bounds.low) & (sizes <= bounds.high)))
    explain = partial(_explain, HasChildrenOutside(links[1], bounds), before, after, parent)
    return Score(inside / after.rows, explain=explain)


async def _explain(
    test: HasChildrenOutside,
    real: ValueCounts,
    synthetic: ValueCounts,
    parent: str,
    context: Context,
) -> Check:
    """Say how many parents have fewer or more children than any real one."""
    sizes, bounds = synthetic.values.to_numpy(), test.bounds
    sides = [int(synthetic.counts @ beyond) for beyond in (sizes < bounds.low, sizes > bounds.high)]
    if not any(sides):
        return passing("Every parent's number of children is within the real range.")
    ways = listed(
        f"{count:,} with {way}" + (f" than {end:,}" if context.reveal else "")
        for count, way, end in zip(sides, ("fewer", "more"), (bounds.low, bounds.high), strict=True)
        if count
    )
    marks, extent = real.at_ranks(tail_ranks(real.rows)), Range(sizes.min(), sizes.max())
    status, why = judge_ends(marks, extent, sides, real.rows, synthetic.rows, context.alpha)
    lead = out_of(sum(sides), synthetic.rows, "parent", "has", "have")
    message = f"{lead} a number of children outside the real range ({ways})."
    message += f" {why}" if why else " Fresh real data does that too."
    return blame(await FindViolations(test), synthetic.rows, message, status, CHILD_COUNTS, parent)
