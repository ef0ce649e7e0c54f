"""Type resolution: choosing how to parse and cast columns so that their values can be compared.

The first column leads: it is the real one, or a parent key. Continuous columns become numbers or
dates, and a cell that is neither is invalid. Categories and keys keep their exact values.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from synthcheck.columns import dates, tagged
from synthcheck.columns.column import Kind
from synthcheck.columns.containers import to_column
from synthcheck.columns.numbers import (
    EXACT_FORMATS,
    NUMBER_FORMATS,
    WHOLE_FORMATS,
    Boolean,
    Duration,
    Whole,
)
from synthcheck.columns.parsing import USUAL_MARKERS, TextFormat
from synthcheck.columns.table import ABSENT, Field, Fields
from synthcheck.dataset.text_formats import (
    DIGIT_DATES,
    AmbiguousFormatError,
    Parsed,
    best_format,
    digit_dates,
    likely_cause,
)
from synthcheck.errors import InputError, InputTypeError
from synthcheck.metadata import ColumnSpec
from synthcheck.summaries.base import both, gather, shared
from synthcheck.summaries.counts.nulls import CountNulls, Dtype
from synthcheck.summaries.counts.text import CodeLike, CountsOf
from synthcheck.summaries.counts.values import FewCounts
from synthcheck.summaries.numeric.extent import Extent
from synthcheck.summaries.rows.predicates import IsInvalid
from synthcheck.summaries.rows.violations import FindViolations
from synthcheck.wording import listed, quote

Markers = tuple[str, ...] | None
"""The texts that the user calls missing, or None for the usual ones."""
KEY = ColumnSpec("id")
MOST_CATEGORIES = 20_000


@dataclass(frozen=True)
class Resolved:
    """Comparable columns, and what was assumed to make them so."""

    fields: Fields
    notes: tuple[str, ...] = ()


async def flat_kinds(stored: Fields) -> list[Kind]:
    """Give the kinds of columns, none of which may be nested."""
    kinds = [empty.kind for empty in await gather(map(Dtype, stored))]
    for field, kind in zip(stored, kinds, strict=True):
        if kind == "nested":
            raise InputTypeError(
                f"The cells of {field.label} are lists, records or bytes, which cannot be "
                "compared. Flatten the column or leave it out."
            )
    return kinds


def for_parsing(field: Field, markers: Markers) -> Field:
    """Prepare text that stands for numbers, dates or booleans."""
    return field.read(tidy=True, missing=USUAL_MARKERS if markers is None else markers)


async def comparable(fields: Fields, exact: bool = True) -> Fields:
    """Cast columns to one dtype. With `exact`, no two different values become equal."""
    parsed = [field for field in fields if exact and field.parse_options.text_format]
    empties, counts = await both(gather(map(Dtype, fields)), gather(map(CountNulls, parsed)))
    dtypes = {empty.values.dtype for empty in empties}
    has_invalid = any(nulls.invalid for nulls in counts)
    if len(dtypes) == 1 and not has_invalid:
        return fields
    dtype = _common_dtype(dtypes - {pl.Null()})
    if dtype == pl.Float64 and exact:
        whole = [f for f, s in zip(fields, empties, strict=True) if s.values.dtype.is_integer()]
        if any(max(-r.low, r.high) > 2**53 for r in await gather(map(Extent, whole))):
            dtype = None
    if dtype is None or has_invalid:
        narrow = {"dtype": dtype} if dtype == pl.Float32 else {}
        return tuple(field.read(tagged=True, **narrow) for field in fields)
    return tuple(
        field if empty.values.dtype == dtype else field.read(dtype=dtype)
        for field, empty in zip(fields, empties, strict=True)
    )


def _common_dtype(dtypes: set[pl.DataType]) -> pl.DataType | None:
    if len(dtypes) == 1:
        return next(iter(dtypes))
    if all(dtype == pl.Datetime for dtype in dtypes):
        return pl.Datetime("us")
    if not all(dtype.is_numeric() or dtype == pl.Boolean for dtype in dtypes):
        return None
    if any(dtype.is_float() for dtype in dtypes):
        return pl.Float32() if pl.Float32() in dtypes else pl.Float64()
    return pl.Int128() if dtypes & {pl.UInt64(), pl.Int128()} else pl.Int64()


def _continuous_formats(kind: Kind, datetime_format: str | None) -> tuple[TextFormat, ...]:
    if kind == "number":
        return NUMBER_FORMATS
    if datetime_format is None:
        return dates.KNOWN_DATE_FORMATS
    return (dates.declared(datetime_format),)


@shared
async def as_continuous(
    stored: Fields,
    kind: Kind | None = None,
    datetime_format: str | None = None,
    markers: Markers = None,
) -> Resolved:
    """Read columns as numbers or dates. With no `kind` given, the leading column decides."""
    kinds = await flat_kinds(stored)
    kind = kind or await _continuous_kind(stored, kinds)
    in_digits = False
    if kind == "datetime" and kinds[0] in ("number", "text") and datetime_format is None:
        in_digits = await digit_dates(for_parsing(stored[0], markers)) is not None
        kind = "number" if kinds[0] == "number" and not in_digits else kind
    if kind == "number" and kinds[0] == "datetime":
        kind = "datetime"
    text_formats = _continuous_formats(kind, datetime_format)
    text_is_usual = kinds[0] in ("text", "mixed")  # A text file cannot say that it was not.

    async def read(field: Field, stored_as: Kind, usual: TextFormat | None) -> Field:
        parsed = for_parsing(field, markers)
        if datetime_format is not None and kind == "datetime" and stored_as != "boolean":
            declared = text_formats[0]
            return field if stored_as == kind else parsed.read(text_format=declared, kind=kind)
        if in_digits and stored_as in ("number", "text", "mixed"):
            days = parsed.read(text_format=DIGIT_DATES)
            cells = await CountNulls(days)
            if stored_as == "number" or cells.values >= cells.invalid:
                return days
        text_is_fine = kind == "datetime" or field.table.untyped or text_is_usual
        if stored_as == "text" or (stored_as == "mixed" and text_is_fine):
            best = await best_format(parsed, text_formats, usual, expected=True)
            # A typed column can hold a word only by storing its numbers as text too.
            if best and best.nulls.values and (text_is_fine or best.nulls.invalid):
                return best.field
            return parsed.read(kind=kind)
        field = field.read(missing=markers) if markers else field
        return field if stored_as == kind else field.read(kind=kind)

    lead = await read(stored[0], kinds[0], None)
    others = zip(stored[1:], kinds[1:], strict=True)
    rest = await gather(
        read(field, stored_as, lead.parse_options.text_format) for field, stored_as in others
    )
    return Resolved(await comparable((lead, *rest), exact=False))


async def _continuous_kind(stored: Fields, kinds: list[Kind]) -> Kind:
    field, kind = next(
        ((f, k) for f, k in zip(stored, kinds, strict=True) if k != "empty"), (None, None)
    )
    if field is None or kind in ("number", "boolean"):
        return "number"
    if kind == "datetime":
        return kind
    options: tuple[Kind, ...] = ("number", "datetime")
    for option in options:
        parsed = for_parsing(field, None)
        best = await best_format(parsed, _continuous_formats(option, None))
        nulls = best.nulls if best else await CountNulls(parsed.read(kind=option))
        if nulls.values >= nulls.invalid:
            return option
    raise InputTypeError(f"This metric needs numbers or dates, and {field.label} holds other text.")


@dataclass(frozen=True)
class AsWritten(TextFormat):
    """Writes numbers as plain text, so that they can equal the codes in a text file."""

    kind = "text"

    def parse(self, text: pl.Series) -> pl.Series:
        return text.str.strip_prefix(tagged.TAGS["number"])


@shared
async def as_discrete(
    stored: Fields, spec: ColumnSpec | None = None, markers: Markers = None
) -> Resolved:
    """Read columns so that equal values are equal, however each column stores them."""
    kinds = await flat_kinds(stored)
    if not any(field.table.untyped for field in stored):
        return Resolved(
            await comparable(tuple(f.read(missing=markers) if markers else f for f in stored))
        )
    coded = spec is None or spec.discrete
    texts = tuple(
        as_text(field, markers, coded)
        if kind in ("text", "mixed")
        else field.read(missing=markers or ())
        for field, kind in zip(stored, kinds, strict=True)
    )
    untyped = [f.table.untyped and kind == "text" for f, kind in zip(stored, kinds, strict=True)]
    known = [k for k, bare in zip(kinds, untyped, strict=True) if not bare and k != "empty"]
    try:
        if parsed := await _parse(texts, untyped, known, spec, markers):
            return Resolved(await comparable(parsed))
    except AmbiguousFormatError:
        if known:  # Otherwise the texts can be compared without knowing what they stand for.
            raise
    if untyped[0] or (kinds[0] == "mixed" and any(untyped)):
        texts = tuple(
            field.read(text_format=AsWritten()) if kind in ("number", "mixed") else field
            for field, kind in zip(texts, kinds, strict=True)
        )
    resolved = Resolved(texts) if markers is not None else await _match_markers(texts)
    return Resolved(await comparable(resolved.fields), resolved.notes)


def as_text(field: Field, markers: Markers, coded: bool) -> Field:
    """Read text as a text file's is read: trimmed, and missing where it is empty."""
    return field.read(coded=coded, tidy=True, missing=markers or ())


