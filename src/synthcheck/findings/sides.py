"""The columns that the privacy checks compare, read alike on every side."""

from collections.abc import Sequence

from synthcheck.dataset.database import ColumnPair
from synthcheck.dataset.settle import settle
from synthcheck.sources.table import Key
from synthcheck.summaries.base import gather
from synthcheck.summaries.census import height


async def read_sides(columns: Sequence[ColumnPair]) -> tuple[Key, ...]:
    """Give the columns of the real table, the synthetic one, and the holdout if it has rows."""
    return tuple(zip(*await gather(map(_read, columns)), strict=True))


async def _read(column: ColumnPair) -> Key:
    if column.holdout is None or not await height(column.holdout.table):
        return await column.read()
    stored = column.real, column.synthetic, column.holdout
    return (await settle(stored, column.spec, column.markers)).fields
