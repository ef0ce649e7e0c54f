"""One number or date is at most another."""

import itertools
from collections.abc import Sequence
from typing import Self

import numpy as np

from synthcheck.checks.base import Scope
from synthcheck.checks.constraints.base import Applied
from synthcheck.checks.constraints.orders import Ordering
from synthcheck.checks.rules.base import Bonferroni, LearnedRule
from synthcheck.checks.rules.clusters import rows_per_entity
from synthcheck.checks.rules.columns import Quantity, quantity, valued_columns
from synthcheck.checks.rules.dependencies import unless_looked_up
from synthcheck.checks.rules.exceptions import allowance, essential, most_in_sample
from synthcheck.columns.column import Array, per_second
from synthcheck.columns.table import Field
from synthcheck.dataset.database import MatchedTable
from synthcheck.summaries.base import both, gather, shared
from synthcheck.summaries.counts.nulls import CountNulls, Dtype
from synthcheck.summaries.numeric.extent import Extent
from synthcheck.summaries.numeric.order import order_statistics
from synthcheck.summaries.rows.predicates import RowTest
from synthcheck.summaries.rows.rules import AnyOf, IsUnordered, SeldomBroken
from synthcheck.summaries.rows.sample import Roughly, RowSample
from synthcheck.wording import quote

SLICES = 100


class OrderRule(LearnedRule):
    question = "Are two columns in the same order as in real rows?"

    def __init__(
        self,
        scope: Scope,
        low: Quantity,
        high: Quantity,
        equal: bool,
        evidence: float,
        exceptions: int,
    ) -> None:
        super().__init__(scope, low.column.table, (low.column, high.column))
        self.trials, self.evidence = self.table.real_rows, evidence
        self.verb = (
            "equals" if equal else "is at most" if low.kind == "number" else "is no later than"
        )
        self.test = _test(low.synthetic, high.synthetic, equal)
        self.real_test = _test(low.real, high.real, equal) if exceptions else None
        if equal:
            self.enforce_by("Equality", column_names=[low.column.name, high.column.name])
        else:
            self.enforce_by(
                "Inequality", low_column_name=low.column.name, high_column_name=high.column.name
            )

    @classmethod
    async def learn(cls, scope: Scope, table: MatchedTable) -> Sequence[Self]:
        async def rules() -> list[Self]:
            read = await gather(map(quantity, valued_columns(scope, table)))
            kinds = ([q for q in read if q and q.kind == kind] for kind in ("number", "datetime"))
            found = await gather(_orders(scope, table, alike) for alike in kinds)
            return [cls(scope, *order) for order in itertools.chain(*found)]

        return await unless_looked_up(scope, table, rules())

    def repeats(self, declared: Applied) -> bool:
        low, high = map(declared.columns.index, self.columns)
        if self.verb == "equals":
            return declared.constraint.name == "Equality"
        return isinstance(declared.constraint, Ordering) and low < high

    def claim(self, reveal: bool) -> str:
        return f" {self.verb} ".join(quote(column.name) for column in self.columns)


def _test(low: Field, high: Field, equal: bool) -> RowTest:
    test = IsUnordered(low, high)
    return AnyOf((test, IsUnordered(high, low))) if equal else test


async def _orders(
    scope: Scope, table: MatchedTable, columns: Sequence[Quantity]
) -> list[tuple[Quantity, Quantity, bool, float, int]]:
    """Find each low and high column of one kind, if they are equal, the evidence and exceptions."""
    if len(columns) < 2:
        return []
    fields, bar = [column.real for column in columns], Bonferroni.of(scope.database)
    (pairs, null_counts), unit = await both(
        both(_plausible(fields, table.real_rows), gather(map(CountNulls, fields))),
        rows_per_entity(scope.database, table),
    )
    chances = await gather(chance_above(fields[i], fields[j]) for i, j in pairs)
    shuffled = dict(zip(pairs, chances, strict=True))
    pairs = [pair for pair in pairs if table.real_rows * shuffled[pair] >= bar.threshold]
    most = int(allowance(table.real_rows))
    supports = await gather(SeldomBroken(IsUnordered(fields[i], fields[j]), most) for i, j in pairs)
    evidence, exceptions = {}, {}
    for pair, support in zip(pairs, supports, strict=True):
        if support is None:
            continue
        by_chance = support.rows * shuffled[pair]
        if support.exceptions <= allowance(support.rows, by_chance) and bar.admits(
            support.rows, by_chance / unit, support.exceptions / unit
        ):
            evidence[pair], exceptions[pair] = by_chance / unit, support.exceptions
    complete = [cells.values == cells.rows for cells in null_counts]
    return [
        (columns[i], columns[j], equal, evidence[i, j], exceptions[i, j])
        for (i, j), equal in essential(exceptions, complete).items()
    ]


async def _per_microsecond(field: Field) -> float:
    return per_second((await Dtype(field)).values.dtype) / 1e6


async def _plausible(fields: list[Field], height: int) -> list[tuple[int, int]]:
    """Give the pairs whose ranges overlap and that a sample does not refute."""
    lines, (extents, units) = await both(
        RowSample(tuple(map(Roughly, fields))),
        both(gather(map(Extent, fields)), gather(map(_per_microsecond, fields))),
    )
    lows, highs = np.array([(each.low, each.high) for each in extents], float).T / units
    present = (~np.isnan(lines)).astype(np.float32)
    most = most_in_sample(present @ present.T, allowance(height))
    return [
        (i, j)
        for i, line in enumerate(lines)
        for j in np.flatnonzero(
            (highs[i] > lows) & ((line > lines).sum(axis=1) <= most[i])
        ).tolist()
        if i != j
    ]


@shared
async def _marks(field: Field) -> Array:
    """Give the `SLICES + 1` values that cut a column into equal slices, dates in microseconds."""
    last = (await CountNulls(field)).values - 1
    ranks = [last * step // SLICES for step in range(SLICES + 1)]
    return np.array(await order_statistics(field, ranks), float) / await _per_microsecond(field)


async def chance_above(low: Field, high: Field) -> float:
    """Bound from below the share of rows that would break the order if a column were shuffled."""
    lows, highs = await both(_marks(low), _marks(high))
    return float(highs[1:].searchsorted(lows[:-1]).sum()) / SLICES**2
