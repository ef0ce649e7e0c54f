"""Finding the cells that given texts hold, apart from case, punctuation, type or word order."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, Self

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
SHORTEST_WORD, SHORTEST_NUMBER = 3, 4
"""A shorter cell counts only as a whole text. From `START` on, it counts even inside a word."""
FIGURES = (
    r"[^,;|\t]+",
    r"\d+",
    r"-?\d+(?:\.\d+)?",
    r"-?\d{1,3}(?:,\d{3})+(?:\.\d+)?",
    r"\d{1,4}[-/.]\d\d?[-/.]\d{1,4}",
    r"\d\d? [A-Za-z]{3,9} \d{4}|[A-Za-z]{3,9} \d\d?, \d{4}",
)
"""The parts of a text that may be a number or a date."""

Found = Counter[tuple[str, Any]]


@dataclass(frozen=True)
class Variants(Additive[Found]):
    """Row counts by (text, cell), for each given text and each cell that it holds a variant of."""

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
            asked = ((r, set(r.texts)) for r in by_field[field])
            return [(r, Found({p: n for p, n in found if p[0] in own})) for r, own in asked]

        return (partial(search, field) for field in by_field)


class _Wanted:
    """Some texts, and the words, numbers and dates that they may stand for."""

    def __init__(self, texts: pl.Series) -> None:
        self.whole = texts
        self.forms = list(zip(texts, _skeletons(texts), strict=True))
        self._with_word: dict[str, set[str]] = {}
        for text, words in zip(texts, _words(texts).to_list(), strict=True):
            for word in words:
                self._with_word.setdefault(word, set()).add(text)
        self._holders: dict[tuple[str, ...], set[str]] = {}
        self.words = sorted(self._with_word)
        parts = [(text, part) for text in texts for part in _figures(text)]
        self.texts = [text for text, _ in parts]
        texts = pl.Series([part for _, part in parts], dtype=pl.String)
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
        return Found({(text, cell): cells[cell] for text, cell in pairs if cell in cells})

    def _among_texts(self, column: Column) -> Found:
        values = column.values
        if column.mixed:
            values = values.str.strip_prefix(tagged.TAGS["number"])
        # Stripping every cell would be slow, and most can be ruled out by how they start.
        likely = values.is_in(self.whole.implode())
        likely |= values.str.len_bytes() > values.str.len_chars()
        if len(self.starts) > LONGEST_PATTERN:
            likely = values.is_not_null()
        elif self.starts:
            likely |= values.str.contains(f"(?i)^{BETWEEN}(?:{self.starts})")
        likely = likely.fill_null(False)
        if not likely.any():
            return Found()
        likely = likely.scatter(likely.arg_true(), self._may_hold(values.filter(likely)))
        cells = _counted(column, values, likely)
        written = pl.Series(list(map(str, cells)), dtype=pl.String)
        each = zip(cells.items(), _skeletons(written), _words(written).to_list(), strict=True)
        return Found(
            {
                (text, cell): rows
                for (cell, rows), form, words in each
                for text in self._holding(form, words)
            }
        )

    def _holding(self, form: str, words: list[str]) -> set[str]:
        """Give the texts that hold a cell. Columns share cells, so each is looked up once."""
        if (key := (form, *words)) not in self._holders:
            inside = len(form) >= START
            found = {t for t, own in self.forms if form == own or (inside and form in own)}
            if words and _is_telling(form):
                found |= set.intersection(*(self._with_word.get(word, set()) for word in words))
            self._holders[key] = found
        return self._holders[key]

    @cached_property
    def starts(self) -> str:
        """A pattern for the first letters of every cell that one of the texts can hold."""
        forms = [form for _, form in self.forms]
        starts = {form[i : i + START] for form in forms for i in range(len(form) - START + 1)}
        starts |= {form[:START] for form in (*forms, *self.words)}
        return "|".join(BETWEEN.join(s) for s in sorted(starts) if s.isascii() and s.isalnum())

    def _may_hold(self, cells: pl.Series) -> pl.Series:
        """Mark the cells that are a part of some text, or have only words that the texts have."""
        together = pl.lit("\n".join(form for _, form in self.forms))
        inside = pl.select(together.str.contains(pl.lit(_skeletons(cells)), literal=True))
        known = _words(cells).list.eval(pl.element().is_in(self.words)).list.all()
        return inside.to_series() | known


def _is_telling(text: str) -> bool:
    return len(text) >= (SHORTEST_WORD if any(map(str.isalpha, text)) else SHORTEST_NUMBER)


def _figures(text: str) -> list[str]:
    parts = {part.strip() for pattern in FIGURES for part in re.findall(pattern, text)}
    return [text, *sorted(p for p in parts - {text} if _is_telling(p) and re.search(r"\d", p))]


def _plain(texts: pl.Series) -> pl.Series:
    unaccented = texts.str.replace(ZERO_ENDING, "").str.normalize("NFKD")
    return unaccented.str.to_uppercase().str.to_lowercase().str.replace_all(r"\p{M}+", "")


def _words(texts: pl.Series) -> pl.Series:
    return _plain(texts).str.extract_all(r"\p{L}+|\p{N}+")


def _skeletons(texts: pl.Series) -> pl.Series:
    """Keep only letters and digits, in lower case and without accents, of text that has any.

    It drops more than `normalise.fold`, and stays in Polars because it may see a whole column.
    """
    kept = _plain(texts).str.replace_all(r"[^\p{L}\p{N}]+", "")
    return kept.zip_with(kept != "", texts)


def _counted(column: Column, values: pl.Series, hits: pl.Series) -> dict[object, int]:
    """Count the rows of the marked values, which line up with the column's own."""
    rows = np.flatnonzero(column.spread(hits.fill_null(False).to_numpy()))
    marked = Column(values, column.codes)
    return count_values(marked.take(rows).flat()).to_dict() if len(rows) else {}
