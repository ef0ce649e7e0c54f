"""Categories that follow one another at other rates."""

import itertools
from collections.abc import Sequence

import numpy as np

from synthcheck.checks.quality.sequences.base import (
    Difference,
    SequenceQuality,
    categories,
    compare_rates,
    step_grid,
)
from synthcheck.checks.sequences import Sequences
from synthcheck.columns.column import Array
from synthcheck.dataset.database import MatchedColumn
from synthcheck.results.charts import Picture
from synthcheck.summaries.base import gather
from synthcheck.summaries.sequences.sums import Sums, Transitions
from synthcheck.wording import contrast, quote


class CategoryTransitions(SequenceQuality):
    @classmethod
    async def subjects(cls, sequences: Sequences) -> Sequence[Sequence[MatchedColumn]]:
        return [(column,) for column in sequences.values if column.spec.discrete]

    async def _steps(self) -> list[Sums]:
        states = await categories(self.columns[0])
        return await gather(map(Transitions, self.sequences.sides, states.sides))

    async def differences(self) -> list[Difference]:
        sides, states = await self._steps(), (await categories(self.columns[0])).words
        self.require_sequences(sides, "two rows")
        name, size = quote(self.columns[0].name), len(states)
        cells = np.arange(size**2 + 1)
        before, after = np.divmod(cells.clip(max=size**2 - 1), size)

        def compare(measure: str, lead: str, hits: Array, among: Array, noun: str) -> list[Difference]:
            def words(synthetic: float, real: float) -> str:
                return f"{lead} in {contrast(synthetic, real, noun)}."

            return compare_rates(sides, hits & among, among, measure, words)

        lead = f"{name} changes from one row of a sequence to the next"
        found = compare("changes", lead, (before != after) | (cells == size**2), cells >= 0, "steps")
        for (old, first), (new, second) in itertools.product(enumerate(states), repeat=2):
            if sides[0].totals[after == new].any() or sides[1].totals[after == new].any():
                lead = f"After a row in which {name} is {first}, it is {second}"
                found += compare(f"{first} to {second}", lead, after == new, before == old, "cases")
        return found

    async def chart(self, reveal: bool) -> Picture:
        labels = (await categories(self.columns[0])).labels
        grid = step_grid(labels, len(labels), await self._steps(), reveal)
        return Picture("Steps by the value in one row and in the next", grid=grid)
