"""Tables with too few rows to judge."""

from collections.abc import Sequence
from statistics import median
from typing import Self

from synthcheck.checks.base import Group, Scope, TableCheck
from synthcheck.checks.quality.variety import columns_in_keys, has_rows
from synthcheck.checks.score import Cause, Context, Score, judged
from synthcheck.results import Check
from synthcheck.summaries.base import both, gather
from synthcheck.summaries.keys.uniqueness import GroupSizes
from synthcheck.wording import counted

FEWEST_ROWS = 30
FEWEST_OF_MANY = 100
"""So many synthetic rows are needed where the real table has over twice as many as there are."""
FEW_SYNTHETIC = Cause(
    "Too few rows to judge", "Generate about as many rows as the real table has, and check again."
)
FEW_REAL = Cause(
    FEW_SYNTHETIC.title, "Compare with more real rows if there are any, or read both tables by eye."
)


class SampleSize(TableCheck):
    question = "Are there enough rows to judge?"
    group = Group.VARIETY
    cause = FEW_SYNTHETIC
    scored = False

    @classmethod
    async def plan(cls, scope: Scope) -> Sequence[Self]:
        return [check for check in await super().plan(scope) if has_rows(check.table)]

    async def measure(self) -> Score:
        n, m = self.table.real_rows, self.table.synthetic_rows
        needed = FEWEST_OF_MANY if n > 2 * m else FEWEST_ROWS
        enough = min(1.0, n / FEWEST_ROWS, m / needed)
        links = self.scope.database.metadata.relationships
        lookup = m >= n and any(link.parent == self.table.name for link in links)

        async def explain(context: Context) -> Check:
            sizes = f"{counted(m, 'synthetic row')} against {counted(n, 'real row')}"
            details = {"real": n, "synthetic": m}
            if enough == 1 and (few := await self._too_few_entities()):
                return few
            if enough == 1:
                return judged("pass", f"The table has {sizes}.", details=details)
            if lookup:
                message = f"This parent table is no smaller than the real one: {sizes}."
                return judged("pass", message, details=details)
            message = f"There are too few rows to judge: with {sizes}, large faults can go unseen."
            cause = FEW_REAL if n < FEWEST_ROWS else FEW_SYNTHETIC
            return judged("warn", message, 1 - enough, cause=cause, details=details)

        return Score(1.0 if lookup else enough, explain=explain)

    async def _too_few_entities(self) -> Check | None:
        """Warn if a side has few sequences, and their rows are too alike to make up for that."""
        keys, sample = await both(self.clusters.keys(), self.clusters.sample())
        if self.table.spec.sequence_key is None or keys is None or sample is None:
            return None
        n, m = sample.count, (await GroupSizes(keys[1])).rows
        columns = [c for c in self.table.statistical() if c.name not in columns_in_keys(self.table)]
        if min(n, m) >= FEWEST_ROWS or not columns:
            return None
        variables = await gather(column.variable() for column in columns)
        effect = median(await gather(self.clusters.effect(v.real, v.continuous) for v in variables))
        enough = min(self.table.real_rows, self.table.synthetic_rows) / effect / FEWEST_ROWS
        if enough >= 1:
            return None
        message = (
            f"There are too few sequences to judge: with {m:,} synthetic against {n:,} real, whose "
            "rows are much alike, large faults can go unseen."
        )
        cause = FEW_REAL if self.table.real_rows < effect * FEWEST_ROWS else FEW_SYNTHETIC
        details = {"real": n, "synthetic": m, "design_effect": effect}
        return judged("warn", message, 1 - enough, cause=cause, details=details)
