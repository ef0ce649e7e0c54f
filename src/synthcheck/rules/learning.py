"""Every rule of a table, in a number of passes that does not depend on its width."""

from collections.abc import Iterable

from synthcheck.dataset.database import Database, MatchedColumn, MatchedTable
from synthcheck.rules.dependencies import Dependency, dependency_rules, find_dependencies
from synthcheck.rules.facets import gap_facet, value_facet
from synthcheck.rules.orders import learn_orders
from synthcheck.rules.quantities import quantity
from synthcheck.rules.rule import Rule, Standard
from synthcheck.rules.whole_numbers import learn_whole
from synthcheck.summaries.base import both, gather


def standard_of(database: Database) -> Standard:
    """Share the false alarm rate among all pairs of columns, in all tables."""
    return Standard(max(1, sum(len(table.columns) ** 2 for table in database.tables.values())))


async def learn(database: Database, table: MatchedTable) -> list[Rule]:
    """Give the rules that the real rows never break and no others imply, the surest first."""
    standard = standard_of(database)
    described = [column for column in table.columns.values() if column.spec.sdtype != "unknown"]
    unique = table.spec.unique_columns
    nullable = [column for column in described if column.name not in unique]
    # A generator numbers its rows anew, so the value of a key means nothing on the other side.
    foreign = database.metadata.references(table.name) | {table.spec.sequence_key}
    valued = [
        c for c in nullable if c.spec.statistical and not c.spec.pii and c.name not in foreign
    ]
    (dependent, dependencies), numeric = await both(
        _dependencies(table, valued, nullable, standard), _numeric(table, valued, standard)
    )
    fixers = _fixers(valued, dependencies)
    numeric = [r for r in numeric if not set.intersection(*(fixers[c] for c in r.columns))]
    return sorted(dependent + numeric, key=lambda rule: -rule.evidence)


async def _dependencies(
    table: MatchedTable,
    valued: list[MatchedColumn],
    nullable: list[MatchedColumn],
    standard: Standard,
) -> tuple[list[Rule], list[Dependency]]:
    offered = await gather([*map(value_facet, valued), *map(gap_facet, nullable)])
    facets = [facet for facet in offered if facet is not None]
    found = await find_dependencies(table, facets, standard)
    return dependency_rules(table, facets, found), list(found.values())


async def _numeric(
    table: MatchedTable, columns: list[MatchedColumn], standard: Standard
) -> list[Rule]:
    quantities = [each for each in await gather(map(quantity, columns)) if each is not None]
    numbers, dates = ([q for q in quantities if q.kind == kind] for kind in ("number", "datetime"))
    learned = await gather(
        [
            *(learn_orders(table, alike, standard) for alike in (numbers, dates)),
            *(learn_whole(table, q, standard) for q in numbers if q.column.spec.continuous),
        ]
    )
    return [rule for rules in learned for rule in rules]


def _fixers(
    columns: list[MatchedColumn], dependencies: Iterable[Dependency]
) -> dict[MatchedColumn, set[MatchedColumn]]:
    """Give the categories that fix each column's value.

    Columns that one category fixes can only hold what real rows hold, so they need no other rule.
    """
    fixers = {column: {column} if column.spec.discrete else set() for column in columns}
    for each in dependencies:
        if (
            each.source.column.spec.discrete
            and each.source.complete
            and not each.target.is_null_flag
        ):
            fixers[each.target.column].add(each.source.column)
    return fixers
