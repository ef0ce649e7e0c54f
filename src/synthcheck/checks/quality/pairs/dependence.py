"""Whether two columns go together as they do in the real data, and if not, in plain words how."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from synthcheck.checks import significance
from synthcheck.checks.clusters import EntitySample
from synthcheck.checks.quality.pairs.effects import cell_effect, interaction_effects
from synthcheck.checks.quality.pairs.groupings import Groups, groups_of
from synthcheck.checks.quality.pairs.homogeneity import (
    MISPLACED,
    SIZES,
    PairDifference,
    compare_tables,
)
from synthcheck.checks.redaction import COMMON_FROM, Sharing, may_show, sharing
from synthcheck.checks.score import Cause, Context, judged
from synthcheck.checks.significance import no_difference
from synthcheck.columns.column import Array
from synthcheck.results import Check
from synthcheck.summaries.base import gather
from synthcheck.summaries.counts.aligned import aligned_counts
from synthcheck.summaries.pairs.axes import Axis, Bins
from synthcheck.summaries.pairs.crosstab import Crosstab, aligned_cells
from synthcheck.summaries.pairs.pair import Pair, Variable, contingency_tables, pair_of
from synthcheck.wording import contrast, named, percent

MOST_LINES = SIZES[-1]
EXAMPLES_TRIED = 50
FEWEST_FOR_REVERSAL = 0.05
JOINTLY = "Model these columns together: train longer, or use a generator that conditions on both."
CHANGED_LINK = Cause("Columns that go together differently", JOINTLY)
WEAKER_LINK = Cause("Links between columns are weakened or lost", JOINTLY)
PASSES = {
    False: "Any difference in how they go together is within what chance gives.",
    True: no_difference(None, beyond_chance=True).message,
}
"""The message of a pair that passes, by whether its difference is beyond chance."""


@dataclass(eq=False, slots=True)
class Dependence:
    """Explains the score of a pair. `difference` is kept, so that many can be tested at once."""

    first: Variable
    second: Variable
    expected: float | Callable[[EntitySample | None], float]
    sample: EntitySample | None = None
    pair: Pair | None = None
    table: PairTable | None = None
    difference: PairDifference | None = None

    async def __call__(self, context: Context) -> Check:
        if self.difference is None:
            await screen_together([self], context)
        assert self.pair is not None
        table, difference = self.table, self.difference
        self.table = self.difference = None  # Those of all pairs would outgrow the data.
        expected = self.expected(self.sample) if callable(self.expected) else self.expected
        if table and difference and difference.matters:
            return await _describe(self.pair, table, difference, expected, context)
        beyond_chance = bool(difference and difference.beyond_chance)
        if table is None or table.pooled:
            excess, bar = await _excess_distance(self.pair, self.sample, context)
            if excess > max(bar, MISPLACED):
                message = (
                    f"{_both(self.pair)} go together differently: {percent(excess, 0)} of the "
                    "rows are in other combinations than the real ones."
                )
                return judged(
                    "warn",
                    message,
                    excess,
                    expected,
                    CHANGED_LINK,
                    details={"misplaced": excess},
                )
            beyond_chance |= excess > bar
        return judged("pass", PASSES[beyond_chance], expected=expected)


class PairTable:
    """Both sides' counts of a pair. Past `MOST_LINES`, the rarest groups are pooled as line -1."""

    def __init__(self, real: Crosstab, synthetic: Crosstab) -> None:
        self.pooled = max(real.shape) > MOST_LINES
        if not self.pooled:
            self.lines = [np.arange(size) for size in real.shape]
            self.counts = np.array([real.dense(), synthetic.dense()]).reshape(2, *real.shape)
            return
        occupied = [side.occupied() for side in (real, synthetic)]
        places = [np.divmod(cells, real.shape[1]) for cells, _ in occupied]
        self.lines, homes = [], []
        for way, size in enumerate(real.shape):
            rows = np.add(
                *(np.bincount(p[way], n, size) for p, (_, n) in zip(places, occupied, strict=True))
            )
            kept = (
                np.sort(np.argsort(-rows, kind="stable")[: MOST_LINES - 1])
                if size > MOST_LINES
                else np.arange(size)
            )
            self.lines.append(np.r_[kept, -1] if size > MOST_LINES else kept)
            homes.append(np.full(size, len(kept)))
            homes[-1][kept] = np.arange(len(kept))
        height, width = map(len, self.lines)
        self.counts = np.array(
            [
                np.bincount(homes[0][rows] * width + homes[1][columns], n, height * width)
                for (rows, columns), (_, n) in zip(places, occupied, strict=True)
            ]
        ).reshape(2, height, width)


