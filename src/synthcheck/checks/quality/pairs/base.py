"""The base class of checks on two columns, of one table or of a parent and its child.

A table of 200 columns has 19,900 pairs, so all that depends on one column is prepared once.
Where there are many, the small tables are counted, scored and tested in stacks, as arrays.
"""

import itertools
from collections.abc import Awaitable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self, cast

import numpy as np

from synthcheck.checks.base import BaseCheck, Group, Scope
from synthcheck.checks.clusters import INDEPENDENT, Clusters, EntitySample, entity_sample
from synthcheck.checks.labels import unless_label
from synthcheck.checks.quality.pairs.dependence import (
    CHANGED_LINK,
    MOST_LINES,
    PASSES,
    Dependence,
    PairTable,
    screen_together,
)
from synthcheck.checks.quality.pairs.homogeneity import compare_stack
from synthcheck.checks.score import Context, Score
from synthcheck.columns.column import Array
from synthcheck.dataset.database import MatchedColumn
from synthcheck.metadata import Relationship
from synthcheck.metadata.model import key_label
from synthcheck.results import Check
from synthcheck.results.plots import Plot, against
from synthcheck.summaries.base import Budget, both, gather, in_waves, shared
from synthcheck.summaries.keys.links import Joined
from synthcheck.summaries.pairs.contingency import ROWS_WORTH_BUNDLING, SMALL_TABLE
from synthcheck.summaries.pairs.crosstab import Crosstab
from synthcheck.summaries.pairs.pair import Axes, Pair, Variable, axes_of
from synthcheck.summaries.pairs.stacks import for_each_stack
from synthcheck.wording import percent

SMALL_SHARE = 0.05

BINS = 10
CELLS_PER_WAVE, BYTES_PER_CELL = 3_000_000, 50
"""A wave may always have so many occupied cells, and more if the budget has room for them."""
FEWEST_STACKED = 500
MOST_UNSTACKED = 20_000
"""Up to so many pairs of long tables are counted one by one, which shares more of the counting."""


@dataclass(frozen=True, eq=False)
class Member:
    """A column of a pair, in equal bins for the score and in quantile bins to explain it.

    `sample` holds real rows by entity, if the rows that it is counted in have one.
    """

    column: MatchedColumn
    variable: Variable
    equal_axes: Axes | None
    quantile_axes: Axes | None
    sample: EntitySample | None

    @cached_property
    def groups(self) -> int:
        """The most groups that it is counted in, where those are held."""
        return max((a[0].size for a in (self.equal_axes, self.quantile_axes) if a), default=0)

    @cached_property
    def is_small(self) -> bool:
        """Whether it has so few groups that its tables are tested without pooling any."""
        return self.quantile_axes is not None and self.quantile_axes[0].size <= MOST_LINES


class PairCheck(BaseCheck):
    """A check of each pair that it `applies` to. It belongs to its second column's table."""

    cause = CHANGED_LINK
    stacked = False
    """Whether it was measured in a stack."""

    def __init__(
        self, scope: Scope, first: Member, second: Member, link: Relationship | None
    ) -> None:
        super().__init__(scope, second.column.table, (first.column, second.column))
        self.first, self.second, self.link = first, second, link
        self.group = Group.INTERTABLE_TRENDS if link else Group.COLUMN_PAIR_TRENDS

    @classmethod
    async def plan(cls, scope: Scope) -> Sequence[Self]:
        database = scope.database
        sources: list[str | Relationship] = [*database.tables, *database.metadata.relationships]
        found = await gather(_pairs(scope, source) for source in sources)
        return [
            cls(scope, a, b, link)
            for pairs in found
            for a, b, link in pairs
            if cls.applies(a.variable, b.variable)
        ]

    @staticmethod
    def applies(first: Variable, second: Variable) -> bool:
        """Tell whether the check suits two columns."""
        raise NotImplementedError

    @property
    def is_strong(self) -> bool:
        """Whether the real columns depend on each other enough for the score to count."""
        raise NotImplementedError

    @property
    def counted(self) -> bool:
        return self.is_strong and super().counted

    @classmethod
    async def measure_stacked(cls, checks: Sequence[Self]) -> dict[Self, Score]:
        """Score pairs of small members as arrays. Leave out those that have no ordinary score."""
        raise NotImplementedError

    @classmethod
    async def measure_all(cls, checks: Sequence[Self]) -> Sequence[Score]:
        many = len(checks) >= FEWEST_STACKED
        small = [
            check
            for check in checks
            if many
            and check.scope.thorough
            and check.first.is_small
            and check.second.is_small
            and (check.table.real_rows < ROWS_WORTH_BUNDLING or len(checks) > MOST_UNSTACKED)
        ]
        scores = await cls.measure_stacked(small) if small else {}
        for check in scores:
            check.stacked = True
        waves = await _waves([check for check in checks if not check.stacked])
        rest = iter(await in_waves(map(super().measure_all, waves)))
        return [scores[check] if check.stacked else next(rest) for check in checks]

    def record(self, score: Score) -> None:
        super().record(unless_label(self, score) if self.scope.thorough else score)

    def quantile_pair(self) -> Pair:
        """Give the pair in the bins that explain it."""
        first, second = self.first, self.second
        return Pair((first.variable, second.variable), (first.quantile_axes, second.quantile_axes))

    async def variables(self) -> Sequence[Variable]:
        return self.first.variable, self.second.variable

    @classmethod
    async def judge_all(cls, checks: Sequence[Self], context: Context) -> Sequence[Check]:
        stacked = [c for c in checks if c.stacked and isinstance(c.score.explain, Dependence)]
        found: dict[Self, Check] = {}

        async def judge_stack(places: list[int], counts: Array) -> None:
            doubted = []
            differences = compare_stack(counts, 2 * context.alpha)
            for number, (place, difference) in enumerate(zip(places, differences, strict=True)):
                check = stacked[place]
                explain = cast(Dependence, check.score.explain)
                if difference.matters or (difference.beyond_chance and check.first.sample):
                    sides = (Crosstab(side.shape, None, side.ravel()) for side in counts[:, number])
                    explain.table = PairTable(*sides)
                    doubted.append(check)
                else:
                    found[check] = Check(
                        status="pass",
                        score=check.score.value,
                        expected=cast(float, explain.expected),
                        message=PASSES[difference.beyond_chance],
                        **check.labels(),
                    )
            found.update(zip(doubted, await cls._judge_each(doubted, context), strict=True))

        axes = [(check.first.quantile_axes, check.second.quantile_axes) for check in stacked]
        await for_each_stack(cast(list[tuple[Axes, Axes]], axes), judge_stack)
        waves = await _waves([check for check in checks if check not in found])
        rest = iter(await in_waves(cls._judge_each(wave, context) for wave in waves))
        return [found.get(check) or next(rest) for check in checks]

    @classmethod
    async def _judge_each(cls, checks: Sequence[Self], context: Context) -> Sequence[Check]:
        explainers = []
        for check in checks:
            if isinstance(check.score.explain, Dependence):
                check.score.explain.pair = check.quantile_pair()
                check.score.explain.sample = check.first.sample
                explainers.append(check.score.explain)
        await screen_together(explainers, context)
        return await super().judge_all(checks, context)

    async def judge(self, context: Context) -> Check:
        check = await super().judge(context)
        if check.is_finding and self.link is not None:
            key = key_label(self.link.child_key)
            check = replace(check, message=f"{check.message} The tables are joined by {key}.")
        return check

    @classmethod
    def plots(cls, check: Check) -> Iterator[Plot]:
        match check.details:
            case {"group": group, "outcome": outcome, "synthetic": synthetic, "misplaced": share}:
                real, caption = check.details.get("real"), f"Where {group}, how often {outcome}"
                gist = f"{percent(share, 0)} of rows in other combinations" * (share > 0)
                if real is not None and share < SMALL_SHARE:  # It would read as nothing.
                    gist = f"where {group}, {outcome} in {against(synthetic, real)}"
                yield Plot.of_share(caption, real, synthetic, gist)


