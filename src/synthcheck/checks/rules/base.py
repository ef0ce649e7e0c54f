"""What learned rules share: the evidence that they need, and the verdict on broken ones."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

from synthcheck.checks.base import BaseCheck, Group, Scope
from synthcheck.checks.constraints.base import Applied, load_constraints
from synthcheck.checks.rules.clusters import Breaks, compare_breaks
from synthcheck.checks.score import FALSE_ALARM_RATE, Cause, Context, Score, Undefined, require_rows
from synthcheck.checks.significance import HALVED
from synthcheck.checks.validity.constraints import ConstraintAdherence
from synthcheck.checks.violations import blame, commonest_violations, passing
from synthcheck.dataset.database import Database, MatchedTable
from synthcheck.results import Check
from synthcheck.summaries.base import both, gather
from synthcheck.summaries.counts.nulls import CountNulls
from synthcheck.summaries.rows.predicates import RowTest
from synthcheck.summaries.rows.repeats import log_choose
from synthcheck.summaries.rows.violations import CountViolations
from synthcheck.wording import counted, out_of, percent, percents

FAILS_ABOVE = 0.1
SHARE_OF_FALSE_ALARMS = 0.2
"""The part of the false alarm rate of a run that broken rules may use up."""
BROKEN_RULE = Cause(
    "Impossible rows",
    "Give the generator the rule as a constraint, or repair or drop the rows that break it.",
)


class DeclaredConstraint(ConstraintAdherence):
    """Constraints count toward validity. Where that is not checked, they are checked as rules."""

    question = "Do the rows keep a declared constraint?"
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

    def admits(self, trials: float, evidence: float, exceptions: float = 0) -> bool:
        """Tell whether a rule that the real rows hardly ever break is more than luck.

        The `trials`, rows that could have broken it, must rule out a rate that would fail. The
        `evidence` is minus the log of the chance that unrelated columns would never break it.
        """
        least = min(-trials * math.log1p(-FAILS_ABOVE), evidence)
        if 0 < exceptions < least:  # Chernoff's bound on a Poisson count with that mean.
            least -= exceptions * (1 + math.log(least / exceptions))
        return exceptions < least and least >= self.threshold

    def is_excess(self, broken: float, rows: float, trials: float, exceptions: float = 0) -> bool:
        """Tell whether so many of all breaks would hardly fall among fresh rows: Fisher's test.

        A single one never is: any source of data has a slip now and then.
        """
        if broken <= 1 or broken * trials <= exceptions * rows:
            return False
        ways = log_choose(rows, broken) + log_choose(trials, exceptions)
        surprise = log_choose(rows + trials, broken + exceptions) - ways
        # Each more extreme outcome is less likely than the one before, by at least this factor.
        decay = exceptions * (rows - broken) / ((trials - exceptions + 1) * (broken + 1))
        return surprise + math.log1p(-decay) >= self.threshold - math.log(SHARE_OF_FALSE_ALARMS)


class LearnedRule(BaseCheck):
    """Something that all real rows obey, or nearly. A subclass says how to `learn` and `claim` it.

    Where rows have an entity, the breaks of one entity count as one toward chance.

    Attributes:
        test: Finds the synthetic rows that break it.
        real_test: Finds the real rows that do, or is None if there are none. See `allowance`.
        trials, evidence: As for `Bonferroni.admits`. The trials are rows, also with entities.
        constraint: The same as a constraint in SDMetrics' form, where a class fits.
    """

    group = Group.LEARNED_RULES
    cause = BROKEN_RULE
    test: RowTest
    real_test: RowTest | None = None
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
        """Give the rules that a real table obeys, and that no others imply."""
        raise NotImplementedError

    def claim(self, reveal: bool) -> str:
        """Say what holds."""
        raise NotImplementedError

    def repeats(self, declared: Applied) -> bool:
        """Tell whether a constraint on its columns already forbids what the rule does."""
        if self.constraint is None or self.constraint["class_name"] != declared.constraint.name:
            return False
        given = vars(declared.constraint) | {"table_name": declared.table.name}
        return all(given[name] == value for name, value in self.constraint["parameters"].items())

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

    async def exceptions(self) -> int:
        """Count the real rows that break it."""
        return 0 if self.real_test is None else await CountViolations(self.real_test)

    async def judge(self, context: Context) -> Check:
        check, exceptions = await both(super().judge(context), self.exceptions())
        rows, real_rows = self.table.synthetic_rows, self.table.real_rows
        details: dict[str, Any] = {"rule": self.claim(context.reveal), "real_rows": real_rows}
        details["synthetic_rows"] = rows
        if check.failed_rows is not None:
            details |= {"broken_rows": check.failed_rows, "share": check.failed_rows / rows}
        if exceptions:
            details |= {"real_broken_rows": exceptions, "real_share": exceptions / real_rows}
            check = replace(check, expected=1 - exceptions / real_rows)
        return replace(check, details=details | self.figures())

    async def _explain(self, broken: int, rows: int, context: Context) -> Check:
        claim, exceptions = self.claim(context.reveal), await self.exceptions()
        if not broken:
            real = f"all but {counted(exceptions, 'real row')}" if exceptions else "the real data"
            return replace(passing(f"As in {real}, {claim}."), constraint=self.constraint)
        lead = out_of(broken, rows, "row", "breaks", "break")
        share, real_share = broken / rows, exceptions / self.table.real_rows
        if exceptions:
            rates = "{}, against {} of the real ones".format(*percents(share, real_share))
            message = f"{lead} a rule that nearly every real row obeys ({rates}): {claim}."
        else:
            message = f"{lead} a rule that every real row obeys ({percent(share)}): {claim}."
        fails = broken - real_share * rows > FAILS_ABOVE * rows
        violations, beyond_chance = await both(
            commonest_violations(self.test), self._is_excess(broken, exceptions)
        )
        check = blame(violations, rows, message, "fail" if fails else "warn")
        if beyond_chance and real_share < HALVED * share:
            more = self.example(check.values, context.reveal)
            if self.constraint is not None:
                more += f" The constraint {self.constraint['class_name']} can enforce the rule."
        else:
            check = replace(check, status="pass", severity=0.0)
            more = " Fresh real data could have as many."
            if beyond_chance:
                more = " That is more than in the real data, by too little to matter."
        return replace(check, message=check.message + more, constraint=self.constraint)

    async def _is_excess(self, broken: int, exceptions: int) -> bool:
        bar = Bonferroni.of(self.scope.database)
        by_row = Breaks(broken, self.table.synthetic_rows, self.trials, exceptions)
        if not bar.is_excess(*by_row):
            return False
        ways = await compare_breaks(
            self.scope.database, self.table, self.test, self.real_test, by_row
        )
        return any(bar.is_excess(*breaks) for breaks in ways)
