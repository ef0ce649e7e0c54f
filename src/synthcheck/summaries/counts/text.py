"""Facts about cells as text: given texts, and patterns."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from synthcheck.columns import tagged
from synthcheck.columns.column import Array, Column
from synthcheck.columns.patterns import Pattern
from synthcheck.columns.table import Batch, Field, per_batch
from synthcheck.summaries.base import Summary
from synthcheck.summaries.counts.values import CountingSummary, ValueCounts, count_values
from synthcheck.summaries.rows.predicates import CellTest


@dataclass(frozen=True)
class CountsOf(CountingSummary):
    """The counts of some given texts in a column, or of the numbers that they spell."""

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
        return count_values(
            column.take(rows).flat().replace_strict(_spelled(wanted, texts), return_dtype=pl.String)
        )


def _spelled(values: pl.Series, texts: pl.Series) -> dict[object, str]:
    return {value: text for value, text in zip(values, texts, strict=True) if value is not None}


@dataclass(frozen=True)
class Containing(Summary[int]):
    """How many cells of a column of text contain a match of one of our own patterns."""

    field: Field
    pattern: str

    def fill(self, batch: Batch) -> int:
        column = batch.column(self.field)
        hits = column.values.str.contains(self.pattern).fill_null(False)
        return int(np.count_nonzero(column.spread(hits.to_numpy())))

    def merge(self, first: int, second: int) -> int:
        return first + second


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
class Captures(Summary[frozenset[tuple[str, str | None]]]):
    """What each named group captures in the cells that match a pattern."""

    field: Field
    pattern: Pattern

    def fill(self, batch: Batch) -> frozenset[tuple[str, str | None]]:
        return self.pattern.captures(_used_texts(batch, self.field))

    def merge(
        self, first: frozenset[tuple[str, str | None]], second: frozenset[tuple[str, str | None]]
    ) -> frozenset[tuple[str, str | None]]:
        return first | second


@dataclass(frozen=True, eq=False)
class Mismatches(CellTest):
    """The cell is present, and does not match the pattern or captures something not allowed."""

    pattern: Pattern
    allowed: frozenset[tuple[str, str | None]] = frozenset()

    def fails(self, batch: Batch) -> Array:
        wrong = self.pattern.mismatches(_used_texts(batch, self.field), self.allowed)
        return batch.column(self.field).spread(wrong)
