"""Two columns of a table, counted together on both sides."""

from dataclasses import dataclass

from synthcheck.sources.table import Field
from synthcheck.summaries.axes import Axis, equal_width_axes, level_axes
from synthcheck.summaries.base import gather
from synthcheck.summaries.counts import Tally
from synthcheck.summaries.joint import Crosstab, Joint, cell_tally


@dataclass(frozen=True)
class Variable:
    """A column on both sides. If it is continuous, it is counted in bins."""

    real: Field
    synthetic: Field
    continuous: bool


async def _axes(first: Variable, second: Variable, bins: int) -> list[tuple[Axis, Axis]]:
    return await gather(
        equal_width_axes(v.real, v.synthetic, bins)
        if v.continuous
        else level_axes(v.real, v.synthetic)
        for v in (first, second)
    )


async def association(first: Variable, second: Variable, bins: int) -> float:
    """Give Cramér's V of the real table."""
    rows, columns = await _axes(first, second, bins)
    return (await Joint(rows[0], columns[0])).association


async def joint_tables(first: Variable, second: Variable, bins: int) -> list[Crosstab]:
    """Give the real and the synthetic table."""
    rows, columns = await _axes(first, second, bins)
    return await gather(map(Joint, rows, columns))


async def pair_tally(first: Variable, second: Variable, bins: int = 10) -> Tally:
    """Count each combination on both sides."""
    return cell_tally(*await joint_tables(first, second, bins))
