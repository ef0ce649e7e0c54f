"""The properties of the Diagnostic Report."""

from collections.abc import Awaitable, Callable, Iterator
from functools import partial
from typing import Any

from synthcheck.column_pairs import CardinalityBoundaryAdherence, ReferentialIntegrity
from synthcheck.dataset.database import Database, MatchedColumn, MatchedTable
from synthcheck.findings.diagnosis import Score
from synthcheck.findings.gaps import measure_gaps
from synthcheck.metadata import Name
from synthcheck.metadata.model import key_label
from synthcheck.reports.properties.base import Property, Settings, Task
from synthcheck.reports.properties.rules import CONSTRAINT_VALIDITY
from synthcheck.single_column import (
    BoundaryAdherence,
    CategoryAdherence,
    DatetimeFormatAdherence,
    KeyUniqueness,
    MissingValueSimilarity,
    RegexFormatAdherence,
    SingleColumnMetric,
)
from synthcheck.single_table import TableStructure


def column_task(
    metric: type[SingleColumnMetric], column: MatchedColumn, *options: Any, counted: bool = True
) -> Task:
    """Plan a metric on a column in its settled type."""

    async def measure() -> Score:
        return await metric.measure(*await column.read(), *options)

    return _task(metric, [column], measure, counted)


def _task(
    metric: type[SingleColumnMetric],
    columns: list[MatchedColumn],
    measure: Callable[[], Awaitable[Score]],
    counted: bool = True,
) -> Task:
    labels = {"Table": columns[0].table, "Column": key_label(tuple(c.name for c in columns))}
    return Task(metric.__name__, columns[0].table, columns, measure, labels, counted=counted)


def _key_task(table: MatchedTable, key: tuple[Name, ...]) -> Task:
    columns = [table.columns[name] for name in key]
    sides = tuple(c.real for c in columns), tuple(c.synthetic for c in columns)
    return _task(KeyUniqueness, columns, partial(KeyUniqueness.measure, *sides, columns[0].markers))


def _column_tasks(table: MatchedTable, column: MatchedColumn) -> Iterator[Task]:
    spec = column.spec

    def format_task(metric: type[SingleColumnMetric], format_: str) -> Task:
        arguments = column.real, column.synthetic, format_, column.markers
        return _task(metric, [column], partial(metric.measure, *arguments, quiet=True))

    if spec.continuous and column.name != table.spec.sequence_index:
        bounds = spec.range_min, spec.range_max, spec.range_is_nullable
        yield column_task(BoundaryAdherence, column, *bounds, spec.datetime_format)
        if spec.sdtype == "datetime" and spec.datetime_format is not None:
            yield format_task(DatetimeFormatAdherence, spec.datetime_format)
    if spec.discrete:
        yield column_task(CategoryAdherence, column, spec.range_values, spec.range_is_nullable)
    if (column.name,) in table.spec.keys:
        yield _key_task(table, (column.name,))
    if spec.sdtype == "id" and spec.regex_format is not None:
        yield format_task(RegexFormatAdherence, spec.regex_format)


def _gap_tasks(table: MatchedTable, database: Database) -> Iterator[Task]:
    """Plan a look at the missing cells of the columns that are neither keys nor distributions."""
    keys = database.metadata.references(table.name).union(*table.spec.keys)
    for name, column in table.columns.items():
        if name in table.spec.columns and not (
            name in keys or column.spec.statistical or column.absent
        ):
            yield _task(MissingValueSimilarity, [column], partial(measure_gaps, column), False)


async def _plan_validity(database: Database, settings: Settings) -> list[Task]:
    tasks = []
    for table in database.tables.values():
        tasks += [_key_task(table, key) for key in table.spec.keys if len(key) > 1]
        tasks += [
            task for column in table.columns.values() for task in _column_tasks(table, column)
        ]
        if settings.thorough:
            tasks += _gap_tasks(table, database)
    return tasks


async def _plan_structure(database: Database, settings: Settings) -> list[Task]:
    return [
        Task("TableStructure", name, [], partial(TableStructure.measure, table), {"Table": name})
        for name, table in database.tables.items()
    ]


async def _plan_relationships(database: Database, settings: Settings) -> list[Task]:
    tasks = []
    for link in database.metadata.relationships:
        parents, children = database.key_columns(link)
        labels = {"Parent Table": link.parent, "Child Table": link.child}
        labels |= {
            "Primary Key": key_label(link.parent_key),
            "Foreign Key": key_label(link.child_key),
        }
        for metric in (ReferentialIntegrity, CardinalityBoundaryAdherence):
            measure = partial(metric.measure, *database.links(link))
            tasks.append(Task(metric.__name__, link.child, children, measure, labels, parents))
    return tasks


DATA_VALIDITY = Property(
    "Data Validity", "validity", ("Table", "Column", "Metric", "Score"), _plan_validity
)
DATA_STRUCTURE = Property(
    "Data Structure", "validity", ("Table", "Metric", "Score"), _plan_structure
)
RELATIONSHIP_VALIDITY = Property(
    "Relationship Validity",
    "validity",
    ("Parent Table", "Child Table", "Primary Key", "Foreign Key", "Metric", "Score"),
    _plan_relationships,
    relational=True,
)
VALIDITY: tuple[Property, ...] = (
    DATA_VALIDITY,
    DATA_STRUCTURE,
    RELATIONSHIP_VALIDITY,
    CONSTRAINT_VALIDITY,
)
