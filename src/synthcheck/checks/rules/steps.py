"""A number has few decimals or moves in a round step, and a date has a round time of day."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, ClassVar, Self

from synthcheck.checks.base import Scope
from synthcheck.checks.constraints.base import Applied
from synthcheck.checks.constraints.numbers import FixedIncrements
from synthcheck.checks.rules.base import Bonferroni, LearnedRule
from synthcheck.checks.rules.columns import (
    MOST_VALUES,
    Quantity,
    continuous_quantities,
)
from synthcheck.checks.rules.dependencies import unless_looked_up
from synthcheck.checks.score import Cause
from synthcheck.columns.column import Kind, per_second
from synthcheck.columns.table import Field
from synthcheck.dataset.database import MatchedTable
from synthcheck.summaries.base import both, gather, shared
from synthcheck.summaries.counts.nulls import CountNulls, Dtype
from synthcheck.summaries.counts.values import FewCounts
from synthcheck.summaries.numeric.extent import Extent, Outside, Range
from synthcheck.summaries.numeric.steps import (
    FLOAT32_NOISE,
    POWERS,
    RELATIVE_NOISE,
    STEPS,
    CommonSteps,
    IsUnrounded,
)
from synthcheck.summaries.rows.rules import IsOffStep, Unbroken
from synthcheck.wording import counted, quote

NOT_ROUNDED = Cause(
    "Values are not rounded as the real ones are",
    "Round the generated numbers and times to the same decimals or step as the real ones.",
)
FEWEST_VALUES = 10
WHOLE_STEPS = tuple(step for step in STEPS if step > 1 and step.denominator == 1)
TIMES = {
    86_400: "at midnight",
    3_600: "on a whole hour",
    900: "on a quarter hour",
    60: "on a whole minute",
    1: "on a whole second",
}


@dataclass(frozen=True)
class Step:
    """What all real values are multiples of.

    Attributes:
        size: The step; for dates, in seconds.
        unit: The stored value that stands for a size of 1.
        whole: Whether the values are whole numbers, without any noise.
    """

    size: Fraction
    unit: int
    evidence: float
    whole: bool


@shared
async def step_of(scope: Scope, values: Quantity) -> Step | None:
    """Find the largest step that enough different real values keep to, beyond being whole."""
    real, dated = values.real, values.kind == "datetime"
    dtype = (await Dtype(real)).values.dtype
    unit = int(per_second(dtype)) if dated else 1
    whole = not dated and await Unbroken(IsOffStep(real)) is not None
    if dated:
        steps = tuple(Fraction(seconds * unit) for seconds in TIMES)
    else:
        steps = WHOLE_STEPS if whole else STEPS
    if (found := await CommonSteps(real, steps)) is None:
        return None
    few, (cells, extent) = await both(
        FewCounts(real, MOST_VALUES), both(CountNulls(real), Extent(real))
    )
    distinct = MOST_VALUES if few is None else len(few.present().counts)
    for step in found.steps:
        # Values that differ only by noise are one. Others hit a step by luck at most half the time.
        tests = min(distinct, extent.width / step + 1)
        evidence = tests * math.log(10 if step in POWERS and not dated else 2)
        if tests >= FEWEST_VALUES and Bonferroni.of(scope.database).admits(cells.values, evidence):
            noise = FLOAT32_NOISE if found.float32 and not whole else RELATIVE_NOISE
            if dtype.is_float() and await _mostly_beyond(real, float(step) / (4 * noise)):
                return None  # Floats that are too large to show a step fit it whatever they are.
            return Step(step / unit, unit, evidence, whole)
    return None


async def _mostly_beyond(field: Field, size: float) -> bool:
    """Tell whether most of the values that are not 0 are larger than this."""
    extent = await Extent(field)
    if max(-extent.low, extent.high) <= size:
        return False
    large, nonzero = await gather(Outside(field, Range(-end, end)) for end in (size, 0.0))
    return bool(2 * large.sum() > nonzero.sum())


class RoundingRule(LearnedRule):
    """A rule on how the values of one column are rounded."""

    cause = NOT_ROUNDED
    harm = "have values that are not rounded as the real ones are"


class _Stepped(RoundingRule):
    kind: ClassVar[Kind]

    def __init__(self, scope: Scope, values: Quantity, step: Step) -> None:
        super().__init__(scope, values.column.table, (values.column,))
        self.step, self.test = step.size, IsUnrounded(values.synthetic, step.size * step.unit)
        self.trials, self.evidence = self.table.real_rows, step.evidence

    @classmethod
    async def learn(cls, scope: Scope, table: MatchedTable) -> Sequence[Self]:
        async def rules() -> list[Self]:
            columns = await continuous_quantities(scope, table, cls.kind)
            steps = await gather(step_of(scope, each) for each in columns)
            return [
                cls(scope, each, step) for each, step in zip(columns, steps, strict=True) if step
            ]

        return await unless_looked_up(scope, table, rules())


class StepRule(_Stepped):
    """A whole step takes the place of WholeNumberRule, so that a column has one such rule."""

    question = "Are the numbers rounded as real ones are?"
    kind = "number"

    def __init__(self, scope: Scope, values: Quantity, step: Step) -> None:
        super().__init__(scope, values, step)
        self.decimals = next(n for n in range(len(POWERS)) if (self.step * 10**n).denominator == 1)
        if step.whole:
            name, increment = values.column.name, int(self.step)
            self.enforce_by("FixedIncrements", column_name=name, increment_value=increment)
        else:
            self.enforce_by("FixedStep", column_name=values.column.name, step=float(self.step))

    def repeats(self, declared: Applied) -> bool:
        constraint = declared.constraint
        return super().repeats(declared) or (
            isinstance(constraint, FixedIncrements)
            and int(constraint.increment_value) % self.step == 0
        )

    def claim(self, reveal: bool) -> str:
        name = quote(self.columns[0].name)
        if self.step in POWERS and self.decimals:
            return f"{name} has at most {counted(self.decimals, 'decimal')}"
        return f"{name} is a multiple of {float(self.step):,.{self.decimals}f}"

    def figures(self) -> dict[str, Any]:
        return {"step": (float if self.decimals else int)(self.step), "decimals": self.decimals}


class TimeOfDayRule(_Stepped):
    """Times are in UTC, where another zone's midnight is a whole or a quarter hour all year."""

    question = "Are the times as round as real ones?"
    kind = "datetime"

    def __init__(self, scope: Scope, values: Quantity, step: Step) -> None:
        super().__init__(scope, values, step)
        name = values.column.name
        self.enforce_by("FixedTimeStep", column_name=name, step_seconds=int(self.step))

    def claim(self, reveal: bool) -> str:
        return f"{quote(self.columns[0].name)} is {TIMES[int(self.step)]}"

    def figures(self) -> dict[str, Any]:
        return {"step_seconds": int(self.step)}
