"""Facts about the entities, such as people, that rows belong to. They are known by hash."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from synthcheck.columns.column import Array, Column
from synthcheck.columns.table import Batch, DerivedTable, Fields, per_batch
from synthcheck.summaries.base import Additive, Summary, Totals, shared
from synthcheck.summaries.keys.uniqueness import is_blank
from synthcheck.summaries.rows.equality import row_hashes, value_hashes
from synthcheck.summaries.rows.predicates import RowTest
from synthcheck.summaries.rows.violations import failing

MOST_VIOLATORS = 4096
HOLDERS_KEPT = 3


@per_batch
def _hashes(batch: Batch, key: Fields) -> Array:
    return value_hashes([batch.column(field) for field in key])


class SomeEntities(DerivedTable):
    """All rows of about a `share` of the entities. The last column tells the entities apart."""

    def __init__(self, key: Fields, fields: Fields, share: float) -> None:
        super().__init__([*(field.name for field in fields), "entity"], (), (*fields, *key))
        self._key, self._share = key, share

    def column(self, batch: Batch, position: int) -> Column:
        rows = _rows_of_some(batch, self._key, self._share)
        if position == len(self.names) - 1:
            return Column(pl.Series(_hashes(batch, self._key)[rows]))
        return batch.column(self.inputs[position]).take(rows)


@per_batch
def _rows_of_some(batch: Batch, key: Fields, share: float) -> Array:
    highest = np.uint64(min(int(share * 2**64), 2**64 - 1))
    return np.flatnonzero((_hashes(batch, key) <= highest) & ~is_blank(batch, key))


@dataclass(frozen=True)
class Violators(Summary[pl.DataFrame]):
    """The `rows` of each `entity` that fail a test, for the entities with the lowest hashes.

    Rows whose key is blank are counted under a null entity.
    """

    test: RowTest
    key: Fields

    @property
    def keys(self) -> tuple[Fields, ...]:
        return self.test.keys

    @property
    def splits(self) -> bool:
        return self.test.splits

    def fill(self, batch: Batch) -> pl.DataFrame:
        rows = failing(batch, self.test)
        entities = pl.Series(_hashes(batch, self.key)[rows])
        entities = entities.scatter(np.flatnonzero(is_blank(batch, self.key)[rows]), None)
        return _lowest(pl.DataFrame({"entity": entities, "rows": np.ones(len(rows), np.int64)}))

    def merge(self, first: pl.DataFrame, second: pl.DataFrame) -> pl.DataFrame:
        return _lowest(pl.concat([first, second]))


def _lowest(frame: pl.DataFrame) -> pl.DataFrame:
    return frame.group_by("entity").sum().sort("entity").head(MOST_VIOLATORS)


class _Holdings(DerivedTable):
    """Each batch's distinct values, the first few entities that hold each, and their rows."""

    def __init__(self, fields: Fields, key: Fields) -> None:
        super().__init__(["value", "entity", "rows"], (), (*fields, *key))
        self._parts = fields, key

    def column(self, batch: Batch, position: int) -> Column:
        return Column(_holdings(batch, *self._parts).to_series(position))


@per_batch
def _holdings(batch: Batch, fields: Fields, key: Fields) -> pl.DataFrame:
    values = row_hashes([batch.column(field) for field in fields])
    kept = ~(is_blank(batch, fields) | is_blank(batch, key))
    frame = pl.DataFrame({"value": values[kept], "entity": _hashes(batch, key)[kept]})
    pooled = frame.group_by("value", "entity").agg(rows=pl.len().cast(pl.Int64))
    pooled = pooled.sort("value")
    return pooled.filter(pl.col("value").ne_missing(pl.col("value").shift(HOLDERS_KEPT)))


@dataclass(frozen=True)
class Rare(Totals):
    """How many values one entity alone holds, and how many two do; then the rows of each kind."""

    once: int
    twice: int
    once_rows: int
    twice_rows: int


@dataclass(frozen=True)
class RareHoldings(Additive[Rare]):
    """Counts the values with one or two holders, given the columns of a `_Holdings` table."""

    holdings: Fields

    @property
    def keys(self) -> tuple[Fields, ...]:
        return (self.holdings[:1],)

    def fill(self, batch: Batch) -> Rare:
        frame = pl.DataFrame({str(f.name): batch.column(f).flat() for f in self.holdings})
        values = frame.group_by("value").agg(pl.col("entity").n_unique(), pl.col("rows").sum())
        once, twice = (values.filter(entity=holders)["rows"] for holders in (1, 2))
        return Rare(len(once), len(twice), int(once.sum()), int(twice.sum()))


@shared
async def rarely_held(fields: Fields, key: Fields) -> Rare:
    """Count the values, or combinations, that just one or two entities hold."""
    return await RareHoldings(_Holdings(fields, key).fields())
