"""The combinations of values and nulls in one table, and the rows of another that are novel."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from synthcheck.columns.column import Array
from synthcheck.columns.table import Batch, Field, Fields
from synthcheck.summaries.base import ShortCircuit
from synthcheck.summaries.numeric.extent import noise
from synthcheck.summaries.rows.predicates import RowTest
from synthcheck.summaries.rows.rules import flat

MOST_COMBINATIONS = 200_000
"""Up to this many are materialised. With more, both tables are partitioned by their values."""
ENDS = ("low", "high")


@dataclass(frozen=True)
class CombinedColumns:
    """The columns that form a combination, and optionally a number whose range is kept for each.

    Of the `shown` columns, those in `by_value` count by value and the others by being missing.
    """

    shown: Fields
    by_value: Fields
    number: Field | None = None

    def frame(self, batch: Batch) -> pl.DataFrame:
        """Give each row's combination, and its number as both ends of a range."""
        parts = {str(place): self._part(batch, field) for place, field in enumerate(self.shown)}
        ends = {} if self.number is None else dict.fromkeys(ENDS, flat(batch, self.number))
        return pl.DataFrame(parts | ends)

    def _part(self, batch: Batch, field: Field) -> pl.Series:
        if field not in self.by_value:
            return pl.Series(batch.column(field).is_missing())
        values = flat(batch, field)
        return values.cast(pl.Boolean) if values.dtype == pl.Null else values


def _parts(frame: pl.DataFrame) -> list[str]:
    return [name for name in frame.columns if name not in ENDS]


def _distinct(frame: pl.DataFrame) -> pl.DataFrame:
    if "low" not in frame.columns:
        return frame.unique()
    return frame.group_by(_parts(frame)).agg(pl.min("low"), pl.max("high"))


@dataclass(frozen=True)
class Combinations(ShortCircuit[pl.DataFrame]):
    """The combinations that occur, or None if they are too many and can be matched as keys."""

    pattern: CombinedColumns

    def fill(self, batch: Batch) -> pl.DataFrame | None:
        return self._if_few(self.pattern.frame(batch))

    def combine(self, first: pl.DataFrame, second: pl.DataFrame) -> pl.DataFrame | None:
        return self._if_few(pl.concat([first, second]))

    def _if_few(self, frame: pl.DataFrame) -> pl.DataFrame | None:
        frame = _distinct(frame)
        return None if len(frame) > MOST_COMBINATIONS and self.pattern.by_value else frame


@dataclass(frozen=True, eq=False)
class IsNovel(RowTest):
    """The combination is not among the known ones, or the number is outside its range there.

    `known` holds the combinations, or is the pattern of the table that has them.
    """

    pattern: CombinedColumns
    known: pl.DataFrame | CombinedColumns

    @property
    def shown(self) -> Fields:
        return self.pattern.shown + ((self.pattern.number,) if self.pattern.number else ())

    @property
    def keys(self) -> tuple[Fields, ...]:
        if isinstance(self.known, CombinedColumns):
            return self.known.by_value, self.pattern.by_value
        return ()

    def fails(self, batch: Batch) -> Array:
        known, rows = self.known, self.pattern.frame(batch)
        if isinstance(known, CombinedColumns):
            known = _distinct(known.frame(batch))
        matched = rows.select(_parts(rows)).join(
            known.with_columns(seen=True),
            on=_parts(rows),
            how="left",
            nulls_equal=True,
            maintain_order="left",
        )
        novel = matched["seen"].is_null()
        if self.pattern.number is not None:
            number, low, high = rows["low"], matched["low"], matched["high"]
            if low.dtype == pl.Float64:
                low -= pl.Series(noise(low.to_numpy()))
                high += pl.Series(noise(high.to_numpy()))
            novel |= number.is_not_null() & ~((low <= number) & (number <= high)).fill_null(False)
        return np.asarray(novel.to_numpy())


async def novelty(real: CombinedColumns, synthetic: CombinedColumns) -> IsNovel:
    """Give the test of the synthetic rows against the real combinations."""
    known = await Combinations(real)
    return IsNovel(synthetic, real if known is None else known)
