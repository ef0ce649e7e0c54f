"""A number is whole."""

from collections.abc import Sequence
from typing import Any, Self

from synthcheck.checks.base import Scope
from synthcheck.checks.constraints.base import Applied
from synthcheck.checks.constraints.numbers import FixedIncrements
from synthcheck.checks.rules.base import Bonferroni
from synthcheck.checks.rules.columns import (
    Quantity,
    continuous_quantities,
    spread_of,
)
from synthcheck.checks.rules.dependencies import unless_looked_up
from synthcheck.checks.rules.exceptions import allowance
from synthcheck.checks.rules.steps import RoundingRule, step_of
from synthcheck.dataset.database import MatchedTable
from synthcheck.summaries.base import both, gather
from synthcheck.summaries.numeric.extent import Extent
from synthcheck.summaries.rows.rules import IsOffStep, SeldomBroken, Support
from synthcheck.wording import quote


class WholeNumberRule(RoundingRule):
    question = "Are whole numbers still whole?"

    def __init__(self, scope: Scope, number: Quantity, support: Support) -> None:
        super().__init__(scope, number.column.table, (number.column,))
        self.test = IsOffStep(number.synthetic)
        self.trials, self.evidence = self.table.real_rows, support.rows
        self.real_test = IsOffStep(number.real) if support.exceptions else None
        self.enforce_by("FixedIncrements", column_name=number.column.name, increment_value=1)

    @classmethod
    async def learn(cls, scope: Scope, table: MatchedTable) -> Sequence[Self]:
        async def rules() -> list[Self]:
            numbers = await continuous_quantities(scope, table, "number")
            supports = await gather(_support(scope, table, number) for number in numbers)
            bar = Bonferroni.of(scope.database)
            return [
                cls(scope, number, each)
                for number, each in zip(numbers, supports, strict=True)
                if each and bar.admits(each.rows, each.rows, each.exceptions)
            ]

        return await unless_looked_up(scope, table, rules())

    def repeats(self, declared: Applied) -> bool:
        return isinstance(declared.constraint, FixedIncrements)

    def claim(self, reveal: bool) -> str:
        return f"{quote(self.columns[0].name)} is a whole number"

    def figures(self) -> dict[str, Any]:
        return {"step": 1, "decimals": 0}


async def _support(scope: Scope, table: MatchedTable, number: Quantity) -> Support | None:
    """Count the values if nearly all are whole, unless their range or a step says as much."""
    nearly_whole = SeldomBroken(IsOffStep(number.real), int(allowance(table.real_rows)))
    (support, extent), step = await both(
        both(nearly_whole, Extent(number.real)), step_of(scope, number)
    )
    if support is None or not support.exceptions:
        return support if support and extent.width and step is None else None
    # Fractions among zeros are no exceptions: they are all that varies.
    _, commonest = await spread_of(number.real)
    allowed = allowance(support.rows, support.rows * (1 - commonest))
    return support if support.exceptions <= allowed else None
