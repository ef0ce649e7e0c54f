"""Where in the day and in the week a column's dates fall, in UTC."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from synthcheck.columns.column import Array, per_second
from synthcheck.columns.table import Batch, Field
from synthcheck.summaries.base import Additive
from synthcheck.summaries.numeric.extent import numbers


@dataclass(frozen=True)
class Calendar(Additive[Array]):
    """Counts by weekday from Monday, by hour, and by rounding: to a day, hour, minute or none."""

    field: Field

    def fill(self, batch: Batch) -> Array:
        cells = calendar_cells(numbers(batch, self.field), batch.column(self.field).values.dtype)
        return np.bincount(cells, minlength=7 * 24 * 4).reshape(7, 24, 4)


def calendar_cells(instants: Array, dtype: pl.DataType) -> Array:
    """Give each instant's place in a flattened `Calendar`."""
    scale = int(per_second(dtype))
    hours, rest = np.divmod(instants.astype(np.int64, copy=False), 3600 * scale)
    hours = (hours + 3 * 24) % (7 * 24)  # 1970 began on a Thursday.
    rounding = np.where(rest == 0, hours % 24 != 0, 2 + (rest % (60 * scale) != 0))
    return np.asarray(hours * 4 + rounding)
