"""Rules between a parent and its children: their count, their total, and the order of dates."""

import itertools
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np

from synthcheck.checks.base import Scope
from synthcheck.checks.entities import usable_links
from synthcheck.checks.rules.base import Bonferroni, LearnedRule
from synthcheck.checks.rules.clusters import rows_per_entity
from synthcheck.checks.rules.columns import Quantity
from synthcheck.checks.rules.exceptions import allowance, essential, most_in_sample
from synthcheck.checks.rules.numbers import (
    RELATIVE_ERROR,
    SAMPLE_NOISE,
    Term,
    quantities,
    term_of,
)
from synthcheck.checks.rules.orders import OrderRule, chance_above
from synthcheck.checks.rules.verification import LEAST_NEEDED, verify
from synthcheck.checks.score import Cause
from synthcheck.columns.column import Array
from synthcheck.dataset.database import MatchedColumn, MatchedTable
from synthcheck.metadata import Relationship
from synthcheck.summaries.base import both, gather, shared
from synthcheck.summaries.constraints.families import IsUnorderedWithParent, IsWrongTotal
from synthcheck.summaries.counts.nulls import CountNulls
from synthcheck.summaries.keys.links import Joined, Link
from synthcheck.summaries.keys.totals import ChildSums
from synthcheck.summaries.pairs.pair import Variable
from synthcheck.summaries.rows.rules import CompleteRows, SeldomBroken
from synthcheck.summaries.rows.sample import Roughly, RowSample
from synthcheck.wording import quote

NOT_SUMMED_UP = Cause(
    "Parents that do not match their children",
    "Work out the parent's counts and totals from the generated children, instead of generating "
    "them.",
)


@shared
async def _sides(scope: Scope, link: Relationship) -> list[Link]:
    """Read a relationship on the real side, and then on the synthetic one."""
    return await gather(side.read() for side in scope.database.links(link))


class FamilyRule(LearnedRule):
    """A rule across a relationship. Its table is the one whose rows can break it."""

    link: Relationship

    def __init__(self, scope: Scope, link: Relationship, terms: Sequence[Quantity]) -> None:
        super().__init__(scope, terms[0].column.table, [term.column for term in terms])
        self.link, self.trials = link, self.table.real_rows

    @classmethod
    async def learn(cls, scope: Scope, table: MatchedTable) -> Sequence[Self]:
        links = usable_links(scope.database, table.name)
        found = await gather(cls.across(scope, each) for each in links if each.child == table.name)
        return list(itertools.chain(*found))

    @classmethod
    async def across(cls, scope: Scope, link: Relationship) -> Sequence[Self]:
        """Give the rules that a real relationship obeys."""
        raise NotImplementedError

    def enforce_by(self, class_name: str, **parameters: Any) -> None:
        key = self.link.child_key
        super().enforce_by(class_name, **parameters, foreign_key=list(key) if key[1:] else key[0])

    @property
    def joined_by(self) -> str:
        """Words that tell the relationship from any other between the same tables."""
        tables = self.link.parent, self.link.child
        links = self.scope.database.metadata.relationships
        if sum((each.parent, each.child) == tables for each in links) < 2:
            return ""
        return f", joined by {' and '.join(map(quote, self.link.child_key))}"

    async def variables(self) -> Sequence[Variable]:
        columns = sorted(self.columns, key=lambda column: column.table != self.link.parent)
        (parent, child), links = await both(
            gather(column.variable() for column in columns), _sides(self.scope, self.link)
        )
        inputs = (parent.real, child.real), (parent.synthetic, child.synthetic)
        real, synthetic = (Joined(*side, 1) for side in zip(links, inputs, strict=True))
        return [
            Variable(real.field(i), synthetic.field(i), v.continuous)
            for i, v in enumerate((parent, child))
        ]


