"""Two columns of a table, counted together on both sides."""

import math
from dataclasses import dataclass

from synthcheck.sources.table import Field
from synthcheck.summaries.axes import Axis, equal_width_axes, level_axes, quantile_axes
from synthcheck.summaries.base import gather, shared
from synthcheck.summaries.crosstab import Crosstab, cell_tally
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
async def _listed_tally(rows: Axes, columns: Axes) -> Tally:
    return cell_tally(*await gather(map(Joint, rows, columns)))


@dataclass(frozen=True)
class Pair:
    """Two variables and their axes."""

    variables: tuple[Variable, Variable]
    axes: list[Axes | None]

    @property
    def listed(self) -> tuple[Axes, Axes] | None:
        """The axes, if their table is small enough to hold."""
        rows, columns = self.axes
        fits = rows and columns and rows[0].size * columns[0].size <= MOST_CELLS
        return (rows, columns) if rows and columns and fits else None

    async def tables(self) -> list[Crosstab] | None:
        """Give the real and the synthetic table, if they are small enough to hold."""
        return None if self.listed is None else await gather(map(Joint, *self.listed))

    async def tally(self) -> Tally:
        """Count each combination on both sides."""
        return await (_listed_tally(*self.listed) if self.listed else VastPairTally(*self._vast()))

    async def association(self) -> float:
        """Give Cramér's V of the real table."""
        if listed := self.listed:
            return (await Joint(listed[0][0], listed[1][0])).association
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


async def pair_of(first: Variable, second: Variable, bins: int | None = 10) -> Pair:
    """Prepare to count two variables together."""
    return Pair((first, second), await gather([axes_of(first, bins), axes_of(second, bins)]))