async def screen_together(pairs: Sequence[Dependence], context: Context) -> None:
    """Count each pair, with numbers cut at the real quantiles, and test them all as arrays."""
    unprepared = [each for each in pairs if each.pair is None]
    for each, pair in zip(
        unprepared, await gather(pair_of(d.first, d.second, None) for d in unprepared), strict=True
    ):
        each.pair = pair
    wanted = [each for each in pairs if each.pair and each.pair.materialised]
    uncounted = (each.pair for each in wanted if each.pair and each.table is None)
    filled = iter(await gather(table for pair in uncounted for table in pair.tables()))
    tables = [each.table or PairTable(next(filled), next(filled)) for each in wanted]
    differences = compare_tables([table.counts for table in tables], 2 * context.alpha)
    for each, table, difference in zip(wanted, tables, differences, strict=True):
        each.table, each.difference = table, difference
    # What is within chance for independent rows is so for entities, so only the rest is measured.
    doubted, scaled, odd = [], [], []
    for each, table, difference in zip(wanted, tables, differences, strict=True):
        if each.sample and each.pair and difference.beyond_chance:
            effects = interaction_effects(each.sample, each.pair, table.lines)
            doubted.append(each)
            scaled.append(table.counts / effects.typical)
            odd.append(effects.each / effects.typical)
    for each, difference in zip(
        doubted, compare_tables(scaled, 2 * context.alpha, odd), strict=True
    ):
        each.difference = difference


async def _excess_distance(
    pair: Pair, sample: EntitySample | None, context: Context
) -> tuple[float, float]:
    """Give a large table's distance less those of its columns and of chance, and the bar for it."""
    counts = await pair.aligned_counts()
    effect = cell_effect(sample, pair)
    bar = significance.dkw_margin(counts.real_rows, counts.synthetic_rows, context.alpha, effect)
    if (distance := 1 - counts.overlap()) <= bar or (
        excess := distance - significance.shuffled_distance(counts, effect)
    ) <= bar:
        return 0.0, bar
    for variable, axes in zip(pair.variables, pair.axes, strict=True):
        if variable.continuous and axes:
            own = aligned_cells(*await contingency_tables(axes, axes))
        else:
            own = await aligned_counts(variable.real, variable.synthetic)
        excess -= max(1 - own.overlap() - significance.shuffled_distance(own), 0)
    return excess, bar


def _both(pair: Pair) -> str:
    return " and ".join(named(variable.real.name) for variable in pair.variables)


async def _describe(
    pair: Pair, table: PairTable, difference: PairDifference, expected: float, context: Context
) -> Check:
    """Say how the link has changed, and give the group of rows that shows it best."""
    assert pair.materialised is not None
    axes = [axis for axis, _ in pair.materialised]
    before, after = map(_strength, table.counts)
    details: dict[str, Any] = {
        "misplaced": difference.misplaced,
        "real_strength": before,
        "synthetic_strength": after,
    }
    link, cause = f"The link between {_both(pair)}", CHANGED_LINK
    way = 0
    if _is_reversed(table, difference, axes):
        lead = f"{link} is reversed."
    elif after < 0.8 * before:
        way = -1
        lead, cause = (
            f"{link} is {'lost' if after < before / 4 else 'weaker than in the real data'}.",
            WEAKER_LINK,
        )
    elif before < 0.8 * after:
        way = 1
        lead, cause = (
            f"{link} is {'invented' if before < after / 4 else 'stronger than in the real data'}.",
            CHANGED_LINK,
        )
    else:
        lead = f"{_both(pair)} go together differently."
    margins = table.counts[0].sum(axis=1), table.counts[0].sum(axis=0)
    groups = await gather(
        groups_of(*each, context.reveal) for each in zip(axes, table.lines, margins, strict=True)
    )
    owners = await sharing(*axes, reveal=context.reveal)
    if (example := _example(table, difference, groups, way, owners)) is not None:
        group, outcome, (real, synthetic), rows = example
        if real and not may_show(round(real * rows), context.reveal):
            shares = (
                f"{percent(synthetic)} of the synthetic rows, against under "
                f"{percent(COMMON_FROM / rows)} of the real ones"
            )
        else:
            shares, details["real"] = contrast(synthetic, real), real
        details |= {"group": group, "outcome": outcome, "synthetic": synthetic}
        lead += f" Where {group}, {outcome} in {shares}."
    return judged("warn", lead, max(difference.misplaced, 1e-6), expected, cause, details=details)


