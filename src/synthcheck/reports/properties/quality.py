"""The properties of the Quality Report."""

import itertools
import math
from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial

from synthcheck.column_pairs import ContingencySimilarity, CorrelationSimilarity
from synthcheck.dataset.database import ColumnPair, Database
from synthcheck.findings.diagnosis import Score, Undefined
from synthcheck.metadata import Relationship
from synthcheck.metadata.model import key_label
from synthcheck.multi_table import CardinalityShapeSimilarity
from synthcheck.reports.properties.base import MEETS, Property, Settings, Task
from synthcheck.reports.properties.validity import column_task
from synthcheck.single_column import KSComplement, MissingValueSimilarity, TVComplement
from synthcheck.summaries.base import gather, shared
from synthcheck.summaries.census import Census
from synthcheck.summaries.keys import Joined
from synthcheck.summaries.pairs import Variable, pair_of

BINS = 10
TREND_HEADINGS = (
    *("Column 1", "Column 2", "Metric", "Score"),
    *("Real Correlation", "Synthetic Correlation", "Real Association", MEETS),
)


async def _plan_shapes(database: Database, settings: Settings) -> list[Task]:
    columns = [column for table in database.tables.values() for column in table.statistical()]
    tasks = [column_task(KSComplement if c.spec.continuous else TVComplement, c) for c in columns]
    if settings.thorough:
        gappy = itertools.compress(columns, await gather(map(_has_missing, columns)))
        tasks += [column_task(MissingValueSimilarity, column, counted=False) for column in gappy]
    return tasks


async def _has_missing(column: ColumnPair) -> bool:
    censuses = await gather(map(Census, await column.read()))
    return not column.absent and any(cells.missing for cells in censuses)


async def _correlation_trend(first: Variable, second: Variable, settings: Settings) -> Score:
    def details(breakdown: dict[str, float]) -> dict[str, float | bool]:
        threshold, real = settings.real_correlation_threshold, breakdown["real"]
        meets = not threshold or abs(real) > threshold
        synthetic = breakdown["synthetic"] if meets else math.nan
        return {"Real Correlation": real, "Synthetic Correlation": synthetic, MEETS: meets}

    try:
        score = await CorrelationSimilarity.measure(first, second)
    except Undefined as undefined:
        undefined.breakdown = details(undefined.breakdown)
        raise
    return replace(score, breakdown=details(score.breakdown))


async def _contingency_trend(first: Variable, second: Variable, settings: Settings) -> Score:
    threshold = settings.real_association_threshold
    pair = await pair_of(first, second, BINS)
    strength = await pair.association() if threshold else math.nan
    details = {"Real Association": strength, MEETS: not threshold or strength > threshold}
    if not details[MEETS] and not settings.thorough:
        return Score(math.nan, details)
    try:
        return replace(await ContingencySimilarity.measure(first, second, BINS), breakdown=details)
    except Undefined as undefined:
        undefined.breakdown = details
        raise


def _trend_task(
    table: str,
    columns: tuple[ColumnPair, ColumnPair],
    variables: Callable[[], Awaitable[list[Variable]]],
    settings: Settings,
    labels: dict[str, str],
) -> Task:
    numeric = all(column.spec.continuous for column in columns)

    async def measure() -> Score:
        first, second = await variables()
        if settings.thorough:  # Count every table that will be needed, in one pass.
            pairs = await gather(
                pair_of(first, second, bins) for bins in ((None,) if numeric else (None, BINS))
            )
            await gather(pair.tables() for pair in pairs)
        return await (_correlation_trend if numeric else _contingency_trend)(
            first, second, settings
        )

    metric = CorrelationSimilarity if numeric else ContingencySimilarity
    names = {"Column 1": columns[0].name, "Column 2": columns[1].name}
    return Task(metric.__name__, table, columns, measure, labels | names)


async def _plan_pairs(database: Database, settings: Settings) -> list[Task]:
    variable = shared(ColumnPair.variable)
    return [
        _trend_task(
            name,
            pair,
            partial(gather, [variable(column) for column in pair]),
            settings,
            {"Table": name},
        )
        for name, table in database.tables.items()
        for pair in itertools.combinations(table.statistical(), 2)
    ]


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
    tasks = []
    for link in database.metadata.relationships:
        parents, children = (
            database.tables[name].statistical() for name in (link.parent, link.child)
        )
        foreign_key = str(key_label(link.child_key))
        labels = {
            "Parent Table": link.parent,
            "Child Table": link.child,
            "Foreign Key": foreign_key,
        }
        keys = [column for side in database.key_columns(link) for column in side]
        for (i, parent), (j, child) in itertools.product(
            enumerate(parents), enumerate(children, len(parents))
        ):
            variables = partial(_joined_pair, database, link, i, j)
            tasks.append(
                replace(
                    _trend_task(link.child, (parent, child), variables, settings, labels),
                    needs=keys,
                )
            )
    return tasks


async def _joined_pair(database: Database, link: Relationship, *places: int) -> list[Variable]:
    variables = await joined_variables(database, link)
    return [variables[place] for place in places]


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
