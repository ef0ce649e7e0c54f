"""A table's features, and the seeded samples of them that models are fitted to."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from synthcheck.checks.base import Scope
from synthcheck.checks.privacy.base import by_name, read_sides, record_columns
from synthcheck.checks.score import require_values
from synthcheck.columns.column import Array
from synthcheck.columns.table import Fields
from synthcheck.dataset.database import MatchedColumn
from synthcheck.summaries.base import both, gather, shared
from synthcheck.summaries.counts.nulls import height
from synthcheck.summaries.rows.sample import SeededSample

SAMPLE_ROWS = 25_000


@dataclass(frozen=True, eq=False)
class Feature:
    """Something known about each row of a table.

    Attributes:
        name: What a check's `columns` and messages call it.
        column: The column that it comes from, if it is not a count of children.
        fields: Its values in all real, synthetic and, if there are any, holdout rows.
    """

    name: str
    column: MatchedColumn | None
    continuous: bool
    fields: Fields


@dataclass(frozen=True, eq=False)
class Side:
    """A sample of one side, in random order.

    Attributes:
        columns: One for each feature.
        units: Numbers the rows so that those of one entity or parent, which are not independent,
            have the same. They belong in one fold, and count once in an interval.
        total: The rows of the whole table.
    """

    columns: list[pl.Series]
    units: Array
    total: int

    def __len__(self) -> int:
        return len(self.units)


@dataclass(frozen=True, eq=False)
class Samples:
    """A table's features, sorted by name, and a sample of each side."""

    features: list[Feature]
    real: Side
    synthetic: Side
    holdout: Side | None = None


@shared
async def samples_of(scope: Scope, name: str) -> Samples:
    """Sample a table's numbers, dates and categories. Keys and identifiers play no part."""
    columns = by_name(record_columns(scope.database.tables[name], scope.database))
    sides = await read_sides(columns)
    features = [
        Feature(str(column.name), column, column.spec.continuous, fields)
        for column, fields in zip(columns, zip(*sides, strict=True), strict=True)
    ]

    async def sample(fields: Fields) -> Side:
        rows, total = await both(SeededSample(fields, SAMPLE_ROWS), height(fields[0].table))
        return Side(rows.columns, np.arange(len(rows)), total)

    real, synthetic, *holdout = await gather(map(sample, sides))
    require_values(real.total, synthetic.total)
    return Samples(features, real, synthetic, *holdout)
