"""Finding out how a column of text spells its numbers, dates or booleans, on all its rows."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from synthcheck.errors import InputError
from synthcheck.sources.reading import Spelling
from synthcheck.sources.table import Field
from synthcheck.summaries.base import gather
from synthcheck.summaries.census import Cells, Census, Sample
from synthcheck.summaries.rows import Differs, Failures
from synthcheck.summaries.text import Containing

STRAY_SHARE = 0.05
CODE_LIKE = r"^\s*(\+[0-9]+\s*$|-?0[0-9]|[0-9]{19,}\s*$)"
"""Digits that a number would not keep: a leading zero or plus, or too many for 64 bits."""


@dataclass(frozen=True)
class Spelled:
    """A column read in one spelling, and how well that fits."""

    field: Field
    cells: Cells

    @property
    def fits(self) -> bool:
        """Whether the column is of this type, perhaps with a stray cell here and there."""
        values, strays = self.cells.values, self.cells.strays
        return values > 0 and (strays <= STRAY_SHARE * values or (strays == 1 and values >= 4))


async def best_spelling(
    field: Field, spellings: Sequence[Spelling], usual: Spelling | None = None
) -> Spelled | None:
    """Choose the spelling that leaves the fewest strays; None if no sampled cell is in any.

    Where two fit equally well and read the cells differently, `usual` decides.
    """
    sample = await Sample(field.stored)
    hits = {spelling: _hits(spelling, sample) for spelling in spellings}
    likely = sorted((s for s in spellings if hits[s] or not sample), key=lambda s: -hits[s])
    if not likely:
        return None
    tried = [await _try(field, likely[0])]
    if not tried[0].cells.values and not tried[0].cells.strays:
        return tried[0]
    if tried[0].cells.strays:
        others = [s for s in spellings if s != likely[0] and (s in likely or s.kind != "datetime")]
    else:
        others = [s for s in likely[1:] if hits[s] == len(sample) and likely[0].rivals(s)]
    tried += await gather(_try(field, spelling) for spelling in others)
    fewest = min(each.cells.strays for each in tried)
    best = {each.field.reading.spelling: each for each in tried if each.cells.strays == fewest}
    if usual in best:
        return best[usual]
    (first, chosen), *rest = best.items()
    for spelling, rival in rest:
        rivals = first and spelling and first.rivals(spelling)
        if first and rivals and await Failures(Differs(chosen.field, rival.field)):
            raise AmbiguousSpellingError(field, first)
    return chosen


class AmbiguousSpellingError(InputError):
    """Two spellings fit every cell of a column, and give different values."""

    def __init__(self, field: Field, spelling: Spelling) -> None:
        self.kind = spelling.kind
        if self.kind == "datetime":
            problem = (
                f"The dates in {field.label} could be day-first or month-first. Give the column "
                "a datetime_format in the metadata, such as '%d/%m/%Y' or '%m/%d/%Y'."
            )
        else:
            problem = (
                f"In {field.label} the mark in numbers such as 1,234 could separate decimals or "
                "thousands. Save the file with a decimal point and no thousands separator."
            )
        super().__init__(problem)


async def looks_like_codes(field: Field) -> bool:
    """Tell whether digits must stay text, as `007` must."""
    return bool(await Containing(field.stored, CODE_LIKE))


def _hits(spelling: Spelling, sample: list[str]) -> int:
    if spelling.kind == "datetime" and not any(re.search(r"\d.*\d", text) for text in sample):
        return 0  # Spares compiling the long patterns.
    return sum(map(bool, map(re.compile(spelling.pattern).fullmatch, sample)))


async def _try(field: Field, spelling: Spelling) -> Spelled:
    spelled = field.read(spelling=spelling)
    return Spelled(spelled, await Census(spelled))