async def _waves[P: PairCheck](checks: list[P]) -> list[list[P]]:
    """Cut pairs into waves whose large tables fit in the memory budget."""
    sizes = np.zeros(len(checks), np.int64)
    for place, check in enumerate(checks):
        if (cells := check.first.groups * check.second.groups) > SMALL_TABLE:
            rows = max(check.table.real_rows, check.table.synthetic_rows)
            sizes[place] = min(cells, rows) + SMALL_TABLE  # Its pooled table is held too.
    if sizes.sum() <= CELLS_PER_WAVE:
        return [checks]
    numbers = (sizes.cumsum() - sizes) // max(CELLS_PER_WAVE, await Budget() // BYTES_PER_CELL)
    bounds = [0, *(np.flatnonzero(np.diff(numbers)) + 1).tolist(), len(checks)]
    return [checks[start:stop] for start, stop in itertools.pairwise(bounds)]


@shared
async def _pairs(
    scope: Scope, source: str | Relationship
) -> list[tuple[Member, Member, Relationship | None]]:
    """Give the pairs of a table, or those across a relationship."""
    tables = scope.database.tables
    if isinstance(source, str):
        columns = tables[source].statistical()
        columns = columns if columns[1:] else []
        variables = await gather(column.variable() for column in columns)
        clusters = Clusters(scope.database, source) if scope.thorough and columns else INDEPENDENT
        members = await _members(scope, columns, variables, clusters.sample())
        return [(*pair, None) for pair in itertools.combinations(members, 2)]
    parents, children = tables[source.parent].statistical(), tables[source.child].statistical()
    if not parents or not children:
        return []
    variables = await gather(column.variable() for column in parents + children)
    real_link, synthetic_link = await gather(side.read() for side in scope.database.links(source))
    # Only the real join is sampled, so only it has the entities' key, after the variables.
    keys = await Clusters(scope.database, source.child).keys() if scope.thorough else None
    real = Joined(
        real_link, (*(v.real for v in variables), *(keys[0] if keys else ())), len(parents)
    )
    fields, key = real.fields()[: len(variables)], real.fields()[len(variables) :]
    synthetic = Joined(synthetic_link, tuple(v.synthetic for v in variables), len(parents))
    joined = [
        Variable(real.field(i), synthetic.field(i), v.continuous) for i, v in enumerate(variables)
    ]
    members = await _members(
        scope,
        parents + children,
        joined,
        entity_sample(key, fields) if key else INDEPENDENT.sample(),
    )
    return [(a, b, source) for a in members[: len(parents)] for b in members[len(parents) :]]


async def _members(
    scope: Scope,
    columns: list[MatchedColumn],
    variables: list[Variable],
    sampling: Awaitable[EntitySample | None],
) -> list[Member]:
    async def axes(bins: int | None, needed: bool) -> list[Axes | None]:
        return (
            await gather(axes_of(v, bins) for v in variables) if needed else [None] * len(columns)
        )

    mixed = not all(variable.continuous for variable in variables)
    binned, sample = await both(both(axes(BINS, mixed), axes(None, scope.thorough)), sampling)
    return list(map(Member, columns, variables, *binned, itertools.repeat(sample)))
