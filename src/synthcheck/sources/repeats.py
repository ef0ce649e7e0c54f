"""Coding cells by their raw words, without looking at what those point to.

An object array holds addresses, and a Polars string column holds 16-byte views: short text itself,
or a place in a buffer, which readers reuse for a repeated value. Equal words mean equal values, so
only one cell of each needs a closer look. Unequal words may still be equal values.
"""

from collections.abc import Iterable, Iterator
from functools import reduce

import numpy as np
import polars as pl

from synthcheck.sources.column import Array

BLOCK = 1 << 17
SLOT_BITS = 17
MULTIPLIERS = np.array([0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F, 0xD6E8FEB86659FD93], np.uint64)
SAMPLE_STRIDE = 17
FEWEST_ROWS = 1 << 14


def text_words(text: pl.Series) -> Iterator[list[Array]]:
    """Give the two words of each cell of a string series, chunk by chunk."""
    text = text.rechunk() if text.n_chunks() * FEWEST_ROWS > len(text) else text
    for chunk in filter(len, text.get_chunks()):
        array = chunk.to_arrow(compat_level=pl.CompatLevel.newest())
        views = np.frombuffer(array.buffers()[1], np.uint64, 2 * len(array), 16 * array.offset)
        first, second = views[::2], views[1::2]
        if array.null_count:  # The view of a missing cell is arbitrary. No text is this long.
            first = first | chunk.is_null().to_numpy() * np.uint64(0xFFFFFFFF)
        yield [first, second]


def code_words(chunks: Iterable[list[Array]], rows: int) -> tuple[Array, Array] | None:
    """Give a row for each code and a code for each row, or None if the words seldom repeat."""
    coder = _BlockCoder(min(rows, BLOCK))
    codes, examples, size, done = np.empty(rows, np.uint32), [], 0, 0
    for words in chunks:
        for start in range(0, len(words[0]), BLOCK):
            found, own = coder.code([word[start : start + BLOCK] for word in words])
            np.add(own, size, out=codes[done : done + len(own)], casting="unsafe")
            examples.append(done + found)
            size, done = size + len(found), done + len(own)
            if done >= FEWEST_ROWS and size > done // 2:
                return None
    return np.concatenate(examples), codes


class _BlockCoder:
    """Codes one cache-sized block after another, in the same few arrays."""

    def __init__(self, rows: int) -> None:
        self._rows = np.arange(rows)
        self._table = np.zeros(1 << SLOT_BITS, np.int64)
        self._slots, self._codes = np.empty((2, rows), np.int64)
        self._stride = SAMPLE_STRIDE

    def code(self, words: list[Array], attempt: int = 0) -> tuple[Array, Array]:
        """Let one row stand for each hash slot. Rows unlike theirs try again with another hash.

        While values are few, the first attempt takes its examples from a sample of the rows.
        """
        rows, table = self._rows[: len(words[0])], self._table
        if attempt == len(MULTIPLIERS) or len(rows) < 256:
            return rows, rows
        slots = self._slots[: len(rows)]
        mixed = np.multiply(words[0], MULTIPLIERS[attempt], out=slots.view(np.uint64))
        for word in words[1:]:
            mixed ^= word
            mixed *= MULTIPLIERS[attempt - 1]
        mixed >>= np.uint64(64 - SLOT_BITS)
        sample = slice(None, None, 1 if attempt else self._stride)
        table[slots[sample]] = rows[sample]
        examples = rows[sample][table[slots[sample]] == rows[sample]]
        used = slots[examples]
        table[used] = rows[: len(used)]
        codes = table.take(slots, out=None if attempt else self._codes[: len(rows)], mode="wrap")
        table[used] = 0
        differs = [word[examples].take(codes, out=mixed, mode="wrap") != word for word in words]
        unlike = reduce(np.logical_or, differs).nonzero()[0]
        if len(unlike) > len(rows) // 4:
            self._stride = 1
        if len(unlike):
            more, own = self.code([word[unlike] for word in words], attempt + 1)
            codes[unlike] = own + len(examples)
            examples = np.concatenate([examples, unlike[more]])
        return examples, codes
