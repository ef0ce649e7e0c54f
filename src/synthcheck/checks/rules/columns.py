"""The columns that rules are learned on, and the ways in which a rule looks at one."""

from dataclasses import dataclass

import numpy as np

from synthcheck.checks.base import Scope
from synthcheck.columns.column import Array, Kind, to_floats
from synthcheck.columns.table import Field
from synthcheck.dataset.database import MatchedColumn, MatchedTable
from synthcheck.summaries.base import both, gather, shared
from synthcheck.summaries.counts.nulls import CountNulls, kind_of
from synthcheck.summaries.counts.values import FewCounts, ValueCounts
from synthcheck.summaries.rows.lookups import ByMissing, ByValue, Grouping

MOST_VALUES = 20_000


def nullable_columns(table: MatchedTable) -> list[MatchedColumn]:
    """Give the columns whose being missing can follow a rule."""
    unique = table.spec.unique_columns
    return [
        c for c in table.columns.values() if c.spec.sdtype != "unknown" and c.name not in unique
    ]


def valued_columns(scope: Scope, table: MatchedTable) -> list[MatchedColumn]:
    """Give the columns whose values can follow a rule. Keys and PII cannot: they are made anew."""
    foreign = scope.database.metadata.references(table.name) | {table.spec.sequence_key}
    return [
        c
        for c in nullable_columns(table)
        if c.spec.statistical and not c.spec.pii and c.name not in foreign
    ]


@dataclass(frozen=True)
class Quantity:
    """A column on both sides. `kind` is that of its real values. Booleans are read as 0 or 1."""

    column: MatchedColumn
    kind: Kind
    real: Field
    synthetic: Field


@shared
async def quantity(column: MatchedColumn) -> Quantity | None:
    """Read a column whose real values are numbers, dates or booleans, such as a few counts."""
    real, synthetic = await column.read()
    tagged = real.parse_options.tagged
    kind = await kind_of(real.read(tagged=False))
    if kind not in ("number", "datetime", "boolean"):
        return None
    if tagged or kind == "boolean":
        wanted = "datetime" if kind == "datetime" else "number"
        real, synthetic = (field.read(tagged=False, kind=wanted) for field in (real, synthetic))
    return Quantity(column, kind, real, synthetic)


async def continuous_quantities(scope: Scope, table: MatchedTable, kind: Kind) -> list[Quantity]:
    """Read those `valued_columns` that are not categories and hold values of a kind."""
    read = await gather(quantity(c) for c in valued_columns(scope, table) if c.spec.continuous)
    return [each for each in read if each and each.kind == kind]


@dataclass(frozen=True, eq=False)
class Facet:
    """A column's rows in groups, alike on both sides.

    Attributes:
        counts: The real rows in each group.
        complete: Whether every real row is in a group.
        leads: Whether it may be taken to determine others.
        numeric: Whether its groups are numbers.
        measured: Whether they are fractions on a continuous scale, which need never recur.
    """

    column: MatchedColumn
    real: Grouping
    synthetic: Grouping
    counts: Array
    complete: bool = True
    leads: bool = True
    numeric: bool = False
    measured: bool = False

    @property
    def is_null_flag(self) -> bool:
        """Whether it only tells if the column is missing."""
        return isinstance(self.real, ByMissing)


async def value_facet(column: MatchedColumn) -> Facet | None:
    """Group a column by value, if it varies and its values are few."""
    real, synthetic = await column.read()
    (counts, cells), kind = await both(
        both(FewCounts(real, MOST_VALUES), CountNulls(real)), kind_of(real.read(tagged=False))
    )
    if counts is None or len((counts := counts.present()).counts) < 2:
        return None
    counts = counts.in_order()
    leads = column.spec.discrete or _fills_its_scale(counts)
    sides = ByValue(real, counts.values), ByValue(synthetic, counts.values)
    floats = column.spec.continuous and counts.values.dtype.is_float()
    measured = floats and bool((counts.values != counts.values.floor()).any())
    complete = cells.values == cells.rows
    return Facet(column, *sides, counts.counts, complete, leads, kind == "number", measured)


def _fills_its_scale(counts: ValueCounts) -> bool:
    """Tell whether sorted numbers mostly follow in the smallest step, as ages and days do.

    Scattered ones, such as a customer's income on each of their orders, merely identify someone.
    """
    steps = np.diff(to_floats(counts.values.to_physical()))
    return bool(np.median(steps) <= 1.5 * steps.min())


async def spread_of(field: Field) -> tuple[int, float]:
    """Give the number of different values, up to `MOST_VALUES`, and the commonest one's share."""
    if (found := await FewCounts(field, MOST_VALUES)) is None:
        return MOST_VALUES, 0.0
    counts = found.present().counts
    return len(counts), float(counts.max() / counts.sum())


async def null_facet(column: MatchedColumn) -> Facet | None:
    """Group a column by whether it is missing, if it sometimes is."""
    real, synthetic = await column.read()
    cells = await CountNulls(real)
    if not 0 < cells.missing < cells.rows:
        return None
    counts = np.array([cells.rows - cells.missing, cells.missing])
    return Facet(column, ByMissing(real), ByMissing(synthetic), counts)
