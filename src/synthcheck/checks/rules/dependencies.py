"""Functional dependencies: one column determines another."""

import math
from collections.abc import Awaitable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, Self, TypeVar

import numpy as np

from synthcheck.checks.base import Scope
from synthcheck.checks.constraints.base import Applied
from synthcheck.checks.constraints.combinations import FixedCombinations, FixedNullCombinations
from synthcheck.checks.redaction import common_values, may_show
from synthcheck.checks.rules.base import Bonferroni, LearnedRule, transitive_reduction
from synthcheck.checks.rules.columns import (
    Facet,
    null_facet,
    nullable_columns,
    value_facet,
    valued_columns,
)
from synthcheck.checks.score import Context
from synthcheck.columns.column import Array
from synthcheck.columns.tagged import python_values
from synthcheck.dataset.database import MatchedTable
from synthcheck.dataset.hints import is_code_name
from synthcheck.results import Check
from synthcheck.summaries.base import both, gather, shared
from synthcheck.summaries.rows.lookups import NOTHING, Answers, ByValue, Contradicts, Lookup
from synthcheck.summaries.rows.rules import AnyOf
from synthcheck.summaries.rows.sample import RowSample
from synthcheck.wording import counted, quote

R = TypeVar("R", bound=LearnedRule)
EXAMPLES_TRIED = 20


@dataclass(frozen=True)
class Dependency:
    """A source whose every group has one answer in the real data."""

    source: Facet
    target: Facet
    answers: Answers

    @property
    def repeats(self) -> Array:
        """The rows of each group that put its answer to the test. The first only sets it."""
        return np.maximum(self.answers.rows - 1, 0)

    @property
    def tested_share(self) -> float:
        """The share of the rows with both values that are such tests."""
        return float(self.repeats.sum() / max(self.answers.rows.sum(), 1))

    @property
    def evidence(self) -> float:
        """Guessing gets any but the commonest answer right at most half of the time."""
        by_answer = np.bincount(np.maximum(self.answers.groups, 0), self.repeats)
        return float(by_answer.sum() - by_answer.max()) * math.log(2)

    @property
    def test(self) -> Contradicts:
        """Finds the synthetic rows that give another answer."""
        return Contradicts(self.source.synthetic, self.target.synthetic, self.answers)


class DependencyRule(LearnedRule):
    """With a `backward` dependency too, the two columns determine each other."""

    def __init__(self, scope: Scope, forward: Dependency, backward: Dependency | None) -> None:
        source, target = forward.source.column, forward.target.column
        super().__init__(scope, source.table, (source, target))
        self.forward, self.mutual = forward, backward is not None
        self.test = forward.test if backward is None else AnyOf((forward.test, backward.test))
        self.trials, self.evidence = self.table.real_rows * forward.tested_share, forward.evidence
        # A number that leads may take new values, which FixedCombinations would forbid.
        if source.spec.discrete or (self.mutual and target.spec.discrete):
            self.enforce_by("FixedCombinations", column_names=[source.name, target.name])

    @classmethod
    async def learn(cls, scope: Scope, table: MatchedTable) -> Sequence[Self]:
        found, kept = await find_dependencies(scope, table)
        return [
            cls(scope, found[i, j], found.get((j, i)))
            for i, j in kept
            if not found[i, j].target.is_null_flag
        ]

    def claim(self, reveal: bool) -> str:
        first, second = (quote(column.name) for column in self.columns)
        return (
            f"{first} and {second} determine each other"
            if self.mutual
            else f"{first} determines {second}"
        )

    def repeats(self, declared: Applied) -> bool:
        if isinstance(declared.constraint, FixedNullCombinations):
            return set(self.columns) <= set(declared.constraint.by_value(declared.columns))
        return isinstance(declared.constraint, FixedCombinations)

    async def judge(self, context: Context) -> Check:
        facets = (self.forward.source, self.forward.target) if self.score.value < 1 else ()
        self._shown = await gather(shown_values(facet, context.reveal) for facet in facets)
        return await super().judge(context)

    def example(self, wrong: dict[Any, int], reveal: bool) -> str:
        """Name a frequent wrong pair of values, and the right one."""
        answers = self.forward.answers
        sources, targets = self._shown
        group_of = {value: group for group, value in sources.items()}
        spelled = {value: value for value in targets.values()}  # True comes back as 1.
        for (value, other), count in islice(wrong.items(), EXAMPLES_TRIED):
            group = group_of.get(value)
            if group is None or not may_show(answers.rows[group], reveal):
                continue
            right = targets.get(int(answers.groups[group]))
            if right is not None and (reveal or other in spelled):
                source, target = (quote(column.name) for column in self.columns)
                return (
                    f" For example, where {source} is {quote(sources[group])}, {target} should be "
                    f"{quote(right)}, but is {quote(spelled.get(other, other))} in "
                    f"{counted(count, 'row')}."
                )
        return ""


