"""One number is the sum, difference, product or ratio of two or three others."""

import itertools
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Self

import numpy as np

from synthcheck.checks.base import Scope
from synthcheck.checks.rules.columns import spread_of
from synthcheck.checks.rules.dependencies import unless_looked_up
from synthcheck.checks.rules.exceptions import allowance
from synthcheck.checks.rules.formula_search import (
    FORMS,
    MOST_COLUMNS,
    FormulaSearch,
    Proposal,
    Roles,
)
from synthcheck.checks.rules.numbers import (
    RELATIVE_ERROR,
    Term,
    marks_of,
    quantities,
    sample_of,
    term_of,
)
from synthcheck.checks.rules.verification import LEAST_NEEDED, CalculatedRule, Verified, verify
from synthcheck.columns.table import Fields
from synthcheck.dataset.database import MatchedTable
from synthcheck.summaries.base import both, gather
from synthcheck.summaries.constraints.arithmetic import IsMiscalculated
from synthcheck.summaries.rows.rules import SeldomBroken
from synthcheck.wording import quote

WORDS = {"+": "plus", "-": "minus", "*": "times", "/": "divided by"}
COMMONEST = 0.9
"""A column with one value in more of its rows is only in plain formulas."""
ROUNDED_FROM = 100
"""Whole numbers with so many different values may be rounded amounts. Others are exact counts."""


