"""A quality score far below that of fresh real data, or below the one that the user requires."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Self

from synthcheck.checks.base import BaseCheck, Group, Scope
from synthcheck.checks.score import Cause, area_mean, judged
from synthcheck.results import Check
from synthcheck.wording import percent, percents

FAILS_BELOW_FRESH = 0.2
BELOW_REQUIRED = Cause(
    "Quality below the required score",
    "Mend the largest quality problems first, or lower the required score.",
)


class OverallQuality(BaseCheck):
    group = Group.COLUMN_SHAPES
    cause = Cause(
        "Far from the real data as a whole",
        "Mend the other problems, or use another generator: no small repair will close this gap.",
    )
    scored = False

    @classmethod
    async def plan(cls, scope: Scope) -> Sequence[Self]:
        return []

    @classmethod
    def conclude(cls, scope: Scope, checks: Sequence[Check]) -> Iterator[Check]:
        required = scope.fail_under.get(cls.area)
        # The required score is the reported one, whereas waived checks cannot make it collapse.
        counted = [
            c
            for c in checks
            if c.area == cls.area and c.counted and (required is not None or not c.waived)
        ]
        score = area_mean(counted, lambda check: check.score) or 0.0
        expected = area_mean(counted, lambda check: check.expected)
        if required is not None and score < required:
            ours, theirs = percents(score, required)
            message, cause = (
                f"The quality score is {ours}, below the required {theirs}.",
                BELOW_REQUIRED,
            )
        elif (
            required is None
            and expected is not None
            and expected - score > FAILS_BELOW_FRESH
            and any(c.is_finding for c in counted)
        ):
            message = (
                f"The quality score is {percent(score)}, where fresh real data would score "
                f"{percent(expected)}."
            )
            cause = cls.cause
        else:
            return
        check = judged(
            "fail",
            message,
            (required or expected or 0) - score,
            expected,
            cause,
            details={"required": required},
        )
        yield replace(check, area=cls.area, metric=cls.metric, score=score, counted=False)
