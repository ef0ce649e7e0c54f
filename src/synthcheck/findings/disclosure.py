"""What may be shown: no real value that few rows share, nor anything close to one."""

import datetime as dt
import math
import unicodedata
from collections.abc import Sequence
from typing import Any

import polars as pl

from synthcheck.sources import tagged
from synthcheck.sources.table import Field
from synthcheck.summaries.base import gather, shared
from synthcheck.summaries.counts import ValueCounts
from synthcheck.summaries.extent import Range
from synthcheck.summaries.text import CountsOf

COMMON_FROM = 5
"""A real value may be shown if at least so many real rows hold it."""
NEAR_EDITS = 2
SHORTEST_FRAGMENT = 4


def fold(value: Any) -> str:
    """Write a value without what sets near misses apart: case, spaces, accents and width."""
    text = str(value)
    if not text.isascii():
        letters = unicodedata.normalize("NFKD", text)
        text = "".join(c for c in letters if not unicodedata.combining(c))
    return "".join(text.casefold().split())


def near(value: Any, folded: Sequence[str]) -> list[int]:
    """Find the folded texts that are an edit or two from a value, the nearest first."""
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    text = fold(value)
    hits = process.extract(text, folded, scorer=OSA.distance, score_cutoff=NEAR_EDITS, limit=None)
    ranked = sorted((edits, other, place) for other, edits, place in hits)
    return [
        place for edits, other, place in ranked if not edits or edits < min(len(text), len(other))
    ]


async def shareable(values: Sequence[Any], real: Field, counts: ValueCounts | None) -> list[bool]:
    """Tell which values give away nothing rare, given the real column's counts if they are known.

    A value that is not common in its column is also looked up in the table's other columns, in
    case a generator has put a real cell in the wrong place.
    """
    return await _shareable(tuple(values), real, counts)


@shared
async def _shareable(
    values: tuple[Any, ...], real: Field, counts: ValueCounts | None
) -> list[bool]:
    if counts is None:
        return [value is None for value in values]
    known = counts.present()
    common = set(tagged.python_values(known.where(known.counts >= COMMON_FROM).values))
    doubtful = [value for value in values if value is not None and value not in common]
    if not doubtful:
        return [True] * len(values)
    rare = [fold(v) for v in tagged.python_values(known.where(known.counts < COMMON_FROM).values)]
    texts = tuple(sorted({text for v in doubtful for text in (str(v), str(v).strip())}))
    texts = tuple(text for text in texts if len(text) >= SHORTEST_FRAGMENT)
    table = real.table
    others = (field for field in table.fields() if texts and not table.is_nested(field.position))
    elsewhere = {
        text.strip()
        for found in await gather(CountsOf(field, texts) for field in others)
        for text in found.where(found.counts < COMMON_FROM).values
    }
    hidden = [v for v in doubtful if str(v).strip() in elsewhere or _resembles(v, rare)]
    return [value not in hidden for value in values]


def _resembles(value: Any, rare: list[str]) -> bool:
    text = fold(value)
    return bool(rare) and (
        bool(near(value, rare))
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
        per_second = 1e9 if dtype.time_unit == "ns" else 1e6
        try:
            moment = tagged.EPOCH + dt.timedelta(seconds=at / per_second)
        except OverflowError:
            return "a date out of range"
        days = 0 if extent is None else extent.width / per_second / 86400
        kept = 19 if extent is None else 7 if days > 120 else 10 if days > 4 else 13
        return moment.isoformat(" ")[:kept].removesuffix(" 00:00:00") + (
            ":00" if kept == 13 else ""
        )
    if extent is not None and math.isfinite(at) and 0 < extent.width < math.inf:
        step = round_step(extent.width / 100)
        at = round(at / step) * step
    return f"{at:,.12g}"
