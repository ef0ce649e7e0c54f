"""Rows that break a declared constraint."""

import itertools
from collections.abc import Mapping, Sequence
from typing import Any, Self

from synthcheck.checks.base import BaseCheck, Group, Scope
from synthcheck.checks.constraints.base import Applied, load_constraints
from synthcheck.checks.score import Absent, Cause, Context, Score, judged, require_rows
from synthcheck.checks.violations import blame_unless_real, commonest_violations, passing
from synthcheck.results import Check
from synthcheck.summaries.base import gather
from synthcheck.summaries.constraints.function import name_of
from synthcheck.summaries.keys.links import Joined
from synthcheck.summaries.pairs.pair import Variable
from synthcheck.summaries.rows.matches import Rate
from synthcheck.summaries.rows.violations import CountViolations
from synthcheck.wording import out_of, quote

IDLE_CONSTRAINT = Cause(
    "A constraint that applies to no row", "Check the spelling, case and type of its values."
)
BROKEN_CONSTRAINT = Cause(
    "Broken constraints", "Give the generator this constraint, or drop the rows that break it."
)


class ConstraintAdherence(BaseCheck):
    """`parameters` are the constraint's as the user wrote them.

    A constraint has one check that counts, with the score of all its tables together. That points
    to the rows of the first table that breaks it, and each further such table gets a check too.
    """

    question = "Do the rows keep the declared constraints?"
    group = Group.CONSTRAINT_VALIDITY
    cause = BROKEN_CONSTRAINT

    def __init__(
        self, scope: Scope, applied: Applied, parameters: dict[str, Any], table: str, leads: bool
    ) -> None:
        link, columns = applied.link, applied.columns
        if link is None:
            columns = [column for column in applied.read if column.table == table]
        elif link.parent == link.child:  # Its two columns are not of one row: they make no picture.
            columns = columns[:1]
        elif columns[1:]:
            self.link = link
        super().__init__(scope, table, columns)
        self.applied, self.parameters, self.leads = applied, parameters, leads

    @classmethod
    async def plan(cls, scope: Scope) -> Sequence[Self]:
        applied = [each.apply(scope.database) for each in load_constraints(scope.constraints)]
        tables = await gather(_tables_to_judge(each, scope.thorough) for each in applied)
        return [
            cls(scope, each, _without_code(given["parameters"]), name, leads=name == names[0])
            for each, given, names in zip(applied, scope.constraints, tables, strict=True)
            for name in names
        ]

    @property
    def place(self) -> tuple[float, ...]:
        """Constraints stay in the user's order."""
        return ()

    @property
    def counted(self) -> bool:
        return self.leads and super().counted

    async def measure(self) -> Score:
        if self.applied.lacking:
            raise Absent("synthetic", self.applied.lacking)
        for table in (self.scope.database.tables[column.table] for column in self.applied.read):
            if table.real_rows and not table.synthetic_rows:
                raise Absent("synthetic", f"The synthetic table {quote(table.name)} has no rows.")
        return await constraint_adherence(self.applied, None if self.leads else self.table.name)

    async def variables(self) -> Sequence[Variable]:
        own = await super().variables()
        if (link := self.link) is None:
            return own
        step = 1 if self.columns[0].table == link.parent else -1
        real, synthetic = await gather(side.read() for side in self.scope.database.links(link))
        joins = (
            Joined(real, tuple(each.real for each in own[::step]), 1),
            Joined(synthetic, tuple(each.synthetic for each in own[::step]), 1),
        )
        reals, synthetics = (join.fields()[::step] for join in joins)
        return list(
            map(Variable, reals, synthetics, (each.continuous for each in own), strict=True)
        )


def _without_code(parameters: Mapping[str, Any]) -> dict[str, Any]:
    """Copy parameters for a report, which keeps only the name of a function."""
    return {key: name_of(value) if callable(value) else value for key, value in parameters.items()}


async def _tables_to_judge(applied: Applied, thorough: bool) -> list[str]:
    """Name the scored tables that have a broken row, or else the first one."""
    if thorough and applied.constraint.scores_several and not applied.lacking:
        parts = await applied.parts()
        counts = await gather(CountViolations(part.tests[0]) for part in parts)
        if any(counts):
            return [part.table.name for part in itertools.compress(parts, counts)]
    return [applied.table.name]


async def constraint_adherence(applied: Applied, only: str | None = None) -> Score:
    """Give the share of synthetic rows that obey, and in the breakdown that of real ones.

    That is over all scored tables, or `only` one. The first that has a broken row is explained.
    """
    parts = [part for part in await applied.parts() if only in (None, part.table.name)]
    total = sum(part.table.synthetic_rows for part in parts)
    require_rows(total)
    counts = await gather(gather(map(CountViolations, part.tests)) for part in parts)
    broken = [count[0] for count in counts]
    real = [Rate(sum(c[1:]), p.table.real_rows) for p, c in zip(parts, counts, strict=True)]
    claim = f"the constraint {applied.constraint.name}: {applied.constraint.claim(applied.columns)}"

    async def explain(context: Context) -> Check:
        if not any(broken):
            if reason := await applied.constraint.idle(applied.columns):
                message = f"The constraint {applied.constraint.name} tests nothing: {reason}."
                return judged("warn", message, cause=IDLE_CONSTRAINT)
            return passing(f"Every row obeys {claim}.")
        first = next(place for place, count in enumerate(broken) if count)
        table, test = parts[first].table, parts[first].tests[0]
        where = f"of {quote(table.name)} " * applied.constraint.scores_several
        verbs = f"{where}breaks", f"{where}break"
        rows, violations = table.synthetic_rows, await commonest_violations(test)
        message = f"{out_of(broken[first], rows, 'row', *verbs)} {claim}."
        return blame_unless_real(violations, rows, message, BROKEN_CONSTRAINT, real[first])

    pooled = Rate(sum(each.hits for each in real), sum(each.rows for each in real))
    return Score((total - sum(broken)) / total, {"real": 1 - pooled.share}, explain)
