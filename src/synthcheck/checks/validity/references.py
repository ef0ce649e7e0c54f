"""Foreign keys that name no parent."""

from synthcheck.checks.base import Group, RelationshipCheck
from synthcheck.checks.score import Cause, Context, Score, require_rows
from synthcheck.checks.violations import judge_violations, passing
from synthcheck.dataset.database import StoredLink
from synthcheck.results import Check
from synthcheck.summaries.keys.links import Referencing
from synthcheck.summaries.rows.predicates import IsOrphan

ORPHANS = Cause(
    "References to nothing",
    "Draw each foreign key from the synthetic parent table's keys, or drop these rows.",
)


class ReferentialIntegrity(RelationshipCheck):
    question = "Does every reference lead to a row?"
    group = Group.RELATIONSHIP_VALIDITY
    cause = ORPHANS

    async def measure(self) -> Score:
        return await referential_integrity(*self.sides)


async def referential_integrity(real: StoredLink, synthetic: StoredLink) -> Score:
    """Score the share of synthetic foreign keys that name a synthetic parent."""
    link = await synthetic.read()
    found = await Referencing(link)
    require_rows(found.rows)
    nullable = bool(found.blank and (await Referencing(await real.read())).blank)
    failed = found.orphans + (0 if nullable else found.blank)
    tested = found.rows - found.blank if nullable else found.rows

    async def explain(context: Context) -> Check:
        if not failed:
            return passing("Every foreign key names a parent.")
        fault = "refers to no row of the parent table", "refer to no row of the parent table"
        real_test = IsOrphan(await real.read(), nullable=True)
        return await judge_violations(IsOrphan(link, nullable), real_test, fault, ORPHANS)

    return Score((tested - failed) / tested if tested else 1.0, explain=explain)
