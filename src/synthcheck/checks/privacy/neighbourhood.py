"""The real rows that are searched for neighbours: all of them, or a block of a large table."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from synthcheck.checks.privacy.base import are_distinctive, read_sides
from synthcheck.checks.privacy.grids import grid_columns
from synthcheck.checks.score import require_values
from synthcheck.columns.table import Fields
from synthcheck.dataset.database import MatchedColumn
from synthcheck.summaries.base import both, gather, shared
from synthcheck.summaries.counts.nulls import height
from synthcheck.summaries.neighbours.blocks import Block, block_keys
from synthcheck.summaries.neighbours.distances import Scale
from synthcheck.summaries.neighbours.nearest import scales_of
from synthcheck.summaries.neighbours.two_nearest import IsNearCopy, TwoNearest
from synthcheck.summaries.rows.chosen import ANY_ROWS, Choice, ChosenRows
from synthcheck.summaries.rows.distinct import Rows
from synthcheck.summaries.rows.extracts import FailingRows, RowSet
from synthcheck.summaries.rows.matches import REAL, SYNTHETIC
from synthcheck.summaries.rows.owners import VACANT

MOST_SEARCHED = 50_000
BLOCK_ROWS = 10_000
FEWEST_QUERIES = 1000
PAIRS = 15_000_000
"""A side gives more than the fewest queries if they make no more pairs than this."""
BLOCKS_AT_ONCE = 32
MOSTLY = 0.5


@dataclass(frozen=True, eq=False)
class Neighbourhood:
    """The columns and the real rows of one table that the checks of distances work with.

    Attributes:
        sides: The columns in the real table, the synthetic one, and the holdout if any.
        sample: Some real rows, from which the blocks were made.
        blocks: Parts that cover the table. The first is the one searched.
        reference: The real rows in that block. Repeats that are no chance count once.
        grid: The columns that were left out as they form a grid.
        pooled: Whether repeats were counted once. An exact match is then no evidence.
        keys: The key of the rows' entities on each side, if chance is judged by entity.
    """

    sides: tuple[Fields, ...]
    heights: list[int]
    continuous: list[bool]
    scales: tuple[Scale, ...]
    sample: Rows
    blocks: Sequence[Choice]
    reference: Rows
    grid: tuple[str, ...]
    pooled: bool
    keys: tuple[Fields, ...]

    def rows(self, side: int, size: int, choice: Choice) -> ChosenRows:
        """Choose some rows of a side, with their owners."""
        return ChosenRows(self.sides[side], size, choice, self.keys[side] if self.keys else ())

    def search(self, rows: Rows, side: int) -> TwoNearest:
        """Find the real neighbours of some rows of a side."""
        return TwoNearest.search(rows, self.reference, self.scales, own=side == REAL)

    async def all_near(self, ratio: float) -> RowSet:
        """Search every synthetic row, block by block, for those with at most this ratio."""

        async def marks(block: Choice) -> RowSet:
            real = await self.rows(REAL, MOST_SEARCHED, block)
            real_rows = _without_repeats(real)
            return await FailingRows(
                IsNearCopy(self.sides[SYNTHETIC], block, real_rows, self.scales, ratio)
            )

        found = RowSet.of(np.zeros(0, np.int64))
        for start in range(0, len(self.blocks), BLOCKS_AT_ONCE):
            for part in await gather(map(marks, self.blocks[start : start + BLOCKS_AT_ONCE])):
                found |= part
        return found


@shared
async def neighbourhood(
    columns: tuple[MatchedColumn, ...], keys: tuple[Fields, ...], grid: tuple[str, ...] = ()
) -> Neighbourhood:
    """Choose the real rows to search."""
    sides, continuous = await read_sides(columns), [column.spec.continuous for column in columns]
    heights = await gather(height(side[0].table) for side in sides)
    require_values(heights[REAL], heights[SYNTHETIC])
    whole, key = heights[REAL] <= MOST_SEARCHED, keys[REAL] if keys else ()
    reference, scales = await both(
        ChosenRows(sides[REAL], MOST_SEARCHED if whole else FEWEST_QUERIES, key=key),
        scales_of(continuous, sides[REAL]),
    )
    sample = reference.slice(0, FEWEST_QUERIES)
    blocks: list[Choice] = [ANY_ROWS]
    if not whole and len(reference) == FEWEST_QUERIES:
        by = block_keys(sample, continuous)
        parts = Block.cover(by, math.ceil(heights[REAL] * len(by) / BLOCK_ROWS))
        # With few columns many blocks are empty, so the search takes the fullest of some.
        first = max(parts[:BLOCKS_AT_ONCE], key=lambda block: block.count_in(sample))
        blocks = [first, *(block for block in parts if block is not first)]
        reference = await ChosenRows(sides[REAL], 2 * BLOCK_ROWS, first, key)
    if not grid and (axes := grid_columns(sample, reference, heights[REAL])):
        rest = tuple(column for place, column in enumerate(columns) if place not in axes)
        if rest:
            return await neighbourhood(
                rest, keys, tuple(str(columns[p].name) for p in sorted(axes))
            )
    once = _without_repeats(reference)
    pooled = once is not reference
    return Neighbourhood(
        sides, heights, continuous, scales, sample, blocks, once, grid, pooled, keys
    )


def _without_repeats(rows: Rows) -> Rows:
    """Count each row once if most are repeated, as by a join, though none would be by chance."""
    repeats = rows.counts > 1 if rows.owners is None else rows.owners[:, 1] != VACANT
    repeated = rows.counts @ repeats > MOSTLY * rows.counts.sum()
    if repeated and are_distinctive(rows.slice(0, FEWEST_QUERIES), len(rows)):
        owners = None if rows.owners is None else rows.owners.copy()
        if owners is not None:
            owners[:, 1:] = VACANT
        return replace(rows, counts=np.ones_like(rows.counts), owners=owners)
    return rows


@shared
async def sampled_neighbours(place: Neighbourhood, side: int) -> TwoNearest:
    """Find the real neighbours of a seeded sample of a side's rows in the block searched."""
    size = max(FEWEST_QUERIES, PAIRS // max(len(place.reference), 1))
    if side == REAL:
        return place.search(place.reference.slice(0, size), side)
    return place.search(await place.rows(side, size, place.blocks[0]), side)
