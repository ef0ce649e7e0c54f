"""Metadata inferred from the real data alone: sdtypes and primary keys."""

from dataclasses import dataclass

import polars as pl

from synthcheck.columns.column import DAY
from synthcheck.columns.dates import DATE_FORMATS, Dates
from synthcheck.columns.numbers import EXACT_FORMATS, Boolean, Whole
from synthcheck.columns.table import Field, Table
from synthcheck.dataset.hints import (
    CODE_WORDS,
    PERSONAL_WORDS,
    is_code_name,
    is_count_name,
    is_date_name,
    is_key_name,
    may_be_key_name,
    words,
)
from synthcheck.dataset.names import comparable_fields
from synthcheck.dataset.resolve import (
    MOST_CATEGORIES,
    Markers,
    as_key,
    as_text,
    for_parsing,
)
from synthcheck.dataset.text_formats import (
    DIGIT_DATES,
    INVALID_SHARE,
    AmbiguousFormatError,
    Parsed,
    best_format,
    digit_dates,
)
from synthcheck.metadata import ColumnSpec, Name, TableSpec
from synthcheck.summaries.base import both, gather
from synthcheck.summaries.counts.nulls import CountNulls, Dtype, NullCounts, kind_of, rough_kind_of
from synthcheck.summaries.counts.text import (
    MOST_PLACEHOLDERS,
    CodeLike,
    Containing,
    Resembling,
    TextSample,
)
from synthcheck.summaries.counts.values import FewCounts, ValueCounts, known_counts
from synthcheck.summaries.keys.uniqueness import Uniqueness
from synthcheck.summaries.numeric.extent import Extent
from synthcheck.summaries.rows.predicates import Differs, IsInvalid
from synthcheck.summaries.rows.violations import CountViolations, FindViolations

MOST_CODES = 12
FEWEST_ROWS_TO_JUDGE = 10
MONTH = 31 * DAY
EMAIL = r"^\s*[^@\s]+@[^@\s]+\.[^@\s]+\s*$"
SEVEN_DIGITS = r"^(?:[^0-9]*[0-9]){7}"
SMALL_DECIMAL = r"^-?[0-9]{1,6}\.[0-9]+(?:e-[0-9]+)?$"

NUMERICAL, CATEGORICAL, ID = ColumnSpec("numerical"), ColumnSpec("categorical"), ColumnSpec("id")

FieldsByTable = dict[str, dict[Name, Field]]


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
    kind, parsed = await kind_of(field), for_parsing(field, markers)
    if kind in ("number", "text") and (days := await digit_dates(parsed)):
        plain = await CountNulls(parsed.read(text_format=Dates(DIGIT_DATES.formats)))
        return DIGIT_DATES.formats[0] if plain == days.nulls else None
    if kind != "text":
        return None
    sample = await TextSample(field)
    try:
        best = await best_format(parsed, DATE_FORMATS)
    except AmbiguousFormatError:
        return None
    if best is None or not isinstance(text_format := best.field.parse_options.text_format, Dates):
        return None
    for format_ in list(text_format.fitting(sample)) or text_format.formats:
        if await CountNulls(parsed.read(text_format=Dates((format_,)))) == best.nulls:
            return format_
    return None


async def _guess(field: Field, markers: Markers) -> Guess:
    kind = await kind_of(field)
    if kind in ("boolean", "datetime"):
        return Guess(ColumnSpec(kind))
    if personal := await _personal(for_parsing(field, markers)):
        return Guess(personal)
    if kind in ("number", "text") and await _holds_days(for_parsing(field, markers)):
        return Guess(ColumnSpec("datetime"))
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
        nulls = await CountNulls(field.read(kind="number"))
        if nulls.invalid <= INVALID_SHARE * nulls.values:
            return Guess(NUMERICAL)
    return await _guess_text(field, markers)


async def _personal(field: Field) -> ColumnSpec | None:
    """Recognise a phone number, SSN or IBAN by its name and its many digits, in any dtype."""
    name = [word for word in words(field.name) if word not in ("number", "no", "nr", "num")]
    if not name or name[-1] not in PERSONAL_WORDS:
        return None
    if not await holds_long_numbers(field):
        return None
    return ColumnSpec(PERSONAL_WORDS[name[-1]], pii=True)


async def holds_long_numbers(field: Field) -> bool:
    """Tell whether a column's values, placeholders aside, mostly have seven digits or more."""
    return await _mostly(Resembling(field, SEVEN_DIGITS, SMALL_DECIMAL))


async def _mostly(request: Resembling) -> bool:
    """Tell whether most cells have a form, or many different ones and all but a placeholder."""
    found = await request
    if found.tally.like > found.tally.unlike:
        return True
    if found.others is None or found.tally.like <= MOST_CODES:
        return False
    return await FewCounts(request.field, MOST_CODES + MOST_PLACEHOLDERS) is None


