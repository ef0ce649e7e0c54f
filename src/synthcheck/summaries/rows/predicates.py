"""The ways in which a cell, a key or a reference can be wrong."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import polars as pl

from synthcheck.columns.coding import positions
from synthcheck.columns.column import Array
from synthcheck.columns.table import Batch, Field, Fields
from synthcheck.summaries.counts.values import coded
from synthcheck.summaries.keys.links import ByLink
from synthcheck.summaries.keys.uniqueness import ByKey, is_blank, is_repeat
from synthcheck.summaries.numeric.extent import Range, beyond


class RowTest:
    """A way in which a row can be wrong. Subclasses are frozen dataclasses that hold fields."""

    @property
    def shown(self) -> Fields:
        """The columns that hold the violating value. Their table is the one tested."""
        raise NotImplementedError

    @property
    def keys(self) -> tuple[Fields, ...]:
        """The keys to partition by, as in `Summary.keys`."""
        return ()

    splits: ClassVar[bool] = False
    weighted: ClassVar[bool] = False
    """Whether `fails` is right for rows with weights, as in `Summary.weighted`."""

    def fails(self, batch: Batch) -> Array:
        """Mark the rows that are wrong."""
        raise NotImplementedError


@dataclass(frozen=True, eq=False)
class CellTest(RowTest):
    """A test of single cells."""

    field: Field

    @property
    def shown(self) -> Fields:
        return (self.field,)


@dataclass(frozen=True, eq=False)
class IsAmong(CellTest):
    """The cell is one of these values."""

    values: pl.Series

    def fails(self, batch: Batch) -> Array:
        dictionary, codes = coded(batch, self.field)
        return np.asarray((positions(dictionary, self.values) >= 0).take(codes))


@dataclass(frozen=True, eq=False)
class IsMissing(CellTest):
    """The cell has no value."""

    def fails(self, batch: Batch) -> Array:
        return batch.column(self.field).is_missing()


@dataclass(frozen=True, eq=False)
class IsInvalid(CellTest):
    """The cell is not of its column's type."""

    def fails(self, batch: Batch) -> Array:
        return batch.column(self.field).is_invalid()


@dataclass(frozen=True, eq=False)
class Differs(CellTest):
    """The cell differs from that of another field of the table."""

    other: Field

    def fails(self, batch: Batch) -> Array:
        ours, theirs = (batch.column(field).flat() for field in (self.field, self.other))
        return ours.ne_missing(theirs).to_numpy()


@dataclass(frozen=True, eq=False)
class IsOutside(CellTest):
    """The cell is beyond the bounds, invalid, or missing where it may not be."""

    bounds: Range
    nullable: bool

    def fails(self, batch: Batch) -> Array:
        column = batch.column(self.field)
        below, above = beyond(batch, self.field, self.bounds)
        return np.asarray(
            below | above | column.is_invalid() | (column.is_missing() & (not self.nullable))
        )


class IsBadKey(ByKey, RowTest):
    """The key is blank, or repeats an earlier one."""

    weighted = True

    @property
    def shown(self) -> Fields:
        return self.key

    def fails(self, batch: Batch) -> Array:
        return np.asarray(is_blank(batch, self.key) | is_repeat(batch, self.key))


@dataclass(frozen=True)
class IsOrphan(ByLink, RowTest):
    """The foreign key names no parent, or is blank where it may not be."""

    nullable: bool
    splits = True

    @property
    def shown(self) -> Fields:
        return self.link.child

    def fails(self, batch: Batch) -> Array:
        excused = is_blank(batch, self.link.child) & self.nullable
        return np.asarray((self.link.parents_of_children(batch) == 0) & ~excused)


@dataclass(frozen=True)
class HasChildrenOutside(ByLink, RowTest):
    """The parent's number of children is beyond the bounds."""

    bounds: Range
    about_parents = weighted = True

    @property
    def shown(self) -> Fields:
        return self.link.parent

    def fails(self, batch: Batch) -> Array:
        children = self.link.children_of_parents(batch)
        return np.asarray((children < self.bounds.low) | (children > self.bounds.high))
