"""Categories that follow one another at other rates."""

import itertools
from collections.abc import Callable, Sequence

import numpy as np

from synthcheck.checks.quality.sequences.base import (
    Difference,
    SequenceQuality,
    categories,
    compare_rates,
    step_grid,
)
from synthcheck.checks.sequences import Sequences
from synthcheck.dataset.database import MatchedColumn
from synthcheck.results.charts import Picture
from synthcheck.summaries.base import gather
from synthcheck.summaries.sequences.sums import Sums, Transitions
from synthcheck.wording import contrast, quote


class CategoryTransitions(SequenceQuality):
    question = "Does one category follow another as in the real data?"

    @classmethod
    async def subjects(cls, sequences: Sequences) -> Sequence[Sequence[MatchedColumn]]:
        return [(column,) for column in sequences.values if column.spec.discrete]

    async def _steps(self) -> list[Sums]:
        states = await categories(self.columns[0])
        return await gather(map(Transitions, self.sequences.sides, states.sides, strict=True))

    async def differences(self) -> list[Difference]:
        sides, states = await self._steps(), (await categories(self.columns[0])).words
        self.require_sequences(sides, "two rows")
        name, size = quote(self.columns[0].name), len(states)
        cells = np.arange(size**2 + 1)
        before, after = np.divmod(cells.clip(max=size**2 - 1), size)

        def words(lead: str, noun: str) -> Callable[[float, float], str]:
            return lambda synthetic, real: f"{lead} in {contrast(synthetic, real, noun)}."

        changes = (before != after) | (cells == size**2)
        sentence = words(f"{name} changes from one row of a sequence to the next", "steps")
        found = compare_rates(sides, changes, cells >= 0, "changes", sentence, names_values=False)
        reached = np.unique(after[sides[0].totals + sides[1].totals > 0]).tolist()
        for old, new in itertools.product(range(size), reached):
            first, second, among = states[old], states[new], before == old
            sentence = words(f"After a row in which {name} is {first}, it is {second}", "cases")
            hits = among & (after == new)
            found += compare_rates(sides, hits, among, f"{first} to {second}", sentence)
        return found

    async def chart(self, reveal: bool) -> Picture:
        labels = (await categories(self.columns[0])).labels
        grid = step_grid(labels, len(labels), await self._steps(), reveal)
        return Picture("Each value against the next", grid=grid)