async def shown_values(facet: Facet, reveal: bool) -> dict[int, object]:
    """Give the values that may be shown, by group."""
    assert isinstance(facet.real, ByValue)
    common = await common_values(facet.real.field, facet.real.values, facet.counts, reveal)
    groups = np.flatnonzero(common)
    return dict(zip(groups.tolist(), python_values(facet.real.values.gather(groups)), strict=True))


@shared
async def find_dependencies(
    scope: Scope, table: MatchedTable
) -> tuple[dict[tuple[int, int], Dependency], list[tuple[int, int]]]:
    """Give a table's dependencies by the places of their facets, and those that no others imply."""
    # Values come first, so that a value is said to tell a missing cell and not the reverse.
    offered = [
        *map(value_facet, valued_columns(scope, table)),
        *map(null_facet, nullable_columns(table)),
    ]
    facets = [facet for facet in await gather(offered) if facet is not None]
    if len(facets) < 2:
        return {}, []
    bar = Bonferroni.of(scope.database)
    pairs = list(_plausible(facets, await RowSample(tuple(f.real for f in facets)), bar))
    lookups = await gather(Lookup(facets[i].real, facets[j].real) for i, j in pairs)
    found = {}
    for (i, j), answers in zip(pairs, lookups, strict=True):
        each = answers and Dependency(facets[i], facets[j], answers)
        if not each or _is_formula(each):
            continue
        if bar.admits(table.real_rows * each.tested_share, each.evidence):
            found[i, j] = each
    return found, transitive_reduction(found, [facet.complete for facet in facets])


def _is_formula(found: Dependency) -> bool:
    """Recognise a fraction that is worked out from another number, or the reverse.

    A generator may come ever so close to such a number without repeating it. Codes, in contrast,
    look a value up: they are named as codes, or are categories of which several share a value.
    """
    source, target = found.source, found.target
    if not (source.numeric and target.numeric and (source.measured or target.measured)):
        return False
    if not source.column.spec.discrete:
        return True
    answers = found.answers.groups[found.answers.groups != NOTHING]
    return not is_code_name(source.column.name) and len(np.unique(answers)) == len(answers)


def _plausible(facets: Sequence[Facet], lines: Array, bar: Bonferroni) -> Iterator[tuple[int, int]]:
    """Give the pairs that could have enough evidence, and that a sample does not refute."""
    minorities = np.array([facet.counts.sum() - facet.counts.max() for facet in facets])
    varied = minorities * math.log(2) >= bar.threshold
    for i, source in enumerate(facets):
        if not source.leads or source.counts.max() < 2:
            continue
        rows = np.flatnonzero(lines[i] != NOTHING)
        rows = rows[lines[i, rows].argsort(kind="stable")]
        twins = np.flatnonzero(np.diff(lines[i, rows]) == 0)
        first, second = lines[:, rows[twins]], lines[:, rows[twins + 1]]
        refuted = ((first != second) & (first != NOTHING) & (second != NOTHING)).any(axis=1)
        yield from ((i, j) for j in np.flatnonzero(varied & ~refuted).tolist() if i != j)


async def unless_looked_up(
    scope: Scope, table: MatchedTable, learning: Awaitable[list[R]]
) -> list[R]:
    """Drop the rules on columns that one category determines, which hold only what real rows do."""
    (found, _), rules = await both(find_dependencies(scope, table), learning)
    fixers = {c: {c} if c.spec.discrete else set() for c in table.columns.values()}
    for each in found.values():
        if (
            each.source.column.spec.discrete
            and each.source.complete
            and not each.target.is_null_flag
        ):
            fixers[each.target.column].add(each.source.column)
    return [rule for rule in rules if not set.intersection(*(fixers[c] for c in rule.columns))]