def _discrete_formats(known: Sequence[Kind], spec: ColumnSpec | None) -> tuple[TextFormat, ...]:
    """Give the formats to try on untyped text, going by a typed side or by the metadata."""
    kinds = list(known)
    if spec is not None and spec.range_values:
        kinds.append(to_column(spec.range_values).kind)
    kind = kinds[0] if kinds else None
    if kind in ("text", "mixed"):
        return ()
    if kind == "datetime":
        return dates.KNOWN_DATE_FORMATS
    if kind == "boolean" or (spec is not None and spec.sdtype == "boolean"):
        return (Boolean(loose=True), *EXACT_FORMATS)
    if kind == "number":
        return (*EXACT_FORMATS, Boolean(), Duration(loose=True))
    if kind is None and spec is not None and not spec.discrete:
        return WHOLE_FORMATS
    return (*EXACT_FORMATS, Boolean())


async def _parse(
    texts: Fields,
    untyped: list[bool],
    known: Sequence[Kind],
    spec: ColumnSpec | None,
    markers: Markers,
) -> Fields | None:
    """Parse the untyped columns, unless the leading one shows that they are plain text."""
    lead, text_formats = texts[0], _discrete_formats(known, spec)
    if not text_formats:
        return None
    if untyped[0]:
        best = await best_format(for_parsing(lead, markers), text_formats)
        if best is None or await _loses_meaning(best):
            return None
        # Booleans and dates have no one written form, so they are parsed even among other words.
        if not best.fits and (
            best.text_format.kind == "number" or best.text_format.kind not in known
        ):
            return None
        lead, text_formats = best.field, _discrete_formats([best.text_format.kind], spec)

    async def read(field: Field, is_untyped: bool) -> Field:
        if not is_untyped:
            return field
        parsed = for_parsing(field, markers)
        best = await best_format(
            parsed, text_formats, lead.parse_options.text_format, expected=True
        )
        return best.field if best else parsed

    return (lead, *await gather(map(read, texts[1:], untyped[1:], strict=True)))


