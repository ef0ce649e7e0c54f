"""How many rows of each side match a real row. Exact; the answer is small."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from synthcheck.columns.column import Array, Column
from synthcheck.columns.table import ABSENT, Batch, Fields, per_batch
from synthcheck.summaries.base import Summary, Totals
from synthcheck.summaries.keys.uniqueness import is_blank
from synthcheck.summaries.rows.equality import first_equal, first_equal_rows
from synthcheck.summaries.rows.predicates import RowTest

REAL, SYNTHETIC = range(2)
IDENTIFYING = r"[@1-9]"
NOISE_BITS = 13
"""Without this many of its last bits, a float has about 12 significant digits."""


@dataclass(frozen=True)
class SameRow:
    """Rows match if all their cells are equal.

    `sides` holds comparable columns of the real table, the synthetic one, and a holdout if any.
    """

    sides: tuple[Fields, ...]

    @property
    def keys(self) -> tuple[Fields, ...]:
        """The columns in which matching rows are equal."""
        return self.sides

    def compared(self, batch: Batch, side: int) -> Array:
        """Mark the rows of a side that take part."""
        return np.ones(len(batch.column(self.sides[side][0])), bool)

    def matched(self, batch: Batch, side: int) -> Array:
        """Mark the rows of a side that match a real row other than themselves."""
        first = self._first_equal(batch)
        if side == REAL:
            return np.bincount(first[REAL]).take(first[REAL]) > 1
        return first[side] < len(first[REAL])

    def _first_equal(self, batch: Batch) -> list[Array]:
        return first_equal(batch, *self.sides)


@dataclass(frozen=True)
class SameRecord(SameRow):
    """Rows match if they are equal but for the noise that saving as text adds to a float.

    `floats` holds the positions of the Float64 columns.
    """

    floats: tuple[int, ...]

    @property
    def keys(self) -> tuple[Fields, ...]:
        return tuple(
            tuple(f.read(dtype=pl.Float32()) if i in self.floats else f for i, f in enumerate(side))
            for side in self.sides
        )

    def _first_equal(self, batch: Batch) -> list[Array]:
        return _first_equal_records(batch, self)


@per_batch
def _first_equal_records(batch: Batch, rule: SameRecord) -> list[Array]:
    sides = (map(batch.column, side) for side in rule.sides)
    return first_equal_rows(
        [[_rounded(c) if i in rule.floats else c for i, c in enumerate(side)] for side in sides]
    )


def _rounded(column: Column) -> Column:
    """Round fractions to about 12 digits. Whole numbers stay exact, and missing becomes NaN."""
    values = column.values.to_numpy()
    bits = values.view(np.int64) + (1 << NOISE_BITS - 1)
    bits &= -1 << NOISE_BITS
    rounded = bits.view(np.float64)
    largest = max(np.fmax.reduce(values, initial=0), -np.fmin.reduce(values, initial=0))
    if largest >= 2 ** (53 - NOISE_BITS):  # A smaller whole number has none of those bits.
        np.copyto(rounded, values, where=values == np.floor(values))
    return replace(column, values=pl.Series(rounded))


@dataclass(frozen=True)
class SameValue(SameRow):
    """Cells of one column match if they are equal and present.

    With `addresses`, every true value has an @ or a digit. Text that has neither and repeats in
    the real column, such as `unknown` or `000-000`, is a placeholder and matches nothing.
    """

    addresses: bool = False

    def compared(self, batch: Batch, side: int) -> Array:
        return ~is_blank(batch, self.sides[side])

    def matched(self, batch: Batch, side: int) -> Array:
        matched = super().matched(batch, side) & self.compared(batch, side)
        column = batch.column(self.sides[side][0])
        if self.addresses and column.kind == "text" and len(rows := np.flatnonzero(matched)):
            repeated = super().matched(batch, REAL)[first_equal(batch, *self.sides)[side][rows]]
            identifying = column.take(rows).flat().str.contains(IDENTIFYING).to_numpy()
            matched[rows] = identifying | ~repeated
        return matched


@dataclass(frozen=True)
class Rate(Totals):
    """A number of hits among a number of rows."""

    hits: float
    rows: float

    @property
    def share(self) -> float:
        """The hits as a share of the rows, or 0 without rows."""
        return self.hits / self.rows if self.rows else 0.0


@dataclass(frozen=True)
class Matches(Summary[tuple[Rate, ...]]):
    """For each side, the rows that match a real row. A real row must match another one."""

    rule: SameRow

    @property
    def keys(self) -> tuple[Fields, ...]:
        return self.rule.keys

    def fill(self, batch: Batch) -> tuple[Rate, ...]:
        return tuple(
            Rate(
                int(np.count_nonzero(self.rule.matched(batch, side))),
                int(np.count_nonzero(self.rule.compared(batch, side))),
            )
            for side in range(len(self.rule.sides))
        )

    def merge(self, first: tuple[Rate, ...], second: tuple[Rate, ...]) -> tuple[Rate, ...]:
        return tuple(ours + theirs for ours, theirs in zip(first, second, strict=True))


@dataclass(frozen=True)
class IsCopy(RowTest):
    """The row matches another, real one. Its cells are real too, so none is shown."""

    rule: SameRow
    side: int = SYNTHETIC

    @property
    def shown(self) -> Fields:
        return (self.rule.sides[self.side][0].table.field(ABSENT),)

    @property
    def keys(self) -> tuple[Fields, ...]:
        return self.rule.keys

    def fails(self, batch: Batch) -> Array:
        return self.rule.matched(batch, self.side)
