"""Two columns of a table, counted together on both sides."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from synthcheck.sources.table import Field
from synthcheck.summaries.axes import Axis, equal_width_axes, level_axes, quantile_axes
from synthcheck.summaries.base import gather, shared
from synthcheck.summaries.crosstab import pooled_tally
from synthcheck.summaries.joint import Joint
from synthcheck.summaries.tally import Tally, listed_tally
from synthcheck.summaries.vast import Other, VastPairTally, vast_association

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
        return await level_axes(real, synthetic) if await listed_tally(real, synthetic) else None
    if bins is None:
        return await quantile_axes(real, synthetic, QUANTILE_BINS)
    return await equal_width_axes(real, synthetic, bins)


@shared
async def _listed_tally(real: Joint, synthetic: Joint) -> Tally:
    return pooled_tally(*await gather([real, synthetic]))


class Pair:
    """Two variables and their axes. `listed` has the axes if their table is small enough to hold.

    With a `threshold`, only a pair whose association is above it has a tally.
    """

    __slots__ = ("axes", "listed", "threshold", "variables")

    def __init__(
        self, variables: Sequence[Variable], axes: Sequence[Axes | None], threshold: float = 0
    ) -> None:
        self.variables, self.axes, self.threshold = variables, axes, threshold
        rows, columns = axes
        fits = rows and columns and rows[0].size * columns[0].size <= MOST_CELLS
        self.listed = (rows, columns) if rows and columns and fits else None

    def tables(self) -> list[Joint]:
        """Ask for the real and the synthetic table, if they are listed."""
        return list(map(Joint, *self.listed, (self.threshold, 0))) if self.listed else []

    async def tally(self) -> Tally:
        """Count each combination on both sides, without saying which is which."""
        return await (
            _listed_tally(*self.tables()) if self.listed else VastPairTally(*self._vast())
        )

    async def association(self) -> float:
        """Give Cramér's V of the real table."""
        if self.listed:
            return (await self.tables()[0]).association
        vast, others = self._vast()
        return await vast_association(vast[0], others[0])

    def _vast(self) -> tuple[tuple[Field, ...], tuple[Other, ...]]:
        sizes = [
            -1 if variable.continuous else math.inf if axes is None else axes[0].size
            for variable, axes in zip(self.variables, self.axes, strict=True)
        ]
        place = int(sizes[1] > sizes[0])
        vast, other = self.variables[place], self.variables[1 - place]
        return (vast.real, vast.synthetic), self.axes[1 - place] or (other.real, other.synthetic)


async def pair_of(
    first: Variable, second: Variable, bins: int | None = 10, threshold: float = 0
) -> Pair:
    """Prepare to count two variables together."""
    axes = await gather([axes_of(first, bins), axes_of(second, bins)])
    return Pair((first, second), axes, threshold)
