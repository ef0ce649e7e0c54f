"""A table's features, and the seeded samples of them that models are fitted to."""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from synthcheck.checks.base import Scope
from synthcheck.checks.entities import entity_of, usable_links
from synthcheck.checks.privacy.base import by_name, links_with_holdout, read_sides, record_columns
from synthcheck.checks.score import Undefined, require_values
from synthcheck.checks.utility.relatives import WithChildren, WithParent, WithUnit
from synthcheck.columns.column import Array
from synthcheck.columns.table import Field, Fields, Table
from synthcheck.dataset.database import Database, MatchedColumn
from synthcheck.metadata import Relationship
from synthcheck.metadata.model import key_label
from synthcheck.summaries.base import both, gather, shared
from synthcheck.summaries.counts.nulls import height
from synthcheck.summaries.keys.links import Link
from synthcheck.summaries.rows.sample import SeededSample

SAMPLE_ROWS = 25_000


@dataclass(frozen=True, eq=False)
class Feature:
    """Something known about each row of a table.

    Attributes:
        name: What a check's `columns` and messages call it.
        column: The column that it comes from, if it is not a count of children.
        fields: Its values in all real, synthetic and, if there are any, holdout rows. On each
            side, the fields of all features are columns of one table.
        crosses_units: Whether rows of several units get it from one row of a lookup table or of a
            second parent. Chance then moves it further than the units suggest.
    """

    name: str
    column: MatchedColumn | None
    continuous: bool
    fields: Fields
    crosses_units: bool = False


@dataclass(frozen=True, eq=False)
class SampledSide:
    """A sample of one side, in random order.

    Attributes:
        columns: One for each feature.
        units: Numbers the rows so that those of one entity or parent, which are not independent,
            have the same. They belong in one fold, and count once in an interval.
        total: The rows of the whole table.
    """

    columns: list[pl.Series]
    units: Array
    total: int

    def __len__(self) -> int:
        return len(self.units)


@dataclass(frozen=True, eq=False)
class Samples:
    """A table's features, sorted by name, and a sample of each side."""

    features: list[Feature]
    real: SampledSide
    synthetic: SampledSide
    holdout: SampledSide | None = None


@dataclass(frozen=True, eq=False)
class _Relation:
    """A relationship on each side, and the features that it brings. Their fields are the parent's.

    `above` is the key of the parent's own entity, column by column, if that is the rows' unit.
    """

    links: list[Link]
    features: list[Feature]
    above: list[Fields]


@shared
async def samples_of(scope: Scope, name: str) -> Samples:
    """Sample a table's numbers, dates and categories, its parents' and its numbers of children.

    Keys and identifiers play no part. There is a holdout only if the related tables have one too.
    """
    database = scope.database
    own, (key, owner) = await both(_features(database, name), _entity(database, name))
    relations = await gather(
        _relation(database, link, name, link == owner) for link in usable_links(database, name)
    )
    relations = [each for each in relations if each.features or each.above]
    features = [*own, *(feature for each in relations for feature in each.features)]
    sides = min(*(len(f.fields) for f in features), *(len(r.links) for r in relations), 3)

    async def sample(side: int) -> tuple[Fields, SampledSide]:
        fields, unit = _side_by_side(side, own, key, relations)
        drawn = WithUnit(fields, unit).fields() if unit else fields
        rows, total = await both(
            SeededSample(drawn, SAMPLE_ROWS), height(own[0].fields[side].table)
        )
        units = _numbered(rows.columns[-1]) if unit else np.arange(len(rows))
        return fields, SampledSide([rows.columns[at] for at in order], units, total)

    order = sorted(range(len(features)), key=lambda at: features[at].name)
    fields, (real, synthetic, *holdout) = zip(*await gather(map(sample, range(sides))), strict=True)
    require_values(real.total, synthetic.total)
    moved = [replace(features[at], fields=tuple(side[at] for side in fields)) for at in order]
    return Samples(moved, real, synthetic, *holdout)


