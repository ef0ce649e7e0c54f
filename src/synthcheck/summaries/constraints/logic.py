"""Row tests that are made of other tests, or that match values which a user wrote."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from synthcheck.columns import tagged
from synthcheck.columns.column import Array
from synthcheck.columns.table import Batch, Fields
from synthcheck.summaries.counts.values import coded
from synthcheck.summaries.rows.combinations import CombinedColumns, IsNovel
from synthcheck.summaries.rows.predicates import CellTest, RowTest
from synthcheck.summaries.rows.rules import AnyOf, flat


@dataclass(frozen=True)
class Wrapper(RowTest):
    """A base for tests that read the rows of another in the same batches."""

    test: RowTest

    @property
    def shown(self) -> Fields:
        return self.test.shown

    @property
    def keys(self) -> tuple[Fields, ...]:
        return self.test.keys

    @property
    def splits(self) -> bool:  # type: ignore[override]
        return self.test.splits


class OrInvalid(Wrapper):
    """The row fails a test, or holds a cell of the wrong type where the test reads."""

    def fails(self, batch: Batch) -> Array:
        marks = self.test.fails(batch)
        for field in self.shown:
            marks = marks | batch.column(field).is_invalid()
        return marks


class Not(Wrapper):
    """The row passes a test."""

    def fails(self, batch: Batch) -> Array:
        return ~self.test.fails(batch)


class AllOf(AnyOf):
    """The row fails every one of several tests."""

    def fails(self, batch: Batch) -> Array:
        return np.asarray(np.logical_and.reduce([test.fails(batch) for test in self.tests]))


@dataclass(frozen=True, eq=False)
class IsListed(CellTest):
    """The cell is one of some values, which are in the tagged form. None is a missing cell."""

    values: tuple[str | None, ...]

    def fails(self, batch: Batch) -> Array:
        dictionary, codes = coded(batch, self.field)
        listed = pl.Series(self.values, dtype=pl.String).implode()
        return np.asarray(tagged.tag(dictionary).is_in(listed, nulls_equal=True).to_numpy()[codes])


@dataclass(frozen=True, eq=False)
class IsRemapped(RowTest):
    """The `source` value is known, but not beside the other half of the `pair`.

    A row that lacks a value breaks nothing, unless the pair counts that column by being missing.
    """

    source: IsNovel
    pair: IsNovel

    @property
    def shown(self) -> Fields:
        return self.pair.shown

    @property
    def keys(self) -> tuple[Fields, ...]:
        known = self.pair.known
        return (known.shown[:1], self.shown[:1]) if isinstance(known, CombinedColumns) else ()

    def fails(self, batch: Batch) -> Array:
        marks = self.pair.fails(batch) & ~self.source.fails(batch)
        for field in self.pair.pattern.by_value:
            marks &= flat(batch, field).is_not_null().to_numpy()
        return np.asarray(marks)
