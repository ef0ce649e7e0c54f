"""One number is the sum or the product of two others, or follows another along a curve."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from synthcheck.checks.base import Scope
from synthcheck.checks.rules.base import Bonferroni, LearnedRule
from synthcheck.checks.rules.columns import Quantity, quantity, valued_columns
from synthcheck.checks.rules.dependencies import find_dependencies, unless_looked_up
from synthcheck.checks.rules.steps import step_of
from synthcheck.checks.score import Cause
from synthcheck.columns.column import Array
from synthcheck.columns.table import Field
from synthcheck.dataset.database import MatchedTable
from synthcheck.summaries.base import both, gather, shared
from synthcheck.summaries.counts.nulls import CountNulls
from synthcheck.summaries.numeric.moments import CoMoments
from synthcheck.summaries.numeric.order import order_statistics
from synthcheck.summaries.rows.formulas import (
    NOISE,
    IsOffCurve,
    IsOffFormula,
    misses_curve,
    misses_formula,
)
from synthcheck.summaries.rows.rules import IsOffStep, Unbroken
from synthcheck.summaries.rows.sample import Roughly, RowSample
from synthcheck.summaries.rows.violations import CountViolations
from synthcheck.wording import quote

MOST_COLUMNS = 100
"""The search for formulas grows with the cube of the number of columns."""
SAMPLE_NOISE = 2 * NOISE
"""A sample is held as float32, and must refute nothing that the rows themselves allow."""
SLICES = 512
FEWEST_VALUES = 30
LEAST_CORRELATION = 0.25
LEARNED_SLACK = 1
TESTED_SLACK = 0.02
"""A generator need only come this close to a curve, as a share of the real ranks."""
NOT_DERIVED = Cause(
    "Numbers that do not follow from the others",
    "Leave the derived column out of the generator's input, and work it out afterwards.",
)


@dataclass(frozen=True)
class Term:
    """A column in a formula, and how far rounding may move it as an operand and as the result."""

    number: Quantity
    error: float
    error_as_result: float


class FormulaRule(LearnedRule):
    """A difference or a ratio is the same rule, solved for another column."""

    cause = NOT_DERIVED

    def __init__(
        self, scope: Scope, terms: Sequence[Term], test: IsOffFormula, evidence: float
    ) -> None:
        super().__init__(scope, terms[0].number.column.table, [t.number.column for t in terms])
        self.test = replace(test, fields=tuple(term.number.synthetic for term in terms))
        self.product, self.evidence = test.product, evidence
        self.trials = self.table.real_rows

    @classmethod
    async def learn(cls, scope: Scope, table: MatchedTable) -> Sequence[Self]:
        async def rules() -> list[Self]:
            numbers = await _numbers(scope, table)
            if not 3 <= len(numbers) <= MOST_COLUMNS:
                return []
            terms, lines = await both(
                gather(_term(scope, number) for number in numbers), _sample(numbers)
            )
            found = list(_plausible(terms, lines))
            involved = sorted({place for _, places in found for place in places})
            varied = await gather(_varies(numbers[place].real) for place in involved)
            usable = set(itertools.compress(involved, varied))
            tried = await gather(
                cls._verify(scope, [terms[place] for place in places], product)
                for product, places in found
                if usable.issuperset(places)
            )
            best: dict[object, Self] = {}
            for rule in sorted(filter(None, tried), key=lambda rule: -rule.evidence):
                best.setdefault(rule.columns[2], rule)
            return list({frozenset(rule.columns): rule for rule in best.values()}.values())

        return await unless_looked_up(scope, table, rules())

    @classmethod
    async def _verify(cls, scope: Scope, terms: list[Term], product: bool) -> Self | None:
        """Keep a formula that no real row breaks, and that needs each of its columns."""
        fields = tuple(term.number.real for term in terms)
        errors = terms[0].error, terms[1].error, terms[2].error_as_result
        test = IsOffFormula(fields, product, errors)
        if not (support := await Unbroken(test)):
            return None
        medians = [marks[len(marks) // 2] for marks in await gather(map(_marks, fields))]
        needed = await gather(CountViolations(replace(test, fixed=f)) for f in enumerate(medians))
        evidence = min(needed) * math.log(2)
        admitted = Bonferroni.of(scope.database).admits(support, evidence)
        return cls(scope, terms, test, evidence) if admitted else None

    def claim(self, reveal: bool) -> str:
        a, b, result = (quote(column.name) for column in self.columns)
        return f"{result} is {a} {'times' if self.product else 'plus'} {b}"


class CurveRule(LearnedRule):
    """Two numbers rank the rows alike, as a number and its logarithm do."""

    cause = NOT_DERIVED

    def __init__(
        self, scope: Scope, pair: Sequence[Quantity], test: IsOffCurve, support: int
    ) -> None:
        super().__init__(scope, pair[0].column.table, [number.column for number in pair])
        slack = LEARNED_SLACK + math.ceil(TESTED_SLACK * len(test.marks[0]))
        self.test = replace(test, fields=tuple(number.synthetic for number in pair), slack=slack)
        self.rises, self.trials, self.evidence = test.sign > 0, self.table.real_rows, support

    @classmethod
    async def learn(cls, scope: Scope, table: MatchedTable) -> Sequence[Self]:
        async def rules() -> list[Self]:
            numbers = [n for n in await _numbers(scope, table) if n.column.spec.continuous]
            if len(numbers) < 2:
                return []
            pairs = list(itertools.combinations(range(len(numbers)), 2))
            (moments, lines), (dependencies, _) = await both(
                both(
                    gather(CoMoments(numbers[i].real, numbers[j].real) for i, j in pairs),
                    _sample(numbers),
                ),
                find_dependencies(scope, table),
            )
            told = {frozenset((d.source.column, d.target.column)) for d in dependencies.values()}
            tried = await gather(
                cls._verify(scope, (numbers[i], numbers[j]), lines[[i, j]], each.correlation)
                for (i, j), each in zip(pairs, moments, strict=True)
                if abs(each.correlation) >= LEAST_CORRELATION
                and frozenset((numbers[i].column, numbers[j].column)) not in told
            )
            # Of several columns on one curve, each is held to the first.
            first: dict[object, Self] = {}
            for rule in filter(None, tried):
                first.setdefault(rule.columns[1], rule)
            return list(first.values())

        return await unless_looked_up(scope, table, rules())

    @classmethod
    async def _verify(
        cls, scope: Scope, pair: Sequence[Quantity], lines: Array, correlation: float
    ) -> Self | None:
        fields, sign = tuple(number.real for number in pair), 1 if correlation > 0 else -1
        across, up = marks = await gather(map(_marks, fields))
        if across == up or len(across) != len(up):  # Equal columns have an OrderRule.
            return None
        if min(len(set(across)), len(set(up))) < FEWEST_VALUES:
            return None
        curve = [np.array(across), sign * np.array(up)[::sign]]
        if misses_curve([lines[0], sign * lines[1]], curve, LEARNED_SLACK, SAMPLE_NOISE).any():
            return None
        test = IsOffCurve(fields, tuple(marks), sign, LEARNED_SLACK)
        support = await Unbroken(test)
        if not support or not Bonferroni.of(scope.database).admits(support, support):
            return None
        return cls(scope, pair, test, support)

    def claim(self, reveal: bool) -> str:
        first, second = (quote(column.name) for column in self.columns)
        return f"{second} {'rises' if self.rises else 'falls'} along one curve as {first} rises"


@shared
async def _numbers(scope: Scope, table: MatchedTable) -> list[Quantity]:
    """Give the columns of numbers that have a value in at least half of the real rows."""
    read = await gather(map(quantity, valued_columns(scope, table)))
    numbers = [each for each in read if each and each.kind == "number"]
    cells = await gather(CountNulls(number.real) for number in numbers)
    return [n for n, c in zip(numbers, cells, strict=True) if 2 * c.values >= c.rows > 0]


async def _sample(numbers: Sequence[Quantity]) -> Array:
    return (await RowSample(tuple(Roughly(number.real) for number in numbers))).astype(float)


@shared
async def _marks(field: Field) -> tuple[float, ...]:
    """Give the values that cut a column into equal slices, its ends included."""
    last = (await CountNulls(field)).values - 1
    ranks = np.unique(last * np.arange(SLICES + 1) // SLICES)
    return tuple(map(float, await order_statistics(field, ranks)))


async def _varies(field: Field) -> bool:
    """Tell whether the middle 90% of a column is more than one value."""
    marks = await _marks(field)
    return marks[len(marks) // 20] < marks[-1 - len(marks) // 20]


async def _term(scope: Scope, number: Quantity) -> Term:
    """Take whole operands for exact counts, and any other number for a rounded one."""
    if await Unbroken(IsOffStep(number.real)) is not None:
        return Term(number, 0.0, 0.5)
    step = await step_of(scope, number) if number.column.spec.continuous else None
    error = 0.0 if step is None else float(step.size) / 2
    return Term(number, error, error)


def _plausible(terms: Sequence[Term], lines: Array) -> Iterator[tuple[bool, tuple[int, int, int]]]:
    """Give the products and sums that a sample does not refute, with the result's place last."""
    errors, pairs = np.array([t.error for t in terms]), np.array(np.triu_indices(len(terms), 1))
    for place, term in enumerate(terms):
        if not term.number.column.spec.continuous:
            continue
        # Zeros and gaps fit almost any formula, so they come last.
        rows = np.argsort(~(np.abs(lines[place]) > 0), kind="stable")
        for product in (False, True):
            left, start = pairs[:, (pairs != place).all(axis=0)], 0
            while left.size and start < len(rows):
                stop = start + min(3 * start + 1, 1 + (1 << 18) // left.size)
                some, start = lines[:, rows[start:stop]], stop
                rounding = [*errors[left][:, :, None], np.array(term.error_as_result)]
                misses = misses_formula(product, [*some[left], some[place]], rounding, SAMPLE_NOISE)
                left = left[:, ~misses.any(axis=1)]
            yield from ((product, (a, b, place)) for a, b in left.T.tolist())
