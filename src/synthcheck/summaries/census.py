"""What a column holds: its type, and how many of its cells are missing or stray."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from synthcheck.sources.coding import count_codes
from synthcheck.sources.column import Array, Column, Kind
from synthcheck.sources.table import ABSENT, Batch, Field, MemoryTable, Table, per_batch
from synthcheck.summaries.base import Summary, Turn


@dataclass(frozen=True)
class Storage(Summary[Column]):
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
    return (await Storage(field)).kind


async def rough_kind_of(field: Field) -> Kind:
    """Give a stored column's type where it does no harm to take mixed for text."""
    return field.table.evident_kind(field.position) or await kind_of(field)


@dataclass(frozen=True)
class Cells:
    """How many cells there are, and how many hold no value of the column's type."""

    rows: int
    missing: int
    strays: int

    @property
    def values(self) -> int:
        """How many cells hold a value of the column's type."""
        return self.rows - self.missing - self.strays


@per_batch
def uses(batch: Batch, field: Field) -> Array:
    """Count the rows that use each entry of a coded column's dictionary."""
    column = batch.column(field)
    assert column.codes is not None
    return count_codes(column.codes, len(column.values))


@dataclass(frozen=True)
class Census(Summary[Cells]):
    """Counts a column's rows, and its missing and stray cells."""

    field: Field

    def fill(self, batch: Batch) -> Cells:
        if search := batch.search(self.field):
            gaps = search(lambda cells: cells.filter(pl.first().is_null()).select(pl.len()))
            return Cells(batch.part(self.field.table).height, gaps.item(), 0)
        column = batch.column(self.field)
        strays = 0 if column.strays is None else int(np.count_nonzero(column.is_stray()))
        nulls = column.values.null_count()
        if nulls == len(column.values):
            nulls = len(column)
        elif nulls and column.codes is not None:
            nulls = int(uses(batch, self.field)[column.values.is_null().to_numpy()].sum())
        return Cells(len(column), nulls - strays, strays)

    def merge(self, first: Cells, second: Cells) -> Cells:
        return Cells(
            first.rows + second.rows, first.missing + second.missing, first.strays + second.strays
        )


@dataclass(frozen=True)
class Height(Summary[int]):
    """The number of rows of a stored table, given any of its fields."""

    field: Field
    turn = Turn.EARLY

    def fill(self, batch: Batch) -> int:
        return batch.part(self.field.table).height

    def merge(self, first: int, second: int) -> int:
        return first + second


async def height(table: Table) -> int:
    """Count the rows of a stored table."""
    return table.height if isinstance(table, MemoryTable) else await Height(table.field(ABSENT))
