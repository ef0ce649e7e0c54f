"""Summaries of a column of text: a small sample, and counts of given texts and of patterns."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from synthcheck.columns import tagged
from synthcheck.columns.column import Array, Column
from synthcheck.columns.parsing import USUAL_MARKERS
from synthcheck.columns.patterns import Pattern
from synthcheck.columns.table import Batch, Field, per_batch
from synthcheck.summaries.base import Additive, Priority, Summary
from synthcheck.summaries.counts.values import ValueCounts, count_values
from synthcheck.summaries.rows.predicates import CellTest

Captured = frozenset[tuple[str, str | None]]

SAMPLE_SIZE = 48
MOST_DIGITS = 38
CODE_LIKE = rf"^\s*(\+[0-9]{{7,}}|-?0[0-9]+|[0-9]{{{MOST_DIGITS + 1},}})\s*$"


@dataclass(frozen=True)
class TextSample(Additive[list[str]]):
    """A few evenly spaced texts of a column. They only suggest formats to try on all rows."""

    field: Field
    priority = Priority.EARLY

    def fill(self, batch: Batch) -> list[str]:
        column = batch.column(self.field)
        sample = _spaced(column)
        if len(sample) < SAMPLE_SIZE // 4 < len(column):
            text = column.flat().cast(pl.String).str.strip_chars()
            sample = _spaced(Column(text.filter(~text.is_in([*USUAL_MARKERS, ""]))))
        return sample

    def is_final(self, state: list[str]) -> bool:
        return len(state) >= 4 * SAMPLE_SIZE


def _spaced(column: Column) -> list[str]:
    rows = np.linspace(0, len(column) - 1, min(SAMPLE_SIZE, len(column))).astype(np.int64)
    cells = replace(column, invalid=None).take(rows).flat().to_list()
    texts = (str(cell).strip() for cell in cells if cell is not None)
    return [text for text in texts if text and text not in USUAL_MARKERS]


@dataclass(frozen=True)
class CodeLike(Additive[int]):
    """How many cells of text have digits that a number would not keep.

    Those have a leading zero as in `007`, a phone number's plus, or too many digits for 128 bits.
    """

    field: Field

    def fill(self, batch: Batch) -> int:
        column = batch.column(self.field)
        text = column.values
        # Spaces, signs and zero all sort before "1", which spares most cells the pattern.
        rows = ((text < "1") | (text.str.len_bytes() > MOST_DIGITS)).arg_true()
        hits = np.zeros(len(text), bool)
        hits[rows.to_numpy()] = text.gather(rows).str.contains(CODE_LIKE).to_numpy()
        return int(np.count_nonzero(column.spread(hits)))


@dataclass(frozen=True)
class CountsOf(Additive[ValueCounts]):
    """The counts of some given texts in a column, or of the numbers that they stand for."""

    field: Field
    texts: tuple[str, ...]

    def fill(self, batch: Batch) -> ValueCounts:
        column = batch.column(self.field)
        texts = pl.Series(self.texts, dtype=pl.String)
        if column.kind not in ("text", "mixed", "number"):
            return count_values(texts.clear())
        wanted = texts.cast(column.values.dtype, strict=False)
        hits = column.values.is_in(wanted.implode()).fill_null(False)
        rows = np.flatnonzero(column.spread(hits.to_numpy())) if hits.any() else np.arange(0)
        found = column.take(rows).flat()
        text_of = {v: text for v, text in zip(wanted, texts, strict=True) if v is not None}
        return count_values(found.replace_strict(text_of, return_dtype=pl.String))


@dataclass(frozen=True)
class Containing(Additive[int]):
    """How many cells of a column of text contain a match of one of our own patterns."""

    field: Field
    pattern: str

    def fill(self, batch: Batch) -> int:
        column = batch.column(self.field)
        hits = column.values.str.contains(self.pattern).fill_null(False)
        return int(np.count_nonzero(column.spread(hits.to_numpy())))


def _as_text(column: Column) -> pl.Series:
    """Write values as a person would: a whole number has no decimal point."""
    if column.kind in ("number", "mixed"):
        return tagged.tag(column.values).str.strip_prefix(tagged.TAGS["number"])
    return column.values.cast(pl.String)


@per_batch
def _used_texts(batch: Batch, field: Field) -> pl.Series:
    column = batch.column(field)
    text = _as_text(column)
    if column.codes is None:
        return text
    return text.set(pl.Series(np.bincount(column.codes, minlength=len(text)) == 0), None)


@dataclass(frozen=True)
class Captures(Summary[Captured]):
    """What each named group captures in the cells that match a pattern."""

    field: Field
    pattern: Pattern

    def fill(self, batch: Batch) -> Captured:
        return self.pattern.captures(_used_texts(batch, self.field))

    def merge(self, first: Captured, second: Captured) -> Captured:
        return first | second


@dataclass(frozen=True, eq=False)
class Mismatches(CellTest):
    """The cell is present, and does not match the pattern or captures something not allowed."""

    pattern: Pattern
    allowed: Captured = frozenset()

    def fails(self, batch: Batch) -> Array:
        wrong = self.pattern.mismatches(_used_texts(batch, self.field), self.allowed)
        return batch.column(self.field).spread(wrong)
