"""Verifying on all real rows a calculation that a sample has proposed."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from synthcheck.checks.base import Scope
from synthcheck.checks.rules.base import Bonferroni, LearnedRule
from synthcheck.checks.rules.clusters import rows_per_entity
from synthcheck.checks.rules.exceptions import allowance
from synthcheck.checks.rules.numbers import NOT_DERIVED, marks_of
from synthcheck.columns.table import Field, Fields
from synthcheck.dataset.database import MatchedColumn, MatchedTable
from synthcheck.summaries.base import both, gather
from synthcheck.summaries.rows.formulas import Holding
from synthcheck.summaries.rows.predicates import RowTest
from synthcheck.summaries.rows.rules import SeldomBroken
from synthcheck.summaries.rows.violations import CountViolations

LEAST_NEEDED = 0.05
"""The share of a table's rows in which each column of a calculation must make a difference."""


@dataclass(frozen=True)
class Verified:
    """A test that so few real rows fail that it is a rule, and the evidence for that."""

    test: RowTest
    exceptions: int
    evidence: float


async def verify(
    scope: Scope, table: MatchedTable, test: RowTest, needed: Fields, least: float = LEAST_NEEDED
) -> Verified | None:
    """Keep a calculation that real rows seldom break, and that needs each of some columns.

    With any of those held at its median, at least the share `least` of the rows must break it.
    """

    async def broken_without(field: Field) -> int:
        marks = await marks_of(field)
        return await CountViolations(Holding(test, field, marks[len(marks) // 2]))

    if (support := await SeldomBroken(test, int(allowance(table.real_rows)))) is None:
        return None
    counts, unit = await both(
        gather(map(broken_without, needed)), rows_per_entity(scope.database, table)
    )
    by_chance = min(counts) - support.exceptions
    if by_chance < least * table.real_rows or support.exceptions > allowance(
        support.rows, by_chance
    ):
        return None
    evidence = by_chance * math.log(2) / unit
    if not Bonferroni.of(scope.database).admits(support.rows, evidence, support.exceptions / unit):
        return None
    return Verified(test, support.exceptions, evidence)


class CalculatedRule(LearnedRule):
    """A rule by which one column follows from others."""

    cause = NOT_DERIVED

    def __init__(
        self,
        scope: Scope,
        table: str,
        columns: Iterable[MatchedColumn],
        test: RowTest,
        verified: Verified,
    ) -> None:
        super().__init__(scope, table, tuple(columns))
        self.test, self.real_test = test, verified.test if verified.exceptions else None
        self.trials, self.evidence = self.table.real_rows, verified.evidence
