"""The kind of metric that compares one table, and how its arguments are opened and checked."""

import warnings
from collections.abc import Awaitable, Callable
from typing import Any, ClassVar

from synthcheck.arguments import check_count
from synthcheck.base import BaseMetric
from synthcheck.checks.score import Score
from synthcheck.dataset.binding import bind, described_or_by_dtype
from synthcheck.dataset.database import Database, MatchedColumn, MatchedTable
from synthcheck.errors import InputError, InputTypeError
from synthcheck.metadata import Metadata
from synthcheck.sources.opening import open_database
from synthcheck.wording import listed, quote


class SingleTableMetric(BaseMetric):
    """A metric of one table. `measure` takes the matched table, then options."""

    measure: ClassVar[Callable[..., Awaitable[Score]]]

    @classmethod
    async def score(
        cls,
        real_data: Any,
        synthetic_data: Any,
        metadata: Any = None,
        table_name: str | None = None,
        *args: Any,
        **options: Any,
    ) -> Score:
        table = await open_one_table(real_data, synthetic_data, metadata, table_name)
        return await cls.measure(table, *args, **options)


async def open_one_table(
    real_data: Any, synthetic_data: Any, metadata: Any = None, table_name: str | None = None
) -> MatchedTable:
    """Match up one table, which `table_name` picks if there are several."""
    if table_name is not None and not isinstance(table_name, str):
        raise InputTypeError("table_name must be text.")
    real, synthetic = open_database(real_data, "real"), open_database(synthetic_data, "synthetic")
    described = await described_or_by_dtype(real, metadata)
    names = list(described.tables)
    if (table_name is None and len(names) > 1) or (
        described.named and metadata is not None and table_name not in (None, *names)
    ):
        raise InputError(f"Pass a table_name, one of {listed(map(quote, names), 8)}.")
    name = table_name if table_name in names else names[0]
    one = Metadata({name: described.tables[name]})
    return (await bind(real, synthetic, one, named=False)).tables[name]


def check_subsampling(num_rows_subsample: Any, num_iterations: Any) -> None:
    """Refuse senseless options. The others change nothing, as all rows are used."""
    check_count(num_iterations, "num_iterations")
    if num_rows_subsample is not None:
        check_count(num_rows_subsample, "num_rows_subsample")


def _mismatches(table: MatchedTable) -> str:
    return " ".join(Database({table.name: table}, Metadata({table.name: table.spec})).mismatches())


def require_same_columns(table: MatchedTable) -> None:
    """Refuse tables whose columns differ."""
    if mismatches := _mismatches(table):
        raise InputError(f"{mismatches} This metric needs the same columns on both sides.")


def distance_columns(table: MatchedTable) -> list[MatchedColumn]:
    """Give the columns that a distance is taken over."""
    columns = [column for column in table.statistical() if not column.absent]
    if not columns:
        raise InputError(
            "A distance needs a column of numbers, dates or categories that both tables have."
        )
    if mismatches := _mismatches(table):
        warnings.warn(f"{mismatches} Distances leave that out.", stacklevel=2)
    return columns
