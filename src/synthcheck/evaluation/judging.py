"""From matched tables to checks, scores and a verdict."""

import math
from dataclasses import dataclass
from typing import Any

from synthcheck.base import BaseMetric
from synthcheck.dataset.database import Database
from synthcheck.evaluation.checking import check_of, extra_tables, pairs_after_their_columns
from synthcheck.evaluation.illustration import distribution, illustrate, subjects
from synthcheck.evaluation.notes import reading_notes
from synthcheck.evaluation.options import SCORED_AREAS
from synthcheck.evaluation.waivers import parse_waiver
from synthcheck.findings.diagnosis import Context
from synthcheck.findings.parts import mean
from synthcheck.reports.properties.base import (
    Performed,
    Property,
    Settings,
    perform,
    property_score,
)
from synthcheck.reports.properties.privacy import PRIVACY
from synthcheck.reports.properties.quality import QUALITY
from synthcheck.reports.properties.rules import RULES
from synthcheck.reports.properties.validity import VALIDITY
from synthcheck.results import Check, Result
from synthcheck.results.result import TableSize, Verdict
from synthcheck.summaries.base import both, gather

PROPERTIES = (*VALIDITY, *QUALITY, *RULES, *PRIVACY)


@dataclass(frozen=True)
class Request:
    """What the user asked to have judged, and how."""

    areas: tuple[str, ...]
    fail_under: dict[str, float]
    ignore: tuple[str, ...]
    reveal: bool
    constraints: tuple[Any, ...] = ()


async def judge(database: Database, request: Request, name: str | None) -> Result:
    """Run every check of the chosen areas."""
    chart_all = "quality" in request.areas
    # Charts are started beside the checks, so that they need no passes of their own.
    charted = subjects(database) if chart_all else []
    ((performed, checks), notes), _ = await both(
        both(_run_checks(database, request), reading_notes(database)),
        gather(distribution(subject, database, request.reveal) for subject in charted),
    )
    tasks = [each.task for _, some in performed for each in some]
    checks = pairs_after_their_columns(checks, tasks)
    charts = await illustrate(database, tasks, checks, request.reveal, chart_all)
    checks += extra_tables(database) if "validity" in request.areas else []

    scores, expected = {}, {}
    for area in (area for area in SCORED_AREAS if area in request.areas):
        of_area = [(group, some) for group, some in performed if group.area == area]
        scores[area] = _or_none(mean(property_score(some) for _, some in of_area))
        if area == "quality":
            expected[area] = _or_none(mean(_expected(checks, group) for group, _ in of_area))
    verdict = _verdict(checks, scores, request.fail_under)
    return Result(
        passed=verdict != "failed",
        verdict=verdict,
        scores=scores,
        checks=checks,
        expected=expected,
        notes=list(dict.fromkeys(database.notes + notes)),
        waived=list(request.ignore),
        fail_under=request.fail_under,
        tables={
            table.name: TableSize(table.real_rows, table.synthetic_rows, len(table.columns))
            for table in database.tables.values()
        },
        name=name,
        areas=list(request.areas),
        revealed=request.reveal,
        charts=charts,
    )


async def _run_checks(
    database: Database, request: Request
) -> tuple[list[tuple[Property, list[Performed]]], list[Check]]:
    groups = [group for group in PROPERTIES if group.area in request.areas]
    settings = Settings(thorough=True, constraints=request.constraints, areas=request.areas)
    measured = await gather(perform(group, database, settings) for group in groups)
    performed = list(zip(groups, measured, strict=True))
    rows = [(group, each) for group, some in performed for each in some]
    metrics = {*BaseMetric.get_subclasses(), *(each.task.metric for _, each in rows)}
    metrics |= {metric for group in PROPERTIES for metric in group.own_metrics}
    waivers = [parse_waiver(text, database, metrics) for text in request.ignore]
    contexts = {
        area: Context(
            request.reveal, max(1, sum(group.area == area for group, _ in rows)), database.private
        )
        for area in request.areas
    }
    checks = await gather(
        check_of(group, each, contexts[group.area], waivers, database) for group, each in rows
    )
    return performed, checks


def _expected(checks: list[Check], group: Property) -> float:
    return mean(
        c.expected for c in checks if c.group == group.name and c.counted and c.expected is not None
    )


def _or_none(score: float) -> float | None:
    return None if math.isnan(score) else score


def _verdict(
    checks: list[Check], scores: dict[str, float | None], fail_under: dict[str, float]
) -> Verdict:
    too_low = any((scores[area] or 0.0) < least for area, least in fail_under.items())
    if too_low or any(check.status == "fail" and check.area not in fail_under for check in checks):
        return "failed"
    return "passed with warnings" if any(check.is_finding for check in checks) else "passed"
