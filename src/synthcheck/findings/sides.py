"""The columns that the privacy checks compare, read alike on every side."""

from collections.abc import Sequence

from synthcheck.columns.table import Fields
from synthcheck.dataset.database import MatchedColumn
from synthcheck.dataset.resolve import resolve_types
from synthcheck.summaries.base import gather
from synthcheck.summaries.counts.nulls import height


async def read_sides(columns: Sequence[MatchedColumn]) -> tuple[Fields, ...]:
    """Give the columns of the real table, the synthetic one, and the holdout if it has rows."""
    return tuple(zip(*await gather(map(_read, columns)), strict=True))


async def _read(column: MatchedColumn) -> Fields:
    if column.holdout is None or not await height(column.holdout.table):
        return await column.read()
    stored = column.real, column.synthetic, column.holdout
    return (await resolve_types(stored, column.spec, column.markers)).fields