async def _loses_meaning(read: Parsed) -> bool:
    """Tell whether reading as numbers would change codes: `007`, or `1.10` beside `1.1`."""
    if read.text_format.kind != "number":
        return False
    if await CodeLike(read.field.stored):
        return True
    if isinstance(read.text_format, Whole):
        return False
    texts = await FewCounts(read.field.read(text_format=None), MOST_CATEGORIES)
    if texts is None:
        return False
    numbers = read.text_format.parse(texts.values).drop_nulls()
    fractions = numbers.filter(numbers % 1 != 0)
    return fractions.n_unique() < len(fractions)


async def _match_markers(texts: Fields) -> Resolved:
    """Take a marker as null where one side only writes it and the other only has nulls."""
    if len(texts) < 2:
        return Resolved(texts)
    counts = await gather(map(CountNulls, texts))
    has_nulls = [bool(nulls.missing) for nulls in counts]
    if all(has_nulls) or not any(has_nulls) or any(field.position == ABSENT for field in texts):
        return Resolved(texts)
    found = await gather(CountsOf(field, USUAL_MARKERS) for field in texts)
    written = [set(counts.values) for counts in found]
    categories = set().union(*(w for w, null in zip(written, has_nulls, strict=True) if null))
    markers = tuple(sorted(set().union(*written) - categories))
    if not markers:
        return Resolved(texts)
    note = (
        f"In column {quote(texts[0].name)}, one side writes {listed(map(quote, markers))} and the "
        "other leaves the cell empty. Both were taken as missing."
    )
    return Resolved(tuple(field.read(missing=markers) for field in texts), (note,))


async def as_key(stored: Fields, markers: Markers = None) -> Fields:
    """Read the columns of a key, for comparing its rows with one another."""
    parts = await gather(as_discrete((field,), KEY, markers) for field in stored)
    return tuple(part.fields[0] for part in parts)


async def as_link(parent: Field, child: Field, markers: Markers = None) -> Fields:
    """Read a parent and a foreign key. The key 1 is "1", but not "01".

    In a text file, a marker that names no parent is missing.
    """
    if markers is None and (parent.table.untyped or child.table.untyped):
        named = set((await CountsOf(parent, USUAL_MARKERS)).values)
        markers = tuple(marker for marker in USUAL_MARKERS if marker not in named)
    ends = parent, child
    kinds = set(await flat_kinds(ends))
    typed = not (parent.table.untyped or child.table.untyped)
    if typed and len(kinds) == 2 and kinds <= {"number", "text", "mixed"}:
        return tuple(end.read(missing=markers or (), text_format=AsWritten()) for end in ends)
    fields = (await as_discrete(ends, KEY, markers)).fields
    parsed = fields[1].parse_options.text_format
    if parsed and parsed.kind == "number" and await CodeLike(child.stored):
        texts = (as_text(end, markers, coded=False) for end in ends)
        return tuple(text.read(text_format=AsWritten()) for text in texts)
    return fields


async def resolve_types(stored: Fields, spec: ColumnSpec, markers: Markers) -> Resolved:
    """Read columns as their sdtype says."""
    if not spec.continuous:
        return await as_discrete(stored, spec, markers)
    numeric = spec.sdtype == "numerical"
    kind: Kind = "number" if numeric else "datetime"
    resolved = await as_continuous(stored, kind, spec.datetime_format, markers)
    real = resolved.fields[0]
    parsed = real.parse_options.text_format or real.parse_options.kind
    if parsed and (nulls := await CountNulls(real)).invalid and not nulls.values:
        invalid = await FindViolations(IsInvalid(real))
        raise InputError(
            f"The metadata says that {real.label} holds {'numbers' if numeric else 'dates'}, but "
            f"none of its cells reads as one{likely_cause(list(invalid.values.to_dict()), numeric)}"
            f". Correct its sdtype{'' if numeric else ' or datetime_format'}."
        )
    return resolved