async def _holds_days(field: Field) -> bool:
    """Recognise days such as 20240131. Unless named so, they must be too varied to be luck."""
    named = is_date_name(field.name)
    if is_code_name(field.name) or (may_be_key_name(field.name) and not named):
        return False
    if (days := await digit_dates(field)) is None:
        return False
    if named:
        return True
    few, extent = await both(FewCounts(days.field, MOST_CODES), Extent(days.field))
    # Serial numbers that begin with a year stay within one month for as long as they are days.
    return few is None and not days.nulls.invalid and extent.width > MONTH


async def _has_placeholders(read: Parsed) -> bool:
    """Recognise many different numbers or dates among which a word or two, such as `?`, recur."""
    if read.nulls.values <= read.nulls.invalid or read.text_format.kind == "boolean":
        return False
    few, invalid = await both(
        FewCounts(read.field, MOST_CODES + 1), FindViolations(IsInvalid(read.field))
    )
    return few is None and len(invalid.values.counts) <= MOST_PLACEHOLDERS


async def _holds_codes(read: Parsed) -> bool:
    """Recognise codes made of digits. One zero-padded cell among many numbers is not enough."""
    codes, values = await CodeLike(read.field.stored), read.nulls.values
    if not isinstance(read.text_format, Whole):
        return codes > values / 2
    return read.text_format.wide or codes >= (1 if values < 2 * FEWEST_ROWS_TO_JUDGE else 2)


async def _guess_number(field: Field) -> Guess:
    name, keyed = words(field.name), is_key_name(field.name)
    named_code = bool(name) and name[-1] in CODE_WORDS
    nulls, few = await both(
        CountNulls(field), FewCounts(field, MOST_CATEGORIES if named_code else MOST_CODES + 1)
    )
    if few is not None and nulls.values and _are_codes(few.present(), nulls, field.name):
        return Guess(CATEGORICAL)
    if keyed and await _is_whole(field):
        return Guess(ID, (await Uniqueness((field,))).distinct == nulls.rows)
    labels = may_be_key_name(field.name) and nulls.rows >= FEWEST_ROWS_TO_JUDGE
    leads = field.position == 0 and nulls.rows >= 2 * FEWEST_ROWS_TO_JUDGE
    if (labels or leads) and nulls.values == nulls.rows:
        extent = await Extent(field)
        serial = extent.width + 1 == nulls.rows and (extent.low in (0, 1) or nulls.rows > 200)
        if (
            (extent.width + 1 >= nulls.rows if labels else serial)
            and await _is_whole(field)
            and (await Uniqueness((field,))).distinct == nulls.rows
        ):
            return Guess(ID, unique=True)
    return Guess(NUMERICAL)


def _are_codes(few: ValueCounts, nulls: NullCounts, name: Name) -> bool:
    """Tell whether a few distinct integers are category codes rather than counts."""
    if not (few.values.cast(pl.Float64) % 1 == 0).all() or nulls.values < 4 * len(few.counts):
        return False
    if is_code_name(name) or nulls.invalid >= FEWEST_ROWS_TO_JUDGE:
        return True
    if is_count_name(name) or len(few.counts) > MOST_CODES:
        return False
    few = few.in_order()
    counts, low, high = few.counts, few.values[0], few.values[-1]
    gapless, end = high - low + 1 == len(counts), min(counts[0], counts[-1])
    if len(counts) < 3:
        return bool(gapless or end >= FEWEST_ROWS_TO_JUDGE)
    # Codes are numbered without gaps and are frequent at both ends, whereas a count thins out.
    even = end >= max(min(0.25 * counts.mean(), 0.05 * nulls.values), FEWEST_ROWS_TO_JUDGE)
    fades = low == 0 and counts[-1] == counts.min() and 3 * counts[-1] < counts.max()
    return bool(gapless and even and not fades)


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
    few, nulls = await both(known_counts(field), CountNulls(field))
    if not nulls.values:
        return Guess(CATEGORICAL)
    if few is not None and len(few.counts) <= nulls.rows / 2:
        distinct, unique = len(few.present().counts), False
    else:
        distinct = (await Uniqueness(await as_key((stored,), markers))).distinct
        unique = distinct == nulls.rows
    if named and (unique or distinct > MOST_CODES):
        return Guess(ID, unique)
    has_at = few is None or few.values.str.contains("@", literal=True).any()
    if has_at and await _mostly(Resembling(field, EMAIL)):
        return Guess(ColumnSpec("email", pii=True))
    singles = 0 if few is None or distinct <= 50 else int((few.counts == 1).sum())
    repeats = distinct <= nulls.values / 2 and singles <= nulls.values / 5
    if repeats or nulls.values < FEWEST_ROWS_TO_JUDGE:
        return Guess(CATEGORICAL)
    if await Containing(field, r"\S\s+\S") > nulls.values / 10:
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
