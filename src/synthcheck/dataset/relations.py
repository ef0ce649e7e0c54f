"""Foreign keys, inferred from names and from containment in the real data."""

from dataclasses import dataclass

from msgspec.structs import replace

from synthcheck.columns.table import Field
from synthcheck.dataset.hints import KEY_WORDS, is_key_name, words
from synthcheck.dataset.infer import ID
from synthcheck.dataset.resolve import Markers, as_key, as_link
from synthcheck.metadata import Metadata, Name, Relationship, TableSpec
from synthcheck.summaries.base import gather
from synthcheck.summaries.counts.nulls import kind_of
from synthcheck.summaries.keys.links import Link, Referencing
from synthcheck.summaries.keys.uniqueness import Uniqueness
from synthcheck.wording import percent

CONTAINED_IF_NAMED = 0.5
CONTAINED_IF_UNNAMED = 0.9

FieldsByTable = dict[str, dict[Name, Field]]


@dataclass(frozen=True)
class _Candidate:
    relationship: Relationship
    named: bool
    contained: float


async def infer_relationships(
    tables: dict[str, TableSpec], fields: FieldsByTable, markers: Markers
) -> tuple[Metadata, list[str]]:
    """Find each column's parent, if it has one, and say what was assumed."""
    pairs = [
        Relationship(parent, (key,), child, (column,))
        for child, child_spec in tables.items()
        for column, spec in child_spec.columns.items()
        for parent, parent_spec in tables.items()
        for key in _parent_keys(parent_spec)
        if parent != child and spec.sdtype in ("id", "categorical", "numerical")
    ]
    weighed = await gather(_weigh(pair, tables, fields, markers) for pair in pairs)
    best: dict[tuple[str, Name], _Candidate] = {}
    for found in sorted(filter(None, weighed), key=lambda c: (not c.named, -c.contained)):
        link = found.relationship
        if (link.parent, link.parent_key[0]) not in best:  # Two keys do not refer to each other.
            best.setdefault((link.child, link.child_key[0]), found)
    chosen = sorted(best.values(), key=lambda found: pairs.index(found.relationship))
    tables, notes = dict(tables), []
    for found in chosen:
        link = found.relationship
        child, parent = tables[link.child], tables[link.parent]
        tables[link.child] = replace(child, columns=child.columns | {link.child_key[0]: ID})
        columns = parent.columns | {link.parent_key[0]: ID}
        tables[link.parent] = replace(parent, columns=columns, primary_key=link.parent_key)
        notes.append(
            f"Assumed that {link.child}.{link.child_key[0]} refers to "
            f"{link.parent}.{link.parent_key[0]}, which holds {percent(found.contained, 0)} "
            "of its real values."
        )
    return Metadata(tables, tuple(found.relationship for found in chosen)), notes


def _parent_keys(spec: TableSpec) -> tuple[Name, ...]:
    """Give the primary key. A small lookup table shows its key only by being referred to."""
    if spec.primary_key:
        return spec.primary_key
    return tuple(
        n for n, column in list(spec.columns.items())[:1] if column.sdtype == "categorical"
    )


def _names_agree(link: Relationship) -> bool:
    key, column = words(link.parent_key[0]), words(link.child_key[0])
    if set(key) - KEY_WORDS and column[-len(key) :] == key:
        return True
    stem, table = "".join(w for w in column if w not in KEY_WORDS), "".join(words(link.parent))
    singulars = {table, table.removesuffix("s"), table.removesuffix("es"), table[:-3] + "y"}
    return stem in singulars or (is_key_name(link.child_key[0]) and stem.endswith(tuple(singulars)))


async def _weigh(
    link: Relationship, tables: dict[str, TableSpec], fields: FieldsByTable, markers: Markers
) -> _Candidate | None:
    named, column = _names_agree(link), link.child_key[0]
    is_own_key = tables[link.child].primary_key == link.child_key
    if not named and (is_own_key or tables[link.child].columns[column].sdtype == "numerical"):
        return None
    stored = fields[link.parent][link.parent_key[0]], fields[link.child][column]
    parent, child = await as_link(*stored, markers)
    (parent_alone,) = await as_key(stored[:1], markers)
    if not named and await kind_of(parent_alone) != "text":
        return None  # Small numbers fall among serial keys by chance.
    keys, references = await Uniqueness((parent,)), await Referencing(Link((parent,), (child,)))
    present = references.rows - references.blank
    if keys.distinct < keys.rows or not present or (is_own_key and references.rows > keys.rows):
        return None
    contained = 1 - references.orphans / present
    needed = CONTAINED_IF_NAMED if named else CONTAINED_IF_UNNAMED
    return _Candidate(link, named, contained) if contained >= needed else None
