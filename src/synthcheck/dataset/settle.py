"""Reading columns that are to be compared, so that they hold values of one type.

The first column leads: it is the real one, or a parent key.
"""

from dataclasses import dataclass

import polars as pl

from synthcheck.dataset.spelling import best_spelling, looks_like_codes
from synthcheck.errors import InputError, InputTypeError
from synthcheck.metadata import ColumnSpec
from synthcheck.sources import dates
from synthcheck.sources.column import Kind
from synthcheck.sources.containers import to_column
from synthcheck.sources.numbers import NUMBER_SPELLINGS, Boolean, Whole
from synthcheck.sources.reading import USUAL_MARKERS, Spelling
from synthcheck.sources.table import Field, Key
from synthcheck.summaries.base import gather, shared
from synthcheck.summaries.census import Census, Storage, kind_of
from synthcheck.summaries.counts import Counts
from synthcheck.summaries.extent import Extent
from synthcheck.summaries.text import CountsOf
from synthcheck.wording import listed, quote

KEY = ColumnSpec("id")

Markers = tuple[str, ...] | None
"""The texts that the user calls missing, or None for the usual ones."""


@dataclass(frozen=True)
class Settled:
    """Comparable columns, and what was assumed to make them so."""

    fields: Key
    notes: tuple[str, ...] = ()


async def flat_kinds(stored: Key) -> list[Kind]:
    """Give the kinds of columns, none of which may be nested."""
    kinds = [shape.kind for shape in await gather(map(Storage, stored))]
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


def _spellings(kind: Kind, datetime_format: str | None) -> tuple[Spelling, ...]:
    if kind == "number":
        return NUMBER_SPELLINGS
    if datetime_format is None:
        return dates.DATE_SPELLINGS
    return (dates.declared(datetime_format),)


@shared
async def as_continuous(
    stored: Key,
    kind: Kind | None = None,
    datetime_format: str | None = None,
    markers: Markers = None,
) -> Settled:
    """Read columns as numbers or dates. With no `kind` given, the leading column decides."""
    kinds = await flat_kinds(stored)
    kind = kind or await _continuous_kind(stored, kinds)
    if kind == "datetime" and kinds[0] == "number" and datetime_format is None:
        kind = "number"
    if kind == "number" and kinds[0] == "datetime":
        kind = "datetime"
    spellings = _spellings(kind, datetime_format)
    text_is_usual = kinds[0] in ("text", "mixed") and not stored[0].table.untyped

    async def read(field: Field, stored_as: Kind, usual: Spelling | None) -> Field:
        parsed = for_parsing(field, markers)
        if datetime_format is not None and kind == "datetime" and stored_as != "boolean":
            return field if stored_as == kind else parsed.read(spelling=spellings[0], kind=kind)
        text_is_fine = kind == "datetime" or field.table.untyped or text_is_usual
        if stored_as == "text" or (stored_as == "mixed" and text_is_fine):
            best = await best_spelling(parsed, spellings, usual)
            # A typed column can hold a word only by storing its numbers as text too.
            if best and (text_is_fine or best.cells.strays):
                return best.field
            return parsed.read(kind=kind)
        return field if stored_as == kind else field.read(kind=kind)

    lead = await read(stored[0], kinds[0], None)
    others = zip(stored[1:], kinds[1:], strict=True)
    rest = await gather(
        read(field, stored_as, lead.reading.spelling) for field, stored_as in others
    )
    return Settled(await comparable((lead, *rest), exact=False))


async def _continuous_kind(stored: Key, kinds: list[Kind]) -> Kind:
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
        best = await best_spelling(parsed, _spellings(option, None))
        cells = best.cells if best else await Census(parsed.read(kind=option))
        if cells.values >= cells.strays:
            return option
    raise InputTypeError(f"This metric needs numbers or dates, and {field.label} holds other text.")


@shared
async def as_discrete(
    stored: Key, spec: ColumnSpec | None = None, markers: Markers = None
) -> Settled:
    """Read columns as categories or keys, which are equal only if their values are."""
    kinds = await flat_kinds(stored)
    if not any(field.table.untyped for field in stored):
        return Settled(
            await comparable(tuple(f.read(missing=markers) if markers else f for f in stored))
        )
    coded = spec is None or spec.discrete
    texts = tuple(
        field.read(coded=coded, tidy=True, missing=markers or ())
        if kind in ("text", "mixed")
        else field
        for field, kind in zip(stored, kinds, strict=True)
    )
    spellings = _discrete_spellings(stored, kinds, spec)
    if spellings and (parsed := await _parse_discrete(texts, spellings, markers)):
        return Settled(await comparable(parsed))
    settled = Settled(texts) if markers is not None else await _match_markers(texts)
    return Settled(await comparable(settled.fields), settled.notes)


def _discrete_spellings(
    stored: Key, kinds: list[Kind], spec: ColumnSpec | None
) -> tuple[Spelling, ...]:
    """Say what untyped text may stand for: what a typed side or the metadata holds, if any."""
    known: list[Kind] = [
        k for f, k in zip(stored, kinds, strict=True) if not f.table.untyped and k != "empty"
    ]
    if spec is not None and spec.range_values:
        known.append(to_column(spec.range_values).kind)
    if spec is not None and spec.sdtype == "boolean":
        known.append("boolean")
    kind = known[0] if known else None
    if kind in ("text", "mixed"):
        return ()
    if kind == "datetime":
        return dates.DATE_SPELLINGS
    if kind == "boolean":
        return (Boolean(loose=True), *NUMBER_SPELLINGS)
    if kind is None and spec is not None and not spec.discrete:
        return (Whole(),)
    return (*NUMBER_SPELLINGS, Boolean())


