"""Metadata from the real data alone: what each column is, and which is the primary key."""

import re
from dataclasses import dataclass

import polars as pl

from synthcheck.columns.dates import DATE_FORMATS, Dates
from synthcheck.columns.numbers import EXACT_FORMATS, Boolean, Whole
from synthcheck.columns.table import Field, Table
from synthcheck.dataset.hints import CODE_WORDS, PERSONAL_WORDS, is_key_name, may_be_key_name, words
from synthcheck.dataset.names import comparable_fields
from synthcheck.dataset.resolve import MOST_CATEGORIES, Markers, as_key, as_text, for_parsing
from synthcheck.dataset.text_formats import (
    INVALID_SHARE,
    AmbiguousFormatError,
    Parsed,
    best_format,
)
from synthcheck.metadata import ColumnSpec, Name, TableSpec
from synthcheck.summaries.base import both, gather
from synthcheck.summaries.counts.nulls import CountNulls, Dtype, NullCounts, kind_of, rough_kind_of
from synthcheck.summaries.counts.text import CodeLike, Containing, TextSample
from synthcheck.summaries.counts.values import FewCounts, ValueCounts, known_counts
from synthcheck.summaries.keys.uniqueness import Uniqueness
from synthcheck.summaries.numeric.extent import Extent
from synthcheck.summaries.rows.predicates import Differs, IsInvalid
from synthcheck.summaries.rows.violations import CountViolations, FindViolations

MOST_CODES = 12
MOST_PLACEHOLDERS = 3
FEWEST_ROWS_TO_JUDGE = 10
EMAIL = r"^\s*[^@\s]+@[^@\s]+\.[^@\s]+\s*$"

NUMERICAL, CATEGORICAL, ID = ColumnSpec("numerical"), ColumnSpec("categorical"), ColumnSpec("id")


@dataclass(frozen=True)
class Guess:
    """What a column seems to be, and whether it could be the primary key."""

    spec: ColumnSpec
    unique: bool = False


async def infer_table(fields: dict[Name, Field], markers: Markers) -> TableSpec:
    """Describe a real table."""
    guesses = dict(
        zip(fields, await gather(_guess(f, markers) for f in fields.values()), strict=True)
    )
    first = next(iter(fields), None)
    keys = [n for n, g in guesses.items() if g.unique and (is_key_name(n) or n == first)]
    keys.sort(key=lambda n: (words(n) != ["id"], may_be_key_name(n) and not is_key_name(n)))
    return TableSpec({name: guess.spec for name, guess in guesses.items()}, tuple(keys[:1]))


async def date_format(field: Field, markers: Markers) -> str | None:
    """Give the one format in which a column of text writes all its dates, if there is one."""
    if await kind_of(field) != "text":
        return None
    parsed, sample = for_parsing(field, markers), await TextSample(field)
    try:
        best = await best_format(parsed, DATE_FORMATS)
    except AmbiguousFormatError:
        return None
    if best is None or not isinstance(text_format := best.field.parse_options.text_format, Dates):
        return None
    for format_ in text_format.fitting(sample):
        if await CountNulls(parsed.read(text_format=Dates((format_,)))) == best.cells:
            return format_
    return None


async def _guess(field: Field, markers: Markers) -> Guess:
    kind = await kind_of(field)
    if kind in ("boolean", "datetime"):
        return Guess(ColumnSpec(kind))
    if personal := await _personal(field):
        return Guess(personal)
    if kind == "number":
        return await _guess_number(field.read(missing=markers or ()))
    if kind == "empty":
        return Guess(CATEGORICAL)
    text_formats = (*EXACT_FORMATS, Boolean()) if field.table.untyped else ()
    try:
        best = await best_format(for_parsing(field, markers), (*text_formats, *DATE_FORMATS))
    except AmbiguousFormatError as error:
        return Guess(ColumnSpec("datetime") if error.kind == "datetime" else NUMERICAL)
    if best and (best.fits or await _has_placeholders(best)):
        if best.text_format.kind != "number":
            return Guess(ColumnSpec(best.text_format.kind))
        if not await _holds_codes(best):
            return await _guess_number(best.field)
    elif kind == "mixed":
        cells = await CountNulls(field.read(kind="number"))
        if cells.invalid <= INVALID_SHARE * cells.values:
            return Guess(NUMERICAL)
    return await _guess_text(field, markers)


async def _personal(field: Field) -> ColumnSpec | None:
    """Recognise a phone or a like number by its name and its many digits, however it is stored."""
    name = [word for word in words(field.name) if word not in ("number", "no", "nr", "num")]
    if not name or name[-1] not in PERSONAL_WORDS:
        return None
    wholes = (re.sub(r"^(-?\d+)\.\d+$", r"\1", text) for text in await TextSample(field))
    lengths = [sum(map(str.isdigit, text)) for text in wholes]
    if 2 * sum(length >= 7 for length in lengths) <= len(lengths):
        return None
    return ColumnSpec(PERSONAL_WORDS[name[-1]], pii=True)


