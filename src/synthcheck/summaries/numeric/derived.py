"""Tables derived from groups of rows: statistics of sequences, their steps, and ranks."""

import numpy as np
import polars as pl

from synthcheck.columns.coding import is_sorted, run_bounds
from synthcheck.columns.column import Array, Column
from synthcheck.columns.containers import from_polars
from synthcheck.columns.table import Batch, DerivedTable, Field, Fields, MemoryTable
from synthcheck.summaries.base import gather
from synthcheck.summaries.counts.values import Counts, ValueCounts
from synthcheck.summaries.keys.uniqueness import is_blank, key_ids
from synthcheck.summaries.numeric.extent import floats, numbers
from synthcheck.summaries.numeric.order import spaced_values


def _sequences(batch: Batch, key: Fields, field: Field) -> pl.DataFrame:
    (ids,), _ = key_ids(batch, key)
    value = pl.Series(floats(batch, field), nan_to_null=True)
    keys = pl.Series(ids).set_sorted() if is_sorted(ids) else pl.Series(ids)
    frame, blank = pl.DataFrame({"key": keys, "value": value}), is_blank(batch, key)
    return frame.filter(pl.Series(~blank)) if blank.any() else frame


class PerSequence(DerivedTable):
    """One statistic, named as in Polars, of each sequence's values."""

    def __init__(self, key: Fields, field: Field, statistic: str) -> None:
        super().__init__([field.name], (key,), (field,))
        self._statistic = statistic

    def column(self, batch: Batch, position: int) -> Column:
        sequences = _sequences(batch, self.keys[0], self.inputs[0]).group_by("key")
        return from_polars(sequences.agg(getattr(pl.col("value"), self._statistic)())["value"])


class Steps(DerivedTable):
    """The change from each value of a sequence to the one `lag` rows on. It needs ordered rows."""

    def __init__(self, key: Fields, field: Field, lag: int, log: bool) -> None:
        super().__init__([field.name], (key,), (field,))
        self._lag, self._log = lag, log

    def column(self, batch: Batch, position: int) -> Column:
        frame = _sequences(batch, self.keys[0], self.inputs[0])
        ids, values = frame["key"].to_numpy(), frame["value"].to_numpy()
        if not is_sorted(ids):
            order = ids.argsort(kind="stable")
            ids, values = ids[order], values[order]
        with np.errstate(invalid="ignore", divide="ignore"):
            values = np.log(np.where(values > 0, values, np.nan)) if self._log else values
            steps = values[self._lag :] - values[: -self._lag]
        return Column(pl.Series(steps[ids[self._lag :] == ids[: -self._lag]], nan_to_null=True))


class _Complete(DerivedTable):
    """The rows in which two columns both have a value."""

    def __init__(self, first: Field, second: Field) -> None:
        super().__init__([first.name, second.name], (), (first, second))

    def column(self, batch: Batch, position: int) -> Column:
        values, other = (batch.column(self.inputs[p]).flat() for p in (position, 1 - position))
        complete = not values.has_nulls() and not other.has_nulls()
        return Column(
            values if complete else values.filter(values.is_not_null() & other.is_not_null())
        )


class _WithBins(DerivedTable):
    """Two columns, followed by the bin number of each, by which rows can be partitioned."""

    def __init__(self, fields: Fields, edges: list[Array]) -> None:
        super().__init__([field.name for field in fields] * 2, (), fields)
        self._edges = edges

    def column(self, batch: Batch, position: int) -> Column:
        if position < 2:
            return batch.column(self.inputs[position])
        values = numbers(batch, self.inputs[position - 2])
        if not len(self._edges[position - 2]):
            return Column(pl.Series([0]), np.zeros(len(values), np.uint8))
        return Column(pl.Series(self._edges[position - 2].searchsorted(values)))


class _Ranked(DerivedTable):
    """A `_WithBins` table in which one of the two columns is replaced by its ranks."""

    def __init__(self, fields: Fields, ranked: int, sizes: ValueCounts) -> None:
        super().__init__([field.name for field in fields], ((fields[ranked + 2],),), fields)
        self._ranked = ranked
        self._sizes = np.bincount(sizes.values.to_numpy(), sizes.counts)

    def column(self, batch: Batch, position: int) -> Column:
        column = batch.column(self.inputs[position])
        if position != self._ranked:
            return column
        ranks = _mean_ranks(numbers(batch, self.inputs[position]))
        if len(self._sizes) > 1:
            bins = numbers(batch, self.keys[0][0])
            ranks += (self._sizes - np.bincount(bins, minlength=len(self._sizes))).cumsum()[bins]
        return Column(pl.Series(ranks))


def _mean_ranks(values: Array) -> Array:
    order, ranks = values.argsort(), np.empty(len(values))
    bounds = run_bounds(values[order]).nonzero()[0]
    ranks[order] = np.repeat((bounds[:-1] + bounds[1:]) / 2, np.diff(bounds))
    return ranks


async def ranked(first: Field, second: Field) -> tuple[Field, Field]:
    """Give the ranks of two columns, over the rows that have both. Ties share their mean rank.

    A row is ranked among those of its batch, which holds whole intervals of values, and then
    moved up by the rows of lower intervals that are in other batches.
    """
    complete = _Complete(first, second).fields()
    edges = [np.zeros(0), np.zeros(0)]
    if not isinstance(first.table, MemoryTable):
        edges = [np.unique(points)[::8] for points in await gather(map(spaced_values, complete))]
    fields = _WithBins(complete, edges).fields()
    for position, sizes in enumerate(await gather(map(Counts, fields[2:]))):
        fields = _Ranked(fields, position, sizes).fields()
    return fields[0], fields[1]