def _strength(counts: Array) -> float:
    """Give Cramér's V, less the part that a sample of independent columns would show."""
    table = counts[counts.any(axis=1)][:, counts.any(axis=0)].astype(float)
    if min(table.shape) < 2:
        return 0.0
    squares = (table**2 / np.outer(table.sum(axis=1), table.sum(axis=0))).sum() - 1
    bias = (table.shape[0] - 1) * (table.shape[1] - 1) / table.sum()
    return math.sqrt(max(squares - bias, 0.0) / (min(table.shape) - 1))


def _is_reversed(table: PairTable, difference: PairDifference, axes: list[Axis]) -> bool:
    """Tell whether two ordered columns rise together on one side, and oppose on the other."""
    ordered = all(
        not table.counts.take([-2, -1], way + 1).any()
        if isinstance(axis, Bins)
        else axis.size == 2 or axis.values.dtype.is_numeric()
        for way, axis in enumerate(axes)
    )
    before, after = difference.correlations
    rows = table.counts.sum(axis=(1, 2)).min()
    return (
        ordered
        and before * after < 0
        and min(abs(before), abs(after)) >= max(FEWEST_FOR_REVERSAL, 2.5 / math.sqrt(rows))
    )


def _example(
    table: PairTable,
    difference: PairDifference,
    groups: list[Groups],
    stronger: int,
    owners: Sharing,
) -> tuple[str, str, list[float], float] | None:
    """Choose a group and an outcome: their words, each side's rate, and the group's real rows.

    Where the link is `stronger` (1) or weaker (-1), an example that shows just that is preferred.
    """
    down, across = groups[0].masks, groups[1].masks
    height, width = table.counts.shape[1:]
    residuals, variances = (
        down @ cells[:height, :width] @ across.T
        for cells in (difference.residuals, difference.variances)
    )
    together = down @ table.counts @ across.T
    sizes = (
        (table.counts.sum(axis=2) @ down.T)[:, :, None],
        (table.counts.sum(axis=1) @ across.T)[:, None, :],
    )
    best, found = 0.0, None
    for way, size in enumerate(np.broadcast_arrays(*sizes, together)[:2]):
        rates = together / np.maximum(size, 1)
        change = rates[1] - rates[0]
        # The example must point the way that the test does, and is best if its rates differ much.
        merit = (
            np.abs(residuals)
            / np.sqrt(variances + 1)
            * np.abs(change) ** 0.25
            * ((change * residuals > 0) & (size[1] > 0))
        )
        contrasts = np.abs(rates - sizes[1 - way] / table.counts.sum(axis=(1, 2), keepdims=True))
        merit *= np.where(stronger * (contrasts[1] - contrasts[0]) < 0, 0.1, 1)
        hidden = (
            (together[0] > 0)
            & ~may_show(together[0])
            & (together[1] * size[0] < 2 * COMMON_FROM * size[1])
        )
        merit = np.round(merit * ~hidden, 9)
        for place in np.argsort(-merit, axis=None, kind="stable")[:EXAMPLES_TRIED]:
            cell = divmod(int(place), merit.shape[1])
            if merit[cell] <= best:
                break
            members = (each.members[at] for each, at in zip(groups, cell, strict=True))
            if may_show(together[0][cell]) and not owners.enough(*members):
                continue
            best = merit[cell]
            if (present := groups[1 - way].present) is not None:
                # Where the real rows have no value at all, which value it is does not matter.
                wider = (present, cell[1]) if way else (cell[0], present)
                if not together[0][wider] and together[1][wider]:
                    cell = wider
            words = [each.phrases[at] for each, at in zip(groups, cell, strict=True)]
            found = words[way], words[1 - way], rates[:, *cell].tolist(), float(size[0][cell])
    return found
