"""What may be shown: no real value that few rows share, nor anything close to one."""

import datetime as dt
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import polars as pl

from synthcheck.columns import tagged
from synthcheck.columns.column import Array, per_second
from synthcheck.columns.normalise import fold
from synthcheck.columns.table import Field, Table
from synthcheck.summaries.base import gather, shared
from synthcheck.summaries.counts.values import ValueCounts, known_counts
from synthcheck.summaries.counts.variants import Variants
from synthcheck.summaries.keys.links import Joined
from synthcheck.summaries.numeric.extent import Range
from synthcheck.summaries.pairs.axes import Levels

COMMON_FROM = 5
"""A real value may be shown if at least so many real rows hold it."""
NEAR_EDITS = 2
SHORTEST_FRAGMENT = 4
VALUES_EXAMINED = 40
"""So many invented values are looked up, to tell whether they may be shown."""
FEWEST_ROWS_FOR_POSITIONS = 30


def may_show(rows: Any, reveal: bool = False) -> Any:
    """Tell whether a real value that so many rows hold may be shown. It takes arrays too."""
    return rows >= (0 if reveal else COMMON_FROM)


def near(value: Any, folded: Sequence[str]) -> Iterator[int]:
    """Find the folded texts that are an edit or two from a value, the nearest first."""
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    text = fold(value)
    edits = process.cdist([text], folded, scorer=OSA.distance, score_cutoff=NEAR_EDITS)[0]
    close = np.flatnonzero(edits <= NEAR_EDITS)
    for place in close[edits[close].argsort(kind="stable")].tolist():
        if not edits[place] or edits[place] < min(len(text), len(folded[place])):
            yield place


def unjoined(real: Field) -> Field:
    """Give a column in its own table. A join repeats a parent's value for each of its children."""
    return real.table.inputs[real.position] if isinstance(real.table, Joined) else real


async def common_levels(axis: Levels, rows: Array) -> Array:
    """Mark the groups that may be named, given the real rows of each."""
    common: Array = may_show(rows)
    if (source := unjoined(axis.field)) is not axis.field:
        own = await known_counts(source)
        held = {} if own is None else own.to_dict()
        places = np.flatnonzero(common)
        values = tagged.python_values(axis.values.gather(places))
        common[places] = [may_show(held.get(value, 0)) for value in values]
    return common


async def shareable(
    values: Sequence[Any], real: Field, counts: ValueCounts | None, private: tuple[Table, ...]
) -> list[bool]:
    """Tell which values give away nothing rare, given the real column's counts if they are known.

    A value that is not common in its column is also looked up in every column of its table and
    of the `private` ones, in case a generator has put a real cell in the wrong place.
    """
    return await _shareable(tuple(values), real, counts, private)


@shared
async def _shareable(
    values: tuple[Any, ...], real: Field, counts: ValueCounts | None, private: tuple[Table, ...]
) -> list[bool]:
    if counts is None:
        return [value is None for value in values]
    known = counts.present()
    common = set(tagged.python_values(known.where(may_show(known.counts)).values))
    doubtful = [value for value in values if value is not None and value not in common]
    if not doubtful:
        return [True] * len(values)
    rare = [fold(v) for v in tagged.python_values(known.where(~may_show(known.counts)).values)]
    elsewhere = await _rare_anywhere({str(value) for value in doubtful}, (real.table, *private))
    hidden = [v for v in doubtful if str(v) in elsewhere or _resembles(v, rare)]
    return [value not in hidden for value in values]


async def _rare_anywhere(texts: set[str], tables: tuple[Table, ...]) -> set[str]:
    """Find the texts that are variants of a rare cell. A short number tells nothing of anyone."""
    telling = tuple(
        text
        for text in sorted(texts)
        if len(text.strip()) >= SHORTEST_FRAGMENT or any(map(str.isalpha, text))
    )
    fields = (
        field
        for table in dict.fromkeys(tables)
        for field in table.fields()
        if telling and not table.is_nested(field.position)
    )
    most = Counter[tuple[str, str]]()
    for found in await gather(Variants(field, telling) for field in fields):
        most |= found
    return {text for (text, _), rows in most.items() if not may_show(rows)}


def _resembles(value: Any, rare: list[str]) -> bool:
    text = fold(value)
    return bool(rare) and (
        next(near(value, rare), None) is not None
        or any(len(other) >= SHORTEST_FRAGMENT and other in text for other in rare)
        or (len(text) >= SHORTEST_FRAGMENT and any(text in other for other in rare))
        or (_number(text) is not None and _number(text) in map(_number, rare))
    )


def _number(text: str) -> float | None:
    try:
        return float(text)
    except ValueError:
        return None


def round_step(width: float) -> float:
    """Give the least of 1, 2 and 5 times a power of ten that is at least `width`."""
    power = 10.0 ** math.floor(math.log10(width))
    return next(power * factor for factor in (1, 2, 5, 10) if power * factor >= width)


def position(at: float, dtype: pl.DataType, extent: Range | None = None) -> str:
    """Write a place on a column's axis: rounded to suit the real extent, or exactly without one."""
    if isinstance(dtype, pl.Datetime):
        try:
            moment = tagged.EPOCH + dt.timedelta(seconds=at / per_second(dtype))
        except OverflowError:
            return "a date out of range"
        days = 0 if extent is None else extent.width / per_second(dtype) / 86400
        kept = 19 if extent is None else 7 if days > 120 else 10 if days > 4 else 13
        return moment.isoformat(" ")[:kept].removesuffix(" 00:00:00") + (
            ":00" if kept == 13 else ""
        )
    if extent is not None and math.isfinite(at) and 0 < extent.width < math.inf:
        step = round_step(extent.width / 100)
        at = round(at / step) * step
    return f"{at:,.12g}"