@shared
async def _summed(scope: Scope, link: Relationship) -> list[tuple[Term, Term | None]]:
    """Give each number of the parent that may be a count of children (None) or a sum of theirs."""
    parent, child = (scope.database.tables[name] for name in (link.parent, link.child))
    own, theirs = await both(
        quantities(scope, parent, "number", LEAST_NEEDED),
        quantities(scope, child, "number", LEAST_NEEDED),
    )
    if not own or not child.real_rows:
        return []
    (real, _), terms = await both(
        _sides(scope, link), gather(term_of(scope, number) for number in (*own, *theirs))
    )
    table = ChildSums(real, tuple(n.real for n in own), tuple(n.real for n in theirs))
    lines = await RowSample(tuple(map(Roughly, table.fields())))
    totals, (counts,), sums, sizes = np.split(lines, np.cumsum([len(own), 1, len(theirs)]))
    parts: list[tuple[Term | None, Array, Array]] = [(None, counts, SAMPLE_NOISE * counts)]
    for part, line, size in zip(terms[len(own) :], sums, sizes, strict=True):
        parts.append((part, line, counts * part.error_as_operand + SAMPLE_NOISE * size))
    most = most_in_sample((~np.isnan(totals)).sum(axis=1), allowance(parent.real_rows))
    with np.errstate(invalid="ignore"):
        return [
            (total, part)
            for total, values, allowed in zip(terms, totals, most, strict=False)
            for part, wanted, slack in parts
            if (np.abs(values - wanted) > slack + total.error + SAMPLE_NOISE * np.abs(values)).sum()
            <= allowed
        ]


class _SummingRule(FamilyRule):
    cause = NOT_SUMMED_UP

    @classmethod
    async def verified(
        cls, scope: Scope, link: Relationship, total: Term, part: Term | None
    ) -> Self | None:
        """Keep a count or a total that the real parents seldom break."""
        terms = [term.number for term in (total, part) if term]
        rounding = (total.error, part.error_as_operand) if part else (0.0, 0.0)
        relative = RELATIVE_ERROR if part else 0.0
        real, synthetic = (
            IsWrongTotal(side, fields[0], fields[1] if part else None, rounding, relative)
            for side, fields in zip(
                await _sides(scope, link),
                ([term.real for term in terms], [term.synthetic for term in terms]),
                strict=True,
            )
        )
        needed = tuple(term.real for term in terms)
        if not (found := await verify(scope, scope.database.tables[link.parent], real, needed)):
            return None
        rule = cls(scope, link, terms)
        rule.test, rule.real_test = synthetic, real if found.exceptions else None
        rule.evidence = found.evidence
        names = {"column_name": total.number.column.name, "child_table_name": link.child}
        if part is None:
            rule.enforce_by("ChildCount", **names)
        else:
            rule.enforce_by(
                "ChildTotal",
                **names,
                child_column_name=part.number.column.name,
                tolerance=rounding[0],
                child_tolerance=rounding[1],
                relative_tolerance=relative,
            )
        return rule


class ChildCountRule(_SummingRule):
    question = "Does a stored count match the rows that it counts?"

    @classmethod
    async def across(cls, scope: Scope, link: Relationship) -> Sequence[Self]:
        counts = (total for total, part in await _summed(scope, link) if not part and total.whole)
        return list(filter(None, await gather(cls.verified(scope, link, c, None) for c in counts)))

    def claim(self, reveal: bool) -> str:
        name, child = quote(self.columns[0].name), quote(self.link.child)
        return f"{name} is the number of its rows in {child}{self.joined_by}"


class ChildTotalRule(_SummingRule):
    question = "Does a stored total match the rows that it adds up?"

    @classmethod
    async def across(cls, scope: Scope, link: Relationship) -> Sequence[Self]:
        pairs = (pair for pair in await _summed(scope, link) if pair[1])
        return list(filter(None, await gather(cls.verified(scope, link, *p) for p in pairs)))

    def claim(self, reveal: bool) -> str:
        total, part = (quote(column.name) for column in self.columns)
        child = quote(self.link.child)
        return f"{total} is the sum of {part} over its rows in {child}{self.joined_by}"


