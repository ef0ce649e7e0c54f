"""From judged checks to scores, a verdict, and the order of findings and of candidates."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from synthcheck.checks.base import BaseCheck, ColumnCheck
from synthcheck.checks.quality.overall import BELOW_REQUIRED
from synthcheck.checks.quality.pairs.base import PairCheck
from synthcheck.checks.quality.sample_size import FEW_SYNTHETIC
from synthcheck.checks.score import ABSENT_DATA, UNUSABLE, area_mean
from synthcheck.evaluation.arguments import SCORED_AREAS
from synthcheck.results import Check, Comparison, Result
from synthcheck.results.result import Verdict
from synthcheck.wording import percents

Scores = dict[str, float | None]
VERDICTS: tuple[Verdict, ...] = ("passed", "passed with warnings", "failed")


def area_scores(checks: Sequence[Check], areas: Sequence[str]) -> tuple[Scores, Scores]:
    """Give the scores of validity and quality, and the quality that fresh real data would have."""
    counted = {
        a: [c for c in checks if c.area == a and c.counted] for a in SCORED_AREAS if a in areas
    }
    scores = {area: area_mean(some, lambda c: c.score) for area, some in counted.items()}
    return scores, {
        a: area_mean(counted[a], lambda c: c.expected) for a in counted.keys() & {"quality"}
    }


def held_to(least: float | None, subject: BaseCheck, check: Check) -> Check:
    """Judge a validity check by the score that the user requires of each, if there is one."""
    if least is None or check.area != "validity" or check.score is None or check.waived:
        return check
    ours, required = percents(check.score, least)
    if check.score >= least and check.status == "fail":
        message = f"{check.message} Its score of {ours} meets the required {required}."
        return replace(check, status="warn", message=message)
    if check.score < least and subject.scored and (check.is_finding or check.failed_rows):
        message = f"{check.message} Its score of {ours} is below the required {required}."
        failed = replace(
            check, status="fail", message=message, severity=max(check.severity, 1 - check.score)
        )
        return failed if failed.cause else subject.cause.given_to(failed)
    return check


def missed_areas(
    checks: Sequence[Check], scores: Scores, fail_under: Mapping[str, float]
) -> list[str]:
    """Name the areas that fail on their required score: quality as a whole, validity anywhere.

    Waived checks take no part, so a result with a missed area has always failed.
    """
    missed = {
        check.area
        for check in checks
        if check.status == "fail"
        and (check.area == "validity" or check.cause == BELOW_REQUIRED.title)
        and check.score is not None
        and check.score < fail_under.get(check.area, 0)
    }
    return [area for area in fail_under if area in missed and area in scores]


def verdict(checks: Sequence[Check]) -> Verdict:
    """Say whether the data may be shipped."""
    statuses = {check.status for check in checks}
    return VERDICTS[2 if "fail" in statuses else "warn" in statuses]


def pairs_after_their_columns(measured: list[BaseCheck], checks: list[Check]) -> list[Check]:
    """Rank a pair just below a finding about one of its columns, the thing to fix first."""
    worst: dict[object, float] = {}
    for check, subject in zip(checks, measured, strict=True):
        if check.is_finding and check.area == "quality" and isinstance(subject, ColumnCheck):
            worst[subject.columns[0]] = max(worst.get(subject.columns[0], 0.0), check.severity)
    ranked = []
    for check, subject in zip(checks, measured, strict=True):
        caps = [worst[column] for column in subject.columns if column in worst]
        if caps and check.is_finding and isinstance(subject, PairCheck):
            # From 90% to 99% of the column's severity, which keeps the pairs' own order.
            check = replace(
                check, severity=min(check.severity, max(caps) * (0.9 + 0.09 * check.severity))
            )
        ranked.append(check)
    return ranked


def rank_candidates(results: Iterable[Result]) -> Comparison:
    """Put the best first. Scores reward likeness, so a copy must lose on other grounds."""
    return Comparison(sorted(results, key=lambda result: tuple(_standing(result).values())))


def is_leak(check: Check) -> bool:
    """Tell a finding that real data is exposed from a privacy check that had nothing to look at."""
    lacking = check.cause in (ABSENT_DATA.title, UNUSABLE.title)
    return check.area == "privacy" and check.is_finding and not lacking


def empty_tables(result: Result) -> set[str]:
    """Name the tables that have real rows and no synthetic ones."""
    return {n for n, size in result.tables.items() if size.real_rows and not size.synthetic_rows}


def _standing(result: Result) -> dict[str, float]:
    """Give the grounds for a rank in order, each as what it says of the worse of two results."""
    leaks = [check.severity for check in result.failures if is_leak(check)]
    empty = empty_tables(result)
    gaps = [check.severity for check in result.findings if check.area == "utility"]
    return {
        "lacks a table or all its rows": any(c.table in empty for c in result.failures),
        "fails on privacy": bool(leaks),
        "has a larger leak": max(leaks, default=0),
        "fails": not result.passed,
        "has warnings": result.verdict == "passed with warnings",
        "fails on more than a few rows": not result.passed and not result.near_miss,
        "has lost or collapsed a column or table": any(check.sweeping for check in result.failures),
        "has too few rows to judge": any(c.cause == FEW_SYNTHETIC.title for c in result.findings),
        "has larger gaps in utility": round(sum(gaps), 2),
        "has a lower quality score": -(result.scores.get("quality") or 0.0),
        "has a lower validity score": -(result.scores.get("validity") or 0.0),
    }


def deciding_ground(better: Result, worse: Result) -> str | None:
    """Say what puts one result below another, or None if they are level."""
    ours, theirs = _standing(better), _standing(worse)
    return next((ground for ground in ours if ours[ground] != theirs[ground]), None)
