"""The entity, such as a person, that each row of a table belongs to."""

from dataclasses import dataclass

from synthcheck.checks.redaction import owners_of
from synthcheck.dataset.database import Database, MatchedColumn
from synthcheck.metadata import Relationship
from synthcheck.metadata.model import key_label
from synthcheck.summaries.base import shared


@dataclass(frozen=True)
class Entity:
    """The columns that tell whose a row is, and their relationship if they are a foreign key."""

    key: tuple[MatchedColumn, ...]
    link: Relationship | None


@shared
async def entity_of(database: Database, name: str) -> Entity | None:
    """Give the entity of a table's rows, if both sides have its key.

    A sequence key comes first, then a parent that stands for people, then any but a lookup table.
    """
    table = database.tables[name]
    links = {
        database.links(link)[0].child: link
        for link in usable_links(database, name)
        if link.child == name
    }
    for owner in sorted(
        await owners_of(table.real),
        key=lambda o: (bool(o.parent), not o.personal, [str(f.name) for f in o.key]),
    ):
        key = tuple(table.columns[field.name] for field in owner.key)
        if not any(column.absent for column in key):
            return Entity(key, links.get(owner.key))
    return None


def usable_links(database: Database, name: str) -> list[Relationship]:
    """Give a table's relationships with other tables, where both sides have the keys."""
    links = (
        link
        for link in database.metadata.relationships
        if (link.parent == name) != (link.child == name)
        and not any(column.absent for end in database.key_columns(link) for column in end)
    )
    return sorted(links, key=lambda link: (link.parent, link.child, key_label(link.child_key)))