class FormulaRule(CalculatedRule):
    """Of the ways to write one formula, it has the one with the first form in `FORMS`."""

    question = "Does one column still follow its formula?"

    def __init__(
        self,
        scope: Scope,
        proposal: Proposal,
        terms: Sequence[Term],
        errors: tuple[float, ...],
        verified: Verified,
    ) -> None:
        columns = [term.number.column for term in terms]
        test = _test(proposal, tuple(term.number.synthetic for term in terms), errors)
        super().__init__(scope, columns[0].table, columns, test, verified)
        self.proposal, form = proposal, proposal.form
        self.rank = verified.exceptions, errors > _errors(terms), FORMS.index(form)
        self.enforce_by(
            "Formula",
            result_column_name=columns[-1].name,
            column_names=[column.name for column in columns[:-1]],
            operators=list(form.operators),
            **({"factor": form.factor} if form.factor != 1 else {}),
            **({"constant": proposal.constant} if form.shifted else {}),
            tolerance=errors[-1],
            column_tolerances=list(errors[:-1]),
            relative_tolerance=RELATIVE_ERROR,
        )

    @classmethod
    async def learn(cls, scope: Scope, table: MatchedTable) -> Sequence[Self]:
        return await unless_looked_up(scope, table, cls._learn(scope, table))

    @classmethod
    async def _learn(cls, scope: Scope, table: MatchedTable) -> list[Self]:
        numbers = await quantities(scope, table, "number", 0.5)
        if not 3 <= len(numbers) <= MOST_COLUMNS:
            return []
        (terms, lines), spreads = await both(
            both(gather(term_of(scope, number) for number in numbers), sample_of(numbers)),
            gather(spread_of(number.real) for number in numbers),
        )
        rounded = [distinct >= ROUNDED_FROM for distinct, _ in spreads]
        varied = [distinct > 2 and share <= COMMONEST for distinct, share in spreads]
        roles = Roles(
            results=np.array([number.column.spec.continuous for number in numbers]),
            whole=np.array([term.whole for term in terms]),
            varied=np.array(varied),
        )
        errors = [
            (t.error if loose else t.error_as_operand, t.error)
            for t, loose in zip(terms, rounded, strict=True)
        ]
        found = FormulaSearch(
            lines, np.array(errors).T, roles, int(allowance(table.real_rows))
        ).proposals()
        involved = sorted({place for each in found for place in each.places})
        marks = dict(
            zip(involved, await gather(marks_of(numbers[i].real) for i in involved), strict=True)
        )
        usable = {place for place in involved if _varies(marks[place])}
        # A column that repeats another would give the same formulas again, and idle ones.
        original = usable & {*{marks[place]: place for place in involved[::-1]}.values()}

        kept: list[Self] = []
        for size in (3, 4):
            known = {place for rule in kept for place in rule.proposal.places}
            alike = defaultdict(list)
            for each in sorted(found, key=lambda p: (FORMS.index(p.form), -p.places[-1], p.places)):
                places = frozenset(each.places)
                fit = places <= (usable if each.form.is_plain else original)
                if fit and len(places) == size and not places <= known:
                    alike[places].append(each)
            verified = await gather(
                cls._first_verified(scope, ways, terms, rounded) for ways in alike.values()
            )
            kept += _independent([rule for rule in verified if rule], known)
        return kept

    @classmethod
    async def _first_verified(
        cls, scope: Scope, ways: list[Proposal], terms: Sequence[Term], rounded: Sequence[bool]
    ) -> Self | None:
        """Most often the first way to write a formula holds, and the rest need no scan."""
        for some in (ways[:1], ways[1:]):
            tried = await gather(cls._verify(scope, each, terms, rounded) for each in some)
            if rule := next(filter(None, tried), None):
                return rule
        return None

    @classmethod
    async def _verify(
        cls, scope: Scope, proposal: Proposal, every: Sequence[Term], rounded: Sequence[bool]
    ) -> Self | None:
        """Try it with whole operands as exact counts, and then as rounded amounts."""
        terms = [every[place] for place in proposal.places]
        fields, table = tuple(t.number.real for t in terms), terms[0].number.column.table
        ways = [_errors(terms)]
        if not proposal.form.shifted:
            ways.append(_errors(terms, [rounded[place] for place in proposal.places]))
        for errors in dict.fromkeys(ways):
            least = 0 if proposal.form.is_plain and errors == ways[0] else LEAST_NEEDED
            test = _test(proposal, fields, errors)
            if found := await verify(scope, scope.database.tables[table], test, fields, least):
                # A result that was worked out from the rounded operands needs no slack for them.
                exact = *(0.0 for _ in errors[:-1]), errors[-1]
                strict = _test(proposal, fields, exact)
                if errors == ways[0] != exact and await SeldomBroken(strict, found.exceptions):
                    errors, found = exact, replace(found, test=strict)
                return cls(scope, proposal, terms, errors, found)
        return None

    def claim(self, reveal: bool) -> str:
        first, *others, result = (quote(column.name) for column in self.columns)
        form, constant = self.proposal.form, self.proposal.constant
        words = [first, *(f"{WORDS[o]} {c}" for o, c in zip(form.operators, others, strict=True))]
        if form.factor != 1:
            words.append(
                f"times {form.factor:,.0f}"
                if form.factor > 1
                else f"divided by {1 / form.factor:,.0f}"
            )
        if constant:
            words.append(f"{'plus' if constant > 0 else 'minus'} {abs(constant):.0f}")
        return f"{result} is {' '.join(words)}"


def _errors(terms: Sequence[Term], rounded: Sequence[bool] = ()) -> tuple[float, ...]:
    """Give how far each term may be off. The result is always taken for rounded."""
    operands = itertools.zip_longest(terms[:-1], rounded[:-1])
    return *(t.error if loose else t.error_as_operand for t, loose in operands), terms[-1].error


def _test(proposal: Proposal, fields: Fields, errors: tuple[float, ...]) -> IsMiscalculated:
    form = proposal.form
    terms = tuple(form.operators), form.factor, proposal.constant
    return IsMiscalculated(fields[:-1], fields[-1], *terms, errors, RELATIVE_ERROR)


def _independent[R: FormulaRule](rules: Sequence[R], known: set[int]) -> list[R]:
    """Keep the formulas that bring in a new column, which the others therefore cannot imply."""
    kept, known = [], set(known)
    for rule in sorted(rules, key=lambda rule: (rule.rank, -rule.evidence)):
        if not known.issuperset(rule.proposal.places):
            kept.append(rule)
            known.update(rule.proposal.places)
    return kept


def _varies(marks: Sequence[float]) -> bool:
    """Tell whether the middle 90% of a column is more than one value."""
    return marks[len(marks) // 20] < marks[-1 - len(marks) // 20]
