"""Where in the day and in the week a column's dates fall, in UTC."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import polars as pl

from synthcheck.columns.column import BLOCK, Array, per_second
from synthcheck.columns.table import Batch, Field
from synthcheck.summaries.base import Additive
from synthcheck.summaries.numeric.extent import numbers

WEEK = 7 * 24 * 60
"""In minutes."""


@dataclass(frozen=True)
class Calendar(Additive[Array]):
    """Counts by weekday from Monday, by hour, and by rounding: to a day, hour, minute or none."""

    field: Field

    def fill(self, batch: Batch) -> Array:
        instants, dtype = numbers(batch, self.field), batch.column(self.field).values.dtype
        counts = np.zeros(7 * 24 * 4, np.int64)
        for start in range(0, len(instants), BLOCK):
            cells = calendar_cells(instants[start : start + BLOCK], dtype)
            counts += np.bincount(cells, minlength=len(counts))
        return counts.reshape(7, 24, 4)


def calendar_cells(instants: Array, dtype: pl.DataType) -> Array:
    """Give each instant's place in a flattened `Calendar`."""
    scale = int(per_second(dtype))
    # NumPy divides by a constant several times faster than it takes a remainder.
    ticks = instants.astype(np.int64, copy=False)
    minutes = ticks // (60 * scale)
    of_week = minutes - minutes // WEEK * WEEK
    return _cells_by_minute().take(2 * of_week + (minutes * (60 * scale) != ticks))


@cache
def _cells_by_minute() -> Array:
    """Give the cell of each minute of a week, and after it that of a moment within the minute."""
    hours, minutes = np.divmod((np.arange(WEEK) + 3 * 24 * 60) % WEEK, 60)  # From a Thursday.
    rounding = np.where(minutes == 0, hours % 24 != 0, 2)
    return np.column_stack([hours * 4 + rounding, hours * 4 + 3]).ravel()
