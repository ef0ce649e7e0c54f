"""The entities, such as people, by which the checks of single rows judge chance."""

from synthcheck.checks.entities import entity_of
from synthcheck.checks.privacy.base import FEWEST_ENTITIES, read_sides
from synthcheck.checks.redaction import owners_of
from synthcheck.columns.table import Fields
from synthcheck.dataset.database import Database
from synthcheck.summaries.base import shared
from synthcheck.summaries.keys.uniqueness import Uniqueness
from synthcheck.summaries.rows.matches import REAL, SYNTHETIC, Matches, SameRow


@shared
async def people_keys(database: Database, name: str) -> tuple[Fields, ...]:
    """Give the entity's key on each side, holdout included, or nothing if rows count singly.

    A few entities cannot stand for fresh ones. And those that may be no people, such as shops,
    can be the same on both sides on purpose: fresh rows would then have their like among them.
    """
    entity = await entity_of(database, name)
    if entity is None:
        return ()
    keys = await read_sides(entity.key)
    if (await Uniqueness(keys[REAL])).distinct < FEWEST_ENTITIES:
        return ()
    stored = tuple(column.real for column in entity.key)
    owners = await owners_of(database.tables[name].real)
    guessed = database.inferred and entity.link is None
    if guessed or not any(owner.personal for owner in owners if owner.key == stored):
        shared_keys = (await Matches(SameRow(keys[:2])))[SYNTHETIC]
        if shared_keys.share > 0.5:
            return ()
    return keys
