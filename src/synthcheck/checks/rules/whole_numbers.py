"""A number is always whole."""

from collections.abc import Sequence
from typing import Any, Self

from synthcheck.checks.base import Scope
from synthcheck.checks.constraints.base import Applied
from synthcheck.checks.constraints.numbers import FixedIncrements
from synthcheck.checks.rules.base import Bonferroni
from synthcheck.checks.rules.columns import Quantity, quantity, valued_columns
from synthcheck.checks.rules.dependencies import unless_looked_up
from synthcheck.checks.rules.steps import RoundingRule, step_of
from synthcheck.dataset.database import MatchedTable
from synthcheck.summaries.base import both, gather
from synthcheck.summaries.numeric.extent import Extent
from synthcheck.summaries.rows.rules import IsOffStep, Unbroken
from synthcheck.wording import quote


class WholeNumberRule(RoundingRule):
    question = "Are whole numbers still whole?"

    def __init__(self, scope: Scope, number: Quantity, support: int) -> None:
        super().__init__(scope, number.column.table, (number.column,))
        self.test = IsOffStep(number.synthetic)
        self.trials, self.evidence = self.table.real_rows, support
        self.enforce_by("FixedIncrements", column_name=number.column.name, increment_value=1)

    @classmethod
    async def learn(cls, scope: Scope, table: MatchedTable) -> Sequence[Self]:
        async def rules() -> list[Self]:
            read = await gather(
                quantity(c) for c in valued_columns(scope, table) if c.spec.continuous
            )
            numbers = [each for each in read if each and each.kind == "number"]
            supports = await gather(_support(scope, number) for number in numbers)
            bar = Bonferroni.of(scope.database)
            return [
                cls(scope, *pair)
                for pair in zip(numbers, supports, strict=True)
                if bar.admits(pair[1], pair[1])
            ]

        return await unless_looked_up(scope, table, rules())

    def repeats(self, declared: Applied) -> bool:
        return isinstance(declared.constraint, FixedIncrements)

    def claim(self, reveal: bool) -> str:
        return f"{quote(self.columns[0].name)} is a whole number"

    def figures(self) -> dict[str, Any]:
        return {"step": 1, "decimals": 0}


async def _support(scope: Scope, number: Quantity) -> int:
    """Count the real values if all are whole, unless their range or a larger step says as much."""
    (support, extent), step = await both(
        both(Unbroken(IsOffStep(number.real)), Extent(number.real)), step_of(scope, number)
    )
    return support if support and extent.width and step is None else 0
