"""A table whose rows name their parents in that same table, and the rows that form no tree."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from synthcheck.columns.coding import encode_together, positions
from synthcheck.columns.column import Array
from synthcheck.columns.table import Batch, Field, Fields
from synthcheck.summaries.keys.uniqueness import key_ids
from synthcheck.summaries.rows.predicates import RowTest
from synthcheck.summaries.rows.rules import flat

NONE = -1
"""The node of a missing cell, the parent of a root, and the root of a node that has none."""
UNKNOWN = -2
"""The node of a value that is neither an id nor a parent."""


@dataclass(frozen=True, eq=False)
class Forest:
    """Every id and parent as a node, with the place of its parent and of its root."""

    nodes: pl.Series
    parents: Array
    roots: Array

    @classmethod
    def of(cls, ids: pl.Series, named: pl.Series) -> Forest:
        """Link up distinct pairs of an id and the parent that it names.

        A node is a root if its parent is missing or itself, or if it has no row. A node has no root
        if it is in a cycle, has several parents, or descends from such a node.
        """
        nodes, codes = encode_together([ids, named])
        child, parent = (each.astype(np.int64) for each in codes)
        parent = np.where(named.is_null().to_numpy(), child, parent)
        child, parent = (each[ids.is_not_null().to_numpy()] for each in (child, parent))
        lost = len(nodes)  # One more node, above those that have several parents.
        above = np.arange(lost + 1)
        above[child] = parent
        above[child[above[child] != parent]] = lost
        is_root, top = above == np.arange(lost + 1), above
        for _ in range(lost.bit_length()):  # Each round doubles the generations climbed.
            top, before = top[top], top
            if np.array_equal(top, before):
                break
        rooted = is_root[top] & (top != lost)
        return cls(nodes, np.where(is_root, NONE, above), np.where(rooted, top, NONE))

    def find(self, cells: pl.Series) -> Array:
        """Give the node of each cell."""
        places = positions(cells, self.nodes)
        return np.where(cells.is_null().to_numpy(), NONE, np.where(places < 0, UNKNOWN, places))


@dataclass(frozen=True, eq=False)
class IsOffTree(RowTest):
    """The id is missing, repeats, or leads up to no root; or the row names a wrong ancestor.

    Of the rows with one id, the first that is otherwise valid stays so.
    """

    forest: Forest
    base: Field
    parent: Field
    grandparent: Field | None
    root: Field | None

    @property
    def shown(self) -> Fields:
        return tuple(filter(None, (self.base, self.parent, self.grandparent, self.root)))

    @property
    def keys(self) -> tuple[Fields, ...]:
        return ((self.base,),)

    def fails(self, batch: Batch) -> Array:
        forest = self.forest
        node = forest.find(flat(batch, self.base))
        parent, root = forest.parents[node], forest.roots[node]
        valid = (node >= 0) & (root != NONE)
        if self.grandparent is not None:
            wanted = np.where(parent == NONE, NONE, forest.parents[parent])
            valid &= forest.find(flat(batch, self.grandparent)) == wanted
        if self.root is not None:
            valid &= (parent == NONE) | (forest.find(flat(batch, self.root)) == root)
        (ids,), _ = key_ids(batch, (self.base,))
        rows, marks = np.flatnonzero(valid), np.ones(len(node), bool)
        marks[rows[np.unique(ids[rows], return_index=True)[1]]] = False
        return marks
