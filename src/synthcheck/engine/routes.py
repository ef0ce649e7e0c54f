"""The way by which a summary's rows reach it: from which tables, and grouped by which keys."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from synthcheck.columns.table import ABSENT, DerivedTable, Field, Fields, Table
from synthcheck.summaries.base import Summary


@dataclass(frozen=True)
class Read:
    """Batches of some columns of one stored table."""

    table: Table
    positions: tuple[int, ...]


@dataclass(frozen=True)
class Side:
    """One table's part in a regrouping: where its rows come from, and the columns to carry.

    Of the `carried` columns, this pass uses only `positions`.
    """

    key: Fields
    source: "Route"
    carried: tuple[int, ...]
    positions: tuple[int, ...]

    @property
    def table(self) -> Table:
        """The table."""
        return self.key[0].table


@dataclass(frozen=True)
class Regroup:
    """Batches in which rows with equal keys meet. With `splits`, the last side may be spread."""

    sides: tuple[Side, ...]
    splits: bool


Route = Read | Regroup


def held_fields(holder: object) -> Iterator[Field]:
    """Find the fields in a request's attributes."""
    if isinstance(holder, Field):
        yield holder
    elif isinstance(holder, tuple):
        for item in holder:
            yield from held_fields(item)
    elif names := getattr(holder, "__dataclass_fields__", None):
        for name in names:
            yield from held_fields(getattr(holder, name, None))


def sources_of(request: Summary[Any]) -> set[Table]:
    """Give the stored tables that a request reads."""
    if keys := request.keys:
        return set().union(*(key[0].table.sources() for key in keys))
    first = next(iter(vars(request).values()))
    first = getattr(first, "field", first)  # An axis or a test, which spares the search.
    return (first if isinstance(first, Field) else next(held_fields(request))).table.sources()


def routes(requests: Iterable[Summary[Any]]) -> Iterator[tuple[Route, list[Summary[Any]]]]:
    """Group requests that can share their batches, and give each group's route."""
    alike: dict[Any, list[Summary[Any]]] = defaultdict(list)
    for request in requests:
        alike[request.keys or next(held_fields(request)).table, request.splits].append(request)
    for some in alike.values():
        yield _route(list(held_fields(tuple(some))), some[0].keys, some[0].splits), some


def _route(
    fields: list[Field], keys: tuple[Fields, ...], splits: bool, carried: Fields = ()
) -> Route:
    if keys:
        return Regroup(
            tuple(_side(key, [*fields, *held_fields(keys)], carried) for key in keys), splits
        )
    table = fields[0].table
    if isinstance(table, DerivedTable):
        inputs = [needed for field in fields for needed in table.needs(field.position)]
        return _route(inputs, table.keys, table.splits, table.inputs)
    return Read(table, _positions(fields, table))


def _side(key: Fields, fields: list[Field], carried: Fields) -> Side:
    table = key[0].table
    own = [field for field in (*fields, *carried) if field.table is table]
    return Side(key, _route(own, (), False), _positions(own, table), _positions(fields, table))


def _positions(fields: Iterable[Field], table: Table) -> tuple[int, ...]:
    return tuple(sorted({field.position for field in fields if field.table is table} - {ABSENT}))
