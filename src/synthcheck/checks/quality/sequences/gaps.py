"""Rows that follow one another after other stretches of time."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from synthcheck.checks.quality.sequences.base import (
    Difference,
    SequenceQuality,
    bars,
    compare_rates,
)
from synthcheck.checks.rules.columns import quantity
from synthcheck.checks.score import Cause
from synthcheck.checks.sequences import Sequences
from synthcheck.columns.column import Array
from synthcheck.dataset.database import MatchedColumn
from synthcheck.results.charts import Picture
from synthcheck.summaries.base import gather, shared
from synthcheck.summaries.counts.nulls import kind_of
from synthcheck.summaries.sequences.sums import GapClasses, GapsBelow, Marks, Sums
from synthcheck.wording import contrast, quote

QUANTILES = 0.05, 0.25, 0.5, 0.75, 0.95
USUAL_FROM = 0.1
"""A gap that this share of the real steps takes, such as a week, is a class of its own."""
NOISE = 1e-6
"""Gaps are equal if they differ by no more than this part, as fractional times leave them."""
UNITS = {"day": 86400, "hour": 3600, "minute": 60, "second": 1}


@dataclass(frozen=True)
class Cut:
    """A round gap, in words too. The cut lies just below it, or `after` it."""

    gap: float
    words: str
    after: bool

    @property
    def at(self) -> float:
        """The least gap above the cut."""
        return max(self.gap * (1 + NOISE), 1e-300) if self.after else self.gap * (1 - NOISE)


class SequenceGaps(SequenceQuality):
    question = "Is the time between rows like the real one?"
    always_drawn = True
    cause = Cause(
        "Other gaps between the rows of a sequence",
        "Model the time since the row before, and add those gaps up to get each row's time.",
    )

    @classmethod
    async def subjects(cls, sequences: Sequences) -> Sequence[Sequence[MatchedColumn]]:
        read = sequences.index and await quantity(sequences.index)
        return [(read.column,)] if read else []

    async def differences(self) -> list[Difference]:
        cuts, sides = await _classes(self.sequences)
        self.require_sequences(sides, "two rows with a time")
        places = np.arange(len(cuts) + 1)
        kinds = {name: places == at for at, name in enumerate(_labels(cuts))}
        for at, cut in enumerate(cuts):
            kinds.setdefault(_below(cut), places <= at)
        lead = f"The gap in {quote(self.columns[0].name)} from one row of a sequence to the next is"

        def compare(name: str, hits: Array) -> list[Difference]:
            def words(synthetic: float, real: float) -> str:
                return f"{lead} {name} in {contrast(synthetic, real, 'steps')}."

            return compare_rates(sides, hits, places >= 0, name, words)

        return [found for kind in kinds.items() for found in compare(*kind)]

    async def chart(self, reveal: bool) -> Picture:
        cuts, sides = await _classes(self.sequences)
        drawn = bars(_labels(cuts), [side.totals for side in sides], sides[0].holders, reveal)
        return Picture("Steps by the time from one row to the next", drawn)


@shared
async def _classes(sequences: Sequences) -> tuple[list[Cut], list[Sums]]:
    """Cut the gaps at round places near the real quantiles, and count each side's steps."""
    real = sequences.sides[0]
    assert real.index is not None
    dates = await kind_of(real.index) == "datetime"
    gaps, marks = _round_gaps(dates)
    below = await GapsBelow(real, marks)
    under, through = below[:-1].reshape(-1, 2).T / max(below[-1], 1)
    usual = through - under >= USUAL_FROM
    usual[0] = True  # Rows at one time are always told from the others.
    chosen = {*(under.searchsorted(QUANTILES, "right") - 1).tolist(), *np.flatnonzero(usual)}
    cuts = [
        Cut(float(gaps[at]), _in_words(float(gaps[at]), dates), after)
        for at in sorted(chosen)
        for after in (False, True)
        if (usual[at] if after else at) and below[-1]
    ]
    edges = tuple(cut.at for cut in cuts)
    return cuts, await gather(GapClasses(side, edges) for side in sequences.sides)


@cache
def _round_gaps(dates: bool) -> tuple[Array, Marks]:
    """Give 0 and the gaps of two digits in their unit, and a mark on either side of each."""
    gaps = np.array([float(f"{n}e{power}") for power in range(-10, 18) for n in range(10, 100)])
    if dates:
        units = [np.inf, *UNITS.values()]
        whole = [np.r_[gaps[gaps >= 1], 365] * unit for unit in units[1:]]
        fitting = [some[some < larger] for some, larger in zip(whole, units, strict=False)]
        gaps = np.sort(np.concatenate([gaps[gaps < 1], *fitting]))
    gaps = np.r_[0, gaps]
    return gaps, Marks(np.array([Cut(g, "", after).at for g in gaps for after in (False, True)]))


def _in_words(gap: float, dates: bool) -> str:
    if not dates or not gap:
        return f"{gap:,.12g}"
    unit = next((unit for unit, seconds in UNITS.items() if gap >= seconds), "second")
    return f"{gap / UNITS[unit]:,.12g} {unit}{'s' * (gap != UNITS[unit])}"


def _below(cut: Cut) -> str:
    return f"{'at most' if cut.after else 'under'} {cut.words}" if cut.gap else cut.words


def _labels(cuts: list[Cut]) -> list[str]:
    """Name the classes around the cuts."""

    def above(cut: Cut) -> str:
        return f"{'over' if cut.after else 'at least'} {cut.words}"

    between = (
        low.words if low.gap == high.gap else f"{above(low)} and {_below(high)}"
        for low, high in itertools.pairwise(cuts)
    )
    return [_below(cuts[0]), *between, above(cuts[-1])] if cuts else ["any"]
