"""Metadata from the real data alone: what each column is, and which is the primary key."""

import re
from dataclasses import dataclass

from synthcheck.dataset.names import comparable_fields
from synthcheck.dataset.settle import Markers, as_key, for_parsing
from synthcheck.dataset.spelling import AmbiguousSpellingError, best_spelling, looks_like_codes
from synthcheck.metadata import ColumnSpec, Name, TableSpec
from synthcheck.sources.dates import DATE_SPELLINGS, Dates
from synthcheck.sources.numbers import NUMBER_SPELLINGS, Boolean
from synthcheck.sources.table import Field, Table
from synthcheck.summaries.base import gather
from synthcheck.summaries.census import Census, Sample, Storage, kind_of
from synthcheck.summaries.counts import FewCounts
from synthcheck.summaries.extent import Extent
from synthcheck.summaries.keys import Uniqueness
from synthcheck.summaries.text import Containing

KEY_WORDS = frozenset({"id", "key", "uuid", "guid", "pk"})
CODE_WORDS = frozenset(
    {"code", "zip", "zipcode", "postcode", "type", "category", "class", "status"}
)
MOST_CODES = 12
MOST_CATEGORIES = 20_000
FEWEST_ROWS_TO_JUDGE = 10
EMAIL = r"^\s*[^@\s]+@[^@\s]+\.[^@\s]+\s*$"

NUMERICAL, CATEGORICAL, ID = ColumnSpec("numerical"), ColumnSpec("categorical"), ColumnSpec("id")


@dataclass(frozen=True)
class Guess:
    """What a column seems to be, and whether it could be the primary key."""

    spec: ColumnSpec
    unique: bool = False


def words(name: Name) -> list[str]:
    """Split a name at its underscores, spaces and capitals."""
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(name)).lower())


def is_key_name(name: Name) -> bool:
    """Recognise `id`, `user_id`, `orderKey` and `id_client`."""
    parts = words(name)
    return bool(parts) and (parts[-1] in KEY_WORDS or parts[0] == "id")


async def infer_table(fields: dict[Name, Field], markers: Markers) -> TableSpec:
    """Describe a real table."""
    guesses = dict(
        zip(fields, await gather(_guess(f, markers) for f in fields.values()), strict=True)
    )
    first = next(iter(fields), None)
    keys = [n for n, g in guesses.items() if g.unique and (is_key_name(n) or n == first)]
    keys.sort(key=lambda name: words(name) != ["id"])
    return TableSpec({name: guess.spec for name, guess in guesses.items()}, tuple(keys[:1]))


async def date_format(field: Field, markers: Markers) -> str | None:
    """Give the one format in which a column of text writes all its dates, if there is one."""
    if await kind_of(field) != "text":
        return None
    parsed, sample = for_parsing(field, markers), await Sample(field)
    try:
        best = await best_spelling(parsed, DATE_SPELLINGS)
    except AmbiguousSpellingError:
        return None
    if best is None or not isinstance(spelling := best.field.reading.spelling, Dates):
        return None
    for format_ in spelling.fitting(sample):
        if await Census(parsed.read(spelling=Dates((format_,)))) == best.cells:
            return format_
    return None


async def _guess(field: Field, markers: Markers) -> Guess:
    kind = await kind_of(field)
    if kind in ("text", "mixed"):
        parsed = for_parsing(field, markers)
        try:
            spellings = (*NUMBER_SPELLINGS, Boolean()) if field.table.untyped else ()
            best = await best_spelling(parsed, (*spellings, *DATE_SPELLINGS))
        except AmbiguousSpellingError as error:
            return Guess(ColumnSpec("datetime") if error.kind == "datetime" else NUMERICAL)
        if best and best.fits:
            kind = await kind_of(best.field)
            if kind == "number" and await looks_like_codes(field):
                kind = "text"
            else:
                field = best.field
        elif kind == "mixed":
            cells = await Census(field.read(kind="number"))
            if cells.strays <= 0.05 * cells.values:
                return Guess(NUMERICAL)
    if kind in ("boolean", "datetime"):
        return Guess(ColumnSpec(kind))
    return await (_guess_number(field) if kind == "number" else _guess_text(field, markers))


async def _guess_number(field: Field) -> Guess:
    cells, is_whole = await Census(field), (await Storage(field)).values.dtype.is_integer()
    name = words(field.name)
    named_code = bool(name) and name[-1] in CODE_WORDS
    few = await FewCounts(field, MOST_CATEGORIES if named_code else MOST_CODES + 1)
    if few is not None and cells.values:
        few = few.present()
        if (few.values % 1 == 0).all():
            # Counts thin out toward an end, where a fresh sample would find a further value.
            ends = few.counts[few.values.arg_sort().to_numpy()[[0, -1]]]
            even = (
                ends.min() >= min(0.25 * few.counts.mean(), 0.05 * cells.values)
                or len(few.counts) < 3
            )
            repeated = cells.values >= 4 * len(few.counts)
            if repeated and (
                named_code or is_key_name(field.name) or (even and len(few.counts) <= MOST_CODES)
            ):
                return Guess(CATEGORICAL)
    if is_key_name(field.name) and (is_whole or cells.missing):
        return Guess(ID, (await Uniqueness((field,))).distinct == cells.rows)
    if is_whole and field.position == 0 and cells.values == cells.rows >= 2 * FEWEST_ROWS_TO_JUDGE:
        extent = await Extent(field)
        serial = extent.width + 1 == cells.rows and (extent.low in (0, 1) or cells.rows > 200)
        if serial and (await Uniqueness((field,))).distinct == cells.rows:
            return Guess(ID, unique=True)
    return Guess(NUMERICAL)


async def _guess_text(field: Field, markers: Markers) -> Guess:
    """Call text a category if a fresh row would mostly repeat a value that we have seen."""
    few = await FewCounts(field, MOST_CATEGORIES)
    cells = await Census(field)
    if few is not None and len(few.counts) <= cells.rows / 2:
        distinct, unique = len(few.present().counts), False
    else:
        distinct = (await Uniqueness(await as_key((field,), markers))).distinct
        unique = distinct == cells.rows
    named = is_key_name(field.name)
    if named and (unique or distinct > MOST_CODES):
        return Guess(ID, unique)
    if not cells.values or await kind_of(field) == "empty":
        return Guess(CATEGORICAL)
    sample = await Sample(field)
    if sample and all(re.match(EMAIL, text) for text in sample):
        return Guess(ColumnSpec("email", pii=True))
    if distinct <= cells.values / 2 or cells.values < FEWEST_ROWS_TO_JUDGE:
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
    kinds = zip(fields, await gather(map(kind_of, fields.values())), strict=True)
    return TableSpec({name: ColumnSpec(sdtypes.get(kind, "categorical")) for name, kind in kinds})
