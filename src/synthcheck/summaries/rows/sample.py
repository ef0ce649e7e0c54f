"""Samples of rows: a seeded, uniform one, and a cheaper one that can only refute rules."""

import zlib
from dataclasses import dataclass

import numpy as np
import polars as pl

from synthcheck.columns.coding import run_bounds
from synthcheck.columns.column import Array, Column, to_floats
from synthcheck.columns.table import Batch, DerivedTable, Field, Fields
from synthcheck.summaries.base import Summary
from synthcheck.summaries.rows.distinct import stacked
from synthcheck.summaries.rows.equality import (
    MIXER,
    canonical_cells,
    row_hashes,
    same_hash,
    scrambled,
)
from synthcheck.summaries.rows.lookups import Grouping

SAMPLE_ROWS = 2048
DRAWS_AT_ONCE = 1 << 20


@dataclass(frozen=True, eq=False)
class Sample:
    """Rows in the order of their random `draws`, so the first n are the sample of size n.

    `positions` are the rows' places in the table; None on Spark and for a derived table.
    Of over 100,000 equal rows that were streamed, one may stand in for another.
    """

    columns: list[pl.Series]
    positions: Array | None
    draws: Array

    def __len__(self) -> int:
        return len(self.draws)


@dataclass(frozen=True)
class SeededSample(Summary[Sample]):
    """A uniform sample of `size` rows without replacement, or all rows if there are fewer.

    It is a bottom-k sample. A row's draw is a hash of the seed, its values and the number of equal
    rows before it, so each occurrence has the same chance, whatever the order, batches or engine.
    Equal rows must meet to be numbered, so a streamed table is shuffled. Invalid cells are null.
    """

    fields: Fields
    size: int
    seed: int = 0
    weighted = True

    @property
    def keys(self) -> tuple[Fields, ...]:
        return (self.fields,)

    def fill(self, batch: Batch) -> Sample:
        table = self.fields[0].table
        positions = None if isinstance(table, DerivedTable) else batch.part(table).row_numbers()
        by_name = sorted(self.fields, key=lambda field: str(field.name))
        hashes = row_hashes([canonical_cells(batch, field) for field in by_name])
        weights = batch.weights(table)
        weights = np.broadcast_to(1, len(hashes)) if weights is None else weights
        occurrence = _equal_rows_before(hashes, weights, positions)
        streams = scrambled(hashes ^ scrambled(np.array([self.seed % 2**64], np.uint64)))
        draws = scrambled(streams + occurrence.view(np.uint64) * MIXER)
        columns = [batch.column(field) for field in self.fields]
        sample = self._lowest(columns, positions, draws)
        for place in np.flatnonzero(weights > 1):  # Each row that was pooled has a draw too.
            first, stop = occurrence[place] + 1, occurrence[place] + weights[place]
            for start in range(first, stop, DRAWS_AT_ONCE):
                numbers = np.arange(start, min(start + DRAWS_AT_ONCE, stop), dtype=np.uint64)
                more = np.sort(scrambled(streams[place] + numbers * MIXER))[: self.size]
                rows = place.repeat(len(more))
                cells = [column.take(rows).flat() for column in columns]
                places = None if positions is None else positions[rows]
                sample = self.merge(sample, Sample(cells, places, more))
        return sample

    def merge(self, first: Sample, second: Sample) -> Sample:
        ours, theirs = first.positions, second.positions
        positions = None if ours is None or theirs is None else np.r_[ours, theirs]
        columns = stacked(first.columns, second.columns)
        return self._lowest(columns, positions, np.r_[first.draws, second.draws])

    def _lowest(self, columns: list[Column], positions: Array | None, draws: Array) -> Sample:
        kept = draws.argpartition(self.size) if self.size < len(draws) else np.arange(len(draws))
        kept = kept[: self.size][draws[kept[: self.size]].argsort()]
        positions = None if positions is None else positions[kept]
        return Sample([column.take(kept).flat() for column in columns], positions, draws[kept])


def _equal_rows_before(hashes: Array, weights: Array, positions: Array | None) -> Array:
    """Add up, for each row, the weights of the earlier rows with its hash."""
    tied = np.zeros(len(hashes), bool)
    for rows in same_hash(hashes.copy()):
        tied[rows] = True
    rows = np.flatnonzero(tied)
    rows = rows if positions is None else rows[positions[rows].argsort(kind="stable")]
    rows = rows[hashes[rows].argsort(kind="stable")]
    opens, before = run_bounds(hashes[rows])[:-1], weights[rows].cumsum() - weights[rows]
    occurrence = np.zeros(len(hashes), np.int64)
    occurrence[rows] = before - before[opens][opens.cumsum() - 1]
    return occurrence


@dataclass(frozen=True)
class Roughly:
    """Numbers or dates at their coarsest precision, so that an order seen here is not noise."""

    field: Field

    def of(self, column: Column) -> Array:
        """Give a float for each row, NaN where it has no value."""
        values = column.flat()
        if column.kind == "datetime":
            return to_floats(values.dt.epoch("us"))
        return values.cast(pl.Float32).to_numpy()


@dataclass(frozen=True)
class RowSample(Summary[Array]):
    """Random rows of a table in a random order, as a matrix of floats with a line for each view.

    It hashes no table and needs no shuffle. But which rows it takes depends on their order, so it
    may only refute a rule, by a margin that chance does not reach. Until it is concluded, a first
    line holds the rows' draws, of which the lowest are kept.
    """

    views: tuple[Grouping | Roughly, ...]

    def fill(self, batch: Batch) -> Array:
        columns = [batch.column(view.field) for view in self.views]
        height = len(columns[0])
        rows = np.random.default_rng(0).choice(height, min(SAMPLE_ROWS, height), replace=False)
        lines = np.array(
            [view.of(column.take(rows)) for view, column in zip(self.views, columns, strict=True)],
            float,
        )
        # The lowest few of `height` exponential draws, by the gaps between them.
        gaps = np.random.default_rng(zlib.crc32(lines.tobytes())).exponential(size=len(rows))
        return np.vstack([(gaps / (height - np.arange(len(rows)))).cumsum(), lines])

    def merge(self, first: Array, second: Array) -> Array:
        lines = np.hstack([first, second])
        return lines[:, lines[0].argsort()[:SAMPLE_ROWS]]

    def conclude(self, state: Array) -> Array:
        return state[1:]
