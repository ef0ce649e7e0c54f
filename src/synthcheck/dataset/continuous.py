"""Reading columns as numbers or dates. A cell that is neither is a stray."""

from synthcheck.columns import dates
from synthcheck.columns.column import Kind
from synthcheck.columns.numbers import NUMBER_FORMATS
from synthcheck.columns.parsing import TextFormat
from synthcheck.columns.table import Field, Fields
from synthcheck.dataset.common import Markers, Resolved, comparable, flat_kinds, for_parsing
from synthcheck.dataset.text_formats import best_format
from synthcheck.errors import InputTypeError
from synthcheck.summaries.base import gather, shared
from synthcheck.summaries.counts.nulls import CountNulls


def _text_formats(kind: Kind, datetime_format: str | None) -> tuple[TextFormat, ...]:
    if kind == "number":
        return NUMBER_FORMATS
    if datetime_format is None:
        return dates.DATE_FORMATS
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
    if kind == "datetime" and kinds[0] == "number" and datetime_format is None:
        kind = "number"
    if kind == "number" and kinds[0] == "datetime":
        kind = "datetime"
    text_formats = _text_formats(kind, datetime_format)
    text_is_usual = kinds[0] in ("text", "mixed") and not stored[0].table.untyped

    async def read(field: Field, stored_as: Kind, usual: TextFormat | None) -> Field:
        parsed = for_parsing(field, markers)
        if datetime_format is not None and kind == "datetime" and stored_as != "boolean":
            return (
                field if stored_as == kind else parsed.read(text_format=text_formats[0], kind=kind)
            )
        text_is_fine = kind == "datetime" or field.table.untyped or text_is_usual
        if stored_as == "text" or (stored_as == "mixed" and text_is_fine):
            best = await best_format(parsed, text_formats, usual, expected=True)
            # A typed column can hold a word only by storing its numbers as text too.
            if best and best.cells.values and (text_is_fine or best.cells.invalid):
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
        best = await best_format(parsed, _text_formats(option, None))
        cells = best.cells if best else await CountNulls(parsed.read(kind=option))
        if cells.values >= cells.invalid:
            return option
    raise InputTypeError(f"This metric needs numbers or dates, and {field.label} holds other text.")
