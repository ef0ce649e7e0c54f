"""The kind of metric that compares one table, and how its arguments are opened."""

from typing import Any

from synthcheck.base import BaseMetric
from synthcheck.dataset.binding import bind
from synthcheck.dataset.database import MatchedTable
from synthcheck.dataset.opening import described_or_by_dtype
from synthcheck.errors import InputError, InputTypeError
from synthcheck.metadata import Metadata
from synthcheck.sources.opening import open_database
from synthcheck.wording import listed, quote


class SingleTableMetric(BaseMetric):
    """A metric of one table."""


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
