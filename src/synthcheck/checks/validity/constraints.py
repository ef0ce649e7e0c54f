"""Rows that break a declared constraint."""

from collections.abc import Sequence
from typing import Any, Self

from synthcheck.checks.base import BaseCheck, Group, Scope
from synthcheck.checks.constraints.base import Applied, load_constraints
from synthcheck.checks.score import Cause, Context, Score, require_rows
from synthcheck.checks.violations import blame_unless_real, commonest_violations, passing
from synthcheck.results import Check
from synthcheck.summaries.base import gather
from synthcheck.summaries.rows.matches import Rate
from synthcheck.summaries.rows.violations import CountViolations
from synthcheck.wording import out_of

BROKEN_CONSTRAINT = Cause(
    "Broken constraints", "Give the generator this constraint, or drop the rows that break it."
)


class ConstraintAdherence(BaseCheck):
    """`parameters` are the constraint's as the user wrote them."""

    group = Group.CONSTRAINT_VALIDITY
    cause = BROKEN_CONSTRAINT

    def __init__(self, scope: Scope, applied: Applied, parameters: dict[str, Any]) -> None:
        super().__init__(scope, applied.table.name, applied.columns)
        self.applied, self.parameters = applied, parameters

    @classmethod
    async def plan(cls, scope: Scope) -> Sequence[Self]:
        pairs = zip(load_constraints(scope.constraints), scope.constraints, strict=True)
        return [
            cls(scope, c.apply(scope.database), dict(given["parameters"])) for c, given in pairs
        ]

    @property
    def place(self) -> tuple[float, ...]:
        """Constraints stay in the user's order."""
        return ()

    async def measure(self) -> Score:
        return await constraint_adherence(self.applied)


async def constraint_adherence(applied: Applied) -> Score:
    """Give the share of synthetic rows that obey, and in the breakdown that of real ones."""
    tests, rows = await applied.tests(), applied.table.synthetic_rows
    require_rows(rows)
    broken, *real_broken = await gather(map(CountViolations, tests))
    real = Rate(sum(real_broken), applied.table.real_rows)
    claim = f"the constraint {applied.constraint.name}: {applied.constraint.claim(applied.columns)}"

    async def explain(context: Context) -> Check:
        if not broken:
            return passing(f"Every row obeys {claim}.")
        message = f"{out_of(broken, rows, 'row', 'breaks', 'break')} {claim}."
        return blame_unless_real(
            await commonest_violations(tests[0]), rows, message, BROKEN_CONSTRAINT, real
        )

    return Score((rows - broken) / rows, {"real": 1 - real.share}, explain)
