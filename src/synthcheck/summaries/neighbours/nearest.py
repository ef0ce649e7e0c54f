"""Each query's nearest row of a table by Gower distance. Exact; it grows with the queries."""

from dataclasses import dataclass
from functools import reduce

import numpy as np

from synthcheck.columns.column import Array
from synthcheck.columns.table import Batch, Fields
from synthcheck.summaries.base import Summary, gather
from synthcheck.summaries.neighbours.distances import Scale, closest_pairs
from synthcheck.summaries.numeric.extent import Extent, Range
from synthcheck.summaries.rows.distinct import Rows, distinct

ROWS_AT_ONCE = 50_000


@dataclass(frozen=True, eq=False)
class Neighbours:
    """For each query, its closest row: the Gower distance, the row's hash and its count.

    Of different rows that are equally close, the one with the lowest hash is taken. That choice
    does not depend on the table or the batch that a row is in.
    """

    distance: Array
    hash: Array
    count: Array

    def closer(self, other: "Neighbours") -> "Neighbours":
        """Give the closest rows of two tables taken together."""
        tied = self.distance == other.distance
        ours = (self.distance < other.distance) | (tied & (self.hash < other.hash))
        distance = np.minimum(self.distance, other.distance)
        best = Neighbours(distance, np.where(ours, self.hash, other.hash), self.count)
        return Neighbours(distance, best.hash, self.count_of(best) + other.count_of(best))

    def count_of(self, best: "Neighbours") -> Array:
        """For each query, count this table's copies of the row that `best` chose."""
        return self.count * ((self.distance == best.distance) & (self.hash == best.hash))


@dataclass(frozen=True, eq=False)
class Nearest(Summary[Neighbours]):
    """Searches all rows of `reference` for the closest to each query."""

    reference: Fields
    queries: Rows
    scales: tuple[Scale, ...]

    def fill(self, batch: Batch) -> Neighbours:
        rows = distinct([batch.column(field) for field in self.reference])
        parts = (rows.slice(start, ROWS_AT_ONCE) for start in range(0, len(rows), ROWS_AT_ONCE))
        return reduce(self.merge, map(self._search, parts), self._none())

    def merge(self, first: Neighbours, second: Neighbours) -> Neighbours:
        return first.closer(second)

    def _none(self) -> Neighbours:
        size = len(self.queries)
        return Neighbours(np.full(size, np.inf), np.zeros(size, np.uint64), np.zeros(size, int))

    def _search(self, rows: Rows) -> Neighbours:
        found = self._none()
        for pairs in closest_pairs(self.queries.columns, rows.columns, self.scales):
            first = pairs.starts
            query, row = pairs.query[first], np.minimum.reduceat(pairs.reference, first)
            found.distance[query] = pairs.distance[first] / len(self.scales)
            found.hash[query], found.count[query] = rows.hashes[row], rows.counts[row]
        return found


async def scales_of(continuous: list[bool], *tables: Fields) -> tuple[Scale, ...]:
    """Give each continuous column's finite range over these tables together."""

    async def scale(position: int) -> Scale:
        if not continuous[position]:
            return None
        extents = await gather(Extent(table[position], finite=True) for table in tables)
        return Range(min(extent.low for extent in extents), max(extent.high for extent in extents))

    return tuple(await gather(map(scale, range(len(continuous)))))
