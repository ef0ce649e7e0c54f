"""The rows of one entity obey or break a rule together, so they count as fewer than they are."""

from typing import NamedTuple

from synthcheck.checks.entities import entity_keys
from synthcheck.columns.column import to_floats
from synthcheck.columns.table import Fields
from synthcheck.dataset.database import Database, MatchedTable
from synthcheck.summaries.base import both, gather, shared
from synthcheck.summaries.keys.uniqueness import GroupSizes
from synthcheck.summaries.rows.predicates import RowTest
from synthcheck.summaries.rows.violations import ClusterSizes, ViolatingEntities

OVERSIZED = 10
"""Synthetic entities with so many times the rows of real ones are not taken for entities."""


class Breaks(NamedTuple):
    """How many of so many synthetic units break a rule, and of so many real trials."""

    broken: float
    units: float
    trials: float
    exceptions: float


async def _entities(key: Fields, rows: int) -> ClusterSizes:
    """Group all rows by entity. A row that belongs to nobody is an entity of its own."""
    found = await GroupSizes(key)
    sizes, times = to_floats(found.values), found.counts
    unowned = rows - int(sizes @ times)
    return ClusterSizes(int(times.sum()) + unowned, float(sizes**2 @ times) + unowned)


@shared
async def rows_per_entity(database: Database, table: MatchedTable) -> float:
    """Give the real rows that count as one piece of evidence: 1 where they have no entity."""
    keys = await entity_keys(database, table.name)
    if keys is None or not table.real_rows:
        return 1.0
    return table.real_rows / (await _entities(keys[0], table.real_rows)).count


async def _violating(test: RowTest | None, key: Fields) -> ClusterSizes | None:
    """Group a test's violations by entity, unless it needs its rows grouped in another way."""
    if test is None:
        return ClusterSizes(0, 0.0)
    stored = [field.stored for field in key]
    usable = (own for own in test.keys or (key,) if [f.stored for f in own] == stored)
    own = next(usable, None)
    if own is None or test.shown[0].table is not key[0].table:
        return None
    return await ViolatingEntities(test, own)


async def compare_breaks(
    database: Database,
    table: MatchedTable,
    test: RowTest,
    real_test: RowTest | None,
    by_row: Breaks,
) -> list[Breaks]:
    """Restate the rows that break a rule in independent units, in each way that is valid.

    One is to count entities. That is blind where entities are so large that each real one has an
    exception, so the other is to divide the rows by the size of the clusters that breaks come in.
    """
    if (keys := await entity_keys(database, table.name)) is None:
        return [by_row]
    (real, synthetic), (exceptions, broken) = await both(
        gather(map(_entities, keys, (table.real_rows, table.synthetic_rows), strict=True)),
        gather(map(_violating, (real_test, test), keys, strict=True)),
    )
    if exceptions is None or broken is None:
        return [by_row]
    trials = max(real.count * by_row.trials / table.real_rows, exceptions.count)
    size = (broken.squares + exceptions.squares) / (by_row.broken + by_row.exceptions)
    # A generator that gives all rows to a few entities must not thereby excuse them.
    largest = real.squares / table.real_rows
    if synthetic.squares / table.synthetic_rows > OVERSIZED * largest:
        size = min(size, largest)
    return [
        Breaks(broken.count, synthetic.count, trials, exceptions.count),
        Breaks(*(count / size for count in by_row)),
    ]
