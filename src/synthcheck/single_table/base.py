"""The kind of metric that compares one table, and how its arguments are opened and checked."""

import warnings
from collections.abc import Awaitable, Callable, Mapping
from typing import Any, ClassVar

from synthcheck.arguments import check_count
from synthcheck.base import BaseMetric
from synthcheck.checks.score import Context, Score, judged
from synthcheck.dataset.binding import bind, described_or_by_dtype
from synthcheck.dataset.database import Database, MatchedColumn, MatchedTable
from synthcheck.errors import InputError, InputTypeError
from synthcheck.metadata import Metadata
from synthcheck.results import Check
from synthcheck.sources.opening import open_database
from synthcheck.wording import listed, quote, suggestion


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


async def with_validation(table: MatchedTable, validation: Any) -> MatchedTable:
    """Add real rows that the generator never saw, as the table's holdout."""
    name, holdout = table.name, open_database(validation, "validation")
    sides = {name: table.real}, {name: table.synthetic}
    return (await bind(*sides, Metadata({name: table.spec}), holdout=holdout)).tables[name]


def named_columns(
    table: MatchedTable, option: str, names: Any, least: int = 1
) -> list[MatchedColumn]:
    """Give the columns that an option names."""
    names = [] if names is None else [names] if isinstance(names, str) else list(names)
    if len(names) < least:
        raise InputError(f"{option} must list at least one column.")
    for name in names:
        if name not in table.columns:
            raise InputError(
                f"{option} lists {quote(name)}, which is not a column that can be compared."
                + suggestion(name, table.columns)
            )
    return [table.columns[name] for name in dict.fromkeys(names)]


def setting(metadata: Any, name: str, given: Any) -> Any:
    """Give a required option, which the metadata may hold in place of the argument."""
    found = metadata.get(name, given) if isinstance(metadata, Mapping) else given
    if found is None:
        raise InputTypeError(f"Pass {name}, as an argument or as a key of the metadata.")
    return found


def unjudged(value: float, sentence: str, breakdown: dict[str, Any] | None = None) -> Score:
    """Give a score whose explanation says what it measures, and neither passes nor fails."""

    async def explain(context: Context) -> Check:
        return judged("not_applicable", f"{sentence} This is not tested against chance.")

    return Score(float(value), breakdown or {}, explain)
