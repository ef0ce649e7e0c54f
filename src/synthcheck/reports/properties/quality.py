"""The properties of the Quality Report."""

import itertools
from functools import partial

from synthcheck.dataset.database import Database, MatchedColumn, MatchedTable
from synthcheck.metadata import Relationship
from synthcheck.metadata.model import key_label
from synthcheck.multi_table import CardinalityShapeSimilarity
from synthcheck.reports.properties.base import MEETS, Property, Settings, Task
from synthcheck.reports.properties.trends import trend_tasks
from synthcheck.reports.properties.validity import column_task
from synthcheck.single_column import KSComplement, MissingValueSimilarity, TVComplement
from synthcheck.summaries.base import gather, shared
from synthcheck.summaries.counts.nulls import CountNulls
from synthcheck.summaries.keys.links import Joined
from synthcheck.summaries.pairs.pair import Variable

TREND_HEADINGS = (
    *("Column 1", "Column 2", "Metric", "Score"),
    *("Real Correlation", "Synthetic Correlation", "Real Association", MEETS),
)


async def _plan_shapes(database: Database, settings: Settings) -> list[Task]:
    columns = [column for table in database.tables.values() for column in table.statistical()]
    tasks = [column_task(KSComplement if c.spec.continuous else TVComplement, c) for c in columns]
    if settings.thorough:
        with_nulls = itertools.compress(columns, await gather(map(_has_missing, columns)))
        tasks += [
            column_task(MissingValueSimilarity, column, counted=False) for column in with_nulls
        ]
    return tasks


async def _has_missing(column: MatchedColumn) -> bool:
    null_counts = await gather(map(CountNulls, await column.read()))
    return not column.absent and any(cells.missing for cells in null_counts)


async def _plan_pairs(database: Database, settings: Settings) -> list[Task]:
    async def plan(table: MatchedTable) -> list[Task]:
        columns = table.statistical()
        variables = await gather(column.variable() for column in columns if columns[1:])
        pairs = itertools.combinations(range(len(columns)), 2)
        return await trend_tasks(columns, variables, pairs, settings, {"Table": table.name})

    return [task for tasks in await gather(map(plan, database.tables.values())) for task in tasks]


async def _plan_cardinality(database: Database, settings: Settings) -> list[Task]:
    tasks = []
    for link in database.metadata.relationships:
        parents, children = database.key_columns(link)
        labels = {
            "Child Table": link.child,
            "Parent Table": link.parent,
            "Foreign Key": key_label(link.child_key),
        }
        measure = partial(CardinalityShapeSimilarity.measure, *database.links(link))
        tasks.append(
            Task("CardinalityShapeSimilarity", link.child, children, measure, labels, parents)
        )
    return tasks


@shared
async def joined_variables(database: Database, link: Relationship) -> list[Variable]:
    """Give the parent's and then the child's columns, over the children that have a parent."""
    parents, children = (database.tables[name].statistical() for name in (link.parent, link.child))
    variables = await gather(column.variable() for column in parents + children)
    real_link, synthetic_link = await gather(side.read() for side in database.links(link))
    real = Joined(real_link, tuple(v.real for v in variables), len(parents))
    synthetic = Joined(synthetic_link, tuple(v.synthetic for v in variables), len(parents))
    return [
        Variable(real.field(i), synthetic.field(i), v.continuous) for i, v in enumerate(variables)
    ]


async def _plan_intertable(database: Database, settings: Settings) -> list[Task]:
    async def plan(link: Relationship) -> list[Task]:
        parents, children = (database.tables[t].statistical() for t in (link.parent, link.child))
        if not parents or not children:
            return []
        columns, variables = parents + children, await joined_variables(database, link)
        pairs = itertools.product(range(len(parents)), range(len(parents), len(columns)))
        labels = {"Parent Table": link.parent, "Child Table": link.child}
        labels["Foreign Key"] = str(key_label(link.child_key))
        keys = [column for side in database.key_columns(link) for column in side]
        return await trend_tasks(columns, variables, pairs, settings, labels, keys)

    links = database.metadata.relationships
    return [task for tasks in await gather(map(plan, links)) for task in tasks]


COLUMN_SHAPES = Property(
    "Column Shapes", "quality", ("Table", "Column", "Metric", "Score"), _plan_shapes
)
COLUMN_PAIR_TRENDS = Property(
    "Column Pair Trends", "quality", ("Table", *TREND_HEADINGS), _plan_pairs
)
CARDINALITY = Property(
    "Cardinality",
    "quality",
    ("Child Table", "Parent Table", "Foreign Key", "Metric", "Score"),
    _plan_cardinality,
    relational=True,
)
INTERTABLE_TRENDS = Property(
    "Intertable Trends",
    "quality",
    ("Parent Table", "Child Table", "Foreign Key", *TREND_HEADINGS),
    _plan_intertable,
    relational=True,
)
QUALITY: tuple[Property, ...] = (COLUMN_SHAPES, COLUMN_PAIR_TRENDS, CARDINALITY, INTERTABLE_TRENDS)
