"""The candidates of a ranking as points: how useful each is, and how much it gives away."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from synthcheck.evaluation.verdict import empty_tables, is_leak
from synthcheck.results import Check, Result

LABEL_GAP = 8.0
"""The least distance between two labels, as a percentage of the picture's height."""
FEWEST_RISK_SHOWN = 0.2


@dataclass
class Point:
    """A candidate. `x`, `y` and `label` are percentages, from the left and the top."""

    rank: int
    utility: float
    risk: float
    x: float = 0.0
    y: float = 0.0
    label: float = 0.0


@dataclass(frozen=True)
class Tradeoff:
    """The points, the area that stands for usefulness, and the ends of the two axes."""

    points: list[Point]
    area: str
    lowest: float
    riskiest: float

    @property
    def stretch(self) -> float:
        """How much taller than usual the picture must be for its labels."""
        return max(len(self.points) * LABEL_GAP / 100, 1)


def tradeoff(results: Sequence[Result]) -> Tradeoff | None:
    """Place each candidate whose privacy was checked. Without utility, quality stands in."""
    area = "utility" if any(_usefulness(each, "utility") is not None for each in results) else None
    points = [
        Point(rank, useful, max(map(_risk, _checks(result, "privacy"))))
        for rank, result in enumerate(results, 1)
        if (useful := _usefulness(result, area)) is not None and _checks(result, "privacy")
        if len(empty_tables(result)) < len(result.tables)
    ]
    if len(points) < 2:
        return None
    lowest = min(math.floor(min(point.utility for point in points) * 10 - 0.2) / 10, 0.9)
    riskiest = max(math.ceil(max(point.risk for point in points) * 10) / 10, FEWEST_RISK_SHOWN)
    picture = Tradeoff(points, area or "quality", max(lowest, 0), riskiest)
    for point in points:
        point.x = 100 * point.risk / riskiest
        point.y = point.label = 100 * (1 - point.utility) / (1 - picture.lowest)
    for right in (False, True):
        _spread([p for p in points if (p.x > 50) == right], LABEL_GAP / picture.stretch)
    return picture


def _checks(result: Result, area: str) -> list[Check]:
    """Give the checks of an area that gave an answer, also those that were then waived."""
    return [
        check
        for check in result.checks
        if check.area == area and (check.waiver or check).status != "not_applicable"
    ]


def _usefulness(result: Result, area: str | None) -> float | None:
    if area is None:
        return result.scores.get("quality")
    scores = [check.score for check in _checks(result, area) if check.score is not None]
    return fmean(scores) if scores else None


def _risk(check: Check) -> float:
    """Give about the share of rows that a finding exposes. A waiver does not lessen it."""
    if check.waiver and check.waiver.status != "pass":
        return max(1 - (check.score or 0) / (check.expected or 1), 0)
    return min(check.severity, 1) * is_leak(check)


def _spread(points: list[Point], gap: float) -> None:
    """Move labels apart, downwards and then back up from the bottom."""
    points.sort(key=lambda point: point.y)
    limit = -gap
    for point in points:
        limit = point.label = max(point.y, limit + gap)
    limit = 100
    for point in reversed(points):
        limit = point.label = min(point.label, limit - gap * (0.5 if limit == 100 else 1))
