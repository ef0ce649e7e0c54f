"""One number follows another along a curve."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Self

import numpy as np

from synthcheck.checks.base import Scope
from synthcheck.checks.rules.base import Bonferroni, LearnedRule
from synthcheck.checks.rules.clusters import rows_per_entity
from synthcheck.checks.rules.columns import Quantity
from synthcheck.checks.rules.dependencies import find_dependencies, unless_looked_up
from synthcheck.checks.rules.numbers import (
    NOT_DERIVED,
    SAMPLE_NOISE,
    marks_of,
    quantities,
    sample_of,
)
from synthcheck.columns.column import Array
from synthcheck.dataset.database import MatchedTable
from synthcheck.summaries.base import both, gather
from synthcheck.summaries.numeric.moments import CoMomentMatrix
from synthcheck.summaries.rows.formulas import IsOffCurve, misses_curve
from synthcheck.summaries.rows.rules import Unbroken
from synthcheck.wording import quote

FEWEST_VALUES = 30
LEAST_CORRELATION = 0.25
LEARNED_SLACK = 1
TESTED_SLACK = 0.02
"""A generator need only come this close to a curve, as a share of the real ranks."""


class CurveRule(LearnedRule):
    """Two numbers rank the rows alike, as a number and its logarithm do."""

    question = "Does one number still follow from another?"
    cause = NOT_DERIVED

    def __init__(
        self, scope: Scope, pair: Sequence[Quantity], test: IsOffCurve, support: int
    ) -> None:
        super().__init__(scope, pair[0].column.table, [number.column for number in pair])
        slack = LEARNED_SLACK + math.ceil(TESTED_SLACK * len(test.marks[0]))
        self.test = replace(test, fields=tuple(number.synthetic for number in pair), slack=slack)
        self.rises, self.trials, self.evidence = test.sign > 0, self.table.real_rows, support
        first, second = (column.name for column in self.columns)
        self.enforce_by(
            "FixedCurve", first_column_name=first, second_column_name=second, rising=self.rises
        )

    @classmethod
    async def learn(cls, scope: Scope, table: MatchedTable) -> Sequence[Self]:
        async def rules() -> list[Self]:
            numbers = [
                n for n in await quantities(scope, table, "number", 0.5) if n.column.spec.continuous
            ]
            if len(numbers) < 2:
                return []
            (moments, lines), (dependencies, _) = await both(
                both(
                    CoMomentMatrix(tuple(number.real for number in numbers)),
                    sample_of(numbers),
                ),
                find_dependencies(scope, table),
            )
            told = {frozenset((d.source.column, d.target.column)) for d in dependencies.values()}
            pearson = np.triu(moments.correlations(), 1)
            tried = await gather(
                cls._verify(scope, (numbers[i], numbers[j]), (lines[i], lines[j]), pearson[i, j])
                for i, j in np.argwhere(np.abs(pearson) >= LEAST_CORRELATION).tolist()
                if frozenset((numbers[i].column, numbers[j].column)) not in told
            )
            # Of several columns on one curve, each is held to the first.
            first: dict[object, Self] = {}
            for rule in filter(None, tried):
                first.setdefault(rule.columns[1], rule)
            return list(first.values())

        return await unless_looked_up(scope, table, rules())

    @classmethod
    async def _verify(
        cls, scope: Scope, pair: Sequence[Quantity], lines: Sequence[Array], correlation: float
    ) -> Self | None:
        fields, sign = tuple(number.real for number in pair), 1 if correlation > 0 else -1
        across, up = marks = await gather(map(marks_of, fields))
        if across == up or len(across) != len(up):  # Equal columns have an OrderRule.
            return None
        if min(len(set(across)), len(set(up))) < FEWEST_VALUES:
            return None
        curve = [np.array(across), sign * np.array(up)[::sign]]
        if misses_curve([lines[0], sign * lines[1]], curve, LEARNED_SLACK, SAMPLE_NOISE).any():
            return None
        test = IsOffCurve(fields, tuple(marks), sign, LEARNED_SLACK)
        table = scope.database.tables[pair[0].column.table]
        support, unit = await both(Unbroken(test), rows_per_entity(scope.database, table))
        if not support or not Bonferroni.of(scope.database).admits(support, support / unit):
            return None
        return cls(scope, pair, test, support)

    def claim(self, reveal: bool) -> str:
        first, second = (quote(column.name) for column in self.columns)
        return f"{second} {'rises' if self.rises else 'falls'} along one curve as {first} rises"
