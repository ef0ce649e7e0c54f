"""Sequences inferred from the real data alone: whose each row is, and when it happened.

A wrong guess would hide a column from the checks, so the evidence must be good. Either the key's
name says that it stands for people and it seldom repeats at one time, or it has one row for each
time far more exactly than chance would give.
"""

from dataclasses import dataclass

from msgspec.structs import replace

from synthcheck.columns.table import Field
from synthcheck.dataset.hints import (
    is_key_name,
    is_person_key_name,
    is_time_name,
    is_unit_name,
    may_be_key_name,
)
from synthcheck.dataset.infer import ID, NUMERICAL, FieldsByTable
from synthcheck.dataset.resolve import Markers, as_key, resolve_types
from synthcheck.dataset.text_formats import AmbiguousFormatError
from synthcheck.metadata import Metadata, Name, TableSpec
from synthcheck.summaries.base import both, gather
from synthcheck.summaries.counts.nulls import CountNulls, kind_of
from synthcheck.summaries.counts.values import FewCounts
from synthcheck.summaries.keys.uniqueness import Uniqueness, group_sizes

FEWEST_ENTITIES = 10
SHORTEST_MEAN = 1.5
MOST_MISSING = 0.05
MOST_REPEATS_OF_PEOPLE = 0.1
MOST_TIMES = 5_000  # Finer times are unique within any group, by chance.
FEWEST_EXPECTED_REPEATS = 20
MOST_OF_EXPECTED_REPEATS = 0.01


@dataclass(frozen=True)
class _Candidate:
    key: Name
    index: Name
    entities: int
    repeats: int
    numbered: bool

    @property
    def rank(self) -> tuple[object, ...]:
        """The best comes first, whatever the order of the columns."""
        named = is_key_name(self.key) or is_unit_name(self.key)
        doubts = not is_person_key_name(self.key), not named, self.repeats
        return *doubts, not is_time_name(self.index), self.entities, str(self.key), str(self.index)


async def infer_sequences(
    metadata: Metadata, fields: FieldsByTable, markers: Markers
) -> tuple[Metadata, list[str]]:
    """Give each table that holds sequences its key and index, and say what was assumed."""
    tables, notes = dict(metadata.tables), []
    found = await gather(_best(metadata, name, fields[name], markers) for name in tables)
    for name, best in zip(metadata.tables, found, strict=True):
        if best is None:
            continue
        columns = dict(tables[name].columns)
        if best.numbered:
            columns[best.key] = ID
        if not columns[best.index].continuous:
            columns[best.index] = NUMERICAL
        tables[name] = replace(
            tables[name], columns=columns, sequence_key=best.key, sequence_index=best.index
        )
        notes.append(
            f"Assumed that {name} holds {best.entities:,} sequences, one for each {best.key}, in "
            f"the order of {best.index}."
        )
    return replace(metadata, tables=tables), notes


async def _best(
    metadata: Metadata, name: str, fields: dict[Name, Field], markers: Markers
) -> _Candidate | None:
    spec, foreign = metadata.tables[name], metadata.references(name)
    own = [column for column in spec.columns if column not in spec.unique_columns | foreign]
    timelike = [c for c in own if spec.columns[c].sdtype == "datetime" or is_time_name(c)]
    read = await gather(_as_time(spec, column, fields[column], markers) for column in timelike)
    times = {column: time for column, time in zip(timelike, read, strict=True) if time}
    # A child table's rows are already its parents', unless it names people of its own.
    keys = [
        column
        for column in own
        if column not in timelike
        and (is_person_key_name(column) or not foreign)
        and _may_name_entities(spec, column)
    ]
    weighed = await gather(
        _weigh(key, fields[key], index, time, markers)
        for key in keys
        for index, time in times.items()
    )
    return min(filter(None, weighed), key=lambda found: found.rank, default=None)


def _may_name_entities(spec: TableSpec, name: Name) -> bool:
    sdtype = spec.columns[name].sdtype
    if sdtype == "numerical":
        return is_person_key_name(name) or is_unit_name(name) or may_be_key_name(name)
    return sdtype in ("id", "categorical")


async def _as_time(spec: TableSpec, name: Name, stored: Field, markers: Markers) -> Field | None:
    """Read a column as dates or numbers, if nearly every row has one."""
    column = spec.columns[name]
    if column.sdtype == "categorical" and await _holds_numbers(stored, markers):
        column = NUMERICAL
    if not column.continuous:
        return None
    try:
        (field,) = (await resolve_types((stored,), column, markers)).fields
    except AmbiguousFormatError:
        return None
    nulls = await CountNulls(field)
    return field if nulls.values >= (1 - MOST_MISSING) * nulls.rows else None


async def _holds_numbers(stored: Field, markers: Markers) -> bool:
    (field,) = await as_key((stored,), markers)
    return await kind_of(field) == "number"


async def _weigh(
    key: Name, stored: Field, index: Name, time: Field, markers: Markers
) -> _Candidate | None:
    of_people, times = is_person_key_name(key), await FewCounts(time, MOST_TIMES)
    if (times is None and not of_people) or (times is not None and len(times.counts) < 2):
        return None
    (field,) = await as_key((stored,), markers)
    if await FewCounts(field, FEWEST_ENTITIES - 1) is not None:
        return None
    sizes, nulls = await both(group_sizes(field), CountNulls(field))
    lengths, entities = sizes.values.to_numpy(), sizes.rows
    if nulls.values < max((1 - MOST_MISSING) * nulls.rows, SHORTEST_MEAN * entities):
        return None
    if of_people:
        allowed = MOST_REPEATS_OF_PEOPLE * nulls.rows
    else:
        assert times is not None
        # The rows that would repeat a time of their group, if the times were dealt at random.
        unused = (1 - lengths[:, None] / nulls.rows) ** times.counts
        expected = sizes.counts @ (lengths - (1 - unused).sum(axis=1))
        allowed = MOST_OF_EXPECTED_REPEATS * expected
        surplus = sizes.counts @ (lengths - len(times.counts)).clip(0)
        if expected < FEWEST_EXPECTED_REPEATS or surplus > allowed:
            return None
    repeats = (await Uniqueness((field, time))).repeats
    if repeats > allowed:
        return None
    return _Candidate(key, index, entities, repeats, await kind_of(field) == "number")
