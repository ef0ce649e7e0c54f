"""Reading columns as categories or keys, which are equal only if their values are."""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from synthcheck.dataset.common import Markers, Settled, comparable, flat_kinds, for_parsing
from synthcheck.dataset.spelling import AmbiguousSpellingError, Spelled, best_spelling
from synthcheck.metadata import ColumnSpec
from synthcheck.sources import dates, tagged
from synthcheck.sources.column import Kind
from synthcheck.sources.containers import to_column
from synthcheck.sources.numbers import EXACT_SPELLINGS, WHOLE_SPELLINGS, Boolean, Whole
from synthcheck.sources.reading import USUAL_MARKERS, Spelling
from synthcheck.sources.table import ABSENT, Field, Key
from synthcheck.summaries.base import gather, shared
from synthcheck.summaries.census import Census
from synthcheck.summaries.counts import FewCounts
from synthcheck.summaries.digits import CodeLike
from synthcheck.summaries.text import CountsOf
from synthcheck.wording import listed, quote

KEY = ColumnSpec("id")
MOST_CATEGORIES = 20_000


@dataclass(frozen=True)
class AsWritten(Spelling):
    """Numbers as a text file would hold them, to be compared with its codes."""

    kind = "text"

    def parse(self, text: pl.Series) -> pl.Series:
        return text.str.strip_prefix(tagged.TAGS["number"])


@shared
async def as_discrete(
    stored: Key, spec: ColumnSpec | None = None, markers: Markers = None
) -> Settled:
    """Read columns so that equal values are equal, however each column stores them."""
    kinds = await flat_kinds(stored)
    if not any(field.table.untyped for field in stored):
        return Settled(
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
            return Settled(await comparable(parsed))
    except AmbiguousSpellingError:
        if known:  # Otherwise the texts can be compared without knowing what they stand for.
            raise
    if untyped[0] or (kinds[0] == "mixed" and any(untyped)):
        texts = tuple(
            field.read(spelling=AsWritten()) if kind in ("number", "mixed") else field
            for field, kind in zip(texts, kinds, strict=True)
        )
    settled = Settled(texts) if markers is not None else await _match_markers(texts)
    return Settled(await comparable(settled.fields), settled.notes)


def as_text(field: Field, markers: Markers, coded: bool) -> Field:
    """Read text as a text file's is read: trimmed, and missing where it is empty."""
    return field.read(coded=coded, tidy=True, missing=markers or ())


def _spellings(known: Sequence[Kind], spec: ColumnSpec | None) -> tuple[Spelling, ...]:
    """Say what untyped text may stand for: what a typed side or the metadata holds, if any."""
    kinds = list(known)
    if spec is not None and spec.range_values:
        kinds.append(to_column(spec.range_values).kind)
    kind = kinds[0] if kinds else None
    if kind in ("text", "mixed"):
        return ()
    if kind == "datetime":
        return dates.DATE_SPELLINGS
    if kind == "boolean" or (spec is not None and spec.sdtype == "boolean"):
        return (Boolean(loose=True), *EXACT_SPELLINGS)
    if kind is None and spec is not None and not spec.discrete:
        return WHOLE_SPELLINGS
    return (*EXACT_SPELLINGS, Boolean())


async def _parse(
    texts: Key,
    untyped: list[bool],
    known: Sequence[Kind],
    spec: ColumnSpec | None,
    markers: Markers,
) -> Key | None:
    """Parse the untyped columns, unless the leading one shows that they are plain text."""
    lead, spellings = texts[0], _spellings(known, spec)
    if not spellings:
        return None
    if untyped[0]:
        best = await best_spelling(for_parsing(lead, markers), spellings)
        if best is None or await _loses_meaning(best):
            return None
        # Booleans and dates have no one written form, so they are parsed even among other words.
        if not best.fits and (best.spelling.kind == "number" or best.spelling.kind not in known):
            return None
        lead, spellings = best.field, _spellings([best.spelling.kind], spec)

    async def read(field: Field, is_untyped: bool) -> Field:
        if not is_untyped:
            return field
        parsed = for_parsing(field, markers)
        best = await best_spelling(parsed, spellings, lead.reading.spelling, expected=True)
        return best.field if best else parsed

    return (lead, *await gather(map(read, texts[1:], untyped[1:])))


async def _loses_meaning(read: Spelled) -> bool:
    """Tell whether reading as numbers would change codes: `007`, or `1.10` beside `1.1`."""
    if read.spelling.kind != "number":
        return False
    if await CodeLike(read.field.stored):
        return True
    if isinstance(read.spelling, Whole):
        return False
    texts = await FewCounts(read.field.read(spelling=None), MOST_CATEGORIES)
    if texts is None:
        return False
    numbers = read.spelling.parse(texts.values).drop_nulls()
    fractions = numbers.filter(numbers % 1 != 0)
    return fractions.n_unique() < len(fractions)


async def _match_markers(texts: Key) -> Settled:
    """Take a marker as missing where one side only writes it and the other only leaves gaps."""
    if len(texts) < 2:
        return Settled(texts)
    counts = await gather(map(Census, texts))
    gaps = [bool(cells.missing) for cells in counts]
    if all(gaps) or not any(gaps) or any(field.position == ABSENT for field in texts):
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
