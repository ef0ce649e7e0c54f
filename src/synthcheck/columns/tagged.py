"""One text form for values of any type, so that columns of different types can be compared.

Text stands for itself. Other values start with a Unicode noncharacter and a letter for their
kind, and are written so that two of them have the same text exactly when they mean the same.
"""

import datetime as dt
from typing import Any

import polars as pl

from synthcheck.columns.column import Kind

MARK = "\ufdd0"
TAGS: dict[Kind, str] = {"number": MARK + "n", "datetime": MARK + "t"}
EPOCH = dt.datetime(1970, 1, 1)


def tag(values: pl.Series) -> pl.Series:
    """Write values in the tagged form."""
    dtype = values.dtype
    if dtype in (pl.String, pl.Null):
        return values.cast(pl.String)
    if dtype == pl.Datetime:
        return TAGS["datetime"] + values.dt.epoch("us").cast(pl.String)
    if not dtype.is_float():
        return TAGS["number"] + values.cast(pl.Int128).cast(pl.String)
    values = values.cast(pl.Float64)
    whole = values.cast(pl.Int128, strict=False).cast(pl.String)
    is_whole = ((values == values.floor()) & whole.is_not_null()).fill_null(False)
    return TAGS["number"] + whole.zip_with(is_whole, values.cast(pl.String))


def untag_kind(values: pl.Series, kind: Kind) -> pl.Series:
    """Give the numbers or the instants among tagged values, and null for the others."""
    digits = values.str.extract(f"^{TAGS[kind]}(.*)")
    if kind == "number":
        return digits.cast(pl.Float64)
    return digits.cast(pl.Int64).cast(pl.Datetime("us"))


def untag(value: Any) -> Any:
    """Give the Python value that a possibly tagged one stands for."""
    if not isinstance(value, str) or value[:2] not in TAGS.values():
        return value
    digits = value[2:]
    if value.startswith(TAGS["datetime"]):
        return EPOCH + dt.timedelta(microseconds=int(digits))
    return number_from(digits)


def number_from(digits: str) -> int | float:
    """Read a number, as an exact integer if it is written as one."""
    return int(digits) if digits.lstrip("-").isdigit() else float(digits)


def python_values(values: pl.Series) -> list[Any]:
    """Give the values as the user would write them."""
    if values.dtype == pl.Float32:
        values = values.cast(pl.String).cast(pl.Float64)
    return [untag(value) for value in values.to_list()]
