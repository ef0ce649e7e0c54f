"""Foreign keys inferred from the real data.

Candidates are looked up by name and by value, so the work grows with the tables, not their pairs.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import compress, product

import polars as pl
from msgspec.structs import replace

from synthcheck.columns.table import Field
from synthcheck.dataset.hints import KEY_WORDS, is_key_name, words
from synthcheck.dataset.infer import ID, FieldsByTable
from synthcheck.dataset.resolve import Markers, as_key, as_link
from synthcheck.metadata import Metadata, Name, Relationship, TableSpec
from synthcheck.summaries.base import both, gather
from synthcheck.summaries.counts.nulls import kind_of
from synthcheck.summaries.counts.values import known_counts
from synthcheck.summaries.keys.links import Link, Referencing
from synthcheck.summaries.keys.uniqueness import Uniqueness
from synthcheck.wording import percent

CONTAINED_IF_NAMED = 0.5
CONTAINED_IF_UNNAMED = 0.9
FEW_KEYS = 3
"""Up to so many text keys are each tried on every column, which is quicker than an index."""

Place = tuple[str, Name]
"""A table and one of its columns."""


@dataclass(frozen=True)
class _Candidate:
    relationship: Relationship
    named: bool
    contained: float


async def infer_relationships(
    known: Metadata, fields: FieldsByTable, markers: Markers
) -> tuple[Metadata, list[str]]:
    """Find more foreign keys by names and by containment of values, and say what was assumed."""
    tables, linked = known.tables, {(link.parent, link.child) for link in known.relationships}
    keys = [(name, key) for name, spec in tables.items() for key in _parent_keys(spec)]
    taken = {(link.child, name) for link in known.relationships for name in link.child_key}
    columns = [
        (table, name)
        for table, spec in tables.items()
        for name, column in spec.columns.items()
        if len(tables) > 1 and (table, name) not in taken
        if column.sdtype in ("id", "categorical", "numerical")
    ]
    labels = [
        (table, name)
        for table, name in columns
        if tables[table].columns[name].sdtype != "numerical"
        and tables[table].primary_key != (name,)
    ]
    named = {pair for pair in _by_name(keys, columns) if _names_agree(*pair)}
    column_order, key_order = ({p: i for i, p in enumerate(some)} for some in (columns, keys))
    candidates = named.union(await _by_value(keys, labels, fields, markers) if labels else ())
    pairs = {
        Relationship(parent, (key,), child, (column,)): ((child, column), (parent, key)) in named
        for (child, column), (parent, key) in sorted(
            candidates, key=lambda pair: (column_order[pair[0]], key_order[pair[1]])
        )
        if parent != child and (child, parent) not in linked
    }
    weighed = await gather(_weigh(*pair, tables, fields, markers) for pair in pairs.items())
    best: dict[tuple[str, Name], _Candidate] = {}
    for found in sorted(filter(None, weighed), key=lambda c: (not c.named, -c.contained)):
        link = found.relationship
        if (link.parent, link.parent_key[0]) not in best:  # Two keys do not refer to each other.
            best.setdefault((link.child, link.child_key[0]), found)
    chosen = [best[column] for column in columns if column in best]
    tables, notes = dict(tables), []
    for found in chosen:
        link = found.relationship
        child, parent = tables[link.child], tables[link.parent]
        tables[link.child] = replace(child, columns=child.columns | {link.child_key[0]: ID})
        keyed = parent.columns | {link.parent_key[0]: ID}
        tables[link.parent] = replace(parent, columns=keyed, primary_key=link.parent_key)
        notes.append(
            f"Assumed that {link.child}.{link.child_key[0]} refers to "
            f"{link.parent}.{link.parent_key[0]}, which holds {percent(found.contained, 0)} "
            "of its real values."
        )
    return Metadata(
        tables, (*known.relationships, *(found.relationship for found in chosen))
    ), notes


def _parent_keys(spec: TableSpec) -> tuple[Name, ...]:
    """Give the primary key. A small lookup table shows its key only by being referred to."""
    if spec.primary_key:
        return spec.primary_key if len(spec.primary_key) == 1 else ()
    return tuple(
        n for n, column in list(spec.columns.items())[:1] if column.sdtype == "categorical"
    )


def _stem(name: Name) -> str:
    return "".join(word for word in words(name) if word not in KEY_WORDS)


def _table_forms(name: str) -> set[str]:
    """Give a table's name as it is, and in what may be the singular."""
    table = "".join(words(name))
    return {table, table.removesuffix("s"), table.removesuffix("es"), re.sub("ies$", "y", table)}


