"""The rows that a model is fitted to: all of them, in an order that only their values decide."""

import sys
from collections.abc import Sequence

import polars as pl

from synthcheck.checks.privacy.base import by_name, read_sides
from synthcheck.columns.column import Array
from synthcheck.columns.table import Fields
from synthcheck.dataset.database import MatchedColumn, MatchedTable
from synthcheck.errors import IncomputableMetricError
from synthcheck.summaries.base import gather
from synthcheck.summaries.rows.distinct import require_room
from synthcheck.summaries.rows.sample import SeededSample

Columns = list[pl.Series]


def usable_columns(table: MatchedTable) -> list[MatchedColumn]:
    """Give the numbers, dates and categories that are no key and no PII, sorted by name."""
    keys = table.spec.unique_columns
    return by_name([c for c in table.statistical() if c.name not in keys and not c.spec.pii])


def features(table: MatchedTable, *apart: MatchedColumn) -> list[MatchedColumn]:
    """Give the columns that a model learns from, other than those `apart`. There must be one."""
    columns = [column for column in usable_columns(table) if column not in apart]
    if not columns:
        raise IncomputableMetricError(
            "A model needs numbers, dates or categories to learn from, besides keys and PII."
        )
    return columns


async def shuffled(fields: Fields) -> Columns:
    """Hold all rows in a seeded random order. Invalid cells are missing."""
    await require_room(fields)
    return (await SeededSample(fields, sys.maxsize)).columns


async def rows_of(columns: list[MatchedColumn]) -> list[Columns]:
    """Give the real, the synthetic and, if there are any, the validation rows."""
    return await gather(map(shuffled, await read_sides(columns)))


def stack(*sides: Sequence[pl.Series]) -> Columns:
    """Put the rows of several sides one after the other."""
    return [pl.concat(parts) for parts in zip(*sides, strict=True)]


def keep(columns: Sequence[pl.Series], mask: Array) -> Columns:
    """Keep the rows that a mask marks."""
    return [values.filter(pl.Series(mask)) for values in columns]
