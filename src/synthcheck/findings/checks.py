"""From a measurement, or the reason why there is none, to a check."""

import math
from collections.abc import Awaitable
from dataclasses import dataclass
from typing import Any

from synthcheck.findings.diagnosis import Context, Diagnosis, Score, Undefined
from synthcheck.results import Check
from synthcheck.wording import percent


@dataclass(frozen=True)
class Outcome:
    """A score as a report counts it: 0 if the synthetic side is why it is undefined.

    `fatal` marks data so broken that it fails in any area, such as a column that is not there.
    """

    score: Score
    undefined: Undefined | None = None
    fatal: bool = False

    async def check(
        self,
        context: Context,
        area: str,
        metric: str,
        table: str | None,
        columns: list[str],
        **more: Any,
    ) -> Check:
        """Explain the score."""
        diagnosis = await self.diagnose(context, area)
        score = None if math.isnan(self.score.value) else self.score.value
        return Check(area, metric, table, columns, score=score, **vars(diagnosis), **more)

    async def diagnose(self, context: Context, area: str) -> Diagnosis:
        """Say whether the score is a finding, and why."""
        value = self.score.value
        if self.undefined is not None and math.isnan(value):
            return Diagnosis("not_applicable", self.undefined.reason)
        if self.undefined is not None:
            fails = self.fatal or area != "quality"
            return Diagnosis("fail" if fails else "warn", self.undefined.reason, 1.0)
        if self.score.explain is not None:
            return await self.score.explain(context)
        return Diagnosis("pass", f"The score is {percent(value)}. It is not tested against chance.")


async def attempt(measurement: Awaitable[Score]) -> Outcome:
    """Take a measurement that may turn out to be undefined."""
    try:
        return Outcome(await measurement)
    except Undefined as undefined:
        value = 0.0 if undefined.side == "synthetic" else math.nan
        return Outcome(Score(value, undefined.breakdown), undefined.with_traceback(None))
