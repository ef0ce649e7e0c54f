"""Learning that a number is always whole."""

from synthcheck.dataset.database import MatchedTable
from synthcheck.rules.quantities import Quantity
from synthcheck.rules.rule import WHOLE, Rule, Standard, as_constraint
from synthcheck.summaries.base import both
from synthcheck.summaries.numeric.extent import Extent
from synthcheck.summaries.rows.rules import IsOffStep, Unbroken
from synthcheck.wording import quote


async def learn_whole(table: MatchedTable, number: Quantity, standard: Standard) -> list[Rule]:
    """Give the rule if it holds. A constant needs none, as its range allows nothing else."""
    support, extent = await both(Unbroken(IsOffStep(number.real)), Extent(number.real))
    if not support or not extent.width or not standard.admits(support, support):
        return []
    name = number.column.name
    rule = Rule(
        WHOLE,
        (number.column,),
        lambda reveal: f"{quote(name)} is a whole number",
        IsOffStep(number.synthetic),
        table.real_rows,
        support,
        as_constraint("FixedIncrements", table, column_name=name, increment_value=1),
    )
    return [rule]
