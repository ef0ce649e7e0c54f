"""Sequences that start with other values, or at other times."""

import itertools
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from synthcheck.checks.quality.sequences.base import (
    RANK_BINS,
    Difference,
    SequenceQuality,
    bars,
    categories,
    compare_rates,
    ranking,
)
from synthcheck.checks.score import Cause
from synthcheck.checks.sequences import Sequences
from synthcheck.columns.column import Array
from synthcheck.dataset.database import MatchedColumn
from synthcheck.results.charts import Picture
from synthcheck.summaries.base import gather
from synthcheck.summaries.sequences.sums import FirstStates, Sums
from synthcheck.wording import contrast, percent, quote

BANDS = 5


class FirstValues(SequenceQuality):
    question = "Do the sequences start as real ones do?"
    cause = Cause(
        "Sequences that start differently",
        "Model the first row of each sequence apart from the later ones, and keep the rows in "
        "their order of time.",
    )

    @classmethod
    async def subjects(cls, sequences: Sequences) -> Sequence[Sequence[MatchedColumn]]:
        index = [sequences.index] if sequences.index and sequences.index.spec.statistical else []
        return [(column,) for column in (*index, *sequences.values)]

    async def _counts(self) -> list[Array]:
        """Count each side's sequences by the category or the bin of their first value."""
        (column,) = self.columns
        numeric = column.spec.continuous
        states = (await (ranking(column, RANK_BINS) if numeric else categories(column))).sides
        counts = await gather(map(FirstStates, self.sequences.sides, states, strict=True))
        return [side[:-2] for side in counts] if numeric else counts

    async def differences(self) -> list[Difference]:
        (column,) = self.columns
        sides = list(map(_one_each, await self._counts()))
        self.require_sequences(sides, "a first value")
        places = np.arange(len(sides[0].totals))
        if column.spec.continuous:
            bounds = (await ranking(column, RANK_BINS)).bounds
            kinds = {
                _end(share, column): places < at if share <= 0.5 else places >= at
                for at, share in enumerate(bounds.tolist())
                if 0 < share < 1
            }
        else:
            kinds = {word: places == at for at, word in enumerate((await categories(column)).words)}

        def compare(name: str, hits: Array) -> list[Difference]:
            def words(synthetic: float, real: float) -> str:
                shares = contrast(synthetic, real, "sequences")
                return f"The first {quote(column.name)} is {name} in {shares}."

            # Each sequence has one first value, so the holders of several states add up.
            split = [_one_each(np.array([s.totals @ hits, s.totals @ ~hits])) for s in sides]
            return compare_rates(split, np.array([True, False]), np.ones(2, bool), name, words)

        weight = sides[0].sequences / self.table.real_rows  # Only first rows are affected.
        return [replace(found, weight=weight) for kind in kinds.items() for found in compare(*kind)]

    async def chart(self, reveal: bool) -> Picture:
        (column,), counts = self.columns, await self._counts()
        if not column.spec.continuous:
            labels = (await categories(column)).labels
            return Picture(
                "Sequences by their first value", bars(labels, counts, counts[0], reveal)
            )
        ranks = await ranking(column, RANK_BINS)
        bands = (ranks.middles * BANDS).astype(int).clip(max=BANDS - 1)
        starts = np.unique(bands, return_index=True)[1]
        counts = [np.add.reduceat(side, starts) for side in counts]
        ends = itertools.pairwise([*ranks.bounds[starts], 1])
        labels = [f"{low:.0%} to {high:.0%}" for low, high in ends]
        caption = "Sequences by where their first value ranks among all real values"
        return Picture(caption, bars(labels, counts, counts[0], reveal))


def _one_each(counts: Array) -> Sums:
    """Give the sums of sequences that each count once, in one of some groups."""
    return Sums(counts, np.diag(counts), counts, int(counts.sum()))


def _end(share: float, column: MatchedColumn) -> str:
    """Name the smaller of the parts below and above a rank."""
    ends = ("earliest", "latest") if column.spec.sdtype == "datetime" else ("lowest", "highest")
    part = percent(min(share, 1 - share), 0)
    return f"in the range of the {ends[share > 0.5]} {part} of real values"