def _names_agree(child: Place, parent: Place) -> bool:
    key, column = words(parent[1]), words(child[1])
    if set(key) - KEY_WORDS and column[-len(key) :] == key:
        return True
    stem, forms = _stem(child[1]), _table_forms(parent[0])
    # A letter or two end many a word by chance.
    endings = tuple(form for form in forms if len(form) > 2 or form in column)
    return stem in forms - {""} or (is_key_name(child[1]) and stem.endswith(endings))


async def _weigh(
    link: Relationship,
    named: bool,
    tables: dict[str, TableSpec],
    fields: FieldsByTable,
    markers: Markers,
) -> _Candidate | None:
    is_own_key = tables[link.child].primary_key == link.child_key
    stored = fields[link.parent][link.parent_key[0]], fields[link.child][link.child_key[0]]
    parent, child = await as_link(*stored, markers)
    keys, references = await Uniqueness((parent,)), await Referencing(Link((parent,), (child,)))
    present = references.rows - references.blank
    if keys.distinct < keys.rows or not present or (is_own_key and references.rows > keys.rows):
        return None
    contained = 1 - references.orphans / present
    needed = CONTAINED_IF_NAMED if named else CONTAINED_IF_UNNAMED
    return _Candidate(link, named, contained) if contained >= needed else None


def _by_name(keys: list[Place], columns: list[Place]) -> Iterable[tuple[Place, Place]]:
    """Give the columns and keys whose names may agree."""
    index: dict[object, list[Place]] = defaultdict(list)
    for table, key in keys:
        own_words = [tuple(words(key))] if set(words(key)) - KEY_WORDS else []
        for entry in (*own_words, *_table_forms(table)):
            index[entry].append((table, key))
    for column in columns:
        for whole in (tuple(words(column[1])), _stem(column[1])):
            for start in range(len(whole) + 1):
                yield from ((column, key) for key in index.get(whole[start:], ()))


async def _by_value(
    keys: list[Place], columns: list[Place], fields: FieldsByTable, markers: Markers
) -> Iterable[tuple[Place, Place]]:
    """Give the columns and text keys that share a value, or whose values are too many to tell.

    Small integers match serial keys by chance, so numbers take no part.
    """

    async def is_text_key(field: Field) -> bool:
        return await kind_of((await as_key((field,), markers))[0]) == "text"

    keys = list(compress(keys, await gather(is_text_key(fields[t][c]) for t, c in keys)))
    kinds = await gather(kind_of(fields[t][c]) for t, c in columns)
    columns = [column for column, kind in zip(columns, kinds, strict=True) if kind != "number"]
    if len(keys) <= FEW_KEYS:
        return product(columns, keys)
    places = list(dict.fromkeys([*keys, *columns]))
    hashes = await gather(_value_hashes(fields[t][c], markers) for t, c in places)
    listed = {place: each for place, each in zip(places, hashes, strict=True) if each is not None}

    def frame(some: list[Place]) -> pl.DataFrame:
        lists = pl.Series([listed.get(place) for place in some], dtype=pl.List(pl.UInt64))
        return lists.to_frame("hash").with_row_index().explode("hash")

    shared = frame(columns).join(frame(keys), "hash").drop("hash").unique()
    return [
        *((columns[column], keys[key]) for column, key in shared.iter_rows()),
        *product((column for column in columns if column not in listed), keys),
        *product(columns, (key for key in keys if key not in listed)),
    ]


async def _value_hashes(stored: Field, markers: Markers) -> pl.Series | None:
    """Hash the distinct values, alike however they are read. None if they cannot be listed."""
    (field,) = await as_key((stored,), markers)
    counts, kind = await both(known_counts(field), kind_of(field))
    if counts is None or (kind not in ("text", "empty") and not counts.values.dtype.is_integer()):
        return None
    text = counts.values.drop_nulls().cast(pl.String)
    return text.str.strip_chars().str.normalize("NFC").hash()
