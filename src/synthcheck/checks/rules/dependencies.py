"""Functional dependencies: one column determines another."""

import math
from collections.abc import Awaitable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, Self

import numpy as np

from synthcheck.checks.base import Scope
from synthcheck.checks.constraints.base import Applied
from synthcheck.checks.constraints.combinations import FixedCombinations, FixedNullCombinations
from synthcheck.checks.entities import entity_keys
from synthcheck.checks.redaction import common_values, may_show
from synthcheck.checks.rules.base import Bonferroni, LearnedRule
from synthcheck.checks.rules.columns import (
    Facet,
    null_facet,
    nullable_columns,
    value_facet,
    valued_columns,
)
from synthcheck.checks.rules.exceptions import allowance, essential, most_in_sample
from synthcheck.checks.score import Context
from synthcheck.columns.column import Array
from synthcheck.columns.tagged import python_values
from synthcheck.dataset.database import MatchedTable
from synthcheck.dataset.hints import is_code_name
from synthcheck.results import Check
from synthcheck.summaries.base import both, gather, shared
from synthcheck.summaries.rows.lookups import (
    NOTHING,
    Answers,
    ByValue,
    Contradicts,
    EntitiesByGroup,
    Lookup,
)
from synthcheck.summaries.rows.predicates import RowTest
from synthcheck.summaries.rows.rules import AnyOf
from synthcheck.summaries.rows.sample import RowSample
from synthcheck.wording import counted, quote

EXAMPLES_TRIED = 20


@dataclass(frozen=True)
class Dependency:
    """A source whose every group has one answer in the real data, but for some `exceptions`.

    `units` are the rows that give each group's answer, or their entities where they have any.
    """

    source: Facet
    target: Facet
    answers: Answers
    exceptions: int
    units: Array

    @property
    def repeats(self) -> Array:
        """The units of each group that put its answer to the test. The first only sets it."""
        return np.maximum(self.units - 1, 0)

    @property
    def tested_share(self) -> float:
        """The share of the units with both values that are such tests."""
        return float(self.repeats.sum() / max(self.units.sum(), 1))

    @property
    def evidence(self) -> float:
        """Guessing gets any but the commonest answer right at most half of the time."""
        return self._beyond_guessing(self.repeats) * math.log(2)

    def _beyond_guessing(self, repeats: Array) -> float:
        by_answer = np.bincount(np.maximum(self.answers.groups, 0), repeats)
        return float(by_answer.sum() - by_answer.max())

    def holds(self, bar: Bonferroni, rows: int) -> bool:
        """Tell whether it is more than luck in a table of so many rows, and seldom broken."""
        tested = self.answers.rows * self.repeats / np.maximum(self.units, 1)
        if self.exceptions > allowance(
            tested.sum() + self.exceptions, self._beyond_guessing(tested)
        ):
            return False
        exceptions = self.exceptions * self.units.sum() / max(self.answers.rows.sum(), 1)
        return bar.admits(rows * self.tested_share, self.evidence, exceptions)

    @property
    def test(self) -> Contradicts:
        """Finds the synthetic rows that give another answer."""
        return Contradicts(self.source.synthetic, self.target.synthetic, self.answers)

    @property
    def real_test(self) -> RowTest | None:
        """Finds the real rows that do, if there are any."""
        test = Contradicts(self.source.real, self.target.real, self.answers)
        return test if self.exceptions else None


