"""x"""

from typing import Any

from synthcheck.columns.table import Table
from synthcheck.dataset.binding import bind
from synthcheck.dataset.database import Database
from synthcheck.dataset.infer import by_dtype
from synthcheck.metadata import Metadata, parse_metadata
from synthcheck.sources.opening import is_database, open_database
from synthcheck.summaries.base import gather


async def open_tables(real_data: Any, synthetic_data: Any, metadata: Any) -> Database:
    """Match up the data of a table metric. Without metadata, a column's dtype gives its sdtype."""
    real, synthetic = open_database(real_data, "real"), open_database(synthetic_data, "synthetic")
    named = is_database(real_data) and is_database(synthetic_data)
    return await bind(real, synthetic, await described_or_by_dtype(real, metadata), named=named)


async def described_or_by_dtype(real: dict[str, Table], metadata: Any) -> Metadata:
    """Parse the metadata, or without any describe the real tables by their dtypes."""
    if metadata is not None:
        return parse_metadata(metadata)
    return Metadata(dict(zip(real, await gather(map(by_dtype, real.values())), strict=True)))
