"""The order of several candidates. Scores reward likeness, so a copy must lose on other grounds."""

from collections.abc import Iterable

from synthcheck.results import Comparison, Result


def ranked(results: Iterable[Result]) -> Comparison:
    """Put the best first: by privacy failures, then the verdict, then quality, then validity."""
    return Comparison(sorted(results, key=_standing))


def _standing(result: Result) -> tuple[float, ...]:
    leaks = [c.severity for c in result.checks if c.area == "privacy" and c.status == "fail"]
    scores = (result.scores.get(area) or 0.0 for area in ("quality", "validity"))
    return bool(leaks), max(leaks, default=0), not result.passed, *(-score for score in scores)
