"""Columns read as numbers or dates, whatever their sdtype."""

from dataclasses import dataclass

from synthcheck.columns.column import Kind
from synthcheck.columns.table import Field
from synthcheck.dataset.database import MatchedColumn
from synthcheck.summaries.base import shared
from synthcheck.summaries.counts.nulls import kind_of


@dataclass(frozen=True)
class Quantity:
    """A column on both sides. `kind` is that of its real values. Booleans are read as 0 or 1."""

    column: MatchedColumn
    kind: Kind
    real: Field
    synthetic: Field


@shared
async def quantity(column: MatchedColumn) -> Quantity | None:
    """Read a column whose real values are numbers, dates or booleans, such as a few counts."""
    real, synthetic = await column.read()
    tagged = real.parse_options.tagged
    kind = await kind_of(real.read(tagged=False))
    if kind not in ("number", "datetime", "boolean"):
        return None
    if tagged or kind == "boolean":
        wanted = "datetime" if kind == "datetime" else "number"
        real, synthetic = (field.read(tagged=False, kind=wanted) for field in (real, synthetic))
    return Quantity(column, kind, real, synthetic)
