"""Columns of Python objects: lists, and NumPy's and pandas' object dtype."""

import datetime as dt
import math
import numbers
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from typing import Any

import numpy as np
import polars as pl

from synthcheck.columns import tagged, word_coding
from synthcheck.columns.column import OUTSIDE_CALENDAR, Array, CellError, Column

NESTED_TYPES = (list, dict, set, bytes, np.ndarray)
MISSING_TYPES = frozenset({"NoneType", "NAType", "NaTType"})


def from_objects(cells: Array) -> Column:
    """Read an array of objects.

    Readers and samplers put the same few objects in many cells. The array holds their addresses,
    so we can encode those as integers and look at each distinct object only once.
    """
    if len(cells) < word_coding.FEWEST_ROWS:
        return _convert(cells)
    cells = np.ascontiguousarray(cells)
    addresses = np.frombuffer(cells.data.cast("B"), np.uintp).astype(np.uint64, copy=False)
    coded = word_coding.code_words([[addresses]], len(cells))
    return _convert(cells) if coded is None else replace(_convert(cells[coded[0]]), codes=coded[1])


def _convert(cells: Array) -> Column:
    if len(cells) > 64 and any(type(cell) is str for cell in cells[:: len(cells) // 8]):
        with suppress(TypeError, ValueError, pl.exceptions.ComputeError):  # It has other cells.
            return Column(pl.Series(cells, dtype=pl.String))
        import pyarrow as pa

        with suppress(pa.ArrowException, UnicodeError):  # Slower, but it knows pandas' nulls.
            return Column(pl.Series(pa.array(cells, pa.large_string(), from_pandas=True)))
    items = cells.tolist()
    types = set(map(type, items)) - {type(None)}
    if types == {str} and all(map(str.isascii, filter(None, items))):
        return Column(pl.Series(items, dtype=pl.String))
    if types in ({float}, {bool}):
        values = pl.Series(items)
        return Column(values.fill_nan(None) if float in types else values)
    plain = {kind: _plain(kind) for kind in (*types, type(None))}
    return _from_plain([plain[type(item)](item) for item in items])


def _from_plain(items: list[Any]) -> Column:
    types = set(map(type, items)) - {type(None)}
    if list in types:
        return Column(pl.Series([[]] * len(items), dtype=pl.List(pl.Null)))
    widest = max((abs(item) for item in items if type(item) is int), default=0)
    if float in types and types <= {bool, int, float} and widest <= 2**53:
        return Column(pl.Series([x if x is None else float(x) for x in items], dtype=pl.Float64))
    if int in types and types <= {bool, int} and widest < 2**127:
        dtype = pl.Int64 if widest < 2**63 else pl.Int128
        return Column(pl.Series([x if x is None else int(x) for x in items], dtype=dtype))
    if len(types) <= 1 and int not in types:
        return Column(pl.Series(items))
    parts = (_tag([item if type(item) is kind else None for item in items], kind) for kind in types)
    return Column(pl.select(pl.coalesce(*parts)).to_series(), mixed=True)


def _tag(items: list[Any], kind: type) -> pl.Series:
    if kind is int:
        return tagged.TAGS["number"] + pl.Series([x if x is None else str(x) for x in items])
    return tagged.tag(pl.Series(items))


def _plain(kind: type) -> Callable[[Any], Any]:
    """Choose how objects of a type become None, bool, int, float, str, datetime or list."""
    if kind.__name__ in MISSING_TYPES:
        return lambda _: None
    readers: list[tuple[Any, Callable[[Any], Any]]] = [
        (str, lambda text: str.encode(text, errors="backslashreplace").decode()),
        ((bool, np.bool_), bool),
        (np.timedelta64, lambda span: _number(span / np.timedelta64(1, "us"))),
        (numbers.Integral, int),
        (Decimal, lambda x: int(x) if x.is_finite() and x == int(x) else _number(x)),
        (np.float32, lambda x: _number(float(str(x)))),
        (numbers.Real, _number),
        (dt.datetime, _instant),
        (dt.date, lambda day: dt.datetime(day.year, day.month, day.day)),
        (np.datetime64, lambda instant: _instant(instant.astype("M8[us]").item())),
        (dt.timedelta, lambda span: span / dt.timedelta(microseconds=1)),
        (bytes, lambda data: data.decode(errors="backslashreplace")),
        (NESTED_TYPES, lambda _: []),
    ]
    return next((read for base, read in readers if issubclass(kind, base)), str)


def _number(number: Any) -> float | None:
    return None if math.isnan(number) else float(number)


def _instant(moment: dt.datetime | int | None) -> dt.datetime | None:
    if moment is None:
        return None
    if isinstance(moment, int) or not dt.MINYEAR <= moment.year <= dt.MAXYEAR:
        raise CellError(OUTSIDE_CALENDAR)  # NumPy gives such a date as a number.
    naive = dt.datetime.combine(moment.date(), moment.time())
    return naive - (moment.utcoffset() or dt.timedelta())
