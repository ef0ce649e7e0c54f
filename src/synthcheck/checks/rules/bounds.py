"""A number keeps within a limit where another column has certain values."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import batched
from typing import Any, Self

import numpy as np
import polars as pl

from synthcheck.checks.base import Scope
from synthcheck.checks.constraints.base import Applied
from synthcheck.checks.constraints.conditions import ConditionalBounds
from synthcheck.checks.constraints.parameters import plain
from synthcheck.checks.redaction import common_numbers, round_step
from synthcheck.checks.rules.base import Bonferroni, LearnedRule
from synthcheck.checks.rules.clusters import rows_per_entity
from synthcheck.checks.rules.columns import Facet, Quantity, value_facet, valued_columns
from synthcheck.checks.rules.dependencies import find_dependencies, shown_values, unless_looked_up
from synthcheck.checks.rules.exceptions import CONTRAST, allowance, most_in_sample
from synthcheck.checks.rules.numbers import marks_of, quantities
from synthcheck.checks.rules.orders import OrderRule
from synthcheck.checks.score import Cause
from synthcheck.columns.column import Array, to_floats
from synthcheck.dataset.database import MatchedTable
from synthcheck.summaries.base import both, gather, in_waves, shared
from synthcheck.summaries.counts.nulls import Dtype
from synthcheck.summaries.pairs.axes import Bins
from synthcheck.summaries.rows.formulas import NOISE
from synthcheck.summaries.rows.lookups import BinsByGroup, ByValue, TailsByGroup
from synthcheck.summaries.rows.rules import AnyOf, SeldomBroken
from synthcheck.summaries.rows.sample import Roughly, RowSample
from synthcheck.wording import between, counted, quote

MOST_GROUPS = 20
LEAST_GROUP = 0.01
"""The share of the rows that must meet a condition."""
LEAST_BEYOND = 0.1
"""The share of all the numbers that must lie beyond a limit, for it to be the condition's own."""
LEAST_OTHERS = 0.01
"""The same, where the group has just one value, as a refund is 0 unless the order was returned."""
MOST_POINTS = 128
PILED_UP = 0.25
"""A scattered number's limit may rest on one value if that has this share of the group's rows."""
WINDOWS = (2, 4, 8)
NAMED = 3
VERIFIED_AT_ONCE = 5000


@dataclass(frozen=True)
class Limit:
    """The bounds of a number in some groups of rows. Either may be None."""

    values: tuple[object, ...]
    low: float | None
    high: float | None
    evidence: float

    def parameters(self) -> dict[str, Any]:
        """Give it in the terms of `ConditionalBounds`."""
        ends = {"min_value": self.low, "max_value": self.high}
        given = {name: end for name, end in ends.items() if end is not None}
        return {"conditional_values": plain(list(self.values)), **given}

    def describe(self, condition: str) -> str:
        """Write `at most 17 where 'group' is 'child'`."""
        low, high = (None if end is None else f"{end:.12g}" for end in (self.low, self.high))
        names = [quote(value) for value in self.values[:NAMED]]
        if more := len(self.values[NAMED:]):
            names.append(counted(more, "other value"))
        return f"{between(low, high)} where {condition} is {' or '.join(names)}"


