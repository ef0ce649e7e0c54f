"""Summaries of a column of text: a small sample, and counts of given texts and of patterns."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from synthcheck.columns import tagged
from synthcheck.columns.coding import mostly_repeats
from synthcheck.columns.column import BLOCK, MOST_DIGITS, Array, Column
from synthcheck.columns.parsing import USUAL_MARKERS, ParseOptions, TextFormat
from synthcheck.columns.patterns import Captured, Pattern
from synthcheck.columns.table import Batch, Field, per_batch
from synthcheck.summaries.base import Additive, Priority, ShortCircuit, Summary, Totals
from synthcheck.summaries.counts.nulls import uses
from synthcheck.summaries.counts.values import ValueCounts, count_values
from synthcheck.summaries.rows.predicates import CellTest

SAMPLE_SIZE = 48
CODE_LIKE = rf"^\s*(\+[0-9]{{7,}}|-?0[0-9]+|[0-9]{{{MOST_DIGITS + 1},}})\s*$"
MOST_PLACEHOLDERS = 3
DAY_LIKE = r"[0-9A-Za-z]+[-/. ]+[^-/., ]+[-/., ]+[0-9]"
EIGHT_DIGIT_DAY = r"^(1[6-9]|2[01])[0-9]{2}(0[1-9]|1[0-2])[0-3][0-9](\.0)?$"
FIRST_DAY, LAST_DAY = 1600_01_01, 2199_12_31


@dataclass(frozen=True)
class TextSample(Additive[list[str]]):
    """A few evenly spaced texts of the first batches.

    They depend on the order of the rows, so they may say what to try first, and rule nothing out.
    """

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
class FormatsSeen(Summary[frozenset[TextFormat]]):
    """The formats whose pattern some cell has. Of a parsed column, only invalid cells count."""

    field: Field
    text_formats: tuple[TextFormat, ...]

    def fill(self, batch: Batch) -> frozenset[TextFormat]:
        column = batch.column(self.field)
        cells = column.invalid if self.field.parse_options.text_format else column.values
        if cells is None:
            return frozenset()
        if column.codes is not None:
            cells = cells.filter(uses(batch, self.field) > 0)
        elif cells is column.values and mostly_repeats(cells):
            cells = batch.column(self.field.read(coded=True)).values  # As a category is anyway.
        cells = cells.cast(pl.String)
        dates = [form for form in self.text_formats if form.kind == "datetime"]
        others = [form for form in self.text_formats if form.kind != "datetime"]
        # One scan clears a column of plain text, and spares compiling a dozen patterns.
        gates = [f"(?:{form.pattern})\\s*$" for form in others] + [DAY_LIKE] * bool(dates)
        cells = cells.filter(cells.str.contains(f"^\\s*(?:{'|'.join(gates)})"))
        return frozenset(_seen(cells, others) + _seen(cells, dates))

    def merge(
        self, first: frozenset[TextFormat], second: frozenset[TextFormat]
    ) -> frozenset[TextFormat]:
        return first | second


def _seen(cells: pl.Series, text_formats: list[TextFormat]) -> list[TextFormat]:
    def fitting(cells: pl.Series, *forms: TextFormat) -> pl.Series:
        if cells.is_empty() or not forms:
            return cells.clear()
        either = "|".join(f"(?:{form.pattern})" for form in forms)
        return cells.filter(cells.str.contains(f"^\\s*(?:{either})\\s*$"))

    cells = fitting(cells, *text_formats)
    return [form for form in text_formats if len(fitting(cells, form))]


@dataclass(frozen=True)
class LikeAndUnlike(Totals):
    """How many of a column's values are of some form, and how many are not."""

    like: int
    unlike: int


@dataclass(frozen=True)
class DigitDays(ShortCircuit[LikeAndUnlike]):
    """Tallies the cells that look like 20240131. It is None once over `most` others are seen."""

    field: Field
    markers: tuple[str, ...]
    most: int
    priority = Priority.EARLY

    def fill(self, batch: Batch) -> LikeAndUnlike | None:
        column, options = batch.column(self.field), ParseOptions(tidy=True, missing=self.markers)
        weights = None if column.codes is None else uses(batch, self.field)
        tally, step = LikeAndUnlike(0, 0), min(2 * self.most + 2, BLOCK)
        for start in range(0, len(column.values), step):
            cells = options.apply(Column(column.values.slice(start, step))).values
            if cells.dtype.is_numeric():
                like = cells.cast(pl.Float64).is_between(FIRST_DAY, LAST_DAY)
            else:
                like = cells.cast(pl.String).str.contains(EIGHT_DIGIT_DAY)
            rows = 1 if weights is None else pl.Series(weights[start : start + step])
            tally += LikeAndUnlike(
                *(int((marks.cast(pl.Int64) * rows).sum()) for marks in (like, ~like))
            )
            if tally.unlike > self.most:
                return None
        return tally

    def combine(self, first: LikeAndUnlike, second: LikeAndUnlike) -> LikeAndUnlike | None:
        return None if first.unlike + second.unlike > self.most else first + second


@dataclass(frozen=True)
class Likeness:
    """A tally, and the values that are unlike if they are few enough to be placeholders."""

    tally: LikeAndUnlike
    others: frozenset[str] | None


@dataclass(frozen=True)
class Resembling(Summary[Likeness]):
    """Tallies the cells, numbers too, that match one of our own patterns and not `unless`."""

    field: Field
    pattern: str
    unless: str | None = None

    def fill(self, batch: Batch) -> Likeness:
        column, text = batch.column(self.field), _used_texts(batch, self.field)
        like = text.str.contains(self.pattern)
        if self.unless is not None:
            like &= ~text.str.contains(self.unless)
        marks = (each.fill_null(False).to_numpy() for each in (like, ~like))
        tally = LikeAndUnlike(*(int(np.count_nonzero(column.spread(each))) for each in marks))
        others = text.filter(~like)
        if others.head(1000).n_unique() > MOST_PLACEHOLDERS:
            return Likeness(tally, None)
        return _likeness(tally, frozenset(others.unique().head(MOST_PLACEHOLDERS + 1)))

    def merge(self, first: Likeness, second: Likeness) -> Likeness:
        if first.others is None or second.others is None:
            return Likeness(first.tally + second.tally, None)
        return _likeness(first.tally + second.tally, first.others | second.others)


def _likeness(tally: LikeAndUnlike, others: frozenset[str]) -> Likeness:
    return Likeness(tally, others if len(others) <= MOST_PLACEHOLDERS else None)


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


def written(column: Column) -> pl.Series:
    """Write values as a person would: a whole number has no decimal point."""
    if column.kind in ("number", "mixed"):
        return tagged.tag(column.values).str.strip_prefix(tagged.TAGS["number"])
    return column.values.cast(pl.String)


@per_batch
def _used_texts(batch: Batch, field: Field) -> pl.Series:
    column = batch.column(field)
    text = written(column)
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