async def _features(database: Database, name: str) -> list[Feature]:
    columns = by_name(record_columns(database.tables[name], database))
    sides = await read_sides(columns)
    return [
        Feature(str(column.name), column, column.spec.continuous, fields)
        for column, fields in zip(columns, zip(*sides, strict=True), strict=True)
    ]


async def _entity(database: Database, name: str) -> tuple[list[Fields], Relationship | None]:
    """Give each column of the entity's key on all sides, and its relationship if it has one."""
    entity = await entity_of(database, name)
    if entity is None:
        return [], None
    return list(zip(*await read_sides(entity.key), strict=True)), entity.link


async def _relation(database: Database, link: Relationship, name: str, owns: bool) -> _Relation:
    links = await gather(side.read() for side in links_with_holdout(database, link))
    twins = [
        x for x in usable_links(database, name) if (x.parent, x.child) == (link.parent, link.child)
    ]
    which = f" (by {key_label(link.child_key)})" if twins[1:] else ""
    if link.parent == name:
        counts = tuple(side.parent[0] for side in links)
        return _Relation(links, [Feature(f"number of {link.child}{which}", None, True, counts)], [])
    theirs = []
    with suppress(Undefined):  # A parent may have nothing but keys and identifiers.
        theirs = await _features(database, link.parent)
    named = [
        replace(f, name=f"{link.parent}.{f.name}{which}", crosses_units=not owns) for f in theirs
    ]
    return _Relation(links, named, (await _entity(database, link.parent))[0] if owns else [])


def _side_by_side(
    side: int, own: list[Feature], key: list[Fields], relations: list[_Relation]
) -> tuple[Fields, Fields]:
    """Give one side's features, and the key of its units, as columns of one table."""
    features, unit = tuple(f.fields[side] for f in own), tuple(part[side] for part in key)
    table: Table = features[0].table
    stored = table
    ends = (
        r.links[side].parent if r.links[side].parent[0].table is stored else r.links[side].child
        for r in relations
    )
    keys = (field for end in (*ends, *(owner.key for owner in stored.owners)) for field in end)
    # Where each column of the stored table has got to. Keys are carried along for later steps.
    carried: dict[object, Field] = {field: field for field in (*features, *unit, *keys)}
    wanted: list[object] = list(features)
    unit_at: list[object] = list(unit)
    for relation in relations:
        link, fields = relation.links[side], tuple(carried.values())
        names = [*(str(field.name) for field in fields), *(f.name for f in relation.features)]
        if link.parent[0].table is stored:
            link = Link(tuple(carried[field] for field in link.parent), link.child)
            table = WithChildren(names, link, fields)
        else:
            link = Link(link.parent, tuple(carried[field] for field in link.child))
            theirs = (*(f.fields for f in relation.features), *relation.above)
            names += [""] * len(relation.above)
            table = WithParent(names, link, fields, tuple(each[side] for each in theirs))
        table.untyped = stored.untyped
        above = [(relation, part) for part in relation.above]
        carried = dict(zip([*carried, *relation.features, *above], table.fields(), strict=True))
        wanted += relation.features
        unit_at = [*above] or unit_at
    if relations:  # So that redaction still knows whose the rows are.
        table.owners = tuple(
            replace(owner, key=tuple(carried[field] for field in owner.key))
            for owner in stored.owners
        )
    return tuple(carried[each] for each in wanted), tuple(carried[each] for each in unit_at)


def _numbered(labels: pl.Series) -> Array:
    """Number the units in their order of appearance. A row without a label is its own."""
    rows = pl.DataFrame({"label": labels}).with_row_index()
    first = pl.col("index").min().over("label")
    own = pl.when(pl.col("label").is_null()).then("index").otherwise(first)
    return rows.select(own.rank("dense").cast(pl.Int64) - 1).to_series().to_numpy()
