"""How much nearer each row is to one real row than to any other."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from synthcheck.columns.coding import positions
from synthcheck.columns.column import Array
from synthcheck.columns.table import ABSENT, Batch, Fields
from synthcheck.summaries.neighbours.distances import Scale, closest_pairs
from synthcheck.summaries.rows.chosen import Choice
from synthcheck.summaries.rows.distinct import Rows
from synthcheck.summaries.rows.owners import NOBODY, VACANT, numbered
from synthcheck.summaries.rows.predicates import RowTest


@dataclass(frozen=True, eq=False)
class TwoNearest:
    """For each of some `rows`, the distances to its nearest and second nearest reference row.

    `nearest` is the position of the first. A distance is infinite if there is no such row.
    Where the reference has owners, the two rows are of different entities, and `nearest` is a
    number for the first's entity.
    """

    rows: Rows
    first: Array
    second: Array
    nearest: Array

    @classmethod
    def search(
        cls, rows: Rows, reference: Rows, scales: Sequence[Scale], own: bool = False
    ) -> TwoNearest:
        """Search the reference. If the rows are its `own`, none is its own neighbour."""
        if reference.owners is not None and len(rows) and len(reference):
            return cls._search_entities(rows, reference, scales, own)
        distances, nearest = np.full((2, len(rows)), np.inf), np.zeros(len(rows), np.int64)
        searched = len(rows) and len(reference)
        for pairs in (
            closest_pairs(rows.columns, reference.columns, scales, 2 + own) if searched else ()
        ):
            order = np.lexsort((reference.hashes[pairs.reference], pairs.distance, pairs.query))
            query, row, distance = pairs.query[order], pairs.reference[order], pairs.distance[order]
            counts = reference.counts[row] - (own & (reference.hashes[row] == rows.hashes[query]))
            before = counts.cumsum() - counts
            before -= before[pairs.starts][query - query[0]]
            for rank in (1, 0):
                at = np.flatnonzero((before <= rank) & (rank < before + counts))
                distances[rank, query[at]], nearest[query[at]] = distance[at], row[at]
        return cls(rows, distances[0], distances[1], nearest)

    @classmethod
    def _search_entities(
        cls, rows: Rows, reference: Rows, scales: Sequence[Scale], own: bool
    ) -> TwoNearest:
        """Search twice, barring each row's own entity and then the nearest one too."""
        assert reference.owners is not None
        places, ranks = np.nonzero(reference.owners != VACANT)
        entities = numbered(reference.owners[places, ranks]).astype(np.int32)
        columns, hashes = [cells[places] for cells in reference.columns], reference.hashes[places]
        barred = np.full((2, len(rows)), -1, np.int32)
        if own:
            barred[0] = _own_entities(rows, reference, entities[ranks == 0])
        distances = np.full((2, len(rows)), np.inf)
        for rank in (0, 1):
            bars = (barred[1 - own : 1 + rank].copy(), entities) if own or rank else None
            for pairs in closest_pairs(rows.columns, columns, scales, barred=bars):
                order = np.lexsort((pairs.reference, hashes[pairs.reference], pairs.query))
                best = order[pairs.starts]
                distances[rank, pairs.query[best]] = pairs.distance[best]
                if not rank:
                    barred[1, pairs.query[best]] = entities[pairs.reference[best]]
        return cls(rows, distances[0], distances[1], barred[1])

    @property
    def ratio(self) -> Array:
        """The first distance over the second: the nearest-neighbour distance ratio."""
        apart = (self.second > 0) & np.isfinite(self.second)
        return np.divide(self.first, self.second, out=np.ones(len(self.rows)), where=apart)

    def near(self, ratio: float) -> Array:
        """Mark the rows that have at most this ratio, and equal no reference row."""
        return np.asarray((self.ratio <= ratio) & (self.first > 0))


def _own_entities(rows: Rows, reference: Rows, firsts: Array) -> Array:
    """Give the entity of each of some real rows, or -1 if it has no row in the reference."""
    assert reference.owners is not None
    assert rows.owners is not None
    # A row without an owner is known by its values instead.
    ours, theirs = (
        np.where(owners[:, 0] == NOBODY, hashes, owners[:, 0])
        for owners, hashes in ((rows.owners, rows.hashes), (reference.owners, reference.hashes))
    )
    places = positions(pl.Series(ours), pl.Series(theirs))
    return np.where(places < 0, -1, firsts[places])


@dataclass(frozen=True, eq=False)
class IsNearCopy(RowTest):
    """The row is in a block, and has at most this distance ratio to the real rows in it."""

    fields: Fields
    block: Choice
    reference: Rows
    scales: tuple[Scale, ...]
    ratio: float

    @property
    def shown(self) -> Fields:
        return (self.fields[0].table.field(ABSENT),)

    def fails(self, batch: Batch) -> Array:
        admitted, _ = self.block.rank(batch, self.fields, 0)
        cells = [batch.column(field).take(admitted).flat() for field in self.fields]
        rows = Rows(cells, np.zeros(len(admitted), np.uint64), np.ones(len(admitted)))
        marks = np.zeros(len(batch.column(self.fields[0])), bool)
        marks[admitted] = TwoNearest.search(rows, self.reference, self.scales).near(self.ratio)
        return marks