async def _has_placeholders(read: Parsed) -> bool:
    """Recognise many different numbers or dates among which a word or two, such as `?`, recur."""
    if read.cells.values <= read.cells.invalid or read.text_format.kind == "boolean":
        return False
    few, invalid = await both(
        FewCounts(read.field, MOST_CODES + 1), FindViolations(IsInvalid(read.field))
    )
    return few is None and len(invalid.values.counts) <= MOST_PLACEHOLDERS


async def _holds_codes(read: Parsed) -> bool:
    """Recognise digits that are no quantity. One padded cell among many numbers is not enough."""
    codes, values = await CodeLike(read.field.stored), read.cells.values
    if not isinstance(read.text_format, Whole):
        return codes > values / 2
    return read.text_format.wide or codes >= (1 if values < 2 * FEWEST_ROWS_TO_JUDGE else 2)


async def _guess_number(field: Field) -> Guess:
    name, keyed = words(field.name), is_key_name(field.name)
    named_code = bool(name) and name[-1] in CODE_WORDS
    cells, few = await both(
        CountNulls(field), FewCounts(field, MOST_CATEGORIES if named_code else MOST_CODES + 1)
    )
    if few is not None and cells.values and _are_codes(few.present(), cells, named_code or keyed):
        return Guess(CATEGORICAL)
    if keyed and await _is_whole(field):
        return Guess(ID, (await Uniqueness((field,))).distinct == cells.rows)
    labels = may_be_key_name(field.name) and cells.rows >= FEWEST_ROWS_TO_JUDGE
    leads = field.position == 0 and cells.rows >= 2 * FEWEST_ROWS_TO_JUDGE
    if (labels or leads) and cells.values == cells.rows:
        extent = await Extent(field)
        serial = extent.width + 1 == cells.rows and (extent.low in (0, 1) or cells.rows > 200)
        if (
            (extent.width + 1 >= cells.rows if labels else serial)
            and await _is_whole(field)
            and (await Uniqueness((field,))).distinct == cells.rows
        ):
            return Guess(ID, unique=True)
    return Guess(NUMERICAL)


def _are_codes(few: ValueCounts, cells: NullCounts, named: bool) -> bool:
    """Tell whole numbers that label things from those that count them."""
    if not (few.values.cast(pl.Float64) % 1 == 0).all() or cells.values < 4 * len(few.counts):
        return False
    if named or len(few.counts) < 3 or cells.invalid >= FEWEST_ROWS_TO_JUDGE:
        return True
    # Counts thin out toward an end, where a fresh sample would find a further value.
    ends = few.in_order().counts[[0, -1]]
    even = ends.min() >= min(0.25 * few.counts.mean(), 0.05 * cells.values)
    return bool(even) and len(few.counts) <= MOST_CODES


async def _is_whole(field: Field) -> bool:
    if (await Dtype(field)).values.dtype.is_integer():
        return True
    return not await CountViolations(Differs(field, field.read(dtype=pl.Int64())))


async def _guess_text(stored: Field, markers: Markers) -> Guess:
    """Call text a category if a fresh row would mostly repeat a value that we have seen."""
    named, sample = is_key_name(stored.name), await TextSample(stored)
    field = stored.read(missing=markers or ())
    if stored.table.untyped:
        # A dictionary, which the checks of a category reuse, would be wasted on a key.
        likely_key = (named or stored.position == 0) and len(set(sample)) == len(sample)
        field = as_text(stored, markers, coded=not likely_key)
    few, cells = await both(known_counts(field), CountNulls(field))
    if not cells.values:
        return Guess(CATEGORICAL)
    if few is not None and len(few.counts) <= cells.rows / 2:
        distinct, unique = len(few.present().counts), False
    else:
        distinct = (await Uniqueness(await as_key((stored,), markers))).distinct
        unique = distinct == cells.rows
    if named and (unique or distinct > MOST_CODES):
        return Guess(ID, unique)
    if any("@" in text for text in sample) and await Containing(field, EMAIL) > cells.values / 2:
        return Guess(ColumnSpec("email", pii=True))
    singles = 0 if few is None or distinct <= 50 else int((few.counts == 1).sum())
    repeats = distinct <= cells.values / 2 and singles <= cells.values / 5
    if repeats or cells.values < FEWEST_ROWS_TO_JUDGE:
        return Guess(CATEGORICAL)
    if await Containing(field, r"\S\s+\S") > cells.values / 10:
        return Guess(ColumnSpec("text"))
    return Guess(ID, unique)


async def by_dtype(table: Table) -> TableSpec:
    """Describe a table by its dtypes alone, as SDMetrics' metrics do. A text file has none."""
    fields = comparable_fields(table)
    if table.untyped:
        return await infer_table(fields, None)
    sdtypes = {"number": "numerical", "datetime": "datetime", "boolean": "boolean"}
    kinds = zip(fields, await gather(map(rough_kind_of, fields.values())), strict=True)
    return TableSpec({name: ColumnSpec(sdtypes.get(kind, "categorical")) for name, kind in kinds})
