"""The checks for copied records."""

from functools import partial

import polars as pl

from synthcheck.dataset.database import Database, MatchedColumn, MatchedTable
from synthcheck.findings.copies import measure_copies
from synthcheck.findings.diagnosis import Score, Undefined
from synthcheck.findings.identifiers import may_identify, measure_identifiers
from synthcheck.findings.near_copies import measure_near_copies
from synthcheck.findings.sides import read_sides
from synthcheck.metadata import Name
from synthcheck.reports.properties.base import Property, Settings, Task
from synthcheck.summaries.base import gather
from synthcheck.summaries.counts.nulls import Dtype
from synthcheck.summaries.rows.matches import REAL, SameRecord

EXACT_COPIES, NEAR_COPIES, IDENTIFIERS = "ExactCopies", "NearCopies", "IdentifierReuse"


def _own_keys(table: MatchedTable) -> set[Name]:
    """Give the columns that label rows. The parts of a composite key, such as a date, are data."""
    return table.spec.unique_columns | {table.spec.sequence_key}


def _content(table: MatchedTable, database: Database) -> list[MatchedColumn]:
    """Give the columns that make a record. A copy with a new key and a fake name is still one."""
    keys = _own_keys(table) | database.metadata.references(table.name)
    columns = [c for c in table.statistical() if c.name not in keys and not c.spec.pii]
    if not columns:
        raise Undefined(
            "real",
            "There are no numbers, dates or categories to compare rows by: "
            "keys, free text and personal identifiers are left out.",
        )
    if all(column.absent for column in columns):
        raise Undefined("synthetic", "The synthetic table has none of the columns to compare.")
    return [column for column in columns if not column.absent]


async def _exact_copies(table: MatchedTable, database: Database) -> Score:
    columns = _content(table, database)
    sides = await read_sides(columns)
    numeric = [place for place, column in enumerate(columns) if column.spec.sdtype == "numerical"]
    shapes = zip(numeric, await gather(Dtype(sides[REAL][p]) for p in numeric), strict=True)
    floats = tuple(place for place, shape in shapes if shape.values.dtype == pl.Float64)
    return await measure_copies(SameRecord(sides, floats), table.name)


async def _near_copies(table: MatchedTable, database: Database) -> Score:
    if table.holdout is None:
        raise Undefined(
            "real",
            "Near copies can be told from chance only with a holdout: real rows of this table "
            "that the generator never saw. Pass them with --holdout.",
        )
    return await measure_near_copies(_content(table, database))


async def _plan_copies(database: Database, settings: Settings) -> list[Task]:
    return [
        Task(metric, name, [], partial(measure, table, database), {"Table": name})
        for name, table in database.tables.items()
        for metric, measure in ((EXACT_COPIES, _exact_copies), (NEAR_COPIES, _near_copies))
    ]


async def _plan_identifiers(database: Database, settings: Settings) -> list[Task]:
    places = [(t, column) for t in database.tables.values() for column in t.columns.values()]
    chosen = await gather(
        may_identify(
            column, column.name in _own_keys(t), column.name in database.metadata.references(t.name)
        )
        for t, column in places
    )
    return [
        Task(
            IDENTIFIERS,
            column.table,
            [column],
            partial(measure_identifiers, column),
            {"Table": column.table, "Column": column.name},
        )
        for (_, column), is_chosen in zip(places, chosen, strict=True)
        if is_chosen
    ]


PRIVACY: tuple[Property, ...] = (
    Property(
        "Copied Rows",
        "privacy",
        ("Table", "Metric", "Score"),
        _plan_copies,
        own_metrics=(EXACT_COPIES, NEAR_COPIES),
    ),
    Property(
        "Personal Identifiers",
        "privacy",
        ("Table", "Column", "Metric", "Score"),
        _plan_identifiers,
        own_metrics=(IDENTIFIERS,),
    ),
)
