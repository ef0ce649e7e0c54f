"""Sums over the rows of each key, such as a parent's children."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import polars as pl

from synthcheck.columns.column import Array, Column
from synthcheck.columns.table import Batch, DerivedTable, Field, Fields, per_batch
from synthcheck.summaries.keys.links import Link
from synthcheck.summaries.keys.uniqueness import is_blank, key_ids
from synthcheck.summaries.numeric.extent import floats

Term = Callable[[Batch], Array]
"""Gives a number for each row of a batch."""


class Subtotals(DerivedTable):
    """A row for each key in each batch: its `key`, its number of `rows`, and the `sums` of terms.

    Only these are shuffled, so a key with most of a table's rows fills no bucket. Rows with a blank
    key are left out. The terms may read the fields in `inputs`.
    """

    def __init__(self, key: Fields, inputs: Fields, terms: Sequence[Term]) -> None:
        names = [*(field.name for field in key), "rows", *["sum"] * len(terms)]
        super().__init__(names, (), (*key, *inputs))
        self._key, self._terms = key, terms

    @property
    def key(self) -> Fields:
        """The columns of the key."""
        return self.fields()[: len(self._key)]

    @property
    def rows(self) -> Field:
        """The number of rows."""
        return self.field(len(self._key))

    @property
    def sums(self) -> Fields:
        """The sum of each term."""
        return self.fields()[len(self._key) + 1 :]

    def column(self, batch: Batch, position: int) -> Column:
        examples, term = _examples(batch, self._key), position - len(self._key) - 1
        if term < -1:
            return batch.column(self._key[position]).take(examples)
        (ids,), size = key_ids(batch, self._key)
        values = np.ones(len(ids), np.int64) if term == -1 else self._terms[term](batch)
        return Column(pl.Series(sums_by_id(ids, values, size)[ids[examples]]))


@per_batch
def _examples(batch: Batch, key: Fields) -> Array:
    """Give the position of one row of each key that is not blank."""
    (ids,), size = key_ids(batch, key)
    examples = np.full(size, -1)
    examples[ids] = np.where(is_blank(batch, key), -1, np.arange(len(ids)))
    return examples[examples >= 0]


def sums_by_id(ids: Array, values: Array, size: int) -> Array:
    """Add up the values with each id, in their own dtype."""
    sums = np.zeros(size, values.dtype)
    with np.errstate(invalid="ignore", over="ignore"):
        np.add.at(sums, ids, values)
    return sums


def total_by_id(batch: Batch, subtotal: Field, ids: Array, size: int) -> Array:
    """Add up a column of `Subtotals`."""
    return sums_by_id(ids, batch.column(subtotal).values.to_numpy(), size)


class ChildSums(DerivedTable):
    """A row for each parent: its `own` columns, its number of children, the sum of each of their
    `parts`, and then each such sum without signs, which says how much float noise it can hold.
    """

    def __init__(self, link: Link, own: Fields, parts: Fields) -> None:
        terms = [partial(_amounts, part, signed) for signed in (True, False) for part in parts]
        children = Subtotals(link.child, parts, terms)
        inputs = (*own, children.rows, *children.sums)
        super().__init__([field.name for field in inputs], (link.parent, children.key), inputs)
        self._own = own

    def column(self, batch: Batch, position: int) -> Column:
        if position < len(self._own):
            return batch.column(self._own[position])
        (parent_ids, child_ids), size = key_ids(batch, *self.keys)
        sums = total_by_id(batch, self.inputs[position], child_ids, size)
        return Column(pl.Series(sums[parent_ids], nan_to_null=True))


def _amounts(field: Field, signed: bool, batch: Batch) -> Array:
    values = floats(batch, field)
    return np.where(np.isnan(values), 0.0, values if signed else np.abs(values))
