"""The numbers that others may be worked out from, and how far rounding may have moved them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from synthcheck.checks.base import Scope
from synthcheck.checks.rules.columns import Quantity, quantity, valued_columns
from synthcheck.checks.rules.steps import step_of
from synthcheck.checks.score import Cause
from synthcheck.columns.column import Array, Kind
from synthcheck.columns.table import Field
from synthcheck.dataset.database import MatchedTable
from synthcheck.summaries.base import gather, shared
from synthcheck.summaries.counts.nulls import CountNulls
from synthcheck.summaries.numeric.order import order_statistics
from synthcheck.summaries.rows.formulas import NOISE
from synthcheck.summaries.rows.rules import IsOffStep, Unbroken
from synthcheck.summaries.rows.sample import Roughly, RowSample

SLICES = 512
RELATIVE_ERROR = NOISE / 2
"""Each number in a formula may be off by this share, as it is with seven significant digits."""
SAMPLE_NOISE = 2 * NOISE
"""A sample is held as float32, and must refute nothing that the rows themselves allow."""
NOT_DERIVED = Cause(
    "Numbers that do not follow from the others",
    "Leave the derived column out of the generator's input, and work it out afterwards.",
)


@dataclass(frozen=True)
class Term:
    """A column in a formula. `error` is half of the step that it is rounded to, or 0."""

    number: Quantity
    error: float
    whole: bool

    @property
    def error_as_operand(self) -> float:
        """A whole operand is taken for an exact count."""
        return 0.0 if self.whole else self.error


async def term_of(scope: Scope, number: Quantity) -> Term:
    """Find how a number is rounded."""
    if await Unbroken(IsOffStep(number.real)) is not None:
        return Term(number, 0.5, True)
    step = await step_of(scope, number) if number.column.spec.continuous else None
    return Term(number, 0.0 if step is None else float(step.size) / 2, False)


@shared
async def quantities(
    scope: Scope, table: MatchedTable, kind: Kind, filled: float
) -> list[Quantity]:
    """Give the columns of a kind that have a value in at least this share of the real rows."""
    read = await gather(map(quantity, valued_columns(scope, table)))
    alike = [each for each in read if each and each.kind == kind]
    cells = await gather(CountNulls(each.real) for each in alike)
    return [q for q, c in zip(alike, cells, strict=True) if c.values >= filled * c.rows > 0]


async def sample_of(columns: Sequence[Quantity]) -> Array:
    """Give some random real rows, with a line for each column."""
    return await RowSample(tuple(Roughly(each.real) for each in columns))


@shared
async def marks_of(field: Field) -> tuple[float, ...]:
    """Give the values that cut a column into equal slices, ends included, each rank once."""
    last = (await CountNulls(field)).values - 1
    ranks = np.unique(last * np.arange(SLICES + 1) // SLICES)
    return tuple(map(float, await order_statistics(field, ranks)))
