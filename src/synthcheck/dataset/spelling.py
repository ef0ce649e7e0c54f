"""Finding out how a column of text spells its numbers, dates or booleans, on all its rows."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from synthcheck.errors import InputError
from synthcheck.sources.numbers import DECIMAL_COMMA, DECIMAL_POINT, Fractional, Whole
from synthcheck.sources.reading import Spelling
from synthcheck.sources.table import Field
from synthcheck.summaries.base import gather
from synthcheck.summaries.census import Cells, Census
from synthcheck.summaries.offences import Failures
from synthcheck.summaries.rows import Differs
from synthcheck.summaries.sample import Sample
from synthcheck.summaries.text import Containing

STRAY_SHARE = 0.05
DAY_LIKE = re.compile(r"\w+[-/. ]+\w+[-/., ]+\d")
IN_THOUSANDS = r"^\s*[+-]?(0|[1-9][0-9]{0,2}([.,][0-9]{3})*)\s*$"
UNMARKED = r"^\s*[+-]?[1-9][0-9]*\s*$"
PADDED = r"[.,][0-9]{2}0\s*$"


@dataclass(frozen=True)
class Spelled:
    """A column read in one spelling, and how well that fits."""

    field: Field
    spelling: Spelling
    cells: Cells

    @property
    def fits(self) -> bool:
        """Whether the column is of this type, perhaps with a stray cell here and there."""
        values, strays = self.cells.values, self.cells.strays
        return values > 0 and (strays <= STRAY_SHARE * values or (strays == 1 and values >= 4))


async def best_spelling(
    field: Field,
    spellings: Sequence[Spelling],
    usual: Spelling | None = None,
    expected: bool = False,
) -> Spelled | None:
    """Choose the spelling that leaves the fewest strays.

    Where two fit equally well and read the cells differently, `usual` decides. Unless the column
    is `expected` to be in one of them, it gives None if no sampled cell is.
    """
    sample = await Sample(field.stored)
    hits = {spelling: _hits(spelling, sample) for spelling in spellings}
    likely = sorted((s for s in spellings if hits[s]), key=lambda s: -hits[s])
    if not likely and sample and not expected:
        return None
    likely = likely or list(spellings)
    first = await _try(field, likely[0])
    if first.cells.strays:
        # A row that was not sampled may need decimals or separators.
        numeric = first.spelling.kind == "number" and (
            expected or 2 * hits[likely[0]] > len(sample)
        )
        others = [s for s in spellings if s in likely or (numeric and s.kind == "number")]
    else:
        others = [s for s in likely if first.cells.values and first.spelling.rivals(s)]
    tried = [first, *await gather(_try(field, s) for s in others if s != first.spelling)]
    fewest = min(each.cells.strays for each in tried)
    best = [each for each in tried if each.cells.strays == fewest]
    best.sort(key=lambda each: spellings.index(each.spelling))
    if best[0].spelling == Fractional():
        await _refuse_thousands_points(best[0], sample, usual)
    return await _among_rivals(best, usual)


async def _among_rivals(best: list[Spelled], usual: Spelling | None) -> Spelled:
    chosen = best[0]
    rivals = [each for each in best[1:] if chosen.spelling.rivals(each.spelling)]
    for each in (chosen, *rivals):
        if each.spelling == usual:
            return each
    if not any(await gather(Failures(Differs(chosen.field, each.field)) for each in rivals)):
        return chosen
    if chosen.spelling == DECIMAL_POINT and (
        usual == Whole() or await _marks_thousands(chosen.field)
    ):
        return chosen
    raise AmbiguousSpellingError(chosen.field, chosen.spelling)


async def _refuse_thousands_points(
    read: Spelled, sample: list[str], usual: Spelling | None
) -> None:
    """A point is a decimal mark, unless every cell and some further sign say otherwise."""
    numbers = [text for text in sample if re.fullmatch(read.spelling.pattern, text)]
    if not read.cells.values or not all(re.match(IN_THOUSANDS, text) for text in numbers):
        return
    if await Containing(read.field.stored, IN_THOUSANDS) < read.cells.values:
        return
    if usual == DECIMAL_COMMA or await _marks_thousands(read.field):
        raise AmbiguousSpellingError(read.field, read.spelling)


async def _marks_thousands(field: Field) -> bool:
    """No program writes decimals both as `12` and as `1.250`."""
    return all(await gather(Containing(field.stored, sign) for sign in (UNMARKED, PADDED)))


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
                f"In {field.label} the mark in numbers such as 1,234 or 1.234 could separate "
                "decimals or thousands. Save the file with a decimal point and no thousands "
                "separator."
            )
        super().__init__(problem)


def _hits(spelling: Spelling, sample: list[str]) -> int:
    if spelling.kind == "datetime" and not any(map(DAY_LIKE.match, sample)):
        return 0  # Spares compiling a dozen patterns.
    return sum(map(bool, map(re.compile(spelling.pattern).fullmatch, sample)))


async def _try(field: Field, spelling: Spelling) -> Spelled:
    spelled = field.read(spelling=spelling)
    return Spelled(spelled, spelling, await Census(spelled))