class BoundRule(LearnedRule):
    """All the limits that one column sets on another, the surest first."""

    question = "Does a number keep the limit that another column sets?"
    cause = Cause(
        "Values beyond the limit of their group",
        "Declare the limit as a constraint, or generate each group's rows separately.",
    )

    def __init__(self, scope: Scope, facet: Facet, number: Quantity, limits: list[Limit]) -> None:
        super().__init__(scope, number.column.table, (facet.column, number.column))
        self.limits = limits
        self.constraints: list[Any] = []
        self.trials, self.evidence = self.table.real_rows, sum(each.evidence for each in limits)
        names = {"column_name": number.column.name, "conditional_column_name": facet.column.name}
        for limit in reversed(limits):
            self.enforce_by("ConditionalBounds", **names, **limit.parameters())
            self.constraints.insert(0, self.constraint)

    @classmethod
    async def learn(cls, scope: Scope, table: MatchedTable) -> Sequence[Self]:
        return await unless_looked_up(scope, table, cls._learn(scope, table))

    @classmethod
    async def _learn(cls, scope: Scope, table: MatchedTable) -> list[Self]:
        read, offered = await both(
            quantities(scope, table, "number", 0.5),
            gather(map(value_facet, valued_columns(scope, table))),
        )
        numbers = [number for number in read if number.column.spec.continuous]
        facets = [facet for facet in offered if facet and _is_condition(facet)]
        if not numbers or not facets:
            return []
        views = *(facet.real for facet in facets), *(Roughly(number.real) for number in numbers)
        (lines, orders), (dependencies, _) = await both(
            both(RowSample(views), OrderRule.learn(scope, table)), find_dependencies(scope, table)
        )
        exact = (each for each in dependencies.values() if not each.exceptions)
        told = {frozenset((each.source.column, each.target.column)) for each in exact}
        told |= {frozenset(r.columns) for r in orders if all(c.spec.continuous for c in r.columns)}
        least = _least_rows(scope, table)
        trials = (
            cls._verify(scope, table, facet, number, tails)
            for facet, number, tails in _plausible(facets, numbers, lines, least)
            if facet.column is not number.column
            and frozenset((facet.column, number.column)) not in told
        )
        waves = batched(trials, VERIFIED_AT_ONCE, strict=False)
        return list(filter(None, await in_waves(map(gather, waves))))

    @classmethod
    async def _verify(
        cls, scope: Scope, table: MatchedTable, facet: Facet, number: Quantity, tails: list[float]
    ) -> Self | None:
        in_tails = await TailsByGroup(facet.real, number.real, *tails)
        empty_tails = in_tails[:, :-1] <= allowance(facet.counts)
        if not (empty_tails & (facet.counts >= _least_rows(scope, table))).any():
            return None
        if not (limits := await _limits(scope, table, facet, number)):
            return None
        rule = cls(scope, facet, number, limits)
        sides = await gather(
            ConditionalBounds("number", "condition", **limit.parameters()).tests([*rule.columns])
            for limit in limits
        )
        rule.test, real = (AnyOf(tests) for tests in zip(*sides, strict=True))
        if (support := await SeldomBroken(real, int(allowance(table.real_rows)))) is None:
            return None
        rule.real_test = real if support.exceptions else None
        return rule

    def repeats(self, declared: Applied) -> bool:
        return super().repeats(declared) and len(self.limits) == 1

    def claim(self, reveal: bool) -> str:
        condition, number = (quote(column.name) for column in self.columns)
        parts = [limit.describe(condition) for limit in self.limits[:NAMED]]
        if more := len(self.limits[NAMED:]):
            parts.append(f"within {counted(more, 'more such limit')}")
        return f"{number} is {', and '.join(parts)}"

    def figures(self) -> dict[str, Any]:
        return {"constraints": self.constraints}


def _is_condition(facet: Facet) -> bool:
    """Take a category, or a number with so few values that it serves as one."""
    most = MOST_GROUPS if facet.column.spec.discrete else MOST_GROUPS // 2 * facet.numeric
    return len(facet.counts) <= most


def _least_rows(scope: Scope, table: MatchedTable) -> float:
    """Give the size of the smallest group with a limit. At most half of its rows are evidence."""
    return max(LEAST_GROUP * table.real_rows, 2 * Bonferroni.of(scope.database).threshold)


def _plausible(
    facets: Sequence[Facet], numbers: Sequence[Quantity], lines: Array, least_rows: float
) -> Iterator[tuple[Facet, Quantity, list[float]]]:
    """Give the pairs in which some group may keep out of a tail, and where the tails start.

    They are cut well beyond any limit, so that it does not matter which rows the sample has.
    """
    members = np.vstack(
        [line == np.arange(len(f.counts))[:, None] for f, line in zip(facets, lines, strict=False)]
    )
    counts = np.concatenate([facet.counts for facet in facets])
    facet_of = np.repeat(np.arange(len(facets)), [len(facet.counts) for facet in facets])
    most = most_in_sample(members.sum(axis=1), allowance(counts))
    for number, line in zip(numbers, lines[len(facets) :], strict=True):
        if not len(values := np.sort(line[~np.isnan(line)])):
            continue
        tail = int(LEAST_BEYOND / 3 * len(values))
        low, high = values[[tail, -1 - tail]].tolist()
        if low == high:  # One value fills nearly all rows, so the tails are whatever else there is.
            below, above = values[values < low], values[values > high]
            low, high = below.max(initial=-math.inf), above.min(initial=math.inf)
            low, high = np.nan_to_num([low, high], posinf=1e300, neginf=-1e300).tolist()
        tails = [low + NOISE * abs(low), high - NOISE * abs(high)]
        fewest = np.minimum(members[:, line <= low].sum(1), members[:, line >= high].sum(1))
        for place in np.unique(facet_of[(fewest <= most) & (counts >= least_rows)]).tolist():
            yield facets[place], number, tails


