"""Fast dictionary encoding by each cell's raw 64-bit words, without following its pointers.

An object array holds addresses. A Polars string column holds 16-byte views: short text inline, or
an offset into a buffer, which readers reuse for a repeated value. Equal words mean equal values, so
only one cell of each group has to be read. Unequal words may still be equal values.
"""

from collections.abc import Iterable, Iterator
from functools import reduce

import numpy as np
import polars as pl

from synthcheck.columns.column import Array

BLOCK = 1 << 17
SLOT_BITS = 17
MULTIPLIERS = np.array([0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F, 0xD6E8FEB86659FD93], np.uint64)
SAMPLE_STRIDE = 17
PROBED_ROWS = 4096
FEWEST_ROWS = 1 << 14


def _views(text: pl.Series) -> Iterator[tuple[pl.Series, Array]]:
    """Give each chunk of a string series, and its cells' views as pairs of words."""
    text = text.rechunk() if text.n_chunks() * FEWEST_ROWS > len(text) else text
    for chunk in filter(len, text.get_chunks()):
        array = chunk.to_arrow(compat_level=pl.CompatLevel.newest())
        yield chunk, np.frombuffer(array.buffers()[1], np.uint64, 2 * len(array), 16 * array.offset)


def text_words(text: pl.Series) -> Iterator[list[Array]]:
    """Give the words of each cell of a string series, chunk by chunk.

    Where a reader stored each cell of a long value anew, the one word is a hash of the text. Among
    65,000 different texts, two share one with a chance of about 1 in 10**10.
    """
    head = text.head(PROBED_ROWS)
    if _as_integers(head).n_unique() > 2 * head.n_unique():
        yield [text.hash().to_numpy()]
        return
    for chunk, views in _views(text):
        first, second = views[::2], views[1::2]
        if chunk.has_nulls():  # A null's view is arbitrary, so give it an impossible length.
            first = first | chunk.is_null().to_numpy() * np.uint64(0xFFFFFFFF)
        yield [first, second]


def _as_integers(text: pl.Series) -> pl.Series:
    import pyarrow as pa

    wide = pa.decimal128(38, 0)  # Arrow's only integer of 16 bytes.
    parts = (pa.Array.from_buffers(wide, len(c), [None, pa.py_buffer(v)]) for c, v in _views(text))
    return pl.concat([pl.Series(part).to_physical() for part in parts])


def code_words(chunks: Iterable[list[Array]], rows: int) -> tuple[Array, Array] | None:
    """Give an example row of each code and the code of each row, or None if few words repeat."""
    coder = _BlockCoder(min(rows, BLOCK))
    codes, examples, size, done = np.empty(rows, np.uint16), [], 0, 0
    for words in chunks:
        if not done and _never_repeat(words):
            return None
        for start in range(0, len(words[0]), BLOCK):
            found, block_codes = coder.code([word[start : start + BLOCK] for word in words])
            if size + len(found) > 1 << 16:
                codes = codes.astype(np.uint32, copy=False)
            np.add(block_codes, size, out=codes[done : done + len(block_codes)], casting="unsafe")
            examples.append(done + found)
            size, done = size + len(found), done + len(block_codes)
            if done >= FEWEST_ROWS and size > done // 2:
                return None
    return np.concatenate(examples), codes


def _never_repeat(words: list[Array]) -> bool:
    """Tell from the first rows, at little cost, that every cell has a word of its own."""
    first = np.sort(sum(word[:PROBED_ROWS] * MULTIPLIERS[n] for n, word in enumerate(words)))
    return bool(np.count_nonzero(first[1:] == first[:-1]) < len(first) // 256)


class _BlockCoder:
    """A vectorised hash table that encodes one cache-sized block at a time, reusing its arrays."""

    def __init__(self, rows: int) -> None:
        self._rows = np.arange(rows)
        self._table = np.zeros(1 << SLOT_BITS, np.int64)
        self._slots, self._codes = np.empty((2, rows), np.int64)
        self._stride = SAMPLE_STRIDE

    def code(self, words: list[Array], attempt: int = 0) -> tuple[Array, Array]:
        """Take one example row for each hash slot. Rows that collide retry with another hash.

        While values are few, the first attempt takes its examples from a sample of the rows.
        """
        rows, table = self._rows[: len(words[0])], self._table
        if attempt == len(MULTIPLIERS) or len(rows) < 256:
            return rows, rows
        slots = self._slots[: len(rows)]
        hashes = np.multiply(words[0], MULTIPLIERS[attempt], out=slots.view(np.uint64))
        for word in words[1:]:
            hashes ^= word
            hashes *= MULTIPLIERS[attempt - 1]
        hashes >>= np.uint64(64 - SLOT_BITS)
        sample = slice(None, None, 1 if attempt else self._stride)
        table[slots[sample]] = rows[sample]
        examples = rows[sample][table[slots[sample]] == rows[sample]]
        used = slots[examples]
        table[used] = rows[: len(used)]
        codes = table.take(slots, out=None if attempt else self._codes[: len(rows)], mode="wrap")
        table[used] = 0
        differs = [word[examples].take(codes, out=hashes, mode="wrap") != word for word in words]
        collided = reduce(np.logical_or, differs).nonzero()[0]
        if len(collided) > len(rows) // 4:
            self._stride = 1
        if len(collided):
            more_examples, block_codes = self.code([word[collided] for word in words], attempt + 1)
            codes[collided] = block_codes + len(examples)
            examples = np.concatenate([examples, collided[more_examples]])
        return examples, codes
