"""Detection on children joined to their parents."""

from typing import Any, ClassVar

import numpy as np
import polars as pl

from synthcheck.checks.privacy.base import read_sides
from synthcheck.checks.score import Score, Undefined, attempt
from synthcheck.columns.column import Column
from synthcheck.columns.table import Fields
from synthcheck.dataset.database import Database, StoredLink
from synthcheck.errors import InputError
from synthcheck.metadata import Relationship
from synthcheck.multi_table.base import open_matching
from synthcheck.multi_table.detection.base import DetectionMetric
from synthcheck.single_table import detection
from synthcheck.single_table.averages import Part, mean_of
from synthcheck.single_table.base import named_columns
from synthcheck.single_table.detection.base import DetectionMetric as TableDetection
from synthcheck.single_table.learning.rows import Columns, shuffled, usable_columns
from synthcheck.summaries.base import both, gather
from synthcheck.summaries.rows.equality import first_equal_rows
from synthcheck.wording import listed, quote, suggestion


class ParentChildDetectionMetric(DetectionMetric):
    """The mean over relationships of `single_table_metric`, on each child beside its parent.

    The relationships are the metadata's, or `foreign_keys`: a list of `(parent table, its key,
    child table, its foreign key)`. An orphan has missing values for its parent's.
    """

    single_table_metric: ClassVar[type[TableDetection]]

    @classmethod
    async def score(
        cls, real_data: Any, synthetic_data: Any, metadata: Any = None, foreign_keys: Any = None
    ) -> Score:
        database = await open_matching(real_data, synthetic_data, metadata)
        links = [_relationship(database, key) for key in foreign_keys or ()]
        links = links or list(database.metadata.relationships)
        if not links:
            raise InputError("Pass foreign_keys, or metadata that lists relationships.")
        keys = {column for link in links for end in database.key_columns(link) for column in end}

        async def measure(link: Relationship) -> Score:
            ends = [
                [column for column in usable_columns(database.tables[name]) if column not in keys]
                for name in (link.parent, link.child)
            ]
            if not any(ends):
                raise Undefined("real", "The two tables have only keys, free text and PII.")
            parents, children = [await read_sides(end) if end else [(), ()] for end in ends]
            sides = await gather(map(_joined, database.links(link), parents, children, strict=True))
            return cls.single_table_metric.tell_apart(*sides)

        scores = await gather(attempt(measure(link)) for link in links)
        names = [listed(quote(f"{link.child}.{n}") for n in link.child_key) for link in links]
        return mean_of(
            list(map(Part, links, names, scores, strict=True)), {}, cls.area, database.private
        )


def _relationship(database: Database, given: Any) -> Relationship:
    if not isinstance(given, list | tuple) or len(given) != 4:
        raise InputError("A foreign key is (parent table, its key, child table, its foreign key).")

    def key(table: str, names: Any) -> tuple[Any, ...]:
        if table not in database.tables:
            hint = suggestion(table, database.tables)
            raise InputError(f"foreign_keys names {quote(table)}, which is not a table.{hint}")
        return tuple(c.name for c in named_columns(database.tables[table], "foreign_keys", names))

    return Relationship(given[0], key(*given[:2]), given[2], key(*given[2:]))


async def _joined(stored: StoredLink, of_parent: Fields, of_child: Fields) -> Columns:
    """Give each child's values after its parent's. Of parents that share a key, one counts."""
    link = await stored.read()
    width = len(link.parent)
    parents, children = await both(
        shuffled(link.parent + of_parent), shuffled(link.child + of_child)
    )
    places = first_equal_rows([list(map(Column, rows[:width])) for rows in (parents, children)])[1]
    keyless = np.any([key.is_null().to_numpy() for key in children[:width]], axis=0)
    orphans = pl.Series(keyless | (places >= len(parents[0])))
    rows = pl.Series(places).set(orphans, None)
    return [values.gather(rows) for values in parents[width:]] + children[width:]


class LogisticParentChildDetection(ParentChildDetectionMetric):
    """LogisticDetection on children joined to their parents. The best score is 1.

    >>> from synthcheck import load_demo
    >>> real, _, metadata = load_demo("multi_table")
    >>> LogisticParentChildDetection.compute(real, real, metadata)
    1.0
    """

    name = detection.LogisticDetection.name
    single_table_metric = detection.LogisticDetection


class SVCParentChildDetection(ParentChildDetectionMetric):
    """SVCDetection on children joined to their parents. The best score is 1."""

    name = detection.SVCDetection.name
    single_table_metric = detection.SVCDetection
