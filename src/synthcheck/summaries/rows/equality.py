"""Which rows are equal. Rows are grouped by hash, and then their cells are compared."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from synthcheck.columns.column import BLOCK, Array, Column
from synthcheck.columns.table import Batch, Field, Fields, per_batch

MIXER = np.uint64(0x9E3779B97F4A7C15)


def row_hashes(columns: Sequence[Column]) -> Array:
    """Hash each row's values, the same in every batch and however they are coded."""
    hashes = np.zeros(len(columns[0]), np.uint64)
    entries = [None if c.codes is None else c.values.hash().to_numpy() for c in columns]
    for start in range(0, len(hashes), BLOCK):
        block = hashes[start : start + BLOCK]
        for column, hashed in zip(columns, entries, strict=True):
            if hashed is None or column.codes is None:
                block += column.values.slice(start, BLOCK).hash().to_numpy()
            else:
                block += hashed.take(column.codes[start : start + BLOCK])
            block *= MIXER
    return hashes


def value_hashes(columns: Sequence[Column]) -> Array:
    """Hash each row's values, the same whatever their dtypes."""
    return row_hashes([canonical(column) for column in columns])


@per_batch
def first_equal(batch: Batch, *keys: Fields) -> list[Array]:
    """Apply `first_equal_rows` to comparable keys of several tables."""
    return first_equal_rows([[batch.column(field) for field in key] for key in keys])


def first_equal_rows(tables: list[list[Column]]) -> list[Array]:
    """Number the rows through all the tables, and give each the number of its first equal row.

    Missing equals missing, and an invalid cell equals one with the same text.
    """
    hashes = [row_hashes(columns) for columns in tables]
    first = np.arange(sum(map(len, hashes)))
    rows, leaders = same_hash(np.concatenate(hashes))
    if len(rows):
        first[rows] = leaders
        rows = np.flatnonzero(first != np.arange(len(first)))  # In order, which reads faster.
        leaders, differs = first[rows], np.zeros(len(rows), bool)
        for column in _stacked(tables):
            if len(rows) > len(first) // 16:  # Picking many cells is faster from one chunk.
                column = replace(column, values=column.values.rechunk())
            differs |= column.take(rows).flat().ne_missing(column.take(leaders).flat()).to_numpy()
        if len(rows := rows[differs]):
            first[rows] = _first_among(rows, tables)
    return np.split(first, np.cumsum([len(part) for part in hashes[:-1]], dtype=np.int64))


def same_hash(hashes: Array) -> tuple[Array, Array]:
    """Give the rows whose hash starts like an earlier row's, and the first such row for each.

    It overwrites `hashes`.
    """
    # With the row's number in its low bits, a plain sort does the work of a far slower argsort.
    low = np.uint64((1 << len(hashes).bit_length()) - 1)
    hashes &= ~low
    hashes |= np.arange(len(hashes), dtype=np.uint64)
    hashes.sort()
    places = np.flatnonzero((hashes[1:] ^ hashes[:-1]) <= low) + 1
    opens_run = np.diff(places, prepend=-1) > 1
    starts = np.maximum.accumulate(np.where(opens_run, places - 1, 0))
    return (hashes[places] & low).astype(np.int64), (hashes[starts] & low).astype(np.int64)


def _first_among(rows: Array, tables: list[list[Column]]) -> Array:
    """Match with one another the few rows that only shared a hash with their leader."""
    cells = {str(i): column.take(rows).flat() for i, column in enumerate(_stacked(tables))}
    frame = pl.DataFrame(cells | {"row": rows})
    return frame.select(pl.col("row").min().over(list(cells))).to_series().to_numpy()


def _stacked(tables: list[list[Column]]) -> Iterator[Column]:
    """Concatenate the tables column by column. A column's invalid texts form an extra column."""
    for parts in zip(*tables, strict=True):
        yield _stack(parts)
        if any(part.invalid is not None for part in parts):
            yield _stack([replace(part, values=_invalid_text(part)) for part in parts])


def _invalid_text(column: Column) -> pl.Series:
    if column.invalid is None:
        return pl.Series(dtype=pl.String).clear(len(column.values))
    return column.invalid


def _stack(parts: Sequence[Column]) -> Column:
    values = pl.concat([part.values for part in parts], rechunk=False)
    if all(part.codes is None for part in parts):
        return Column(values)
    starts = np.cumsum([0, *(len(part.values) for part in parts)])
    entries = np.arange(len(values), dtype=np.uint32)
    codes = [
        part.spread(entries[start:][: len(part.values)])
        for part, start in zip(parts, starts, strict=False)
    ]
    return Column(values, np.concatenate(codes))


def canonical(column: Column) -> Column:
    """Give each value 64 bits that do not depend on its dtype, which varies with the container."""
    values = column.values
    if values.dtype == pl.String:
        bits = values.hash().to_numpy()
    elif values.dtype == pl.Datetime:
        ticks = _filled(values.to_physical()).to_numpy().view(np.uint64)
        bits = scrambled(ticks * np.uint64(1 if values.dtype == pl.Datetime("ns") else 1000))
    else:
        floats = _filled(values.cast(pl.Float64))
        numbers = floats.to_numpy() + 0.0  # Adding turns -0.0 into 0.0.
        bits = scrambled(numbers.view(np.uint64))
        if values.dtype.is_integer() and np.abs(numbers).max(initial=0) >= 2**53:
            lost = values.cast(pl.Int128) - floats.cast(pl.Int128, strict=False)
            bits += lost.cast(pl.Int64, wrap_numerical=True).fill_null(0).to_numpy().view(np.uint64)
    if values.has_nulls():
        bits = np.require(bits, requirements="W")
        bits[values.is_null().arg_true().to_numpy()] = 0
    return Column(pl.Series(bits), column.codes)


def _filled(values: pl.Series) -> pl.Series:
    return values.fill_null(0) if values.has_nulls() else values


@per_batch
def canonical_cells(batch: Batch, field: Field) -> Column:
    """Give `canonical` of a batch's column, once for all who hash it."""
    return canonical(batch.column(field))


def scrambled(bits: Array) -> Array:
    """Mix 64-bit integers one to one, so that similar inputs give unrelated outputs."""
    mixed = bits.copy()
    for start in range(0, len(mixed), BLOCK):
        block = mixed[start : start + BLOCK]
        for _ in range(3):
            block += MIXER
            block *= MIXER
            block ^= block >> np.uint64(32)
    return mixed
