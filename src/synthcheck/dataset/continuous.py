"""Reading columns as numbers or dates. A cell that is neither is a stray."""

from synthcheck.dataset.common import Markers, Settled, comparable, flat_kinds, for_parsing
from synthcheck.dataset.spelling import best_spelling
from synthcheck.errors import InputTypeError
from synthcheck.sources import dates
from synthcheck.sources.column import Kind
from synthcheck.sources.numbers import NUMBER_SPELLINGS
from synthcheck.sources.reading import Spelling
from synthcheck.sources.table import Field, Key
from synthcheck.summaries.base import gather, shared
from synthcheck.summaries.census import Census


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
            best = await best_spelling(parsed, spellings, usual, expected=True)
            # A typed column can hold a word only by storing its numbers as text too.
            if best and best.cells.values and (text_is_fine or best.cells.strays):
                return best.field
            return parsed.read(kind=kind)
        field = field.read(missing=markers) if markers else field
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
