"""Query plans for summaries: which columns to read, and by which keys to shuffle the rows."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from synthcheck.columns.table import ABSENT, DerivedTable, Field, Fields, Table
from synthcheck.summaries.base import Summary


@dataclass(frozen=True)
class Read:
    """Batches of group columns of one stored table."""

    table: Table
    positions: tuple[int, ...]


@dataclass(frozen=True)
class Side:
    """One input of a shuffle: its key, and the route that its rows come by.

    All `carried` columns are shuffled, so later passes can reuse them. This one uses `positions`.
    """

    key: Fields
    source: Route
    carried: tuple[int, ...]
    positions: tuple[int, ...]

    @property
    def table(self) -> Table:
        """The table that the key belongs to."""
        return self.key[0].table


@dataclass(frozen=True)
class Shuffle:
    """Batches in which rows with equal keys meet.

    With `splits`, the last side's rows may be split over batches that each repeat the other sides.
    With `weighted`, very many equal rows may be pooled into one with a weight.
    """

    sides: tuple[Side, ...]
    splits: bool
    weighted: bool = False


Route = Read | Shuffle


def fields_in(value: object) -> Iterator[Field]:
    """Find the fields in a request's attributes."""
    if isinstance(value, Field):
        yield value
    elif isinstance(value, tuple):
        for item in value:
            yield from fields_in(item)
    elif names := getattr(value, "__dataclass_fields__", None):
        for name in names:
            yield from fields_in(getattr(value, name, None))


def sources_of(request: Summary[Any]) -> set[Table]:
    """Give the stored tables that a request reads."""
    if keys := request.keys:
        return set().union(*(key[0].table.sources() for key in keys))
    first = next(iter(vars(request).values()))
    first = getattr(first, "field", first)  # A shortcut for axes and predicates.
    return (first if isinstance(first, Field) else next(fields_in(request))).table.sources()


def routes(requests: Iterable[Summary[Any]]) -> Iterator[tuple[Route, list[Summary[Any]]]]:
    """Group requests that can share their batches, and give each group's route."""
    groups: dict[Any, list[Summary[Any]]] = defaultdict(list)
    for request in requests:
        groups[request.keys or next(fields_in(request)).table, request.splits].append(request)
    for group in groups.values():
        route = _route(list(fields_in(tuple(group))), group[0].keys, group[0].splits)
        if group[0].keys and isinstance(route, Shuffle) and not route.splits:
            route = replace(route, weighted=all(request.weighted for request in group))
        yield route, group


def _route(
    fields: list[Field], keys: tuple[Fields, ...], splits: bool, carried: Fields = ()
) -> Route:
    if keys:
        assert len({key[0].table for key in keys}) == len(keys), "Alias one: see columns/alias.py."
        used = [*fields, *fields_in(keys)]
        return Shuffle(tuple(_side(key, used, carried) for key in keys), splits)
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
