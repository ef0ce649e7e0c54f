"""Dictionary encoding: values become integer codes, which NumPy counts and combines quickly.

The distinct values that the codes index are called levels.
"""

import sys
from itertools import count, repeat
from typing import Any

import numpy as np
import polars as pl

from synthcheck.columns import word_coding
from synthcheck.columns.column import BLOCK, Array, look_up

FEW = 4096
"""Up to this many values, the fixed overhead of a call to Polars or Arrow matters."""


def _use_dict(size: int) -> bool:
    """Tell whether to encode with a Python dict. Arrow wins sooner if it is already imported."""
    return size <= (FEW // 8 if "pyarrow.compute" in sys.modules else FEW)


def code_type(levels: int) -> np.dtype[Any]:
    """Give the narrowest type for the codes of so many levels."""
    return np.min_scalar_type(max(levels - 1, 0)) if levels <= 1 << 32 else np.dtype(np.int64)


def encode(values: pl.Series) -> tuple[pl.Series, Array]:
    """Give the distinct values, null included, and the position among them of each cell.

    The distinct values of a narrow range of integers may include some that do not occur.
    """
    dtype = values.dtype
    if dtype == pl.Null:
        return values.head(1), np.zeros(len(values), np.uint8)
    if dtype.is_temporal() or dtype == pl.Boolean:
        levels, codes = encode(values.cast(pl.UInt8 if dtype == pl.Boolean else pl.Int64))
        return levels.cast(dtype), codes
    if dtype.is_integer() and dtype != pl.Int128 and (narrow := _offsets([values])):
        return narrow[0], narrow[1][0]
    if _use_dict(len(values)) or dtype == pl.Int128:
        cells = values.to_list()
        index = dict(zip(dict.fromkeys(cells), count()))
        codes = np.fromiter(map(index.__getitem__, cells), code_type(len(index)), len(cells))
        return pl.Series(list(index), dtype=dtype), codes
    if dtype.is_float():
        values = values.set(values == 0, 0.0)  # Arrow tells -0.0 from 0.0.
    if dtype == pl.String and len(values) >= word_coding.FEWEST_ROWS:
        found = word_coding.code_words(word_coding.text_words(values), len(values))
        if found is not None:
            levels, merged = _encode_by_hash(values.gather(found[0]))
            return levels, look_up(merged.astype(code_type(len(levels))), found[1])
    return _encode_by_hash(values)


def mostly_repeats(values: pl.Series) -> bool:
    """Tell from the first rows whether a dictionary would be much shorter than the column."""
    return values.head(1000).n_unique() <= 700


def _encode_by_hash(values: pl.Series) -> tuple[pl.Series, Array]:
    coded = values.rechunk().to_arrow(compat_level=pl.CompatLevel.newest()).dictionary_encode()
    levels, indices = pl.Series(coded.dictionary), pl.Series(coded.indices)
    if indices.null_count():
        levels, indices = levels.extend_constant(None, 1), indices.fill_null(len(levels))
    return levels, indices.to_numpy()


def _offsets(parts: list[pl.Series]) -> tuple[pl.Series, list[Array]] | None:
    """Encode a narrow range of integers as offsets from its start, or as they are if near 0."""
    ends = [end for part in parts for end in (part.min(), part.max()) if isinstance(end, int)]
    if not ends or max(ends) - min(ends) > 2 * sum(map(len, parts)) or max(ends) >= 2**63 - 1:
        return None
    low, high = min(ends), max(ends)
    low = 0 if 0 <= low <= high - low else low
    levels = pl.Series(np.arange(low, high + 1)).cast(parts[0].dtype)
    if any(part.has_nulls() for part in parts):
        levels = levels.extend_constant(None, 1)
        parts = [part.cast(pl.Int64).fill_null(high + 1) for part in parts]
    cells = [part.to_numpy() for part in parts]
    if not low and parts[0].dtype != pl.UInt64:
        return levels, cells
    codes = [np.empty(len(part), code_type(len(levels))) for part in parts]
    for part, out in zip(cells, codes, strict=True):
        np.subtract(part, low, out=out, dtype=np.int64, casting="unsafe")
    return levels, codes


def count_codes(codes: Array, levels: int) -> Array:
    """Count how often each code occurs."""
    if (
        codes.itemsize == 1
        and levels <= 256
        and len(codes) > 8 * BLOCK
        and codes.flags.c_contiguous
    ):
        # Counting pairs of one-byte codes as two-byte codes takes half the time.
        even = len(codes) & ~1
        pairs = count_codes(codes[:even].view(np.uint16), 256 * levels).reshape(levels, 256)
        last = np.bincount(codes[even:], minlength=levels)
        return np.asarray(pairs.sum(axis=1) + pairs.sum(axis=0)[:levels] + last)
    if len(codes) > BLOCK and np.count_nonzero(codes[1:FEW] != codes[: FEW - 1]) < FEW // 16:
        # Foreign and sequence keys often come in runs, whose lengths are quicker to add up.
        bounds = run_bounds(codes).nonzero()[0]
        return add_up(codes[bounds[:-1]], np.diff(bounds), levels)
    step = max(2 * BLOCK, 8 * levels)  # In blocks, since `bincount` copies codes to 64 bits.
    counts = np.bincount(codes[:step], minlength=levels)
    for start in range(step, len(codes), step):
        counts += np.bincount(codes[start : start + step], minlength=levels)
    return counts


def run_bounds(ordered: Array) -> Array:
    """Mark where each run of equal values starts, and the place past the end."""
    bounds = np.ones(len(ordered) + 1, bool)
    np.not_equal(ordered[1:], ordered[:-1], out=bounds[1:-1])
    return bounds


def stretches(starts: Array, lengths: Array) -> Array:
    """Concatenate `arange(start, start + length)` for each start and length."""
    numbers = (starts - lengths.cumsum() + lengths).repeat(lengths)
    numbers += np.arange(len(numbers))
    return numbers


def is_sorted(values: Array) -> bool:
    """Tell whether values are in ascending order. A sample is tried first, to fail quickly."""
    return all((part[1:] >= part[:-1]).all() for part in (values[::64], values))


def add_up(codes: Array, counts: Array, levels: int) -> Array:
    """Sum the counts that share a code."""
    return np.bincount(codes, counts, levels).astype(np.int64)


def encode_together(parts: list[pl.Series]) -> tuple[pl.Series, list[Array]]:
    """Encode several series of one type with one shared dictionary."""
    dtype = next((part.dtype for part in parts if part.dtype != pl.Null), pl.Null())
    if dtype.is_integer() and dtype != pl.Int128:
        narrow = _offsets([part.cast(dtype) for part in parts])
        if narrow is not None:
            return narrow
    joined = parts[0].cast(dtype).clone()
    for part in parts[1:]:
        joined.append(part.cast(dtype))
    levels, codes = encode(joined)
    ends = np.cumsum([len(part) for part in parts]).tolist()
    return levels, [codes[end - len(part) : end] for part, end in zip(parts, ends, strict=True)]


def positions(values: pl.Series, among: pl.Series) -> Array:
    """Find each value in a series of distinct ones; -1 where it is absent. Null equals null."""
    if _use_dict(max(len(values), len(among))) and values.dtype == among.dtype == pl.String:
        places = dict(zip(among.to_list(), count()))
        return np.fromiter(map(places.get, values.to_list(), repeat(-1)), np.int64, len(values))
    levels, (known, asked) = encode_together([among, values])
    lookup = np.full(len(levels), -1, np.int64)
    lookup[known] = np.arange(len(among))
    return look_up(lookup, asked)


def detached(values: pl.Series) -> pl.Series:
    """Copy some text. Cells that were picked from a column keep all its text in memory."""
    if values.dtype != pl.String:
        return values
    packed = values.to_frame().write_ipc_stream(None, compat_level=pl.CompatLevel.oldest())
    return pl.read_ipc_stream(packed.getvalue()).to_series()


def pick(values: pl.Series, mask: Array) -> pl.Series:
    """Keep the values that a mask marks."""
    return values.filter(pl.Series(mask))
