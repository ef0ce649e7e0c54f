"""A column's mean and range in each group of rows."""

from dataclasses import dataclass

import numpy as np

from synthcheck.columns.column import Array
from synthcheck.columns.table import Batch, Field
from synthcheck.errors import InputError
from synthcheck.summaries.base import Summary
from synthcheck.summaries.numeric.extent import floats
from synthcheck.summaries.pairs.axes import Axis, groups


@dataclass(frozen=True)
class Profile(Summary[Array]):
    """A 4 x `size` array: the count, sum, minimum and maximum of each group's finite values.

    The groups are those of an axis, or else runs of `by` consecutive rows.
    """

    field: Field
    by: Axis | int
    size: int

    def fill(self, batch: Batch) -> Array:
        if not isinstance(self.by, int):
            group = groups(batch, self.by)
        elif (numbers := batch.part(self.field.table).row_numbers()) is not None:
            group = numbers // self.by
        else:
            raise InputError(f"The rows of {self.field.table.label} have no order. Name an index.")
        values = floats(batch, self.field)
        if not (finite := np.isfinite(values)).all():
            group, values = group[finite], values[finite]
        group = group.astype(np.intp)
        low, high = np.full(self.size, np.inf), np.full(self.size, -np.inf)
        np.minimum.at(low, group, values)
        np.maximum.at(high, group, values)
        counts, sums = (np.bincount(group, weights, self.size) for weights in (None, values))
        return np.array([counts, sums, low, high])

    def merge(self, first: Array, second: Array) -> Array:
        ends = np.minimum(first[2], second[2]), np.maximum(first[3], second[3])
        return np.array([*(first[:2] + second[:2]), *ends])
