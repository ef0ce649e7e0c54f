"""Every row that fails some tests: first marked by position, then copied to files."""

import secrets
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from synthcheck.columns import tagged
from synthcheck.columns.column import Array, Column
from synthcheck.columns.table import Batch, Fields, Table
from synthcheck.summaries.base import Additive
from synthcheck.summaries.rows.violations import Tested, failing


def _positions(batch: Batch, table: Table) -> Array:
    numbers = batch.part(table).row_numbers()
    assert numbers is not None, "Tables without positions are refused earlier."
    return numbers


@dataclass(frozen=True, eq=False)
class RowSet:
    """Positions in a table, as one bit for each row from byte `start` on."""

    start: int
    bits: Array

    @classmethod
    def of(cls, rows: Array) -> RowSet:
        """Mark these positions."""
        start, end = (int(rows.min()) >> 3, (int(rows.max()) >> 3) + 1) if len(rows) else (0, 0)
        marked = cls(start, np.zeros(end - start, np.uint8))
        marked.add(rows)
        return marked

    def add(self, rows: Array) -> None:
        """Mark more positions, which must lie within the bytes held."""
        np.bitwise_or.at(self.bits, (rows >> 3) - self.start, (1 << (rows & 7)).astype(np.uint8))

    def holds(self, rows: Array) -> Array:
        """Tell which of these positions are marked."""
        places = (rows >> 3) - self.start
        inside = np.flatnonzero((places >= 0) & (places < len(self.bits)))
        held = np.zeros(len(rows), bool)
        held[inside] = self.bits[places[inside]] >> (rows[inside] & 7) & 1
        return held

    def __or__(self, other: RowSet) -> RowSet:
        start = min(self.start, other.start)
        bits = np.zeros(max(s.start + len(s.bits) for s in (self, other)) - start, np.uint8)
        for each in (self, other):
            bits[each.start - start :][: len(each.bits)] |= each.bits
        return RowSet(start, bits)


class FailingRows(Tested[RowSet]):
    """All the rows that fail a test. It grows by one bit for each row of the table."""

    def fill(self, batch: Batch) -> RowSet:
        rows = _positions(batch, self.test.shown[0].table)[failing(batch, self.test)]
        return RowSet.of(rows.astype(np.int64))

    def merge(self, first: RowSet, second: RowSet) -> RowSet:
        return first | second


@dataclass(frozen=True, eq=False)
class RowSearch:
    """Stands in for a row test where finding every row is costly, and is done only on request."""

    shown: Fields
    run: Callable[[], Awaitable[RowSet]]


@dataclass(frozen=True, eq=False)
class WriteRows(Additive[list[tuple[int, Path]]]):
    """Writes each batch's marked rows to a Parquet file, and gives the files by first position.

    Their columns are `row`, `reasons`, and the fields by number.
    """

    fields: Fields
    reasons: dict[str, RowSet]
    folder: Path

    def fill(self, batch: Batch) -> list[tuple[int, Path]]:
        numbers = _positions(batch, self.fields[0].table).astype(np.int64)
        held = {reason: marked.holds(numbers) for reason, marked in self.reasons.items()}
        rows = np.flatnonzero(np.logical_or.reduce(list(held.values())))
        if not len(rows):
            return []
        said = [pl.when(pl.Series(mask[rows])).then(pl.lit(why)) for why, mask in held.items()]
        frame = pl.DataFrame({"row": numbers[rows]}).with_columns(
            pl.concat_str(said, separator="; ", ignore_nulls=True).alias("reasons"),
            *(
                _plain(batch.column(field).take(rows)).alias(str(place))
                for place, field in enumerate(self.fields)
            ),
        )
        path = self.folder / f"{secrets.token_hex(8)}.parquet"
        frame.write_parquet(path, compression="lz4")
        return [(int(numbers[rows[0]]), path)]


def _plain(column: Column) -> pl.Series:
    if not column.mixed:
        return column.flat()
    cells = tagged.python_values(column.flat())
    return pl.Series([None if cell is None else str(cell) for cell in cells], dtype=pl.String)
