"""What learned rules share: the evidence that they need, and the verdict on broken ones."""

import itertools
import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import numpy as np

from synthcheck.checks.base import BaseCheck, Group, Scope
from synthcheck.checks.constraints.base import Applied, load_constraints
from synthcheck.checks.score import FALSE_ALARM_RATE, Cause, Context, Score, Undefined, require_rows
from synthcheck.checks.validity.constraints import ConstraintAdherence
from synthcheck.checks.violations import blame, commonest_violations, passing
from synthcheck.dataset.database import Database, MatchedTable
from synthcheck.results import Check
from synthcheck.summaries.base import both, gather
from synthcheck.summaries.counts.nulls import CountNulls
from synthcheck.summaries.rows.predicates import RowTest
from synthcheck.summaries.rows.violations import CountViolations
from synthcheck.wording import out_of, percent

FAILS_ABOVE = 0.1
SHARE_OF_FALSE_ALARMS = 0.2
"""The part of the false alarm rate of a run that broken rules may use up."""
BROKEN_RULE = Cause(
    "Impossible rows",
    "Give the generator the rule as a constraint, or repair or drop the rows that break it.",
)


class DeclaredConstraint(ConstraintAdherence):
    """Constraints count toward validity. Where that is not checked, they are checked as rules."""

    metric = ConstraintAdherence.metric
    group = Group.DECLARED_CONSTRAINTS

    @classmethod
    async def plan(cls, scope: Scope) -> Sequence[Self]:
        return [] if ConstraintAdherence.area in scope.areas else await super().plan(scope)


@dataclass(frozen=True)
class Bonferroni:
    """The false alarm rate, divided among all the would-be rules."""

    candidates: int

    @classmethod
    def of(cls, database: Database) -> Self:
        """Count every pair of columns, in all tables."""
        return cls(max(1, sum(len(table.columns) ** 2 for table in database.tables.values())))

    @property
    def threshold(self) -> float:
        """Minus the log of the false alarm rate of one would-be rule."""
        return math.log(self.candidates / FALSE_ALARM_RATE)

    def admits(self, trials: float, evidence: float) -> bool:
        """Tell whether a rule that the real rows never break is more than luck.

        The `trials`, rows that could have broken it, must rule out a rate that would fail. The
        `evidence` is minus the log of the chance that unrelated columns would obey it.
        """
        return min(-trials * math.log1p(-FAILS_ABOVE), evidence) >= self.threshold

    def is_excess(self, broken: int, rows: int, trials: float) -> bool:
        """Tell whether so many breaks would hardly all fall among fresh rows, and none before.

        A single row never is: any source of data has a slip now and then.
        """

        def ways(among: float) -> float:
            return math.lgamma(among + 1) - math.lgamma(among - broken + 1)

        needed = self.threshold - math.log(SHARE_OF_FALSE_ALARMS)
        return broken > 1 and ways(rows + trials) - ways(rows) >= needed


