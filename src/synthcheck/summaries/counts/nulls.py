"""A column's dtype, and its null counts: how many of its cells are missing or invalid."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from synthcheck.columns.coding import count_codes
from synthcheck.columns.column import Array, Column, Kind
from synthcheck.columns.table import ABSENT, Batch, Field, MemoryTable, Table, per_batch
from synthcheck.summaries.base import Additive, Priority, Summary, Totals


@dataclass(frozen=True)
class Dtype(Summary[Column]):
    """A column without its rows, which shows its kind and dtype."""

    field: Field

    def fill(self, batch: Batch) -> Column:
        if batch.search(self.field):
            return Column(pl.Series(dtype=pl.String))
        column = batch.column(self.field)
        return Column(column.values.clear(), mixed=column.mixed)

    def merge(self, first: Column, second: Column) -> Column:
        return first

    def is_final(self, state: Column) -> bool:
        return True


async def kind_of(field: Field) -> Kind:
    """Give a column's logical type."""
    return (await Dtype(field)).kind


async def rough_kind_of(field: Field) -> Kind:
    """Give a stored column's kind without reading it, if possible. Mixed may come out as text."""
    return field.table.evident_kind(field.position) or await kind_of(field)


@dataclass(frozen=True)
class NullCounts(Totals):
    """How many cells there are, and how many hold no value of the column's type."""

    rows: int
    missing: int
    invalid: int

    @property
    def values(self) -> int:
        """How many cells hold a value of the column's type."""
        return self.rows - self.missing - self.invalid


@per_batch
def uses(batch: Batch, field: Field) -> Array:
    """Count the rows that use each entry of a coded column's dictionary."""
    column = batch.column(field)
    assert column.codes is not None
    return count_codes(column.codes, len(column.values))


@dataclass(frozen=True)
class CountNulls(Additive[NullCounts]):
    """Counts a column's rows, and its missing and invalid cells."""

    field: Field

    def fill(self, batch: Batch) -> NullCounts:
        if search := batch.search(self.field):
            missing = search(lambda cells: cells.filter(pl.first().is_null()).select(pl.len()))
            return NullCounts(batch.part(self.field.table).height, missing.item(), 0)
        column = batch.column(self.field)
        invalid = 0 if column.invalid is None else int(np.count_nonzero(column.is_invalid()))
        nulls = column.values.null_count()
        if nulls == len(column.values):
            nulls = len(column)
        elif nulls and column.codes is not None:
            nulls = int(uses(batch, self.field)[column.values.is_null().to_numpy()].sum())
        return NullCounts(len(column), nulls - invalid, invalid)


@dataclass(frozen=True)
class Height(Additive[int]):
    """The number of rows of a stored table, given any of its fields."""

    field: Field
    priority = Priority.EARLY

    def fill(self, batch: Batch) -> int:
        return batch.part(self.field.table).height


async def height(table: Table) -> int:
    """Count the rows of a stored table."""
    return table.height if isinstance(table, MemoryTable) else await Height(table.field(ABSENT))
