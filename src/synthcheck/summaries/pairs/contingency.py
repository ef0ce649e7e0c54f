"""Filling contingency tables. Exact; a table grows with the number of its occupied cells.

Counting is the main cost of a quality report, so many tables are counted at once. Small axes are
bundled into one code, and the table of two bundles holds each of their pairs as a margin. Several
binnings of one column are counted as one with all their edges, and told apart afterwards.
"""

import math
import threading
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np

from synthcheck.columns.column import Array
from synthcheck.columns.table import Batch, per_batch
from synthcheck.summaries.base import Filled, Priority, Summary, Work, fill_one
from synthcheck.summaries.pairs.axes import Axis, Bins, groups
from synthcheck.summaries.pairs.crosstab import Crosstab, combine, cross, lined_up

ROWS_WORTH_BUNDLING = 100_000
SMALL_TABLE = 2500
BUNDLE_SIZE = 400
MOST_BUNDLED = 8

Bundle = tuple[Axis, ...]


@dataclass(frozen=True)
class ContingencyTable(Summary[Crosstab]):
    """The contingency table of two columns of a table.

    With a `threshold`, a table whose association is no higher keeps only that number. Most pairs
    of a wide table are so weak, and their cells would outgrow the data.
    """

    first: Axis
    second: Axis
    threshold: float = 0
    priority = Priority.LATE

    @property
    def bulky(self) -> bool:
        return self.first.size * self.second.size > SMALL_TABLE

    def fill(self, batch: Batch) -> Crosstab:
        shape = (self.first.size, self.second.size)
        return cross(groups(batch, self.first), groups(batch, self.second), shape)

    def merge(self, first: Crosstab, second: Crosstab) -> Crosstab:
        if math.prod(first.shape) > 4 * (len(first.counts) + len(second.counts)):
            cells, earlier, later = lined_up(first, second)
            return Crosstab(first.shape, cells, earlier + later)
        counts = first.dense()
        counts[slice(None) if second.cells is None else second.cells] += second.counts
        return Crosstab(first.shape, None, counts)

    def conclude(self, state: Crosstab) -> Crosstab:
        weak = self.threshold and not state.association > self.threshold
        return state.emptied() if weak else state.compact()

    @classmethod
    def divide(cls, requests: Sequence[Self], batch: Batch) -> Iterable[Work]:
        by_table = defaultdict(list)
        for request in requests:
            by_table[request.first.field.table].append(request)
        for alike in by_table.values():
            rows = len(batch.column(alike[0].first.field))
            if rows < ROWS_WORTH_BUNDLING or len(alike) < MOST_BUNDLED:
                yield from super().divide(alike, batch)
            else:
                yield from _share_counting(alike, batch, rows)


def _share_counting(
    requests: Sequence[ContingencyTable], batch: Batch, rows: int
) -> Iterable[Work]:
    finest = _finest(dict.fromkeys(axis for r in requests for axis in (r.first, r.second)))
    bundle_of = _bundle(dict.fromkeys(finest.values()))
    yield from (partial(_prepare, batch, bundle) for bundle in dict.fromkeys(bundle_of.values()))
    together = defaultdict(list)
    for request in requests:
        axes = finest[request.first], finest[request.second]
        bundles = dict.fromkeys(bundle_of[axis] for axis in axes)
        if len(bundles) == 1 or _size(axis for each in bundles for axis in each) > rows // 4:
            bundles = dict.fromkeys((axis,) for axis in axes)
        if _size(axes) > 2 * rows or axes[0] == axes[1]:
            yield partial(fill_one, request, batch)
        else:
            together[frozenset(bundles)].append(request)
    for shared, some in together.items():
        yield partial(_fill_bundled, some, list(shared), finest, batch)


def _size(axes: Iterable[Axis]) -> int:
    return math.prod(axis.size for axis in axes)


def _finest(axes: Iterable[Axis]) -> dict[Axis, Axis]:
    """Map all binnings of one column to one with all their edges, and other axes to themselves."""
    finest: dict[Axis, Axis] = {}
    binnings = defaultdict(list)
    for axis in axes:
        finest[axis] = axis
        if isinstance(axis, Bins) and axis.missing_as is None:
            binnings[axis.field].append(axis)
    for field, alike in binnings.items():
        if len(alike) > 1:
            merged = Bins(field, np.unique(np.concatenate([axis.edges for axis in alike])))
            finest |= dict.fromkeys(alike, merged)
    return finest


def _bundle(axes: Iterable[Axis]) -> dict[Axis, Bundle]:
    """Pack axes into bundles, the largest first."""
    bundles: list[list[Axis]] = []
    for axis in sorted(axes, key=lambda axis: -axis.size):
        roomy = (b for b in bundles if _size([*b, axis]) <= BUNDLE_SIZE and len(b) < MOST_BUNDLED)
        if home := next(roomy, None):
            home.append(axis)
        else:
            bundles.append([axis])
    return {axis: tuple(bundle) for bundle in bundles for axis in bundle}


@per_batch
def _bundle_groups(batch: Batch, bundle: Bundle) -> Array:
    cells = groups(batch, bundle[0])
    for place, axis in enumerate(bundle[1:], 1):
        cells = combine(cells, groups(batch, axis), _size(bundle[:place]), axis.size)
    return cells


@per_batch
def _buffers(batch: Batch, rows: int, thread: int) -> list[Array]:
    """Give a thread arrays to reuse, since fresh memory would cost as much as the counting."""
    return list(np.ones((3, rows), np.int32))


def _count(batch: Batch, first: Bundle, second: Bundle) -> Array:
    """Cross-tabulate two bundles. SciPy releases the GIL for it, so threads gain more."""
    from scipy.sparse import coo_array

    codes = _bundle_groups(batch, first), _bundle_groups(batch, second)
    ones, rows, columns = _buffers(batch, len(codes[0]), threading.get_ident())
    rows[:], columns[:] = codes
    return coo_array((ones, (rows, columns)), (_size(first), _size(second))).toarray()


def _prepare(batch: Batch, bundle: Bundle) -> Filled:
    _bundle_groups(batch, bundle)
    return []


def _fill_bundled(
    requests: list[ContingencyTable], bundles: list[Bundle], finest: dict[Axis, Axis], batch: Batch
) -> Filled:
    axes = [axis for bundle in bundles for axis in bundle]
    counts = _count(batch, *bundles).reshape([axis.size for axis in axes])
    margins: dict[tuple[int, int], Array] = {}

    def table_of(request: ContingencyTable) -> Crosstab:
        kept = axes.index(finest[request.first]), axes.index(finest[request.second])
        if kept not in margins:
            margins[kept] = np.einsum(counts, list(range(len(axes))), kept)
        table = _coarsened(margins[kept], finest[request.first], request.first)
        table = _coarsened(table.T, finest[request.second], request.second).T
        return Crosstab(table.shape, None, table.ravel())

    return [(request, table_of(request)) for request in requests]


def _coarsened(table: Array, fine: Axis, coarse: Axis) -> Array:
    """Add up the rows of a table that fall in one of the coarser bins."""
    if fine is coarse or not isinstance(fine, Bins) or not isinstance(coarse, Bins):
        return table
    inner = coarse.edges.searchsorted(fine.edges, "right")
    summed = np.zeros((coarse.size, table.shape[1]), np.int64)
    for group, row in zip([0, *inner, coarse.size - 2, coarse.size - 1], table, strict=True):
        summed[group] += row
    return summed
