"""A learned rule, the standard that it has to meet, and the verdict on the rows that break it."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from synthcheck.dataset.database import MatchedColumn, MatchedTable
from synthcheck.findings.breaches import blame_rows
from synthcheck.findings.diagnosis import (
    FALSE_ALARM_RATE,
    Context,
    Diagnosis,
    Score,
    Undefined,
    out_of,
    passing,
    require_rows,
)
from synthcheck.summaries.base import both, gather
from synthcheck.summaries.counts.nulls import CountNulls
from synthcheck.summaries.rows.predicates import RowTest
from synthcheck.summaries.rows.violations import CountViolations
from synthcheck.wording import percent

ORDER, DEPENDENCY, MISSING, WHOLE = "OrderRule", "DependencyRule", "MissingRule", "WholeNumberRule"
FAILS_ABOVE = 0.1


@dataclass(frozen=True)
class Standard:
    """What is beyond chance, when there are so many would-be rules to choose from."""

    candidates: int

    @property
    def surprise(self) -> float:
        """Minus the log of the false alarm rate of one would-be rule."""
        return math.log(self.candidates / FALSE_ALARM_RATE)

    def admits(self, trials: float, evidence: float) -> bool:
        """Tell whether a rule that the real rows never break is more than luck.

        The `trials`, rows that could have broken it, must rule out a rate that would fail. The
        `evidence` is minus the log of the chance that unrelated columns would obey it.
        """
        return min(-trials * math.log1p(-FAILS_ABOVE), evidence) >= self.surprise

    def is_excess(self, broken: int, rows: int, trials: float) -> bool:
        """Tell whether so many breaks would hardly all fall among fresh rows, and none before."""

        def ways(among: float) -> float:
            return math.lgamma(among + 1) - math.lgamma(among - broken + 1)

        return ways(rows + trials) - ways(rows) >= self.surprise


@dataclass(frozen=True, eq=False)
class Rule:
    """Something that holds in every real row.

    Attributes:
        claim: Says what holds, given whether rare values may be shown.
        test: Finds the synthetic rows that break it.
        trials, evidence: As for `Standard.admits`.
        constraint: The same as a constraint in SDMetrics' form, where a class fits.
        example: Writes a sentence about the offending values, or nothing.
    """

    metric: str
    columns: tuple[MatchedColumn, ...]
    claim: Callable[[bool], str]
    test: RowTest
    trials: float
    evidence: float
    constraint: dict[str, Any] | None = None
    example: Callable[[dict[Any, int], bool], str] | None = None


def as_constraint(class_name: str, table: MatchedTable, **parameters: Any) -> dict[str, Any]:
    """Write a constraint in SDMetrics' form."""
    return {"class_name": class_name, "parameters": {"table_name": table.name, **parameters}}


async def measure_rule(rule: Rule, standard: Standard) -> Score:
    """Give the share of synthetic rows that obey a rule."""
    sides = await gather(column.read() for column in rule.columns)
    broken, null_counts = await both(
        CountViolations(rule.test), gather(gather(map(CountNulls, pair)) for pair in sides)
    )
    rows = null_counts[0][1].rows
    require_rows(rows)
    for real, synthetic in null_counts:
        if not broken and not synthetic.values and (synthetic.invalid or not real.missing):
            raise Undefined("synthetic", "The synthetic data has no usable values here.")
    return Score(1 - broken / rows, explain=partial(_explain, rule, standard, broken, rows))


async def _explain(
    rule: Rule, standard: Standard, broken: int, rows: int, context: Context
) -> Diagnosis:
    claim = rule.claim(context.reveal)
    if not broken:
        diagnosis = passing(f"As in the real data, {claim}.")
        return replace(diagnosis, constraint=rule.constraint)
    lead = out_of(broken, rows, "row", "breaks", "break")
    message = f"{lead} a rule that every real row obeys ({percent(broken / rows)}): {claim}."
    fails = broken > FAILS_ABOVE * rows
    diagnosis = await blame_rows(rule.test, rows, message, warn_only=not fails)
    if not fails and not standard.is_excess(broken, rows, rule.trials):
        diagnosis = replace(diagnosis, status="pass", severity=0.0)
        more = " Fresh real data could have as many."
    else:
        more = "" if rule.example is None else rule.example(diagnosis.values, context.reveal)
        if rule.constraint is not None:
            more += f" The constraint {rule.constraint['class_name']} can enforce the rule."
    return replace(diagnosis, message=diagnosis.message + more, constraint=rule.constraint)
