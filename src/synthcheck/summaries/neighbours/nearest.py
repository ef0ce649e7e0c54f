"""Each query's nearest row of a table by Gower distance. Exact; it grows with the queries."""

from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from synthcheck.columns.column import Array
from synthcheck.columns.table import Batch, Fields
from synthcheck.summaries.base import Summary, gather
from synthcheck.summaries.neighbours.distances import Scale, closest_pairs
from synthcheck.summaries.numeric.extent import Extent, Range
from synthcheck.summaries.rows.distinct import Rows, distinct
from synthcheck.summaries.rows.equality import row_hashes
from synthcheck.summaries.rows.owners import VACANT, lowest_owners, owner_hashes

ROWS_AT_ONCE = 50_000


@dataclass(frozen=True, eq=False)
class Neighbours:
    """For each query, its closest row: the Gower distance, the row's hash and its count.

    Of different rows that are equally close, the one with the lowest hash is taken. That choice
    does not depend on the table or the batch that a row is in. `owner` is the lowest hash of an
    entity that has the row, where the search was given their key.
    """

    distance: Array
    hash: Array
    count: Array
    owner: Array

    def closer(self, other: Neighbours) -> Neighbours:
        """Give the closest rows of two tables taken together."""
        tied = self.distance == other.distance
        ours = (self.distance < other.distance) | (tied & (self.hash < other.hash))
        distance = np.minimum(self.distance, other.distance)
        best = Neighbours(distance, np.where(ours, self.hash, other.hash), self.count, self.owner)
        counts = self.count_of(best), other.count_of(best)
        owners = [
            np.where(n > 0, s.owner, VACANT) for n, s in zip(counts, (self, other), strict=True)
        ]
        return Neighbours(distance, best.hash, counts[0] + counts[1], np.minimum(*owners))

    def count_of(self, best: Neighbours) -> Array:
        """For each query, count this table's copies of the row that `best` chose."""
        return self.count * ((self.distance == best.distance) & (self.hash == best.hash))


@dataclass(frozen=True, eq=False)
class Nearest(Summary[Neighbours]):
    """Searches all rows of `reference` for the closest to each query."""

    reference: Fields
    queries: Rows
    scales: tuple[Scale, ...]
    key: Fields = ()

    def fill(self, batch: Batch) -> Neighbours:
        columns = [batch.column(field) for field in self.reference]
        rows = distinct(columns)
        if self.key:
            groups = rows.hashes.searchsorted(row_hashes(columns))
            owners = lowest_owners(groups, owner_hashes(batch, self.key), len(rows))
            rows = replace(rows, owners=owners)
        parts = (rows.slice(start, ROWS_AT_ONCE) for start in range(0, len(rows), ROWS_AT_ONCE))
        return reduce(self.merge, map(self._search, parts), self._none())

    def merge(self, first: Neighbours, second: Neighbours) -> Neighbours:
        return first.closer(second)

    def _none(self) -> Neighbours:
        size = len(self.queries)
        return Neighbours(
            np.full(size, np.inf),
            np.zeros(size, np.uint64),
            np.zeros(size, int),
            np.full(size, VACANT),
        )

    def _search(self, rows: Rows) -> Neighbours:
        found = self._none()
        for pairs in closest_pairs(self.queries.columns, rows.columns, self.scales):
            first = pairs.starts
            query, row = pairs.query[first], np.minimum.reduceat(pairs.reference, first)
            found.distance[query] = pairs.distance[first] / len(self.scales)
            found.hash[query], found.count[query] = rows.hashes[row], rows.counts[row]
            if rows.owners is not None:
                found.owner[query] = rows.owners[row, 0]
        return found


async def scales_of(continuous: list[bool], *tables: Fields) -> tuple[Scale, ...]:
    """Give each continuous column's finite range over these tables together."""

    async def scale(position: int) -> Scale:
        if not continuous[position]:
            return None
        extents = await gather(Extent(table[position], finite=True) for table in tables)
        return Range(min(extent.low for extent in extents), max(extent.high for extent in extents))

    return tuple(await gather(map(scale, range(len(continuous)))))
