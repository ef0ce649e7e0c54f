"""Finding the cells that equal given texts, apart from letter case, punctuation or type."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np
import polars as pl

from synthcheck.columns import tagged
from synthcheck.columns.column import Column
from synthcheck.columns.dates import DATE_FORMATS
from synthcheck.columns.table import Batch, Field
from synthcheck.summaries.base import Additive, Filled, Work
from synthcheck.summaries.counts.values import count_values

ZERO_ENDING = r"([ T]00:00(:00)?)?(\.0*)?\s*$"
"""An ending that adds nothing to a value: a time of midnight, or `.0`."""
BETWEEN = "[^0-9A-Za-z]*"
START = 6
LONGEST_PATTERN = 20_000

Found = Counter[tuple[str, str]]


@dataclass(frozen=True)
class Variants(Additive[Found]):
    """Row counts by (text, cell), for each given text and each cell that it is a variant of."""

    field: Field
    texts: tuple[str, ...]

    @classmethod
    def divide(cls, requests: Sequence[Self], batch: Batch) -> Iterable[Work]:
        """Search each column once, for the texts of all requests."""
        texts = tuple(sorted({text for request in requests for text in request.texts}))
        wanted = _Wanted(pl.Series(texts, dtype=pl.String))
        by_field = defaultdict(list)
        for request in requests:
            by_field[request.field].append(request)

        def search(field: Field) -> Filled:
            found = wanted.find(batch.column(field)).items()
            return [
                (r, Found({pair: rows for pair, rows in found if pair[0] in r.texts}))
                for r in by_field[field]
            ]

        return (partial(search, field) for field in by_field)


class _Wanted:
    """Some texts, and the words, numbers and dates that they may stand for."""

    def __init__(self, texts: pl.Series) -> None:
        self.texts = texts
        self.skeletons = _skeletons(texts).to_list()
        bare = texts.str.strip_chars().str.strip_chars_end(".")
        self.digits = bare.str.replace(ZERO_ENDING, "").str.replace_all("[,_ ]", "")
        dated = bare.str.contains(r"\d\D.*\d.*\d|\d{8}").any()
        parsed = (text_format.parse(bare) for text_format in DATE_FORMATS if dated)
        self.dates = [each for each in parsed if each.null_count() < len(each)]

    def find(self, column: Column) -> Found:
        """Count a column's variants of the texts."""
        if column.kind in ("text", "mixed"):
            return self._among_texts(column)
        values, found = column.values, Found()
        if column.kind == "number":
            return self._equal(column, values, self.digits.cast(values.dtype, strict=False))
        for dates in self.dates if column.kind == "datetime" else ():
            found |= self._equal(column, values, dates.cast(values.dtype, strict=False))
            found |= self._equal(column, values.dt.date(), dates.dt.date())
        return found

    def _equal(self, column: Column, values: pl.Series, wanted: pl.Series) -> Found:
        if wanted.null_count() == len(wanted):
            return Found()
        cells = _counted(column, values, values.is_in(wanted.drop_nulls().implode()))
        pairs = zip(self.texts, tagged.python_values(wanted), strict=True)
        return Found({(text, str(cell)): cells[cell] for text, cell in pairs if cell in cells})

    def _among_texts(self, column: Column) -> Found:
        values, texts, wanted = column.values, self.texts, self.skeletons
        if column.mixed:
            values = values.str.strip_prefix(tagged.TAGS["number"])
        # Stripping every cell would be slow, and most can be ruled out by how they start.
        starts = "|".join({BETWEEN.join(w[:START]) for w in wanted if w.isascii() and w.isalnum()})
        likely = values.is_in(texts.implode()) | (values.str.len_bytes() > values.str.len_chars())
        if len(starts) > LONGEST_PATTERN:
            likely = values.is_not_null()
        elif starts:
            likely |= values.str.contains(f"(?i)^{BETWEEN}(?:{starts})")
        likely = likely.fill_null(False)
        if not likely.any():
            return Found()
        likely = likely.scatter(likely.arg_true(), _skeletons(values.filter(likely)).is_in(wanted))
        cells = _counted(column, values, likely)
        forms = _skeletons(pl.Series(list(map(str, cells)), dtype=pl.String))
        having = defaultdict(list)
        for text, skeleton in zip(texts, wanted, strict=True):
            having[skeleton].append(text)
        pairs = zip(cells.items(), forms, strict=True)
        return Found({(t, str(cell)): rows for (cell, rows), form in pairs for t in having[form]})


def _skeletons(texts: pl.Series) -> pl.Series:
    """Keep only letters and digits, in lower case and without accents, of text that has any.

    It drops more than `normalise.fold`, and stays in Polars because it may see a whole column.
    """
    plain = texts.str.replace(ZERO_ENDING, "").str.normalize("NFKD").str.to_uppercase()
    kept = plain.str.to_lowercase().str.replace_all(r"[^\p{L}\p{N}]+", "")
    return kept.zip_with(kept != "", texts)


def _counted(column: Column, values: pl.Series, hits: pl.Series) -> dict[object, int]:
    """Count the rows of the marked values, which line up with the column's own."""
    rows = np.flatnonzero(column.spread(hits.fill_null(False).to_numpy()))
    marked = Column(values, column.codes)
    return count_values(marked.take(rows).flat()).to_dict() if len(rows) else {}
