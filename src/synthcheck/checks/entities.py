"""The entity, such as a person, that each row of a table belongs to."""

from dataclasses import dataclass

from synthcheck.checks.redaction import owners_of
from synthcheck.columns.table import Fields, Owner
from synthcheck.dataset.database import Database, MatchedColumn, read_columns
from synthcheck.metadata import Relationship
from synthcheck.metadata.model import key_label
from synthcheck.summaries.base import gather, shared
from synthcheck.summaries.keys.uniqueness import GroupSizes


@dataclass(frozen=True)
class Entity:
    """The columns that tell whose a row is, and their relationship if they are a foreign key."""

    key: tuple[MatchedColumn, ...]
    link: Relationship | None


@shared
async def entity_of(database: Database, name: str) -> Entity | None:
    """Give the entity of a table's rows, if both sides have its key.

    A sequence key comes first, then a parent that stands for people, then any but a lookup table.
    Among equals it is the key with the most values: a flight is its plane's, not its airport's.
    """
    table = database.tables[name]
    links = {
        database.links(link)[0].child: link
        for link in usable_links(database, name)
        if link.child == name
    }
    owners = [
        owner
        for owner in await owners_of(table.real)
        if not any(table.columns[field.name].absent for field in owner.key)
    ]

    async def rank(owner: Owner) -> tuple[bool, bool, bool, int, list[str]]:
        names = [field.name for field in owner.key]
        count = (await GroupSizes(owner.key)).rows if owners[1:] else 0
        is_sequence = names == [table.spec.sequence_key] and not owner.parent
        return (
            not is_sequence,
            bool(owner.parent),
            not owner.personal,
            -count,
            list(map(str, names)),
        )

    ranks = await gather(map(rank, owners))
    if not ranks:
        return None
    key = owners[ranks.index(min(ranks))].key
    return Entity(tuple(table.columns[field.name] for field in key), links.get(key))


@shared
async def entity_keys(database: Database, name: str) -> tuple[Fields, Fields] | None:
    """Give the real and the synthetic key of a table's entities, if it has any."""
    entity = await entity_of(database, name)
    return None if entity is None else await read_columns(entity.key)


def usable_links(database: Database, name: str) -> list[Relationship]:
    """Give a table's relationships with other tables, where both sides have the keys."""
    links = (
        link
        for link in database.metadata.relationships
        if (link.parent == name) != (link.child == name) and database.has_keys(link)
    )
    return sorted(links, key=lambda link: (link.parent, link.child, key_label(link.child_key)))
