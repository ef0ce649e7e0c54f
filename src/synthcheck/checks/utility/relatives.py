"""A table's rows with more columns: their parent's, their number of children, or their unit.

Unlike `Joined`, these tables keep every row, so that one can be built on another.
"""

from collections.abc import Sequence

import numpy as np
import polars as pl

from synthcheck.columns.column import Column
from synthcheck.columns.table import Batch, DerivedTable, Fields
from synthcheck.summaries.keys.links import Link
from synthcheck.summaries.keys.totals import Subtotals, total_by_id
from synthcheck.summaries.keys.uniqueness import is_blank, key_ids


class WithParent(DerivedTable):
    """Some `own` columns, then the parent's. Those are missing unless a row has just one parent."""

    splits = True

    def __init__(self, names: Sequence[str], link: Link, own: Fields, theirs: Fields) -> None:
        super().__init__(names, (link.parent, link.child), own + theirs)
        self._link, self._own = link, len(own)

    def needs(self, position: int) -> Fields:
        return (self.inputs[position],)

    def column(self, batch: Batch, position: int) -> Column:
        column = batch.column(self.inputs[position])
        if position < self._own:
            return column
        (parents, children), size = key_ids(batch, *self.keys)
        row_of = np.zeros(size, np.int64)
        row_of[parents] = np.arange(len(parents))
        rows = np.where(self._link.parents_of_children(batch) == 1, row_of[children], len(parents))
        return Column(pl.concat([column.flat(), column.values.clear(1)]), rows)


class WithChildren(DerivedTable):
    """Some `own` columns, then each row's number of children."""

    def __init__(self, names: Sequence[str], link: Link, own: Fields) -> None:
        children = Subtotals(link.child, (), ())
        super().__init__(names, (link.parent, children.key), (*own, children.rows))

    def needs(self, position: int) -> Fields:
        return (self.inputs[position],)

    def column(self, batch: Batch, position: int) -> Column:
        if position < len(self.inputs) - 1:
            return batch.column(self.inputs[position])
        (parents, children), size = key_ids(batch, *self.keys)
        return Column(pl.Series(total_by_id(batch, self.inputs[-1], children, size)[parents]))


class WithUnit(DerivedTable):
    """Some `own` columns, then a key as one text, which is the same in every container."""

    def __init__(self, own: Fields, key: Fields) -> None:
        super().__init__([*(field.name for field in own), ""], (), own + key)
        self._key = key

    def column(self, batch: Batch, position: int) -> Column:
        if position < len(self.names) - 1:
            return batch.column(self.inputs[position])
        parts = (batch.column(field).flat() for field in self._key)
        texts = pl.DataFrame({str(at): part.cast(pl.String) for at, part in enumerate(parts)})
        whole = pl.all().str.strip_suffix(".0").fill_null("")
        labels = texts.select(pl.concat_str(whole, separator="\x1f")).to_series()
        return Column(labels.scatter(np.flatnonzero(is_blank(batch, self._key)), None))
