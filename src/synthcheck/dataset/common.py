"""What all reading of columns for comparison shares, down to the one type that holds them all."""

from dataclasses import dataclass

import polars as pl

from synthcheck.columns.column import Kind
from synthcheck.columns.parsing import USUAL_MARKERS
from synthcheck.columns.table import Field, Fields
from synthcheck.errors import InputTypeError
from synthcheck.summaries.base import both, gather
from synthcheck.summaries.counts.nulls import CountNulls, Dtype
from synthcheck.summaries.numeric.extent import Extent

Markers = tuple[str, ...] | None
"""The texts that the user calls missing, or None for the usual ones."""


@dataclass(frozen=True)
class Resolved:
    """Comparable columns, and what was assumed to make them so."""

    fields: Fields
    notes: tuple[str, ...] = ()


async def flat_kinds(stored: Fields) -> list[Kind]:
    """Give the kinds of columns, none of which may be nested."""
    kinds = [shape.kind for shape in await gather(map(Dtype, stored))]
    for field, kind in zip(stored, kinds, strict=True):
        if kind == "nested":
            raise InputTypeError(
                f"The cells of {field.label} are lists, records or bytes, which cannot be "
                "compared. Flatten the column or leave it out."
            )
    return kinds


def for_parsing(field: Field, markers: Markers) -> Field:
    """Prepare text that stands for numbers, dates or booleans."""
    return field.read(tidy=True, missing=USUAL_MARKERS if markers is None else markers)


async def comparable(fields: Fields, exact: bool = True) -> Fields:
    """Cast columns to one dtype. With `exact`, no two different values become equal."""
    parsed = [field for field in fields if exact and field.parse_options.text_format]
    shapes, counts = await both(gather(map(Dtype, fields)), gather(map(CountNulls, parsed)))
    dtypes = {shape.values.dtype for shape in shapes}
    has_invalid = any(cells.invalid for cells in counts)
    if len(dtypes) == 1 and not has_invalid:
        return fields
    dtype = _common_dtype(dtypes - {pl.Null()})
    if dtype == pl.Float64 and exact:
        whole = [f for f, s in zip(fields, shapes, strict=True) if s.values.dtype.is_integer()]
        if any(max(-r.low, r.high) > 2**53 for r in await gather(map(Extent, whole))):
            dtype = None
    if dtype is None or has_invalid:
        narrow = {"dtype": dtype} if dtype == pl.Float32 else {}
        return tuple(field.read(tagged=True, **narrow) for field in fields)
    return tuple(
        field if shape.values.dtype == dtype else field.read(dtype=dtype)
        for field, shape in zip(fields, shapes, strict=True)
    )


def _common_dtype(dtypes: set[pl.DataType]) -> pl.DataType | None:
    if len(dtypes) == 1:
        return next(iter(dtypes))
    if all(dtype == pl.Datetime for dtype in dtypes):
        return pl.Datetime("us")
    if not all(dtype.is_numeric() or dtype == pl.Boolean for dtype in dtypes):
        return None
    if any(dtype.is_float() for dtype in dtypes):
        return pl.Float32() if pl.Float32() in dtypes else pl.Float64()
    return pl.Int128() if dtypes & {pl.UInt64(), pl.Int128()} else pl.Int64()
