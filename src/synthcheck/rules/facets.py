"""What there is to know about a column in a dependency: its value, or whether it is missing."""

from dataclasses import dataclass

import numpy as np

from synthcheck.columns.column import Array
from synthcheck.dataset.database import MatchedColumn
from synthcheck.summaries.base import both
from synthcheck.summaries.counts.nulls import CountNulls
from synthcheck.summaries.counts.values import FewCounts, ValueCounts
from synthcheck.summaries.rows.lookups import ByMissing, ByValue, Grouping

MOST_VALUES = 20_000


@dataclass(frozen=True, eq=False)
class Facet:
    """A column's rows in groups, alike on both sides.

    Attributes:
        counts: The real rows in each group.
        complete: Whether every real row is in a group.
        leads: Whether it may be taken to determine others.
    """

    column: MatchedColumn
    real: Grouping
    synthetic: Grouping
    counts: Array
    complete: bool = True
    leads: bool = True

    @property
    def is_null_flag(self) -> bool:
        """Whether it only tells if the column is missing."""
        return isinstance(self.real, ByMissing)


async def value_facet(column: MatchedColumn) -> Facet | None:
    """Group a column by value, if it varies and its values are few."""
    real, synthetic = await column.read()
    counts, cells = await both(FewCounts(real, MOST_VALUES), CountNulls(real))
    if counts is None or len((counts := counts.present()).counts) < 2:
        return None
    counts = counts.in_order()
    leads = column.spec.discrete or _fills_its_scale(counts)
    sides = ByValue(real, counts.values), ByValue(synthetic, counts.values)
    return Facet(column, *sides, counts.counts, cells.values == cells.rows, leads)


def _fills_its_scale(counts: ValueCounts) -> bool:
    """Tell whether sorted numbers mostly follow in the smallest step, as ages and days do.

    Scattered ones, such as a customer's income on each of their orders, merely identify someone.
    """
    steps = np.diff(counts.values.to_physical().cast(float).to_numpy())
    return bool(np.median(steps) <= 1.5 * steps.min())


async def gap_facet(column: MatchedColumn) -> Facet | None:
    """Group a column by whether it is missing, if it sometimes is."""
    real, synthetic = await column.read()
    cells = await CountNulls(real)
    if not 0 < cells.missing < cells.rows:
        return None
    counts = np.array([cells.rows - cells.missing, cells.missing])
    return Facet(column, ByMissing(real), ByMissing(synthetic), counts)
