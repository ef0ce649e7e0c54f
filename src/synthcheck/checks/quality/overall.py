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
    question = "Is the data as a whole near enough to the real data?"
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
        scored = [check for check in checks if check.area == cls.area and check.counted]
        required = scope.fail_under.get(cls.area)
        found = _below_fresh(scored, checks) if required is None else _below(required, scored)
        if found is not None:
            yield replace(found, area=cls.area, metric=cls.metric, counted=False)


def _lead(kept: list[Check], scored: list[Check]) -> str:
    return "The" if len(kept) == len(scored) else "Without the waived checks, the"


def _below(required: float, scored: list[Check]) -> Check | None:
    kept = [check for check in scored if not check.waived]
    score = area_mean(kept, lambda check: check.score) or 0.0
    if score >= required or (scored and not kept):
        return None
    ours, theirs = percents(score, required)
    message = f"{_lead(kept, scored)} quality score is {ours}, below the required {theirs}."
    found = judged("fail", message, required - score, cause=BELOW_REQUIRED)
    return replace(found, score=score, details={"required": required})


def _below_fresh(scored: list[Check], checks: Sequence[Check]) -> Check | None:
    """A low score needs a finding beyond chance, and is not repeated beside a collapse."""
    kept = [check for check in scored if not check.waived]
    score, expected = area_mean(kept, lambda c: c.score), area_mean(kept, lambda c: c.expected)
    explained = any(check.sweeping and check.status == "fail" for check in checks)
    if score is None or expected is None or explained or not any(c.is_finding for c in kept):
        return None
    if expected - score <= FAILS_BELOW_FRESH:
        return None
    message = (
        f"{_lead(kept, scored)} quality score is {percent(score)}, where fresh real data would "
        f"score {percent(expected)}."
    )
    found = judged("fail", message, expected - score, expected, OverallQuality.cause)
    return replace(found, score=score, details={"shortfall": expected - score})
