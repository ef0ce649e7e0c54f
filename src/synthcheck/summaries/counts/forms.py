"""How texts are written: their lengths, forms and traits. Exact; the answers are small."""

import string
from dataclasses import dataclass

import numpy as np
import polars as pl

from synthcheck.columns import tagged
from synthcheck.columns.coding import add_up, run_bounds
from synthcheck.columns.column import BLOCK, Array
from synthcheck.columns.table import Batch, Field, per_batch
from synthcheck.summaries.base import Additive
from synthcheck.summaries.counts.nulls import uses
from synthcheck.summaries.counts.values import BoundedCounts, ValueCounts, count_values

LONGEST = 10_000
"""A longer text counts as so long."""
RUNS = 8
"""A form describes so many runs at the start of a text, so that it fits in 64 bits."""
FORM_CHARACTERS = 64
MOST_FORMS = 4096

_SYMBOLS = bytes.maketrans(
    (string.digits + string.ascii_uppercase + string.ascii_lowercase).encode()
    + bytes([*range(1, 32), 127]),
    b"9" * 10 + b"A" * 26 + b"a" * 26 + b" " * 32,
)
_BEYOND_ASCII = {
    r"[\p{Lu}&&[^A-Z]]": "A",
    r"[\p{L}\p{M}&&[^\x00-\x7f]]": "a",
    r"[\p{N}&&[^0-9]]": "9",
    r"[^\x01-\x7f]": "?",
}
_MASKS = np.array([(1 << 8 * runs) - 1 for runs in range(RUNS + 1)], np.uint64)


@per_batch
def _entries(batch: Batch, field: Field) -> tuple[pl.Series, Array | None]:
    """Give the texts that are present, and the rows of each if they are a dictionary's entries."""
    column = batch.column(field)
    texts = tagged.tag(column.values)
    if column.kind != "text":
        texts = texts.str.strip_prefix(tagged.TAGS["number"])
    if column.codes is None:
        return texts.drop_nulls(), None
    rows = uses(batch, field)
    kept = texts.is_not_null().to_numpy() & (rows > 0)
    return texts.filter(pl.Series(kept)), rows[kept]


@dataclass(frozen=True)
class Lengths(Additive[ValueCounts]):
    """How many values have each number of characters."""

    field: Field

    def fill(self, batch: Batch) -> ValueCounts:
        texts, rows = _entries(batch, self.field)
        lengths = texts.str.len_chars().to_numpy().clip(max=LONGEST)
        counts = np.bincount(lengths, rows).astype(np.int64)
        return ValueCounts(pl.Series(np.arange(len(counts))), counts).where(counts > 0)


@dataclass(frozen=True)
class Matching(Additive[int]):
    """How many values, written as text, contain a match of one of our own patterns."""

    field: Field
    pattern: str

    def fill(self, batch: Batch) -> int:
        texts, rows = _entries(batch, self.field)
        hits = texts.str.contains(self.pattern)
        return int(hits.sum() if rows is None else rows[hits.to_numpy()].sum())


@dataclass(frozen=True)
class Forms(BoundedCounts):
    """How many values have each form, or None if there are too many forms.

    A form writes a run of capitals as `A`, of other letters as `a` and of digits as `9`, and keeps
    the punctuation: `AB-1234` has the form `A-9`. It is packed in an integer; see `written`.
    """

    field: Field
    most: int = MOST_FORMS

    def count(self, batch: Batch) -> ValueCounts:
        texts, rows = _entries(batch, self.field)
        forms = np.empty(len(texts), np.uint64)
        for start in range(0, len(texts), BLOCK // 4):
            forms[start : start + BLOCK // 4] = _forms(texts.slice(start, BLOCK // 4))
        if rows is not None:
            levels, codes = np.unique(forms, return_inverse=True)
            return ValueCounts(pl.Series(levels), add_up(codes, rows, len(levels)))
        if not len(forms):
            return count_values(pl.Series(forms))
        forms.sort()
        bounds = run_bounds(forms).nonzero()[0]
        return ValueCounts(pl.Series(forms[bounds[:-1]]), np.diff(bounds))


def _forms(texts: pl.Series) -> Array:
    """Find forms in the joined bytes of the texts, which is far quicker than replacing runs."""
    if (texts.str.len_bytes() > FORM_CHARACTERS).any():
        texts = texts.str.head(FORM_CHARACTERS)
    joined: str = texts.str.join("\0").item()
    forms = _packed(joined) if joined.isascii() else ()
    if len(forms) != len(texts):  # Some text is not ASCII, or holds the separator itself.
        for pattern, symbol in _BEYOND_ASCII.items():
            texts = texts.str.replace_all(pattern, symbol)
        forms = _packed(texts.str.join("\0").item())
    return np.asarray(forms)


def _packed(joined: str) -> Array:
    symbols = np.frombuffer(f"{joined}\0".encode().translate(_SYMBOLS), np.uint8)
    runs = symbols.compress(run_bounds(symbols)[:-1] | (symbols == 0))
    ends = (runs == 0).nonzero()[0]
    starts = np.r_[0, ends[:-1] + 1]
    padded = np.r_[runs, np.zeros(RUNS, np.uint8)]
    words: Array = np.ndarray(len(runs), "<u8", padded, strides=(1,))
    return words[starts] & _MASKS.take(ends - starts, mode="clip")


def written(form: int) -> str:
    """Write a form as text. One that may go on ends in dots."""
    text = form.to_bytes(RUNS, "little").rstrip(b"\0").decode()
    return text + "..." * (len(text) == RUNS)
