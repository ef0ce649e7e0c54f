"""Finding the keys that a constraint names, and reading several so that they can be matched."""

from collections.abc import Sequence

from synthcheck.checks.constraints.base import find_columns
from synthcheck.checks.constraints.parameters import Key, key_names
from synthcheck.columns.table import Fields
from synthcheck.dataset.database import Database, MatchedColumn, MatchedTable
from synthcheck.dataset.resolve import AsWritten, Markers, as_link, comparable
from synthcheck.errors import ConstraintNotApplicableError
from synthcheck.metadata import Relationship
from synthcheck.summaries.base import gather
from synthcheck.wording import counted, quote

KeyColumns = list[MatchedColumn]


def primary_key(table: MatchedTable, constraint: str) -> KeyColumns:
    """Give the primary key of a table that must have one."""
    if not table.spec.primary_key:
        raise ConstraintNotApplicableError(
            f"The constraint {constraint} needs metadata that gives {quote(table.name)} a "
            "primary key."
        )
    return find_columns(table, table.spec.primary_key, constraint)


def require_same_width(keys: Sequence[KeyColumns], constraint: str) -> None:
    """Stop unless keys that are to be matched have as many columns each."""
    first = keys[0]
    if other := next((key for key in keys if len(key) != len(first)), None):
        raise ConstraintNotApplicableError(
            f"The constraint {constraint} needs keys with as many columns each, but that of "
            f"{quote(first[0].table)} has {counted(len(first), 'column')} and that of "
            f"{quote(other[0].table)} has {len(other)}."
        )


def find_relationship(
    database: Database, parent: MatchedTable, child: MatchedTable, key: Key | None, constraint: str
) -> Relationship:
    """Find the relationship of two tables. A foreign key that is in none names the primary key."""
    found = [
        link
        for link in database.metadata.relationships
        if (link.parent, link.child) == (parent.name, child.name)
    ]
    if key is None:
        if len(found) == 1:
            return found[0]
        raise ConstraintNotApplicableError(
            f"The constraint {constraint} needs a foreign_key, as the metadata has "
            f"{'several relationships' if found else 'no relationship'} from {quote(child.name)} "
            f"to {quote(parent.name)}."
        )
    columns = find_columns(child, key_names(key), constraint)
    names = tuple(column.name for column in columns)
    if described := [link for link in found if link.child_key == names]:
        return described[0]
    require_same_width([primary_key(parent, constraint), columns], constraint)
    return Relationship(parent.name, parent.spec.primary_key, child.name, names)


async def read_keys(keys: Sequence[KeyColumns]) -> list[list[Fields]]:
    """Read the keys of several tables alike: on the synthetic side, and then on the real one."""
    stored = (
        [tuple(column.synthetic for column in key) for key in keys],
        [tuple(column.real for column in key) for key in keys],
    )
    return await gather(as_keys(side, keys[0][0].markers) for side in stored)


async def as_keys(stored: Sequence[Fields], markers: Markers) -> list[Fields]:
    """Read keys so that each matches the others, as a foreign key matches the first."""
    parts = await gather(_alike(fields, markers) for fields in zip(*stored, strict=True))
    return list(zip(*parts, strict=True))


async def _alike(stored: Fields, markers: Markers) -> Fields:
    lead, *others = stored
    pairs = await gather(as_link(lead, other, markers) for other in others or [lead])
    leads = {pair[0].read(dtype=None, tagged=False) for pair in pairs}
    fields = [next(iter(leads)), *(pair[1].read(dtype=None, tagged=False) for pair in pairs)]
    if len(leads) > 1:  # Some are numbers and others text, so all are matched as they are written.
        tidy = any(field.table.untyped for field in stored)
        missing = max((field.parse_options.missing for field in fields), key=len)
        fields = [f.read(tidy=tidy, missing=missing, text_format=AsWritten()) for f in stored]
    return await comparable(tuple(fields[: len(stored)]))
