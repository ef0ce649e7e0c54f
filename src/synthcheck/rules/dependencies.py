"""Learning that one column determines another, or whether another is missing."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from synthcheck.columns.column import Array
from synthcheck.dataset.database import MatchedTable
from synthcheck.rules.claims import dependency_claim, dependency_example, missing_claim
from synthcheck.rules.facets import Facet
from synthcheck.rules.implication import transitive_reduction
from synthcheck.rules.rule import DEPENDENCY, MISSING, Rule, Standard, as_constraint
from synthcheck.summaries.base import gather
from synthcheck.summaries.rows.lookups import NOTHING, Answers, Contradicts, Lookup
from synthcheck.summaries.rows.rules import AnyOf
from synthcheck.summaries.rows.sample import RowSample

CATEGORY_SDTYPES = ("categorical", "boolean")
"""The sdtypes whose values SDMetrics' constraints take as categories."""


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


async def find_dependencies(
    table: MatchedTable, facets: Sequence[Facet], standard: Standard
) -> dict[tuple[int, int], Dependency]:
    """Give every dependency that meets the standard, by the places of its facets."""
    if len(facets) < 2:
        return {}
    pairs = list(_plausible(facets, await RowSample(tuple(f.real for f in facets)), standard))
    lookups = await gather(Lookup(facets[i].real, facets[j].real) for i, j in pairs)
    found = {
        (i, j): Dependency(facets[i], facets[j], answers)
        for (i, j), answers in zip(pairs, lookups, strict=True)
        if answers is not None
    }
    return {
        pair: each
        for pair, each in found.items()
        if standard.admits(table.real_rows * each.tested_share, each.evidence)
    }


def _plausible(
    facets: Sequence[Facet], lines: Array, standard: Standard
) -> Iterator[tuple[int, int]]:
    """Give the pairs that could have enough evidence, and that a glimpse does not refute."""
    minorities = np.array([facet.counts.sum() - facet.counts.max() for facet in facets])
    varied = minorities * math.log(2) >= standard.surprise
    for i, source in enumerate(facets):
        if not source.leads or source.counts.max() < 2:
            continue
        rows = np.flatnonzero(lines[i] != NOTHING)
        rows = rows[lines[i, rows].argsort(kind="stable")]
        twins = np.flatnonzero(np.diff(lines[i, rows]) == 0)
        first, second = lines[:, rows[twins]], lines[:, rows[twins + 1]]
        refuted = ((first != second) & (first != NOTHING) & (second != NOTHING)).any(axis=1)
        yield from ((i, j) for j in np.flatnonzero(varied & ~refuted).tolist() if i != j)


def dependency_rules(
    table: MatchedTable, facets: Sequence[Facet], found: dict[tuple[int, int], Dependency]
) -> list[Rule]:
    """Give a rule for each dependency that no others imply.

    Values must come before gaps, so that a value is said to tell a gap and not the reverse.
    """
    return [
        _missing_rule(table, found[i, j])
        if facets[j].is_null_flag
        else _value_rule(table, found[i, j], found.get((j, i)))
        for i, j in transitive_reduction(found, [facet.complete for facet in facets])
    ]


def _value_rule(table: MatchedTable, forward: Dependency, backward: Dependency | None) -> Rule:
    source, target = forward.source, forward.target
    mutual = backward is not None
    columns = source.column, target.column
    # A number that leads may take new values, which FixedCombinations would forbid.
    fits = source.column.spec.discrete or (mutual and target.column.spec.discrete)
    names = [column.name for column in columns]
    return Rule(
        DEPENDENCY,
        columns,
        lambda reveal: dependency_claim(source, target, mutual),
        forward.test if backward is None else AnyOf((forward.test, backward.test)),
        table.real_rows * forward.tested_share,
        forward.evidence,
        as_constraint("FixedCombinations", table, column_names=names) if fits else None,
        partial(dependency_example, source, target, forward.answers),
    )


def _missing_rule(table: MatchedTable, found: Dependency) -> Rule:
    source, target = found.source, found.target
    columns = source.column, target.column
    constraint: dict[str, Any] | None = None
    if source.is_null_flag or source.column.spec.sdtype in CATEGORY_SDTYPES:
        constraint = as_constraint(
            "FixedNullCombinations",
            table,
            column_names=[column.name for column in columns],
            fix_category_values=not source.is_null_flag,
        )
    claim = partial(missing_claim, source, target, found.answers)
    trials = table.real_rows * found.tested_share
    return Rule(MISSING, columns, claim, found.test, trials, found.evidence, constraint)