class LearnedRule(BaseCheck):
    """Something that holds in every real row. A subclass says how to `learn` it, and its `claim`.

    Attributes:
        test: Finds the synthetic rows that break it.
        trials, evidence: As for `Bonferroni.admits`.
        constraint: The same as a constraint in SDMetrics' form, where a class fits.
    """

    group = Group.LEARNED_RULES
    cause = BROKEN_RULE
    test: RowTest
    trials: float
    evidence: float
    constraint: dict[str, Any] | None = None

    @classmethod
    async def plan(cls, scope: Scope) -> Sequence[Self]:
        declared = [each.apply(scope.database) for each in load_constraints(scope.constraints)]
        learned = await gather(cls.learn(scope, table) for table in scope.database.tables.values())
        return [
            rule
            for rule in itertools.chain(*learned)
            if not any(set(rule.columns) <= set(c.columns) and rule.repeats(c) for c in declared)
        ]

    @classmethod
    async def learn(cls, scope: Scope, table: MatchedTable) -> Sequence[Self]:
        """Give the rules that a real table never breaks, and that no others imply."""
        raise NotImplementedError

    def claim(self, reveal: bool) -> str:
        """Say what holds."""
        raise NotImplementedError

    def repeats(self, declared: Applied) -> bool:
        """Tell whether a constraint on its columns already forbids what the rule does."""
        return False

    def example(self, wrong: dict[Any, int], reveal: bool) -> str:
        """Write a sentence about the offending values, or nothing."""
        return ""

    def figures(self) -> dict[str, Any]:
        """Give the details that only this kind of rule has."""
        return {}

    def enforce_by(self, class_name: str, **parameters: Any) -> None:
        """Name the constraint that would enforce the rule."""
        parameters = {"table_name": self.table.name, **parameters}
        self.constraint = {"class_name": class_name, "parameters": parameters}

    @property
    def place(self) -> tuple[float, ...]:
        """A table's surest rule comes first."""
        return super().place[0], -self.evidence

    async def measure(self) -> Score:
        sides = await gather(column.read() for column in self.columns)
        broken, null_counts = await both(
            CountViolations(self.test), gather(gather(map(CountNulls, pair)) for pair in sides)
        )
        rows = self.table.synthetic_rows
        require_rows(rows)
        for real, synthetic in null_counts:
            if not broken and not synthetic.values and (synthetic.invalid or not real.missing):
                raise Undefined("synthetic", "The synthetic data has no usable values here.")
        return Score(1 - broken / rows, explain=partial(self._explain, broken, rows))

    async def judge(self, context: Context) -> Check:
        check, rows = await super().judge(context), self.table.synthetic_rows
        details: dict[str, Any] = {
            "rule": self.claim(context.reveal),
            "real_rows": self.table.real_rows,
        }
        details["synthetic_rows"] = rows
        if check.failed_rows is not None:
            details |= {"broken_rows": check.failed_rows, "share": check.failed_rows / rows}
        return replace(check, details=details | self.figures())

    async def _explain(self, broken: int, rows: int, context: Context) -> Check:
        claim = self.claim(context.reveal)
        if not broken:
            return replace(passing(f"As in the real data, {claim}."), constraint=self.constraint)
        lead = out_of(broken, rows, "row", "breaks", "break")
        message = f"{lead} a rule that every real row obeys ({percent(broken / rows)}): {claim}."
        fails = broken > FAILS_ABOVE * rows
        check = blame(
            await commonest_violations(self.test), rows, message, "fail" if fails else "warn"
        )
        if Bonferroni.of(self.scope.database).is_excess(broken, rows, self.trials):
            more = self.example(check.values, context.reveal)
            if self.constraint is not None:
                more += f" The constraint {self.constraint['class_name']} can enforce the rule."
        else:
            check, more = (
                replace(check, status="pass", severity=0.0),
                " Fresh real data could have as many.",
            )
        return replace(check, message=check.message + more, constraint=self.constraint)


def transitive_reduction(
    pairs: Collection[tuple[int, int]], complete: Sequence[bool]
) -> list[tuple[int, int]]:
    """Keep the pairs of a transitive relation that no two others imply, in order.

    A rule says nothing about missing values, so it carries over only through the members that
    are `complete`. A pair that holds both ways is given once, and of several members that are
    all alike, the first stands for the others.
    """
    holds, through = np.zeros((len(complete), len(complete)), bool), np.array(complete, bool)
    for pair in pairs:
        holds[pair] = True
    repeated = np.tril(holds & holds.T)
    kept = holds & ~repeated
    for member, earlier in enumerate(repeated & through):
        if earlier.any():
            kept[member] &= ~holds[earlier.argmax()]
    steps = kept.astype(np.float32)
    kept &= steps[:, through] @ steps[through] == 0
    return [(first, second) for first, second in np.argwhere(kept).tolist()]
