"""Ways in which a parent row and its children can disagree."""

from dataclasses import dataclass

import numpy as np

from synthcheck.columns.column import Array
from synthcheck.columns.table import Batch, Field, Fields, MemoryTable
from synthcheck.summaries.constraints.arithmetic import around, is_complete, overlap
from synthcheck.summaries.keys.links import ByLink
from synthcheck.summaries.keys.uniqueness import is_blank, key_ids
from synthcheck.summaries.rows.predicates import RowTest
from synthcheck.summaries.rows.rules import IsUnordered


@dataclass(frozen=True)
class IsWrongTotal(ByLink, RowTest):
    """The parent's `total` is not the sum of its children's `parts`, or without any their count.

    Missing parts add nothing. `tolerances` say how far the total, and each part, may be off, beside
    the share `relative`. A parent breaks nothing if its total is missing, or with `skip_childless`
    if it has no child.
    """

    total: Field
    parts: Field | None
    tolerances: tuple[float, float] = (0.0, 0.0)
    relative: float = 0.0
    skip_childless: bool = False
    about_parents = True
    of_other_end = ("parts",)

    @property
    def shown(self) -> Fields:
        return (self.total,)

    def fails(self, batch: Batch) -> Array:
        children = self.link.children_of_parents(batch)
        wanted = children, children
        if self.parts is not None:
            (parent_ids, child_ids), size = key_ids(batch, self.link.parent, self.link.child)
            counted = is_complete(batch, (self.parts,)) & ~is_blank(batch, self.link.child)
            ends = around(batch, self.parts, self.tolerances[1], self.relative)
            low, high = (_sums(child_ids[counted], end[counted], size)[parent_ids] for end in ends)
            wanted = low, high
        total = around(batch, self.total, self.tolerances[0], self.relative)
        tested = is_complete(batch, self.shown) & ((children > 0) | (not self.skip_childless))
        return np.asarray(tested & ~overlap(wanted, total))


def _sums(ids: Array, values: Array, size: int) -> Array:
    """Add up by id, with spare digits where the platform has them, so that no noise builds up."""
    sums = np.zeros(size, np.longdouble)
    with np.errstate(invalid="ignore"):
        np.add.at(sums, ids, values.astype(np.longdouble))
    return sums


@dataclass(frozen=True)
class IsUnorderedWithParent(ByLink, RowTest):
    """As `IsUnordered`, for a child's `own` value and its parent's `other`.

    A child with no parent, or with several, breaks nothing.
    """

    own: Field
    other: Field
    own_is_low: bool
    strict: bool
    precision: str | None
    splits = True
    of_other_end = ("other",)

    @property
    def shown(self) -> Fields:
        return (self.own,)

    def fails(self, batch: Batch) -> Array:
        (parent_ids, child_ids), size = key_ids(batch, self.link.parent, self.link.child)
        marks = self.link.parents_of_children(batch) == 1
        row_of = np.zeros(size, np.int64)
        row_of[parent_ids] = np.arange(len(parent_ids))
        rows = np.flatnonzero(marks)
        cells = [
            batch.column(self.own).take(rows),
            batch.column(self.other).take(row_of[child_ids[rows]]),
        ]
        pairs = MemoryTable(("own", "other"), cells.__getitem__, len(rows), "").fields()
        low, high = pairs if self.own_is_low else pairs[::-1]
        marks[rows] = IsUnordered(low, high, self.strict, self.precision).fails(Batch())
        return np.asarray(marks)
