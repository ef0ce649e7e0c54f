"""Ways in which a number can fail to follow from others in its row."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from synthcheck.columns.column import Array, Column
from synthcheck.columns.table import Batch, Field, Fields
from synthcheck.summaries.constraints.logic import Wrapper
from synthcheck.summaries.numeric.extent import floats
from synthcheck.summaries.rows.predicates import RowTest

NOISE = 1e-6
"""The relative error that is allowed, enough for numbers that were once stored as float32."""


class _HeldBatch(Batch):
    """A batch in which one column has the same value wherever it has any."""

    def __init__(self, batch: Batch, field: Field, value: float) -> None:
        super().__init__()
        self._batch, self._field, self._value = batch, field, value

    def column(self, field: Field) -> Column:
        column = self._batch.column(field)
        if field is not self._field:
            return column
        stored = column.values.to_physical().dtype
        values = pl.Series([None, self._value]).cast(stored, strict=False).cast(column.values.dtype)
        return Column(values, column.spread(column.values.is_not_null().to_numpy().view(np.uint8)))


@dataclass(frozen=True)
class Holding(Wrapper):
    """The row would fail a test if one of its columns were held at a value."""

    field: Field
    value: float

    def fails(self, batch: Batch) -> Array:
        return self.test.fails(_HeldBatch(batch, self.field, self.value))


def misses_curve(
    values: list[Array], marks: list[Array], slack: int, noise: float = NOISE
) -> Array:
    """Mark the points that are over `slack` marks off a rising curve. NaN misses nothing."""
    (x, y), (across, up) = values, marks
    up = np.r_[-np.inf, up, np.inf]
    with np.errstate(invalid="ignore", over="ignore"):
        blur_x, blur_y = noise * np.abs(x), noise * np.abs(y)
        low = up.take(across.searchsorted(x - blur_x, "left") - slack, mode="clip")
        high = up.take(across.searchsorted(x + blur_x, "right") + 1 + slack, mode="clip")
        return np.asarray(((y + blur_y < low) | (y - blur_y > high)) & np.isfinite(x))


@dataclass(frozen=True)
class IsOffCurve(RowTest):
    """Two numbers stand at ranks that are over `slack` of their real, sorted `marks` apart.

    With a `sign` of -1, the second one's ranks count from the top.
    """

    fields: Fields
    marks: tuple[tuple[float, ...], ...]
    sign: int
    slack: int

    @property
    def shown(self) -> Fields:
        return self.fields

    def fails(self, batch: Batch) -> Array:
        x, y = (floats(batch, field) for field in self.fields)
        across, up = map(np.array, self.marks)
        return misses_curve([x, self.sign * y], [across, self.sign * up[:: self.sign]], self.slack)
