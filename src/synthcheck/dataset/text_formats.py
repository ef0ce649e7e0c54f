"""Detecting the format of the numbers, dates or booleans in a column of text, on all rows."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from synthcheck.columns.dates import Dates
from synthcheck.columns.numbers import DECIMAL_COMMA, DECIMAL_POINT, Fractional, Whole
from synthcheck.columns.parsing import TextFormat
from synthcheck.columns.table import Field
from synthcheck.errors import InputError
from synthcheck.summaries.base import gather
from synthcheck.summaries.counts.nulls import CountNulls, NullCounts, height
from synthcheck.summaries.counts.text import (
    DAY_LIKE,
    Containing,
    DigitDays,
    FormatsSeen,
    TextSample,
)
from synthcheck.summaries.rows.predicates import Differs
from synthcheck.summaries.rows.violations import CountViolations

INVALID_SHARE = 0.05
IN_THOUSANDS = r"^\s*[+-]?(0|[1-9][0-9]{0,2}([.,][0-9]{3})*)\s*$"
UNMARKED = r"^\s*[+-]?[1-9][0-9]*\s*$"
PADDED = r"[.,][0-9]{2}0\s*$"

EXAMINED = 100
_DATE = r"\d{1,4}[-/. ]\w{1,9}[-/. ]\d{1,4}\b.*"
_SPREADSHEET_ERROR = (r"#[A-Z/0]+[!?]?", "a spreadsheet's error values")
_IN_NUMBERS = (
    _SPREADSHEET_ERROR,
    (
        _DATE,
        "dates; if the other side has a spreadsheet's serial day numbers, format them as dates",
    ),
    (r"[-+(]?[$€£¥₹] ?[-\d., ]+\)?|[-\d., ]+\s?[$€£¥₹]", "amounts with a currency sign; remove it"),
    (r"[-+]?[\d.,]+\s?%", "percentages; remove the sign"),
    (r"[-+]?\d*[.,][\d.,]+", "numbers with another decimal mark than the rest"),
)
_IN_DATES = (
    _SPREADSHEET_ERROR,
    (r"\d{5}(\.\d*)?", "a spreadsheet's serial day numbers; format the cells as dates"),
    (r"-?\d{9,19}(\.\d*)?", "counts of seconds or milliseconds since 1970; save them as dates"),
    (_DATE, "days that do not exist, or dates in another format"),
)


@dataclass(frozen=True)
class Parsed:
    """A column parsed in one format, and how well that fits."""

    field: Field
    text_format: TextFormat
    nulls: NullCounts

    @property
    def fits(self) -> bool:
        """Whether the column is of this type, perhaps with an invalid cell here and there."""
        values, invalid = self.nulls.values, self.nulls.invalid
        return values > 0 and (invalid <= INVALID_SHARE * values or (invalid == 1 and values >= 4))


@dataclass(frozen=True)
class DigitDates(Dates):
    """Days such as 20240131. pandas adds `.0` when it saves them with gaps."""

    def parse(self, text: pl.Series) -> pl.Series:
        digits = text.str.strip_suffix(".0")
        return super().parse(digits.set((digits.str.len_bytes() != 8).fill_null(False), None))


DIGIT_DATES = DigitDates(("%Y%m%d",))


async def digit_dates(field: Field) -> Parsed | None:
    """Read numbers or text as days such as 20240131, if nearly all cells are."""
    most = max(int(INVALID_SHARE * await height(field.table)), 1)
    days = await DigitDays(field.stored, field.parse_options.missing, most)
    if days is None or days.like <= days.unlike:
        return None
    parsed = await _try(field, DIGIT_DATES)
    return parsed if parsed.fits else None


async def best_format(
    field: Field,
    text_formats: Sequence[TextFormat],
    usual: TextFormat | None = None,
    expected: bool = False,
) -> Parsed | None:
    """Choose the format that leaves the fewest invalid cells.

    Where two fit equally well and read the cells differently, `usual` decides. Unless the column
    is `expected` to be in one of them, it gives None if no cell is. A sample only says which to
    try first: if that leaves invalid cells, every format that could read one of them is tried.
    """
    sample = await TextSample(field.stored)
    hits = {text_format: _hits(text_format, sample) for text_format in text_formats}
    likely = sorted((form for form in text_formats if hits[form]), key=lambda form: -hits[form])
    if not likely:
        seen = await FormatsSeen(field.stored, tuple(text_formats))
        likely = [form for form in text_formats if form in seen]
    if not likely and sample and not expected:
        return None
    likely = likely or list(text_formats)
    first = await _try(field, likely[0])
    if first.nulls.invalid:
        seen = await FormatsSeen(first.field, tuple(text_formats))
        others = [form for form in text_formats if form in likely or form in seen]
    else:
        others = [form for form in likely if first.nulls.values and first.text_format.rivals(form)]
    untried = (form for form in others if form != first.text_format)
    tried = [first, *await gather(_try(field, form) for form in untried)]
    fewest = min(each.nulls.invalid for each in tried)
    best = [each for each in tried if each.nulls.invalid == fewest]
    best.sort(key=lambda each: text_formats.index(each.text_format))
    if best[0].text_format == Fractional():
        await _refuse_thousands_points(best[0], sample, usual)
    return await _among_rivals(best, usual)


async def _among_rivals(best: list[Parsed], usual: TextFormat | None) -> Parsed:
    chosen = best[0]
    rivals = [each for each in best[1:] if chosen.text_format.rivals(each.text_format)]
    for each in (chosen, *rivals):
        if each.text_format == usual:
            return each
    if not any(await gather(CountViolations(Differs(chosen.field, each.field)) for each in rivals)):
        return chosen
    if chosen.text_format == DECIMAL_POINT and (
        usual == Whole() or await _marks_thousands(chosen.field)
    ):
        return chosen
    raise AmbiguousFormatError(chosen.field, chosen.text_format)


async def _refuse_thousands_points(
    read: Parsed, sample: list[str], usual: TextFormat | None
) -> None:
    """Raise if the points could all be thousands separators, and other evidence says they are."""
    numbers = [text for text in sample if re.fullmatch(read.text_format.pattern, text)]
    if not read.nulls.values or not all(re.match(IN_THOUSANDS, text) for text in numbers):
        return
    if await Containing(read.field.stored, IN_THOUSANDS) < read.nulls.values:
        return
    if usual == DECIMAL_COMMA or await _marks_thousands(read.field):
        raise AmbiguousFormatError(read.field, read.text_format)


async def _marks_thousands(field: Field) -> bool:
    """Detect thousands separators: no program writes decimals both as `12` and as `1.250`."""
    return all(await gather(Containing(field.stored, sign) for sign in (UNMARKED, PADDED)))


class AmbiguousFormatError(InputError):
    """Two formats fit every cell of a column, and give different values."""

    def __init__(self, field: Field, text_format: TextFormat) -> None:
        self.kind = text_format.kind
        if self.kind == "datetime":
            problem = (
                f"The dates in {field.label} could be day-first or month-first. Give the column "
                "a datetime_format in the metadata, such as '%d/%m/%Y' or '%m/%d/%Y'."
            )
        else:
            problem = (
                f"In {field.label} the mark in numbers such as 1,234 or 1.234 could separate "
                "decimals or thousands. Save the file with a decimal point and no thousands "
                "separator."
            )
        super().__init__(problem)


def _hits(text_format: TextFormat, sample: list[str]) -> int:
    if isinstance(text_format, Dates) and not any(re.match(DAY_LIKE, t) for t in sample):
        return 0  # Spares compiling a dozen patterns.
    return sum(map(bool, map(re.compile(text_format.pattern).fullmatch, sample)))


async def _try(field: Field, text_format: TextFormat) -> Parsed:
    parsed = field.read(text_format=text_format)
    return Parsed(parsed, text_format, await CountNulls(parsed))


def likely_cause(invalid: Sequence[object], numeric: bool) -> str:
    """Write ` (they look like ...)` if the invalid numbers or dates share a known form."""
    texts = [str(cell).strip() for cell in invalid[:EXAMINED]]
    for pattern, cause in _IN_NUMBERS if numeric else _IN_DATES:
        if all(re.fullmatch(pattern, text) for text in texts):
            return f" (they look like {cause})"
    return ""
