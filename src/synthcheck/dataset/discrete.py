"""Reading columns as categories or keys, which are equal only if their values are."""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from synthcheck.columns import dates, tagged
from synthcheck.columns.column import Kind
from synthcheck.columns.containers import to_column
from synthcheck.columns.numbers import EXACT_FORMATS, WHOLE_FORMATS, Boolean, Whole
from synthcheck.columns.parsing import USUAL_MARKERS, TextFormat
from synthcheck.columns.table import ABSENT, Field, Fields
from synthcheck.dataset.common import Markers, Resolved, comparable, flat_kinds, for_parsing
from synthcheck.dataset.text_formats import AmbiguousFormatError, Parsed, best_format
from synthcheck.metadata import ColumnSpec
from synthcheck.summaries.base import gather, shared
from synthcheck.summaries.counts.digits import CodeLike
from synthcheck.summaries.counts.nulls import CountNulls
from synthcheck.summaries.counts.text import CountsOf
from synthcheck.summaries.counts.values import FewCounts
from synthcheck.wording import listed, quote

KEY = ColumnSpec("id")
MOST_CATEGORIES = 20_000


@dataclass(frozen=True)
class AsWritten(TextFormat):
    """Numbers as a text file would hold them, to be compared with its codes."""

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


def _text_formats(known: Sequence[Kind], spec: ColumnSpec | None) -> tuple[TextFormat, ...]:
    """Say what untyped text may stand for: what a typed side or the metadata holds, if any."""
    kinds = list(known)
    if spec is not None and spec.range_values:
        kinds.append(to_column(spec.range_values).kind)
    kind = kinds[0] if kinds else None
    if kind in ("text", "mixed"):
        return ()
    if kind == "datetime":
        return dates.DATE_FORMATS
    if kind == "boolean" or (spec is not None and spec.sdtype == "boolean"):
        return (Boolean(loose=True), *EXACT_FORMATS)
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
    lead, text_formats = texts[0], _text_formats(known, spec)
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
        lead, text_formats = best.field, _text_formats([best.text_format.kind], spec)

    async def read(field: Field, is_untyped: bool) -> Field:
        if not is_untyped:
            return field
        parsed = for_parsing(field, markers)
        best = await best_format(
            parsed, text_formats, lead.parse_options.text_format, expected=True
        )
        return best.field if best else parsed

    return (lead, *await gather(map(read, texts[1:], untyped[1:])))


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
    """Take a marker as missing where one side only writes it and the other only leaves gaps."""
    if len(texts) < 2:
        return Resolved(texts)
    counts = await gather(map(CountNulls, texts))
    gaps = [bool(cells.missing) for cells in counts]
    if all(gaps) or not any(gaps) or any(field.position == ABSENT for field in texts):
        return Resolved(texts)
    found = await gather(CountsOf(field, USUAL_MARKERS) for field in texts)
    written = [set(counts.values) for counts in found]
    spoken_for = set().union(*(w for w, gap in zip(written, gaps, strict=True) if gap))
    markers = tuple(sorted(set().union(*written) - spoken_for))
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
    """Read a parent and a foreign key. In a text file, a marker naming no parent is missing."""
    if markers is None and (parent.table.untyped or child.table.untyped):
        named = set((await CountsOf(parent, USUAL_MARKERS)).values)
        markers = tuple(marker for marker in USUAL_MARKERS if marker not in named)
    return (await as_discrete((parent, child), KEY, markers)).fields
