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
            if dtype.is_float():
                return float(bound)
            return bound if not dtype.is_integer() or math.isinf(bound) or bound % 1 else int(bound)
        raise InputError(f"The bound {quote(given)} for {field.label} is not a number.")
    parsed = [value]
    if value.dtype != pl.Datetime:
        inferred = field.parse_options.text_format
        own = dates.declared(datetime_format) if datetime_format else inferred
        text = value.cast(pl.String)
        parsed = [form.parse(text) for form in (own, dates.ISO) if form is not None]
        if all(date.has_nulls() for date in parsed):
            parsed = [form.parse(text) for form in dates.DATE_FORMATS]
            parsed = parsed if pl.concat(parsed).drop_nulls().n_unique() == 1 else []
    for date in parsed:
        if not date.has_nulls():
            micros: int = date.dt.epoch("us").item()
            nanos: int = micros * 1000 + getattr(given, "nanosecond", 0)
            return nanos if dtype.time_unit == "ns" else micros
    raise InputError(
        f"The bound {quote(given)} for {field.label} is not a clear date. Write it as 2024-01-31."
    )
