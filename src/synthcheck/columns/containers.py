"""Columns from pandas, Polars, Arrow, NumPy and lists."""

import math
import sys
from collections import Counter
from dataclasses import replace
from typing import Any, cast

import numpy as np
import polars as pl

from synthcheck.columns.coding import code_type, encode, encode_together
from synthcheck.columns.column import (
    DAY,
    FIRST_DAY,
    LAST_DAY,
    OUTSIDE_CALENDAR,
    Array,
    CellError,
    Column,
    Kind,
    look_up,
)
from synthcheck.columns.objects import NESTED_TYPES, from_objects
from synthcheck.errors import InputTypeError

NUMPY_KINDS: dict[str, Kind] = {
    "i": "number",
    "u": "number",
    "f": "number",
    "b": "boolean",
    "M": "datetime",
}


def is_instance(value: object, module: str, *classes: str) -> bool:
    """Recognise an object of a library without importing that library."""
    library = sys.modules.get(module)
    return library is not None and isinstance(value, tuple(getattr(library, c) for c in classes))


def to_column(cells: Any) -> Column:
    """Read the cells of any one-dimensional container."""
    if isinstance(cells, pl.Series):
        return from_polars(cells)
    if is_instance(cells, "pandas", "Series", "Index"):
        return _from_pandas(cells.array)
    if is_instance(cells, "pandas.api.extensions", "ExtensionArray"):
        return _from_pandas(cells)
    if is_instance(cells, "pyarrow", "Array", "ChunkedArray"):
        return _from_arrow(cells)
    if isinstance(cells, np.ndarray) and cells.ndim == 1:
        return _from_numpy(cells)
    if isinstance(cells, list | tuple | range | set | frozenset):
        return from_objects(np.fromiter(cells, object, len(cells)))
    raise InputTypeError(
        "Expected a column (a pandas or Polars Series, an Arrow or NumPy array, or a list), "
        f"not {type(cells).__name__}."
    )