async def _parse_discrete(
    texts: Key, spellings: tuple[Spelling, ...], markers: Markers
) -> Key | None:
    """Parse the untyped columns, unless the leading one shows that they are plain text."""
    lead = texts[0]
    if lead.table.untyped:
        best = await best_spelling(for_parsing(lead, markers), spellings)
        if best is None or not best.fits or await _loses_meaning(lead, best.field):
            return None
        lead = best.field

    async def read(field: Field) -> Field:
        if not field.table.untyped:
            return field
        best = await best_spelling(for_parsing(field, markers), spellings, lead.reading.spelling)
        return best.field if best else for_parsing(field, markers)

    return (lead, *await gather(map(read, texts[1:])))


async def _loses_meaning(text: Field, parsed: Field) -> bool:
    """Tell whether reading as numbers would change codes: `007`, or `1.10` beside `1.1`."""
    if await kind_of(parsed) != "number":
        return False
    if await looks_like_codes(text):
        return True
    if isinstance(parsed.reading.spelling, Whole):
        return False
    before, after = await gather(map(Counts, (parsed.read(spelling=None), parsed)))
    whole = after.values.drop_nulls().cast(pl.Float64) % 1 == 0
    lost = (
        len(before.present().counts) - len(after.present().counts) - (await Census(parsed)).strays
    )
    return lost > whole.sum()


async def _match_markers(texts: Key) -> Settled:
    """Take a marker as missing where one side only writes it and the other only leaves gaps."""
    if len(texts) < 2:
        return Settled(texts)
    gaps = [bool(cells.missing) for cells in await gather(map(Census, texts))]
    if all(gaps) or not any(gaps):
        return Settled(texts)
    found = await gather(CountsOf(field, USUAL_MARKERS) for field in texts)
    written = [set(counts.values) for counts in found]
    spoken_for = set().union(*(w for w, gap in zip(written, gaps, strict=True) if gap))
    markers = tuple(sorted(set().union(*written) - spoken_for))
    if not markers:
        return Settled(texts)
    note = (
        f"In column {quote(texts[0].name)}, one side writes {listed(map(quote, markers))} and the "
        "other leaves the cell empty. Both were taken as missing."
    )
    return Settled(tuple(field.read(missing=markers) for field in texts), (note,))


async def as_key(stored: Key, markers: Markers = None) -> Key:
    """Read the columns of a key, for comparing its rows with one another."""
    parts = await gather(as_discrete((field,), KEY, markers) for field in stored)
    return tuple(part.fields[0] for part in parts)


async def as_link(parent: Field, child: Field, markers: Markers = None) -> Key:
    """Read a parent and a foreign key. In a text file, a marker naming no parent is missing."""
    if markers is None and (parent.table.untyped or child.table.untyped):
        named = set((await CountsOf(parent, USUAL_MARKERS)).values)
        markers = tuple(marker for marker in USUAL_MARKERS if marker not in named)
    return (await as_discrete((parent, child), KEY, markers)).fields


async def comparable(fields: Key, exact: bool = True) -> Key:
    """Cast columns to one dtype. With `exact`, no two different values become equal."""
    shapes = await gather(map(Storage, fields))
    dtypes = {shape.values.dtype for shape in shapes}
    parsed = [field for field in fields if exact and field.reading.spelling]
    has_strays = any(cells.strays for cells in await gather(map(Census, parsed)))
    if len(dtypes) == 1 and not has_strays:
        return fields
    dtype = _common_dtype(dtypes - {pl.Null()})
    if dtype == pl.Float64 and exact:
        whole = [f for f, s in zip(fields, shapes, strict=True) if s.values.dtype.is_integer()]
        if any(max(-r.low, r.high) > 2**53 for r in await gather(map(Extent, whole))):
            dtype = None
    if dtype is None or has_strays:
        narrow = {"dtype": dtype} if dtype == pl.Float32 else {}
        return tuple(field.read(tagged=True, **narrow) for field in fields)
    return tuple(
        field if shape.values.dtype == dtype else field.read(dtype=dtype)
        for field, shape in zip(fields, shapes, strict=True)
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


async def settle(stored: Key, spec: ColumnSpec, markers: Markers) -> Settled:
    """Read columns as their sdtype says."""
    if not spec.continuous:
        return await as_discrete(stored, spec, markers)
    kind: Kind = "number" if spec.sdtype == "numerical" else "datetime"
    settled = await as_continuous(stored, kind, spec.datetime_format, markers)
    real = settled.fields[0]
    if await kind_of(real.stored) not in (kind, "empty"):
        cells = await Census(real)
        if cells.strays and not cells.values:
            wanted = "numbers" if kind == "number" else "dates"
            advice = "sdtype" if kind == "number" else "sdtype or datetime_format"
            raise InputError(
                f"The metadata says that {real.label} holds {wanted}, but none of its cells reads "
                f"as one. Correct its {advice}."
            )
    return settled
