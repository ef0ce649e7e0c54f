"""Which parents or entities hold each value or combination. Exact up to a few of them."""

import math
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
MOST_CELLS = 1 << 20
LOW_HASH = 1 << 59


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
        hashes, blank = _owners(batch, self.key)
        rows = np.flatnonzero(self._needed(list(cells.values()), hashes, blank))
        owners = pl.Series(OWNER, hashes[rows]).scatter(np.flatnonzero(blank[rows]), None)
        frame = pl.DataFrame({name: at[rows].astype(np.int32) for name, at in cells.items()})
        pooled = frame.with_columns(owners).group_by(*cells, OWNER)
        return self._lowest(pooled.agg(pl.len().cast(pl.Int64).alias(ROWS)))

    def _needed(self, places: list[Array], hashes: Array, blank: Array) -> Array:
        """Mark the rows to group. Where low hashes alone fill a cell, its others cannot count."""
        listed: Array = np.logical_and.reduce([at >= 0 for at in places])
        shape = [axis.size for axis in self.axes]
        if math.prod(shape) > MOST_CELLS:
            return listed
        cell = np.ravel_multi_index(tuple(places), shape, mode="clip")
        low = listed & ~blank & (hashes < LOW_HASH)
        distinct = pl.DataFrame({"cell": cell[low], OWNER: hashes[low]}).unique()
        thin = np.bincount(distinct["cell"].to_numpy(), minlength=math.prod(shape)) < self.most
        return np.asarray(listed & (low | blank | thin[cell]))

    def merge(self, first: pl.DataFrame, second: pl.DataFrame) -> pl.DataFrame:
        return self._lowest(pl.concat([first, second]).group_by(first.columns[:-1]).sum())

    def _lowest(self, frame: pl.DataFrame) -> pl.DataFrame:
        rank = pl.col(OWNER).rank("ordinal").over(frame.columns[:-2])
        return frame.filter(rank.fill_null(0) <= self.most)


@per_batch
def _owners(batch: Batch, key: Fields) -> tuple[Array, Array]:
    return row_hashes([batch.column(field) for field in key]), is_blank(batch, key)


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
