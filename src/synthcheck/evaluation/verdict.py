"""From judged checks to scores, a verdict, and the order of findings and of candidates."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial

from synthcheck.checks.base import BaseCheck, Group, group_score
from synthcheck.checks.quality.pairs import PairCheck
from synthcheck.checks.score import mean
from synthcheck.evaluation.arguments import SCORED_AREAS
from synthcheck.results import Check, Comparison, Result
from synthcheck.results.result import Verdict

Scores = dict[str, float | None]


def area_scores(
    measured: Sequence[BaseCheck], checks: Sequence[Check], areas: Sequence[str]
) -> tuple[Scores, Scores]:
    """Give the scores of validity and quality, and the quality that fresh real data would have."""

    def over_groups(area: str, score: Callable[[Group], float]) -> float | None:
        value = mean(map(score, dict.fromkeys(c.group for c in measured if c.area == area)))
        return None if math.isnan(value) else value

    def expected(group: Group) -> float:
        return mean(
            c.expected for c in checks if c.group == group and c.counted and c.expected is not None
        )

    scores = {a: over_groups(a, partial(group_score, measured)) for a in SCORED_AREAS if a in areas}
    return scores, {"quality": over_groups("quality", expected)} if "quality" in areas else {}


def verdict(checks: list[Check], scores: Scores, fail_under: dict[str, float]) -> Verdict:
    """Say whether the data may be shipped."""
    too_low = any((scores[area] or 0.0) < least for area, least in fail_under.items())
    if too_low or any(check.status == "fail" and check.area not in fail_under for check in checks):
        return "failed"
    return "passed with warnings" if any(check.is_finding for check in checks) else "passed"


def pairs_after_their_columns(measured: list[BaseCheck], checks: list[Check]) -> list[Check]:
    """Rank a pair just below a finding about one of its columns, the thing to fix first."""
    worst: dict[object, float] = {}
    for check, subject in zip(checks, measured, strict=True):
        if check.is_finding and subject.group is Group.COLUMN_SHAPES:
            worst[subject.columns[0]] = max(worst.get(subject.columns[0], 0.0), check.severity)
    ranked = []
    for check, subject in zip(checks, measured, strict=True):
        caps = [worst[column] for column in subject.columns if column in worst]
        if caps and check.is_finding and isinstance(subject, PairCheck):
            check = replace(
                check, severity=min(check.severity, max(caps) * (0.9 + 0.09 * check.severity))
            )
        ranked.append(check)
    return ranked


def rank_candidates(results: Iterable[Result]) -> Comparison:
    """Put the best first: by privacy failures, then the verdict, then quality, then validity."""
    return Comparison(sorted(results, key=_standing))


def _standing(result: Result) -> tuple[float, ...]:
    leaks = [c.severity for c in result.checks if c.area == "privacy" and c.status == "fail"]
    scores = (result.scores.get(area) or 0.0 for area in ("quality", "validity"))
    return bool(leaks), max(leaks, default=0), not result.passed, *(-score for score in scores)
