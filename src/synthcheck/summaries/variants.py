"""The cells that some texts stand for, whatever their letter case, punctuation or type."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import polars as pl

from synthcheck.sources import tagged
from synthcheck.sources.column import Column
from synthcheck.sources.dates import DATE_SPELLINGS
from synthcheck.sources.table import Batch, Field
from synthcheck.summaries.base import Summary
from synthcheck.summaries.counts import count_values

IDLE_ENDING = r"([ T]00:00(:00)?)?(\.0*)?\s*$"
"""Midnight, or a fraction of nothing."""
BETWEEN = "[^0-9A-Za-z]*"
START = 6

Found = Counter[tuple[str, str]]


@dataclass(frozen=True)
class Variants(Summary[Found]):
    """The number of rows for each pair of a given text and a cell that it is a variant of."""

    field: Field
    texts: tuple[str, ...]

    def fill(self, batch: Batch) -> Found:
        column, texts = batch.column(self.field), pl.Series(self.texts, dtype=pl.String)
        if column.kind in ("text", "mixed"):
            return self._among_texts(column, texts)
        values, texts = column.values, texts.str.strip_chars().str.strip_chars_end(".")
        if column.kind == "number":
            digits = texts.str.replace(IDLE_ENDING, "").str.replace_all("[,_ ]", "")
            return self._equal(column, values, digits.cast(values.dtype, strict=False))
        found = Found()
        if column.kind == "datetime":
            for moments in (spelling.parse(texts) for spelling in DATE_SPELLINGS):
                if moments.null_count() < len(moments):
                    moments = moments.cast(values.dtype, strict=False)
                    found |= self._equal(column, values, moments)
                    found |= self._equal(column, values.dt.date(), moments.dt.date())
        return found

    def merge(self, first: Found, second: Found) -> Found:
        return first + second

    def _equal(self, column: Column, values: pl.Series, wanted: pl.Series) -> Found:
        cells = _counted(column, values, values.is_in(wanted.drop_nulls().implode()))
        pairs = zip(self.texts, tagged.python_values(wanted), strict=True)
        return Found({(text, str(cell)): cells[cell] for text, cell in pairs if cell in cells})

    def _among_texts(self, column: Column, texts: pl.Series) -> Found:
        values, wanted = column.values, _skeletons(texts).to_list()
        if column.mixed:
            values = values.str.strip_prefix(tagged.TAGS["number"])
        # Stripping every cell would be slow, and most can be ruled out by how they start.
        starts = "|".join(BETWEEN.join(w[:START]) for w in wanted if w.isascii() and w.isalnum())
        likely = values.is_in(texts.implode()) | (values.str.len_bytes() > values.str.len_chars())
        if starts:
            likely |= values.str.contains(f"(?i)^{BETWEEN}(?:{starts})")
        likely = likely.fill_null(False)
        if not likely.any():
            return Found()
        likely = likely.scatter(likely.arg_true(), _skeletons(values.filter(likely)).is_in(wanted))
        cells = _counted(column, values, likely)
        forms = _skeletons(pl.Series(list(map(str, cells)), dtype=pl.String))
        return Found(
            {
                (text, str(cell)): rows
                for (cell, rows), form in zip(cells.items(), forms, strict=True)
                for text, skeleton in zip(self.texts, wanted, strict=True)
                if skeleton == form
            }
        )


def _skeletons(texts: pl.Series) -> pl.Series:
    """Keep only letters and digits, in lower case and without accents, of text that has any."""
    plain = texts.str.replace(IDLE_ENDING, "").str.normalize("NFKD").str.to_uppercase()
    kept = plain.str.to_lowercase().str.replace_all(r"[^\p{L}\p{N}]+", "")
    return kept.zip_with(kept != "", texts)


def _counted(column: Column, values: pl.Series, hits: pl.Series) -> dict[object, int]:
    """Count the rows of the marked values, which line up with the column's own."""
    rows = np.flatnonzero(column.spread(hits.fill_null(False).to_numpy()))
    return (
        count_values(Column(values, column.codes).take(rows).flat()).to_dict() if len(rows) else {}
    )