class DependencyRule(LearnedRule):
    """With a `backward` dependency too, the two columns determine each other."""

    question = "Does one column still determine another?"

    def __init__(self, scope: Scope, forward: Dependency, backward: Dependency | None) -> None:
        source, target = forward.source.column, forward.target.column
        super().__init__(scope, source.table, (source, target))
        self.forward, self.mutual = forward, backward is not None
        self.test = forward.test if backward is None else AnyOf((forward.test, backward.test))
        ways = [test for each in (forward, backward) if each and (test := each.real_test)]
        self.real_test = AnyOf(tuple(ways)) if ways else None
        self.trials, self.evidence = self.table.real_rows * forward.tested_share, forward.evidence
        # A number that leads may take new values, which FixedCombinations would forbid.
        if source.spec.discrete or (self.mutual and target.spec.discrete):
            self.enforce_by("FixedCombinations", column_names=[source.name, target.name])
        else:
            self.enforce_by(
                "FixedMapping",
                source_column_name=source.name,
                target_column_name=target.name,
                determines="each_other" if self.mutual else "value",
            )

    @classmethod
    async def learn(cls, scope: Scope, table: MatchedTable) -> Sequence[Self]:
        found, kept = await find_dependencies(scope, table)
        return [
            cls(scope, found[i, j], found[j, i] if mutual else None)
            for (i, j), mutual in kept.items()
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
        return isinstance(declared.constraint, FixedCombinations) or super().repeats(declared)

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
) -> tuple[dict[tuple[int, int], Dependency], dict[tuple[int, int], bool]]:
    """Give a table's dependencies by the places of their facets, and the `essential` ones."""
    # Values come first, so that a value is said to tell a missing cell and not the reverse.
    offered = [
        *map(value_facet, valued_columns(scope, table)),
        *map(null_facet, nullable_columns(table)),
    ]
    facets = [facet for facet in await gather(offered) if facet is not None]
    if len(facets) < 2:
        return {}, {}
    bar = Bonferroni.of(scope.database)
    lines = (await RowSample(tuple(f.real for f in facets))).astype(np.int32)
    pairs = list(_plausible(facets, lines, bar, table.real_rows))
    tried = await gather(_verify(scope, table, facets[i], facets[j]) for i, j in pairs)
    found = {pair: each for pair, each in zip(pairs, tried, strict=True) if each}
    exceptions = {pair: each.exceptions for pair, each in found.items()}
    return found, essential(exceptions, [facet.complete for facet in facets])


def _minority(facet: Facet) -> int:
    """Count the rows in which guessing the commonest group is wrong."""
    return int(facet.counts.sum() - facet.counts.max())


def _allowed(target: Facet) -> int:
    return int(allowance(target.counts.sum(), _minority(target)))


async def _verify(
    scope: Scope, table: MatchedTable, source: Facet, target: Facet
) -> Dependency | None:
    cells, keys = await both(
        Lookup(source.real, target.real, _allowed(target)), entity_keys(scope.database, table.name)
    )
    if cells is None:
        return None
    bar, answers = Bonferroni.of(scope.database), cells.answers(source.real.size)
    found = Dependency(source, target, answers, cells.exceptions, answers.rows)
    if _is_formula(found) or not found.holds(bar, table.real_rows):
        return None
    if keys is not None:
        entities = await EntitiesByGroup(source.real, target.real, keys[0])
        found = replace(found, units=np.minimum(entities, answers.rows))
    return found if found.holds(bar, table.real_rows) else None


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


def _plausible(
    facets: Sequence[Facet], lines: Array, bar: Bonferroni, height: int
) -> Iterator[tuple[int, int]]:
    """Give the pairs that could have enough evidence, and that a sample does not refute."""
    varied = np.array([_minority(facet) for facet in facets]) * math.log(2) >= bar.threshold
    most = most_in_sample(lines.shape[1], np.array([_allowed(f) for f in facets]), height)
    for i, source in enumerate(facets):
        if not source.leads or source.counts.max() < 2:
            continue
        rows = np.flatnonzero(lines[i] != NOTHING)
        rows = rows[lines[i, rows].argsort(kind="stable")]
        twins = np.flatnonzero(np.diff(lines[i, rows]) == 0)
        first, second = lines[:, rows[twins]], lines[:, rows[twins + 1]]
        differ = (first != second) & (first != NOTHING) & (second != NOTHING)
        # Of two twins that differ, one is an exception. Every other pair shares no row.
        fewest = np.maximum(*(differ[:, twins % 2 == odd].sum(axis=1) for odd in (0, 1)))
        yield from ((i, j) for j in np.flatnonzero(varied & (fewest <= most)).tolist() if i != j)


async def unless_looked_up[R: LearnedRule](
    scope: Scope, table: MatchedTable, learning: Awaitable[list[R]]
) -> list[R]:
    """Drop the rules on columns that one category determines, which hold only what real rows do."""
    (found, _), rules = await both(find_dependencies(scope, table), learning)
    fixers = {c: {c} if c.spec.discrete else set() for c in table.columns.values()}
    for each in found.values():
        if (
            each.source.column.spec.discrete
            and each.source.complete
            and not each.exceptions
            and not each.target.is_null_flag
        ):
            fixers[each.target.column].add(each.source.column)
    return [rule for rule in rules if not set.intersection(*(fixers[c] for c in rule.columns))]
