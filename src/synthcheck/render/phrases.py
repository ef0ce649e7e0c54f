"""What the terminal, the page and JUnit all say about a result."""

from collections import Counter
from collections.abc import Iterable, Sequence

from synthcheck.results import Check, Result, Status
from synthcheck.wording import counted, listed, percent


def subject(check: Check, result: Result) -> str:
    """Name what a check is about."""
    columns = " & ".join(check.columns)
    if columns and len(result.tables) > 1:
        return f"{check.table}: {columns}"
    return columns or str(check.table)


def tally(checks: Iterable[Check]) -> str:
    """Write `2 failures and 1 warning`, or nothing if there is no finding."""
    statuses = Counter[str](check.status for check in checks)
    nouns = {"fail": "failure", "warn": "warning"}
    return listed(counted(statuses[s], noun) for s, noun in nouns.items() if statuses[s])


def score_text(score: float | None) -> str:
    """Write an area's score."""
    return "nothing to score" if score is None else percent(score, 2)


def meets_threshold(result: Result, area: str) -> bool:
    """Tell whether an area that is judged by its score reaches it."""
    return (result.scores.get(area) or 0.0) >= result.fail_under[area]


def score_remarks(result: Result, area: str) -> str:
    """Set an area's score beside what fresh real data would score and what was required."""
    remarks = []
    if (expected := result.expected.get(area)) is not None:
        remarks.append(f"fresh real data would score {percent(expected)}")
    if area in result.fail_under:
        relation = "meets" if meets_threshold(result, area) else "below"
        remarks.append(f"{relation} the required {result.fail_under[area]:g}")
    return "; ".join(remarks)


def standing(result: Result, area: str) -> tuple[Status, str]:
    """Give what an area adds to the verdict, and a few words for its findings."""
    checks = [check for check in result.checks if check.area == area]
    statuses = {check.status for check in checks}
    words = tally(checks) or ("nothing found" if "pass" in statuses else "not checked")
    if area in result.fail_under:
        if not meets_threshold(result, area):
            return "fail", words
        statuses = {"warn" if status == "fail" else status for status in statuses}
    order: tuple[Status, ...] = ("fail", "warn", "pass")
    return next((status for status in order if status in statuses), "not_applicable"), words


def is_unscorable(check: Check) -> bool:
    """Tell whether a check scores 0 because the synthetic data gave it nothing to work on."""
    return check.score == 0 and check.failed_rows is None and check.expected is None


def distinct_findings(result: Result) -> list[list[Check]]:
    """Group the findings, worst first, where one broken column or table gives the same reason."""
    alike: dict[object, list[Check]] = {}
    for check in result.findings:
        key = (check.status, check.table, check.message) if is_unscorable(check) else id(check)
        alike.setdefault(key, []).append(check)
    return list(alike.values())


def totals(result: Result) -> str:
    """Say how many checks passed, on how many rows."""
    real = sum(size.real_rows for size in result.tables.values())
    synthetic = sum(size.synthetic_rows for size in result.tables.values())
    passed = sum(check.status == "pass" for check in result.checks)
    skipped = sum(check.status == "not_applicable" and not check.waived for check in result.checks)
    summary = f"{passed:,} of {counted(len(result.checks), 'check')} passed"
    summary += f" and {skipped:,} did not apply" * bool(skipped)
    return f"{summary}, on {real:,} real and {synthetic:,} synthetic rows."


def ranking_rule(results: Sequence[Result]) -> str:
    """Say how candidates are ranked, and warn where nothing stops a copy from winning."""
    if any(standing(result, "privacy")[0] == "not_applicable" for result in results):
        return (
            "Ranked by verdict, then by score. Privacy was not checked for every candidate, "
            "so a copy of the real data could rank first."
        )
    return "Ranked by verdict, then by score. A candidate that fails on privacy comes last."