class ParentOrderRule(FamilyRule):
    """A child's date is never before one of its parent's, or never after it."""

    question = "Are a row's dates in the real order with its parent's?"
    cause = Cause(
        "Children dated outside their parent's time",
        "Generate each child's date as a distance from its parent's, or declare their order as a "
        "constraint.",
    )
    is_earlier: bool

    @classmethod
    async def across(cls, scope: Scope, link: Relationship) -> Sequence[Self]:
        parent, child = (scope.database.tables[name] for name in (link.parent, link.child))
        theirs, own = await gather(
            quantities(scope, table, "datetime", LEAST_NEEDED) for table in (parent, child)
        )
        if not theirs or not own:
            return []
        real, _ = await _sides(scope, link)
        joined = Joined(real, tuple(date.real for date in (*theirs, *own)), len(theirs))
        lines = dict(
            zip((*theirs, *own), await RowSample(tuple(map(Roughly, joined.fields()))), strict=True)
        )

        def is_plausible(low: Quantity, high: Quantity) -> bool:
            tested = np.count_nonzero(~np.isnan(lines[low] + lines[high]))
            most = most_in_sample(tested, allowance(child.real_rows))
            return bool(tested and np.count_nonzero(lines[low] > lines[high]) <= most)

        tried = await gather(
            cls._verify(scope, link, date, other, is_earlier)
            for date, other, is_earlier in itertools.product(own, theirs, (False, True))
            if is_plausible(*((date, other) if is_earlier else (other, date)))
        )
        return await _not_implied(scope, list(filter(None, tried)), (parent, child))

    @classmethod
    async def _verify(
        cls, scope: Scope, link: Relationship, own: Quantity, other: Quantity, is_earlier: bool
    ) -> Self | None:
        child, (real, synthetic) = scope.database.tables[link.child], await _sides(scope, link)
        test = IsUnorderedWithParent(real, own.real, other.real, is_earlier, False, None)
        low, high = (own, other) if is_earlier else (other, own)
        # Only the children of a parent that has the date put the rule to the test.
        (support, chance), (pairs, unit) = await both(
            both(
                SeldomBroken(test, int(allowance(child.real_rows))),
                chance_above(low.real, high.real),
            ),
            both(
                CompleteRows(Joined(real, (other.real, own.real), 1).fields()),
                rows_per_entity(scope.database, child),
            ),
        )
        if support is None or support.exceptions > allowance(pairs, pairs * chance):
            return None
        evidence = pairs * chance / unit
        if not Bonferroni.of(scope.database).admits(pairs, evidence, support.exceptions / unit):
            return None
        rule = cls(scope, link, (own, other))
        rule.test = replace(test, link=synthetic, own=own.synthetic, other=other.synthetic)
        rule.real_test = test if support.exceptions else None
        rule.evidence, rule.is_earlier = evidence, is_earlier
        rule.enforce_by(
            "ParentInequality",
            column_name=own.column.name,
            operator="<=" if is_earlier else ">=",
            parent_table_name=link.parent,
            parent_column_name=other.column.name,
        )
        return rule

    def claim(self, reveal: bool) -> str:
        own, other = (quote(column.name) for column in self.columns)
        order = "no later" if self.is_earlier else "no earlier"
        return (
            f"{own} is {order} than {other} of its row in {quote(self.link.parent)}{self.joined_by}"
        )


async def _not_implied[R: ParentOrderRule](
    scope: Scope, rules: list[R], tables: Sequence[MatchedTable]
) -> list[R]:
    """Drop the orders that follow from another one and an order within either table."""
    if len(rules) < 2:
        return rules
    within = itertools.chain(*await gather(OrderRule.learn(scope, table) for table in tables))
    across = {(*rule.columns,)[:: 1 if rule.is_earlier else -1]: rule for rule in rules}
    orders: dict[tuple[MatchedColumn, ...], LearnedRule] = {
        **{(*rule.columns,): rule for rule in within},
        **across,
    }
    columns = list(dict.fromkeys(itertools.chain(*orders)))
    cells = await gather(CountNulls(real) for real, _ in await gather(c.read() for c in columns))
    exceptions = {
        (columns.index(low), columns.index(high)): int(rule.real_test is not None)
        for (low, high), rule in orders.items()
    }
    kept = essential(exceptions, [each.values == each.rows for each in cells])
    places = {*kept, *(pair[::-1] for pair, mutual in kept.items() if mutual)}
    return [rule for pair, rule in across.items() if tuple(map(columns.index, pair)) in places]
