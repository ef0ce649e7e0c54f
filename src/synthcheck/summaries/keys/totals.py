"""Each parent beside the number of its children, and the sums of their numbers."""

import numpy as np
import polars as pl

from synthcheck.columns.column import Column
from synthcheck.columns.table import Batch, DerivedTable, Fields
from synthcheck.summaries.keys.links import Link
from synthcheck.summaries.keys.uniqueness import is_blank, key_ids
from synthcheck.summaries.numeric.extent import floats


class ChildSums(DerivedTable):
    """A row for each parent: its `own` columns, its number of children, the sum of each of their
    `parts`, and then each such sum without signs, which says how much float noise it can hold.
    """

    def __init__(self, link: Link, own: Fields, parts: Fields) -> None:
        names = [field.name for field in (*own, link.child[0], *parts, *parts)]
        super().__init__(names, (link.parent, link.child), (*own, *parts))
        self._link, self._own, self._parts = link, own, parts

    def column(self, batch: Batch, position: int) -> Column:
        link, part = self._link, position - len(self._own) - 1
        if part < -1:
            return batch.column(self._own[position])
        if part == -1:
            return Column(pl.Series(link.children_of_parents(batch)))
        (parent_ids, child_ids), size = key_ids(batch, link.parent, link.child)
        unsigned, part = divmod(part, len(self._parts))
        values = floats(batch, self._parts[part])
        values = np.where(np.isnan(values) | is_blank(batch, link.child), 0.0, values)
        sums = np.bincount(child_ids, np.abs(values) if unsigned else values, size)
        return Column(pl.Series(sums[parent_ids], dtype=pl.Float64, nan_to_null=True))
