"""Bounds that the user declares, on the scale of their column."""

import math
from typing import Any

import polars as pl

from synthcheck.columns import dates
from synthcheck.columns.containers import to_column
from synthcheck.columns.table import Field
from synthcheck.errors import InputError
from synthcheck.summaries.counts.nulls import Dtype
from synthcheck.wording import quote


async def declared_bound(given: Any, field: Field, datetime_format: str | None = None) -> float:
    """Read a number or a date. A date as text is in the column's format, or else in ISO 8601."""
    dtype = (await Dtype(field)).values.dtype
    value = to_column([given]).values
    if not isinstance(dtype, pl.Datetime):
        if value.dtype == pl.String:
            value = value.cast(pl.Float64, strict=False)
        if value.dtype.is_numeric() and not value.has_nulls():
            bound: float = (value.cast(dtype) if dtype == pl.Float32 else value).item()
            return bound if not dtype.is_integer() or math.isinf(bound) or bound % 1 else int(bound)
        raise InputError(f"The bound {quote(given)} for {field.label} is not a number.")
    readings = [value]
    if value.dtype != pl.Datetime:
        own = (
            dates.declared(datetime_format) if datetime_format else field.parse_options.text_format
        )
        text = value.cast(pl.String)
        readings = [s.parse(text) for s in (own, dates.ISO) if s is not None]
        if all(parse_options.has_nulls() for parse_options in readings):
            readings = [s.parse(text) for s in dates.DATE_FORMATS]
            readings = readings if pl.concat(readings).drop_nulls().n_unique() == 1 else []
    for parse_options in readings:
        if not parse_options.has_nulls():
            micros: int = parse_options.dt.epoch("us").item()
            return (
                micros * 1000 + getattr(given, "nanosecond", 0)
                if dtype.time_unit == "ns"
                else micros
            )
    raise InputError(
        f"The bound {quote(given)} for {field.label} is not a clear date. Write it as 2024-01-31."
    )
