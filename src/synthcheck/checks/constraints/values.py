"""Reading the values in a constraint's parameters as the cells of a column are read."""

import contextlib
import datetime as dt
from collections.abc import Sequence
from typing import Any

import polars as pl

from synthcheck.columns import tagged
from synthcheck.columns.table import Field
from synthcheck.columns.tagged import number_from
from synthcheck.dataset.database import MatchedColumn
from synthcheck.summaries.base import gather
from synthcheck.summaries.constraints.logic import IsListed
from synthcheck.summaries.counts.nulls import Dtype
from synthcheck.summaries.rows.violations import CountViolations
from synthcheck.wording import listed, quote

VALUES_NAMED = 6


def instant(text: str) -> dt.datetime:
    """Read an ISO date or time, in UTC if it has a zone. Other text raises `ValueError`."""
    moment = dt.datetime.fromisoformat(text)
    return moment.replace(tzinfo=None) - (moment.utcoffset() or dt.timedelta())


async def is_listed(field: Field, values: Sequence[Any], as_text: bool = False) -> IsListed:
    """Give the test that marks the cells which have one of the values.

    `as_text` says that the values may have lost their types, as the keys of a JSON object do.
    """
    narrow = pl.Float32 in ((await Dtype(field)).values.dtype, field.parse_options.dtype)
    untyped = as_text or field.table.untyped
    forms = (form for value in values for form in _meanings(value, untyped))
    return IsListed(field, tuple(_tag(form, narrow) for form in forms))


async def unless_found(column: MatchedColumn, values: Sequence[Any]) -> str | None:
    """Say so if no row of either side has any of the values."""
    tests = await gather(is_listed(field, values) for field in await column.read())
    if any(await gather(map(CountViolations, tests))):
        return None
    return f"in no real or synthetic row is {quote(column.name)} {one_of(values)}"


def _meanings(value: Any, untyped: bool) -> list[Any]:
    """Give what a value may stand for. JSON has no dates, and a text file has no types at all."""
    found = [value]
    if isinstance(value, str):
        with contextlib.suppress(ValueError, OverflowError):
            found.append(instant(value))
        if untyped:
            with contextlib.suppress(ValueError):
                found.append(number_from(value))
            found += [value.lower() == "true"] * (value.lower() in ("true", "false"))
    elif untyped and value is not None:
        found.append(str(value))
    return found


def _tag(value: Any, narrow: bool) -> str | None:
    if isinstance(value, int):  # Of any size.
        return f"{tagged.TAGS['number']}{value:d}"
    cell = pl.Series([value])
    if isinstance(value, float):
        cell = cell.fill_nan(None).cast(pl.Float32 if narrow else pl.Float64)
    text: str | None = tagged.tag(cell).item()
    return text


def one_of(values: Sequence[Any]) -> str:
    """Write `'a'`, or `one of 'a' and 'b'`."""
    names = listed(map(quote, values), VALUES_NAMED)
    return f"one of {names}" if values[1:] else names or "one of no values"
