"""Learning that one number or date is at most another."""

from collections.abc import Sequence

import numpy as np

from synthcheck.columns.column import Array, per_second
from synthcheck.columns.table import Field
from synthcheck.dataset.database import MatchedTable
from synthcheck.rules.implication import transitive_reduction
from synthcheck.rules.quantities import Quantity
from synthcheck.rules.rule import ORDER, Rule, Standard, as_constraint
from synthcheck.summaries.base import both, gather
from synthcheck.summaries.counts.nulls import CountNulls, Dtype
from synthcheck.summaries.numeric.extent import Extent
from synthcheck.summaries.numeric.order import order_statistics
from synthcheck.summaries.rows.rules import AnyOf, IsUnordered, Unbroken
from synthcheck.summaries.rows.sample import Roughly, RowSample
from synthcheck.wording import quote

SLICES = 100


async def learn_orders(
    table: MatchedTable, columns: Sequence[Quantity], standard: Standard
) -> list[Rule]:
    """Find the orders among columns of one kind."""
    if len(columns) < 2:
        return []
    fields = [column.real for column in columns]
    pairs, null_counts = await both(_plausible(fields), gather(map(CountNulls, fields)))
    involved = sorted({place for pair in pairs for place in pair})
    marks = dict(zip(involved, await gather(_marks(fields[i]) for i in involved), strict=True))
    shuffled = {(i, j): _chance_above(marks[i], marks[j]) for i, j in pairs}
    pairs = [pair for pair in pairs if table.real_rows * shuffled[pair] >= standard.surprise]
    supports = await gather(Unbroken(IsUnordered(fields[i], fields[j])) for i, j in pairs)
    evidence = {
        pair: support * shuffled[pair]
        for pair, support in zip(pairs, supports, strict=True)
        if support and standard.admits(support, support * shuffled[pair])
    }
    return [
        _rule(table, columns[i], columns[j], (j, i) in evidence, evidence[i, j])
        for i, j in transitive_reduction(
            evidence, [cells.values == cells.rows for cells in null_counts]
        )
    ]


async def _per_microsecond(field: Field) -> float:
    return per_second((await Dtype(field)).values.dtype) / 1e6


async def _plausible(fields: list[Field]) -> list[tuple[int, int]]:
    """Give the pairs whose ranges overlap and that a glimpse does not refute."""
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


def _rule(table: MatchedTable, low: Quantity, high: Quantity, equal: bool, evidence: float) -> Rule:
    columns = low.column, high.column
    first, second = (column.name for column in columns)
    test = IsUnordered(low.synthetic, high.synthetic)
    verb = "equals" if equal else "is at most" if low.kind == "number" else "is no later than"
    claim = f"{quote(first)} {verb} {quote(second)}"
    return Rule(
        ORDER,
        columns,
        lambda reveal: claim,
        AnyOf((test, IsUnordered(test.high, test.low))) if equal else test,
        table.real_rows,
        evidence,
        None
        if equal
        else as_constraint("Inequality", table, low_column_name=first, high_column_name=second),
    )
