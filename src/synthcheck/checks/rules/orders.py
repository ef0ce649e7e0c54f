"""One number or date is at most another."""

import itertools
from collections.abc import Sequence
from typing import Self

import numpy as np

from synthcheck.checks.base import Scope
from synthcheck.checks.constraints.base import Applied
from synthcheck.checks.constraints.orders import Ordering
from synthcheck.checks.rules.base import Bonferroni, LearnedRule, transitive_reduction
from synthcheck.checks.rules.columns import Quantity, quantity, valued_columns
from synthcheck.checks.rules.dependencies import unless_looked_up
from synthcheck.columns.column import Array, per_second
from synthcheck.columns.table import Field
from synthcheck.dataset.database import MatchedTable
from synthcheck.summaries.base import both, gather
from synthcheck.summaries.counts.nulls import CountNulls, Dtype
from synthcheck.summaries.numeric.extent import Extent
from synthcheck.summaries.numeric.order import order_statistics
from synthcheck.summaries.rows.rules import AnyOf, IsUnordered, Unbroken
from synthcheck.summaries.rows.sample import Roughly, RowSample
from synthcheck.wording import quote

SLICES = 100


class OrderRule(LearnedRule):
    def __init__(
        self, scope: Scope, low: Quantity, high: Quantity, equal: bool, evidence: float
    ) -> None:
        super().__init__(scope, low.column.table, (low.column, high.column))
        self.trials, self.evidence = self.table.real_rows, evidence
        self.verb = (
            "equals" if equal else "is at most" if low.kind == "number" else "is no later than"
        )
        self.test = IsUnordered(low.synthetic, high.synthetic)
        if equal:
            self.test = AnyOf((self.test, IsUnordered(high.synthetic, low.synthetic)))
        else:
            self.enforce_by(
                "Inequality", low_column_name=low.column.name, high_column_name=high.column.name
            )

    @classmethod
    async def learn(cls, scope: Scope, table: MatchedTable) -> Sequence[Self]:
        async def rules() -> list[Self]:
            read = await gather(map(quantity, valued_columns(scope, table)))
            kinds = ([q for q in read if q and q.kind == kind] for kind in ("number", "datetime"))
            found = await gather(
                _orders(table, alike, Bonferroni.of(scope.database)) for alike in kinds
            )
            return [cls(scope, *order) for order in itertools.chain(*found)]

        return await unless_looked_up(scope, table, rules())

    def repeats(self, declared: Applied) -> bool:
        low, high = map(declared.columns.index, self.columns)
        return isinstance(declared.constraint, Ordering) and bool(self.constraint) and low < high

    def claim(self, reveal: bool) -> str:
        return f" {self.verb} ".join(quote(column.name) for column in self.columns)


async def _orders(
    table: MatchedTable, columns: Sequence[Quantity], bar: Bonferroni
) -> list[tuple[Quantity, Quantity, bool, float]]:
    """Find each low and high column of one kind, whether they are equal, and the evidence."""
    if len(columns) < 2:
        return []
    fields = [column.real for column in columns]
    pairs, null_counts = await both(_plausible(fields), gather(map(CountNulls, fields)))
    involved = sorted({place for pair in pairs for place in pair})
    marks = dict(zip(involved, await gather(_marks(fields[i]) for i in involved), strict=True))
    shuffled = {(i, j): _chance_above(marks[i], marks[j]) for i, j in pairs}
    pairs = [pair for pair in pairs if table.real_rows * shuffled[pair] >= bar.threshold]
    supports = await gather(Unbroken(IsUnordered(fields[i], fields[j])) for i, j in pairs)
    evidence = {
        pair: support * shuffled[pair]
        for pair, support in zip(pairs, supports, strict=True)
        if support and bar.admits(support, support * shuffled[pair])
    }
    complete = [cells.values == cells.rows for cells in null_counts]
    return [
        (columns[i], columns[j], (j, i) in evidence, evidence[i, j])
        for i, j in transitive_reduction(evidence, complete)
    ]


async def _per_microsecond(field: Field) -> float:
    return per_second((await Dtype(field)).values.dtype) / 1e6


async def _plausible(fields: list[Field]) -> list[tuple[int, int]]:
    """Give the pairs whose ranges overlap and that a sample does not refute."""
    lines, (extents, units) = await both(
        RowSample(tuple(map(Roughly, fields))),
        both(gather(map(Extent, fields)), gather(map(_per_microsecond, fields))),
    )
    lows, highs = np.array([(each.low, each.high) for each in extents], float).T / units
    return [
        (i, j)
        for i, line in enumerate(lines)
        for j in np.flatnonzero((highs[i] > lows) & ~(line > lines).any(axis=1)).tolist()
        if i != j
    ]


async def _marks(field: Field) -> Array:
    """Give the values that cut a column into equal slices, its ends included."""
    last = (await CountNulls(field)).values - 1
    ranks = [last * step // SLICES for step in range(SLICES + 1)]
    return np.array(await order_statistics(field, ranks), float) / await _per_microsecond(field)


def _chance_above(low: Array, high: Array) -> float:
    """Bound from below the share of rows that would break the order if a column were shuffled."""
    return float(high[1:].searchsorted(low[:-1]).sum()) / SLICES**2
