"""Facts about a foreign key: orphans, children, and the join with its parent. Exact."""

from dataclasses import dataclass, replace
from typing import Any, ClassVar
from weakref import WeakValueDictionary

import numpy as np
import polars as pl

from synthcheck.columns.alias import aliased
from synthcheck.columns.column import Array, Column, look_up
from synthcheck.columns.table import Batch, DerivedTable, Fields, per_batch
from synthcheck.summaries.base import Additive, Totals
from synthcheck.summaries.counts.values import ValueCounts, coded, count_values
from synthcheck.summaries.keys.uniqueness import is_blank, key_ids, rows_by_id


@dataclass(frozen=True)
class Link:
    """A foreign key and the parent key that it refers to, on one side. Blank keys match nothing."""

    parent: Fields
    child: Fields

    @property
    def is_recursive(self) -> bool:
        """Whether both ends are in one table."""
        return self.parent[0].table is self.child[0].table

    def aliasing(self, child: bool) -> Link:
        """Move the child's end, or else the parent's, to the alias of its table."""
        if child:
            return Link(self.parent, tuple(map(aliased, self.child)))
        return Link(tuple(map(aliased, self.parent)), self.child)

    def parents_of_children(self, batch: Batch) -> Array:
        """Count, for each child row, the parent rows that have its key."""
        return self._matches(batch, 0)

    def children_of_parents(self, batch: Batch) -> Array:
        """Count, for each parent row, the child rows that have its key."""
        return self._matches(batch, 1)

    def _matches(self, batch: Batch, counted: int) -> Array:
        ids, size = key_ids(batch, self.parent, self.child)
        counts = rows_by_id(batch, (self.parent, self.child)[counted], ids[counted], size)
        return look_up(counts, ids[1 - counted])


@dataclass(frozen=True)
class References(Totals):
    """The rows of a foreign key: all, those that are blank, and those that name no parent."""

    rows: int
    blank: int
    orphans: int


@dataclass(frozen=True)
class ByLink:
    """A base for summaries and row tests that need parents in the batch of their children.

    They are about the children, unless they say `about_parents`. Where both ends are one table, the
    other end is aliased, and with it the fields in the attributes that `of_other_end` names.
    """

    link: Link
    about_parents: ClassVar[bool] = False
    of_other_end: ClassVar[tuple[str, ...]] = ()

    def __post_init__(self) -> None:
        if self.link.is_recursive:
            object.__setattr__(self, "link", self.link.aliasing(child=self.about_parents))
            for name in self.of_other_end:
                if (field := getattr(self, name)) is not None:
                    object.__setattr__(self, name, aliased(field))

    @property
    def keys(self) -> tuple[Fields, ...]:
        return self.link.parent, self.link.child


class Referencing(ByLink, Additive[References]):
    """Counts the orphans of a link."""

    splits = True

    def fill(self, batch: Batch) -> References:
        parents = self.link.parents_of_children(batch)
        blank = int(np.count_nonzero(is_blank(batch, self.link.child)))
        return References(
            len(parents), blank, len(parents) - int(np.count_nonzero(parents)) - blank
        )


class Children(ByLink, Additive[ValueCounts]):
    """How many parents have each number of children."""

    weighted = True

    def fill(self, batch: Batch) -> ValueCounts:
        children = pl.Series(self.link.children_of_parents(batch))
        return count_values(children, batch.weights(self.link.parent[0].table))


class _Interned(type):
    """Makes equal joins one object, since tables and their fields are compared by identity."""

    _joins: ClassVar[WeakValueDictionary[Any, Any]] = WeakValueDictionary()

    def __call__(cls, link: Link, inputs: Fields, from_parent: int) -> Any:
        # Ids keep no table alive, and stay valid as long as the join, which holds the fields.
        key = from_parent, *(tuple(map(id, part)) for part in (link.parent, link.child, inputs))
        return cls._joins.setdefault(key, super().__call__(link, inputs, from_parent))


class Joined(DerivedTable, metaclass=_Interned):
    """Each child row beside its parent. A child with no parent, or with several, is left out.

    Equal arguments give the same table, so all candidates share the real side's join. Where the
    parent table fits in memory, the engine runs it as a broadcast join. `link` and `joined` are
    the arguments as given, without any alias.
    """

    splits = True

    def __init__(self, link: Link, inputs: Fields, from_parent: int) -> None:
        """Join the `inputs`, of which the first `from_parent` are the parent's."""
        self.link, self.joined = link, inputs
        if link.is_recursive:
            link = link.aliasing(child=False)
            inputs = (*map(aliased, inputs[:from_parent]), *inputs[from_parent:])
        super().__init__([field.name for field in inputs], (link.parent, link.child), inputs)
        self._link = link
        self._from_parent = from_parent

    def needs(self, position: int) -> Fields:
        return (self.inputs[position],)

    def column(self, batch: Batch, position: int) -> Column:
        of_child = position >= self._from_parent
        rows = _joined_rows(batch, self._link)[of_child]
        column = batch.column(self.inputs[position])
        if of_child and len(rows) == len(column):
            return column
        if column.kind == "text":  # Dictionary codes are cheaper to repeat than text.
            column = Column(*coded(batch, self.inputs[position]))
        if column.codes is None:  # The rows serve as codes, so nothing is copied.
            return replace(column, codes=rows, floats=None)
        return column.take(rows)


@per_batch
def _joined_rows(batch: Batch, link: Link) -> tuple[Array, Array]:
    (parent_ids, child_ids), size = key_ids(batch, link.parent, link.child)
    children = np.flatnonzero(link.parents_of_children(batch) == 1)
    row_of = np.zeros(size, np.int64)
    row_of[parent_ids] = np.arange(len(parent_ids))
    return row_of[child_ids[children]], children
