"""Coding cells by their raw words, without looking at what those point to.

An object array holds addresses, and a Polars string column holds 16-byte views: short text itself,
or a place in a buffer, which readers reuse for a repeated value. Equal words mean equal values, so
only one cell of each needs a closer look. Unequal words may still be equal values.
"""

import numpy as np
import polars as pl

from synthcheck.sources.column import Array

BLOCK = 1 << 16
SLOT_BITS = 18
MULTIPLIERS = np.array([0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F], np.uint64)
FEWEST_ROWS = 1 << 15


def text_words(text: pl.Series) -> list[Array]:
    """Give the two words of each cell of a string series."""
    array = text.rechunk().to_arrow(compat_level=pl.CompatLevel.newest())
    views = np.frombuffer(array.buffers()[1], np.uint64, 2 * len(array), 16 * array.offset)
    first, second = views[::2], views[1::2]
    if array.null_count:  # The view of a missing cell is arbitrary. No text is this long.
        first = first | text.is_null().to_numpy() * np.uint64(0xFFFFFFFF)
    return [first, second]


def code_words(words: list[Array]) -> tuple[Array, Array] | None:
    """Give a row for each code and a code for each row, or None if the words seldom repeat.

    A table remembers the latest words for each hash slot. Words that it does not hold get a new
    code, so a collision costs a spare code and never a wrong one.
    """
    rows = len(words[0])
    codes, examples = np.empty(rows, np.int32), [np.zeros(1, np.int64)]
    held = [np.empty(rows // 2 + 2 * BLOCK, np.uint64) for _ in words]
    for known, word in zip(held, words, strict=True):
        known[0] = word[0]
    table, size = np.zeros(1 << SLOT_BITS, np.int32), 1
    starts = [*(start for start in (0, 256, 4096) if start < rows), *range(BLOCK, rows, BLOCK)]
    for start, stop in zip(starts, [*starts[1:], rows], strict=True):
        block = [np.ascontiguousarray(word[start:stop]) for word in words]
        slots = _slots(block)
        found = table.take(slots, out=codes[start:stop], mode="wrap").astype(np.intp)
        missed = _differing(block, [known.take(found, mode="wrap") for known in held])
        if len(missed):
            # Of the missed rows in a slot, one stands for all that equal it.
            slots, order = slots[missed], np.arange(len(missed), dtype=np.int32)
            table[slots] = order
            chosen, new = table[slots], [word[missed] for word in block]
            unlike = _differing(new, [word[chosen] for word in new])
            chosen[unlike] = unlike
            is_example = chosen == order
            given = (is_example.cumsum(dtype=np.int32) + (size - 1))[chosen]
            table[slots] = codes[start + missed] = given
            fresh = missed[is_example]
            for known, word in zip(held, block, strict=True):
                known[size : size + len(fresh)] = word[fresh]
            examples.append(start + fresh)
            size += len(fresh)
            if stop >= FEWEST_ROWS and size > stop // 2:
                return None
    return np.concatenate(examples), codes


def _slots(block: list[Array]) -> Array:
    mixed = block[0] * MULTIPLIERS[0]
    for word in block[1:]:
        mixed ^= word
        mixed *= MULTIPLIERS[1]
    mixed >>= np.uint64(64 - SLOT_BITS)
    return mixed.view(np.int64)


def _differing(first: list[Array], second: list[Array]) -> Array:
    differs = first[0] != second[0]
    for ours, theirs in zip(first[1:], second[1:], strict=True):
        differs |= ours != theirs
    return differs.nonzero()[0]
