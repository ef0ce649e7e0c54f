"""Parents with fewer or more children than any real parent."""

from functools import partial

import numpy as np

from synthcheck.checks.base import Group, RelationshipCheck
from synthcheck.checks.score import Cause, Context, Score, require_values
from synthcheck.checks.validity.boundaries import like_fresh_data, tail_ranks
from synthcheck.checks.violations import blame, passing
from synthcheck.dataset.database import StoredLink
from synthcheck.results import Check
from synthcheck.summaries.base import gather
from synthcheck.summaries.counts.values import ValueCounts
from synthcheck.summaries.keys.links import Children
from synthcheck.summaries.numeric.extent import Range
from synthcheck.summaries.rows.predicates import HasChildrenOutside
from synthcheck.summaries.rows.violations import FindViolations
from synthcheck.wording import listed, out_of

CHILD_COUNTS = Cause(
    "Too few or too many children",
    "Limit each parent's number of children to the real range, or drop these parents.",
)


class CardinalityBoundaryAdherence(RelationshipCheck):
    group = Group.RELATIONSHIP_VALIDITY
    cause = CHILD_COUNTS
    picture = "distribution"

    async def measure(self) -> Score:
        return await cardinality_boundary_adherence(*self.sides)


async def cardinality_boundary_adherence(real: StoredLink, synthetic: StoredLink) -> Score:
    """Score the share of synthetic parents whose number of children is in the real range."""
    links = await gather(link.read() for link in (real, synthetic))
    before, after = await gather(map(Children, links))
    require_values(before.rows, after.rows)
    seen, sizes = before.values.to_numpy(), after.values.to_numpy()
    bounds = Range(int(seen.min()), int(seen.max()))
    inside = int(after.counts @ ((sizes >= bounds.low) & (sizes <= bounds.high)))
    explain = partial(_explain, HasChildrenOutside(links[1], bounds), before, after)
    return Score(inside / after.rows, explain=explain)


async def _explain(
    test: HasChildrenOutside, real: ValueCounts, synthetic: ValueCounts, context: Context
) -> Check:
    """Say how many parents have fewer or more children than any real one."""
    sizes, bounds = synthetic.values.to_numpy(), test.bounds
    sides = np.array(
        [synthetic.counts @ (sizes < bounds.low), synthetic.counts @ (sizes > bounds.high)]
    )
    if not sides.any():
        return passing("Every parent's number of children is within the real range.")
    ways = listed(
        f"{count:,} with {way}" + (f" than {end:,}" if context.reveal else "")
        for count, way, end in zip(
            sides.tolist(), ("fewer", "more"), (bounds.low, bounds.high), strict=True
        )
        if count
    )
    marks = real.at_ranks(tail_ranks(real.rows))
    # Counts move in whole steps, so one child beyond an end is as near as a count can be.
    extent = Range(sizes.min() + 1, sizes.max() - 1)
    natural = like_fresh_data(marks, extent, sides, real.rows, synthetic.rows)
    lead = out_of(int(sides.sum()), synthetic.rows, "parent", "has", "have")
    message = f"{lead} a number of children outside the real range ({ways})"
    message += ", as in a fresh real sample." if natural else "."
    return blame(await FindViolations(test), synthetic.rows, message, "warn" if natural else "fail")
