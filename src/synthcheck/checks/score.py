"""What measuring gives: a score and the way to judge it, or the reason why there is none."""

import math
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass, field, replace
from statistics import fmean
from typing import Any, Literal

from synthcheck.columns.table import Table
from synthcheck.errors import SynthcheckError
from synthcheck.results import Check, Status
from synthcheck.wording import percent

Side = Literal["real", "synthetic", "neither"]
FALSE_ALARM_RATE = 0.05
TOO_FEW = "Too few synthetic values, or too alike, to tell. Fresh real data could be so too."


@dataclass(frozen=True)
class Context:
    """Whether rare real values may be shown, and into how many parts the false alarm rate is cut.

    `private` holds every table of real data in the run.
    """

    reveal: bool = False
    checks: int = 1
    private: tuple[Table, ...] = ()

    @property
    def alpha(self) -> float:
        """The false alarm rate of one test. A check makes up to two."""
        return FALSE_ALARM_RATE / (2 * self.checks)


@dataclass(frozen=True)
class Cause:
    """What a finding points to, and one sentence on what to do that holds for any generator.

    A `sweeping` cause, such as a constant column, explains all other findings on its subject.
    """

    title: str
    advice: str
    sweeping: bool = False

    def given_to(self, check: Check) -> Check:
        """Put the cause on a check, if that is a finding."""
        if not check.is_finding:
            return check
        return replace(check, cause=self.title, advice=self.advice, sweeping=self.sweeping)


ABSENT_DATA = Cause(
    "Missing tables, rows or columns",
    "Generate every real table and column under its real name, or waive those left out on purpose.",
    sweeping=True,
)
UNUSABLE = Cause(
    "Nothing usable to compare",
    "Look at what the generator wrote there: it must write varied values of the real type.",
)


@dataclass(frozen=True)
class Fresh:
    """What fresh real data would score, and the chance that it would have no score either."""

    expected: float
    undefined: float


class Undefined(Exception):
    """A formula has no value for this data, because of one side.

    A report scores 0 if that is the synthetic side, and leaves the check out otherwise. A metric
    that is called directly raises `error`, or if there is none gives NaN and `breakdown`. `fresh`
    is awaited only to judge the check.
    """

    def __init__(
        self,
        side: Side,
        reason: str,
        error: type[SynthcheckError] | None = None,
        breakdown: dict[str, Any] | None = None,
        fresh: Callable[[], Awaitable[Fresh | None]] | None = None,
    ) -> None:
        super().__init__(reason)
        self.fresh = fresh
        self.side, self.reason, self.error, self.breakdown = side, reason, error, breakdown or {}


class Absent(Undefined):
    """The synthetic data lacks a table or column that a check needs. That fails in any area."""


def judged(
    status: Status,
    message: str,
    severity: float = 0.0,
    expected: float | None = None,
    cause: Cause | None = None,
    **more: Any,
) -> Check:
    """Start a check from its conclusion. Whoever ran it adds its name, subject and score."""
    check = Check(
        "", "", None, [], status, None, expected, message=message, severity=severity, **more
    )
    return cause.given_to(check) if cause else check


@dataclass(frozen=True)
class Score:
    """A score, the further keys of its breakdown, and the coroutine that says what it means."""

    value: float
    breakdown: dict[str, Any] = field(default_factory=dict)
    explain: Callable[[Context], Awaitable[Check]] | None = None
    undefined: Undefined | None = None

    async def judge(self, context: Context, area: str, **names: Any) -> Check:
        """Say whether the score is a finding, and why. `names` are further fields of the check."""
        value = None if math.isnan(self.value) else self.value
        if self.undefined is not None and value is None:
            found = judged("not_applicable", self.undefined.reason)
        elif self.undefined is not None:
            absent = isinstance(self.undefined, Absent)
            status: Status = "fail" if absent or area != "quality" else "warn"
            reason, cause = self.undefined.reason, ABSENT_DATA if absent else UNUSABLE
            fresh = await self.undefined.fresh() if self.undefined.fresh else None
            if fresh and not absent and fresh.undefined > context.alpha:
                found = judged("pass", TOO_FEW, expected=fresh.expected)
            else:
                found = judged(status, reason, 1.0, fresh.expected if fresh else None, cause)
        elif self.explain is not None:
            found = await self.explain(context)
        else:
            untested = f"The score is {percent(self.value)}. It is not tested against chance."
            found = judged("not_applicable" if area == "privacy" else "pass", untested)
        return replace(found, area=area, score=value, **names)


async def attempt(measurement: Awaitable[Score]) -> Score:
    """Await a score. An undefined one is 0 if the synthetic side is the cause, and else NaN."""
    try:
        return await measurement
    except Undefined as undefined:
        value = 0.0 if undefined.side == "synthetic" else math.nan
        return Score(value, undefined.breakdown, undefined=undefined.with_traceback(None))


def mean(scores: Iterable[float]) -> float:
    """Average the scores that are not NaN; NaN if there are none."""
    present = [score for score in scores if not math.isnan(score)]
    return fmean(present) if present else math.nan


def require_values(
    real: int,
    synthetic: int,
    error: type[SynthcheckError] | None = None,
    breakdown: dict[str, Any] | None = None,
    fresh: Callable[[], Awaitable[Fresh | None]] | None = None,
) -> None:
    """Stop a metric unless both sides have something to compare."""
    if not real:
        raise Undefined("real", "The real data has no values to compare with.", error, breakdown)
    if not synthetic:
        raise Undefined(
            "synthetic", "The synthetic data has no usable values here.", error, breakdown, fresh
        )


def require_rows(synthetic: int) -> None:
    """Stop a metric unless the synthetic side has a row."""
    if not synthetic:
        raise Undefined("synthetic", "The synthetic data has no rows.")


def area_mean(counted: Iterable[Check], figure: Callable[[Check], float | None]) -> float | None:
    """Average a figure over each group's checks, and then over the groups, as the reports do."""
    by_group = defaultdict(list)
    for check in counted:
        if (value := figure(check)) is not None:
            by_group[check.group].append(value)
    return fmean(map(fmean, by_group.values())) if by_group else None
