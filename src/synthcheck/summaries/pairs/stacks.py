"""Many small contingency tables of one shape, counted as one array.

A wide table has so many pairs that a request for each would cost more than the counting.
"""

from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import batched

import numpy as np

from synthcheck.columns.coding import code_type
from synthcheck.columns.column import Array
from synthcheck.columns.table import Batch
from synthcheck.summaries.base import Additive, Priority, gather, in_waves
from synthcheck.summaries.pairs.axes import Axis, groups
from synthcheck.summaries.pairs.pair import Axes

CODES_AT_ONCE = 1 << 16
STACK_CELLS = 100_000
STACKS_PER_PASS = 32


@dataclass(frozen=True)
class TableStack(Additive[Array]):
    """The tables of some pairs, in the shape (pairs, rows, columns).

    `pairs` holds two int32 positions in `axes` for each pair, as bytes, which are quick to hash.
    """

    axes: tuple[Axis, ...]
    pairs: bytes
    priority = Priority.LATE
    bulky = True

    def fill(self, batch: Batch) -> Array:
        codes = [groups(batch, axis) for axis in self.axes]
        pairs = np.frombuffer(self.pairs, np.int32).reshape(-1, 2)
        height, width = (self.axes[place].size for place in pairs[0])
        counts = np.zeros((len(pairs), height * width), np.int64)
        for first_row in range(0, len(codes[0]), CODES_AT_ONCE // 8):
            block = np.array([c[first_row : first_row + CODES_AT_ONCE // 8] for c in codes], "u2")
            step = CODES_AT_ONCE // max(block.shape[1], height * width)
            for start in range(0, len(pairs), step):
                down, across = pairs[start : start + step].T
                cells = block[down] * width + block[across]
                cells += np.arange(len(cells), dtype="u2")[:, None] * (height * width)
                part = counts[start : start + step]
                part += np.bincount(cells.ravel(), minlength=part.size).reshape(part.shape)
        return counts.reshape(-1, height, width)

    def conclude(self, state: Array) -> Array:
        return state.astype(code_type(int(state.max()) + 1))


async def for_each_stack(
    pairs: Sequence[tuple[Axes, Axes]], use: Callable[[list[int], Array], Awaitable[None]]
) -> None:
    """Count pairs on both sides, a bounded number in each pass.

    `use` gets the positions of some pairs, and their counts as (sides, pairs, rows, columns).
    """

    async def wave(some: Sequence[list[int]]) -> list[None]:
        counted = await gather(gather(_requests([pairs[p] for p in places])) for places in some)
        for places, sides in zip(some, counted, strict=True):
            await use(places, np.array(sides, float))
        return []

    await in_waves(map(wave, batched(_alike(pairs), STACKS_PER_PASS, strict=False)))


def _alike(pairs: Sequence[tuple[Axes, Axes]]) -> Iterator[list[int]]:
    """Give the positions of pairs that can share a stack."""
    by_shape = defaultdict(list)
    for place, ((rows, _), (columns, _)) in enumerate(pairs):
        by_shape[rows.field.table, rows.size, columns.size].append(place)
    for (_, height, width), places in by_shape.items():
        yield from map(list, batched(places, STACK_CELLS // (height * width), strict=False))


def _requests(pairs: list[tuple[Axes, Axes]]) -> Iterator[TableStack]:
    members = [axes for pair in pairs for axes in pair]
    distinct = {id(axes): axes for axes in members}
    position = {key: place for place, key in enumerate(distinct)}
    places = np.array([position[id(axes)] for axes in members], np.int32).tobytes()
    return (TableStack(side, places) for side in zip(*distinct.values(), strict=True))
