"""A table of random rows that knows only each real column's range or values."""

import numpy as np
import polars as pl

from synthcheck.columns.column import Column
from synthcheck.columns.table import Field, Fields
from synthcheck.summaries.base import both, gather
from synthcheck.summaries.counts.nulls import CountNulls, Dtype
from synthcheck.summaries.counts.values import Counts
from synthcheck.summaries.neighbours.distances import Scale
from synthcheck.summaries.rows.distinct import Rows, distinct


async def random_rows(real: Fields, scales: tuple[Scale, ...], rows: int) -> Rows:
    """Draw each column uniformly and on its own, missing as often as the real one. It is seeded."""
    columns = zip(real, scales, np.random.default_rng(0).spawn(len(real)), strict=True)
    return distinct(await gather(_draw(*column, rows) for column in columns))


async def _draw(real: Field, scale: Scale, random: np.random.Generator, rows: int) -> Column:
    cells, storage = await both(CountNulls(real), Dtype(real))
    dtype = storage.values.dtype
    if not cells.values or (scale is not None and scale.empty):
        return Column(storage.values.clear(rows))
    if scale is None:
        levels = (await Counts(real)).present().values.sort()
        values = levels.gather(random.integers(len(levels), size=rows))
    elif isinstance(scale.low, int) and isinstance(scale.high, int):
        values = pl.Series(random.integers(scale.low, scale.high, rows, endpoint=True))
    else:
        share = random.random(rows)
        values = pl.Series(
            (scale.low * (1 - share) + scale.high * share).clip(scale.low, scale.high)
        )
    missing = random.random(rows) >= cells.values / cells.rows
    return Column(values.cast(dtype).scatter(np.flatnonzero(missing), None))
