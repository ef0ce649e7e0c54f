"""Two columns of a table, counted together on both sides."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from synthcheck.columns.table import Field
from synthcheck.summaries.base import gather, shared
from synthcheck.summaries.counts.aligned import AlignedCounts, materialised_counts
from synthcheck.summaries.pairs.axes import Axis, equal_width_axes, level_axes, quantile_axes
from synthcheck.summaries.pairs.contingency import ContingencyTable
from synthcheck.summaries.pairs.crosstab import Crosstab, pooled_cells
from synthcheck.summaries.pairs.high_cardinality import (
    HighCardinalityCounts,
    Other,
    high_cardinality_association,
)

MOST_CELLS = 1 << 23
"""A table with more cells is never held in one place."""
QUANTILE_BINS = 6

Axes = tuple[Axis, Axis]
"""The real and the synthetic side of one column."""


@dataclass(frozen=True, eq=False)
class Variable:
    """A column on both sides. If it is continuous, it is counted in bins."""

    real: Field
    synthetic: Field
    continuous: bool


@shared
async def axes_of(variable: Variable, bins: int | None) -> Axes | None:
    """Group a column's rows, into so many equal bins or else by quantiles; None if it is vast."""
    real, synthetic = variable.real, variable.synthetic
    if not variable.continuous:
        return (
            await level_axes(real, synthetic)
            if await materialised_counts(real, synthetic)
            else None
        )
    if bins is None:
        return await quantile_axes(real, synthetic, QUANTILE_BINS)
    return await equal_width_axes(real, synthetic, bins)


@shared
async def _materialised_counts(
    real: ContingencyTable, synthetic: ContingencyTable
) -> AlignedCounts:
    return pooled_cells(*await gather([real, synthetic]))


class Pair:
    """Two variables and their axes. `listed` has the axes if their table is small enough to hold.

    With a `threshold`, only a pair whose association is above it has a tally.
    """

    __slots__ = ("axes", "materialised", "threshold", "variables")

    def __init__(
        self, variables: Sequence[Variable], axes: Sequence[Axes | None], threshold: float = 0
    ) -> None:
        self.variables, self.axes, self.threshold = variables, axes, threshold
        rows, columns = axes
        fits = rows and columns and rows[0].size * columns[0].size <= MOST_CELLS
        self.materialised = (rows, columns) if rows and columns and fits else None

    def tables(self) -> list[ContingencyTable]:
        """Ask for the real and the synthetic table, if they are listed."""
        return (
            list(map(ContingencyTable, *self.materialised, (self.threshold, 0)))
            if self.materialised
            else []
        )

    async def aligned_counts(self) -> AlignedCounts:
        """Count each combination on both sides, without saying which is which."""
        return await (
            _materialised_counts(*self.tables())
            if self.materialised
            else HighCardinalityCounts(*self._by_cardinality())
        )

    async def association(self) -> float:
        """Give Cramér's V of the real table."""
        if self.materialised:
            return (await self.tables()[0]).association
        major, others = self._by_cardinality()
        return await high_cardinality_association(major[0], others[0])

    def _by_cardinality(self) -> tuple[tuple[Field, ...], tuple[Other, ...]]:
        sizes = [
            -1 if variable.continuous else math.inf if axes is None else axes[0].size
            for variable, axes in zip(self.variables, self.axes, strict=True)
        ]
        place = int(sizes[1] > sizes[0])
        major, other = self.variables[place], self.variables[1 - place]
        return (major.real, major.synthetic), self.axes[1 - place] or (other.real, other.synthetic)


async def pair_of(
    first: Variable, second: Variable, bins: int | None = 10, threshold: float = 0
) -> Pair:
    """Prepare to count two variables together."""
    axes = await gather([axes_of(first, bins), axes_of(second, bins)])
    return Pair((first, second), axes, threshold)


async def contingency_tables(rows: Axes, columns: Axes) -> tuple[Crosstab, Crosstab]:
    """Count two columns together on the real and on the synthetic side, in tables of one shape."""
    real, synthetic = await gather(map(ContingencyTable, rows, columns))
    return real, synthetic
