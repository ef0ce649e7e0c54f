"""A table under a second name, as in SQL's self-joins.

A batch holds one set of rows for each table. So where a table's rows are matched with its own by
another key, such as staff with their bosses, one of the two roles is played by an alias.
"""

from collections.abc import Sequence

from synthcheck.columns.column import Column
from synthcheck.columns.table import Batch, DerivedTable, Field, Fields, Table


class Alias(DerivedTable):
    """The rows and columns of the `original` table."""

    def __init__(self, original: Table) -> None:
        super().__init__(original.names, (), original.fields())
        self.original, self.untyped = original, original.untyped

    def needs(self, position: int) -> Fields:
        return (self.original.field(position),)

    def column(self, batch: Batch, position: int) -> Column:
        return batch.column(self.original.field(position))


def aliased(field: Field) -> Field:
    """Give the same column in its table's alias. A table has only one, so requests stay equal."""
    kept = vars(field.table)
    alias: Alias = kept.get("_alias") or kept.setdefault("_alias", Alias(field.table))
    return alias.field(field.position, field.parse_options)


def apart(*groups: Sequence[Field]) -> list[Fields]:
    """Alias groups of fields, until no two are of one table. The last group stays as it is."""
    distinct: list[Fields] = []
    for group in map(tuple, reversed(groups)):
        while any(group[0].table is other[0].table for other in distinct):
            group = tuple(map(aliased, group))
        distinct.insert(0, group)
    return distinct