def holds_nested(cells: Any) -> bool:
    """Tell without converting it whether a column is nested, and not text with a stray list."""
    if isinstance(cells, Column):
        return cells.kind == "nested"
    if isinstance(cells, pl.Series) and cells.dtype != pl.Object:
        return cells.dtype.is_nested() or cells.dtype == pl.Binary
    if isinstance(getattr(cells, "dtype", None), np.dtype):
        first = np.asarray(cells)[:: len(cells) // 32 + 1] if cells.dtype == object else ()
        if not any(isinstance(cell, NESTED_TYPES) for cell in first):
            return False
        types = Counter(map(type, np.asarray(cells)))
        return sum(n for kind, n in types.items() if issubclass(kind, NESTED_TYPES)) >= types[str]
    return to_column(cells.iloc[:0] if hasattr(cells, "iloc") else cells[:0]).kind == "nested"


def checked_column(cells: Any) -> Column:
    """Read a table's column, and refuse the cells that no check could handle."""
    column = to_column(cells)
    if column.kind == "nested" and isinstance(getattr(cells, "dtype", None), np.dtype):
        if not holds_nested(cells):
            raise CellError(
                "has lists or records among its other cells. Flatten them, or leave the column out."
            )
    elif column.values.dtype == pl.Datetime("us"):
        ticks = column.values.to_physical()
        low, high = (cast(int, end or 0) // DAY for end in (ticks.min(), ticks.max()))
        if low < FIRST_DAY or high > LAST_DAY:
            raise CellError(OUTSIDE_CALENDAR)
    return column


def evident_kind(cells: Any) -> Kind | None:
    """Tell a column's kind from its NumPy dtype and a few cells. Text may turn out to be mixed."""
    dtype = getattr(cells, "dtype", None)
    if not isinstance(dtype, np.dtype):
        return None
    if dtype.kind == "O" and str in map(type, np.asarray(cells)[:: len(cells) // 16 + 1]):
        return "text"
    return NUMPY_KINDS.get(dtype.kind)


def from_polars(values: pl.Series) -> Column:
    """Bring a series to one of the few dtypes that the rest of the library knows."""
    values, dtype = values.alias(""), values.dtype  # Polars treats some names as regexes.
    if dtype in (pl.Categorical, pl.Enum):
        ids, codes = encode(values.to_physical())
        known = dtype.categories  # type: ignore[attr-defined]
        names = known if dtype == pl.Enum else known.to_series()
        return Column(names.gather(ids), codes)
    if isinstance(dtype, pl.BaseExtension):
        return _from_extension(values)
    if dtype == pl.Object:
        return to_column(values.to_list())
    if isinstance(dtype, pl.Decimal):
        # Casting through text gives the same float as parsing those digits from a CSV file.
        values = values.cast(pl.String).cast(pl.Float64) if dtype.scale else values.cast(pl.Int128)
    elif dtype.is_float():
        values = values.cast(pl.Float32) if dtype == pl.Float16 else values
        values = values.fill_nan(None) if math.isnan(values.sum()) else values
    elif isinstance(dtype, pl.Datetime) and dtype.time_unit != "ms":
        values = values.cast(pl.Int64).cast(pl.Datetime(dtype.time_unit))  # The instant, in UTC.
    elif dtype in (pl.Date, pl.Datetime):
        values = values.dt.epoch("us").cast(pl.Datetime("us"))
    elif dtype == pl.Duration:
        values = values.dt.total_microseconds()
    elif dtype == pl.Time:
        values = values.dt.to_string("%H:%M:%S%.f")
    return Column(values)


def _from_extension(values: pl.Series) -> Column:
    from synthcheck.columns.arrow import plain_array

    table = values.to_frame().to_arrow()
    return _from_arrow(plain_array(table.column(0), table.field(0)))


def _from_numpy(cells: Array) -> Column:
    if isinstance(cells, np.ma.MaskedArray):
        return to_column(cells.tolist())
    if cells.dtype.kind in "mM" and np.datetime_data(cells.dtype)[0] != "ns":
        cells = cells.astype(f"{cells.dtype.kind}8[us]", copy=False)
    if cells.dtype.kind not in "biufmM" or cells.itemsize > 8:
        return from_objects(cells.astype(object, copy=False))
    cells = cells.astype(cells.dtype.newbyteorder("="), copy=False)
    if cells.dtype == np.float64:
        return Column(pl.Series(cells, nan_to_null=True), floats=cells)
    return from_polars(pl.Series(cells, nan_to_null=True))


def _from_arrow(cells: Any) -> Column:
    import pyarrow as pa

    from synthcheck.columns.arrow import plain_array

    cells = plain_array(cells)
    if cells.type in (pa.string(), pa.large_string()):  # Only a table is converted without the GIL.
        return from_polars(pl.DataFrame(pa.table({"text": cells})).to_series())
    if not pa.types.is_dictionary(cells.type):
        return from_polars(pl.Series(cells))
    if isinstance(cells, pa.Array):
        return from_dictionaries([cells])
    return from_dictionaries(cells.chunks or [cells.combine_chunks()])


def from_dictionaries(chunks: list[Any]) -> Column:
    """Read Arrow dictionary arrays, each with a dictionary of its own, as one column."""
    dictionaries = [from_polars(pl.Series(chunk.dictionary)).flat() for chunk in chunks]
    if Column(dictionaries[0]).kind == "nested":
        return Column(dictionaries[0].clear(sum(map(len, chunks))))
    levels, (missing, *places) = encode_together([dictionaries[0].clear(1), *dictionaries])
    codes, start = np.empty(sum(map(len, chunks)), code_type(len(levels))), 0
    for chunk, place in zip(chunks, places, strict=True):
        indices = pl.Series(chunk.indices)
        if indices.has_nulls():
            indices = indices.cast(pl.Int64).fill_null(len(place))
        place = np.append(place, missing).astype(codes.dtype)
        codes[start : start + len(chunk)] = look_up(place, indices.to_numpy())
        start += len(chunk)
    return Column(levels, codes)


def _from_codes(levels: Column, codes: Array) -> Column:
    """Make a column from codes in which -1 is missing."""
    values = levels.flat()
    values = values.clear(1).append(values)
    shifted = np.add(codes, 1, dtype=code_type(len(values)), casting="unsafe")
    return replace(levels, values=values, codes=shifted, floats=None)


def _from_pandas(cells: Any) -> Column:
    import pandas as pd

    if isinstance(cells, pd.Categorical):
        return _from_codes(to_column(cells.categories), cells.codes)
    if isinstance(cells.dtype, pd.DatetimeTZDtype):
        return _from_numpy(np.asarray(cells.tz_convert(None)))
    if isinstance(cells.dtype, pd.PeriodDtype):
        return _from_numpy(np.asarray(cells.to_timestamp()))
    if isinstance(cells.dtype, pd.IntervalDtype):
        return _from_pandas(pd.Categorical(cells).map(str, na_action="ignore"))
    if hasattr(cells, "__arrow_array__") and getattr(cells.dtype, "storage", "") != "python":
        return _from_arrow(cells.__arrow_array__())
    return _from_numpy(np.asarray(cells))
