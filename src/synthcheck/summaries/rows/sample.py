"""A few rows of many columns, on which most would-be rules are seen to be false."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from synthcheck.columns.column import Array, Column
from synthcheck.columns.table import Batch, Field
from synthcheck.summaries.base import Summary
from synthcheck.summaries.rows.lookups import Grouping

SAMPLE_ROWS = 2048


@dataclass(frozen=True)
class Roughly:
    """Numbers or dates, rounded so that one is above another only if it is so at any precision."""

    field: Field

    def of(self, column: Column) -> Array:
        """Give a float for each row, NaN where it has no value."""
        values = column.flat()
        if column.kind == "datetime":
            return values.dt.epoch("us").cast(pl.Float64).to_numpy()
        return values.cast(pl.Float32).to_numpy()


@dataclass(frozen=True)
class RowSample(Summary[Array]):
    """Some rows of a table, with a line for each view. They can refute a rule, and prove none."""

    views: tuple[Grouping | Roughly, ...]

    def fill(self, batch: Batch) -> Array:
        columns = [batch.column(view.field) for view in self.views]
        height = len(columns[0])
        rows = np.linspace(0, height - 1, min(SAMPLE_ROWS, height)).astype(np.int64)
        return np.array(
            [view.of(column.take(rows)) for view, column in zip(self.views, columns, strict=True)]
        )

    def merge(self, first: Array, second: Array) -> Array:
        return np.hstack([first, second])[:, :SAMPLE_ROWS]

    def is_final(self, state: Array) -> bool:
        return bool(state.shape[1] >= SAMPLE_ROWS)
