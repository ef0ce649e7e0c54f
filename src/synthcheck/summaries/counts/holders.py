"""Which parents or entities hold each value or combination. Exact up to a few of them."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from synthcheck.columns.coding import positions
from synthcheck.columns.column import Array, Column
from synthcheck.columns.table import Batch, Fields, per_batch
from synthcheck.summaries.base import Summary
from synthcheck.summaries.counts.values import coded
from synthcheck.summaries.keys.uniqueness import is_blank
from synthcheck.summaries.pairs.axes import Axis, Bins, groups
from synthcheck.summaries.rows.equality import row_hashes

OWNER, ROWS = "owner", "rows"


@dataclass(frozen=True)
class Holders(Summary[pl.DataFrame]):
    """For each cell of some axes, the `most` lowest hashes of the keys of its rows.

    So any set of cells has `most` owners here exactly if it has that many or more in the table.
    The frame has a column of groups for each axis, `owner` and `rows`. Rows whose key is blank are
    counted under a null owner. `Levels` may list only some values; other rows are left out.
    """

    axes: tuple[Axis, ...]
    key: Fields
    most: int

    def fill(self, batch: Batch) -> pl.DataFrame:
        cells = {str(way): _groups(batch, axis) for way, axis in enumerate(self.axes)}
        frame = pl.DataFrame(cells).cast(pl.Int32).with_columns(_owners(batch, self.key))
        listed = frame.filter(pl.col(name) >= 0 for name in cells)
        return self._lowest(listed.group_by(*cells, OWNER).agg(pl.len().cast(pl.Int64).alias(ROWS)))

    def merge(self, first: pl.DataFrame, second: pl.DataFrame) -> pl.DataFrame:
        return self._lowest(pl.concat([first, second]).group_by(first.columns[:-1]).sum())

    def _lowest(self, frame: pl.DataFrame) -> pl.DataFrame:
        rank = pl.col(OWNER).rank("ordinal").over(frame.columns[:-2])
        return frame.filter(rank.fill_null(0) <= self.most)


@per_batch
def _owners(batch: Batch, key: Fields) -> pl.Series:
    hashes = pl.Series(OWNER, row_hashes([batch.column(field) for field in key]))
    return hashes.scatter(np.flatnonzero(is_blank(batch, key)), None)


def _groups(batch: Batch, axis: Axis) -> Array:
    if isinstance(axis, Bins):
        return groups(batch, axis)
    column = batch.column(axis.field)
    if axis.values.dtype == pl.String and column.values.dtype != pl.String:
        if column.invalid is None:
            return np.full(len(column), -1)
        column = Column(column.invalid, column.codes)  # Text among numbers or dates.
    else:
        column = Column(*coded(batch, axis.field))
    wanted = axis.values.cast(column.values.dtype, strict=False)
    return column.spread(positions(column.values, wanted))