@shared
async def _points(number: Quantity) -> tuple[Array, bool]:
    """Give the values at which a limit may lie, and whether the number has no others.

    Those are its own if it has few that follow one another, as ages do. Otherwise they are round
    numbers, and the values that many rows share.
    """
    facet, marks = await both(value_facet(number.column), marks_of(number.real))
    narrow = (await Dtype(number.real)).values.dtype == pl.Float32
    if facet and facet.leads and len(facet.counts) <= MOST_POINTS:
        assert isinstance(facet.real, ByValue)
        return _tidy(to_floats(facet.real.values), narrow), True
    low, high = marks[len(marks) // 100], marks[-1 - len(marks) // 100]
    if not 0 < high - low < math.inf:
        return np.zeros(0), False
    step = round_step((high - low) / 100)
    values, times = np.unique(marks, return_counts=True)
    grid = np.arange(math.floor(low / step), math.ceil(high / step) + 1) * step
    return _tidy(np.r_[0.0, grid, values[times > 2 * LEAST_GROUP * len(marks)]], narrow), False


def _tidy(points: Array, narrow: bool) -> Array:
    """Sort finite points, and write them without the noise of floats, or if `narrow` of float32."""
    points = points[np.isfinite(points)]
    written = (str(np.float32(point)) if narrow else f"{point:.15g}" for point in points.tolist())
    return np.unique(list(map(float, written))) + 0.0


async def _limits(scope: Scope, table: MatchedTable, facet: Facet, number: Quantity) -> list[Limit]:
    """Find the limits of each group. Neither the group nor a limit may be a rare real value."""
    (points, own), unit = await both(_points(number), rows_per_entity(scope.database, table))
    if len(points) < 2:
        return []
    # The bins take turns: below a point, and at it.
    blur = np.minimum(NOISE * np.abs(points), np.diff(points).min() / 4)
    edges = np.column_stack([points - blur, np.nextafter(points + blur, np.inf)]).ravel()
    counts = (await BinsByGroup(facet.real, Bins(number.real, edges)))[:-1, : len(edges) + 1]
    # Each group could end at each point, on either side.
    bar = Bonferroni(Bonferroni.of(scope.database).candidates * counts.size)
    overall = counts.sum(axis=0)
    found = {}
    for group in np.flatnonzero(counts.sum(axis=1) >= _least_rows(scope, table)).tolist():
        cells = counts[group]
        high, above = _upper_limit(cells, overall, own, bar, unit)
        low, below = _upper_limit(cells[::-1], overall[::-1], own, bar, unit)
        low = None if low is None else len(points) - 1 - low
        if (end := low if high is None else high) is not None:
            constant = cells.sum() - cells[2 * end + 1] <= allowance(cells.sum())
            found[group] = ((end, end) if constant else (low, high)), above + below
    if not found:
        return []
    shown, (common, absent) = await both(
        shown_values(facet, False), common_numbers(number.real, points)
    )
    alike = defaultdict(list)
    for group, (ends, evidence) in found.items():
        if group in shown and all(end is None or common[end] or absent[end] for end in ends):
            alike[ends].append((shown[group], evidence))
    limits = []
    for ends, groups in alike.items():
        values, evidences = zip(*groups, strict=True)
        lowest, highest = (None if end is None else _plain(points[end]) for end in ends)
        limits.append(Limit(values, lowest, highest, sum(evidences)))
    return sorted(limits, key=lambda limit: -limit.evidence)


def _plain(point: float) -> float:
    return int(point) if point % 1 == 0 else float(point)


def _upper_limit(
    cells: Array, overall: Array, own: bool, bar: Bonferroni, unit: float
) -> tuple[int | None, float]:
    """Find the point at which a group's rows stop abruptly, and the evidence that it is a limit.

    The greatest value of a sample lies where the rows have thinned out. At a limit they have not:
    they pile up on it, or are about as dense just inside it as further in. So if there were no
    limit, half as many again could be expected beyond it.
    """
    rows, through = int(cells.sum()), cells.cumsum()[1::2]
    beyond, share = rows - through, 1 - overall.cumsum()[1::2] / overall.sum()
    least = np.where(rows - cells[1::2] <= allowance(rows), LEAST_OTHERS, LEAST_BEYOND)
    possible = (beyond <= allowance(rows)) & (share >= least)
    if not possible.any():
        return None, 0.0

    def inside(bands: int) -> Array:
        counts = through.copy()
        counts[bands:] -= through[:-bands]
        return counts

    at = cells[1::2]
    piled = (2 * at >= inside(2) - at) & (own | (at >= PILED_UP * rows))
    expected = at * piled / 2
    for bands in WINDOWS:
        near, far = inside(bands), inside(2 * bands) - inside(bands)
        even = (2 * near >= far) & (3 * far >= near) & (2 * bands * inside(1) >= near)
        expected = np.maximum(expected, near * even / 2)
    expected = np.minimum(expected, rows * share)
    for point in np.flatnonzero(possible & (CONTRAST * beyond < expected)).tolist():
        if bar.admits(rows, expected[point] / unit, beyond[point] / unit):
            return point, float(expected[point] / unit)
    return None, 0.0
