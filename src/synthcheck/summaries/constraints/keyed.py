"""Ways in which a row can disagree with the rows that share its key, in any table."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from synthcheck.columns.column import Array
from synthcheck.columns.table import Batch, Field, Fields
from synthcheck.summaries.base import gather
from synthcheck.summaries.keys.uniqueness import ByKey, is_blank, key_ids
from synthcheck.summaries.rows.extracts import RowSet
from synthcheck.summaries.rows.predicates import RowTest
from synthcheck.summaries.rows.rules import AnyOf, flat
from synthcheck.summaries.rows.violations import ViolatingRows


def _occurs(ids: Array, size: int) -> Array:
    """Mark, of all ids, those that occur."""
    found = np.zeros(size, bool)
    found[ids] = True
    return found


def _varies(groups: Array, values: Array, size: int) -> Array:
    """Mark the groups that have more than one value."""
    some = np.zeros(size, values.dtype)
    some[groups] = values
    return _occurs(groups[some[groups] != values], size)


@dataclass(frozen=True)
class Target:
    """Keys to look in: those of the rows that `admits` marks, for the rows that `applies` marks."""

    key: Fields
    admits: RowTest | None = None
    applies: RowTest | None = None


@dataclass(frozen=True)
class IsMatched(RowTest):
    """The key is among those of a target. A blank key matches nothing."""

    key: Fields
    targets: tuple[Target, ...]
    splits = True

    @property
    def shown(self) -> Fields:
        return self.key

    @property
    def keys(self) -> tuple[Fields, ...]:
        return *(target.key for target in self.targets), self.key

    def fails(self, batch: Batch) -> Array:
        (*theirs, own), size = key_ids(batch, *self.keys)
        found = np.zeros(len(own), bool)
        for target, ids in zip(self.targets, theirs, strict=True):
            known = _occurs(ids if target.admits is None else ids[target.admits.fails(batch)], size)
            found |= known[own] & (target.applies is None or target.applies.fails(batch))
        return np.asarray(found & ~is_blank(batch, self.key))


@dataclass(frozen=True)
class IsUnmatched(IsMatched):
    """The key is among those of no target, or is blank where it may not be.

    A row that `also` marks fails in any case.
    """

    nullable: bool = True
    also: RowTest | None = None

    @property
    def shown(self) -> Fields:
        return self.key + (() if self.also is None else self.also.shown)

    def fails(self, batch: Batch) -> Array:
        marks = ~super().fails(batch) & ~(is_blank(batch, self.key) & self.nullable)
        return np.asarray(marks if self.also is None else marks | self.also.fails(batch))


@dataclass(frozen=True)
class Disagrees(ByKey, RowTest):
    """The rows with this key differ in some of the `fields`. Missing is a value, and a key."""

    fields: Fields

    @property
    def shown(self) -> Fields:
        return self.key + self.fields

    def fails(self, batch: Batch) -> Array:
        ((groups,), size), ((values,), _) = key_ids(batch, self.key), key_ids(batch, self.shown)
        return np.asarray(_varies(groups, values, size)[groups])


@dataclass(frozen=True)
class IsNotCarriedOver(RowTest):
    """The value is not the one that its key has in the first table that gives it one.

    `rows` has the key and then the value of each table, and the last is tested. Where it is itself
    the first, all rows of a key with several values fail. A missing key or value breaks nothing.
    """

    rows: tuple[Fields, ...]

    @property
    def shown(self) -> Fields:
        return self.rows[-1]

    @property
    def keys(self) -> tuple[Fields, ...]:
        return tuple(fields[:-1] for fields in self.rows)

    def fails(self, batch: Batch) -> Array:
        (keys, size), (pairs, combinations) = key_ids(batch, *self.keys), key_ids(batch, *self.rows)
        *giving, tested = (self._gives(batch, fields) for fields in self.rows)
        settled, allowed = np.zeros(size, bool), np.zeros(combinations, bool)
        for key, pair, gives in zip(keys, pairs, giving, strict=False):
            first = gives & ~settled[key]
            settled[key[first]], allowed[pair[first]] = True, True
        key, pair = keys[-1], pairs[-1]
        conflicting = _varies(key[tested], pair[tested], size)
        return np.asarray(tested & np.where(settled[key], ~allowed[pair], conflicting[key]))

    @staticmethod
    def _gives(batch: Batch, fields: Fields) -> Array:
        present = flat(batch, fields[-1]).is_not_null().to_numpy()
        return np.asarray(present & ~is_blank(batch, fields[:-1]))


@dataclass(frozen=True)
class Never(RowTest):
    """No row fails."""

    field: Field

    @property
    def shown(self) -> Fields:
        return (self.field,)

    def fails(self, batch: Batch) -> Array:
        return np.zeros(len(batch.column(self.field)), bool)


@dataclass(frozen=True, eq=False)
class IsAt(RowTest):
    """The row is at one of these positions."""

    fields: Fields
    rows: RowSet

    @property
    def shown(self) -> Fields:
        return self.fields

    def fails(self, batch: Batch) -> Array:
        positions = batch.part(self.fields[0].table).row_numbers()
        assert positions is not None
        return self.rows.holds(positions.astype(np.int64))


async def any_of(tests: Sequence[RowTest]) -> RowTest | None:
    """Combine tests of one table that may each need its rows partitioned by another key.

    Those can only meet by the rows' positions, so where rows have none the answer is None.
    """
    together = AnyOf(tuple(tests))
    if len({test.keys for test in tests} - {()}) < 2:
        return together if tests[1:] else tests[0]
    found = [rows for rows in await gather(map(ViolatingRows, tests)) if rows is not None]
    if len(found) < len(tests):
        return None
    return IsAt(together.shown, RowSet.of(np.concatenate(found).astype(np.int64)))
