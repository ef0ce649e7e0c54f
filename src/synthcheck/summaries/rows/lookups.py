"""Functional dependencies: whether one column determines another, and the violating rows."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from synthcheck.columns.coding import positions
from synthcheck.columns.column import BLOCK, Array, Column
from synthcheck.columns.table import Batch, Field, Fields, per_batch
from synthcheck.summaries.base import ShortCircuit
from synthcheck.summaries.counts.values import coded
from synthcheck.summaries.rows.predicates import RowTest

NOTHING = -1
"""The group of a row without a value, which says nothing about a lookup."""


@dataclass(frozen=True, eq=False)
class ByValue:
    """A group for each of some values, and a last one for all others."""

    field: Field
    values: pl.Series

    @property
    def size(self) -> int:
        """The number of groups."""
        return len(self.values) + 1

    def of(self, column: Column) -> Array:
        """Give each row's group."""
        places = positions(column.values, self.values)
        places[places < 0] = len(self.values)
        places[column.values.is_null().to_numpy()] = NOTHING
        return column.spread(places.astype(np.min_scalar_type(-self.size)))


@dataclass(frozen=True)
class ByMissing:
    """Group 1 for the rows in which a column is missing, and group 0 for the others."""

    field: Field
    size = 2

    def of(self, column: Column) -> Array:
        """Give each row's group."""
        return column.is_missing().view(np.int8)


Grouping = ByValue | ByMissing


@per_batch
def _groups(batch: Batch, grouping: Grouping) -> Array:
    field = grouping.field
    by_value = isinstance(grouping, ByValue)
    return grouping.of(Column(*coded(batch, field)) if by_value else batch.column(field))


@dataclass(frozen=True, eq=False)
class Answers:
    """For each source group: the target group that it maps to, or NOTHING, and its row count."""

    groups: Array
    rows: Array


@dataclass(frozen=True)
class Lookup(ShortCircuit[Answers]):
    """The target's group for each group of the source, or None if some group has two."""

    source: Grouping
    target: Grouping

    def fill(self, batch: Batch) -> Answers | None:
        sources, targets = _groups(batch, self.source), _groups(batch, self.target)
        state = self._block(sources[:BLOCK], targets[:BLOCK])
        for start in range(BLOCK, len(sources), BLOCK):
            if state is None:
                break
            part = slice(start, start + BLOCK)
            state = self.merge(state, self._block(sources[part], targets[part]))
        return state

    def _block(self, sources: Array, targets: Array) -> Answers | None:
        complete = (sources != NOTHING) & (targets != NOTHING)
        if not complete.all():
            sources, targets = sources[complete], targets[complete]
        sources = sources.astype(np.intp)
        groups = np.full(self.source.size, NOTHING, targets.dtype)
        groups[sources] = targets
        if (groups.take(sources) != targets).any():
            return None
        return Answers(groups, np.bincount(sources, minlength=len(groups)))

    def combine(self, first: Answers, second: Answers) -> Answers | None:
        if ((first.groups != second.groups) & (first.rows > 0) & (second.rows > 0)).any():
            return None
        return Answers(np.maximum(first.groups, second.groups), first.rows + second.rows)


@dataclass(frozen=True, eq=False)
class Contradicts(RowTest):
    """The row's target is not the group that its source maps to."""

    source: Grouping
    target: Grouping
    answers: Answers

    @property
    def shown(self) -> Fields:
        return self.source.field, self.target.field

    def fails(self, batch: Batch) -> Array:
        sources, targets = _groups(batch, self.source), _groups(batch, self.target)
        expected = self.answers.groups.take(sources)
        known = (sources != NOTHING) & (targets != NOTHING) & (expected != NOTHING)
        return np.asarray(known & (expected != targets))
